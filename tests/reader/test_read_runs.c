/* Finding runs, and what an open one says of its processes and communicators. */
#include "fixture.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_run(const char *id, uint64_t started_unix_ns)
{
    struct rt_synth *synth = RANK(0, 1, .run = id, .run_started_unix_ns = started_unix_ns);
    rt_synth_property(synth, RT_KEY_NONCE, id + 1);
    add_sends(synth, 0, 0, 1);
    rt_synth_close(synth, RT_SYNTH_FINISHED, 0);
}

static bool note_run(const struct ringtrace_run_entry *entry, void *text)
{
    sprintf(strchr(text, '\0'), "%s/%s/%d ", entry->id, entry->nonce, (int)entry->started_unix_ns);
    return true;
}

static enum ringtrace_status choose(const char *path, const char *wanted, const char *expected)
{
    struct ringtrace_open_options options = {.size = sizeof options, .run = wanted};
    struct ringtrace_run *run;
    struct ringtrace_error error;
    enum ringtrace_status status = ringtrace_run_open(path, &options, &run, &error);
    if (!status)
        assert_string_equal(ringtrace_run_info(run)->id, expected);
    ringtrace_run_close(run);
    return status;
}

TEST(runs_are_listed_and_chosen)
{
    write_run("abd", 30);
    write_run("ab", 10);
    write_run("abc1", 20);
    assert_int_equal(mkdir("T/plots", 0777), 0);
    write_file("T/stray.rt", "x", 1);
    char text[100] = "";
    struct ringtrace_error error;
    assert_int_equal(ringtrace_runs_list("T", note_run, text, &error), RINGTRACE_OK);
    assert_string_equal(text, "ab/b/10 abc1/bc1/20 abd/bd/30 ");

    assert_int_equal(choose("T", NULL, "abd"), RINGTRACE_OK);
    assert_int_equal(choose("T", "ab", "ab"), RINGTRACE_OK);
    assert_int_equal(choose("T", "abc", "abc1"), RINGTRACE_OK);
    assert_int_equal(choose("T", "a", ""), RINGTRACE_ERROR_ARGUMENT);
    assert_int_equal(choose("T", "b", ""), RINGTRACE_ERROR_NOT_FOUND);
    assert_int_equal(choose("T/ab/", NULL, "ab"), RINGTRACE_OK);
    assert_int_equal(choose("T/ab/node0.1000.rt", NULL, "ab"), RINGTRACE_OK);
    assert_int_equal(rename("T/ab", "my run"), 0);
    assert_int_equal(choose("my run", NULL, "ab"), RINGTRACE_OK);
}

TEST(what_is_no_trace_is_refused)
{
    expect_refusal("T", RINGTRACE_ERROR_NOT_FOUND, "T does not exist");
    assert_int_equal(mkdir("T", 0777), 0);
    expect_refusal("T", RINGTRACE_ERROR_NOT_FOUND, "T holds no trace");
    write_file("T/notes.txt", "some notes, and no trace", 24);
    expect_refusal("T", RINGTRACE_ERROR_NOT_FOUND, "T holds no trace");
    expect_refusal("T/notes.txt", RINGTRACE_ERROR_DAMAGED, "is not a ringtrace trace");
    assert_int_equal(mkfifo("T/pipe.rt", 0600), 0);
    expect_refusal("T", RINGTRACE_ERROR_SYSTEM, "pipe.rt");
}

TEST(runs_never_mix)
{
    write_run("first", 10);
    rt_synth_close(RANK(1, 2, .run = "second", .host = "a"), RT_SYNTH_FINISHED, 0);
    assert_int_equal(rename("T/second/a.1001.rt", "T/first/a.1001.rt"), 0);
    struct ringtrace_run *run = open_run("T");
    assert_string_equal(ringtrace_run_info(run)->id, "first");
    assert_int_equal(ringtrace_run_info(run)->processes, 1);
    expect_problem(run, RINGTRACE_PROBLEM_DAMAGED, "1 process of another run");
    ringtrace_run_close(run);
}

