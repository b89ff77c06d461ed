#include "api/table.h"

#include "api/core/report.h"
#include "api/core/timers.h"
#include "core/guest.h"
#include "core/recorder.h"
#include "core/regions.h"

static void prepare(void)
{
    RT_KEEP_ERRNO;
    rt_timers_prepare();
    rt_report_prepare();
}

const struct rt_api *rt_api_open(bool *recording)
{
    static const struct rt_api api = {
        .text_constant = rt_text_constant,
        .region_begin = rt_region_begin,
        .region_end = rt_region_end,
        .counter_add = rt_counter_add,
        .timer_start = rt_timer_start,
        .timer_start_gpu = rt_timer_start_gpu,
        .timer_read = rt_timer_read,
        .sampler_start = rt_user_sampler_start,
        .sampler_read = rt_user_sampler_read,
        .sampler_stop = rt_user_sampler_stop,
        .report = rt_report_make,
        .report_nodes = rt_report_nodes,
    };
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    *recording = rt_recorder_start();
    pthread_once(&once, prepare);
    return &api;
}
