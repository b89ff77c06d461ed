#include "tally.h"

#include "common/table.h"
#include "detail.h"
#include "formats/running.h"
#include "ring_file.h"
#include "slice_rows.h"
#include "state.h"
#include "thinning.h"

#include <string.h>

/* The working copy. The ring gets it whole, in the copy that is not valid, and then one store makes
 * that the valid one: a kill at any moment leaves a tally that agrees with its spans. */
static struct {
    struct rt_encoder *encoder;
    struct rt_tally_header header;
    struct rt_table totals;
    struct rt_table slice_rows; /* Of the events that are being taken. */
    unsigned dropped;           /* The details that this epoch has given up. */
    struct rt_span spans[RT_MAX_LANES];
    uint64_t ends[RT_MAX_LANES];
} tally;

bool rt_tally_open(void)
{
    tally.totals = (struct rt_table){.key_size = sizeof(struct rt_signature),
                                     .entry_size = sizeof(struct rt_total)};
    tally.slice_rows = tally.totals;
    tally.header.span_count = rt_state.ring->lane_count;
    tally.encoder = rt_encoder_open();
    rt_tally_reset();
    return tally.encoder != NULL;
}

uint64_t rt_lane_encode(const struct rt_lane *lane, struct rt_span span, struct rt_encoder *encoder)
{
    const struct rt_slots slots = rt_lane_slots(rt_state.ring, lane);
    const uint64_t length = rt_segment_length(lane->capacity);
    uint64_t position = span.from;
    while (position < span.to) {
        uint64_t from = position & (length - 1), first = (position - from) & (lane->capacity - 1);
        uint64_t run = span.to - position < length - from ? span.to - position : length - from;
        struct rt_slots segment = {slots.records + first, slots.repeats + first};
        size_t taken = rt_encoder_add_slots(encoder, segment, from, from + run);
        position += taken;
        if (taken < run)
            break;
    }
    return position - span.from;
}

static void add_running_totals(const struct rt_total *totals, size_t count)
{
    struct rt_running_totals running = rt_state.ring->running;
    for (const struct rt_total *total = totals; total < totals + count; total++)
        rt_running_add(&running, total);
    rt_state.ring->running = running;
}

void rt_lane_release(struct rt_lane *lane, uint64_t count, uint64_t held,
                     struct rt_encoder *encoder)
{
    size_t rows;
    const struct rt_total *totals = rt_encoder_totals(encoder, &rows);
    for (struct rt_extension *each = rt_state.extensions; each; each = each->next)
        if (each->observe)
            each->observe(totals, rows);
    add_running_totals(totals, rows);
    uint64_t summed = lane->summed + count;
    lane->summed = summed;
    /* Hands the slots back; the producer acquires before it writes them again. */
    if (summed - lane->tail > held)
        atomic_store_explicit(&lane->tail, summed - held, memory_order_release);
    rt_bell_ring(&rt_state.progress);
}

static void publish(void)
{
    struct rt_ring *ring = rt_state.ring;
    tally.header.generation++;
    tally.header.total_count = (uint32_t)tally.totals.count;
    char *copy = rt_ring_at(ring, ring->tally_offset[tally.header.generation % 2]);
    copy = mempcpy(copy, &tally.header, sizeof tally.header);
    copy = mempcpy(copy, tally.spans, ring->lane_count * sizeof *tally.spans);
    if (tally.totals.count)
        memcpy(copy, tally.totals.entries, tally.totals.count * sizeof(struct rt_total));
    /* Makes that copy the valid one; outside readers acquire, copy, and look here again. */
    atomic_store_explicit(&ring->tally_generation, tally.header.generation, memory_order_release);
}

/* Gives each total a row, or leaves only the first `before`. */
static bool make_rows(const struct rt_total *totals, size_t count, size_t before)
{
    size_t capacity = rt_ring_file_hold_tally(tally.totals.count + count);
    for (size_t i = 0; i < count; i++) {
        struct rt_signature sig = rt_detail_key(totals[i].sig, tally.dropped);
        bool room = tally.totals.count < capacity;
        if (room ? rt_table_insert(&tally.totals, &sig) : rt_table_find(&tally.totals, &sig))
            continue;
        while (tally.totals.count > before)
            rt_table_remove(&tally.totals, rt_table_at(&tally.totals, tally.totals.count - 1));
        return false;
    }
    return true;
}

static void add_to_row(struct rt_total *row, const struct rt_total *total)
{
    if (!row->count || total->min_ticks < row->min_ticks)
        row->min_ticks = total->min_ticks;
    if (total->max_ticks > row->max_ticks)
        row->max_ticks = total->max_ticks;
    row->count += total->count;
    row->bytes += total->bytes;
    row->ticks += total->ticks;
}

static void add_rows(const struct rt_total *totals, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct rt_signature sig = rt_detail_key(totals[i].sig, tally.dropped);
        add_to_row(rt_table_find(&tally.totals, &sig), &totals[i]);
    }
}

