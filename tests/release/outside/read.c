/* Prints the name of each MPI call in a trace. It is C++ too. */
#include <ringtrace/reader.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    struct ringtrace_error error;
    struct ringtrace_run *run;
    struct ringtrace_cursor *cursor;
    if (ringtrace_run_open(argv[argc - 1], NULL, &run, &error) ||
        ringtrace_cursor_open(run, NULL, RINGTRACE_BY_PROCESS, &cursor, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    const struct ringtrace_event *event;
    while (!ringtrace_cursor_next(cursor, &event, &error) && event) {
        if (ringtrace_subject_is_call(event->subject))
            puts(ringtrace_call_name(event->subject->call));
    }
    ringtrace_cursor_close(cursor);
    ringtrace_run_close(run);
    return 0;
}
