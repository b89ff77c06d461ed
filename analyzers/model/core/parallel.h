/* The pass over a run that several readers hold: see <ringtrace/parallel.h>.
 *
 * Each reader starts the tasks again for its own processes, takes their totals, and sends the
 * leader its partial results to merge. That needs entries which mean the same everywhere, so only
 * the analyses that parallel.c lists do it. For any other, the readers sum each process's totals by
 * subject, and the leader takes those: it need do nothing to work in parallel. */
#ifndef RT_MODEL_PARALLEL_H
#define RT_MODEL_PARALLEL_H

#include "model/core/pass.h"

/* In place of ringtrace_totals_read. Fills the results of the tasks that the readers can take, and
 * marks them; visits the totals that the other tasks need. */
enum ringtrace_status rt_parallel_totals(struct rt_task *const *tasks, size_t count,
                                         const struct ringtrace_filter *filter,
                                         bool (*visit)(const struct ringtrace_total *total,
                                                       unsigned worker, void *argument),
                                         void *argument, struct ringtrace_error *error);

/* The `answer` of struct ringtrace_readers, to the questions of that and of errands.h. */
void *rt_parallel_answer(struct ringtrace_run *part, const void *question, size_t *size,
                         struct ringtrace_error *error);

#endif
