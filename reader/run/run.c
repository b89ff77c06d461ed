/* What a run holds in memory, and answers from it. */
#include "reader/run/run.h"
#include "formats/calls/calls.h"

#include <ringtrace/tree.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct ringtrace_run_info *ringtrace_run_info(const struct ringtrace_run *run)
{
    return &run->info;
}

bool rt_problem_add(struct ringtrace_run *run, enum ringtrace_problem_kind kind, int32_t rank,
                    const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return false;
    struct ringtrace_problem problem = {kind, rank, rt_pool_add(&run->pool, text, (size_t)length)};
    free(text);
    return problem.message && RT_PUSH(run->problems, problem);
}

const struct ringtrace_problem *ringtrace_run_problem(const struct ringtrace_run *run, size_t index)
{
    return RT_ITEM_OR_NULL(run->problems, struct ringtrace_problem, index);
}

const struct ringtrace_process *ringtrace_run_process(const struct ringtrace_run *run, size_t index)
{
    struct rt_process **process = RT_ITEM_OR_NULL(run->processes, struct rt_process *, index);
    return process ? &(*process)->view : NULL;
}

const char *ringtrace_run_node(const struct ringtrace_run *run, size_t index)
{
    struct rt_process **first = RT_ITEM_OR_NULL(run->nodes, struct rt_process *, index);
    return first && *first ? (*first)->view.host : NULL;
}

const struct ringtrace_comm *ringtrace_run_comm(const struct ringtrace_run *run, size_t index)
{
    const union rt_comm_slot *slot = RT_ITEM_OR_NULL(run->comms, union rt_comm_slot, index);
    const struct rt_process *owner = slot ? rt_slot_owner(slot) : NULL;
    return slot && (!owner || rt_process_fetch(owner)) ? slot->comm : NULL;
}

bool rt_process_set_tallied(struct rt_process *process, const struct rt_buffer *spans)
{
    free(process->tallied);
    process->tallied = spans->size ? malloc(sizeof *spans + spans->size) : NULL;
    if (process->tallied)
        *process->tallied = (struct rt_buffer){
            memcpy(process->tallied + 1, spans->data, spans->size), spans->size, 0};
    return process->tallied || !spans->size;
}

int rt_local_comm_compare(const void *a, const void *b)
{
    return RT_COMPARE(((const struct rt_local_comm *)a)->key,
                      ((const struct rt_local_comm *)b)->key);
}

/* Processes without a rank come last. */
static int compare_rank(const void *key, const void *item)
{
    const struct rt_process *process = *(struct rt_process *const *)item;
    return RT_COMPARE(*(const uint32_t *)key, (uint32_t)process->view.rank);
}

const struct ringtrace_process *ringtrace_run_rank(const struct ringtrace_run *run, int32_t rank)
{
    const struct ringtrace_process *likely = ringtrace_run_process(run, (size_t)rank);
    if (likely && likely->rank == rank)
        return likely;
    struct rt_process *const *found =
        rank < 0 ? NULL : RT_SEARCH(run->processes, struct rt_process *const, &rank, compare_rank);
    return found ? &(*found)->view : NULL;
}

const struct ringtrace_membership *rt_process_comm(const struct rt_process *process,
                                                   uint32_t number)
{
    const struct rt_local_comm *comms = RT_ITEMS(process->comms, const struct rt_local_comm);
    size_t count = RT_COUNT(process->comms, *comms),
           at = RT_BISECT(i, count, comms[i].key >= number);
    return at < count && comms[at].key == number ? &comms[at].membership : NULL;
}

const struct ringtrace_membership *
ringtrace_process_membership(const struct ringtrace_process *process, size_t index)
{
    if (!rt_process_fetch(rt_process_of(process)))
        return NULL;
    const struct rt_local_comm *local =
        RT_ITEM_OR_NULL(rt_process_of(process)->comms, const struct rt_local_comm, index);
    return local ? &local->membership : NULL;
}

const char *ringtrace_call_name(uint16_t call)
{
    return rt_call_name(call);
}

unsigned ringtrace_call_traits(uint16_t call)
{
    return rt_call_traits(call);
}
