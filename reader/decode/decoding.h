/* Blocks as totals, subjects and events, for one thread. */
#ifndef RT_DECODING_H
#define RT_DECODING_H

#include "formats/codec.h"
#include "reader/decode/selection.h"
#include "reader/store/blocks.h"

/* What the events of one signature share. */
struct rt_row {
    struct ringtrace_subject subject;
    uint64_t bytes;
    int64_t poll_ns; /* For folded polls, the time inside them; else -1. */
    bool selected;
    uint8_t way;     /* This and the memo are for whoever reads its events, and 0 at first. */
    uint16_t traits; /* Of its call. */
    uint32_t memo;
};

/* For the subject of an event. */
static inline struct rt_row *rt_row_of(const struct ringtrace_subject *subject)
{
    return (struct rt_row *)subject;
}

/* The arrays hold the block last decoded. */
struct rt_decoding {
    struct rt_loader loader;
    struct rt_decoder *decoder; /* NULL until events are needed. */
    struct rt_buffer totals;    /* struct rt_total */
    struct rt_buffer events;    /* struct rt_decoded */
    struct rt_buffer rows;      /* struct rt_row */
    struct rt_sorting *sorting; /* Room that the timelines on this decoding share. */
    /* May amend the events that rt_decoding_load_rows has decoded. May be NULL. */
    void (*on_rows)(struct rt_decoding *decoding, const struct rt_process *process,
                    const struct rt_block *block);
};

void rt_decoding_open(struct rt_decoding *decoding, const struct ringtrace_run *run);
void rt_decoding_close(struct rt_decoding *decoding);

/* Decodes the totals of an EVENTS or TALLY block and, if asked, the events of the former. Only then
 * are the totals' tags and sizes exact, and some totals may be empty. */
bool rt_decoding_load(struct rt_decoding *decoding, const struct rt_process *process,
                      const struct rt_block *block, bool with_events,
                      struct ringtrace_error *error);

/* Decodes the totals, events and rows of an EVENTS block. */
bool rt_decoding_load_rows(struct rt_decoding *decoding, const struct rt_selection *selection,
                           const struct rt_process *process, const struct rt_block *block,
                           struct ringtrace_error *error);

struct rt_row rt_row_make(const struct ringtrace_run *run, const struct rt_selection *selection,
                          const struct rt_process *process, const struct rt_signature *sig);

/* Fills all of an event but its id and thread. */
static inline void rt_event_fill(struct ringtrace_event *event, const struct rt_row *row,
                                 int64_t start_ns, int64_t end_ns, uint64_t value)
{
    event->subject = &row->subject;
    event->start_ns = start_ns;
    event->end_ns = end_ns;
    event->busy_ns = row->poll_ns < 0 ? end_ns - start_ns : row->poll_ns;
    event->bytes = row->bytes;
    event->value = value;
}

#endif
