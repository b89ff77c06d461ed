/* Mostly all members have entered before a step ends, and it needs only the last of them and the
 * greatest worth. For any other step, they are put in order of time. */
#include "reader/matching/links.h"

/* Of a scan or an intercommunicator, lest time grow with the square of their number. */
#define MOST_MEMBERS_SEARCHED 256

/* An entry in that order. The sums and the peak are of it and all before it. */
struct place {
    int64_t start_ns;
    uint32_t process;
    uint32_t index;
    uint32_t entered;
    uint32_t needed;
    uint32_t run; /* From this place on, all are of one group. */
    int64_t peak;
};

/* Where a rank is among the members of a neighbour collective. */
struct slot {
    int32_t key;
    uint32_t member;    /* 1 + its index, or 0 until it has come. */
    uint32_t last_edge; /* 1 + its index, or 0. */
};

/* One of the ranks that a member sends to or receives from. */
struct edge {
    int32_t neighbour;
    uint32_t previous; /* As `last_edge`. */
};

struct crossing_edge {
    struct rt_collective_key key;
    int32_t source;
    int32_t destination;
};

static const struct ringtrace_call *call_at(const struct rt_collective *collective, size_t index)
{
    return &rt_member_at(collective, index)->side.posted;
}

bool rt_call_is_among_neighbours(uint16_t call)
{
    return call >= RT_MPI_Neighbor_allgather && call <= RT_MPIX_Neighbor_alltoallw_init;
}

static bool is_root(const struct ringtrace_member *member)
{
    return member->root == member->side.posted.process->rank;
}

static bool looks_around(const struct ringtrace_member *member, unsigned traits)
{
    return !(traits & RT_TRAIT_ONE_TO_ALL) && (!(traits & RT_TRAIT_ALL_TO_ONE) || is_root(member));
}

bool rt_member_looks_around(const struct ringtrace_member *member)
{
    return looks_around(member, rt_call_traits(member->call));
}

void rt_meeting_open(struct rt_collective *collective)
{
    collective->meeting =
        (struct rt_meeting){.first_ns = INT64_MAX, .least_end_ns = INT64_MAX, .peak = INT64_MIN};
    collective->order.size = collective->edges.size = 0;
    if (!collective->slots.entry_size)
        collective->slots = RT_TABLE_OF(struct slot);
    rt_table_clear(&collective->slots);
}

void rt_meeting_enter(struct rt_matcher *matcher, struct rt_collective *collective, uint32_t index)
{
    struct rt_meeting *meeting = &collective->meeting;
    const struct ringtrace_member *member = rt_member_at(collective, index);
    const struct ringtrace_call *posted = &member->side.posted;
    meeting->needed += rt_entry_at(collective, index)->needed;
    meeting->unready++;
    meeting->first_ns = RT_MIN(meeting->first_ns, posted->start_ns);
    if (posted->end_ns < meeting->least_end_ns && rt_member_looks_around(member))
        meeting->least_end_ns = posted->end_ns;
    if (is_root(member) &&
        (!meeting->root || rt_call_follows(call_at(collective, meeting->root - 1), posted)))
        meeting->root = index + 1;
    uint32_t *last = meeting->last;
    if (!last[1] || rt_call_follows(posted, call_at(collective, last[1] - 1))) {
        bool leads = !last[0] || rt_call_follows(posted, call_at(collective, last[0] - 1));
        last[1] = leads ? last[0] : index + 1;
        last[0] = leads ? index + 1 : last[0];
    }
    if (!rt_call_is_among_neighbours(member->call))
        return;
    struct slot *slot = rt_table_insert(&collective->slots, &posted->process->rank);
    if (slot)
        slot->member = index + 1;
    else
        rt_matcher_fail_memory(matcher);
}

static void add_edge(struct rt_matcher *matcher, struct rt_collective *collective, int32_t rank,
                     int32_t neighbour)
{
    struct slot *slot = rt_table_insert(&collective->slots, &rank);
    const struct edge edge = {neighbour, slot ? slot->last_edge : 0};
    if (slot && RT_PUSH(collective->edges, edge))
        slot->last_edge = (uint32_t)RT_COUNT(collective->edges, struct edge);
    else
        rt_matcher_fail_memory(matcher);
}

void rt_meeting_connect(struct rt_matcher *matcher, struct rt_collective *collective,
                        const struct rt_endpoint *endpoint, int32_t destination)
{
    const struct rt_partner *other = destination >= 0 ? matcher->by_rank[destination] : NULL;
    const struct crossing_edge record = {collective->key, endpoint->rank, destination};
    add_edge(matcher, collective, endpoint->rank, destination);
    if (other && other->endpoint)
        add_edge(matcher, collective, destination, endpoint->rank);
    else if (other)
        rt_cross(matcher, other->share, RT_CROSSING_EDGE, &record, sizeof record);
}

