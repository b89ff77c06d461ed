#include "common/table.h"
#include "formats/codec.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

#define RECORDS 40000
#ifndef SEEDS
#define SEEDS 120
#endif

static struct rt_record records[RECORDS];
static struct rt_total totals[RT_DECODED_MAX_ROWS];
static size_t rows;
static struct rt_decoded events[RT_BLOCK_MAX_EVENTS];

/* Any number of bits, so that every varint length and plane comes up. */
static uint64_t any_width(uint64_t *seed, unsigned most_bits)
{
    return next_random(seed) >> (63 - next_random(seed) % most_bits);
}

static void make_records(uint64_t seed, size_t count)
{
    uint64_t variety = 1 + any_width(&seed, 16);
    unsigned time_bits = 1 + (unsigned)(next_random(&seed) % 40);
    bool unrepeated = next_random(&seed) % 3 == 0;
    uint64_t now = UINT64_C(1) << 60;
    for (size_t i = 0; i < count; i++) {
        uint64_t pick = next_random(&seed) % variety;
        uint64_t shape = pick % 37;
        struct rt_record *record = &records[i];
        *record = (struct rt_record){.sig = {.kind = (uint8_t)(3 + shape % 40),
                                             .flags = (uint8_t)(next_random(&shape) % 128),
                                             .call = (uint16_t)next_random(&shape),
                                             .region = (int32_t)next_random(&shape),
                                             .site = next_random(&shape),
                                             .scope = (uint16_t)next_random(&shape),
                                             .comm = (uint32_t)next_random(&shape),
                                             .peer = (int32_t)next_random(&pick),
                                             .tag = (int32_t)next_random(&pick),
                                             .bytes = any_width(&pick, 64)}};
        /* Tags and sizes that never repeat, on a few shapes. */
        if (unrepeated && next_random(&seed) % 8) {
            record->sig.peer %= 3;
            record->sig.tag = (int32_t)any_width(&seed, 32);
            record->sig.bytes = any_width(&seed, 64) - 1;
        }
        /* Some start before the one ahead of them, as the caller of a callback does. */
        record->start_ticks = next_random(&seed) % 16 ? now + any_width(&seed, time_bits)
                                                      : now - any_width(&seed, time_bits);
        now = record->end_ticks = record->start_ticks + any_width(&seed, time_bits);
        if (i && record->sig.flags & RINGTRACE_PART && next_random(&seed) % 8) {
            record->start_ticks = records[i - 1].start_ticks;
            record->end_ticks = records[i - 1].end_ticks;
        }
        record->value = any_width(&seed, 64);
    }
}

struct block {
    struct rt_block_header header;
    uint8_t *sections[2];
};

static struct block unpack(const struct rt_buffer *bytes)
{
    struct block block;
    memcpy(&block.header, bytes->data, sizeof block.header);
    assert_true(rt_block_header_valid(&block.header));
    assert_int_equal(rt_block_size(&block.header), bytes->size);
    const uint8_t *stored = bytes->data + sizeof block.header;
    for (int i = 0; i < 2; i++) {
        block.sections[i] = malloc(block.header.sections[i].size);
        assert_true(rt_section_unpack(&block.header.sections[i], stored, block.sections[i]));
        stored += block.header.sections[i].stored_size;
    }
    return block;
}

static void release(struct block *block)
{
    free(block->sections[0]);
    free(block->sections[1]);
}

static bool decode(const struct block *block)
{
    struct rt_decoder *decoder = rt_decoder_open();
    bool done =
        rt_totals_decode(&block->header, block->sections[0], totals) &&
        rt_events_decode(decoder, &block->header, block->sections[1], totals, events, &rows);
    rt_decoder_close(decoder);
    return done;
}

/* Adds records in uneven pieces until the block is full or they run out. */
static struct block encode(const struct rt_record *from, size_t count, unsigned shift)
{
    struct rt_encoder *encoder = rt_encoder_open();
    rt_encoder_begin(encoder, shift, false);
    uint64_t seed = count;
    for (size_t done = 0, taken = 1; done < count && taken; done += taken) {
        size_t piece = 1 + next_random(&seed) % 3000;
        taken = rt_encoder_add(encoder, from + done, piece < count - done ? piece : count - done);
    }
    struct rt_buffer bytes = {0};
    assert_true(rt_encoder_finish(encoder, (struct rt_block_header){0}, &bytes));
    rt_encoder_close(encoder);
    struct block block = unpack(&bytes);
    free(bytes.data);
    return block;
}

