/* A lane's records are in order of their end, so any block may hold the next event to start. Blocks
 * wait in order of their earliest start, and join a heap when the merge reaches it. */
#include "reader/decode/timeline.h"

#include "reader/decode/stretch.h"

#include <stdlib.h>

/* Whatever the budget, no block is decoded more often: else time would grow with the square of the
 * number of ranks. */
#define MOST_SLICES 12
#define LEAST_SLICE_EVENTS 16
#define LEAST_BATCH_EVENTS 8
#define MOST_BATCH_EVENTS 64
/* Beyond its least, a batch takes only this part of a slice's bytes. */
#define BATCH_PART 64
/* Only this part of the budget goes to events that are not packed. */
#define PLAIN_PART 8

/* A block that may hold selected events. */
struct waiting {
    const struct rt_process *process;
    const struct rt_block *block;
    int64_t earliest_ns;
    size_t order; /* Among all blocks, by process, lane and position. */
};

/* A block's selected events, in order. Where memory allows they stay as they were decoded. Else
 * they are packed, a slice at a time, and unpacked in batches. */
struct stream {
    struct rt_lead lead; /* Its `next` is out of date while the stream leads. */
    struct rt_buffer events;
    struct rt_buffer rows;
    struct rt_slice slice;
    uint32_t taken; /* In this slice and earlier ones. */
    uint16_t batch_events;
    bool has_more;
    const struct waiting *source;
    struct rt_slice_event batch[];
};

struct heap_item {
    int64_t start_ns;
    size_t order;
    struct stream *stream;
};

struct rt_timeline {
    struct rt_lead lead;   /* First, for rt_timeline_next. It is that of the heap's top. */
    struct rt_buffer heap; /* struct heap_item */
    int64_t next_join_ns;  /* The earliest start of the blocks that wait; INT64_MAX if none do. */
    const struct rt_selection *selection;
    struct rt_decoding *decoding;
    struct rt_buffer waiting; /* struct waiting, by earliest start. */
    size_t joined;
    size_t slice_bytes;
};

struct rt_sorting {
    struct rt_slice_event stragglers[RT_BLOCK_MAX_EVENTS];
    struct rt_packing packing;
};

static int compare_entries(const void *left, const void *right)
{
    const struct rt_slice_event *a = left;
    const struct rt_slice_event *b = right;
    return a->start_ns != b->start_ns ? RT_COMPARE(a->start_ns, b->start_ns)
                                      : RT_COMPARE(a->index, b->index);
}

union both {
    struct rt_decoded decoded;
    struct rt_slice_event converted;
};
_Static_assert(sizeof(struct rt_slice_event) == sizeof(struct rt_decoded) &&
                   offsetof(struct rt_slice_event, value) == offsetof(struct rt_decoded, value) &&
                   offsetof(struct rt_slice_event, row) == offsetof(struct rt_decoded, row),
               "they differ only in their times, and the index");

/* Converts the events from `i` on where they are, as long as each lies on the line and starts no
 * earlier than the last. Returns where it stopped. */
__attribute__((noinline)) static uint32_t convert_run(const struct rt_stretch line,
                                                      union both *events, uint32_t i,
                                                      uint32_t count, int64_t last_ns)
{
    for (union both *event = events + i; i < count; i++, event++) {
        uint64_t start_ticks = event->decoded.start_ticks, end_ticks = event->decoded.end_ticks;
        if (!rt_stretch_covers(&line, start_ticks) || !rt_stretch_covers(&line, end_ticks))
            break;
        int64_t start_ns = rt_stretch_time(&line, start_ticks);
        if (start_ns < last_ns)
            break;
        event->converted.start_ns = last_ns = start_ns;
        event->converted.index = i;
        event->converted.end_ns = rt_stretch_time(&line, end_ticks);
    }
    return i;
}

/* Turns the decoded block into its selected events, sorted, in place. Nearly all are in order
 * already, so only the stragglers are sorted, and merged back. */
