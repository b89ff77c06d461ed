#include "api/core/sampler.h"

#include "api/core/moments.h"
#include "core/clock.h"
#include "core/guest.h"
#include "core/recorder.h"
#include "sensors/usage.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define METRICS (RINGTRACE_GPU_JOULES + 1)

struct series {
    struct rt_moments moments;
    double last;
};

/* The process's metrics are kept with those of GPU 0, whether there is one or not. */
struct device {
    struct series series[METRICS];
    bool counts_energy;   /* Else its power is integrated. */
    uint64_t microjoules; /* These three are as last read. */
    double watts;
    uint64_t time_ns;
    double joules; /* NaN for good, once a stretch is unknown. */
};

struct ringtrace_sampler {
    struct rt_sampler_origin origin;
    uint64_t period_ns;
    pid_t owner; /* A forked child has the structure, but not its thread. */
    pthread_t thread;
    struct rt_bell bell;
    atomic_bool stopping;
    pthread_mutex_t lock; /* Guards what follows. */
    struct rt_baseline last;
    int gpus;
    struct device devices[];
};

struct rt_baseline rt_baseline_take(void)
{
    struct rt_baseline now = {.time_ns = rt_clock_ns(CLOCK_MONOTONIC)};
    now.has_cpu = rt_process_cpu_read(&now.cpu_ns);
    return now;
}

double rt_baseline_cpu_percent(struct rt_baseline from, struct rt_baseline to)
{
    if (!from.has_cpu || !to.has_cpu || to.time_ns <= from.time_ns || to.cpu_ns < from.cpu_ns)
        return NAN;
    return 100.0 * (double)(to.cpu_ns - from.cpu_ns) / (double)(to.time_ns - from.time_ns);
}

const struct rt_gpu *rt_visible_gpu(int index)
{
    const struct rt_gpus *gpus = rt_gpus_get();
    for (size_t i = 0; i < gpus->count; i++)
        if (gpus->list[i].visible && index-- == 0)
            return &gpus->list[i];
    return NULL;
}

static double read_gpu(const struct rt_gpu *gpu, enum rt_gpu_metric metric, char *reason)
{
    uint64_t value;
    return rt_gpu_read(gpu, metric, &value, reason) ? (double)value : NAN;
}

double rt_gpu_metric_read(const struct rt_gpu *gpu, enum ringtrace_metric metric,
                          char reason[RT_REASON_SIZE])
{
    switch (metric) {
    case RINGTRACE_GPU_PERCENT:
        return read_gpu(gpu, RT_GPU_BUSY_PERCENT, reason);
    case RINGTRACE_GPU_MEMORY_BYTES:
        return read_gpu(gpu, RT_GPU_MEMORY_USED_BYTES, reason);
    case RINGTRACE_GPU_MEMORY_PERCENT:
        return 100 * read_gpu(gpu, RT_GPU_MEMORY_USED_BYTES, reason) /
               read_gpu(gpu, RT_GPU_MEMORY_TOTAL_BYTES, reason);
    case RINGTRACE_GPU_WATTS:
        return read_gpu(gpu, RT_GPU_POWER_MICROWATTS, reason) / 1e6;
    default:
        return NAN;
    }
}

static void add(struct series *series, double value)
{
    if (isfinite(value)) {
        rt_moments_add(&series->moments, value);
        series->last = value;
    }
}

/* A reading that fails is bridged by the next that works. */
static void sample_energy(struct device *device, const struct rt_gpu *gpu)
{
    uint64_t now_ns = rt_clock_ns(CLOCK_MONOTONIC);
    uint64_t microjoules;
    if (device->counts_energy) {
        if (!rt_gpu_read(gpu, RT_GPU_ENERGY_MICROJOULES, &microjoules, NULL))
            return;
        device->joules += microjoules < device->microjoules
                              ? NAN
                              : (double)(microjoules - device->microjoules) / 1e6;
        device->microjoules = microjoules;
    } else {
        double watts = rt_gpu_metric_read(gpu, RINGTRACE_GPU_WATTS, NULL);
        if (isnan(watts))
            return;
        device->joules += (watts + device->watts) / 2 * (double)(now_ns - device->time_ns) / 1e9;
        device->watts = watts;
        device->time_ns = now_ns;
    }
    if (isnan(device->joules))
        device->series[RINGTRACE_GPU_JOULES] = (struct series){0};
    add(&device->series[RINGTRACE_GPU_JOULES], device->joules);
}

