/* Preloaded into the tests' MPI jobs, so that a rank which waits sleeps. Both MPIs poll instead,
 * and with more ranks than cores the rank that has work then waits for a time slice. A plain yield
 * is not enough: Linux shares the cores between sessions first, and each job, or under Hydra each
 * rank, is a session. It also steers round a crash of Open MPI's on a busy machine. */
#include <dlfcn.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    POLLS_PER_LOOK = 16,
    AWAKE_NS = 25000,
    ASLEEP_NS = 200000
};

typedef unsigned progress_function(void *worker);
progress_function ucp_worker_progress;
int orte_finalize(void);

static _Thread_local unsigned empty_polls;
static _Thread_local int64_t polling_since_ns;

static void after_empty_poll(void)
{
    if (++empty_polls % POLLS_PER_LOOK)
        return;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t now_ns = now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
    if (empty_polls == POLLS_PER_LOOK) {
        polling_since_ns = now_ns;
    } else if (now_ns - polling_since_ns >= AWAKE_NS) {
        /* Unlike nanosleep, the bare call is no cancellation point. */
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = ASLEEP_NS}, NULL);
        empty_polls = 0;
    }
}

/* Open MPI calls this after each poll that found nothing, given mpi_yield_when_idle. */
int sched_yield(void)
{
    after_empty_poll();
    return (int)syscall(SYS_sched_yield);
}

/* RTLD_NEXT would miss the libraries of an MPI that a plugin loaded. */
static void *find(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    void *function = dlsym(handle ? handle : RTLD_NEXT, name);
    if (!function)
        abort();
    return function;
}

/* MPICH polls with this, and has no such setting. */
unsigned ucp_worker_progress(void *worker)
{
    static _Atomic(progress_function *) found;
    progress_function *progress = found;
    if (!progress)
        found = progress = (progress_function *)find("libucp.so.0", __func__);
    unsigned events = progress(worker);
    if (events)
        empty_polls = 0;
    else
        after_empty_poll();
    return events;
}

/* Open MPI 4's MPI_Init leaves work to a thread, and MPI_Finalize unloads the code of that work
 * before it ends the thread. So a short program crashes, traced or not, if the thread has had no
 * core for some 50 ms. This ends it first. */
int orte_finalize(void)
{
    static const char library[] = "libopen-rte.so.40";
    if (getenv("OMPI_COMM_WORLD_RANK"))
        ((int (*)(const char *))find(library, "opal_progress_thread_pause"))(NULL);
    return ((int (*)(void))find(library, __func__))();
}
