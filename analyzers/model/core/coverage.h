/* Over what time each process's record is whole. Every share and every blame rests on this. */
#ifndef RT_MODEL_COVERAGE_H
#define RT_MODEL_COVERAGE_H

#include "model/core/trace.h"

#include <ringtrace/live.h>

struct rt_coverage {
    /* Its span, within the query's window: from the return of MPI_Init to the entry of
     * MPI_Finalize, or to the last that is known of it. */
    int64_t span_ns;
    /* From when on events may be missing, so that messages cannot be matched, and a few words on
     * why; INT64_MAX and NULL if none are. For a process that did not end, this is just past its
     * end. */
    int64_t whole_until_ns;
    const char *cause;
    bool has_gap;       /* That is before its end. */
    bool has_all_calls; /* Its totals hold each call that returned in the window. */
    bool paused;        /* For times that the trace does not tell, none before `whole_until_ns`. */
};

struct rt_coverage rt_coverage_of(const struct rt_trace *trace,
                                  const struct ringtrace_process *process);

/* True if every rank is there and ended, and no call is missing from the totals. */
bool rt_coverage_has_all_calls(const struct rt_trace *trace);

/* True if, besides, none is missing from the events. */
bool rt_coverage_has_all_events(const struct rt_trace *trace);

/* True also for a rank that is missing. */
bool rt_coverage_has_gap(const struct rt_trace *trace, int32_t rank);

/* Where a process stands, or last stood; owned. NULL on failure. */
const struct ringtrace_present *rt_present_new(const struct ringtrace_run *run,
                                               const struct ringtrace_process *process,
                                               struct ringtrace_error *error);

/* "finished", "exited", "running" or "dead". */
const char *rt_process_state(const struct ringtrace_process *process);

/* An event that holds its subject. Its `subject` member is not set. */
struct rt_kept_event {
    struct ringtrace_event event;
    struct ringtrace_subject subject;
};

/* The calls below as events with the id 0, for all selected processes, by process and thread;
 * owned. */
struct rt_open_calls {
    struct rt_kept_event *list;
    size_t count;
};
bool rt_open_calls_read(const struct rt_trace *trace, struct rt_open_calls *calls);

/* Visits the calls that had not returned when the process was last heard of, as far as the filter
 * selects them, cut to its window. They are in no event and no total. */
bool rt_coverage_open_calls(const struct rt_trace *trace, const struct ringtrace_process *process,
                            void (*visit)(const struct ringtrace_subject *call, int64_t from_ns,
                                          int64_t to_ns, void *argument),
                            void *argument);

/* Warns of the ranks whose messages cannot all be matched. */
void rt_coverage_warn_of_gaps(const struct rt_trace *trace);

/* Warns of all that the run lacks, and of a window that is past its end. */
void rt_trace_report_problems(const struct rt_trace *trace);

#endif
