#include "mpi/requests.h"

#include "core/recorder.h"
#include "core/ring_file.h"

#include <stdlib.h>
#include <string.h>

#define BATCH 64
#define MOST_ENTRIES (1 << 20)
#define SLOTS_TRIED 4
#define IDLE_SEARCH_EVERY 32 /* Once a whole lap of the slots has found nothing. */

struct rt_shard rt_shards[RT_SHARDS];
static _Atomic unsigned shards_used; /* Those from this one on have never had an entry. */
static _Atomic size_t slots_taken;
static _Atomic size_t entries_made;
static struct rt_request *_Atomic slot_owners[RT_REQUEST_SLOTS];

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

/* Entries are never freed. Each has a slot: in the ring while there are some. */
size_t rt_shard_add_spares(struct rt_shard *shard, bool may_use_ring)
{
    if (entries_made >= MOST_ENTRIES) {
        RT_CAVEAT("open-requests", "Over 1,048,576 requests were open at once, so some messages "
                                   "lack their end or their receive. Sends are counted.");
        return 0;
    }
    if (!make_room_for_batch(shard))
        return 0;
    const struct rt_ring *ring = may_use_ring ? rt_recorder_ring() : NULL;
    size_t first_slot = ring ? atomic_fetch_add(&slots_taken, BATCH) : 0;
    bool in_ring = ring && rt_ring_file_show_requests(first_slot + BATCH);
    _Static_assert(BATCH * sizeof(struct rt_request) % 16 == 0, "slots are copied as vectors");
    struct rt_request *batch =
        rt_allocate(BATCH, sizeof *batch + (in_ring ? 0 : sizeof(struct rt_record)));
    if (!batch)
        return 0;
    struct rt_record *slots =
        in_ring ? (struct rt_record *)rt_ring_at(ring, ring->requests_offset) + first_slot
                : (struct rt_record *)(batch + BATCH);
    for (int i = BATCH - 1; i >= 0; i--) {
        batch[i].home = shard;
        batch[i].began = &slots[i];
        batch[i].in_ring = in_ring;
        rt_requests_drop(&batch[i]);
        if (in_ring)
            slot_owners[first_slot + i] = &batch[i];
    }
    shard->entry_count += BATCH;
    entries_made += BATCH;
    return BATCH;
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

/* Gives a spare the ring's slot of a send that nobody is waiting for, which the program may have
 * forgotten. Otherwise such sends would hide every later request from outsiders. */
static void take_slot_of_send(struct rt_shard *shard, struct rt_request *spare)
{
    if (++shard->searches > RT_REQUEST_SLOTS / SLOTS_TRIED && shard->searches % IDLE_SEARCH_EVERY)
        return;
    for (int tries = 0; tries < SLOTS_TRIED; tries++) {
        unsigned slot = shard->next_slot++ % RT_REQUEST_SLOTS;
        struct rt_request *owner = slot_owners[slot];
        /* Only an entry in this shard's map is safe to change; a claimed one is its thread's. */
        if (!owner || __atomic_load_n(&owner->home, __ATOMIC_RELAXED) != shard ||
            *rt_shard_link(shard, owner->key) != owner || owner->persistent ||
            owner->began->sig.kind != RINGTRACE_SEND)
            continue;
        struct rt_record *in_ring = owner->began;
        *spare->began = *in_ring;
        in_ring->sig.kind = 0;
        owner->began = spare->began;
        owner->in_ring = false;
        spare->began = in_ring;
        spare->in_ring = true;
        slot_owners[slot] = spare;
        shard->searches = 0;
        return;
    }
}

static struct rt_request *spare_slowly(struct rt_shard *shard)
{
    const struct rt_ring *ring = rt_recorder_ring();
    bool ring_is_full = !ring || slots_taken + BATCH > RT_REQUEST_SLOTS;
    if (ring && ring_is_full && rt_mpi.threaded && shard->misses++ % BATCH == 0)
        take_over_spares(shard);
    if (!shard->spares[true] && !(ring_is_full && shard->spares[false]))
        rt_shard_add_spares(shard, !ring_is_full);
    struct rt_request **spares = &shard->spares[shard->spares[true] != NULL];
    struct rt_request *request = *spares;
    if (request)
        *spares = request->next;
    if (request && !request->in_ring)
        take_slot_of_send(shard, request);
    return request;
}

struct rt_request *rt_shard_add_beside(struct rt_shard *shard, uint64_t key, const void *variable)
{
    struct rt_request **link = rt_shard_link(shard, key);
    struct rt_request **spares = &shard->spares[*link == NULL];
    struct rt_request *request = *spares;
    if (RT_LIKELY(request)) {
        *spares = request->next;
    } else {
        request = *link ? rt_twins_spare(link) : spare_slowly(shard);
        link = rt_shard_link(shard, key); /* The buckets may have grown. */
    }
    if (RT_LIKELY(request)) {
        request->key = key;
        request->variable = variable;
        rt_requests_put_new(link, request);
    }
    return request;
}

/* Keeps each shard locked once searched. Otherwise another thread could take the entry of a shared
 * handle from a shard ahead, having left its own in one behind. */
struct rt_request *rt_requests_claim_anywhere(uint64_t key, const void *variable)
{
    struct rt_request *request = NULL;
    unsigned locked = 0;
    while (!request && locked < shards_used)
        request = rt_shard_claim(rt_shard_lock(&rt_shards[locked++]), key, variable);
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

void rt_request_plan(struct rt_request *request, uint32_t comm, uint16_t detail,
                     struct rt_event event)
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
        plan->detail = detail;
    }
    plan->events[plan->count++] = event;
}
