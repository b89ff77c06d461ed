#include "solver.h"

#include "common/settings.h"
#include "formats/calls/calls.h"
#include "formats/program.h"
#include "instruments.h"

#include <ringtrace/stack_events.h>
#include <stdio.h>

/* Times are nanoseconds, and those named _AT count from the start of a step. Each collective ends
 * at a fixed time, by which its slowest member has arrived. */
enum {
    READY_NS = 1000000,
    FIRST_STEP_NS = 2000000,
    STEP_NS = 1000000,
    WORK_NS = 600000,
    IMBALANCE_NS = 100000,
    CALL_NS = 400, /* From one non-blocking call to the next. */
    LATENCY_NS = 2000,
    SKEW_NS = 20000, /* The most by which two nodes' wall clocks differ. */
    ROW_SUM_AT = 760000,
    WORLD_SUM_AT = 800000,
    BCAST_AT = 840000,
    COLUMN_AT = 880000,
    ALLTOALL_AT = 960000
};

#define STUCK_NS UINT64_C(100000000000)

enum {
    WORLD = 1,
    ROW = 3,
    COLUMN = 4,
    HALO_REGION = 1,
    SOLVE_REGION = 2,
    FACES = 6,
    LONG_STEP_EVERY = 10,
    STACK_LANE = 2
};

struct rank {
    const struct rt_solver *solver;
    struct rt_solver_totals *totals;
    struct rt_synth *synth;
    struct rt_instruments instruments;
    uint32_t number;
    uint32_t neighbours[FACES]; /* Below and above, along each axis. */
    uint32_t sizes[COLUMN + 1];
    uint64_t collectives[COLUMN + 1];
    int32_t region;
    uint64_t region_start_ns;
    uint64_t call_start_ns;
    uint64_t now_ns;
};

void rt_solver_choose_grid(struct rt_solver *solver)
{
    uint32_t rest = solver->options.size;
    for (unsigned axis = 3; axis-- > 1; rest /= solver->grid[axis])
        for (uint64_t side = 1; side * side * (axis == 2 ? side : 1) <= rest; side++)
            if (rest % side == 0)
                solver->grid[axis] = (uint32_t)side;
    solver->grid[0] = rest;
}

/* Looks random, and lies below `limit`. */
static uint64_t noise(uint64_t who, uint64_t when, uint32_t limit)
{
    uint64_t bits = (who + 1) * UINT64_C(0x9e3779b97f4a7c15) + when * UINT64_C(0xd1b54a32d192ed03);
    bits = (bits ^ bits >> 32) * UINT64_C(0xaef17502108ef2d9);
    return (bits >> 32) * limit >> 32;
}

static uint64_t emit(struct rank *rank, struct rt_signature sig, uint64_t start_ns, uint64_t value)
{
    sig.region = rank->region;
    rank->totals->events++;
    return rt_synth_record(rank->synth, 0, (struct rt_record){sig, start_ns, rank->now_ns, value});
}

static struct rt_signature subject(uint8_t kind, uint8_t flags, uint16_t call, uint32_t comm)
{
    return (struct rt_signature){.kind = kind,
                                 .flags = flags,
                                 .call = call,
                                 .site = call ? 0x401000 + 64U * call + 8 * comm : 0,
                                 .comm = comm,
                                 .peer = RINGTRACE_NONE,
                                 .tag = RINGTRACE_NONE};
}

static uint64_t call(struct rank *rank, struct rt_signature sig, uint64_t start_ns, uint64_t end_ns,
                     uint64_t value)
{
    rank->totals->calls++;
    rank->call_start_ns = start_ns;
    rank->now_ns = end_ns;
    return emit(rank, sig, start_ns, value);
}

/* As MPI_Pcontrol would, but 0 only closes. */
static void enter(struct rank *rank, int32_t region)
{
    if (rank->region)
        emit(rank, subject(RINGTRACE_REGION_VISIT, 0, 0, 0), rank->region_start_ns, 0);
    rank->region = region;
    rank->region_start_ns = rank->now_ns;
    if (region)
        emit(rank, subject(RINGTRACE_REGION_ENTER, 0, 0, 0), rank->now_ns, 0);
}

/* When a rank begins the exchange of a step. Part of its lateness is the same in every step. */
static uint64_t exchange_at(uint32_t rank, uint64_t step_ns)
{
    return step_ns + WORK_NS + noise(rank, 0, IMBALANCE_NS / 2) +
           noise(rank, step_ns, IMBALANCE_NS / 2);
}

/* The tag is the face through which a message leaves its sender. */
static struct rt_signature face_message(const struct rank *rank, unsigned face, bool is_send)
{
    struct rt_signature sig = subject(is_send ? RINGTRACE_SEND : RINGTRACE_POST, RINGTRACE_REQUEST,
                                      is_send ? RT_MPI_Isend : RT_MPI_Irecv, WORLD);
    sig.peer = (int32_t)rank->neighbours[face];
    sig.tag = (int32_t)(is_send ? face : face ^ 1);
    sig.bytes = 32768U >> 2 * (face / 2);
    return sig;
}

