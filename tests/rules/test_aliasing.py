"""Every write reads its arguments as they were, and stores to no place that it was not given."""

import inspect
import math
import mmap
from functools import partial

import numpy as np
import pytest

import ndsift
from ndsift import Ragged, _core
from support.process import linux_only
from support.runtime import runtime

# Each entry is a call on a matrix of int64, and a function that draws its other arrays.
WRITES = {}


def add(name, call, arguments):
    WRITES[name] = call, lambda rng, shape: arguments(Draw(rng, shape))


class Draw:
    def __init__(self, rng, shape):
        self.rng, self.shape, self.size = rng, shape, math.prod(shape)
        self.rows, self.columns = shape

    def ints(self, bound=1000, shape=None):
        return self.rng.integers(bound, size=self.shape if shape is None else shape)

    def one(self):
        return np.array(self.ints(shape=()))

    def flags(self, shape=None):
        return self.ints(2, shape) == 1

    def mask_and_values(self):
        mask = self.flags()
        return mask, self.ints(shape=mask.sum())


def rows_of(matrix):
    """Each row of a matrix as one item, in rows of one and two items."""
    return Ragged(matrix, [0, 1, *range(3, len(matrix), 2), len(matrix)])


def assign(key):
    return lambda t, *rest: rows_of(t).__setitem__(key(*rest[:-1]), rest[-1])


add("take", lambda t, a, i: ndsift.take(a, i, out=t), lambda d: (d.ints(), d.ints(d.size)))
add(
    "take rows",
    lambda t, a, i: ndsift.take(a, i, 0, t),
    lambda d: (d.ints(), d.ints(d.rows, d.rows)),
)
add(
    "boolean_mask",
    lambda t, a, mask: ndsift.boolean_mask(a, mask, out=t),
    lambda d: (d.ints(), d.flags(d.rows)),
)
add(
    "where",
    lambda t, *rest: ndsift.where(*rest, out=t),
    lambda d: (d.flags(), d.ints(), d.ints()),
)
add(
    "where broadcasts",
    lambda t, *rest: ndsift.where(*rest, out=t),
    lambda d: (d.ints(2), d.ints(shape=d.columns), d.one().astype("i4")),
)
for search in ndsift.argmin, ndsift.argmax:
    add(
        search.__name__,
        lambda t, a, empty, search=search: search(a, 0, t, empty=empty),
        lambda d: (d.ints(shape=(3, *d.shape)), d.one()),
    )
add(
    "unravel_index",
    lambda t, flat: ndsift.unravel_index(flat, (3,) * len(t), out=t),
    lambda d: (d.ints(3**d.rows, d.columns),),
)
add(
    "ravel_multi_index",
    lambda t, *coords: ndsift.ravel_multi_index(coords, (9, 9), "wrap", out=t),
    lambda d: (d.ints(9), d.ints(10)),
)
for function, axis in (ndsift.permutation, 0), (ndsift.permuted, 1), (ndsift.permuted, None):
    add(
        f"{function.__name__} along {axis}",
        lambda t, x, function=function, axis=axis: function(x, axis, seed=1, out=t),
        lambda d: (d.ints(),),
    )
add("shuffle", lambda t, seed: ndsift.shuffle(t, seed=seed), lambda d: (d.ints(shape=2),))
add("put_masked", ndsift.put_masked, Draw.mask_and_values)
add("put_masked one value", ndsift.put_masked, lambda d: (d.flags(), d.one()))
for reduce in None, "sum", "max":
    add(
        f"scatter with {reduce}",
        lambda t, i, v, fill, reduce=reduce: ndsift.scatter(
            i, v, t.shape, batch_dims=0, fill_value=fill, reduce=reduce, out=t
        ),
        lambda d: (d.ints(d.size), d.ints(), d.one()),
    )
    add(
        f"put_along_axis with {reduce}",
        partial(ndsift.put_along_axis, axis=1, reduce=reduce),
        lambda d: (d.ints(d.columns), d.ints()),
    )
    add(
        f"put_along_axis of one value with {reduce}",
        partial(ndsift.put_along_axis, axis=None, reduce=reduce),
        lambda d: (d.ints(d.size), d.one()),
    )
DENSE = list(WRITES)
add(
    "put_along_axis at ragged indices",
    lambda t, i, v, offsets: ndsift.put_along_axis(t, Ragged(i, offsets), Ragged(v, offsets), 1),
    lambda d: (d.ints(d.columns, d.size), d.ints(shape=d.size), np.arange(d.rows + 1) * d.columns),
)
add("r[:]", lambda t, v: rows_of(t).__setitem__(slice(None), rows_of(v)), lambda d: (d.ints(),))
add("r[i, ::-1]", assign(lambda: np.s_[1, ::-1]), lambda d: (d.ints(shape=(2, d.columns)),))
add("r[mask]", assign(rows_of), Draw.mask_and_values)
add(
    "r[i, j, columns]",
    assign(lambda columns: (1, 0, columns)),
    lambda d: (d.ints(d.columns, d.columns), d.ints(shape=d.columns)),
)
add(
    "r[rows, columns]",
    assign(lambda rows, columns: (rows, columns)),
    lambda d: (d.ints(2, 2), -d.ints(2, 2), d.ints(shape=(2, d.columns))),
)
add(
    "a ufunc on rows",
    lambda t, x, y: np.add(rows_of(x), y, out=rows_of(t)),
    lambda d: (d.ints(), d.ints(shape=d.columns)),
)


