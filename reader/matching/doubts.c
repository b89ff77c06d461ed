#include "formats/calls/calls.h"
#include "reader/matching/matcher.h"

struct doubt {
    struct rt_route key;
    bool on_side[2];
    int64_t since_ns[2];
};

/* Partitioned sends match apart from other sends, and in the order in which their requests were
 * made. Their starts look like any others. */
struct partitioned {
    struct rt_route key;
    uint32_t requests;
    bool other_sends;
};

void rt_doubts_open(struct rt_matcher *matcher)
{
    matcher->doubts = RT_TABLE_OF(struct doubt);
    matcher->partitioned = RT_TABLE_OF(struct partitioned);
}

bool rt_doubt_add(struct rt_matcher *matcher, struct rt_route route, enum rt_side side,
                  int64_t since_ns)
{
    struct doubt *doubt = rt_table_insert(&matcher->doubts, &route);
    if (!doubt)
        return rt_matcher_fail_memory(matcher);
    if (!doubt->on_side[side] || since_ns < doubt->since_ns[side])
        doubt->since_ns[side] = since_ns;
    doubt->on_side[side] = true;
    return true;
}

static bool notice_partitions(struct rt_matcher *matcher, const struct rt_party *party)
{
    struct rt_route route = rt_route_of(party, RT_SENDING);
    struct partitioned *entry = rt_table_insert(&matcher->partitioned, &route);
    if (!entry)
        return rt_matcher_fail_memory(matcher);
    if (party->event.subject->call == RT_MPI_Psend_init)
        entry->requests++;
    else
        entry->other_sends = true;
    return entry->requests + entry->other_sends < 2 ||
           rt_doubt_add(matcher, route, RT_SENDING, INT64_MIN);
}

static bool is_blocking_receive(uint16_t call)
{
    return call == RT_MPI_Recv || call == RT_MPI_Recv_c ||
           (call >= RT_MPI_Sendrecv && call <= RT_MPI_Sendrecv_replace_c);
}

bool rt_doubts_notice(struct rt_matcher *matcher, const struct rt_party *party)
{
    const struct ringtrace_subject *subject = party->event.subject;
    uint16_t call = subject->call;
    if (!subject->comm)
        return true;
    /* One that fails on truncation has used up a message. */
    if (subject->flags & RINGTRACE_FAILED)
        return !is_blocking_receive(call) || rt_doubt_add(matcher, rt_route_of(party, RT_RECEIVING),
                                                          RT_RECEIVING, party->event.start_ns);
    bool sends = subject->kind == RINGTRACE_SEND
                     ? call != RT_MPI_Start && call != RT_MPI_Startall
                     : call == RT_MPI_Psend_init || (call >= RT_MPI_Send && call < RT_MPI_Recv);
    return !party->partitions || !sends || notice_partitions(matcher, party);
}

bool rt_doubts_cover(const struct rt_matcher *matcher, const struct rt_message *message)
{
    for (int wildcards = 0; wildcards < 4; wildcards++) {
        struct rt_route route = message->route;
        route.ranks[RT_SENDING] = wildcards & 1 ? RINGTRACE_ANY : route.ranks[RT_SENDING];
        route.tag = wildcards & 2 ? RINGTRACE_ANY : route.tag;
        const struct doubt *doubt = rt_table_find(&matcher->doubts, &route);
        for (int side = 0; doubt && side < 2; side++) {
            const struct ringtrace_call *posted = &message->sides[side].posted;
            if (doubt->on_side[side] &&
                (!posted->process || posted->end_ns > doubt->since_ns[side]))
                return true;
        }
    }
    return false;
}
