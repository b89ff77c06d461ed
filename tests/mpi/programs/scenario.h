/* A program is a series of scenarios. Each starts with MPI_Pcontrol, and rank 0 prints its name. */
#ifndef SCENARIO_H
#define SCENARIO_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define IGNORE_ALL MPI_STATUSES_IGNORE

#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))
#define RUN(scenario) (begin(#scenario), scenario())

static int rank;
static int out[1000], in[1000];

static inline void fail(int line, const char *condition)
{
    fprintf(stderr, "line %d: %s is false\n", line, condition);
    MPI_Abort(WORLD, 1);
}

static inline void begin(const char *name)
{
    MPI_Comm_rank(WORLD, &rank);
    if (rank == 0)
        puts(name);
    MPI_Pcontrol(1);
}

#endif
