/* Checks <ringtrace/monitoring.h> from inside a program of three ranks. */
#include <mpi.h>
#include <ringtrace/monitoring.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RANKS 3
#define WORLD MPI_COMM_WORLD
#define CHECK(condition) check(condition, __LINE__)

static int rank;
static int next;
static int previous;
static char out[256];
static char in[256];

static void check(int condition, int line)
{
    if (!condition) {
        fprintf(stderr, "rank %d: the check in line %d failed\n", rank, line);
        MPI_Abort(WORLD, 1);
    }
}

static int counted(enum ringtrace_traffic traffic, int peer, uint64_t messages, uint64_t bytes)
{
    uint64_t all_messages[RANKS];
    uint64_t all_bytes[RANKS];
    return ringtrace_monitor_peers(traffic, all_messages, all_bytes, RANKS) == RANKS &&
           all_messages[peer] == messages && all_bytes[peer] == bytes;
}

static void shift(int times, int size)
{
    while (times--)
        MPI_Sendrecv(out, size, MPI_BYTE, next, 0, in, size, MPI_BYTE, previous, 0, WORLD,
                     MPI_STATUS_IGNORE);
}

static void check_phases(void)
{
    shift(100, 10); /* More than a small lane holds, so some have left the ring. */
    CHECK(counted(RINGTRACE_TRAFFIC_P2P, next, 100, 1000));
    CHECK(counted(RINGTRACE_TRAFFIC_P2P, previous, 0, 0));
    CHECK(ringtrace_monitor_reset() == 0);
    CHECK(counted(RINGTRACE_TRAFFIC_P2P, next, 0, 0));
    shift(2, 20);
    CHECK(ringtrace_monitor_flush("solve") == 0);
    CHECK(counted(RINGTRACE_TRAFFIC_P2P, next, 0, 0));
    shift(1, 30);
    ringtrace_monitor_pause();
    shift(5, 40);
    ringtrace_monitor_resume();
    CHECK(counted(RINGTRACE_TRAFFIC_P2P, next, 1, 30));
    CHECK(ringtrace_monitor_flush("output") == 0);
    shift(1, 50);
    CHECK(ringtrace_monitor_flush("solve") == 0);
    CHECK(ringtrace_monitor_flush("") == RINGTRACE_MONITOR_ARGUMENT);
}

static void check_collectives(void)
{
    MPI_Comm reversed;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Comm_set_name(reversed, "reversed");
    MPI_Bcast(out, 100, MPI_BYTE, 0, WORLD);
    MPI_Reduce(out, in, 2, MPI_INT, MPI_SUM, 1, WORLD);
    MPI_Scan(out, in, 1, MPI_INT, MPI_SUM, reversed);
    for (int peer = 0; peer < RANKS; peer++) {
        uint64_t bcast = rank == 0 && peer != 0;
        uint64_t reduce = rank != 1 && peer == 1;
        uint64_t scan = peer < rank;
        CHECK(counted(RINGTRACE_TRAFFIC_COLLECTIVE, peer, bcast + reduce + scan,
                      100 * bcast + 8 * reduce + 4 * scan));
    }
    struct ringtrace_comm_totals comms[4];
    CHECK(ringtrace_monitor_comms(comms, 4) == 3);
    CHECK(!strcmp(comms[0].name, "world") && !strcmp(comms[2].name, "reversed"));
    CHECK(comms[0].calls[RINGTRACE_ONE_TO_ALL] == 1 && comms[0].calls[RINGTRACE_ALL_TO_ALL] == 0);
    CHECK(comms[0].bytes[RINGTRACE_ONE_TO_ALL] == (rank == 0 ? 200 : 0));
    CHECK(comms[0].bytes[RINGTRACE_ALL_TO_ONE] == (rank == 1 ? 0 : 8));
    CHECK(comms[2].size == RANKS && comms[2].rank == RANKS - 1 - rank);
    CHECK(comms[2].bytes[RINGTRACE_ALL_TO_ALL] == 4 * (uint64_t)rank);
    MPI_Comm_free(&reversed);
    CHECK(ringtrace_monitor_comms(NULL, 0) == 2);
}

static void check_one_sided(void)
{
    MPI_Win window;
    char *memory;
    MPI_Win_allocate(64, 1, MPI_INFO_NULL, WORLD, (void *)&memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 8, MPI_BYTE, next, 0, 8, MPI_BYTE, window);
    MPI_Get(in, 16, MPI_BYTE, previous, 16, 16, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    CHECK(counted(RINGTRACE_TRAFFIC_RMA_OUT, next, 1, 8));
    CHECK(counted(RINGTRACE_TRAFFIC_RMA_IN, previous, 1, 16));
}

/* The traffic of communicators outlasts the memory of them. */
static void check_freed_comms(int count)
{
    CHECK(ringtrace_monitor_reset() == 0);
    for (int i = 0; i < count; i++) {
        MPI_Comm copy;
        MPI_Comm_dup(WORLD, &copy);
        MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, copy);
        MPI_Comm_free(&copy);
    }
    CHECK(counted(RINGTRACE_TRAFFIC_COLLECTIVE, next, (uint64_t)count, 4 * (uint64_t)count));
    CHECK(ringtrace_monitor_flush("comms") == 0);
    int live = ringtrace_monitor_comms(NULL, 0);
    CHECK(live == 2 || live == 3); /* The third stands for the repeated ones. */

    MPI_Comm early;
    MPI_Comm_split(WORLD, 0, 0, &early);
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, early);
    ringtrace_monitor_pause();
    MPI_Comm_free(&early);
    for (int i = 0; i < count / 2; i++) {
        MPI_Comm copy;
        MPI_Comm_dup(MPI_COMM_SELF, &copy);
        MPI_Comm_free(&copy);
    }
    ringtrace_monitor_resume();
    int after = ringtrace_monitor_comms(NULL, 0);
    CHECK(after == live || (live == 3 && after == 4)); /* The copies of self repeat too. */
    CHECK(counted(RINGTRACE_TRAFFIC_COLLECTIVE, next, 1, 4));
}

int main(int argc, char **argv)
{
    int before = ringtrace_monitor_peers(RINGTRACE_TRAFFIC_P2P, NULL, NULL, 0);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    next = (rank + 1) % RANKS;
    previous = (rank + RANKS - 1) % RANKS;
    if (before == RINGTRACE_MONITOR_OFF) {
        CHECK(ringtrace_monitor_flush("solve") == RINGTRACE_MONITOR_OFF);
        puts("off");
    } else {
        CHECK(before == 0);
        check_phases();
        check_collectives();
        check_one_sided();
        check_freed_comms((int)strtol(argv[1], NULL, 10));
    }
    return MPI_Finalize();
}
