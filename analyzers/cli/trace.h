/* A run, opened as the common options ask. Whatever fails here has printed its error. */
#ifndef RT_TRACE_H
#define RT_TRACE_H

#include "cli/arguments.h"

#include <ringtrace/reader.h>

struct rt_trace {
    const char *path;
    const struct rt_arguments *arguments; /* Must outlive the trace. */
    struct ringtrace_run *run;
    const struct ringtrace_run_info *info;
    struct ringtrace_filter filter; /* From --ranks, --region, --phase, --from and --to. */
    char region_number[12];
    bool imported; /* From .prof files: it has traffic, but no calls, times or nodes. */
};

/* Says on stderr which run it chose of several, and all that is missing from it. With --strict an
 * incomplete run fails. The structure must not be moved while it is open. */
bool rt_trace_open(const struct rt_arguments *arguments, const char *path, struct rt_trace *trace);
void rt_trace_close(struct rt_trace *trace);

/* True if the filter selects only a part of the run's time. */
bool rt_trace_is_cut(const struct rt_trace *trace);

/* False for a run of serial programs. */
bool rt_trace_uses_mpi(const struct rt_trace *trace);

/* Runs on several threads: keep an accumulator for each `worker` below info->threads. */
typedef void rt_total_visitor(const struct ringtrace_total *total, unsigned worker, void *argument);

/* Visits the totals that the filter selects, showing progress. */
bool rt_trace_totals(const struct rt_trace *trace, const struct ringtrace_filter *filter,
                     rt_total_visitor *visit, void *argument);

/* Visits the events that the trace's filter selects, until `visit` returns false. */
bool rt_trace_events(const struct rt_trace *trace, enum ringtrace_order order,
                     bool (*visit)(const struct ringtrace_event *event, void *argument),
                     void *argument);

/* A subject's named region; else its MPI_Pcontrol region, by the name from --region-names or as a
 * number, which is written to `buffer`. */
const char *rt_trace_region_label(const struct rt_trace *trace,
                                  const struct ringtrace_subject *subject,
                                  struct rt_spelling *buffer);

/* "MPI_Send"; for a call that only a later release knows, its number, written to `buffer`. */
const char *rt_call_label(uint16_t call, struct rt_spelling *buffer);

/* Its name, or else "#" and its index, written to `buffer`. NULL for no communicator. */
const char *rt_comm_label(const struct ringtrace_comm *comm, struct rt_spelling *buffer);

#endif
