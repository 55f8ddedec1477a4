from functools import partial

import ndsift

from ..case import Case, N, Work, mask
from ..peers import bound, jitted


def flatnonzero(share: float) -> Work:
    hits = mask(share, N)
    count = int(hits.sum())
    return Work(
        [hits],
        lambda: ndsift.flatnonzero(hits),
        {
            "numpy": lambda np: [lambda: np.flatnonzero(hits)],
            "torch": lambda torch: [bound(torch.from_numpy, lambda m: m.nonzero()[:, 0], hits)],
            "polars": lambda pl: [lambda: pl.Series(hits).arg_true()],
            "pyarrow": lambda pa: [lambda: pa.compute.indices_nonzero(pa.array(hits))],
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
            "numpy": lambda np: [lambda: np.argwhere(hits)],
            "torch": lambda torch: [bound(torch.from_numpy, torch.nonzero, hits)],
            "jax": lambda jax: [jitted(jax, partial(jax.numpy.argwhere, size=count), hits)],
            "tensorflow": lambda tf: [bound(tf.constant, tf.where, hits)],
        },
        scratch_limit=N // 8,
    )


CASES = [
    Case("`flatnonzero`, N, 1%", 4, partial(flatnonzero, 0.01)),
    Case("`flatnonzero`, N, 50%", 2, partial(flatnonzero, 0.5)),
    Case("`argwhere`, (256, 256, 256), 1%", 8, partial(argwhere, 0.01)),
    Case("`argwhere`, (256, 256, 256), 50%", 8, partial(argwhere, 0.5)),
]
