/* Brings the leader a process's lists of blocks and its memberships, when it first needs them. */
#include "reader/parallel/parallel.h"
#include "reader/store/coalesce.h"
#include "reader/store/groups.h"

#include <stdlib.h>

/* A caller that goes through the processes in order gets ever more at once, up to this many. */
#define WIDEST_SPAN 512

/* Most answers ask where an unfinished process stands, so its status goes with it. One that cannot
 * be read is left where it is, so that it fails when it is used, and only then. */
static bool hold_status(struct rt_part *part, struct rt_process *process)
{
    RT_EACH (struct rt_block, block, process->blocks[RT_BLOCK_STATUS]) {
        size_t size = rt_block_stored_size(block);
        struct ringtrace_error ignored;
        const uint8_t *bytes;
        if (block->source == RT_SOURCE_SALVAGED ||
            !(bytes = rt_loader_read(&part->loader, block, size, &ignored)))
            continue;
        if (!rt_rare_make(process) || !rt_buffer_append(&process->rare->salvaged, bytes, size))
            return false;
        rt_buffer_trim(&process->rare->salvaged);
        block->source = RT_SOURCE_SALVAGED;
        block->offset = rt_rare(process)->salvaged.size - size;
        rt_lists_pack(part->run, process);
    }
    return true;
}

struct membership {
    uint64_t id;
    uint32_t comm;
    uint32_t side; /* Which of its groups is the local one. */
    uint32_t own_rank;
    uint32_t key;
};

/* The process's lists must be borrowed. */
static void send_details(struct rt_part *part, struct rt_process *process, uint32_t first_source,
                         struct rt_wire *reply)
{
    struct rt_buffer outline = {0}, packed = {0}, lists[RT_LISTS];
    reply->failed |=
        (process->view.state != RINGTRACE_PROCESS_FINISHED && !hold_status(part, process)) ||
        !rt_index_abridge(process, &outline);
    memcpy(lists, process->blocks, sizeof lists);
    lists[RT_BLOCK_EVENTS] = lists[RT_LIST_COALESCED] = (struct rt_buffer){0};
    lists[RT_LIST_OUTLINE] = outline;
    reply->failed |= !rt_lists_encode(lists, first_source, &packed);
    struct rt_buffer salvaged = rt_rare(process)->salvaged, tallied = rt_process_tallied(process);
    rt_carry_buffer(reply, &packed);
    rt_carry_buffer(reply, &salvaged);
    rt_carry_buffer(reply, &tallied);
    RT_CARRY(reply, process->comms.size);
    RT_EACH (const struct rt_local_comm, local, process->comms) {
        const struct ringtrace_membership *own = &local->membership;
        struct membership sent = {own->comm->id, own->comm->index,
                                  own->local != own->comm->groups[0], own->own_rank, local->key};
        RT_CARRY(reply, sent);
    }
    free(outline.data);
    free(packed.data);
}

/* The request: where its sources begin among the leader's, and the ids of some processes. */
bool rt_serve_details(struct rt_part *part, struct rt_wire *request, struct rt_wire *reply,
                      struct ringtrace_error *error)
{
    uint32_t first_source;
    RT_CARRY(request, first_source);
    for (uint64_t id; rt_wire_goes_on(request);) {
        RT_CARRY(request, id);
        struct rt_process *process = rt_process_get(part->run, id);
        if (!process || !rt_lists_borrow(process))
            return rt_fail_memory(error);
        send_details(part, process, first_source, reply);
        rt_lists_return(process);
    }
    return true;
}

/* NULL without memory. */
static const struct ringtrace_comm *
comm_of(struct ringtrace_run *run, const struct rt_process *process, const struct membership *got)
{
    union rt_comm_slot *slot = &RT_ITEMS(run->comms, union rt_comm_slot)[got->comm];
    if (!rt_slot_owner(slot))
        return slot->comm;
    const struct rt_rank_range itself = {process->view.rank, 1, 1};
    const struct ringtrace_group *group = rt_group_add(&run->pool, (const char *)&itself, 1);
    struct ringtrace_comm *comm = group ? malloc(sizeof *comm) : NULL;
    if (comm) {
        const char *name = rt_comm_name(process, &(struct rt_local_comm){.key = got->key});
        *comm = (struct ringtrace_comm){got->comm, got->id, name, {group}};
        slot->comm = comm;
    }
    return comm;
}

