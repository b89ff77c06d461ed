/* print_matches T [align]: prints the messages of a trace, after aligning its clocks if asked. */
#include <inttypes.h>
#include <ringtrace/clocks.h>
#include <ringtrace/matching.h>
#include <stdio.h>

static void print_side(const struct ringtrace_side *side)
{
    if (side)
        printf(" %" PRId64 " %" PRId64 " %" PRIu64, side->posted.start_ns,
               side->completed.process ? side->completed.end_ns : -1, side->bytes);
    else
        printf(" -1 -1 -1");
}

static bool print_message(const struct ringtrace_message *message, void *argument)
{
    (void)argument;
    printf("%d %d %d %d", message->match, message->source, message->destination, message->tag);
    print_side(message->send);
    print_side(message->receive);
    return putchar('\n') != EOF;
}

int main(int argc, char **argv)
{
    struct ringtrace_run *run = NULL;
    struct ringtrace_error error = {.message = "usage: print_matches T [align]"};
    const struct ringtrace_alignment *clocks = &(struct ringtrace_alignment){0};
    struct ringtrace_matching matching = {.size = sizeof matching, .message = print_message};
    bool done = argc > 1 && !ringtrace_run_open(argv[1], NULL, &run, &error) &&
                (argc == 2 || !ringtrace_clocks_align(run, &clocks, &error)) &&
                !ringtrace_matches_read(run, &matching, &error);
    if (done)
        printf("%" PRId64 " %" PRId64 " %" PRId64 " %" PRIu64 " %" PRIu64 "\n", clocks->error_ns,
               clocks->moved_ns, clocks->pushed_ns, clocks->violations, clocks->remaining);
    else
        fprintf(stderr, "%s\n", error.message);
    ringtrace_run_close(run);
    return !done;
}
