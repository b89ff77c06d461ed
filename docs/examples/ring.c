/* The tutorial's program: each rank works, passes a message on round a ring, and joins a sum. It
 * has two faults. Rank 2 gets three times the others' work, and every rank sends before it
 * receives, which works only while MPI buffers the message.
 *
 *   ./ring          as it is
 *   ./ring even     with the same work shared evenly
 *   ./ring large    with messages too large to buffer: it hangs */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    STEPS = 50,
    SMALL = 16,
    LARGE = 1 << 20
};
enum {
    WORK = 1,
    EXCHANGE = 2
}; /* Regions. */

/* Sleeps in place of computing, so that the times are alike on any machine. */
static void work(long milliseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
}

int main(int argc, char **argv)
{
    static double out[LARGE], in[LARGE];
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *mode = argc > 1 ? argv[1] : "";
    int count = strcmp(mode, "large") == 0 ? LARGE : SMALL;
    long load = strcmp(mode, "even") == 0 ? 15 : rank == 2 ? 30 : 10;
    int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;

    double sum = 0;
    for (int step = 0; step < STEPS; step++) {
        MPI_Pcontrol(WORK);
        work(load);
        out[0] = in[0] + 1;

        MPI_Pcontrol(EXCHANGE);
        MPI_Send(out, count, MPI_DOUBLE, next, 0, MPI_COMM_WORLD);
        MPI_Recv(in, count, MPI_DOUBLE, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Allreduce(in, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    MPI_Pcontrol(0);

    if (rank == 0)
        printf("sum %g\n", sum);
    MPI_Finalize();
    return 0;
}
