/* Tells the readers what only the whole run knows of their processes. */
#include "reader/open/worlds.h"
#include "reader/parallel/parallel.h"

#include <stdlib.h>

struct seat {
    uint64_t id;
    uint32_t index;
    int32_t rank;
    uint32_t node;
    uint32_t numbering_size; /* The numbering follows. */
};

static bool take_seat(struct ringtrace_run *run, struct rt_wire *request)
{
    struct seat seat;
    RT_CARRY(request, seat);
    struct rt_process *process = request->failed ? NULL : rt_process_get(run, seat.id);
    if (!process || !RT_PUSH(run->processes, process))
        return false;
    process->view.index = seat.index;
    process->view.rank = seat.rank;
    process->view.node = seat.node;
    if (!seat.numbering_size)
        return true;
    const void *kept =
        rt_pool_add(&run->pool, request->bytes.data + request->at, seat.numbering_size);
    request->at += seat.numbering_size;
    return kept && rt_process_renumber(run, process, kept);
}

/* The request: the processes in order, without those that the run has left out. */
bool rt_serve_seat(struct rt_part *part, struct rt_wire *request, struct rt_wire *reply,
                   struct ringtrace_error *error)
{
    part->run->processes.size = 0;
    while (rt_wire_goes_on(request))
        if (!take_seat(part->run, request))
            return rt_fail_memory(error);
    return rt_comms_send(part->run, reply) || rt_fail_memory(error);
}

bool rt_leader_seat(struct rt_leader *leader, struct ringtrace_error *error)
{
    for (uint32_t i = 0; i < leader->link.count; i++)
        rt_request(leader, i, rt_serve_seat);
    RT_EACH (struct rt_process *, each, leader->run->processes) {
        const struct rt_process *process = *each;
        if (!process->holder)
            continue;
        struct rt_wire *request = &leader->readers[process->holder - 1].wire;
        struct seat seat = {process->id, process->view.index, process->view.rank,
                            process->view.node,
                            (uint32_t)rt_numbering_size(rt_rare(process)->numbering)};
        RT_CARRY(request, seat);
        rt_carry(request, (void *)rt_rare(process)->numbering, seat.numbering_size);
    }
    return rt_exchange(leader, error);
}

static void carry_clock(struct rt_wire *wire, struct rt_clock_map *clock)
{
    struct rt_buffer pushes = clock->pushes ? *clock->pushes : (struct rt_buffer){0};
    RT_CARRY(wire, *clock);
    rt_carry_buffer(wire, &pushes);
    if (!wire->pool)
        return;
    /* The pool keeps one copy for all processes of the node. */
    struct rt_buffer kept = {pushes.size ? (void *)rt_pool_add(wire->pool, pushes.data, pushes.size)
                                         : NULL,
                             pushes.size, 0};
    clock->pushes = kept.data ? rt_pool_add(wire->pool, &kept, sizeof kept) : NULL;
    wire->failed |= pushes.size && !clock->pushes;
    free(pushes.data);
}

static void carry_info(struct rt_wire *wire, struct ringtrace_run_info *info)
{
    RT_CARRY(wire, *info);
    rt_carry_text(wire, &info->id);
    rt_carry_text(wire, &info->command);
    rt_carry_text(wire, &info->job);
}

/* A part always counts as aligned, with errors that are unknown until the whole run has them. */
static void carry_alignment(struct rt_wire *wire, struct ringtrace_run *run)
{
    struct rt_aligned *aligned = &run->aligned;
    bool known = aligned->errors_ns && (aligned->done || aligned->estimated);
    RT_CARRY(wire, aligned->view);
    if (wire->pool && !aligned->errors_ns)
        wire->failed |= !(aligned->errors_ns = calloc(run->info.nodes + 1, sizeof(int64_t)));
    for (uint32_t node = 0; !wire->failed && node < run->info.nodes; node++)
        rt_carry(wire,
                 known || wire->pool ? &aligned->errors_ns[node] : &(int64_t){RINGTRACE_UNKNOWN},
                 sizeof(int64_t));
}

