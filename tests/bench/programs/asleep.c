/* Sleeps for the given milliseconds, or with a second argument computes, and prints the percent of
 * a core that its other threads took. */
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

static double seconds_of_other_threads(void)
{
    double own = seconds_of(CLOCK_THREAD_CPUTIME_ID);
    return seconds_of(CLOCK_PROCESS_CPUTIME_ID) - own;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    usleep(300000); /* Past the finding of sensors, which happens once. */
    double seconds = argc > 1 ? strtod(argv[1], NULL) / 1000 : 0;
    double cpu = seconds_of_other_threads(), wall = seconds_of(CLOCK_MONOTONIC);
    while (seconds_of(CLOCK_MONOTONIC) - wall < seconds)
        if (argc < 3)
            usleep((useconds_t)(seconds * 1e6));
    cpu = seconds_of_other_threads() - cpu;
    printf("{\"percent\": %f}\n", 100 * cpu / (seconds_of(CLOCK_MONOTONIC) - wall));
    return MPI_Finalize();
}
