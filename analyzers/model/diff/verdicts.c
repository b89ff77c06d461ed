#include "model/diff/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Machines drift by a few percent between one batch of runs and the next, which no test of the
 * spread within batches can see. Traffic that varies from run to run gets the same allowance. */
#define DEFAULT_THRESHOLD 0.05

/* Shares of the whole run's time: that a region's change needs to matter, and to be believed from
 * a few runs. */
#define LEAST_SHARE 0.001
#define LEAST_SHARE_OF_FEW 0.25
#define FEW_RUNS 3

/* With few runs Welch's interval is very wide, so a change of this size gets a test of
 * its own, which pools the spread of both sides. */
#define LARGE_CHANGE 0.25
#define OTHER_RISK 0.005 /* Of that test, and of the one on the order of the runs. */

/* Twice the memory that sampling stacks takes. */
#define STACKS_BYTES 0x1p22

/* For each figure of traffic that varies. Few get past the threshold, so it is not shared out. */
#define TRAFFIC_RISK 1e-4
#define TRAFFIC_WIDTHS 10

#define NOTE(...)                                  \
    rt_answer_note(table, RINGTRACE_SEVERITY_NOTE, \
                   rt_format("%s%s", comparison->lead, rt_format(__VA_ARGS__)))

static bool has_monitoring(const struct rt_comparison *comparison)
{
    return !strcmp(comparison->base->level, "monitoring") ||
           !strcmp(comparison->new->level, "monitoring");
}

static bool one_has_stacks(const struct rt_comparison *comparison)
{
    return (comparison->base->recorded ^ comparison->new->recorded) >> RT_METRIC_FUNCTION_TIME & 1;
}

static double steps_apart(const struct rt_launch *launch)
{
    return fabs(rt_launch_steps(launch, RT_NEW) / rt_launch_steps(launch, RT_BASE) - 1);
}

/* Steps are found from the calls. Ranks that exchange nothing in most time steps show only every
 * tenth, say, and their steps are then no match for those of a run that shows each. */
static bool steps_are_alike(const struct rt_launch *launch)
{
    for (size_t i = 0; i < launch->facts.count; i++) {
        const struct rt_fact_key *key = rt_table_at(&launch->facts, i);
        if (key->metric != RT_METRIC_CALLS || !key->name || key->region || key->rank >= 0)
            continue;
        double base = rt_launch_mean(launch, RT_BASE, *key) / rt_launch_steps(launch, RT_BASE);
        double new = rt_launch_mean(launch, RT_NEW, *key) / rt_launch_steps(launch, RT_NEW);
        double ratio = new / launch->sides[RT_NEW].ranks / (base / launch->sides[RT_BASE].ranks);
        if (base >= 0.9 && new >= 0.9 && ratio > 1 / 1.5 && ratio < 1.5)
            return true;
    }
    return !(steps_apart(launch) > DEFAULT_THRESHOLD);
}

void rt_comparison_match(struct rt_comparison *comparison, struct ringtrace_table *table)
{
    const struct rt_repeats *base = comparison->base, *new = comparison->new;
    comparison->metrics = base->recorded & new->recorded;
    for (const struct rt_repeats *side = base; side <= new; side++)
        if (side->incomplete_runs)
            NOTE("The %s has %s, so no time, energy or memory is called %s or the same.",
                 side == base ? "base" : "new side",
                 rt_spell_plural(side->incomplete_runs, "incomplete or failed run").text,
                 side == base ? "worse" : "better");
    if (base->ranks != new->ranks)
        NOTE("The base has %s and the new side %s, so only totals are compared.",
             rt_spell_plural(base->ranks, "rank").text, rt_spell_count(new->ranks).text);
    if (comparison->metrics >> RT_METRIC_STEP_TIME & 1 && !steps_are_alike(comparison->launch)) {
        comparison->metrics &= ~(1ULL << RT_METRIC_STEP_TIME);
        NOTE("The two sides' steps are made of different calls, so they are not compared.");
    }
    /* Without samples, file I/O counts as useful time. */
    if (one_has_stacks(comparison))
        comparison->metrics &= ~((2ULL << RT_METRIC_TRANSFER) - (1ULL << RT_METRIC_PARALLEL));
    bool same_level = strcmp(base->level, new->level) == 0;
    if (has_monitoring(comparison)) {
        comparison->metrics &= ~(same_level ? 0 : 7ULL << RT_METRIC_COLLECTIVE_MESSAGES);
        NOTE("Open MPI's monitoring keeps only traffic, so nothing else is compared%s.",
             same_level ? "" : "; nor are collectives, which it counts its own way");
        return;
    }
    if (!same_level)
        NOTE(
            "The levels of recording differ (%s and %s), and so do their costs in time and memory.",
            base->level, new->level);
    if (base->region_kinds != new->region_kinds)
        NOTE("Only one side has %s regions, so their time and traffic are not compared.",
             (base->region_kinds ^ new->region_kinds) & RT_REGIONS_NAMED ? "named" : "numbered");
    if ((base->recorded ^ new->recorded) >> RT_METRIC_INTERNAL_BYTES & 1)
        NOTE("Only one side recorded internal traffic, so it is not compared.");
}

