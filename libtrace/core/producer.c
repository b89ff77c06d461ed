/* The slow paths of a thread: getting a lane, folding polls, and finding room. */
#include "core/producer.h"

#include "budget.h"
#include "ring_file.h"
#include "state.h"
#include "tally.h"

#include <ringtrace/program_events.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

__thread struct rt_producer *rt_this_producer __attribute__((tls_model("initial-exec")));

struct thread {
    struct rt_producer producer;
    struct rt_lane stand_in;
};

static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t thread_key;
static bool have_key;

static struct rt_producer shared; /* Set up under the recorder's lock; appends take the next. */
static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER;

static uint64_t unsaved(const struct rt_producer *producer)
{
    return producer->head - atomic_load_explicit(&producer->lane->tail, memory_order_relaxed);
}

static uint64_t room(const struct rt_producer *producer)
{
    /* Acquires the slots that rt_lane_release handed back. */
    uint64_t tail = atomic_load_explicit(&producer->lane->tail, memory_order_acquire);
    /* Repeats after the tail may refer to any record of its segment. */
    return (tail & ~producer->segment_mask) + producer->mask + 1 - producer->head;
}

/* Enough for the open folds and the event that closes them. */
static bool has_room(const void *producer)
{
    return room(producer) > RT_FOLDS;
}

/* In place of a drain that cannot. */
static void give_up_events(const struct rt_producer *producer, unsigned cause)
{
    RT_KEEP_ERRNO;
    RT_BUSY;
    pthread_mutex_lock(&rt_state.lock);
    rt_state.ring->gap_causes |= cause;
    rt_state.in_gap = true;
    unsigned number = producer->lane_number;
    rt_tally_squeeze_in(number, rt_ring_lane(rt_state.ring, number)->head);
    pthread_mutex_unlock(&rt_state.lock);
}

static bool find_room(struct rt_producer *producer)
{
    if (has_room(producer))
        return true;
    if (rt_state.numbers[RT_SET_when_full] == RT_FULL_DROP)
        return false;

    uint64_t start_ticks = rt_clock_ticks();
    if (!rt_drain_await(has_room, producer) && rt_state.recording)
        give_up_events(producer, RT_GAP_STALL);
    producer->lane->stalls++;
    producer->lane->stall_ticks += rt_clock_ticks() - start_ticks;
    return has_room(producer);
}

bool rt_recorder_keeps_events(void)
{
    if (!rt_state.recording || rt_state.numbers[RT_SET_level] != RT_LEVEL_TRACE ||
        !rt_budget_allows(0))
        return false;
    /* Definitions can fill their part of the ring long before events fill a lane. */
    if (!rt_state.in_gap && rt_this_producer &&
        !rt_definitions_await_room(rt_state.ring->definitions_capacity / 4))
        give_up_events(rt_this_producer, rt_state.failing ? RT_GAP_WRITE_ERROR : RT_GAP_STALL);
    return !rt_state.in_gap;
}

/* Where only totals are kept no file is involved, and the records are in this core's cache: it is
 * cheaper to sum them here than to wake the drain. A tally that may soon have to be written out is
 * left to the drain, which needs it to hold still. */
static void tally_own_lane(const struct rt_producer *producer)
{
    RT_BUSY;
    if (rt_state.numbers[RT_SET_level] == RT_LEVEL_TRACE ||
        unsaved(producer) < rt_lane_watermark(producer->lane) ||
        pthread_mutex_trylock(&rt_state.lock) != 0)
        return;
    RT_KEEP_ERRNO;
    const struct rt_ring *ring = rt_state.ring;
    const struct rt_tally_header *tally =
        rt_ring_at(ring, ring->tally_offset[ring->tally_generation % 2]);
    if (tally->total_count < ring->tally_capacity / 2)
        rt_tally_take(producer->lane_number, producer->head);
    pthread_mutex_unlock(&rt_state.lock);
}

/* Wakes the drain if it is time, and says where to look again. */
static void set_limit(struct rt_producer *producer)
{
    tally_own_lane(producer);
    uint64_t capacity = producer->mask + 1;
    uint64_t free_slots = room(producer);
    uint64_t watermark = rt_lane_watermark(producer->lane);
    uint64_t waiting = unsaved(producer);
    uint64_t step = watermark - waiting;
    if (waiting >= watermark) {
        if (producer->head >= producer->next_wake) {
            rt_bell_ring(&rt_state.work);
            producer->next_wake = producer->head + capacity / 8;
        }
        step = producer->next_wake - producer->head;
    }
    uint64_t limit = producer->head + (step < free_slots ? step : free_slots);
    producer->limit = limit < producer->reserved ? limit : producer->reserved;
}