static void exchange_halos(struct rank *rank, uint64_t step_ns)
{
    uint64_t at = exchange_at(rank->number, step_ns), latest = at, requests[2 * FACES];
    for (unsigned i = 0; i < 2 * FACES; i++, at += CALL_NS) {
        struct rt_signature sig = face_message(rank, i % FACES, i >= FACES);
        sig.bytes = i >= FACES ? sig.bytes : 0;
        requests[i] = call(rank, sig, at, at + CALL_NS - 20 - noise(rank->number, at, 60), 0);
        rank->totals->p2p_messages += i >= FACES;
        rank->totals->p2p_bytes += sig.bytes;
    }
    for (unsigned face = 0; face < FACES; face++) {
        uint64_t theirs = exchange_at(rank->neighbours[face], step_ns);
        latest = theirs > latest ? theirs : latest;
    }
    call(rank, subject(RINGTRACE_CALL, 0, RT_MPI_Waitall, 0), at,
         latest + (uint64_t)2 * FACES * CALL_NS + LATENCY_NS, 0);
    for (unsigned i = 0; i < 2 * FACES; i++) {
        struct rt_signature sig = face_message(rank, i % FACES, i >= FACES);
        sig.kind = i >= FACES ? RINGTRACE_DONE : RINGTRACE_RECV;
        sig.flags = RINGTRACE_PART;
        sig.bytes = i >= FACES ? 0 : sig.bytes;
        emit(rank, sig, rank->call_start_ns, requests[i]);
    }
}

/* Rank 0 is the root of a broadcast. In the others, every member sends to every other. */
static void collective(struct rank *rank, uint16_t which, uint32_t comm, uint64_t bytes,
                       uint64_t end_ns)
{
    bool sends = which != RT_MPI_Bcast || rank->number == 0;
    struct rt_signature sig =
        subject(RINGTRACE_COLLECTIVE, sends ? RINGTRACE_TO_ALL : 0, which, comm);
    sig.peer = which == RT_MPI_Bcast ? 0 : RINGTRACE_NONE;
    sig.tag = 0;
    sig.bytes = bytes;
    call(rank, sig, rank->now_ns + 1000 + noise(rank->number, end_ns, 10000),
         end_ns + noise(rank->number, end_ns + 1, LATENCY_NS), ++rank->collectives[comm]);
    uint64_t messages = sends ? rank->sizes[comm] - 1 : 0;
    rank->totals->collective_messages += messages;
    rank->totals->collective_bytes += messages * bytes;
}

static void take_step(struct rank *rank, uint32_t step)
{
    uint64_t step_ns = FIRST_STEP_NS + (uint64_t)step * STEP_NS;
    enter(rank, HALO_REGION);
    exchange_halos(rank, step_ns);
    enter(rank, SOLVE_REGION);
    collective(rank, RT_MPI_Allreduce, ROW, 64, step_ns + ROW_SUM_AT);
    collective(rank, RT_MPI_Allreduce, WORLD, 8, step_ns + WORLD_SUM_AT);
    if (step % LONG_STEP_EVERY)
        return;
    collective(rank, RT_MPI_Bcast, WORLD, 1024, step_ns + BCAST_AT);
    collective(rank, RT_MPI_Allgather, COLUMN, 256, step_ns + COLUMN_AT);
    collective(rank, RT_MPI_Alltoall, WORLD, 16, step_ns + ALLTOALL_AT);
    rank->totals->events += rt_instruments_read(&rank->instruments, SOLVE_REGION, rank->now_ns);
}

/* Far more than so short a run would have, so that there are as many stacks as in a real one. Each
 * falls into a step's work. */
static void sample_stacks(struct rank *rank)
{
    struct rt_synth_stacks stacks = {0};
    uint64_t count = rank->solver->samples, steps = rank->solver->steps;
    for (uint64_t i = 0; steps && i < count; i++) {
        uint64_t each_step = (count + steps - 1) / steps, weight_ns = WORK_NS / each_step;
        uint64_t start_ns = FIRST_STEP_NS + i * steps / count * STEP_NS + i % each_step * weight_ns;
        unsigned path = (unsigned)noise(rank->number, i, 3600);
        char frames[80];
        snprintf(frames, sizeof frames, "main;advance;stage%u;sweep%u;kernel%u", path / 300,
                 path % 30, path % 300);
        struct rt_signature sig = {.kind = RINGTRACE_STATE_RUNNING,
                                   .comm = rt_synth_stack(rank->synth, &stacks, frames)};
        rt_synth_record(rank->synth, STACK_LANE,
                        (struct rt_record){sig, start_ns, start_ns + weight_ns, 0});
        rank->totals->events++;
    }
    rt_synth_stacks_close(&stacks);
}

