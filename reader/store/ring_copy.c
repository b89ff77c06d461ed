/* Copies a ring. It is read with pread and never mapped: one that is cut short, or a hole in one on
 * a full tmpfs, would end a mapping reader with SIGBUS. */
#include "formats/codec.h"
#include "formats/running.h"
#include "reader/store/rings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

/* How often to try for a steady copy of something that a live process replaces as a whole. */
#define ATTEMPTS 100
#define MAX_REQUESTS (1U << 19)
#define MAX_LANE_RECORDS (1U << 24) /* As many as the largest `lane_size` holds. */

struct copier {
    int fd;
    uint64_t size;
    uint64_t unclaimed; /* Bytes of the file that no lane has claimed for its records. */
    bool out_of_memory;
    struct rt_ring *image;        /* The header, lanes and requests, laid out by this reader. */
    uint64_t last_records_offset; /* In the image: one record for each lane. */
    uint64_t no_repeat_offset;    /* Likewise: an empty one, which the lanes share. */
    struct rt_ring_copy *copy;
};

static bool fits(const struct copier *copier, uint64_t offset, uint64_t size)
{
    return offset <= copier->size && size <= copier->size - offset;
}

static bool fetch(const struct copier *copier, uint64_t offset, void *out, size_t size)
{
    bool done =
        fits(copier, offset, size) && rt_file_read(copier->fd, offset, out, size) == (ssize_t)size;
    /* Keeps this read before the next, as the writer's release stores require. */
    atomic_thread_fence(memory_order_acquire);
    return done;
}

static bool fetch_more(struct copier *copier, uint64_t offset, size_t size, struct rt_buffer *out)
{
    if (!fits(copier, offset, size))
        return false;
    copier->out_of_memory |= !rt_buffer_reserve(out, size);
    if (copier->out_of_memory || !fetch(copier, offset, out->data + out->size, size))
        return false;
    out->size += size;
    return true;
}

/* A circular queue whose writer reuses only what is below the tail. */
struct queue {
    uint64_t offset;
    uint64_t capacity;
    size_t item_size;
    uint64_t head;
    uint64_t tail_offset;
};

static bool is_sound(const struct copier *copier, struct queue queue)
{
    return queue.capacity && !(queue.capacity & (queue.capacity - 1)) && !(queue.head >> 47) &&
           fits(copier, queue.offset, queue.capacity * queue.item_size);
}

/* Raises `first` to the tail as it is now, but not past the head. */
static bool follow_tail(const struct copier *copier, struct queue queue, uint64_t *first)
{
    uint64_t tail;
    if (!fetch(copier, queue.tail_offset, &tail, sizeof tail) ||
        (tail > queue.head && !copier->copy->locked))
        return false;
    *first = RT_MAX(*first, RT_MIN(tail, queue.head));
    return true;
}

static bool fetch_items(struct copier *copier, struct queue queue, uint64_t from,
                        struct rt_buffer *out)
{
    uint64_t count = queue.head - from;
    uint64_t slot = from % queue.capacity;
    uint64_t straight = RT_MIN(count, queue.capacity - slot);
    return count <= queue.capacity &&
           fetch_more(copier, queue.offset + slot * queue.item_size, straight * queue.item_size,
                      out) &&
           fetch_more(copier, queue.offset, (count - straight) * queue.item_size, out);
}

static void drop_front(struct rt_buffer *buffer, size_t size)
{
    buffer->size -= size;
    memmove(buffer->data, buffer->data + size, buffer->size);
}

/* Copies the bytes from the tail to `head`, less those that were overtaken meanwhile. */
static bool fetch_stream(struct copier *copier, struct queue queue, uint64_t *first,
                         struct rt_buffer *out)
{
    if (!is_sound(copier, queue) || !follow_tail(copier, queue, first))
        return false;
    uint64_t from = *first;
    if (!fetch_items(copier, queue, from, out) || !follow_tail(copier, queue, first))
        return false;
    drop_front(out, *first - from);
    return true;
}

/* Likewise for a lane's events, as records. `last` gets the newest, saved or not. */
static bool fetch_events(struct copier *copier, struct queue queue, uint64_t repeats_offset,
                         struct rt_lane_copy *copy, struct rt_record *last)
{
    struct queue beside = queue;
    beside.offset = repeats_offset;
    beside.item_size = sizeof(struct rt_repeat);
    if (!is_sound(copier, queue) || !is_sound(copier, beside) ||
        !follow_tail(copier, queue, &copy->first))
        return false;
    uint64_t from = RT_MIN(copy->first, queue.head - 1);
    from -= repeats_offset ? from % rt_segment_length((uint32_t)queue.capacity) : 0;
    struct rt_buffer repeats = {0};
    bool done = fetch_items(copier, queue, from, &copy->records) &&
                (!repeats_offset || fetch_items(copier, beside, from, &repeats)) &&
                follow_tail(copier, queue, &copy->first);
    if (done) {
        struct rt_record *records = RT_ITEMS(copy->records, struct rt_record);
        const struct rt_slots slots = {records, RT_ITEMS(repeats, struct rt_repeat)};
        for (size_t slot = 0; slot < RT_COUNT(repeats, struct rt_repeat); slot++)
            records[slot] = rt_slots_event(slots, slot);
        *last = records[queue.head - 1 - from];
        drop_front(&copy->records, (copy->first - from) * sizeof *records);
    }
    free(repeats.data);
    return done;
}

