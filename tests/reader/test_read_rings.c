/* Live and dead rings, as the real recorder leaves them. */
#include "answers.h"
#include "core/producer.h"
#include "core/recorder.h"
#include "fixture.h"
#include "reader/run/run.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Shared with the recording child. */
static struct {
    _Atomic uint64_t sent;
    _Atomic bool ready;
    _Atomic bool go_on;
} * progress;

static void record_sends(uint64_t count)
{
    struct rt_producer *producer = rt_producer_get();
    for (uint64_t i = 0; i < count; i++) {
        uint64_t now = rt_producer_now(producer);
        struct rt_record record = send_record(0, 8, now, now);
        record.sig.tag = (int32_t)(progress->sent % 1000);
        rt_producer_append(producer, &record);
        progress->sent++;
    }
}

static void record_polls(uint64_t count)
{
    struct rt_producer *producer = rt_producer_get();
    for (uint64_t i = 0; i < count; i++) {
        uint64_t now = rt_producer_now(producer);
        struct rt_record record = {.start_ticks = now, .end_ticks = now};
        record.sig.kind = RINGTRACE_CALL;
        record.sig.call = RT_MPI_Test;
        rt_producer_poll(producer, &record);
    }
}

/* Returns once `body` has set progress->ready, or has returned. The child then waits to be killed.
 * Its drain writes only when asked to, or when a lane fills. */
static pid_t start_child(void (*body)(void), const char *level)
{
    if (!progress)
        progress = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    memset(progress, 0, sizeof *progress);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child) {
        while (!progress->ready) {
            assert_int_equal(waitpid(child, NULL, WNOHANG), 0);
            usleep(1000);
        }
        return child;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setenv("RINGTRACE_OUTPUT", "T", 1);
    setenv("RINGTRACE_LEVEL", level, 1);
    setenv("RINGTRACE_FLUSH_INTERVAL", "3600s", 1);
    setenv("RINGTRACE_STALL_TIMEOUT", "3600s", 1);
    setenv("RINGTRACE_LANE_SIZE", "64K", 1);
    setenv("RINGTRACE_SAMPLERS", "off", 1);
    if (!rt_recorder_start())
        _exit(1);
    rt_define_property(RT_KEY_MPI, "none");
    rt_recorder_set_world(0, 1);
    rt_recorder_flush();
    body();
    progress->ready = true;
    for (;;)
        pause();
}

static void kill_child(pid_t child)
{
    assert_int_equal(kill(child, SIGKILL), 0);
    assert_int_equal(waitpid(child, NULL, 0), child);
}

static const char *only_file(const char *pattern)
{
    static char path[256];
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    strncpy(path, found.gl_pathv[0], sizeof path - 1);
    globfree(&found);
    return path;
}

static void expect_run(enum ringtrace_process_state state, uint64_t sends, uint64_t polls,
                       size_t problems)
{
    struct ringtrace_run *run = open_run("T");
    assert_int_equal(ringtrace_run_rank(run, 0)->state, state);
    assert_int_equal(ringtrace_run_info(run)->lost_events, 0);
    assert_int_equal(count_problems(run), problems);
    struct sums sums = sum_totals(run, NULL);
    assert_int_equal(sums.count, sends + polls);
    assert_int_equal(sums.bytes, 8 * sends);
    if (ringtrace_run_info(run)->level == RINGTRACE_LEVEL_TRACE)
        expect_sums(run, NULL, sums.count, sums.bytes, 0);
    ringtrace_run_close(run);
}

/* Leaves the lane's last 50 records, which wrap around, and an open fold in the ring alone. */
static void flush_midway(void)
{
    record_sends(3050);
    record_polls(5);
    rt_recorder_flush();
    record_polls(2);
    record_sends(50);
    record_polls(30);
    rt_define_property("late", "yes");
}

static void check_ring_adds_the_rest(const char *level)
{
    pid_t child = start_child(flush_midway, level);
    expect_run(RINGTRACE_PROCESS_RUNNING, 3100, 37, 1);
    kill_child(child);
    expect_run(RINGTRACE_PROCESS_DEAD, 3100, 37, 1);
    append_file(only_file("T/*/*.rt"), "torn", 4);
    expect_run(RINGTRACE_PROCESS_DEAD, 3100, 37, 1);

    /* Without the ring, the state file still has the first fold; the torn end is now damage. */
    assert_int_equal(unlink(only_file("rings/*.ring")), 0);
    expect_run(RINGTRACE_PROCESS_DEAD, 3050, 5, 2);
}

TEST(a_ring_adds_the_rest_of_a_trace)
{
    check_ring_adds_the_rest("trace");
}

TEST(a_ring_adds_the_rest_of_a_profile)
{
    check_ring_adds_the_rest("profile");
}

