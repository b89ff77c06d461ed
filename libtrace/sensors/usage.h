/* The CPU time and memory of this process and this node. Thread-safe. Each function is false, or
 * 0, if its source cannot be read, and its result is then not to be used. `kept` may be NULL. */
#ifndef RT_SENSORS_USAGE_H
#define RT_SENSORS_USAGE_H

#include "sensors/kept.h"

#include <stdbool.h>
#include <stdint.h>

/* User and system time of all threads, ended ones included. */
bool rt_process_cpu_read(uint64_t *cpu_ns);

struct rt_process_memory {
    uint64_t virtual_bytes;
    uint64_t peak_virtual_bytes;
    uint64_t resident_bytes;
    uint64_t peak_resident_bytes;
};

bool rt_process_memory_read(struct rt_process_memory *memory);

/* Cheaper, and leaves the peaks 0. */
bool rt_process_memory_glance(struct rt_kept_file *kept, struct rt_process_memory *memory);

/* Summed over all CPUs since boot, in steps of 10 ms. */
struct rt_node_cpu {
    uint64_t busy_ticks;
    uint64_t total_ticks;
};

bool rt_node_cpu_read(struct rt_kept_file *kept, struct rt_node_cpu *cpu);

/* The columns of `free`. */
struct rt_node_memory {
    uint64_t total_bytes;
    uint64_t used_bytes; /* Total less available. */
    uint64_t free_bytes;
    uint64_t shared_bytes;
    uint64_t cache_bytes; /* Buffers, the page cache and reclaimable slabs. */
    uint64_t available_bytes;
};

bool rt_node_memory_read(struct rt_kept_file *kept, struct rt_node_memory *memory);

#endif
