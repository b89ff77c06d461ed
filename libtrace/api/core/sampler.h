/* The samplers that a program starts. */
#ifndef RT_API_SAMPLER_H
#define RT_API_SAMPLER_H

#include "api/core/sites.h"
#include "sensors/gpus.h"

#include <ringtrace.h>

/* Where a stretch of time began. */
struct rt_baseline {
    uint64_t time_ns; /* CLOCK_MONOTONIC */
    uint64_t cpu_ns;
    bool has_cpu;
};

struct rt_baseline rt_baseline_take(void);

/* NaN if unknown. */
double rt_baseline_cpu_percent(struct rt_baseline from, struct rt_baseline to);

/* The GPUs that the process may use, from 0; NULL past the last. */
const struct rt_gpu *rt_visible_gpu(int index);

/* One reading of a GPU's metric, energy aside. NaN if unknown, and then `reason` says why. */
double rt_gpu_metric_read(const struct rt_gpu *gpu, enum ringtrace_metric metric,
                          char reason[RT_REASON_SIZE]);

struct rt_sampler_origin {
    struct rt_site_text site;
    struct rt_baseline baseline;
};

const struct rt_sampler_origin *rt_sampler_origin(const struct ringtrace_sampler *sampler);

/* The bodies of the public functions. No sampler is NULL, and `statistics` comes in as unknown. */
__typeof__(ringtrace_sampler_start_at) rt_user_sampler_start;
__typeof__(ringtrace_sampler_read) rt_user_sampler_read;
__typeof__(ringtrace_sampler_stop) rt_user_sampler_stop;

#endif