TEST(a_ring_of_version_1_has_no_repeats)
{
    kill_child(start_child(flush_midway, "trace"));
    const char *path = only_file("rings/*.ring");
    struct rt_buffer file = read_file(path);
    struct rt_ring ring;
    struct rt_lane lane;
    memcpy(&ring, file.data, sizeof ring);
    memcpy(&lane, file.data + ring.lanes_offset, sizeof lane);
    memset(file.data + lane.repeats_offset, 0xff, lane.capacity * sizeof(struct rt_repeat));
    ring.version = 1;
    lane.repeats_offset = 0;
    memcpy(file.data, &ring, sizeof ring);
    memcpy(file.data + ring.lanes_offset, &lane, sizeof lane);
    write_file(path, file.data, file.size);
    free(file.data);
    expect_run(RINGTRACE_PROCESS_DEAD, 3100, 37, 1);
}

TEST(salvaged_blocks_can_replace_the_ring)
{
    kill_child(start_child(flush_midway, "trace"));
    struct ringtrace_run *run = open_run("T");
    const struct rt_process *process = rt_process_of(ringtrace_run_rank(run, 0));
    assert_string_equal(ringtrace_process_property(&process->view, "late"), "yes");
    append_file(rt_process_path(run, process), rt_rare(process)->salvaged.data,
                rt_rare(process)->salvaged.size);
    ringtrace_run_close(run);
    expect_run(RINGTRACE_PROCESS_DEAD, 3100, 37, 1);
    assert_int_equal(unlink(only_file("rings/*.ring")), 0);
    expect_run(RINGTRACE_PROCESS_DEAD, 3100, 37, 1);
}

static void finalize(void)
{
    record_sends(10);
    rt_define_property(RT_KEY_FINALIZED, "1");
}

TEST(a_ring_vouches_for_a_process_killed_after_finalizing)
{
    kill_child(start_child(finalize, "trace"));
    expect_run(RINGTRACE_PROCESS_FINISHED, 10, 0, 0);
}

/* Sets the ring back to before the drain had written any of it. */
static void forget_hand_over(void)
{
    int fd = open(only_file("rings/*.ring"), O_WRONLY);
    uint64_t zero = 0;
    assert_int_equal(pwrite(fd, &zero, sizeof zero, offsetof(struct rt_ring, definitions_tail)),
                     sizeof zero);
    close(fd);
    assert_int_equal(unlink(only_file("T/*/*.state")), 0);
}

TEST(a_ring_needs_no_file)
{
    kill_child(start_child(finalize, "trace"));
    forget_hand_over();
    assert_int_equal(truncate(only_file("T/*/*.rt"), 0), 0);
    expect_run(RINGTRACE_PROCESS_FINISHED, 10, 0, 0);
    assert_int_equal(unlink(only_file("T/*/*.rt")), 0);
    expect_run(RINGTRACE_PROCESS_FINISHED, 10, 0, 0);
    assert_int_equal(rmdir(only_file("T/*")), 0);
    expect_run(RINGTRACE_PROCESS_FINISHED, 10, 0, 0);
}

TEST(only_the_runs_own_rings_are_joined)
{
    kill_child(start_child(finalize, "trace"));
    rt_synth_close(RANK(0, 1), RT_SYNTH_FINISHED, 0);
    struct ringtrace_run *run = open_run("T/synth");
    assert_true(ringtrace_run_info(run)->complete);
    expect_sums(run, NULL, 0, 0, 0);
    ringtrace_run_close(run);

    const char *ring = only_file("rings/*.ring");
    assert_int_equal(rename(ring, "elsewhere"), 0);
    assert_int_equal(symlink("../elsewhere", ring), 0);
    expect_run(RINGTRACE_PROCESS_DEAD, 0, 0, 1);
}

static void send_in_bursts(void)
{
    progress->ready = true;
    for (;; progress->go_on = false) {
        record_sends(20000);
        while (!progress->go_on)
            usleep(100);
    }
}

static void check_busy_ring(const char *level)
{
    pid_t child = start_child(send_in_bursts, level);
    for (int round = 0; round < 60; round++) {
        progress->go_on = true;
        usleep(200);
        uint64_t before = progress->sent;
        struct ringtrace_run *run = open_run("T");
        struct sums sums = sum_totals(run, NULL);
        assert_in_range(sums.count, before, progress->sent + 1);
        assert_int_equal(sums.bytes, 8 * sums.count);
        assert_int_equal(count_problems(run), 1);
        expect_problem(run, RINGTRACE_PROBLEM_RUNNING, "rank 0");
        ringtrace_run_close(run);
    }
    progress->go_on = true;
    usleep(300);
    kill_child(child);
    struct ringtrace_run *run = open_run("T");
    assert_in_range(sum_totals(run, NULL).count, progress->sent, progress->sent + 1);
    assert_int_equal(count_problems(run), 1);
    ringtrace_run_close(run);
}

TEST(nothing_falls_between_a_busy_ring_and_its_file)
{
    check_busy_ring("trace");
}

