/* A program that the clock paces, so that its true times are known: `paced STRETCH [COUNT]`.
 * Regions 1 to 3 pass COUNT doubles around a ring and sleep out the rest of their period, which for
 * region 2 on the last rank is STRETCH times as long. Each rank prints the least and most time that
 * region 2 can have taken. */
#include <errno.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define STEPS 2
#define PACE_NS 50e6
#define MOST_DOUBLES 1024

static long long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void sleep_until(long long time_ns)
{
    struct timespec until = {time_ns / 1000000000, time_ns % 1000000000};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
        continue;
}

int main(int argc, char **argv)
{
    static double out[MOST_DOUBLES], in[MOST_DOUBLES];
    double stretch = argc > 1 ? strtod(argv[1], NULL) : 1;
    int count = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 100;
    if (count < 0 || count > MOST_DOUBLES)
        return 2;
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    long long least_ns = 0;
    long long most_ns = 0;
    for (int visit = 0; visit < 3 * STEPS; visit++) {
        int region = visit % 3 + 1;
        long long before = now_ns();
        MPI_Pcontrol(region);
        long long start = now_ns();
        MPI_Sendrecv(out, count, MPI_DOUBLE, (rank + 1) % size, 0, in, count, MPI_DOUBLE,
                     (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        sleep_until(start + (long long)(PACE_NS * (region == 2 && rank == size - 1 ? stretch : 1)));
        long long end = now_ns();
        MPI_Pcontrol(0);
        least_ns += region == 2 ? end - start : 0;
        most_ns += region == 2 ? now_ns() - before : 0;
    }
    printf("%lld %lld\n", least_ns, most_ns);
    MPI_Finalize();
    return 0;
}
