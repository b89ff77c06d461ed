#include "calls/calls.h"
#include "base/memory.h"
#include "cli/command.h"

static void print_calls(const struct rt_trace *trace, bool by_rank, struct rt_calls *calls)
{
    bool timed = trace->info->level != RINGTRACE_LEVEL_COUNTS;
    const struct rt_column columns[] = {
        {"call", NULL, 0},
        {"count", NULL, timed ? 0 : RT_COLUMN_SORTS},
        {"bytes", NULL, 0},
        {"seconds", "time", timed ? RT_COLUMN_SORTS : 0},
        {"mean_seconds", "mean", RT_COLUMN_TABLE_ONLY},
        {"min_seconds", "min", 0},
        {"max_seconds", "max", 0},
        {"rank", NULL, by_rank ? RT_COLUMN_LEADS : RT_COLUMN_ABSENT},
    };
    size_t count;
    const struct rt_call_sum *sums = rt_calls_finish(calls, &count);
    struct rt_rows *rows = rt_rows_open(&trace->arguments->output, columns, RT_LENGTH(columns));
    for (size_t i = 0; i < count; i++) {
        const struct rt_call_sum *sum = &sums[i];
        bool has_mean = sum->count && sum->time_ns != RINGTRACE_UNKNOWN;
        struct rt_spelling name;
        const struct rt_cell cells[] = {
            rt_cell_text(rt_call_label((uint16_t)sum->key.call, &name)),
            rt_cell_count(sum->count),
            rt_cell_bytes(sum->bytes),
            rt_cell_duration(sum->time_ns),
            has_mean ? rt_cell_duration(sum->time_ns / sum->count) : rt_cell_unknown(),
            rt_cell_duration(sum->min_ns),
            rt_cell_duration(sum->max_ns),
            rt_cell_rank(sum->key.rank),
        };
        if (!rt_rows_add(rows, cells))
            break;
    }
    rt_rows_close(rows);
}

static int analyze(const struct rt_arguments *arguments, const struct rt_trace *trace)
{
    bool by_rank = rt_arguments_by(arguments, "rank");
    struct rt_calls *calls = rt_calls_open(trace, by_rank);
    bool read = rt_trace_totals(trace, &trace->filter, rt_calls_add, calls);
    if (read)
        print_calls(trace, by_rank, calls);
    rt_calls_close(calls);
    return read ? RT_EXIT_OK : RT_EXIT_FAILED;
}

const struct rt_command rt_command_calls = {
    .name = "calls",
    .group = RT_GROUP_ANSWERS,
    .order = 40,
    .summary = "How often each MPI call was made, and how long it took",
    .usage = "T [OPTION]...",
    .details = "Times are summed over ranks and threads. Bytes are what a call sent or really "
               "received; they belong to MPI_Irecv, not to the MPI_Wait that completed it.",
    .example = "ringtrace calls melt\n"
               "ringtrace calls melt --by rank --ranks 0-3 --format csv",
    .takes = RT_TAKES_FORMAT | RT_TAKES_RUN | RT_TAKES_FILTERS,
    .by = "rank",
    .analyze = analyze,
};
