/* Sums up one process where its files are, by the code that answers for a whole run. */
#ifndef RT_TEAM_CONDENSE_H
#define RT_TEAM_CONDENSE_H

#include "reader/team/team.h"

struct rt_question {
    bool regions; /* Else totals. */
    enum ringtrace_level level;
    uint32_t ranks;
    struct ringtrace_filter filter; /* It names no ranks. */
};

/* A total whose times are in nanoseconds. Its signature has the least size of its bin. */
struct rt_condensed_total {
    struct rt_signature key;
    uint64_t count;
    uint64_t bytes;
    int64_t time_ns;
    int64_t min_ns;
    int64_t max_ns;
};

/* Adds to `out` byte strings up to an empty one, and then the outcome. Each string is a block whose
 * first section holds condensed totals, or a struct ringtrace_region_total without its pointers.
 * `process` has the clock and the times that the leader found. */
void rt_condense(const struct ringtrace_run *run, const struct rt_question *question,
                 const struct rt_process *process, struct rt_message *out);

#endif
