/* Turns records into a dictionary of totals and columns of events. */
#include "dictionary.h"
#include "planes.h"
#include "sections.h"
#include "vectors.h"

#include <stdlib.h>

#define MOST RT_BLOCK_MAX_EVENTS
/* The records come from another core's cache, or from memory. */
#define PREFETCH_RECORDS 24

typedef bool matcher(const struct rt_open_row *row, const struct rt_signature *sig);

/* Its arrays have room for the worst case, of which only the used pages are ever touched. */
struct rt_encoder {
    unsigned shift;
    bool totals_only;
    bool sealed; /* `totals` is filled in. */
    uint32_t count;
    struct rt_columns_header layout;
    uint64_t last_start; /* These four, and the rows' times, are in the block's unit. */
    uint64_t last_end;
    uint64_t min_start;
    uint64_t max_end; /* Leaves out `last_end`. */
    uint8_t *values_end;
    uint8_t *overflows_end;
    struct rt_buffer section;
    struct rt_dictionary dictionary;
    struct rt_total totals[RT_BLOCK_MAX_SIGNATURES];
    struct rt_open_row *row; /* Of the last event. */
    /* The row of each record of the segment, or `nobody` if it is from before the block. */
    struct rt_open_row *slot_rows[RT_SEGMENT_MAX];
    uint16_t rows[MOST];
    uint8_t row_low[MOST];
    uint8_t row_high[MOST];
    uint8_t varied_rows[RT_BLOCK_MAX_SIGNATURES];
    uint16_t codes[RT_SERIES][MOST + RT_GROUP];
    uint8_t values[MOST * RT_VARINT_MAX];
    uint8_t overflows[RT_SERIES * MOST * RT_VARINT_MAX];
    uint8_t widths[RT_SERIES * (MOST / RT_GROUP + 1)];
    uint8_t patches[RT_SERIES * MOST];
    uint8_t planes[RT_SERIES * MOST * 2 + 4];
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
    encoder->shift = totals_only ? 0 : shift;
    encoder->totals_only = totals_only;
    encoder->sealed = false;
    encoder->count = 0;
    encoder->layout = (struct rt_columns_header){0};
    encoder->values_end = encoder->values;
    encoder->overflows_end = encoder->overflows;
    rt_dictionary_clear(&encoder->dictionary);
    encoder->row = &encoder->dictionary.nobody;
}

static inline void add_times(struct rt_total *total, uint64_t sum, uint64_t least, uint64_t most)
{
    total->ticks += sum;
    total->min_ticks = least < total->min_ticks ? least : total->min_ticks;
    total->max_ticks = most > total->max_ticks ? most : total->max_ticks;
}

static inline void add_to_total(struct rt_total *total, const struct rt_record *record,
                                uint64_t duration)
{
    if (UNLIKELY(record->sig.kind == RINGTRACE_POLLS)) {
        total->count += record->value;
        add_times(total, record->sig.poll_ticks, record->sig.poll_min_ticks,
                  record->sig.poll_max_ticks);
    } else {
        total->count++;
        add_times(total, duration, duration, duration);
    }
}

/* The row that sums an event of a varied row, with its size added; or NULL. */
static inline struct rt_open_row *sum_size(struct rt_dictionary *dictionary,
                                           const struct rt_open_row *row,
                                           const struct rt_signature *sig)
{
    struct rt_open_row *sum = rt_dictionary_sibling(dictionary, row, sig->bytes);
    if (sum)
        sum->total.bytes += sig->bytes;
    return sum;
}

