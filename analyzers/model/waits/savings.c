/* Each rank's time is its work and its waits. So with even work the run lasts as long as the mean
 * rank works, and a cause costs the run the mean of the waiting that it causes. That is so wherever
 * the late rank is, and however it moves. Two things can leave less to gain: another rank may be
 * nearly as late for another reason, and the cause may be off the critical path. */
#include "model/waits/savings.h"

#include "model/stacks/functions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A site may also have rare long calls that no stretch saw, with causes of their own. So its waits
 * are scaled up by at most this much more than the time that was read. */
#define MOST_SCALING 3
/* The whole run's profile is asked about culprits with this share of the waiting. */
#define NOTABLE 0.02
/* Only the culprits run a function if their excess is this share of all its time. */
#define UNSHARED 0.7
#define UNLUCKY 2 /* Standard deviations. */
#define MOST_CALLS 1024
#define ALL_RANKS INT32_MIN

/* One activity of one culprit, or of ALL_RANKS. */
struct tally {
    struct tally_key {
        uint32_t activity;
        int32_t rank;
    } key;
    double waited_ns;
    double alone_ns;
    double rooted_ns; /* Of the waiting, that in a broadcast or scatter. */
    double samples;
    double spent_ns; /* In the whole run's profile. */
    double path_ns;
    double hidden_ns; /* As in struct rt_excess: all of it, */
    double rival_ns;  /* and for each delay, that of the waiting rank with the most. */
    struct ringtrace_stretch longest;
    double longest_ns; /* The activity's part of that wait. */
};

struct rivalry {
    struct rivalry_key {
        struct rt_delay_key delay;
        uint32_t activity;
    } key;
    double most_ns;
};

struct weighing {
    struct rt_causes *causes;
    struct rt_samples *samples;
    double ranks;
    double waited_ns;
    double path_calls_ns; /* The critical path's time in MPI. */
    struct rt_table tallies;
};

static struct tally *tally_of(struct weighing *weighing, uint32_t activity, int32_t rank)
{
    struct rt_activity_key key = rt_samples_activity(weighing->samples, activity)->key;
    key.in_mpi &= key.state != RINGTRACE_STATE_STARVED;
    return rt_table_get(&weighing->tallies,
                        &(struct tally_key){rt_samples_number(weighing->samples, key), rank});
}

static void charge(struct weighing *weighing, uint32_t activity, int32_t rank, double waited_ns,
                   double alone, double samples)
{
    const int32_t ranks[] = {rank, ALL_RANKS};
    for (size_t i = 0; i < RT_LENGTH(ranks); i++) {
        struct tally *tally = tally_of(weighing, activity, ranks[i]);
        tally->waited_ns += waited_ns;
        tally->alone_ns += alone * waited_ns;
        tally->samples = fmax(tally->samples, samples);
    }
}

/* By the totals, which are exact for each site. */
static double scale_of(const struct rt_causes *causes, const struct rt_table *totals,
                       const struct rt_wait_key *wait)
{
    struct rt_site_key key = {wait->site, wait->process, wait->call};
    const struct rt_site_time *seen = rt_table_find(&causes->replay.seen, &key),
                              *all = rt_table_find(totals, &key);
    if (!seen || !all || seen->time_ns <= 0)
        return 1;
    return fmin(fmax((double)all->time_ns / (double)seen->time_ns, 1),
                MOST_SCALING / causes->share_read);
}

static void charge_waits(struct weighing *weighing, const struct rt_table *totals)
{
    const struct rt_replay *replay = &weighing->causes->replay;
    RT_EACH_ENTRY (const struct rt_wait_sum, sum, &replay->sums) {
        const struct rt_delay *delay = rt_lateness_delay(replay->lateness, sum->key.delay);
        double waited_ns = (double)sum->time_ns * scale_of(weighing->causes, totals, &sum->key);
        weighing->waited_ns += waited_ns;
        for (size_t k = 0; sum->key.culprit >= 0 && k < delay->excess_count; k++) {
            const struct rt_excess *excess = &delay->excesses[k];
            charge(weighing, excess->activity, sum->key.culprit, waited_ns * excess->share,
                   delay->alone, excess->samples);
            if (ringtrace_call_traits(sum->key.call) & RINGTRACE_CALL_ONE_TO_ALL)
                tally_of(weighing, excess->activity, ALL_RANKS)->rooted_ns +=
                    waited_ns * excess->share;
            struct tally *tally = tally_of(weighing, excess->activity, sum->key.culprit);
            double longest_ns = excess->share * (double)(sum->longest.to_ns - sum->longest.from_ns);
            tally->longest = longest_ns > tally->longest_ns ? sum->longest : tally->longest;
            tally->longest_ns = fmax(tally->longest_ns, longest_ns);
        }
    }
}

