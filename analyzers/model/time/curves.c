#include "model/time/curves.h"

#include "model/sensors/energy.h"
#include "model/time/axis.h"

#include <math.h>

#define MOST_CURVES 8
#define NAME_SIZE 124

/* The sum of the series that have its name. NaN where there is no value. */
struct curve {
    struct {
        uint32_t panel;
        char name[NAME_SIZE];
    } key;
    double at[RT_STEPS];
};

/* One series, while its node is read. */
struct gathered {
    const struct ringtrace_series *key;
    double weighted[RT_STEPS];
    double weight[RT_STEPS];
};

struct panel {
    size_t count;
    struct curve first[MOST_CURVES];
    struct curve highest, mean, lowest;
    double terms[RT_STEPS];
};

struct curves {
    enum ringtrace_series_kind kind;
    struct rt_axis axis;
    struct rt_table *gathered;
    struct rt_table *open; /* The curves that are still being summed. */
    struct panel panels[RT_LEVELS];
    double visited[RT_STEPS];
};

static bool gather(const struct ringtrace_point *point, void *argument)
{
    struct curves *curves = argument;
    if (point->end_ns <= point->start_ns)
        return true;
    struct gathered *gathered = rt_table_get(curves->gathered, &point->series);
    double value = curves->kind == RINGTRACE_SERIES_USAGE
                       ? point->value
                       : point->value * 1e9 / (double)(point->end_ns - point->start_ns);
    rt_axis_paint(&curves->axis, gathered->weighted, point->start_ns, point->end_ns, value);
    rt_axis_paint(&curves->axis, gathered->weight, point->start_ns, point->end_ns, 1);
    return true;
}

static void add(struct curves *curves, const struct gathered *series, uint32_t panel,
                const char *name)
{
    struct curve wanted = {.key.panel = panel};
    snprintf(wanted.key.name, NAME_SIZE, "%s", name);
    bool is_new = !rt_table_find(curves->open, &wanted.key);
    struct curve *curve = rt_table_get(curves->open, &wanted.key);
    for (int step = 0; step < RT_STEPS; step++) {
        double before = is_new ? NAN : curve->at[step];
        double value =
            series->weight[step] > 0 ? series->weighted[step] / series->weight[step] : NAN;
        curve->at[step] = isnan(before) ? value : isnan(value) ? before : before + value;
    }
}

static void place(struct curves *curves, const struct rt_node *node,
                  const struct gathered *gathered)
{
    RT_SCOPE;
    const struct ringtrace_series *series = gathered->key;
    const char *device = rt_format("%s %s", node->name, series->device);
    if (curves->kind == RINGTRACE_SERIES_ENERGY) {
        if (series->in_total)
            add(curves, gathered, 0, "total");
        add(curves, gathered, !series->in_total, rt_energy_domain_kind(series).text);
    } else if (curves->kind == RINGTRACE_SERIES_LINK) {
        if (series->in_total && rt_text_among("tx_bytes|rx_bytes", series->metric))
            add(curves, gathered, *series->metric == 'r', device);
    } else if (rt_level_of(series)) {
        add(curves, gathered, (uint32_t)(rt_level_of(series) - rt_levels),
            series->process          ? rt_format("rank %d", series->process->rank)
            : *series->device == 'g' ? device
                                     : node->name);
    }
}

static void finish_curves(struct curves *curves)
{
    RT_EACH_ENTRY (struct curve, curve, curves->open) {
        struct panel *panel = &curves->panels[curve->key.panel];
        if (panel->count < MOST_CURVES)
            panel->first[panel->count] = *curve;
        for (int step = 0; step < RT_STEPS; step++) {
            double value = curve->at[step], *mean = &panel->mean.at[step];
            panel->highest.at[step] = panel->count ? fmax(panel->highest.at[step], value) : value;
            panel->lowest.at[step] = panel->count ? fmin(panel->lowest.at[step], value) : value;
            panel->terms[step] += !isnan(value);
            *mean = !panel->terms[step]       ? NAN
                    : isnan(value)            ? *mean
                    : panel->terms[step] == 1 ? value
                                              : *mean + (value - *mean) / panel->terms[step];
        }
        panel->count++;
    }
    rt_table_clear(curves->open);
}

