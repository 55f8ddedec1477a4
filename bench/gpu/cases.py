"""Each function on about ``n`` items, with the peers' best spellings."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import ndsift

from .. import peers

torch = peers.load("torch")
Spelling = Callable[..., Any]


class Case(NamedTuple):
    """A spelling is given the arrays, and one of CuPy's is first given that library."""

    name: str
    arrays: Callable[[], list[Any]]
    ours: Spelling
    torch: Sequence[Spelling]
    cupy: Sequence[Spelling] = ()
    is_random: bool = False
    adds: bool = False
    is_in_mean: bool = True  # false where the peer is not its library's fastest


def floats(*shape: int) -> Any:
    return torch.randn(shape, device="cuda")


def flags(share: float, *shape: int) -> Any:
    return torch.rand(shape, device="cuda") < share


def below(bound: int, *shape: int) -> Any:
    return torch.randint(bound, shape, device="cuda")


def order(n: int) -> Any:
    return torch.randperm(n, device="cuda")


def lanes(n: int, length: int) -> tuple[int, int]:
    return max(n // length, 1), min(length, n)


def coordinates(n: int) -> Iterator[Case]:
    dims = (61, 223, 227, 63)
    yield Case(
        "`unravel_index`",
        lambda: [below(math.prod(dims), n)],
        lambda flat: ndsift.unravel_index(flat, dims),
        [lambda flat: torch.unravel_index(flat, dims)],
        [lambda cp, flat: cp.unravel_index(flat, dims)],
    )
    yield Case(
        "`ravel_multi_index`",
        lambda: [below(extent, n) for extent in dims],
        lambda *coords: ndsift.ravel_multi_index(coords, dims),
        [lambda a, b, c, d: d.add(c.add(b.add(a, alpha=dims[1]), alpha=dims[2]), alpha=dims[3])],
    )


def masks(n: int, share: float) -> Iterator[Case]:
    yield Case(
        f"`boolean_mask`, {share:.0%}",
        lambda: [floats(n), flags(share, n)],
        ndsift.boolean_mask,
        [torch.masked_select],
        [lambda _, x, mask: x[mask]],
    )
    yield Case(
        f"`flatnonzero`, {share:.0%}",
        lambda: [flags(share, n)],
        ndsift.flatnonzero,
        [torch.nonzero],
        [lambda cp, mask: cp.flatnonzero(mask)],
    )
    yield Case(
        f"`argwhere`, {share:.0%}",
        lambda: [flags(share, 16, 16, n // 256)],
        ndsift.argwhere,
        [torch.nonzero],
        [lambda cp, mask: cp.argwhere(mask)],
    )


def _put_masked(x: Any, mask: Any, values: Any) -> Any:
    ndsift.put_masked(x, mask, values)
    return x


def selections(n: int) -> Iterator[Case]:
    yield Case(
        "`nonzero`, 50%",
        lambda: [flags(0.5, 64, n // 64)],
        ndsift.nonzero,
        [lambda mask: mask.nonzero(as_tuple=True)],
    )
    yield Case(
        "`put_masked`, 50%",
        lambda: [floats(n), mask := flags(0.5, n), floats(int(mask.sum()))],
        _put_masked,
        [torch.Tensor.masked_scatter_],
    )
    yield Case(
        "`where`",
        lambda: [flags(0.5, n), floats(n), floats(n)],
        ndsift.where,
        [torch.where],
        [lambda cp, *arrays: cp.where(*arrays)],
    )
    yield Case(
        "`where_rows`, with a number",
        lambda: [flags(0.5, n // 64), floats(n // 64, 64)],
        lambda mask, x: ndsift.where_rows(mask, x, 0.0),
        [lambda mask, x: torch.where(mask[:, None], x, 0.0)],
    )
    yield Case(
        "`take`",
        lambda: [floats(n), below(n, n)],
        ndsift.take,
        [torch.take, lambda x, picks: x.index_select(0, picks)],
        [lambda _, x, picks: x.take(picks)],
    )
    yield Case(
        "`take`, rows of 64",
        lambda: [floats(n // 64, 64), below(n // 64, n // 64)],
        lambda x, picks: ndsift.take(x, picks, 0),
        [lambda x, picks: x.index_select(0, picks)],
        [lambda _, x, picks: x.take(picks, 0)],
    )
    yield Case(
        "`take_along_axis`, lanes of 1,024",
        lambda: [floats(*lanes(n, 1024)), below(1024, *lanes(n, 1024))],
        ndsift.take_along_axis,
        [lambda x, picks: x.gather(1, picks)],
    )


def scatters(n: int) -> Iterator[Case]:
    yield Case(
        "`scatter`",
        lambda: [order(n), floats(n)],
        lambda places, x: ndsift.scatter(places, x, n),
        [lambda places, x: torch.zeros_like(x).scatter_(0, places, x)],
    )
    rows, length = lanes(n // 4, 1024)
    yield Case(
        "`scatter`, unpooling",
        lambda: [
            below(4, rows, length) + 4 * torch.arange(length, device="cuda"),
            floats(rows, length),
        ],
        lambda places, x: ndsift.scatter(places, x, (rows, 4 * length), batch_dims=1),
        [lambda places, x: x.new_zeros(rows, 4 * length).scatter_(1, places, x)],
    )
    yield Case(
        '`scatter`, `reduce="max"`',
        lambda: [below(n // 16, n), floats(n)],
        lambda places, x: ndsift.scatter(places, x, n // 16, fill_value=-math.inf, reduce="max"),
        [lambda i, x: x.new_full((n // 16,), -math.inf).scatter_reduce_(0, i, x, "amax")],
    )
    yield Case(
        "`invert_permutation`",
        lambda: [order(n)],
        ndsift.invert_permutation,
        [
            lambda p: torch.empty_like(p).scatter_(0, p, torch.arange(n, device="cuda")),
            torch.argsort,
        ],
    )


def searches(n: int) -> Iterator[Case]:
    side = math.isqrt(n)
    yield Case(
        "`count_nonzero`",
        lambda: [flags(0.5, n)],
        ndsift.count_nonzero,
        [torch.count_nonzero],
        [lambda cp, mask: cp.count_nonzero(mask)],
    )
    for axis in None, 0, 1:
        yield Case(
            f"`argmin`, axis {axis}",
            lambda: [floats(side, n // side)],
            lambda x, axis=axis: ndsift.argmin(x, axis),
            [lambda x, axis=axis: x.argmin(axis)],
            [lambda _, x, axis=axis: x.argmin(axis)],
        )
    yield Case(
        "`argmax_coords`, images of 32 by 32",
        lambda: [floats(n // 1024, 32, 32)],
        lambda x: ndsift.argmax_coords(x, (1, 2)),
        [lambda x: ((flat := x.flatten(1).argmax(1)) // 32, flat % 32)],
    )
    for k, length in (10, 1024), (50, 131072):
        yield Case(
            f"`top_k`, {k} of {length:,}",
            lambda length=length: [floats(*lanes(n, length))],  # type: ignore[misc]
            lambda x, k=k: ndsift.top_k(x, k),
            [lambda x, k=k: x.topk(k).values],
        )


def _shuffle(x: Any) -> Any:
    ndsift.shuffle(x, seed=1)
    return x


def shuffles(n: int) -> Iterator[Case]:
    yield Case(
        "`permutation`",
        lambda: [floats(n)],
        lambda x: ndsift.permutation(x, seed=1),
        [lambda x: x[order(len(x))]],
        [lambda cp, x: cp.random.permutation(x)],
        is_random=True,
    )
    yield Case(
        "`shuffle`, rows of 64",
        lambda: [floats(n // 64, 64)],
        _shuffle,
        [lambda x: x.copy_(x.index_select(0, order(len(x))))],
        is_random=True,
    )
    yield Case(
        "`permute_together`, rows of 64 and labels",
        lambda: [floats(n // 64, 64), below(10, n // 64)],
        lambda x, y: ndsift.permute_together(x, y, seed=1),
        [lambda x, y: (x.index_select(0, picks := order(len(x))), y[picks])],
        is_random=True,
    )
    for length in 16, 1000, 4096, 65536:
        yield Case(
            f"`permuted`, lanes of {length:,}",
            lambda length=length: [floats(*lanes(n, length))],  # type: ignore[misc]
            lambda x: ndsift.permuted(x, 1, seed=1),
            [lambda x: x.gather(1, torch.rand_like(x).argsort(1))],
            is_random=True,
        )


def _index_add(x: Any, keys: Any, groups: int) -> Any:
    return x.new_zeros(groups, *x.shape[1:]).index_add_(0, keys, x)


def by_key(n: int, groups: int, name: str) -> Iterator[Case]:
    yield Case(
        f"`bincount`, {name}",
        lambda: [below(groups, n)],
        lambda keys: ndsift.bincount(keys, minlength=groups),
        [
            lambda keys: torch.bincount(keys, minlength=groups),
            lambda keys: _index_add(keys.new_ones(1).expand(n), keys, groups),
        ],
        [lambda cp, keys: cp.bincount(keys, minlength=groups)],
    )
    yield Case(
        f"`group_reduce`, sum, {name}",
        lambda: [floats(n), below(groups, n)],
        lambda x, keys: ndsift.group_reduce(x, keys, "sum", groups),
        [lambda x, keys: _index_add(x, keys, groups)],
        adds=True,
    )


def statistics(n: int) -> Iterator[Case]:
    many, rows = n // 16, n // 64
    yield Case(
        "The same, beside torch's repeatable sum",
        lambda: [floats(n), below(many, n)],
        lambda x, keys: ndsift.group_reduce(x, keys, "sum", many),
        [lambda x, keys: x.new_zeros(many).index_put_((keys,), x, accumulate=True)],
        adds=True,
        is_in_mean=False,
    )
    yield Case(
        "`group_reduce`, sum of rows of 64, 16 to a group",
        lambda: [floats(rows, 64), below(rows // 16, rows)],
        lambda x, keys: ndsift.group_reduce(x, keys, "sum", rows // 16),
        [lambda x, keys: _index_add(x, keys, rows // 16)],
        adds=True,
    )

    def mean_and_max(x: Any, keys: Any) -> Any:
        mean = _index_add(x, keys, 100) / torch.bincount(keys, minlength=100)
        return mean, x.new_full((100,), -math.inf).scatter_reduce_(0, keys, x, "amax")

    yield Case(
        "`group_reduce`, mean and max of float64, 100 groups",
        lambda: [floats(n).double(), below(100, n)],
        lambda x, keys: ndsift.group_reduce(x, keys, ("mean", "max"), 100),
        [mean_and_max],
        adds=True,
    )


def cases(n: int) -> Iterator[Case]:
    yield from coordinates(n)
    yield from masks(n, 0.01)
    yield from masks(n, 0.5)
    yield from selections(n)
    yield from scatters(n)
    yield from searches(n)
    yield from shuffles(n)
    yield from by_key(n, 1000, "1,000 groups")
    yield from by_key(n, n // 16, "16 keys to a group")
    yield from statistics(n)
