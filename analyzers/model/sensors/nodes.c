#include "model/sensors/nodes.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MOST_PROBLEMS 8
#define MOST_PROCESSES_KEPT 65536 /* Their samples take about 3 KB each. */

static _Thread_local struct kept {
    const struct ringtrace_run *run;
    uint32_t count;
    struct ringtrace_samples *by_node[];
} * kept;

static bool has_regions(const struct ringtrace_samples *samples)
{
    RT_EACH_OF (series, ringtrace_samples_series, samples)
        if (series->figure_count > 1 &&
            strcmp(series->figures[series->figure_count - 1].region, "0"))
            return true;
    return false;
}

bool rt_node_selects(const struct rt_node *node, const struct ringtrace_process *process)
{
    return !process || rt_trace_selects(node->trace, process->rank);
}

static void close_kept(void *argument)
{
    while (kept->count)
        ringtrace_samples_close(kept->by_node[--kept->count]);
    kept = NULL;
    free(argument);
}

void rt_nodes_keep(const struct rt_trace *trace)
{
    if (kept || trace->info->processes > MOST_PROCESSES_KEPT)
        return;
    kept = rt_allocate(1, sizeof *kept + trace->info->nodes * sizeof(void *));
    kept->run = trace->run;
    kept->count = trace->info->nodes;
    rt_own(kept, close_kept);
}

static void close_samples(void *argument)
{
    struct rt_node *node = argument;
    if (!node->is_kept)
        ringtrace_samples_close(node->samples);
    node->samples = NULL;
}

struct rt_node *rt_nodes_new(const struct rt_trace *trace)
{
    struct rt_node *node = rt_new(1, sizeof *node);
    *node = (struct rt_node){trace, .pending = rt_new(trace->info->nodes, sizeof(bool))};
    RT_EACH_SELECTED (process, trace)
        node->pending[process->node] = true;
    return rt_own(node, close_samples);
}

bool rt_nodes_next(struct rt_node *node)
{
    const struct rt_trace *trace = node->trace;
    close_samples(node);
    while (node->index < trace->info->nodes && !node->pending[node->index])
        node->index++;
    rt_trace_progress(trace, "Reading samples", (double)node->index / trace->info->nodes);
    if (node->failed || node->index == trace->info->nodes)
        return false;
    struct ringtrace_error error;
    node->pending[node->index] = false;
    node->name = ringtrace_run_node(trace->run, node->index);
    node->is_kept = kept && kept->run == trace->run;
    struct ringtrace_samples **samples =
        node->is_kept ? &kept->by_node[node->index] : &node->samples;
    node->failed =
        !*samples &&
        !rt_trace_check(trace, ringtrace_samples_open(trace->run, node->index, samples, &error),
                        &error);
    node->samples = *samples;
    node->has_regions = !node->failed && has_regions(node->samples);
    return !node->failed;
}

const char *rt_samples_region(const struct rt_trace *trace)
{
    const char *region = trace->filter.region;
    if (trace->filter.phase || trace->filter.windowed)
        return NULL;
    if (region && !region[strspn(region, "0123456789")])
        while (region[0] == '0' && region[1])
            region++;
    return region ? region : "all";
}

bool rt_node_shows(const struct rt_node *node, const char *region)
{
    if (node->trace->filter.region)
        return strcmp(region, rt_samples_region(node->trace)) == 0;
    return node->has_regions || strcmp(region, "0") != 0;
}

void rt_node_regions(const struct rt_node *node, enum ringtrace_series_kind kind,
                     struct rt_words *regions)
{
    RT_EACH_SERIES (series, node, kind)
        for (size_t i = 0; i < series->figure_count; i++)
            if (rt_node_shows(node, series->figures[i].region))
                rt_words_add(regions, series->figures[i].region);
}

const struct ringtrace_figure *rt_figure_find(const struct ringtrace_series *series,
                                              const char *region)
{
    return series->figures->samples ? ringtrace_series_figure(series, region) : series->figures;
}

