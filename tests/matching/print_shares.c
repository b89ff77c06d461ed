/* print_shares T THREADS: prints what the answers that match in shares are on so many threads. */
#include <inttypes.h>
#include <ringtrace/analysis.h>
#include <stdio.h>
#include <stdlib.h>

static void print_table(const struct ringtrace_table *table)
{
    for (size_t row = 0; row < ringtrace_table_rows(table); row++) {
        for (size_t column = 0; ringtrace_table_column(table, column); column++) {
            struct ringtrace_value value = ringtrace_table_value(table, row, column);
            if (value.text)
                printf("%s,", value.text);
            else
                printf("%.17g,", value.real);
        }
        putchar('\n');
    }
    enum ringtrace_severity severity;
    for (size_t i = 0; ringtrace_table_note(table, i, &severity); i++)
        puts(ringtrace_table_note(table, i, &severity));
    const char *name;
    for (size_t i = 0; ringtrace_table_part(table, i, &name); i++)
        print_table(ringtrace_table_part(table, i, &name));
}

static bool print_answer(struct ringtrace_run *run, const char *name, unsigned by,
                         struct ringtrace_error *error)
{
    struct ringtrace_table *table;
    const struct ringtrace_query query = {.size = sizeof query, .by = by};
    if (ringtrace_analyze(run, &query, &name, 1, &table, error))
        return false;
    print_table(table);
    ringtrace_table_close(table);
    return true;
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"waits",  "efficiency",    "check", "steps",
                                        "causes", "critical_path", "slices"};
    struct ringtrace_error error = {.message = "usage: print_shares T THREADS"};
    struct ringtrace_run *run = NULL;
    const struct ringtrace_open_options options = {
        .size = sizeof options, .threads = argc == 3 ? (unsigned)strtoul(argv[2], NULL, 10) : 0};
    bool done = argc == 3 && !ringtrace_run_open(argv[1], &options, &run, &error) &&
                print_answer(run, "waits", RINGTRACE_KEY_FUNCTION, &error);
    for (size_t i = 0; done && i < sizeof names / sizeof *names; i++)
        done = print_answer(run, names[i], 0, &error);
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    ringtrace_run_close(run);
    return !done;
}
