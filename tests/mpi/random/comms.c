/* Making and freeing communicators. */
#include "model.h"

#define MAX_COMMS 12

static struct comm comms[MAX_COMMS + 2];
static int comm_count;

void comms_start(int size)
{
    struct comm *world = &comms[comm_count++];
    world->handle = MPI_COMM_WORLD;
    world->groups[0].size = size;
    for (int i = 0; i < size; i++)
        world->groups[0].members[i] = i;
}

int rank_in(const struct group *group, int world_rank)
{
    for (int i = 0; i < group->size; i++) {
        if (group->members[i] == world_rank)
            return i;
    }
    return -1;
}

struct comm *draw_comm(bool may_be_inter)
{
    struct comm *comm = &comms[draw(comm_count)];
    return is_inter(comm) && !may_be_inter ? comms : comm;
}

static struct comm *add(const struct group *group)
{
    comms[comm_count] = (struct comm){MPI_COMM_NULL, .groups = {*group}};
    return &comms[comm_count++];
}

/* Deals the members into two groups, in a new order. The first is never empty. */
static void deal(const struct group *group, struct group halves[2])
{
    struct group left = *group;
    halves[0].size = halves[1].size = 0;
    while (left.size) {
        int taken = draw(left.size);
        struct group *half = &halves[halves[0].size && draw(5) < 2];
        half->members[half->size++] = left.members[taken];
        left.members[taken] = left.members[--left.size];
    }
}

static void duplicate(const struct comm *parent)
{
    bool waits = draw(2);
    struct comm *comm = &comms[comm_count++];
    *comm = *parent;
    if (parent->handle == MPI_COMM_NULL)
        return;
    if (waits || is_inter(parent)) {
        MPI_Comm_dup(parent->handle, &comm->handle);
    } else {
        MPI_Request request;
        MPI_Comm_idup(parent->handle, &comm->handle, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void split(const struct comm *parent, bool join)
{
    struct group halves[2];
    deal(parent->groups, halves);
    int side = rank_in(&halves[1], me) >= 0;
    MPI_Comm own = MPI_COMM_NULL;
    if (parent->handle != MPI_COMM_NULL)
        MPI_Comm_split(parent->handle, side, rank_in(&halves[side], me), &own);
    if (!join || !halves[1].size) {
        for (int i = 0; i < 2 && halves[i].size; i++)
            add(&halves[i])->handle = i == side ? own : MPI_COMM_NULL;
        return;
    }
    struct comm *comm = add(halves);
    comm->groups[1] = halves[1];
    if (own == MPI_COMM_NULL)
        return;
    int leader = rank_in(parent->groups, halves[!side].members[0]);
    MPI_Intercomm_create(own, 0, parent->handle, leader, 0, &comm->handle);
    MPI_Comm_free(&own);
}

static void from_group(const struct comm *parent, bool members_only)
{
    struct group halves[2];
    deal(parent->groups, halves);
    int tag = draw(3);
    struct comm *comm = add(halves);
    if (parent->handle == MPI_COMM_NULL)
        return;
    int ranks[MAX_RANKS];
    for (int i = 0; i < halves[0].size; i++)
        ranks[i] = rank_in(parent->groups, halves[0].members[i]);
    MPI_Group whole;
    MPI_Group group;
    MPI_Comm_group(parent->handle, &whole);
    MPI_Group_incl(whole, halves[0].size, ranks, &group);
    if (!members_only)
        MPI_Comm_create(parent->handle, group, &comm->handle);
    else if (rank_in(halves, me) >= 0)
        MPI_Comm_create_group(parent->handle, group, tag, &comm->handle);
    MPI_Group_free(&group);
    MPI_Group_free(&whole);
}

static void merge(const struct comm *parent)
{
    int high = draw(2);
    struct comm *comm = add(&parent->groups[!high]);
    for (int i = 0; i < parent->groups[high].size; i++)
        comm->groups[0].members[comm->groups[0].size++] = parent->groups[high].members[i];
    if (parent->handle != MPI_COMM_NULL)
        MPI_Intercomm_merge(parent->handle, rank_in(&parent->groups[high], me) >= 0, &comm->handle);
}

static void line(const struct comm *parent)
{
    struct comm *comm = add(parent->groups);
    comm->neighbors = 2;
    comm->shifts[0] = -1;
    comm->shifts[1] = 1;
    /* MPIs disagree on which message is which when both neighbours are the same. */
    comm->open_ended = draw(2) || comm->groups[0].size < 3;
    if (parent->handle != MPI_COMM_NULL)
        MPI_Cart_create(parent->handle, 1, &comm->groups[0].size, (int[]){!comm->open_ended}, 0,
                        &comm->handle);
}

static void graph(const struct comm *parent)
{
    struct comm *comm = add(parent->groups);
    int size = parent->groups[0].size;
    int rank = rank_in(comm->groups, me);
    int sources[MAX_NEIGHBORS];
    int targets[MAX_NEIGHBORS];
    int first = draw(size);
    comm->neighbors = 1 + draw(size < MAX_NEIGHBORS ? size : MAX_NEIGHBORS);
    for (int i = 0; i < comm->neighbors; i++) {
        comm->shifts[i] = (first + i) % size;
        targets[i] = (rank + comm->shifts[i]) % size;
        sources[i] = (rank + size - comm->shifts[i]) % size;
    }
    const int weights[MAX_NEIGHBORS] = {1, 1, 1, 1};
    if (parent->handle != MPI_COMM_NULL)
        MPI_Dist_graph_create_adjacent(parent->handle, comm->neighbors, sources, weights,
                                       comm->neighbors, targets, weights, MPI_INFO_NULL, 0,
                                       &comm->handle);
}

void step_make_comm(void)
{
    while (comm_count >= MAX_COMMS)
        step_free_comm();
    /* The world is drawn more often, or groups would only ever shrink. */
    const struct comm *parent = draw(3) ? draw_comm(true) : comms;
    int way = draw(8);
    complete_pending(); /* A wildcard receive could take MPI_Intercomm_create's message. */
    if (way == 0 || (is_inter(parent) && way < 4))
        duplicate(parent);
    else if (is_inter(parent))
        merge(parent);
    else if (way <= 3)
        split(parent, way > 1);
    else if (way <= 5)
        from_group(parent, way == 5);
    else if (way == 6)
        line(parent);
    else
        graph(parent);
}

void step_free_comm(void)
{
    struct comm *comm = draw_comm(true);
    if (comm == comms)
        return;
    complete_pending();
    if (comm->handle != MPI_COMM_NULL)
        MPI_Comm_free(&comm->handle);
    *comm = comms[--comm_count];
}
