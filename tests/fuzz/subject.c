/* A little of everything that a trace can hold, on any number of ranks. With an argument, every
 * rank is killed near the end, with a request pending and polls folded. */
#include <mpi.h>
#include <ringtrace.h>
#include <signal.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define MAX_RANKS 8

static int out[MAX_RANKS], in[MAX_RANKS];
static int rank, next, previous;

static void messages(void)
{
    MPI_Request requests[2];
    MPI_Irecv(in, 2, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, &requests[0]);
    MPI_Issend(out, 2, MPI_INT, next, 1, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Sendrecv(out, 1, MPI_INT, next, 2, in, 1, MPI_INT, previous, 2, WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(in, 1, MPI_INT, previous, 3, WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

static void collectives(void)
{
    static const int counts[MAX_RANKS] = {1, 1, 1, 1, 1, 1, 1, 1};
    static const int places[MAX_RANKS] = {0, 1, 2, 3, 4, 5, 6, 7};
    MPI_Comm half, between;
    MPI_Request request;
    MPI_Bcast(in, 1, MPI_INT, 0, WORLD);
    MPI_Scan(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Alltoallv(out, counts, places, MPI_INT, in, counts, places, MPI_INT, WORLD);
    MPI_Comm_split(WORLD, rank % 2, rank, &half);
    MPI_Comm_set_name(half, "half");
    MPI_Ireduce(out, in, 1, MPI_INT, MPI_SUM, 0, half, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (next != rank) {
        MPI_Intercomm_create(half, 0, WORLD, !(rank % 2), 4, &between);
        MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, between);
    }
}

static void one_sided(void)
{
    MPI_Win window;
    int *shared;
    MPI_Win_allocate(sizeof in, sizeof *in, MPI_INFO_NULL, WORLD, &shared, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 1, MPI_INT, next, 0, 1, MPI_INT, window);
    MPI_Get(in, 1, MPI_INT, next, 1, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void die(void)
{
    MPI_Request request;
    int done;
    MPI_Irecv(in, 1, MPI_INT, previous, 5, WORLD, &request);
    MPI_Barrier(WORLD);
    for (int i = 0; i < 3; i++)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    usleep(100000);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    int size;
    struct ringtrace_timer timer;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    if (size > MAX_RANKS)
        MPI_Abort(WORLD, 2);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    ringtrace_timer_start(&timer, "all");
    MPI_Pcontrol(1);
    ringtrace_region_begin("outer");
    messages();
    ringtrace_region_begin("inner");
    ringtrace_counter_add("items", 2);
    usleep(100000);
    collectives();
    ringtrace_region_end("inner");
    MPI_Pcontrol(2);
    one_sided();
    ringtrace_report_timer(NULL, 0, &timer);
    if (argc > 1)
        die();
    ringtrace_region_end("outer");
    return MPI_Finalize();
}
