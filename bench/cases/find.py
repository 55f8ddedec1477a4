from functools import partial
from typing import Any

import ndsift

from ..case import Case, N, Work, mask, values
from ..peers import arrow_mask, bound, jitted, polars_mask


def flatnonzero(share: float) -> Work:
    hits = mask(share, N)
    count = int(hits.sum())
    return Work(
        [hits],
        lambda: ndsift.flatnonzero(hits),
        {
            "numpy": lambda np: [lambda: np.flatnonzero(hits)],
            "torch": lambda torch: [bound(torch.from_numpy, lambda m: m.nonzero()[:, 0], hits)],
            "polars": lambda pl: [lambda: polars_mask(hits).arg_true()],
            "pyarrow": lambda pa: [lambda: pa.compute.indices_nonzero(arrow_mask(hits))],
            "jax": lambda jax: [jitted(jax, partial(jax.numpy.flatnonzero, size=count), hits)],
            "tensorflow": lambda tf: [
                bound(tf.constant, lambda m: tf.reshape(tf.where(m), [-1]), hits)
            ],
        },
        scratch_limit=N // 8,
    )


def argwhere(share: float) -> Work:
    hits = mask(share, 256, 256, 256)
    count = int(hits.sum())
    return Work(
        [hits],
        lambda: ndsift.argwhere(hits),
        {
            "numpy": lambda np: [
                lambda: np.argwhere(hits),
                lambda: np.stack(np.unravel_index(np.flatnonzero(hits), hits.shape), 1),
            ],
            "torch": lambda torch: [bound(torch.from_numpy, torch.nonzero, hits)],
            "jax": lambda jax: [jitted(jax, partial(jax.numpy.argwhere, size=count), hits)],
            "tensorflow": lambda tf: [bound(tf.constant, tf.where, hits)],
        },
        scratch_limit=N // 8,
    )


def argmin_coords(axes: tuple[int, ...] | None) -> Work:
    a = values(64, 64, 64, 64)
    # The axes are adjacent, so the peers can merge them without a copy.
    merged, axis = (a.reshape(64, -1, 64), 1) if axes else (a.ravel(), 0)
    shape = (64,) * len(axes or a.shape)

    def spelled(library: Any, a: Any) -> Any:
        return library.unravel_index(library.argmin(a, axis), shape)

    def in_tensorflow(tf: Any, a: Any) -> Any:
        flat = tf.argmin(a, axis)
        coords = tf.unravel_index(tf.reshape(flat, [-1]), tf.constant(shape, tf.int64))
        return tf.reshape(coords, [len(shape), *flat.shape])

    return Work(
        [a],
        lambda: ndsift.argmin_coords(a, axes),
        {
            "numpy": lambda np: [partial(spelled, np, merged)],
            "torch": lambda torch: [
                partial(spelled, torch, torch.from_numpy(merged)),
                bound(
                    torch.from_numpy, lambda a: torch.unravel_index(a.min(axis)[1], shape), merged
                ),
            ],
            "jax": lambda jax: [jitted(jax, partial(spelled, jax.numpy), merged)],
            "tensorflow": lambda tf: [partial(in_tensorflow, tf, tf.constant(merged))],
        },
    )


HEADLINE = [
    Case("`flatnonzero`, N, 1%", 4, partial(flatnonzero, 0.01)),
    Case("`flatnonzero`, N, 50%", 2, partial(flatnonzero, 0.5)),
    Case("`argwhere`, (256, 256, 256), 1%", 8, partial(argwhere, 0.01)),
    Case("`argwhere`, (256, 256, 256), 50%", 8, partial(argwhere, 0.5)),
    Case("`argmin_coords`, (64, 64, 64, 64), all axes", 1.8, partial(argmin_coords, None)),
    Case("`argmin_coords`, (64, 64, 64, 64), axes (1, 2)", 5, partial(argmin_coords, (1, 2))),
]
