#include "api/core/timers.h"

#include "api/core/gpu_timer.h"
#include "api/core/stats.h"
#include "core/guest.h"
#include "core/recorder.h"

#include <math.h>

static struct rt_clock_pair first_pair;

void rt_timers_prepare(void)
{
    first_pair = rt_clock_pair_now();
}

/* The rate is measured again whenever the process's age has doubled. No timer is older than that,
 * so none is wrong by more than a few times the error of one pair of clock readings. */
__attribute__((noinline)) static void measure_rate(struct rt_stats *stats)
{
    struct rt_clock_pair pair = rt_clock_pair_now();
    uint64_t ticks = pair.ticks - first_pair.ticks;
    stats->ns_per_tick = rt_clock_in_use == RT_CLOCK_COUNTER && ticks
                             ? (double)(pair.monotonic_ns - first_pair.monotonic_ns) / (double)ticks
                             : 1;
    stats->rate_expires_ticks = pair.ticks + ticks;
}

static inline void prepare(struct rt_timer *timer, const char *name, const char *function,
                           const char *file, int line)
{
    struct rt_stats *stats = rt_busy ? NULL : rt_stats_get();
    struct rt_site site = {function, file, line < 0 ? 0 : line};
    const struct rt_name *origin = stats ? rt_origin_get(stats, name, site) : NULL;
    *timer = (struct rt_timer){.origin = origin};
}

void rt_timer_start(struct ringtrace_timer *opaque, const char *name, const char *function,
                    const char *file, int line)
{
    struct rt_timer *timer = (struct rt_timer *)opaque;
    prepare(timer, name, function, file, line);
    timer->start_ticks = rt_clock_ticks();
}

static void report_failure(const struct rt_timer *timer, const char *why)
{
    static atomic_bool said;
    rt_caveat(&said, RT_KEY_CAVEAT "gpu-timer",
              "readings of GPU timers are missing, first of \"%s\": %s",
              timer->origin ? timer->origin->text : "", why);
}

int rt_timer_start_gpu(struct ringtrace_timer *opaque, const char *name, void *stream,
                       const char *function, const char *file, int line)
{
    RT_KEEP_ERRNO;
    struct rt_timer *timer = (struct rt_timer *)opaque;
    const char *why;
    prepare(timer, name, function, file, line);
    timer->gpu = rt_gpu_timer_open(stream, &timer->device, &why);
    if (timer->gpu)
        timer->start_ticks = rt_clock_ticks();
    else
        report_failure(timer, why);
    return timer->gpu != NULL;
}

__attribute__((noinline)) static double read_gpu(struct rt_timer *timer, bool stop)
{
    RT_KEEP_ERRNO;
    const char *why;
    double ns = rt_gpu_timer_read_ns(timer->gpu, &why);
    if (isnan(ns))
        report_failure(timer, why);
    if (stop) {
        rt_gpu_timer_close(timer->gpu);
        timer->gpu = NULL;
    }
    return ns;
}

/* NULL unless readings are to be recorded. */
static inline struct rt_producer *listener(void)
{
    struct rt_producer *producer = rt_busy ? NULL : rt_producer_get();
    return producer && !rt_producer_paused(producer) ? producer : NULL;
}

double rt_timer_read(struct ringtrace_timer *opaque, int stop, const char *function,
                     const char *file, int line)
{
    uint64_t ticks = rt_clock_ticks();
    struct rt_timer *timer = (struct rt_timer *)opaque;
    struct rt_stats *stats = rt_stats_get();
    if (!timer->start_ticks || !stats)
        return NAN;
    if (__builtin_expect(ticks >= stats->rate_expires_ticks, 0))
        measure_rate(stats);
    int64_t passed = (int64_t)(ticks - timer->start_ticks);
    double ns = (double)(int64_t)((double)(passed > 0 ? passed : 0) * stats->ns_per_tick + 0.5);
    if (stop)
        timer->start_ticks = 0;
    if (__builtin_expect(timer->gpu != NULL, 0)) {
        if (isnan(ns = read_gpu(timer, stop)))
            return NAN;
        ticks = rt_clock_ticks();
    }
    struct rt_producer *producer = listener();
    if (producer && timer->origin) {
        struct rt_stat_key key = {timer->origin, function, file, line, timer->device, {0}};
        rt_stat_add(stats, producer, key, RINGTRACE_TIMER_READ, ticks, ns);
    }
    return ns * 1e-9;
}

void rt_counter_add(const char *name, double amount)
{
    struct rt_producer *producer = listener();
    struct rt_stats *stats = producer ? rt_stats_get() : NULL;
    const struct rt_name *origin =
        stats ? rt_origin_get(stats, name, (struct rt_site){.line = RT_NO_SITE}) : NULL;
    if (origin)
        rt_stat_add(stats, producer, (struct rt_stat_key){.origin = origin}, RINGTRACE_COUNTER_ADD,
                    stats->tracing ? rt_clock_ticks() : 0, amount);
}
