/* The functions and frames that have been found. */
#ifndef RT_READER_STACKS_H
#define RT_READER_STACKS_H

#include "reader/stacks/records.h"

/* It has no padding. */
struct rt_frame {
    const struct ringtrace_function *function;
    const char *file;
    uint32_t line;
    uint32_t inlined;
};

struct rt_known_function {
    struct rt_function_name {
        const char *full_name;
        const char *module;
        uint64_t kind;
    } key;
    struct ringtrace_function *function;
};

struct rt_known_stack {
    struct rt_stack_key {
        const struct ringtrace_stack *caller;
        struct rt_frame frame;
    } key;
    struct ringtrace_stack *stack;
};

struct rt_imported {
    const void *key;
    const void *own;
};

struct ringtrace_stacks {
    struct rt_resolver resolver;
    struct rt_stack_records records;
    bool ignores_binaries;
    struct rt_table functions;
    struct rt_table starts;
    struct rt_table stacks;
    struct rt_table imported; /* struct rt_imported */
    struct rt_table unread;   /* struct rt_open_binary: those that other readers could not use. */
    struct rt_buffer path;    /* Room for the nodes between one and its nearest known caller. */
};

/* These two find or add, with the lock held. Their texts are the resolver's. Without memory they
 * give NULL, which the resolver notes. */
const struct ringtrace_function *rt_function_named(struct ringtrace_stacks *stacks,
                                                   enum ringtrace_frame_kind kind, const char *name,
                                                   const char *module);
const struct ringtrace_stack *rt_stack_push(struct ringtrace_stacks *stacks,
                                            const struct ringtrace_stack *caller,
                                            struct rt_frame frame);

/* Ends what took the lock. */
enum ringtrace_status rt_stacks_unlock(struct ringtrace_stacks *stacks, bool done,
                                       struct ringtrace_error *error);

#endif
