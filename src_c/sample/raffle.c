#include "sample/raffle.h"

#include <string.h>

#include "runtime/memory.h"

/* A guide at least this long leaves a short list of weights next to no searching. */
enum { CHEAP_GUIDE = 2048, NEARBY = 3 };

static void number_tickets(uint64_t *values, int64_t n, int64_t unit) {
    uint64_t end = 0;
    for (int64_t i = 0; i < n; i++) {
        nds_worth worth = nds_worth_of(values[i], unit);
        worth.digits--;
        end += (nds_whole_tickets(worth) + 1) & (0 - (uint64_t)(values[i] != 0));
        values[i] = end;
    }
    memset(values + n, -1, (NEARBY + 1) * sizeof *values);
}

/* Counts the items that end at or before each entry's ticket. */
static void fill_guide(int64_t *guide, int64_t entries, int shift, const uint64_t *ends,
                       int64_t n) {
    memset(guide, 0, (size_t)entries * sizeof *guide);
    for (int64_t i = 0; i < n; i++) {
        guide[(ends[i] + (UINT64_C(1) << shift) - 1) >> shift] = i + 1;
    }
    for (int64_t entry = 0, owner = 0; entry < entries; entry++) {
        guide[entry] = owner = nds_max(owner, guide[entry]);
    }
}

nds_status nds_raffle_init(nds_raffle *raffle, const nds_view *weights, int64_t size, uint64_t key,
                           nds_fault *fault) {
    int64_t n = weights->walk.size;
    nds_weights copy;
    NDS_TRY(nds_weights_read(&copy, weights, 1, fault));
    *raffle = (nds_raffle){.source = {key, n, NDS_USE_TICKETS},
                           .weights = weights,
                           .unit = nds_unit_level(copy.bands, copy.band_count),
                           .ends = copy.values};
    number_tickets(raffle->ends, n, raffle->unit);

    uint64_t total = raffle->ends[n - 1];
    int64_t wanted = nds_clamp(size, 1, nds_max(n, CHEAP_GUIDE));
    raffle->guide_shift = nds_ceil_log2(total / (uint64_t)wanted);
    int64_t entries = (int64_t)((total - 1) >> raffle->guide_shift) + 2;
    raffle->guide = nds_allocate(entries, sizeof *raffle->guide);
    if (!raffle->guide) {
        nds_raffle_free(raffle);
        return NDS_NO_MEMORY;
    }
    fill_guide(raffle->guide, entries, raffle->guide_shift, raffle->ends, n);
    return NDS_OK;
}

void nds_raffle_free(nds_raffle *raffle) {
    nds_free(raffle->ends);
    nds_free(raffle->guide);
}

static int64_t owner_of(const nds_raffle *raffle, uint64_t ticket) {
    const int64_t *entry = raffle->guide + (ticket >> raffle->guide_shift);
    int64_t before = entry[0] - 1;
    for (int64_t left = entry[1] - before; left > 1; left -= left / 2) {
        before += raffle->ends[before + left / 2] <= ticket ? left / 2 : 0;
    }
    return before + 1;
}

/* The whole rule for one draw, given its first pair. */
static int64_t draw_in_full(const nds_raffle *raffle, int64_t draw, uint64_t pair) {
    uint64_t total = raffle->ends[raffle->source.n - 1];
    for (uint32_t attempt = 0;; pair = nds_source_pair(raffle->source, draw, ++attempt)) {
        if (!nds_is_fair(pair, total)) {
            continue;
        }
        uint64_t ticket = nds_multiply_high(pair, total);
        int64_t item = owner_of(raffle, ticket);
        if (ticket + 1 < raffle->ends[item] ||
            nds_ticket_wins(raffle->source, draw, attempt,
                            ticket - (item ? raffle->ends[item - 1] : 0),
                            nds_worth_of(nds_weight_at(raffle->weights, item), raffle->unit))) {
            return item;
        }
    }
}

/* Two loops, so that the cache misses of many draws overlap. */
void nds_raffle_draw(const nds_raffle *raffle, int64_t first, int64_t count, int64_t *out) {
    nds_word_buffer buffer;
    const uint32_t *words = nds_source_words(raffle->source, 2 * first, 2 * count, 0, &buffer);
    const uint64_t *ends = raffle->ends;
    const int64_t *guide = raffle->guide;
    uint64_t total = ends[raffle->source.n - 1];
    int shift = raffle->guide_shift;
    for (int64_t i = 0; i < count; i++) {
        out[i] = guide[nds_multiply_high(nds_pair_at(words, i), total) >> shift];
    }
    for (int64_t i = 0; i < count; i++) {
        NDS_PREFETCH(ends + out[nds_min(i + 32, count - 1)] + 1);
        uint64_t pair = nds_pair_at(words, i), ticket = nds_multiply_high(pair, total);
        int64_t item = out[i];
        for (int next = 0; next < NEARBY; next++) {
            item += ends[out[i] + next] <= ticket;
        }
        /* An owner that is further on, a last ticket, and a pair that may be unfair are rare. */
        bool settled = ticket + 1 < ends[item] && pair * total >= total;
        out[i] = NDS_UNLIKELY(!settled) ? draw_in_full(raffle, first + i, pair) : item;
    }
}
