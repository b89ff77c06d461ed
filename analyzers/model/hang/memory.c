#include "model/hang/memory.h"

#include "common/endings.h"
#include "model/core/errands.h"

#include <inttypes.h>
#include <math.h>
#include <ringtrace/samples.h>
#include <stdio.h>

/* Less than all, since the last saved sample may be a second old. */
#define NEAR_LIMIT 0.85
#define NEAR_NODE 0.95

struct limits {
    uint64_t cgroup_bytes, cgroup, address_bytes;
};

static struct limits limits_of(const struct ringtrace_process *process)
{
    struct limits limits = {0};
    const char *text = ringtrace_process_property(process, RT_KEY_MEMORY_LIMITS);
    if (text)
        sscanf(text, "%19" SCNu64 " %19" SCNu64 " %19" SCNu64, &limits.cgroup_bytes, &limits.cgroup,
               &limits.address_bytes);
    return limits;
}

static double bytes_of(double value)
{
    return value > 0 && value < 0x1p60 ? value : 0;
}

static double latest(const struct ringtrace_samples *samples,
                     const struct ringtrace_process *process, const char *metric)
{
    const struct ringtrace_series *series =
        ringtrace_samples_find(samples, process, "process", metric);
    return series ? bytes_of(series->latest) : 0;
}

static const char *spell_share(double used, double limit)
{
    return rt_format("%s of %s", rt_spell_bytes((uint64_t)used).text,
                     rt_spell_bytes((uint64_t)limit).text);
}

static const char *spell_process(const struct ringtrace_samples *samples,
                                 const struct ringtrace_process *process)
{
    struct limits limits = limits_of(process);
    double addresses = latest(samples, process, "virtual"), resident = 0;
    if (limits.address_bytes && addresses >= NEAR_LIMIT * (double)limits.address_bytes)
        return rt_format("rank %d had used %s that `ulimit -v` allows", process->rank,
                         spell_share(addresses, (double)limits.address_bytes));
    if (!limits.cgroup_bytes)
        return NULL;
    RT_EACH_OF (other, ringtrace_samples_process, samples)
        if (limits_of(other).cgroup == limits.cgroup)
            resident += latest(samples, other, "rss");
    return resident >= NEAR_LIMIT * (double)limits.cgroup_bytes
               ? rt_format("the ranks of a cgroup on %s had used %s that it allows", process->host,
                           spell_share(resident, (double)limits.cgroup_bytes))
               : NULL;
}

static const char *spell_node(const struct ringtrace_samples *samples, const char *host)
{
    const struct ringtrace_series *used =
        ringtrace_samples_find(samples, NULL, "node", "memory_used");
    const struct ringtrace_series *spare =
        ringtrace_samples_find(samples, NULL, "node", "memory_available");
    double most = used ? bytes_of(used->figures->max) : 0;
    double total = spare && !isnan(spare->figures->min) ? most + bytes_of(spare->figures->min) : 0;
    return total && most >= NEAR_NODE * total
               ? rt_format("at its fullest, %s had used %s", host, spell_share(most, total))
               : NULL;
}

/* Of one process, or of any on the node if that is NULL. */
static const char *spell_shortage(const struct ringtrace_run *run, uint32_t node,
                                  const struct ringtrace_process *process)
{
    struct ringtrace_samples *samples;
    if (ringtrace_samples_open(run, node, &samples, &(struct ringtrace_error){0}))
        return NULL;
    const char *text = NULL;
    RT_EACH_OF (each, ringtrace_samples_process, samples)
        if (!text && (!process || each == process))
            text = spell_process(samples, each);
    text = text ? text : spell_node(samples, ringtrace_run_node(run, node));
    ringtrace_samples_close(samples);
    return text;
}

enum finding {
    UNSEEN,
    ENOUGH,
    SHORT
};

struct survey {
    const struct rt_trace *trace;
    uint8_t *findings; /* By node. */
    uint32_t node;
};

static bool judge_node(void *argument)
{
    const struct survey *survey = argument;
    survey->findings[survey->node] =
        spell_shortage(survey->trace->run, survey->node, NULL) ? SHORT : ENOUGH;
    return true;
}

/* A part has only those nodes of which it has all processes. */
static bool survey_node(size_t node, unsigned worker, void *argument, struct ringtrace_error *error)
{
    (void)worker, (void)error;
    struct survey survey = *(const struct survey *)argument;
    survey.node = (uint32_t)node;
    return survey.findings[node] || !ringtrace_run_node(survey.trace->run, node) ||
           rt_guard(judge_node, &survey) == RT_GUARD_TRUE;
}

static void survey_nodes(struct survey *survey)
{
    if (ringtrace_tasks_run(survey->trace->run, NULL, survey->trace->info->nodes, survey_node,
                            survey, &(struct ringtrace_error){0}))
        rt_must(NULL);
}

bool rt_errand_shortage(const struct rt_trace *part, struct rt_message *question,
                        struct rt_message *answer)
{
    (void)question;
    struct survey survey = {part, .findings = rt_new(part->info->nodes, 1)};
    survey_nodes(&survey);
    rt_message_put(answer, survey.findings, part->info->nodes);
    return true;
}

static bool take_findings(struct rt_message *answer, void *argument)
{
    const struct survey *survey = argument;
    const uint8_t *findings = rt_message_get(answer, survey->trace->info->nodes);
    for (uint32_t node = 0; node < survey->trace->info->nodes; node++)
        survey->findings[node] |= findings[node];
    return true;
}

const char *rt_memory_spell_shortage(const struct rt_trace *trace,
                                     const struct ringtrace_process *process)
{
    if (process)
        return spell_shortage(trace->run, process->node, process);
    struct survey survey = {trace, .findings = rt_new(trace->info->nodes, 1)};
    if (rt_errand_can_run(trace) &&
        !rt_errand_run(trace, RT_ERRAND_SHORTAGE, NULL, 0, take_findings, &survey))
        return NULL;
    survey_nodes(&survey);
    const uint8_t *first = memchr(survey.findings, SHORT, trace->info->nodes);
    return first ? spell_shortage(trace->run, (uint32_t)(first - survey.findings), NULL) : NULL;
}
