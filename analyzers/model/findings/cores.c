/* The rules on cores: ranks that lack one, threads that outnumber them or leave them idle, and
 * binding. */
#include "base/text.h"
#include "model/findings/verdict.h"

#include <ctype.h>

#define RUNNING RT_STATE_INDEX(RINGTRACE_STATE_RUNNING)
#define IN_IO RT_STATE_INDEX(RINGTRACE_STATE_IO)
#define STARVED RT_STATE_INDEX(RINGTRACE_STATE_STARVED)
#define THREAD_WAIT RT_STATE_INDEX(RINGTRACE_STATE_THREAD_WAIT)

/* A thread that is not OpenMP's is a mere helper if it runs for less than this of the main one. */
#define HELPER_SHARE 0.1
/* Without samples, threads are taken to queue for their CPUs if they use this much of them. */
#define SATURATED 0.85

static char *capitalized(char *text)
{
    *text = (char)toupper((unsigned char)*text);
    return text;
}

static double threads_ns(const struct rt_rank_facts *rank, unsigned state)
{
    double sum_ns = rank->thread_count ? 0 : rank->state_ns[state];
    for (size_t i = 0; i < rank->thread_count; i++)
        sum_ns += rank->threads[i].of_mpi ? 0 : (double)rank->threads[i].ns[state];
    return sum_ns;
}

static double starved_ns(const struct rt_rank_facts *rank)
{
    return rank->state_ns[STARVED] + rank->starved_in_mpi_ns;
}

static bool is_crowded(const struct rt_rank_facts *rank)
{
    return rank->cpus->own >= 1 && rank->cpus->threads > rank->cpus->own;
}

/* Where the samples cannot tell why a rank was late, it is the share of all that rank's time. */
static double share_for_a_core(const struct rt_evidence *evidence, const struct rt_cause *cause,
                               bool crowded)
{
    const struct ringtrace_process *culprit =
        cause->state ? NULL : ringtrace_run_rank(evidence->trace->run, cause->rank);
    if (culprit)
        return fmin(starved_ns(&evidence->ranks[culprit->index]) / evidence->span_ns, 1);
    return cause->state == RINGTRACE_STATE_STARVED ||
           (crowded && cause->state == RINGTRACE_STATE_THREAD_WAIT);
}

/* The mean rank's work that was held up for a core, its waits for ranks that were, and its part of
 * the transfers. To lack a core while waiting for something else does no harm. */
static double lost_ns(const struct rt_verdict *verdict, bool crowded)
{
    const struct rt_evidence *evidence = verdict->evidence;
    double count = (double)evidence->count, own_ns = 0, inside_ns = 0, waits_ns = 0;
    double transfer_ns = evidence->mpi_ns;
    RT_EACH_RANK (rank, evidence) {
        own_ns += (rank->state_ns[STARVED] + (crowded ? rank->state_ns[THREAD_WAIT] : 0)) / count;
        inside_ns += rank->starved_in_mpi_ns / count;
    }
    RT_EACH_CAUSE (cause, evidence) {
        waits_ns += share_for_a_core(evidence, cause, crowded) * (double)cause->waited_ns / count;
        transfer_ns -= cause->state == RINGTRACE_STATE_MPI ? 0 : (double)cause->waited_ns / count;
    }
    /* A transfer stalls while either end has no core. */
    double stalled = fmin(fmin(count, 2) * inside_ns / fmax(evidence->mpi_ns, 1), 1);
    return own_ns + waits_ns + stalled * fmax(transfer_ns, 0);
}

/* What the run gains if no thread lacks a core, and each rank has no more than `most_cores`. */
static double gain_ns(const struct rt_verdict *verdict, bool crowded,
                      double (*most_cores)(const struct rt_rank_facts *rank))
{
    double longest_ns = 0;
    RT_EACH_RANK (rank, verdict->evidence) {
        double own_ns = rank->work_ns - rank->state_ns[STARVED];
        if (crowded)
            own_ns = fmax(own_ns - rank->state_ns[THREAD_WAIT],
                          (threads_ns(rank, RUNNING) + threads_ns(rank, IN_IO)) /
                              fmax(fmin(rank->cpus->threads, most_cores(rank)), 1));
        longest_ns = fmax(longest_ns, own_ns);
    }
    return fmin(lost_ns(verdict, crowded), verdict->evidence->span_ns - longest_ns);
}

static double cores_of_the_node(const struct rt_rank_facts *rank)
{
    return fmax(rank->cpus->own, floor(rank->cpus->of_node));
}

static double a_core_each(const struct rt_rank_facts *rank)
{
    return rank->cpus->threads;
}

static const char *say_threads(const struct rt_evidence *evidence,
                               const struct rt_rank_facts *worst)
{
    int32_t *list = NULL;
    size_t count = 0;
    RT_EACH_RANK (rank, evidence)
        if (is_crowded(rank))
            RT_PUSH(list, count, rank->time->process->rank);
    struct rt_ranks ranks = rt_ranks_of(list, count);
    char *own = rt_format("rank %d has %u busy threads for %.4g core%s", worst->time->process->rank,
                          worst->cpus->threads, round(worst->cpus->own * 10.0) / 10,
                          worst->cpus->own == 1 ? "" : "s");
    return count > 1 ? rt_format("%s run too many threads: %s",
                                 capitalized(rt_ranks_name(&ranks, 4)), own)
                     : capitalized(own);
}

