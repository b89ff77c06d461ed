/* Who made whom wait, and the POP efficiencies. */
#include "model/analyses/causes.h"
#include "views/output/answer.h"
#include "views/report/report.h"

#define MOST_ROWS 12
#define MOST_REGIONS 20

static void add_waits(const struct rt_report *report)
{
    const struct rt_trace *trace = report->trace;
    const struct rt_waits *waits = report->waits;
    rt_page_text(report->page,
                 "Waiting found: %s, summed over ranks. A rank that is late because it was itself "
                 "kept waiting passes the blame on.",
                 rt_spell_duration(waits->total_ns).text);
    rt_answer_tell(report->waiting);
    if (trace->info->nodes > 1 && waits->clocks->error_ns != RINGTRACE_UNKNOWN)
        rt_page_note(report->page,
                     "the nodes' clocks may disagree by %s; shorter waits, %s in all, are left out",
                     rt_spell_duration(waits->clocks->error_ns).text,
                     rt_spell_duration(waits->replay.within_error_ns).text);
    if (!waits->total_ns)
        return;
    rt_page_rank_bars(report->page,
                      &(struct rt_rank_bars){"Waiting that each rank caused",
                                             "seconds",
                                             trace->info->ranks,
                                             {{"waiting caused", "wait",
                                               rt_report_seconds(report, waits->caused_ns)}}});
}

/* The replay for the causes has found it too, unless events are missing. */
static const struct ringtrace_table *find_path(const struct rt_trace *trace,
                                               const struct rt_causes *causes)
{
    if (!causes->replay.on_path.count)
        return rt_answer_of(rt_task_new(&rt_analysis_critical_path, trace), NULL);
    struct ringtrace_table *table = rt_answer_new();
    rt_critical_path_tabulate(trace, &causes->replay, table);
    return table;
}

static bool add_causes(const struct rt_report *report)
{
    RT_SCOPE;
    struct rt_causes *task = report->causes;
    const struct ringtrace_table *causes = rt_answer_of(task, NULL);
    if (!causes)
        return false;
    rt_page_show(report->page, "What the late ranks were doing", causes,
                 "function@function|at|state|rank=mostly rank@rank|waited_seconds=waited for*|"
                 "saving_seconds=saved if even|removal_seconds=if gone",
                 "waited_seconds", MOST_ROWS);
    if (!report->waits)
        return true;
    const struct ringtrace_table *path = find_path(report->trace, task);
    if (path)
        rt_page_show(report->page, "The critical path: the work that set the run's length", path,
                     "function@function|rank@rank|seconds=time*|share", "seconds", MOST_ROWS);
    return path;
}

static void add_efficiencies(const struct rt_report *report)
{
    struct ringtrace_table *table = rt_answer_new();
    rt_efficiency_tabulate(report->times, table);
    /* A run that ended in MPI_Init has no whole. */
    const struct ringtrace_table *whole = rt_answer_where(table, "region=all");
    if (whole->row_count)
        rt_page_fact(report->page, "parallel efficiency", rt_answer_cell(whole, 0, "parallel"));
    rt_page_show(report->page, "POP efficiencies", table,
                 "region@region|seconds=time|parallel*|load_balance=load balance*|communication*|"
                 "serialization*|transfer*",
                 "seconds", 1 + MOST_REGIONS);
    rt_page_text(report->page,
                 "100%% is ideal. Load balance is the ranks' mean time outside MPI and I/O over "
                 "the longest; "
                 "communication is that longest time over the whole; parallel is their product. "
                 "Transfer is the share of the time that an ideal network would leave, and "
                 "serialization is the rest of communication.");
}

bool rt_report_waits(const struct rt_report *report)
{
    const struct ringtrace_run_info *info = report->trace->info;
    if (info->ranks < 2)
        return true;
    rt_page_section(report->page, "waits", "Waits");
    if (report->waits)
        add_waits(report);
    else
        rt_page_text(report->page, "Who waited for whom is unknown: that needs the level trace.");
    if (info->level == RINGTRACE_LEVEL_COUNTS)
        return true;
    if (!add_causes(report))
        return false;
    add_efficiencies(report);
    return true;
}
