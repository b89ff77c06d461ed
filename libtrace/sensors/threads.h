/* Where this process's threads may run, and do. Thread-safe. */
#ifndef RT_SENSORS_THREADS_H
#define RT_SENSORS_THREADS_H

#include <stdbool.h>
#include <stdint.h>

#define RT_CPU_LIST_SIZE 2048

struct rt_thread_binding {
    int32_t tid;
    int32_t last_cpu;
    uint64_t cpu_ns; /* In steps of 10 ms. */
    char name[16];
    char cpus[RT_CPU_LIST_SIZE]; /* The allowed ones, as "0-3,8". */
};

/* `tid` 0 is the calling thread. False if the thread is gone, or its list does not fit. */
bool rt_thread_binding_read(int32_t tid, struct rt_thread_binding *binding);

/* Visits every thread but the tracer's own. False if they cannot be listed. */
bool rt_threads_visit(void (*visit)(const struct rt_thread_binding *binding, void *argument),
                      void *argument);

#endif