/* Keeps of a lane's current call and folds only what two reads agree on. */
static bool fetch_lane_header(const struct copier *copier, uint64_t offset, struct rt_lane *lane)
{
    struct rt_lane again;
    if (!fetch(copier, offset, lane, sizeof *lane) || !fetch(copier, offset, &again, sizeof again))
        return false;
    if (memcmp(&lane->current.sig, &again.current.sig, offsetof(struct rt_signature, comm)) != 0 ||
        lane->current.start_ticks != again.current.start_ticks || lane->head != again.head)
        lane->current.sig.kind = 0;
    if (lane->head != again.head)
        lane->fold_count = 0;
    lane->capacity = again.capacity; /* It may have been lowered for that head. */
    if (again.head < lane->head)
        lane->head = again.head;
    return lane->fold_count <= RT_FOLDS;
}

static void add_to_running(struct rt_running_totals *running, const struct rt_record *record)
{
    bool polls = record->sig.kind == RINGTRACE_POLLS;
    const struct rt_total total = {
        .sig = record->sig,
        .count = polls ? record->value : 1,
        .bytes = record->sig.bytes,
        .ticks = polls ? record->sig.poll_ticks : record->end_ticks - record->start_ticks,
    };
    rt_running_add(running, &total);
}

/* Leaves the image's lane with room for its last record alone, which is all that a status needs. */
static struct rt_record *keep_last_record(const struct copier *copier, struct rt_lane *lane,
                                          unsigned number)
{
    lane->capacity = 1;
    lane->records_offset = copier->last_records_offset + number * sizeof(struct rt_record);
    lane->repeats_offset = copier->no_repeat_offset;
    return memset(rt_ring_at(copier->image, lane->records_offset), 0, sizeof(struct rt_record));
}

static bool fetch_lane(struct copier *copier, const struct rt_ring *header, unsigned number)
{
    uint64_t offset = header->lanes_offset + number * sizeof(struct rt_lane);
    struct rt_lane *lane = rt_ring_lane(copier->image, number);
    if (!fetch_lane_header(copier, offset, lane))
        return false;
    struct queue queue = {lane->records_offset, lane->capacity, sizeof(struct rt_record),
                          lane->head, offset + offsetof(struct rt_lane, tail)};
    uint64_t repeats_offset = lane->repeats_offset;
    struct rt_record *last = keep_last_record(copier, lane, number);
    struct rt_lane_copy copy = {0};
    bool done = queue.capacity <= MAX_LANE_RECORDS &&
                queue.capacity * queue.item_size <= copier->unclaimed &&
                (!queue.head || fetch_events(copier, queue, repeats_offset, &copy, last));
    copier->unclaimed -= queue.capacity * queue.item_size;
    uint64_t position = copy.first;
    RT_EACH (const struct rt_record, record, copy.records) {
        done = done && record->sig.kind;
        if (position++ >= lane->summed)
            add_to_running(&copier->image->running, record);
    }
    copier->out_of_memory |= done && !RT_PUSH(copier->copy->lanes, copy);
    if (done && !copier->out_of_memory)
        return true;
    free(copy.records.data);
    return false;
}

static bool fetch_tally_copy(struct copier *copier, const struct rt_ring *header, uint64_t offset)
{
    struct rt_buffer *out = &copier->copy->tally;
    struct rt_tally_header tally;
    out->size = 0;
    if (!fetch(copier, offset, &tally, sizeof tally) || tally.span_count > header->lane_count ||
        tally.total_count > RT_MIN(header->tally_capacity, RT_TALLY_MAX_TOTALS))
        return false;
    uint64_t totals_offset = offset + sizeof tally + header->lane_count * sizeof(struct rt_span);
    if (!tally.total_count)
        return true;
    copier->out_of_memory |= !RT_PUSH(*out, tally);
    return fetch_more(copier, offset + sizeof tally, tally.span_count * sizeof(struct rt_span),
                      out) &&
           fetch_more(copier, totals_offset, tally.total_count * sizeof(struct rt_total), out);
}

static bool fetch_tally(struct copier *copier, const struct rt_ring *header)
{
    const uint64_t generation_offset = offsetof(struct rt_ring, tally_generation);
    if (!header->tally_capacity)
        return true;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        uint64_t before;
        uint64_t after;
        if (!fetch(copier, generation_offset, &before, sizeof before))
            return false;
        bool done = fetch_tally_copy(copier, header, header->tally_offset[before % 2]);
        if (!fetch(copier, generation_offset, &after, sizeof after))
            return false;
        if (before == after)
            return done;
    }
    return false;
}

