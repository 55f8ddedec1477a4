/* The entry points of `choice`. Each of the four kinds of sample has a file:
 *
 *                        without weights    with weights
 *   with replacement     random.c           weighted.c
 *   without replacement  distinct.c         weighted_distinct.c
 *
 * Draws with replacement are independent, so the thread that needs a batch of them makes it, and
 * they are never stored. Draws without replacement depend on each other, so all are made first.
 *
 * A draw is a position. If the caller wants slices, select/gather.c copies them from there. */
#include <string.h>

#include "array/check.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "sample/distinct.h"
#include "sample/weighted.h"
#include "sample/weighted_distinct.h"
#include "select/gather.h"

typedef struct {
    int64_t n;    /* the items to draw from */
    int64_t size; /* the draws to make */
    bool replace;
    const nds_array *weights; /* NULL for equal chances */
    uint64_t key;
} request;

static nds_status check_request(request asked, nds_fault *fault) {
    NDS_REQUIRE(asked.n >= 0, "n is negative");
    NDS_REQUIRE(asked.size >= 0 && asked.size <= NDS_MAX_LANE,
                "size is negative or past NDS_MAX_LANE");
    NDS_REQUIRE(asked.size <= asked.n || (asked.replace && asked.n > 0),
                "the population is too small for the sample");
    return nds_check_weights(asked.weights, asked.n, fault);
}

static nds_status draw_without_replacement(request asked, int64_t *out, nds_fault *fault) {
    if (asked.weights) {
        nds_view weights;
        nds_view_init(&weights, asked.weights);
        return nds_draw_weighted_distinct(&weights, asked.size, asked.key, out, fault);
    }
    nds_random stream = {asked.key, asked.n, NDS_USE_DISTINCT};
    return asked.size > 0 ? nds_draw_distinct(stream, asked.size, out) : NDS_OK;
}

/* The next three are the `read` functions of an nds_position_reader. */

static int64_t read_uniform(const void *stream, int64_t first, int64_t n, int64_t *positions) {
    nds_draw_uniform(*(const nds_random *)stream, first, n, positions);
    return NDS_NO_FAULT;
}

static int64_t read_weighted(const void *table, int64_t first, int64_t n, int64_t *positions) {
    nds_draw_weighted(table, first, n, positions);
    return NDS_NO_FAULT;
}

static int64_t read_drawn(const void *drawn, int64_t first, int64_t n, int64_t *positions) {
    memcpy(positions, (const int64_t *)drawn + first, (size_t)n * sizeof *positions);
    return NDS_NO_FAULT;
}

/* Where the draws go. They are stored in `positions`, or if that is NULL they name the slices that
 * `transfer` copies. */
typedef struct {
    int64_t *positions;
    const nds_transfer *transfer;
    nds_position_reader reader;
} destination;

static int64_t write_positions(const void *context, nds_range draws) {
    const destination *job = context;
    for (int64_t i = draws.first; i < draws.end; i += NDS_BATCH) {
        job->reader.read(job->reader.self, i, nds_min(NDS_BATCH, draws.end - i),
                         job->positions + i);
    }
    return NDS_NO_FAULT;
}

static void write_sample(destination job, int64_t size, nds_position_reader reader) {
    job.reader = reader;
    if (job.positions) {
        nds_parallel_for(size, reader.cost, write_positions, &job);
    } else if (job.transfer && !nds_transfer_is_empty(job.transfer)) {
        nds_gather(job.transfer, reader);
    }
}

static nds_status draw_with_replacement(request asked, destination to, nds_fault *fault) {
    if (!asked.weights) {
        nds_random stream = {asked.key, asked.n, NDS_USE_UNIFORM};
        write_sample(to, asked.size, (nds_position_reader){read_uniform, &stream, NDS_DRAW_COST});
        return NDS_OK;
    }
    nds_view weights;
    nds_view_init(&weights, asked.weights);
    nds_weight_table table;
    NDS_TRY(nds_weight_table_init(&table, &weights, asked.size, asked.key, fault));
    write_sample(to, asked.size,
                 (nds_position_reader){read_weighted, &table, NDS_WEIGHTED_DRAW_COST});
    nds_weight_table_free(&table);
    return NDS_OK;
}

nds_status nds_choice(int64_t n, int64_t size, bool replace, const nds_array *weights, uint64_t key,
                      int64_t *out, nds_fault *fault) {
    request asked = {n, size, replace, weights, key};
    NDS_TRY(check_request(asked, fault));
    NDS_REQUIRE(out || size == 0, "out is NULL");
    return replace ? draw_with_replacement(asked, (destination){.positions = out}, fault)
                   : draw_without_replacement(asked, out, fault);
}

nds_status nds_choice_slices(const nds_array *array, nds_axes axes, bool replace,
                             const nds_array *weights, uint64_t key, const nds_array *out,
                             nds_fault *fault) {
    NDS_REQUIRE(nds_have_like_items(array, out),
                "array and out are not valid arrays of one item size");
    NDS_REQUIRE(nds_has_axes(array, axes), "axes are out of range");
    nds_axes sample = {axes.first, out->ndim - array->ndim + axes.count};
    NDS_REQUIRE(sample.count >= 0 &&
                    nds_has_shape_of(out, array, axes, sample.count, out->shape + axes.first),
                "out does not have the shape of array with that of a sample in place of axes");
    nds_transfer transfer;
    nds_transfer_init(&transfer, array, axes, out, sample);
    request asked = {transfer.from.size, transfer.to.size, replace, weights, key};
    NDS_TRY(check_request(asked, fault));
    destination to = {.transfer = &transfer};
    if (replace) {
        return draw_with_replacement(asked, to, fault);
    }
    int64_t *drawn = nds_allocate(asked.size, sizeof *drawn);
    nds_status status = drawn ? draw_without_replacement(asked, drawn, fault) : NDS_NO_MEMORY;
    if (status == NDS_OK) {
        write_sample(to, asked.size, (nds_position_reader){read_drawn, drawn, sizeof *drawn});
    }
    nds_free(drawn);
    return status;
}
