/* <ringtrace/parallel.h> as a program would use it, here between two processes over a socket. */
#include "fixture.h"

#include <ringtrace/matching.h>
#include <ringtrace/parallel.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int partner;
static pid_t other;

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

static uint32_t own_number;

static void swap_parcels(struct ringtrace_parcel *parcels, void *argument)
{
    struct ringtrace_parcel *own = &parcels[own_number], *theirs = &parcels[!own_number];
    bool leaves = own->size == RINGTRACE_FAREWELL;
    send_message(0, theirs->bytes, leaves ? 0 : theirs->size, argument);
    theirs->bytes = receive_message(0, &theirs->size, argument);
    if (!theirs->size) {
        free(theirs->bytes);
        *theirs = (struct ringtrace_parcel){NULL, RINGTRACE_FAREWELL};
    }
    own->bytes = leaves ? NULL : memcpy(malloc(own->size), own->bytes, own->size);
}

/* Swaps the ranks that each has, three times, and answers with the other's. The question is the
 * reader that fails after the first. */
static void *swap_ranks(struct ringtrace_run *part, char failing, size_t *size,
                        struct ringtrace_error *error)
{
    uint32_t reader = ringtrace_parallel_place(part).reader;
    unsigned own = 0, theirs = 0;
    for (int32_t rank = 0; rank < 5; rank++)
        own |= (unsigned)(ringtrace_parallel_holder(part, rank) == (int32_t)reader &&
                          ringtrace_run_rank(part, rank))
               << rank;
    for (int round = 0; round < 3; round++) {
        struct ringtrace_parcel parcels[] = {{&own, sizeof own}, {&own, sizeof own}};
        if (round && failing == (char)reader) {
            *error = (struct ringtrace_error){RINGTRACE_ERROR_DAMAGED, "it broke"};
            return NULL;
        }
        if (ringtrace_parallel_swap(part, parcels, error))
            return NULL;
        theirs = *(unsigned *)parcels[!reader].bytes;
        free(parcels[0].bytes);
        free(parcels[1].bytes);
    }
    return memcpy(malloc(*size = sizeof theirs), &theirs, sizeof theirs);
}

static bool add_ranks(void *answer, size_t size, void *ranks)
{
    assert_int_equal(size, sizeof(unsigned));
    *(unsigned *)ranks += *(unsigned *)answer;
    return true;
}

/* Which ranks the part has, and how many of their calls start before the time in the question. */
struct count {
    unsigned ranks;
    uint64_t calls;
};

static void *count_calls(struct ringtrace_run *part, const void *question, size_t *size,
                         struct ringtrace_error *error)
{
    if (*size == 2)
        return swap_ranks(part, *(const char *)question, size, error);
    if (*size != sizeof(int64_t)) {
        *error = (struct ringtrace_error){RINGTRACE_ERROR_ARGUMENT, "that is no time"};
        return NULL;
    }
    struct count *count = calloc(1, *size = sizeof *count);
    const struct ringtrace_process *process;
    for (size_t i = 0; (process = ringtrace_run_process(part, i)); i++)
        count->ranks |= 1U << process->index;
    count->calls =
        sum_totals(part, FILTER(.windowed = true, .to_ns = *(const int64_t *)question)).count;
    return count;
}

static bool add_count(void *answer, size_t size, void *argument)
{
    struct count *sum = argument, *count = answer;
    assert_int_equal(size, sizeof *count);
    assert_int_equal(__builtin_popcount(count->ranks), 2);
    *sum = (struct count){sum->ranks ^ count->ranks, sum->calls + count->calls};
    return true;
}

static const struct ringtrace_readers readers = {
    sizeof readers, 2, send_message, receive_message, count_calls, NULL, swap_parcels};

/* Each of four ranks sends 100 times, but loses `lost` of those after its first 50. */
static struct ringtrace_run *open_together(unsigned lost)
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
    other = fork();
    partner = ends[own_number = !other];
    close(ends[!!other]);
    if (!other) {
        ringtrace_parallel_serve(&readers);
        _exit(0);
    }
    struct ringtrace_run *run;
    struct ringtrace_error error;
    assert_int_equal(ringtrace_parallel_open(&readers, "T", NULL, &run, &error), RINGTRACE_OK);
    return run;
}

static void close_together(struct ringtrace_run *run)
{
    int status = -1;
    ringtrace_run_close(run);
    ringtrace_parallel_dismiss(&readers);
    waitpid(other, &status, 0);
    assert_int_equal(status, 0);
    close(partner);
}

