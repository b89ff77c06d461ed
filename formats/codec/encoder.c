/* Turns records into a dictionary of totals and columns of events. This is most of the drain's
 * time, which is why the dictionary is its own fixed table and not the general one. */
#include "sections.h"
#include "varint.h"

#include <stdlib.h>
#include <string.h>

#define SLOT_BITS 14
#define SLOTS (1U << SLOT_BITS)
/* Room for the worst case, of which only the used pages are ever touched. */
#define COLUMN_SIZE (RT_BLOCK_MAX_EVENTS * RT_VARINT_MAX + 64)

struct rt_encoder {
    unsigned shift;
    bool totals_only;
    uint32_t count;
    uint32_t rows;
    uint64_t base;
    uint64_t last_start; /* These four are in the block's unit. */
    uint64_t last_end;
    uint64_t min_start;
    uint64_t max_end;
    uint8_t *ends[RT_COLUMNS];
    struct rt_buffer section;
    uint16_t slots[SLOTS]; /* 1 + a row, or 0. */
    uint16_t followers[RT_BLOCK_MAX_SIGNATURES];
    uint64_t kind_values[256];
    uint64_t row_values[RT_BLOCK_MAX_SIGNATURES];
    struct rt_total totals[RT_BLOCK_MAX_SIGNATURES];
    uint8_t columns[RT_COLUMNS][COLUMN_SIZE];
};

struct rt_encoder *rt_encoder_open(void)
{
    return calloc(1, sizeof(struct rt_encoder));
}

void rt_encoder_close(struct rt_encoder *encoder)
{
    if (encoder)
        free(encoder->section.data);
    free(encoder);
}

void rt_encoder_begin(struct rt_encoder *encoder, unsigned shift, bool totals_only)
{
    encoder->shift = shift;
    encoder->totals_only = totals_only;
    encoder->count = encoder->rows = 0;
    encoder->min_start = UINT64_MAX;
    encoder->max_end = 0;
    memset(encoder->slots, 0, sizeof encoder->slots);
    memset(encoder->kind_values, 0, sizeof encoder->kind_values);
    for (int column = 0; column < RT_COLUMNS; column++)
        encoder->ends[column] = encoder->columns[column];
}

static inline uint64_t word_at(const void *words, size_t index)
{
    uint64_t word;
    memcpy(&word, (const char *)words + index * sizeof word, sizeof word);
    return word;
}

/* Here and below, `first` takes the place of the signature's first word. */
static inline bool is_signature(const struct rt_signature *held, const struct rt_signature *sig,
                                uint64_t first)
{
    return !((word_at(held, 0) ^ first) | (word_at(held, 1) ^ word_at(sig, 1)) |
             (word_at(held, 2) ^ word_at(sig, 2)) | (word_at(held, 3) ^ word_at(sig, 3)) |
             (word_at(held, 4) ^ word_at(sig, 4)));
}

/* The signature's row; -1 if it is new and the dictionary is full. */
__attribute__((noinline)) static int search_row(struct rt_encoder *encoder,
                                                const struct rt_signature *sig, uint64_t first)
{
    uint64_t hash = (first + (word_at(sig, 1) << 13)) * UINT64_C(0x9e3779b97f4a7c15) +
                    (word_at(sig, 2) + word_at(sig, 4)) * UINT64_C(0xd1b54a32d192ed03) +
                    word_at(sig, 3) * UINT64_C(0xaef17502108ef2d9);
    unsigned slot = (unsigned)(hash >> (64 - SLOT_BITS));
    for (; encoder->slots[slot]; slot = (slot + 1) % SLOTS)
        if (is_signature(&encoder->totals[encoder->slots[slot] - 1].sig, sig, first))
            return encoder->slots[slot] - 1;
    if (encoder->rows == RT_BLOCK_MAX_SIGNATURES)
        return -1;
    uint32_t row = encoder->rows++;
    struct rt_total *total = &encoder->totals[row];
    total->sig = *sig;
    memcpy(&total->sig, &first, sizeof first);
    total->count = total->ticks = total->max_ticks = 0;
    total->min_ticks = UINT64_MAX;
    encoder->row_values[row] = encoder->kind_values[sig->kind];
    encoder->followers[row] = (uint16_t)row;
    encoder->slots[slot] = (uint16_t)encoder->rows;
    return (int)row;
}