static void sample_levels(struct ringtrace_sampler *sampler)
{
    struct rt_process_memory memory;
    if (rt_process_memory_glance(NULL, &memory)) {
        add(&sampler->devices->series[RINGTRACE_RESIDENT_BYTES], (double)memory.resident_bytes);
        add(&sampler->devices->series[RINGTRACE_VIRTUAL_BYTES], (double)memory.virtual_bytes);
    }
    for (int i = 0; i < sampler->gpus; i++) {
        const struct rt_gpu *gpu = rt_visible_gpu(i);
        for (enum ringtrace_metric each = RINGTRACE_GPU_PERCENT; each <= RINGTRACE_GPU_WATTS;
             each++)
            add(&sampler->devices[i].series[each], rt_gpu_metric_read(gpu, each, NULL));
        sample_energy(&sampler->devices[i], gpu);
    }
}

static void *run(void *argument)
{
    struct ringtrace_sampler *sampler = argument;
    for (;;) {
        uint32_t seen = sampler->bell.rings;
        uint64_t passed_ns = rt_clock_ns(CLOCK_MONOTONIC) - sampler->last.time_ns;
        if (sampler->stopping)
            return NULL;
        if (passed_ns < sampler->period_ns) {
            rt_bell_wait(&sampler->bell, seen, sampler->period_ns - passed_ns);
            continue;
        }
        pthread_mutex_lock(&sampler->lock);
        struct rt_baseline now = rt_baseline_take();
        add(&sampler->devices->series[RINGTRACE_CPU_PERCENT],
            rt_baseline_cpu_percent(sampler->last, now));
        sampler->last = now;
        sample_levels(sampler);
        pthread_mutex_unlock(&sampler->lock);
        /* Where a sample takes longer than the period, readers still need their turn. */
        rt_bell_wait(&sampler->bell, seen, sampler->period_ns / 4);
    }
}

struct ringtrace_sampler *rt_user_sampler_start(double period_seconds, const char *function,
                                                const char *file, int line)
{
    RT_KEEP_ERRNO;
    if (!(period_seconds >= 1e-3 && period_seconds <= 3600)) {
        rt_guest_warn("no sampler is started at %s: its period must be from 0.001 to 3600 seconds.",
                      rt_site_spell((struct rt_site){function, file, line}).text);
        return NULL;
    }
    int gpus = 0;
    while (rt_visible_gpu(gpus))
        gpus++;
    struct ringtrace_sampler *sampler =
        calloc(1, sizeof *sampler + (size_t)(gpus + 1) * sizeof *sampler->devices);
    if (!sampler)
        return NULL;
    sampler->origin.site = rt_site_spell((struct rt_site){function, file, line});
    sampler->origin.baseline = sampler->last = rt_baseline_take();
    sampler->period_ns = (uint64_t)(period_seconds * 1e9);
    sampler->owner = getpid();
    sampler->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    sampler->gpus = gpus;
    for (int i = 0; i < gpus; i++) {
        struct device *device = &sampler->devices[i];
        device->counts_energy =
            rt_gpu_read(rt_visible_gpu(i), RT_GPU_ENERGY_MICROJOULES, &device->microjoules, NULL);
        device->watts = rt_gpu_metric_read(rt_visible_gpu(i), RINGTRACE_GPU_WATTS, NULL);
        device->time_ns = sampler->last.time_ns;
    }
    sample_levels(sampler);
    if (rt_thread_spawn("ringtrace-user", run, sampler, &sampler->thread) == 0)
        return sampler;
    free(sampler);
    return NULL;
}

int rt_user_sampler_read(struct ringtrace_sampler *sampler, enum ringtrace_metric metric, int gpu,
                         struct ringtrace_statistics *statistics)
{
    RT_KEEP_ERRNO;
    if (metric < RINGTRACE_GPU_PERCENT)
        gpu = 0;
    else if (gpu < 0 || gpu >= sampler->gpus)
        return 0;
    if ((unsigned)metric >= METRICS || sampler->owner != getpid())
        return 0;
    pthread_mutex_lock(&sampler->lock);
    if (metric == RINGTRACE_GPU_JOULES)
        sample_energy(&sampler->devices[gpu], rt_visible_gpu(gpu));
    struct series series = sampler->devices[gpu].series[metric];
    pthread_mutex_unlock(&sampler->lock);

    const struct rt_moments *moments = &series.moments;
    double count = (double)moments->count;
    if (moments->count)
        *statistics = (struct ringtrace_statistics){
            moments->count,
            moments->sum / count,
            count > 1 ? __builtin_sqrt(rt_moments_squares(moments) / (count - 1)) : NAN,
            moments->min,
            moments->max,
            series.last};
    return moments->count != 0;
}

const struct rt_sampler_origin *rt_sampler_origin(const struct ringtrace_sampler *sampler)
{
    return &sampler->origin;
}

void rt_user_sampler_stop(struct ringtrace_sampler *sampler)
{
    RT_KEEP_ERRNO;
    if (sampler->owner == getpid()) {
        sampler->stopping = true;
        rt_bell_ring(&sampler->bell);
        pthread_join(sampler->thread, NULL);
    }
    free(sampler);
}
