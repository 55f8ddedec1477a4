"""Selecting items by mask or by index."""

from typing import Any

from numpy import ndarray

from .. import _core
from .._arguments import checks, inputs
from .._dispatch import engine, engine_for, with_shapes
from .._types import ABSENT, SEQUENCES, Axes, ShapeLike, shape_of


def boolean_mask(
    a: Any, mask: Any, axis: int = 0, *, keep_rows: bool = False, out: Any = None
) -> Any:
    """Keep the slices of ``a`` where ``mask`` is true.

    Parameters
    ----------
    a
        An array.
    mask
        A bool array of K >= 1 dimensions, shaped exactly as axes ``axis`` to ``axis + K - 1`` of
        ``a``. Those axes become one axis of the kept slices, in C order.
    axis
        The first axis that the mask covers. A negative one counts from the end of ``a``.
    keep_rows
        Shrink only the mask's last axis, so that for K >= 2 the result is a `Ragged`. This needs
        axis 0. On ragged input, rows are always kept.
    out
        An array to fill, which may be longer than needed on the new axis. The result is a view of
        the filled part.

    Examples
    --------
    >>> ndsift.boolean_mask([0, 1, 2, 3], [True, False, True, False])
    array([0, 2])
    >>> ndsift.boolean_mask([[1, 2, 3], [4, 5, 6]], [True, False, True], axis=-1)
    array([[1, 3],
           [4, 6]])
    >>> ndsift.boolean_mask(np.array([[1, 2], [3, 4]]), np.eye(2) == 0, keep_rows=True)
    Ragged([[2], [3]], dtype=int64)
    """
    chosen = engine_for(a, mask, out)
    if keep_rows and chosen is not engine("ragged"):
        a, flags = with_shapes({"a": a, "mask": mask})
        if checks.axis_index(axis, len(shape_of(a))) != 0:
            raise ValueError(f"keep_rows needs axis 0, not {axis}")
        if len(shape_of(flags)) > 1:
            a, mask = inputs.as_array(a, "a"), inputs.as_mask(mask, "mask")
            checks.masked_axis(a.shape, mask.shape, mask.dtype, 0)
            chosen = engine("ragged")
    return chosen.boolean_mask(a, mask, axis, out)


def take(
    a: Any, indices: Any, axis: int | None = None, out: Any = None, mode: str = "raise"
) -> Any:
    """Pick slices by index, as `numpy.take` does.

    Parameters
    ----------
    a
        An array.
    indices
        Integers, whose axes replace ``axis`` in the result.
    axis
        None picks from the flattened array.
    out
        An array of the result's shape and dtype to fill. It may overlap the inputs.
    mode
        "raise" counts negative indices from the end, and gives an IndexError for one out of
        bounds. "wrap" and "clip" bring every index into range.

    Examples
    --------
    >>> ndsift.take([[1, 2, 3], [4, 5, 6]], [-1, 0], axis=1)
    array([[3, 1],
           [6, 4]])
    """
    return engine_for(a, indices, out).take(
        a, indices, axis, out, checks.index_mode(mode, _core.FROM_END)
    )


def where(condition: Any, x: Any = ABSENT, y: Any = ABSENT, *, out: Any = None) -> Any:
    """Take each item from ``x`` where ``condition`` is nonzero, and otherwise from ``y``.

    The three broadcast together, and the dtype is NumPy's promotion of ``x`` and ``y``. A Python
    integer that does not fit it is an OverflowError. ``where(condition)`` is `nonzero`.

    Parameters
    ----------
    condition, x, y
        Arrays or scalars. None is a value like any other.
    out
        An array of the result's shape and dtype to fill. It may be ``x`` or ``y``.

    Examples
    --------
    >>> ndsift.where([True, False, True], [1, 2, 3], -1)
    array([ 1, -1,  3])
    """
    if x is not ABSENT and y is not ABSENT:
        return engine_for(condition, x, y, out).where(condition, x, y, out)
    if x is not y:
        raise ValueError(f"{'x' if x is ABSENT else 'y'} is missing; give both x and y, or neither")
    if out is not None:
        raise ValueError("out needs x and y")
    return engine_for(condition).nonzero(condition, None, None)


