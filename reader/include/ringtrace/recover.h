/* Moves what dead processes left in this node's rings into their trace folders. The conventions
 * are those of <ringtrace/reader.h>. */
#ifndef RINGTRACE_RECOVER_H
#define RINGTRACE_RECOVER_H

#include <ringtrace/reader.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum ringtrace_ring_fate {
    RINGTRACE_RING_SAVED,     /* Its content is in the trace, and it is removed. */
    RINGTRACE_RING_ALIVE,     /* Its process lives, or may live on another node. Untouched. */
    RINGTRACE_RING_DISCARDED, /* It held nothing, or could not be saved; it is removed. */
    RINGTRACE_RING_ORPHANED,  /* Its trace file is gone, or was moved. Untouched. */
    RINGTRACE_RING_FAILED     /* It stays, and the trace is no worse than it was. */
};

struct ringtrace_recovery {
    enum ringtrace_ring_fate fate;
    const char *path;    /* Of the ring. */
    const char *message; /* Why it was not saved, or "". */
};

/* Set `size` to sizeof the structure; zero is the default for the rest. */
struct ringtrace_recover_options {
    size_t size;
    /* Only the rings of this trace folder, which may have been moved. NULL for all rings, each to
     * the folder that it wrote to; then those orphaned for over an hour are discarded. */
    const char *folder;
    bool hurried; /* Pass over a ring that someone else is saving, instead of waiting. */
    bool discard; /* Remove dead rings that are orphaned or damaged. */
};

/* Handles this user's rings, and tells `visit` of each. It may be repeated, interrupted, or run by
 * several processes at once. A ring that fails is no error. `options` may be NULL. Do not
 * call it in a process that is being traced. */
enum ringtrace_status ringtrace_rings_recover(const struct ringtrace_recover_options *options,
                                              void (*visit)(const struct ringtrace_recovery *ring,
                                                            void *argument),
                                              void *argument, struct ringtrace_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
