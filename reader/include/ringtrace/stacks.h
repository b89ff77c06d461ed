/* Turns the `item` of a stack sample into functions, files and lines. */
#ifndef RINGTRACE_STACKS_H
#define RINGTRACE_STACKS_H

#include <ringtrace/reader.h>
#include <ringtrace/stack_events.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum ringtrace_frame_kind {
    RINGTRACE_FRAME_NATIVE,
    RINGTRACE_FRAME_PYTHON,
    RINGTRACE_FRAME_CALL,    /* An MPI call, with all that is inside it. */
    RINGTRACE_FRAME_KERNEL,  /* "[kernel]", working for its caller. */
    RINGTRACE_FRAME_UNKNOWN, /* "[unknown]": code in no known file. */
    RINGTRACE_FRAME_CUT      /* "[unknown callers]": the outermost frames were not found. */
};

/* One object for all processes, so pointers can be compared. It stands for a function's overloads
 * too, and for the copies and parts that the compiler made of it, such as its OpenMP regions. */
struct ringtrace_function {
    uint32_t index; /* From 0, in the order in which they were found. */
    enum ringtrace_frame_kind kind;
    /* Such as "Grid<...>::rebin", "grid::rebin" or "MPI_Send". Without a symbol it is the
     * function's start in its file: "pw.x+0x1f20". */
    const char *name;
    const char *full_name; /* The same, with all of a template's arguments. */
    const char *module;    /* The path of its program, library or Python file; or NULL. */
};

#define RINGTRACE_STACK_MAX_DEPTH 1024

/* A frame and its callers: a node of one call tree for the whole run, and likewise one object for
 * all processes. */
struct ringtrace_stack {
    uint32_t index; /* From 0, and higher than its caller's. */
    uint32_t depth; /* How many callers it has; below RINGTRACE_STACK_MAX_DEPTH. */
    const struct ringtrace_stack *caller; /* NULL for the outermost. */
    const struct ringtrace_function *function;
    const char *file; /* Where in the function it was: NULL and 0 if that is unknown. */
    uint32_t line;
    /* Its code is a part of its caller's. Only the binary that ran tells of such frames. */
    bool inlined;
};

struct ringtrace_stacks;

/* Reads nothing yet. The run must outlive the result, which owns all that it hands out. Any thread
 * may call the functions that follow these two; they take a lock. */
enum ringtrace_status ringtrace_stacks_open(const struct ringtrace_run *run,
                                            struct ringtrace_stacks **stacks,
                                            struct ringtrace_error *error);
void ringtrace_stacks_close(struct ringtrace_stacks *stacks);

/* From now on it names functions from the trace alone, which is much quicker. */
void ringtrace_stacks_ignore_binaries(struct ringtrace_stacks *stacks);

/* Sets *stack to the innermost frame; to NULL if `item` is 0, or its definition is lost. The trace
 * names the functions. Lines and inlined functions come from a binary, which is read only if it is
 * the one that ran, at its path then or in the current folder. */
enum ringtrace_status ringtrace_stacks_find(struct ringtrace_stacks *stacks,
                                            const struct ringtrace_process *process, uint32_t item,
                                            const struct ringtrace_stack **stack,
                                            struct ringtrace_error *error);

/* The last thread that had a number. */
struct ringtrace_sampled_thread {
    const char *name;
    int32_t tid;
    bool of_mpi; /* MPI started it, so it is no part of the program. */
};

/* Sets *thread for a sample's `peer`; to NULL if nothing is known of it. */
enum ringtrace_status ringtrace_stacks_thread(struct ringtrace_stacks *stacks,
                                              const struct ringtrace_process *process, int32_t peer,
                                              const struct ringtrace_sampled_thread **thread,
                                              struct ringtrace_error *error);

/* Frees the 8 bytes that are kept for each frame that a process stored, until it is asked about
 * again. What was handed out stays valid. */
void ringtrace_stacks_forget(struct ringtrace_stacks *stacks,
                             const struct ringtrace_process *process);

/* One sentence on the binaries that could not be read so far, and the way out; or NULL. */
const char *ringtrace_stacks_problem(struct ringtrace_stacks *stacks);

/* As ringtrace_sites_agree. */
struct ringtrace_share;
enum ringtrace_status ringtrace_stacks_agree(struct ringtrace_stacks *stacks,
                                             struct ringtrace_share *share,
                                             struct ringtrace_error *error);

/* For the readers of a parallel run, which each find the stacks of their own processes. The first
 * gives all that has been found, in memory from malloc. The second adds that to another's stacks.
 * Until the next import, the third then gives its own object for the exporter's address of a frame,
 * its `file` or a function, and NULL for any other address. */
enum ringtrace_status ringtrace_stacks_export(struct ringtrace_stacks *stacks, void **bytes,
                                              size_t *size, struct ringtrace_error *error);
enum ringtrace_status ringtrace_stacks_import(struct ringtrace_stacks *stacks, const void *bytes,
                                              size_t size, struct ringtrace_error *error);
const void *ringtrace_stacks_imported(const struct ringtrace_stacks *stacks, const void *theirs);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
