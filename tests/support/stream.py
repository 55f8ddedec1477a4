"""docs/format.md, step by step and with no regard for speed."""

import functools
import math

import numpy as np

LOW = 2**32 - 1


def philox(key, counter):
    """Works on Python ints and on uint64 arrays."""
    k0, k1 = key & LOW, key >> 32
    c0, c1, c2, c3 = counter
    for _ in range(10):
        p0, p1 = c0 * 0xD2511F53, c2 * 0xCD9E8D57
        c0, c1, c2, c3 = (p1 >> 32) ^ c1 ^ k0, p1 & LOW, (p0 >> 32) ^ c3 ^ k1, p0 & LOW
        k0, k1 = (k0 + 0x9E3779B9) & LOW, (k1 + 0xBB67AE85) & LOW
    return c0, c1, c2, c3


def words(key, total, indices, attempt, purpose):
    i = np.asarray(indices, np.uint64)
    block = philox(key, (i // 4 & LOW, i // 4 >> 32, attempt, purpose + 2 * (total % 2**31)))
    return np.choose((i % 4).astype(int), block)


def shuffled_lane(key, total, origin, n, first_words):
    items, starts = np.arange(n), np.zeros(n, int)
    if n > 2**20:
        k = min(16, math.ceil(math.log2(n)) - 16)
        g = np.arange(origin, origin + n, dtype=np.uint64)
        labels = (words(key, total, g // 2, 0, 1) >> (g % 2 * 16) & 0xFFFF) >> (16 - k)
        items = np.argsort(labels, kind="stable")
        starts = np.searchsorted(labels[items], labels[items])
    items = items.tolist()
    for p, (s, word) in enumerate(zip(starts.tolist(), first_words, strict=True)):
        m = p - s + 1
        t, attempt = word * m, 0
        while t % 2**32 < 2**32 % m:
            attempt += 1
            t = int(words(key, total, [origin + p], attempt, 0)[0]) * m
        j = s + t // 2**32
        items[p], items[j] = items[j], items[p]
    return items


@functools.cache
def lane_orders(key, lengths):
    """The order of each lane of one call."""
    total = sum(lengths)
    first_words = words(key, total, np.arange(total), 0, 0).tolist()
    orders, origin = [], 0
    for n in lengths:
        order = shuffled_lane(key, total, origin, n, first_words[origin : origin + n])
        orders.append(np.array(order, np.int64))
        origin += n
    return orders


def permutation(n, key):
    return lane_orders(key, (n,))[0]


def permuted(x, axis, key):
    if axis is None:
        return x.ravel().take(permutation(x.size, key)).reshape(x.shape)
    lanes = np.moveaxis(x, axis, -1)
    orders = lane_orders(key, lanes.shape[-1:] * math.prod(lanes.shape[:-1]))
    picks = np.array(orders, np.int64).reshape(lanes.shape)
    return np.moveaxis(np.take_along_axis(lanes, picks, -1), -1, axis)