static double work_of(const struct rt_time *time)
{
    return (double)(time->time_ns - time->mpi_ns + time->file_ns);
}

/* Whatever events were not read, all others must have waited for the busiest rank's extra work. */
static void charge_busiest(struct weighing *weighing)
{
    const struct rt_time_sum *whole = &weighing->causes->times->whole;
    double sum_ns = 0, most_ns = 0, ranks = 0;
    const struct ringtrace_process *busiest = NULL;
    for (size_t i = 0; whole->measured == whole->count && i < whole->count; i++) {
        busiest = work_of(&whole->times[i]) > most_ns ? whole->times[i].process : busiest;
        most_ns = fmax(most_ns, work_of(&whole->times[i]));
    }
    int64_t world = busiest ? rt_world_of(busiest) : 0;
    for (size_t i = 0; busiest && i < whole->count; i++) {
        bool together = rt_world_of(whole->times[i].process) == world;
        sum_ns += together ? work_of(&whole->times[i]) : 0;
        ranks += together;
    }
    double missed_ns = ranks * most_ns - sum_ns - weighing->waited_ns;
    if (missed_ns > 0 && busiest) {
        charge(weighing, RT_UNKNOWN_ACTIVITY, busiest->rank, missed_ns,
               (ranks - sum_ns / most_ns) / (ranks - 1), 0);
        weighing->waited_ns += missed_ns;
    }
}

/* RT_UNKNOWN_ACTIVITY for time that may be waiting, or is not the main thread's. */
static uint32_t activity_of(struct weighing *weighing, const struct rt_rank_time *time)
{
    bool in_call = time->blamed->kind == RINGTRACE_FRAME_CALL;
    struct rt_activity_key key = {.state = time->state};
    if (!time->of_main_thread || time->state == RINGTRACE_STATE_MPI)
        return RT_UNKNOWN_ACTIVITY;
    if (time->state == RINGTRACE_STATE_STARVED || time->blamed == rt_no_stack.function)
        return rt_samples_number(weighing->samples, key);
    for (uint16_t call = 1; in_call && !key.call && call < MOST_CALLS; call++)
        key.call =
            ringtrace_call_name(call) && !strcmp(ringtrace_call_name(call), time->blamed->name)
                ? call
                : 0;
    key.function = in_call ? NULL : time->blamed;
    key.in_mpi = in_call;
    return rt_samples_number(weighing->samples, key);
}

/* Sums the whole run's profile, for all ranks and for those whose waits want a function. */
static void add_profile(struct weighing *weighing)
{
    const struct rt_profile *profile = weighing->causes->profile;
    for (size_t i = 0; profile && i < profile->rank_count; i++) {
        const struct rt_rank_time *time = &profile->ranks[i];
        uint32_t activity = activity_of(weighing, time);
        const struct tally *unnamed = rt_table_find(
            &weighing->tallies, &(struct tally_key){RT_UNKNOWN_ACTIVITY, time->process->rank});
        if (activity == RT_UNKNOWN_ACTIVITY)
            continue;
        if (unnamed && unnamed->waited_ns > NOTABLE * weighing->waited_ns)
            tally_of(weighing, activity, time->process->rank)->spent_ns += (double)time->time.ns;
        tally_of(weighing, activity, ALL_RANKS)->spent_ns +=
            (double)time->time.ns * rt_profile_weight(profile, time->process);
    }
}

/* How much more waiting the culprit's excess over the whole run could explain, if the samples
 * fell short of it by `deviations`. */
static double room_in(struct weighing *weighing, const struct tally *own, double deviations)
{
    if (own->key.rank == ALL_RANKS || !(own->spent_ns > 0))
        return 0;
    double others = weighing->ranks - 1;
    double mean_ns =
        (tally_of(weighing, own->key.activity, ALL_RANKS)->spent_ns - own->spent_ns) / others;
    double noise_ns =
        sqrt(RT_SAMPLE_PERIOD_NS * (own->spent_ns + mean_ns / others + RT_SAMPLE_PERIOD_NS));
    return own->spent_ns - mean_ns > RT_SIGNIFICANT * noise_ns
               ? fmax((own->spent_ns - mean_ns + deviations * noise_ns) * others - own->waited_ns,
                      0)
               : 0;
}

