/* Collectives, communicators, windows, files and callbacks, on 3 ranks. */
#include "scenario.h"

#if MPI_VERSION < 4
#include <mpi-ext.h>
#define MPI_Alltoallv_init MPIX_Alltoallv_init
#define MPI_Bcast_init MPIX_Bcast_init
#endif

static const int rising[] = {0, 1, 2};
static const int places[] = {0, 40, 80};

static void rooted(void)
{
    MPI_Bcast(out, 1, MPI_INT, 0, WORLD);
    MPI_Reduce(rank == 1 ? MPI_IN_PLACE : out, in, 10, MPI_INT, MPI_SUM, 1, WORLD);
    MPI_Scatter(out, 100, rank == 2 ? MPI_INT : MPI_DATATYPE_NULL, in, 100, MPI_INT, 2, WORLD);
}

static void rooted_vectors(void)
{
    const int *counts = rank == 1 ? rising : NULL;
    const int *offsets = rank == 1 ? places : NULL;
    MPI_Gatherv(out, rank, MPI_INT, in, counts, offsets, MPI_INT, 1, WORLD);
    MPI_Scatterv(out, counts, offsets, MPI_INT, in, rank, MPI_INT, 1, WORLD);
}

static void in_place(void)
{
    const MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_INT};
    const int counts[] = {3, 3, 3};
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 1, MPI_INT, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, in, 2, MPI_INT, MPI_SUM, WORLD);
    MPI_Alltoallw(MPI_IN_PLACE, NULL, NULL, NULL, in, counts, places, types, WORLD);
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 4, MPI_INT, WORLD);
}

static void vectors(void)
{
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, rising, places, MPI_CHAR, WORLD);
    MPI_Reduce_scatter(out, in, rising, MPI_INT, MPI_SUM, WORLD);
}

static void nonblocking(void)
{
    MPI_Request requests[2];
    MPI_Iscan(out, in, 1, MPI_INT, MPI_SUM, WORLD, &requests[0]);
    MPI_Ibarrier(WORLD, &requests[1]);
    MPI_Waitall(2, requests, IGNORE_ALL);
}

static void persistent(void)
{
    const int mine[] = {rank, rank, rank};
    MPI_Request requests[2];
    MPI_Bcast_init(in + 500, 10, MPI_INT, 0, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Alltoallv_init(out, rising, places, MPI_INT, in, mine, places, MPI_INT, WORLD,
                       MPI_INFO_NULL, &requests[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, IGNORE_ALL);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void neighbors(void)
{
    MPI_Comm line;
    MPI_Comm ring;
    const int next = (rank + 1) % 3;
    const int previous = (rank + 2) % 3;
    const int ten = 10;
    MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){0}, 0, &line);
    MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, line);
    MPI_Dist_graph_create_adjacent(WORLD, 1, &previous, &ten, 1, &next, &ten, MPI_INFO_NULL, 0,
                                   &ring);
    MPI_Neighbor_alltoallv(out, &ten, places, MPI_INT, in, &ten, places, MPI_INT, ring);
    MPI_Comm_free(&ring);
    MPI_Comm_free(&line);
}

static void pass_on(MPI_Comm comm, int count)
{
    int own;
    MPI_Comm_rank(comm, &own);
    if (own == 0)
        MPI_Send(out, count, MPI_INT, 1, 0, comm);
    if (own == 1)
        MPI_Recv(in, count, MPI_INT, MPI_ANY_SOURCE, 0, comm, IGNORE);
}

static void identities(void)
{
    MPI_Comm comms[5];
    MPI_Request request;
    MPI_Group group;
    MPI_Comm_group(WORLD, &group);
    MPI_Comm_dup(WORLD, &comms[0]);
    MPI_Comm_split(WORLD, rank == 0 ? 0 : MPI_UNDEFINED, 0, &comms[1]);
    if (rank == 0)
        MPI_Comm_free(&comms[1]);
    MPI_Comm_dup(WORLD, &comms[1]);
    MPI_Comm_idup(WORLD, &comms[2], &request);
    MPI_Wait(&request, IGNORE);
    MPI_Comm_create_group(WORLD, group, 0, &comms[3]);
    MPI_Comm_create_group(WORLD, group, 0, &comms[4]);
    for (int i = 0; i < 5; i++) {
        pass_on(comms[i], 1);
        MPI_Comm_free(&comms[i]);
    }
    MPI_Group_free(&group);
}

