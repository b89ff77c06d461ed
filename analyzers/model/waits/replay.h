/* One reading of the matched calls, on all threads or readers. It finds
 * each wait and its culprits, and how long each call would take on an ideal network; and if it is
 * asked, what the culprits were doing, and the critical path. */
#ifndef RT_WAITS_REPLAY_H
#define RT_WAITS_REPLAY_H

#include "model/core/shares.h"
#include "model/core/stretches.h"
#include "model/waits/lateness.h"
#include "model/waits/path.h"

enum rt_replay_want {
    RT_REPLAY_DELAYS = 1,
    RT_REPLAY_PATH = 2,
    RT_REPLAY_FINALIZE = 4 /* Ranks wait for the last to enter MPI_Finalize, too. */
};

/* Selected waits at one place, for one culprit. */
struct rt_wait_sum {
    struct rt_wait_key {
        uint64_t site;
        uint32_t process;
        int32_t culprit;
        int32_t region; /* These two are 0 unless the query is by region. */
        uint32_t scope;
        uint16_t call;
        uint16_t role;  /* enum ringtrace_role; 0 for a wait at the end of the run. */
        uint32_t delay; /* Or 0. */
    } key;
    uint64_t count;
    rt_sum time_ns;
    struct ringtrace_stretch longest; /* The culprit's part of one wait, at its start. */
};

/* A process's time in MPI at one site, within the stretches that were read. */
struct rt_site_time {
    struct rt_site_key {
        uint64_t site;
        uint32_t process;
        uint32_t call;
    } key;
    rt_sum time_ns;
};

/* Set the first three members and any callbacks, and zero the rest. */
struct rt_replay {
    const struct rt_trace *trace;
    unsigned wants;
    struct rt_stacks *stacks; /* Borrowed. Without them, functions are unknown. */
    /* Sees each culprit's share of each wait, selected or not, which lasted up to `until_ns`, in
     * place of the sums. It is for rt_replay_work. */
    void (*see_wait)(const struct ringtrace_call *call, int64_t until_ns,
                     struct rt_blame_share share, void *argument);
    rt_leg_visitor *see_leg; /* Of the path, which then has no functions. */
    /* Without delays, it may take a share's sums as they come; the replay keeps those that it
     * leaves. */
    void (*take_sums)(struct rt_table *sums, void *argument);
    void *argument;
    bool skips_ideals; /* They then stay empty. */
    /* Only the calls within these count, if the run is thinned. Unless they are set, reading the
     * whole run fills in all that it kept. Closing frees them. */
    struct rt_stretches kept;

    /* These two can only be walked. */
    struct rt_table sums;       /* struct rt_wait_sum; those of a process are in a row. */
    struct rt_table ideals;     /* struct rt_ideal_time of core/times.h */
    struct rt_table seen;       /* struct rt_site_time; empty without stretches. */
    struct rt_table on_path;    /* struct rt_path_time */
    int64_t path_end_ns;        /* Before the run's end, if events are missing. */
    struct rt_samples *samples; /* It has the activities. For the rest, see rt_replay_sightings. */
    bool is_of_whole_run;
    struct rt_path_pieces pieces; /* Until it is finished. */
    struct rt_lateness *lateness; /* Finished; NULL unless delays are wanted. */

    /* What the sums leave out: */
    rt_sum within_error_ns;  /* Waits no longer than the error of the two clocks. */
    uint64_t unknown_error;  /* How many seemed to be for a node whose clock error is unknown. */
    uint64_t unknown_at_end; /* Of those, in MPI_Finalize. */
    uint64_t in_doubt;       /* Calls that completed something unmatched, */
    rt_sum in_doubt_ns;      /* and the time in them that no wait explains. */
    rt_sum polling_ns;       /* Time inside failed polls, between which a rank worked. */
};

/* Reads the whole run if `count` is 0, and then aligns the clocks. Else it reads only the
 * stretches, and finds no path. Close it in either case. */
bool rt_replay_run(struct rt_replay *replay, const struct ringtrace_stretch *stretches,
                   size_t count);
void rt_replay_close(struct rt_replay *replay);

/* The same in steps, as a part of other work in shares. The first adds to a question, and fills in
 * `sharing` but for that and its work. The second is for that work, and `watcher` has its
 * `see_wait` and `argument`. The third takes each answer. */
bool rt_replay_begin(struct rt_replay *replay, const struct ringtrace_stretch *stretches,
                     size_t count, struct rt_message *question, struct rt_sharing *sharing);
bool rt_replay_work(struct rt_replay watcher, struct ringtrace_share *share,
                    struct rt_message *question, struct rt_message *answer);
bool rt_replay_add(struct rt_message *answer, void *replay);
void rt_replay_finish(struct rt_replay *replay);

/* A process's samples in what was read, between MPI_Init and MPI_Finalize, thinned out. They last
 * until the next call. */
bool rt_replay_sightings(const struct rt_replay *replay, const struct ringtrace_process *process,
                         const struct rt_sighting **sightings, size_t *count);

/* Warns of the time that may have been waiting. */
void rt_replay_warn(const struct rt_replay *replay);

/* A figure that rests on fewer may well be off by a fifth. */
#define RT_FEW_SAMPLES 25

/* Says what the stacks lack, and how much of an answer's time has no function for want of samples,
 * or one that rests on few. */
void rt_replay_qualify(const struct rt_replay *replay, rt_sum total_ns, rt_sum unnamed_ns,
                       rt_sum rough_ns);

#endif
