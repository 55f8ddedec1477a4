/* Chi-squared tests of choice and LazyPermutation across consecutive seeds. With an argument, it
 * takes that many times the seeds, covers more sizes, and prints each statistic. */
#include <string.h>

#include "check.h"

enum { BINS = 8192, WINDOW = 2048, LONGEST_WHOLE = 1 << 16, SURPRISE = 18 };

static int64_t strength = 1;

/* Either bound fails by chance less than once in e**SURPRISE (Laurent and Massart, 2000). */
static void judge(const char *name, int64_t n, const int64_t *counts, const double *shares,
                  int64_t bins) {
    double total = 0, statistic = 0, freedom = -1;
    for (int64_t bin = 0; bin < bins; bin++) {
        total += (double)counts[bin];
    }
    for (int64_t bin = 0; bin < bins; bin++) {
        double expected = total * shares[bin], miss = (double)counts[bin] - expected;
        CHECK(expected > 0 || counts[bin] == 0);
        statistic += expected > 0 ? miss * miss / expected : 0;
        freedom += expected > 0;
    }
    double excess = statistic < freedom ? freedom - statistic : statistic - freedom - 2 * SURPRISE;
    bool plausible = excess <= 0 || excess * excess <= 4 * freedom * SURPRISE;
    if (strength > 1 || !plausible) {
        printf("%s, %lld, %.2f, %.0f\n", name, (long long)n, statistic, freedom);
    }
    CHECK(plausible);
}

/* Counts values below `bound` by their remainder, and by their leading part. */
typedef struct {
    int64_t bound, bins, width;
    int64_t low[BINS], high[BINS];
} tally;

static tally *start_tally(int64_t bound, int64_t values) {
    tally *of = calloc(1, sizeof *of);
    CHECK(of);
    of->bound = bound;
    of->bins = nds_min(bound, values >= 16 * BINS ? BINS : values >= 16 * 64 ? 64 : 4);
    of->width = nds_ceil_div(bound, of->bins);
    return of;
}

static void add(tally *to, int64_t value) {
    CHECK(value >= 0 && value < to->bound);
    to->low[value % to->bins]++;
    to->high[value / to->width]++;
}

static void finish_tally(const char *name, int64_t n, tally *of) {
    static double low[BINS], high[BINS];
    for (int64_t bin = 0; bin < of->bins; bin++) {
        low[bin] = (double)nds_ceil_div(of->bound - bin, of->bins) / (double)of->bound;
        high[bin] =
            (double)nds_clamp(of->bound - bin * of->width, 0, of->width) / (double)of->bound;
    }
    judge(name, n, of->low, low, of->bins);
    if (of->width > 1) {
        judge(name, n, of->high, high, of->bins);
    }
    free(of);
}

static int64_t difference(int64_t a, int64_t b, int64_t n) {
    return a >= b ? a - b : a - b + n;
}

typedef void (*sampler)(int64_t n, int64_t size, uint64_t key, int64_t *out);

static void lazy(int64_t n, int64_t size, uint64_t key, int64_t *out) {
    CHECK(nds_lazy_items((nds_lazy_slice){n, key, 0, 1, size}, NULL, out, NULL) == NDS_OK);
}

static void distinct(int64_t n, int64_t size, uint64_t key, int64_t *out) {
    CHECK(nds_choice(n, size, false, NULL, key, out, NULL) == NDS_OK);
}

static void test_all_orders(const char *name, sampler draw, int64_t n, int64_t size) {
    int64_t orders = 1, sample[8];
    for (int64_t i = 0; i < size; i++) {
        orders *= n - i;
    }
    int64_t seeds = strength * nds_max(2000, 16 * orders);
    tally *ranks = start_tally(orders, 16 * BINS);
    for (int64_t seed = 0; seed < seeds; seed++) {
        draw(n, size, (uint64_t)seed, sample);
        int64_t rank = 0;
        for (int64_t i = 0; i < size; i++) {
            rank = rank * (n - i) + sample[i];
            for (int64_t earlier = 0; earlier < i; earlier++) {
                CHECK(sample[earlier] != sample[i]);
                rank -= sample[earlier] < sample[i];
            }
        }
        add(ranks, rank);
    }
    finish_tally(name, n, ranks);
}

/* `stride` is between the keys. */
static void test_first_item(const char *name, sampler draw, int64_t n, uint64_t stride) {
    int64_t seeds = strength * (draw == lazy && n <= 4096 ? 100 : 1100), item, before = 0;
    tally *firsts = start_tally(n, seeds), *changes = start_tally(n, seeds);
    for (int64_t seed = 0; seed < seeds; seed++, before = item) {
        draw(n, 1, (uint64_t)seed * stride, &item);
        add(firsts, item);
        add(changes, difference(item, before, n));
    }
    finish_tally(name, n, firsts);
    finish_tally("change from seed to seed", n, changes);
}

/* Positions that share a half are what a weak Feistel network leaves related. */
static void test_neighbours(int64_t n, int64_t step) {
    int64_t length = nds_min(WINDOW, n / step), items[WINDOW];
    int64_t seeds = nds_ceil_div(strength * 20000, length);
    tally *gaps = start_tally(n - 1, seeds * (length - 1));
    for (int64_t seed = 0; seed < seeds; seed++) {
        nds_lazy_slice slice = {n, (uint64_t)seed, 0, step, length};
        CHECK(nds_lazy_items(slice, NULL, items, NULL) == NDS_OK);
        for (int64_t i = 1; i < length; i++) {
            add(gaps, difference(items[i], items[i - 1], n) - 1);
        }
    }
    finish_tally(step == 1 ? "neighbours" : "neighbours a half apart", n, gaps);
}