TEST(processes_have_ranks_nodes_and_times)
{
    const char *hosts[] = {"z", "a", "z"};
    for (uint32_t rank = 0; rank < 3; rank++) {
        /* The clocks of the two nodes have different rates and origins. */
        struct rt_synth *synth =
            RANK(rank, 3, .host = hosts[rank], .start_ns = 7000 - 1000 * rank,
                 .ticks_per_ns = rank == 1 ? 2 : 3,
                 .run_started_unix_ns = RT_SYNTH_STARTED_UNIX_NS + (rank == 1 ? 500 : 0));
        rt_synth_moment(synth, RT_KEY_READY_TICKS, 8000);
        rt_synth_moment(synth, RT_KEY_FINALIZING_TICKS, 3600000000000);
        rt_synth_property(synth, "colour", "red");
        rt_synth_property(synth, "colour", "blue");
        add_sends(synth, rank, 100, 110);
        rt_synth_close(synth, RT_SYNTH_FINISHED, 3600000009000);
    }
    struct ringtrace_run *run = open_run("T");
    const struct ringtrace_run_info *info = ringtrace_run_info(run);
    assert_true(info->complete);
    assert_int_equal(info->nodes, 2);
    assert_int_equal(info->started_unix_ns, RT_SYNTH_STARTED_UNIX_NS + 5000);
    assert_int_equal(info->duration_ns, 3600000004500);
    assert_string_equal(ringtrace_run_node(run, 1), "a");
    assert_null(ringtrace_run_node(run, 2));
    const int64_t starts[] = {2000, 1500, 0};
    for (int32_t rank = 0; rank < 3; rank++) {
        const struct ringtrace_process *process = ringtrace_run_rank(run, rank);
        int64_t skew = rank == 1 ? 500 : 0;
        assert_int_equal(process->node, rank == 1);
        assert_int_equal(process->pid, 1000 + rank);
        assert_int_equal(process->threads, rank + 1);
        assert_int_equal(process->start_ns, starts[rank]);
        assert_int_equal(process->ready_ns, 3000 + skew);
        assert_int_equal(process->finalizing_ns, 3599999995000 + skew);
        assert_string_equal(ringtrace_process_property(process, "colour"), "blue");
        assert_null(ringtrace_process_property(process, "color"));
    }
    expect_sums(run, NULL, 30, 240, 300);
    ringtrace_run_close(run);
}

TEST(a_serial_process_is_rank_0)
{
    rt_synth_close(RANK(0, 0), RT_SYNTH_FINISHED, 50);
    struct ringtrace_run *run = open_run("T");
    assert_true(ringtrace_run_info(run)->complete);
    assert_int_equal(ringtrace_run_info(run)->ranks, 1);
    assert_int_equal(ringtrace_run_rank(run, 0)->finalizing_ns, 50);
    expect_sums(run, NULL, 0, 0, 0);
    ringtrace_run_close(run);
}

