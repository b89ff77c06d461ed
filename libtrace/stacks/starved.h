/* Says where a thread was while it had no core. Samples see it only while it runs, and it may lose
 * its core in one place above all: an MPI that yields gives it away whenever it waits. */
#ifndef RT_STACKS_STARVED_H
#define RT_STACKS_STARVED_H

#include "account.h"

/* Makes samples of that time. Call it last in the thread's round. */
void rt_starved_add(struct rt_thread *thread, const struct rt_round *round, int64_t length_ns);

#endif
