/* Sleeps for the given milliseconds, and prints the percent of a core that its threads took. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static double seconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    usleep(300000); /* Past the finding of sensors, which happens once. */
    double cpu = seconds_of(CLOCK_PROCESS_CPUTIME_ID), wall = seconds_of(CLOCK_MONOTONIC);
    usleep((useconds_t)(argc > 1 ? strtol(argv[1], NULL, 10) : 0) * 1000);
    cpu = seconds_of(CLOCK_PROCESS_CPUTIME_ID) - cpu;
    printf("{\"percent\": %f}\n", 100 * cpu / (seconds_of(CLOCK_MONOTONIC) - wall));
    return MPI_Finalize();
}