/* Sums any event, unless the dictionary is full. */
static bool sum_event(struct rt_encoder *encoder, const struct rt_record *record)
{
    struct rt_dictionary *dictionary = &encoder->dictionary;
    uint64_t first = rt_word_at(record, 0) & ~((uint64_t)RT_SAME_TIME << 8);
    struct rt_open_row *row =
        rt_dictionary_find(dictionary, encoder->row, &record->sig, first, encoder->count);
    struct rt_open_row *sum =
        row && row->traits & RT_ROW_IS_VARIED ? sum_size(dictionary, row, &record->sig) : row;
    if (!sum)
        return false;
    encoder->row = row;
    encoder->count++;
    uint64_t end = record->end_ticks;
    add_to_total(&sum->total, record, end > record->start_ticks ? end - record->start_ticks : 0);
    return true;
}

/* A new extreme is rare, so these branches are foreseen. */
ALWAYS_INLINE void add_duration(struct rt_total *total, uint64_t duration)
{
    total->ticks += duration;
    if (UNLIKELY(duration < total->min_ticks))
        total->min_ticks = duration;
    if (UNLIKELY(duration > total->max_ticks))
        total->max_ticks = duration;
}

/* Does the same, in half the instructions, while each event is a record of the row that followed
 * last time, with nothing unusual. Returns the first slot that it did not take. */
ALWAYS_INLINE size_t sum_records(struct rt_encoder *encoder, struct rt_slots slots, size_t from,
                                 size_t to, matcher *matches)
{
    struct rt_open_row *previous = encoder->row;
    size_t slot = from;
    for (const struct rt_record *record = &slots.records[from];
         slot < to && !slots.repeats[slot].back; slot++, record++) {
        __builtin_prefetch(record + PREFETCH_RECORDS);
        struct rt_open_row *row = previous->follower;
        struct rt_open_row *sum = row;
        uint64_t end = record->end_ticks;
        if (UNLIKELY(!matches(row, &record->sig)) || UNLIKELY(end < record->start_ticks) ||
            (UNLIKELY(row->traits & (RT_ROW_IS_ODD | RT_ROW_IS_VARIED)) &&
             (row->traits & RT_ROW_IS_ODD ||
              !(sum = sum_size(&encoder->dictionary, row, &record->sig)))))
            break;
        encoder->slot_rows[slot] = previous = row;
        sum->total.count++;
        if (end)
            add_duration(&sum->total, end - record->start_ticks);
    }
    encoder->row = previous;
    encoder->count += (uint32_t)(slot - from);
    return slot;
}

/* Likewise while each is a repeat, which needs no comparing. */
ALWAYS_INLINE size_t sum_repeats(struct rt_encoder *encoder, struct rt_slots slots, size_t from,
                                 size_t to)
{
    size_t slot = from;
    for (; slot < to && slots.repeats[slot].back; slot++) {
        struct rt_open_row *row = encoder->slot_rows[slot - slots.repeats[slot].back];
        if (UNLIKELY(row->traits & (RT_ROW_IS_ODD | RT_ROW_IS_VARIED)))
            break;
        row->total.count++;
        if (slots.repeats[slot].word)
            add_duration(&row->total, slots.repeats[slot].duration_ticks);
    }
    if (slot > from)
        encoder->row = encoder->slot_rows[slot - 1 - slots.repeats[slot - 1].back];
    encoder->count += (uint32_t)(slot - from);
    return slot;
}

static inline uint16_t code_of(struct rt_encoder *encoder, uint64_t number)
{
    if (!UNLIKELY(number >> RT_CODE_BITS))
        return (uint16_t)number;
    encoder->overflows_end = rt_varint_put(encoder->overflows_end, number >> RT_CODE_BITS);
    return (uint16_t)(number | RT_CODE_OVERFLOWS);
}

/* Stores the tag and size of an event, if its row is varied. Returns the row that sums it, or NULL.
 */
