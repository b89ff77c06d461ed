/* Whatever is done to a file, the reader gives the right answer, a problem or a refusal. */
#include "fixture.h"
#include "formats/codec.h"

#define FILE_0 "T/synth/node0.1000.rt"

/* Rank 0 has 12 sends in blocks of 4, and any other rank has 1. Returns rank 0's file. */
static struct rt_buffer write_trace(uint32_t ranks, const char *level)
{
    for (uint32_t rank = 0; rank < ranks; rank++) {
        struct rt_synth *synth = RANK(rank, ranks, .block_events = 4, .level = level);
        add_sends(synth, 0, 0, rank ? 1 : 12);
        rt_synth_close(synth, RT_SYNTH_FINISHED, 0);
    }
    return read_file(FILE_0);
}

/* Returns how many of the sends were read, or -1 for a refusal. */
static int check_honest(uint64_t sends, bool tracing)
{
    struct ringtrace_open_options options = {.size = sizeof options, .threads = 1};
    struct ringtrace_run *run;
    struct ringtrace_error error;
    enum ringtrace_status status = ringtrace_run_open("T", &options, &run, &error);
    if (status) {
        assert_true(status == RINGTRACE_ERROR_DAMAGED || status == RINGTRACE_ERROR_VERSION);
        return -1;
    }
    uint64_t count = sum_totals(run, NULL).count;
    if (tracing)
        expect_sums(run, NULL, count, 8 * count, 10 * (int64_t)count);
    assert_true(count + ringtrace_run_info(run)->lost_events <= sends);
    assert_int_equal(ringtrace_run_info(run)->complete, count_problems(run) == 0);
    if (ringtrace_run_info(run)->complete)
        assert_int_equal(count, sends);
    ringtrace_run_close(run);
    return (int)count;
}

static void cut_and_flip(uint32_t ranks, const char *level)
{
    bool tracing = strcmp(level, "trace") == 0;
    int sends = 11 + (int)ranks;
    struct rt_buffer file = write_trace(ranks, level);
    int before = -1;
    for (size_t size = 0; size <= file.size; size++) {
        write_file(FILE_0, file.data, size);
        int count = check_honest((uint64_t)sends, tracing);
        assert_true(count >= before);
        before = count;
    }
    assert_int_equal(before, sends);
    for (size_t at = 0; at < file.size; at++) {
        uint8_t flip = (uint8_t)(1U << at % 8);
        file.data[at] ^= flip;
        write_file(FILE_0, file.data, file.size);
        file.data[at] ^= flip;
        /* One bad byte costs one block at most, unless it makes the only file look newer. */
        bool in_version = at / sizeof(uint32_t) == 2;
        int count = check_honest((uint64_t)sends, tracing);
        assert_true(count >= sends - 4 || (ranks == 1 && in_version));
    }
    free(file.data);
}

TEST(every_cut_and_flip_of_a_lone_file)
{
    cut_and_flip(1, "trace");
}

TEST(every_cut_and_flip_of_one_file_of_two)
{
    cut_and_flip(2, "trace");
}

TEST(every_cut_and_flip_of_a_profile)
{
    cut_and_flip(1, "profile");
}

TEST(a_damaged_block_is_counted_as_lost)
{
    struct rt_buffer file = write_trace(1, "trace");
    file.data[find_block(&file, RT_BLOCK_EVENTS, 2) + 100] ^= 1;
    write_file(FILE_0, file.data, file.size);
    struct ringtrace_run *run = open_run("T");
    expect_problem(run, RINGTRACE_PROBLEM_DAMAGED, "(rank 0) is damaged");
    assert_int_equal(ringtrace_run_info(run)->lost_events, 4);
    expect_sums(run, NULL, 8, 64, 80);
    ringtrace_run_close(run);
    free(file.data);
}

TEST(finalized_without_an_end_is_unfinished)
{
    struct rt_buffer file = write_trace(1, "trace");
    write_file(FILE_0, file.data, find_block(&file, RT_BLOCK_STATUS, 0));
    struct ringtrace_run *run = open_run("T");
    assert_string_equal(ringtrace_process_property(ringtrace_run_rank(run, 0), "finalized"), "1");
    expect_problem(run, RINGTRACE_PROBLEM_UNFINISHED, "rank 0");
    ringtrace_run_close(run);
    free(file.data);
}

