/* Turns the columns of a block back into events. */
#include "planes.h"
#include "sections.h"

#include <stdlib.h>
#include <string.h>

struct row_state {
    uint64_t last_value;
    uint32_t exact; /* Of a varied row: the row of its last event, or 0. */
    uint8_t kind;
    uint8_t flags;
    bool varied;
};

struct rt_decoder {
    struct rt_columns_header layout;
    struct rt_input columns[RT_COLUMNS];
    struct rt_total *totals;
    size_t rows;
    size_t variations; /* How many tags and sizes have been used. */
    uint64_t kind_values[256];
    struct row_state states[RT_BLOCK_MAX_SIGNATURES];
    uint16_t codes[RT_SERIES][RT_BLOCK_MAX_EVENTS + RT_GROUP];
};

struct rt_decoder *rt_decoder_open(void)
{
    return calloc(1, sizeof(struct rt_decoder));
}

void rt_decoder_close(struct rt_decoder *decoder)
{
    free(decoder);
}

static bool split_columns(struct rt_decoder *decoder, const struct rt_block_header *header,
                          const uint8_t *section)
{
    struct rt_columns_header *layout = &decoder->layout;
    if (header->sections[1].size < sizeof *layout)
        return false;
    memcpy(layout, section, sizeof *layout);
    struct rt_input rest = {section + sizeof *layout, section + header->sections[1].size, false};
    for (int column = 0; column < RT_COLUMNS; column++)
        decoder->columns[column] = rt_input_take(&rest, layout->sizes[column]);
    if (rest.overrun || layout->timed > header->count || layout->varied > header->count ||
        layout->sizes[RT_ROW_LOW] != header->count ||
        layout->sizes[RT_ROW_HIGH] != (header->rows > 256 ? header->count : 0) ||
        layout->sizes[RT_VARIED_ROWS] != (layout->varied ? header->rows : 0))
        return false;
    for (int series = 0; series < RT_SERIES; series++)
        if (!rt_planes_unpack(&decoder->columns[RT_WIDTHS], rt_series_length(layout, series), true,
                              decoder->codes[series]))
            return false;
    return true;
}

/* Varied rows hand their sums over to the exact rows of their events. */
static bool open_rows(struct rt_decoder *decoder)
{
    for (size_t row = 0; row < decoder->rows; row++) {
        struct rt_total *total = &decoder->totals[row];
        bool varied = decoder->layout.varied && decoder->columns[RT_VARIED_ROWS].at[row];
        decoder->states[row] = (struct row_state){
            .kind = total->sig.kind, .flags = total->sig.flags, .varied = varied};
        if (varied && !rt_signature_may_vary(&total->sig))
            return false;
        if (varied)
            *total = (struct rt_total){.sig = total->sig};
    }
    return true;
}

static inline uint64_t number_of(struct rt_decoder *decoder, enum rt_series series, size_t index)
{
    uint64_t code = decoder->codes[series][index];
    if (UNLIKELY(code & RT_CODE_OVERFLOWS))
        code += (rt_varint_get(&decoder->columns[RT_OVERFLOWS]) - 1) << RT_CODE_BITS;
    return code;
}

/* The exact row of the next event of a varied one. */
static uint32_t take_variation(struct rt_decoder *decoder, uint32_t row)
{
    uint64_t tag_change = rt_unzigzag(number_of(decoder, RT_TAGS, decoder->variations));
    uint64_t bytes_change = rt_unzigzag(number_of(decoder, RT_SIZES, decoder->variations++));
    uint32_t last = decoder->states[row].exact;
    if (last && !tag_change && !bytes_change)
        return last;
    struct rt_total *total = &decoder->totals[decoder->rows];
    *total = (struct rt_total){.sig = decoder->totals[last ? last : row].sig};
    total->sig.tag = (int32_t)((last ? (uint64_t)total->sig.tag : 0) + tag_change);
    total->sig.bytes = (last ? total->sig.bytes : 0) + bytes_change;
    return decoder->states[row].exact = (uint32_t)decoder->rows++;
}

/* Most take one byte. `at` stands in for the column's, and can stay in a register. */
static inline uint64_t take_value(struct rt_decoder *decoder, const uint8_t **at)
{
    struct rt_input *values = &decoder->columns[RT_VALUES];
    if (__builtin_expect(*at < values->end && **at < 128, 1))
        return *(*at)++;
    values->at = *at;
    uint64_t value = rt_varint_get(values);
    *at = values->at;
    return value;
}