/* Makes the communicator of the ranks that differ from this one along a single axis. */
static void split(struct rank *rank, uint32_t comm, uint32_t stride, uint32_t side)
{
    uint32_t place = rank->number / stride % side, first = rank->number - place * stride;
    uint64_t id = (uint64_t)comm << 40 | first;
    rt_synth_comm(rank->synth, comm, (struct rt_comm_definition){id, WORLD, place, 1, 0},
                  &(struct rt_rank_range){(int32_t)first, (int32_t)stride, side});
    rt_synth_name(rank->synth, RINGTRACE_NAME_COMM, comm, comm == ROW ? "row" : "column");
    rank->sizes[comm] = side;
    call(rank, subject(RINGTRACE_CALL, 0, RT_MPI_Comm_split, WORLD), rank->now_ns + CALL_NS,
         rank->now_ns + SKEW_NS, 0);
}

/* A real process stores them all, and a reader holds them for each. */
static void store_settings(struct rt_synth *synth)
{
    for (int id = 0; id < RT_SETTING_COUNT; id++) {
        char key[RT_VARIABLE_SIZE];
        snprintf(key, sizeof key, RT_KEY_SETTING "%s", rt_setting_table[id].name);
        if (id != RT_SET_level)
            rt_synth_property(synth, key, rt_setting_table[id].default_text);
    }
}

static void start(struct rank *rank)
{
    const uint32_t *grid = rank->solver->grid;
    char task[16];
    snprintf(task, sizeof task, "%u", rank->number);
    rt_synth_property(rank->synth, RT_KEY_TASK, task);
    store_settings(rank->synth);
    for (size_t axis = 0, stride = 1; axis < 3; stride *= grid[axis++]) {
        size_t side = grid[axis], place = rank->number / stride % side;
        size_t first = rank->number - place * stride;
        rank->neighbours[2 * axis] = (uint32_t)(first + (place + side - 1) % side * stride);
        rank->neighbours[2 * axis + 1] = (uint32_t)(first + (place + 1) % side * stride);
    }
    rank->sizes[WORLD] = rank->solver->options.size;
    call(rank, subject(RINGTRACE_CALL, 0, RT_MPI_Init, 0), 0, READY_NS, 0);
    rt_synth_moment(rank->synth, RT_KEY_READY_TICKS, READY_NS);
    rt_synth_property(rank->synth, RT_KEY_NUMBERED_REGIONS, "1");
    split(rank, ROW, 1, grid[0]);
    split(rank, COLUMN, grid[0], grid[1]);
    rank->instruments =
        rt_instruments_open(rank->synth, rank->number % rank->solver->ranks_per_node,
                            rank->solver->ranks_per_node, rank->now_ns);
}

/* The ranks of every other row receive from their neighbours, and the rest wait for those. */
static void get_stuck(struct rank *rank)
{
    struct rt_signature sig = subject(RINGTRACE_COLLECTIVE, 0, RT_MPI_Allreduce, WORLD);
    uint64_t number = rank->collectives[WORLD] + 1;
    sig.flags = RINGTRACE_TO_ALL | RT_HAS_VALUE;
    sig.tag = 0;
    if (rank->number / rank->solver->grid[0] % 2 == 0) {
        sig = subject(RINGTRACE_POST, 0, RT_MPI_Recv, WORLD);
        sig.peer = (int32_t)rank->neighbours[0];
        sig.tag = FACES;
        number = 0;
    }
    rt_synth_set_fate(rank->synth, RT_SYNTH_OPEN);
    rt_synth_record(rank->synth, 0, (struct rt_record){sig, rank->now_ns + CALL_NS, 0, number});
}

static void finalize(struct rank *rank)
{
    rt_synth_moment(rank->synth, RT_KEY_FINALIZING_TICKS, rank->now_ns);
    call(rank, subject(RINGTRACE_CALL, 0, RT_MPI_Finalize, 0), rank->now_ns,
         FIRST_STEP_NS + (uint64_t)rank->solver->steps * STEP_NS, 0);
}

void rt_solver_write(const struct rt_solver *solver, uint32_t number,
                     struct rt_solver_totals *totals)
{
    char host[24];
    uint32_t node = number / solver->ranks_per_node;
    snprintf(host, sizeof host, "node%u", node);
    struct rt_synth_options options = solver->options;
    options.host = host;
    options.rank = number;
    options.pid = 1000 + number;
    options.run_started_unix_ns = RT_SYNTH_STARTED_UNIX_NS + noise(node, 1, SKEW_NS);
    struct rank rank = {
        .solver = solver, .totals = totals, .synth = rt_synth_open(&options), .number = number};

    start(&rank);
    for (uint32_t step = 0; step < solver->steps; step++)
        take_step(&rank, step);
    enter(&rank, 0);
    sample_stacks(&rank);
    (solver->stuck ? get_stuck : finalize)(&rank);
    rt_instruments_close(&rank.instruments, SOLVE_REGION, (int32_t)options.pid);
    rt_synth_close(rank.synth, solver->stuck ? RT_SYNTH_KILLED : RT_SYNTH_FINISHED,
                   solver->stuck ? STUCK_NS : 0);
}