TEST(each_reader_answers_for_its_own_processes)
{
    struct ringtrace_run *run = open_together(0);
    struct ringtrace_error error;
    struct count sum = {0};
    int64_t ns = 2500;
    assert_int_equal(ringtrace_parallel_ask(run, NULL, &ns, 1, add_count, &sum, &error),
                     RINGTRACE_ERROR_ARGUMENT);
    assert_string_equal(error.message, "that is no time");
    assert_int_equal(
        ringtrace_parallel_ask(run, FILTER(.region = "7"), &ns, sizeof ns, add_count, &sum, &error),
        RINGTRACE_ERROR_NOT_FOUND);
    assert_int_equal(ringtrace_parallel_ask(run, NULL, &ns, sizeof ns, add_count, &sum, &error),
                     RINGTRACE_OK);
    assert_true(sum.ranks == 15 && sum.calls == 100);
    close_together(run);
}

TEST(readers_swap_and_one_that_fails_leaves_none_waiting)
{
    struct ringtrace_run *run = open_together(0);
    struct ringtrace_error error;
    unsigned ranks = 0;
    for (char failing[2] = {0}; *failing < 2; ++*failing) {
        assert_int_equal(ringtrace_parallel_ask_all(run, failing, 2, add_ranks, &ranks, &error),
                         RINGTRACE_ERROR_DAMAGED);
        assert_string_equal(error.message, "it broke");
    }
    assert_int_equal(ringtrace_parallel_ask_all(run, "\2", 2, add_ranks, &ranks, &error),
                     RINGTRACE_OK);
    assert_int_equal(ranks, 15);
    close_together(run);
}

static bool read_and_ask_again(void *answer, size_t size, void *run)
{
    (void)answer, (void)size;
    struct ringtrace_error error;
    struct ringtrace_cursor *cursor;
    struct count sum = {0};
    int64_t ns = 2500;
    assert_int_equal(
        ringtrace_cursor_open(run, FILTER(.region = "7"), RINGTRACE_BY_TIME, &cursor, &error),
        RINGTRACE_ERROR_NOT_FOUND);
    assert_int_equal(sum_totals(run, NULL).count, 400);
    assert_int_equal(ringtrace_parallel_ask(run, NULL, &ns, sizeof ns, add_count, &sum, &error),
                     RINGTRACE_ERROR_ARGUMENT);
    assert_false(ringtrace_parallel_can_ask_all(run));
    return true;
}

TEST(a_visit_that_reads_a_region_or_asks_again_leaves_the_readers_in_step)
{
    struct ringtrace_run *run = open_together(0);
    struct ringtrace_error error;
    struct count sum = {0};
    int64_t ns = 2500;
    assert_int_equal(
        ringtrace_parallel_ask(run, NULL, &ns, sizeof ns, read_and_ask_again, run, &error),
        RINGTRACE_OK);
    assert_int_equal(ringtrace_parallel_ask(run, NULL, &ns, sizeof ns, add_count, &sum, &error),
                     RINGTRACE_OK);
    assert_true(sum.ranks == 15 && sum.calls == 100);
    close_together(run);
}

TEST(each_window_gets_its_own_totals)
{
    struct ringtrace_run *run = open_together(0);
    assert_int_equal(sum_totals(run, FILTER(.windowed = true, .to_ns = 1000)).count, 40);
    assert_int_equal(sum_totals(run, NULL).time_ns, 4000);
    assert_int_equal(sum_totals(run, FILTER(.windowed = true, .to_ns = 2500)).count, 100);
    close_together(run);
}

TEST(the_leader_reads_the_events_of_every_reader)
{
    struct ringtrace_run *run = open_together(0);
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
    close_together(run);
}

TEST(a_gap_starts_where_the_events_were_lost)
{
    struct ringtrace_run *run = open_together(5);
    for (int32_t rank = 0; rank < 4; rank++)
        assert_int_equal(ringtrace_process_gap(ringtrace_run_rank(run, rank), NULL), 4910);
    close_together(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(each_reader_answers_for_its_own_processes),
        CASE(readers_swap_and_one_that_fails_leaves_none_waiting),
        CASE(a_visit_that_reads_a_region_or_asks_again_leaves_the_readers_in_step),
        CASE(each_window_gets_its_own_totals),
        CASE(the_leader_reads_the_events_of_every_reader),
        CASE(a_gap_starts_where_the_events_were_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
