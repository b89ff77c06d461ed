/* Looks inside a process, and steers it. The conventions are those of <ringtrace/reader.h>. */
#ifndef RINGTRACE_TREE_H
#define RINGTRACE_TREE_H

#include <ringtrace/reader.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The communicators that the process is, or was, a member of. NULL past the last. */
const struct ringtrace_membership *
ringtrace_process_membership(const struct ringtrace_process *process, size_t index);

struct ringtrace_ucx_leaf {
    const char *path; /* Such as "ucs/global_opts/log_level". */
    const char *value;
    bool is_link; /* Then the value is a relative path. */
};

enum ringtrace_ucx_source {
    RINGTRACE_UCX_NONE,     /* The process has given no tree. */
    RINGTRACE_UCX_LIVE,     /* It has just been asked. */
    RINGTRACE_UCX_PERIODIC, /* It saved this tree while running. */
    RINGTRACE_UCX_FINAL     /* It saved this tree just before UCX was torn down. */
};

/* UCX's own tree of its objects. */
struct ringtrace_ucx_tree {
    enum ringtrace_ucx_source source;
    /* Why there is none, or why a running process on this node gave no live one; else NULL. */
    const char *problem;
    bool timed_out;
    int64_t taken_unix_ns;
    uint32_t omitted; /* Objects left out for size. */
    size_t leaf_count;
    const struct ringtrace_ucx_leaf *const *leaves; /* By path, in the order of strcmp. */
};

/* Asks the process if it is running on this node, waiting `timeout_ms` at most; else, or failing
 * that, reads what it saved in the trace. */
enum ringtrace_status ringtrace_ucx_tree_open(const struct ringtrace_run *run,
                                              const struct ringtrace_process *process,
                                              unsigned timeout_ms, struct ringtrace_ucx_tree **tree,
                                              struct ringtrace_error *error);
void ringtrace_ucx_tree_close(struct ringtrace_ucx_tree *tree);

/* These two give RINGTRACE_ERROR_NOT_FOUND for a process that is not this user's, running on this
 * node; the second also for one that does not use UCX. */
enum ringtrace_status ringtrace_process_set_paused(const struct ringtrace_process *process,
                                                   bool paused, struct ringtrace_error *error);

/* `level` is as in UCX_LOG_LEVEL. */
enum ringtrace_status ringtrace_process_set_ucx_log_level(const struct ringtrace_process *process,
                                                          const char *level, unsigned timeout_ms,
                                                          struct ringtrace_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
