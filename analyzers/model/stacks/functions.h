/* A profile summed by function, and as a call tree. */
#ifndef RT_MODEL_FUNCTIONS_H
#define RT_MODEL_FUNCTIONS_H

#include "model/stacks/profile.h"

struct rt_function_time {
    /* What was not asked for is 0. */
    struct rt_function_key {
        const struct ringtrace_function *function;
        const struct ringtrace_process *process;
        const char *file;
        uint32_t line;
        int32_t thread;
        uint64_t state;
    } key;
    struct rt_sampled self;
    struct rt_sampled total;         /* With what it called. Recursion counts once. */
    rt_sum state_ns[RT_STATE_COUNT]; /* Of `self`. */
    /* The process with most of `self`, and its part; NULL if it is by rank, thread or line. */
    const struct ringtrace_process *busiest;
    rt_sum busiest_ns;
    /* If it is not to blame itself, the function that is for most of `self`; else NULL. */
    const struct ringtrace_function *blamed;
    size_t last_path; /* The last that added to `total`, plus 1. */
};

/* Gives struct rt_function_time, by process and then with most time in itself first. Close the
 * table. `by` may have the keys for line and state, and those of the profile. */
struct rt_table rt_profile_functions(const struct rt_profile *profile, unsigned by);

/* Of those by line: notes a function that has much of the time, and no lines. */
void rt_profile_note_lines(const struct rt_profile *profile, const struct rt_table *sums);

/* The busiest process's `self` over the mean of those with samples, to two decimals; NaN without a
 * busiest. */
double rt_function_imbalance(const struct rt_profile *profile, const struct rt_function_time *time);

/* The enum ringtrace_state with most time. */
unsigned rt_states_main(const rt_sum state_ns[RT_STATE_COUNT]);

/* What explains its `self`, to be freed: "io, from save". NULL if there is nothing to add to its
 * name. */
char *rt_function_remark(const struct rt_function_time *time);

/* Of the frames that are blamed in a function, one on the line with most time; NULL if no line is
 * known. `state` may be 0 for any. */
const struct ringtrace_stack *rt_profile_hottest_line(const struct rt_profile *profile,
                                                      const struct ringtrace_function *function,
                                                      unsigned state);

/* A function with the same callers, whatever their lines. */
struct rt_call_node {
    const struct ringtrace_function *function;
    uint32_t depth;
    struct rt_sampled self;
    struct rt_sampled total;
    rt_sum state_ns[RT_STATE_COUNT]; /* Of `total`. */
};

/* Each node is followed by what it called, the most time first. To be freed. `trimmed` leaves out
 * the frames outside `main` and the threads' own functions, and makes one node of a function that
 * calls itself. */
struct rt_call_node *rt_profile_tree(const struct rt_profile *profile, bool trimmed, size_t *count);

/* Those of a stack's path in that tree, innermost first. Returns how many there are, which is
 * RINGTRACE_STACK_MAX_DEPTH at most. */
size_t rt_stack_functions(const struct ringtrace_stack *stack, bool trimmed,
                          const struct ringtrace_function **functions);

/* Zero is empty. Free `text` at the end. */
struct rt_call_path {
    char *text;
    size_t ends[RINGTRACE_STACK_MAX_DEPTH];
};

/* Takes each node of a tree in turn, and gives its path: "main;solve;exp". A semicolon in a name
 * becomes a colon. */
const char *rt_call_path_step(struct rt_call_path *path, const struct rt_call_node *node);

#endif