static void test_parity_and_fixed_points(int64_t n) {
    static int64_t items[LONGEST_WHOLE + 1];
    int64_t parities[2] = {0}, fixed_points[4] = {0};
    int64_t seeds = nds_max(64, strength * 100000 / nds_max(n, 1000));
    for (int64_t seed = 0; seed < seeds; seed++) {
        lazy(n, n, (uint64_t)seed, items);
        int64_t fixed = 0, cycles = 0;
        for (int64_t first = 0; first < n; first++) {
            fixed += items[first] == first;
            cycles += items[first] >= 0;
            for (int64_t at = first, next; (next = items[at]) >= 0; at = next) {
                items[at] = -1;
            }
        }
        parities[cycles % 2]++;
        fixed_points[nds_min(fixed, 3)]++;
    }
    const double none = 0.36787944117144233; /* 1 / e */
    judge("parity", n, parities, (double[]){0.5, 0.5}, 2);
    judge("fixed points", n, fixed_points, (double[]){none, none, none / 2, 1 - 2.5 * none}, 4);
}

static void test_uniform(int64_t n) {
    int64_t seeds = 4 * strength, items[WINDOW];
    tally *values = start_tally(n, seeds * WINDOW), *gaps = start_tally(n, seeds * (WINDOW - 1));
    for (int64_t seed = 0; seed < seeds; seed++) {
        CHECK(nds_choice(n, WINDOW, true, NULL, (uint64_t)seed, items, NULL) == NDS_OK);
        for (int64_t i = 1; i < WINDOW; i++) {
            add(values, items[i]);
            add(gaps, difference(items[i], items[i - 1], n));
        }
    }
    finish_tally("uniform", n, values);
    finish_tally("uniform neighbours", n, gaps);
}

static void test_size(int64_t n) {
    test_uniform(n);
    test_first_item("first distinct item", distinct, n, 1);
    test_first_item("first lazy item", lazy, n, 1);
    test_first_item("first lazy item by high key", lazy, n, UINT64_C(1) << 32);
    if (n >= 255) {
        test_neighbours(n, 1);
        test_neighbours(n, INT64_C(1) << (nds_ceil_log2((uint64_t)n) + 1) / 2);
    }
    if (n >= 15 && n <= LONGEST_WHOLE + 1) {
        test_parity_and_fixed_points(n);
    }
}

/* Every ordered sample of three, from draw `skip` on, where `skip` weights dwarf the rest. */
static void test_weighted(const double *weights, int64_t skip, bool replace) {
    enum { N = 5, ORDERS = N * N * N };
    int64_t n = skip + N, counts[ORDERS] = {0}, sample[8];
    nds_array array = nds_contiguous(weights, NDS_FLOAT, 8, 1, &n);
    for (int64_t seed = 0; seed < 4000 * strength; seed++) {
        CHECK(nds_choice(n, skip + 3, replace, &array, (uint64_t)seed, sample, NULL) == NDS_OK);
        const int64_t *three = sample + skip;
        CHECK(three[0] < N && three[1] < N && three[2] < N);
        counts[(three[0] * N + three[1]) * N + three[2]]++;
    }
    double shares[ORDERS];
    for (int order = 0; order < ORDERS; order++) {
        double left[N];
        memcpy(left, weights, sizeof left);
        shares[order] = 1;
        for (int place = N * N; place > 0; place /= N) {
            int item = order / place % N;
            shares[order] *= left[item] / (left[0] + left[1] + left[2] + left[3] + left[4]);
            left[item] *= replace;
        }
    }
    judge(replace ? "weighted" : "weighted and distinct", n, counts, shares, ORDERS);
}

int main(int argc, char **argv) {
    strength = argc > 1 ? atoll(argv[1]) : 1;
    for (int64_t n = 2; n <= 6; n++) {
        test_all_orders("lazy orders", lazy, n, n);
        test_all_orders("distinct orders", distinct, n, n);
    }
    test_all_orders("distinct pairs", distinct, 47, 2);
    test_all_orders("distinct pairs", distinct, 48, 2); /* the first that goes unlisted */
    const double even[] = {3, 4, 0, 4.5, 7.9};
    const double uneven[] = {1e-310, 3e-310, 0, 2e-310, 4e-310, 1e308, 1, 1e-200};
    for (int replace = 0; replace < 2; replace++) {
        test_weighted(even, 0, replace);
        test_weighted(uneven, replace ? 0 : 3, replace);
    }
    const int64_t sizes[] = {4096, 4097, 8192, (1 << 26) + 1, INT64_MAX / 3 * 2, INT64_MAX};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        test_size(sizes[i]);
    }
    for (int bits = 2; strength > 1 && bits < 63; bits++) {
        for (int offset = -1; offset <= 1; offset++) {
            test_size((INT64_C(1) << bits) + offset);
        }
        test_size((INT64_C(3) << (bits - 1)) + 1);
    }
    return 0;
}