static bool is_compared(const struct rt_comparison *comparison, const struct rt_fact_key *key)
{
    const struct rt_repeats *base = comparison->base, *new = comparison->new;
    /* In runs of one length the step would only repeat what their time says. */
    if (key->metric == RT_METRIC_STEP_TIME && !rt_rules_threshold(comparison->diff, key) &&
        steps_apart(comparison->launch) <= DEFAULT_THRESHOLD)
        return false;
    /* Regions that have vanished are a change: the program may have stopped before them. */
    unsigned kinds =
        base->region_kinds & (key->metric == RT_METRIC_VISITS ? ~0U : new->region_kinds);
    return comparison->metrics >> key->metric & 1 && (key->rank < 0 || base->ranks == new->ranks) &&
           !(key->name && has_monitoring(comparison)) &&
           !(rt_region_kind_of(key->region) & ~kinds) && rt_rules_include(comparison->diff, key);
}

/* True if the user picked the fact's region, which is then judged on its own scale. */
static bool is_picked(const struct rt_comparison *comparison, const struct rt_rule *rule)
{
    return rt_trace_region(&comparison->diff->query) || (rule && rule->region);
}

static void set_values(struct rt_diff_row *row, rt_sum base, rt_sum new)
{
    row->base = base;
    row->new = new;
    row->change = base == RINGTRACE_UNKNOWN || new == RINGTRACE_UNKNOWN ? 0 : new - base;
}

/* Traffic */

struct overview {
    double visits;
    /* Positive if most of a metric's facts vary. Then one that does not is steady by luck. */
    int64_t irregular[RT_METRIC_COUNT];
};

static struct overview overview_of(const struct rt_launch *launch)
{
    enum rt_side larger =
        launch->sides[RT_BASE].runs < RT_SMALLER(FEW_RUNS, launch->sides[RT_NEW].runs);
    struct overview overview = {0};
    for (struct rt_fact_walk walk = {0}; rt_launch_next(launch, &walk);) {
        const struct rt_fact *fact = &walk.fact;
        struct rt_range range = rt_launch_range(launch, larger, fact);
        if (fact->sides[larger].runs)
            overview.irregular[fact->key.metric] +=
                (range.min != range.max ? 1 : -1) * (int64_t)walk.count;
        if (fact->key.metric == RT_METRIC_VISITS)
            overview.visits += walk.count * rt_launch_mean(launch, RT_BASE, fact->key);
    }
    return overview;
}

