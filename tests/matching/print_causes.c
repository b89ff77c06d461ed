/* `print_causes TRACE EVENTS` reads about so many events, as findings do. It prints the share of
 * the run that was read and all the waiting, then "function rank waited saving" for each cause. */
#include "model/analyses/causes.h"

#include <stdio.h>
#include <stdlib.h>

static void hear(struct rt_reporter *reporter, int severity, const char *text)
{
    (void)reporter;
    (void)severity;
    fprintf(stderr, "%s\n", text);
}

static bool print(void *argument)
{
    char **argv = argument;
    struct ringtrace_run *run;
    struct ringtrace_error error;
    if (ringtrace_run_open(argv[1], NULL, &run, &error) != RINGTRACE_OK) {
        fprintf(stderr, "%s\n", error.message);
        return false;
    }
    struct rt_reporter reporter = {.hear = hear};
    struct rt_trace trace;
    struct rt_pass pass = {0};
    bool done = rt_trace_init(&trace, run, &(struct ringtrace_query){.size = 0}, &reporter);
    if (done) {
        struct rt_causes *causes = rt_pass_add(&pass, &rt_analysis_quick_causes, &trace);
        causes->most_events = strtoull(argv[2], NULL, 10);
        done = rt_pass_run(&pass) && rt_causes_find(causes);
        printf("%g %.0f\n", causes->share_read, (double)causes->waited_ns);
        for (size_t i = 0; i < causes->count; i++) {
            const struct rt_cause *cause = &causes->items[i];
            printf("%s %d %.0f %.0f\n", cause->function ? cause->function : "-", cause->rank,
                   (double)cause->waited_ns, (double)cause->saving_ns);
        }
    }
    rt_pass_close(&pass);
    ringtrace_run_close(run);
    return done;
}

int main(int argc, char **argv)
{
    return argc == 3 && rt_guard(print, argv) == RT_GUARD_TRUE ? 0 : 1;
}
