"""Every function that writes changes the items of its target, and no other byte around them."""

import numpy as np
import pytest

import ndsift

INNER = np.dtype([("p", "u1"), ("q", "<i4")], align=True)
KINDS = ["u1", "<i2", ">i4", "<f8", "S3", "M8[s]", ("<i2", (3,)), INNER, (INNER, (2,))]


def random_view(rng, records):
    """Return some bytes, and a function that gives a view of them or of a copy."""
    ndim, align = rng.integers(1, 4), rng.random() < 0.5
    shape = [int(n) for n in rng.integers(2, [3000, 40, 12][ndim - 1], ndim)]
    names = "abcde"[: rng.integers(2, 6)]
    fields = [(name, KINDS[rng.integers(len(KINDS))]) for name in names]
    dtype = np.dtype(fields if records else [("a", "i8"), *fields[1:]], align=align)
    count = rng.integers(1, len(names))
    picked = [str(name) for name in rng.permutation(list(names))[:count]] if records else "a"
    cuts = tuple(slice(None, None, step) for step in rng.choice([1, 1, 2, 3, -1, -2], ndim))
    order = rng.permutation(ndim)
    raw = rng.integers(256, size=np.prod(shape) * dtype.itemsize, dtype=np.uint8)
    return raw, lambda raw: raw.view(dtype).reshape(shape)[picked][cuts].transpose(order)


def random_like(rng, a):
    return np.frombuffer(rng.bytes(a.size * a.itemsize), a.dtype).reshape(a.shape)


def leaves(a):
    """Yield a view of each field that has no fields of its own."""
    if a.dtype.names is None:
        yield a
    for name in a.dtype.names or ():
        yield from leaves(a[name])


def into_out(function, arguments):
    """A writer takes the target, writes it, and returns what it should now hold."""

    def write(rng, target):
        *args, options = arguments(rng, target)
        wanted = function(*args, **options)
        function(*args, **options, out=target)
        return wanted

    return write


def shuffle(rng, target):
    axis = rng.integers(target.ndim)
    wanted = ndsift.take(target, ndsift.permutation(target.shape[axis], seed=1), axis)
    ndsift.shuffle(target, axis, seed=1)
    return wanted


def put_along_axis(rng, target):
    indices = rng.integers(target.shape[-1], size=(*target.shape[:-1], 2))
    values, wanted = random_like(rng, target[..., [0, 0]]), target.copy()
    for place in np.ndindex(indices.shape):
        wanted[(*place[:-1], indices[place])] = values[place]
    ndsift.put_along_axis(target, indices, values, -1)
    return wanted


def flags(rng, a):
    return rng.random(a.shape) < 0.5


def positions(rng, a):
    return rng.integers(a.size, size=a.shape)


MOVES = {
    "shuffle": shuffle,
    "put_along_axis": put_along_axis,
    "take": into_out(ndsift.take, lambda r, a: (random_like(r, a), positions(r, a), {})),
    "take from itself": into_out(ndsift.take, lambda r, a: (a, positions(r, a), {})),
    "boolean_mask": into_out(
        ndsift.boolean_mask, lambda r, a: (random_like(r, a), np.ones(len(a), bool), {})
    ),
    "scatter": into_out(
        ndsift.scatter,
        lambda r, a: (positions(r, a), random_like(r, a), a.shape, {"batch_dims": 0}),
    ),
    "permuted": into_out(ndsift.permuted, lambda r, a: (random_like(r, a), -1, {"seed": 2})),
    "permuted in place": into_out(ndsift.permuted, lambda r, a: (a, 0, {"seed": 2})),
    "permuted whole in place": into_out(ndsift.permuted, lambda r, a: (a, {"seed": 2})),
    "where": into_out(ndsift.where, lambda r, a: (flags(r, a), a, random_like(r, a), {})),
}
NUMBERS = MOVES | {
    "argmax": into_out(ndsift.argmax, lambda r, a: (r.random((3, *a.shape)), 0, {})),
    "argmin": into_out(ndsift.argmin, lambda r, a: (r.random((*a.shape, 3)), -1, {})),
    "ravel_multi_index": into_out(
        ndsift.ravel_multi_index, lambda r, a: ((flags(r, a) + 0, 1), (2, 2), {})
    ),
    "unravel_index": into_out(
        ndsift.unravel_index, lambda r, a: (flags(r, a[0, ...]) * 0, (1,) * len(a[:64]), {})
    ),
}


def check(rng, write, records):
    raw, view_of = random_view(rng, records)
    expected, target = raw.copy(), view_of(raw)[: 64 if write is NUMBERS["unravel_index"] else None]
    wanted = np.asarray(write(rng, target))
    for part, own in zip(leaves(view_of(expected)[: len(target)]), leaves(wanted), strict=True):
        part[...] = own
    assert raw.tobytes() == expected.tobytes(), target.dtype


@pytest.mark.parametrize("name", MOVES)
def test_a_view_of_some_fields(name, rng, every_runtime):
    for _ in range(6):
        check(rng, MOVES[name], True)


@pytest.mark.parametrize("name", NUMBERS)
def test_a_strided_view_of_one_field(name, rng, every_runtime):
    for _ in range(4):
        check(rng, NUMBERS[name], False)


@pytest.mark.parametrize("middle", ["i8", "O"])
@pytest.mark.parametrize("last", ["f8", "O"])
def test_the_field_between_is_untouched(middle, last):
    table = np.array([(i, 10 + i, 20 + i) for i in range(9)], f"i4,{middle},{last}")
    view = table[["f0", "f2"]]
    ndsift.put_along_axis(view, [0], (-1, -2), 0)
    ndsift.shuffle(view, seed=1)
    ndsift.permuted(view, seed=2, out=view)
    ndsift.take(view, range(9)[::-1], out=view)
    assert table["f1"].tolist() == list(range(10, 19))
    assert sorted(view.tolist()) == [(-1, -2), *[(i, 20 + i) for i in range(1, 9)]]
