/* Opening a run. */
#include "reader/open/open.h"
#include "formats/definitions.h"
#include "reader/monitoring/prof.h"

bool rt_run_finish(struct ringtrace_run *run, struct ringtrace_error *error)
{
    struct ringtrace_run_info *info = &run->info;
    if (!rt_roster_draw(run, error))
        return false;
    if (!rt_clocks_fit(run) || !rt_problems_find(run))
        return rt_fail_memory(error);
    if (!(run->remote ? run->remote->unite(run->remote, error)
                      : rt_comms_unite(run) || rt_fail_memory(error)))
        return false;
    rt_clocks_stamp(run);
    RT_EACH (struct rt_process *, process, run->processes) {
        info->level = RT_MAX(info->level, (*process)->level);
        info->lost_events += (*process)->view.lost_events;
        info->tallied_events += (*process)->tallied_events;
    }
    RT_EACH (const struct rt_source, source, run->sources)
        info->file_bytes += source->note.size;
    const char *command = ringtrace_process_property(ringtrace_run_process(run, 0), RT_KEY_COMMAND);
    info->command = command ? command : "";
    info->job = ringtrace_process_property(ringtrace_run_process(run, 0), RT_KEY_JOB);
    info->exit_status = rt_run_exit_status(run);
    return true;
}

static bool open_with(const char *path, const struct ringtrace_open_options *options,
                      rt_gatherer *gather, const void *argument, struct ringtrace_run **run,
                      struct ringtrace_error *error)
{
    ringtrace_run_close(*run);
    if ((*run = rt_run_make(options, error)))
        (*run)->packs = true;
    return *run && gather(*run, path, argument, error) && rt_processes_resolve(*run, error) &&
           rt_run_finish(*run, error);
}

enum ringtrace_status rt_run_open(const char *path, const struct ringtrace_open_options *options,
                                  rt_gatherer *gather, const void *argument,
                                  struct ringtrace_run **run, struct ringtrace_error *error)
{
    *run = NULL;
    if (open_with(path, options, gather, argument, run, error))
        return RINGTRACE_OK;
    /* Where there is no trace there may be .prof files. If not, the error stays as it is. */
    if ((error->status == RINGTRACE_ERROR_NOT_FOUND || error->status == RINGTRACE_ERROR_DAMAGED) &&
        *run && !(*run)->options.run &&
        open_with(path, options, rt_prof_import, NULL, run, error) &&
        (rt_problem_add(*run, RINGTRACE_PROBLEM_CAVEAT, RINGTRACE_NONE, RT_PROF_CAVEAT) ||
         rt_fail_memory(error))) {
        (*run)->info.started_unix_ns = (*run)->info.duration_ns = RINGTRACE_UNKNOWN;
        return RINGTRACE_OK;
    }
    ringtrace_run_close(*run);
    *run = NULL;
    return error->status;
}

static bool gather_here(struct ringtrace_run *run, const char *path, const void *argument,
                        struct ringtrace_error *error)
{
    (void)argument;
    bool wants_rings;
    if (!rt_catalog_read(run, path, error) || !rt_catalog_choose(run, path, error) ||
        !rt_run_rings_visit(run, rt_ring_take, run, error) ||
        !rt_sources_list(run, &wants_rings, error))
        return false;
    if (!wants_rings)
        rt_run_drop_processes(run);
    return rt_sources_take(run, (struct rt_intake){0}, error);
}

enum ringtrace_status ringtrace_run_open(const char *path,
                                         const struct ringtrace_open_options *options,
                                         struct ringtrace_run **run, struct ringtrace_error *error)
{
    return rt_run_open(path, options, gather_here, NULL, run, error);
}
