/* A filter, checked against a run. Any number of threads may use one. */
#ifndef RT_SELECTION_H
#define RT_SELECTION_H

#include "reader/run/run.h"

/* Zero selects every subject, though no process. */
struct rt_selection {
    struct rt_buffer processes; /* const struct rt_process *, in order. */
    bool by_number;
    int32_t region;
    char *scope; /* NULL for any, as is the phase. */
    char *phase;
    bool windowed;
    int64_t from_ns; /* The extremes of their type unless windowed. */
    int64_t to_ns;
};

/* A named region includes those inside it. `name` may be NULL. */
bool rt_name_matches(enum ringtrace_name_space space, const char *name, const char *wanted);

bool rt_selection_has_subject(const struct rt_selection *selection,
                              const struct ringtrace_subject *subject);

static inline bool rt_selection_has_time(const struct rt_selection *selection, int64_t ns)
{
    return ns >= selection->from_ns && ns < selection->to_ns;
}

/* False if no event of the EVENTS block can start in the window. */
static inline bool rt_selection_meets(const struct rt_selection *selection,
                                      const struct rt_process *process,
                                      const struct rt_block *block)
{
    return rt_clock_time(process->clock, block->max_ticks) >= selection->from_ns &&
           rt_clock_time(process->clock, block->min_ticks) < selection->to_ns;
}

/* True if all of them must. */
static inline bool rt_selection_holds(const struct rt_selection *selection,
                                      const struct rt_process *process,
                                      const struct rt_block *block)
{
    return rt_selection_has_time(selection, rt_clock_time(process->clock, block->min_ticks)) &&
           rt_selection_has_time(selection, rt_clock_time(process->clock, block->max_ticks));
}

/* RINGTRACE_ERROR_NOT_KEPT if there is a window, and the level keeps no events to cut it from. */
bool rt_selection_check_window(const struct ringtrace_run *run,
                               const struct rt_selection *selection, struct ringtrace_error *error);

/* The same for any other question. */
bool rt_level_check(const struct ringtrace_run *run, const char *question,
                    struct ringtrace_error *error);

#endif