static void close_folds(struct rt_producer *producer, bool fits)
{
    struct rt_lane *lane = producer->lane;
    uint32_t count = atomic_load_explicit(&lane->fold_count, memory_order_relaxed);
    if (!count)
        return;
    for (uint32_t i = 0; i < count; i++) {
        if (fits)
            *rt_producer_record(producer, producer->head++) = rt_fold_record(&lane->folds[i]);
        else
            lane->dropped += lane->folds[i].count;
    }
    /* Publishes the records and retires the folds at once; the drain and outsiders acquire. */
    atomic_store_explicit(&lane->head, producer->head, memory_order_release);
    atomic_store_explicit(&lane->fold_count, 0, memory_order_release);
}

/* Whether the events that follow can be appended. A failed search for room is not repeated until
 * the drain has done something, or dropping would cost more than recording. */
static bool prepare(struct rt_producer *producer)
{
    if (producer->head + RT_FOLDS >= producer->reserved) {
        producer->reserved =
            rt_ring_file_hold_records(producer->lane_number, producer->head + RT_FOLDS + 1);
        uint32_t capacity = producer->lane->capacity;
        producer->mask = capacity - 1;
        /* The lane may yet have to end at what is reserved, and its segments then be that short. */
        uint32_t least = producer->reserved < capacity ? (uint32_t)producer->reserved : capacity;
        producer->segment_mask = rt_segment_length(least) - 1;
    }
    uint32_t progress = atomic_load_explicit(&rt_state.progress.rings, memory_order_relaxed);
    bool hopeless = producer->dropping && producer->dropping_since == progress;
    bool fits = hopeless ? has_room(producer) : find_room(producer);
    if (!fits && !hopeless)
        rt_bell_ring(&rt_state.work);
    producer->dropping = !fits;
    producer->dropping_since = progress;
    close_folds(producer, fits);
    return fits;
}

static uint64_t append(struct rt_producer *producer, const struct rt_record *record)
{
    if (!prepare(producer)) {
        producer->lane->dropped++;
        producer->limit = 0;
        return 0;
    }
    uint64_t id = rt_producer_put(producer, record);
    set_limit(producer);
    return id;
}

uint64_t rt_producer_append_slowly(struct rt_producer *producer, const struct rt_record *record)
{
    /* Regions go on through a pause, or their entries and ends would not pair up. */
    bool boundary = rt_kind_has(record->sig.kind, RT_REGION_BOUNDARY);
    /* The tracer appends nothing but boundaries while it is busy. */
    if (!rt_state.recording || (rt_busy && !boundary))
        return 0;
    /* A stack sample may be from before the pause. */
    if (rt_producer_paused(producer) && !boundary &&
        !rt_kind_has(record->sig.kind, RT_STACK_SAMPLE)) {
        /* A stand-in ring hides the tracer's own calls, and none of the program's. */
        if (producer->ring == rt_state.ring)
            rt_recorder_note_pause();
        return 0;
    }
    if (!producer->shared)
        return append(producer, record);
    RT_BUSY;
    pthread_mutex_lock(&shared_lock);
    uint64_t id = append(&shared, record);
    pthread_mutex_unlock(&shared_lock);
    return id;
}

/* An outsider may copy a fold as it changes, and accepts any recent value of each sum. */
static void add_poll(struct rt_fold *fold, const struct rt_record *poll)
{
    uint64_t ticks = poll->end_ticks > poll->start_ticks ? poll->end_ticks - poll->start_ticks : 0;
    fold->ticks += ticks;
    fold->min_ticks = ticks < fold->min_ticks ? ticks : fold->min_ticks;
    fold->max_ticks = ticks > fold->max_ticks ? ticks : fold->max_ticks;
    fold->last_end_ticks = poll->end_ticks;
    fold->count++;
}

