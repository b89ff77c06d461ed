/* The benchmarks' workload: each thread sends to its own rank, by Irecv, Send and Wait.
 * Prints what it measured of itself as one JSON object.
 *
 *   -n ROUNDS   for each thread, of three calls each
 *   -t THREADS  that many threads, under MPI_THREAD_MULTIPLE
 *   -p COUNT    keep that many other receives pending
 *   -u          a new tag in each round, and a random size
 *   -l          time each call
 *   -m          report memory, while all threads are alive */
#include "probes.h"

#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_BYTES 512

static struct {
    long rounds;
    int threads, pending;
    bool unique, latency, memory;
} options;

static pthread_barrier_t barrier;

struct worker {
    pthread_t thread;
    MPI_Comm comm;
    uint32_t *call_ns; /* NULL unless each call is timed. */
    uint64_t cpu_ns;
};

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory) {
        perror("loop");
        exit(2);
    }
    return memory;
}

static inline void lap(uint32_t **next, uint64_t *last_ns)
{
    if (!*next)
        return;
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    *(*next)++ = now_ns - *last_ns > UINT32_MAX ? UINT32_MAX : now_ns - *last_ns;
    *last_ns = now_ns;
}

static void run_rounds(struct worker *worker)
{
    char out[MAX_BYTES] = {0}, in[MAX_BYTES];
    int tag = 0, bytes = 8;
    uint32_t random = 1, *next = worker->call_ns;
    uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID), last_ns = clock_ns(CLOCK_MONOTONIC);
    for (long i = 0; i < options.rounds; i++) {
        if (options.unique) {
            random = random * 1664525 + 1013904223;
            bytes = (random >> 16) % MAX_BYTES;
            tag++;
        }
        MPI_Request request;
        MPI_Irecv(in, bytes, MPI_BYTE, 0, tag, worker->comm, &request);
        lap(&next, &last_ns);
        MPI_Send(out, bytes, MPI_BYTE, 0, tag, worker->comm);
        lap(&next, &last_ns);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        lap(&next, &last_ns);
    }
    worker->cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
}

/* Threads start together and end together, so that none inherits another's lane. */
static void *work(void *worker)
{
    pthread_barrier_wait(&barrier);
    run_rounds(worker);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return NULL;
}

static void run_workers(struct worker *workers, int count)
{
    pthread_barrier_init(&barrier, NULL, count);
    for (int i = 1; i < count; i++)
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            MPI_Abort(MPI_COMM_WORLD, 2);
    pthread_barrier_wait(&barrier);
    run_rounds(&workers[0]);
    pthread_barrier_wait(&barrier);
    if (options.memory)
        printf("\"memory_bytes\": %lld, ", memory_bytes());
    pthread_barrier_wait(&barrier);
    for (int i = 1; i < count; i++)
        pthread_join(workers[i].thread, NULL);
}

static int compare_times(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static void report_latency(uint32_t *call_ns, size_t calls)
{
    qsort(call_ns, calls, sizeof *call_ns, compare_times);
    printf("\"p999_ns\": %u, \"max_ns\": %u, ", call_ns[calls - 1 - calls / 1000],
           call_ns[calls - 1]);
}

static void parse_options(int argc, char **argv)
{
    for (int option; (option = getopt(argc, argv, "n:t:p:ulm")) != -1;) {
        if (option == '?')
            exit(2);
        if (option == 'n')
            options.rounds = atol(optarg);
        if (option == 't')
            options.threads = atoi(optarg);
        if (option == 'p')
            options.pending = atoi(optarg);
        options.unique |= option == 'u';
        options.latency |= option == 'l';
        options.memory |= option == 'm';
    }
}

int main(int argc, char **argv)
{
    parse_options(argc, argv);
    int provided, count = options.threads ? options.threads : 1;
    int level = options.threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(&argc, &argv, level, &provided);
    if (provided < level)
        MPI_Abort(MPI_COMM_WORLD, 2);

    /* On a communicator of their own, they do not slow MPI's matching of the other messages. */
    MPI_Request *pending = allocate(options.pending, sizeof(MPI_Request));
    for (int i = 0; i < options.pending; i++)
        MPI_Irecv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF, &pending[i]);

    struct worker *workers = allocate(count, sizeof *workers);
    for (int i = 0; i < count; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[i].comm);
    size_t calls = 3 * options.rounds;
    if (options.latency && calls) {
        workers[0].call_ns = allocate(calls, sizeof(uint32_t));
        for (size_t i = 0; i < calls; i++)
            workers[0].call_ns[i] = 1; /* Takes the page faults now. */
    }

    printf("{");
    run_workers(workers, count);
    if (workers[0].call_ns)
        report_latency(workers[0].call_ns, calls);
    printf("\"thread_cpu_ns\": %llu, \"two_clock_reads_ns\": %.2f}\n",
           (unsigned long long)workers[0].cpu_ns, 2 * counter_read_ns());

    for (int i = 0; i < options.pending; i++) {
        MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF);
        MPI_Wait(&pending[i], MPI_STATUS_IGNORE);
    }
    free(workers[0].call_ns);
    free(workers);
    free(pending);
    MPI_Finalize();
    return 0;
}