static struct rt_finding tell_threads(const struct rt_verdict *verdict,
                                      const struct rt_rank_facts *worst)
{
    double cores = fmin(cores_of_the_node(worst), worst->cpus->threads);
    struct rt_finding finding = {
        .kind = "threads",
        gain_ns(verdict, true, cores_of_the_node),
        rt_format("%s. They wait for a core %s of the time.", say_threads(verdict->evidence, worst),
                  rt_say_share(fmin(threads_ns(worst, STARVED) / worst->cpus->threads /
                                        (double)worst->time->time_ns,
                                    1))),
        cores > worst->cpus->own
            ? rt_format("Giving each rank %.0f cores, and as many threads, would save about", cores)
            : rt_format("Running %s on each rank would save about",
                        rt_spell_plural((rt_sum)cores, "thread").text),
        "binding"};
    /* Threads that wait in turn waste nothing, but are no quicker than fewer would be. */
    if (!rt_matters_as_sampled(verdict, finding.saving_ns)) {
        finding.saving_ns = gain_ns(verdict, true, a_core_each);
        finding.cure = "Fewer would be as quick. A core for each would save about";
    }
    return finding;
}

static struct rt_finding tell_starved(const struct rt_verdict *verdict,
                                      const struct rt_rank_facts *worst)
{
    const struct rt_evidence *evidence = verdict->evidence;
    int32_t *list = NULL;
    size_t count = 0;
    double sum_ns = 0;
    RT_EACH_RANK (rank, evidence)
        if (2 * starved_ns(rank) >= starved_ns(worst)) {
            RT_PUSH(list, count, rank->time->process->rank);
            sum_ns += starved_ns(rank);
        }
    struct rt_ranks ranks = rt_ranks_of(list, count);
    bool shared = worst->cpus->own > 0 && worst->cpus->own < 1;
    return (struct rt_finding){
        .kind = "starved",
        gain_ns(verdict, false, NULL),
        rt_format("%s %s for a core %s of the time: %s.", capitalized(rt_ranks_name(&ranks, 4)),
                  count > 1 ? "wait" : "waits",
                  rt_say_share(sum_ns / (double)count / evidence->span_ns),
                  shared ? "there are more ranks than cores where they may run"
                         : "other programs use the same cores, or a quota limits them"),
        "A core to itself for each rank would save about",
        "functions --by state"};
}

static void judge_unsampled(struct rt_verdict *verdict)
{
    RT_EACH_RANK (rank, verdict->evidence)
        if (is_crowded(rank) && rank->time->time_ns > 0 &&
            rank->cpus->used_ns >= SATURATED * rank->cpus->own * (double)rank->time->time_ns) {
            rt_verdict_add(verdict,
                           (struct rt_finding){
                               .kind = "threads",
                               NAN,
                               rt_format("%s. Run fewer threads, or give each rank more cores.",
                                         say_threads(verdict->evidence, rank)),
                               .command = "binding",
                               .process = rank->time->process});
            return;
        }
}

void rt_judge_cores(struct rt_verdict *verdict)
{
    const struct rt_evidence *evidence = verdict->evidence;
    if (!evidence->profile) {
        judge_unsampled(verdict);
        return;
    }
    const struct rt_rank_facts *worst = evidence->ranks;
    RT_EACH_RANK (rank, evidence)
        if (threads_ns(rank, STARVED) > threads_ns(worst, STARVED) &&
            rt_profile_weight(evidence->profile, rank->time->process))
            worst = rank;
    bool crowded = is_crowded(worst);
    if (!rt_matters_as_sampled(verdict, threads_ns(worst, STARVED)))
        return;
    struct rt_finding finding = (crowded ? tell_threads : tell_starved)(verdict, worst);
    if (!rt_matters_as_sampled(verdict, finding.saving_ns))
        return;
    finding.process = worst->time->process;
    finding.moment = rt_moment_seen(verdict, finding.process,
                                    (struct rt_activity_key){.state = RINGTRACE_STATE_STARVED});
    verdict->starved_ns = finding.saving_ns;
    RT_EACH_CAUSE (cause, evidence)
        *rt_verdict_left(verdict, cause) *= 1 - share_for_a_core(evidence, cause, crowded);
    rt_verdict_add(verdict, finding);
}

/* How many threads could work at once. */
static double team_of(const struct rt_rank_facts *rank)
{
    double team = 0;
    for (size_t i = 0; i < rank->thread_count; i++) {
        const struct rt_thread_time *thread = &rank->threads[i];
        team += !thread->of_mpi &&
                (!thread->thread || thread->of_openmp ||
                 (double)thread->ns[RUNNING] >= HELPER_SHARE * fmax(rank->state_ns[RUNNING], 1));
    }
    return rank->cpus->own > 0 ? fmin(team, floor(rank->cpus->own)) : team;
}

