/* Compares base runs with new ones. Traces and baseline files both become facts, each a metric
 * within a scope, so they give the same verdicts. */
#ifndef RT_DIFF_H
#define RT_DIFF_H

#include "model/core/ask.h"
#include "model/diff/statistics.h"
#include "model/diff/stripes.h"
#include "model/runs/folder.h"

enum rt_metric_id {
#define RT_METRIC(id, ...) RT_METRIC_##id,
#include "model/diff/metrics.def"
#undef RT_METRIC
    RT_METRIC_COUNT
};

extern const struct rt_metric {
    const char *name;
    const char *groups; /* Other words that select it in rules. */
    enum {
        RT_ROLE_TESTED,  /* Statistically. A run without the fact says nothing of it. */
        RT_ROLE_EXACT,   /* A run without the fact counts as 0. */
        RT_ROLE_EXPLAINS /* It gets no verdict. */
    } role;
    enum rt_cell_type type; /* Of its values; REAL ones are microjoules, and shares millionths. */
} rt_metrics[RT_METRIC_COUNT];

enum rt_side {
    RT_BASE,
    RT_NEW
};

/* Its texts are from rt_diff_keep. */
struct rt_fact_key {
    const char *region; /* A number or a name, with those inside it; NULL for the whole run. */
    const char *name;   /* A call or function, receivers, what energy covers; or NULL. */
    int32_t rank;       /* The caller or sender, or RINGTRACE_NONE. */
    int32_t peer;       /* The receiver, a size bin if there is no rank, or RINGTRACE_NONE. */
    uint64_t metric;
};

struct rt_fact {
    struct rt_fact_key key;
    struct rt_figures sides[2];
};

/* See stripes.h. The key's `rank` is 1 for a cell, whose `peer` is then how far the receiver is
 * from the sender; and 0 for another fact of a rank. */
struct rt_pattern {
    struct rt_fact_key key;
    struct rt_stripes sides[2];
};

static inline bool rt_fact_has_pattern(const struct rt_fact_key *key)
{
    return key->rank >= 0 && rt_metrics[key->metric].role != RT_ROLE_TESTED;
}

/* A key without a rank stays as it is. */
static inline struct rt_fact_key rt_fact_pattern(struct rt_fact_key key)
{
    return key.rank < 0 ? key
                        : (struct rt_fact_key){key.region, key.name, key.peer >= 0,
                                               key.peer >= 0 ? key.peer - key.rank : 0, key.metric};
}

/* Frees a table of struct rt_pattern. */
void rt_patterns_close(struct rt_table *patterns);

enum rt_region_kind {
    RT_REGIONS_NUMBERED = 1,
    RT_REGIONS_NAMED = 2
};

/* One side's runs of one launch. */
struct rt_repeats {
    size_t runs;
    size_t incomplete_runs; /* Those that failed, are empty, or lack calls. */
    uint32_t ranks;
    uint64_t recorded;     /* A bit for each metric that every run could have had. */
    unsigned region_kinds; /* Those that any run has. */
    const char *level;     /* "trace", "profile", "counts", "monitoring" or "mixed". */
};

/* A job script may launch several programs. Each is compared with the one in its place on the other
 * side. */
struct rt_launch {
    struct rt_table facts; /* All that have no pattern. */
    struct rt_table patterns;
    struct rt_repeats sides[2];
};

#define RT_VERDICTS "worse|changed|better|inconclusive|same"

struct rt_diff {
    struct rt_trace query; /* Has no run: only a reporter, a region and regions' names. */
    bool allow_incomplete;
    bool asks_of_polls; /* Efficiencies are compared, and no run has yet been seen to poll. */
    bool replays; /* Runs are read for serialization and transfer too, which takes all events. */
    unsigned failing; /* A bit for each of RT_VERDICTS. */
    struct rt_rule {
        uint64_t metrics;   /* A bit for each. */
        const char *region; /* As the user typed it; NULL for every region, and the whole run. */
        const char *origin; /* For errors: "--ignore", or a file and line. */
        double threshold;   /* A share; NaN to ignore. */
    } * rules;
    size_t rule_count;
    struct rt_launch *launches;
    size_t launch_counts[2];
    struct rt_table seen; /* Fingerprints of runs. */
    void *texts;
    struct rt_table *paths; /* NULL unless rt_diff_keep_paths was called. */
    size_t sampled_runs[2]; /* That those are summed over. */
    rt_opener *open;        /* As in struct rt_folder_reader. */
};

/* With no runs yet, and the default rules; owned. */
struct rt_diff *rt_diff_new(const struct rt_trace *query, bool allow_incomplete);

/* A copy that is valid UTF-8, and belongs to the diff. Equal texts get one pointer, NULL too. */
const char *rt_diff_keep(struct rt_diff *diff, const char *text);

/* Adds one past the side's last, which may move the others. */
struct rt_launch *rt_diff_launch(struct rt_diff *diff, enum rt_side side, size_t index);

/* Reads a whole run, whatever the trace's filter. Fails if it cannot stand with the others. */
bool rt_diff_add_run(struct rt_diff *diff, enum rt_side side, size_t launch,
                     const struct rt_trace *trace);

/* Where the side's values of a fact go. */
struct rt_figures *rt_launch_figures(struct rt_launch *launch, enum rt_side side,
                                     const struct rt_fact_key *key);

/* The same for the facts of a pattern. */
struct rt_stripes *rt_launch_stripes(struct rt_launch *launch, enum rt_side side,
                                     const struct rt_fact_key *pattern);

/* Goes through all of a launch's facts. Zero is before the first. */
struct rt_fact_walk {
    struct rt_fact fact;
    uint32_t count; /* It stands for so many: itself, and the same of the following ranks. */
    size_t at;
    struct rt_overlap overlap;
};
bool rt_launch_next(const struct rt_launch *launch, struct rt_fact_walk *walk);

/* A run without the fact counts as 0. `fact` may be NULL. */
struct rt_range rt_launch_range(const struct rt_launch *launch, enum rt_side side,
                                const struct rt_fact *fact);

/* By metric, region, name, rank and peer; totals come before their parts. */
int rt_fact_compare(const struct rt_fact_key *left, const struct rt_fact_key *right);

/* Each takes one word of the option of its name, such as "time:solve=5%". */
typedef bool rt_rule_adder(struct rt_diff *diff, const char *origin, const char *word);
rt_rule_adder rt_diff_threshold, rt_diff_ignore, rt_diff_fail_on;

/* Takes an option's whole value. */
bool rt_diff_add_rules(struct rt_diff *diff, rt_rule_adder *add, const char *origin,
                       const char *list);

/* Fills an empty table as docs/analysis.md says. Two more columns are ABSENT: "fails", and "minor"
 * for a region's unchanged traffic. Clear the table in either case. */
bool rt_diff_tabulate(struct rt_diff *diff, struct ringtrace_table *table);

/* Has it sum the call trees of the runs that are added from now on. */
void rt_diff_keep_paths(struct rt_diff *diff);

/* Then adds two parts, whose times are means over each side's runs. "functions" has each one's time
 * on the rank with most, which a baseline has too. "paths" has the largest nodes of the two call
 * trees, for the mean rank, callers first. Either is left out unless both sides have it. */
void rt_diff_list_functions(const struct rt_diff *diff, struct ringtrace_table *table);

extern const struct rt_analysis rt_analysis_diff;

/* A value as people read it, such as "1.2 MiB", or "+1.2 MiB" with `sign`; "" if unknown. Owned. */
const char *rt_diff_spell(struct rt_cell value, bool sign);

#endif