static uint32_t sort_block(struct rt_timeline *timeline, const struct waiting *source)
{
    const struct rt_block *block = source->block;
    const struct rt_row *rows = RT_ITEMS(timeline->decoding->rows, struct rt_row);
    const struct rt_clock_map *clock = source->process->clock;
    bool takes_all = rt_selection_holds(timeline->selection, source->process, block);
    RT_EACH (const struct rt_row, row, timeline->decoding->rows)
        takes_all &= row->selected;
    const struct rt_stretch line = takes_all ? rt_stretch_of(clock, block) : (struct rt_stretch){0};
    struct rt_slice_event *sorted = RT_ITEMS(timeline->decoding->events, struct rt_slice_event);
    struct rt_slice_event *stragglers = timeline->decoding->sorting->stragglers;
    struct rt_slice_event *end = sorted, *late = stragglers;
    for (uint32_t i = block->skip; i < block->count; i++) {
        if (line.length_ticks) {
            uint32_t stop = convert_run(line, (union both *)sorted, i, block->count,
                                        end > sorted ? end[-1].start_ns : INT64_MIN);
            if (end != sorted + i)
                memmove(end, sorted + i, (stop - i) * sizeof *end);
            end += stop - i;
            if ((i = stop) == block->count)
                break;
        }
        struct rt_decoded event;
        memcpy(&event, &sorted[i], sizeof event);
        const struct rt_slice_event entry = {rt_clock_time(clock, event.start_ticks),
                                             rt_clock_time(clock, event.end_ticks), event.value,
                                             event.row, i};
        if (!rows[entry.row].selected ||
            !rt_selection_has_time(timeline->selection, entry.start_ns))
            continue;
        if (end > sorted && entry.start_ns < end[-1].start_ns)
            *late++ = entry;
        else
            *end++ = entry;
    }
    size_t count = (size_t)(end - sorted), left = (size_t)(late - stragglers), total = count + left;
    for (size_t i = 1; i < left; i++) {
        if (stragglers[i].start_ns < stragglers[i - 1].start_ns) {
            qsort(stragglers, left, sizeof *stragglers, compare_entries);
            break;
        }
    }
    while (left) {
        const struct rt_slice_event *last = &stragglers[--left];
        size_t at = RT_BISECT(i, count, compare_entries(&sorted[i], last) > 0);
        memmove(sorted + at + left + 1, sorted + at, (count - at) * sizeof *sorted);
        sorted[at + left] = *last;
        count = at;
    }
    return (uint32_t)total;
}

static void swap_buffers(struct rt_buffer *a, struct rt_buffer *b)
{
    const struct rt_buffer old = *a;
    *a = *b;
    *b = old;
}

/* The slice's present event is the batch's first. */
static void unpack_batch(struct stream *stream)
{
    struct rt_slice slice = stream->slice;
    struct rt_slice_event *end = stream->batch;
    for (*end++ = slice.event; slice.left && end < stream->batch + stream->batch_events;
         *end++ = slice.event)
        rt_slice_step(&slice);
    stream->slice = slice;
    stream->lead.next = stream->batch;
    stream->lead.end = end;
}

/* Gives the stream its next events, unless none is left. */
static bool refill(struct rt_timeline *timeline, struct stream *stream,
                   struct ringtrace_error *error)
{
    if (stream->slice.left) {
        rt_slice_step(&stream->slice);
        unpack_batch(stream);
        return true;
    }
    rt_slice_close(&stream->slice);
    if (!stream->has_more)
        return true;
    struct rt_decoding *decoding = timeline->decoding;
    if (!rt_decoding_load_rows(decoding, timeline->selection, stream->source->process,
                               stream->source->block, error))
        return false;
    uint32_t count = sort_block(timeline, stream->source);
    const struct rt_slice_event *sorted = RT_ITEMS(decoding->events, struct rt_slice_event);
    stream->has_more = false;
    if (count <= stream->taken)
        return true;
    if (decoding->events.capacity + decoding->rows.capacity <= timeline->slice_bytes / PLAIN_PART) {
        swap_buffers(&stream->events, &decoding->events);
        swap_buffers(&stream->rows, &decoding->rows);
        stream->lead.next = sorted + stream->taken;
        stream->lead.end = sorted + count;
        stream->lead.rows = RT_ITEMS(stream->rows, struct rt_row);
        return true;
    }
    const struct rt_slice_source source = {.events = sorted + stream->taken,
                                           .rows = RT_ITEMS(decoding->rows, struct rt_row),
                                           .first_id = stream->lead.first_id,
                                           .count = count - stream->taken,
                                           .least =
                                               RT_MAX(count / MOST_SLICES + 1, LEAST_SLICE_EVENTS),
                                           .size = timeline->slice_bytes};
    if (!rt_slice_pack(&stream->slice, &source, &decoding->sorting->packing))
        return rt_fail_memory(error);
    stream->taken += stream->slice.left + 1;
    stream->has_more = stream->taken < count;
    stream->lead.rows = stream->slice.rows;
    unpack_batch(stream);
    return true;
}

