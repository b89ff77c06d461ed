/* Turns one run into facts. */
#include "model/analyses/waits.h"
#include "model/core/coverage.h"
#include "model/core/times.h"
#include "model/diff/values.h"
#include "model/sensors/resources.h"
#include "model/steps/pace.h"
#include "model/traffic/flow.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NONE RINGTRACE_NONE

struct run {
    struct rt_diff *diff;
    const struct rt_trace *trace;
    struct rt_summing summing;
    const struct rt_times *times; /* NULL for .prof files. */
    struct rt_values *values;
    uint64_t recorded;
    const char *left_out; /* Region 0, if it is the whole run again; else NULL. */
};

static void add(struct run *run, struct rt_fact_key key, rt_sum value)
{
    rt_values_add(run->values, key, value);
}

static bool add_sums(struct run *run)
{
    static const uint8_t classes[] = RT_CLASS_METRICS;
    const struct rt_value_traits *traits = &run->values->traits;
    if (!rt_summing_finish(&run->summing, run->values))
        return false;
    bool numbered = traits->numbered;
    for (size_t i = 0; run->times && i < run->times->region_count; i++) {
        const struct rt_time *region = run->times->regions[i].times;
        numbered |= region->name ? rt_region_kind_of(region->name) == RT_REGIONS_NUMBERED
                                 : region->number != 0;
    }
    run->left_out = numbered ? NULL : rt_diff_keep(run->diff, "0");
    for (size_t i = 0; i < RT_LENGTH(classes); i++)
        run->recorded |= run->summing.trace.classes >> i & 1 ? 7ULL << classes[i] : 0;
    run->recorded |= run->summing.trace.classes & RT_CLASS_P2P ? 1ULL << RT_METRIC_PEERS : 0;
    run->recorded &= ~traits->unsized;
    rt_traffic_report_omissions(
        &(struct rt_task){.trace = *run->trace, .result.omissions = traits->omissions});
    return true;
}

/* Once all other values are there. */
static void settle_patterns(struct run *run)
{
    RT_EACH_ENTRY (struct rt_pattern, pattern, &run->values->patterns) {
        const struct rt_fact_key *key = &pattern->key;
        struct rt_stripes *stripes = pattern->sides;
        rt_stripes_settle(stripes, rt_metrics[key->metric].role != RT_ROLE_EXACT);
        if (key->metric == RT_METRIC_P2P_MESSAGES)
            RT_EACH_IN (const struct rt_stripe, cells, stripes->items, stripes->count)
                add(run, rt_fact_total(RT_METRIC_PEERS, key->region),
                    cells->sum > 0 ? cells->count : 0);
    }
}

static void add_efficiencies(struct run *run, const char *region, const struct rt_time_sum *sum,
                             unsigned first)
{
    const double shares[] = {sum->parallel, sum->load_balance,  sum->communication,
                             sum->threads,  sum->serialization, sum->transfer};
    for (unsigned metric = first; metric <= RT_METRIC_TRANSFER; metric++) {
        double share = shares[metric - RT_METRIC_PARALLEL];
        if (share >= 0 && isfinite(share)) {
            add(run, rt_fact_total(metric, region), llround(share * 1e6));
            run->recorded |= 1ULL << metric;
        }
    }
}

/* A replay alters the other efficiencies of a program that polls, so those are never taken from it.
 */
static void add_replay(struct run *run, const char *region, const struct rt_time_sum *sum)
{
    add_efficiencies(run, region, sum, RT_METRIC_SERIALIZATION);
}

/* A region takes as long as its slowest rank: a mean would hide one slow rank among many. */
static void add_time(struct run *run, const char *region, const struct rt_time_sum *sum)
{
    if (sum->longest)
        add(run, rt_fact_total(RT_METRIC_TIME, region), sum->longest->time_ns);
    add_efficiencies(run, region, sum, RT_METRIC_PARALLEL);
    add(run, rt_fact_total(RT_METRIC_VISITS, region), region ? sum->visits : 0);
    RT_EACH_IN (const struct rt_time, time, sum->times, sum->count) {
        int32_t rank = time->process->rank;
        if (rank < 0)
            continue;
        if (run->recorded >> RT_METRIC_RANK_TIME & 1)
            add(run, (struct rt_fact_key){region, NULL, rank, NONE, RT_METRIC_RANK_TIME},
                time->time_ns);
        add(run, (struct rt_fact_key){region, NULL, rank, NONE, RT_METRIC_MPI_TIME}, time->mpi_ns);
        if (time->time_ns != RINGTRACE_UNKNOWN && time->mpi_ns != RINGTRACE_UNKNOWN)
            add(run, (struct rt_fact_key){region, NULL, rank, NONE, RT_METRIC_OWN_TIME},
                time->time_ns - time->mpi_ns);
    }
}