static void check_events(const struct rt_block_header *header, const struct rt_record *from)
{
    uint64_t unit_mask = ~UINT64_C(0) << header->shift;
    uint64_t min_ticks = UINT64_MAX, max_ticks = 0;
    for (uint32_t i = 0; i < header->count; i++) {
        struct rt_signature sig = totals[events[i].row].sig;
        sig.flags &= (uint8_t)~RT_SAME_TIME;
        assert_memory_equal(&sig, &from[i].sig, sizeof sig);
        assert_int_equal(events[i].start_ticks, from[i].start_ticks & unit_mask);
        assert_int_equal(events[i].end_ticks, from[i].end_ticks & unit_mask);
        assert_int_equal(events[i].value, sig.flags & RT_HAS_VALUE ? from[i].value : 0);
        min_ticks = events[i].start_ticks < min_ticks ? events[i].start_ticks : min_ticks;
        max_ticks = events[i].end_ticks > max_ticks ? events[i].end_ticks : max_ticks;
    }
    assert_int_equal(header->min_ticks, min_ticks);
    assert_int_equal(header->max_ticks, max_ticks);
}

/* The given totals must equal those of the decoded events, once both are coarsened. */
static void check_sums(const struct rt_block_header *header, size_t count,
                       const struct rt_total *given,
                       struct rt_signature (*coarsen)(struct rt_signature))
{
    struct rt_table sums[2];
    for (int side = 0; side < 2; side++) {
        sums[side] = (struct rt_table){.key_size = sizeof given->sig, .entry_size = sizeof *given};
        for (size_t i = 0; i < (side ? header->count : count); i++) {
            struct rt_total one = side ? totals[events[i].row] : given[i];
            if (side) {
                uint64_t ticks = one.sig.flags & RINGTRACE_PART
                                     ? 0
                                     : events[i].end_ticks - events[i].start_ticks;
                one = (struct rt_total){one.sig, 1, one.sig.bytes, ticks, ticks, ticks};
            }
            if (!one.count)
                continue;
            one.sig = coarsen(one.sig);
            struct rt_total *sum = rt_table_insert(&sums[side], &one.sig);
            if (!sum->count || one.min_ticks < sum->min_ticks)
                sum->min_ticks = one.min_ticks;
            sum->max_ticks = one.max_ticks > sum->max_ticks ? one.max_ticks : sum->max_ticks;
            sum->count += one.count;
            sum->bytes += one.bytes;
            sum->ticks += one.ticks;
        }
    }
    assert_int_equal(sums[0].count, sums[1].count);
    for (size_t i = 0; i < sums[0].count; i++) {
        const struct rt_total *other = rt_table_find(&sums[1], rt_table_at(&sums[0], i));
        assert_non_null(other);
        assert_memory_equal(rt_table_at(&sums[0], i), other, sizeof *other);
    }
    rt_table_close(&sums[0]);
    rt_table_close(&sums[1]);
}

static struct rt_signature exactly(struct rt_signature sig)
{
    return sig;
}

/* What section 0 promises by itself. */
static struct rt_signature by_bin(struct rt_signature sig)
{
    if (sig.tag > 0 && sig.kind != RINGTRACE_COLLECTIVE && sig.kind != RINGTRACE_FLOW)
        sig.tag = 0;
    sig.bytes = rt_size_bin_floor(sig.bytes);
    sig.flags &= (uint8_t)~RT_SAME_TIME;
    return sig;
}

static void check_totals(const struct block *block)
{
    static struct rt_total stored[RT_BLOCK_MAX_SIGNATURES];
    assert_true(rt_totals_decode(&block->header, block->sections[0], stored));
    check_sums(&block->header, block->header.rows, stored, by_bin);
    check_sums(&block->header, rows, totals, exactly);
}

static void any_records_come_back(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        size_t count = seed < 40 ? seed + 1 : RECORDS;
        make_records(seed, count);
        for (size_t done = 0; done < count;) {
            struct block block = encode(records + done, count - done, (unsigned)seed % 6);
            assert_true(block.header.count > 0);
            assert_true(decode(&block));
            check_events(&block.header, records + done);
            check_totals(&block);
            done += block.header.count;
            release(&block);
        }
    }
}

#define SEGMENT 512

static struct rt_record slot_records[RECORDS];
static struct rt_repeat repeats[RECORDS];