/* Stretches hold few samples, but the totals hold all. They name what a rank always has more of. */
static void name_by_profile(struct weighing *weighing)
{
    uint32_t ranks = weighing->causes->task.trace.info->ranks;
    struct {
        double room_ns;
        double filled;     /* The share of that. */
        double deviations; /* Chance is called on only where it would explain all. */
    } *of_rank = rt_allocate(ranks + 1, sizeof *of_rank);
    size_t count = weighing->tallies.count;
    for (size_t i = 0; i < count; i++) {
        const struct tally *tally = rt_table_at(&weighing->tallies, i);
        if (tally->key.rank >= 0)
            of_rank[tally->key.rank].room_ns += room_in(weighing, tally, UNLUCKY);
    }
    for (int32_t rank = 0; rank < (int32_t)ranks; rank++) {
        if (!(of_rank[rank].room_ns > 0))
            continue;
        double wanted =
            tally_of(weighing, RT_UNKNOWN_ACTIVITY, rank)->waited_ns / of_rank[rank].room_ns;
        of_rank[rank].filled = fmin(wanted, 1);
        of_rank[rank].deviations = wanted <= 1 ? UNLUCKY : 0;
    }
    for (size_t i = 0; i < count; i++) {
        const struct tally tally = *(struct tally *)rt_table_at(&weighing->tallies, i);
        double moved_ns = tally.key.rank >= 0
                              ? room_in(weighing, &tally, of_rank[tally.key.rank].deviations) *
                                    of_rank[tally.key.rank].filled
                              : 0;
        const struct tally *unnamed =
            moved_ns > 0 ? tally_of(weighing, RT_UNKNOWN_ACTIVITY, tally.key.rank) : NULL;
        if (!unnamed)
            continue;
        double alone = unnamed->alone_ns / fmax(unnamed->waited_ns, 1);
        charge(weighing, RT_UNKNOWN_ACTIVITY, tally.key.rank, -moved_ns, alone, 0);
        charge(weighing, tally.key.activity, tally.key.rank, moved_ns, alone,
               tally.spent_ns / RT_SAMPLE_PERIOD_NS);
    }
    free(of_rank);
}

static void add_limits(struct weighing *weighing)
{
    const struct rt_replay *replay = &weighing->causes->replay;
    struct rt_table rivalries = RT_TABLE_OF(struct rivalry);
    const struct rt_delay *delay;
    for (uint32_t i = 0; replay->lateness && (delay = rt_lateness_delay(replay->lateness, i));
         i++) {
        for (size_t k = 0; delay->key.waiter >= 0 && k < delay->excess_count; k++) {
            struct rivalry_key key = {delay->key, delay->excesses[k].activity};
            key.delay.waiter = -1;
            double hidden_ns = delay->excesses[k].hidden_ns / weighing->causes->share_read;
            struct rivalry *rivalry = rt_table_get(&rivalries, &key);
            struct tally *tally = tally_of(weighing, key.activity, ALL_RANKS);
            tally->hidden_ns += hidden_ns;
            tally->rival_ns += fmax(hidden_ns - rivalry->most_ns, 0);
            rivalry->most_ns = fmax(rivalry->most_ns, hidden_ns);
        }
    }
    rt_table_close(&rivalries);
    RT_EACH_ENTRY (const struct rt_path_time, time, &replay->on_path) {
        tally_of(weighing, time->key.activity, ALL_RANKS)->path_ns += (double)time->time_ns;
        struct rt_activity_key key =
            rt_samples_activity(weighing->samples, time->key.activity)->key;
        if (key.in_mpi && !rt_call_is_setup(key.call))
            weighing->path_calls_ns += (double)time->time_ns;
    }
}