TEST(nothing_falls_between_a_busy_ring_and_its_tally)
{
    check_busy_ring("counts");
}

static void flush_twice(void)
{
    record_sends(3);
    rt_recorder_flush();
    record_sends(2);
    record_polls(4);
    rt_recorder_flush();
    record_sends(2);
    record_polls(2);
    rt_define_property("late", "yes");
}

/* The warning stands already: that the process died, and that its last calls may be missing. */
static bool holds_no_more(const struct answers *seen, const struct answers *right, size_t at)
{
    (void)at;
    return !seen->refused && !seen->complete && seen->count <= right->count &&
           !count_wrong_events(seen, right);
}

static void try_state_file(const char *level)
{
    kill_child(start_child(flush_twice, level));
    assert_int_equal(unlink(only_file("rings/*.ring")), 0);
    expect_run(RINGTRACE_PROCESS_DEAD, 5, 4, 1);
    struct trial trial = {.trace = "T", .file = only_file("T/*/*.state"), .judge = holds_no_more};
    assert_true(try_cuts(trial) + try_changes(trial) > 500);
}

TEST(every_byte_of_the_state_of_a_trace)
{
    try_state_file("trace");
}

TEST(every_byte_of_the_state_of_a_profile)
{
    try_state_file("profile");
}

/* A ring has no checksums, so its values may be wrong; but the run is never called complete. */
static bool is_incomplete(const struct answers *seen, const struct answers *right, size_t at)
{
    (void)right, (void)at;
    return !seen->refused && !seen->complete;
}

static void try_ring(const char *level)
{
    kill_child(start_child(flush_twice, level));
    expect_run(RINGTRACE_PROCESS_DEAD, 7, 6, 1);
    struct trial trial = {.trace = "T", .file = only_file("rings/*.ring")};
    struct rt_buffer file = read_file(trial.file);
    struct rt_ring ring;
    struct rt_lane lane;
    memcpy(&ring, file.data, sizeof ring);
    memcpy(&lane, file.data + ring.lanes_offset, sizeof lane);
    free(file.data);
    uint64_t tally = ring.tally_offset[ring.tally_generation % 2];
    uint64_t totals =
        tally + sizeof(struct rt_tally_header) + ring.lane_count * sizeof(struct rt_span);
    /* All that is in use, from the end of the file. */
    const struct rt_span parts[] = {
        {lane.repeats_offset + lane.tail * sizeof(struct rt_repeat),
         lane.repeats_offset + lane.head * sizeof(struct rt_repeat)},
        {lane.records_offset + lane.tail * sizeof(struct rt_record),
         lane.records_offset + lane.head * sizeof(struct rt_record)},
        {totals, totals + sizeof(struct rt_total)},
        {tally, tally + sizeof(struct rt_tally_header) + sizeof(struct rt_span)},
        {ring.definitions_offset + ring.definitions_tail,
         ring.definitions_offset + ring.definitions_head},
        {ring.lanes_offset + offsetof(struct rt_lane, tail), ring.lanes_offset + sizeof lane},
        {ring.lanes_offset, ring.lanes_offset + offsetof(struct rt_lane, folds[1])},
        {0, offsetof(struct rt_ring, host)},
    };
    for (size_t part = 0; part < sizeof parts / sizeof *parts; part++) {
        trial.bytes = parts[part];
        trial.judge = is_incomplete;
        try_changes(trial);
        trial.judge = is_honest;
        assert_int_equal(try_cuts(trial), parts[part].to - parts[part].from);
    }
    assert_int_equal(truncate(trial.file, (off_t)ring.definitions_offset), 0);
    struct ringtrace_run *run = open_run("T");
    expect_problem(run, RINGTRACE_PROBLEM_DAMAGED, "its ring is damaged");
    assert_int_equal(sum_totals(run, NULL).count, 9);
    ringtrace_run_close(run);
}

TEST(every_byte_of_the_ring_of_a_trace)
{
    try_ring("trace");
}

TEST(every_byte_of_the_ring_of_a_profile)
{
    try_ring("profile");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_ring_adds_the_rest_of_a_trace),
        CASE(a_ring_adds_the_rest_of_a_profile),
        CASE(a_ring_of_version_1_has_no_repeats),
        CASE(salvaged_blocks_can_replace_the_ring),
        CASE(a_ring_vouches_for_a_process_killed_after_finalizing),
        CASE(a_ring_needs_no_file),
        CASE(only_the_runs_own_rings_are_joined),
        CASE(nothing_falls_between_a_busy_ring_and_its_file),
        CASE(nothing_falls_between_a_busy_ring_and_its_tally),
        CASE(every_byte_of_the_state_of_a_trace),
        CASE(every_byte_of_the_state_of_a_profile),
        CASE(every_byte_of_the_ring_of_a_trace),
        CASE(every_byte_of_the_ring_of_a_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
