#include "fixture.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_WORKERS 1024

int fixture_enter(void **state)
{
    const char *parent = getenv("TMPDIR");
    char *folder;
    if (asprintf(&folder, "%s/rt-reader-XXXXXX", parent ? parent : "/tmp") < 0)
        return -1;
    *state = folder;
    return !mkdtemp(folder) || chdir(folder) || mkdir("rings", 0700) ||
           setenv("RINGTRACE_RING_DIR", "rings", 1);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *where)
{
    (void)status, (void)type, (void)where;
    return remove(path);
}

int fixture_leave(void **state)
{
    int failed = chdir("/") || nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return failed;
}

struct rt_record send_record(int32_t peer, uint64_t bytes, uint64_t start_ns, uint64_t end_ns)
{
    struct rt_record record = {.start_ticks = start_ns, .end_ticks = end_ns};
    record.sig.kind = RINGTRACE_SEND;
    record.sig.call = RT_MPI_Send;
    record.sig.comm = 1;
    record.sig.peer = peer;
    record.sig.bytes = bytes;
    return record;
}

void add_sends(struct rt_synth *synth, unsigned lane, unsigned from, unsigned to)
{
    for (uint64_t i = from; i < to; i++)
        rt_synth_record(synth, lane, send_record(0, 8, 100 * i, 100 * i + 10));
}

struct ringtrace_run *open_run(const char *path)
{
    struct ringtrace_run *run;
    struct ringtrace_error error;
    if (ringtrace_run_open(path, NULL, &run, &error))
        fail_msg("%s", error.message);
    return run;
}

void expect_refusal(const char *path, enum ringtrace_status status, const char *words)
{
    struct ringtrace_run *run;
    struct ringtrace_error error;
    assert_int_equal(ringtrace_run_open(path, NULL, &run, &error), status);
    assert_null(run);
    if (!strstr(error.message, words))
        fail_msg("\"%s\" is not in \"%s\"", words, error.message);
}

size_t count_problems(const struct ringtrace_run *run)
{
    size_t count = 0;
    while (ringtrace_run_problem(run, count))
        count++;
    return count;
}

void expect_problem(const struct ringtrace_run *run, enum ringtrace_problem_kind kind,
                    const char *words)
{
    const struct ringtrace_problem *problem;
    for (size_t i = 0; (problem = ringtrace_run_problem(run, i)); i++)
        if (problem->kind == kind && strstr(problem->message, words))
            return;
    for (size_t i = 0; (problem = ringtrace_run_problem(run, i)); i++)
        print_error("problem of kind %d: %s\n", problem->kind, problem->message);
    fail_msg("no problem of kind %d says \"%s\"", kind, words);
}

static void add_to(struct sums *sums, uint64_t count, uint64_t bytes, int64_t time_ns)
{
    sums->count += count;
    sums->bytes += bytes;
    if (time_ns == RINGTRACE_UNKNOWN || sums->time_ns == RINGTRACE_UNKNOWN)
        sums->time_ns = RINGTRACE_UNKNOWN;
    else /* Without overflow, for the times of damaged rings. */
        sums->time_ns = (int64_t)((uint64_t)sums->time_ns + (uint64_t)time_ns);
}

static bool add_total(const struct ringtrace_total *total, unsigned worker, void *sums)
{
    add_to((struct sums *)sums + worker, total->count, total->bytes, total->time_ns);
    return true;
}

struct sums sum_totals(const struct ringtrace_run *run, const struct ringtrace_filter *filter)
{
    struct sums each[MAX_WORKERS] = {{0}};
    struct ringtrace_error error;
    assert_in_range(ringtrace_run_info(run)->threads, 1, MAX_WORKERS);
    if (ringtrace_totals_read(run, filter, add_total, each, &error))
        fail_msg("%s", error.message);
    for (unsigned i = 1; i < ringtrace_run_info(run)->threads; i++)
        add_to(&each[0], each[i].count, each[i].bytes, each[i].time_ns);
    return each[0];
}

struct sums sum_events(const struct ringtrace_run *run, const struct ringtrace_filter *filter,
                       enum ringtrace_order order)
{
    struct ringtrace_cursor *cursor;
    struct ringtrace_error error;
    if (ringtrace_cursor_open(run, filter, order, &cursor, &error))
        fail_msg("%s", error.message);
    struct sums sums = {0};
    int64_t last_ns = INT64_MIN;
    uint32_t last_process = 0;
    uint64_t last_id = 0;
    const struct ringtrace_event *event;
    enum ringtrace_status status;
    while (!(status = ringtrace_cursor_next(cursor, &event, &error)) && event) {
        const struct ringtrace_subject *subject = event->subject;
        int64_t ns = order == RINGTRACE_BY_TIME ? event->start_ns : 0;
        uint32_t process = subject->process->index;
        if (ns != last_ns
                ? ns < last_ns
                : (process != last_process ? process < last_process : event->id <= last_id))
            fail_msg("an event is out of order");
        last_ns = ns;
        last_process = process;
        last_id = event->id;
        add_to(&sums, subject->kind == RINGTRACE_POLLS ? event->value : 1, event->bytes,
               subject->flags & RINGTRACE_PART ? 0 : event->busy_ns);
    }
    ringtrace_cursor_close(cursor);
    if (status)
        fail_msg("%s", error.message);
    return sums;
}

void expect_sums(const struct ringtrace_run *run, const struct ringtrace_filter *filter,
                 uint64_t count, uint64_t bytes, int64_t time_ns)
{
    const struct sums ways[] = {sum_totals(run, filter), sum_events(run, filter, RINGTRACE_BY_TIME),
                                sum_events(run, filter, RINGTRACE_BY_PROCESS)};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        assert_int_equal(ways[i].count, count);
        assert_int_equal(ways[i].bytes, bytes);
        assert_int_equal(ways[i].time_ns, time_ns);
    }
}

struct rt_buffer read_file(const char *path)
{
    struct rt_buffer bytes = {0};
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    for (size_t got = 1; got; bytes.size += got) {
        assert_true(rt_buffer_reserve(&bytes, 4096));
        got = fread(bytes.data + bytes.size, 1, 4096, file);
    }
    fclose(file);
    return bytes;
}

void append_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "a");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void write_file(const char *path, const void *bytes, size_t size)
{
    unlink(path); /* Some file systems flush a file that is truncated and rewritten. */
    append_file(path, bytes, size);
}

size_t find_block(const struct rt_buffer *file, enum rt_block_kind kind, unsigned nth)
{
    struct rt_block_header header;
    for (size_t at = sizeof(struct rt_file_header); at < file->size; at += rt_block_size(&header)) {
        memcpy(&header, file->data + at, sizeof header);
        if (header.kind == kind && nth-- == 0)
            return at;
    }
    fail_msg("the file has no such block");
    return 0;
}

uint64_t next_random(uint64_t *seed)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return *seed >> 33;
}