static struct rt_cause cause_of(const struct weighing *weighing, const struct tally *all)
{
    const struct rt_causes *causes = weighing->causes;
    const struct rt_activity *activity = rt_samples_activity(weighing->samples, all->key.activity);
    const struct rt_activity_key *key = &activity->key;
    double excess_ns = (all->waited_ns + all->hidden_ns) / fmax(weighing->ranks - 1, 1);
    double saving_ns = (all->waited_ns + all->hidden_ns) / weighing->ranks - all->rival_ns;
    double mean_ns = fmax(all->spent_ns, excess_ns) / weighing->ranks;
    double removal_ns = saving_ns + mean_ns;
    /* Only the time on the critical path can be saved. That of a call is exact. */
    double noise_ns = key->function
                          ? RT_SIGNIFICANT * sqrt(RT_SAMPLE_PERIOD_NS *
                                                  (all->path_ns + mean_ns + RT_SAMPLE_PERIOD_NS))
                          : 0;
    if (causes->replay.on_path.count && (key->function || key->call) &&
        removal_ns > all->path_ns + noise_ns) {
        saving_ns = key->function ? all->path_ns - mean_ns : fmin(saving_ns, all->path_ns);
        removal_ns = all->path_ns;
    }
    /* To lack a core while waiting costs nothing. The path does not tell it apart within calls. */
    if (causes->replay.on_path.count && key->state == RINGTRACE_STATE_STARVED)
        removal_ns = fmax(fmin(removal_ns, all->path_ns + weighing->path_calls_ns), saving_ns);
    const struct ringtrace_stack *frame =
        causes->replay.lateness ? rt_lateness_frame(causes->replay.lateness, all->key.activity)
                                : NULL;
    if (!frame && key->function)
        frame = rt_profile_hottest_line(causes->profile, key->function, key->state);
    /* A gather holds nobody up, so the ranks need not have met before the root began. */
    bool is_unshared = key->function && excess_ns >= UNSHARED * all->spent_ns;
    double alone_ns = fmax(all->alone_ns, is_unshared ? all->rooted_ns : 0);
    struct rt_cause cause = {.function = rt_activity_name(activity),
                             .state = key->state,
                             .call = key->call,
                             .frame = key->function || key->call ? frame : NULL,
                             .waited_ns = (rt_sum)all->waited_ns,
                             .rank = RINGTRACE_NONE,
                             .excess_ns = (rt_sum)excess_ns,
                             .saving_ns = (rt_sum)fmax(saving_ns, 0),
                             .removal_ns = (rt_sum)fmax(removal_ns, 0),
                             .is_unshared = is_unshared,
                             .alone = alone_ns / all->waited_ns,
                             .samples = all->samples};
    /* The culprits follow, with the most first. */
    const struct tally *end = rt_table_at(&weighing->tallies, weighing->tallies.count);
    for (const struct tally *each = all + 1; each < end && each->key.rank != ALL_RANKS; each++)
        cause.culprits += each->waited_ns >= all[1].waited_ns / 10;
    cause.rank = all[1].key.rank;
    cause.longest = all[1].longest;
    cause.rank_waited_ns = (rt_sum)all[1].waited_ns;
    return cause;
}

static int compare_tallies(const void *a, const void *b)
{
    const struct tally *left = a, *right = b;
    int order = RT_COMPARE(left->key.activity, right->key.activity);
    order = order ? order : (right->key.rank == ALL_RANKS) - (left->key.rank == ALL_RANKS);
    order = order ? order : RT_COMPARE(right->waited_ns, left->waited_ns);
    return order ? order : RT_COMPARE(left->key.rank, right->key.rank);
}

static int compare_causes(const void *a, const void *b)
{
    const struct rt_cause *left = a, *right = b;
    int order = RT_COMPARE(right->waited_ns, left->waited_ns);
    order = order ? order : RT_COMPARE(left->state, right->state);
    return order ? order
                 : RT_ORDER(strcmp(left->function ? left->function : "",
                                   right->function ? right->function : ""),
                            RT_COMPARE(left->rank, right->rank),
                            RT_COMPARE(left->removal_ns, right->removal_ns));
}

void rt_causes_weigh(struct rt_causes *causes, const struct rt_table *totals)
{
    struct weighing weighing = {causes, causes->replay.samples, (double)causes->times->whole.count,
                                .tallies = RT_TABLE_OF(struct tally)};
    if (weighing.ranks < 2)
        return;
    charge_waits(&weighing, totals);
    if (causes->share_read < 1 || causes->replay.unknown_error)
        charge_busiest(&weighing);
    add_profile(&weighing);
    name_by_profile(&weighing);
    add_limits(&weighing);
    rt_table_sort(&weighing.tallies, compare_tallies);
    RT_EACH_ENTRY (const struct tally, tally, &weighing.tallies) {
        if (tally->key.rank == ALL_RANKS && tally->waited_ns >= 1)
            RT_APPEND(causes->items, causes->count, cause_of(&weighing, tally));
    }
    RT_SORT(causes->items, causes->count, compare_causes);
    causes->waited_ns = (rt_sum)weighing.waited_ns;
    causes->saving_ns = (rt_sum)(weighing.waited_ns / weighing.ranks);
    rt_table_close(&weighing.tallies);
}
