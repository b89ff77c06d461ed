/* Streams totals, counting each position once: from a tally if one has it, else from its block. */
#include "formats/slices.h"
#include "reader/decode/portions.h"
#include "reader/query/filter.h"
#include "reader/store/spans.h"

struct reading {
    rt_total_visitor *visit;
    void *argument;
    struct rt_buffer tallied; /* The ids that tallies have given. */
};

static bool emit_totals(const struct rt_walk *walk, const struct reading *reading)
{
    const struct rt_clock_map *clock = walk->process->clock;
    RT_EACH (const struct rt_total, stored, walk->decoding.totals) {
        struct rt_row row = rt_row_make(walk->run, walk->selection, walk->process, &stored->sig);
        if (!stored->count || !row.selected || rt_row_is_of_slice(&stored->sig))
            continue;
        bool timed = walk->run->info.level != RINGTRACE_LEVEL_COUNTS ||
                     rt_kind_has(stored->sig.kind, RT_REGION_BOUNDARY);
        const struct ringtrace_total total = {
            .subject = &row.subject,
            .count = stored->count,
            .bytes = stored->bytes,
            .size_bin = rt_size_bin(row.bytes),
            .time_ns = timed ? rt_clock_duration(clock, stored->ticks) : RINGTRACE_UNKNOWN,
            .min_ns = timed ? rt_clock_duration(clock, stored->min_ticks) : RINGTRACE_UNKNOWN,
            .max_ns = timed ? rt_clock_duration(clock, stored->max_ticks) : RINGTRACE_UNKNOWN,
        };
        if (!reading->visit(&total, walk->worker->number, reading->argument))
            return rt_fail_stopped(walk->error);
    }
    return true;
}

/* Replaces a decoded block's totals with those of its events that count. */
static void total_again(struct rt_decoding *decoding, const struct rt_selection *selection,
                        const struct rt_process *process, const struct rt_block *block,
                        const struct rt_buffer *tallied)
{
    RT_EACH (struct rt_total, total, decoding->totals)
        *total = (struct rt_total){.sig = total->sig};
    const struct rt_decoded *events = RT_ITEMS(decoding->events, struct rt_decoded);
    for (uint32_t i = block->skip; i < block->count; i++) {
        uint64_t id = rt_event_id(block->lane, block->first + i);
        if (rt_selection_has_time(selection,
                                  rt_clock_time(process->clock, events[i].start_ticks)) &&
            !(tallied->size && rt_spans_count(tallied, (struct rt_span){id, id + 1})))
            rt_total_add_event(&RT_ITEMS(decoding->totals, struct rt_total)[events[i].row],
                               &events[i]);
    }
}

static bool read_block(struct rt_walk *walk, const struct rt_block *block, void *context)
{
    const struct reading *reading = context;
    const struct rt_process *process = walk->process;
    struct rt_span span = rt_block_span(block);
    uint64_t in_tallies = rt_spans_count(&reading->tallied, span);
    if (in_tallies == span.to - span.from || !rt_selection_meets(walk->selection, process, block))
        return true;
    bool whole = !block->skip && !in_tallies && rt_selection_holds(walk->selection, process, block);
    if (!rt_decoding_load(&walk->decoding, process, block, !whole, walk->error))
        return false;
    if (!whole)
        total_again(&walk->decoding, walk->selection, process, block, &reading->tallied);
    return emit_totals(walk, reading);
}

bool rt_block_totals(struct rt_walk *walk, const struct rt_block *block, const struct rt_span *ids,
                     rt_total_visitor *visit, void *argument)
{
    if (!rt_decoding_load(&walk->decoding, walk->process, block, ids != NULL, walk->error))
        return false;
    if (ids) {
        struct rt_span others[] = {{0, ids->from}, {ids->to, UINT64_MAX}};
        total_again(&walk->decoding,
                    &(struct rt_selection){.from_ns = INT64_MIN, .to_ns = INT64_MAX}, walk->process,
                    block, &(struct rt_buffer){(uint8_t *)others, sizeof others, 0});
    }
    return emit_totals(walk, &(struct reading){visit, .argument = argument});
}

/* Sets *inside if the window holds the tally. It must hold all of it, or nothing. */
static bool place_tally(const struct rt_walk *walk, const struct rt_block *block, bool *inside)
{
    const struct rt_selection *window = walk->selection;
    const struct ringtrace_stretch slice = rt_slice_times(walk->process, block);
    if (!block->max_ticks)
        return RT_FAIL(walk->error, RINGTRACE_ERROR_NOT_KEPT,
                       "a time window needs events, and rank %d kept some as totals only; "
                       "leave out the window, or that rank",
                       walk->process->view.rank);
    if (rt_slice_is_cut(slice, window->from_ns) || rt_slice_is_cut(slice, window->to_ns))
        return RT_FAIL(walk->error, RINGTRACE_ERROR_NOT_KEPT,
                       "from %.9g s to %.9g s rank %d kept only totals, which a time window "
                       "cannot cut; widen it, or leave out that rank",
                       (double)slice.from_ns / 1e9, (double)slice.to_ns / 1e9,
                       walk->process->view.rank);
    *inside = rt_selection_has_time(window, slice.from_ns + (slice.to_ns - slice.from_ns) / 2);
    return true;
}

static bool read_tally(struct rt_walk *walk, const struct rt_block *block, struct reading *reading)
{
    bool inside = true;
    if (walk->selection->windowed &&
        (!place_tally(walk, block, &inside) ||
         (inside && !rt_tally_add_spans(&walk->decoding.loader, walk->process, block,
                                        &reading->tallied, walk->error))))
        return false;
    return !inside || rt_block_totals(walk, block, NULL, reading->visit, reading->argument);
}

bool rt_walk_totals(struct rt_walk *walk, rt_total_visitor *visit, void *argument)
{
    struct reading reading = {visit, .argument = argument};
    bool windowed = walk->selection->windowed, done = true;
    /* Where the events say all that the tallies do, they can be cut anywhere. */
    if (!windowed || walk->process->tallied_events)
        RT_EACH (const struct rt_block, block, walk->process->blocks[RT_BLOCK_TALLY])
            done = done && read_tally(walk, block, &reading);
    rt_spans_merge(&reading.tallied);
    reading.tallied = windowed ? reading.tallied : rt_process_tallied(walk->process);
    done = done && rt_walk_blocks(walk, read_block, &reading);
    if (windowed)
        free(reading.tallied.data);
    return done;
}

static bool read_process(struct rt_walk *walk)
{
    const struct reading *reading = walk->argument;
    return rt_walk_totals(walk, reading->visit, reading->argument);
}

enum ringtrace_status ringtrace_totals_read(const struct ringtrace_run *run,
                                            const struct ringtrace_filter *filter,
                                            rt_total_visitor *visit, void *argument,
                                            struct ringtrace_error *error)
{
    struct reading reading = {visit, .argument = argument};
    return rt_query(run, filter, (struct rt_plan){"Reading totals", read_process, &reading, true},
                    error);
}