/* Programs loop, so the row that followed the `previous` one last time is tried first. */
static inline int find_row(struct rt_encoder *encoder, int previous, const struct rt_signature *sig,
                           uint64_t first)
{
    if (previous < 0)
        return search_row(encoder, sig, first);
    int row = encoder->followers[previous];
    if (__builtin_expect(!is_signature(&encoder->totals[row].sig, sig, first), 0)) {
        row = search_row(encoder, sig, first);
        encoder->followers[previous] = (uint16_t)(row < 0 ? 0 : row);
    }
    return row;
}

static inline void add_to_total(struct rt_total *total, const struct rt_record *record,
                                uint64_t ticks)
{
    uint64_t count = 1;
    uint64_t min_ticks = ticks;
    uint64_t max_ticks = ticks;
    if (__builtin_expect(record->sig.kind == RINGTRACE_POLLS, 0)) {
        count = record->value;
        ticks = record->sig.poll_ticks;
        min_ticks = record->sig.poll_min_ticks;
        max_ticks = record->sig.poll_max_ticks;
    }
    total->count += count;
    total->ticks += ticks;
    total->min_ticks = min_ticks < total->min_ticks ? min_ticks : total->min_ticks;
    total->max_ticks = max_ticks > total->max_ticks ? max_ticks : total->max_ticks;
}

/* `ends` points at the ends of a time's three planes. */
static inline void put_time(uint8_t **ends, uint64_t time)
{
    bool more = time > 127;
    *ends[0]++ = (uint8_t)((time & 127) | more << 7);
    *ends[1] = (uint8_t)(time >> 7);
    if (__builtin_expect(time >> 14 != 0, 0)) {
        *ends[1] |= 128;
        ends[2] = rt_varint_put(ends[2], time >> 14);
    }
    ends[1] += more;
}

static size_t add_totals(struct rt_encoder *encoder, const struct rt_record *records, size_t count)
{
    int row = -1;
    for (size_t i = 0; i < count; i++) {
        const struct rt_record *record = &records[i];
        row = find_row(encoder, row, &record->sig, word_at(record, 0));
        if (row < 0)
            return i;
        uint64_t end = record->end_ticks;
        if (end || record->sig.kind == RINGTRACE_POLLS)
            add_to_total(&encoder->totals[row], record,
                         end > record->start_ticks ? end - record->start_ticks : 0);
        else
            encoder->totals[row].count++;
    }
    return count;
}

