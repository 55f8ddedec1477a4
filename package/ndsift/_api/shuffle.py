"""Seeded shuffles. A seed gives the same order on every machine and in every release."""

from typing import Any

from numpy.typing import DTypeLike

from .._arguments import checks
from .._arguments.seed import key_for
from .._dispatch import engine_for, with_shapes
from .._types import Seed, shape_of


def permutation(x: Any, axis: int = 0, *, seed: Seed = None, dtype: DTypeLike | None = None) -> Any:
    """Return a permutation of ``range(x)``, or a copy of an array shuffled along an axis.

    ``permutation(x, axis, seed=s)`` equals ``take(x, permutation(x.shape[axis], seed=s), axis)``.
    The order is ndsift's own, not NumPy's.

    Parameters
    ----------
    x
        An integer, or an array.
    axis
        The slices along this axis move whole.
    seed
        A non-negative integer, a sequence of them such as ``(42, epoch)``, a ``SeedSequence``, or
        a ``Generator``, which advances by one draw. None takes fresh entropy.
    dtype
        int32 or int64, when ``x`` is an integer.

    Examples
    --------
    >>> ndsift.permutation(10, seed=42)
    array([4, 5, 3, 0, 6, 1, 8, 2, 9, 7])
    >>> ndsift.permutation([[0, 1, 2], [10, 11, 12]], axis=1, seed=1)
    array([[ 2,  1,  0],
           [12, 11, 10]])
    """
    return engine_for(x).permutation(x, axis, seed, dtype)


def shuffle(x: Any, axis: int = 0, *, seed: Seed = None) -> None:
    """Shuffle a writable array or a list in place, into the order that `permutation` gives.

    Examples
    --------
    >>> x = np.arange(10)
    >>> ndsift.shuffle(x, seed=42)
    >>> x
    array([4, 5, 3, 0, 6, 1, 8, 2, 9, 7])
    """
    engine_for(x).shuffle(x, axis, seed)


def permuted(x: Any, axis: int | None = None, *, seed: Seed = None, out: Any = None) -> Any:
    """Give each lane along an axis an order of its own.

    Parameters
    ----------
    x
        An array.
    axis
        None shuffles all items as one lane, and keeps the shape.
    seed
        As for `permutation`.
    out
        An array of the same shape and dtype to fill. ``out=x`` works in place.

    Examples
    --------
    >>> ndsift.permuted(np.tile(np.arange(5), (3, 1)), axis=1, seed=42)
    array([[1, 2, 4, 3, 0],
           [2, 0, 3, 4, 1],
           [1, 2, 3, 4, 0]])
    """
    return engine_for(x, out).permuted(x, axis, seed, out)


def permute_together(*arrays: Any, axis: int = 0, seed: Seed = None) -> Any:
    """Return copies of arrays, all shuffled along an axis into the order of `permutation`.

    Examples
    --------
    >>> ndsift.permute_together(np.arange(10), list("abcdefghij"), seed=42)[1]
    array(['e', 'f', 'd', 'a', 'g', 'b', 'i', 'c', 'j', 'h'], dtype='<U1')
    """
    sources = with_shapes({f"arrays[{i}]": each for i, each in enumerate(arrays)})
    lengths = [shape[checks.axis_index(axis, len(shape))] for shape in map(shape_of, sources)]
    checks.one_length(checks.known(lengths), axis)
    key = key_for(seed)
    return tuple([engine_for(x).permutation(x, axis, key, None) for x in sources])


def invert_permutation(p: Any) -> Any:
    """Return the int64 indices that undo a permutation. Anything but one is a ValueError.

    Examples
    --------
    >>> order = ndsift.permutation(4, seed=7)
    >>> shuffled = ndsift.take([10, 20, 30, 40], order)
    >>> ndsift.take(shuffled, ndsift.invert_permutation(order))
    array([10, 20, 30, 40])
    """
    return engine_for(p).invert_permutation(p)
