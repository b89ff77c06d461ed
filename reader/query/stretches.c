/* The slices of a thinned run, and its stretches: the time that all its processes' gaps leave. */
#include "formats/definitions.h"
#include "formats/slices.h"
#include "reader/decode/portions.h"
#include "reader/query/filter.h"
#include "reader/store/spans.h"

#include <ringtrace/matching.h>
#include <ringtrace/stretches.h>

/* Gaps are spans of nanoseconds. No stretch begins before 0. */
static bool push_gap(struct rt_buffer *gaps, int64_t from_ns, int64_t to_ns,
                     struct ringtrace_error *error)
{
    const struct rt_span gap = {(uint64_t)RT_MAX(from_ns, 0), (uint64_t)RT_MAX(to_ns, 0)};
    return gap.from >= gap.to || RT_PUSH(*gaps, gap) || rt_fail_memory(error);
}

static bool add_gap(struct rt_walk *walk, int64_t from_ns, int64_t to_ns)
{
    struct rt_buffer *gaps = (struct rt_buffer *)walk->argument + walk->worker->number;
    return push_gap(gaps, from_ns, to_ns, walk->error);
}

/* The ticks of the lane's MPI calls in a slice; empty if it made none. */
static bool find_calls(struct rt_walk *walk, const struct rt_portion *slice, struct rt_span *ticks)
{
    *ticks = (struct rt_span){0};
    if (!rt_decoding_load(&walk->decoding, walk->process, slice->block, false, walk->error))
        return false;
    RT_EACH (const struct rt_total, row, walk->decoding.totals)
        if (row->sig.kind == RT_ROW_TIMES && row->sig.tag == RT_TIMES_OF_CALLS &&
            row->sig.scope == rt_portion_lane(slice))
            *ticks = (struct rt_span){row->min_ticks, row->max_ticks};
    if (!ticks->to || slice->summed_to == slice->ids.to)
        return true;
    /* The last of them are events too. */
    const struct rt_portion *next = slice + 1;
    if (slice == RT_LAST(walk->room, struct rt_portion) || next->block->kind != RT_BLOCK_EVENTS)
        return true;
    if (!rt_decoding_load(&walk->decoding, walk->process, next->block, true, walk->error))
        return false;
    const struct rt_decoded *events = RT_ITEMS(walk->decoding.events, struct rt_decoded);
    ticks->to = RT_MIN(ticks->to, events[next->block->skip].end_ticks);
    return true;
}

static bool add_gaps(struct rt_walk *walk)
{
    const struct rt_process *process = walk->process;
    const struct rt_clock_map *clock = process->clock;
    int64_t first_gap_ns = ringtrace_process_gap(&process->view, NULL);
    if (first_gap_ns > process->view.end_ns)
        return true;
    /* Calls that were dropped, or made in a pause, leave no mark where they were. */
    if (!rt_process_is_thinned(process) || process->dropped ||
        ringtrace_process_property(&process->view, RT_KEY_CAVEAT "paused"))
        return add_gap(walk, first_gap_ns, INT64_MAX);
    if (!rt_portions_list(&walk->decoding.loader, process, &walk->room, walk->error))
        return false;
    uint64_t previous_end = 0, reached_ticks = 0, latest_ticks = 0;
    int64_t from_ns = INT64_MAX; /* Of the gap that the lane is in. */
    RT_EACH (const struct rt_portion, portion, walk->room) {
        bool is_slice = portion->block->kind == RT_BLOCK_TALLY;
        if (portion->ids.from >> 48 != previous_end >> 48) {
            reached_ticks = process->first_pair.ticks;
            from_ns = INT64_MAX;
        }
        if (!rt_portion_follows(portion, previous_end) &&
            !add_gap(walk, rt_clock_time(clock, reached_ticks), INT64_MAX))
            return false;
        previous_end = portion->ids.to;
        reached_ticks = portion->block->max_ticks;
        latest_ticks = RT_MAX(latest_ticks, reached_ticks);
        struct rt_span ticks = {0};
        if (is_slice && !find_calls(walk, portion, &ticks))
            return false;
        if (!is_slice)
            from_ns = INT64_MAX;
        if (!ticks.to)
            continue;
        from_ns = RT_MIN(from_ns, rt_clock_time(clock, ticks.from));
        if (!add_gap(walk, from_ns, rt_clock_time(clock, ticks.to) + 1))
            return false;
    }
    if (process->view.lost_events && !add_gap(walk, rt_clock_time(clock, latest_ticks), INT64_MAX))
        return false;
    rt_spans_merge((struct rt_buffer *)walk->argument + walk->worker->number);
    return true;
}

