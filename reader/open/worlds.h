/* Makes one run of a world and those that it spawned. The last two are false without memory. */
#ifndef RT_READER_WORLDS_H
#define RT_READER_WORLDS_H

#include "reader/decode/numbering.h"
#include "reader/run/run.h"

/* True if it spawned or was spawned. */
bool rt_process_has_relatives(const struct rt_process *process);

/* Before the processes are put in order: gives the spawned ones the ranks after the first world's,
 * makes every world_size that of the whole run, and renumbers each process that needs it. */
bool rt_worlds_join(struct ringtrace_run *run);

/* Gives the process its numbering, which is in the run's pool, and applies it to the members of its
 * communicators. It does so once, before they are united; and nothing if `numbering` is NULL. */
bool rt_process_renumber(struct ringtrace_run *run, struct rt_process *process,
                         const struct rt_numbering *numbering);

#endif
