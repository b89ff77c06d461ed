/* Shares each wait among those who caused it.
 *
 * A rank that keeps another waiting passes on as much of the blame as it has itself waited longer
 * than the other since the two were last in step: since one waited for the other, or all ranks met.
 * It passes it to the culprits of its own latest waits, so chains resolve to their heads.
 *
 * A party is a value: a copy stays true, however far its process goes on. */
#ifndef RT_BLAME_H
#define RT_BLAME_H

#include "model/core/trace.h"

/* How many of a rank's waits are remembered; those in a row with one culprit count as one. */
#define RT_BLAME_CULPRITS 32
/* At least so many of those with one cause. */
#define RT_BLAME_CAUSES 128
#define RT_BLAME_SHARES (2 * RT_BLAME_CAUSES + 1)

/* How a process had spent its time up to `ns`. The rest was outside MPI. */
struct rt_mark {
    int64_t ns;
    int64_t waited_ns;
    int64_t mpi_ns; /* But for that. It is kept up only for delays. */
};

/* A process's latest waits, end to end on the scale of its `waited_ns`. They are only added to. */
struct rt_past {
    uint32_t holds;
    uint32_t room;
    struct rt_past_wait {
        int64_t from;
        int32_t culprit;
        uint32_t cause;
    } waits[];
};

/* A process at the start of a call. Whoever keeps a copy holds it. */
struct rt_party {
    const struct ringtrace_process *process;
    struct rt_mark now;
    struct rt_mark met;      /* When it was last in step with all ranks, or with the other party. */
    struct rt_past *history; /* NULL until it has waited. */
    uint32_t waits;          /* How many of those it has had. */
};

static inline void rt_party_hold(const struct rt_party *party)
{
    if (party->history)
        party->history->holds++;
}

static inline void rt_party_release(const struct rt_party *party)
{
    if (party->history && !--party->history->holds)
        free(party->history);
}

/* How many of its last waits could still excuse it: fewer than RT_BLAME_SHARES. */
uint32_t rt_party_count_excuses(const struct rt_party *party);

/* Gives the party a history of its own, of so many waits, which are to be filled in. */
void rt_party_make_history(struct rt_party *party, uint32_t count);

/* The marks of two processes when one last waited for the other, the waiting one's first. */
struct rt_encounter {
    struct rt_mark marks[2];
};

/* What a process knows of another, whose index is the key. */
struct rt_pair {
    uint32_t key;
    struct rt_encounter waited;
    struct rt_encounter held_up;
};

static inline const struct rt_mark *rt_mark_later(const struct rt_mark *mark,
                                                  const struct rt_mark *other)
{
    return other->ns > mark->ns ? other : mark;
}

/* For a wait of one party for another, with the marks of when they last met: how much of it the
 * other passes on. */
static inline int64_t rt_blame_excuse(const struct rt_party *own, const struct rt_party *other,
                                      const struct rt_encounter *met)
{
    int64_t they_waited = other->now.waited_ns - met->marks[1].waited_ns;
    if (they_waited <= 0)
        return 0;
    int64_t we_waited = RT_LARGER(own->now.waited_ns - met->marks[0].waited_ns, 0);
    int64_t most_ns =
        RT_SMALLER(other->now.ns - own->now.ns, other->now.waited_ns - other->met.waited_ns);
    return RT_LARGER(0, RT_SMALLER(they_waited - we_waited, most_ns));
}

struct rt_blame_share {
    int64_t time_ns;
    int32_t culprit; /* RINGTRACE_NONE for a call whose counterpart is not in the trace. */
    uint32_t cause;  /* The caller's number for what the culprit did; it travels with the blame. */
};

/* The one share is the late party's, and has all of the wait. This passes on what is excused, and
 * returns the number of shares. Those of a culprit are in a row. */
size_t rt_blame_assign(const struct rt_party *late, int32_t waiting_rank, int64_t excused_ns,
                       struct rt_blame_share shares[RT_BLAME_SHARES]);

void rt_blame_add_wait(struct rt_party *party, struct rt_blame_share share, bool with_causes);

/* Adds a share to what the party has waited. */
static inline void rt_blame_remember(struct rt_party *party, struct rt_blame_share share,
                                     bool with_causes)
{
    const struct rt_past_wait *last =
        party->waits ? &party->history->waits[party->waits - 1] : NULL;
    if (!last || last->culprit != share.culprit || last->cause != share.cause)
        rt_blame_add_wait(party, share, with_causes);
    party->now.waited_ns = RT_SMALLER(party->now.waited_ns + share.time_ns, INT64_MAX / 4);
}

#endif
