/* Gathers the members of each collective by its communicator and number. */
#include "reader/matching/links.h"

#include <stdlib.h>

struct open_collective {
    struct rt_collective_key key;
    struct rt_collective *collective;
};

/* Calls on windows and files have no numbers, so they are counted as starts of these. All members
 * make them in one order, or they could deadlock. */
#define WINDOW_CALLS UINT64_MAX
#define FILE_CALLS (UINT64_MAX - 1)

/* How often a process has started a persistent collective. */
struct starts {
    struct {
        uint32_t process;
        uint32_t comm;
        uint64_t number;
    } key;
    uint64_t count;
};

/* One share's members of a communicator. */
struct crossing_comm {
    int64_t first_end_ns;
    uint32_t index;
    uint32_t count;
    uint32_t whole;
};

static uint32_t size_in_world(const struct ringtrace_group *group)
{
    uint32_t size = 0;
    for (uint32_t i = 0; group && i < group->range_count; i++)
        size += group->ranges[i].first >= 0 ? group->ranges[i].count : 0;
    return size;
}

static void add_members(struct rt_comm_state *state, const struct crossing_comm *members)
{
    state->found += members->count;
    state->reading += members->count;
    state->whole += members->whole;
    state->first_end_ns = RT_MIN(state->first_end_ns, members->first_end_ns);
}

static bool count_member(struct rt_matcher *matcher, const struct rt_endpoint *endpoint,
                         const struct ringtrace_comm *comm)
{
    struct rt_comm_state **state = &matcher->comms[comm->index];
    if (!*state) {
        if (!(*state = malloc(sizeof **state)))
            return rt_matcher_fail_memory(matcher);
        **state = (struct rt_comm_state){
            comm, size_in_world(comm->groups[0]) + size_in_world(comm->groups[1]),
            .first_end_ns = INT64_MAX};
    }
    (*state)->own++;
    add_members(*state, &(struct crossing_comm){endpoint->process->view.end_ns, comm->index, 1,
                                                endpoint->gap_ns == INT64_MAX});
    return true;
}

bool rt_collectives_open(struct rt_matcher *matcher)
{
    uint32_t comms = matcher->run->info.comms;
    matcher->collectives = RT_TABLE_OF(struct open_collective);
    matcher->starts = RT_TABLE_OF(struct starts);
    if (!(matcher->comms = (struct rt_comm_state **)calloc(comms + 1, sizeof(void *))))
        return rt_matcher_fail_memory(matcher);
    for (uint32_t i = 0; i < matcher->endpoint_count; i++)
        RT_EACH (const struct rt_local_comm, local, matcher->endpoints[i].process->comms)
            if (!count_member(matcher, &matcher->endpoints[i], local->membership.comm))
                return false;
    for (uint32_t i = 0; i < comms; i++) {
        const struct rt_comm_state *state = matcher->comms[i];
        if (state && (state->size > 1 || !i))
            rt_cross_to_others(
                matcher, RT_CROSSING_COMM,
                &(struct crossing_comm){state->first_end_ns, i, state->found, state->whole},
                sizeof(struct crossing_comm));
    }
    return !matcher->failed;
}

void rt_hear_comm(struct rt_matcher *matcher, uint32_t from, const void *record)
{
    const struct crossing_comm *members = record;
    struct rt_comm_state *state = matcher->comms[members->index];
    if (!state)
        return;
    add_members(state, members);
    if (!RT_PUSH(state->shares, from))
        rt_matcher_fail_memory(matcher);
}

void rt_collectives_leave(struct rt_matcher *matcher, const struct rt_endpoint *endpoint)
{
    RT_EACH (const struct rt_local_comm, local, endpoint->process->comms) {
        struct rt_comm_state *state = matcher->comms[local->membership.comm->index];
        state->reading--;
        if (state->shares.size && !state->leaving++ &&
            !rt_buffer_append(&matcher->left_comms, (const void *)&state, sizeof(void *)))
            rt_matcher_fail_memory(matcher);
    }
}

