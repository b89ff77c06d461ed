/* Events that repeat an earlier one in all but their times. A lane has a record and a repeat for
 * each position, and an event is in only one of the two, so a loop writes a quarter of the bytes.
 *
 * A lane is cut into segments. A repeat refers to a record in its own segment, and no slot of a
 * segment is used again until all its events are saved. */
#ifndef RT_REPEATS_H
#define RT_REPEATS_H

#include "formats/record.h"

#include <stddef.h>

#define RT_SEGMENT_MAX 4096

struct rt_repeat {
    /* The start. For a RINGTRACE_PART it is the value, and the times are those of the repeat just
     * before, which is no part. */
    uint64_t word;
    uint32_t duration_ticks;
    uint32_t back; /* How many positions back the record is; 0 if the event is a record itself. */
};

/* Consecutive positions, from the start of a segment. */
struct rt_slots {
    const struct rt_record *records;
    const struct rt_repeat *repeats;
};

/* Positions in each segment of a lane. */
static inline uint32_t rt_segment_length(uint32_t capacity)
{
    uint32_t length = capacity < 16 ? 1 : capacity / 16;
    return length < RT_SEGMENT_MAX ? length : RT_SEGMENT_MAX;
}

/* The event in a slot. Whatever the bytes, it reads no later slot and none before the first; the
 * kind is 0 if they ask for that. */
__attribute__((always_inline)) static inline struct rt_record rt_slots_event(struct rt_slots slots,
                                                                             size_t slot)
{
    struct rt_repeat repeat = slots.repeats[slot];
    size_t back = repeat.back;
    if (back > slot)
        return (struct rt_record){0};
    struct rt_record record = slots.records[slot - back];
    if (!back)
        return record;
    if (record.sig.flags & RINGTRACE_PART) {
        record.value = repeat.word;
        repeat = slots.repeats[slot - 1];
    }
    record.start_ticks = repeat.word;
    record.end_ticks = repeat.word + repeat.duration_ticks;
    return record;
}

#endif
