/* The stack samples of each process's thread that calls MPI, by their moments, as far as a replay
 * has come. Older ones are thinned out at random, so that memory grows only with the logarithm of
 * the run's length, and sums over any interval that ends now stay fair.
 *
 * A log that is held is a value: what it has up to that moment stays as it is, however far its
 * process goes on. */
#ifndef RT_WAITS_SAMPLES_H
#define RT_WAITS_SAMPLES_H

#include "model/core/message.h"
#include "model/stacks/frames.h"

#define RT_SAMPLE_PERIOD_NS 20000000 /* Near enough to judge chance by. */

/* What a thread was doing, as far as a user would tell one thing from another. */
struct rt_activity {
    struct rt_activity_key {
        const struct ringtrace_function *function; /* The blamed one; NULL in a call, or unknown. */
        uint16_t call;   /* It and the function are left out for a starved thread. */
        uint16_t state;  /* enum ringtrace_state, or 0 if it is unknown. */
        uint32_t in_mpi; /* 0 or 1 */
    } key;
};

/* The number of the activity of which nothing is known. */
#define RT_UNKNOWN_ACTIVITY 0

/* That of its function or call; "[starved]"; or NULL if it is unknown. */
const char *rt_activity_name(const struct rt_activity *activity);

struct rt_sighting {
    int64_t ns;
    int64_t weight_ns;
    int64_t grain_ns; /* By about how much the weight would differ, had the clock ticked apart. */
    const struct ringtrace_stack *frame; /* The blamed one, or NULL. */
    uint32_t activity;
    uint32_t serial; /* Tells it from the others of its process. */
};

/* One process's samples, until they are next thinned out. */
struct rt_log {
    struct rt_log *previous, *next; /* Among all that are held. */
    size_t holds;
    size_t count;
    size_t room;
    struct rt_table uses; /* For the caller. It is closed with the log. */
    struct rt_sighting items[];
};

/* Of one process. */
struct rt_sample_series {
    struct rt_log *log;
    int64_t held_ns; /* Up to when it may not change. */
    uint32_t serial;
    int32_t thread;
    bool main_calls_mpi;
    unsigned short random[3]; /* Its own, so that no order among processes matters. */
};

/* Its members are private. */
struct rt_samples {
    struct rt_stacks *stacks;
    struct rt_sample_series *all;
    struct rt_log *logs; /* An empty one, in a ring with the others. */
    int64_t resolution;
    struct rt_table activities;
    struct rt_table frames;
};

/* Without `stacks`, which must outlive it, only states and calls are known. */
struct rt_samples *rt_samples_open(const struct rt_trace *trace, struct rt_stacks *stacks);
void rt_samples_close(struct rt_samples *samples);

/* Activities are numbered as they come. A pointer lasts until the next new one. */
uint32_t rt_samples_number(struct rt_samples *samples, struct rt_activity_key key);
const struct rt_activity *rt_samples_activity(const struct rt_samples *samples, uint32_t number);
size_t rt_samples_activity_count(const struct rt_samples *samples);

/* Each activity's place in an order that depends on no numbering; owned. */
uint32_t *rt_samples_order(const struct rt_samples *samples);

/* For another share: the activities, and what their functions and any frames stand for. */
void rt_samples_put(const struct rt_samples *samples, struct rt_message *message, bool is_far);

/* Gives the number that each of those has here; owned. Until the next time, rt_stacks_adopted knows
 * that share's frames. */
uint32_t *rt_samples_get(struct rt_samples *samples, struct rt_message *message);

void rt_samples_add(struct rt_samples *samples, const struct ringtrace_event *event);

/* The process's present log, or NULL. It lasts until its samples change. */
static inline struct rt_log *rt_samples_log(const struct rt_samples *samples,
                                            const struct ringtrace_process *process)
{
    return samples->all[process->index].log;
}

/* Holds that log as it is up to `to_ns`. NULL if it has nothing after `from_ns`. */
static inline struct rt_log *rt_samples_hold(struct rt_samples *samples,
                                             const struct ringtrace_process *process,
                                             int64_t from_ns, int64_t to_ns)
{
    struct rt_sample_series *series = &samples->all[process->index];
    struct rt_log *log = series->log;
    series->held_ns = RT_LARGER(series->held_ns, RT_SMALLER(to_ns, INT64_MAX - 1));
    if (!log || !log->count || log->items[log->count - 1].ns <= from_ns)
        return NULL;
    log->holds++;
    return log;
}

void rt_log_release(struct rt_log *log);

/* Those with from_ns < ns <= to_ns. The log may be NULL. */
static inline struct rt_sighting *rt_log_between(struct rt_log *log, int64_t from_ns, int64_t to_ns,
                                                 size_t *count)
{
    size_t end = log ? log->count : 0;
    while (end && log->items[end - 1].ns > to_ns)
        end--;
    size_t first = end;
    while (first && log->items[first - 1].ns > from_ns)
        first--;
    *count = end - first;
    return *count ? log->items + first : NULL;
}

/* True if there are any such. */
static inline bool rt_log_has(const struct rt_log *log, int64_t from_ns, int64_t to_ns)
{
    if (!log)
        return false;
    for (const struct rt_sighting *end = log->items + log->count; end > log->items; end--)
        if (end[-1].ns <= to_ns)
            return end[-1].ns > from_ns;
    return false;
}

static inline struct rt_sighting *rt_samples_between(const struct rt_samples *samples,
                                                     const struct ringtrace_process *process,
                                                     int64_t from_ns, int64_t to_ns, size_t *count)
{
    return rt_log_between(rt_samples_log(samples, process), from_ns, to_ns, count);
}

/* Drops those of a wait. Unless it was `polling`, those outside MPI are moved to its start: a
 * thread that blocked is seen only a little later. */
void rt_samples_drop(struct rt_samples *samples, const struct ringtrace_process *process,
                     int64_t from_ns, int64_t to_ns, bool polling);

#endif
