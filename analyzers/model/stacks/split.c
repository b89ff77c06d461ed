/* Joins the sampled states to the exact time in MPI. */
#include "model/stacks/profile.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_SHARE 0.005

/* Makes them add up to `whole`, unless they are all 0. */
static void scale(double parts[RT_STATE_COUNT], double sum, double whole)
{
    for (size_t i = 0; i < RT_STATE_COUNT; i++)
        parts[i] = sum > 0 ? parts[i] / sum * whole : whole * 0;
}

/* How long threads lacked a core is measured, but where is a guess. So that time gives way first:
 * inside calls it is what the other states leave of `mpi_ns`. Returns what it moved there. */
static double move_starved(struct rt_split *split, double inside, double mpi_ns)
{
    size_t starved = RT_STATE_INDEX(RINGTRACE_STATE_STARVED);
    double moved = fmax(fmin(mpi_ns - inside, split->outside[starved]), -split->inside[starved]);
    split->inside[starved] += moved;
    split->outside[starved] -= moved;
    return moved;
}

struct rt_split rt_profile_split(const struct rt_profile *profile, const struct rt_time_sum *times)
{
    struct rt_split split = {0};
    double outside = 0, inside = 0, workers = 0, workers_inside = 0;
    for (size_t i = 0; i < profile->thread_count + !!profile->states; i++) {
        const struct rt_thread_time *thread =
            i < profile->thread_count ? &profile->threads[i] : &profile->unread;
        double before = workers;
        uint32_t weight = thread->thread ? rt_profile_weight(profile, thread->process) : 1;
        for (size_t state = 0; !thread->of_mpi && state < RT_STATE_COUNT; state++) {
            if (!thread->ns[state])
                continue;
            double ns = weight * (double)thread->ns[state];
            double in_call = weight * (double)thread->in_call_ns[state];
            if (thread->thread) {
                split.workers[state] += ns;
                workers += ns;
                workers_inside += in_call;
            } else {
                split.outside[state] += ns - in_call;
                split.inside[state] += in_call;
                outside += ns - in_call;
                inside += in_call;
            }
        }
        if (workers - before > LEAST_SHARE * weight * (double)thread->idle_ns)
            split.worker_count += weight;
    }
    if (workers < LEAST_SHARE * (outside + inside))
        split.worker_count = 0;
    scale(split.workers, workers, split.worker_count ? 1 : NAN);
    /* A process goes on being sampled after MPI_Finalize, where its span has ended. */
    double all = outside + inside, slack = 1e8 * profile->processes;
    split.agrees = times && times->mpi_share <= 1 && workers_inside <= 0.01 * all && all > 0 &&
                   fabs(all - (double)times->measured_ns) <= 0.05 * all + slack;
    double mpi_share = split.agrees ? times->mpi_share : inside / all;
    if (split.agrees) {
        inside += move_starved(&split, inside, mpi_share * fmin(all, (double)times->measured_ns));
        outside = all - inside;
    }
    scale(split.outside, outside, 1 - mpi_share);
    scale(split.inside, inside, mpi_share);
    if (!inside)
        split.inside[RT_STATE_INDEX(RINGTRACE_STATE_MPI)] = mpi_share;
    return split;
}

char *rt_shares_spell(const double shares[RT_STATE_COUNT], unsigned but)
{
    char *text = NULL;
    for (unsigned told = but ? 1U << RT_STATE_INDEX(but) : 0;;) {
        unsigned most = RT_STATE_COUNT;
        for (unsigned i = 0; i < RT_STATE_COUNT; i++)
            if (!(told & 1U << i) && shares[i] >= LEAST_SHARE &&
                (most == RT_STATE_COUNT || shares[i] > shares[most]))
                most = i;
        if (most == RT_STATE_COUNT)
            return text;
        told |= 1U << most;
        char *longer = rt_sprintf("%s%s%s %s", text ? text : "", text ? ", " : "",
                                  rt_spell_share(shares[most]).text,
                                  rt_state_name(RINGTRACE_STATE_RUNNING + most));
        free(text);
        text = longer;
    }
}
