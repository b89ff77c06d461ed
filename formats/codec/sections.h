/* What the encoder and the decoder agree on. */
#ifndef RT_SECTIONS_H
#define RT_SECTIONS_H

#include "formats/codec.h"

#define UNLIKELY(condition) __builtin_expect((condition) != 0, 0)

/* The columns of an EVENTS block, in their order. Those that LZ4 cannot shrink come last, because
 * it stops looking closely once it has met noise. */
enum rt_column {
    RT_ROW_LOW,
    RT_ROW_HIGH,    /* Empty unless there are over 256 rows. */
    RT_VARIED_ROWS, /* A byte for each row; empty unless some are varied. */
    RT_VALUES,
    RT_OVERFLOWS, /* What the series' numbers have beyond their codes. */
    RT_WIDTHS,    /* These three hold the series, one after the other: see planes.h. */
    RT_PATCHES,
    RT_PLANES,
    RT_COLUMNS
};

/* Gaps and durations are of the events that have times of their own, and the changes of tag and
 * size are of those whose row is varied. */
enum rt_series {
    RT_GAPS,
    RT_DURATIONS,
    RT_TAGS,
    RT_SIZES,
    RT_SERIES
};

/* A number's code is its low 15 bits, and this one if the rest is a varint in RT_OVERFLOWS. */
#define RT_CODE_BITS 15
#define RT_CODE_OVERFLOWS (1U << RT_CODE_BITS)

struct rt_columns_header {
    uint64_t base;   /* The first gap counts from here. */
    uint32_t timed;  /* How many gaps and durations there are, */
    uint32_t varied; /* and how many tags and sizes. */
    uint32_t sizes[RT_COLUMNS];
};

static inline uint32_t rt_series_length(const struct rt_columns_header *header, int series)
{
    return series < RT_TAGS ? header->timed : header->varied;
}

/* Appends section 0 of a block with this header's shift and rows. */
bool rt_totals_encode(const struct rt_block_header *header, const struct rt_total *totals,
                      struct rt_buffer *out);

#endif
