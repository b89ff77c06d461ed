/* Which region and MPI call a thread was in. A sample is read up to a tenth of a second after it
 * was taken, and both may have changed thousands of times by then. */
#ifndef RT_STACKS_WHEREABOUTS_H
#define RT_STACKS_WHEREABOUTS_H

#include "formats/program.h"
#include "formats/record.h"

#include <stdatomic.h>

struct rt_where {
    struct rt_context context;
    bool paused;
};

#define RT_TRAIL_STEPS 16 /* More than a feed holds samples. */

/* Where a thread was at each of its waiting samples. The thread writes it as it changes its region,
 * but only if a sample has come since the last change. */
struct rt_trail {
    const volatile uint64_t *_Atomic feed_head; /* NULL without a feed. */
    _Atomic uint32_t count;
    _Atomic uint16_t scope;
    struct rt_trail_step {
        uint64_t feed_head;
        struct rt_where before;
    } steps[RT_TRAIL_STEPS];
};

/* For the thread that has changed a region, phase or pause. `trail` is its own, or NULL. The
 * first change after each sample is then announced. */
void rt_where_changed(struct rt_trail *trail);

/* The rest is for the sampling thread. A thread in no named region of its own is taken to work for
 * the main thread's, as OpenMP's do. */

/* Call before a round of the following, for the changes that nobody announces. */
void rt_where_refresh(void);

struct rt_where rt_where_at(int32_t tid, uint64_t ticks);

/* For the sample at `position` of the thread's feed. */
struct rt_where rt_where_sampled(int32_t tid, uint64_t ticks, const struct rt_trail *trail,
                                 uint64_t position);

/* The MPI call that the thread was in, as far as its lane still tells. Its kind is 0 if none. */
struct rt_record rt_call_at(int32_t tid, uint64_t ticks);

/* The same. False if that is only a guess: the thread has no lane, the moment has left it, or it is
 * among folded polls. */
bool rt_call_find(int32_t tid, uint64_t ticks, struct rt_record *call);

#endif
