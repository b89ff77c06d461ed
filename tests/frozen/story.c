/* The program behind the frozen traces, for three ranks. test_known.py knows what it does.
 *   story whole    makes every kind of event
 *   story stuck    exchanges messages, deadlocks, and dies of SIGALRM
 *   story serial   uses only the API */
#include <mpi.h>
#include <pthread.h>
#include <ringtrace.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define RANKS 3

static int rank, left, right;
static char out[40000], in[40000];

static void exchange(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    if (rank == 0)
        usleep(50000);
    for (int round = 0; round < 3; round++) {
        MPI_Irecv(in, 300, MPI_BYTE, MPI_ANY_SOURCE, 1, WORLD, &requests[0]);
        MPI_Isend(out, 100 * (rank + 1), MPI_BYTE, right, 1, WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses);
    }
    MPI_Sendrecv(out, 8, MPI_BYTE, left, 2, in, 8, MPI_BYTE, right, 2, WORLD, statuses);
    for (int poll = 0, found; poll < 5; poll++)
        MPI_Iprobe(left, 99, WORLD, &found, statuses);
}

static void mishaps(void)
{
    MPI_Request request;
    MPI_Irecv(in, 1, MPI_BYTE, left, 3, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    /* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it is freed instead of waited for. */
    MPI_Isend(out, 0, MPI_BYTE, rank, 4, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Recv(in, 0, MPI_BYTE, rank, 4, WORLD, MPI_STATUS_IGNORE);
    /* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Send(out, 1, MPI_BYTE, RANKS, 5, WORLD);
}

static void collectives(void)
{
    MPI_Bcast(out, 64, MPI_BYTE, 0, WORLD);
    MPI_Reduce(out, in, 16, MPI_BYTE, MPI_BOR, 1, WORLD);
    MPI_Allreduce(out, in, 8, MPI_BYTE, MPI_BOR, WORLD);
    MPI_Scan(out, in, 4, MPI_BYTE, MPI_BOR, WORLD);
    int sent[RANKS], received[RANKS], offsets[RANKS] = {0, 100, 200};
    for (int peer = 0; peer < RANKS; peer++) {
        sent[peer] = 10 * rank + peer;
        received[peer] = 10 * peer + rank;
    }
    MPI_Alltoallv(out, sent, offsets, MPI_BYTE, in, received, offsets, MPI_BYTE, WORLD);
}

static int on_delete(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    return MPI_Barrier(MPI_COMM_SELF);
}

static void communicators(void)
{
    MPI_Comm side, across;
    MPI_Comm_split(WORLD, rank == 1, -rank, &side);
    MPI_Comm_set_name(side, rank == 1 ? "middle" : "the \"ends\", é");
    MPI_Intercomm_create(side, 0, WORLD, rank == 1 ? 2 : 1, 6, &across);
    MPI_Allgather(out, 2, MPI_BYTE, in, 2, MPI_BYTE, side);
    MPI_Allgather(out, 1, MPI_BYTE, in, 1, MPI_BYTE, across);
    MPI_Comm_free(&across);
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
    MPI_Comm_set_attr(side, key, NULL);
    MPI_Comm_free(&side);
}

static void window_and_file(void)
{
    MPI_Win window;
    void *memory;
    MPI_Win_allocate(64, 1, MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 32, MPI_BYTE, right, 0, 32, MPI_BYTE, window);
    MPI_Get(in, 16, MPI_BYTE, right, 32, 16, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);

    MPI_File file;
    int mode = MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE;
    MPI_File_open(WORLD, "scratch", mode, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, (MPI_Offset)24 * rank, out, 24, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void *helper(void *unused)
{
    ringtrace_region_begin("helper"); /* It ends with the thread. */
    ringtrace_counter_add("cells", 0.5);
    return unused;
}

static void annotations(void)
{
    for (int step = 1; step <= 3; step++) {
        struct ringtrace_timer timer;
        ringtrace_region_begin("step");
        ringtrace_timer_start(&timer, "nap");
        usleep(30000);
        ringtrace_timer_stop(&timer);
        ringtrace_counter_add("cells", 10 * step);
        ringtrace_region_end("step");
    }
    ringtrace_report_text(NULL, 0, "converged");
    pthread_t thread;
    pthread_create(&thread, NULL, helper, NULL);
    pthread_join(thread, NULL);
}

static void set_sensor(const char *name, const char *reading)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/sys/class/%s", getenv("RINGTRACE_SYSROOT"), name);
    FILE *file = fopen(path, "r+");
    if (!file || fputs(reading, file) < 0 || fclose(file))
        MPI_Abort(WORLD, 1);
}

/* Enough signatures that repeat to pass 256 rows, and then enough that do not to vary the rows. */
static void flood(void)
{
    for (int i = 0; i < 1100 && rank < 2; i++) {
        int tag = i < 800 ? i / 4 : i * 15017 % 32768;
        int size = i < 800 ? 1 : i * i * 37 % 40000;
        if (rank == 0) {
            MPI_Send(out, size, MPI_BYTE, 1, tag, WORLD);
        } else if (i < 1050) {
            MPI_Recv(in, size, MPI_BYTE, 0, tag, WORLD, MPI_STATUS_IGNORE);
        } else {
            MPI_Request request;
            MPI_Irecv(in, size, MPI_BYTE, 0, MPI_ANY_TAG, WORLD, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
    }
    for (int size = 1; size <= 10; size++)
        MPI_Bcast(out, size, MPI_BYTE, 2, WORLD);
}

static void whole(void)
{
    mishaps();
    ringtrace_monitor_flush("messages");
    MPI_Pcontrol(2);
    ringtrace_region_begin("solve");
    annotations();
    collectives();
    if (rank == 0) {
        set_sensor("powercap/intel-rapl:0/energy_uj", "6000000");
        set_sensor("net/eth0/statistics/tx_bytes", "5000");
    }
    communicators();
    window_and_file();
    ringtrace_region_end("solve");
    ringtrace_monitor_flush("solver");
    MPI_Pcontrol(3);
    flood();
    MPI_Pcontrol(0);
}

/* Ranks 0 and 1 wait for each other. Rank 2 is left with an open fold of polls. */
static void stuck(void)
{
    ringtrace_monitor_flush("messages");
    MPI_Barrier(WORLD);
    ringtrace_region_begin("stuck");
    alarm(4);
    if (rank == 0) {
        MPI_Request request;
        MPI_Irecv(in, 1, MPI_BYTE, 1, 7, WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        MPI_Recv(in, 1, MPI_BYTE, 0, 8, WORLD, MPI_STATUS_IGNORE);
    }
    for (int poll = 0, found; poll < 7; poll++)
        MPI_Iprobe(0, 9, WORLD, &found, MPI_STATUS_IGNORE);
    pause();
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    if (strcmp(argv[1], "serial") == 0) {
        annotations();
        return 0;
    }
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(WORLD, &rank);
    left = (rank + RANKS - 1) % RANKS;
    right = (rank + 1) % RANKS;
    MPI_Pcontrol(1);
    exchange();
    if (strcmp(argv[1], "stuck") == 0)
        stuck();
    else
        whole();
    return MPI_Finalize();
}
