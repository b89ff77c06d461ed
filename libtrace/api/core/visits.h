/* The events of a visit to a region. They are timed at every level, and kept during a pause. */
#ifndef RT_API_VISITS_H
#define RT_API_VISITS_H

#include "core/producer.h"
#include "core/recorder.h"
#include "formats/program.h"

/* Records the entry, and returns what rt_visit_end needs. */
static inline struct rt_record rt_visit_begin(struct rt_producer *producer, struct rt_signature sig,
                                              uint64_t ticks)
{
    sig.kind = RINGTRACE_REGION_ENTER;
    sig.tag = RINGTRACE_NONE;
    struct rt_record record = {sig, ticks, ticks, 0};
    /* Totals keep the longest of their events, which this way tells when the last entry was. */
    if (rt_recorder_number(RT_SET_level) != RT_LEVEL_TRACE)
        record.start_ticks = producer->ring->first_pair.ticks;
    rt_producer_append(producer, &record);
    record.start_ticks = ticks;
    return record;
}

static inline void rt_visit_end(struct rt_producer *producer, struct rt_record visit,
                                uint64_t ticks, bool by_program)
{
    visit.sig.kind = RINGTRACE_REGION_VISIT;
    visit.sig.flags = by_program ? 0 : RINGTRACE_FAILED;
    visit.end_ticks = ticks;
    rt_producer_append(producer, &visit);
}

#endif
