/* Where the threads' time went, by state, function, line and call path. Every answer takes these
 * figures from here. They come from the totals, so the level `profile` has them too.
 *
 * Samples cover all that was recorded of a process, MPI_Init included. They only estimate the time
 * in MPI, which core/times.h knows exactly; rt_profile_split joins the two.
 *
 * Two things are no time of the program's, and are left out unless the profile is by thread: the
 * threads that MPI started, and idle time. That is time in which a thread other than the main one
 * waits with only libraries on its stack, as those of a pool do. OpenMP's threads wait on the
 * program's behalf, so they are idle only if they hardly ever work. */
#ifndef RT_MODEL_PROFILE_H
#define RT_MODEL_PROFILE_H

#include "model/core/times.h"
#include "model/stacks/frames.h"

struct rt_sampled {
    rt_sum ns;
    rt_sum samples;
};

static inline void rt_sampled_add(struct rt_sampled *sum, struct rt_sampled term)
{
    sum->ns += term.ns;
    sum->samples += term.samples;
}

/* All of one thread's time. The arrays are by RT_STATE_INDEX. */
struct rt_thread_time {
    const struct ringtrace_process *process;
    int32_t thread; /* 0 for the main one, or RINGTRACE_OTHER_THREADS. */
    bool of_mpi;
    bool of_openmp; /* It was seen waiting in OpenMP's pool. */
    bool hardly_works;
    const char *name;
    rt_sum ns[RT_STATE_COUNT]; /* But for the two below. */
    rt_sum setup_ns;           /* In MPI_Init and MPI_Finalize. */
    rt_sum idle_ns;
    rt_sum in_call_ns[RT_STATE_COUNT]; /* Of `ns`, that inside MPI calls. */
};

/* One process's time in one function, in one state. Several may have the same `function`, or the
 * same `blamed`: add them up. */
struct rt_rank_time {
    const struct ringtrace_process *process;
    const struct ringtrace_function *function; /* The innermost. */
    const struct ringtrace_function *blamed;   /* See rt_stack_blamed. */
    uint8_t state;                             /* enum ringtrace_state */
    bool of_main_thread;
    bool formats; /* See rt_stack_formats. */
    struct rt_sampled time;
};

#define RT_STARVED_NAME "[waiting for a core]"

/* What to call it when runs are compared, to be freed; NULL for an MPI call. It is the same after a
 * rebuild, which moves code and may rename the program. */
char *rt_rank_time_name(const struct rt_rank_time *time);

struct rt_stack_time {
    const struct ringtrace_process *process; /* NULL unless the profile is by rank or thread. */
    int32_t thread;                          /* 0 unless it is by thread. */
    uint8_t state;
    const struct ringtrace_stack *stack; /* May be &rt_no_stack. */
    struct rt_sampled time;
};

/* A flag beside enum ringtrace_key: inlined functions count for their callers. It gives the same
 * functions with and without the binary, so use it to compare runs. */
#define RT_PROFILE_OUTLINED (1U << 15)
/* Another: of many ranks, it reads the stacks of only some. See `weights`. */
#define RT_PROFILE_QUICK (1U << 14)

struct rt_profile {
    struct rt_task task;
    struct rt_stacks *stacks;
    struct rt_sampled total;        /* Of the rank times, and likewise of the stack times. */
    uint32_t processes;             /* Those that are selected, and have samples. */
    struct rt_thread_time *threads; /* By process, then thread. */
    size_t thread_count;
    struct rt_rank_time *ranks; /* By process. */
    size_t rank_count;
    struct rt_stack_time *paths; /* In no order, and a stack may come several times. */
    size_t path_count;

    /* NULL if all stacks were read at once. Else by process: for how many it stands. One that
     * stands for none has no rank times and no threads. The stack times
     * and `total` are scaled by these already; the others are each process's own. */
    uint32_t *weights;
    const struct rt_task *states; /* Of a quick profile that has weights: see states.h. */
    struct rt_thread_time unread; /* Then the main threads of all without a weight, as one. */
    uint32_t read;                /* How many processes have a weight. */
    size_t next;                  /* See rt_profile_read_on. */
    rt_sum idle_ns;               /* These two are left out. */
    rt_sum busy_mpi_ns;
    rt_sum starved_ns; /* Of `total`. */
    char **names;      /* Those of other readers' threads. */
    size_t name_count;
};

static inline uint32_t rt_profile_weight(const struct rt_profile *profile,
                                         const struct ringtrace_process *process)
{
    return profile->weights ? profile->weights[process->index] : 1;
}

/* Adds the main thread's `ns` and `in_call_ns`, if a quick profile has sampled the process and has
 * not read its stacks. Else it is false. */
bool rt_profile_add_unread(const struct rt_profile *profile,
                           const struct ringtrace_process *process, struct rt_thread_time *time);

/* A profile by rank or thread holds only some hundred ranks at a time. While `next` is not 0, this
 * replaces its threads, rank times and stack times with those of the following ones. */
bool rt_profile_read_on(struct rt_profile *profile);

/* NULL if the run has no samples; rt_stacks_absence says why. `by` may have RINGTRACE_KEY_RANK or
 * RINGTRACE_KEY_THREAD, and the flags above. */
struct rt_profile *rt_profile_add(struct rt_pass *pass, const struct rt_trace *trace, unsigned by);

/* The same in a pass of its own, to be ended by rt_analyzed_close. It fails, with NULL, if there
 * are no samples. */
struct rt_profile *rt_profile_open(const struct rt_trace *trace, unsigned by);

/* True if a finished profile that is not by thread counts such a sample. Any thread may ask. */
bool rt_profile_counts(const struct rt_profile *profile, const struct ringtrace_subject *sample,
                       const struct ringtrace_stack *stack);

/* Says what is missing from it, and what was left out. */
void rt_profile_report(const struct rt_profile *profile);

/* True if the figure may well be wrong by a third or more. */
bool rt_sampled_is_rough(struct rt_sampled time);

/* How the ranks' time divides. The arrays are by RT_STATE_INDEX. */
struct rt_split {
    /* Shares of the main threads' time, which add up to 1; NaN if they have no samples. Those
     * inside MPI calls add up to the `mpi_share` of the times, if `agrees`. */
    double outside[RT_STATE_COUNT];
    double inside[RT_STATE_COUNT];
    bool agrees; /* Else that share is unknown, or other threads add to it. */
    /* Shares of the program's other threads, without idle time; NaN if there are none. */
    double workers[RT_STATE_COUNT];
    size_t worker_count;
};

/* `times` are of the same query; or NULL. */
struct rt_split rt_profile_split(const struct rt_profile *profile, const struct rt_time_sum *times);

/* "52.1% running, 3.0% io", largest first and without the tiny, to be freed; NULL if none is left.
 * `but` is a state to leave out, or 0. */
char *rt_shares_spell(const double shares[RT_STATE_COUNT], unsigned but);

#endif