def where_rows(condition: Any, x: Any, y: Any) -> Any:
    """Take row ``i`` from ``x`` if ``condition[i]`` is nonzero, and otherwise from ``y``.

    ``x`` and ``y`` broadcast together, and the one-dimensional ``condition`` has a flag for each of
    their rows.

    Examples
    --------
    >>> ndsift.where_rows([True, False], [[1, 2], [3, 4]], 0)
    array([[1, 2],
           [0, 0]])
    """
    chosen = engine_for(condition, x, y)
    if type(condition) is type(x) is type(y) is ndarray:
        shape = checks.row_choice_shape(condition.shape, x.shape, y.shape)
        return chosen.where(condition.reshape(shape), x, y, None)
    if chosen is engine("ragged"):
        return chosen.where_rows(condition, x, y)
    shaped = with_shapes({"condition": condition, "x": x, "y": y})
    shapes = list(map(shape_of, shaped))
    checks.known([each[0] for each in shapes if each])
    shape = checks.row_choice_shape(*shapes)
    flags = shaped[0][:, *[None] * (len(shape) - 1)]  # Dask cannot reshape empty chunks
    # A list stays one, since a GPU takes lists but no host arrays.
    is_list = isinstance(condition, SEQUENCES) and flags.size
    return chosen.where(flags.tolist() if is_list else flags, x, y, None)


def take_along_axis(arr: Any, indices: Any, axis: Axes = -1, *, fill_value: Any = None) -> Any:
    """Pick from each lane by that lane's own indices, as `numpy.take_along_axis` does.

    This reads back what ``argmin(arr, axis, keepdims=True)`` found, for any ``axis``.

    Parameters
    ----------
    arr
        An array.
    indices
        Integers with as many dimensions as ``arr``, which broadcast against it on the other axes.
    axis
        An axis, or a tuple of axes within which an index counts in C order. None means all, and
        then ``indices`` may have any shape.
    fill_value
        What a negative index gives, which pairs with ``empty=-1``. It must fit the dtype of
        ``arr``. Without it, a negative index counts from the end.

    Examples
    --------
    >>> images = np.array([[[1, 9], [3, 4]], [[5, 6], [8, 7]]])
    >>> peaks = ndsift.argmax(images, axis=(1, 2), keepdims=True)
    >>> ndsift.take_along_axis(images, peaks, axis=(1, 2)).ravel()
    array([9, 8])
    """
    return engine_for(arr, indices).take_along_axis(arr, indices, axis, fill_value)


def scatter(
    indices: Any,
    values: Any,
    shape: ShapeLike,
    *,
    batch_dims: int | None = None,
    fill_value: Any = 0,
    out: Any = None,
) -> Any:
    """Put values at flat C-order indices of a new array: max-unpooling.

    Where an index repeats, the last value wins.

    Parameters
    ----------
    indices
        Non-negative integers. For coordinates, pass them through `ravel_multi_index`.
    values
        They broadcast to ``indices``, and set the dtype.
    shape
        The result's shape.
    batch_dims
        Indices count within each entry of so many leading axes: 0 for the whole array, 1 for
        TensorFlow's default pooling indices, 2 for torch's. Required if ``indices`` has more than
        one dimension.
    fill_value
        What the other places hold. It must fit the dtype; 0 stands for any dtype's zero.
    out
        An array of the result's shape and dtype. All of it is overwritten.

    Examples
    --------
    >>> ndsift.scatter([[2], [0]], [[7], [8]], (2, 3), batch_dims=1)
    array([[0, 0, 7],
           [8, 0, 0]])
    """
    if type(indices) is tuple:
        raise TypeError(
            "indices must be flat positions, not a tuple of coordinates; "
            "pass ravel_multi_index(indices, shape)"
        )
    return engine_for(indices, values, out).scatter(
        indices, values, shape, batch_dims, fill_value, out
    )
