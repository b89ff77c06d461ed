#include "mpi/requests.h"

#include "core/recorder.h"

#include <stdlib.h>
#include <string.h>

#define BATCH 64

struct rt_shard rt_shards[RT_SHARDS];
static _Atomic unsigned shards_used; /* Those from this one on have never had an entry. */
static _Atomic size_t slots_taken;

/* A shard that has no entries yet searches these. */
static struct rt_request *no_buckets[2];

__attribute__((constructor)) static void open_shards(void)
{
    for (struct rt_shard *shard = rt_shards; shard < rt_shards + RT_SHARDS; shard++)
        *shard = (struct rt_shard){PTHREAD_MUTEX_INITIALIZER, .buckets = no_buckets, .shift = 63};
}

static size_t bucket_count(const struct rt_shard *shard)
{
    return (size_t)1 << (64 - shard->shift);
}

/* Keeps at least twice as many buckets as entries. */
static bool grow_buckets(struct rt_shard *shard, size_t entry_count)
{
    size_t count = bucket_count(shard);
    if (2 * entry_count <= count)
        return true;
    unsigned shift = (unsigned)__builtin_clzll(4 * entry_count - 1);
    struct rt_request **old = shard->buckets;
    struct rt_request **buckets = rt_allocate((size_t)1 << (64 - shift), sizeof *buckets);
    if (!buckets)
        return false;
    shard->buckets = buckets;
    shard->shift = shift;
    for (size_t i = 0; i < count; i++) {
        while (old[i]) {
            struct rt_request *request = old[i];
            old[i] = request->next;
            request->next = NULL;
            *rt_shard_link(shard, request->key) = request;
        }
    }
    if (old != no_buckets)
        free(old);
    return true;
}

static bool make_room_for_batch(struct rt_shard *shard)
{
    unsigned used = shards_used;
    while (used <= shard - rt_shards &&
           !atomic_compare_exchange_weak(&shards_used, &used, (unsigned)(shard - rt_shards) + 1))
        continue;
    return grow_buckets(shard, shard->entry_count + BATCH);
}

/* Entries are never freed, and each keeps its slot: in the ring while there are some. */
static void add_spares(struct rt_shard *shard)
{
    if (!make_room_for_batch(shard))
        return;
    const struct rt_ring *ring = rt_recorder_ring();
    size_t first_slot = atomic_fetch_add(&slots_taken, BATCH);
    bool in_ring = ring && first_slot + BATCH <= ring->request_capacity;
    struct rt_request *batch =
        rt_allocate(BATCH, sizeof *batch + (in_ring ? 0 : sizeof(struct rt_record)));
    if (!batch)
        return;
    struct rt_record *slots =
        in_ring ? (struct rt_record *)rt_ring_at(ring, ring->requests_offset) + first_slot
                : (struct rt_record *)(batch + BATCH);
    for (int i = BATCH - 1; i >= 0; i--) {
        batch[i].home = shard;
        batch[i].began = &slots[i];
        batch[i].in_ring = in_ring;
        rt_requests_drop(&batch[i]);
    }
    shard->entry_count += BATCH;
}

/* Takes slots of the ring that other shards have no use for, so that outsiders see this one's
 * requests too. It holds one lock already, and so waits for no other. */
static void take_over_spares(struct rt_shard *shard)
{
    size_t wanted = make_room_for_batch(shard) ? BATCH : 0;
    for (struct rt_shard *other = rt_shards; wanted && other < rt_shards + shards_used; other++) {
        if (other == shard || pthread_mutex_trylock(&other->lock) != 0)
            continue;
        for (; wanted && other->spares[true]; wanted--) {
            struct rt_request *request = other->spares[true];
            other->spares[true] = request->next;
            other->entry_count--;
            request->home = shard;
            rt_requests_drop(request);
            shard->entry_count++;
        }
        pthread_mutex_unlock(&other->lock);
    }
}

struct rt_request *rt_shard_spare_slowly(struct rt_shard *shard)
{
    const struct rt_ring *ring = rt_mpi.threaded ? rt_recorder_ring() : NULL;
    if (ring && slots_taken + BATCH > ring->request_capacity && shard->misses++ % BATCH == 0)
        take_over_spares(shard);
    if (!shard->spares[true] && !shard->spares[false])
        add_spares(shard);
    struct rt_request **spares = &shard->spares[shard->spares[true] != NULL];
    struct rt_request *request = *spares;
    if (request)
        *spares = request->next;
    return request;
}

/* Keeps each shard locked once searched. Otherwise another thread could take the entry of a shared
 * handle from a shard ahead, having left its own in one behind. */
struct rt_request *rt_requests_claim_anywhere(uint64_t key)
{
    struct rt_request *request = NULL;
    unsigned locked = 0;
    while (!request && locked < shards_used)
        request = rt_shard_claim(rt_shard_lock(&rt_shards[locked++]), key);
    while (locked)
        rt_shard_unlock(&rt_shards[--locked]);
    return request;
}

void rt_request_clear_extras(struct rt_request *request)
{
    if (request->comm)
        rt_comm_release(request->comm);
    free(request->plan);
    request->comm = NULL;
    request->plan = NULL;
    request->persistent = request->ignores_status = request->has_extras = false;
}

void rt_request_plan(struct rt_request *request, uint32_t comm, struct rt_event event)
{
    struct rt_plan *plan = request->plan;
    if (!plan || plan->count == plan->capacity) {
        size_t capacity = plan ? 2 * plan->capacity : 1;
        struct rt_plan *grown = rt_allocate(1, sizeof *grown + capacity * sizeof event);
        if (!grown)
            return;
        if (plan)
            memcpy(grown, plan, sizeof *plan + plan->count * sizeof event);
        free(plan);
        request->plan = plan = grown;
        plan->capacity = capacity;
        plan->comm = comm;
    }
    plan->events[plan->count++] = event;
}