TEST(every_way_of_ending_is_told_apart)
{
    const enum rt_synth_ending endings[] = {RT_SYNTH_FINISHED, RT_SYNTH_UNFINALIZED,
                                            RT_SYNTH_KILLED, RT_SYNTH_VANISHED, RT_SYNTH_RUNNING};
    const enum ringtrace_process_state states[] = {
        RINGTRACE_PROCESS_FINISHED, RINGTRACE_PROCESS_UNFINALIZED, RINGTRACE_PROCESS_DEAD,
        RINGTRACE_PROCESS_DEAD, RINGTRACE_PROCESS_RUNNING};
    for (uint32_t rank = 0; rank < 5; rank++) {
        struct rt_synth *synth = RANK(rank, 9);
        add_sends(synth, 0, 0, 3);
        rt_synth_set_fate(synth, rank ? RT_SYNTH_LOST : RT_SYNTH_DROPPED);
        add_sends(synth, 0, 3, 5);
        rt_synth_close(synth, endings[rank], 0);
    }
    rt_synth_close(RANK(6, 9), RT_SYNTH_FINISHED, 0);
    rt_synth_close(RANK(6, 9, .pid = 7, .start_ns = 5), RT_SYNTH_FINISHED, 0);
    struct rt_synth *early = RANK(0, 0, .pid = 8);
    rt_synth_property(early, RT_KEY_MPI, "Synthetic MPI");
    rt_synth_close(early, RT_SYNTH_KILLED, 0);

    struct ringtrace_run *run = open_run("T");
    for (int32_t rank = 0; rank < 5; rank++) {
        assert_int_equal(ringtrace_run_rank(run, rank)->state, states[rank]);
        assert_int_equal(ringtrace_run_rank(run, rank)->lost_events, rank < 3 ? 2 : 0);
    }
    assert_null(ringtrace_run_rank(run, 5));
    assert_null(ringtrace_run_rank(run, RINGTRACE_NONE));
    assert_int_equal(ringtrace_run_rank(run, 6)->pid, 1006);
    assert_int_equal(ringtrace_run_process(run, 6)->rank, RINGTRACE_NONE);
    assert_int_equal(ringtrace_run_info(run)->lost_events, 6);
    expect_problem(run, RINGTRACE_PROBLEM_MISSING_RANKS, "ranks 5, 7-8 of 9 are missing");
    expect_problem(run, RINGTRACE_PROBLEM_DUPLICATE_RANK, "rank 6: ");
    expect_problem(run, RINGTRACE_PROBLEM_RUNNING, "rank 4: still running");
    expect_problem(run, RINGTRACE_PROBLEM_UNFINISHED, "rank 1: unfinished (exited");
    expect_problem(run, RINGTRACE_PROBLEM_UNFINISHED, "ranks 2-3 and 1 process without a rank");
    expect_problem(run, RINGTRACE_PROBLEM_LOST_EVENTS, "rank 0: lost 2 events, dropped");
    expect_problem(run, RINGTRACE_PROBLEM_LOST_EVENTS, "ranks 1-2: lost 4 events");
    assert_int_equal(count_problems(run), 7);
    expect_sums(run, NULL, 15, 120, 150);
    ringtrace_run_close(run);
}

TEST(a_run_that_died_in_mpi_init_claims_no_size)
{
    struct rt_synth *synth = RANK(0, 0);
    rt_synth_property(synth, RT_KEY_MPI, "Synthetic MPI");
    rt_synth_close(synth, RT_SYNTH_KILLED, 0);
    struct ringtrace_run *run = open_run("T");
    expect_problem(run, RINGTRACE_PROBLEM_MISSING_RANKS, "every rank is missing");
    ringtrace_run_close(run);
}

TEST(a_caveat_leaves_a_run_complete)
{
    for (uint32_t rank = 0; rank < 3; rank++) {
        struct rt_synth *synth = RANK(rank, 3);
        if (rank)
            rt_synth_property(synth, RT_KEY_CAVEAT "tool", "another tool came first");
        rt_synth_close(synth, RT_SYNTH_FINISHED, 0);
    }
    struct ringtrace_run *run = open_run("T");
    assert_true(ringtrace_run_info(run)->complete);
    assert_int_equal(count_problems(run), 1);
    assert_int_equal(ringtrace_run_problem(run, 0)->rank, 1);
    expect_problem(run, RINGTRACE_PROBLEM_CAVEAT, "ranks 1-2: another tool came first");
    ringtrace_run_close(run);
}

