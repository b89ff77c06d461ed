/* A run's samples, node by node. */
#ifndef RT_SENSORS_NODES_H
#define RT_SENSORS_NODES_H

#include "base/text.h"
#include "model/core/pass.h"

#include <ringtrace/samples.h>

struct rt_node {
    const struct rt_trace *trace;
    struct ringtrace_samples *samples;
    uint32_t index;
    const char *name;
    bool has_regions; /* Else region 0 only repeats the whole run. */
    bool failed;
    bool is_kept;
    bool *pending; /* By node. */
};

/* For the nodes that hold a rank of --ranks; owned:
 *     struct rt_node *node = rt_nodes_new(trace);
 *     while (rt_nodes_next(node)) ...
 *     return !node->failed; */
struct rt_node *rt_nodes_new(const struct rt_trace *trace);
bool rt_nodes_next(struct rt_node *node);

/* For a caller with many questions: until the scope ends, this thread's loops open each node only
 * once, unless the run is too large for that. */
void rt_nodes_keep(const struct rt_trace *trace);

/* Loops over a node's series of one kind. */
#define RT_EACH_SERIES(series, node, wanted)                       \
    RT_EACH_OF (series, ringtrace_samples_series, (node)->samples) \
        if ((series)->kind == (wanted))

/* False for a process that --ranks leaves out. */
bool rt_node_selects(const struct rt_node *node, const struct ringtrace_process *process);

/* Whether a region's figures belong in an answer, given --region. */
bool rt_node_shows(const struct rt_node *node, const char *region);

/* A series's figure for a region; an unknown one if its sensor never worked; else NULL. */
const struct ringtrace_figure *rt_figure_find(const struct ringtrace_series *series,
                                              const char *region);

/* A value of a series, in bytes if that is its unit. */
struct rt_cell rt_series_cell(const struct ringtrace_series *series, double value);

/* The levels that overviews show. */
#define RT_LEVELS 6
extern const struct rt_level {
    const char *device; /* Or the start of it. */
    const char *metric;
    const char *title;
    const char *unit;
} rt_levels[RT_LEVELS];

/* Which of them a series is, or NULL. */
const struct rt_level *rt_level_of(const struct ringtrace_series *series);

/* Refuses --phase, and a --region that the run does not have. */
bool rt_samples_check_filter(const struct rt_trace *trace);

/* What the trace's filter comes to: a region or "all". NULL if figures cannot answer for it. */
const char *rt_samples_region(const struct rt_trace *trace);

/* A figure's region, by its name from --region-names if it has one. */
const char *rt_samples_region_label(const struct rt_trace *trace, const char *region);

/* Adds the regions that belong in an answer, and for which the node has figures of this kind. */
void rt_node_regions(const struct rt_node *node, enum ringtrace_series_kind kind,
                     struct rt_words *regions);

/* Collects the reasons why figures of one kind are missing, to say each once for all nodes. */
void rt_sensor_problems_collect(const struct rt_node *node, enum ringtrace_series_kind kind,
                                struct rt_words *problems);

void rt_sensor_problems_report(const struct rt_trace *trace, const struct rt_words *problems);

#endif