static bool find_gaps(const struct ringtrace_run *run, struct rt_buffer *all,
                      struct ringtrace_error *error)
{
    struct rt_buffer *gaps = calloc(run->info.threads, sizeof *gaps);
    bool done =
        gaps ? rt_walk_run(run, NULL, (struct rt_plan){"Finding stretches", add_gaps, gaps, true},
                           error)
             : rt_fail_memory(error);
    for (unsigned i = 0; gaps && i < run->info.threads; i++) {
        done = done && (rt_buffer_append(all, gaps[i].data, gaps[i].size) || rt_fail_memory(error));
        free(gaps[i].data);
    }
    free(gaps);
    done = done && push_gap(all, run->info.duration_ns, INT64_MAX, error);
    rt_spans_merge(all);
    return done;
}

enum ringtrace_status ringtrace_stretches_read(const struct ringtrace_run *run, bool *thinned,
                                               bool (*visit)(struct ringtrace_stretch stretch,
                                                             void *argument),
                                               void *argument, struct ringtrace_error *error)
{
    *thinned = false;
    if (run->info.level != RINGTRACE_LEVEL_TRACE || !run->info.tallied_events)
        return RINGTRACE_OK;
    if (!rt_events_require(run, "stretches", error))
        return error->status;
    struct rt_buffer gaps = {0};
    *thinned = rt_run_is_thinned(run);
    bool done = !*thinned || find_gaps(run, &gaps, error);
    int64_t from_ns = 0;
    RT_EACH (const struct rt_span, gap, gaps) {
        if (done && (int64_t)gap->from > from_ns)
            done = visit((struct ringtrace_stretch){from_ns, (int64_t)gap->from}, argument) ||
                   rt_fail_stopped(error);
        from_ns = (int64_t)gap->to;
    }
    free(gaps.data);
    return done ? RINGTRACE_OK : error->status;
}

struct slicing {
    bool (*visit)(const struct ringtrace_total *total, const struct ringtrace_slice *slice,
                  void *argument);
    void *argument;
    struct ringtrace_slice of_calls;
    struct ringtrace_slice of_others;
};

static bool give_total(const struct ringtrace_total *total, unsigned worker, void *argument)
{
    (void)worker;
    const struct slicing *slicing = argument;
    return slicing->visit(
        total, rt_kind_is_mpi(total->subject->kind) ? &slicing->of_calls : &slicing->of_others,
        slicing->argument);
}

/* Gives the events among these ids that are kept one by one. */
static bool take_back(struct rt_walk *walk, struct rt_span ids, struct slicing *slicing)
{
    RT_EACH (const struct rt_block, block, walk->process->blocks[RT_BLOCK_EVENTS])
        if (rt_block_span(block).from < ids.to && rt_block_span(block).to > ids.from &&
            !rt_block_totals(walk, block, &ids, give_total, slicing))
            return false;
    return true;
}

