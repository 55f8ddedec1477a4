"""Jobs from recommenders and language models."""

from functools import partial
from typing import Any

import numpy as np

import ndsift

from .. import peers
from ..case import Case, Work, close, equal, generator
from .loops import compiled, prange, serial


@compiled
def _top_k_loop(scores: Any, k: int) -> Any:
    """Keep the best of each row in order, by insertion."""
    best, found = np.empty((len(scores), k), scores.dtype), np.zeros((len(scores), k), np.int64)
    for row in prange(len(scores)):
        best[row] = worst = -np.inf
        for column in range(scores.shape[1]):
            score = scores[row, column]
            if score > worst:
                at = k - 1
                while at and best[row, at - 1] < score:
                    best[row, at], found[row, at] = best[row, at - 1], found[row, at - 1]
                    at -= 1
                best[row, at], found[row, at] = score, column
                worst = best[row, k - 1]
    return best, found


@serial
def _hide_loop(scores: Any, indptr: Any, seen: Any) -> None:
    for row in range(len(scores)):
        for at in range(indptr[row], indptr[row + 1]):
            scores[row, seen[at]] = -np.inf


def recommend() -> Work:
    """Every side scores a block of users at a time, by the same matmul."""
    torch, rng, block, k = peers.load("torch"), generator(), 256, 20
    if torch is None:
        return Work([], int, {})
    users, items = (torch.from_numpy(rng.standard_normal((n, 64), "f4")) for n in (4096, 40_000))
    indptr = np.concatenate([[0], rng.geometric(0.01, len(users)).cumsum()])
    seen = rng.integers(len(items), size=indptr[-1])
    history, scores = ndsift.Ragged(seen, indptr), torch.empty(block, len(items))
    seen_by = torch.from_numpy(np.repeat(np.arange(len(users)) % block, np.diff(indptr)))

    def by_block(best_unseen: Any) -> Any:
        results = []
        for first in range(0, len(users), block):
            torch.mm(users[first : first + block], items.T, out=scores)
            results.append(best_unseen(first, first + block))
        return [np.concatenate(each) for each in zip(*results, strict=True)]

    def with_ndsift(first: int, end: int) -> Any:
        ndsift.put_along_axis(scores.numpy(), history[first:end], -np.inf, axis=1)
        return ndsift.top_k(scores.numpy(), k)

    def with_torch(first: int, end: int) -> Any:
        span = slice(indptr[first], indptr[end])
        scores[seen_by[span], torch.from_numpy(seen[span])] = -np.inf
        return [each.numpy() for each in scores.topk(k)]

    def with_numba(first: int, end: int) -> Any:
        _hide_loop(scores.numpy(), indptr[first : end + 1], seen)
        return _top_k_loop(scores.numpy(), k)

    return Work(
        [],
        partial(by_block, with_ndsift),
        {"torch": lambda _: [partial(by_block, with_torch)]},
        lambda ours, theirs: equal(ours[0], theirs[0]) and (ours[1] == theirs[1]).mean() > 0.999,
        loop=lambda _: [partial(by_block, with_numba)],
    )


@compiled
def _draw_loop(logits: Any, top_p: float) -> Any:
    """Draw by softmax from the start of each row that holds ``top_p`` of its probability."""
    tokens = np.empty(len(logits), np.int64)
    for row in prange(len(logits)):
        sums, highest, total = np.empty(logits.shape[1]), logits[row].max(), 0.0
        for column in range(logits.shape[1]):
            total += np.exp(logits[row, column] - highest)
            sums[column] = total
        kept = sums[np.searchsorted(sums, top_p * total)]
        tokens[row] = np.searchsorted(sums, np.random.random() * kept)
    return tokens


def _logits() -> Any:
    return generator().standard_normal((256, 128_000), np.float32) * 3


def _is_drawn_from(weights: Any, picks: Any) -> bool:
    """The picks' mean log chance must be near what the weights predict."""
    chances = weights / weights.sum(1, keepdims=True)
    logs = np.log(np.maximum(chances, 1e-30))
    means = (chances * logs).sum(1)
    spread = np.sqrt(((chances * logs**2).sum(1) - means**2).sum())
    drawn = np.arange(len(weights)), np.asarray(picks)
    return bool(chances[drawn].all() and abs(logs[drawn].sum() - means.sum()) < 5 * spread)


def decode_top_k() -> Work:
    logits, k, top_p = _logits(), 50, 0.9

    def nucleus(best: Any) -> Any:
        weights = np.exp(best - best[:, :1])
        sums = weights.cumsum(1)
        return weights * (sums - weights < top_p * sums[:, -1:])

    def with_ndsift() -> Any:
        best, tokens = ndsift.top_k(logits, k)
        return ndsift.choice_along_axis(tokens, 1, p=nucleus(best), seed=1)[:, 0]

    def with_torch(logits: Any) -> Any:
        best, tokens = logits.topk(k)
        chances = best.softmax(1)
        chances *= chances.cumsum(1) - chances < top_p
        return tokens.gather(1, chances.multinomial(1))[:, 0]

    def with_numba() -> Any:
        best, tokens = _top_k_loop(logits, k)
        return tokens[np.arange(len(tokens)), _draw_loop(best, top_p)]

    def is_sample(tokens: Any) -> bool:
        best = -np.sort(np.partition(-logits, k)[:, :k])
        drawn = np.take_along_axis(logits, np.asarray(tokens)[:, None], 1)
        return _is_drawn_from(nucleus(best), np.minimum((best > drawn).sum(1), k - 1))

    return Work(
        [logits],
        with_ndsift,
        {"torch": lambda torch: [peers.bound(torch.from_numpy, with_torch, logits)]},
        lambda ours, theirs: is_sample(ours) and is_sample(theirs),
        loop=lambda _: [with_numba],
    )


