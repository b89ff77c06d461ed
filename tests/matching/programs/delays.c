/* Plants delays on three ranks, a kind to each MPI_Pcontrol region. For each region, the ranks
 * print what they lost by the node's own clock: "region rank seconds".
 *
 * With the argument "chatter", any number of ranks exchange messages for a second instead. With
 * "pause", rank 0 makes the second of three sends after MPI_Pcontrol(0). */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define DELAY_MS 300

static int rank;
static int size;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void sleep_ms(long ms)
{
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
}

static void chatter(void)
{
    int out = 0;
    int in;
    for (int round = 0; round < 50; round++) {
        for (int burst = 0; burst < 4; burst++) {
            MPI_Request request;
            MPI_Irecv(&in, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
            MPI_Send(&out, 1, MPI_INT, (rank + 1) % size, round, MPI_COMM_WORLD);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
        MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        sleep_ms(20);
    }
}

static void pause_once(void)
{
    int values[3] = {0};
    for (int count = 1; count <= 3; count++) {
        if (rank == 0) {
            MPI_Pcontrol(count != 2);
            MPI_Send(values, count, MPI_INT, 1, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(values, 3, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    }
}

/* Each returns when this rank got to the call that matters. */

/* Rank 1 is a little late too, as any rank can be on a busy machine. */
static double chain(void)
{
    int value = 0;
    if (rank < 2)
        sleep_ms(rank ? DELAY_MS / 5 : DELAY_MS);
    double arrived = now();
    if (rank > 0)
        MPI_Recv(&value, 1, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank < 2)
        MPI_Send(&value, 1, MPI_INT, rank + 1, 0, MPI_COMM_WORLD);
    return arrived;
}

static double late_receiver(void)
{
    int value = 0;
    MPI_Request request;
    if (rank == 1)
        sleep_ms(DELAY_MS);
    double arrived = now();
    if (rank == 0) {
        MPI_Issend(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
        arrived = now();
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return arrived;
}

static double late_member(void)
{
    int value = 0;
    MPI_Request request;
    if (rank == 2)
        sleep_ms(DELAY_MS);
    double arrived = now();
    MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    if (rank != 2)
        arrived = now();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return arrived;
}

static void plant(int region, double (*scenario)(void), int culprit)
{
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(region);
    double arrived = scenario();
    MPI_Pcontrol(0);
    double late = arrived;
    MPI_Bcast(&late, 1, MPI_DOUBLE, culprit, MPI_COMM_WORLD);
    printf("%d %d %.6f\n", region, rank, late - arrived);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (argc > 1 && strcmp(argv[1], "pause") == 0) {
        pause_once();
    } else if (argc > 1) {
        chatter();
    } else {
        plant(1, chain, 0);
        plant(2, late_receiver, 1);
        plant(3, late_member, 2);
    }
    return MPI_Finalize();
}