/* Turns runs of `records` into repeats, with rubbish in the place of their records. */
static void make_repeats(uint64_t seed, size_t count)
{
    unsigned time_bits = 1 + (unsigned)(next_random(&seed) % 31);
    uint64_t rarity = 1 + any_width(&seed, 6);
    for (size_t i = 0; i < count; i++) {
        size_t back = i % SEGMENT ? 1 + next_random(&seed) % (i % SEGMENT) : 0;
        back += back ? repeats[i - back].back : 0;
        bool part = records[i - back].sig.flags & RINGTRACE_PART;
        if (!back || next_random(&seed) % rarity == 0 ||
            (part && (!repeats[i - 1].back || records[i - 1].sig.flags & RINGTRACE_PART))) {
            slot_records[i] = records[i];
            repeats[i] = (struct rt_repeat){next_random(&seed), 7, 0};
            continue;
        }
        struct rt_record *event = &records[i];
        *event = records[i - back];
        uint32_t duration = part ? 0 : (uint32_t)any_width(&seed, time_bits);
        event->start_ticks =
            part ? event[-1].start_ticks : event[-1].end_ticks + any_width(&seed, time_bits);
        event->end_ticks = part ? event[-1].end_ticks : event->start_ticks + duration;
        event->value = part ? any_width(&seed, 64) : event->value;
        memset(&slot_records[i], 0xa5, sizeof *slot_records);
        repeats[i] =
            (struct rt_repeat){part ? event->value : event->start_ticks, duration, (uint32_t)back};
    }
}

static size_t add_segments(struct rt_encoder *encoder, size_t from, size_t to)
{
    size_t at = from;
    for (size_t taken = 1; at < to && taken; at += taken) {
        size_t first = at - at % SEGMENT;
        taken =
            rt_encoder_add_slots(encoder, (struct rt_slots){slot_records + first, repeats + first},
                                 at - first, to - first < SEGMENT ? to - first : SEGMENT);
    }
    return at - from;
}

static void repeats_come_back_as_their_events(void **state)
{
    (void)state;
    struct rt_encoder *encoder = rt_encoder_open();
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const size_t count = 6000;
        make_records(seed, count);
        make_repeats(seed, count);
        for (size_t i = 0; i < count; i++) {
            struct rt_record event = rt_slots_event((struct rt_slots){slot_records, repeats}, i);
            assert_memory_equal(&event, &records[i], sizeof event);
        }
        uint64_t cuts = seed;
        for (size_t done = 0, taken; done < count; done += taken) {
            size_t to = done + 1 + next_random(&cuts) % (count - done);
            rt_encoder_begin(encoder, (unsigned)seed % 3, false);
            taken = add_segments(encoder, done, to);
            struct rt_buffer bytes = {0};
            assert_true(rt_encoder_finish(encoder, (struct rt_block_header){0}, &bytes));
            struct block block = unpack(&bytes);
            assert_true(taken > 0 && block.header.count == taken && decode(&block));
            check_events(&block.header, records + done);
            check_totals(&block);

            rt_encoder_begin(encoder, 0, true);
            if (seed % 3 == 0 && add_segments(encoder, done, done + taken) == taken) {
                size_t kinds;
                const struct rt_total *summed = rt_encoder_totals(encoder, &kinds);
                check_sums(&block.header, kinds, summed, by_bin);
            }
            release(&block);
            free(bytes.data);
        }
    }
    rt_encoder_close(encoder);
}

static void make_unrepeated_sends(size_t count)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++)
        records[i] = (struct rt_record){
            {.kind = RINGTRACE_SEND, .tag = (int32_t)i, .bytes = next_random(&seed) % 512},
            100 + 10 * i,
            101 + 10 * i + i % 7,
            0};
}

static void tags_and_sizes_that_never_repeat_need_few_rows(void **state)
{
    (void)state;
    make_unrepeated_sends(RT_BLOCK_MAX_EVENTS);
    struct block block = encode(records, RT_BLOCK_MAX_EVENTS, 0);
    assert_int_equal(block.header.count, RT_BLOCK_MAX_EVENTS);
    assert_in_range(block.header.rows, 10, 200);
    assert_in_range(rt_block_size(&block.header), 0, 3 * RT_BLOCK_MAX_EVENTS);
    assert_true(decode(&block));
    check_events(&block.header, records);

    struct rt_encoder *encoder = rt_encoder_open();
    rt_encoder_begin(encoder, 0, true);
    assert_int_equal(rt_encoder_add(encoder, records, RECORDS), RT_BLOCK_MAX_EVENTS);
    size_t count;
    const struct rt_total *summed = rt_encoder_totals(encoder, &count);
    assert_in_range(count, 10, 200);
    check_sums(&block.header, count, summed, by_bin);
    rt_encoder_close(encoder);
    release(&block);
}

