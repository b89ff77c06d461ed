#include "answers.h"

#include "common/table.h"
#include "fixture.h"
#include "reader/support/support.h"

#include <fcntl.h>
#include <ringtrace/monitored.h>
#include <unistd.h>

#define DIGEST(...) rt_hash(1, (const uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}))

static uint64_t digest_text(const char *text)
{
    uint64_t digest = text != NULL;
    for (; text && *text; text++)
        digest = DIGEST(digest, (unsigned char)*text);
    return digest;
}

static uint64_t digest_subject(const struct ringtrace_subject *subject)
{
    const struct ringtrace_comm *comm = subject->comm ? subject->comm->comm : NULL;
    const char *scope =
        ringtrace_process_name(subject->process, RINGTRACE_NAME_SCOPE, subject->scope);
    return DIGEST(subject->process->rank, subject->site, subject->region, digest_text(scope),
                  subject->phase, subject->peer, subject->tag, subject->call, subject->kind,
                  subject->flags, comm ? comm->groups[0]->size : 0,
                  digest_text(comm ? comm->name : NULL));
}

static bool add_total(const struct ringtrace_total *total, unsigned worker, void *argument)
{
    (void)worker;
    struct answers *answers = argument;
    answers->count += total->count;
    answers->everything += DIGEST(digest_subject(total->subject), total->count, total->bytes,
                                  total->size_bin, total->time_ns, total->min_ns, total->max_ns);
    return true;
}

static void add_sum(const struct ringtrace_sum *sum, const struct ringtrace_comm *comm,
                    void *digest)
{
    if (sum->kind != RINGTRACE_SUM_SIZES)
        *(uint64_t *)digest += DIGEST(sum->kind, comm ? comm->groups[0]->size : (uint32_t)sum->peer,
                                      sum->messages, sum->bytes);
}

static int compare_digests(const void *a, const void *b)
{
    return RT_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static bool add_events(const struct ringtrace_run *run, struct answers *answers)
{
    struct ringtrace_cursor *cursor;
    struct ringtrace_error error;
    const struct ringtrace_event *event;
    enum ringtrace_status status =
        ringtrace_cursor_open(run, NULL, RINGTRACE_BY_PROCESS, &cursor, &error);
    while (!status && !(status = ringtrace_cursor_next(cursor, &event, &error)) && event) {
        const struct ringtrace_subject *subject = event->subject;
        uint64_t own = DIGEST(subject->process->pid, event->id, subject->kind, subject->call,
                              subject->tag, event->bytes, event->value);
        assert_true(RT_PUSH(answers->events, own));
        answers->everything +=
            DIGEST(own, digest_subject(subject), event->start_ns, event->end_ns, event->busy_ns);
    }
    ringtrace_cursor_close(cursor);
    RT_SORT(answers->events, uint64_t, compare_digests);
    return !status || status == RINGTRACE_ERROR_NOT_KEPT;
}

struct answers read_answers(const char *trace)
{
    struct ringtrace_open_options options = {.size = sizeof options, .threads = 1};
    struct ringtrace_run *run;
    struct ringtrace_error error;
    if (ringtrace_run_open(trace, &options, &run, &error)) {
        assert_int_not_equal(error.status, RINGTRACE_ERROR_SYSTEM);
        assert_non_null(strstr(error.message, trace));
        return (struct answers){.refused = true};
    }
    const struct ringtrace_run_info *info = ringtrace_run_info(run);
    struct answers answers = {.complete = info->complete,
                              .everything = DIGEST(info->ranks, info->lost_events)};
    const struct ringtrace_problem *problem;
    for (size_t i = 0; (problem = ringtrace_run_problem(run, i)); i++)
        answers.problems += digest_text(problem->message);
    const struct ringtrace_process *process;
    for (size_t i = 0; (process = ringtrace_run_process(run, i)); i++) {
        uint64_t sums = 0;
        ringtrace_sums_read(run, process, add_sum, &sums, &error);
        answers.everything += DIGEST(process->rank, digest_text(process->host), process->state,
                                     process->start_ns, sums);
    }
    answers.refused =
        ringtrace_totals_read(run, NULL, add_total, &answers, &error) || !add_events(run, &answers);
    ringtrace_run_close(run);
    return answers;
}

size_t count_wrong_events(const struct answers *seen, const struct answers *right)
{
    size_t wrong = 0;
    RT_EACH(const uint64_t, event, seen->events)
    wrong += !right->events.size ||
             !bsearch(event, right->events.data, RT_COUNT(right->events, uint64_t), sizeof *event,
                      compare_digests);
    return wrong;
}

bool is_honest(const struct answers *seen, const struct answers *right, size_t at)
{
    (void)at;
    if (seen->refused || seen->everything == right->everything)
        return true;
    return !seen->complete && seen->problems != right->problems && seen->count <= right->count &&
           !count_wrong_events(seen, right);
}

/* Returns whether the answers were altered. `value` is negative for a cut. */
static bool judge(const struct trial *trial, const struct answers *right, size_t at, int value)
{
    struct answers seen = read_answers(trial->trace);
    if (!(trial->judge ? trial->judge : is_honest)(&seen, right, at))
        fail_msg("%s misleads with byte %zu set to %d (-1 for a cut)", trial->file, at, value);
    free(seen.events.data);
    return seen.everything != right->everything;
}

static size_t try_all(struct trial trial, bool cutting)
{
    struct answers right = read_answers(trial.trace);
    struct rt_buffer file = read_file(trial.file);
    int fd = open(trial.file, O_WRONLY);
    assert_true(fd >= 0 && !right.refused);
    size_t altered = 0;
    for (size_t at = trial.bytes.to ? trial.bytes.to : file.size; at-- > trial.bytes.from;) {
        if (cutting) {
            assert_int_equal(ftruncate(fd, (off_t)at), 0);
            altered += judge(&trial, &right, at, -1);
            continue;
        }
        const uint8_t values[] = {0, 255, file.data[at] ^ 1 << at % 8, file.data[at]};
        for (size_t i = 0; i < sizeof values; i++) {
            assert_int_equal(pwrite(fd, &values[i], 1, (off_t)at), 1);
            if (values[i] != file.data[at])
                altered += judge(&trial, &right, at, values[i]);
        }
    }
    assert_int_equal(pwrite(fd, file.data, file.size, 0), file.size);
    close(fd);
    free(file.data);
    free(right.events.data);
    return altered;
}

size_t try_cuts(struct trial trial)
{
    return try_all(trial, true);
}

size_t try_changes(struct trial trial)
{
    return try_all(trial, false);
}
