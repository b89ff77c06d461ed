/* The lane tells how much of a round was inside MPI calls. What the round's other samples leave of
 * that is the starved time inside them, and the rest is outside. */
#include "starved.h"

#include "events.h"
#include "observe.h"

#define PROBES 32
/* Samples are too coarse for one round, so its error is made up for in the next ones. This many
 * periods are carried at most, lest one phase of the program pay for another. */
#define MOST_CARRIED 16

/* Moments of the round, all inside calls or all outside. */
struct side {
    unsigned count;
    uint64_t at_ns[PROBES];
    struct rt_record calls[PROBES];
};

static void add(const struct rt_thread *thread, struct rt_sample sample, uint64_t at_ns,
                int64_t length_ns)
{
    if (!sample.stack)
        sample.where = rt_where_at(thread->tid, rt_events_ticks(at_ns));
    sample.state = RINGTRACE_STATE_STARVED;
    sample.guessed = true;
    rt_events_add(thread->number, sample, at_ns, (uint64_t)length_ns);
}

/* False if the lane cannot tell of enough moments. */
static bool probe(const struct rt_thread *thread, const struct rt_round *round,
                  struct side *outside, struct side *inside)
{
    uint64_t step_ns = (round->now_ns - round->before_ns) / PROBES;
    for (unsigned i = 0; i < PROBES; i++) {
        uint64_t at_ns = round->before_ns + i * step_ns + step_ns / 2;
        struct rt_record call;
        if (!rt_call_find(thread->tid, rt_events_ticks(at_ns), &call))
            continue;
        struct side *side = call.sig.kind ? inside : outside;
        side->at_ns[side->count] = at_ns;
        side->calls[side->count++] = call;
    }
    return 4 * (outside->count + inside->count) >= 3 * PROBES;
}

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

static int64_t part_inside(struct rt_account *account, const struct rt_round *round,
                           unsigned outside, unsigned inside, int64_t length_ns)
{
    int64_t all_ns = (int64_t)(account->placed_ns[false] + account->placed_ns[true]) + length_ns;
    int64_t due_ns = account->inside_due_ns + all_ns * inside / (inside + outside) -
                     (int64_t)account->placed_ns[true];
    int64_t part_ns = !inside ? 0 : !outside ? length_ns : clamp(due_ns, 0, length_ns);
    int64_t most_ns = MOST_CARRIED * (int64_t)round->period_ns;
    account->inside_due_ns = clamp(due_ns - part_ns, -most_ns, most_ns);
    return part_ns;
}

/* As samples of about a period each, so that they fall in a wait as often as their time does. */
static void spread(struct rt_thread *thread, const struct rt_round *round, const struct side *side,
                   struct rt_sample work, int64_t length_ns)
{
    if (!length_ns)
        return;
    int64_t count = clamp(length_ns / (int64_t)round->period_ns, 1, side->count);
    for (int64_t i = 0; i < count; i++) {
        int64_t at = (2 * i + 1) * side->count / (2 * count);
        const struct rt_record *call = &side->calls[at];
        add(thread, call->sig.kind ? rt_observe_in_call(thread, call, side->at_ns[at]) : work,
            side->at_ns[at], length_ns * (i + 1) / count - length_ns * i / count);
    }
}

void rt_starved_add(struct rt_thread *thread, const struct rt_round *round, int64_t length_ns)
{
    struct rt_account *account = &thread->account;
    struct rt_sample latest =
        account->running_at_ns >= account->blocked_at_ns ? account->running : account->blocked;
    struct side outside = {0}, inside = {0};
    bool is_known =
        !round->stopped_ns && !latest.where.paused && probe(thread, round, &outside, &inside);
    int64_t inside_ns =
        is_known ? part_inside(account, round, outside.count, inside.count, length_ns) : 0;
    if (is_known && (inside.count || latest.call)) {
        struct rt_sample work = latest.call ? account->in_work : latest;
        work = work.where.paused ? (struct rt_sample){0} : work;
        spread(thread, round, &inside, work, inside_ns);
        spread(thread, round, &outside, work, length_ns - inside_ns);
        return;
    }
    bool is_new = account->running_at_ns > round->before_ns;
    add(thread, latest, is_new ? account->running_at_ns : round->now_ns, length_ns);
}
