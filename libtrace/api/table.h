/* How the public functions in the front library reach their bodies in the recorder. */
#ifndef RT_API_TABLE_H
#define RT_API_TABLE_H

#include <ringtrace.h>
#include <stdbool.h>

struct rt_api {
    __typeof__(ringtrace_text_constant) *text_constant;
    __typeof__(ringtrace_region_begin) *region_begin;
    __typeof__(ringtrace_region_end) *region_end;
    __typeof__(ringtrace_counter_add) *counter_add;
    __typeof__(ringtrace_timer_start_at) *timer_start;
    __typeof__(ringtrace_timer_start_gpu_at) *timer_start_gpu;
    __typeof__(ringtrace_timer_read_at) *timer_read;
    __typeof__(ringtrace_sampler_start_at) *sampler_start;
    __typeof__(ringtrace_sampler_read) *sampler_read;
    __typeof__(ringtrace_sampler_stop) *sampler_stop;
    __typeof__(ringtrace_report_at) *report;
    __typeof__(ringtrace_report_nodes_at) *report_nodes;
};

/* Starts the recording, and says whether there is one. */
__attribute__((visibility("default"))) const struct rt_api *rt_api_open(bool *recording);

#endif
