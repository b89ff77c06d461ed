/* Carries pointers to groups from a reader to rank 0. NULL stays NULL. */
#ifndef RT_MODEL_GROUPS_H
#define RT_MODEL_GROUPS_H

#include "model/core/trace.h"

/* Replaces the pointer at that offset of each entry with a number. */
void rt_groups_number(const struct ringtrace_run *run, const struct rt_table *entries,
                      size_t offset);

/* Replaces such a number with the whole run's pointer. */
void rt_group_find(const struct ringtrace_run *run, void *place);

#endif