/* The next block is decoded into its memory, which is still in the cache. */
static void close_stream(struct rt_decoding *decoding, struct stream *stream)
{
    if (!decoding->events.data) {
        swap_buffers(&stream->events, &decoding->events);
        swap_buffers(&stream->rows, &decoding->rows);
    }
    rt_slice_close(&stream->slice);
    free(stream->events.data);
    free(stream->rows.data);
    free(stream);
}

static bool precedes(struct heap_item a, struct heap_item b)
{
    return a.start_ns != b.start_ns ? a.start_ns < b.start_ns : a.order < b.order;
}

static bool push(struct rt_timeline *timeline, struct heap_item item)
{
    size_t at = RT_COUNT(timeline->heap, item);
    if (!RT_PUSH(timeline->heap, item))
        return false;
    struct heap_item *heap = RT_ITEMS(timeline->heap, struct heap_item);
    for (; at && precedes(item, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = item;
    return true;
}

static inline void replace_top(struct rt_timeline *timeline, struct heap_item item)
{
    struct heap_item *heap = RT_ITEMS(timeline->heap, struct heap_item);
    size_t count = RT_COUNT(timeline->heap, item);
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], item))
            break;
        heap[at] = heap[child];
    }
    heap[at] = item;
    /* Among thousands of streams, those that come next have long left the cache. */
    if (at && count > 2) {
        __builtin_prefetch(heap[0].stream->lead.next);
        __builtin_prefetch(heap[1].stream);
        __builtin_prefetch(heap[2].stream);
    }
}

/* The leading stream has given all that it had at hand. */
static bool refill_top(struct rt_timeline *timeline, struct ringtrace_error *error)
{
    struct heap_item *heap = RT_ITEMS(timeline->heap, struct heap_item);
    struct heap_item item = heap[0];
    const struct rt_lead *lead = &item.stream->lead;
    item.stream->lead.next = lead->end;
    if (!refill(timeline, item.stream, error))
        return false;
    if (lead->next != lead->end) {
        item.start_ns = lead->next->start_ns;
    } else {
        close_stream(timeline->decoding, item.stream);
        timeline->heap.size -= sizeof item;
        item = heap[RT_COUNT(timeline->heap, item)];
    }
    replace_top(timeline, item);
    return true;
}

static bool join_stream(struct rt_timeline *timeline, const struct waiting *source,
                        struct ringtrace_error *error)
{
    size_t batch = timeline->slice_bytes / BATCH_PART / sizeof(struct rt_slice_event);
    batch = RT_MAX(LEAST_BATCH_EVENTS, RT_MIN(batch, MOST_BATCH_EVENTS));
    struct stream *stream = calloc(1, sizeof *stream + batch * sizeof *stream->batch);
    if (!stream)
        return rt_fail_memory(error);
    stream->batch_events = (uint16_t)batch;
    stream->lead.first_id = rt_event_id(source->block->lane, source->block->first);
    stream->lead.lane = source->block->lane;
    stream->source = source;
    stream->has_more = true;
    bool done = refill(timeline, stream, error);
    if (done && stream->lead.next) {
        if (push(timeline, (struct heap_item){stream->lead.next->start_ns, source->order, stream}))
            return true;
        done = rt_fail_memory(error);
    }
    close_stream(timeline->decoding, stream);
    return done;
}

static bool is_due(const struct rt_timeline *timeline, int64_t ns)
{
    return !timeline->heap.size || ns <= RT_ITEMS(timeline->heap, struct heap_item)->start_ns;
}

static bool join_streams(struct rt_timeline *timeline, struct ringtrace_error *error)
{
    for (; timeline->joined < RT_COUNT(timeline->waiting, struct waiting); timeline->joined++) {
        const struct waiting *next = &RT_ITEMS(timeline->waiting, struct waiting)[timeline->joined];
        timeline->next_join_ns = next->earliest_ns;
        if (!is_due(timeline, next->earliest_ns))
            return true;
        if (!join_stream(timeline, next, error))
            return false;
    }
    timeline->next_join_ns = INT64_MAX;
    return true;
}

/* The top leads until another stream may come first. */
static inline void take_lead(struct rt_timeline *timeline, struct ringtrace_event *event)
{
    const struct heap_item *heap = RT_ITEMS(timeline->heap, struct heap_item);
    int64_t until_ns = timeline->next_join_ns;
    if (timeline->heap.size > sizeof *heap)
        until_ns = RT_MIN(until_ns, heap[1].start_ns);
    if (timeline->heap.size > 2 * sizeof *heap)
        until_ns = RT_MIN(until_ns, heap[2].start_ns);
    timeline->lead = heap->stream->lead;
    timeline->lead.until_ns = until_ns;
    rt_lead_take(&timeline->lead, event);
}

