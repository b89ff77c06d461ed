/* A block's stretch of its clock map, where that is one straight line. It gives the same times as
 * rt_clock_time for a third of the work, since it needs no signs, limits or pushes. */
#ifndef RT_STRETCH_H
#define RT_STRETCH_H

#include "reader/run/run.h"

#define RT_STRETCH_SHIFT (64 - RT_CLOCK_FRACTION_BITS)

/* Zero covers nothing. */
struct rt_stretch {
    uint64_t from_ticks;
    uint64_t length_ticks;
    uint64_t ns_per_tick;
    uint64_t fraction; /* Of a nanosecond at `from_ticks`, in 64 bits. */
    int64_t from_ns;
};

static inline bool rt_stretch_covers(const struct rt_stretch *stretch, uint64_t ticks)
{
    return ticks - stretch->from_ticks < stretch->length_ticks;
}

static inline int64_t rt_stretch_time(const struct rt_stretch *stretch, uint64_t ticks)
{
    __extension__ typedef unsigned __int128 wide;
    wide product = (wide)((ticks - stretch->from_ticks) << RT_STRETCH_SHIFT) * stretch->ns_per_tick;
    return (int64_t)((product + ((wide)(uint64_t)stretch->from_ns << 64 | stretch->fraction)) >>
                     64);
}

static inline struct rt_stretch rt_stretch_of(const struct rt_clock_map *map,
                                              const struct rt_block *block)
{
    uint64_t span = block->max_ticks - block->min_ticks;
    uint64_t half = UINT64_C(1) << (RT_CLOCK_FRACTION_BITS - 1);
    uint64_t scaled = (block->min_ticks - map->anchor_ticks) * (uint64_t)map->ns_per_tick;
    struct rt_stretch stretch = {block->min_ticks, span + 1, (uint64_t)map->ns_per_tick,
                                 (scaled + half) << RT_STRETCH_SHIFT,
                                 rt_clock_time(map, block->min_ticks)};
    /* Pushes only rise, so a line that fits both ends has none between them. */
    bool fits = span >> RT_CLOCK_FRACTION_BITS == 0 && map->ns_per_tick >= 0 &&
                rt_stretch_time(&stretch, block->max_ticks) == rt_clock_time(map, block->max_ticks);
    return fits ? stretch : (struct rt_stretch){0};
}

#endif