static bool read_nodes(const struct rt_trace *trace, struct curves *curves)
{
    struct rt_words problems = {0};
    struct rt_node *node = rt_nodes_new(trace);
    while (rt_nodes_next(node)) {
        struct ringtrace_error error;
        rt_table_clear(curves->gathered);
        if (!rt_trace_check(
                trace,
                ringtrace_points_read_kind(node->samples, curves->kind, gather, curves, &error),
                &error))
            return false;
        rt_sensor_problems_collect(node, curves->kind, &problems);
        RT_EACH_SERIES (series, node, curves->kind) {
            const struct gathered *gathered = rt_table_find(curves->gathered, &series);
            if (gathered && rt_node_selects(node, series->process))
                place(curves, node, gathered);
        }
        /* Only the names of domains recur from node to node. */
        if (curves->kind != RINGTRACE_SERIES_ENERGY)
            finish_curves(curves);
    }
    finish_curves(curves);
    rt_sensor_problems_report(trace, &problems);
    return !node->failed;
}

static void list_panel(const struct curves *curves, const struct panel *panel,
                       const struct rt_level *about, bool hides, struct ringtrace_table *table)
{
    static const char *const summaries[] = {"highest", "mean", "lowest"};
    const struct curve *summary[] = {&panel->highest, &panel->mean, &panel->lowest};
    struct ringtrace_table *panels = table->parts[0], *names = table->parts[1];
    struct rt_cell number = rt_cell_integer((int64_t)panels->row_count + 1);
    bool many = panel->count > MOST_CURVES;
    size_t count = many ? RT_LENGTH(summary) : panel->count;
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        const struct curve *curve = many ? summary[i] : &panel->first[i];
        RT_ROW(names, rt_cell_text(many ? rt_format("%s of %zu", summaries[i], panel->count)
                                        : curve->key.name));
        for (int step = 0; step < RT_STEPS; step++) {
            double value = hides && !curves->visited[step] ? NAN : curve->at[step];
            most = fmax(most, value);
            RT_ROW(table, number, rt_cell_integer((int64_t)i + 1),
                   rt_axis_cell(&curves->axis, step + 0.5), rt_cell_real(value, NULL));
        }
    }
    RT_ROW(panels, rt_cell_text(about->title), rt_cell_text(about->unit), rt_cell_count(count),
           rt_cell_real(most, NULL));
}

static bool tabulate(struct rt_task *task, struct ringtrace_table *table)
{
    static const struct rt_column columns[] = {{"panel", NULL, RT_CELL_INTEGER},
                                               {"curve", NULL, RT_CELL_INTEGER},
                                               {"seconds", NULL, RT_CELL_INSTANT},
                                               {"value", NULL, RT_CELL_REAL}};
    static const struct rt_column of_panels[] = {{"title", NULL, RT_CELL_TEXT},
                                                 {"unit", NULL, RT_CELL_TEXT},
                                                 {"curves", NULL, RT_CELL_COUNT},
                                                 {"most", NULL, RT_CELL_REAL}};
    static const struct rt_level power[] = {
        {.title = "Power", "W"},
        {.title = "Domains outside the total, which they may overlap", "W"}};
    static const struct rt_level links[] = {{.title = "Sent", "bytes/s"},
                                            {.title = "Received", "bytes/s"}};
    static const struct rt_level *const about[] = {NULL, rt_levels, power, links};
    const struct rt_trace *trace = &task->trace;
    struct curves *curves = rt_new(1, sizeof *curves);
    curves->kind = (enum ringtrace_series_kind)(task->analysis - rt_analysis_curves);
    curves->axis = rt_axis_of(trace);
    curves->gathered = RT_TABLE_NEW(struct gathered);
    curves->open = RT_TABLE_NEW(struct curve);
    RT_ANSWER_COLUMNS(table, columns);
    RT_ANSWER_COLUMNS(rt_answer_add_part(table, "panels"), of_panels);
    rt_answer_columns(rt_answer_add_part(table, "curves"),
                      &(struct rt_column){"name", NULL, RT_CELL_TEXT}, 1);
    if (!rt_samples_check_filter(trace) ||
        !rt_axis_tabulate(trace, &curves->axis, curves->visited, table) ||
        !read_nodes(trace, curves))
        return false;
    for (size_t i = 0; i < RT_LEVELS; i++)
        if (curves->panels[i].count)
            list_panel(curves, &curves->panels[i], &about[curves->kind][i], rt_trace_region(trace),
                       table);
    return true;
}

const struct rt_analysis rt_analysis_curves[] = {
    [RINGTRACE_SERIES_USAGE] = {.tabulate = tabulate},
    [RINGTRACE_SERIES_ENERGY] = {.tabulate = tabulate},
    [RINGTRACE_SERIES_LINK] = {.tabulate = tabulate},
};
