/* The same calls again and again, while what their arguments stand for changes. On two ranks. */
#define _GNU_SOURCE
#include "scenario.h"

#include <dlfcn.h>
#include <signal.h>
#include <string.h>

#define ROUNDS 24

struct habit {
    MPI_Comm comm;
    MPI_Datatype type;
    int sent, tag; /* The receives stay as they are. */
    int cancels, is_alone;
};

static __attribute__((noinline)) void keep(struct habit habit, int rounds)
{
    int own;
    MPI_Comm_rank(habit.comm, &own);
    for (int round = 0; round < rounds; round++) {
        MPI_Request receive, send;
        MPI_Irecv(in, 9, habit.type, 1 - own, MPI_ANY_TAG, habit.comm, &receive);
        if (habit.cancels && round == rounds - 1) {
            MPI_Cancel(&receive);
            habit.is_alone = 1;
        }
        int other = habit.is_alone ? MPI_PROC_NULL : 1 - own;
        MPI_Isend(out, habit.sent, habit.type, other, habit.tag, habit.comm, &send);
        MPI_Wait(&receive, IGNORE);
        MPI_Wait(&send, IGNORE);
        MPI_Barrier(habit.comm);
        MPI_Send(out, habit.sent, habit.type, other, habit.tag, habit.comm);
        MPI_Recv(in, 9, habit.type, other, MPI_ANY_TAG, habit.comm, IGNORE);
        MPI_Barrier(habit.comm);
    }
}

static void in_region(const char *name, struct habit habit)
{
    void (*begin_region)(const char *), (*end_region)(const char *);
    *(void **)&begin_region = dlsym(RTLD_DEFAULT, "ringtrace_region_begin");
    *(void **)&end_region = dlsym(RTLD_DEFAULT, "ringtrace_region_end");
    begin_region(name);
    keep(habit, ROUNDS);
    end_region(name);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    const struct habit plain = {WORLD, MPI_INT, 1, 0, 0, 0};
    for (int i = 0; i < 4; i++)
        keep((struct habit){WORLD, MPI_INT, 1 + i / 2, i % 2, 0, 0}, ROUNDS);
    keep((struct habit){WORLD, MPI_INT, 1, 0, 1, 0}, ROUNDS);
    /* MPI gives each of these the handle of the one before. */
    for (int i = 1; i <= 3; i++) {
        MPI_Datatype type;
        MPI_Type_contiguous(i, MPI_INT, &type);
        MPI_Type_commit(&type);
        keep((struct habit){WORLD, type, 1, 0, 0, 0}, ROUNDS);
        MPI_Type_free(&type);
    }
    for (int i = 0; i < 3; i++) {
        MPI_Comm comm;
        MPI_Comm_split(WORLD, 0, i % 2 ? rank : -rank, &comm);
        keep((struct habit){comm, MPI_INT, 1, 0, 0, 0}, ROUNDS);
        MPI_Comm_free(&comm);
    }
    for (int i = 0; i < 4; i++) {
        MPI_Pcontrol(i % 2 == 0);
        keep(plain, ROUNDS);
        in_region(i / 2 ? "later" : "sooner", plain);
    }
    /* More kinds of call than a thread remembers. */
    for (int tag = 0; tag < 200; tag++)
        keep((struct habit){WORLD, MPI_INT, 1, tag, 0, 0}, 2);
    keep(plain, ROUNDS);
    if (argc > 1 && !strcmp(argv[1], "die") && rank == 0)
        raise(SIGKILL);
    return MPI_Finalize();
}
