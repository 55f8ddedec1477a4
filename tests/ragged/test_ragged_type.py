import pickle
import time

import numpy as np
import pytest

import ndsift
from ndsift import Ragged, asragged, tf
from support.runtime import in_another_thread, once_accepted

T, F = True, False
C = asragged([[T, F, T], [F, T]])
X, Y = asragged([list("ABC"), list("DE")]), asragged([list("abc"), list("de")])
R = asragged([[3, 1, 4], [], [1, 5]])


def test_tensorflow_spellings():
    assert tf.where(C).tolist() == [[0, 0], [0, 2], [1, 1]]
    for where in tf.where, tf.where_v1:
        assert where(C, X, Y).to_list() == [list("AbC"), list("dE")]
    assert tf.where_v1([T, F], X, Y).to_list() == [list("ABC"), list("de")]
    assert tf.boolean_mask(X, C).to_list() == [list("AC"), list("E")]
    with pytest.raises(ValueError, match=r"but y has shape \(2, 3\)"):
        tf.where_v1(C, X, np.full((2, 3), "a"))
    with pytest.raises(ValueError, match="row 1 has length 2 in condition, but 3 in y"):
        tf.where_v1(C, X, asragged([list("abc"), list("def")]))


def test_scalars_fill_empty_and_short_rows():
    assert ndsift.where(asragged([[T, F], [], [F]]), 7, -1).to_list() == [[7, -1], [], [-1]]


def test_sliced_storage():
    values, offsets = np.arange(8), np.array([3, 5, 5, 6], np.int32)
    r = Ragged(values, offsets)
    assert r.values is values
    assert r.offsets is offsets
    assert (r.shape, r.ndim, r.dtype, len(r)) == ((3, None), 2, values.dtype, 3)
    assert (r.lengths.tolist(), r.flat_values.tolist()) == ([2, 0, 1], [3, 4, 5])
    assert ndsift.boolean_mask(r, [[F, T], [], [T]]).to_list() == [[4], [], [5]]
    assert r.with_flat_values(list("abc")).to_list() == [["a", "b"], [], ["c"]]
    assert r.to_dense(-1).tolist() == [[3, 4], [-1, -1], [5, -1]]


@pytest.mark.parametrize(
    ("offsets", "message"),
    [
        ([0, 3, 2], r"offsets\[2\] = 2 is less than"),
        ([-1, 2], r"offsets\[0\] = -1 is negative"),
        ([0, -(2**63), 2], r"offsets\[1\] = -\d+ is negative"),
        ([0, 2, 6], r"offsets\[2\] = 6 is past the end"),
        (np.array([0, 2**64 - 1], "u8"), r"offsets\[1\] = \d+ is past the end"),
        ([], "offsets is empty"),
        ([[0, 1]], "one dimension"),
    ],
)
def test_bad_offsets(offsets, message):
    with pytest.raises(ValueError, match=message):
        Ragged(np.arange(5), offsets)


CALLS = [
    ndsift.argwhere,
    lambda r: r[1],
    lambda r: r[[1, 0]],
    lambda r: r[r > 1],
    lambda r: r.to_dense(),
    lambda r: r[:, ::-1],
    lambda r: r[[1, 0], :2],
    lambda r: r.sum(1),
    lambda r: r.max(1, initial=0),
    lambda r: np.sort(r),
    lambda r: np.concatenate([r, r], 1),
    lambda r: ndsift.argmin(r, 1, empty=-1),
    lambda r: ndsift.count_nonzero(r, 1),
    lambda r: ndsift.permutation(r),
    lambda r: ndsift.permuted(r, 1),
    lambda r: ndsift.where(r, r, 0),
    lambda r: ndsift.where_rows(np.ones(len(r), bool), r, r),
    lambda r: ndsift.take_along_axis(r, np.full(len(r), -1), 1, fill_value=0),
]


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("bad", [-5, 2**40])
def test_offsets_changed_after_construction(call, bad):
    r = Ragged(np.arange(5), np.array([0, 2, 3, 5]))
    r.offsets[2] = bad
    with pytest.raises(ValueError, match=rf"offsets\[2\] = {bad}"):
        call(r)


def test_offsets_rewritten_during_a_call():
    r = Ragged(np.arange(1, 40001), np.arange(0, 40001, 4))

    def rewrite():
        for value in (2**50, 20001, -9, 20000, 20002, 20000):
            r.offsets[5000:5001].fill(value)
            time.sleep(1e-5)

    with in_another_thread(rewrite):
        for call in CALLS * 15:
            result = once_accepted(call, r)
            if isinstance(result, Ragged):
                assert 1 <= result.flat_values.min() <= result.flat_values.max() <= 40000


