/* Sets of a process's events, as arrays of struct rt_span over event ids, which number the
 * positions of all lanes on one line. */
#ifndef RT_SPANS_H
#define RT_SPANS_H

#include "reader/store/blocks.h"

/* The ids of an EVENTS block that no earlier block holds. */
static inline struct rt_span rt_block_span(const struct rt_block *block)
{
    uint64_t first = rt_event_id(block->lane, block->first);
    return (struct rt_span){first + block->skip, first + block->count};
}

/* Sorts spans, of ids or of anything else, and joins those that touch. The functions below require
 * that. */
void rt_spans_merge(struct rt_buffer *spans);

/* How many ids of `range` are in the set. */
uint64_t rt_spans_count(const struct rt_buffer *spans, struct rt_span range);

/* One past the lane's highest position in the set, or 0. */
uint64_t rt_spans_lane_end(const struct rt_buffer *spans, unsigned lane);

/* The lowest id from which the set has all up to `end`. */
uint64_t rt_spans_reach_back(const struct rt_buffer *spans, uint64_t end);

/* Leaves a TALLY block's header, and then its spans, in the loader's second section. */
bool rt_tally_load(struct rt_loader *loader, const struct rt_process *process,
                   const struct rt_block *block, const struct rt_tally_header **tally,
                   struct ringtrace_error *error);

/* Appends the ids that a TALLY block sums, unmerged. */
bool rt_tally_add_spans(struct rt_loader *loader, const struct rt_process *process,
                        const struct rt_block *block, struct rt_buffer *spans,
                        struct ringtrace_error *error);

#endif
