"""A value that does not fit its dtype is refused, wherever it is given."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pytest

import ndsift
from ndsift._interop.items import as_items
from support.arrays import assert_same

RECORD = np.dtype([("n", "i1"), ("x", "f4")])
FITS = [
    *((value, "i1") for value in (127, -128, 3.0, np.int64(-5), True, Decimal(7), 2 + 0j)),
    *((value, "f2") for value in (0.1, -np.inf, np.nan, 65504, np.float64(1e-30))),
    (2**64 - 1, "u8"),
    (1, "?"),
    (1e30, ">f4"),
    ("ab", "U2"),
    (12, "S2"),
    ("a\0", np.dtypes.StringDType()),
    *((value, "M8[ns]") for value in ("2020-01-02", dt.date(2020, 1, 2), "NaT", None)),
    (np.datetime64("2020-01-02T00:00:00.000000000"), "M8[D]"),
    (dt.datetime(9999, 12, 31), ">M8[us]"),
    (dt.timedelta(days=2), "m8[D]"),
    (5, "m8[s]"),
    ((3, 4.5), RECORD),
    ("z", object),
]
MISFITS = [
    *((value, "i1") for value in (128, np.int64(300), 2.5, np.nan, "5", None, 1j, Decimal("0.5"))),
    *((value, "u8") for value in (-1, np.int8(-1), 2**64, 2.0**64)),
    (2.0**63, "i8"),
    (2, "?"),
    *((value, "f4") for value in (1e300, 10**400, 1j, None, np.timedelta64(1, "s"))),
    (70_000, "f2"),
    *((value, "U2") for value in ("abc", 123, None)),
    ("é", "S4"),
    *(
        (value, "M8[ns]")
        for value in (
            "9999-12-31",
            "9999-12-31T00:00:00.000000001",
            np.datetime64("9999-12-31"),
            dt.datetime(9999, 12, 31),
            np.timedelta64(1, "ns"),
        )
    ),
    (np.datetime64("2020-01-02T03"), "M8[D]"),
    (dt.timedelta(days=200_000), "m8[ns]"),
    (np.timedelta64(1, "Y"), "m8[s]"),
    (1.5, "m8[s]"),
    ((300, 4.5), RECORD),
    ((3,), RECORD),
]


@pytest.mark.parametrize(("value", "dtype"), FITS, ids=str)
def test_a_value_that_fits_is_converted_as_numpy_assigns_it(value, dtype):
    expected = np.zeros(1, dtype)
    expected[0] = value.real if type(value) is complex else value
    assert_same(as_items([value], expected.dtype, "values"), expected)
    assert_same(ndsift.scatter([0], expected, 2, fill_value=value)[1:], expected)


@pytest.mark.parametrize(("value", "dtype"), MISFITS, ids=lambda each: str(each)[:30])
def test_a_value_that_does_not_fit_is_refused(value, dtype):
    items = np.zeros(1, dtype)
    calls = [
        lambda: as_items([value], items.dtype, "values"),
        lambda: ndsift.scatter([0], items, 2, fill_value=value),
        lambda: ndsift.Ragged(items, [0, 1, 1]).to_dense(value, width=1),
    ]
    if type(value) is not tuple:
        calls.append(lambda: as_items(np.array([value]), items.dtype, "values"))
    for call in calls[:2] + calls[3:] if items.dtype.kind in "SU" else calls:
        with pytest.raises((ValueError, OverflowError), match="does not fit"):
            call()


def test_each_item_of_a_list_or_an_array_must_fit():
    int64, ns = np.dtype(np.int64), np.dtype("M8[ns]")
    assert as_items([2**53 + 1, 2.0], int64, "values").tolist() == [2**53 + 1, 2]
    assert as_items([], int64, "values").shape == (0,)
    assert as_items([[(1, 2)], [(3, 4)]], RECORD, "values").tolist() == [[(1, 2)], [(3, 4)]]
    with pytest.raises(OverflowError, match=r"values\[1, 0\] = 300 .* out of bounds for int8"):
        as_items(np.array([[1], [300]]), np.dtype("i1"), "values")
    with pytest.raises(ValueError, match="does not fit"):
        as_items([np.datetime64(1, "ns"), np.datetime64("9999")], ns, "values")


@pytest.mark.parametrize(
    ("dtype", "fits", "misfits"),
    [
        ("float8_e4m3fn", [0.3, 448, 1e-9, np.nan], [1e4, np.inf]),
        ("float8_e5m2", [0.3, 5e4, np.inf], [1e6]),
        ("bfloat16", [0.3, 3e38, np.inf], [3.4e38]),
        ("int4", [-8, 7.0], [100, 2.5]),
    ],
)
def test_the_narrow_dtypes_of_other_libraries(dtype, fits, misfits):
    torch = pytest.importorskip("torch")
    targets = [np.zeros(1, getattr(pytest.importorskip("ml_dtypes"), dtype))]
    targets += [torch.zeros(1).to(getattr(torch, dtype))] if "float" in dtype else []
    for target in targets:
        for value in fits:
            ndsift.put_masked(target, [True], value)
            assert float(target[0]) == pytest.approx(value, 0.13, 1e-8, nan_ok=True)
        for value in misfits:
            with pytest.raises((ValueError, OverflowError), match="does not fit"):
                ndsift.put_masked(target, [True], [value])


@pytest.mark.parametrize("dtype", ["float16", "complex64"])
def test_a_value_must_fit_where_a_gradient_flows(dtype):
    torch = pytest.importorskip("torch")
    source = torch.ones(2, dtype=getattr(torch, dtype), requires_grad=True)
    value = torch.tensor([2.0], dtype=torch.float64, requires_grad=True)
    for write in (
        lambda a, v: ndsift.put_masked(a, [True, False], v),
        lambda a, v: ndsift.put_along_axis(a, [0], v, 0),
    ):
        for misfit in value * 1e300, np.array([1e300]):
            with pytest.raises(ValueError, match="does not fit"):
                write(source.clone(), misfit)
        write(target := source.clone(), value)
        assert torch.autograd.grad(target.real.sum() * 3, value)[0].tolist() == [3]


def test_a_far_off_time_does_not_wrap_beside_ragged_rows():
    rows = ndsift.Ragged(np.array(["2020", "2021"], "M8[ns]"), [0, 2])
    far, near = (rows.with_flat_values(np.array([x] * 2, "M8[s]")) for x in ("9999", "2000"))
    for call in np.minimum, lambda a, b: np.clip(a, None, b), lambda *both: np.concatenate(both):
        assert call(rows, near).flat_values[-1] == np.datetime64("2000")
        with pytest.raises(ValueError, match="does not fit"):
            call(rows, far)
