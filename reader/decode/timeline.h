/* Merges the events of all lanes by their start. */
#ifndef RT_TIMELINE_H
#define RT_TIMELINE_H

#include "reader/decode/slice.h"

/* What a cursor spends on decoded events. Where so many blocks overlap in time that they do not
 * fit, each is held a slice at a time, and decoded again for the next. A slice is at least a
 * twelfth of its block, so tens of thousands of full blocks pass the budget. */
#define RT_TIMELINE_BUDGET ((size_t)384 << 20)

/* The stream whose events come next. A timeline starts with one. */
struct rt_lead {
    const struct rt_slice_event *next;
    const struct rt_slice_event *end;
    const struct rt_row *rows;
    uint64_t first_id;
    int64_t until_ns; /* From then on, another may come first. */
    uint32_t lane;
};

struct rt_timeline;

/* Borrows the selection and the decoding until it is closed. NULL without memory. */
struct rt_timeline *rt_timeline_open(const struct rt_selection *selection,
                                     struct rt_decoding *decoding, size_t budget);
void rt_timeline_close(struct rt_timeline *timeline);

/* Whoever takes some of its events directly moves `next` past them. */
static inline struct rt_lead *rt_timeline_lead(struct rt_timeline *timeline)
{
    return (struct rt_lead *)timeline;
}

static inline void rt_lead_take(struct rt_lead *lead, struct ringtrace_event *event)
{
    const struct rt_slice_event *next = lead->next++;
    rt_event_fill(event, &lead->rows[next->row], next->start_ns, next->end_ns, next->value);
    event->id = lead->first_id + next->index;
    event->thread = lead->lane;
}

/* The usual step: false, with nothing done, unless the same stream has the next event at hand. */
static inline bool rt_timeline_step(struct rt_timeline *timeline, struct ringtrace_event *event)
{
    struct rt_lead *lead = rt_timeline_lead(timeline);
    if (lead->next == lead->end || lead->next->start_ns >= lead->until_ns)
        return false;
    rt_lead_take(lead, event);
    return true;
}

/* Any step, at a higher cost. */
bool rt_timeline_turn(struct rt_timeline *timeline, struct ringtrace_event *event,
                      struct ringtrace_error *error);

/* Leaves event->subject NULL after the last. The subject lasts until the next. After a failure the
 * timeline can only be closed. */
static inline bool rt_timeline_next(struct rt_timeline *timeline, struct ringtrace_event *event,
                                    struct ringtrace_error *error)
{
    return rt_timeline_step(timeline, event) || rt_timeline_turn(timeline, event, error);
}

#endif
