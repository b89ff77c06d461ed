/* Numbers a parallel run's communicators as rt_comms_unite would. Each reader unites those of its
 * own processes, and sends each once, so that the leader sees no memberships. */
#include "reader/parallel/parallel.h"

#include <stdlib.h>

/* A membership's *turn* is a number that rises in the order in which rt_comms_unite meets them. It
 * has this bit if the communicator is lone, and nothing more is then sent. */
#define LONE 1
#define INDEX_SHIFT 33
#define AFTER_WORLDS (UINT64_C(1) << 63)

static uint64_t turn_of(const struct rt_process *process, const struct rt_local_comm *local)
{
    return (local->key == RT_LOCAL_WORLD ? 0 : AFTER_WORLDS) |
           (uint64_t)process->view.index << INDEX_SHIFT | (uint64_t)local->key << 1 |
           rt_comm_is_lone(process, local);
}

struct turns {
    uint64_t first; /* Neither is 0 if there is one. */
    uint64_t named; /* The first that gives it a name. */
};

static void meet(uint64_t *earliest, uint64_t turn)
{
    *earliest = turn && (!*earliest || turn < *earliest) ? turn : *earliest;
}

struct met_comm {
    struct rt_comm_key key;
    struct turns turns;
    const char *name;
};

static void carry_comm(struct rt_wire *wire, struct met_comm *comm)
{
    RT_CARRY(wire, comm->turns.first);
    if (comm->turns.first & LONE)
        return;
    RT_CARRY(wire, comm->turns.named);
    RT_CARRY(wire, comm->key.id);
    rt_carry_group(wire, &comm->key.groups[0]);
    rt_carry_group(wire, &comm->key.groups[1]);
    rt_carry_text(wire, &comm->name);
}

bool rt_comms_send(struct ringtrace_run *run, struct rt_wire *wire)
{
    struct turns *turns = rt_comms_unite(run) ? calloc(run->info.comms + 1, sizeof *turns) : NULL;
    if (!turns)
        return false;
    RT_EACH (struct rt_process *, process, run->processes) {
        RT_EACH (const struct rt_local_comm, local, (*process)->comms) {
            struct turns *own = &turns[local->membership.comm->index];
            uint64_t turn = turn_of(*process, local);
            meet(&own->first, turn);
            if ((!own->named || turn < own->named) && *rt_comm_name(*process, local))
                own->named = turn;
        }
    }
    for (uint32_t i = 0; i < run->info.comms; i++) {
        const struct ringtrace_comm *comm = ringtrace_run_comm(run, i);
        carry_comm(wire, &(struct met_comm){
                             {comm->id, {comm->groups[0], comm->groups[1]}}, turns[i], comm->name});
    }
    free(turns);
    return !wire->failed;
}

/* One that other readers may have too gets its name from the whole run. */
static void carry_name(struct rt_wire *wire, struct ringtrace_comm *comm)
{
    if (comm->groups[0]->size > 1 || comm->groups[1])
        rt_carry_text(wire, &comm->name);
}

/* The request: the index in the whole run of each that it has sent, and its name. */
bool rt_serve_indexes(struct rt_part *part, struct rt_wire *request, struct rt_wire *reply,
                      struct ringtrace_error *error)
{
    (void)reply, (void)error;
    RT_EACH (union rt_comm_slot, slot, part->run->comms) {
        struct ringtrace_comm *comm = slot->comm;
        RT_CARRY(request, comm->index);
        carry_name(request, comm);
    }
    return true;
}

struct uniting {
    struct ringtrace_run *run;
    struct rt_table met;    /* struct met_comm: all but the lone ones. */
    struct rt_buffer turns; /* The first of each, in the order of their indexes. */
    struct rt_buffer slots;
};

static bool collect(struct uniting *uniting, struct rt_wire wire)
{
    for (struct met_comm comm, *known; rt_wire_goes_on(&wire);) {
        carry_comm(&wire, &comm);
        if (comm.turns.first & LONE) {
            wire.failed |= !RT_PUSH(uniting->turns, comm.turns.first);
        } else if (!(wire.failed |= !(known = rt_table_insert(&uniting->met, &comm.key)))) {
            meet(&known->turns.first, comm.turns.first);
            meet(&known->turns.named, comm.turns.named);
            known->name = known->turns.named == comm.turns.named ? comm.name : known->name;
        }
    }
    return !wire.failed;
}

