/* Where matching by order can resume after a gap. */
#ifndef RT_RESUME_H
#define RT_RESUME_H

#include "reader/run/run.h"

/* Some consecutive sends of one process to one peer, or receives from it. The peer has as many with
 * the same `number`, and among those the order matches as it does from the start of a run. */
struct rt_resumption {
    uint32_t process; /* Its index. */
    uint32_t comm;    /* Likewise. */
    int32_t peer;
    uint32_t receives;
    uint64_t first_id; /* Of the events that posted them. */
    uint64_t last_id;
    uint64_t number; /* Below 2^31, above the index of every communicator, and the only one of these
                        two ranks. */
};

/* In the order of their members. They point to nothing, so they may be copied anywhere. */
struct rt_resumptions {
    const struct rt_resumption *items;
    size_t count;
};

/* Those of the whole run, which owns them. The first call reads a run with slices twice; any other
 * is free. rt_events_require must have passed. The parts of a parallel run call it together,
 * and get those of their own processes. */
bool rt_resumptions_find(const struct ringtrace_run *run, struct rt_resumptions *all,
                         struct ringtrace_error *error);

struct rt_resumptions rt_resumptions_of(struct rt_resumptions all, uint32_t process);

/* The number of the one among a process's that holds this event, or 0. */
uint32_t rt_resumptions_search(struct rt_resumptions own, uint32_t comm, int32_t peer,
                               bool receives, uint64_t id);

/* True if it stands for many communicators of equal members, whose calls cannot be told apart. */
bool rt_comm_is_repeated(const struct ringtrace_comm *comm);

#endif