TEST(blocks_after_a_torn_one_are_found)
{
    struct rt_buffer file = write_trace(1, "trace");
    size_t second = find_block(&file, RT_BLOCK_EVENTS, 1);
    write_file(FILE_0, file.data, second + sizeof(struct rt_block_header) + 1);
    append_file(FILE_0, file.data + second, file.size - second);
    assert_int_equal(check_honest(12, true), 12);

    /* The noise ends at each offset around the end of the reader's first read. */
    const size_t longest = 65536 + sizeof(struct rt_file_header) + 8;
    char *noise = calloc(1, longest);
    assert_non_null(noise);
    for (size_t size = longest - 120; size <= longest; size++) {
        write_file(FILE_0, file.data, second);
        append_file(FILE_0, noise, size - second);
        append_file(FILE_0, file.data + second, file.size - second);
        assert_int_equal(check_honest(12, true), 12);
    }
    free(noise);
    free(file.data);
}

TEST(a_newer_format_is_refused)
{
    struct rt_buffer file = write_trace(2, "trace");
    struct rt_file_header header = {RT_FILE_MAGIC, RT_FILE_VERSION + 1, 0};
    memcpy(file.data, &header, sizeof header);
    write_file(FILE_0, file.data, file.size);
    struct ringtrace_run *run = open_run("T");
    expect_problem(run, RINGTRACE_PROBLEM_DAMAGED, "from byte 0");
    expect_sums(run, NULL, 13, 104, 130);
    ringtrace_run_close(run);

    header.checksum = rt_checksum(&header, offsetof(struct rt_file_header, checksum));
    write_file(FILE_0, &header, sizeof header);
    expect_refusal("T", RINGTRACE_ERROR_VERSION, "newer ringtrace");
    free(file.data);
}

TEST(unknown_blocks_and_definitions_are_skipped)
{
    struct rt_synth *synth = RANK(0, 1);
    struct rt_block_header header = {.kind = 99, .process = rt_synth_id(synth)};
    struct rt_bytes bytes = {"later", 5};
    rt_synth_define(synth, 99, 1, bytes, bytes);
    add_sends(synth, 0, 0, 3);
    rt_synth_close(synth, RT_SYNTH_FINISHED, 0);
    struct rt_buffer block = {0};
    assert_true(rt_block_append(header, bytes, bytes, &block));
    append_file(FILE_0, block.data, block.size);
    free(block.data);
    struct ringtrace_run *run = open_run("T");
    assert_true(ringtrace_run_info(run)->complete);
    expect_sums(run, NULL, 3, 24, 30);
    ringtrace_run_close(run);
}

TEST(a_file_that_changes_after_opening_is_an_error)
{
    struct rt_buffer file = write_trace(1, "trace");
    struct ringtrace_run *run = open_run("T");
    write_file(FILE_0, file.data, find_block(&file, RT_BLOCK_EVENTS, 1));
    struct ringtrace_cursor *cursor;
    struct ringtrace_error error;
    const struct ringtrace_event *event;
    assert_int_equal(ringtrace_cursor_open(run, NULL, RINGTRACE_BY_PROCESS, &cursor, &error), 0);
    for (int i = 0; i < 8; i++)
        assert_int_equal(ringtrace_cursor_next(cursor, &event, &error),
                         i < 4 ? RINGTRACE_OK : RINGTRACE_ERROR_DAMAGED);
    assert_non_null(strstr(error.message, FILE_0));
    ringtrace_cursor_close(cursor);
    ringtrace_run_close(run);
    free(file.data);
}

TEST(events_of_another_lane_or_time_than_was_indexed_are_an_error)
{
    static const size_t fields[] = {
        offsetof(struct rt_block_header, lane), offsetof(struct rt_block_header, shift),
        offsetof(struct rt_block_header, min_ticks), offsetof(struct rt_block_header, max_ticks)};
    struct rt_buffer file = write_trace(1, "trace");
    struct ringtrace_run *run = open_run("T");
    uint8_t *stored = file.data + find_block(&file, RT_BLOCK_EVENTS, 0);
    struct rt_block_header header;
    memcpy(&header, stored, sizeof header);
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        struct rt_block_header changed = header;
        ((uint8_t *)&changed)[fields[i]] ^= 1;
        changed.checksum = rt_checksum(&changed, offsetof(struct rt_block_header, checksum));
        assert_true(rt_block_header_valid(&changed));
        memcpy(stored, &changed, sizeof changed);
        write_file(FILE_0, file.data, file.size);
        struct ringtrace_cursor *cursor;
        struct ringtrace_error error;
        const struct ringtrace_event *event;
        assert_int_equal(ringtrace_cursor_open(run, NULL, RINGTRACE_BY_PROCESS, &cursor, &error),
                         0);
        assert_int_equal(ringtrace_cursor_next(cursor, &event, &error), RINGTRACE_ERROR_DAMAGED);
        ringtrace_cursor_close(cursor);
    }
    ringtrace_run_close(run);
    free(file.data);
}