def test_other_constructors():
    assert Ragged.from_lengths([3, 1, 4, 1, 5], [3, 0, 2]).to_list() == R.to_list()
    assert Ragged.from_row_ids([3, 1, 4, 1, 5], [0, 0, 0, 2, 2]).to_list() == R.to_list()
    assert Ragged(R, [0, 2, 3]).to_list() == [[[3, 1, 4], []], [[1, 5]]]
    assert asragged([np.ones((2, 3)), np.ones((0, 3))]).shape == (2, None, 3)
    assert asragged(np.eye(2)).to_list() == [[1, 0], [0, 1]]
    assert asragged([]).to_list() == []


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Ragged.from_lengths([1, 2], [3, -1]), ValueError, r"lengths\[1\] = -1"),
        (lambda: Ragged.from_lengths([1, 2], [1]), ValueError, "add up to 1"),
        (lambda: Ragged.from_row_ids([1, 2], [1, 0]), ValueError, r"row_ids\[1\] = 0"),
        (lambda: Ragged([1], [0.0, 1.0]), TypeError, "must be integers"),
        (lambda: asragged([[1], None]), TypeError, "nulls"),
        (lambda: asragged([[1], 2]), ValueError, "single value"),
        (lambda: ndsift.argwhere([[1], [2, 3]]), ValueError, "asragged"),
        (lambda: ndsift.flatnonzero(R), TypeError, "flatnonzero does not take ragged"),
        (lambda: ndsift.shuffle(R), TypeError, "shuffle does not take .* permutation.* permuted"),
        (lambda: ndsift.argmin(R, 0), ValueError, "innermost ragged axis, 1"),
        (lambda: ndsift.permutation(R, 1), ValueError, "axis = 1"),
        (lambda: ndsift.take(R, [0], 1), ValueError, "axis = 1"),
        (lambda: ndsift.take(R, [3], 0), IndexError, r"indices\[0\] = 3"),
        (lambda: ndsift.take_along_axis(R, [0, 0, 0], 1), IndexError, "row 1 with length 0"),
        (lambda: ndsift.where(R, R, R, out=np.zeros(5)), TypeError, "out"),
        (lambda: ndsift.boolean_mask(R, R), TypeError, "dtype bool"),
        (lambda: R[C], ValueError, "3 rows, but mask has 2"),
        (lambda: R[3], IndexError, "row 3"),
        (lambda: R + asragged([[1], [1], [1]]), ValueError, "row 0 has length 3"),
        (lambda: R + np.arange(3), ValueError, "row 1 has length 0"),
        (lambda: np.asarray(R), TypeError, "to_dense"),
        (lambda: np.add.reduce(R), TypeError, "element-wise"),
        (lambda: bool(R), ValueError, "ambiguous"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_subscripts():
    rows = R.to_list()
    assert R[-1].tolist() == rows[-1]
    assert [row.tolist() for row in R] == rows
    for key in slice(1, None), slice(2, 1), slice(None, None, -2), slice(9, 12):
        assert R[key].to_list() == rows[key]
    assert R[[T, F, T]].to_list() == [rows[0], rows[2]]
    records = Ragged(np.array([(1, 0.5), (2, 1.5)], [("id", "i2"), ("pt", "f4")]), [0, 0, 2])
    assert records[records["pt"] > 1]["id"].to_list() == [[], [2]]


def test_operators():
    assert (2 * R - R).to_list() == R.to_list()
    assert (R + np.array([[10], [20], [30]])).to_list() == [[13, 11, 14], [], [31, 35]]
    assert (asragged([[1, 2], [3, 4]]) + np.array([10, 20])).to_list() == [[11, 22], [13, 24]]
    assert [part.to_list() for part in divmod(R, 2)] == [[[1, 0, 2], [], [0, 2]], (R & 1).to_list()]
    values = np.arange(5)
    r = Ragged(values, [1, 2, 4])
    r += 10
    assert values.tolist() == [0, 11, 12, 13, 4]


def test_operands_with_no_rows_follow_the_same_rules():
    none = R[:0]
    for fits in 1, none, R[:1], np.ones((0, 1)), np.ones((0, 3)), np.ones(3):
        assert (none + fits).shape == (0, None)
    assert (R + np.ones((0, 3, 1))).shape == (0, None, None)
    for call, message in [
        (lambda: none + R, "0 rows, but operand 1 has 3"),
        (lambda: R + np.ones((0, 2, 1)), "axis 1 has length 3 in operand 0, but 2"),
        (lambda: R[:1] + np.ones((0, 2)), "axis 1 has length 2 in operand 1, but 3"),
        (lambda: ndsift.where(none, np.ones((0, 3)), np.ones(4)), "length 3 in x, but 4 in y"),
        (lambda: none[..., None][np.ones((0, 1, 2), bool)], "length 1 in the array, but 2"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


@pytest.mark.parametrize("dtype", ["i4", "i8"])
def test_offsets_that_were_handed_out_belong_to_one_array(dtype):
    first = Ragged(np.arange(5), np.array([0, 2, 5], dtype)) + 0
    second, rest, exported = first + 0, first[1:], pickle.loads(pickle.dumps(first))
    assert first.offsets is first.offsets
    assert first.offsets.dtype == first.lengths.dtype == second.lengths.dtype == dtype
    first.offsets[1] = exported.offsets[1] = 3
    assert first.to_list() == [[0, 1, 2], [3, 4]]
    assert (second.to_list(), rest.to_list()) == ([[0, 1], [2, 3, 4]], [[2, 3, 4]])
    with pytest.raises(ValueError, match="row 0 has length 3"):
        first + second
    assert ndsift.where_rows([T, F], second, second).to_list() == second.to_list()


def test_values_reshaped_under_private_offsets():
    r = Ragged.from_lengths(np.arange(6), [2, 4])
    r.values.resize((2, 3))
    with pytest.raises(ValueError, match="past the end of the 2 values"):
        r[:, 1:]


def test_offsets_widen_before_they_overflow():
    """The items are empty, so that 2**31 of them need no memory."""
    r = Ragged(np.empty((2**30, 0)), np.array([0, 2**30], np.int32))
    assert r[[0]].offsets.dtype == np.int32
    assert r[[0, 0, 0]].offsets.tolist() == [0, 2**30, 2**31, 3 * 2**30]


def test_repr():
    assert repr(X) == "Ragged([['A', 'B', 'C'], ['D', 'E']], dtype=<U1)"
    text = repr(Ragged.from_lengths(np.arange(10**6), np.full(1000, 1000)))
    assert text.startswith("Ragged([[0, 1, 2, ..., 997, 998, 999],\n")
    assert text.endswith("999999]], shape=(1000, None), dtype=int64)")
    assert len(text) < 500


def test_a_pickle_holds_only_what_is_visible():
    r = Ragged(Ragged(np.arange(10**5), np.arange(0, 10**5, 2)), [7, 8, 10])
    assert pickle.loads(pickle.dumps(r)).to_list() == [[[14, 15]], [[16, 17], [18, 19]]]
    assert len(pickle.dumps(r)) < 1000


def test_a_pickle_from_the_first_release_opens():
    stored = bytes.fromhex(
        "80049523010000000000008c066e6473696674948c0652616767656494939468028c166e756d70792e5f636f"
        "72652e6d756c74696172726179948c0c5f7265636f6e7374727563749493948c056e756d7079948c076e6461"
        "727261799493944b0085944301629487945294284b014b03859468068c0564747970659493948c0269329489"
        "8887945294284b038c013c944e4e4e4affffffff4affffffff4b007494628943060300010004009474946268"
        "0568084b008594680a87945294284b014b038594680f8c02693494898887945294284b0368134e4e4e4affff"
        "ffff4affffffff4b0074946289430c0000000002000000030000009474946286945294680568084b00859468"
        "0a87945294284b014b038594681d89430c00000000000000000200000094749462869452942e"
    )
    r = pickle.loads(stored)
    assert (r.to_list(), r.dtype, r.offsets.dtype) == ([[], [[3, 1], [4]]], np.int16, np.int32)
    assert r.sum(2).to_list() == [[], [4, 4]]


BIG = 2**63 + 1


@pytest.mark.parametrize(
    ("rows", "dtype"),
    [
        ([[BIG, 2], [1]], "u8"),
        ([[BIG], [-1]], "O"),
        ([[np.uint64(2**62 + 1)], [-1]], "i8"),
        ([[BIG, 2], np.array([1], "u8")], "u8"),
        ([[1, 2], np.array([BIG], "u8"), [BIG]], "u8"),
        ([[[BIG, 2]], np.array([[1, 3]], "u1")], "u8"),
        ([[1, "a"], np.array([2.5], object)], "O"),
        ([[2**62 + 1, 0.5], np.array(["b"], object)], "O"),
    ],
)
def test_rows_of_several_dtypes_keep_their_values(rows, dtype):
    r = ndsift.asragged(rows)
    assert r.dtype == dtype
    assert r.to_list() == [np.array(row, object).tolist() for row in rows]
