/* The bodies of the timers and counters of <ringtrace.h>. */
#ifndef RT_API_TIMERS_H
#define RT_API_TIMERS_H

#include "api/core/names.h"

#include <ringtrace.h>

/* What a struct ringtrace_timer holds. */
struct __attribute__((may_alias)) rt_timer {
    const struct rt_name *origin; /* Its name, owned by its site; NULL if there was no room. */
    uint64_t start_ticks;         /* 0 unless it is running. */
    struct rt_gpu_timer *gpu;
    uint32_t device; /* For rt_device_spell. */
};

_Static_assert(sizeof(struct rt_timer) <= sizeof(struct ringtrace_timer), "it fits");

/* Call once, after the clock has been chosen and before the rest. */
void rt_timers_prepare(void);

__typeof__(ringtrace_timer_start_at) rt_timer_start;
__typeof__(ringtrace_timer_start_gpu_at) rt_timer_start_gpu;
__typeof__(ringtrace_timer_read_at) rt_timer_read;
__typeof__(ringtrace_counter_add) rt_counter_add;

#endif
