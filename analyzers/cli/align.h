/* For commands that show several nodes on one timeline. */
#ifndef RT_ALIGN_H
#define RT_ALIGN_H

#include "cli/trace.h"

/* Corrects the nodes' clocks, and says how far they may still disagree. Prints an error on failure.
 * Call it before keeping any of the run's times. */
bool rt_trace_align(const struct rt_trace *trace);

/* For rt_trace_open: does the above, once and for all, if there is a --from or --to. */
bool rt_trace_align_window(const struct rt_trace *trace);

/* For commands that give the run's length: says if much of it may be an offset between clocks. */
void rt_length_qualify(const struct ringtrace_run *run);

#endif