static int compare_turns(const void *a, const void *b)
{
    return RT_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static bool make_slots(struct uniting *uniting)
{
    RT_EACH_ENTRY (const struct met_comm, comm, uniting->met)
        if (!RT_PUSH(uniting->turns, comm->turns.first))
            return false;
    RT_SORT(uniting->turns, uint64_t, compare_turns);
    size_t size = RT_COUNT(uniting->turns, uint64_t) * sizeof(union rt_comm_slot);
    uniting->slots = (struct rt_buffer){calloc(1, size + 1), 0, size};
    uniting->slots.size = uniting->slots.data ? size : 0;
    return uniting->slots.data;
}

/* Fills the slot of the wire's next, and returns its index. `own` is the leader's object for it,
 * which is taken over, or NULL. */
static uint32_t settle(struct uniting *uniting, struct rt_wire *wire, struct ringtrace_comm *own)
{
    struct met_comm comm;
    carry_comm(wire, &comm);
    const struct met_comm *known =
        comm.turns.first & LONE ? &comm : rt_table_find(&uniting->met, &comm.key);
    if (wire->failed) {
        free(own);
        return 0;
    }
    const uint64_t *turns = RT_ITEMS(uniting->turns, const uint64_t);
    uint32_t index =
        (uint32_t)RT_BISECT(i, RT_COUNT(uniting->turns, uint64_t), turns[i] >= known->turns.first);
    union rt_comm_slot *slot = &RT_ITEMS(uniting->slots, union rt_comm_slot)[index];
    if (known == &comm && !own) {
        size_t owner = (comm.turns.first & ~AFTER_WORLDS) >> INDEX_SHIFT;
        slot->owner = (char *)ringtrace_run_process(uniting->run, owner) + 1;
    } else if (known == &comm) {
        own->index = index;
        slot->comm = own;
    } else if (!slot->comm && !(wire->failed |= !own && !(own = malloc(sizeof *own)))) {
        *own = (struct ringtrace_comm){
            index, known->key.id, known->name, {known->key.groups[0], known->key.groups[1]}};
        slot->comm = own;
    }
    return index;
}

/* `rest` has those of the processes without a holder, which are the run's so far. */
static bool settle_all(struct rt_leader *leader, struct uniting *uniting, struct rt_wire *rest)
{
    struct ringtrace_run *run = leader->run;
    RT_EACH (union rt_comm_slot, slot, run->comms)
        settle(uniting, rest, slot->comm);
    free(run->comms.data);
    run->comms = uniting->slots;
    run->info.comms = (uint32_t)RT_COUNT(run->comms, union rt_comm_slot);
    bool done = !rest->failed;
    for (uint32_t i = 0; i < leader->link.count; i++) {
        struct rt_wire reply = leader->readers[i].wire;
        leader->readers[i].wire = (struct rt_wire){0};
        struct rt_wire *request = rt_request(leader, i, rt_serve_indexes);
        while (rt_wire_goes_on(&reply)) {
            uint32_t index = settle(uniting, &reply, NULL);
            const union rt_comm_slot *slot = &RT_ITEMS(run->comms, union rt_comm_slot)[index];
            RT_CARRY(request, index);
            if (!reply.failed && !rt_slot_owner(slot))
                carry_name(request, slot->comm);
        }
        done &= rt_wire_close(&reply);
    }
    return done;
}

bool rt_leader_unite(struct rt_remote *remote, struct ringtrace_error *error)
{
    struct rt_leader *leader = (struct rt_leader *)remote;
    if (!rt_leader_seat(leader, error))
        return false;
    RT_EACH (struct rt_process *, process, leader->run->processes) {
        if ((*process)->holder) {
            rt_buffer_close(&(*process)->comms);
            rt_lists_leave(*process);
        }
    }
    struct uniting uniting = {leader->run, .met = RT_TABLE_OF(struct met_comm)};
    struct rt_wire rest = {0};
    bool done = rt_comms_send(leader->run, &rest);
    rest.pool = &leader->run->pool;
    for (uint32_t i = 0; i < leader->link.count; i++)
        done = done && collect(&uniting, leader->readers[i].wire);
    done = done && collect(&uniting, rest) && make_slots(&uniting) &&
           settle_all(leader, &uniting, &rest);
    rt_wire_close(&rest);
    rt_table_close(&uniting.met);
    free(uniting.turns.data);
    return (done || rt_fail_memory(error)) && rt_exchange(leader, error);
}
