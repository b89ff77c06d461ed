/* What ties a process's ticks to time. */
#ifndef RT_CLOCK_PAIR_H
#define RT_CLOCK_PAIR_H

#include <stdint.h>

enum rt_clock_kind {
    RT_CLOCK_MONOTONIC = 1, /* Ticks are nanoseconds. */
    RT_CLOCK_COUNTER = 2    /* The CPU's invariant counter, which all cores of a node share. */
};

/* Two readings taken together. Any two pairs of a process give its tick rate. */
struct rt_clock_pair {
    uint64_t ticks;
    uint64_t monotonic_ns;
};

/* How many low bits a block may drop from ticks so that its unit stays within 10 ns. */
static inline unsigned rt_clock_shift(struct rt_clock_pair first, struct rt_clock_pair last)
{
    if (last.ticks <= first.ticks || last.monotonic_ns < first.monotonic_ns + 100000)
        return 0;
    double unit_ns =
        (double)(last.monotonic_ns - first.monotonic_ns) / (double)(last.ticks - first.ticks);
    unsigned shift = 0;
    while (shift < 8 && unit_ns * (2U << shift) <= 9.9)
        shift++;
    return shift;
}

#endif
