/* Weights as integers, and the tickets that they are worth. docs/shuffle.md has the rules. */
#ifndef NDS_WEIGHTS_H
#define NDS_WEIGHTS_H

#include "runtime/status.h"
#include "sample/source.h"

/* 0, or the bits of a float64 whose exponent is raised by 64, so that none is subnormal. */
typedef uint64_t nds_weight;

enum {
    NDS_FRACTION_BITS = 52,
    NDS_TICKET_BITS = 56,
    NDS_LEVELS = 2048 + 64,
};

/* The weights that round up to one power of two. */
typedef struct {
    int64_t level;
    int64_t count;
} nds_band;

/* A private copy of the caller's weights. */
typedef struct {
    nds_weight *values; /* with NDS_BATCH_SLACK to spare */
    int64_t positive;
    int band_count;
    nds_band bands[NDS_LEVELS]; /* of the positive weights, heaviest first */
} nds_weights;

/* Fails unless at least `needed` are positive. After a success, the caller frees `values`. */
nds_status nds_weights_read(nds_weights *weights, const nds_view *view, int64_t needed,
                            nds_fault *fault);

/* Reads one weight again. */
nds_weight nds_weight_at(const nds_view *view, int64_t position);

/* The exponent of the weight rounded up to a power of two; 0 for a zero. */
NDS_INLINE int64_t nds_level_of(nds_weight weight) {
    return (int64_t)((weight + (UINT64_C(1) << NDS_FRACTION_BITS) - 1) >> NDS_FRACTION_BITS);
}

/* The level that is worth one ticket. The first band must not be empty. */
int64_t nds_unit_level(const nds_band *bands, int count);

/* `digits` / 2**`shift` tickets. */
typedef struct {
    uint64_t digits;
    int64_t shift;
} nds_worth;

NDS_INLINE nds_worth nds_worth_of(nds_weight weight, int64_t unit) {
    uint64_t digits = (weight << (63 - NDS_FRACTION_BITS) | UINT64_C(1) << 63);
    return (nds_worth){digits >> (63 - NDS_TICKET_BITS),
                       nds_max(unit + NDS_TICKET_BITS - (int64_t)(weight >> NDS_FRACTION_BITS), 0)};
}

NDS_INLINE uint64_t nds_whole_tickets(nds_worth worth) {
    return worth.digits >> nds_min(worth.shift, 63);
}

/* Whether the random fraction of a draw's attempt is below that of `worth`. */
bool nds_fraction_wins(nds_source tickets, int64_t draw, uint32_t attempt, nds_worth worth);

/* Whether an item's ticket number `ticket`, which was drawn from `tickets`, wins. */
NDS_INLINE bool nds_ticket_wins(nds_source tickets, int64_t draw, uint32_t attempt, uint64_t ticket,
                                nds_worth worth) {
    uint64_t whole = nds_whole_tickets(worth);
    return NDS_UNLIKELY(ticket == whole) ? nds_fraction_wins(tickets, draw, attempt, worth)
                                         : ticket < whole;
}

#endif
