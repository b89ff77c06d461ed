#include "model/core/coverage.h"

#include <ringtrace/matching.h>
#include <string.h>

static int64_t time_in_window(const struct rt_trace *trace, int64_t from_ns, int64_t to_ns)
{
    from_ns = RT_LARGER(from_ns, trace->filter.from_ns);
    to_ns = RT_SMALLER(to_ns, trace->filter.to_ns);
    return to_ns > from_ns ? to_ns - from_ns : 0;
}

struct rt_coverage rt_coverage_of(const struct rt_trace *trace,
                                  const struct ringtrace_process *process)
{
    struct rt_coverage coverage = {
        .span_ns = time_in_window(trace, process->ready_ns, process->finalizing_ns),
        .paused = ringtrace_process_property(process, "caveat.paused")};
    coverage.whole_until_ns = ringtrace_process_gap(process, &coverage.cause);
    coverage.has_gap = coverage.whole_until_ns <= process->end_ns;
    /* Events that were kept as totals make a gap too, but leave the totals exact. */
    coverage.has_all_calls =
        (!process->lost_events && !coverage.paused) ||
        (trace->filter.windowed && trace->filter.to_ns <= coverage.whole_until_ns);
    return coverage;
}

bool rt_coverage_has_gap(const struct rt_trace *trace, int32_t rank)
{
    const struct ringtrace_process *process = ringtrace_run_rank(trace->run, rank);
    return !process || rt_coverage_of(trace, process).has_gap;
}

bool rt_coverage_has_all_calls(const struct rt_trace *trace)
{
    RT_EACH_OF (problem, ringtrace_run_problem, trace->run)
        if (problem->kind != RINGTRACE_PROBLEM_CAVEAT &&
            problem->kind != RINGTRACE_PROBLEM_TOTALS_ONLY)
            return false;
    RT_EACH_OF (process, ringtrace_run_process, trace->run)
        if (!rt_coverage_of(trace, process).has_all_calls)
            return false;
    return true;
}

bool rt_coverage_has_all_events(const struct rt_trace *trace)
{
    bool whole = trace->info->complete && trace->info->level == RINGTRACE_LEVEL_TRACE;
    const struct ringtrace_process *process;
    for (size_t i = 0; whole && (process = ringtrace_run_process(trace->run, i)); i++)
        whole = !rt_coverage_of(trace, process).cause;
    return whole;
}

static void close_present(void *present)
{
    ringtrace_present_close(present);
}

const struct ringtrace_present *rt_present_new(const struct ringtrace_run *run,
                                               const struct ringtrace_process *process,
                                               struct ringtrace_error *error)
{
    struct ringtrace_present *present;
    return ringtrace_present_open(run, process, &present, error) ? NULL
                                                                 : rt_own(present, close_present);
}

const char *rt_process_state(const struct ringtrace_process *process)
{
    static const char *const states[] = {[RINGTRACE_PROCESS_FINISHED] = "finished",
                                         [RINGTRACE_PROCESS_UNFINALIZED] = "exited",
                                         [RINGTRACE_PROCESS_RUNNING] = "running",
                                         [RINGTRACE_PROCESS_DEAD] = "dead"};
    return states[process->state];
}

static bool is_selected(const struct rt_trace *trace, const struct ringtrace_subject *subject)
{
    const char *region = rt_trace_region(trace);
    const char *phase =
        ringtrace_process_name(subject->process, RINGTRACE_NAME_PHASE, subject->phase);
    return (!region || rt_region_holds(region, subject)) &&
           (!trace->filter.phase || (phase && strcmp(phase, trace->filter.phase) == 0));
}

static bool add_open_calls(const struct rt_trace *trace, const struct ringtrace_process *process,
                           struct rt_open_calls *calls)
{
    struct ringtrace_present *present;
    struct ringtrace_error error;
    if (process->state == RINGTRACE_PROCESS_FINISHED)
        return true;
    if (!rt_trace_check(trace, ringtrace_present_open(trace->run, process, &present, &error),
                        &error))
        return false;
    for (uint32_t i = 0; i < present->thread_count; i++) {
        const struct ringtrace_thread *thread = present->threads[i];
        const struct ringtrace_activity *call = thread->call;
        if (!call || thread->ended || thread->moved_on || call->start_ns == RINGTRACE_UNKNOWN ||
            !is_selected(trace, &call->subject))
            continue;
        /* Another thread may have gone on to MPI_Finalize, where the span ends. */
        int64_t end_ns =
            rt_call_is_setup(call->subject.call) ? process->end_ns : process->finalizing_ns;
        int64_t from_ns = RT_LARGER(call->start_ns, trace->filter.from_ns);
        int64_t time_ns = time_in_window(trace, from_ns, end_ns);
        if (time_ns || (from_ns == call->start_ns && from_ns < trace->filter.to_ns))
            RT_PUSH(calls->list, calls->count,
                    (struct rt_kept_event){
                        {NULL, from_ns, from_ns + time_ns, time_ns, .thread = thread->index},
                        call->subject});
    }
    ringtrace_present_close(present);
    return true;
}

bool rt_open_calls_read(const struct rt_trace *trace, struct rt_open_calls *calls)
{
    *calls = (struct rt_open_calls){0};
    RT_EACH_SELECTED (process, trace)
        if (!add_open_calls(trace, process, calls))
            return false;
    return true;
}

bool rt_coverage_open_calls(const struct rt_trace *trace, const struct ringtrace_process *process,
                            void (*visit)(const struct ringtrace_subject *call, int64_t from_ns,
                                          int64_t to_ns, void *argument),
                            void *argument)
{
    struct rt_open_calls calls = {0};
    bool read = add_open_calls(trace, process, &calls);
    for (size_t i = 0; i < calls.count; i++)
        visit(&calls.list[i].subject, calls.list[i].event.start_ns, calls.list[i].event.end_ns,
              argument);
    return read;
}

void rt_coverage_warn_of_gaps(const struct rt_trace *trace)
{
    struct rt_ranks ranks = {0};
    struct rt_coverage first = {.whole_until_ns = INT64_MAX};
    RT_EACH_OF (process, ringtrace_run_process, trace->run) {
        struct rt_coverage coverage = rt_coverage_of(trace, process);
        if (!coverage.has_gap || process->rank < 0)
            continue;
        rt_ranks_append(&ranks, process->rank);
        first = coverage.whole_until_ns < first.whole_until_ns ? coverage : first;
    }
    rt_keep(ranks.ranges);
    if (ranks.count)
        rt_trace_warn(
            trace, "%s: messages after a gap cannot be matched; the first is %s into the run (%s)",
            rt_ranks_name(&ranks, 8), rt_spell_duration(first.whole_until_ns).text, first.cause);
}

void rt_trace_report_problems(const struct rt_trace *trace)
{
    RT_EACH_OF (problem, ringtrace_run_problem, trace->run)
        rt_trace_warn(trace, "%s", problem->message);
    if (trace->filter.windowed && trace->filter.from_ns > trace->info->duration_ns)
        rt_trace_warn(trace, "--from is past the end of the run, which lasted %s",
                      rt_spell_duration(trace->info->duration_ns).text);
}
