from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Case, Work, equal, generator
from ..flat import counts_per_row, offsets_of, padded


def _padded_in_awkward(ak: Any, rows: Any, width: int) -> Any:
    zero = ak.to_numpy(rows[:1, :0]).dtype.type(0)
    return ak.to_numpy(ak.fill_none(ak.pad_none(rows, width, clip=True), zero))


def events() -> Work:
    """Keep the events with two good jets. Give their summed momentum, and the leading four jets."""
    rng = generator()
    offsets = offsets_of(rng.poisson(7, 1_000_000))
    pt = ndsift.Ragged(15 + 30 * rng.standard_exponential(offsets[-1], np.float32), offsets)
    eta = ndsift.Ragged(1.6 * rng.standard_normal(offsets[-1], np.float32), offsets)

    def with_ndsift() -> Any:
        good = (pt > 30) & (abs(eta) < 2.4)
        chosen = good.sum(axis=1) >= 2
        jets = [each[good][chosen] for each in (pt, eta)]
        order = jets[0].argsort(descending=True)
        leading = [ndsift.take_along_axis(each, order).to_dense(width=4) for each in jets]
        return jets[0].sum(axis=1), *leading

    def with_awkward(ak: Any, pt: Any, eta: Any) -> Any:
        good = (pt > 30) & (abs(eta) < 2.4)
        chosen = ak.sum(good, axis=1) >= 2
        jets = [each[good][chosen] for each in (pt, eta)]
        order = ak.argsort(jets[0], ascending=False)
        leading = [_padded_in_awkward(ak, each[order], 4) for each in jets]
        return ak.to_numpy(ak.sum(jets[0], axis=1)), *leading

    def with_numpy(pt: Any, eta: Any) -> Any:
        good = (pt > 30) & (abs(eta) < 2.4)
        counts = counts_per_row(good, offsets)
        chosen = counts >= 2
        kept = np.flatnonzero(good & np.repeat(chosen, np.diff(offsets)))
        pt, eta, counts = pt.take(kept), eta.take(kept), counts[chosen]
        starts = offsets_of(counts)[:-1]
        order = np.argsort(np.repeat(np.arange(len(counts)) * 1e4, counts) - pt, kind="stable")
        leading = [padded(each.take(order), starts, counts, 4) for each in (pt, eta)]
        return np.add.reduceat(pt, starts), *leading

    return Work(
        [pt.values, eta.values, offsets],
        with_ndsift,
        {
            "awkward": lambda ak: [partial(with_awkward, ak, pt.to_awkward(), eta.to_awkward())],
            "numpy": lambda np: [partial(with_numpy, pt.values, eta.values)],
        },
        lambda ours, theirs: np.allclose(ours[0], theirs[0]) and equal(ours[1:], theirs[1:]),
    )


def tokens() -> Work:
    """Drop the commonest tokens, shuffle the texts, and make a matrix of their first 64."""
    rng, stop_words, width = generator(), 20, 64
    offsets = offsets_of(rng.integers(8, 121, 250_000))
    texts = ndsift.Ragged((50_000 ** rng.random(offsets[-1])).astype(np.int32), offsets)

    def with_ndsift() -> Any:
        return ndsift.permutation(texts[texts >= stop_words], seed=1).to_dense(width=width)

    def with_awkward(ak: Any, texts: Any) -> Any:
        kept = texts[texts >= stop_words][rng.permutation(len(texts))]
        return _padded_in_awkward(ak, kept, width)

    def with_numpy(ids: Any) -> Any:
        keep = ids >= stop_words
        counts = counts_per_row(keep, offsets)
        order = rng.permutation(len(counts))
        return padded(ids.compress(keep), offsets_of(counts)[order], counts[order], width)

    def agrees(ours: Any, theirs: Any) -> bool:
        rows = [each.view(f"S{each[0].nbytes}").ravel() for each in (ours, theirs)]
        return equal(np.sort(rows[0]), np.sort(rows[1])) and not equal(*rows)

    return Work(
        [texts.values, offsets],
        with_ndsift,
        {
            "awkward": lambda ak: [partial(with_awkward, ak, texts.to_awkward())],
            "numpy": lambda np: [partial(with_numpy, texts.values)],
        },
        agrees,
    )


JOBS = [
    Case("1M events of about 7 jets: cuts, sums, sort, pad to 4", 1, events),
    Case("16M tokens: filter, shuffle rows, cut and pad to 64", 1, tokens),
]
