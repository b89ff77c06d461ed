#include "views/report/report.h"

#include "base/programs.h"
#include "model/core/clocks.h"
#include "model/sensors/nodes.h"
#include "views/output/answer.h"

#include <math.h>

extern const struct rt_analysis rt_analysis_usage, rt_analysis_energy, rt_analysis_links,
    rt_analysis_binding;

static void add_alerts(struct rt_page *page, const struct rt_trace *trace, const char *subject)
{
    bool grave = !trace->info->complete;
    char *heading =
        grave ? rt_format("%s is incomplete: its numbers cover only what it holds", subject)
              : rt_format("%s has limits", subject);
    if (grave)
        rt_page_alert(page, grave, heading, NULL);
    RT_EACH_OF (problem, ringtrace_run_problem, trace->run)
        rt_page_alert(page, grave, heading, problem->message);
}

static char *describe(const struct rt_trace *trace)
{
    if (trace->info->started_unix_ns == RINGTRACE_UNKNOWN)
        return rt_format("%s, level %s", trace->path, trace->level);
    return rt_format("%s, run %s, started %s, level %s", trace->path, trace->info->id,
                     rt_spell_utc(trace->info->started_unix_ns).text, trace->level);
}

static void add_heading(struct rt_page *page, const struct rt_report_inputs *inputs)
{
    const struct rt_trace *trace = inputs->trace, *base = inputs->base;
    const struct ringtrace_run_info *info = trace->info;
    const char *subtitle = describe(trace);
    if (inputs->diff)
        subtitle = rt_format("%s Shown: %s", inputs->sides, subtitle);
    if (trace->selection)
        subtitle = rt_format("%s. The timeline, functions, calls and traffic have only %s",
                             subtitle, trace->selection);
    char *title = rt_keep(rt_programs_spell(trace->run, trace->with_arguments));
    rt_page_set(page, "title", *title ? title : trace->path);
    rt_page_set(page, "subtitle", subtitle);
    add_alerts(page, trace, inputs->diff ? "The new trace" : "This trace");
    if (base)
        add_alerts(page, base, "The base trace");
    rt_page_fact(page, info->ranks == 1 ? "rank" : "ranks", rt_cell_count(info->ranks));
    if (trace->known_nodes) {
        rt_page_fact(page, info->nodes == 1 ? "node" : "nodes", rt_cell_count(info->nodes));
        rt_page_fact(page, info->complete ? "run time" : "run time on record",
                     rt_cell_duration(info->duration_ns));
        rt_length_qualify(trace->run, trace->reporter);
    }
}

static bool add_comparisons(const struct rt_report *report)
{
    if (report->inputs->scaling)
        rt_report_scaling(report);
    return !report->inputs->diff || rt_report_diff(report);
}

static bool add_sections(struct rt_report *report)
{
    if (!rt_report_story(report) || !add_comparisons(report) || !rt_report_findings(report))
        return false;
    /* Nothing later needs each process's waits, and the explorer is the peak of memory. */
    if (report->causes)
        rt_table_close(&report->causes->replay.sums);
    if (!rt_report_explorer(report))
        return false;
    return !report->times ||
           (rt_report_time(report) && rt_report_waits(report) && rt_report_steps(report) &&
            rt_report_regions(report) && rt_report_usage(report) && rt_report_energy(report) &&
            rt_report_links(report) && rt_report_binding(report));
}

double *rt_report_seconds(const struct rt_report *report, const rt_sum *ns)
{
    const struct rt_trace *trace = report->trace;
    double *values = rt_new(trace->info->ranks, sizeof *values);
    for (uint32_t rank = 0; rank < trace->info->ranks; rank++)
        values[rank] = ringtrace_run_rank(trace->run, (int32_t)rank) ? (double)ns[rank] / 1e9 : NAN;
    return values;
}

/* One replay serves the causes, the path, the waits, the efficiencies and the findings. */
static void add_waits(struct rt_report *report, struct rt_pass *pass)
{
    const struct rt_trace *trace = report->trace;
    if (trace->info->level != RINGTRACE_LEVEL_COUNTS)
        report->causes = rt_pass_try(pass, &rt_analysis_causes, trace);
    if (!report->causes || trace->info->level != RINGTRACE_LEVEL_TRACE)
        return;
    report->waits = rt_pass_add(pass, &rt_analysis_waits, trace);
    report->waits->only_totals = true;
    report->causes->lends_ideals = true;
    report->waits->lent = &report->causes->replay;
}

bool rt_report_fill(struct rt_page *page, const struct rt_report_inputs *inputs)
{
    struct rt_report report = {page, inputs, .part = inputs->trace};
    if (!inputs->trace) {
        rt_page_set(page, "title", "Comparison");
        rt_page_set(page, "subtitle", inputs->sides);
        if (inputs->base)
            add_alerts(page, inputs->base, "The base trace");
        return add_comparisons(&report);
    }
    const struct rt_trace unfiltered = rt_trace_whole(inputs->trace), *trace = &unfiltered;
    rt_nodes_keep(trace);
    struct rt_pass *pass = rt_pass_new();
    report.trace = trace;
    if (trace->info->ranks > 1)
        add_waits(&report, pass);
    report.times =
        report.waits ? rt_times_add_replayed(pass, trace) : rt_times_add(pass, trace, true);
    struct rt_trace whole = *trace;
    whole.abridged = false;
    report.energy = rt_pass_try(pass, &rt_analysis_energy, &whole);
    report.binding = rt_pass_try(pass, &rt_analysis_binding, &whole);
    whole.filter.region = "all";
    report.usage = rt_pass_try(pass, &rt_analysis_usage, &whole);
    report.links = rt_pass_try(pass, &rt_analysis_links, &whole);
    report.findings = rt_pass_add(pass, &rt_analysis_findings, trace);
    if (!rt_pass_run(pass) ||
        (report.waits && !(report.waiting = rt_answer_hold(report.waits, NULL, NULL))))
        return false;
    add_heading(page, inputs);
    return add_sections(&report);
}