static bool receive_comms(struct ringtrace_run *run, struct rt_process *process,
                          struct rt_wire *reply)
{
    size_t size;
    RT_CARRY(reply, size);
    if (size && !(process->comms.data = calloc(1, size)))
        return false;
    process->comms.size = process->comms.capacity = size;
    RT_EACH (struct rt_local_comm, local, process->comms) {
        struct membership got;
        RT_CARRY(reply, got);
        const struct ringtrace_comm *comm = reply->failed ? NULL : comm_of(run, process, &got);
        if (!comm)
            return false;
        local->membership.comm = comm;
        local->membership.local = comm->groups[got.side];
        local->membership.remote = comm->groups[!got.side];
        local->membership.own_rank = got.own_rank;
        local->key = got.key;
    }
    return !reply->failed;
}

static bool receive_details(struct ringtrace_run *run, struct rt_process *process,
                            struct rt_wire *reply)
{
    struct rt_buffer packed = {0}, salvaged = {0}, tallied = {0};
    rt_carry_buffer(reply, &packed);
    rt_carry_buffer(reply, &salvaged);
    rt_carry_buffer(reply, &tallied);
    bool done = receive_comms(run, process, reply) && rt_process_set_tallied(process, &tallied) &&
                (!salvaged.size || rt_rare_make(process));
    free(tallied.data);
    if (!done) {
        free(packed.data);
        free(salvaged.data);
        rt_buffer_close(&process->comms);
        return false;
    }
    if (salvaged.size)
        process->rare->salvaged = salvaged;
    rt_lists_arrive(process, packed.data);
    return true;
}

/* Lists the process, and those after it that are likely to be next. Returns how many. */
static size_t choose(struct rt_leader *leader, const struct rt_process *first,
                     struct rt_process *chosen[WIDEST_SPAN])
{
    uint32_t from = first->view.index;
    uint32_t gone = from > leader->details_from ? from - leader->details_from : UINT32_MAX;
    leader->details_span =
        gone <= leader->details_span ? RT_MIN(2 * leader->details_span, WIDEST_SPAN) : 1;
    leader->details_from = from;
    size_t count = 0;
    chosen[count++] = (struct rt_process *)first;
    for (uint32_t i = 1; i < leader->details_span; i++) {
        struct rt_process **next =
            RT_ITEM_OR_NULL(leader->run->processes, struct rt_process *, from + i);
        if (next && (*next)->holder == first->holder && rt_lists_are_away(*next))
            chosen[count++] = *next;
    }
    return count;
}

static bool fetch_details(struct rt_leader *leader, const struct rt_process *process)
{
    struct rt_process *chosen[WIDEST_SPAN];
    size_t count = choose(leader, process, chosen);
    struct rt_wire wire = {0};
    rt_request_in(leader, &wire, rt_serve_details);
    RT_CARRY(&wire, leader->readers[process->holder - 1].first_source);
    for (size_t i = 0; i < count; i++)
        RT_CARRY(&wire, chosen[i]->id);
    bool done = rt_exchange_one(leader, process->holder - 1, &wire, &(struct ringtrace_error){0});
    for (size_t i = 0; done && i < count; i++)
        done = receive_details(leader->run, chosen[i], &wire);
    rt_wire_close(&wire);
    return done;
}

bool rt_leader_complete(struct rt_remote *remote, const struct rt_process *process)
{
    struct rt_leader *leader = (struct rt_leader *)remote;
    pthread_mutex_lock(&leader->details_lock);
    bool done = !rt_lists_are_away(process) || fetch_details(leader, process);
    pthread_mutex_unlock(&leader->details_lock);
    return done;
}
