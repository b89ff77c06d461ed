/* Brings the leader a record of each of the readers' processes. One whose sources went to several
 * readers comes in unresolved pieces, and has no holder: the leader resolves and reads it. */
#include "reader/open/worlds.h"
#include "reader/parallel/parallel.h"
#include "reader/store/coalesce.h"
#include "reader/store/definitions.h"

#include <stdlib.h>

static void carry_ring(struct rt_wire *wire, struct rt_ring_copy *ring)
{
    RT_CARRY(wire, *ring);
    rt_carry_buffer(wire, &ring->status);
    rt_carry_buffer(wire, &ring->definitions);
    rt_carry_buffer(wire, &ring->tally);
    rt_carry_buffer(wire, &ring->lanes);
    RT_EACH (struct rt_lane_copy, lane, ring->lanes)
        rt_carry_buffer(wire, &lane->records);
}

static void carry_rare(struct rt_wire *wire, struct rt_rare *rare)
{
    RT_CARRY(wire, *rare);
    rt_carry_buffer(wire, &rare->salvaged);
    rt_carry_text(wire, &rare->ring_path);
    if (wire->pool && rare->ring)
        wire->failed |= !(rare->ring = malloc(sizeof *rare->ring));
    if (rare->ring)
        carry_ring(wire, rare->ring);
}

/* One reply's processes, at either end. */
struct shipment {
    struct rt_wire *wire;
    struct rt_table shared; /* struct known_shared */
    struct rt_buffer room;
};

struct known_shared {
    const struct rt_shared *key; /* The sender's. */
    const struct rt_shared *here;
};

static void close_shipment(struct shipment *shipment)
{
    rt_table_close(&shipment->shared);
    free(shipment->room.data);
}

/* Each goes once. */
static void carry_shared(struct shipment *shipment, const struct rt_shared **shared)
{
    struct rt_wire *wire = shipment->wire;
    struct known_shared *known = *shared ? rt_table_insert(&shipment->shared, shared) : NULL;
    wire->failed |= *shared && !known;
    if (known && !known->here) {
        struct rt_buffer streams[RT_SHARED_PARTS] = {{0}};
        if (!wire->pool)
            memcpy(streams, (*shared)->streams, sizeof streams);
        for (int i = 0; i < RT_SHARED_PARTS; i++)
            rt_carry_buffer(wire, &streams[i]);
        if (!wire->failed)
            known->here = wire->pool ? rt_definitions_share(wire->pool, streams) : *shared;
        wire->failed |= !known->here;
        for (int i = 0; wire->pool && i < RT_SHARED_PARTS; i++)
            free(streams[i].data);
    }
    *shared = known ? known->here : NULL;
}

static void carry_lists(struct shipment *shipment, struct rt_process *process)
{
    struct rt_wire *wire = shipment->wire;
    struct rt_buffer *room = &shipment->room;
    room->size = 0;
    wire->failed |= !wire->pool && !rt_lists_encode(process->blocks, 0, room);
    size_t size = room->size;
    RT_CARRY(wire, size);
    if (wire->pool) {
        process->blocks = NULL;
        process->packed = NULL;
        process->borrowers = 0;
        wire->failed |= !rt_buffer_resize(room, size);
    }
    if (!wire->failed)
        rt_carry(wire, room->data, size);
    wire->failed = wire->failed || (wire->pool && !rt_lists_decode(room->data, process));
}

/* The lists of a sender's piece must be borrowed. It has no `tallied` yet. */
static void carry_process(struct shipment *shipment, struct rt_process *process)
{
    struct rt_wire *wire = shipment->wire;
    RT_CARRY(wire, *process);
    if (!process->holder)
        carry_lists(shipment, process);
    rt_carry_text(wire, &process->view.host);
    carry_shared(shipment, &process->shared);
    rt_carry_buffer(wire, &process->comms);
    RT_EACH (struct rt_local_comm, comm, process->comms) {
        rt_carry_group(wire, &comm->membership.local);
        rt_carry_group(wire, &comm->membership.remote);
    }
    rt_carry_text(wire, &process->flaw);
    if (wire->pool && process->rare)
        wire->failed |= !(process->rare = malloc(sizeof *process->rare));
    if (process->rare)
        carry_rare(wire, process->rare);
    if (wire->pool)
        process->clock = &rt_no_clock;
}

/* Without what details.c brings. The leader ties spawned worlds together by their communicators. */
static void send_record(struct shipment *shipment, const struct rt_process *process)
{
    struct rt_process record = *process;
    record.has_last_word =
        process->view.state == RINGTRACE_PROCESS_DEAD && rt_process_has_last_word(process);
    record.holder = 1;
    record.blocks = NULL;
    record.packed = NULL;
    record.tallied = NULL;
    struct rt_rare rare = {.ring_path = rt_rare(process)->ring_path};
    record.rare = rare.ring_path ? &rare : NULL;
    if (!rt_process_has_relatives(process))
        record.comms = (struct rt_buffer){0};
    carry_process(shipment, &record);
}

