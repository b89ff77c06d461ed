/* Finds where a process's events stop being whole. */
#include "formats/definitions.h"
#include "reader/run/run.h"

#include <ringtrace/matching.h>

struct gap {
    int64_t ns;
    const char *cause;
};

static void consider(struct gap *gap, int64_t ns, const char *cause)
{
    if (ns < gap->ns)
        *gap = (struct gap){ns, cause};
}

int64_t ringtrace_process_gap(const struct ringtrace_process *process, const char **cause)
{
    const struct rt_process *inner = rt_process_of(process);
    struct gap gap = {INT64_MAX, NULL};
    /* Dropped events leave no mark where they were. */
    if (inner->dropped)
        consider(&gap, process->start_ns, "events were dropped");
    else if (inner->missing_ticks != UINT64_MAX)
        consider(&gap,
                 inner->missing_ticks ? rt_clock_time(inner->clock, inner->missing_ticks)
                                      : process->start_ns,
                 process->lost_events ? "events were lost" : "only totals were kept");
    uint64_t paused_ticks;
    if (rt_process_number(inner, "paused.ticks", &paused_ticks))
        consider(&gap, rt_clock_time(inner->clock, paused_ticks), "recording was paused");
    else if (ringtrace_process_property(process, RT_KEY_CAVEAT "paused"))
        consider(&gap, process->start_ns, "recording was paused");
    if (process->state == RINGTRACE_PROCESS_DEAD)
        consider(&gap, process->end_ns + 1, "killed, or the end of the file is missing");
    if (process->state == RINGTRACE_PROCESS_RUNNING)
        consider(&gap, process->end_ns + 1, "still running");
    if (cause)
        *cause = gap.cause;
    return gap.ns;
}
