/* Every cut and every changed byte of a trace file, a merged file and a .prof file. Rings and state
 * files, which take a real process, are in test_read_rings.c. */
#include "answers.h"
#include "fixture.h"

#include <ctype.h>
#include <fcntl.h>
#include <ringtrace/merge.h>
#include <unistd.h>

#define FILE_0 "T/synth/node0.1000.rt"

/* Rank 0 has two threads, a communicator, names, and definitions between its blocks of events. */
static void write_run(uint32_t ranks, const char *level)
{
    for (uint32_t rank = 0; rank < ranks; rank++) {
        struct rt_synth *synth = RANK(rank, ranks, .block_events = 3, .level = level);
        add_sends(synth, 0, 0, rank ? 1 : 4);
        if (!rank) {
            rt_synth_flush(synth);
            rt_synth_comm(synth, 3, (struct rt_comm_definition){.id = 7, .local_ranges = 1},
                          &(struct rt_rank_range){0, 1, ranks});
            rt_synth_name(synth, RINGTRACE_NAME_COMM, 3, "rows");
            rt_synth_name(synth, RINGTRACE_NAME_SCOPE, 1, "solve");
            struct rt_record record = send_record(0, 4096, 500, 900);
            record.sig.comm = 3;
            record.sig.scope = 1;
            record.sig.tag = 5;
            rt_synth_record(synth, 1, record);
        }
        rt_synth_close(synth, RT_SYNTH_FINISHED, 0);
    }
}

static void try_file(const char *trace, const char *file)
{
    struct answers right = read_answers(trace);
    assert_true(right.complete && right.count >= 5);
    free(right.events.data);
    assert_true(try_cuts((struct trial){.trace = trace, .file = file}) > 500);
    assert_true(try_changes((struct trial){.trace = trace, .file = file}) > 300);
}

TEST(a_lone_trace_file)
{
    write_run(1, "trace");
    try_file("T", FILE_0);
}

TEST(one_trace_file_of_two)
{
    write_run(2, "trace");
    try_file("T", FILE_0);
}

TEST(a_profile)
{
    write_run(1, "profile");
    try_file("T", FILE_0);
}

TEST(a_merged_file)
{
    write_run(2, "trace");
    struct ringtrace_merge *merge;
    struct ringtrace_error error;
    int fd = open("M", O_WRONLY | O_CREAT, 0600);
    assert_int_equal(ringtrace_merge_open((const char *[]){"T"}, 1, NULL, &merge, &error), 0);
    assert_int_equal(ringtrace_merge_write(merge, fd, &error), 0);
    ringtrace_merge_close(merge);
    close(fd);
    try_file("M", "M");
}

static const char prof[] = "# POINT TO POINT\n"
                           "E\t0\t1\t301 bytes\t3 msgs sent\n"
                           "I\t0\t1\t0 bytes\t2 msgs sent\n"
                           "# OSC\n"
                           "S\t0\t1\t8 bytes\t1 msgs sent\n"
                           "# COLLECTIVES\n"
                           "C\t0\t1\t4 bytes\t1 msgs sent\n"
                           "D\tMPI_COMM_WORLD\tprocs: 0,1\n"
                           "O2A\t0\t4 bytes\t1 msgs sent\n"
                           "A2O\t0\t0 bytes\t0 msgs sent\n"
                           "A2A\t0\t0 bytes\t0 msgs sent\n"
                           "# POINT TO POINT\n"
                           "E\t1\t0\t77 bytes\t1 msgs sent\n"
                           "# OSC\n"
                           "# COLLECTIVES\n"
                           "C\t1\t0\t4 bytes\t1 msgs sent\n"
                           "D\tMPI_COMM_WORLD\tprocs: 0,1\n"
                           "O2A\t1\t4 bytes\t1 msgs sent\n"
                           "A2O\t1\t0 bytes\t0 msgs sent\n"
                           "A2A\t1\t0 bytes\t0 msgs sent\n";

/* Nothing can tell a digit that became another, or one letter of a line's kind from another. */
static bool is_honest_but_for_values(const struct answers *seen, const struct answers *right,
                                     size_t at)
{
    struct rt_buffer file = read_file("P");
    bool digit = isdigit(prof[at]) && isdigit(file.data[at]);
    bool kind = prof[at + 1] == '\t' && isupper(prof[at]) && isupper(file.data[at]);
    free(file.data);
    return digit || kind || is_honest(seen, right, at);
}

TEST(a_prof_file)
{
    write_file("P", prof, strlen(prof));
    struct trial trial = {.trace = "P", .file = "P"};
    assert_true(try_cuts(trial) > 400);
    trial.judge = is_honest_but_for_values;
    assert_true(try_changes(trial) > 400);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_lone_trace_file), CASE(one_trace_file_of_two), CASE(a_profile),
        CASE(a_merged_file),     CASE(a_prof_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