static void folded_polls_count_one_by_one(void **state)
{
    (void)state;
    struct rt_fold fold = {
        .first = {.sig = {.kind = RINGTRACE_CALL, .call = 9}, .start_ticks = 100},
        .count = 1000,
        .ticks = 7000,
        .min_ticks = 3,
        .max_ticks = 60,
        .last_end_ticks = 20000};
    struct rt_record record = rt_fold_record(&fold);
    struct block block = encode(&record, 1, 0);
    assert_true(decode(&block));
    uint64_t expected[] = {1000, 0, 7000, 3, 60, 20000};
    uint64_t got[] = {totals->count,     totals->bytes,     totals->ticks,
                      totals->min_ticks, totals->max_ticks, events->end_ticks};
    assert_memory_equal(got, expected, sizeof got);
    release(&block);
}

static void a_tally_comes_back(void **state)
{
    (void)state;
    struct rt_total sums[2] = {
        {{.kind = RINGTRACE_SEND, .peer = 7, .bytes = 64}, 3, 300, 90, 10, 50},
        {{.kind = RINGTRACE_RECV, .flags = RINGTRACE_PART, .peer = RINGTRACE_OUTSIDE},
         5,
         0,
         0,
         0,
         0}};
    struct {
        struct rt_tally_header header;
        struct rt_span span;
    } head = {{.epoch = 2, .generation = 9, .span_count = 1, .total_count = 2}, {10, 18}};
    struct rt_buffer bytes = {0};
    assert_true(
        rt_tally_append((struct rt_block_header){0}, &head.header, &head.span, sums, &bytes));
    struct block block = unpack(&bytes);
    assert_true(rt_totals_decode(&block.header, block.sections[0], totals));
    assert_memory_equal(totals, sums, sizeof sums);
    assert_memory_equal(block.sections[1], &head, sizeof head);
    release(&block);
    free(bytes.data);
}

/* Past the checksums, as if a writer had gone wrong. */
static void cut_sections_are_refused_and_changed_ones_stay_in_bounds(void **state)
{
    (void)state;
    make_records(7, 100);
    memcpy(records + 200, records, 100 * sizeof *records);
    make_unrepeated_sends(200);
    struct block block = encode(records, 300, 0);
    for (int section = 0; section < 2; section++) {
        uint32_t size = block.header.sections[section].size;
        for (uint32_t at = 0; at < size; at++) {
            block.header.sections[section].size = at;
            assert_false(decode(&block));
            block.header.sections[section].size = size;
            block.sections[section][at] ^= 0x81;
            for (uint32_t i = decode(&block) ? block.header.count : 0; i--;)
                assert_true(events[i].row < rows);
            block.sections[section][at] ^= 0x81;
        }
    }
    release(&block);
}

static void the_checksum_is_crc32c(void **state)
{
    (void)state;
    static const uint8_t zeros[32];
    assert_int_equal(rt_checksum("123456789", 9), 0xe3069283);
    assert_int_equal(rt_checksum(zeros, sizeof zeros), 0x8a9136aa);
}

static void the_unit_of_time_stays_within_10_ns(void **state)
{
    (void)state;
    struct rt_clock_pair start = {0, 0};
    assert_int_equal(rt_clock_shift(start, (struct rt_clock_pair){2600000, 1000000}), 4);
    assert_int_equal(rt_clock_shift(start, (struct rt_clock_pair){1000000, 1000000}), 3);
    assert_int_equal(rt_clock_shift(start, (struct rt_clock_pair){25000, 1000000}), 0);
    assert_int_equal(rt_clock_shift(start, (struct rt_clock_pair){2600, 1000}), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_records_come_back),
        cmocka_unit_test(repeats_come_back_as_their_events),
        cmocka_unit_test(tags_and_sizes_that_never_repeat_need_few_rows),
        cmocka_unit_test(folded_polls_count_one_by_one),
        cmocka_unit_test(a_tally_comes_back),
        cmocka_unit_test(cut_sections_are_refused_and_changed_ones_stay_in_bounds),
        cmocka_unit_test(the_checksum_is_crc32c),
        cmocka_unit_test(the_unit_of_time_stays_within_10_ns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
