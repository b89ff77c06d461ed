/* Collective steps. Each fills in how many ints every member sends to every other, and both the
 * expected cells and the call's arguments come from that. */
#include "model.h"

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define PERSISTENT(name) C(MPI_##name##_init)
#else
#include <mpi-ext.h>
#define PERSISTENT(name) MPIX_##name##_init
#endif

enum kind {
    BCAST,
    SCATTER,
    SCATTERV,
    GATHER,
    GATHERV,
    REDUCE, /* These have a root. */
    BARRIER,
    ALLREDUCE,
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLW,
    SCAN,
    EXSCAN,
    REDUCE_SCATTER,
    REDUCE_SCATTER_BLOCK, /* These, here, on one group only. */
    NEIGHBOR_ALLGATHER,
    NEIGHBOR_ALLTOALL,
    NEIGHBOR_ALLTOALLV,
    KINDS
};

enum form {
    BLOCKING,
    NONBLOCKING,
    STARTED_TWICE,
    FORMS
};

struct plan {
    const struct comm *comm;
    enum kind kind;
    enum form form;
    bool in_place;
    int root; /* A world rank. */
    int ints; /* For all, unless it is a vector call. */
    int vector[MAX_RANKS][MAX_RANKS];
    struct type send_type, receive_type;
};

static bool is_vector(enum kind kind)
{
    return kind == SCATTERV || kind == GATHERV || kind == ALLGATHERV || kind == ALLTOALLV ||
           kind == ALLTOALLW || kind == REDUCE_SCATTER || kind == NEIGHBOR_ALLTOALLV;
}

static int ints_between(const struct plan *plan, int src, int dst)
{
    if (!is_vector(plan->kind))
        return plan->kind == BARRIER ? 0 : plan->ints;
    if (plan->kind == ALLGATHERV)
        return plan->vector[src][src];
    if (plan->kind == REDUCE_SCATTER)
        return plan->vector[dst][dst];
    /* In place, what is sent to a member makes room for what it sends back. */
    return plan->in_place && src > dst ? plan->vector[dst][src] : plan->vector[src][dst];
}

/* The world rank `shift` places on, or -1. */
static int neighbor(const struct comm *comm, int world_rank, int shift)
{
    int size = comm->groups[0].size;
    int rank = rank_in(comm->groups, world_rank) + shift;
    if (comm->open_ended && (rank < 0 || rank >= size))
        return -1;
    return comm->groups[0].members[(rank + size) % size];
}

static bool flows(const struct plan *plan, int src, int dst)
{
    const struct comm *comm = plan->comm;
    if (plan->kind <= SCATTERV)
        return src == plan->root;
    if (plan->kind <= REDUCE)
        return dst == plan->root;
    if (plan->kind == SCAN || plan->kind == EXSCAN)
        return rank_in(comm->groups, src) < rank_in(comm->groups, dst);
    for (int i = 0; i < comm->neighbors; i++) {
        if (neighbor(comm, src, comm->shifts[i]) == dst)
            return true;
    }
    return plan->kind < NEIGHBOR_ALLGATHER;
}

static void expect_flows(const struct plan *plan)
{
    for (int side = 0; side < 2; side++) {
        const struct group *peers = peers_of(plan->comm, side);
        for (int i = 0; i < plan->comm->groups[side].size * peers->size; i++) {
            int src = plan->comm->groups[side].members[i / peers->size];
            int dst = peers->members[i % peers->size];
            int ints = ints_between(plan, src, dst);
            if (src != dst && flows(plan, src, dst) && (ints || !is_vector(plan->kind)))
                expect(COLLECTIVE, src, dst, ints * sizeof(int));
        }
    }
}

/* One direction of a call's arguments. They must outlive a non-blocking call. */
struct half {
    void *buffer;
    count_type count;
    MPI_Datatype type;
    count_type counts[MAX_RANKS];
    offset_type offsets[MAX_RANKS];
    offset_type byte_offsets[MAX_RANKS];
    MPI_Datatype types[MAX_RANKS];
};

static struct half *make_half(const struct plan *plan, const struct group *peers, bool sending)
{
    struct type type = sending ? plan->send_type : plan->receive_type;
    struct half *half = scratch(sizeof *half);
    half->buffer = scratch(sizeof outgoing);
    half->count = plan->ints / type.ints;
    half->type = type.handle;
    /* Open MPI reads more entries than some calls have. */
    for (int i = 0; i < MAX_RANKS; i++) {
        half->counts[i] = 0;
        half->types[i] = type.handle;
    }
    bool to_neighbors = plan->kind >= NEIGHBOR_ALLGATHER;
    bool is_graph = to_neighbors && plan->comm->shifts[0] >= 0;
    for (int i = 0; i < (to_neighbors ? plan->comm->neighbors : peers->size); i++) {
        int peer =
            !to_neighbors
                ? peers->members[i]
                : neighbor(plan->comm, me, plan->comm->shifts[i] * (is_graph && !sending ? -1 : 1));
        int ints = peer < 0  ? UNIT
                   : sending ? ints_between(plan, me, peer)
                             : ints_between(plan, peer, me);
        half->counts[i] = ints / type.ints;
        half->offsets[i] = i * MAX_UNITS * UNIT / type.ints;
        half->byte_offsets[i] = i * SLOT;
    }
    return half;
}

#define CALL(name, iname, ...)                                                \
    (plan->form == BLOCKING      ? C(MPI_##name)(__VA_ARGS__, comm)           \
     : plan->form == NONBLOCKING ? C(MPI_##iname)(__VA_ARGS__, comm, request) \
                                 : PERSISTENT(name)(__VA_ARGS__, comm, MPI_INFO_NULL, request))
#define UNIFORM(half) (half)->buffer, (half)->count, (half)->type
#define VECTOR(half) (half)->buffer, (half)->counts, (half)->offsets, (half)->type
#define TYPED(half) (half)->buffer, (half)->counts, (half)->byte_offsets, (half)->types

/* Makes arguments that MPI ignores as misleading as it may. */
static void leave_in_place(struct half *half)
{
    half->buffer = MPI_IN_PLACE;
    half->count = 77;
    half->type = MPI_DATATYPE_NULL;
    for (int i = 0; i < MAX_RANKS; i++) {
        half->counts[i] = 77;
        half->types[i] = MPI_DATATYPE_NULL;
    }
}

static int call_rooted(const struct plan *plan, int side, struct half *out, struct half *in,
                       MPI_Request *request)
{
    MPI_Comm comm = plan->comm->handle;
    int root = rank_in(peers_of(plan->comm, side), plan->root);
    if (root < 0)
        root = me == plan->root ? MPI_ROOT : MPI_PROC_NULL;
    if (plan->kind == SCATTERV)
        in->count = ints_between(plan, plan->root, me) / plan->receive_type.ints;
    if (plan->kind == GATHERV)
        out->count = ints_between(plan, me, plan->root) / plan->send_type.ints;
    if (plan->in_place && me == plan->root && plan->kind != BCAST)
        leave_in_place(plan->kind <= SCATTERV ? in : out);
    switch (plan->kind) {
    case BCAST:
        return CALL(Bcast, Ibcast, UNIFORM(me == plan->root ? out : in), root);
    case SCATTER:
        return CALL(Scatter, Iscatter, UNIFORM(out), UNIFORM(in), root);
    case SCATTERV:
        return CALL(Scatterv, Iscatterv, VECTOR(out), UNIFORM(in), root);
    case GATHER:
        return CALL(Gather, Igather, UNIFORM(out), UNIFORM(in), root);
    case GATHERV:
        return CALL(Gatherv, Igatherv, UNIFORM(out), VECTOR(in), root);
    default:
        return CALL(Reduce, Ireduce, out->buffer, in->buffer, plan->ints / 2, MPI_DOUBLE, MPI_MAX,
                    root);
    }
}

static int call_unrooted(const struct plan *plan, struct half *out, struct half *in,
                         MPI_Request *request)
{
    MPI_Comm comm = plan->comm->handle;
    const count_type *shares = make_half(plan, plan->comm->groups, true)->counts;
    if (plan->kind == ALLGATHERV)
        out->count = out->counts[0];
    if (plan->in_place)
        leave_in_place(out);
    switch (plan->kind) {
    case BARRIER:
        return plan->form == BLOCKING ? MPI_Barrier(comm) : MPI_Ibarrier(comm, request);
    case ALLREDUCE:
        return CALL(Allreduce, Iallreduce, out->buffer, in->buffer, plan->ints * 2, MPI_SHORT,
                    MPI_BOR);
    case ALLGATHER:
        return CALL(Allgather, Iallgather, UNIFORM(out), UNIFORM(in));
    case ALLGATHERV:
        return CALL(Allgatherv, Iallgatherv, UNIFORM(out), VECTOR(in));
    case ALLTOALL:
        return CALL(Alltoall, Ialltoall, UNIFORM(out), UNIFORM(in));
    case ALLTOALLV:
        return CALL(Alltoallv, Ialltoallv, VECTOR(out), VECTOR(in));
    case ALLTOALLW:
        return CALL(Alltoallw, Ialltoallw, TYPED(out), TYPED(in));
    case SCAN:
        return CALL(Scan, Iscan, out->buffer, in->buffer, plan->ints, MPI_INT, MPI_BOR);
    case EXSCAN:
        return CALL(Exscan, Iexscan, out->buffer, in->buffer, plan->ints, MPI_INT, MPI_BOR);
    case REDUCE_SCATTER:
        return CALL(Reduce_scatter, Ireduce_scatter, out->buffer, in->buffer, shares, MPI_INT,
                    MPI_BOR);
    case REDUCE_SCATTER_BLOCK:
        return CALL(Reduce_scatter_block, Ireduce_scatter_block, out->buffer, in->buffer,
                    plan->ints, MPI_INT, MPI_BOR);
    case NEIGHBOR_ALLGATHER:
        return CALL(Neighbor_allgather, Ineighbor_allgather, UNIFORM(out), UNIFORM(in));
    case NEIGHBOR_ALLTOALL:
        return CALL(Neighbor_alltoall, Ineighbor_alltoall, UNIFORM(out), UNIFORM(in));
    default:
        return CALL(Neighbor_alltoallv, Ineighbor_alltoallv, VECTOR(out), VECTOR(in));
    }
}

static void draw_plan(struct plan *plan)
{
    const struct comm *comm = plan->comm = draw_comm(true);
    plan->kind = draw(is_inter(comm) ? SCAN : NEIGHBOR_ALLGATHER);
    if (comm->neighbors && draw(2))
        plan->kind = NEIGHBOR_ALLGATHER + draw(KINDS - NEIGHBOR_ALLGATHER);
    plan->form = draw(is_inter(comm) || plan->kind == BARRIER ? STARTED_TWICE : FORMS);
    plan->in_place = !is_inter(comm) && plan->kind < NEIGHBOR_ALLGATHER && draw(3) == 0;
    const struct group *roots = &comm->groups[is_inter(comm) && draw(2)];
    plan->root = roots->members[draw(roots->size)];
    plan->ints = UNIT * draw(MAX_UNITS + 1);
    for (int i = 0; i < MAX_RANKS * MAX_RANKS; i++)
        plan->vector[i / MAX_RANKS][i % MAX_RANKS] = UNIT * draw(4);
    plan->send_type = draw_type();
    plan->receive_type = draw_type();
    if (plan->kind == REDUCE_SCATTER)
        plan->send_type = (struct type){MPI_INT, 1};
}

/* Valid programs that hang or crash Open MPI or MPICH, traced or not. */
static void avoid_library_faults(struct plan *plan)
{
#ifndef OPEN_MPI
    if (is_inter(plan->comm))
        plan->form = BLOCKING;
#elif OMPI_MAJOR_VERSION >= 5
    if (plan->kind == NEIGHBOR_ALLTOALLV)
        plan->form = BLOCKING;
#endif
    if (plan->kind == SCATTER && plan->form == STARTED_TWICE)
        plan->form = NONBLOCKING;
    if (plan->form == STARTED_TWICE || (is_inter(plan->comm) && is_vector(plan->kind)))
        plan->send_type = plan->receive_type = (struct type){MPI_INT, 1};
    for (int i = 0; plan->in_place && plan->form != BLOCKING && i < MAX_RANKS; i++)
        plan->vector[i][i] = UNIT;
}

void step_collective(void)
{
    struct plan plan;
    draw_plan(&plan);
    avoid_library_faults(&plan);
    expect_flows(&plan);
    if (plan.form == STARTED_TWICE) {
        expect_flows(&plan);
        complete_pending(); /* Both MPIs mishandle a persistent one among other requests. */
    }
    if (plan.comm->handle == MPI_COMM_NULL)
        return;
    int side = rank_in(&plan.comm->groups[1], me) >= 0;
    struct half *out = make_half(&plan, peers_of(plan.comm, side), true);
    struct half *in = make_half(&plan, peers_of(plan.comm, side), false);
    MPI_Request *request = pending();
    *request = MPI_REQUEST_NULL;
    if (plan.kind <= REDUCE)
        call_rooted(&plan, side, out, in, request);
    else
        call_unrooted(&plan, out, in, request);
    if (plan.form != STARTED_TWICE)
        return;
    for (int i = 0; i < 2; i++) {
        MPI_Start(request);
        MPI_Wait(request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(request);
}
