/* The time in each function, or in each node of the call tree. */
#include "model/stacks/functions.h"

#include <stdlib.h>

#define PEOPLE RT_COLUMN_TABLE_ONLY
#define DATA RT_COLUMN_DATA_ONLY
#define FIRST RT_COLUMN_LEADS

struct functions {
    struct rt_task task;
    struct rt_profile *profile;
};

static bool start(struct rt_task *task, struct rt_pass *pass)
{
    const struct rt_trace *trace = &task->trace;
    if (trace->by & RINGTRACE_KEY_PATH && trace->by != RINGTRACE_KEY_PATH)
        return rt_trace_fail(trace, "--by path goes with no other key");
    struct functions *functions = (struct functions *)task;
    functions->profile = rt_profile_add(pass, trace, trace->by);
    return functions->profile || rt_trace_fail(trace, "%s", rt_stacks_absence(trace));
}

static struct rt_cell share_of(rt_sum whole_ns, struct rt_sampled time)
{
    return rt_cell_share((double)time.ns / (double)whole_ns);
}

static const char *roughness(struct rt_sampled time)
{
    return rt_sampled_is_rough(time) ? "few samples" : "";
}

static int compare_threads(const void *key, const void *item)
{
    const struct rt_function_key *left = key;
    const struct rt_thread_time *right = item;
    int order = RT_COMPARE(left->process->index, right->process->index);
    return order ? order : RT_COMPARE((uint32_t)left->thread, (uint32_t)right->thread);
}

static bool add_function(const struct rt_profile *profile, const struct rt_function_time *sum,
                         rt_sum whole_ns, struct ringtrace_table *table)
{
    const struct rt_function_key *key = &sum->key;
    const struct rt_thread_time *thread =
        key->process
            ? bsearch(key, profile->threads, profile->thread_count, sizeof *thread, compare_threads)
            : NULL;
    char *line =
        rt_stack_spell_line(&(struct ringtrace_stack){.file = key->file, .line = key->line});
    const char *rough = roughness(sum->self.ns ? sum->self : sum->total);
    char *own = rt_function_remark(sum);
    char *remark = rt_sprintf("%s%s%s", own ? own : "", own && *rough ? ", " : "", rough);
    const struct rt_cell cells[] = {
        rt_cell_text(key->function->name),
        rt_cell_text(key->function->module),
        rt_cell_duration(sum->self.ns),
        share_of(whole_ns, sum->self),
        rt_cell_duration(sum->total.ns),
        rt_cell_count(sum->self.samples),
        rt_cell_count(sum->total.samples),
        rt_cell_real(rt_function_imbalance(profile, sum), NULL),
        rt_cell_rank(sum->busiest ? sum->busiest->rank : RINGTRACE_NONE),
        rt_cell_if(sum->busiest, rt_cell_duration(sum->busiest_ns)),
        rt_cell_text(key->function->full_name),
        rt_cell_rank(key->process ? key->process->rank : RINGTRACE_NONE),
        rt_cell_rank(key->thread),
        rt_cell_text(thread && *thread->name ? thread->name : NULL),
        rt_cell_boolean(thread && thread->of_mpi),
        rt_cell_text(rt_state_name((unsigned)key->state)),
        rt_cell_text(key->file),
        rt_cell_if(key->line, rt_cell_integer(key->line)),
        rt_cell_text(line),
        rt_cell_text(rt_function_module_name(key->function)),
        rt_cell_text(remark),
    };
    bool wanted = rt_answer_row(table, cells);
    free(remark);
    free(own);
    free(line);
    return wanted;
}

static unsigned only_if(bool asked, unsigned flags)
{
    return asked ? flags : RT_COLUMN_ABSENT;
}

/* False if no more rows are wanted. */
static bool add_functions(const struct rt_profile *profile, struct ringtrace_table *table)
{
    struct rt_table sums = rt_profile_functions(profile, profile->task.trace.by);
    const struct rt_function_time *all = sums.entries;
    bool wanted = true;
    for (size_t first = 0, end = 0; first < sums.count; first = end) {
        rt_sum whole_ns = 0;
        while (end < sums.count && all[end].key.process == all[first].key.process)
            whole_ns += all[end++].self.ns;
        for (size_t i = first; wanted && i < end; i++)
            wanted = add_function(profile, &all[i], whole_ns, table);
    }
    if (profile->task.trace.by & RINGTRACE_KEY_LINE)
        rt_profile_note_lines(profile, &sums);
    rt_table_close(&sums);
    return wanted;
}