static enum rt_diff_verdict judge_traffic(const struct rt_comparison *comparison,
                                          const struct overview *overview,
                                          const struct rt_fact_key *key, struct rt_range base,
                                          struct rt_range new)
{
    if (new.min == base.max &&new.max == base.min)
        return RT_DIFF_SAME;
    /* A threshold is a share of the run's total. Sizes have none, but add up to the messages. */
    const struct rt_rule *rule = rt_rules_threshold(comparison->diff, key);
    const char *region = is_picked(comparison, rule) ? key->region : NULL;
    uint64_t metric = key->metric - (key->rank < 0 && key->peer >= 0 ? 2 : 0);
    double total = metric == RT_METRIC_VISITS && !region
                       ? overview->visits
                       : rt_launch_mean(comparison->launch, RT_BASE, rt_fact_total(metric, region));
    rt_sum slack = rule ? (rt_sum)fmin(rule->threshold * total * (1 + 1e-12), 1e36) : 0;
    if (new.min >= base.max - slack &&new.max <= base.min + slack)
        return RT_DIFF_SAME;
    if (overview->irregular[key->metric] > 0 && (key->rank >= 0 || key->peer >= 0))
        return RT_DIFF_INCONCLUSIVE;

    bool base_is_known = base.runs >= FEW_RUNS;
    if (base.min == base.max && (base_is_known || new.min == new.max) &&
        (new.min > base.max + slack || new.max < base.min - slack))
        return RT_DIFF_CHANGED;
    if (fabs((double)(new.mean - base.mean)) <= (rule ? (double)slack : DEFAULT_THRESHOLD * total))
        return RT_DIFF_INCONCLUSIVE;
    /* New runs that disagree widely, as old and new programs in one folder do, are no excuse. */
    rt_sum reach = TRAFFIC_WIDTHS * (base.max - base.min);
    bool strays = base_is_known && (new.mean > base.max + reach || new.mean < base.min - reach);
    return strays || rt_ranges_far_apart(base, new) || rt_ranges_differ(base, new, TRAFFIC_RISK)
               ? RT_DIFF_CHANGED
               : RT_DIFF_INCONCLUSIVE;
}

/* Time, energy, memory and efficiencies */

struct test {
    struct rt_range base;
    struct rt_range new;
    const struct rt_rule *rule;
    double least;        /* The change that does not matter, whatever the threshold. */
    double least_of_few; /* The same with few runs, unless the user set a threshold. */
    double least_of_one; /* The same with one run and a threshold. */
};

static struct test test_of(const struct rt_comparison *comparison, const struct rt_fact *fact)
{
    /* What one hiccup of a machine can add: 100 ms, 50 J or 32 MiB. */
    static const double hiccups[RT_METRIC_COUNT] = {
        [RT_METRIC_TIME] = 1e8, [RT_METRIC_ENERGY] = 5e7, [RT_METRIC_PEAK_MEMORY] = 0x1p25};
    struct test test = {rt_range_of(fact->sides[RT_BASE].values, fact->sides[RT_BASE].runs),
                        rt_range_of(fact->sides[RT_NEW].values, fact->sides[RT_NEW].runs),
                        rt_rules_threshold(comparison->diff, &fact->key),
                        .least_of_few = hiccups[fact->key.metric]};
    if (fact->key.metric == RT_METRIC_PEAK_MEMORY && one_has_stacks(comparison))
        test.least = STACKS_BYTES;
    if (fact->key.metric == RT_METRIC_STEP_TIME)
        test.least_of_few = hiccups[RT_METRIC_TIME] / rt_launch_steps(comparison->launch, RT_NEW);
    if (fact->key.region && !is_picked(comparison, test.rule)) {
        double run_ns =
            rt_launch_mean(comparison->launch, RT_BASE, rt_fact_total(RT_METRIC_TIME, NULL));
        /* A short region passes any threshold when the scheduler takes its core once. */
        test.least_of_one = test.rule ? fmin(test.least_of_few, test.rule->threshold * run_ns) : 0;
        test.least_of_few = fmax(test.least_of_few, LEAST_SHARE_OF_FEW * run_ns);
        test.least = LEAST_SHARE * run_ns;
    }
    return test;
}

static bool is_efficiency(const struct rt_diff_row *row)
{
    return rt_metrics[row->fact->key.metric].type == RT_CELL_SHARE;
}

static bool is_negligible(const struct test *test)
{
    return (double)test->base.max < test->least && (double)test->new.max < test->least;
}

static bool has_interval(const struct test *test)
{
    return !is_negligible(test) && test->base.runs > 1 && test->new.runs > 1;
}