static bool read_slice(struct rt_walk *walk, const struct rt_block *block, struct slicing slicing)
{
    const struct rt_clock_map *clock = walk->process->clock;
    const struct ringtrace_stretch all = rt_slice_times(walk->process, block);
    if (!block->max_ticks || all.to_ns <= walk->selection->from_ns ||
        all.from_ns >= walk->selection->to_ns)
        return true;
    struct rt_span calls = {UINT64_MAX, 0}, ticks;
    RT_EACH (const struct rt_portion, portion, walk->room) {
        if (portion->block != block)
            continue;
        if (!find_calls(walk, portion, &ticks))
            return false;
        if (ticks.to)
            calls = (struct rt_span){RT_MIN(calls.from, ticks.from), RT_MAX(calls.to, ticks.to)};
    }
    slicing.of_calls = slicing.of_others = (struct ringtrace_slice){all.from_ns, all.to_ns, false};
    if (calls.to > calls.from)
        slicing.of_calls = (struct ringtrace_slice){rt_clock_time(clock, calls.from),
                                                    rt_clock_time(clock, calls.to) + 1, false};
    struct rt_buffer spans = {0};
    bool done =
        rt_block_totals(walk, block, NULL, give_total, &slicing) &&
        rt_tally_add_spans(&walk->decoding.loader, walk->process, block, &spans, walk->error);
    slicing.of_calls.takes_back = slicing.of_others.takes_back = true;
    RT_EACH (const struct rt_span, span, spans)
        done = done && take_back(walk, *span, &slicing);
    free(spans.data);
    return done;
}

static bool read_slices(struct rt_walk *walk)
{
    if (!walk->process->tallied_events)
        return true;
    bool done = rt_portions_list(&walk->decoding.loader, walk->process, &walk->room, walk->error);
    RT_EACH (const struct rt_block, block, walk->process->blocks[RT_BLOCK_TALLY])
        done = done && read_slice(walk, block, *(const struct slicing *)walk->argument);
    return done;
}

enum ringtrace_status
ringtrace_slices_read(const struct ringtrace_run *run, const struct ringtrace_filter *filter,
                      bool (*visit)(const struct ringtrace_total *total,
                                    const struct ringtrace_slice *slice, void *argument),
                      void *argument, struct ringtrace_error *error)
{
    if (run->info.level != RINGTRACE_LEVEL_TRACE || !run->info.tallied_events)
        return RINGTRACE_OK;
    struct slicing slicing = {visit, .argument = argument};
    return rt_events_require(run, "slices", error)
               ? rt_query(run, filter, (struct rt_plan){NULL, read_slices, &slicing, false}, error)
               : error->status;
}

static bool widen_for_process(struct rt_walk *walk)
{
    struct ringtrace_stretch *window = walk->argument;
    RT_EACH (const struct rt_block, block, walk->process->blocks[RT_BLOCK_TALLY]) {
        struct ringtrace_stretch slice = rt_slice_times(walk->process, block);
        if (block->max_ticks && rt_slice_is_cut(slice, window->from_ns))
            window->from_ns = slice.from_ns;
        if (block->max_ticks && rt_slice_is_cut(slice, window->to_ns))
            window->to_ns = slice.to_ns;
    }
    return true;
}

enum ringtrace_status ringtrace_window_widen(const struct ringtrace_run *run,
                                             struct ringtrace_filter *filter,
                                             struct ringtrace_error *error)
{
    if (!filter->windowed || run->info.level != RINGTRACE_LEVEL_TRACE || !run->info.tallied_events)
        return RINGTRACE_OK;
    struct rt_selection selection = {0};
    struct ringtrace_stretch window = {filter->from_ns, filter->to_ns}, before;
    bool done = rt_selection_open(run, filter, &selection, error);
    do {
        before = window;
        done =
            done && rt_walk_run(run, &selection,
                                (struct rt_plan){NULL, widen_for_process, &window, false}, error);
    } while (done && memcmp(&before, &window, sizeof window) != 0);
    rt_selection_close(&selection);
    filter->from_ns = window.from_ns;
    filter->to_ns = window.to_ns;
    return done ? RINGTRACE_OK : error->status;
}
