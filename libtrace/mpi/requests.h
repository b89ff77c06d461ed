/* The live requests and matched messages, by handle.
 *
 * Several live requests can share a handle; they then leave in the order in which they came. MPI
 * may give a handle to another thread as soon as it completes, so a call claims its entries, which
 * takes them out of the map, before the real call, and puts back those that live on. */
#ifndef RT_REQUESTS_H
#define RT_REQUESTS_H

#include "mpi/frame.h"

#include <pthread.h>

/* What each start of a persistent request emits. */
struct rt_plan {
    uint32_t comm;
    size_t count;
    size_t capacity;
    struct rt_event events[];
};

struct rt_request {
    uint64_t key;
    struct rt_request *next;      /* In its bucket, or among the spares. */
    struct rt_request *twin;      /* The next with the same key, */
    struct rt_request *last_twin; /* and, in the first of them, the last. */
    struct rt_record *began;      /* Its slot. The kind is 0 while there is nothing to end. */
    uint64_t id;                  /* Of that event. */
    bool persistent;
    bool ignores_status; /* MPI does not fill it in: a receive gets `known_bytes`. */
    bool in_ring;
    bool has_extras;      /* `persistent`, `ignores_status` or any of the following is set. */
    struct rt_comm *comm; /* Held, to translate the source of a wildcard receive. */
    struct rt_plan *plan;
    uint64_t known_bytes;
};

#pragma GCC visibility push(hidden)

extern struct rt_requests {
    struct rt_request **buckets;
    unsigned shift;
    struct rt_request *spares[2]; /* By `in_ring`. */
    pthread_mutex_t lock;
} rt_requests;

/* These two need the lock. */
struct rt_request *rt_requests_spare_slowly(void);
void rt_request_clear_extras(struct rt_request *request);

void rt_request_plan(struct rt_request *request, uint32_t comm, struct rt_event event);

#pragma GCC visibility pop

/* Messages and requests can have equal handles. */
#define RT_MESSAGE_KEY(handle) (RT_KEY_OF(handle) ^ UINT64_C(1) << 63)

RT_INLINE void rt_requests_lock(void)
{
    if (RT_UNLIKELY(rt_mpi.threaded))
        pthread_mutex_lock(&rt_requests.lock);
}

RT_INLINE void rt_requests_unlock(void)
{
    if (RT_UNLIKELY(rt_mpi.threaded))
        pthread_mutex_unlock(&rt_requests.lock);
}

/* The functions from here to rt_requests_claim need the lock. */

RT_INLINE struct rt_request **rt_requests_link(uint64_t key)
{
    struct rt_request **link = &rt_requests.buckets[rt_key_slot(key, rt_requests.shift)];
    while (*link && RT_UNLIKELY((*link)->key != key))
        link = &(*link)->next;
    return link;
}

/* `oldest` is for an entry that was claimed. */
RT_INLINE void rt_requests_put(struct rt_request *request, bool oldest)
{
    struct rt_request **link = rt_requests_link(request->key);
    struct rt_request *first = *link;
    if (first && !oldest) {
        request->twin = NULL;
        first->last_twin = first->last_twin->twin = request;
        return;
    }
    request->twin = first;
    request->next = first ? first->next : NULL;
    request->last_twin = first ? first->last_twin : request;
    *link = request;
}

RT_INLINE void rt_requests_drop(struct rt_request *request)
{
    request->began->sig.kind = 0;
    if (RT_UNLIKELY(request->has_extras))
        rt_request_clear_extras(request);
    request->next = rt_requests.spares[request->in_ring];
    rt_requests.spares[request->in_ring] = request;
}

/* NULL if there is none. */
RT_INLINE struct rt_request *rt_requests_claim(uint64_t key)
{
    struct rt_request **link = rt_requests_link(key);
    struct rt_request *request = *link;
    if (!request)
        return NULL;
    *link = request->next;
    if (RT_UNLIKELY(request->twin)) {
        request->twin->next = request->next;
        request->twin->last_twin = request->last_twin;
        *link = request->twin;
    }
    return request;
}

/* Fills the slot of a request that nobody else can reach. */
RT_INLINE void rt_request_begin(struct rt_request *request, const struct rt_record *record,
                                uint64_t id)
{
    request->id = id;
    *request->began = *record;
    request->began->end_ticks = 0;
}

/* Adds an entry, begun by `record` unless that is NULL. NULL without memory. A thread that waits
 * for a shared handle may take the entry at once; other entries stay the caller's to adjust. */
RT_INLINE struct rt_request *rt_requests_add(uint64_t key, const struct rt_record *record,
                                             uint64_t id)
{
    rt_requests_lock();
    struct rt_request *request = rt_requests.spares[true];
    if (RT_LIKELY(request))
        rt_requests.spares[true] = request->next;
    else
        request = rt_requests_spare_slowly();
    if (RT_LIKELY(request)) {
        request->key = key;
        if (record)
            rt_request_begin(request, record, id);
        rt_requests_put(request, false);
    }
    rt_requests_unlock();
    return request;
}

#endif
