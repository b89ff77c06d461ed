/* The live requests and matched messages, by handle.
 *
 * Several live requests can share a handle: see twins.c. MPI may give a handle to another thread as
 * soon as it completes, so a call claims its entries, which takes them out of the map, before the
 * real call, and puts back those that live on.
 *
 * Under MPI_THREAD_MULTIPLE the map is dealt out over shards. A thread adds to its own and looks
 * there first, so that threads which complete their own requests share no lock and no memory. */
#ifndef RT_REQUESTS_H
#define RT_REQUESTS_H

#include "mpi/frame.h"
#include "mpi/lock.h"

/* What each start of a persistent request emits. */
struct rt_plan {
    uint32_t comm;
    uint16_t detail;
    size_t count;
    size_t capacity;
    struct rt_event events[];
};

struct rt_request {
    uint64_t key;
    struct rt_request *next; /* In its bucket, or among the spares. */
    /* Those with one key make a circle, whose oldest is in the bucket. NULL for one alone. */
    struct rt_request *newer, *older;
    const void *variable; /* Where MPI put the handle; NULL once that is known to be overwritten. */
    struct rt_request *next_by_variable;
    struct rt_record *began; /* Its slot. The kind is 0 while there is nothing to end. */
    uint64_t id;             /* Of that event. */
    uint64_t origin; /* The id of a record with its signature, if a quick call began it; or 0. */
    struct rt_shard *home;
    bool listed; /* By its variable, as all of its circle are. Else their variables ascend. */
    bool persistent;
    bool ignores_status; /* MPI does not fill it in: a receive gets `known_bytes`. */
    bool in_ring;
    bool has_extras;      /* `persistent`, `ignores_status` or any of the following is set. */
    struct rt_comm *comm; /* Held, to translate the source of a wildcard receive. */
    struct rt_plan *plan;
    uint64_t known_bytes;
};

#define RT_SHARDS 32

struct rt_shard {
    _Alignas(128) pthread_mutex_t lock;
    struct rt_request **buckets;
    unsigned shift;
    struct rt_request *spares[2]; /* By `in_ring`. */
    size_t entry_count;
    unsigned misses; /* How often it has lacked a slot in the ring, with none left to deal out. */
    unsigned next_slot;              /* Of the ring, to look at when it needs one back. */
    uint64_t searches;               /* For one, since the last that found one. */
    struct rt_request **by_variable; /* Buckets of the entries that share their keys. */
    bool has_listed;
    bool has_forgotten; /* Some of them. */
};

#pragma GCC visibility push(hidden)

extern struct rt_shard rt_shards[RT_SHARDS];

/* These need the shard's lock. A `link` is the bucket's link to the oldest entry of a key. */
struct rt_request *rt_shard_add_beside(struct rt_shard *shard, uint64_t key, const void *variable);
size_t rt_shard_add_spares(struct rt_shard *shard, bool may_use_ring); /* Returns how many. */
void rt_request_clear_extras(struct rt_request *request);
struct rt_request *rt_twins_spare(struct rt_request **link);
void rt_twins_join(struct rt_request **link, struct rt_request *request, bool oldest);
struct rt_request *rt_twins_claim(struct rt_request **link, const void *variable);
void rt_twins_missed(void);

/* Claims from whichever shard has the key. The caller holds no lock. */
struct rt_request *rt_requests_claim_anywhere(uint64_t key, const void *variable);

void rt_request_plan(struct rt_request *request, uint32_t comm, uint16_t detail,
                     struct rt_event event);

#pragma GCC visibility pop

/* Messages and requests can have equal handles. */
#define RT_MESSAGE_KEY(handle) (RT_KEY_OF(handle) ^ UINT64_C(1) << 63)

RT_INLINE struct rt_shard *rt_shard_lock(struct rt_shard *shard)
{
    if (RT_UNLIKELY(rt_mpi.threaded))
        rt_mpi_lock(&shard->lock);
    return shard;
}

RT_INLINE struct rt_shard *rt_shard_lock_own(const struct rt_producer *producer)
{
    if (RT_LIKELY(!rt_mpi.threaded))
        return rt_shards;
    return rt_shard_lock(&rt_shards[producer->lane_number % RT_SHARDS]);
}

RT_INLINE void rt_shard_unlock(struct rt_shard *shard)
{
    if (RT_UNLIKELY(rt_mpi.threaded))
        rt_mpi_unlock(&shard->lock);
}

/* The functions from here to rt_shard_claim need the lock of the shard, or the request's home. */

RT_INLINE struct rt_request **rt_shard_link(const struct rt_shard *shard, uint64_t key)
{
    struct rt_request **link = &shard->buckets[rt_key_slot(key, shard->shift)];
    while (*link && RT_UNLIKELY((*link)->key != key))
        link = &(*link)->next;
    return link;
}

RT_INLINE void rt_requests_put_alone(struct rt_request **link, struct rt_request *request)
{
    request->next = request->newer = NULL;
    *link = request;
}

