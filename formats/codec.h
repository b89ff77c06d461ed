/* Records to block sections and back. Nothing here is shared between threads. Decoders accept any
 * bytes, and return false for those that no encoder wrote. */
#ifndef RT_CODEC_H
#define RT_CODEC_H

#include "formats/block.h"
#include "formats/repeats.h"

/* Gathers consecutive records of one lane into a block. */
struct rt_encoder;

/* NULL without memory. */
struct rt_encoder *rt_encoder_open(void);
void rt_encoder_close(struct rt_encoder *encoder);

/* Starts an empty block. With `totals_only`, rt_encoder_finish may not be called for it. */
void rt_encoder_begin(struct rt_encoder *encoder, unsigned shift, bool totals_only);

/* Returns how many of the records it took: fewer than `count` when the block is full. */
size_t rt_encoder_add(struct rt_encoder *encoder, const struct rt_record *records, size_t count);

/* The same, for the slots `from` to `to` of one segment. */
size_t rt_encoder_add_slots(struct rt_encoder *encoder, struct rt_slots slots, size_t from,
                            size_t to);

/* The block's totals, in ticks. Valid until the next begin; no add may follow. */
const struct rt_total *rt_encoder_totals(struct rt_encoder *encoder, size_t *count);

/* True if each total's signature is that of all its events, in tag and size too. */
bool rt_encoder_has_exact_totals(const struct rt_encoder *encoder);

/* Appends the EVENTS block to `out`. The caller sets process, lane, first and pair in `header`. */
bool rt_encoder_finish(struct rt_encoder *encoder, struct rt_block_header header,
                       struct rt_buffer *out);

/* Appends a TALLY block for a tally laid out as in the ring. The caller sets process and pair. */
bool rt_tally_append(struct rt_block_header header, const struct rt_tally_header *tally,
                     const struct rt_span *spans, const struct rt_total *totals,
                     struct rt_buffer *out);

/* Decodes the unpacked section 0 of an EVENTS or TALLY block into header->rows totals, in ticks.
 * Of sig.bytes only the size bin is certain, and of sig.tag only a collective's or, in an EVENTS
 * block, a negative one. */
bool rt_totals_decode(const struct rt_block_header *header, const void *section,
                      struct rt_total *totals);

/* An event without its signature, which is totals[row].sig. */
struct rt_decoded {
    uint64_t start_ticks;
    uint64_t end_ticks;
    uint64_t value;
    uint32_t row;
};

void rt_total_add_event(struct rt_total *total, const struct rt_decoded *event);

/* Room to decode events in. */
struct rt_decoder;

/* NULL without memory. */
struct rt_decoder *rt_decoder_open(void);
void rt_decoder_close(struct rt_decoder *decoder);

#define RT_DECODED_MAX_ROWS (RT_BLOCK_MAX_SIGNATURES + RT_BLOCK_MAX_EVENTS)

/* Decodes the unpacked section 1 of an EVENTS block into header->count events. `totals` holds those
 * of section 0, with room for one more for each event. They become `rows` totals, of which those
 * with a count have exact tags and sizes. */
bool rt_events_decode(struct rt_decoder *decoder, const struct rt_block_header *header,
                      const void *section, struct rt_total *totals, struct rt_decoded *events,
                      size_t *rows);

/* Appends section 0 of a STATUS block for a ring whose offsets can be trusted. The ring may be in
 * use. `realtime_ns` becomes the heartbeat. */
bool rt_status_capture(const struct rt_ring *ring, uint64_t realtime_ns, struct rt_buffer *out);

#endif