ALWAYS_INLINE struct rt_open_row *vary(struct rt_encoder *encoder, struct rt_open_row *row,
                                       const struct rt_signature *sig)
{
    if (!(row->traits & RT_ROW_IS_VARIED))
        return row;
    struct rt_open_row *sum = sum_size(&encoder->dictionary, row, sig);
    if (UNLIKELY(!sum))
        return NULL;
    uint32_t index = encoder->layout.varied++;
    int32_t tag_change = (int32_t)((uint32_t)sig->tag - row->last_tag);
    encoder->codes[RT_TAGS][index] = code_of(encoder, rt_zigzag((uint64_t)tag_change));
    encoder->codes[RT_SIZES][index] = code_of(encoder, rt_zigzag(sig->bytes - row->last_bytes));
    row->last_tag = (uint32_t)sig->tag;
    row->last_bytes = sig->bytes;
    return sum;
}

static void add_times_of(struct rt_encoder *encoder, uint64_t start, uint64_t end)
{
    uint32_t index = encoder->layout.timed++;
    encoder->codes[RT_GAPS][index] = code_of(encoder, start - encoder->last_end);
    encoder->codes[RT_DURATIONS][index] = code_of(encoder, end - start);
    /* These change only where an event starts before the end of the one before. */
    encoder->min_start = start < encoder->min_start ? start : encoder->min_start;
    encoder->max_end = encoder->last_end > encoder->max_end ? encoder->last_end : encoder->max_end;
    encoder->last_start = start;
    encoder->last_end = end;
}

static inline void add_value(struct rt_encoder *encoder, struct rt_open_row *row, uint64_t value)
{
    uint64_t change = value - row->last_value;
    row->last_value = encoder->dictionary.kind_values[row->total.sig.kind] = value;
    encoder->values_end = rt_varint_put(encoder->values_end, rt_zigzag(change));
}

/* Takes any event, unless the dictionary is full. */
static bool add_event(struct rt_encoder *encoder, const struct rt_record *record)
{
    uint64_t start = record->start_ticks >> encoder->shift;
    uint64_t end = record->end_ticks >> encoder->shift;
    end = end < start ? start : end;
    uint64_t first = rt_word_at(record, 0) & ~((uint64_t)RT_SAME_TIME << 8);
    if (first & RINGTRACE_PART << 8 && start == encoder->last_start && end == encoder->last_end)
        first |= RT_SAME_TIME << 8;
    struct rt_open_row *row =
        rt_dictionary_find(&encoder->dictionary, encoder->row, &record->sig, first, encoder->count);
    struct rt_open_row *sum = row ? vary(encoder, row, &record->sig) : NULL;
    if (!sum)
        return false;
    encoder->row = row;
    encoder->rows[encoder->count++] = row->number;
    if (first & RT_SAME_TIME << 8) {
        sum->total.count++;
    } else {
        add_to_total(&sum->total, record, end - start);
        add_times_of(encoder, start, end);
    }
    if (first & RT_HAS_VALUE << 8)
        add_value(encoder, row, record->value);
    return true;
}

/* Ends a run of slots that add_records or add_repeats took. */
ALWAYS_INLINE size_t note_run(struct rt_encoder *encoder, size_t from, size_t to, size_t timed,
                              uint64_t last_end)
{
    if (timed > encoder->layout.timed)
        encoder->last_start = last_end - encoder->codes[RT_DURATIONS][timed - 1];
    encoder->last_end = last_end;
    encoder->count += (uint32_t)(to - from);
    encoder->layout.timed = (uint32_t)timed;
    return to;
}

