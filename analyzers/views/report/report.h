/* The report of a run, and of its comparison with others. Whatever fails has printed its error. */
#ifndef RT_REPORT_H
#define RT_REPORT_H

#include "model/analyses/findings.h"
#include "model/analyses/times.h"
#include "model/analyses/waits.h"
#include "model/core/ask.h"
#include "model/diff/diff.h"
#include "views/report/page.h"

/* Any member may be NULL, but not both of the first two. */
struct rt_report_inputs {
    const struct rt_trace
        *trace;                  /* Its ranks and window narrow the views that a reader explores. */
    struct rt_diff *diff;        /* With both sides read. */
    const char *sides;           /* What those are, in words. */
    const struct rt_trace *base; /* One run of the base. */
    const struct ringtrace_table *scaling;
    const char *scaling_verdict;
    bool with_source;
};

/* Fills an empty page. */
bool rt_report_fill(struct rt_page *page, const struct rt_report_inputs *inputs);

/* The rest is for this folder. */

/* The tasks share one pass. Those that the trace cannot serve are NULL. */
struct rt_report {
    struct rt_page *page;
    const struct rt_report_inputs *inputs;
    const struct rt_trace *trace; /* The whole run, */
    const struct rt_trace *part;  /* and what was selected of it. */
    struct rt_waits *waits;
    const struct ringtrace_table *waiting; /* Holds its notes. */
    struct rt_causes *causes;
    struct rt_findings_task *findings;
    const struct ringtrace_table *diagnosis; /* Its table, once its section has been added. */
    const struct rt_times *times;
    struct rt_task *usage, *energy, *links, *binding;
};

/* Seconds for each rank, as from rt_rank_values, of the waits' `waited_ns` or `caused_ns`. */
double *rt_report_seconds(const struct rt_report *report, const rt_sum *ns);

/* Each adds its sections, or says in them why it cannot. */
bool rt_report_story(const struct rt_report *report);
bool rt_report_diff(const struct rt_report *report);
void rt_report_scaling(const struct rt_report *report);
bool rt_report_findings(struct rt_report *report);
bool rt_report_explorer(const struct rt_report *report);
bool rt_report_time(const struct rt_report *report);
bool rt_report_waits(const struct rt_report *report);
bool rt_report_steps(const struct rt_report *report);
bool rt_report_regions(const struct rt_report *report);
bool rt_report_usage(const struct rt_report *report);
bool rt_report_energy(const struct rt_report *report);
bool rt_report_links(const struct rt_report *report);
bool rt_report_binding(const struct rt_report *report);

#endif
