#include "reader/support/workers.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define MAX_WORKERS 1024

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

unsigned rt_workers_count(unsigned wanted)
{
    long count = wanted;
    cpu_set_t cpus;
    if (!count)
        count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus)
                                                              : sysconf(_SC_NPROCESSORS_ONLN);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur / 4 < (rlim_t)count)
        count = (long)(files.rlim_cur / 4);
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

    /* Where threads are limited, fewer of them do all the work. */
    unsigned started = 1;
    while (started < workers && !pthread_create(&crew[started].thread, NULL, work, &crew[started]))
        started++;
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