static size_t add_events(struct rt_encoder *encoder, const struct rt_record *records, size_t count)
{
    /* Locals, because a store through a byte pointer could change any member. */
    const unsigned shift = encoder->shift;
    uint64_t last_start = encoder->last_start;
    uint64_t last_end = encoder->last_end;
    uint64_t min_start = encoder->min_start;
    uint64_t max_end = encoder->max_end;
    uint8_t *rows_low = encoder->columns[RT_ROW_LOW] + encoder->count;
    uint8_t *rows_high = encoder->columns[RT_ROW_HIGH] + encoder->count;
    uint8_t *ends[RT_COLUMNS];
    memcpy(ends, encoder->ends, sizeof ends);

    int row = -1;
    size_t i;
    for (i = 0; i < count; i++) {
        const struct rt_record *record = &records[i];
        uint64_t start = record->start_ticks >> shift;
        uint64_t end = record->end_ticks >> shift;
        end = end < start ? start : end;
        uint64_t first = word_at(record, 0) & ~((uint64_t)RT_SAME_TIME << 8);
        bool same_time =
            record->sig.flags & RINGTRACE_PART && start == last_start && end == last_end;
        row = find_row(encoder, row, &record->sig, first | (same_time ? RT_SAME_TIME << 8 : 0));
        if (row < 0)
            break;
        rows_low[i] = (uint8_t)row;
        rows_high[i] = (uint8_t)(row >> 8);
        if (same_time) {
            encoder->totals[row].count++;
        } else {
            add_to_total(&encoder->totals[row], record, (end - start) << shift);
            put_time(&ends[RT_GAP_LOW], start - last_end);
            put_time(&ends[RT_DURATION_LOW], end - start);
            min_start = start < min_start ? start : min_start;
            max_end = end > max_end ? end : max_end;
            last_start = start;
            last_end = end;
        }
        if (record->sig.flags & RT_HAS_VALUE) {
            uint64_t change = record->value - encoder->row_values[row];
            encoder->row_values[row] = encoder->kind_values[record->sig.kind] = record->value;
            ends[RT_VALUES] = rt_varint_put(ends[RT_VALUES], rt_zigzag(change));
        }
    }

    memcpy(encoder->ends, ends, sizeof ends);
    encoder->last_start = last_start;
    encoder->last_end = last_end;
    encoder->min_start = min_start;
    encoder->max_end = max_end;
    return i;
}

size_t rt_encoder_add(struct rt_encoder *encoder, const struct rt_record *records, size_t count)
{
    if (count > RT_BLOCK_MAX_EVENTS - encoder->count)
        count = RT_BLOCK_MAX_EVENTS - encoder->count;
    if (count && !encoder->count) {
        encoder->base = encoder->last_end = records->start_ticks >> encoder->shift;
        encoder->last_start = ~encoder->base; /* So that the first event has times of its own. */
    }
    count = encoder->totals_only ? add_totals(encoder, records, count)
                                 : add_events(encoder, records, count);
    encoder->count += (uint32_t)count;
    return count;
}

const struct rt_total *rt_encoder_totals(struct rt_encoder *encoder, size_t *count)
{
    for (uint32_t row = 0; row < encoder->rows; row++) {
        struct rt_total *total = &encoder->totals[row];
        total->bytes = total->sig.kind == RINGTRACE_POLLS ? 0 : total->count * total->sig.bytes;
        if (total->sig.flags & RINGTRACE_PART || total->min_ticks > total->max_ticks)
            total->ticks = total->min_ticks = total->max_ticks = 0;
    }
    *count = encoder->rows;
    return encoder->totals;
}

static bool append_columns(struct rt_encoder *encoder)
{
    struct rt_columns_header header = {.base = encoder->base};
    for (int column = 0; column < RT_COLUMNS; column++)
        header.sizes[column] = (uint32_t)(encoder->ends[column] - encoder->columns[column]);
    header.sizes[RT_ROW_LOW] = encoder->count;
    header.sizes[RT_ROW_HIGH] = encoder->rows > 256 ? encoder->count : 0;
    bool done = rt_buffer_append(&encoder->section, &header, sizeof header);
    for (int column = 0; done && column < RT_COLUMNS; column++)
        done = rt_buffer_append(&encoder->section, encoder->columns[column], header.sizes[column]);
    return done;
}

bool rt_encoder_finish(struct rt_encoder *encoder, struct rt_block_header header,
                       struct rt_buffer *out)
{
    header.kind = RT_BLOCK_EVENTS;
    header.shift = (uint8_t)encoder->shift;
    header.count = encoder->count;
    header.rows = encoder->rows;
    header.min_ticks = encoder->count ? encoder->min_start << encoder->shift : 0;
    header.max_ticks = encoder->max_end << encoder->shift;

    struct rt_buffer *section = &encoder->section;
    section->size = 0;
    if (!rt_totals_encode(&header, encoder->totals, section))
        return false;
    size_t split = section->size;
    return append_columns(encoder) &&
           rt_block_append(header, (struct rt_bytes){section->data, split},
                           (struct rt_bytes){section->data + split, section->size - split}, out);
}
