/* From a process's ticks to the run's time. Nothing else in the reader knows how the two relate. */
#ifndef RT_READER_CLOCK_H
#define RT_READER_CLOCK_H

#include "reader/support/support.h"

#include <pthread.h>
#include <ringtrace/clocks.h>

#define RT_CLOCK_FRACTION_BITS 48
/* Times are held within this, so that no sum or difference of two overflows, whatever the file. */
#define RT_CLOCK_LIMIT_NS (INT64_C(1) << 61)

/* From `from_ns` on a node's line, and until the next push, `by_ns` is added. Both only rise. */
struct rt_clock_push {
    int64_t from_ns;
    int64_t by_ns;
};

/* A straight line that never falls, and any pushes. */
struct rt_clock_map {
    uint64_t anchor_ticks;
    int64_t anchor_ns;
    int64_t ns_per_tick; /* In fixed point. */
    uint32_t node;
    bool rate_unknown;              /* The process recorded too little to tell. */
    const struct rt_buffer *pushes; /* NULL if there are none. */
};

extern const struct rt_clock_map rt_no_clock;

/* What ringtrace_clocks_align leaves in a run. The arrays are by node. */
struct rt_aligned {
    struct ringtrace_run *run; /* The one that this is part of, as it may be changed. */
    pthread_mutex_t lock;
    bool done;
    bool estimated;
    struct ringtrace_alignment view;
    struct rt_buffer *pushes;
    int64_t *errors_ns; /* Against node 0. */
};

/* How many of the pushes begin at or before `ns`. */
size_t rt_clock_pushes_until(const struct rt_buffer *pushes, int64_t ns);

/* A time on a node's line, after its pushes. */
int64_t rt_clock_push(const struct rt_buffer *pushes, int64_t ns);

static inline int64_t rt_clock_scale(const struct rt_clock_map *map, int64_t ticks)
{
    __extension__ __int128 ns =
        ((__int128)ticks * map->ns_per_tick + (INT64_C(1) << (RT_CLOCK_FRACTION_BITS - 1))) >>
        RT_CLOCK_FRACTION_BITS;
    if (__builtin_expect(ns >= RT_CLOCK_LIMIT_NS || ns <= -RT_CLOCK_LIMIT_NS, 0))
        return ticks < 0 ? -RT_CLOCK_LIMIT_NS : RT_CLOCK_LIMIT_NS;
    return (int64_t)ns;
}

static inline int64_t rt_clock_duration(const struct rt_clock_map *map, uint64_t ticks)
{
    return rt_clock_scale(map, ticks > INT64_MAX ? INT64_MAX : (int64_t)ticks);
}

static inline int64_t rt_clock_time(const struct rt_clock_map *map, uint64_t ticks)
{
    int64_t ns = map->anchor_ns + rt_clock_scale(map, (int64_t)(ticks - map->anchor_ticks));
    return __builtin_expect(map->pushes != NULL, 0) ? rt_clock_push(map->pushes, ns) : ns;
}

/* Gives each process its map, one for all that share a node and a kind of clock, and sets when the
 * run started. Nodes must be numbered. False without memory. */
bool rt_clocks_fit(struct ringtrace_run *run);

/* Sets the times of the processes, and the run's duration, from the maps. */
void rt_clocks_stamp(struct ringtrace_run *run);

/* Frees what fitting and aligning made. */
void rt_clocks_close(struct ringtrace_run *run);

#endif