/* With `to_the_brim`, it gives up only when not one more event fits. */
static bool take(unsigned lane_number, uint64_t to, bool to_the_brim)
{
    struct rt_lane *lane = rt_ring_lane(rt_state.ring, lane_number);
    struct rt_span *span = &tally.spans[lane_number];
    uint64_t most = UINT64_MAX;
    for (uint64_t from = lane->summed; from < to; from = lane->summed) {
        rt_encoder_begin(tally.encoder, 0, true);
        uint64_t end = to - from < most ? to : from + most;
        uint64_t count = rt_lane_encode(lane, (struct rt_span){from, end}, tally.encoder);
        size_t rows;
        const struct rt_total *totals = rt_encoder_totals(tally.encoder, &rows);
        struct rt_table *more = &tally.slice_rows;
        size_t before = tally.totals.count;
        if ((rt_state.numbers[RT_SET_level] == RT_LEVEL_TRACE &&
             !rt_slice_rows_make(lane_number, (struct rt_span){from, from + count}, tally.encoder,
                                 more)) ||
            !make_rows(totals, rows, before) || !make_rows(more->entries, more->count, before)) {
            /* A tally that could not grow may be too small for a block, even when it is empty. */
            if ((tally.totals.count && !to_the_brim) || count == 1)
                return false;
            most = count / 2;
            continue;
        }
        most = most < UINT64_MAX / 2 ? 2 * most : most;
        add_rows(totals, rows);
        add_rows(more->entries, more->count);
        /* A span has no holes, because no events are written while the tally has the lane. */
        if (span->from == span->to)
            span->from = from;
        span->to = tally.ends[lane_number] = from + count;
        publish();
        rt_lane_release(lane, count, rt_thinning_held(lane_number), tally.encoder);
    }
    return true;
}

bool rt_tally_take(unsigned lane, uint64_t to)
{
    return take(lane, to, false);
}

static bool drop_detail(unsigned allowed)
{
    unsigned chosen = rt_detail_choose(&tally.totals, tally.dropped, allowed);
    if (!chosen)
        return false;
    struct rt_table merged = {.key_size = tally.totals.key_size,
                              .entry_size = tally.totals.entry_size};
    for (size_t i = 0; i < tally.totals.count; i++) {
        const struct rt_total *total = rt_table_at(&tally.totals, i);
        struct rt_signature sig = rt_detail_key(total->sig, tally.dropped | chosen);
        struct rt_total *row = rt_table_insert(&merged, &sig);
        if (!row) {
            rt_table_close(&merged);
            return false;
        }
        add_to_row(row, total);
    }
    rt_table_close(&tally.totals);
    tally.totals = merged;
    tally.dropped |= chosen;
    rt_state.ring->gap_causes |= rt_detail_gap_causes(chosen);
    publish();
    return true;
}

bool rt_tally_shrink(void)
{
    return drop_detail(RT_DETAILS_BESIDE_MATRICES);
}

bool rt_tally_squeeze_in(unsigned lane, uint64_t to)
{
    while (!take(lane, to, true))
        if (!rt_tally_shrink() && !drop_detail(RT_DETAILS_ALL))
            return false;
    return true;
}

uint64_t rt_tally_version(void)
{
    return tally.totals.count ? tally.header.generation : 0;
}

bool rt_tally_has(unsigned lane)
{
    return tally.spans[lane].to != tally.spans[lane].from;
}

uint64_t rt_tally_end(unsigned lane)
{
    return tally.ends[lane];
}

bool rt_tally_save(struct rt_block_header header, struct rt_buffer *out)
{
    struct rt_tally_header used = tally.header;
    used.span_count = rt_state.ring->lanes_used;
    return rt_tally_append(header, &used, tally.spans, tally.totals.entries, out);
}

void rt_tally_reset(void)
{
    tally.header.epoch++;
    tally.dropped = 0;
    rt_table_clear(&tally.totals);
    memset(tally.spans, 0, tally.header.span_count * sizeof *tally.spans);
    publish();
}

void rt_recorder_peek(void (*visit)(const struct rt_total *totals, size_t count, void *argument),
                      void *argument)
{
    if (!rt_state.recording)
        return;
    RT_BUSY;
    pthread_mutex_lock(&rt_state.lock);
    for (unsigned number = 0; number < rt_state.ring->lanes_used; number++) {
        const struct rt_lane *lane = rt_ring_lane(rt_state.ring, number);
        for (struct rt_span rest = {lane->summed, lane->head}; rest.from < rest.to;) {
            rt_encoder_begin(tally.encoder, 0, true);
            rest.from += rt_lane_encode(lane, rest, tally.encoder);
            size_t rows;
            const struct rt_total *totals = rt_encoder_totals(tally.encoder, &rows);
            visit(totals, rows, argument);
        }
    }
    visit(NULL, 0, argument);
    pthread_mutex_unlock(&rt_state.lock);
}
