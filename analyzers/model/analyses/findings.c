#include "model/analyses/findings.h"

#include "model/check/misuse.h"
#include "model/findings/faults.h"

#include <string.h>

/* Mapping more ranks would no longer be quick. */
#define MOST_RANKS_PLACED 8192

/* Those from all events, if the pass has them anyway. */
static struct rt_causes *find_causes(struct rt_pass *pass, const struct rt_trace *trace)
{
    for (size_t i = 0; i < pass->count; i++)
        if (pass->tasks[i]->analysis == &rt_analysis_causes && !pass->failed)
            return (struct rt_causes *)pass->tasks[i];
    return rt_pass_add(pass, &rt_analysis_quick_causes, trace);
}

static bool start(struct rt_task *task, struct rt_pass *pass)
{
    struct rt_findings_task *findings = (struct rt_findings_task *)task;
    const struct rt_trace *trace = findings->evidence.trace = &task->trace;
    const struct ringtrace_run_info *info = trace->info;
    /* The rules weigh each rank's whole run against the others'. */
    if (rt_trace_is_cut(trace) || trace->filter.ranks || !trace->has_calls)
        return true;
    if (info->level == RINGTRACE_LEVEL_COUNTS) {
        findings->times = rt_times_add(pass, trace, false);
    } else {
        findings->causes = find_causes(pass, trace);
        findings->causes->lends_ideals = true;
        findings->times = findings->causes->times;
        findings->profile = findings->causes->profile;
    }
    findings->misuse = rt_pass_add(pass, &rt_analysis_misuse, trace);
    findings->piles = rt_pass_add(pass, &rt_analysis_piles, trace);
    findings->stats = rt_pass_add(pass, &rt_analysis_call_stats, trace);
    struct rt_matrix_query query = {.classes = RT_CLASS_P2P | RT_CLASS_RMA | RT_CLASS_DIRECT};
    if (info->complete && info->nodes > 1 && info->ranks <= MOST_RANKS_PLACED)
        findings->evidence.matrix = rt_matrix_add(pass, trace, &query);
    return true;
}

static bool judge(struct rt_verdict *verdict)
{
    const struct rt_evidence *evidence = verdict->evidence;
    bool can_wait = evidence->timed && evidence->count > 1;
    size_t causes = evidence->timed ? evidence->causes->count : 0;
    verdict->left = rt_new(causes, sizeof *verdict->left);
    for (size_t i = 0; i < causes; i++)
        verdict->left[i] = 1;
    rt_judge_cores(verdict);
    if (evidence->timed)
        rt_judge_files(verdict);
    if (can_wait)
        rt_judge_lateness(verdict);
    rt_judge_messages(verdict);
    if (can_wait)
        rt_judge_waiting(verdict);
    if (!rt_judge_placement(verdict))
        return false;
    rt_judge_idle_threads(verdict);
    rt_judge_binding(verdict);
    return !*evidence->failed;
}

static int compare_findings(const void *a, const void *b)
{
    const struct rt_finding *left = a, *right = b;
    return RT_ORDER(RT_COMPARE(fmax(right->saving_ns, 0), fmax(left->saving_ns, 0)),
                    strcmp(left->text, right->text));
}

static bool tabulate(struct rt_task *task, struct ringtrace_table *table)
{
    static const struct rt_column columns[] = {
        {"kind", NULL, RT_CELL_TEXT},           {"seconds", NULL, RT_CELL_DURATION},
        {"text", NULL, RT_CELL_TEXT},           {"command", NULL, RT_CELL_TEXT},
        {"of_seconds", NULL, RT_CELL_DURATION}, {"rank", NULL, RT_CELL_INTEGER},
        {"function", NULL, RT_CELL_TEXT},       {"file", NULL, RT_CELL_TEXT},
        {"line", NULL, RT_CELL_INTEGER},        {"from_seconds", NULL, RT_CELL_INSTANT},
        {"to_seconds", NULL, RT_CELL_INSTANT},
    };
    struct rt_findings_task *findings = (struct rt_findings_task *)task;
    struct rt_evidence *evidence = &findings->evidence;
    struct rt_verdict verdict = {.evidence = evidence};
    RT_ANSWER_COLUMNS(table, columns);
    if (!findings->stats || !findings->times->whole.count)
        return true;
    rt_judge_faults(&verdict, findings->misuse, findings->piles);
    size_t faults = verdict.count; /* They stay first. */
    if ((!evidence->resources.shares &&
         !rt_resources_read(&task->trace, true, &evidence->resources)) ||
        !rt_evidence_gather(evidence, findings->times, findings->stats, findings->causes) ||
        !judge(&verdict))
        return false;
    RT_SORT(verdict.findings + faults, verdict.count - faults, compare_findings);
    for (size_t i = 0; i < verdict.count; i++) {
        const struct rt_finding *found = &verdict.findings[i];
        bool saves = !isnan(found->saving_ns), seen = found->moment.to_ns > found->moment.from_ns;
        RT_ROW(table, rt_cell_text(found->kind),
               saves ? rt_cell_duration((rt_sum)found->saving_ns) : rt_cell_unknown(),
               rt_cell_text(found->text), rt_cell_text(found->command),
               rt_cell_if(saves, rt_cell_duration((rt_sum)evidence->span_ns)),
               rt_cell_rank(found->process ? found->process->rank : RINGTRACE_NONE),
               rt_cell_text(found->place.function), rt_cell_text(found->place.file),
               rt_cell_if(found->place.line, rt_cell_integer(found->place.line)),
               rt_cell_if(seen, rt_cell_instant(found->moment.from_ns)),
               rt_cell_if(seen, rt_cell_instant(found->moment.to_ns)));
    }
    return true;
}

const struct rt_analysis rt_analysis_findings = {
    .name = "findings",
    .accepts = RT_ACCEPTS_PROF,
    .size = sizeof(struct rt_findings_task),
    .start = start,
    .tabulate = tabulate,
};
