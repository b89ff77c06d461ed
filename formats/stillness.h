/* At the level `counts` calls have no times, so each flush notes since when a lane has stood still.
 * The snapshot holds one of these for each lane. */
#ifndef RT_STILLNESS_H
#define RT_STILLNESS_H

#include "formats/block.h"
#include "formats/calls/calls.h"

struct rt_stillness {
    uint64_t mark;
    uint64_t since_ticks; /* The first flush that saw this mark. */
};

/* Changes whenever a thread gets anywhere. `events` includes the dropped ones. */
static inline uint64_t rt_stillness_mark(uint64_t events, uint8_t kind, uint16_t call)
{
    return 2 * events + (kind && !(rt_call_traits(call) & RT_TRAIT_POLLS));
}

#endif
