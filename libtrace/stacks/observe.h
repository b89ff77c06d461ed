/* The ways of seeing what a thread does. Only the sampling thread uses these. */
#ifndef RT_STACKS_OBSERVE_H
#define RT_STACKS_OBSERVE_H

#include "roster.h"

/* False without memory. */
bool rt_observe_open(void);

/* Call before each round. */
void rt_observe_refresh(uint64_t now_ns);

struct rt_sample rt_observe_sample(struct rt_thread *thread, const struct rt_feed_sample *taken,
                                   uint64_t now_ns);

/* Its state is 0 if the thread is not blocked just now. It notes if the thread has ended. */
struct rt_sample rt_observe_blocked(struct rt_thread *thread, uint64_t now_ns);

/* What can be told of a running thread without a sample: its MPI call, and its Python frames. */
struct rt_sample rt_observe_unsampled(struct rt_thread *thread, uint64_t now_ns);

/* For a moment at which the lane has the thread in that call. */
struct rt_sample rt_observe_in_call(struct rt_thread *thread, const struct rt_record *call,
                                    uint64_t at_ns);

/* Its state is 0 unless the thread was in one MPI call for most of that time. */
struct rt_sample rt_observe_call(struct rt_thread *thread, uint64_t from_ns, uint64_t to_ns);

struct rt_kernel_clues {
    bool did_io;           /* The thread has read or written enough to explain the time. */
    bool did_nothing_else; /* It may be in one long system call, which is not counted yet. */
    bool may_search;       /* Once in a round is enough. */
};

/* For the kernel's work at `at_ns`, which perf shows to few users. */
struct rt_sample rt_observe_kernel(struct rt_thread *thread, uint64_t at_ns,
                                   struct rt_kernel_clues clues);

#endif
