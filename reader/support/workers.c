#include "reader/support/workers.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define MAX_WORKERS 1024
/* Else each would take `ulimit -s`, which clusters set to gigabytes. */
#define STACK_SIZE (1U << 20)
/* glibc reserves 64 MiB of addresses for each thread that allocates. Allowing four times that
 * leaves three quarters of `ulimit -v` for the work. */
#define ADDRESSES_PER_WORKER (256U << 20)
#define REPORTS_PER_TASK 256
/* Neighbouring processes share a file, and their results fall into ranges. */
#define MOST_IN_A_ROW 256
#define TURNS_PER_WORKER 32

static long within_limit(long count, int resource, rlim_t each)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur / each < (rlim_t)count)
        return (long)(limit.rlim_cur / each);
    return count;
}

unsigned rt_workers_count(unsigned wanted)
{
    long count = wanted;
    cpu_set_t cpus;
    if (!count)
        count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus)
                                                              : sysconf(_SC_NPROCESSORS_ONLN);
    count = within_limit(count, RLIMIT_NOFILE, 4);
    count = within_limit(count, RLIMIT_AS, ADDRESSES_PER_WORKER);
    count = within_limit(count, RLIMIT_DATA, ADDRESSES_PER_WORKER / 4);
    return count < 1 ? 1 : (unsigned)RT_MIN(count, MAX_WORKERS);
}

void rt_worker_report(struct rt_worker *worker, uint64_t part, uint64_t whole)
{
    uint64_t done = rt_progress_part(part, whole);
    if (done > worker->reported + RT_PROGRESS_UNIT / REPORTS_PER_TASK) {
        rt_progress_add(&worker->job->progress, done - worker->reported);
        worker->reported = done;
    }
}

/* Leaves in worker->task the one that failed, or a number past the last. */
static void *work(void *argument)
{
    struct rt_worker *worker = argument;
    struct rt_job *job = worker->job;
    size_t in_a_row = RT_MIN(job->tasks / job->workers / TURNS_PER_WORKER + 1, MOST_IN_A_ROW);
    for (size_t left = 0;; left--) {
        worker->task = left ? worker->task + 1 : atomic_fetch_add(&job->next, in_a_row);
        left = left ? left : in_a_row;
        if (worker->task >= job->tasks || !job->work(worker))
            break;
        rt_progress_add(&job->progress, RT_PROGRESS_UNIT - worker->reported);
        worker->reported = 0;
    }
    job->next = job->tasks;
    return NULL;
}

/* Returns how many now work, the caller included. Where threads are limited, fewer do it all. */
static unsigned start_crew(struct rt_worker *crew, unsigned workers)
{
    pthread_attr_t attributes;
    if (workers < 2 || pthread_attr_init(&attributes))
        return 1;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    unsigned started = 1;
    while (started < workers &&
           !pthread_create(&crew[started].thread, &attributes, work, &crew[started]))
        started++;
    pthread_attr_destroy(&attributes);
    return started;
}

bool rt_job_run(struct rt_job *job, struct ringtrace_error *error)
{
    unsigned workers = (unsigned)RT_MIN(job->workers, job->tasks);
    if (!workers)
        return true;
    struct rt_worker *crew = calloc(workers, sizeof *crew);
    if (!crew)
        return rt_fail_memory(error);
    for (unsigned i = 0; i < workers; i++)
        crew[i] = (struct rt_worker){.number = i, .argument = job->argument, .job = job};

    rt_progress_open(&job->progress, job->listener, job->name, job->tasks * RT_PROGRESS_UNIT);
    unsigned started = start_crew(crew, workers);
    const struct rt_worker *first = &crew[0];
    work(&crew[0]);
    for (unsigned i = 1; i < started; i++) {
        pthread_join(crew[i].thread, NULL);
        first = crew[i].task < first->task ? &crew[i] : first;
    }
    rt_progress_close(&job->progress);
    bool done = first->task >= job->tasks;
    if (!done)
        *error = first->error;
    free(crew);
    return done;
}
