/* The cursor, and its walk process by process. */
#include "reader/decode/stretch.h"
#include "reader/decode/timeline.h"
#include "reader/query/filter.h"

#include <stdlib.h>

struct ringtrace_cursor {
    struct ringtrace_event event;
    /* The decoded block, when going by process. */
    const struct rt_decoded *next;
    const struct rt_decoded *end;
    uint64_t next_id;
    struct rt_stretch stretch; /* Empty unless it lies in the window. */
    struct rt_clock_map clock;
    size_t process_index;
    size_t block_index; /* Of the one to decode next. */

    struct rt_selection selection;
    bool with_earlier;
    struct rt_decoding decoding;
    struct rt_timeline *timeline; /* When going by time. */
    struct ringtrace_error failure;
};

static bool start(struct ringtrace_cursor *cursor, const struct ringtrace_run *run,
                  const struct ringtrace_filter *filter, enum ringtrace_order order,
                  struct ringtrace_error *error)
{
    rt_decoding_open(&cursor->decoding, run);
    if ((unsigned)order > RINGTRACE_BY_PROCESS_WITH_EARLIER)
        return RT_FAIL(error, RINGTRACE_ERROR_ARGUMENT, "%d is no enum ringtrace_order", order);
    if (!rt_level_check(run, "this question", error) ||
        !rt_selection_open(run, filter, &cursor->selection, error) ||
        !rt_events_require_of(run, &cursor->selection, error))
        return false;
    cursor->with_earlier = order == RINGTRACE_BY_PROCESS_WITH_EARLIER;
    if (order != RINGTRACE_BY_TIME)
        return true;
    if (ringtrace_clocks_align(run, NULL, error) != RINGTRACE_OK)
        return false;
    cursor->timeline = rt_timeline_open(&cursor->selection, &cursor->decoding, RT_TIMELINE_BUDGET);
    return cursor->timeline || rt_fail_memory(error);
}

enum ringtrace_status ringtrace_cursor_open(const struct ringtrace_run *run,
                                            const struct ringtrace_filter *filter,
                                            enum ringtrace_order order,
                                            struct ringtrace_cursor **cursor,
                                            struct ringtrace_error *error)
{
    return RT_OPEN(cursor, start(*cursor, run, filter, order, error), ringtrace_cursor_close,
                   error);
}

void ringtrace_cursor_close(struct ringtrace_cursor *cursor)
{
    if (!cursor)
        return;
    rt_timeline_close(cursor->timeline);
    rt_decoding_close(&cursor->decoding);
    rt_selection_close(&cursor->selection);
    free(cursor);
}

/* Decodes the next block that may hold selected events; after the last, it leaves none. */
static bool load_next_block(struct ringtrace_cursor *cursor)
{
    const struct rt_buffer *processes = &cursor->selection.processes;
    while (cursor->process_index < RT_COUNT(*processes, struct rt_process *)) {
        const struct rt_process *process =
            RT_ITEMS(*processes, const struct rt_process *)[cursor->process_index];
        const struct rt_buffer *blocks = &process->blocks[RT_BLOCK_EVENTS];
        if (cursor->block_index == RT_COUNT(*blocks, struct rt_block)) {
            cursor->process_index++;
            cursor->block_index = 0;
            continue;
        }
        const struct rt_block *block = &RT_ITEMS(*blocks, struct rt_block)[cursor->block_index++];
        if (!rt_selection_meets(&cursor->selection, process, block))
            continue;
        if (!rt_decoding_load_rows(&cursor->decoding, &cursor->selection, process, block,
                                   &cursor->failure))
            return false;
        const struct rt_decoded *events = RT_ITEMS(cursor->decoding.events, struct rt_decoded);
        cursor->next = events + block->skip;
        cursor->end = events + block->count;
        cursor->next_id = rt_event_id(block->lane, block->first + block->skip);
        cursor->event.thread = block->lane;
        cursor->clock = *process->clock;
        cursor->stretch = rt_selection_holds(&cursor->selection, process, block)
                              ? rt_stretch_of(process->clock, block)
                              : (struct rt_stretch){0};
        break;
    }
    return true;
}

