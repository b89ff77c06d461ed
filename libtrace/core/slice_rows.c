#include "slice_rows.h"

#include "formats/slices.h"
#include "state.h"
#include "tally.h"

struct making {
    const struct rt_lane *lane;
    uint16_t number;
    struct rt_table *rows;
};

static bool add_to_ledger(const struct making *making, const struct rt_signature *of,
                          enum rt_ledger_column column, uint64_t count, uint64_t each)
{
    const struct rt_signature sig = {.kind = RT_ROW_LEDGER,
                                     .flags = RINGTRACE_PART,
                                     .scope = making->number,
                                     .comm = of->comm,
                                     .peer = of->peer,
                                     .tag = column};
    struct rt_total *row = rt_table_insert(making->rows, &sig);
    if (row) {
        row->count += count;
        row->bytes += count * each;
    }
    return row != NULL;
}

static bool add_events(const struct making *making, const struct rt_signature *sig, uint64_t count)
{
    struct rt_ledger_entry entry = rt_ledger_entry_of(sig);
    return (!(entry.sends || entry.receives) ||
            add_to_ledger(making, sig, entry.sends ? RT_LEDGER_SENT : RT_LEDGER_RECEIVED, count,
                          rt_tag_hash(sig->tag))) &&
           (!entry.pending ||
            add_to_ledger(making, sig, RT_LEDGER_PENDING, count, (uint64_t)(int64_t)entry.pending));
}

/* Events are in order of their ends, so the few at either edge tell the times. But open folds are
 * closed together, and a call comes after those that its callbacks made. */
static bool add_times(const struct making *making, struct rt_span span, enum rt_times_column column)
{
    const struct rt_signature sig = {.kind = RT_ROW_TIMES, .scope = making->number, .tag = column};
    struct rt_total *row = rt_table_insert(making->rows, &sig);
    if (!row)
        return false;
    *row = (struct rt_total){sig, .count = 2, .min_ticks = UINT64_MAX};
    bool of_calls = column == RT_TIMES_OF_CALLS;
    for (int backwards = 0; backwards < 2; backwards++) {
        for (uint64_t i = 0, seen = 0; i < span.to - span.from && seen <= RT_FOLDS; i++) {
            const struct rt_record record = rt_lane_event(
                rt_state.ring, making->lane, backwards ? span.to - 1 - i : span.from + i);
            if (rt_kind_is_mpi(record.sig.kind) != of_calls)
                continue;
            uint64_t from_ticks = of_calls ? record.start_ticks : record.end_ticks;
            row->min_ticks = from_ticks < row->min_ticks ? from_ticks : row->min_ticks;
            row->max_ticks = record.end_ticks > row->max_ticks ? record.end_ticks : row->max_ticks;
            seen += !of_calls || !(record.sig.flags & RINGTRACE_NESTED);
        }
    }
    return true;
}

bool rt_slice_rows_make(unsigned lane, struct rt_span span, struct rt_encoder *encoder,
                        struct rt_table *rows)
{
    const struct making making = {rt_ring_lane(rt_state.ring, lane), (uint16_t)lane, rows};
    size_t count;
    const struct rt_total *totals = rt_encoder_totals(encoder, &count);
    bool exact = rt_encoder_has_exact_totals(encoder), has[2] = {false, false}, done = true;
    rt_table_clear(rows);
    for (const struct rt_total *total = totals; total < totals + count; total++) {
        has[rt_kind_is_mpi(total->sig.kind) ? RT_TIMES_OF_CALLS : RT_TIMES_OF_OTHERS] = true;
        done = done && (!exact || add_events(&making, &total->sig, total->count));
    }
    for (uint64_t position = span.from; !exact && position < span.to; position++) {
        const struct rt_record record = rt_lane_event(rt_state.ring, making.lane, position);
        done = done && add_events(&making, &record.sig, 1);
    }
    for (unsigned column = 0; column < 2; column++)
        done = done && (!has[column] || add_times(&making, span, column));
    return done;
}