void rt_producer_poll(struct rt_producer *producer, const struct rt_record *record)
{
    if (producer->shared || rt_producer_paused(producer)) {
        rt_producer_append_slowly(producer, record);
        return;
    }
    struct rt_lane *lane = producer->lane;
    uint32_t count = atomic_load_explicit(&lane->fold_count, memory_order_relaxed);
    for (uint32_t i = 0; i < count; i++) {
        if (!memcmp(&lane->folds[i].first.sig, &record->sig, offsetof(struct rt_signature, comm))) {
            add_poll(&lane->folds[i], record);
            return;
        }
    }
    if (count == RT_FOLDS) {
        if (rt_busy)
            return;
        prepare(producer);
        set_limit(producer);
        count = 0;
    }
    lane->folds[count] = (struct rt_fold){.first = *record, .min_ticks = UINT64_MAX};
    add_poll(&lane->folds[count], record);
    /* These publish the fold; rt_status_capture and outsiders acquire. */
    atomic_store_explicit(&lane->fold_position, producer->head, memory_order_release);
    atomic_store_explicit(&lane->fold_count, count + 1, memory_order_release);
    producer->limit = 0; /* The next append closes it. */
}

static void detach(void *argument)
{
    struct rt_producer *producer = argument;
    if (rt_state.recording && !producer->shared) {
        if (producer->lane->fold_count)
            prepare(producer);
        producer->lane->current.sig.kind = 0;
        producer->lane->use = RT_LANE_FREE;
    }
    rt_this_producer = NULL;
    free(producer->memos);
    free(producer);
}

static void make_key(void)
{
    have_key = pthread_key_create(&thread_key, detach) == 0;
}

static void take_lane(struct rt_producer *producer, struct rt_lane *lane, enum rt_lane_use use)
{
    struct rt_ring *ring = rt_state.ring;
    unsigned number = (unsigned)(lane - rt_ring_lane(ring, 0));
    producer->lane = lane;
    producer->records = rt_ring_at(ring, lane->records_offset);
    producer->repeats = rt_ring_at(ring, lane->repeats_offset);
    producer->mask = lane->capacity - 1;
    producer->head = lane->head;
    producer->id_base = rt_event_id(number, 0);
    producer->lane_number = (uint16_t)number;
    lane->tid = use == RT_LANE_THREAD ? (int32_t)syscall(SYS_gettid) : 0;
    lane->use = use;
    if (number == ring->lanes_used)
        ring->lanes_used++;
}

static struct rt_lane *find_lane(bool small)
{
    for (unsigned number = 0; !small && number < rt_state.ring->lanes_used; number++)
        if (rt_ring_lane(rt_state.ring, number)->use == RT_LANE_FREE)
            return rt_ring_lane(rt_state.ring, number);
    return rt_ring_file_add_lane(small ? RT_LANE_SMALL : RT_LANE_LARGE);
}

struct rt_producer *rt_producer_attach(bool small)
{
    if (!rt_state.recording || rt_this_producer)
        return rt_this_producer;
    RT_KEEP_ERRNO;
    RT_BUSY;
    struct thread *thread = aligned_alloc(_Alignof(struct thread), sizeof *thread);
    if (!thread) {
        rt_ring_lane(rt_state.ring, 0)->dropped++;
        return NULL;
    }
    memset(thread, 0, sizeof *thread);
    struct rt_producer *producer = &thread->producer;
    producer->ring = rt_state.ring;
    producer->timed = rt_state.numbers[RT_SET_level] != RT_LEVEL_COUNTS;

    pthread_mutex_lock(&rt_state.lock);
    struct rt_lane *lane = find_lane(small);
    if (lane) {
        take_lane(producer, lane, RT_LANE_THREAD);
        rt_state.is_tracers_lane[producer->lane_number] = small;
    } else {
        if (!shared.lane)
            take_lane(&shared, rt_ring_file_add_lane(RT_LANE_LAST), RT_LANE_SHARED);
        producer->lane = &thread->stand_in;
        producer->lane_number = shared.lane_number;
        producer->shared = true;
    }
    pthread_mutex_unlock(&rt_state.lock);

    pthread_once(&key_once, make_key);
    if (have_key)
        pthread_setspecific(thread_key, producer);
    return rt_this_producer = producer;
}

void rt_producer_forget(void)
{
    /* The fork may have come from inside a call that still holds the producer. */
    static struct rt_ring stand_in = {.paused = true};
    struct thread *thread = (struct thread *)rt_this_producer;
    if (thread) {
        thread->producer.lane = &thread->stand_in;
        thread->producer.ring = &stand_in;
        rt_this_producer = NULL;
    }
}
