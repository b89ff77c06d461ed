/* The ring file: one per process, in node-local memory, readable by an outsider at any moment.
 *
 * It is named ringtrace-<uid>-<process id in 16 hex digits>.ring. Its process holds an fcntl write
 * lock on byte 0 for as long as it lives. Offsets are from the start of the file. The file is
 * sparse: a lane's records are reserved as its head first nears them. Where that fails, its
 * `capacity` is lowered before the head gets there. */
#ifndef RT_RING_H
#define RT_RING_H

#include "formats/clock_pair.h"
#include "formats/repeats.h"

#include <stdatomic.h>

#define RT_RING_MAGIC UINT64_C(0x0a474e4952545289) /* \x89RTRING\n */
#define RT_RING_VERSION 2
#define RT_RING_PREFIX "ringtrace-"
#define RT_RING_SUFFIX ".ring"

#define RT_MAX_LANES 1024
#define RT_FOLDS 8

/* An open run of unsuccessful polls. `first` is the first poll, with its comm, peer and tag. */
struct rt_fold {
    struct rt_record first;
    uint64_t count;
    uint64_t ticks;
    uint64_t min_ticks;
    uint64_t max_ticks;
    uint64_t last_end_ticks;
};

enum rt_lane_use {
    RT_LANE_FREE,
    RT_LANE_THREAD,
    RT_LANE_SHARED /* By the threads that found no free lane, under a lock; has no current call. */
};

/* The event at position p is in slot p % capacity. Positions tail..head are not yet saved. */
struct rt_lane {
    /* Written by the producer. */
    _Alignas(64) _Atomic uint64_t head;
    /* The folds count only while this equals `head`: the store that publishes them as records
     * also retires them, so a kill never leaves them counted twice. */
    _Atomic uint64_t fold_position;
    _Atomic uint32_t fold_count;
    _Atomic uint32_t use;
    _Atomic uint64_t dropped; /* Events that never got a position. */
    _Atomic uint64_t stalls;  /* How often, and how long, the producer waited for room. */
    _Atomic uint64_t stall_ticks;
    /* The call in progress, if sig.kind is not 0. A copy is whole if a second copy equals it. */
    _Alignas(64) struct rt_record current;
    struct rt_fold folds[RT_FOLDS];

    /* Written under the recorder's lock. */
    _Alignas(64) _Atomic uint64_t tail;
    uint64_t records_offset;
    uint32_t capacity; /* A power of two. */
    _Atomic int32_t tid;
    /* Never below the tail. The records between the two are in a tally already, and are still held
     * because the run may end with them. */
    _Atomic uint64_t summed;
    uint64_t repeats_offset; /* 0 if every event is a record, as in version 1. */
};

/* Positions from..to of one lane; empty when they are equal. */
struct rt_span {
    uint64_t from;
    uint64_t to;
};

/* Totals of events that are not kept one by one. The ring holds two copies, each this header,
 * `lane_count` spans and `tally_capacity` totals; copy `tally_generation % 2` is the valid one.
 * Once a tally is in the trace file for good, an empty one with the next epoch replaces it. */
struct rt_tally_header {
    uint64_t epoch;
    uint64_t generation; /* Of two versions of an epoch, the higher one includes the other. */
    uint32_t span_count;
    uint32_t total_count;
};

/* Sums over every position below the lanes' `summed`, for watching a run. */
struct rt_running_totals {
    uint64_t calls;
    uint64_t mpi_ticks;
    uint64_t p2p_messages;
    uint64_t p2p_bytes;
};

/* Why events are, or were, kept as totals only although the level is `trace`. */
enum rt_gap_cause {
    RT_GAP_MAX_SIZE = 1,
    RT_GAP_STALL = 2,
    RT_GAP_WRITE_ERROR = 4,
    RT_GAP_OVERWRITE = 8,
    RT_GAP_DISK_SPACE = 32, /* The trace left the rest of the disk to others. */