/* Steps to the decoded block's next selected event, if it has one. */
static inline bool step_in_block(struct ringtrace_cursor *cursor)
{
    while (cursor->next != cursor->end) {
        const struct rt_decoded *decoded = cursor->next++;
        const struct rt_row *row = &RT_ITEMS(cursor->decoding.rows, struct rt_row)[decoded->row];
        int64_t start_ns = rt_clock_time(&cursor->clock, decoded->start_ticks);
        cursor->event.id = cursor->next_id++;
        if (row->selected &&
            (rt_selection_has_time(&cursor->selection, start_ns) ||
             (cursor->with_earlier && start_ns < cursor->selection.from_ns &&
              rt_clock_time(&cursor->clock, decoded->end_ticks) > cursor->selection.from_ns))) {
            rt_event_fill(&cursor->event, row, start_ns,
                          rt_clock_time(&cursor->clock, decoded->end_ticks), decoded->value);
            return true;
        }
    }
    return false;
}

/* Leaves the subject NULL after the last event. */
static bool step_beyond_block(struct ringtrace_cursor *cursor)
{
    cursor->event.subject = NULL;
    do {
        if (!load_next_block(cursor))
            return false;
    } while (cursor->next != cursor->end && !step_in_block(cursor));
    return true;
}

__attribute__((noinline)) static enum ringtrace_status
step_carefully(struct ringtrace_cursor *cursor, const struct ringtrace_event **event,
               struct ringtrace_error *error)
{
    *event = &cursor->event;
    if (step_in_block(cursor))
        return RINGTRACE_OK;
    /* A failure lasts, so that a caller who misses it is not handed a trace with a hole. */
    if (cursor->failure.status == RINGTRACE_OK && step_beyond_block(cursor)) {
        *event = cursor->event.subject ? &cursor->event : NULL;
        return RINGTRACE_OK;
    }
    *event = NULL;
    *error = cursor->failure;
    return error->status;
}

__attribute__((noinline)) static enum ringtrace_status
turn_by_time(struct ringtrace_cursor *cursor, const struct ringtrace_event **event,
             struct ringtrace_error *error)
{
    if (cursor->failure.status != RINGTRACE_OK ||
        !rt_timeline_turn(cursor->timeline, &cursor->event, &cursor->failure))
        return step_carefully(cursor, event, error);
    *event = cursor->event.subject ? &cursor->event : NULL;
    return RINGTRACE_OK;
}

/* The usual step calls nothing and saves no register. */
enum ringtrace_status ringtrace_cursor_next(struct ringtrace_cursor *cursor,
                                            const struct ringtrace_event **event,
                                            struct ringtrace_error *error)
{
    if (cursor->timeline) {
        *event = &cursor->event;
        return rt_timeline_step(cursor->timeline, &cursor->event)
                   ? RINGTRACE_OK
                   : turn_by_time(cursor, event, error);
    }
    const struct rt_decoded *decoded = cursor->next;
    if (decoded == cursor->end)
        return step_carefully(cursor, event, error);
    const struct rt_row *row = &RT_ITEMS(cursor->decoding.rows, struct rt_row)[decoded->row];
    const struct rt_stretch *stretch = &cursor->stretch;
    if (!row->selected || !rt_stretch_covers(stretch, decoded->start_ticks) ||
        !rt_stretch_covers(stretch, decoded->end_ticks))
        return step_carefully(cursor, event, error);
    *event = &cursor->event;
    cursor->next++;
    cursor->event.id = cursor->next_id++;
    rt_event_fill(&cursor->event, row, rt_stretch_time(stretch, decoded->start_ticks),
                  rt_stretch_time(stretch, decoded->end_ticks), decoded->value);
    return RINGTRACE_OK;
}