TEST(members_share_one_communicator)
{
    const struct rt_rank_range in_pieces[] = {{0, 5, 1}, {1, 1, 2}, {3, 1, 3}};
    const struct rt_rank_range sides[] = {{5, -2, 3}, {0, 2, 3}, {5, -2, 3}};
    for (uint32_t rank = 0; rank < 6; rank++) {
        struct rt_synth *synth = RANK(rank, 6);
        rt_synth_comm(synth, 3 + rank, (struct rt_comm_definition){77, 1, rank, 3, 0}, in_pieces);
        if (rank >= 2)
            rt_synth_name(synth, RINGTRACE_NAME_COMM, 3 + rank, rank == 2 ? "copy" : "other");
        uint32_t own_rank = rank % 2 ? (5 - rank) / 2 : rank / 2;
        rt_synth_comm(synth, 20, (struct rt_comm_definition){78, 1, own_rank, 1, 1},
                      sides + (rank % 2 == 0));
        struct rt_record record = send_record(0, 8, 0, 10);
        record.sig.comm = 20;
        rt_synth_record(synth, 0, record);
        rt_synth_close(synth, RT_SYNTH_FINISHED, 0);
    }
    struct ringtrace_run *run = open_run("T");
    assert_int_equal(ringtrace_run_info(run)->comms, 3 + 6);
    const struct ringtrace_comm *world = ringtrace_run_comm(run, 0);
    const struct ringtrace_comm *copy = ringtrace_run_comm(run, 2);
    const struct ringtrace_comm *inter = ringtrace_run_comm(run, 3);
    assert_string_equal(world->name, "world");
    assert_string_equal(ringtrace_run_comm(run, 1)->name, "self");
    assert_string_equal(copy->name, "copy");
    assert_ptr_equal(copy->groups[0], world->groups[0]);
    assert_null(copy->groups[1]);
    assert_int_equal(world->groups[0]->size, 6);
    assert_memory_equal(inter->groups[1]->ranges, &sides[0], sizeof sides[0]);

    struct ringtrace_cursor *cursor;
    struct ringtrace_error error;
    const struct ringtrace_event *event;
    assert_int_equal(ringtrace_cursor_open(run, NULL, RINGTRACE_BY_TIME, &cursor, &error), 0);
    for (int rank = 0; rank < 6; rank++) {
        assert_int_equal(ringtrace_cursor_next(cursor, &event, &error), 0);
        const struct ringtrace_membership *member = event->subject->comm;
        const struct ringtrace_rank_range *range = member->local->ranges;
        assert_ptr_equal(member->comm, inter);
        assert_ptr_equal(member->remote, inter->groups[rank % 2 == 0]);
        assert_int_equal(range->first + range->stride * (int)member->own_rank, rank);
    }
    ringtrace_cursor_close(cursor);
    ringtrace_run_close(run);
}

TEST(thousands_of_files_need_few_descriptors)
{
    for (uint32_t rank = 0; rank < 4096; rank++) {
        struct rt_synth *synth = RANK(rank, 4096, .block_events = 2);
        add_sends(synth, 0, 0, 4);
        rt_synth_close(synth, RT_SYNTH_FINISHED, 0);
    }
    struct rt_buffer file = read_file("T/synth/node0.1017.rt");
    write_file("T/synth/node0.1017.rt", file.data, find_block(&file, RT_BLOCK_EVENTS, 1) + 50);
    free(file.data);
    assert_int_equal(unlink("T/synth/node0.3000.rt"), 0);
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, before.rlim_max}), 0);

    struct ringtrace_open_options options = {.size = sizeof options, .threads = 100};
    struct ringtrace_run *run;
    struct ringtrace_error error;
    assert_int_equal(ringtrace_run_open("T", &options, &run, &error), RINGTRACE_OK);
    assert_int_equal(ringtrace_run_info(run)->processes, 4095);
    expect_problem(run, RINGTRACE_PROBLEM_MISSING_RANKS, "rank 2000 of 4096 is missing");
    expect_problem(run, RINGTRACE_PROBLEM_DAMAGED, "node0.1017.rt (rank 17) is cut short");
    expect_problem(run, RINGTRACE_PROBLEM_UNFINISHED, "rank 17: ");
    assert_int_equal(count_problems(run), 3);
    const uint64_t count = 4 * 4094 + 2;
    expect_sums(run, NULL, count, 8 * count, 10 * count);
    ringtrace_run_close(run);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &before), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(runs_are_listed_and_chosen),
        CASE(what_is_no_trace_is_refused),
        CASE(runs_never_mix),
        CASE(processes_have_ranks_nodes_and_times),
        CASE(a_serial_process_is_rank_0),
        CASE(every_way_of_ending_is_told_apart),
        CASE(a_run_that_died_in_mpi_init_claims_no_size),
        CASE(a_caveat_leaves_a_run_complete),
        CASE(members_share_one_communicator),
        CASE(thousands_of_files_need_few_descriptors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