/* Is to add_event as sum_records is to sum_event. The slot before has just been added. */
ALWAYS_INLINE size_t add_records(struct rt_encoder *encoder, struct rt_slots slots, size_t from,
                                 size_t to, matcher *matches, bool may_vary)
{
    const uint64_t shift = encoder->shift;
    const unsigned refused = RT_ROW_IS_ODD | (may_vary ? 0 : RT_ROW_IS_VARIED);
    struct rt_open_row *previous = encoder->row;
    uint64_t last_end = encoder->last_end;
    uint16_t *number = &encoder->rows[encoder->count];
    size_t timed = encoder->layout.timed, slot = from;
    for (const struct rt_record *record = &slots.records[from];
         slot < to && !slots.repeats[slot].back; slot++, record++) {
        __builtin_prefetch(record + PREFETCH_RECORDS);
        struct rt_open_row *row = previous->follower;
        struct rt_open_row *sum = row;
        if (UNLIKELY(!matches(row, &record->sig)) || UNLIKELY(row->traits & refused))
            break;
        if (row->traits & RT_ROW_SHARES_TIMES) {
            if (UNLIKELY(slots.repeats[slot - 1].back) ||
                UNLIKELY(record->start_ticks != record[-1].start_ticks) ||
                UNLIKELY(record->end_ticks != record[-1].end_ticks) ||
                (may_vary && !(sum = vary(encoder, row, &record->sig))))
                break;
        } else {
            uint64_t start = record->start_ticks >> shift;
            uint64_t duration = (record->end_ticks >> shift) - start;
            uint64_t gap = start - last_end;
            if (UNLIKELY((gap | duration) >> RT_CODE_BITS) ||
                (may_vary && !(sum = vary(encoder, row, &record->sig))))
                break;
            add_duration(&sum->total, duration);
            encoder->codes[RT_GAPS][timed] = (uint16_t)gap;
            encoder->codes[RT_DURATIONS][timed++] = (uint16_t)duration;
            last_end = start + duration;
        }
        sum->total.count++;
        *number++ = row->number;
        if (row->traits & RT_ROW_HAS_VALUE)
            add_value(encoder, row, record->value);
        encoder->slot_rows[slot] = previous = row;
    }
    encoder->row = previous;
    return note_run(encoder, from, slot, timed, last_end);
}

/* And this as sum_repeats. */
ALWAYS_INLINE size_t add_repeats(struct rt_encoder *encoder, struct rt_slots slots, size_t from,
                                 size_t to)
{
    const unsigned refused = RT_ROW_IS_ODD | RT_ROW_IS_VARIED | RT_ROW_NEEDS_RECORDS;
    const uint64_t shift = encoder->shift;
    uint64_t last_end = encoder->last_end;
    uint16_t *number = &encoder->rows[encoder->count];
    size_t timed = encoder->layout.timed, slot = from;
    for (; slot < to && slots.repeats[slot].back; slot++) {
        const struct rt_repeat *repeat = &slots.repeats[slot];
        __builtin_prefetch(repeat + 4 * PREFETCH_RECORDS);
        struct rt_open_row *row = encoder->slot_rows[slot - repeat->back];
        if (!UNLIKELY(row->traits)) {
            uint64_t start = repeat->word >> shift;
            uint64_t end = (repeat->word + repeat->duration_ticks) >> shift;
            uint64_t gap = start - last_end;
            if (UNLIKELY((gap | (end - start)) >> RT_CODE_BITS))
                break;
            add_duration(&row->total, end - start);
            encoder->codes[RT_GAPS][timed] = (uint16_t)gap;
            encoder->codes[RT_DURATIONS][timed++] = (uint16_t)(end - start);
            last_end = end;
        } else if (UNLIKELY(row->traits & refused)) {
            break;
        } else if (row->traits & RT_ROW_HAS_VALUE) {
            add_value(encoder, row, repeat->word);
        }
        row->total.count++;
        *number++ = row->number;
    }
    if (slot > from)
        encoder->row = &encoder->dictionary.rows[number[-1]];
    return note_run(encoder, from, slot, timed, last_end);
}

static bool take_slot(struct rt_encoder *encoder, struct rt_slots slots, size_t slot)
{
    const struct rt_record event = rt_slots_event(slots, slot);
    if (!(encoder->totals_only ? sum_event : add_event)(encoder, &event))
        return false;
    encoder->slot_rows[slot - slots.repeats[slot].back] = encoder->row;
    return true;
}