__attribute__((noinline)) static bool turn_slowly(struct rt_timeline *timeline,
                                                  struct ringtrace_event *event, bool is_empty,
                                                  struct ringtrace_error *error)
{
    timeline->lead = (struct rt_lead){0};
    event->subject = NULL;
    if ((is_empty && timeline->heap.size && !refill_top(timeline, error)) ||
        (is_due(timeline, timeline->next_join_ns) && !join_streams(timeline, error)))
        return false;
    if (timeline->heap.size)
        take_lead(timeline, event);
    return true;
}

bool rt_timeline_turn(struct rt_timeline *timeline, struct ringtrace_event *event,
                      struct ringtrace_error *error)
{
    const struct rt_slice_event *next = timeline->lead.next;
    if (next == timeline->lead.end)
        return turn_slowly(timeline, event, true, error);
    const struct heap_item *top = RT_ITEMS(timeline->heap, struct heap_item);
    top->stream->lead.next = next;
    replace_top(timeline, (struct heap_item){next->start_ns, top->order, top->stream});
    if (timeline->next_join_ns <= top->start_ns)
        return turn_slowly(timeline, event, false, error);
    take_lead(timeline, event);
    return true;
}

static int compare_streams(const void *a, const void *b)
{
    return RT_COMPARE(((const struct waiting *)a)->earliest_ns,
                      ((const struct waiting *)b)->earliest_ns);
}

static int compare_times(const void *a, const void *b)
{
    return RT_COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* Lists the blocks that may hold selected events, and when each of them ends. */
static bool list_streams(struct rt_timeline *timeline, struct rt_buffer *ends)
{
    RT_EACH (const struct rt_process *, each, timeline->selection->processes) {
        const struct rt_process *process = *each;
        RT_EACH (const struct rt_block, block, process->blocks[RT_BLOCK_EVENTS]) {
            struct waiting stream = {.process = process, .block = block};
            stream.order = RT_COUNT(timeline->waiting, struct waiting);
            stream.earliest_ns = rt_clock_time(process->clock, block->min_ticks);
            int64_t end_ns = rt_clock_time(process->clock, block->max_ticks);
            if (rt_selection_meets(timeline->selection, process, block) &&
                !(RT_PUSH(timeline->waiting, stream) && RT_PUSH(*ends, end_ns)))
                return false;
        }
    }
    rt_buffer_trim(&timeline->waiting);
    RT_SORT(timeline->waiting, struct waiting, compare_streams);
    RT_SORT(*ends, int64_t, compare_times);
    return true;
}

/* The most blocks that span any one moment, and at least 1. */
static size_t deepest_overlap(const struct rt_buffer *streams, const struct rt_buffer *ends)
{
    size_t deepest = 1;
    size_t started = 0;
    size_t ended = 0;
    RT_EACH (const struct waiting, stream, *streams) {
        while (ended < started && RT_ITEMS(*ends, int64_t)[ended] < stream->earliest_ns)
            ended++;
        started++;
        deepest = RT_MAX(deepest, started - ended);
    }
    return deepest;
}

struct rt_timeline *rt_timeline_open(const struct rt_selection *selection,
                                     struct rt_decoding *decoding, size_t budget)
{
    if (!decoding->sorting && !(decoding->sorting = calloc(1, sizeof *decoding->sorting)))
        return NULL;
    struct rt_timeline *timeline = calloc(1, sizeof *timeline);
    if (!timeline)
        return NULL;
    timeline->selection = selection;
    timeline->decoding = decoding;
    struct rt_buffer ends = {0};
    timeline->next_join_ns = INT64_MIN;
    bool listed = list_streams(timeline, &ends);
    if (listed)
        timeline->slice_bytes = budget / deepest_overlap(&timeline->waiting, &ends);
    free(ends.data);
    if (listed)
        return timeline;
    rt_timeline_close(timeline);
    return NULL;
}

void rt_timeline_close(struct rt_timeline *timeline)
{
    if (!timeline)
        return;
    RT_EACH (struct heap_item, item, timeline->heap)
        close_stream(timeline->decoding, item->stream);
    free(timeline->waiting.data);
    free(timeline->heap.data);
    free(timeline);
}
