"""One call of each public function, for comparing another kind of array with NumPy's."""

import numpy as np

import ndsift
from ndsift import tf

_rng = np.random.default_rng(5)
X = _rng.integers(-9, 9, (6, 5, 4)).astype(np.float32)
X[1, 2, 3] = np.nan
FLAGS = _rng.random(X.shape) < 0.5
PICKS = _rng.integers(4, size=(6, 5, 3))

# Each takes a function that converts its arrays.
CALLS = {
    "unravel_index": lambda to: ndsift.unravel_index(to(PICKS), (2, 2), "F", dtype=np.int32),
    "ravel_multi_index": lambda to: ndsift.ravel_multi_index((to(PICKS), 7), (4, 5), "wrap"),
    "nonzero": lambda to: ndsift.nonzero(to(X)),
    "flatnonzero": lambda to: ndsift.flatnonzero(to(FLAGS), limit=9),
    "argwhere": lambda to: ndsift.argwhere(to(X), dtype=np.int32),
    "count_nonzero": lambda to: ndsift.count_nonzero(to(X), (0, 2), keepdims=True),
    "argmin": lambda to: ndsift.argmin(to(X)),
    "argmax": lambda to: ndsift.argmax(to(X), (2, 0), skipnan=True, keepdims=True),
    "argmin_coords": lambda to: ndsift.argmin_coords(to(X), (2, 0)),
    "argmax_coords": lambda to: ndsift.argmax_coords(to(X)),
    "boolean_mask": lambda to: ndsift.boolean_mask(to(X), to(FLAGS[0]), 1),
    "boolean_mask by a list": lambda to: ndsift.boolean_mask(to(X), [True, False] * 2, -1),
    "where": lambda to: ndsift.where(to(FLAGS), to(X), 0.5),
    "where promotes": lambda to: ndsift.where(to(X[0]), to(PICKS[..., :1].astype("i1")), to(X)),
    "where_rows": lambda to: ndsift.where_rows(to(FLAGS[:, 0, 0]), to(X), to(X[0])),
    "take": lambda to: ndsift.take(to(X), to(PICKS[0] - 2), 1),
    "take wraps": lambda to: ndsift.take(to(X), [[500, -300]], mode="wrap"),
    "take_along_axis": lambda to: ndsift.take_along_axis(to(X), to(PICKS - 1), fill_value=99),
    "scatter": lambda to: ndsift.scatter(
        to(PICKS), to(X[..., :3]), (6, 9), batch_dims=1, fill_value=7
    ),
    "permutation": lambda to: ndsift.permutation(to(X), 1, seed=1),
    "permuted": lambda to: ndsift.permuted(to(X), 0, seed=2),
    "permuted whole": lambda to: ndsift.permuted(to(X), seed=(3, 4)),
    "permute_together": lambda to: ndsift.permute_together(to(X), to(PICKS), seed=5),
    "invert_permutation": lambda to: ndsift.invert_permutation(to(np.array([2, 0, 3, 1]))),
    "tf.unravel_index": lambda to: tf.unravel_index(to(PICKS[0, 0].astype("i4")), (2, 2)),
    "tf.where_v1": lambda to: tf.where_v1(to(FLAGS[:, 0, 0]), to(X), to(-X)),
    "tf.gather": lambda to: tf.gather(to(X), to(PICKS[0]), axis=2),
}


def parts(result):
    return result if isinstance(result, tuple) else (result,)


def expected(name):
    return tuple(map(np.asarray, parts(CALLS[name](np.asarray))))