/* Comes after the records, so that the definitions include all that those refer to. */
static bool fetch_definitions_and_pair(struct copier *copier, const struct rt_ring *header)
{
    struct rt_ring_copy *copy = copier->copy;
    struct rt_ring now;
    uint64_t generation;
    int attempt = 0;
    do {
        if (attempt++ == ATTEMPTS || !fetch(copier, 0, &now, offsetof(struct rt_ring, run)) ||
            !fetch(copier, offsetof(struct rt_ring, pair_generation), &generation,
                   sizeof generation))
            return false;
    } while (generation != now.pair_generation);
    copy->last_pair = now.pairs[generation % 2];
    copier->image->definitions_head = now.definitions_head;
    struct queue queue = {header->definitions_offset, header->definitions_capacity, 1,
                          now.definitions_head, offsetof(struct rt_ring, definitions_tail)};
    return queue.capacity <= RT_SECTION_MAX &&
           fetch_stream(copier, queue, &copy->definitions_first, &copy->definitions);
}

static bool fetch_ring(struct copier *copier, const struct rt_ring *header)
{
    uint32_t lanes = header->lanes_used;
    size_t requests_size = header->request_capacity * sizeof(struct rt_record);
    if (header->lane_count > RT_MAX_LANES || lanes > header->lane_count ||
        header->request_capacity > MAX_REQUESTS ||
        !fits(copier, header->requests_offset, requests_size))
        return false;
    copier->last_records_offset = sizeof *header + lanes * sizeof(struct rt_lane);
    copier->no_repeat_offset = copier->last_records_offset + lanes * sizeof(struct rt_record);
    size_t requests_offset = copier->no_repeat_offset + sizeof(struct rt_record);
    struct rt_ring *image =
        aligned_alloc(_Alignof(struct rt_ring), requests_offset + requests_size);
    copier->image = image;
    copier->out_of_memory = !image;
    if (!image)
        return false;
    memcpy(image, header, sizeof *header);
    memset(rt_ring_at(image, copier->no_repeat_offset), 0, sizeof(struct rt_repeat));
    image->lanes_offset = sizeof *header;
    image->requests_offset = requests_offset;

    for (unsigned lane = 0; lane < lanes; lane++)
        if (!fetch_lane(copier, header, lane))
            return false;
    /* The tally comes after the tails, so that it includes all that they have passed. */
    if (!fetch(copier, header->requests_offset, rt_ring_at(image, requests_offset),
               requests_size) ||
        !fetch_definitions_and_pair(copier, header) || !fetch_tally(copier, header))
        return false;
    copier->out_of_memory = !rt_status_capture(image, 0, &copier->copy->status);
    return !copier->out_of_memory;
}

/* Carries the process's clock on from its last pair. */
static uint64_t ticks_now(struct rt_clock_pair first, struct rt_clock_pair last)
{
    uint64_t now_ns = rt_now_ns(CLOCK_MONOTONIC);
    if (last.monotonic_ns <= first.monotonic_ns || last.ticks <= first.ticks ||
        now_ns <= last.monotonic_ns)
        return last.ticks;
    double ahead = (double)(now_ns - last.monotonic_ns) * (double)(last.ticks - first.ticks) /
                   (double)(last.monotonic_ns - first.monotonic_ns);
    return ahead < 0x1p62 ? last.ticks + (uint64_t)ahead : last.ticks;
}

struct rt_ring_copy *rt_ring_copy_open(const struct rt_ring_file *ring)
{
    struct rt_ring_copy *copy = calloc(1, sizeof *copy);
    if (!copy)
        return NULL;
    int fd = ring->fd;
    memcpy(copy->stem, ring->header.stem, sizeof copy->stem);
    copy->locked = rt_ring_is_locked(fd);

    /* The header is read again: a process that has died since then may have gone further. */
    struct stat status;
    struct rt_ring now;
    struct copier copier = {.fd = fd, .copy = copy};
    if (fstat(fd, &status) == 0)
        copier.size = copier.unclaimed = (uint64_t)status.st_size;
    copy->damaged = !rt_ring_read_header(fd, &now) || !fetch_ring(&copier, &now);
    if (copy->locked && !copy->damaged)
        copy->copied_ticks = ticks_now(now.first_pair, copy->last_pair);
    free(copier.image);
    if (!copier.out_of_memory)
        return copy;
    rt_ring_copy_close(copy);
    return NULL;
}

void rt_ring_copy_close(struct rt_ring_copy *copy)
{
    if (!copy)
        return;
    RT_EACH (struct rt_lane_copy, lane, copy->lanes)
        free(lane->records.data);
    free(copy->lanes.data);
    free(copy->status.data);
    free(copy->definitions.data);
    free(copy->tally.data);
    free(copy);
}