/* The evidence that needs no interval. */
static bool stands_out(const struct test *test, double size, bool rose)
{
    struct rt_range base = test->base, new = test->new;
    size_t fewest = RT_SMALLER(base.runs, new.runs);
    bool large = size >= test->least_of_few;
    if (fewest <= FEW_RUNS && !large)
        return false;
    /* One run that was disturbed would pass the t-test, and one region of many the test of order.
     */
    return rt_ranges_far_apart(base, new) ||
           (large && rt_ranges_typically_apart(rose ? base : new, rose ? new : base, base)) ||
           (!test->least && rt_ranges_ordered(base, new, OTHER_RISK)) ||
           (fewest > 1 && fewest <= FEW_RUNS && size >= LARGE_CHANGE * (double)base.mean &&
            rt_ranges_differ(base, new, OTHER_RISK));
}

static enum rt_diff_verdict run_test(const struct test *test, double risk, struct rt_diff_row *row)
{
    struct rt_range base = test->base, new = test->new;
    set_values(row, base.runs ? base.mean : RINGTRACE_UNKNOWN,
               new.runs ? new.mean : RINGTRACE_UNKNOWN);
    if (!base.runs || !new.runs)
        return RT_DIFF_INCONCLUSIVE;
    enum rt_diff_verdict direction =
        (row->change > 0) != is_efficiency(row) ? RT_DIFF_WORSE : RT_DIFF_BETTER;
    double size = fabs((double)row->change);
    double threshold = test->rule ? test->rule->threshold : DEFAULT_THRESHOLD;
    double allowed = fmax(threshold * (double)base.mean, test->least);
    row->notable = size > allowed;
    bool far = stands_out(test, size, row->change > 0);
    if (!has_interval(test)) {
        if (row->notable && (far || (test->rule && size >= test->least_of_one)))
            return direction;
        return (test->rule && !row->notable) || is_negligible(test) || !row->change
                   ? RT_DIFF_SAME
                   : RT_DIFF_INCONCLUSIVE;
    }
    double margin = rt_welch_margin(base.values, base.runs, new.values, new.runs, risk);
    double low = (double)row->change + (double)new.mean *expm1(-margin);
    double high = (double)row->change + (double)new.mean *expm1(fmin(margin, 100));
    row->low = (rt_sum)floor(low);
    row->high = high < (double)INT64_MAX ? (rt_sum)ceil(high) : RINGTRACE_UNKNOWN;
    if (row->notable && (far || low > 0 || high < 0))
        return direction;
    return fmax(-low, high) <= allowed ? RT_DIFF_SAME : RT_DIFF_INCONCLUSIVE;
}

static void judge_by_test(const struct rt_comparison *comparison, double risk,
                          struct rt_diff_row *row)
{
    struct test test = test_of(comparison, row->fact), trimmed = test;
    row->verdict = run_test(&test, risk, row);

    /* One very slow run widens the interval until it hides what all the others show. */
    trimmed.base = rt_range_without_outliers(&row->fact->sides[RT_BASE]);
    trimmed.new = rt_range_without_outliers(&row->fact->sides[RT_NEW]);
    struct rt_diff_row second = *row;
    second.outliers = test.base.runs + test.new.runs - trimmed.base.runs - trimmed.new.runs;
    if (row->verdict == RT_DIFF_INCONCLUSIVE && second.outliers && !is_efficiency(row)) {
        second.verdict = run_test(&trimmed, risk, &second);
        if (second.verdict == RT_DIFF_WORSE ||
            (second.verdict == RT_DIFF_BETTER && trimmed.new.runs == test.new.runs))
            *row = second;
    }
    /* An incomplete run's figures are only lower bounds, and its efficiencies not even that. */
    if ((comparison->new->incomplete_runs &&
         (row->verdict != RT_DIFF_WORSE || is_efficiency(row))) ||
        (comparison->base->incomplete_runs &&
         (row->verdict != RT_DIFF_BETTER || is_efficiency(row))))
        row->verdict = RT_DIFF_INCONCLUSIVE;
}

