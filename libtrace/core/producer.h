/* A thread's way into its lane. Appending takes no lock, allocation, system call or atomic
 * read-modify-write; a few times per lap of the lane, the slow path wakes the drain. */
#ifndef RT_PRODUCER_H
#define RT_PRODUCER_H

#include "core/clock.h"
#include "formats/ring.h"

struct rt_producer {
    /* Never NULL. A thread without a lane of its own has a private stand-in. */
    struct rt_lane *lane;
    struct rt_ring *ring; /* Never NULL; paused once the recording is over. */
    struct rt_record *records;
    struct rt_repeat *repeats;
    uint64_t mask;
    uint64_t segment_mask;
    uint64_t head;
    uint64_t limit;     /* From this position on, appends take the slow path. */
    uint64_t reserved;  /* And from this one on, the lane's memory is yet to be reserved. */
    uint64_t id_base;   /* rt_event_id of position 0. */
    uint64_t next_wake; /* The drain is not woken again before this position. */
    uint32_t dropping_since;
    bool dropping;
    uint16_t lane_number;
    uint16_t scope; /* The innermost named region. */
    bool timed;     /* False at the level `counts`. */
    bool shared;
    /* These are for the MPI wrappers. */
    uint8_t inside;         /* What the thread is in. */
    struct rt_memos *memos; /* NULL, or freed with the producer. */
    struct rt_memo *memo;   /* Among them: that of the last quick call. */
};

#pragma GCC visibility push(default)

extern __thread struct rt_producer *rt_this_producer __attribute__((tls_model("initial-exec")));

/* Gives this thread a lane, which returns to the pool when the thread ends. NULL when there is no
 * recording. The tracer's own threads ask for a `small` one before their first event. */
struct rt_producer *rt_producer_attach(bool small);

uint64_t rt_producer_append_slowly(struct rt_producer *producer, const struct rt_record *record);

/* Counts an unsuccessful poll, a RINGTRACE_CALL, into the open fold of its call and site. */
void rt_producer_poll(struct rt_producer *producer, const struct rt_record *record);

#pragma GCC visibility pop

static inline struct rt_producer *rt_producer_get(void)
{
    struct rt_producer *producer = rt_this_producer;
    return __builtin_expect(producer != NULL, 1) ? producer : rt_producer_attach(false);
}

static inline uint64_t rt_producer_now(const struct rt_producer *producer)
{
    return producer->timed ? rt_clock_ticks() : 0;
}

/* Fills in where the thread is: region, scope and phase. */
static inline void rt_producer_locate(const struct rt_producer *producer, struct rt_signature *sig)
{
    const struct rt_ring *ring = producer->ring;
    sig->region = atomic_load_explicit(&ring->region, memory_order_relaxed);
    sig->phase = atomic_load_explicit(&ring->phase, memory_order_relaxed);
    sig->scope = producer->scope;
}

static inline bool rt_producer_paused(const struct rt_producer *producer)
{
    return atomic_load_explicit(&producer->ring->paused, memory_order_relaxed) != 0;
}

/* The record to fill in for an event that is no repeat. */
static inline struct rt_record *rt_producer_record(const struct rt_producer *producer,
                                                   uint64_t position)
{
    size_t slot = position & producer->mask;
    struct rt_record *record = &producer->records[slot];
    producer->repeats[slot].back = 0;
    return record;
}

/* Appends without looking for room. */
static inline uint64_t rt_producer_put(struct rt_producer *producer, const struct rt_record *record)
{
    uint64_t position = producer->head++;
    *rt_producer_record(producer, position) = *record;
    /* Publishes the record; the drain and outside readers acquire. */
    atomic_store_explicit(&producer->lane->head, position + 1, memory_order_release);
    return producer->id_base | position;
}

/* The same, for an event that takes no time. A whole record would be built on the stack and copied
 * in wider words than it was written in, which stalls Intel's cores. */
static inline void rt_producer_put_instant(struct rt_producer *producer,
                                           const struct rt_signature *sig, uint64_t ticks,
                                           uint64_t value)
{
    uint64_t position = producer->head++;
    struct rt_record *record = rt_producer_record(producer, position);
    record->sig = *sig;
    record->start_ticks = record->end_ticks = ticks;
    record->value = value;
    atomic_store_explicit(&producer->lane->head, position + 1, memory_order_release);
}

/* Returns the event's id, or 0 if it was not recorded (paused, or dropped). */
static inline uint64_t rt_producer_append(struct rt_producer *producer,
                                          const struct rt_record *record)
{
    if (__builtin_expect(producer->head >= producer->limit || rt_producer_paused(producer), 0))
        return rt_producer_append_slowly(producer, record);
    return rt_producer_put(producer, record);
}

#endif