/* What the rank would gain if all of its team worked whenever one does. */
static double idle_ns(const struct rt_rank_facts *rank)
{
    double team = team_of(rank), main_ns = rank->state_ns[RUNNING];
    if (team < 2 || rank->threads->thread)
        return 0;
    double all_ns = threads_ns(rank, RUNNING) - (double)rank->threads->ns[RUNNING] + main_ns;
    return fmax(main_ns + rank->state_ns[THREAD_WAIT] - all_ns / team, 0);
}

/* The function in which the main thread and the others differ the most, or wait for each other. */
static const struct ringtrace_function *find_idling(const struct rt_profile *profile,
                                                    const struct rt_rank_facts *rank, bool *alone)
{
    struct rt_table *leads = RT_TABLE_NEW(struct rt_function_score),
                    *others = RT_TABLE_NEW(struct rt_function_score),
                    *scores = RT_TABLE_NEW(struct rt_function_score);
    double workers = team_of(rank) - 1;
    for (size_t i = 0; i < profile->rank_count; i++) {
        const struct rt_rank_time *time = &profile->ranks[i];
        if (time->process != rank->time->process || rt_function_is_runtime(time->blamed))
            continue;
        struct rt_function_score *lead = rt_table_get(leads, (const void *)&time->blamed),
                                 *other = rt_table_get(others, (const void *)&time->blamed),
                                 *score = rt_table_get(scores, (const void *)&time->blamed);
        double ns = (double)time->time.ns;
        if (time->state == RINGTRACE_STATE_RUNNING)
            lead->ns += time->of_main_thread ? ns * workers : -ns;
        if (time->state == RINGTRACE_STATE_THREAD_WAIT)
            score->ns += ns / 2;
        other->ns += time->of_main_thread ? 0 : ns;
    }
    RT_EACH_ENTRY (struct rt_function_score, score, scores)
        score->ns += fabs(((struct rt_function_score *)rt_table_find(leads, score))->ns);
    const struct ringtrace_function *function = rt_best_function(scores);
    *alone = function &&
             !((struct rt_function_score *)rt_table_find(others, (const void *)&function))->ns;
    return function;
}

void rt_judge_idle_threads(struct rt_verdict *verdict)
{
    const struct rt_evidence *evidence = verdict->evidence;
    const struct rt_rank_facts *worst = evidence->ranks;
    double mean_ns = 0, most_ns = INFINITY;
    if (!evidence->profile)
        return;
    RT_EACH_RANK (rank, evidence) {
        double weight = rt_profile_weight(evidence->profile, rank->time->process);
        if (!weight)
            continue;
        mean_ns += weight * idle_ns(rank) / (double)evidence->count;
        most_ns = fmin(most_ns, rt_most_gain(verdict, rank, idle_ns(rank)));
        worst = idle_ns(rank) > idle_ns(worst) ? rank : worst;
    }
    double saving_ns = fmin(mean_ns, most_ns);
    if (!rt_matters_as_sampled(verdict, saving_ns) || !rt_matters_as_symptom(verdict, saving_ns))
        return;
    bool alone;
    const struct ringtrace_process *process = worst->time->process;
    const struct ringtrace_function *function = find_idling(evidence->profile, worst, &alone);
    struct rt_code_place place = rt_place_of_function(verdict, function, RINGTRACE_STATE_RUNNING);
    const char *where =
        !function ? ""
        : alone   ? rt_format(", most of all while only the main one runs %s", place.words)
                  : rt_format(", most of all in %s", place.words);
    rt_verdict_add(
        verdict,
        (struct rt_finding){
            .kind = "threads",
            saving_ns,
            rt_format("The %.0f threads of rank %d are idle for %s each on average%s.",
                      team_of(worst), process->rank, rt_say_ns(idle_ns(worst)), where),
            "Keeping them all busy would save about",
            rt_format("functions --by thread --ranks %d", process->rank),
            process,
            place,
            rt_moment_seen(verdict, process, (struct rt_activity_key){.function = function})});
}

/* Being unbound is left out: where it does harm, the rank also spans NUMA nodes or shares cores. */
void rt_judge_binding(struct rt_verdict *verdict)
{
    const struct rt_evidence *evidence = verdict->evidence;
    for (int fault = RT_BINDING_SHARED_CORE; evidence->count > 1 && fault < RT_BINDING_FAULTS;
         fault++) {
        char *words = rt_binding_fault_spell(&evidence->resources.faults, fault);
        if (words && !(fault == RT_BINDING_SHARED_CORE && verdict->starved_ns > 0))
            rt_verdict_add(verdict,
                           (struct rt_finding){.kind = "binding",
                                               NAN,
                                               rt_format("%s.", capitalized(words)),
                                               .command = "binding",
                                               .process = ringtrace_run_rank(
                                                   evidence->trace->run,
                                                   evidence->resources.faults.of[fault].ranks[0])});
    }
}
