"""The table in docs/support.md says what the code does."""

import importlib.util
import re
from pathlib import Path

import numpy as np
import pytest

import ndsift
from support import devices

PAGE = Path(__file__).parents[2] / "docs" / "support.md"
pytestmark = pytest.mark.skipif(not PAGE.exists(), reason="needs the manual")

KINDS = ["numpy", "tensor", "gradient", "ragged", "dask", "cuda"]
X = np.arange(6.0).reshape(2, 3)
KEYS = np.array([[1, 0, 2], [2, 2, 0]])
# Each function's arguments. Every array among them is converted.
ARGUMENTS = {
    "unravel_index": (KEYS, (2, 2)),
    "ravel_multi_index": (KEYS, (3, 3)),
    **dict.fromkeys(["nonzero", "flatnonzero", "argwhere", "count_nonzero", "Mask"], (X,)),
    **dict.fromkeys(["argmin", "argmax", "argmin_coords", "argmax_coords", "unique"], (X,)),
    **dict.fromkeys(["permutation", "permuted", "permute_together", "shuffle"], (X,)),
    **dict.fromkeys(["top_k", "repeat", "choice", "choice_along_axis"], (X, 2)),
    "compare": (X, ">", 2),
    "boolean_mask": (X, KEYS > 0),
    "put_masked": (X, KEYS > 0, 9),
    "where": (KEYS > 0, X, X),
    "where_rows": ([True, False], X, X),
    "take": (X, [1, 0], 0),
    "take_along_axis": (X, KEYS, 1),
    "put_along_axis": (X, KEYS, X, 1),
    "scatter": (KEYS, X, 3),
    "group_reduce": (X, KEYS),
    "take_reduce": (X, KEYS // 2),
    "group_indices": (KEYS,),
    "bincount": (KEYS, X),
    "invert_permutation": (KEYS[0],),
}
OPTIONS = {"bincount": {"axis": 1}, "scatter": {"batch_dims": 0}, "group_reduce": {"ngroups": 3}}
NEED_NO_ARRAY = {"get_include", "get_num_threads", "release_memory", "set_num_threads"}
NEED_NO_ARRAY |= {"show_config", "LazyPermutation", "TopKResult"}


def table():
    """Return the cells for each function, and for each option that a row names."""
    rows = [line.split("|")[1:-1] for line in PAGE.read_text().splitlines() if line[:3] == "| `"]
    return {
        call: dict(zip(KINDS, map(str.strip, cells), strict=True))
        for names, *cells in rows
        for call in re.findall(r'`(\w+)(?:\((\w+)="(\w+)"\))?`', names)
    }


def converter(kind, monkeypatch):
    if kind == "numpy":
        return np.array
    if kind == "ragged":
        return lambda a: ndsift.asragged(np.atleast_2d(a).copy())
    if kind == "dask":
        return pytest.importorskip("dask.array").from_array
    torch = pytest.importorskip("torch")
    if kind != "cuda":
        return lambda a: torch.tensor(a, requires_grad=kind == "gradient" and a is X).clone()
    if not importlib.util.find_spec("ndsift._cuda"):
        pytest.skip("needs a build with NDSIFT_CUDA=ON or HOST")
    from ndsift._cuda import ON_HOST

    return devices.Torch(ON_HOST, monkeypatch).put


def outcome(kind, convert, name, option, value):
    arguments = [convert(a) if type(a) is np.ndarray else a for a in ARGUMENTS[name]]
    if (name, kind) == ("take_reduce", "ragged"):
        arguments[0] = X
    options = OPTIONS.get(name, {}) | ({option: value} if option else {})
    try:
        result = getattr(ndsift, name)(*arguments, **options)
    except TypeError as error:
        assert re.search("does not take .*; ", str(error)), error
        return "no"
    if kind != "gradient":
        return "yes"
    result = arguments[0] if result is None else result[0] if isinstance(result, tuple) else result
    return "yes" if getattr(result, "requires_grad", False) else "-"


@pytest.mark.parametrize("kind", KINDS)
def test_each_cell(kind, monkeypatch):
    convert = converter(kind, monkeypatch)
    found = {call: outcome(kind, convert, *call) for call in table()}
    assert found == {call: cells[kind] for call, cells in table().items()}


def test_every_function_has_a_row():
    public = {name for name in ndsift.__all__ if callable(getattr(ndsift, name))}
    assert {name for name, _, _ in table()} == public - NEED_NO_ARRAY - {"Ragged", "asragged"}
