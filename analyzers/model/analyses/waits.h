/* Who made whom wait, for the calls that the filter selects. */
#ifndef RT_ANALYSES_WAITS_H
#define RT_ANALYSES_WAITS_H

#include "model/core/pass.h"
#include "model/core/sites.h"
#include "model/core/times.h"
#include "model/waits/replay.h"

enum rt_wait_kind {
    RT_WAIT_LATE_SENDER = RINGTRACE_SENDER,
    RT_WAIT_LATE_RECEIVER = RINGTRACE_RECEIVER,
    RT_WAIT_COLLECTIVE = RINGTRACE_MEMBER,
    RT_WAIT_ONE_SIDED = RINGTRACE_WINDOW
};

/* "late-sender" and so on. */
const char *rt_wait_kind_name(enum rt_wait_kind kind);

struct rt_wait {
    enum rt_wait_kind kind;
    int32_t rank; /* That waited, */
    int32_t
        culprit; /* and the one at the head of the chain; RINGTRACE_NONE if it leads into a gap. */
    uint16_t call; /* In which it waited. */
    char *region;  /* This and the site are NULL unless asked for. */
    const struct ringtrace_site *site;
    const char *function; /* What the culprit was late with; these two are NULL if unknown. */
    const char *state;
    struct rt_wait_place {
        const struct ringtrace_process *process;
        uint64_t address;
        rt_sum time_ns;
    } top;          /* The one call in the code that has the most of this time. */
    uint64_t count; /* A wait with several culprits counts for each. */
    rt_sum time_ns;
};

struct rt_waits {
    struct rt_task task;
    /* Set these before the pass runs. With the first it has no items. The second is then an earlier
     * task's replay of the same query, which it uses if that read all events. */
    bool only_totals;
    const struct rt_replay *lent;
    /* Unless this is 0, only so many items are wanted: the longest, and of equals the first. The
     * others may then be dropped, and are counted. */
    size_t most_items;
    size_t dropped;
    bool lends_ideals; /* To rt_times_add_replayed. */

    struct rt_sites *sites;
    struct rt_wait *items; /* By kind, rank, culprit, call, region, site and function. */
    size_t count;
    rt_sum total_ns;
    rt_sum *waited_ns; /* These two are by rank. */
    rt_sum *caused_ns;
    rt_sum unblamed_ns; /* Of the items with no culprit. */
    const struct ringtrace_alignment *clocks;

    struct rt_replay replay; /* It has what the items leave out, */
    rt_sum open_ns;          /* but for calls that had not returned, which are in no event. */
    rt_sum unnamed_ns;       /* By function: the time that has none for want of samples, */
    rt_sum rough_ns;         /* and that whose function rests on few. */
};

/* They align the clocks as they start, and read every event. */
extern const struct rt_analysis rt_analysis_waits, rt_analysis_critical_path;

/* The table of the second, from any replay that has found the path. */
void rt_critical_path_tabulate(const struct rt_trace *trace, const struct rt_replay *replay,
                               struct ringtrace_table *table);

/* As rt_times_add by region, with serialization and transfer if the run kept events. Those take a
 * reading of all of them, unless the pass has the waits of the same query already. */
struct rt_times *rt_times_add_replayed(struct rt_pass *pass, const struct rt_trace *trace);

/* Refuses a run without events, and aligns the clocks before any other task has read a time. */
bool rt_waits_prepare(const struct rt_trace *trace, const struct ringtrace_alignment **clocks);

/* Warns of what the items leave out, as making their table does. */
void rt_waits_warn(const struct rt_waits *waits);

#endif
