#include "model/core/ask.h"

#include <stdlib.h>

static void close_pass(void *pass)
{
    rt_pass_close(pass);
    free(pass);
}

struct rt_pass *rt_pass_new(void)
{
    return rt_own(rt_allocate(1, sizeof(struct rt_pass)), close_pass);
}

void *rt_task_new(const struct rt_analysis *analysis, const struct rt_trace *trace)
{
    return rt_own(rt_analyze(analysis, trace), rt_analyzed_close);
}

static void close_table(void *table)
{
    ringtrace_table_close(table);
}

struct ringtrace_table *rt_answer_new(void)
{
    return rt_own(rt_allocate(1, sizeof(struct ringtrace_table)), close_table);
}

static struct ringtrace_table *fill(void *task, struct ringtrace_table empty)
{
    struct ringtrace_table *table = rt_answer_new();
    *table = empty;
    return task && rt_task_tabulate(task, table) ? table : NULL;
}

struct ringtrace_table *rt_answer_of(void *task, const char *where)
{
    return fill(task, (struct ringtrace_table){.where = where});
}

struct ringtrace_table *rt_answer_stream(void *task, rt_sink *sink, void *argument)
{
    return fill(task, (struct ringtrace_table){.sink = sink, .argument = argument});
}

static bool drop(const struct ringtrace_table *table, const struct rt_cell *cells, void *argument)
{
    (void)table, (void)cells, (void)argument;
    return true;
}

struct ringtrace_table *rt_answer_parts(void *task)
{
    return rt_answer_stream(task, drop, NULL);
}

struct ringtrace_table *rt_answer_where(const struct ringtrace_table *table, const char *where)
{
    struct ringtrace_table *some = rt_answer_new();
    some->where = where;
    rt_answer_columns(some, table->columns, table->column_count);
    for (size_t row = 0; row < table->row_count; row++)
        rt_answer_row(some, &table->cells[row * table->column_count]);
    return some;
}
