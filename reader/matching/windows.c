/* What one-sided calls waited for. The trace has neither the groups of MPI_Win_post and
 * MPI_Win_start nor the kinds of locks, so this goes by the targets of calls and by their times:
 * when a call ends, it looks at the latest signals of the processes that it concerns. */
#include "formats/calls/calls.h"
#include "reader/matching/matcher.h"

#include <stdlib.h>

/* A quicker call is taken not to have been held up. */
#define LEAST_WAIT_NS 10000
/* A process that is away from MPI for less hardly keeps it from making progress. */
#define LEAST_ABSENCE_NS 100000

struct target {
    int32_t key;
};

bool rt_windows_open(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    endpoint->targets = RT_TABLE_OF(struct target);
    return !matcher->epochs ||
           (endpoint->signals = calloc(RT_SIGNAL_KINDS, sizeof *endpoint->signals)) ||
           rt_matcher_fail_memory(matcher);
}

void rt_windows_close(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    for (int kind = 0; endpoint->signals && kind < RT_SIGNAL_KINDS; kind++)
        rt_matcher_forget(matcher, &endpoint->signals[kind].call);
    free(endpoint->signals);
    rt_table_close(&endpoint->targets);
}

static struct rt_endpoint *endpoint_of(const struct rt_matcher *matcher, int32_t rank)
{
    return matcher->by_rank[rank] ? matcher->by_rank[rank]->endpoint : NULL;
}

static bool ends_epoch(uint16_t call)
{
    return call == RT_MPI_Win_complete || call == RT_MPI_Win_unlock_all;
}

/* The call's own target, or else all since it last synchronized. NULL past the last. */
static const int32_t *target_at(const struct rt_endpoint *endpoint, size_t index)
{
    const struct ringtrace_call *open = &rt_open_step(endpoint)->view.call;
    const int32_t *target = &endpoint->steps[open->thread].target;
    uint16_t call = open->call;
    if (*target >= 0)
        return index ? NULL : target;
    bool on_all =
        ends_epoch(call) || call == RT_MPI_Win_flush_all || call == RT_MPI_Win_flush_local_all;
    return on_all && index < endpoint->targets.count ? rt_table_at(&endpoint->targets, index)
                                                     : NULL;
}

static void raise_signal(struct rt_matcher *matcher, const struct rt_endpoint *from,
                         struct rt_endpoint *at, enum rt_signal_kind kind, int64_t previous_ns)
{
    if (!at)
        return;
    struct rt_signal *signal = &at->signals[kind];
    rt_matcher_forget(matcher, &signal->call);
    signal->call = from->call;
    signal->call.note = from->note;
    signal->worth = rt_matcher_post(matcher, from, &signal->call);
    signal->outside_since_ns = previous_ns;
}

bool rt_windows_observe(struct rt_matcher *matcher, struct rt_endpoint *endpoint,
                        int64_t previous_ns)
{
    const struct ringtrace_subject *subject = endpoint->event.subject;
    struct rt_thread *thread = &endpoint->steps[endpoint->call.thread];
    uint16_t call = subject->call;
    if (previous_ns < endpoint->call.start_ns - LEAST_ABSENCE_NS)
        raise_signal(matcher, endpoint, endpoint, RT_SIGNAL_ENTERED, previous_ns);
    if (call < RT_MPI_Win_fence || call > RT_MPI_Compare_and_swap ||
        subject->kind == RINGTRACE_POLLS || subject->flags & RINGTRACE_FAILED)
        return true;
    endpoint->due = call == RT_MPI_Win_fence ? NULL : thread;
    endpoint->due_ns = endpoint->call.end_ns;
    thread->target = subject->peer;
    if (call == RT_MPI_Win_fence || call == RT_MPI_Win_start || call == RT_MPI_Win_lock_all)
        rt_table_clear(&endpoint->targets);
    if (call == RT_MPI_Win_post) {
        raise_signal(matcher, endpoint, endpoint, RT_SIGNAL_POSTED, previous_ns);
        matcher->last_post = &endpoint->signals[RT_SIGNAL_POSTED];
    }
    const int32_t *target;
    for (size_t i = 0;
         (ends_epoch(call) || call == RT_MPI_Win_unlock) && (target = target_at(endpoint, i)); i++)
        raise_signal(matcher, endpoint, endpoint_of(matcher, *target),
                     call == RT_MPI_Win_complete ? RT_SIGNAL_COMPLETED : RT_SIGNAL_UNLOCKED,
                     previous_ns);
    return call < RT_MPI_Put || subject->peer < 0 ||
           rt_table_insert(&endpoint->targets, &subject->peer) || rt_matcher_fail_memory(matcher);
}

/* Unless the call surely needs the signal, that counts only if it would explain most of a long
 * call. */
static void consider(struct ringtrace_step *step, const struct rt_signal *signal, bool needed)
{
    if (!signal || !signal->call.process || signal->call.process == step->call.process)
        return;
    int64_t wait_ns = signal->call.start_ns - step->call.start_ns;
    if (needed || (wait_ns >= LEAST_WAIT_NS && wait_ns >= step->busy_ns / 2))
        rt_step_consider(step, &signal->call, needed ? signal->worth : INT64_MIN, RINGTRACE_WINDOW);
}

void rt_windows_consider(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    struct ringtrace_step *step = &rt_open_step(endpoint)->view;
    uint16_t call = step->call.call;
    if (call == RT_MPI_Win_start)
        consider(step, matcher->last_post, false);
    if (call == RT_MPI_Win_wait || call == RT_MPI_Win_test)
        consider(step, &endpoint->signals[RT_SIGNAL_COMPLETED], true);
    const int32_t *rank;
    for (size_t i = 0; (rank = target_at(endpoint, i)); i++) {
        const struct rt_endpoint *target = endpoint_of(matcher, *rank);
        if (!target) {
            step->in_doubt = true;
            continue;
        }
        consider(step, &target->signals[RT_SIGNAL_POSTED], call == RT_MPI_Win_complete);
        consider(step, &target->signals[RT_SIGNAL_UNLOCKED], false);
        const struct rt_signal *entered = &target->signals[RT_SIGNAL_ENTERED];
        if (entered->outside_since_ns <= entered->call.start_ns - step->busy_ns / 2)
            consider(step, entered, false);
    }
    if (call == RT_MPI_Win_flush_all)
        rt_table_clear(&endpoint->targets);
}
