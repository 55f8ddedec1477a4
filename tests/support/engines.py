"""The tests' one statement of which calls each engine takes. NumPy's and CPU tensors' take all."""

from .calls import CALLS, EVERY_CALL, OWN_TYPES

_SAMPLES = {"choice", "choice by weight", "choice_along_axis", "choice_along_axis by weight"}
_NO_OPERATOR = {"choice_along_axis", "choice_along_axis by weight", "repeat", "bincount"}
_NO_OPERATOR |= {"unique", "unique rows", "put_along_axis keeps the larger"}
_LACKS = {
    "graphs": _NO_OPERATOR,
    "gradients": _NO_OPERATOR | {"group_reduce by coordinates", "take_reduce by max"},
    "dask": {
        *_SAMPLES,
        *("shuffle", "invert_permutation", "invert_permutation of a batch", "repeat", "unique"),
        *("put_masked", "put_along_axis", "put_along_axis keeps the larger"),
        *("scatter", "scatter adds", "take_reduce", "take_reduce by max"),
        "group_reduce by coordinates",  # it has no ngroups
    },
    "cuda": {
        *_SAMPLES,
        *("invert_permutation of a batch", "repeat", "unique", "unique rows"),
        *("put_along_axis", "put_along_axis keeps the larger", "take_reduce", "take_reduce by max"),
    },
    # Ragged arrays take more functions than these, but not on the axes that the calls name.
    "ragged": EVERY_CALL.keys()
    - {"nonzero", "argwhere", "argmin", "argmax_coords", "where", "where promotes", "take wraps"}
    - {"permuted whole", "permute_together", "choice by weight"}
    - {"tf.where", "tf.where_v1", "tf.boolean_mask", "tf.gather"},
}
assert set().union(*_LACKS.values()) <= EVERY_CALL.keys()


def takes(engine, name):
    """The engines "graphs" and "gradients" are both torch's operators."""
    return name not in _LACKS[engine] and name not in OWN_TYPES


def taken_by(engine):
    """Those of `CALLS`, whose results are the same to the last bit."""
    return [name for name in CALLS if takes(engine, name)]