/* A part has the nodes that lie whole with it, and NULL for the rest. */
static bool link_nodes(struct ringtrace_run *run, struct rt_wire *request)
{
    struct rt_buffer split = {0};
    rt_carry_buffer(request, &split);
    bool done = !request->failed &&
                rt_buffer_resize(&run->nodes, run->info.nodes * sizeof(struct rt_process *));
    struct rt_process **nodes = RT_ITEMS(run->nodes, struct rt_process *);
    for (uint32_t node = 0; done && node < run->info.nodes; node++)
        nodes[node] = NULL;
    for (size_t i = RT_COUNT(run->processes, struct rt_process *); done && i--;) {
        struct rt_process *process = RT_ITEMS(run->processes, struct rt_process *)[i];
        process->next_on_node = nodes[process->view.node];
        nodes[process->view.node] = split.data[process->view.node] ? NULL : process;
    }
    free(split.data);
    return done;
}

/* A byte for each node. */
static bool find_split_nodes(const struct ringtrace_run *run, struct rt_buffer *split)
{
    RT_EACH (const struct rt_process *, first, run->nodes) {
        const struct rt_process *process = *first;
        while (process && process->holder == (*first)->holder)
            process = process->next_on_node;
        if (!RT_PUSH(*split, (uint8_t){process != NULL}))
            return false;
    }
    return true;
}

/* The request: a process's index and clock, wherever that is not the clock of the one before it;
 * RT_NOBODY; and the run's info and nodes. */
bool rt_serve_place(struct rt_part *part, struct rt_wire *request, struct rt_wire *reply,
                    struct ringtrace_error *error)
{
    (void)reply;
    struct ringtrace_run *run = part->run;
    unsigned threads = run->info.threads;
    const struct rt_clock_map *kept = &rt_no_clock;
    uint32_t next;
    RT_CARRY(request, next);
    RT_EACH (struct rt_process *, process, run->processes) {
        if ((*process)->view.index == next) {
            struct rt_clock_map clock = {0};
            carry_clock(request, &clock);
            RT_CARRY(request, next);
            if (!(kept = rt_pool_add(&run->pool, &clock, sizeof clock)))
                return rt_fail_memory(error);
        }
        (*process)->clock = kept;
    }
    rt_clocks_stamp(run);
    carry_info(request, &run->info);
    carry_alignment(request, run);
    run->info.threads = threads;
    run->info.readers = 1;
    return link_nodes(run, request) || rt_fail_memory(error);
}

bool rt_leader_place(struct rt_leader *leader, struct ringtrace_error *error)
{
    struct ringtrace_run *run = leader->run;
    int timeline = 1 + run->aligned.estimated + 2 * run->aligned.done;
    if (leader->is_exchanging)
        return RT_FAIL(error, RINGTRACE_ERROR_ARGUMENT,
                       "the readers cannot be asked while their answers are being visited");
    if (leader->placed == timeline)
        return true;
    struct rt_buffer split = {0};
    const struct rt_clock_map **sent = calloc(leader->link.count, sizeof(void *)); /* The last. */
    if (!sent || !find_split_nodes(run, &split)) {
        free((void *)sent);
        free(split.data);
        return rt_fail_memory(error);
    }
    RT_EACH (struct rt_process *, each, run->processes) {
        struct rt_process *process = *each;
        uint32_t reader = process->holder - 1;
        if (!process->holder || sent[reader] == process->clock)
            continue;
        struct rt_wire *request = rt_request(leader, reader, rt_serve_place);
        RT_CARRY(request, process->view.index);
        struct rt_clock_map clock = *process->clock;
        carry_clock(request, &clock);
        sent[reader] = process->clock;
    }
    for (uint32_t i = 0; i < leader->link.count; i++) {
        struct rt_wire *request = rt_request(leader, i, rt_serve_place);
        RT_SEND(request, uint32_t, RT_NOBODY);
        carry_info(request, &run->info);
        carry_alignment(request, run);
        rt_carry_buffer(request, &split);
    }
    free((void *)sent);
    free(split.data);
    leader->placed = rt_exchange(leader, error) ? timeline : 0;
    return leader->placed;
}
