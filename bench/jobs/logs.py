"""Jobs on events that come in time order."""

from typing import Any

import numpy as np

import ndsift

from ..case import Case, Work, close, equal, generator
from .loops import SCRAMBLE, compiled, prange, serial
from .skewed import power_law

EVENTS = 8_000_000
MINUTES, SYMBOLS = 390, 500
VISIT_GAP = 1800


@compiled
def _bars_loop(starts: Any, symbols: Any, prices: Any, sizes: Any) -> Any:
    bars = np.full((MINUTES, SYMBOLS, 5), np.nan)
    for minute in prange(MINUTES):
        own, volumes = bars[minute], np.zeros(SYMBOLS)
        for i in range(starts[minute], starts[minute + 1]):
            s, price = symbols[i], prices[i]
            if volumes[s] == 0:
                own[s, 0], own[s, 1], own[s, 2], own[s, 4] = price, price, price, 0
            own[s, 1], own[s, 2], own[s, 3] = max(own[s, 1], price), min(own[s, 2], price), price
            own[s, 4] += price * sizes[i]
            volumes[s] += sizes[i]
        for s in range(SYMBOLS):
            if volumes[s]:
                own[s, 4] /= volumes[s]
    return bars.transpose(2, 0, 1)


def bars() -> Work:
    """Trading is busiest at the open and the close. A symbol's idle minute gives NaN."""
    rng = generator()
    times = np.sort(rng.beta(0.7, 0.7, EVENTS) * (MINUTES * 60_000 - 1)).astype(np.int64)
    symbols, sizes = power_law(rng, SYMBOLS, EVENTS), rng.geometric(0.01, EVENTS).astype(float)
    prices = rng.uniform(10, 500, SYMBOLS)[symbols] * (1 + rng.normal(0, 1e-3, EVENTS))

    def starts() -> Any:
        return np.searchsorted(times, 60_000 * np.arange(MINUTES + 1))

    def with_ndsift() -> Any:
        keys = ndsift.repeat(np.arange(MINUTES, dtype=np.int16), np.diff(starts())), symbols
        ops, shape = ("first", "max", "min", "last", "mean"), (MINUTES, SYMBOLS)
        return ndsift.group_reduce(prices, keys, ops, shape, weights=sizes, empty=np.nan)

    def with_numpy() -> Any:
        cells = np.repeat(np.arange(MINUTES) * SYMBOLS, np.diff(starts())) + symbols
        found = np.full((5, MINUTES * SYMBOLS), np.nan)
        found[0, cells[::-1]], found[3, cells] = prices[::-1], prices
        found[1] = found[2] = found[0]
        np.maximum.at(found[1], cells, prices)
        np.minimum.at(found[2], cells, prices)
        turnover, volume = (np.bincount(cells, w, found.shape[1]) for w in (prices * sizes, sizes))
        np.divide(turnover, volume, out=found[4], where=volume > 0)
        return found.reshape(5, MINUTES, SYMBOLS)

    def in_polars(pl: Any) -> list[Any]:
        frame = pl.LazyFrame({"time": times, "symbol": symbols, "price": prices, "size": sizes})
        price, size = pl.col("price"), pl.col("size")
        cell = (pl.col("time") // 60_000 * SYMBOLS + pl.col("symbol")).alias("cell")
        ends = {"open": price.first(), "high": price.max(), "low": price.min()}
        query = frame.group_by(cell).agg(
            **ends, close=price.last(), mean=(price * size).sum() / size.sum()
        )
        return [query.collect]

    def agrees(ours: Any, theirs: Any) -> bool:
        if hasattr(theirs, "columns"):
            table, theirs = theirs, np.full((5, MINUTES * SYMBOLS), np.nan)
            theirs[:, table["cell"].to_numpy()] = table.drop("cell").to_numpy().T
        return close(ours, theirs.reshape(5, MINUTES, SYMBOLS))

    return Work(
        [symbols, prices, sizes],
        with_ndsift,
        {"polars": in_polars, "numpy": lambda np: [with_numpy]},
        agrees,
        loop=lambda numba: [lambda: _bars_loop(starts(), symbols, prices, sizes)],
    )


@serial
def _visits_loop(users: Any, times: Any) -> Any:
    """A hash table holds each user's last time and open visit."""
    bits = int(np.log2(len(users))) - 1
    table, count = np.full((1 << bits, 3), -1), 0
    firsts, clicks = np.empty(len(users), np.int64), np.zeros(len(users), np.int64)
    for i in range(len(users)):
        at = (users[i] * SCRAMBLE >> 64 - bits) & len(table) - 1
        while table[at, 0] != users[i] and table[at, 0] >= 0:
            at = at + 1 & len(table) - 1
        if table[at, 0] < 0 or times[i] - table[at, 1] > VISIT_GAP:
            table[at, 0], table[at, 2], firsts[count] = users[i], count, i
            count += 1
        table[at, 1] = times[i]
        clicks[table[at, 2]] += 1
    return firsts[:count], clicks[:count]


def visits() -> Work:
    """A visit ends after half an idle hour. The result is each one's first click and length."""
    rng = generator()
    times = np.sort(rng.integers(7 * 86_400, size=EVENTS, dtype=np.int32))
    users = rng.integers(2**62, size=1_000_000)[power_law(rng, 1_000_000, EVENTS)]

    def with_ndsift() -> Any:
        ids, numbers = ndsift.unique(users, return_inverse=True, sorted=False, dtype=np.int32)
        by_user = ndsift.group_indices(numbers, len(ids), dtype=np.int32)
        opens = np.diff(ndsift.take(times, by_user.flat_values), prepend=times[:1]) > VISIT_GAP
        ndsift.put_along_axis(opens, by_user.offsets[:-1], True, 0)
        starts = ndsift.flatnonzero(opens)
        return ndsift.take(by_user.flat_values, starts), np.diff(starts, append=EVENTS)

    def split(order: Any, owners: Any) -> Any:
        opens = np.ones(EVENTS, bool)
        opens[1:] = (np.diff(times.take(order)) > VISIT_GAP) | (owners[1:] != owners[:-1])
        starts = np.flatnonzero(opens)
        return order.take(starts), np.diff(starts, append=EVENTS)

    def in_polars(pl: Any) -> list[Any]:
        frame = pl.DataFrame({"user": users}).with_row_index()

        def by_sort() -> Any:
            return split(*(each.to_numpy() for each in frame.sort("user", maintain_order=True)))

        def by_groups() -> Any:
            lists = frame.group_by("user").agg("index")["index"]
            owners = np.repeat(np.arange(len(lists), dtype="i4"), lists.list.len().to_numpy())
            return split(lists.explode(empty_as_null=False).to_numpy(), owners)

        return [by_sort, by_groups]

    def in_arrow(pa: Any) -> list[Any]:
        def by_codes() -> Any:
            codes = pa.compute.dictionary_encode(pa.array(users)).indices.to_numpy()
            packed = np.sort(codes.astype(np.int64) << 32 | np.arange(EVENTS))
            return split(packed & 0xFFFFFFFF, packed >> 32)

        return [by_codes]

    def in_order(found: Any) -> Any:
        return np.stack(found)[:, np.argsort(found[0])]

    return Work(
        [users, times],
        with_ndsift,
        {"polars": in_polars, "pyarrow": in_arrow},
        lambda ours, theirs: equal(in_order(ours), in_order(theirs)),
        loop=lambda numba: [lambda: _visits_loop(users, times)],
    )


UNEVEN_JOBS = [
    Case("8M trades to five prices for each minute and symbol", 1, bars),
    Case("Split 8M clicks into visits", 1, visits),
]
