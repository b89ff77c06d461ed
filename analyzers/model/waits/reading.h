/* One share's state in a replay. */
#ifndef RT_WAITS_READING_H
#define RT_WAITS_READING_H

#include "model/core/times.h"
#include "model/waits/polling.h"
#include "model/waits/replay.h"

/* All that others need to know of a process at the start of a call. A posted call's note points to
 * one. */
struct rt_moment {
    struct rt_party party;
    union {
        int64_t gain_ns; /* How much earlier it would be on an ideal network. */
        struct rt_moment *next_spare;
    };
    /* These are set only if the reading is not plain. */
    uint32_t chain;     /* Of its path, which may lack its latest work. */
    int64_t sampled_ns; /* The moment of the last sample in the log. */
    struct rt_log *log; /* Held; NULL if it has nothing since all met. It may be another share's. */
};

/* A table, and which of its entries was used last. */
struct rt_own_table {
    struct rt_table table;
    void *last; /* Or NULL. */
};

/* What a process last waited for, and the delay that this belongs to. */
struct rt_last_delay {
    const struct ringtrace_process *process;
    uint64_t site;
    uint16_t call;
    bool selected;
    uint32_t number;
};

/* One of the share's processes. */
struct rt_runner {
    struct rt_moment present;
    struct rt_reading *reading;
    int64_t posted_ns;          /* The latest start of a call that it has posted. */
    struct rt_ideal_time ideal; /* What is yet to be added to the replay's. */
    struct rt_own_table sums;   /* struct rt_wait_sum */
    struct rt_own_table pairs;  /* struct rt_pair */
    struct rt_loop loop;
    struct rt_mark before_loop[2]; /* Its `now` and `met`, */
    int64_t gain_before_loop_ns;   /* and its gain. */
    uint32_t allowance;            /* What is left of rt_delays_allowance. */
    struct rt_last_delay last_delay;
    struct ringtrace_call last; /* MPI_Finalize, or a call that never returned. */
};

/* What only the whole run tells. */
struct rt_setting {
    int64_t met_ns;     /* When all ranks count as having met. */
    int64_t last_world; /* It has the processes without a rank too. */
    bool has_gaps;
    bool skips_ideals;
    const struct rt_stretches *kept; /* NULL unless the run is thinned. */
};

struct rt_reading {
    struct rt_replay *replay;
    const struct rt_trace *trace;
    struct ringtrace_share *share;
    const struct ringtrace_stretch *stretch;
    struct rt_setting setting;
    bool is_plain; /* It has no window, stretches, delays, path or stacks. */
    bool by_region;
    struct rt_runner *runners;
    size_t runner_count;
    struct rt_runner **by_index; /* NULL for a process of another share. */
    struct rt_moment *spare;
    struct rt_moment **slabs;
    size_t slab_count;
    struct rt_delays *delays; /* These two are NULL unless they are wanted. */
    struct rt_path *path;
    uint32_t last_chain; /* That which ends the run, if it is this share's. */
    struct rt_table sleepers;
    bool is_matching;
    struct rt_word *words; /* For other shares, after the matching. */
    size_t word_count;
};

/* Replays the share's calls, or those of the stretch. */
bool rt_reading_match(struct rt_reading *reading);

/* Then, together with the other shares: the waits in MPI_Finalize, and the end of the path. */
bool rt_reading_end(struct rt_reading *reading);

static inline struct rt_moment *rt_moment_of(int64_t note)
{
    return (struct rt_moment *)(intptr_t)note; /* NOLINT(performance-no-int-to-ptr) */
}

/* A moment for the call's note, which is to be filled in. */
struct rt_moment *rt_moment_new(struct rt_reading *reading, struct ringtrace_call *call);

/* As the matching's `post` and `release`. */
int64_t rt_reading_post(struct ringtrace_call *call, struct rt_reading *reading);
void rt_reading_release(int64_t note, void *argument);

/* The runner's last call waits for that one. */
void rt_runner_wait_at_end(struct rt_reading *reading, struct rt_runner *runner,
                           const struct ringtrace_call *latest);

/* Adds the runner's time on an ideal network to the replay's. */
void rt_runner_settle(const struct rt_reading *reading, struct rt_runner *runner);

#endif