/* Every index into `codes` is below the number of events, whatever the lengths of the series.
 * The loop is compiled twice: a `plain` block has neither varied rows nor over 256. */
__attribute__((always_inline)) static inline bool
decode_events(struct rt_decoder *decoder, const struct rt_block_header *header,
              struct rt_decoded *events, bool plain)
{
    const uint8_t *rows_low = decoder->columns[RT_ROW_LOW].at;
    const uint8_t *rows_high =
        !plain && header->rows > 256 ? decoder->columns[RT_ROW_HIGH].at : NULL;
    const uint8_t *values = decoder->columns[RT_VALUES].at;
    const uint64_t unit = UINT64_C(1) << header->shift;
    const size_t count = header->count;
    uint32_t rows_seen = 0; /* Rows are numbered in order of first use. */
    size_t timed = 0;
    uint64_t end = decoder->layout.base * unit;
    uint64_t start = end;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = rows_low[i] | (rows_high ? (uint32_t)rows_high[i] << 8 : 0);
        if (UNLIKELY(row >= rows_seen)) {
            if (row >= header->rows)
                return false;
            decoder->states[row].last_value = decoder->kind_values[decoder->states[row].kind];
            rows_seen = row + 1;
        }
        struct row_state *state = &decoder->states[row];
        if (!plain && state->varied)
            row = take_variation(decoder, row);
        const unsigned flags = state->flags;
        if (!(flags & RT_SAME_TIME)) {
            uint64_t gap = decoder->codes[RT_GAPS][timed];
            uint64_t duration = decoder->codes[RT_DURATIONS][timed];
            if (UNLIKELY((gap | duration) & RT_CODE_OVERFLOWS)) {
                gap = number_of(decoder, RT_GAPS, timed);
                duration = number_of(decoder, RT_DURATIONS, timed);
            }
            timed++;
            start = end + gap * unit;
            end = start + duration * unit;
        }
        uint64_t value = 0;
        if (flags & RT_HAS_VALUE) {
            value = state->last_value + rt_unzigzag(take_value(decoder, &values));
            state->last_value = decoder->kind_values[state->kind] = value;
        }
        events[i] = (struct rt_decoded){start, end, value, row};
        if (!plain && state->varied)
            rt_total_add_event(&decoder->totals[row], &events[i]);
    }
    decoder->columns[RT_VALUES].at = values;
    return timed == decoder->layout.timed && decoder->variations == decoder->layout.varied;
}

bool rt_events_decode(struct rt_decoder *decoder, const struct rt_block_header *header,
                      const void *section, struct rt_total *totals, struct rt_decoded *events,
                      size_t *rows)
{
    decoder->totals = totals;
    decoder->rows = header->rows;
    decoder->variations = 0;
    memset(decoder->kind_values, 0, sizeof decoder->kind_values);
    if (header->rows > RT_BLOCK_MAX_SIGNATURES || header->count > RT_BLOCK_MAX_EVENTS ||
        !split_columns(decoder, header, section) || !open_rows(decoder) ||
        !(header->rows > 256 || decoder->layout.varied
              ? decode_events(decoder, header, events, false)
              : decode_events(decoder, header, events, true)))
        return false;
    for (int column = RT_VALUES; column < RT_COLUMNS; column++)
        if (!rt_input_used_exactly(&decoder->columns[column]))
            return false;
    *rows = decoder->rows;
    return true;
}

void rt_total_add_event(struct rt_total *total, const struct rt_decoded *event)
{
    const struct rt_signature *sig = &total->sig;
    bool polls = sig->kind == RINGTRACE_POLLS;
    uint64_t ticks = sig->flags & RINGTRACE_PART ? 0 : event->end_ticks - event->start_ticks;
    uint64_t least = polls ? sig->poll_min_ticks : ticks;
    uint64_t most = polls ? sig->poll_max_ticks : ticks;
    total->min_ticks = total->count && total->min_ticks < least ? total->min_ticks : least;
    total->max_ticks = total->max_ticks > most ? total->max_ticks : most;
    total->count += polls ? event->value : 1;
    total->bytes += polls ? 0 : sig->bytes;
    total->ticks += polls ? sig->poll_ticks : ticks;
}
