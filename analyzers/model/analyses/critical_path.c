/* The chain of work that set the run's length, by rank and function. */
#include "model/analyses/waits.h"

#include <stdlib.h>
#include <string.h>

struct row {
    int32_t rank;
    const char *function;
    int64_t time_ns;
};

struct critical_path {
    struct rt_task task;
    struct rt_replay replay;
};

static bool start(struct rt_task *task, struct rt_pass *pass)
{
    (void)pass;
    const struct rt_trace *trace = &task->trace;
    if (rt_trace_region(trace) || trace->filter.phase)
        return rt_trace_fail(trace, "the critical path runs through the whole run: select a part "
                                    "of it with --from and --to, not --region or --phase");
    return rt_waits_prepare(trace, NULL);
}

static void drop_sums(struct rt_table *sums, void *argument)
{
    (void)argument;
    sums->count = 0;
}

static bool finish(struct rt_task *task)
{
    struct rt_replay *replay = &((struct critical_path *)task)->replay;
    *replay =
        (struct rt_replay){&task->trace, RT_REPLAY_PATH, .stacks = rt_stacks_open(&task->trace),
                           .take_sums = drop_sums, .skips_ideals = true};
    return rt_replay_run(replay, NULL, 0);
}

static int compare_rows(const void *a, const void *b)
{
    const struct row *left = a, *right = b;
    if (left->rank != right->rank)
        return RT_COMPARE(left->rank, right->rank);
    return left->function && right->function ? strcmp(left->function, right->function)
                                             : !left->function - !right->function;
}

void rt_critical_path_tabulate(const struct rt_trace *trace, const struct rt_replay *replay,
                               struct ringtrace_table *table)
{
    static const struct rt_column columns[] = {
        {"rank", NULL, RT_CELL_INTEGER},
        {"function", NULL, RT_CELL_TEXT},
        {"seconds", "time", RT_CELL_DURATION | RT_COLUMN_SORTS | RT_COLUMN_TRIMS | RT_COLUMN_BAR},
        {"share", NULL, RT_CELL_SHARE | RT_COLUMN_TABLE_ONLY},
    };
    struct row *rows = rt_allocate(replay->on_path.count + 1, sizeof *rows);
    size_t count = 0;
    rt_sum total_ns = 0, unnamed_ns = 0, rough_ns = 0;
    RT_EACH_ENTRY (const struct rt_path_time, time, &replay->on_path) {
        int32_t rank = ringtrace_run_process(trace->run, time->key.process)->rank;
        total_ns += time->time_ns;
        if (!time->time_ns || !rt_trace_selects(trace, rank))
            continue;
        rows[count++] = (struct row){
            rank, rt_activity_name(rt_samples_activity(replay->samples, time->key.activity)),
            time->time_ns};
        if (time->sampled_ns >= 0 &&
            time->sampled_ns < (int64_t)RT_FEW_SAMPLES * RT_SAMPLE_PERIOD_NS)
            *(time->sampled_ns ? &rough_ns : &unnamed_ns) += time->time_ns;
    }
    qsort(rows, count, sizeof *rows, compare_rows);
    rt_replay_warn(replay);
    if (replay->path_end_ns < RT_SMALLER(trace->info->duration_ns, trace->filter.to_ns))
        rt_trace_warn(trace, "the path covers only the first %s of the run",
                      rt_spell_duration(replay->path_end_ns).text);
    rt_replay_qualify(replay, total_ns, unnamed_ns, rough_ns);
    RT_ANSWER_COLUMNS(table, columns);
    RT_EACH_IN (struct row, row, rows, count) {
        if (row + 1 < rows + count && !compare_rows(row, row + 1))
            row[1].time_ns += row->time_ns;
        else
            rt_answer_row(table, (const struct rt_cell[]){
                                     rt_cell_rank(row->rank), rt_cell_text(row->function),
                                     rt_cell_duration(row->time_ns),
                                     rt_cell_share((double)row->time_ns / (double)total_ns)});
    }
    free(rows);
}

static bool tabulate(struct rt_task *task, struct ringtrace_table *table)
{
    rt_critical_path_tabulate(&task->trace, &((struct critical_path *)task)->replay, table);
    return true;
}

static void close_path(struct rt_task *task)
{
    struct rt_replay *replay = &((struct critical_path *)task)->replay;
    rt_replay_close(replay);
    rt_stacks_close(replay->stacks);
}

const struct rt_analysis rt_analysis_critical_path = {
    .name = "critical_path",
    .accepts = RT_ACCEPTS_RANKS | RT_ACCEPTS_TIME,
    .size = sizeof(struct critical_path),
    .start = start,
    .finish = finish,
    .tabulate = tabulate,
    .close = close_path,
};