bool rt_member_is_needed(const struct ringtrace_member *member)
{
    bool is_barrier = member->call >= RT_MPI_Barrier && member->call <= RT_MPIX_Barrier_init;
    return (member->to == RINGTRACE_TO_ALL || member->to == RINGTRACE_TO_ROOT) &&
           (member->side.bytes || is_barrier);
}

/* So that the memory of a large collective is not spent on a small one. */
static struct rt_collective **spares_for(struct rt_matcher *matcher,
                                         const struct rt_comm_state *comm)
{
    return &matcher->spare_collectives[32 - __builtin_clz(comm->own | 1)];
}

static void forget_notes(const struct rt_matcher *matcher, const struct rt_collective *collective)
{
    for (uint32_t i = 0; matcher->visitor.release && i < collective->count; i++)
        if (rt_entry_at(collective, i)->ready)
            rt_matcher_forget(matcher, &rt_member_at(collective, i)->side.posted);
}

void rt_collective_finish(struct rt_matcher *matcher, struct rt_collective *collective)
{
    struct rt_collective **spares = spares_for(matcher, collective->comm);
    collective->next = *spares;
    *spares = collective;
    forget_notes(matcher, collective);
    if (matcher->visitor.collective && !matcher->failed && collective->key.number < FILE_CALLS)
        rt_gathering_add(matcher, collective);
}

/* Held once, while it is open. NULL without memory. */
static struct rt_collective *make_collective(struct rt_matcher *matcher,
                                             const struct rt_collective_key *key)
{
    struct rt_comm_state *comm = matcher->comms[key->comm];
    struct rt_collective **spares = spares_for(matcher, comm), *collective = *spares;
    if (collective) {
        *spares = collective->next;
    } else if ((collective = calloc(1, sizeof *collective))) {
        collective->sibling = matcher->all_collectives;
        matcher->all_collectives = collective;
    } else {
        return NULL;
    }
    collective->key = *key;
    collective->comm = comm;
    collective->members.size = collective->entries.size = 0;
    collective->holds = 1;
    collective->count = collective->present = collective->announced = 0;
    collective->expected = RT_MIN(comm->reading, comm->size);
    collective->is_open = true;
    rt_meeting_open(collective);
    return collective;
}

struct rt_collective *rt_collective_find(struct rt_matcher *matcher,
                                         const struct rt_collective_key *key, bool opens)
{
    struct rt_collective *last = matcher->last_joined;
    if (last && last->is_open && memcmp(&last->key, key, sizeof *key) == 0)
        return last;
    struct open_collective *open = opens ? rt_table_insert(&matcher->collectives, key)
                                         : rt_table_find(&matcher->collectives, key);
    if (opens &&
        (!open || !(open->collective || (open->collective = make_collective(matcher, key)))))
        rt_matcher_fail_memory(matcher);
    return matcher->last_joined = open ? open->collective : NULL;
}

struct rt_link rt_collective_grow(struct rt_matcher *matcher, struct rt_collective *collective)
{
    if (!rt_matcher_extend(matcher, &collective->members, sizeof(struct ringtrace_member)) ||
        !rt_matcher_extend(matcher, &collective->entries, sizeof(struct rt_entry)))
        return (struct rt_link){.collective = NULL};
    *rt_entry_at(collective, collective->count) = (struct rt_entry){.weight = 1};
    return (struct rt_link){{.collective = collective}, collective->count++, RT_LINK_MEMBER, 0};
}

void rt_collective_review(struct rt_matcher *matcher, struct rt_collective *collective)
{
    if (!collective->is_open || collective->is_news || collective->present < collective->expected)
        return;
    collective->is_open = false;
    rt_table_remove(&matcher->collectives, &collective->key);
    for (uint32_t i = 0; !matcher->visitor.step && i < collective->count; i++)
        rt_endpoint_unload(matcher, rt_entry_at(collective, i)->partner->endpoint);
    rt_collective_release(matcher, collective);
}

