/* Requests to the thread that serves UCX's tree in a process on this node. */
#ifndef RT_ASK_H
#define RT_ASK_H

#include "formats/tree.h"
#include "reader/run/run.h"

static inline bool rt_process_is_here(const struct rt_process *process)
{
    return rt_rare(process)->ring_path && process->ring_locked;
}

/* Returns an error number, or 0. `tree`, if not NULL, gets the tree that came with the answer. */
int rt_ask(const struct rt_process *process, struct rt_tree_request request, unsigned timeout_ms,
           struct rt_buffer *tree);

/* What such a number means. */
const char *rt_ask_explain(int error);

#endif