ALWAYS_INLINE size_t take_run(struct rt_encoder *encoder, struct rt_slots slots, size_t from,
                              size_t to, matcher *matches)
{
    if (slots.repeats[from].back)
        return encoder->totals_only ? sum_repeats(encoder, slots, from, to)
                                    : add_repeats(encoder, slots, from, to);
    return encoder->totals_only          ? sum_records(encoder, slots, from, to, matches)
           : encoder->dictionary.varying ? add_records(encoder, slots, from, to, matches, true)
                                         : add_records(encoder, slots, from, to, matches, false);
}

ALWAYS_INLINE bool match_words(const struct rt_open_row *row, const struct rt_signature *sig)
{
    return rt_row_takes(row, sig, rt_word_at(sig, 0) | (rt_word_at(row, 0) & RT_SAME_TIME << 8));
}

#if defined(__x86_64__)
VECTORS ALWAYS_INLINE bool match_vectors(const struct rt_open_row *row,
                                         const struct rt_signature *sig)
{
    __m256i differences = _mm256_xor_si256(_mm256_loadu_si256((const __m256i *)&row->total.sig),
                                           _mm256_loadu_si256((const __m256i *)sig));
    return _mm256_testz_si256(differences, _mm256_loadu_si256((const __m256i *)row->masks)) &&
           !((row->total.sig.bytes ^ sig->bytes) & row->masks[4]);
}
#else
#define match_vectors match_words
#endif

typedef size_t runner(struct rt_encoder *encoder, struct rt_slots slots, size_t from, size_t to);

VECTORS static size_t run_with_vectors(struct rt_encoder *encoder, struct rt_slots slots,
                                       size_t from, size_t to)
{
    return take_run(encoder, slots, from, to, match_vectors);
}

static size_t run_with_words(struct rt_encoder *encoder, struct rt_slots slots, size_t from,
                             size_t to)
{
    return take_run(encoder, slots, from, to, match_words);
}

size_t rt_encoder_add_slots(struct rt_encoder *encoder, struct rt_slots slots, size_t from,
                            size_t to)
{
    if (to - from > RT_BLOCK_MAX_EVENTS - encoder->count)
        to = from + RT_BLOCK_MAX_EVENTS - encoder->count;
    if (from == to)
        return 0;
    uint32_t before = encoder->count;
    if (!before) {
        uint64_t base = rt_slots_event(slots, from).start_ticks >> encoder->shift;
        encoder->layout.base = encoder->min_start = encoder->max_end = encoder->last_end = base;
        encoder->last_start = ~base; /* So that the first event has times of its own. */
    }
    for (size_t slot = 0; slot < from; slot++)
        encoder->slot_rows[slot] = &encoder->dictionary.nobody;
    runner *run = rt_has_vectors() ? run_with_vectors : run_with_words;
    for (size_t slot = from; slot < to && take_slot(encoder, slots, slot++);) {
        /* A run that ends where records turn to repeats, or back, is followed by another. */
        while (slot < to) {
            bool of_repeats = slots.repeats[slot].back;
            slot = run(encoder, slots, slot, to);
            if (slot < to && of_repeats == (slots.repeats[slot].back != 0))
                break;
        }
    }
    return encoder->count - before;
}

size_t rt_encoder_add(struct rt_encoder *encoder, const struct rt_record *records, size_t count)
{
    static const struct rt_repeat none[256];
    const size_t most = sizeof none / sizeof *none;
    size_t done = 0;
    for (size_t taken = most; taken == most && done < count; done += taken)
        taken = rt_encoder_add_slots(encoder, (struct rt_slots){records + done, none}, 0,
                                     count - done < most ? count - done : most);
    return done;
}

static struct rt_total total_of(const struct rt_open_row *row, unsigned shift)
{
    struct rt_total total = row->total;
    if (total.sig.flags & RINGTRACE_PART || total.min_ticks > total.max_ticks)
        total.ticks = total.min_ticks = total.max_ticks = 0;
    if (total.sig.kind == RINGTRACE_POLLS)
        return total;
    if (!(row->traits & RT_ROW_IS_VARIED))
        total.bytes = total.count * total.sig.bytes;
    total.ticks <<= shift;
    total.min_ticks <<= shift;
    total.max_ticks <<= shift;
    return total;
}