static int compare_rows(const void *left, const void *right)
{
    return rt_fact_compare(&((const struct rt_diff_row *)left)->fact->key,
                           &((const struct rt_diff_row *)right)->fact->key);
}

/* For the row's fact, and the same of the following ranks. */
static void add_rows(struct rt_comparison *comparison, struct rt_diff_row row, uint32_t count)
{
    const struct rt_fact first = *row.fact;
    struct rt_fact *facts = rt_new(count, sizeof *facts);
    for (uint32_t i = 0; i < count; i++) {
        facts[i] = first;
        facts[i].key.rank += (int32_t)i;
        facts[i].key.peer += first.key.peer >= 0 ? (int32_t)i : 0;
        row.fact = &facts[i];
        RT_PUSH(comparison->rows[first.key.metric], comparison->counts[first.key.metric], row);
    }
}

void rt_comparison_judge(struct rt_comparison *comparison, double risk,
                         struct ringtrace_table *table)
{
    const struct rt_launch *launch = comparison->launch;
    struct overview overview = overview_of(launch);
    size_t varying = 0, intervals = 0, unpaired = 0, undecided = 0;
    for (struct rt_fact_walk walk = {0}; rt_launch_next(launch, &walk);) {
        const struct rt_fact *fact = &walk.fact;
        const struct rt_fact_key *key = &fact->key;
        if (!is_compared(comparison, key))
            continue;
        struct rt_diff_row row = {fact, RT_DIFF_VERDICTS, .low = RINGTRACE_UNKNOWN,
                                  .high = RINGTRACE_UNKNOWN};
        struct rt_range base = rt_launch_range(launch, RT_BASE, fact);
        struct rt_range new = rt_launch_range(launch, RT_NEW, fact);
        set_values(&row, base.mean, new.mean);
        /* Parts get a row only if they changed, or may explain a change. */
        bool wanted = rt_fact_is_total(key);
        if (rt_metrics[key->metric].role == RT_ROLE_EXACT) {
            row.verdict = judge_traffic(comparison, &overview, key, base, new);
            varying += row.verdict == RT_DIFF_INCONCLUSIVE ? walk.count : 0;
            wanted |= row.verdict == RT_DIFF_CHANGED;
        } else if (rt_metrics[key->metric].role == RT_ROLE_EXPLAINS) {
            wanted = key->name;
            if (key->metric == RT_METRIC_CALL_TIME)
                set_values(&row, base.mean / comparison->base->ranks,
                           new.mean / comparison->new->ranks);
        } else if (wanted) {
            struct test test = test_of(comparison, fact);
            intervals += has_interval(&test);
            unpaired += !test.base.runs || !test.new.runs;
        }
        if (wanted)
            add_rows(comparison, row, walk.count);
    }
    for (unsigned metric = 0; metric < RT_METRIC_COUNT; metric++) {
        RT_SORT(comparison->rows[metric], comparison->counts[metric], compare_rows);
        /* The tests share the risk equally (Bonferroni), so all the intervals hold together. */
        if (rt_metrics[metric].role == RT_ROLE_TESTED)
            RT_EACH_OF (row, rt_row_at, comparison, metric) {
                judge_by_test(comparison, risk / (double)RT_LARGER(intervals, 1), row);
                undecided += row->verdict == RT_DIFF_INCONCLUSIVE;
            }
    }
    if (one_has_stacks(comparison) && comparison->counts[RT_METRIC_TIME] &&
        comparison->rows[RT_METRIC_TIME]->notable)
        NOTE("Only one side has full stack samples, so no function is named.");
    if (varying)
        NOTE("Traffic varies from run to run, so only a large change shows in %s.",
             rt_spell_plural(varying, "figure").text);
    if (undecided > unpaired && (comparison->base->runs == 1 || comparison->new->runs == 1))
        NOTE("With one run on a side, only a large change of time, energy or memory can be told "
             "from noise: give five runs a side, or set a threshold.");
    if (unpaired)
        NOTE("%s cannot be compared: one side lacks the region or sensor, or its energy covers "
             "other parts of the machine.",
             rt_spell_plural(unpaired, "figure").text);
}
