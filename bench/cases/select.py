from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Case, N, Peer, Work, generator, mask, values
from ..floor import lines_holding
from ..peers import arrow_mask, bound, jitted, polars_mask


def boolean_mask(a: Any, keep: Any, axis: int = 0) -> Work:
    index = (slice(None),) * axis
    merged = a.reshape(*a.shape[:axis], keep.size, *a.shape[axis + keep.ndim :])
    flat = keep.ravel()
    count = int(flat.sum())
    peers: dict[str, Peer] = {
        "numpy": lambda np: [
            lambda: a[*index, keep],
            lambda: np.compress(flat, merged, axis),
        ],
        "torch": lambda torch: [
            bound(torch.from_numpy, lambda a, m: a[*index, m], a, keep),
            bound(
                torch.from_numpy, lambda a, m: a.index_select(axis, m.nonzero()[:, 0]), merged, flat
            ),
        ],
        "jax": lambda jax: [
            jitted(jax, lambda a, m: jax.numpy.compress(m, a, axis, size=count), merged, flat)
        ],
        "tensorflow": lambda tf: [bound(tf.constant, partial(tf.boolean_mask, axis=axis), a, keep)],
    }
    if axis == 0:
        peers["polars"] = lambda pl: [
            bound(pl.Series, lambda a: a.filter(polars_mask(flat)), merged),
            # A frame's filter runs on several threads.
            partial(
                lambda frame: frame.filter(polars_mask(flat)).to_series(),
                pl.Series(merged).to_frame(),
            ),
        ]
    if a.ndim == 1:
        peers["pyarrow"] = lambda pa: [bound(pa.array, lambda a: a.filter(arrow_mask(keep)), a)]
        peers["awkward"] = lambda ak: [bound(ak.Array, lambda a, m: a[m], a, keep)]
    needed = lines_holding(a, keep.reshape(keep.shape + (1,) * (a.ndim - axis - keep.ndim)))
    return Work(
        [needed, keep],
        lambda: ndsift.boolean_mask(a, keep, axis),
        peers,
        scratch_limit=keep.size // 8,
    )


def mask_values(share: float) -> Work:
    return boolean_mask(values(N), mask(share, N))


def mask_pixels() -> Work:
    image = generator().integers(256, size=(2160, 3840, 3), dtype=np.uint8)
    return boolean_mask(image, mask(0.5, 2160, 3840))


def take() -> Work:
    a, picks = values(N), generator().integers(N, size=N)
    return Work(
        [a, picks],
        lambda: ndsift.take(a, picks),
        {
            "numpy": lambda np: [lambda: np.take(a, picks), lambda: a[picks]],
            "torch": lambda torch: [
                bound(torch.from_numpy, torch.take, a, picks),
                bound(torch.from_numpy, lambda a, i: a.index_select(0, i), a, picks),
            ],
            "polars": lambda pl: [bound(pl.Series, pl.Series.gather, a, picks)],
            "pyarrow": lambda pa: [bound(pa.array, pa.Array.take, a, picks)],
            "jax": lambda jax: [jitted(jax, jax.numpy.take, a, picks)],
            "tensorflow": lambda tf: [bound(tf.constant, tf.gather, a, picks)],
        },
    )


def _where_in_frame(pl: Any, c: Any, frame: Any) -> Any:
    chosen = pl.when("c").then("x").otherwise("y")
    return frame.with_columns(c=polars_mask(c)).lazy().select(chosen).collect().to_series()


def where() -> Work:
    c, x = mask(0.5, N), values(N)
    y = -x
    return Work(
        [c, x, y],
        lambda: ndsift.where(c, x, y),
        {
            "numpy": lambda np: [lambda: np.where(c, x, y)],
            "torch": lambda torch: [bound(torch.from_numpy, torch.where, c, x, y)],
            "polars": lambda pl: [
                bound(pl.Series, lambda x, y: x.zip_with(polars_mask(c), y), x, y),
                partial(_where_in_frame, pl, c, pl.DataFrame({"x": x, "y": y})),
            ],
            "pyarrow": lambda pa: [
                bound(pa.array, lambda x, y: pa.compute.if_else(arrow_mask(c), x, y), x, y)
            ],
            "jax": lambda jax: [jitted(jax, jax.numpy.where, c, x, y)],
            "tensorflow": lambda tf: [bound(tf.constant, tf.where, c, x, y)],
        },
    )


HEADLINE = [
    Case("`boolean_mask`, N, 1%", 2, partial(mask_values, 0.01)),
    Case("`boolean_mask`, N, 50%", 1.5, partial(mask_values, 0.5)),
    Case("`boolean_mask`, N, 99%", 1.3, partial(mask_values, 0.99)),
    Case(
        "`boolean_mask`, rows of (2**20, 16), 50%",
        1.5,
        lambda: boolean_mask(values(2**20, 16), mask(0.5, 2**20)),
    ),
    Case(
        "`boolean_mask`, columns of (4096, 4096), 50%",
        1.5,
        lambda: boolean_mask(values(4096, 4096), mask(0.5, 4096), axis=1),
    ),
    Case("`boolean_mask`, pixels of (2160, 3840, 3) uint8, 50%", 4, mask_pixels),
    Case("`take`, N random indices", 2, take),
    Case("`where`, N, 50%", 3, where),
]