static void add_regions(struct run *run, const struct rt_times *times,
                        void (*add_one)(struct run *, const char *, const struct rt_time_sum *))
{
    add_one(run, NULL, &times->whole);
    for (size_t i = 0; i < times->region_count; i++) {
        const struct rt_time *region = times->regions[i].times;
        const char *label = region->name ? region->name : rt_format("%d", region->number);
        if (region->name || !run->left_out)
            add_one(run, rt_diff_keep(run->diff, label), &times->regions[i]);
    }
}

static void add_times(struct run *run)
{
    run->recorded |= 1ULL << RT_METRIC_TIME | 1ULL << RT_METRIC_CALLS | 1ULL << RT_METRIC_VISITS |
                     1ULL << RT_METRIC_IO_BYTES;
    run->recorded |=
        run->trace->info->level == RINGTRACE_LEVEL_COUNTS
            ? 1ULL << RT_METRIC_RANK_TIME
            : 1ULL << RT_METRIC_CALL_TIME | 1ULL << RT_METRIC_MPI_TIME | 1ULL << RT_METRIC_OWN_TIME;
    add_regions(run, run->times, add_time);
}

static void add_sample_period(struct run *run)
{
    const char *period =
        ringtrace_process_property(ringtrace_run_process(run->trace->run, 0), "stacks.period_ns");
    int64_t period_ns = period ? strtoll(period, NULL, 10) : 0;
    add(run, rt_fact_total(RT_METRIC_SAMPLE_PERIOD, NULL), period_ns);
    run->recorded |=
        period_ns > 0 ? 1ULL << RT_METRIC_FUNCTION_TIME | 1ULL << RT_METRIC_SAMPLE_PERIOD : 0;
}

static bool add_steps(struct run *run)
{
    struct rt_pace pace = {0};
    bool read = !rt_coverage_has_all_events(run->trace) ||
                rt_pace_find(run->trace, &run->times->whole, &pace);
    if (pace.steps) {
        add(run, rt_fact_total(RT_METRIC_STEPS, NULL), pace.steps);
        add(run, rt_fact_total(RT_METRIC_STEP_TIME, NULL), pace.typical_ns);
        run->recorded |= 1ULL << RT_METRIC_STEPS | 1ULL << RT_METRIC_STEP_TIME;
    }
    return read;
}

static bool add_sensors(struct run *run)
{
    const struct rt_trace *trace = run->trace;
    struct rt_resources resources;
    bool read = rt_resources_read(trace, false, &resources);
    const struct rt_energy energy = resources.energy;
    const struct rt_peak_memory peak = resources.peak;
    /* What the total covers is part of its key, so that unlike totals are never compared. */
    const char *covers = rt_energy_spell_cover(&energy);
    if (isfinite(rt_energy_joules(&energy)) && !energy.partial)
        add(run,
            (struct rt_fact_key){NULL, rt_diff_keep(run->diff, covers), NONE, NONE,
                                 RT_METRIC_ENERGY},
            llround(rt_energy_joules(&energy) * 1e6));
    /* That of the largest process is unknown unless every process has one. */
    if (peak.processes == trace->info->processes)
        add(run, rt_fact_total(RT_METRIC_PEAK_MEMORY, NULL), peak.highest_bytes);
    run->recorded |= 1ULL << RT_METRIC_ENERGY | 1ULL << RT_METRIC_PEAK_MEMORY;
    return read;
}

/* Copies and merged files of a run share it. It does not depend on the order of the values. */
static uint64_t fingerprint(const struct run *run)
{
    const struct ringtrace_run_info *info = run->trace->info;
    uint64_t hash = rt_hash((uint64_t)info->started_unix_ns, info->id, strlen(info->id));
    RT_EACH_ENTRY (const struct rt_value, each, &run->values->plain)
        hash += rt_hash(0, each, sizeof *each);
    RT_EACH_ENTRY (const struct rt_pattern, pattern, &run->values->patterns)
        if (pattern->sides->count)
            hash += rt_hash(rt_hash(0, &pattern->key, sizeof pattern->key), pattern->sides->items,
                            pattern->sides->count * sizeof(struct rt_stripe));
    return hash;
}

