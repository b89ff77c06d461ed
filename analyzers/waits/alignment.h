/* For commands whose answer lies on one timeline. */
#ifndef RT_ALIGNMENT_H
#define RT_ALIGNMENT_H

#include "cli/trace.h"

#include <ringtrace/clocks.h>

/* The clock error, such as "at most 41 us between nodes, after correcting 6.00 s"; to be freed. */
char *rt_alignment_spell(const struct rt_trace *trace, const struct ringtrace_alignment *clocks);

/* Aligns the clocks, and states their error on stderr if there are several nodes. Prints an error
 * on failure. */
bool rt_alignment_note(const struct rt_trace *trace);

#endif
