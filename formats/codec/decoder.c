/* Turns the columns of a block back into events. */
#include "sections.h"
#include "varint.h"

#include <string.h>

/* `planes` points at a time's three planes. */
static inline uint64_t get_time(struct rt_input *planes)
{
    uint64_t time = rt_input_byte(&planes[0]);
    if (time > 127) {
        uint64_t middle = rt_input_byte(&planes[1]);
        time = (time & 127) | (middle & 127) << 7;
        if (middle > 127)
            time |= rt_varint_get(&planes[2]) << 14;
    }
    return time;
}

static bool split_columns(const struct rt_block_header *header, const uint8_t *section,
                          struct rt_input columns[RT_COLUMNS], uint64_t *base)
{
    struct rt_columns_header layout;
    if (header->sections[1].size < sizeof layout)
        return false;
    memcpy(&layout, section, sizeof layout);
    struct rt_input rest = {section + sizeof layout, section + header->sections[1].size, false};
    for (int column = 0; column < RT_COLUMNS; column++)
        columns[column] = rt_input_take(&rest, layout.sizes[column]);
    *base = layout.base;
    return !rest.overrun && layout.sizes[RT_ROW_LOW] == header->count &&
           layout.sizes[RT_ROW_HIGH] == (header->rows > 256 ? header->count : 0);
}

bool rt_events_decode(const struct rt_block_header *header, const struct rt_total *totals,
                      const void *section, struct rt_decoded *events)
{
    struct rt_input columns[RT_COLUMNS];
    uint64_t end;
    if (header->rows > RT_BLOCK_MAX_SIGNATURES || !split_columns(header, section, columns, &end))
        return false;
    const uint8_t *rows_low = columns[RT_ROW_LOW].at;
    const uint8_t *rows_high = header->rows > 256 ? columns[RT_ROW_HIGH].at : NULL;
    const unsigned shift = header->shift;
    const uint32_t count = header->count;
    const uint32_t rows = header->rows;

    uint64_t kind_values[256] = {0};
    uint64_t row_values[RT_BLOCK_MAX_SIGNATURES];
    uint32_t rows_seen = 0; /* Rows are numbered in order of first use. */
    uint64_t start = end;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = rows_low[i] | (rows_high ? (uint32_t)rows_high[i] << 8 : 0);
        if (row >= rows_seen) {
            if (row > rows_seen || row >= rows)
                return false;
            row_values[rows_seen++] = kind_values[totals[row].sig.kind];
        }
        const struct rt_signature *sig = &totals[row].sig;
        if (!(sig->flags & RT_SAME_TIME)) {
            start = end + get_time(&columns[RT_GAP_LOW]);
            end = start + get_time(&columns[RT_DURATION_LOW]);
        }
        uint64_t value = 0;
        if (sig->flags & RT_HAS_VALUE) {
            value = row_values[row] + rt_unzigzag(rt_varint_get(&columns[RT_VALUES]));
            row_values[row] = kind_values[sig->kind] = value;
        }
        events[i] = (struct rt_decoded){start << shift, end << shift, value, row};
    }

    for (int column = RT_GAP_LOW; column < RT_COLUMNS; column++)
        if (!rt_input_used_exactly(&columns[column]))
            return false;
    return true;
}
