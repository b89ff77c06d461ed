/* When the sampler thread wakes. */
#ifndef RT_SAMPLERS_SAMPLER_H
#define RT_SAMPLERS_SAMPLER_H

#include <stdint.h>

/* The moment of its last tick up to `ns`, by CLOCK_MONOTONIC, or 0. For any thread. */
uint64_t rt_sampler_tick_before(uint64_t ns);

#endif
