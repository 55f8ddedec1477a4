"""The tests' one list of public functions: a call of each, for trying other kinds of array."""

import inspect

import numpy as np

import ndsift
from ndsift import tf

_rng = np.random.default_rng(5)
X = _rng.integers(-9, 9, (6, 5, 4)).astype(np.float32)
X[1, 2, 3] = np.nan
FLAGS = _rng.random(X.shape) < 0.5
PICKS = _rng.integers(4, size=(6, 5, 3))


class Call:
    """`writes` says that the first argument is the result."""

    def __init__(self, function, *args, writes=False, **options):
        self.function, self.writes = function, writes
        self.bound = inspect.signature(function).bind(*args, **options)
        self.parameters = self.bound.signature.parameters

    def __call__(self, to, **overrides):
        """`to` converts each array."""

        def convert(value):
            if type(value) is tuple:
                return tuple(map(convert, value))
            return (
                to(value.copy() if self.writes else value) if type(value) is np.ndarray else value
            )

        arguments = {name: convert(value) for name, value in self.bound.arguments.items()}
        bound = inspect.BoundArguments(self.bound.signature, arguments | overrides)
        result = self.function(*bound.args, **bound.kwargs)
        if isinstance(result, ndsift.Ragged):
            return result.flat_values
        return bound.args[0] if self.writes else result

    def each_array_as(self, convert):
        """Yield the call once for each of its arrays, with only that one converted."""
        arrays = []
        self(lambda a: arrays.append(a) or a)
        for turn in range(self.writes, len(arrays)):
            turns = iter(range(len(arrays)))
            yield lambda k=turn, t=turns: self(lambda a: convert(a) if next(t) == k else a)


CALLS = {
    "unravel_index": Call(ndsift.unravel_index, PICKS, (2, 2), "F", dtype=np.int32),
    "ravel_multi_index": Call(ndsift.ravel_multi_index, (PICKS, 7), (4, 5), "wrap"),
    "ravel_multi_index of a block": Call(ndsift.ravel_multi_index, PICKS[:2], (4, 5)),
    "nonzero": Call(ndsift.nonzero, X),
    "flatnonzero": Call(ndsift.flatnonzero, FLAGS, limit=9),
    "argwhere": Call(ndsift.argwhere, X, dtype=np.int32),
    "count_nonzero": Call(ndsift.count_nonzero, X, (0, 2), keepdims=True),
    "argmin": Call(ndsift.argmin, X),
    "argmax": Call(ndsift.argmax, X, (2, 0), skipnan=True, keepdims=True),
    "argmin_coords": Call(ndsift.argmin_coords, X, (2, 0)),
    "argmax_coords": Call(ndsift.argmax_coords, X),
    "boolean_mask": Call(ndsift.boolean_mask, X, FLAGS[0], 1),
    "boolean_mask by a list": Call(ndsift.boolean_mask, X, [True, False] * 2, -1),
    "where": Call(ndsift.where, FLAGS, X, 5),  # ml_dtypes may widen bfloat16 beside a float
    "where promotes": Call(ndsift.where, X[0], PICKS[..., :1].astype("i1"), X),
    "where_rows": Call(ndsift.where_rows, FLAGS[:, 0, 0], X, X[0]),
    "take": Call(ndsift.take, X, PICKS[0] - 2, 1),
    "take wraps": Call(ndsift.take, X, [[500, -300]], mode="wrap"),
    "take_along_axis": Call(ndsift.take_along_axis, X, PICKS - 1, fill_value=99),
    "scatter": Call(ndsift.scatter, PICKS, X[..., :3], (6, 9), batch_dims=1, fill_value=7),
    "permutation": Call(ndsift.permutation, X, 1, seed=1),
    "permuted": Call(ndsift.permuted, X, 0, seed=2),
    "permuted whole": Call(ndsift.permuted, X, seed=(3, 4)),
    "permute_together": Call(ndsift.permute_together, X, PICKS, seed=5),
    "invert_permutation": Call(ndsift.invert_permutation, np.array([2, 0, 3, 1])),
    "tf.unravel_index": Call(tf.unravel_index, PICKS[0, 0].astype("i4"), (2, 2)),
    "tf.where_v1": Call(tf.where_v1, FLAGS[:, 0, 0], X, -X),
    "tf.gather": Call(tf.gather, X, PICKS[0], axis=2),
    "shuffle": Call(ndsift.shuffle, X, 1, seed=1, writes=True),
    "top_k": Call(ndsift.top_k, X, 3, axis=(2, 0), mode="smallest"),
    "put_along_axis": Call(ndsift.put_along_axis, X, PICKS, -X[..., :3], 2, writes=True),
    "invert_permutation of a batch": Call(ndsift.invert_permutation, PICKS.argsort(1), 1),
    "choice": Call(ndsift.choice, X, (2, 3), axis=1, seed=1),
    "choice by weight": Call(ndsift.choice, X, 3, False, PICKS[:, 0, 0] + 1, seed=2),
    "choice_along_axis": Call(ndsift.choice_along_axis, X, 3, 1, seed=1),
    "choice_along_axis by weight": Call(
        ndsift.choice_along_axis, X[..., :3], 2, replace=False, p=PICKS + 1, seed=2
    ),
    "put_masked": Call(ndsift.put_masked, X, FLAGS[0], -X[:, FLAGS[0]], 1, writes=True),
    "repeat": Call(ndsift.repeat, X, PICKS[0, :, 0], 1),
    "unique": Call(ndsift.unique, PICKS, True, True, True),
    "unique rows": Call(ndsift.unique, PICKS[..., 0] // 3, axis=0, sorted=False),
    "tf.where": Call(tf.where, FLAGS, X, 0.1),
    "tf.boolean_mask": Call(tf.boolean_mask, X, FLAGS[:, 0, 0]),
    "tf.gather by batch": Call(tf.gather, X, PICKS[:, 0], axis=2, batch_dims=1),
}
# Their results are ndsift's own types, whichever library the arguments come from.
OWN_TYPES = {
    "Mask": Call(ndsift.Mask, X),
    "compare": Call(ndsift.compare, X, ">", X[0]),
    "group_indices": Call(ndsift.group_indices, PICKS, 5),
    "asragged": Call(ndsift.asragged, X),
    "Ragged": Call(ndsift.Ragged, X, np.array([0, 2, 6])),
}
# Their gradients have tests of their own.
BY_KEY = {
    "group_reduce": Call(ndsift.group_reduce, X, PICKS[..., 0], "mean", 5),
    "group_reduce by coordinates": Call(
        ndsift.group_reduce, X, (PICKS[..., 0], PICKS[..., 1]), "max", empty=-1
    ),
    "bincount": Call(ndsift.bincount, PICKS, X[..., 1:], 5, axis=1),
    "take_reduce": Call(ndsift.take_reduce, X, PICKS - 2, "mean", weights=PICKS + 1),
    "take_reduce by max": Call(ndsift.take_reduce, X, PICKS[0], "max"),
    "scatter adds": Call(ndsift.scatter, PICKS, X[..., :3], (6, 9), batch_dims=1, reduce="sum"),
    "put_along_axis keeps the larger": Call(
        ndsift.put_along_axis, X, PICKS, -X[..., :3], 2, reduce="max", writes=True
    ),
}
EVERY_CALL = CALLS | OWN_TYPES | BY_KEY


def parts(result):
    return tuple(result) if isinstance(result, tuple) else (result,)


def expected(name):
    return tuple(map(np.asarray, parts(EVERY_CALL[name](np.asarray))))
