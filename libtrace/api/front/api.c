/* The functions of <ringtrace.h>. */
#include "api/table.h"
#include "front/core.h"

#include <math.h>
#include <stdatomic.h>

static const struct rt_api *_Atomic table;
static atomic_bool idle; /* There is no recording, and never will be. */

__attribute__((noinline, cold)) static const struct rt_api *load(void)
{
    __typeof__(rt_api_open) *open = (__typeof__(rt_api_open) *)rt_front_core_symbol("rt_api_open");
    bool recording = false;
    const struct rt_api *api = open ? open(&recording) : NULL;
    idle = !recording;
    table = api;
    return api;
}

/* NULL if the installation is broken. */
static inline const struct rt_api *get(void)
{
    const struct rt_api *api = table;
    return __builtin_expect(api != NULL, 1) ? api : load();
}

static inline const struct rt_api *get_if_recording(void)
{
    return atomic_load_explicit(&idle, memory_order_relaxed) ? NULL : get();
}

const char *ringtrace_text_constant(const char *text)
{
    const struct rt_api *api = get();
    return api ? api->text_constant(text) : NULL;
}

void ringtrace_region_begin(const char *name)
{
    const struct rt_api *api = get_if_recording();
    if (api)
        api->region_begin(name);
}

void ringtrace_region_end(const char *name)
{
    const struct rt_api *api = get_if_recording();
    if (api)
        api->region_end(name);
}

void ringtrace_counter_add(const char *name, double amount)
{
    const struct rt_api *api = get_if_recording();
    if (api)
        api->counter_add(name, amount);
}

void ringtrace_timer_start_at(struct ringtrace_timer *timer, const char *name, const char *function,
                              const char *file, int line)
{
    const struct rt_api *api = get();
    if (api)
        api->timer_start(timer, name, function, file, line);
}

int ringtrace_timer_start_gpu_at(struct ringtrace_timer *timer, const char *name, void *stream,
                                 const char *function, const char *file, int line)
{
    const struct rt_api *api = get();
    return api ? api->timer_start_gpu(timer, name, stream, function, file, line) : 0;
}

double ringtrace_timer_read_at(struct ringtrace_timer *timer, int stop, const char *function,
                               const char *file, int line)
{
    const struct rt_api *api = get();
    return api ? api->timer_read(timer, stop, function, file, line) : NAN;
}

struct ringtrace_sampler *ringtrace_sampler_start_at(double period_seconds, const char *function,
                                                     const char *file, int line)
{
    const struct rt_api *api = get();
    return api ? api->sampler_start(period_seconds, function, file, line) : NULL;
}

int ringtrace_sampler_read(struct ringtrace_sampler *sampler, enum ringtrace_metric metric, int gpu,
                           struct ringtrace_statistics *statistics)
{
    *statistics = (struct ringtrace_statistics){0, NAN, NAN, NAN, NAN, NAN};
    return sampler ? get()->sampler_read(sampler, metric, gpu, statistics) : 0;
}

void ringtrace_sampler_stop(struct ringtrace_sampler *sampler)
{
    if (sampler)
        get()->sampler_stop(sampler);
}

const char *ringtrace_report_at(FILE *stream, int what, const char *text,
                                struct ringtrace_timer *timer, struct ringtrace_sampler *sampler,
                                int openmp_version, const char *function, const char *file,
                                int line)
{
    const struct rt_api *api = get();
    return api ? api->report(stream, what, text, timer, sampler, openmp_version, function, file,
                             line)
               : "";
}

const char *ringtrace_report_nodes_at(FILE *stream, int what, int member, int members,
                                      int (*gather)(void *comm, void *own, int size, void *all),
                                      void *comm, const char *function, const char *file, int line)
{
    const struct rt_api *api = get();
    return api ? api->report_nodes(stream, what, member, members, gather, comm, function, file,
                                   line)
               : "";
}
