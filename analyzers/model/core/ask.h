/* Runs analyses for callers that leave their results to the scope. Whatever fails has reported why.
 */
#ifndef RT_MODEL_ASK_H
#define RT_MODEL_ASK_H

#include "base/text.h"
#include "model/core/pass.h"

struct rt_pass *rt_pass_new(void);

/* As rt_analyze. */
void *rt_task_new(const struct rt_analysis *analysis, const struct rt_trace *trace);

struct ringtrace_table *rt_answer_new(void);

/* These three give a finished task's table; NULL on failure, or if `task` is NULL. The first keeps
 * the rows, or those that fit a `where` that is not NULL. The second hands them to a sink. The
 * third keeps only the parts. */
struct ringtrace_table *rt_answer_of(void *task, const char *where);
struct ringtrace_table *rt_answer_stream(void *task, rt_sink *sink, void *argument);
struct ringtrace_table *rt_answer_parts(void *task);

/* The rows of a table that fit "column=value". */
struct ringtrace_table *rt_answer_where(const struct ringtrace_table *table, const char *where);

#endif
