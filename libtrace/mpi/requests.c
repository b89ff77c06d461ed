#include "mpi/requests.h"

#include "core/recorder.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_BITS 8
#define BATCH 64

static struct rt_request *first_buckets[1 << FIRST_BITS];
static size_t entry_count;

struct rt_requests rt_requests = {
    .buckets = first_buckets, .shift = 64 - FIRST_BITS, .lock = PTHREAD_MUTEX_INITIALIZER};

static size_t bucket_count(void)
{
    return (size_t)1 << (64 - rt_requests.shift);
}

static void double_buckets(void)
{
    size_t count = bucket_count();
    struct rt_request **old = rt_requests.buckets;
    struct rt_request **buckets = rt_allocate(2 * count, sizeof *buckets);
    if (!buckets)
        return;
    rt_requests.buckets = buckets;
    rt_requests.shift--;
    for (size_t i = 0; i < count; i++) {
        while (old[i]) {
            struct rt_request *request = old[i];
            old[i] = request->next;
            request->next = NULL;
            *rt_requests_link(request->key) = request;
        }
    }
    if (old != first_buckets)
        free(old);
}

/* Entries are never freed, and each keeps its slot: in the ring while there are some. */
static void add_spares(void)
{
    const struct rt_ring *ring = rt_recorder_ring();
    bool in_ring = ring && entry_count + BATCH <= ring->request_capacity;
    struct rt_request *batch =
        rt_allocate(BATCH, sizeof *batch + (in_ring ? 0 : sizeof(struct rt_record)));
    if (!batch)
        return;
    struct rt_record *slots =
        in_ring ? (struct rt_record *)rt_ring_at(ring, ring->requests_offset) + entry_count
                : (struct rt_record *)(batch + BATCH);
    for (int i = BATCH - 1; i >= 0; i--) {
        batch[i].began = &slots[i];
        batch[i].in_ring = in_ring;
        rt_requests_drop(&batch[i]);
    }
    entry_count += BATCH;
    if (2 * entry_count > bucket_count())
        double_buckets();
}

struct rt_request *rt_requests_spare_slowly(void)
{
    if (!rt_requests.spares[false])
        add_spares();
    struct rt_request **spares = &rt_requests.spares[rt_requests.spares[true] != NULL];
    struct rt_request *request = *spares;
    if (request)
        *spares = request->next;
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
