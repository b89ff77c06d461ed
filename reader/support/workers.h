/* Shares numbered tasks among threads. */
#ifndef RT_WORKERS_H
#define RT_WORKERS_H

#include "reader/support/progress.h"
#include "reader/support/support.h"

#include <pthread.h>

/* How many workers to use when asked for `wanted` (0: one per available core). Each holds a file
 * open and reserves memory, so the limits on those bound them too. */
unsigned rt_workers_count(unsigned wanted);

struct rt_worker {
    unsigned number;
    size_t task;
    void *argument;
    struct ringtrace_error error; /* For a task that returns false. */

    struct rt_job *job;
    pthread_t thread;
    uint64_t reported; /* Of the task's RT_PROGRESS_UNIT. */
};

struct rt_job {
    const char *name; /* For the listener. */
    struct rt_listener listener;
    unsigned workers; /* At most, the caller's thread included. */
    size_t tasks;
    bool (*work)(struct rt_worker *worker);
    void *argument;

    _Atomic size_t next;
    struct rt_progress progress;
};

/* Of many tasks, each worker takes several in a row. After a failure no more are dealt out, and the
 * error is that of the lowest that failed. */
bool rt_job_run(struct rt_job *job, struct ringtrace_error *error);

/* Tells how far a long task has got. */
void rt_worker_report(struct rt_worker *worker, uint64_t part, uint64_t whole);

#endif