def test_every_function_with_out_is_tried():
    functions = [(name, getattr(ndsift, name)) for name in ndsift.__all__]
    writers = {
        name
        for name, each in functions
        if inspect.isfunction(each) and "out" in inspect.signature(each).parameters
    }
    assert writers <= {name.split()[0] for name in WRITES}


def placed(memory, start, like, order):
    """An array of the shape and dtype of another, from some byte of the memory on."""
    array = np.ndarray(like.shape, like.dtype, memory, start, order="F" if order == "F" else "C")
    return array[::-1] if order == "reversed" and like.ndim else array


@pytest.mark.parametrize("library", ["numpy", "torch"])
@pytest.mark.parametrize("name", WRITES)
def test_each_argument_may_lie_in_the_target(rng, name, library):
    if library == "torch" and name not in DENSE:
        pytest.skip("a Ragged holds NumPy's arrays")
    convert = pytest.importorskip("torch").from_numpy if library == "torch" else np.asarray
    orders = ["C", "F"] if library == "torch" else ["C", "F", "reversed"]
    call, draw = WRITES[name]
    for trial in range(9):
        shape = int(rng.integers(4, 12)), int(rng.integers(2, [9, 90, 900][trial % 3]))
        arguments = draw(rng, shape)
        for turn, argument in enumerate(arguments):
            memory = rng.integers(1000, size=8 * math.prod(shape))
            middle, order = memory.nbytes // 2, orders[rng.integers(len(orders))]
            target = placed(memory, middle, np.empty(shape, "i8"), order)
            # It starts with the target, a little before it, or somewhere inside it.
            shift = [0, -min(argument.nbytes // 16, 3), rng.integers(target.size)][trial // 3]
            order = orders[rng.integers(len(orders))] if shift else order
            alias = placed(memory, middle + 8 * shift, argument, order)
            alias[...] = argument
            expected = target.copy()
            call(expected, *arguments)
            given = [alias if k == turn else each for k, each in enumerate(arguments)]
            with runtime(_core.simd_name(), 1 + trial % 2 * 2, trial % 2 * 200):
                call(convert(target), *(given if name == "shuffle" else map(convert, given)))
            assert np.array_equal(target, expected), (trial, turn)


PAGES = 16


def pages_stored_to(path, dtype, write):
    """Give a row to each page of a private map of a file. Only a store detaches a page from it."""
    shared = np.memmap(path, np.uint8, "w+", shape=(PAGES, mmap.PAGESIZE))
    private = np.memmap(path, np.uint8, "c", shape=shared.shape)
    write(np.asarray(private).view(dtype))
    shared[:] = 0xA5
    return np.flatnonzero((private != 0xA5).any(axis=1)).tolist()


@linux_only
@pytest.mark.parametrize("name", WRITES)
def test_nothing_between_the_rows_of_a_target_is_stored_to(every_runtime, rng, tmp_path, name):
    call, draw = WRITES[name]
    arguments = draw(rng, (PAGES // 2 - 1, mmap.PAGESIZE // 8))
    stored = pages_stored_to(tmp_path / "x", "i8", lambda x: call(x[1:-1:2], *arguments))
    assert stored and set(stored) <= set(range(1, PAGES - 1, 2))


def at_places(reduce, x, places):
    ndsift.put_along_axis(x, places, np.ones(len(places), x.dtype), 0, reduce=reduce)


def in_lanes(reduce, x, places):
    """Two lanes lie interleaved, and each gets the indices of the pairs that are given whole."""
    pairs = np.intersect1d(places[places % 2 == 0], places[places % 2 == 1] - 1) // 2
    lanes = x[: len(x) // 2 * 2].reshape(-1, 2)
    ndsift.put_along_axis(lanes, pairs.repeat(9)[:, None], np.ones(1, x.dtype), 0, reduce=reduce)


def under_mask(write, x, places):
    mask = np.isin(np.arange(len(x)), places)
    for values in np.ones((), x.dtype), np.ones(mask.sum(), x.dtype):
        write(x, mask, values)


def in_one_row(x, mask, values):
    Ragged(x, [0, len(x)])[Ragged(mask, [0, len(x)])] = values


PARTIAL_WRITES = {
    **{
        f"put_along_axis {how.__name__} with {reduce}": partial(how, reduce)
        for how in (at_places, in_lanes)
        for reduce in (None, "sum", "min", "max")
    },
    "put_masked": partial(under_mask, ndsift.put_masked),
    "r[mask]": partial(under_mask, in_one_row),
    "r[rows, columns]": lambda x, at: Ragged(x, [0, len(x)]).__setitem__((0 * at, at), x[:1]),
}


@linux_only
@pytest.mark.parametrize("name", PARTIAL_WRITES)
def test_only_the_named_places_are_stored_to(every_runtime, rng, tmp_path, name):
    """Storing what a place already holds would lose the update of another thread."""
    for dtype in map(np.dtype, ["u1", "f2", "f4", ">f4", "i8", ">i8", "f8", "m8[s]", "c16"]):
        if dtype.kind == "c" and name.endswith(("min", "max")):
            continue
        # The target starts a little into its page, so that vectors reach across the pages.
        per_page, skipped = mmap.PAGESIZE // dtype.itemsize, int(rng.integers(1, 8))
        pages = np.sort(rng.choice(range(1, PAGES), rng.choice([2, 7, 14]), replace=False))
        count = len(pages) * per_page * rng.choice([1, 8])
        places = rng.choice(pages, count) * per_page + rng.integers(per_page, size=count) - skipped

        def write(x, skipped=skipped, places=places):
            PARTIAL_WRITES[name](x.ravel()[skipped:], places)

        assert pages_stored_to(tmp_path / "x", dtype, write) == pages.tolist(), dtype
