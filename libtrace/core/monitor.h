/* What the MPI wrappers tell a program's own counters, which otherwise learn all from events. */
#ifndef RT_CORE_MONITOR_H
#define RT_CORE_MONITOR_H

#include <stdint.h>

#pragma GCC visibility push(default)

/* The communicator with this number was freed, and a pause hides the call. Thread-safe. */
void rt_monitor_freed_unseen(uint32_t number);

#pragma GCC visibility pop

#endif
