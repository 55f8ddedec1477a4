"""StringDType gives what the same strings give as objects, in every NumPy."""

import numpy as np
import pytest

import ndsift
from support.calls import CALLS, X, parts

STRINGS = np.dtypes.StringDType()
WORDS = np.array([f"a string too long to be stored inline, {n}" for n in range(X.size)], object)


@pytest.mark.parametrize(
    "name",
    ["argmin", "argmax", "boolean_mask", "where_rows", "take", "permutation", "permuted"],
)
def test_dense(name):
    results = [
        parts(
            CALLS[name](
                lambda a, t=dtype: (
                    WORDS[: a.size].astype(t).reshape(a.shape) if a.dtype == X.dtype else a
                )
            )
        )
        for dtype in (STRINGS, object)
    ]
    assert [np.asarray(each).tolist() for each in results[0]] == [
        np.asarray(each).tolist() for each in results[1]
    ]


@pytest.mark.parametrize(
    "call",
    [
        lambda r: r.to_dense("none").tolist(),
        lambda r: r[::-1].to_list(),
        lambda r: ndsift.permuted(r, 1, seed=1).to_list(),
        lambda r: ndsift.take_along_axis(r, [1, -1, 0], 1, fill_value="none").tolist(),
        lambda r: ndsift.scatter(
            [[3, 0]] * 4, r.values[:8].reshape(4, 2), 5, batch_dims=0, fill_value="none"
        ).tolist(),
    ],
)
def test_ragged_and_filled(call):
    strings, objects = (ndsift.Ragged(WORDS.astype(t), [0, 2, 2, 7]) for t in (STRINGS, object))
    assert call(strings) == call(objects)
    assert "inline" in str(call(strings))


@pytest.mark.parametrize("length", [2, 20_000])
def test_swapped_text_beside_string_dtype(length):
    x, y = np.full(length, "a", "T"), np.full(length, "\u0100c", ">U2")
    assert ndsift.where(np.arange(length) > 0, x, y)[:2].tolist() == ["\u0100c", "a"]
    assert ndsift.scatter([0], x[:1], 2, fill_value=y[0, ...]).tolist() == ["a", "\u0100c"]
