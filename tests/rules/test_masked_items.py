"""On every engine, what lies beneath a mask reaches no result. The call may be refused instead."""

import itertools
import re

import numpy as np
import pytest

import ndsift
from support.calls import EVERY_CALL, parts


def arrays_of(call):
    arrays = []
    call(lambda a: arrays.append(a.copy()) or a)
    return arrays


def outcome(call, turn, given, convert):
    """Return the results as lists, or the refusal."""
    turns = itertools.count()
    try:
        results = parts(call(lambda a: given if next(turns) == turn else convert(a)))
        results = [getattr(each, "detach", lambda e=each: e)() for each in results]
        results = [getattr(each, "flat_values", each) for each in results]
        if any(hasattr(each, "dask") for each in results):
            results = pytest.importorskip("dask").compute(*results, scheduler="synchronous")
    except (TypeError, ValueError) as error:
        return f"refused: {error}"
    return repr([np.ma.asarray(each).tolist() for each in results])


def as_tensor(a):
    return pytest.importorskip("torch").tensor(a)


def as_tracked(a):
    return as_tensor(a).requires_grad_(a.dtype.kind == "f").clone()


def as_dask(a):
    return pytest.importorskip("dask.array").from_array(a, 3, asarray=False)


def as_undeclared(masked):
    """The meta says plain chunks, as it does for a netCDF variable. Whole chunks are plain."""
    lazy = as_dask(masked)
    return lazy.map_blocks(lambda a: a if a.mask.any() else a.data, meta=lazy._meta.data)


def as_is(a):
    return a


# How the masked argument is given, and how the others are.
ENGINES = {
    "NumPy": (as_is, as_is),
    "lists": (list, as_is),
    "tensors": (as_is, as_tensor),
    "gradients": (as_is, as_tracked),
    "beside rows": (as_is, lambda a: ndsift.asragged(a) if a.ndim > 1 else a),
    "rows of arrays": (list, lambda a: ndsift.asragged(a) if a.ndim > 1 else a),
    "beside Dask": (as_is, as_dask),
    "Dask": (as_dask, as_dask),
    "undeclared chunks": (as_undeclared, as_dask),
    "undeclared chunks beside NumPy": (as_undeclared, as_is),
}


@pytest.mark.parametrize("engine", ENGINES)
def test_hidden_items_never_count(rng, engine):
    (give, convert), refused, answered = ENGINES[engine], 0, 0
    for name, call in EVERY_CALL.items():
        for turn, array in enumerate(arrays_of(call)):
            if call.writes and give is list and turn == 0:
                continue  # a list is shuffled as it is
            hidden = rng.random(array.shape) < 0.5
            hidden.flat[0] = hidden.flat[-1] = True
            others = ~array if array.dtype == bool else np.where(array, 0, 1).astype(array.dtype)
            first, second = (
                outcome(
                    call,
                    turn,
                    give(np.ma.array(np.where(hidden, each, array), mask=hidden)),
                    convert,
                )
                for each in (array, others)
            )
            assert first == second, (name, turn)
            refused += bool(re.match(r"refused: .*(masked|null)", first))
            answered += not first.startswith("refused")
    assert refused > 40
    assert answered or give in (as_dask, as_undeclared)


def test_chunks_with_nothing_masked_are_read():
    x = np.arange(20)
    lazy = as_dask(x).map_blocks(np.ma.masked_less, 0, meta=x[:0])
    assert (
        ndsift.permutation(lazy, seed=1).compute().tolist()
        == ndsift.permutation(x, seed=1).tolist()
    )


ROWS = ndsift.asragged([[3, 1], [], [2]])
SINGLE_VALUES = {
    "where": lambda v: ndsift.where([True, False], [1, 2], v),
    "put_masked": lambda v: ndsift.put_masked(np.zeros(1, int), [True], v),
    "put_along_axis": lambda v: ndsift.put_along_axis(np.zeros(1, int), [0], v, 0, reduce="sum"),
    "fill of scatter": lambda v: ndsift.scatter([0], [1], 2, fill_value=v),
    "fill of take_along_axis": lambda v: ndsift.take_along_axis([1], [-1], fill_value=v),
    "empty of argmax": lambda v: ndsift.argmax(ROWS, 1, empty=v),
    "empty of group_reduce": lambda v: ndsift.group_reduce([1], [0], "max", 2, empty=v),
    "ignore": lambda v: ndsift.group_reduce([1], [0], "sum", ignore=v),
    "k": lambda v: ndsift.top_k([1, 2], v),
    "axis": lambda v: ndsift.argmax([[1, 2]], v),
    "shape": lambda v: ndsift.unravel_index([0], (v, 2)),
    "repeats": lambda v: ndsift.repeat([1], v),
    "population": lambda v: ndsift.choice(v),
    "size": lambda v: ndsift.choice(3, v),
    "seed": lambda v: ndsift.permutation(3, seed=v),
    "seeds": lambda v: ndsift.permutation(3, seed=v[None]),
    "row": lambda v: ROWS[v],
    "column": lambda v: ROWS[0, v],
    "columns": lambda v: ROWS[[0], v[None]],
    "assigned": lambda v: ROWS.copy().__setitem__(0, v),
    "assigned rows": lambda v: ROWS.copy().__setitem__(slice(None), [[1, 2], [], v[None]]),
    "operand": lambda v: ROWS + v,
    "one for each row": lambda v: ndsift.where(ROWS > 1, ROWS, v.repeat(3)[:, None]),
    "picked rows": lambda v: ndsift.take(ROWS, v[None], 0),
    "lengths": lambda v: ndsift.Ragged.from_lengths([1], v[None]),
    "padding": lambda v: ROWS.to_dense(v),
    "initial": lambda v: ROWS.max(1, initial=v),
    "position": lambda v: ndsift.LazyPermutation(5)[v[None]],
}


@pytest.mark.parametrize("name", SINGLE_VALUES)
def test_one_masked_value_is_refused(name):
    SINGLE_VALUES[name](np.array(1))
    with pytest.raises(TypeError, match="mask"):
        SINGLE_VALUES[name](np.ma.array(1, mask=True))
