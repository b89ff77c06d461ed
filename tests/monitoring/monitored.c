/* Traffic of every class, for three ranks. The argument picks one part of it. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define WORLD MPI_COMM_WORLD

static int rank;
static int next;
static int previous;
static char out[4096];
static char in[4096];

/* To the next rank: 100, 101, 1 and 0 bytes. */
static void sends(void)
{
    static const int sizes[] = {100, 101, 1, 0};
    for (int i = 0; i < 4; i++)
        MPI_Sendrecv(out, sizes[i], MPI_BYTE, next, i, in, sizes[i], MPI_BYTE, previous, i, WORLD,
                     MPI_STATUS_IGNORE);
}

/* Twice 300 bytes to the next rank. */
static void persistent(void)
{
    MPI_Request requests[2];
    MPI_Recv_init(in, 300, MPI_BYTE, previous, 9, WORLD, &requests[0]);
    MPI_Send_init(out, 300, MPI_BYTE, next, 9, WORLD, &requests[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* 1000 bytes to each other rank. */
static void alltoallv(void)
{
    static const int counts[] = {1000, 1000, 1000};
    static const int places[] = {0, 1000, 2000};
    MPI_Alltoallv(out, counts, places, MPI_BYTE, in, counts, places, MPI_BYTE, WORLD);
}

/* Those that Open MPI's monitoring counts as ringtrace does. */
static void collectives(void)
{
    MPI_Bcast(out, 50, MPI_BYTE, 1, WORLD);
    MPI_Allreduce(out, in, 2, MPI_INT, MPI_SUM, WORLD);
    MPI_Barrier(WORLD);
}

static void gathers(void)
{
    static const int counts[] = {10, 20, 30};
    static const int places[] = {0, 10, 30};
    MPI_Reduce(out, in, 3, MPI_INT, MPI_SUM, 2, WORLD);
    MPI_Gatherv(out, counts[rank], MPI_BYTE, in, counts, places, MPI_BYTE, 2, WORLD);
    MPI_Comm pair;
    MPI_Comm_split(WORLD, rank == 1, -rank, &pair);
    MPI_Comm_set_name(pair, rank == 1 ? "alone" : "the ends");
    MPI_Scan(out, in, 1, MPI_INT, MPI_SUM, pair);
    MPI_Comm_free(&pair);
}

/* Puts 8 bytes to the next rank, and gets 16 from it. */
static void one_sided(void)
{
    MPI_Win window;
    char *memory;
    MPI_Win_allocate(64, 1, MPI_INFO_NULL, WORLD, (void *)&memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 8, MPI_BYTE, next, 0, 8, MPI_BYTE, window);
    MPI_Get(in, 16, MPI_BYTE, next, 16, 16, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

/* Crashes Open MPI's coll component monitoring. */
static void graph(void)
{
    static const int weight = 1;
    MPI_Comm ring;
    MPI_Dist_graph_create_adjacent(WORLD, 1, &previous, &weight, 1, &next, &weight, MPI_INFO_NULL,
                                   0, &ring);
    MPI_Neighbor_alltoall(out, 5, MPI_BYTE, in, 5, MPI_BYTE, ring);
    MPI_Comm_free(&ring);
}

static void environment(void)
{
    const char *pml = getenv("OMPI_MCA_pml");
    if (rank == 0)
        printf("%s %d\n", pml ? pml : "unset", getenv("OMPI_MCA_pml_monitoring_enable") != NULL);
}

/* Sends of ever new tags and sizes, for a time in which the tracer flushes and samples. */
static void steps(int count)
{
    for (int step = 0; step < count; step++) {
        MPI_Sendrecv(out, step % 64, MPI_BYTE, next, step, in, 4096, MPI_BYTE, previous, step,
                     WORLD, MPI_STATUS_IGNORE);
        MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {{"sends", sends},     {"persistent", persistent},   {"alltoallv", alltoallv},
                 {"gathers", gathers}, {"collectives", collectives}, {"one_sided", one_sided},
                 {"graph", graph},     {"environment", environment}};
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    for (int i = 1; i < argc; i++) {
        steps((int)strtol(argv[i], NULL, 10));
        for (size_t part = 0; part < sizeof parts / sizeof *parts; part++)
            if (strcmp(argv[i], parts[part].name) == 0)
                parts[part].run();
    }
    return MPI_Finalize();
}
