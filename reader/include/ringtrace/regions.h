/* What a program recorded about itself: regions, timers, counters and notes. The rules at the top
 * of <ringtrace/reader.h> hold here too. Each function calls `visit` on the calling thread, process
 * by process, with a structure that lasts for that call. `filter` may be NULL. */
#ifndef RINGTRACE_REGIONS_H
#define RINGTRACE_REGIONS_H

#include <ringtrace/program_events.h>
#include <ringtrace/reader.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A region of one process: named, or else numbered by MPI_Pcontrol. Region 0 is the time outside
 * the other numbered ones, between MPI_Init and MPI_Finalize if the process has them. */
struct ringtrace_region {
    const struct ringtrace_process *process;
    const char *name; /* "outer/inner", or NULL. It belongs to the run. */
    uint32_t scope;   /* The number of that name, or 0. */
    int32_t number;   /* RINGTRACE_NONE if it is named. */
};

struct ringtrace_visit {
    struct ringtrace_region region;
    int32_t thread; /* As in events; RINGTRACE_NONE for numbered regions, which span threads. */
    int64_t start_ns;
    int64_t end_ns;
    /* The program did not end it: it ends with the region around it or its thread, or at the last
     * that is known of the process. */
    bool unclosed;
};

/* Gives the visits that the trace holds one by one; a thread's come in order of their end. It
 * needs the level `trace`. A filter selects visits by where they begin, but a window cuts them to
 * fit. */
enum ringtrace_status
ringtrace_visits_read(const struct ringtrace_run *run, const struct ringtrace_filter *filter,
                      bool (*visit)(const struct ringtrace_visit *visit, void *argument),
                      void *argument, struct ringtrace_error *error);

struct ringtrace_region_total {
    struct ringtrace_region region;
    uint64_t visits;
    uint64_t unclosed; /* Of those visits. */
    /* Includes the regions inside it, and threads add up. RINGTRACE_UNKNOWN if a visit's time is
     * lost. */
    int64_t time_ns;
};

/* Gives one total for each process and region: numbered ones first, then by name. It works at
 * every level, but a window needs events. */
enum ringtrace_status
ringtrace_regions_read(const struct ringtrace_run *run, const struct ringtrace_filter *filter,
                       bool (*visit)(const struct ringtrace_region_total *total, void *argument),
                       void *argument, struct ringtrace_error *error);

/* Readings of one timer, in nanoseconds, or additions to one counter. A timer or counter may come
 * in any number of these. Its texts belong to the run, in which equal texts have equal addresses.
 */
struct ringtrace_stat {
    const struct ringtrace_subject *subject; /* Its kind tells a timer from a counter. */
    const char *name;
    const char *site; /* These three are NULL for a counter. An unknown site is "". */
    const char *end_site;
    const char *device; /* "host", "cuda:0" and the like. */
    uint64_t count;
    double sum;
    double squares; /* Of the deviations from their mean. */
    double min;
    double max;
};

/* It works at every level, but a window needs events. Without events, what a process did in the
 * `flush_interval` before it was killed is missing. */
enum ringtrace_status
ringtrace_stats_read(const struct ringtrace_run *run, const struct ringtrace_filter *filter,
                     bool (*visit)(const struct ringtrace_stat *stat, void *argument),
                     void *argument, struct ringtrace_error *error);

/* A stored report. */
struct ringtrace_note {
    const struct ringtrace_subject *subject; /* Has the process, region, scope and phase. */
    int64_t time_ns;
    const char *site;
    const char *text; /* Its lines, without their prefixes or a last newline. */
};

/* Notes are kept, with their times, at every level. */
enum ringtrace_status
ringtrace_notes_read(const struct ringtrace_run *run, const struct ringtrace_filter *filter,
                     bool (*visit)(const struct ringtrace_note *note, void *argument),
                     void *argument, struct ringtrace_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
