/* <ringtrace/team.h> as a program would use it, here between two processes over a socket. */
#include "fixture.h"

#include <ringtrace/matching.h>
#include <ringtrace/team.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int partner;
static pid_t member;

static void send_message(uint32_t to, const void *bytes, size_t size, void *argument)
{
    (void)to, (void)argument;
    if (write(partner, &size, sizeof size) != sizeof size ||
        (size && write(partner, bytes, size) != (ssize_t)size))
        abort();
}

static void *receive_message(uint32_t from, size_t *size, void *argument)
{
    (void)from, (void)argument;
    void *bytes =
        recv(partner, size, sizeof *size, MSG_WAITALL) == sizeof *size ? malloc(*size + 1) : NULL;
    if (!bytes || (*size && recv(partner, bytes, *size, MSG_WAITALL) != (ssize_t)*size))
        abort();
    return bytes;
}

static const struct ringtrace_team team = {sizeof team, 2, send_message, receive_message, NULL};

/* Each of four ranks sends 100 times, but loses `lost` of those after its first 50. */
static struct ringtrace_run *open_as_team(unsigned lost)
{
    for (uint32_t rank = 0; rank < 4; rank++) {
        struct rt_synth *synth = RANK(rank, 4, .block_events = 10);
        add_sends(synth, 0, 0, 50);
        rt_synth_set_fate(synth, RT_SYNTH_LOST);
        add_sends(synth, 0, 50, 50 + lost);
        rt_synth_set_fate(synth, RT_SYNTH_KEPT);
        add_sends(synth, 0, 50 + lost, 100);
        rt_synth_close(synth, RT_SYNTH_FINISHED, 0);
    }
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    member = fork();
    partner = ends[!member];
    close(ends[!!member]);
    if (!member) {
        ringtrace_team_serve(&team);
        _exit(0);
    }
    struct ringtrace_run *run;
    struct ringtrace_error error;
    assert_int_equal(ringtrace_team_open(&team, "T", NULL, &run, &error), RINGTRACE_OK);
    return run;
}

static void close_team(struct ringtrace_run *run)
{
    int status = -1;
    ringtrace_run_close(run);
    ringtrace_team_dismiss(&team);
    waitpid(member, &status, 0);
    assert_int_equal(status, 0);
    close(partner);
}

TEST(each_window_gets_its_own_totals)
{
    struct ringtrace_run *run = open_as_team(0);
    assert_int_equal(sum_totals(run, FILTER(.windowed = true, .to_ns = 1000)).count, 40);
    assert_int_equal(sum_totals(run, NULL).time_ns, 4000);
    assert_int_equal(sum_totals(run, FILTER(.windowed = true, .to_ns = 2500)).count, 100);
    close_team(run);
}

TEST(the_leader_reads_the_events_of_every_member)
{
    struct ringtrace_run *run = open_as_team(0);
    const struct ringtrace_filter *early = FILTER(.windowed = true, .to_ns = 2500);
    struct ringtrace_cursor *cursor;
    const struct ringtrace_event *event;
    struct ringtrace_error error;
    assert_int_equal(ringtrace_cursor_open(run, early, RINGTRACE_BY_TIME, &cursor, &error),
                     RINGTRACE_OK);
    for (int i = 0; i < 100; i++) {
        assert_int_equal(ringtrace_cursor_next(cursor, &event, &error), RINGTRACE_OK);
        assert_non_null(event);
        assert_int_equal(event->subject->process->rank, i % 4);
        assert_int_equal(event->start_ns, i / 4 * 100);
    }
    assert_int_equal(ringtrace_cursor_next(cursor, &event, &error), RINGTRACE_OK);
    assert_null(event);
    ringtrace_cursor_close(cursor);
    close_team(run);
}

TEST(a_gap_starts_where_the_events_were_lost)
{
    struct ringtrace_run *run = open_as_team(5);
    for (int32_t rank = 0; rank < 4; rank++)
        assert_int_equal(ringtrace_process_gap(ringtrace_run_rank(run, rank), NULL), 4910);
    close_team(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(each_window_gets_its_own_totals),
        CASE(the_leader_reads_the_events_of_every_member),
        CASE(a_gap_starts_where_the_events_were_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
