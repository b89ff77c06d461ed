/* A process's lanes from start to end, as blocks of events and the slices between them. */
#ifndef RT_PORTIONS_H
#define RT_PORTIONS_H

#include "reader/store/blocks.h"

/* Positions of one lane. Where one does not begin at the end of the one before, events are lost. */
struct rt_portion {
    struct rt_span ids;
    const struct rt_block *block; /* EVENTS or TALLY. */
    /* A tally sums the ids up to this one. Those past `ids` are kept as events too. */
    uint64_t summed_to;
};

static inline unsigned rt_portion_lane(const struct rt_portion *portion)
{
    return (unsigned)(portion->ids.from >> 48) - 1;
}

static inline bool rt_portion_follows(const struct rt_portion *portion, uint64_t previous_end)
{
    return portion->ids.from == RT_MAX(previous_end, rt_event_id(rt_portion_lane(portion), 0));
}

/* Of a TALLY block. One whose `max_ticks` is 0 does not tell them, and is no slice. */
static inline struct ringtrace_stretch rt_slice_times(const struct rt_process *process,
                                                      const struct rt_block *block)
{
    return (struct ringtrace_stretch){rt_clock_time(process->clock, block->min_ticks),
                                      rt_clock_time(process->clock, block->max_ticks) + 1};
}

/* The ranks' slices end at slightly different moments, so a cut very near an end is none. */
static inline bool rt_slice_is_cut(struct ringtrace_stretch slice, int64_t ns)
{
    int64_t slack_ns = (slice.to_ns - slice.from_ns) / 128;
    return ns > slice.from_ns + slack_ns && ns < slice.to_ns - slack_ns;
}

/* True if some of its calls are only in slices. All from here on need rt_events_require. */
bool rt_process_is_thinned(const struct rt_process *process);
bool rt_run_is_thinned(const struct ringtrace_run *run);

/* Replaces `portions` with the process's, by id. */
bool rt_portions_list(struct rt_loader *loader, const struct rt_process *process,
                      struct rt_buffer *portions, struct ringtrace_error *error);

#endif
