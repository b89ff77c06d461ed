/* Accounts for every position of a process: kept as an event, summed in a tally, or lost. */
#include "reader/open/open.h"
#include "reader/store/spans.h"

struct epoch {
    uint64_t key;
    uint64_t generation;
    struct rt_block block;
};

static bool choose_tallies(struct rt_loader *loader, struct rt_process *process,
                           struct rt_table *epochs, struct ringtrace_error *error)
{
    RT_EACH (const struct rt_block, block, process->blocks[RT_BLOCK_TALLY]) {
        const struct rt_tally_header *tally;
        if (!rt_tally_load(loader, process, block, &tally, error)) {
            if (!rt_process_tolerate(process, "a block of totals is malformed", error))
                return false;
            continue;
        }
        struct epoch *epoch = rt_table_insert(epochs, &tally->epoch);
        if (!epoch)
            return rt_fail_memory(error);
        if (!epoch->block.kind || tally->generation > epoch->generation)
            *epoch = (struct epoch){tally->epoch, tally->generation, *block};
    }
    return true;
}

static uint64_t count_all(const struct rt_buffer *spans)
{
    return rt_spans_count(spans, (struct rt_span){0, UINT64_MAX});
}

bool rt_tallies_settle(struct rt_loader *loader, struct rt_process *process,
                       struct ringtrace_error *error)
{
    struct rt_buffer *list = &process->blocks[RT_BLOCK_TALLY];
    struct rt_table epochs = RT_TABLE_OF(struct epoch);
    bool done = choose_tallies(loader, process, &epochs, error);
    uint64_t positions = 0;
    struct rt_buffer tallied = {0};
    for (size_t i = 0; done && i < epochs.count; i++) {
        const struct epoch *epoch = rt_table_at(&epochs, i);
        RT_ITEMS(*list, struct rt_block)[i] = epoch->block;
        done = rt_tally_add_spans(loader, process, &epoch->block, &tallied, error);
    }
    RT_EACH (const struct rt_span, span, tallied)
        positions += span->to - span->from;
    list->size = epochs.count * sizeof(struct rt_block);
    rt_buffer_trim(list);
    rt_table_close(&epochs);

    rt_spans_merge(&tallied);
    if (count_all(&tallied) != positions)
        process->flaw = "two blocks of totals count the same events";
    done = done && (rt_process_set_tallied(process, &tallied) || rt_fail_memory(error));
    free(tallied.data);
    return done;
}

bool rt_positions_find(const struct rt_process *process, struct rt_buffer *covered)
{
    covered->size = 0;
    const struct rt_buffer tallied = rt_process_tallied(process);
    if (!rt_buffer_append(covered, tallied.data, tallied.size))
        return false;
    RT_EACH (const struct rt_block, block, process->blocks[RT_BLOCK_EVENTS]) {
        struct rt_span span = rt_block_span(block);
        if (!RT_PUSH(*covered, span))
            return false;
    }
    rt_spans_merge(covered);
    return true;
}

/* Moves past the lane's blocks. A missing event started after the end of the last one before it. */
static uint64_t first_missing_ticks(const struct rt_process *process, size_t *at, uint32_t lane,
                                    uint64_t end)
{
    const struct rt_block *block;
    uint64_t position = 0;
    uint64_t reached_ticks = 0;
    while ((block = RT_ITEM_OR_NULL(process->blocks[RT_BLOCK_EVENTS], struct rt_block, *at)) &&
           block->lane == lane) {
        ++*at;
        if (block->first <= position) {
            position = block->first + block->count;
            reached_ticks = block->max_ticks;
        }
    }
    return position < end ? reached_ticks : UINT64_MAX;
}

/* Between calls, a lane's status still names the latest. So the tracer's own lanes name none. */
static bool never_called_mpi(const struct rt_lane_status *status, uint64_t end)
{
    return status->use != RT_LANE_SHARED && !status->current.sig.call && end <= status->head;
}

void rt_positions_count(struct rt_process *process, const struct rt_buffer *covered,
                        const struct rt_status_view *view)
{
    uint32_t reported = view->status ? view->status->lane_count : 0;
    uint32_t lanes = reported;
    RT_EACH (const struct rt_span, span, *covered)
        lanes = RT_MAX(lanes, (uint32_t)(span->from >> 48));
    process->view.threads = lanes;

    uint64_t positions = 0;
    size_t next_block = 0;
    process->missing_ticks = UINT64_MAX;
    for (uint32_t lane = 0; lane < lanes; lane++) {
        uint64_t end = rt_spans_lane_end(covered, lane);
        if (lane < reported) {
            const struct rt_lane_status *status = &view->lanes[lane];
            /* What a running process has yet to write is not lost. */
            if (process->view.state != RINGTRACE_PROCESS_RUNNING)
                end = RT_MAX(end, status->head);
            process->dropped += status->dropped;
            process->stall_ticks += status->stall_ticks;
        }
        positions += end;
        uint64_t missing_ticks = first_missing_ticks(process, &next_block, lane, end);
        if (lane >= reported || !never_called_mpi(&view->lanes[lane], end))
            process->missing_ticks = RT_MIN(process->missing_ticks, missing_ticks);
    }
    process->kept_events = count_all(covered);
    process->view.lost_events = positions - process->kept_events + process->dropped;
    process->tallied_events =
        process->kept_events - rt_blocks_count(&process->blocks[RT_BLOCK_EVENTS]);
}
