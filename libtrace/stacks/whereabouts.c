/* The sampling thread reads here what the program's threads write without a lock. Each such read
 * is repeated or checked afterwards; what slips through misplaces one sample. */
#include "whereabouts.h"

#include "core/recorder.h"
#include "core/scopes.h"

#define HISTORY 2048

/* The process's recent changes, without scopes. */
static struct change {
    uint64_t ticks;
    struct rt_where where;
} history[HISTORY];
static _Atomic uint64_t changes; /* The first entry, all zero, is there from the start. */

/* Returns where the process was before. */
static struct rt_where note_process(const struct rt_ring *ring)
{
    struct rt_where before = history[changes % HISTORY].where;
    struct rt_where now = {{ring->region, 0, ring->phase}, ring->paused != 0};
    if (memcmp(&now.context, &before.context, sizeof now.context) || now.paused != before.paused) {
        uint64_t next = changes + 1;
        history[next % HISTORY] = (struct change){rt_clock_ticks(), now};
        /* Publishes the entry; process_at acquires. */
        atomic_store_explicit(&changes, next, memory_order_release);
    }
    return before;
}

void rt_where_changed(struct rt_trail *trail)
{
    const struct rt_ring *ring = rt_recorder_ring();
    struct rt_scope_watch *watch = rt_this_watch;
    struct rt_where before = ring ? note_process(ring) : (struct rt_where){0};
    const volatile uint64_t *feed_head = trail ? trail->feed_head : NULL;
    before.context.scope = watch ? *watch->scope : 0;
    if (watch) {
        watch->word = &watch->seen;
        watch->scope = &watch->own_scope;
        atomic_store_explicit(watch->scope, before.context.scope, memory_order_relaxed);
    }
    if (!feed_head)
        return;
    uint64_t head = *feed_head;
    atomic_store_explicit(&trail->scope, before.context.scope, memory_order_relaxed);
    if (watch) {
        watch->word = feed_head;
        watch->seen = head;
        watch->scope = &trail->scope;
    }
    uint32_t count = trail->count;
    if (!count || trail->steps[(count - 1) % RT_TRAIL_STEPS].feed_head != head) {
        trail->steps[count % RT_TRAIL_STEPS] = (struct rt_trail_step){head, before};
        /* Publishes the step, before the new scope; rt_where_sampled acquires both. */
        atomic_store_explicit(&trail->count, count + 1, memory_order_release);
    }
}

void rt_where_refresh(void)
{
    const struct rt_ring *ring = rt_recorder_ring();
    if (ring)
        note_process(ring);
}

/* False if that is too long ago, and then it gives the oldest that is known. */
static bool process_at(uint64_t ticks, struct rt_where *where)
{
    uint64_t last = changes, first = last > HISTORY / 8 * 7 ? last - HISTORY / 8 * 7 : 0;
    uint64_t low = first;
    while (low < last) {
        uint64_t middle = (low + last + 1) / 2;
        if (history[middle % HISTORY].ticks <= ticks)
            low = middle;
        else
            last = middle - 1;
    }
    *where = history[low % HISTORY].where;
    return history[low % HISTORY].ticks <= ticks && changes - low < HISTORY;
}

static const struct rt_lane *lane_of(const struct rt_ring *ring, int32_t tid)
{
    for (unsigned number = 0; ring && number < ring->lanes_used; number++) {
        const struct rt_lane *lane = rt_ring_lane(ring, number);
        if (lane->use == RT_LANE_THREAD && lane->tid == tid)
            return lane;
    }
    return NULL;
}

static uint16_t published_scope(int32_t tid)
{
    const struct rt_lane *lane = lane_of(rt_recorder_ring(), tid);
    return lane ? __atomic_load_n(&lane->current.sig.scope, __ATOMIC_RELAXED) : 0;
}

struct rt_where rt_where_at(int32_t tid, uint64_t ticks)
{
    struct rt_where where;
    const struct rt_ring *ring = rt_recorder_ring();
    process_at(ticks, &where);
    uint16_t scope = ring && tid != ring->pid ? published_scope(tid) : 0;
    where.context.scope = scope ? scope : rt_scope_of_main_at(ticks);
    return where;
}

struct rt_where rt_where_sampled(int32_t tid, uint64_t ticks, const struct rt_trail *trail,
                                 uint64_t position)
{
    uint16_t scope = trail->count ? trail->scope : published_scope(tid);
    const struct rt_trail_step *next = NULL;
    for (uint32_t count = trail->count, back = 1;
         back <= count && back < RT_TRAIL_STEPS &&
         trail->steps[(count - back) % RT_TRAIL_STEPS].feed_head > position;
         back++)
        next = &trail->steps[(count - back) % RT_TRAIL_STEPS];
    scope = next ? next->before.context.scope : scope;

    struct rt_where where;
    if (!process_at(ticks, &where) && next)
        where = next->before;
    const struct rt_ring *ring = rt_recorder_ring();
    where.context.scope = scope || (ring && tid == ring->pid) ? scope : rt_scope_of_main_at(ticks);
    return where;
}

/* The first that ends after the moment, among the newer half of the records. False if an older one
 * may have, or polls that are no record yet. */
static bool recorded_at(const struct rt_ring *ring, const struct rt_lane *lane, uint64_t ticks,
                        struct rt_record *record)
{
    bool polls = lane->fold_count;
    uint64_t head = lane->head, mask = lane->capacity - 1;
    uint64_t oldest = head > mask / 2 ? head - mask / 2 : 0, low = oldest;
    for (uint64_t high = head; low < high;) {
        uint64_t middle = (low + high) / 2;
        if (rt_lane_event(ring, lane, middle).end_ticks < ticks)
            low = middle + 1;
        else
            high = middle;
    }
    /* The slot at the head may have no memory yet. */
    *record = low < head ? rt_lane_event(ring, lane, low) : (struct rt_record){0};
    if (lane->head - low >= mask - mask / 8) {
        *record = (struct rt_record){0};
        return false;
    }
    return low == head ? !polls : !oldest || low > oldest;
}

bool rt_call_find(int32_t tid, uint64_t ticks, struct rt_record *call)
{
    const struct rt_ring *ring = rt_recorder_ring();
    const struct rt_lane *lane = lane_of(ring, tid);
    *call = (struct rt_record){0};
    if (!lane)
        return false;
    struct rt_record next = lane->current;
    atomic_thread_fence(memory_order_acquire); /* So that it is read twice. */
    bool is_known = (next.sig.kind && next.start_ticks <= ticks &&
                     !memcmp(&next, &lane->current, sizeof next)) ||
                    recorded_at(ring, lane, ticks, &next);
    if (!rt_kind_is_mpi(next.sig.kind) || next.start_ticks > ticks)
        return is_known;
    /* Folded polls span the work between them too. */
    bool is_folded = next.sig.kind == RINGTRACE_POLLS;
    if (!is_folded || next.sig.poll_ticks > (next.end_ticks - next.start_ticks) / 2)
        *call = next;
    return is_known && !is_folded;
}

struct rt_record rt_call_at(int32_t tid, uint64_t ticks)
{
    struct rt_record call;
    rt_call_find(tid, ticks, &call);
    return call;
}
