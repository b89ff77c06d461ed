/* Why ranks waited, most time first, and what a fix would save. It is of the whole run.
 *
 * It joins the delays of waits/lateness.h over all ranks, so a cause that moves from rank to rank
 * is one cause. Waiting in MPI_Finalize counts too. It makes do with what there is: from a part of
 * the events it scales up by the totals, and without any it sees only ranks that are always late.
 */
#ifndef RT_ANALYSES_CAUSES_H
#define RT_ANALYSES_CAUSES_H

#include "model/core/times.h"
#include "model/stacks/profile.h"
#include "model/waits/replay.h"

struct rt_cause {
    /* A function, an MPI call or "[starved]"; NULL if it is unknown. All that is unknown, in one
     * state, is one cause. */
    const char *function;
    unsigned state; /* enum ringtrace_state, or 0 if that is unknown. */
    uint16_t call;  /* If the function is one; else 0. */
    /* The function's line with the most excess, and its callers; or NULL. */
    const struct ringtrace_stack *frame;

    rt_sum waited_ns;      /* Summed over the ranks that waited for it. */
    int32_t rank;          /* The culprit with the most of that, */
    rt_sum rank_waited_ns; /* and its part. */
    uint32_t culprits;     /* Those with at least a tenth as much, that one included. */
    /* How much longer its culprits spend there than the mean of the others, while they are late. */
    rt_sum excess_ns;

    /* By how much the run would be shorter if, in each step, all ranks spent equally long there. It
     * is 0 if another rank, which has more of other work, would then be as late. In the state
     * RINGTRACE_STATE_MPI the cause is a transfer, which may not be movable: see `removal_ns`. */
    rt_sum saving_ns;
    /* And if no rank spent any time there; for an unknown function, if the excess went away. */
    rt_sum removal_ns;

    struct ringtrace_stretch longest; /* Of the waits for `rank` that were read; or empty. */
    /* The share of the culprits' time in which the waiting ranks had no work; or, of work that only
     * the culprits have, the share whose result was awaited in a broadcast or scatter. */
    double alone;
    bool is_unshared; /* The others hardly run the function. */
    double samples;   /* About how many it rests on: see RT_FEW_SAMPLES. */
};

struct rt_causes {
    struct rt_task task;
    /* Quick causes read only about so many events, in a few stretches, and it may be changed; 0 is
     * for all. Either way finding them may change the run's times: see <ringtrace/clocks.h>. */
    uint64_t most_events;
    bool lends_ideals; /* Set it before the pass runs, if its replay is to have them. */
    bool reads_events;
    struct rt_task *sites; /* NULL unless only a part of those may be read. */

    bool is_found;
    struct rt_cause *items;
    size_t count;
    rt_sum waited_ns;  /* By all ranks, with what has no known culprit. */
    rt_sum saving_ns;  /* If all work were even in every step: the mean rank's waiting. */
    double share_read; /* Of the run's time: 1 for all events, 0 for none. */

    /* Of the whole run, for the caller too. The profile is NULL if there are no samples. */
    const struct rt_times *times;
    const struct rt_profile *profile;
    struct rt_replay replay; /* Of the part that was read. Its `lateness` is used up. */
};

/* It fails at the level `counts`. */
extern const struct rt_analysis rt_analysis_causes;

/* The same from few events, or from none if there are very many ranks. The pass leaves it
 * unfinished: call rt_causes_find, which does nothing to causes that have been found. */
extern const struct rt_analysis rt_analysis_quick_causes;
bool rt_causes_find(struct rt_causes *causes);

/* What they scale by. The entries of its result are struct rt_site_time. */
extern const struct rt_analysis rt_analysis_site_times;

#endif