struct rt_cell rt_series_cell(const struct ringtrace_series *series, double value)
{
    bool is_bytes = strcmp(series->unit, "bytes") == 0 && fabs(value) < 0x1p63;
    const char *symbol = strcmp(series->unit, "percent") == 0 ? "%"
                         : strcmp(series->unit, "watts") == 0 ? "W"
                                                              : NULL;
    return is_bytes ? rt_cell_rounded(RT_CELL_BYTES, value) : rt_cell_real(value, symbol);
}

const struct rt_level rt_levels[RT_LEVELS] = {
    {"process", "cpu", "Process CPU (100% is one core)", "%"},
    {"process", "rss", "Process resident memory", "bytes"},
    {"node", "cpu", "Node CPU (100% is all cores)", "%"},
    {"node", "memory_used", "Node memory in use", "bytes"},
    {"gpu", "busy", "GPU busy", "%"},
    {"gpu", "memory_used", "GPU memory in use", "bytes"},
};

const struct rt_level *rt_level_of(const struct ringtrace_series *series)
{
    RT_EACH_IN (const struct rt_level, level, rt_levels, RT_LEVELS)
        if (!strncmp(series->device, level->device, strlen(level->device)) &&
            !strcmp(series->metric, level->metric))
            return level;
    return NULL;
}

static bool stop_at_once(const struct ringtrace_total *total, unsigned worker, void *argument)
{
    (void)total, (void)worker, (void)argument;
    return false;
}

bool rt_samples_check_filter(const struct rt_trace *trace)
{
    if (!rt_trace_require_calls(trace))
        return false;
    if (trace->filter.phase)
        return rt_trace_fail(trace, "samples are kept by region, not by phase: leave out --phase");
    struct ringtrace_error error;
    return !rt_trace_region(trace) ||
           rt_trace_check_visit(
               trace, ringtrace_totals_read(trace->run, &trace->filter, stop_at_once, NULL, &error),
               &error);
}

const char *rt_samples_region_label(const struct rt_trace *trace, const char *region)
{
    for (size_t i = 0; i < trace->region_name_count; i++) {
        const struct ringtrace_region_name *named = &trace->region_names[i];
        if (strcmp(rt_spell_integer(named->region).text, region) == 0)
            return named->name;
    }
    return region;
}

RT_PRINTF(2) static void add_problem(struct rt_words *problems, const char *format, ...)
{
    char text[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    if (problems->count <= MOST_PROBLEMS)
        rt_words_add(problems, text);
}

void rt_sensor_problems_collect(const struct rt_node *node, enum ringtrace_series_kind kind,
                                struct rt_words *problems)
{
    bool sampled = false;
    RT_EACH_OF (series, ringtrace_samples_series, node->samples) {
        sampled |= !series->process;
        if (series->kind == kind && series->problem)
            add_problem(problems, "%s %s is %s: %s", series->device, series->metric,
                        series->figures->samples ? "partly unknown" : "unavailable",
                        series->problem);
    }
    const char *of_regions = ringtrace_samples_property(node->samples, "samplers.regions");
    const char *scope = ringtrace_samples_property(node->samples, "setting.samplers");
    const char *why = ringtrace_samples_property(node->samples, "samplers.node");
    if (of_regions)
        add_problem(problems, "%s", of_regions);
    if (!sampled && scope && strcmp(scope, "all") != 0)
        add_problem(problems, "nodes were not sampled, since the setting samplers was %s", scope);
    else if (!sampled)
        add_problem(problems, "a node was not sampled: %s",
                    why ? why : "the process that read it left no samples");
}

void rt_sensor_problems_report(const struct rt_trace *trace, const struct rt_words *problems)
{
    for (size_t i = 0; i < problems->count; i++)
        rt_trace_warn(trace, "%s",
                      i < MOST_PROBLEMS ? problems->list[i]
                                        : "more is missing: CSV and JSON say why");
}
