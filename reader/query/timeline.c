/* A lane's records are in order of their end, so any block may hold the next event to start. Blocks
 * wait in order of their earliest start, and join a heap when the merge reaches it. */
#include "reader/query/timeline.h"

#include <stdlib.h>
#include <string.h>

#define MIN_SLICE_BYTES 512

struct entry {
    int64_t start_ns;
    int64_t end_ns;
    uint64_t value;
    uint32_t row;
    uint32_t index; /* In the block. */
};

/* A block's selected events, in order. */
struct stream {
    const struct rt_process *process;
    const struct rt_block *block;
    int64_t earliest_ns;
    size_t order;        /* Among all blocks, by process, lane and position. */
    struct entry *slice; /* Followed by the rows that its entries use. */
    uint32_t slice_count;
    uint32_t at;
    uint32_t taken; /* In this slice and earlier ones. */
    uint32_t count;
};

struct heap_item {
    int64_t start_ns;
    size_t order;
    struct stream *stream;
};

struct rt_timeline {
    const struct rt_selection *selection;
    struct rt_decoding *decoding;
    struct rt_buffer streams; /* struct stream, by earliest start. */
    size_t joined;
    struct heap_item *heap;
    size_t heap_count;
    bool top_is_used; /* The top's event was handed out, and its row must last until the next. */
    size_t slice_bytes;
};

struct rt_sorting {
    struct entry sorted[RT_BLOCK_MAX_EVENTS];
    struct entry stragglers[RT_BLOCK_MAX_EVENTS];
    uint16_t slice_rows[RT_DECODED_MAX_ROWS]; /* 1 + where a row is in the slice, or 0. */
};

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    return a->start_ns != b->start_ns ? RT_COMPARE(a->start_ns, b->start_ns)
                                      : RT_COMPARE(a->index, b->index);
}

/* Sorts the decoded block's selected events. Nearly all are in order already, so only the
 * stragglers are sorted, and merged back. */
static uint32_t sort_block(struct rt_timeline *timeline, const struct stream *stream)
{
    const struct rt_decoded *events = RT_ITEMS(timeline->decoding->events, struct rt_decoded);
    const struct rt_row *rows = RT_ITEMS(timeline->decoding->rows, struct rt_row);
    const struct rt_clock_map clock = stream->process->clock;
    struct entry *sorted = timeline->decoding->sorting->sorted;
    struct entry *stragglers = timeline->decoding->sorting->stragglers;
    uint32_t count = 0;
    uint32_t late = 0;
    for (uint32_t i = stream->block->skip; i < stream->block->count; i++) {
        struct entry entry = {rt_clock_time(&clock, events[i].start_ticks),
                              rt_clock_time(&clock, events[i].end_ticks), events[i].value,
                              events[i].row, i};
        if (!rows[entry.row].selected ||
            !rt_selection_has_time(timeline->selection, entry.start_ns))
            continue;
        if (count && entry.start_ns < sorted[count - 1].start_ns)
            stragglers[late++] = entry;
        else
            sorted[count++] = entry;
    }
    qsort(stragglers, late, sizeof *stragglers, compare_entries);
    uint32_t total = count + late;
    for (uint32_t out = total; late;) {
        bool from_sorted = count && compare_entries(&sorted[count - 1], &stragglers[late - 1]) > 0;
        sorted[--out] = from_sorted ? sorted[--count] : stragglers[--late];
    }
    return total;
}

static struct rt_row *rows_of(const struct stream *stream)
{
    return (struct rt_row *)(stream->slice + stream->slice_count);
}

/* Replaces the stream's slice with the next, which is empty if no event is left. */
static bool load_slice(struct rt_timeline *timeline, struct stream *stream,
                       struct ringtrace_error *error)
{
    free(stream->slice);
    stream->slice = NULL;
    if (!rt_decoding_load_rows(timeline->decoding, timeline->selection, stream->process,
                               stream->block, error))
        return false;
    stream->count = sort_block(timeline, stream);
    const struct rt_buffer *rows = &timeline->decoding->rows;
    const struct entry *next = timeline->decoding->sorting->sorted + stream->taken;
    uint16_t *slice_rows = timeline->decoding->sorting->slice_rows;
    memset(slice_rows, 0, RT_COUNT(*rows, struct rt_row) * sizeof *slice_rows);

    uint32_t count = 0;
    uint16_t row_count = 0;
    size_t size = 0;
    for (; stream->taken + count < stream->count && size < timeline->slice_bytes; count++) {
        size += sizeof *next;
        if (!slice_rows[next[count].row]) {
            slice_rows[next[count].row] = ++row_count;
            size += sizeof(struct rt_row);
        }
    }
    stream->at = 0;
    stream->slice_count = count;
    stream->taken += count;
    if (!count)
        return true;
    if (!(stream->slice = malloc(size)))
        return rt_fail_memory(error);
    for (uint32_t i = 0; i < count; i++) {
        stream->slice[i] = next[i];
        stream->slice[i].row = slice_rows[next[i].row] - 1U;
    }
    for (size_t row = 0; row < RT_COUNT(*rows, struct rt_row); row++)
        if (slice_rows[row])
            rows_of(stream)[slice_rows[row] - 1] = RT_ITEMS(*rows, struct rt_row)[row];
    return true;
}

