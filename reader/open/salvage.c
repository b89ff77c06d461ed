/* Turns what a process had not yet saved into the blocks that it would have written. */
#include "formats/codec.h"
#include "reader/open/open.h"
#include "reader/store/rings.h"
#include "reader/store/spans.h"

static struct rt_block_header header_for(const struct rt_process *process, enum rt_block_kind kind,
                                         uint64_t first)
{
    struct rt_block_header header = {
        .kind = (uint8_t)kind, .process = process->id, .first = first, .pair = process->last_pair};
    if (rt_rare(process)->ring &&
        rt_rare(process)->ring->last_pair.monotonic_ns > header.pair.monotonic_ns)
        header.pair = rt_rare(process)->ring->last_pair;
    return header;
}

static bool append_section(struct rt_process *process, struct rt_block_header header,
                           const struct rt_buffer *section)
{
    return rt_block_append(header, (struct rt_bytes){section->data, section->size},
                           (struct rt_bytes){0}, &process->rare->salvaged);
}

static bool append_definitions(struct rt_process *process)
{
    const struct rt_ring_copy *ring = rt_rare(process)->ring;
    struct rt_block_header header =
        header_for(process, RT_BLOCK_DEFINITIONS, ring->definitions_first);
    header.count = (uint32_t)ring->definitions.size;
    for (int copy = 0; header.count && copy < 2; copy++)
        if (!append_section(process, header, &ring->definitions))
            return false;
    return true;
}

static bool append_tally(struct rt_process *process)
{
    if (!rt_rare(process)->ring->tally.size)
        return true;
    const struct rt_tally_header *tally =
        RT_ITEMS(rt_rare(process)->ring->tally, struct rt_tally_header);
    const struct rt_span *spans = (const struct rt_span *)(tally + 1);
    return rt_tally_append(header_for(process, RT_BLOCK_TALLY, 0), tally, spans,
                           (const struct rt_total *)(spans + tally->span_count),
                           &process->rare->salvaged);
}

bool rt_salvage_ring_state(struct rt_process *process, const struct rt_status *previous)
{
    if (!rt_index_add_salvaged(process, 0))
        return false;
    const struct rt_block *newest = rt_process_status(process);
    struct rt_block_header header =
        header_for(process, RT_BLOCK_STATUS, newest ? newest->first + 1 : 0);
    header.count = rt_rare(process)->ring->locked ? 0 : RT_STATUS_LAST_WORD;
    header.max_ticks = rt_rare(process)->ring->copied_ticks;
    RT_ITEMS(rt_rare(process)->ring->status, struct rt_status)->realtime_ns =
        previous ? previous->realtime_ns : 0;
    size_t offset = rt_rare(process)->salvaged.size;
    return append_definitions(process) && append_tally(process) &&
           append_section(process, header, &rt_rare(process)->ring->status) &&
           append_section(process, header, &rt_rare(process)->ring->status) &&
           rt_index_add_salvaged(process, offset);
}

static bool salvage_records(struct rt_process *process, unsigned lane, uint64_t first,
                            const struct rt_record *records, size_t count)
{
    if (!count)
        return true;
    struct rt_encoder *encoder = rt_encoder_open();
    size_t offset = rt_rare(process)->salvaged.size;
    bool done = encoder && rt_rare_make(process);
    for (size_t at = 0; done && at < count;) {
        struct rt_block_header header = header_for(process, RT_BLOCK_EVENTS, first + at);
        header.lane = (uint16_t)lane;
        /* The unit of its last block, so that a call and its parts keep the same times. */
        rt_encoder_begin(encoder, process->shift, false);
        at += rt_encoder_add(encoder, records + at, count - at);
        done = rt_encoder_finish(encoder, header, &process->rare->salvaged);
    }
    rt_encoder_close(encoder);
    return done && rt_index_add_salvaged(process, offset);
}

/* The first position from `end` on that no block of events holds. */
static uint64_t end_of_events(const struct rt_process *process, unsigned lane, uint64_t end)
{
    RT_EACH (const struct rt_block, block, process->blocks[RT_BLOCK_EVENTS])
        if (block->lane == lane && block->first <= end)
            end = RT_MAX(end, block->first + block->count);
    return end;
}

bool rt_salvage_ring_records(struct rt_process *process, const struct rt_buffer *covered)
{
    unsigned lane = 0;
    RT_EACH (const struct rt_lane_copy, copy, rt_rare(process)->ring->lanes) {
        uint64_t head = copy->first + RT_COUNT(copy->records, struct rt_record);
        /* The end of a thinned run is in its last slice, and is wanted as events too. */
        uint64_t first = RT_MAX(copy->first, process->level == RINGTRACE_LEVEL_TRACE
                                                 ? end_of_events(process, lane, copy->first)
                                                 : rt_spans_lane_end(covered, lane));
        if (first < head &&
            !salvage_records(process, lane, first,
                             RT_ITEMS(copy->records, struct rt_record) + (first - copy->first),
                             head - first))
            return false;
        lane++;
    }
    return true;
}

bool rt_salvage_folds(struct rt_process *process, const struct rt_buffer *covered,
                      const struct rt_status_view *view)
{
    const struct rt_fold *fold = view->folds;
    for (uint32_t lane = 0; lane < view->status->lane_count; lane++) {
        const struct rt_lane_status *status = &view->lanes[lane];
        struct rt_record records[RT_FOLDS];
        for (uint32_t i = 0; i < status->fold_count; i++)
            records[i] = rt_fold_record(fold++);
        uint64_t end = rt_spans_lane_end(covered, lane);
        if ((rt_rare(process)->ring ? end <= status->head : end == status->head) &&
            !salvage_records(process, lane, status->head, records, status->fold_count))
            return false;
    }
    return true;
}
