/* How long each rank spent in the run and in each region, and how much of that in MPI. Every answer
 * takes these figures from here.
 *
 * A call counts where its time lies. So MPI_Init and MPI_Finalize count only for the named regions
 * around them, a call from a callback is already inside another, and one that never returned counts
 * up to the last that is known of its process. Threads add up. A window cuts calls as it does
 * spans.
 *
 * Useful time is that outside MPI, less the main thread's file I/O, which the samples tell. */
#ifndef RT_MODEL_TIMES_H
#define RT_MODEL_TIMES_H

#include "model/core/message.h"
#include "model/core/pass.h"

/* What a replay of the events tells of one process's calls in one region. */
struct rt_ideal_time {
    struct rt_ideal_key {
        uint32_t process;
        int32_t region;
        uint32_t scope;
    } key;
    rt_sum gain_ns;    /* How much shorter they would be on an ideal network. */
    rt_sum looping_ns; /* Between the polls of loops that only wait. The gain includes it. */
    rt_sum doubt_ns;   /* In calls that could not be replayed. */
};

/* One process in one region. There may be millions, so from RT_LONGEST_TIME_NS on its time in MPI
 * is unknown. */
struct rt_time {
    const struct ringtrace_process *process;
    const char *name; /* Or NULL, for the numbered region below. */
    int32_t number;
    /* How many of its threads work, here and at all. Unless the times are by region, only the main
     * one counts. */
    uint16_t threads;
    bool measured : 1; /* Both times are known, and are of the same part of the run. */
    bool sampled : 1;
    bool replayed : 1;  /* The last three are as above, or 0. */
    bool has_polls : 1; /* These two only until the times are finished. */
    bool has_ended : 1;
    uint64_t visits;
    uint64_t unclosed;
    int64_t time_ns;    /* With the regions inside it. May be RINGTRACE_UNKNOWN. */
    int64_t mpi_ns;     /* RINGTRACE_UNKNOWN if calls were not timed, or some are missing. */
    int64_t open_ns;    /* Of that, in calls that had not returned. */
    int64_t file_ns;    /* Of mpi_ns, in MPI-IO. */
    int64_t io_ns;      /* In file I/O outside MPI; 0 without samples. */
    int64_t running_ns; /* Of the threads that work. */
    union {
        int64_t gain_ns;
        int64_t ending_ns; /* In MPI_Finalize, while it `has_ended`. */
    };
    int64_t looping_ns;
    int64_t doubt_ns;
};

#define RT_LONGEST_TIME_NS (INT64_C(1) << 61) /* 73 years, which is the reader's limit too. */

/* One region over its processes. A time is RINGTRACE_UNKNOWN if any of theirs is. */
struct rt_time_sum {
    const struct rt_time *times; /* In order of rank. */
    size_t count;
    rt_sum visits;
    rt_sum unclosed;
    rt_sum time_ns;
    rt_sum mpi_ns;
    rt_sum open_ns;
    const struct rt_time *shortest; /* These two are NULL if time_ns is unknown. */
    const struct rt_time *longest;
    /* Shares are of the processes that are `measured`, and NaN if there are none. */
    uint32_t measured;
    rt_sum measured_ns;
    int64_t longest_measured_ns;
    double mpi_share;
    /* The POP efficiencies. NaN too where a rank's calls add up to more than its time. */
    double parallel;
    double load_balance;
    double communication;
    /* Their product is `communication`. NaN without a replay, or if it lacks too many calls. */
    double serialization;
    double transfer;
    /* The share of the useful time in which the threads ran; NaN unless some rank has several. */
    double threads;
    /* Of all the time, in file I/O: MPI-IO counts whole, with its waits. NaN without samples. */
    double io_share;
    rt_sum looping_ns;
};

struct rt_times {
    struct rt_task task;
    /* All that the filter selects, for each of its ranks: the span, or the filter's region. */
    struct rt_time_sum whole;
    /* Only by RINGTRACE_KEY_REGION: numbered ones first, then by name. */
    struct rt_time_sum *regions;
    size_t region_count;
    /* Of struct rt_ideal_time; or NULL. See rt_times_add_replayed. */
    const struct rt_table *ideals;
    bool has_polls; /* That failed. */

    struct rt_time *of_regions;
    size_t count;
    void *names; /* Of those that came from other readers. */
};

/* It has no table of its own: see the analyses ranks, regions and efficiency. */
extern const struct rt_analysis rt_analysis_times;

/* For parallel.c. A reader works out its own processes' times once it has taken their totals, and
 * sends those of their regions; the others are its records. */
bool rt_times_send(struct rt_task *task, struct rt_message *message);
void rt_times_receive(struct rt_task *task, struct rt_message *message);

/* As rt_pass_try, whatever the trace's `by`. */
struct rt_times *rt_times_add(struct rt_pass *pass, const struct rt_trace *trace, bool by_region);

/* For an answer that shows efficiencies: says how the time in loops that poll was counted. */
void rt_times_qualify(const struct rt_times *times);

/* The lowest rank of the world that the process was spawned in, or 0. Work is even or uneven only
 * within a world, since each lives for its own part of the run. */
int64_t rt_world_of(const struct ringtrace_process *process);

/* Of a time that is `measured`. */
rt_sum rt_time_useful(const struct rt_time *time);

struct rt_time_sum rt_time_sum_of(const struct rt_time *times, size_t count);

/* Of one of its sums; RINGTRACE_UNKNOWN if that is. */
rt_sum rt_time_sum_mean(const struct rt_time_sum *sum, rt_sum sum_ns);

/* True if there are no numbered regions but 0, which is then the whole run again. */
bool rt_times_repeat_the_whole(const struct rt_times *times);

/* Numbered ones first, then by name. */
int rt_region_compare(const char *left_name, int32_t left, const char *right_name, int32_t right);

#endif
