#include "model/analyses/waits.h"
#include "cli/command.h"
#include "model/analyses/causes.h"
#include "model/analyses/times.h"
#include "views/output/wrap.h"

#define RANKS_NAMED 3

static void print_leaders(FILE *stream, const struct rt_trace *trace, const char *title,
                          const rt_sum *times_ns, rt_sum unknown_ns, rt_sum total_ns)
{
    uint32_t leaders[RANKS_NAMED + 1];
    size_t count = 0;
    for (uint32_t rank = 0; rank < trace->info->ranks; rank++) {
        size_t at = count;
        for (; at && times_ns[leaders[at - 1]] < times_ns[rank]; at--)
            leaders[at] = leaders[at - 1];
        leaders[at] = rank;
        count += count < RANKS_NAMED && times_ns[rank] > 0;
    }
    fputs(title, stream);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%srank %u %s", i ? ", " : "", leaders[i],
                rt_spell_share((double)times_ns[leaders[i]] / (double)total_ns).text);
    if (unknown_ns)
        fprintf(stream, "%sunknown %s", count ? ", " : "",
                rt_spell_share((double)unknown_ns / (double)total_ns).text);
    fputc('\n', stream);
}

static void print_clocks(FILE *stream, const struct rt_trace *trace, const struct rt_waits *waits)
{
    const struct ringtrace_alignment *clocks = waits->clocks;
    bool known = clocks->error_ns != RINGTRACE_UNKNOWN;
    const char *qualifier = clocks->pushed_ns ? "about " : "at most ";
    const char *text =
        rt_format("%s%s between nodes, %s%s", known ? qualifier : "unknown",
                  known ? rt_spell_duration(clocks->error_ns).text : "",
                  clocks->violations ? "after correcting " : "with no correction",
                  clocks->violations ? rt_spell_duration(clocks->moved_ns).text : "");
    if (waits->replay.within_error_ns)
        text = rt_format("%s; shorter waits, %s in all, are left out", text,
                         rt_spell_duration(waits->replay.within_error_ns).text);
    rt_wrap_print(stream, (size_t)fprintf(stream, "Clock error  "),
                  trace->info->nodes < 2 ? "none, since all ranks share one clock" : text);
}

static bool print_for_people(const struct rt_trace *trace, const struct rt_output *output)
{
    FILE *stream = output->stream;
    struct rt_pass pass = {0};
    struct rt_waits *waits = rt_pass_add(&pass, &rt_analysis_waits, trace);
    waits->most_items = output->most_rows;
    struct rt_task *efficiency = rt_pass_add(&pass, &rt_analysis_efficiency, trace);
    /* A sorted table keeps only the rows that it will show, and prints none until it is closed. */
    struct rt_rows *rows = rt_rows_open(output, NULL, 0);
    struct ringtrace_table table = {.sink = rt_answer_add_to_rows, .argument = rows};
    bool done = rt_pass_run(&pass) && rt_task_tabulate(waits, &table);
    if (done) {
        fprintf(stream, "Waiting      %s, summed over ranks\n",
                rt_spell_duration(waits->total_ns).text);
        if (waits->total_ns) {
            print_leaders(stream, trace, "Caused by    ", waits->caused_ns, waits->unblamed_ns,
                          waits->total_ns);
            print_leaders(stream, trace, "Suffered by  ", waits->waited_ns, 0, waits->total_ns);
        }
        print_clocks(stream, trace, waits);
        if (rows->any) {
            fputc('\n', stream);
            rt_rows_skip(rows, waits->dropped);
            rt_rows_close(rows);
        }
        fputc('\n', stream);
        done = rt_task_print(efficiency, output);
    }
    rt_answer_clear(&table);
    rt_pass_close(&pass);
    return done;
}

static int analyze(const struct rt_arguments *arguments, const struct rt_trace *trace)
{
    const struct rt_output *output = &arguments->output;
    static const struct {
        const char *option;
        const struct rt_analysis *analysis;
    } others[] = {{"efficiency", &rt_analysis_efficiency},
                  {"critical-path", &rt_analysis_critical_path},
                  {"causes", &rt_analysis_causes}};
    size_t chosen = RT_LENGTH(others);
    for (size_t i = 0; i < RT_LENGTH(others); i++) {
        if (!rt_arguments_value(arguments, others[i].option))
            continue;
        if (chosen < i)
            return rt_fail("--%s and --%s are two answers: ask for one", others[chosen].option,
                           others[i].option);
        if (trace->by & ~others[i].analysis->accepts)
            return rt_fail(i ? "--%s is by rank and function: leave out --by"
                             : "--%s is by region only: leave out --by site or function",
                           others[i].option);
        chosen = i;
    }
    if (chosen < RT_LENGTH(others))
        return rt_answer_show(others[chosen].analysis, trace, NULL, output);
    if (!trace->abridged)
        return rt_answer_show(&rt_analysis_waits, trace, NULL, output);
    return print_for_people(trace, output) ? RT_EXIT_OK : RT_EXIT_FAILED;
}

const struct rt_command rt_command_waits = {
    .name = "waits",
    .group = RT_GROUP_ANSWERS,
    .order = 130,
    .summary = "Who makes whom wait and why, and the parallel efficiency",
    .usage = "T [OPTION]...",
    .details = "A call waits from its start until the last send, receive or member that it depends "
               "on has started. A rank that is late because it was itself kept waiting passes the "
               "blame on, so the culprit is the head of the chain. Filters select the calls that "
               "wait.",
    .example = "ringtrace waits melt\n"
               "ringtrace waits melt --by function\n"
               "ringtrace waits melt --causes\n"
               "ringtrace waits melt --efficiency --format csv",
    .takes = RT_TAKES_FORMAT | RT_TAKES_RUN | RT_TAKES_FILTERS | RT_TAKES_PARALLEL,
    .by = "region|site|function",
    .options =
        (const struct rt_option[]){
            {"efficiency", NULL, "Give only the POP efficiencies, overall and per region", 0},
            {"critical-path", NULL, "Give the chain of work that set the run's length", 0},
            {"causes", NULL, "Give what the late ranks did, and what a fix would save", 0},
            {0}},
    .analyze = analyze,
};