RT_INLINE void rt_twins_append(struct rt_request *first, struct rt_request *request)
{
    struct rt_request *last = first->newer ? first->older : first;
    request->newer = first;
    request->older = last;
    last->newer = first->older = request;
}

RT_INLINE void rt_twins_unlink(struct rt_request **link, const struct rt_request *request)
{
    struct rt_request *other = request->newer;
    other->older = request->older;
    request->older->newer = request->older == other ? NULL : other;
    if (*link == request) {
        other->next = request->next;
        *link = other;
    }
}

RT_INLINE void rt_requests_put_new(struct rt_request **link, struct rt_request *request)
{
    struct rt_request *first = *link;
    if (RT_LIKELY(!first))
        rt_requests_put_alone(link, request);
    else if (!first->listed && (uintptr_t)request->variable >
                                   (uintptr_t)(first->newer ? first->older : first)->variable)
        rt_twins_append(first, request);
    else
        rt_twins_join(link, request, false);
}

/* For an entry that was claimed. */
RT_INLINE void rt_requests_put_back(struct rt_request *request)
{
    struct rt_request **link = rt_shard_link(request->home, request->key);
    if (RT_UNLIKELY(*link))
        rt_twins_join(link, request, true);
    else
        rt_requests_put_alone(link, request);
}

RT_INLINE void rt_requests_drop_plain(struct rt_request *request)
{
    struct rt_request **spares = &request->home->spares[request->in_ring];
    request->next = *spares;
    *spares = request;
    request->began->sig.kind = 0;
}

RT_INLINE void rt_requests_drop(struct rt_request *request)
{
    if (RT_UNLIKELY(request->has_extras))
        rt_request_clear_extras(request);
    rt_requests_drop_plain(request);
}

/* The same as the next, but NULL unless the entry is first in its bucket and has no twin. */
RT_INLINE struct rt_request *rt_shard_claim_first(const struct rt_shard *shard, uint64_t key)
{
    struct rt_request **link = &shard->buckets[rt_key_slot(key, shard->shift)];
    struct rt_request *request = *link;
    if (RT_UNLIKELY(!request || request->key != key || request->newer))
        return NULL;
    *link = request->next;
    return request;
}

/* Takes the entry for a handle that the program holds in `variable`. NULL if there is none. */
RT_INLINE struct rt_request *rt_shard_claim(const struct rt_shard *shard, uint64_t key,
                                            const void *variable)
{
    struct rt_request **link = rt_shard_link(shard, key);
    struct rt_request *request = *link;
    if (RT_UNLIKELY(!request)) {
        if (shard->has_forgotten)
            rt_twins_missed();
        return NULL;
    }
    if (RT_LIKELY(!request->newer))
        *link = request->next;
    else if (!request->listed && request->variable == variable)
        rt_twins_unlink(link, request);
    else
        return rt_twins_claim(link, variable);
    return request;
}

RT_INLINE struct rt_request *rt_requests_claim(const struct rt_producer *producer, uint64_t key,
                                               const void *variable)
{
    struct rt_shard *shard = rt_shard_lock_own(producer);
    struct rt_request *request = rt_shard_claim(shard, key, variable);
    rt_shard_unlock(shard);
    return RT_LIKELY(request || !rt_mpi.threaded) ? request
                                                  : rt_requests_claim_anywhere(key, variable);
}

/* Fills the slot of a request that nobody else can reach. */
RT_INLINE void rt_request_begin(struct rt_request *request, const struct rt_record *record,
                                uint64_t id)
{
    request->id = id;
    *request->began = *record;
    request->began->end_ticks = 0;
}

RT_INLINE bool rt_shard_is_ready_for(const struct rt_shard *shard, uint64_t key)
{
    return RT_LIKELY(!shard->buckets[rt_key_slot(key, shard->shift)] && shard->spares[true]);
}

/* Adds an entry with nothing begun. NULL without memory. Needs the shard's lock. */
RT_INLINE struct rt_request *rt_shard_add(struct rt_shard *shard, uint64_t key,
                                          const void *variable)
{
    if (!rt_shard_is_ready_for(shard, key))
        return rt_shard_add_beside(shard, key, variable);
    struct rt_request **link = &shard->buckets[rt_key_slot(key, shard->shift)];
    struct rt_request *request = shard->spares[true];
    shard->spares[true] = request->next;
    request->key = key;
    request->variable = variable;
    rt_requests_put_alone(link, request);
    return request;
}

/* Adds an entry, begun by `record` unless that is NULL. NULL without memory. A thread that waits
 * for a shared handle may take the entry at once; other entries stay the caller's to adjust. */
RT_INLINE struct rt_request *rt_requests_add(const struct rt_frame *call, uint64_t key,
                                             const struct rt_record *record, uint64_t id)
{
    struct rt_shard *shard = rt_shard_lock_own(call->producer);
    struct rt_request *request = rt_shard_add(shard, key, call->handle);
    if (RT_LIKELY(request))
        request->origin = 0;
    if (RT_LIKELY(request) && record)
        rt_request_begin(request, record, id);
    rt_shard_unlock(shard);
    return request;
}

#endif
