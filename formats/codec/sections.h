/* What the encoder and the decoder agree on. */
#ifndef RT_SECTIONS_H
#define RT_SECTIONS_H

#include "formats/codec.h"

/* The columns of an EVENTS block, in their order. A time is a varint dealt out over planes: its
 * first byte to LOW, its second to MIDDLE, any others to HIGH. */
enum rt_column {
    RT_ROW_LOW,
    RT_ROW_HIGH, /* Empty unless there are over 256 rows. */
    RT_GAP_LOW,
    RT_GAP_MIDDLE,
    RT_GAP_HIGH,
    RT_DURATION_LOW,
    RT_DURATION_MIDDLE,
    RT_DURATION_HIGH,
    RT_VALUES,
    RT_COLUMNS
};

struct rt_columns_header {
    uint64_t base; /* The first gap counts from here. */
    uint32_t sizes[RT_COLUMNS];
    uint32_t reserved;
};

/* Appends section 0 of a block with this header's kind, shift and rows. */
bool rt_totals_encode(const struct rt_block_header *header, const struct rt_total *totals,
                      struct rt_buffer *out);

#endif