void rt_hear_edge(struct rt_matcher *matcher, uint32_t from, const void *record)
{
    (void)from;
    const struct crossing_edge *got = record;
    struct rt_collective *collective =
        matcher->comms[got->key.comm] ? rt_collective_find(matcher, &got->key, true) : NULL;
    if (collective)
        add_edge(matcher, collective, got->destination, got->source);
}

/* Whoever waits for all up to some place is on the list of that place's entry. */
static void settle(struct rt_matcher *matcher, struct rt_collective *collective)
{
    struct place *order = RT_ITEMS(collective->order, struct place);
    for (uint32_t *at = &collective->meeting.settled; *at < collective->count; ++*at) {
        struct rt_entry *entry = rt_entry_at(collective, order[*at].index);
        if (!entry->ready || order[*at].start_ns >= matcher->horizon_ns)
            break;
        order[*at].peak = *at ? RT_MAX(order[*at - 1].peak, entry->worth) : entry->worth;
        rt_scripts_wake(matcher, &entry->waiters);
    }
}

void rt_meeting_play(struct rt_matcher *matcher, struct rt_collective *collective, uint32_t index,
                     int64_t worth)
{
    struct rt_meeting *meeting = &collective->meeting;
    struct rt_entry *entry = rt_entry_at(collective, index);
    entry->worth = worth;
    entry->ready = true;
    meeting->peak = RT_MAX(meeting->peak, worth);
    if (entry->waiters)
        rt_scripts_wake(matcher, &entry->waiters);
    if (!--meeting->unready)
        rt_scripts_wake(matcher, &meeting->waiters);
    if (collective->order.size == collective->count * sizeof(struct place))
        settle(matcher, collective);
    if (entry->leader)
        rt_bundle_play(matcher, collective, index);
}

static int compare_places(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    return a->start_ns != b->start_ns ? RT_COMPARE(a->start_ns, b->start_ns)
                                      : RT_COMPARE(a->process, b->process);
}

static bool put_in_order(struct rt_matcher *matcher, struct rt_collective *collective)
{
    uint32_t known = (uint32_t)RT_COUNT(collective->order, struct place), count = collective->count;
    if (known == count)
        return true;
    if (!rt_matcher_extend(matcher, &collective->order, (count - known) * sizeof(struct place)))
        return false;
    struct place *order = RT_ITEMS(collective->order, struct place);
    uint32_t settled = collective->meeting.settled;
    for (uint32_t i = known; i < count; i++) {
        order[i] = (struct place){call_at(collective, i)->start_ns,
                                  call_at(collective, i)->process->index, .index = i};
        /* Where the run is read in order of time, equals come in any order. */
        while (settled && compare_places(&order[settled - 1], &order[i]) > 0)
            settled--;
    }
    collective->meeting.settled = settled;
    qsort(order + settled, count - settled, sizeof *order, compare_places);
    for (uint32_t i = settled; i < count; i++) {
        const struct rt_entry *entry = rt_entry_at(collective, order[i].index);
        const struct place before = i ? order[i - 1] : (struct place){.index = order[i].index};
        order[i].entered = before.entered + entry->weight;
        order[i].needed = before.needed + entry->needed;
        order[i].run =
            rt_entry_at(collective, before.index)->group == entry->group ? before.run : i;
    }
    return true;
}

static struct rt_endpoint **consider_one(struct ringtrace_step *step,
                                         const struct rt_collective *collective, size_t index,
                                         int64_t limit_ns)
{
    struct rt_entry *entry = rt_entry_at(collective, index);
    if (call_at(collective, index)->start_ns > limit_ns)
        return NULL;
    if (!entry->ready)
        return &entry->waiters;
    rt_step_consider(step, call_at(collective, index), entry->worth, RINGTRACE_MEMBER);
    return NULL;
}

/* It looks at none until it can look at all, so a step that is forced on has seen none. */
static struct rt_endpoint **consider_neighbours(struct ringtrace_step *step,
                                                const struct rt_collective *collective,
                                                int64_t limit_ns)
{
    const struct edge *edges = RT_ITEMS(collective->edges, struct edge);
    const struct slot *own = rt_table_find(&collective->slots, &step->call.process->rank);
    struct ringtrace_step trial = *step;
    for (uint32_t i = own ? own->last_edge : 0; i; i = edges[i - 1].previous) {
        const struct slot *slot = rt_table_find(&collective->slots, &edges[i - 1].neighbour);
        struct rt_endpoint **list =
            slot && slot->member ? consider_one(&trial, collective, slot->member - 1, limit_ns)
                                 : NULL;
        if (list)
            return list;
    }
    *step = trial;
    return NULL;
}