static void reused_handle(void)
{
    MPI_Comm comm;
    MPI_Request request;
    MPI_Comm_dup(WORLD, &comm);
    pass_on(comm, 1);
    MPI_Comm_free(&comm);
    MPI_Comm_split(WORLD, 0, -rank, &comm);
    pass_on(comm, 2);
    MPI_Comm_free(&comm);

    /* World ranks 1, 0, 2; freed while the receive is pending. */
    MPI_Comm_split(WORLD, 0, rank == 2 ? 2 : -rank, &comm);
    if (rank == 2)
        MPI_Irecv(in, 9, MPI_INT, MPI_ANY_SOURCE, 0, comm, &request);
    else
        MPI_Isend(out, 3, MPI_INT, rank == 0 ? 2 : MPI_PROC_NULL, 0, comm, &request);
    for (int done = 0; !done;)
        MPI_Request_get_status(request, &done, IGNORE);
    MPI_Comm_free(&comm);
    MPI_Wait(&request, IGNORE);
}

/* Ranks 0 and 1 face rank 2. */
static void intercommunicator(void)
{
    MPI_Comm side;
    MPI_Comm inter;
    MPI_Comm merged;
    MPI_Comm_split(WORLD, rank / 2, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank < 2 ? 2 : 0, 0, &inter);
    MPI_Bcast(in, 1, MPI_INT, (int[]){MPI_PROC_NULL, MPI_ROOT, 1}[rank], inter);
    MPI_Reduce(out, in, 10, MPI_INT, MPI_SUM, (int[]){MPI_ROOT, MPI_PROC_NULL, 0}[rank], inter);
    MPI_Reduce_scatter_block(out, in, rank < 2 ? 100 : 200, MPI_INT, MPI_SUM, inter);
    if (rank == 1)
        MPI_Send(out, 1, MPI_INT, 0, 0, inter);
    if (rank == 2)
        MPI_Recv(in, 1, MPI_INT, MPI_ANY_SOURCE, 0, inter, IGNORE);
    MPI_Intercomm_merge(inter, rank < 2, &merged);
    pass_on(merged, 2);
    MPI_Comm_free(&merged);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&side);
}

static void one_sided(void)
{
    MPI_Comm reversed;
    MPI_Win win;
    MPI_Request request;
    int *base;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Win_allocate(400, 4, MPI_INFO_NULL, reversed, &base, &win);
    MPI_Comm_free(&reversed);
    MPI_Win_lock_all(0, win);
    if (rank == 0) {
        MPI_Put(out, 2, MPI_INT, 0, 0, 2, MPI_INT, win);
        MPI_Put(out, 2, MPI_INT, MPI_PROC_NULL, 0, 2, MPI_INT, win);
        MPI_Rget(in, 3, MPI_INT, 0, 10, 3, MPI_INT, win, &request);
        MPI_Wait(&request, IGNORE);
        MPI_Fetch_and_op(out, in, MPI_INT, 1, 0, MPI_SUM, win);
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

static void files(void)
{
    MPI_File file;
    CHECK(MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file) == 0);
    MPI_File_set_view(file, 40 * rank, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_write_all(file, out, 10, MPI_INT, IGNORE);
    MPI_File_read_at_all(file, 0, in, 5, MPI_INT, IGNORE);
    MPI_File_close(&file);
}

/* The barrier is a tail call, so it seems to come from inside MPI. */
static int on_delete(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    pass_on(WORLD, 1);
    return MPI_Barrier(WORLD);
}

static void callbacks(void)
{
    MPI_Comm comm;
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_attr(comm, key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free(&comm);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    RUN(rooted);
    RUN(rooted_vectors);
    RUN(in_place);
    RUN(vectors);
    RUN(nonblocking);
    RUN(persistent);
    RUN(neighbors);
    RUN(identities);
    RUN(reused_handle);
    RUN(intercommunicator);
    RUN(one_sided);
    RUN(files);
    RUN(callbacks);
    return MPI_Finalize();
}
