#include "reader/support/workers.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define MAX_WORKERS 1024
/* Else each would take `ulimit -s`, which clusters set to gigabytes. */
#define STACK_SIZE (1U << 20)
/* glibc reserves 64 MiB of addresses for each thread that allocates. Allowing four times that
 * leaves three quarters of `ulimit -v` for the work. */
#define ADDRESSES_PER_WORKER (256U << 20)

struct job {
    rt_task *task;
    void *argument;
    size_t count;
    _Atomic size_t next;
};

struct worker {
    struct job *job;
    pthread_t thread;
    unsigned number;
    size_t failed_task; /* SIZE_MAX if none. */
    struct ringtrace_error error;
};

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

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct job *job = worker->job;
    for (size_t index; (index = job->next++) < job->count;) {
        if (!job->task(index, worker->number, job->argument, &worker->error)) {
            worker->failed_task = index;
            job->next = job->count;
        }
    }
    return NULL;
}

/* Returns how many now work, the caller included. Where threads are limited, fewer do it all. */
static unsigned start_crew(struct worker *crew, unsigned workers)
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

bool rt_workers_run(unsigned workers, size_t count, rt_task *task, void *argument,
                    struct ringtrace_error *error)
{
    workers = (unsigned)RT_MIN(workers, count);
    if (!workers)
        return true;
    struct worker *crew = calloc(workers, sizeof *crew);
    if (!crew)
        return rt_fail_memory(error);
    struct job job = {.task = task, .argument = argument, .count = count};
    for (unsigned i = 0; i < workers; i++)
        crew[i] = (struct worker){.job = &job, .number = i, .failed_task = SIZE_MAX};

    unsigned started = start_crew(crew, workers);
    work(&crew[0]);

    const struct worker *first = &crew[0];
    for (unsigned i = 1; i < started; i++) {
        pthread_join(crew[i].thread, NULL);
        if (crew[i].failed_task < first->failed_task)
            first = &crew[i];
    }
    bool done = first->failed_task == SIZE_MAX;
    if (!done)
        *error = first->error;
    free(crew);
    return done;
}
