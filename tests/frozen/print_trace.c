/* Prints a trace's totals, or its events, as the reader library gives them: one to a line, with
 * times since the start of their process. */
#include <inttypes.h>
#include <ringtrace/reader.h>
#include <stdio.h>
#include <string.h>

static void print_subject(const struct ringtrace_subject *subject)
{
    printf("%d %u %u %u %d %" PRIu64 " %u %u %" PRIu64 " %d %d ", subject->process->pid,
           subject->kind, subject->flags, subject->call, subject->region, subject->site,
           subject->scope, subject->phase, subject->comm ? subject->comm->comm->id : subject->item,
           subject->peer, subject->tag);
}

static bool print_total(const struct ringtrace_total *total, unsigned worker, void *argument)
{
    (void)worker, (void)argument;
    print_subject(total->subject);
    printf("%u %" PRIu64 " %" PRIu64 " %" PRId64 " %" PRId64 " %" PRId64 "\n", total->size_bin,
           total->count, total->bytes, total->time_ns, total->min_ns, total->max_ns);
    return true;
}

static enum ringtrace_status print_events(const struct ringtrace_run *run,
                                          struct ringtrace_error *error)
{
    struct ringtrace_cursor *cursor = NULL;
    const struct ringtrace_event *event;
    enum ringtrace_status status =
        ringtrace_cursor_open(run, NULL, RINGTRACE_BY_PROCESS, &cursor, error);
    while (!status && !(status = ringtrace_cursor_next(cursor, &event, error)) && event) {
        print_subject(event->subject);
        printf("%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRId64 " %" PRId64 "\n", event->id,
               event->bytes, event->value, event->start_ns - event->subject->process->start_ns,
               event->end_ns - event->start_ns);
    }
    ringtrace_cursor_close(cursor);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    struct ringtrace_error error;
    struct ringtrace_run *run = NULL;
    struct ringtrace_open_options options = {.size = sizeof options, .threads = 1};
    enum ringtrace_status status = ringtrace_run_open(argv[2], &options, &run, &error);
    if (!status)
        status = strcmp(argv[1], "events") == 0
                     ? print_events(run, &error)
                     : ringtrace_totals_read(run, NULL, print_total, NULL, &error);
    if (status)
        fprintf(stderr, "%s\n", error.message);
    ringtrace_run_close(run);
    return status != RINGTRACE_OK;
}