static bool add_member(struct rt_matcher *matcher, struct rt_endpoint *endpoint,
                       struct rt_collective *collective)
{
    const struct ringtrace_subject *subject = endpoint->event.subject;
    struct rt_link link = rt_collective_grow(matcher, collective);
    if (!link.collective)
        return false;
    struct ringtrace_member *member = rt_member_at(collective, link.index);
    struct rt_entry *entry = rt_entry_at(collective, link.index);
    member->comm = subject->comm;
    member->root = subject->peer;
    member->call = subject->tag > 0 ? (uint16_t)subject->tag : subject->call;
    member->to = subject->flags & RINGTRACE_TO_MASK;
    entry->partner = endpoint->partner;
    entry->own_rank = subject->comm->own_rank;
    entry->group = subject->comm->remote && subject->comm->local != subject->comm->comm->groups[0];
    collective->present++;
    endpoint->load++;
    if (!rt_side_begin(matcher, endpoint, link))
        return false;
    if (endpoint->steps) {
        entry->needed = rt_member_is_needed(member);
        rt_meeting_enter(matcher, collective, link.index);
        if (rt_call_is_among_neighbours(member->call))
            endpoint->flowing = collective;
    }
    if (collective->comm->shares.size)
        rt_bundles_note(matcher, collective);
    rt_collective_review(matcher, collective);
    return !matcher->failed;
}

/* A stretch may begin between the entries of two members. Then the second counts one too many,
 * which shows when it has left the call before the first enters it. */
static bool was_left(struct rt_matcher *matcher, const struct rt_collective_key *key,
                     const struct rt_endpoint *endpoint)
{
    const struct rt_collective *open = rt_collective_find(matcher, key, false);
    return open &&
           rt_member_at(open, open->count - 1)->side.posted.end_ns < endpoint->call.start_ns;
}

bool rt_collective_join(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    const struct ringtrace_subject *subject = endpoint->event.subject;
    bool is_start = subject->tag > 0;
    uint64_t number = subject->kind == RINGTRACE_COLLECTIVE           ? endpoint->event.value
                      : rt_call_traits(subject->call) & RT_TRAIT_FILE ? FILE_CALLS
                                                                      : WINDOW_CALLS;
    bool counted = is_start || number >= FILE_CALLS;
    /* A gap would shift what is counted. */
    bool lost = !subject->comm ||
                (endpoint->closed && (counted || rt_comm_is_repeated(subject->comm->comm))) ||
                (is_start && matcher->visitor.stretch);
    if (endpoint->steps) {
        endpoint->flowing = NULL;
        rt_open_step(endpoint)->view.in_doubt |= lost;
    }
    if (lost || !number)
        return true;
    struct rt_collective_key key = {subject->comm->comm->index, number, 0};
    if (counted) {
        struct starts wanted = {{endpoint->process->view.index, subject->comm->comm->index, number},
                                0};
        struct starts *starts = rt_table_insert(&matcher->starts, &wanted.key);
        if (!starts)
            return rt_matcher_fail_memory(matcher);
        do
            key.start = ++starts->count;
        while (matcher->visitor.stretch && was_left(matcher, &key, endpoint));
    }
    struct rt_collective *collective = rt_collective_find(matcher, &key, true);
    return collective && add_member(matcher, endpoint, collective);
}

void rt_collectives_end(struct rt_matcher *matcher)
{
    RT_EACH_ENTRY (const struct open_collective, open, matcher->collectives) {
        open->collective->is_open = false;
        rt_collective_release(matcher, open->collective);
    }
    rt_table_clear(&matcher->collectives);
}

void rt_collectives_close(struct rt_matcher *matcher)
{
    for (struct rt_collective *collective; (collective = matcher->all_collectives);
         free(collective)) {
        matcher->all_collectives = collective->sibling;
        if (collective->holds)
            forget_notes(matcher, collective);
        free(collective->members.data);
        free(collective->entries.data);
        free(collective->order.data);
        free(collective->edges.data);
        rt_table_close(&collective->slots);
    }
    for (uint32_t i = 0; matcher->comms && i < matcher->run->info.comms; i++) {
        if (matcher->comms[i])
            free(matcher->comms[i]->shares.data);
        free(matcher->comms[i]);
    }
    rt_table_close(&matcher->collectives);
    rt_table_close(&matcher->starts);
    free(matcher->news.data);
    free(matcher->left_comms.data);
    free((void *)matcher->comms);
}