/* The leader could not list coalesced blocks again. */
static bool list_in_full(const struct ringtrace_run *run, struct rt_process *piece,
                         struct ringtrace_error *error)
{
    if (!rt_lists_borrow(piece))
        return rt_fail_memory(error);
    rt_lists_keep(piece);
    rt_lists_return(piece);
    rt_index_settle(piece, RT_BLOCK_EVENTS);
    rt_index_keep_outline(piece);
    bool done = rt_index_events(run, piece, &piece->blocks[RT_BLOCK_EVENTS], error);
    piece->blocks[RT_LIST_COALESCED].size = piece->blocks[RT_LIST_OUTLINE].size = 0;
    return done;
}

struct sighting {
    uint64_t key; /* A process's id. */
    uint32_t count;
};

/* The request: the ids of the processes that are in pieces. The reply: sources, and processes. */
bool rt_serve_resolve(struct rt_part *part, struct rt_wire *request, struct rt_wire *reply,
                      struct ringtrace_error *error)
{
    struct ringtrace_run *run = part->run;
    struct rt_table split = RT_TABLE_OF(struct sighting);
    for (uint64_t id; rt_wire_goes_on(request);) {
        RT_CARRY(request, id);
        request->failed |= !rt_table_insert(&split, &id);
    }
    part->all = run->processes;
    run->processes = (struct rt_buffer){0};
    bool done = true;
    RT_EACH (struct rt_process *, process, part->all)
        done = done && (rt_table_find(&split, &(*process)->id)
                            ? list_in_full(run, *process, error)
                            : RT_PUSH(run->processes, *process) || rt_fail_memory(error));
    done = done && rt_processes_resolve(run, error);
    RT_SEND(reply, size_t, RT_COUNT(run->sources, struct rt_source));
    RT_EACH (struct rt_source, source, run->sources)
        rt_carry_source(reply, source);
    struct shipment shipment = {reply, .shared = RT_TABLE_OF(struct known_shared)};
    RT_EACH (struct rt_process *, process, part->all) {
        if (done && !rt_table_find(&split, &(*process)->id)) {
            send_record(&shipment, *process);
        } else if ((done = done && (rt_lists_borrow(*process) || rt_fail_memory(error)))) {
            carry_process(&shipment, *process);
            rt_lists_return(*process);
        }
    }
    close_shipment(&shipment);
    rt_table_close(&split);
    return done;
}

static bool ask_to_resolve(struct rt_leader *leader)
{
    struct rt_table seen = RT_TABLE_OF(struct sighting);
    struct rt_buffer split = {0};
    bool done = true;
    for (uint32_t i = 0; i < leader->link.count; i++) {
        for (uint64_t id; done && rt_wire_goes_on(&leader->readers[i].wire);) {
            RT_CARRY(&leader->readers[i].wire, id);
            struct sighting *sighting = rt_table_insert(&seen, &id);
            done = sighting && (++sighting->count != 2 || RT_PUSH(split, id));
        }
    }
    for (uint32_t i = 0; done && i < leader->link.count; i++)
        rt_carry(rt_request(leader, i, rt_serve_resolve), split.data, split.size);
    rt_table_close(&seen);
    free(split.data);
    return done;
}

/* `files` is where the sources that stand for the reader's files begin. */
static void receive_process(struct rt_leader *leader, uint32_t from, uint32_t files,
                            struct shipment *shipment)
{
    struct rt_reader *reader = &leader->readers[from];
    struct rt_process got = {0}, *process;
    carry_process(shipment, &got);
    for (int i = 0; got.blocks && i < RT_LISTS; i++)
        RT_EACH (struct rt_block, block, got.blocks[i])
            rt_block_renumber(block, reader->first_source);
    got.file += got.file ? files : 0;
    got.holder *= from + 1;
    if (!reader->wire.failed && got.holder &&
        rt_buffer_reserve(&leader->run->processes, sizeof(void *)) &&
        (process = malloc(sizeof *process))) {
        *process = got;
        RT_PUSH(leader->run->processes, process);
        return;
    }
    reader->wire.failed = reader->wire.failed || got.holder || !rt_process_join(leader->run, &got);
    rt_process_release(&got);
}

static bool receive_part(struct rt_leader *leader, uint32_t from, void *argument,
                         struct ringtrace_error *error)
{
    (void)argument;
    struct rt_buffer *sources = &leader->run->sources;
    struct rt_wire *reply = &leader->readers[from].wire;
    size_t count;
    leader->readers[from].first_source = (uint32_t)RT_COUNT(*sources, struct rt_source);
    RT_CARRY(reply, count);
    for (struct rt_source source; count--;) {
        rt_carry_source(reply, &source);
        reply->failed |= !RT_PUSH(*sources, source);
    }
    uint32_t files = rt_twins_settle(leader, from);
    struct shipment shipment = {reply, .shared = RT_TABLE_OF(struct known_shared)};
    while (rt_wire_goes_on(reply))
        receive_process(leader, from, files, &shipment);
    close_shipment(&shipment);
    return !reply->failed || rt_fail_memory(error);
}

bool rt_leader_gather(struct rt_leader *leader, struct ringtrace_error *error)
{
    return (ask_to_resolve(leader) || rt_fail_memory(error)) &&
           rt_exchange_each(leader, receive_part, NULL, error);
}
