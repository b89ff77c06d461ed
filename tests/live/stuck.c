/* stuck SCENE: on 4 ranks, runs into a hang, or into something that only looks like one. */
#include <fcntl.h>
#include <mpi.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank;
static int out[256], in[256];

static bool stalls;

static void announce(const char *name);

/* Open MPI calls this while it waits. To sleep instead leaves the cores to those who watch. */
int sched_yield(void)
{
    if (stalls)
        announce("stalled");
    return usleep(500);
}

static void receive(int source, int tag)
{
    MPI_Recv(in, 256, MPI_INT, source, tag, WORLD, IGNORE);
}

static void allreduce(void)
{
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD);
}

static void compute(void)
{
    for (;;)
        pause();
}

static void collective(void)
{
    if (rank == 2)
        receive(3, 5);
    allreduce();
}

/* Rank 3 forgets one send, which leaves rank 0 waiting and the rest in MPI_Finalize. */
static void requests(void)
{
    MPI_Request all[2];
    MPI_Irecv(in, 1, MPI_INT, (rank + 1) % 4, 7, WORLD, &all[0]);
    MPI_Irecv(in + 1, 1, MPI_INT, (rank + 3) % 4, 8, WORLD, &all[1]);
    MPI_Send(out, 1, MPI_INT, (rank + 3) % 4, 7, WORLD);
    if (rank != 3)
        MPI_Send(out, 1, MPI_INT, (rank + 1) % 4, 8, WORLD);
    MPI_Waitall(2, all, MPI_STATUSES_IGNORE);
}

static void sends(void)
{
    MPI_Ssend(out, 1, MPI_INT, rank ^ 1, 9, WORLD);
}

static void mismatch(void)
{
    if (rank == 1)
        MPI_Bcast(in, 1, MPI_INT, 0, WORLD);
    else
        MPI_Barrier(WORLD);
}

static void passed(void)
{
    if (rank == 0)
        MPI_Bcast(in, 0, MPI_INT, 0, WORLD);
    else
        MPI_Barrier(WORLD);
}

/* Rank 1 names itself as the root, and the others rank 0, which so gets too little. */
static void roots(void)
{
    if (rank == 1)
        MPI_Gather(out, 0, MPI_INT, in, 0, MPI_INT, 1, WORLD);
    else
        MPI_Gather(out, 1, MPI_INT, in, 1, MPI_INT, 0, WORLD);
}

/* A shift in which rank 1 expects the wrong tag. The others get as far as the next one. */
static void shift(void)
{
    for (;;)
        MPI_Sendrecv(out, 1, MPI_INT, (rank + 1) % 4, 1, in, 1, MPI_INT, (rank + 3) % 4,
                     rank == 1 ? 2 : 1, WORLD, IGNORE);
}

/* Rank 0 gets its message, but nobody takes its own. */
static void unheard(void)
{
    static char large[1 << 20];
    if (rank == 0)
        MPI_Sendrecv(large, sizeof large, MPI_CHAR, 1, 4, in, 1, MPI_INT, 2, 5, WORLD, IGNORE);
    if (rank == 2)
        MPI_Send(out, 1, MPI_INT, 0, 5, WORLD);
}

/* Rank 0's message has yet to be taken, by a rank that is free to do so. */
static void slow(void)
{
    if (rank == 1)
        compute();
    unheard();
    receive(0, 6);
}

static void polling(void)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Irecv(in, 1, MPI_INT, 1, 3, WORLD, &request);
    for (int found = 0; !found; usleep(1000)) {
        if (rank == 0)
            MPI_Test(&request, &found, IGNORE);
        else
            MPI_Iprobe(0, 4, WORLD, &found, IGNORE);
    }
}

static void outside(void)
{
    if (rank == 3)
        compute();
    allreduce();
}

/* Rank 0 seems to wait for rank 1, which waits for it. But of its two receives from there one is
 * met and the other was only tested; it is rank 2 that is late. */
static void late(void)
{
    MPI_Request all[3];
    if (rank == 0) {
        MPI_Irecv(in + 2, 1, MPI_INT, 1, 6, WORLD, &all[2]);
        MPI_Test(&all[2], out, IGNORE);
        MPI_Irecv(in, 1, MPI_INT, 1, 1, WORLD, &all[0]);
        MPI_Irecv(in + 1, 1, MPI_INT, 2, 1, WORLD, &all[1]);
        MPI_Waitall(2, all, MPI_STATUSES_IGNORE);
    } else if (rank == 1) {
        MPI_Send(out, 1, MPI_INT, 0, 1, WORLD);
        receive(0, 2);
    }
    compute();
}

static void wildcard(void)
{
    if (rank == 3)
        compute();
    receive(rank ? 0 : MPI_ANY_SOURCE, MPI_ANY_TAG);
}

static void dead(void)
{
    if (rank == 1)
        raise(SIGKILL);
    allreduce();
}

/* Every message has 1,024 bytes. */
static void healthy(void)
{
    MPI_Pcontrol(7);
    for (;; usleep(200)) {
        if (rank & 1)
            receive(rank ^ 1, 0);
        MPI_Send(out, 256, MPI_INT, rank ^ 1, 0, WORLD);
        if (!(rank & 1))
            receive(rank ^ 1, 0);
    }
}

static void announce(const char *name)
{
    close(creat(name, 0600));
    compute();
}

static void closing(void)
{
    for (int descriptor = 3; descriptor < 1024; descriptor++) {
        char link[32];
        char target[4096] = "";
        snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
        if (readlink(link, target, sizeof target - 1) > 0 && strstr(target, ".ring"))
            close(descriptor);
    }
    announce("closed");
}

static void forking(void)
{
    char name[32];
    if (fork())
        compute();
    snprintf(name, sizeof name, "child.%d", getpid());
    announce(name);
}

/* Sends that were received, but never waited for, look as if they could still meet the receives. */
static void forgetful(void)
{
    MPI_Request requests[2];
    MPI_Issend(out, 1, MPI_INT, rank ^ 1, 0, WORLD, &requests[0]);
    MPI_Isend(out, 1, MPI_INT, rank ^ 1, 0, WORLD, &requests[1]);
    MPI_Send(out, 1, MPI_INT, rank ^ 1, 8, WORLD);
    for (int i = 0; i < 3; i++)
        receive(rank ^ 1, 0);
}

/* Rank 1 stands still inside MPI, although its message is on the way. */
static void stalled(void)
{
    MPI_Request request;
    stalls = rank == 1;
    if (rank == 1)
        receive(0, 5);
    while (access("stalled", F_OK))
        usleep(1000);
    if (rank == 0)
        MPI_Isend(out, 1, MPI_INT, 1, 5, WORLD, &request);
    receive(1, 6);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {
        {"collective", collective},
        {"requests", requests},
        {"sends", sends},
        {"mismatch", mismatch},
        {"passed", passed},
        {"polling", polling},
        {"outside", outside},
        {"late", late},
        {"wildcard", wildcard},
        {"dead", dead},
        {"healthy", healthy},
        {"closing", closing},
        {"forking", forking},
        {"roots", roots},
        {"shift", shift},
        {"unheard", unheard},
        {"slow", slow},
        {"forgetful", forgetful},
        {"stalled", stalled},
    };
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    for (int i = 0; i < 11; i++)
        allreduce();
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].run();
    MPI_Finalize();
    return 0;
}
