/* One run's facts, before they join those of its side. */
#ifndef RT_DIFF_VALUES_H
#define RT_DIFF_VALUES_H

#include "model/diff/comparison.h"
#include "model/stacks/profile.h"

struct rt_value {
    struct rt_fact_key key;
    rt_sum value;
};

struct rt_values {
    struct rt_diff *diff;     /* Keeps the texts. */
    struct rt_table plain;    /* struct rt_value */
    struct rt_table patterns; /* struct rt_pattern, with only a base, which is not settled. */
    struct rt_value_traits {
        uint64_t unsized; /* A bit for each metric of sizes that some messages are missing from. */
        unsigned omissions; /* enum rt_omission */
        bool has_events;
        bool lacks_functions; /* The readers have left them out. */
        bool numbered; /* It has numbered regions besides 0, which is else the whole run again. */
    } traits;
};

/* Owned. */
struct rt_values *rt_values_new(struct rt_diff *diff);

/* Adds to what the fact has. */
void rt_values_add(struct rt_values *values, struct rt_fact_key key, rt_sum value);

/* Calls, traffic and functions take a look at each process's totals, so they are summed where the
 * process is: on a thread or, in a parallel run, on its reader. */
struct rt_summing {
    struct rt_trace trace; /* Of the whole run, with the classes that it has. */
    bool has_functions;
    struct rt_task *task;             /* NULL if the readers do it. */
    const struct rt_profile *profile; /* Likewise, unless it was asked for or they refuse. */
};

struct rt_summing rt_summing_add(struct rt_pass *pass, const struct rt_trace *whole,
                                 bool wants_profile);

/* Once the pass has run. Region 0 gets its facts whether or not the run is `numbered`. */
bool rt_summing_finish(struct rt_summing *summing, struct rt_values *values);

/* The metric of each class's messages, in the order of their bits. Bytes and sizes follow it. */
#define RT_CLASS_METRICS                                                               \
    {                                                                                  \
        RT_METRIC_P2P_MESSAGES, RT_METRIC_COLLECTIVE_MESSAGES, RT_METRIC_RMA_MESSAGES, \
            RT_METRIC_INTERNAL_MESSAGES                                                \
    }

#endif
