/* A reading that is dear skips ticks, so as to cost little for each. A thorough tick skips none. */
#ifndef RT_ALLOWANCE_H
#define RT_ALLOWANCE_H

#include "core/clock.h"

#define RT_ALLOWANCE_NS 10000

/* `debt_ns` starts at 0, and belongs to this one reading. */
static inline void rt_read_within_allowance(void (*read)(bool thorough), bool thorough,
                                            uint64_t *debt_ns)
{
    if (!thorough && *debt_ns > RT_ALLOWANCE_NS) {
        *debt_ns -= RT_ALLOWANCE_NS;
        return;
    }
    uint64_t start_ns = rt_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    read(thorough);
    *debt_ns = rt_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
}

#endif
