"""Arrays in the dtypes and layouts that users have."""

import math

import numpy as np

INTEGERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", ">i2", ">u4", ">i8"]
NUMBERS = ["?", *INTEGERS, "f2", "f4", "f8", ">f2", ">f4", ">f8", "c8", "c16", ">c8", ">c16", "g"]
TIMES = ["M8[s]", "m8[ns]", ">M8[D]"]
RECORD = np.dtype([("id", "u2"), ("xyz", "f4", 3)])
# One dtype for each way that the kernels move an item.
WIDTHS = ["u1", "f2", "S3", ">f4", "S5", "S7", "M8[s]", "U3", RECORD, "c16", "S17", "S40", "S100"]
OWNING = [object, np.dtype([("id", "u1"), ("thing", object)])]
# Older NumPy corrupts these strings when indexing them, so there only test_strings.py uses them.
if np.lib.NumpyVersion(np.__version__) >= "2.2.0":
    OWNING.insert(1, np.dtypes.StringDType())


def random_items(rng, shape, dtype):
    """Arbitrary bits, so that NaN payloads and the like must survive a move."""
    dtype = np.dtype(dtype)
    size = math.prod(shape)
    if dtype.hasobject:
        words = np.array([f"item number {i} of many" for i in range(size)], object)
        items = np.zeros(size, dtype)
        (items["thing"] if dtype.names else items)[...] = words
        return items.reshape(shape)
    if dtype.kind == "U":
        return rng.integers(1000, size=shape).astype(dtype)
    return np.frombuffer(bytearray(rng.bytes(size * dtype.itemsize)), dtype).reshape(shape)


def _filled(view, a):
    view[...] = a
    return view


def _unaligned(a):
    if a.dtype.hasobject:
        return a.copy()
    return _filled(np.ndarray(a.shape, a.dtype, bytearray(a.nbytes + 1), offset=1), a)


def _spaced(a):
    every_other = (slice(None, None, 2),) * a.ndim
    return _filled(np.zeros([2 * n for n in a.shape], a.dtype)[(*every_other, ...)], a)


def _padded(a):
    inside = tuple(slice(1, n + 1) for n in a.shape)
    return _filled(np.zeros([n + 2 for n in a.shape], a.dtype)[(*inside, ...)], a)


def _reversed(a):
    return _filled(np.zeros(a.shape, a.dtype)[(*(slice(None, None, -1),) * a.ndim, ...)], a)


def _rolled(a):
    if a.ndim < 2:
        return a.copy()
    return _filled(np.moveaxis(np.zeros(np.roll(a.shape, 1), a.dtype), 0, -1), a)


LAYOUTS = {
    "c": lambda a: a.copy("C"),
    "fortran": lambda a: a.copy("F"),
    "unaligned": _unaligned,
    "spaced": _spaced,
    "padded": _padded,
    "reversed": _reversed,
    "rolled": _rolled,
}


def layouts(a):
    """Writable copies of `a` in every layout."""
    return [make(np.asarray(a)) for make in LAYOUTS.values()]


def any_layout(rng, a):
    return LAYOUTS[rng.choice(list(LAYOUTS))](np.asarray(a))


def blank_like(rng, a):
    """A target for `a`, in some layout."""
    return any_layout(rng, np.zeros(a.shape, a.dtype))


def random_shape(rng, ndim, size):
    """A shape of about `size` items, some of whose axes are very short."""
    shares = rng.dirichlet(np.full(ndim, 0.6))
    return tuple(int(size**share + rng.random()) for share in shares)


def assert_same(actual, expected):
    """Equal type, shape, dtype and bits."""
    if isinstance(expected, tuple):
        assert type(actual) is tuple
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair)
        return
    assert type(actual) is type(expected)
    if not isinstance(expected, np.ndarray | np.generic):
        assert actual == expected
        return
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.hasobject:
        assert actual.tolist() == expected.tolist()
    elif expected.dtype.char in "gG":  # long doubles have padding
        np.testing.assert_array_equal(actual, expected)
    else:
        same_bits = actual.tobytes() == expected.tobytes()
        assert same_bits, f"{actual!r}\n!=\n{expected!r}"
