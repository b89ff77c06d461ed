#ifndef RT_MONITOR_COUNTERS_H
#define RT_MONITOR_COUNTERS_H

#include "formats/ring.h"

/* How many events the process has dropped. */
static inline uint64_t rt_ring_dropped(const struct rt_ring *ring)
{
    uint64_t dropped = 0;
    for (unsigned lane = 0; lane < ring->lanes_used; lane++)
        dropped += rt_ring_lane(ring, lane)->dropped;
    return dropped;
}

#endif