const struct rt_total *rt_encoder_totals(struct rt_encoder *encoder, size_t *count)
{
    *count = encoder->dictionary.count;
    for (size_t i = 0; !encoder->sealed && i < *count; i++) {
        encoder->totals[i] = total_of(&encoder->dictionary.rows[i], encoder->shift);
        encoder->varied_rows[i] = (encoder->dictionary.rows[i].traits & RT_ROW_IS_VARIED) != 0;
    }
    encoder->sealed = true;
    return encoder->totals;
}

bool rt_encoder_has_exact_totals(const struct rt_encoder *encoder)
{
    return !encoder->dictionary.varying;
}

/* In whole groups, which compilers turn into vectors. */
static void split_rows(struct rt_encoder *encoder)
{
    for (size_t group = 0, count = encoder->count; group < count; group += RT_GROUP) {
        for (size_t i = 0; i < RT_GROUP; i++) {
            encoder->row_low[group + i] = (uint8_t)encoder->rows[group + i];
            encoder->row_high[group + i] = (uint8_t)(encoder->rows[group + i] >> 8);
        }
    }
}

static bool append_columns(struct rt_encoder *encoder, size_t rows)
{
    split_rows(encoder);
    struct rt_columns_header *layout = &encoder->layout;
    struct rt_packed ends = {encoder->widths, encoder->patches, encoder->planes};
    for (int series = 0; series < RT_SERIES; series++)
        rt_planes_pack(encoder->codes[series], rt_series_length(layout, series), true, &ends);
    const struct rt_bytes columns[RT_COLUMNS] = {
        [RT_ROW_LOW] = {encoder->row_low, encoder->count},
        [RT_ROW_HIGH] = {encoder->row_high, rows > 256 ? encoder->count : 0},
        [RT_VARIED_ROWS] = {encoder->varied_rows, layout->varied ? rows : 0},
        [RT_VALUES] = {encoder->values, encoder->values_end - encoder->values},
        [RT_OVERFLOWS] = {encoder->overflows, encoder->overflows_end - encoder->overflows},
        [RT_WIDTHS] = {encoder->widths, ends.widths - encoder->widths},
        [RT_PATCHES] = {encoder->patches, ends.patches - encoder->patches},
        [RT_PLANES] = {encoder->planes, ends.planes - encoder->planes},
    };
    for (int column = 0; column < RT_COLUMNS; column++)
        layout->sizes[column] = (uint32_t)columns[column].size;
    bool done = rt_buffer_append(&encoder->section, layout, sizeof *layout);
    for (int column = 0; done && column < RT_COLUMNS; column++)
        done = rt_buffer_append(&encoder->section, columns[column].data, columns[column].size);
    return done;
}

bool rt_encoder_finish(struct rt_encoder *encoder, struct rt_block_header header,
                       struct rt_buffer *out)
{
    size_t rows;
    const struct rt_total *totals = rt_encoder_totals(encoder, &rows);
    uint64_t max_end = encoder->last_end > encoder->max_end ? encoder->last_end : encoder->max_end;
    header.kind = RT_BLOCK_EVENTS;
    header.shift = (uint8_t)encoder->shift;
    header.count = encoder->count;
    header.rows = (uint32_t)rows;
    header.min_ticks = encoder->count ? encoder->min_start << encoder->shift : 0;
    header.max_ticks = encoder->count ? max_end << encoder->shift : 0;

    struct rt_buffer *section = &encoder->section;
    section->size = 0;
    if (!rt_totals_encode(&header, totals, section))
        return false;
    size_t split = section->size;
    return append_columns(encoder, rows) &&
           rt_block_append(header, (struct rt_bytes){section->data, split},
                           (struct rt_bytes){section->data + split, section->size - split}, out);
}
