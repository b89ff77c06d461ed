/* The stacks that processes have stored, joined into one tree that still has addresses for frames.
 * A run's processes mostly share it, so each keeps only its own numbers for the nodes. */
#ifndef RT_STACK_RECORDS_H
#define RT_STACK_RECORDS_H

#include "formats/stacks.h"
#include "reader/sites/resolver.h"
#include "reader/support/support.h"

#include <ringtrace/stacks.h>

/* What a node stands for, whoever called it. It has no padding, so it can be a table's key. */
struct rt_spot {
    struct rt_binary_name module; /* Of Python's, only the path: that of its file. */
    const char *symbol;           /* Or a Python function's name. NULL if there is none. */
    uint64_t address;
    uint32_t offset;
    uint16_t kind; /* enum rt_node_kind */
    uint16_t flags;
};

struct rt_known_spot {
    struct rt_spot key;
    const struct rt_frame *frames; /* Outermost first; NULL until it has been looked up. */
    size_t frame_count;
};

struct rt_joined_node {
    struct rt_joined_key {
        uint32_t caller; /* Its index plus 1, or 0. It is lower than this node's. */
        uint32_t spot;
    } key;
    const struct ringtrace_stack *stack; /* NULL until it has been looked up. */
};

struct rt_stack_records {
    const struct ringtrace_run *run;
    struct rt_resolver *resolver;
    struct rt_table spots;     /* struct rt_known_spot */
    struct rt_table nodes;     /* struct rt_joined_node */
    struct rt_table processes; /* Those that have been read. */
};

void rt_stack_records_open(struct rt_stack_records *records, const struct ringtrace_run *run,
                           struct rt_resolver *resolver);
void rt_stack_records_close(struct rt_stack_records *records);

/* One process's numbers. It lasts until the next call of the two below. */
struct rt_process_records {
    const struct ringtrace_process *key;
    struct rt_buffer nodes;
    struct rt_buffer threads;
};

/* Reads the process, if it has not been, and lets go of the lock while it loads. NULL with the
 * error filled. */
const struct rt_process_records *rt_stack_records_of(struct rt_stack_records *records,
                                                     const struct ringtrace_process *view,
                                                     struct ringtrace_error *error);
void rt_stack_records_forget(struct rt_stack_records *records,
                             const struct ringtrace_process *process);

/* An index into the joined nodes, plus 1; 0 if the process has no such node. */
uint32_t rt_process_node(const struct rt_process_records *process, uint32_t number);

/* NULL if it has none. */
const struct ringtrace_sampled_thread *rt_process_thread(const struct rt_process_records *process,
                                                         int32_t number);

#endif
