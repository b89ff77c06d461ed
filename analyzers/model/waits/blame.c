#include "model/waits/blame.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_ROOM 4

static size_t add_share(struct rt_blame_share *shares, size_t count, struct rt_blame_share share)
{
    size_t at = count;
    for (size_t i = 0; i < count; i++) {
        if (shares[i].culprit != share.culprit)
            continue;
        if (shares[i].cause == share.cause) {
            shares[i].time_ns += share.time_ns;
            return count;
        }
        at = i + 1;
    }
    memmove(shares + at + 1, shares + at, (count - at) * sizeof share);
    shares[at] = share;
    return count + 1;
}

size_t rt_blame_assign(const struct rt_party *late, int32_t waiting_rank, int64_t excused_ns,
                       struct rt_blame_share shares[RT_BLAME_SHARES])
{
    size_t count = 1;
    int64_t to = late->now.waited_ns;
    int64_t from = to - excused_ns;
    unsigned culprits = 0;
    for (uint32_t i = late->waits; to > from && i--;) {
        const struct rt_past_wait *wait = &late->history->waits[i];
        culprits += i + 1 == late->waits || wait->culprit != wait[1].culprit;
        if (culprits > RT_BLAME_CULPRITS)
            break;
        int64_t time_ns = to - RT_LARGER(wait->from, from);
        to = RT_SMALLER(to, wait->from);
        if (time_ns <= 0 || wait->culprit == waiting_rank)
            continue;
        shares[0].time_ns -= time_ns;
        count =
            add_share(shares, count, (struct rt_blame_share){time_ns, wait->culprit, wait->cause});
    }
    if (!shares[0].time_ns)
        memmove(shares, shares + 1, --count * sizeof *shares);
    return count;
}

/* How many of the last waits end after the party met all others, within those limits. */
static uint32_t count_recent(const struct rt_party *party, uint32_t most, uint32_t most_culprits)
{
    uint32_t count = 0, culprits = 0;
    for (int64_t to = party->now.waited_ns;
         count < RT_SMALLER(party->waits, most) && to > party->met.waited_ns; count++) {
        const struct rt_past_wait *wait = &party->history->waits[party->waits - 1 - count];
        culprits += !count || wait->culprit != wait[1].culprit;
        if (culprits > most_culprits)
            break;
        to = wait->from;
    }
    return count;
}

static struct rt_past *make_history(uint32_t room)
{
    struct rt_past *history = rt_must(malloc(sizeof *history + room * sizeof *history->waits));
    history->holds = 1;
    history->room = room;
    return history;
}

/* Copies of the party keep the old history. */
static void make_room(struct rt_party *party, uint32_t most)
{
    uint32_t kept = party->history ? count_recent(party, most, UINT32_MAX) : 0;
    struct rt_past *history = make_history(RT_LARGER(2 * kept, LEAST_ROOM));
    if (kept) {
        const struct rt_past_wait *old = party->history->waits, *first = old + party->waits - kept;
        memcpy(history->waits, first, kept * sizeof *first);
        /* A culprit outlasts its causes. */
        for (; first > old && first[-1].culprit == first->culprit; first--)
            history->waits->from = first[-1].from;
    }
    rt_party_release(party);
    party->history = history;
    party->waits = kept;
}

void rt_blame_add_wait(struct rt_party *party, struct rt_blame_share share, bool with_causes)
{
    if (!party->history || party->waits == party->history->room)
        make_room(party, with_causes ? RT_BLAME_CAUSES : RT_BLAME_CULPRITS);
    party->history->waits[party->waits++] =
        (struct rt_past_wait){party->now.waited_ns, share.culprit, share.cause};
}

uint32_t rt_party_count_excuses(const struct rt_party *party)
{
    return count_recent(party, UINT32_MAX, RT_BLAME_CULPRITS);
}

void rt_party_make_history(struct rt_party *party, uint32_t count)
{
    party->waits = count;
    party->history = count ? make_history(count) : NULL;
}
