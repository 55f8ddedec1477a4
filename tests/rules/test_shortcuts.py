"""A shortcut in the binding gives what its definition would, and declines every mistake."""

import itertools

import numpy as np
import pytest

import ndsift
from ndsift._backend.cpu import shortcuts
from support.arrays import assert_same

GRID = np.arange(-5, 7).reshape(3, 4)
ARRAYS = [GRID.astype(each) for each in ("?", "u1", "i2", ">i4", "f2", "f4", "f8", "M8[s]", "O")]
ARRAYS += [GRID.T, GRID[::-1, ::2], GRID[0], GRID[:0], GRID[0, 0, ...], np.broadcast_to(1, (3, 4))]
MASKS = [
    GRID > 0,
    GRID[0] > -4,
    GRID[:, 0] > -4,
    ndsift.Mask(GRID),
    GRID,
    np.array(True),
    [True] * 3,
]
AXES = [0, 1, -1, 2, True, 0.0, None]
NUMBERS = [
    0,
    -1,
    1,
    True,
    256,
    2**53 + 1,
    -(2**63) - 1,
    0.1,
    1e300,
    np.nan,
    1j,
    np.float32(0.1),
    None,
]
KEYS = [GRID[2], GRID[1], GRID[2].astype(">u2"), GRID[2] > 4, GRID[2] / 1, GRID[2, :0], abs(GRID)]


def put_masked(a, mask, values, axis):
    """``values`` makes them from the target, so that they may overlap it."""
    a = a.copy("K") if a.flags.writeable else a
    ndsift.put_masked(a, mask, values(a), axis)
    return a


VALUES = [
    lambda a: 1,
    lambda a: a.ravel()[:6],
    lambda a: a.ravel()[:6].copy(),
    lambda a: a[:2].copy(),
]
COUNTS = [
    0,
    2,
    -1,
    True,
    2**62,
    2**63,
    [2],
    GRID[2],
    GRID[1],
    GRID[2, :3].astype(">u2"),
    GRID[2] > 4,
]
COUNTS += [GRID[2] / 1, GRID[2, :1], abs(GRID), abs(GRID).ravel(), np.full(4, 2**62)]


def coords(function, a):
    found = function(a)
    assert type(found) is tuple
    assert all(type(each) is np.int64 for each in found)
    return np.array(found)


def group_reduce(values, keys, op, ngroups, options):
    return ndsift.group_reduce(values, keys, op, ngroups, **options)


CALLS = {
    "group_reduce": (
        group_reduce,
        [each for each in ARRAYS if each.dtype != object],
        [abs(GRID[:, 1]), GRID[:, 1], GRID[2].astype(">u2"), GRID[2] / 1],
        ["sum", "mean", "max", "count"],
        [7, 4, -1],
        [{}, {"empty": -1}, {"empty": 0.5}],
    ),
    "arg_extremum": (lambda f, *args: f(*args), [ndsift.argmin, ndsift.argmax], ARRAYS, AXES),
    "extremum_coords": (coords, [ndsift.argmin_coords, ndsift.argmax_coords], ARRAYS),
    "repeat": (ndsift.repeat, ARRAYS, COUNTS, AXES),
    "boolean_mask": (ndsift.boolean_mask, ARRAYS, MASKS, AXES),
    "count_nonzero": (ndsift.count_nonzero, ARRAYS, AXES),
    "compare": (lambda *args: np.asarray(ndsift.compare(*args)), ARRAYS, ["<", "=="], NUMBERS),
    "put_masked": (put_masked, ARRAYS, MASKS, VALUES, [0, 1]),
    "bincount": (ndsift.bincount, KEYS, [None, GRID[0] / 2, GRID[0], GRID / 2], [0, 9, -1, 1.0]),
}


def outcome(call, arguments):
    try:
        return call(*arguments), None
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        return None, (type(error), str(error))
    except MemoryError:  # its message tells how much is left just now
        return None, MemoryError


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", CALLS)
def test_a_shortcut_changes_nothing(name, monkeypatch):
    (call, *choices), shortcut, answers = CALLS[name], getattr(shortcuts, name), []

    def noting(*arguments):
        answers.append(shortcut(*arguments))
        return answers[-1]

    for arguments in itertools.product(*choices):
        monkeypatch.setattr(shortcuts, name, noting)
        result, error = outcome(call, arguments)
        monkeypatch.setattr(shortcuts, name, lambda *_: None)
        wanted, wanted_error = outcome(call, arguments)
        assert error == wanted_error, arguments
        if not error:
            assert_same(result, wanted)
    taken = sum(each is not None and each is not False for each in answers)
    assert 4 <= taken < len(answers)


@pytest.mark.usefixtures("every_runtime")
@pytest.mark.parametrize("dtype", ["c8", "c16", ">c8"])
def test_complex_equality_is_numpys(dtype):
    parts = [0.0, -0.0, 0.1, -0.1, 2, 1e-40, np.inf, np.nan]
    numbers = [complex(*pair) for pair in itertools.product(parts, parts)]
    a = np.random.default_rng(0).choice(numbers, (70, 301)).astype(dtype)
    views = a, a[:, ::2], a.T, a[::2].T, a[0, :5], a[:0]
    for number, view in itertools.product([*numbers[::3], 0, 2, 0.1, -0.0, 1e-300], views):
        assert_same(np.asarray(ndsift.compare(view, "==", number)), view == number)
        assert ndsift.count_nonzero(ndsift.compare(view, "!=", number)) == (view != number).sum()
