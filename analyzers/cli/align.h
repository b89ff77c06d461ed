/* For commands that show several nodes on one timeline. */
#ifndef RT_ALIGN_H
#define RT_ALIGN_H

#include "cli/trace.h"

/* Corrects the nodes' clocks, and says how far they may still disagree. Prints an error on failure.
 * Call it before keeping any of the run's times. */
bool rt_trace_align(const struct rt_trace *trace);

#endif