/* Copies the file with a few bytes changed inside one block, whose checksums are then right. */
static struct rt_buffer forge(const struct rt_buffer *file, uint64_t *seed)
{
    struct rt_buffer out = {0};
    struct rt_block_header header;
    assert_true(rt_buffer_append(&out, file->data, sizeof(struct rt_file_header)));
    for (size_t at = out.size; at < file->size; at += rt_block_size(&header)) {
        memcpy(&header, file->data + at, sizeof header);
        const uint8_t *stored = file->data + at + sizeof header;
        uint8_t bytes[2048];
        size_t sizes[] = {header.sections[0].size, header.sections[1].size};
        assert_true(sizes[0] + sizes[1] <= sizeof bytes);
        assert_true(rt_section_unpack(&header.sections[0], stored, bytes));
        assert_true(rt_section_unpack(&header.sections[1], stored + header.sections[0].stored_size,
                                      bytes + sizes[0]));
        struct rt_block_header forged = header;
        while (next_random(seed) % 5 == 0)
            bytes[next_random(seed) % (sizes[0] + sizes[1])] = (uint8_t)next_random(seed);
        while (next_random(seed) % 20 == 0)
            ((uint8_t *)&forged)[next_random(seed) % sizeof forged] = (uint8_t)next_random(seed);
        assert_true(rt_block_append(forged, (struct rt_bytes){bytes, sizes[0]},
                                    (struct rt_bytes){bytes + sizes[0], sizes[1]}, &out));
    }
    return out;
}

static bool check_peer(const struct ringtrace_total *total, unsigned worker, void *run)
{
    (void)worker;
    return total->subject->kind > RINGTRACE_LAST_MPI_KIND ||
           total->subject->peer < (int64_t)ringtrace_run_info(run)->ranks;
}

TEST(wrong_bytes_with_right_checksums_do_no_harm)
{
    struct rt_synth *synth = RANK(0, 4, .block_events = 4, .ticks_per_ns = 3);
    add_sends(synth, 1, 0, 8);
    rt_synth_set_fate(synth, RT_SYNTH_TALLIED);
    add_sends(synth, 1, 8, 16);
    rt_synth_close(synth, RT_SYNTH_FINISHED, 0);
    struct rt_buffer file = read_file(FILE_0);
    struct ringtrace_open_options options = {.size = sizeof options, .threads = 1};
    uint64_t seed = 1;
    unsigned opened = 0;
    for (int round = 0; round < 3000; round++) {
        struct rt_buffer forged = forge(&file, &seed);
        write_file(FILE_0, forged.data, forged.size);
        free(forged.data);
        struct ringtrace_run *run;
        struct ringtrace_cursor *cursor;
        struct ringtrace_error error;
        const struct ringtrace_event *event;
        if (ringtrace_run_open("T", &options, &run, &error)) {
            assert_int_equal(error.status, RINGTRACE_ERROR_DAMAGED);
            continue;
        }
        opened++;
        if (ringtrace_totals_read(run, NULL, check_peer, run, &error))
            assert_int_equal(error.status, RINGTRACE_ERROR_DAMAGED);
        if (!ringtrace_cursor_open(run, NULL, round % 2, &cursor, &error))
            while (!ringtrace_cursor_next(cursor, &event, &error) && event)
                assert_in_range(event->thread, 0, RT_MAX_LANES - 1);
        ringtrace_cursor_close(cursor);
        ringtrace_run_close(run);
    }
    assert_true(opened > 2000);
    free(file.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(every_cut_and_flip_of_a_lone_file),
        CASE(every_cut_and_flip_of_one_file_of_two),
        CASE(every_cut_and_flip_of_a_profile),
        CASE(a_damaged_block_is_counted_as_lost),
        CASE(finalized_without_an_end_is_unfinished),
        CASE(blocks_after_a_torn_one_are_found),
        CASE(a_newer_format_is_refused),
        CASE(unknown_blocks_and_definitions_are_skipped),
        CASE(a_file_that_changes_after_opening_is_an_error),
        CASE(events_of_another_lane_or_time_than_was_indexed_are_an_error),
        CASE(wrong_bytes_with_right_checksums_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
