"""The sampling format of docs/format.md, step by step and with no regard for speed."""

import bisect
import itertools
import math
from fractions import Fraction

from support.stream import philox


class Stream:
    def __init__(self, key, n, use):
        self.key, self.n, self.use = key, n, use

    def word(self, i, attempt):
        block = 2**63 + self.use * 2**56 + i // 4
        counter = block % 2**32, block // 2**32, attempt, self.n % (2**32 - 5)
        return philox(self.key, counter)[i % 4]

    def pair(self, i, attempt):
        return self.word(2 * i, attempt) + 2**32 * self.word(2 * i + 1, attempt)

    def fair_draws(self, i, m, bits):
        """Each fair attempt of draw i, with its value below m."""
        for attempt in itertools.count():
            t = (self.word if bits == 32 else self.pair)(i, attempt) * m
            if t % 2**bits >= 2**bits % m:
                yield attempt, t // 2**bits

    def below(self, i, m):
        return next(self.fair_draws(i, m, 32 if self.n <= 2**26 else 64))[1]

    def fraction(self, i, attempt):
        words = Stream(self.key, self.n, self.use + 1)
        digits = (words.word(128 * i + d, attempt) << 32 * (127 - d) for d in range(128))
        return Fraction(sum(digits), 2**4096)

    def accepts(self, i, attempt, r, scaled):
        # The fraction is below 1, so it seldom matters.
        return r + 1 <= scaled or (r < scaled and r + self.fraction(i, attempt) < scaled)


def uniform(n, size, key):
    return [Stream(key, n, 0).below(i, n) for i in range(size)]


def distinct(n, size, key, use=1):
    moved = {}
    for i in range(size):
        j = i + Stream(key, n, use).below(i, n - i)
        moved[i], moved[j] = moved.get(j, j), moved.get(i, i)
    return [moved[i] for i in range(size)]


def cap(weight):
    """The least power of two that is no less."""
    power = Fraction(2) ** (weight.numerator.bit_length() - weight.denominator.bit_length())
    return power if power >= weight else 2 * power


def scale_for(sum_of_caps):
    return 2**56 / cap(sum_of_caps)


def exactly(weights):
    return [Fraction(float(weight)) for weight in weights]


def weighted(weights, size, key):
    weights = exactly(weights)
    stream, scale = Stream(key, len(weights), 2), scale_for(sum(cap(w) for w in weights if w))
    starts = [0, *itertools.accumulate(math.ceil(w * scale) for w in weights)]

    def draw(i):
        for attempt, point in stream.fair_draws(i, starts[-1], 64):
            item = bisect.bisect_right(starts, point) - 1
            if stream.accepts(i, attempt, point - starts[item], weights[item] * scale):
                return item

    return [draw(i) for i in range(size)]


def weighted_distinct(weights, size, key):
    weights = exactly(weights)
    stream, bands = Stream(key, len(weights), 4), {}
    for item, weight in enumerate(weights):
        if weight:
            bands.setdefault(cap(weight), []).append(item)
    bands = sorted(bands.items(), reverse=True)

    def draw(i):
        for attempt, point in stream.fair_draws(i, total, 64):
            for (_, items), each in zip(bands, held, strict=True):
                if point < each * len(items):
                    break
                point -= each * len(items)
            place, r = divmod(point, each)
            item = items[place]
            if stream.accepts(i, attempt, r, weights[item] * scale):
                items[place] = items[-1]
                items.pop()
                return item, each

    sample, total = [], 0
    for i in range(size):
        if total < 2**50:
            scale = scale_for(sum(top * len(items) for top, items in bands))
            held = [math.ceil(top * scale) for top, _ in bands]
            total = sum(each * len(items) for (_, items), each in zip(bands, held, strict=True))
        item, each = draw(i)
        sample.append(item)
        total -= each
    return sample


def choice(n, size, replace, weights, key):
    if weights is None:
        return (uniform if replace else distinct)(n, size, key)
    return (weighted if replace else weighted_distinct)(weights, size, key)


def truncated(block):
    largest = max(block)
    if not largest:
        return block
    power = cap(largest) if cap(largest) == largest else cap(largest) / 2
    return [number - number % (power / 2**46) for number in block]


def sum_tree(weights):
    """Each level's truncated blocks, from the top down."""
    blocks = [truncated(weights[first : first + 64]) for first in range(0, len(weights), 64)]
    return [blocks] if len(blocks) == 1 else [*sum_tree([sum(each) for each in blocks]), blocks]


def walk(tree, pair):
    x, index = Fraction(pair, 2**64) * sum(tree[0][0]), 0
    for blocks in tree:
        numbers, index = iter(blocks[index]), 64 * index
        while x >= (number := next(numbers)):
            x, index = x - number, index + 1
    return index


def choice_along_axis(lengths, k, replace, weights, key):
    """The positions drawn from each lane, by the rule for ragged rows."""
    use = 8 if weights is not None else 0 if replace else 1
    stream, numbers, samples = Stream(key, sum(lengths), use), itertools.count(), []
    for lane, m in enumerate(lengths):
        left = None if weights is None else exactly(weights[lane])
        count = m if left is None else sum(weight > 0 for weight in left)
        sample, moved, tree = [], {}, None
        for j in range((k if count else 0) if replace else min(k, count)):
            i = next(numbers)
            if left is not None:
                tree = tree or sum_tree(left)
                sample.append(walk(tree, stream.pair(i, 0)))
                if not replace:
                    left[sample[-1]], tree = Fraction(0), None
            elif replace:
                sample.append(stream.below(i, m))
            else:
                other = j + stream.below(i, m - j)
                moved[j], moved[other] = moved.get(other, other), moved.get(j, j)
                sample.append(moved[j])
        samples.append(sample)
    return samples


def lazy_items(n, positions, key):
    if n <= 4096:
        table = distinct(n, n, key, use=6)
        return [table[position] for position in positions]
    lows = 2 ** -(-(n - 1).bit_length() // 2)
    highs = -(-n // lows)
    keys = [Stream(key, n, 7).word(i, 0) for i in range(24)]

    def step(r, x, m):
        y = (x + keys[2 * r]) * 0x85EBCA6B % 2**32
        y = ((y ^ y // 2**16) + keys[2 * r + 1]) * 0xC2B2AE35 % 2**32
        return y * m // 2**32

    def item(x):
        high, low = divmod(x, lows)
        for r in range(0, 12, 2):
            low = (low + step(r, high, lows)) % lows
            high = (high + step(r + 1, low, highs)) % highs
        x = high * lows + low
        return x if x < n else item(x)

    return [item(position) for position in positions]