def decode_whole_rows() -> Work:
    """ndsift and torch share torch's softmax, into a buffer that a server would keep."""
    torch, logits = peers.load("torch"), _logits()
    if torch is None:
        return Work([], int, {})
    buffer = torch.empty(logits.shape)

    def chances() -> Any:
        return torch.softmax(torch.from_numpy(logits), 1, out=buffer)

    def with_ndsift() -> Any:
        return ndsift.choice_along_axis(logits.shape[1], 1, p=chances(), seed=1)[:, 0]

    def by_search() -> Any:
        sums = chances().cumsum_(1)
        return torch.searchsorted(sums, torch.rand(len(sums), 1) * sums[:, -1:])[:, 0]

    return Work(
        [logits],
        with_ndsift,
        {"torch": lambda _: [by_search, lambda: chances().multinomial(1)[:, 0]]},
        lambda *picks: all(_is_drawn_from(chances().numpy(), each) for each in picks),
        loop=lambda _: [partial(_draw_loop, logits, 1.0)],
    )


@compiled
def _dispatch_loop(tokens: Any, experts: Any, count: int, capacity: int) -> Any:
    slots, filled = np.full(experts.shape, -1), np.zeros(count, np.int64)
    sources = np.zeros(count * capacity, np.int64)
    for token in range(len(tokens)):
        for choice, expert in enumerate(experts[token]):
            if filled[expert] < capacity:
                slots[token, choice] = expert * capacity + filled[expert]
                sources[slots[token, choice]] = token
                filled[expert] += 1
    inputs = np.empty((len(sources), tokens.shape[1]), tokens.dtype)
    for slot in prange(len(sources)):
        for column in range(tokens.shape[1]):
            inputs[slot, column] = tokens[sources[slot], column]
    return inputs, slots


@compiled
def _combine_loop(outputs: Any, slots: Any, gates: Any) -> Any:
    combined = np.empty((len(slots), outputs.shape[1]), outputs.dtype)
    for token in prange(len(slots)):
        combined[token] = 0
        for choice, slot in enumerate(slots[token]):
            if slot >= 0:
                for column in range(outputs.shape[1]):
                    combined[token, column] += gates[token, choice] * outputs[slot, column]
    return combined


def route_tokens() -> Work:
    """Send each token to its two best experts while they have space, and add up what they return.

    The experts return their input, since they would cost every side the same.
    """
    torch, rng, count, capacity = peers.load("torch"), generator(), 64, 1100
    if torch is None:
        return Work([], int, {})
    tokens = rng.random((32_768, 256), np.float32)
    scores = rng.random((len(tokens), count)) * np.linspace(0.98, 1, count)
    scores = (scores + np.arange(count) * 1e-6).astype(np.float32)

    def with_ndsift() -> Any:
        gates, experts = ndsift.top_k(scores, 2)
        choices = ndsift.group_indices(experts, count).to_dense(-1, width=capacity).ravel()
        sources = choices // 2
        outputs = ndsift.take(tokens, sources, axis=0)
        torch.from_numpy(outputs).mul_(torch.from_numpy(ndsift.take(gates, choices)[:, None]))
        return [ndsift.group_reduce(outputs, sources, "sum", len(tokens), ignore=-1)]

    def with_torch(tokens: Any, scores: Any) -> Any:
        gates, experts = scores.topk(2)
        experts, choices = experts.flatten().to(torch.uint8).sort(stable=True)
        sizes = experts.bincount(minlength=count)
        ranks = torch.arange(len(choices)) - (sizes.cumsum(0) - sizes)[experts.long()]
        slots = (experts.long() * capacity + ranks)[ranks < capacity]
        choices = choices[ranks < capacity]
        sources, weights = torch.zeros(count * capacity).long(), torch.zeros(count * capacity)
        sources[slots], weights[slots] = choices // 2, gates.flatten()[choices]
        outputs = tokens.index_select(0, sources).mul_(weights[:, None])
        return [torch.zeros_like(tokens).index_add_(0, sources, outputs).numpy()]

    def with_numba() -> Any:
        gates, experts = _top_k_loop(scores, 2)
        return [_combine_loop(*_dispatch_loop(tokens, experts, count, capacity), gates)]

    return Work(
        [tokens, scores],
        with_ndsift,
        {"torch": lambda _: [peers.bound(torch.from_numpy, with_torch, tokens, scores)]},
        close,
        loop=lambda _: [with_numba],
    )


OTHER_JOBS = [
    Case("The 20 best unseen items of 40,000, for 4,096 users", 1, recommend),
    Case("Decode 256 rows of 128,000 logits by top-k and top-p", 1, decode_top_k),
    Case("Decode the same with one draw from each whole row", 1, decode_whole_rows),
    Case("Route 32,768 tokens to 2 of 64 experts", 1, route_tokens),
]
