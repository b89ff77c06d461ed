/* read_ringtrace time|process T: reads every event in that order through the public reader, on one
 * core, and prints how many calls there were, with the sums of their times and of all sizes. */
#include <inttypes.h>
#include <ringtrace/reader.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    struct ringtrace_error error = {.message = "usage: read_ringtrace time|process T"};
    const struct ringtrace_open_options options = {.size = sizeof options, .threads = 1};
    struct ringtrace_run *run;
    struct ringtrace_cursor *cursor;
    if (argc != 3 || ringtrace_run_open(argv[2], &options, &run, &error) ||
        ringtrace_cursor_open(run, NULL,
                              strcmp(argv[1], "time") ? RINGTRACE_BY_PROCESS : RINGTRACE_BY_TIME,
                              &cursor, &error))
        goto failed;
    uint64_t calls = 0, busy_ns = 0, bytes = 0;
    const struct ringtrace_event *event;
    enum ringtrace_status status;
    while (!(status = ringtrace_cursor_next(cursor, &event, &error)) && event) {
        calls += ringtrace_subject_is_call(event->subject);
        busy_ns += (uint64_t)event->busy_ns;
        bytes += event->bytes;
    }
    ringtrace_cursor_close(cursor);
    ringtrace_run_close(run);
    if (status)
        goto failed;
    printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", calls, busy_ns, bytes);
    return 0;
failed:
    fprintf(stderr, "read_ringtrace: %s\n", error.message);
    return 2;
}