/* From the last of `places` to enter, until no earlier one can matter. */
static void consider_in_order(struct ringtrace_step *step, const struct rt_collective *collective,
                              uint32_t index, size_t places)
{
    const struct place *order = RT_ITEMS(collective->order, struct place);
    const struct ringtrace_member *member = rt_member_at(collective, index);
    const struct rt_entry *own = rt_entry_at(collective, index);
    bool scans = member->to == RINGTRACE_TO_HIGHER;
    int64_t needs = INT64_MIN;
    for (size_t i = places, left = MOST_MEMBERS_SEARCHED; i--;) {
        const struct rt_entry *other = rt_entry_at(collective, order[i].index);
        if (!scans && member->comm->remote && other->group == own->group) {
            i = order[i].run;
            continue;
        }
        if (other == own || (scans && other->own_rank >= own->own_rank))
            continue;
        needs =
            RT_MAX(needs, scans || member->comm->remote ? other->worth : order[places - 1].peak);
        rt_step_consider(step, call_at(collective, order[i].index), needs, RINGTRACE_MEMBER);
        if (needs >= order[i].peak || !--left)
            return;
    }
}

/* True if some member cannot be expected, whatever the call. */
static bool is_short(const struct rt_matcher *matcher, const struct rt_collective *collective)
{
    const struct rt_comm_state *comm = collective->comm;
    return matcher->in_order
               ? collective->expected < comm->size
               : comm->found < comm->size || comm->first_end_ns < collective->meeting.first_ns;
}

/* `sums` are those of the members that entered in time. */
static void judge(const struct rt_matcher *matcher, struct ringtrace_step *step,
                  const struct rt_collective *collective, const struct ringtrace_member *own,
                  unsigned traits, struct place sums)
{
    uint32_t size = collective->comm->size;
    bool together = traits & RT_TRAIT_TOGETHER && sums.entered == size;
    /* In a stretch, the clocks may be too rough to go by. */
    if (matcher->in_order)
        sums = (struct place){.entered = collective->present, .needed = collective->meeting.needed};
    /* Where sizes differ by member, one need not wait for those that give nothing. */
    bool uneven = own->call >= RT_MPI_Allgatherv && own->call <= RT_MPIX_Allgatherv_init;
    bool needs_all = !(traits & RT_TRAIT_ALL_TO_ONE) && !own->comm->remote &&
                     (uneven ? sums.needed == size : rt_member_is_needed(own));
    if (needs_all || together)
        step->collective = collective->comm->comm;
    step->in_doubt |= needs_all && sums.entered < size;
}

struct rt_endpoint **rt_meeting_consider(struct rt_matcher *matcher, struct ringtrace_step *step,
                                         struct rt_link link, int64_t limit_ns)
{
    struct rt_collective *collective = link.collective;
    struct rt_meeting *meeting = &collective->meeting;
    const struct ringtrace_member *own = rt_member_at(collective, link.index);
    unsigned traits = rt_call_traits(own->call);
    step->in_doubt |= is_short(matcher, collective);
    if (!looks_around(own, traits))
        return traits & RT_TRAIT_ONE_TO_ALL && meeting->root && !is_root(own)
                   ? consider_one(step, collective, meeting->root - 1, limit_ns)
                   : NULL;
    if (rt_call_is_among_neighbours(own->call))
        return consider_neighbours(step, collective, limit_ns);
    if (call_at(collective, meeting->last[0] - 1)->start_ns <= limit_ns && !own->comm->remote &&
        own->to != RINGTRACE_TO_HIGHER) {
        if (meeting->unready)
            return &meeting->waiters;
        judge(matcher, step, collective, own, traits,
              (struct place){.entered = collective->present, .needed = meeting->needed});
        uint32_t last = meeting->last[meeting->last[0] == link.index + 1];
        if (last)
            rt_step_consider(step, call_at(collective, last - 1), meeting->peak, RINGTRACE_MEMBER);
        return NULL;
    }
    if (!put_in_order(matcher, collective))
        return NULL;
    settle(matcher, collective);
    const struct place *order = RT_ITEMS(collective->order, struct place);
    size_t places = RT_BISECT(i, collective->count, order[i].start_ns > limit_ns);
    if (places > meeting->settled)
        return &rt_entry_at(collective, order[places - 1].index)->waiters;
    judge(matcher, step, collective, own, traits, places ? order[places - 1] : (struct place){0});
    consider_in_order(step, collective, link.index, places);
    return NULL;
}
