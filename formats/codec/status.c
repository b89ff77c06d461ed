/* Copies what a ring says of the present moment, while its threads may be changing it. */
#include "formats/codec.h"

#include <string.h>

#define ATTEMPTS 4

/* These reads race with the producers by design; a copy counts only if a second one agrees. */
__attribute__((no_sanitize("thread"), noinline)) static bool
copy_steadily(void *to, const void *from, size_t size)
{
    const volatile uint64_t *source = from;
    char *copy = to;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        bool same = attempt > 0;
        for (size_t i = 0; i < size / sizeof *source; i++) {
            uint64_t word = source[i];
            same = same && memcmp(copy + i * sizeof word, &word, sizeof word) == 0;
            memcpy(copy + i * sizeof word, &word, sizeof word);
        }
        if (same)
            return true;
    }
    return false;
}

/* This races only with a producer that runs a whole lap meanwhile. */
__attribute__((no_sanitize("thread"), noinline)) static uint64_t
end_of(const struct rt_ring *ring, const struct rt_lane *lane, uint64_t position)
{
    return rt_lane_event(ring, lane, position).end_ticks;
}

static struct rt_lane_status capture_lane(const struct rt_ring *ring, const struct rt_lane *lane,
                                          struct rt_fold folds[RT_FOLDS])
{
    struct rt_lane_status status = {
        .head = lane->head,
        .dropped = lane->dropped,
        .stalls = lane->stalls,
        .stall_ticks = lane->stall_ticks,
        .use = lane->use,
        .tid = lane->tid,
    };
    /* A call that never holds still is no call to report. */
    if (!copy_steadily(&status.current, &lane->current, sizeof status.current))
        status.current.sig.kind = 0;
    /* Between calls the rest still describes the latest, and the last record says since when. */
    if (!status.current.sig.kind && status.head)
        status.current.end_ticks = end_of(ring, lane, status.head - 1);

    uint32_t count = lane->fold_count;
    if (count <= RT_FOLDS && lane->fold_position == status.head) {
        /* Their sums may keep rising; any recent value of each will do. */
        copy_steadily(folds, lane->folds, count * sizeof *folds);
        if (lane->head == status.head)
            status.fold_count = count;
    }
    return status;
}

static bool capture_requests(const struct rt_ring *ring, struct rt_buffer *out, uint32_t *count)
{
    const struct rt_record *slots = rt_ring_at(ring, ring->requests_offset);
    uint32_t capacity = __atomic_load_n(&ring->request_capacity, __ATOMIC_ACQUIRE);
    for (uint32_t i = 0; i < capacity; i++) {
        struct rt_record request;
        copy_steadily(&request, &slots[i], sizeof(uint64_t));
        if (!request.sig.kind || !copy_steadily(&request, &slots[i], sizeof request) ||
            !request.sig.kind)
            continue;
        if (!rt_buffer_append(out, &request, sizeof request))
            return false;
        ++*count;
    }
    return true;
}

bool rt_status_capture(const struct rt_ring *ring, uint64_t realtime_ns, struct rt_buffer *out)
{
    struct rt_status status = {
        .realtime_ns = realtime_ns,
        .definitions_size = ring->definitions_head,
        .ended = ring->ended,
        .gap_causes = ring->gap_causes,
        .write_errno = ring->write_errno,
        .region = ring->region,
        .paused = ring->paused,
        .lane_count = ring->lanes_used,
    };
    copy_steadily(&status.running, &ring->running, sizeof status.running);

    size_t start = out->size;
    size_t fixed_size = sizeof status + status.lane_count * sizeof(struct rt_lane_status);
    bool done = rt_buffer_reserve(out, fixed_size);
    out->size += fixed_size;
    for (uint32_t i = 0; done && i < status.lane_count; i++) {
        struct rt_fold folds[RT_FOLDS];
        struct rt_lane_status lane = capture_lane(ring, rt_ring_lane(ring, i), folds);
        memcpy(out->data + start + sizeof status + i * sizeof lane, &lane, sizeof lane);
        status.fold_count += lane.fold_count;
        done = rt_buffer_append(out, folds, lane.fold_count * sizeof *folds);
    }
    done = done && capture_requests(ring, out, &status.request_count);
    if (done)
        memcpy(out->data + start, &status, sizeof status);
    else
        out->size = start;
    return done;
}
