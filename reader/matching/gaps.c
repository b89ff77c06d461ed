/* Finds where a process's events stop being whole. */
#include "formats/definitions.h"
#include "reader/run.h"

#include <ringtrace/matching.h>

/* Within a lane, a missing event started after the end of the last one before it. */
static int64_t first_missing_ns(const struct rt_process *process)
{
    int64_t hole_ns = INT64_MAX;
    int64_t tail_ns = INT64_MAX;
    uint64_t holes = 0;
    uint32_t lanes = 0;
    uint64_t position = 0;
    int64_t reached_ns = process->view.start_ns;
    RT_EACH (const struct rt_block, block, process->blocks[RT_BLOCK_EVENTS]) {
        if (block->first > position) {
            holes += block->first - position;
            hole_ns = RT_MIN(hole_ns, reached_ns);
        }
        position = block->first + block->count;
        reached_ns = rt_clock_time(&process->clock, block->max_ticks);
        if (block + 1 == block_end || block[1].lane != block->lane) {
            lanes++;
            tail_ns = RT_MIN(tail_ns, reached_ns);
            position = 0;
            reached_ns = process->view.start_ns;
        }
    }
    if (process->view.lost_events + process->tallied_events <= holes)
        return hole_ns;
    return lanes < process->view.threads ? process->view.start_ns : RT_MIN(hole_ns, tail_ns);
}

struct gap {
    int64_t ns;
    const char *cause;
};

static void consider(struct gap *gap, int64_t ns, const char *cause)
{
    if (ns < gap->ns)
        *gap = (struct gap){ns, cause};
}

int64_t ringtrace_process_gap(const struct ringtrace_process *view, const char **cause)
{
    const struct rt_process *process = rt_process_of(view);
    struct gap gap = {INT64_MAX, NULL};
    if (process->dropped)
        consider(&gap, view->start_ns, "events were dropped");
    else if (view->lost_events || process->tallied_events)
        consider(&gap, first_missing_ns(process),
                 view->lost_events ? "events were lost" : "only totals were kept");
    /* Neither dropped events nor a pause leave a mark where they were. */
    if (ringtrace_process_property(view, RT_KEY_CAVEAT "paused"))
        consider(&gap, view->start_ns, "recording was paused");
    if (view->state == RINGTRACE_PROCESS_DEAD)
        consider(&gap, view->end_ns + 1, "killed, or the end of the file is missing");
    if (view->state == RINGTRACE_PROCESS_RUNNING)
        consider(&gap, view->end_ns + 1, "still running");
    if (cause)
        *cause = gap.cause;
    return gap.ns;
}