static bool is_left_out(const struct run *run, const struct rt_fact_key *key)
{
    return key->region && key->region == run->left_out;
}

static void hand_over(const struct run *run, struct rt_launch *launch, enum rt_side side)
{
    RT_EACH_ENTRY (const struct rt_value, each, &run->values->plain) {
        unsigned role = rt_metrics[each->key.metric].role;
        if ((each->value || role != RT_ROLE_EXACT) && !is_left_out(run, &each->key))
            rt_figures_add(rt_launch_figures(launch, side, &each->key), each->value,
                           role == RT_ROLE_TESTED);
    }
    RT_EACH_ENTRY (struct rt_pattern, pattern, &run->values->patterns)
        if (pattern->sides->count && !is_left_out(run, &pattern->key))
            rt_stripes_add_runs(rt_launch_stripes(launch, side, &pattern->key), pattern->sides);
}

static bool admit(const struct run *run, struct rt_launch *launch, enum rt_side side)
{
    const struct rt_trace *trace = run->trace;
    const struct ringtrace_run_info *info = trace->info;
    struct rt_repeats *repeats = &launch->sides[side];
    /* All but the steps comes from totals, which stay exact where events were cut. */
    const char *flaw = !info->complete && !rt_coverage_has_all_calls(trace) ? "is incomplete"
                       : info->exit_status > 0                              ? "failed"
                       : !run->values->traits.has_events                    ? "is empty"
                                                                            : NULL;
    if (flaw && !run->diff->allow_incomplete)
        return rt_trace_fail(trace,
                             "run %s in %s %s, so it could pass for a faster one: record it again, "
                             "or add --allow-incomplete",
                             info->id, trace->path, flaw);
    if (repeats->runs && repeats->ranks != info->ranks)
        return rt_trace_fail(
            trace,
            "run %s in %s has %s, and the runs before it %u: give each side runs of one size",
            info->id, trace->path, rt_spell_plural(info->ranks, "rank").text, repeats->ranks);
    uint64_t mark = fingerprint(run) + side;
    if (rt_table_find(&run->diff->seen, &mark)) {
        rt_trace_warn(trace, "run %s in %s was given before, and counts once", info->id,
                      trace->path);
        return true;
    }
    rt_table_get(&run->diff->seen, &mark);
    hand_over(run, launch, side);
    repeats->level =
        !repeats->runs || !strcmp(repeats->level, trace->level) ? trace->level : "mixed";
    repeats->recorded = run->recorded & (repeats->runs++ ? repeats->recorded : UINT64_MAX);
    repeats->incomplete_runs += flaw != NULL;
    repeats->ranks = info->ranks;
    if (run->summing.profile && run->diff->paths)
        rt_diff_add_paths(run->diff, side, run->summing.profile);
    return true;
}

bool rt_diff_add_run(struct rt_diff *diff, enum rt_side side, size_t launch,
                     const struct rt_trace *trace)
{
    RT_SCOPE;
    const struct rt_trace whole = rt_trace_whole(trace);
    struct rt_pass *pass = rt_pass_new();
    struct run run = {diff, &whole, rt_summing_add(pass, &whole, diff->paths),
                      .values = rt_values_new(diff)};
    run.times = rt_times_add(pass, &whole, true);
    const struct rt_times *replayed =
        diff->replays && run.times && rt_coverage_has_all_events(&whole)
            ? rt_times_add_replayed(pass, &whole)
            : NULL;
    if (!rt_pass_run(pass) || !add_sums(&run))
        return false;
    if (run.times)
        add_times(&run);
    if (run.times && run.times->has_polls && diff->asks_of_polls) {
        rt_times_qualify(run.times);
        diff->asks_of_polls = false;
    }
    if (replayed)
        add_regions(&run, replayed, add_replay);
    if (run.summing.has_functions)
        add_sample_period(&run);
    settle_patterns(&run);
    return (!run.times || (add_steps(&run) && add_sensors(&run))) &&
           admit(&run, rt_diff_launch(diff, side, launch), side);
}
