/* Shares numbered tasks among threads. */
#ifndef RT_WORKERS_H
#define RT_WORKERS_H

#include "reader/support/support.h"

/* How many workers to use when asked for `wanted` (0: one per available core). Each holds a file
 * open and reserves memory, so the limits on those bound them too. */
unsigned rt_workers_count(unsigned wanted);

typedef bool rt_task(size_t index, unsigned worker, void *argument, struct ringtrace_error *error);

/* Runs tasks 0..count-1 on at most `workers` threads, the caller's included. After a failure no
 * more are started, and the error is that of the lowest task that failed. */
bool rt_workers_run(unsigned workers, size_t count, rt_task *task, void *argument,
                    struct ringtrace_error *error);

#endif
