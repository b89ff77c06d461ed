#include "base/text.h"
#include "model/diff/comparison.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

const struct rt_metric rt_metrics[RT_METRIC_COUNT] = {
#define RT_METRIC(id, name, groups, role, type) {name, groups, RT_ROLE_##role, RT_CELL_##type},
#include "model/diff/metrics.def"
};

_Static_assert(RT_METRIC_COUNT <= 64, "sets of metrics are uint64_t");

void rt_patterns_close(struct rt_table *patterns)
{
    RT_EACH_ENTRY (struct rt_pattern, pattern, patterns) {
        free(pattern->sides[RT_BASE].items);
        free(pattern->sides[RT_NEW].items);
    }
    rt_table_close(patterns);
}

static void close_diff(void *object)
{
    struct rt_diff *diff = object;
    for (size_t i = 0; i < RT_LARGER(diff->launch_counts[0], diff->launch_counts[1]); i++) {
        struct rt_table *facts = &diff->launches[i].facts;
        for (size_t at = 0; at < 2 * facts->count; at++)
            free(((struct rt_fact *)rt_table_at(facts, at / 2))->sides[at % 2].values);
        rt_table_close(facts);
        rt_patterns_close(&diff->launches[i].patterns);
    }
    free(diff->launches);
    rt_table_close(&diff->seen);
    tdestroy(diff->texts, free);
}

struct rt_diff *rt_diff_new(const struct rt_trace *query, bool allow_incomplete)
{
    struct rt_diff *diff = rt_own(rt_new(1, sizeof *diff), close_diff);
    *diff = (struct rt_diff){
        *query, allow_incomplete, .failing = 1U << RT_DIFF_WORSE | 1U << RT_DIFF_CHANGED,
        .seen = {.key_size = sizeof(uint64_t), .entry_size = sizeof(uint64_t)}};
    return diff;
}

static int compare_texts(const void *left, const void *right)
{
    return left && right ? strcmp(left, right) : !!left - !!right;
}

const char *rt_diff_keep(struct rt_diff *diff, const char *text)
{
    char *copy = text ? rt_text_valid(text) : NULL;
    const char *kept = *(const char **)rt_must(tsearch(copy, &diff->texts, compare_texts));
    if (kept != copy)
        free(copy);
    return kept;
}

struct rt_launch *rt_diff_launch(struct rt_diff *diff, enum rt_side side, size_t index)
{
    size_t count = RT_LARGER(diff->launch_counts[0], diff->launch_counts[1]);
    if (index == count)
        RT_APPEND(diff->launches, count,
                  (struct rt_launch){.facts = RT_TABLE_OF(struct rt_fact),
                                     .patterns = RT_TABLE_OF(struct rt_pattern)});
    diff->launch_counts[side] += index == diff->launch_counts[side];
    return &diff->launches[index];
}

struct rt_figures *rt_launch_figures(struct rt_launch *launch, enum rt_side side,
                                     const struct rt_fact_key *key)
{
    launch->sides[side].region_kinds |= rt_region_kind_of(key->region);
    return &((struct rt_fact *)rt_table_get(&launch->facts, key))->sides[side];
}

struct rt_stripes *rt_launch_stripes(struct rt_launch *launch, enum rt_side side,
                                     const struct rt_fact_key *pattern)
{
    launch->sides[side].region_kinds |= rt_region_kind_of(pattern->region);
    return &((struct rt_pattern *)rt_table_get(&launch->patterns, pattern))->sides[side];
}

static struct rt_figures figures_of(const struct rt_stripe *stripe)
{
    return stripe ? (struct rt_figures){stripe->min, stripe->max, stripe->sum, stripe->runs, NULL}
                  : (struct rt_figures){0};
}

bool rt_launch_next(const struct rt_launch *launch, struct rt_fact_walk *walk)
{
    size_t plain = launch->facts.count;
    if (walk->at < plain) {
        walk->fact = *(const struct rt_fact *)rt_table_at(&launch->facts, walk->at++);
        walk->count = 1;
        return true;
    }
    for (struct rt_overlap *ranks = &walk->overlap; walk->at < plain + launch->patterns.count;
         walk->at++, *ranks = (struct rt_overlap){0}) {
        const struct rt_pattern *pattern = rt_table_at(&launch->patterns, walk->at - plain);
        if (!rt_overlap_next(pattern->sides, ranks))
            continue;
        walk->fact = (struct rt_fact){
            pattern->key, {figures_of(ranks->of[RT_BASE]), figures_of(ranks->of[RT_NEW])}};
        walk->fact.key.rank = ranks->first;
        walk->fact.key.peer = pattern->key.rank ? ranks->first + pattern->key.peer : RINGTRACE_NONE;
        walk->count = ranks->count;
        return true;
    }
    return false;
}

struct rt_range rt_launch_range(const struct rt_launch *launch, enum rt_side side,
                                const struct rt_fact *fact)
{
    struct rt_figures figures = fact ? fact->sides[side] : (struct rt_figures){0};
    size_t runs = RT_LARGER(launch->sides[side].runs, 1);
    if (figures.runs < runs)
        rt_figures_add(&figures, 0, false);
    return (struct rt_range){figures.min, figures.sum / (rt_sum)runs, figures.max, runs, NULL};
}

double rt_launch_mean(const struct rt_launch *launch, enum rt_side side, struct rt_fact_key key)
{
    if (!rt_fact_has_pattern(&key))
        return (double)rt_launch_range(launch, side, rt_table_find(&launch->facts, &key)).mean;
    struct rt_fact fact = {.key = rt_fact_pattern(key)};
    const struct rt_pattern *pattern = rt_table_find(&launch->patterns, &fact.key);
    if (pattern)
        fact.sides[side] = figures_of(rt_stripes_find(&pattern->sides[side], key.rank));
    return (double)rt_launch_range(launch, side, &fact).mean;
}

bool rt_fact_is_total(const struct rt_fact_key *key)
{
    return key->metric == RT_METRIC_ENERGY || (!key->name && key->rank < 0 && key->peer < 0);
}

int rt_fact_compare(const struct rt_fact_key *left, const struct rt_fact_key *right)
{
    if (left->metric != right->metric)
        return RT_COMPARE(left->metric, right->metric);
    if (left->region != right->region)
        return left->region && right->region ? strverscmp(left->region, right->region)
                                             : compare_texts(left->region, right->region);
    if (left->name != right->name)
        return compare_texts(left->name, right->name);
    return left->rank != right->rank ? RT_COMPARE(left->rank, right->rank)
                                     : RT_COMPARE(left->peer, right->peer);
}

unsigned rt_region_kind_of(const char *region)
{
    if (!region)
        return 0;
    return *region && !region[strspn(region, "0123456789")] ? RT_REGIONS_NUMBERED
                                                            : RT_REGIONS_NAMED;
}

bool rt_region_is_within(const char *inner, const char *outer)
{
    if (!inner || !outer)
        return !outer;
    size_t length = strlen(outer);
    return strncmp(inner, outer, length) == 0 && (!inner[length] || inner[length] == '/');
}