/* On a screen the figures come first, since names can be long. */
static bool list_functions(struct rt_profile *profile, struct ringtrace_table *table)
{
    const struct rt_trace *trace = &profile->task.trace;
    bool by_thread = trace->by & RINGTRACE_KEY_THREAD, by_line = trace->by & RINGTRACE_KEY_LINE;
    bool by_rank = by_thread || trace->by & RINGTRACE_KEY_RANK;
    unsigned uneven = only_if(!by_rank && !by_line, profile->processes > 1 ? FIRST : DATA);
    const struct rt_column columns[] = {
        {"function", NULL, RT_CELL_TEXT},
        {"module", NULL, RT_CELL_TEXT | DATA},
        {"self_seconds", "self", RT_CELL_DURATION | FIRST | RT_COLUMN_SORTS},
        {"share", NULL, RT_CELL_SHARE | FIRST | PEOPLE},
        {"total_seconds", "total", RT_CELL_DURATION | FIRST},
        {"self_samples", NULL, RT_CELL_COUNT | DATA},
        {"total_samples", NULL, RT_CELL_COUNT | DATA},
        {"imbalance", "max/mean", RT_CELL_REAL | uneven},
        {"max_rank", "on rank", RT_CELL_INTEGER | uneven},
        {"max_seconds", NULL, RT_CELL_DURATION | only_if(!by_rank && !by_line, DATA)},
        {"full_name", NULL, RT_CELL_TEXT | DATA},
        {"rank", NULL, RT_CELL_INTEGER | rt_column_key(by_rank)},
        {"thread", NULL, RT_CELL_INTEGER | rt_column_key(by_thread)},
        {"thread_name", "name", RT_CELL_TEXT | rt_column_key(by_thread)},
        {"of_mpi", "MPI's", RT_CELL_BOOLEAN | rt_column_key(by_thread)},
        {"state", NULL, RT_CELL_TEXT | rt_column_key(trace->by & RINGTRACE_KEY_STATE)},
        {"file", NULL, RT_CELL_TEXT | only_if(by_line, DATA)},
        {"line", NULL, RT_CELL_INTEGER | only_if(by_line, DATA)},
        {"place", "line", RT_CELL_TEXT | only_if(by_line, FIRST | PEOPLE)},
        {"module_name", "module", RT_CELL_TEXT | PEOPLE},
        {"remark", "", RT_CELL_TEXT | PEOPLE},
    };
    RT_ANSWER_COLUMNS(table, columns);
    while (add_functions(profile, table) && profile->next)
        if (!rt_profile_read_on(profile))
            return false;
    return true;
}

/* A screen gets no paths, which its view draws as a tree. */
static void list_paths(const struct rt_profile *profile, struct ringtrace_table *table)
{
    static const struct rt_column columns[] = {
        {"function", NULL, RT_CELL_TEXT},
        {"module", NULL, RT_CELL_TEXT | DATA},
        {"self_seconds", NULL, RT_CELL_DURATION | DATA},
        {"total_seconds", "total", RT_CELL_DURATION | FIRST},
        {"share", NULL, RT_CELL_SHARE | FIRST | PEOPLE},
        {"self", NULL, RT_CELL_DURATION | FIRST | PEOPLE},
        {"self_samples", NULL, RT_CELL_COUNT | DATA},
        {"total_samples", NULL, RT_CELL_COUNT | DATA},
        {"full_name", NULL, RT_CELL_TEXT | DATA},
        {"depth", NULL, RT_CELL_INTEGER | DATA},
        {"path", NULL, RT_CELL_TEXT | DATA},
        {"remark", "", RT_CELL_TEXT | PEOPLE},
    };
    RT_ANSWER_COLUMNS(table, columns);
    bool abridged = profile->task.trace.abridged, wanted = true;
    size_t count;
    struct rt_call_node *nodes = rt_profile_tree(profile, abridged, &count);
    struct rt_call_path path = {0};
    for (const struct rt_call_node *node = nodes; wanted && node < nodes + count; node++) {
        const struct rt_cell cells[] = {
            rt_cell_text(node->function->name),
            rt_cell_text(node->function->module),
            rt_cell_duration(node->self.ns),
            rt_cell_duration(node->total.ns),
            share_of(profile->total.ns, node->total),
            rt_cell_if(node->self.ns, rt_cell_duration(node->self.ns)),
            rt_cell_count(node->self.samples),
            rt_cell_count(node->total.samples),
            rt_cell_text(node->function->full_name),
            rt_cell_integer(node->depth),
            rt_cell_text(abridged ? NULL : rt_call_path_step(&path, node)),
            rt_cell_text(roughness(node->total)),
        };
        wanted = rt_answer_row(table, cells);
    }
    free(path.text);
    free(nodes);
}

static bool tabulate(struct rt_task *task, struct ringtrace_table *table)
{
    struct rt_profile *profile = ((struct functions *)task)->profile;
    if (task->trace.by & RINGTRACE_KEY_PATH)
        list_paths(profile, table);
    else if (!list_functions(profile, table))
        return false;
    rt_profile_report(profile);
    return true;
}

const struct rt_analysis rt_analysis_functions = {
    .name = "functions",
    .accepts = RT_ACCEPTS_FILTERS | RINGTRACE_KEY_RANK | RINGTRACE_KEY_THREAD | RINGTRACE_KEY_LINE |
               RINGTRACE_KEY_STATE | RINGTRACE_KEY_PATH,
    .size = sizeof(struct functions),
    .start = start,
    .tabulate = tabulate,
};