    /* At any level, what there was no room for. */
    RT_GAP_DEFINITIONS = 16, /* Some of them. */
    RT_GAP_SNAPSHOTS = 64,   /* Some of those that belong with this status. */
    /* Some totals were summed without this part of their signatures. */
    RT_GAP_PHASES = 128,
    RT_GAP_REGIONS = 256,
    RT_GAP_SITES = 512,
    RT_GAP_SCOPES = 1024,
    RT_GAP_COMMS = 2048,
    RT_GAP_PEERS = 4096
};

struct rt_ring {
    _Atomic uint64_t magic; /* Stored last, with release. */
    uint32_t version;
    uint32_t lane_count;
    uint64_t size;
    uint64_t process; /* Names the process in every block. */
    int32_t pid;
    uint32_t definitions_capacity; /* In bytes, a power of two. */
    uint32_t request_capacity;     /* It rises as slots come into use. */
    uint32_t tally_capacity;
    uint64_t lanes_offset;
    uint64_t definitions_offset; /* Byte p of the stream is at p % definitions_capacity. */
    /* Pending requests: each slot whose sig.kind is not 0 is the event that began one. Its
     * `end_ticks` is 0, or of what last waited for it or tested it: call << 16 | 1 + lane. */
    uint64_t requests_offset;
    uint64_t tally_offset[2];
    struct rt_clock_pair first_pair;

    /* Read by every call. */
    _Alignas(64) union {
        struct {
            _Atomic int32_t region;
            _Atomic uint16_t phase;
            _Atomic uint16_t
                paused; /* While not 0, events are not recorded. The owner may set it. */
        };
        _Atomic uint64_t place; /* All three, to read at once. */
    };

    _Alignas(64) _Atomic uint32_t lanes_used;
    _Atomic uint32_t gap_causes;
    _Atomic int32_t write_errno;
    _Atomic uint32_t ended; /* The process reached its exit handlers. */
    _Atomic uint64_t definitions_head;
    _Atomic uint64_t definitions_tail;
    _Atomic uint64_t tally_generation;
    _Atomic uint64_t pair_generation; /* The newest pair is pairs[pair_generation % 2]. */
    struct rt_clock_pair pairs[2];
    struct rt_running_totals running;

    /* Terminated strings. The trace file is <output>/<run>/<stem>.rt. */
    char run[64];
    char host[72];
    char stem[120];
    char output[4096];
};

static inline void *rt_ring_at(const struct rt_ring *ring, uint64_t offset)
{
    return (char *)ring + offset;
}

static inline struct rt_lane *rt_ring_lane(const struct rt_ring *ring, unsigned lane)
{
    return (struct rt_lane *)rt_ring_at(ring, ring->lanes_offset) + lane;
}

static inline int32_t rt_place_region(uint64_t place)
{
    return (int32_t)(uint32_t)place;
}

static inline uint16_t rt_place_phase(uint64_t place)
{
    return (uint16_t)(place >> 32);
}

/* The lane must have repeats. */
static inline struct rt_slots rt_lane_slots(const struct rt_ring *ring, const struct rt_lane *lane)
{
    return (struct rt_slots){rt_ring_at(ring, lane->records_offset),
                             rt_ring_at(ring, lane->repeats_offset)};
}

__attribute__((always_inline)) static inline struct rt_record
rt_lane_event(const struct rt_ring *ring, const struct rt_lane *lane, uint64_t position)
{
    return rt_slots_event(rt_lane_slots(ring, lane), position & (lane->capacity - 1));
}

/* The record that a fold becomes: a lone poll stays an ordinary call. */
static inline struct rt_record rt_fold_record(const struct rt_fold *fold)
{
    struct rt_record record = fold->first;
    if (fold->count > 1) {
        record.sig.kind = RINGTRACE_POLLS;
        record.sig.flags |= RT_HAS_VALUE;
        record.sig.poll_min_ticks =
            fold->min_ticks > UINT32_MAX ? UINT32_MAX : (uint32_t)fold->min_ticks;
        record.sig.poll_max_ticks = fold->max_ticks;
        record.sig.poll_ticks = fold->ticks;
        record.end_ticks = fold->last_end_ticks;
        record.value = fold->count;
    }
    return record;
}

#endif
