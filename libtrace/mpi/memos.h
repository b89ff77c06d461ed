/* What a thread remembers of its quick calls: the facts that it looked up for each, and where its
 * lane has the call's record.
 *
 * Programs loop, so each memo names the one that followed it last time, and only that is tried. It
 * is compared with the call in full. How memos are found otherwise decides speed, and no result. */
#ifndef RT_MEMOS_H
#define RT_MEMOS_H

#include "core/producer.h"
#include "mpi/registry.h"

#define RT_NO_ORIGIN UINT64_MAX

/* What MPI said of a message that arrived. */
struct rt_arrival {
    int source;
    int tag;
    uint64_t bytes;
};

struct rt_memo {
    /* What the call shows as `current`. The kind is 0 for a message, and not for a request's end.
     */
    _Alignas(16) struct rt_signature sig;
    uint64_t origin; /* The position of a record that the call would repeat, or RT_NO_ORIGIN. */
    struct rt_memo *follower;

    /* If any of these differs, the call needs another memo. */
    uint64_t site;
    uint64_t place; /* The ring's. */
    uint64_t stamp; /* Of rt_memo_stamp; 0 in a memo that holds no message. */
    MPI_Datatype type;
    MPI_Comm handle;

    /* If any of these does, the memo is adjusted, and the call is written whole. */
    int count, rank, tag;
    uint16_t unit; /* The bytes of one element, and their detail. */
    uint16_t detail;
    bool receives;
    struct rt_arrival arrival;
    union {
        struct rt_comm *comm;
        uint64_t began; /* The `origin` of the request that the call ends. */
    };
};

#pragma GCC visibility push(hidden)

extern _Atomic uint64_t rt_memo_epoch;

/* Makes a memo the follower of the thread's last, and returns it; or NULL without memory. The names
 * are hashes of the call with and without what may be adjusted. It may hold any earlier call. */
struct rt_memo *rt_memo_choose(struct rt_producer *producer, uint64_t name, uint64_t family);

#pragma GCC visibility pop

/* Call it after any change to what a communicator's or a datatype's handle stands for. */
static inline void rt_memos_outdate(void)
{
    /* Releases the change; rt_memo_stamp acquires. */
    atomic_fetch_add_explicit(&rt_memo_epoch, UINT64_C(1) << 32, memory_order_release);
}

/* Hashes two words. */
RT_INLINE uint64_t rt_memo_name(uint64_t first, uint64_t second)
{
    uint64_t name = first * UINT64_C(0x9e3779b97f4a7c15) + second * UINT64_C(0xd1b54a32d192ed03);
    return name ^ name >> 32;
}

/* Take it before looking up the facts that it vouches for. */
RT_INLINE uint64_t rt_memo_stamp(const struct rt_producer *producer, enum rt_call call)
{
    return atomic_load_explicit(&rt_memo_epoch, memory_order_acquire) + producer->scope +
           ((uint64_t)call << 16);
}

#endif