static bool precedes(struct heap_item a, struct heap_item b)
{
    return a.start_ns != b.start_ns ? a.start_ns < b.start_ns : a.order < b.order;
}

static struct heap_item item_of(struct stream *stream)
{
    return (struct heap_item){stream->slice[stream->at].start_ns, stream->order, stream};
}

static void push(struct rt_timeline *timeline, struct heap_item item)
{
    struct heap_item *heap = timeline->heap;
    size_t at = timeline->heap_count++;
    for (; at && precedes(item, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = item;
}

static void replace_top(struct rt_timeline *timeline, struct heap_item item)
{
    struct heap_item *heap = timeline->heap;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < timeline->heap_count; at = child) {
        child += child + 1 < timeline->heap_count && precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], item))
            break;
        heap[at] = heap[child];
    }
    heap[at] = item;
}

static bool advance_top(struct rt_timeline *timeline, struct ringtrace_error *error)
{
    struct stream *stream = timeline->heap[0].stream;
    if (++stream->at == stream->slice_count && stream->taken < stream->count &&
        !load_slice(timeline, stream, error))
        return false;
    if (stream->at < stream->slice_count) {
        replace_top(timeline, item_of(stream));
        return true;
    }
    free(stream->slice);
    stream->slice = NULL;
    timeline->heap_count--;
    replace_top(timeline, timeline->heap[timeline->heap_count]);
    return true;
}

static bool join_streams(struct rt_timeline *timeline, struct ringtrace_error *error)
{
    for (; timeline->joined < RT_COUNT(timeline->streams, struct stream); timeline->joined++) {
        struct stream *stream = &RT_ITEMS(timeline->streams, struct stream)[timeline->joined];
        if (timeline->heap_count && stream->earliest_ns > timeline->heap[0].start_ns)
            break;
        if (!load_slice(timeline, stream, error))
            return false;
        if (stream->slice)
            push(timeline, item_of(stream));
    }
    return true;
}

bool rt_timeline_next(struct rt_timeline *timeline, struct ringtrace_event *event,
                      struct ringtrace_error *error)
{
    if ((timeline->top_is_used && !advance_top(timeline, error)) || !join_streams(timeline, error))
        return false;
    const struct stream *stream = timeline->heap[0].stream;
    timeline->top_is_used = timeline->heap_count && stream->slice;
    event->subject = NULL;
    if (!timeline->top_is_used)
        return true;
    const struct entry *entry = &stream->slice[stream->at];
    rt_event_fill(event, &rows_of(stream)[entry->row], entry->start_ns, entry->end_ns,
                  entry->value);
    event->id = rt_event_id(stream->block->lane, stream->block->first + entry->index);
    event->thread = stream->block->lane;
    return true;
}

static int compare_streams(const void *a, const void *b)
{
    return RT_COMPARE(((const struct stream *)a)->earliest_ns,
                      ((const struct stream *)b)->earliest_ns);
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
            struct stream stream = {.process = process, .block = block};
            stream.order = RT_COUNT(timeline->streams, struct stream);
            stream.earliest_ns = rt_clock_time(&process->clock, block->min_ticks);
            int64_t end_ns = rt_clock_time(&process->clock, block->max_ticks);
            if (rt_selection_meets(timeline->selection, process, block) &&
                !(RT_PUSH(timeline->streams, stream) && RT_PUSH(*ends, end_ns)))
                return false;
        }
    }
    RT_SORT(timeline->streams, struct stream, compare_streams);
    RT_SORT(*ends, int64_t, compare_times);
    return true;
}

/* The most blocks that span any one moment, and at least 1. */
static size_t deepest_overlap(const struct rt_buffer *streams, const struct rt_buffer *ends)
{
    size_t deepest = 1;
    size_t started = 0;
    size_t ended = 0;
    RT_EACH (const struct stream, stream, *streams) {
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
    if (!decoding->sorting && !(decoding->sorting = malloc(sizeof *decoding->sorting)))
        return NULL;
    struct rt_timeline *timeline = calloc(1, sizeof *timeline);
    if (!timeline)
        return NULL;
    timeline->selection = selection;
    timeline->decoding = decoding;
    struct rt_buffer ends = {0};
    if (list_streams(timeline, &ends)) {
        size_t share = budget / deepest_overlap(&timeline->streams, &ends);
        timeline->slice_bytes = RT_MAX(share, MIN_SLICE_BYTES);
        timeline->heap = calloc(RT_COUNT(ends, int64_t) + 1, sizeof *timeline->heap);
    }
    free(ends.data);
    if (timeline->heap)
        return timeline;
    rt_timeline_close(timeline);
    return NULL;
}

void rt_timeline_close(struct rt_timeline *timeline)
{
    if (!timeline)
        return;
    RT_EACH (struct stream, stream, timeline->streams)
        free(stream->slice);
    free(timeline->streams.data);
    free(timeline->heap);
    free(timeline);
}
