/* What late ranks did beyond the ranks that waited for them, since the two last met.
 *
 * Most intervals hold no sample. So both ranks' samples are summed over all the waits of a *delay*:
 * one rank's for another, which was late at one call. Each sum is scaled to the exact time, inside
 * MPI and outside, and only a difference that chance cannot explain is blamed.
 *
 * Each share sums what it sees (delays.h), and this weighs those sums together. */
#ifndef RT_WAITS_LATENESS_H
#define RT_WAITS_LATENESS_H

#include "model/waits/delays.h"

/* How many standard deviations make a difference real. */
#define RT_SIGNIFICANT 2.5

/* One of the things that made up a delay. */
struct rt_excess {
    uint32_t activity;
    double share; /* Those of a delay add up to 1. */
    /* By how much the culprit's excess here passes the delay: work of its own, in its place, kept
     * the other rank from waiting for all of it. */
    double hidden_ns;
    double samples; /* How many it rests on, with those of like delays. */
};

struct rt_delay {
    struct rt_delay_key key;
    struct rt_excess *excesses;
    size_t excess_count;
    double alone; /* The share of the culprit's time in which the other had nothing to do. */
};

struct rt_lateness;

struct rt_lateness *rt_lateness_open(struct rt_samples *samples);
void rt_lateness_close(struct rt_lateness *lateness);

/* Adds what rt_delays_put wrote. `activities` and the stacks are as rt_samples_get left them.
 * Returns the numbers that the share's delays have for now; owned. */
uint32_t *rt_lateness_get(struct rt_lateness *lateness, struct rt_message *message,
                          const uint32_t *activities, struct rt_stacks *stacks);

/* Gives each delay its excesses, and returns the final number for each of those; owned. After this,
 * only the functions below may be called. */
uint32_t *rt_lateness_finish(struct rt_lateness *lateness);

/* Of number 0 nothing is known. NULL past the last. */
const struct rt_delay *rt_lateness_delay(const struct rt_lateness *lateness, uint32_t number);

/* The frame in which culprits had the most of an activity's excess, or NULL. */
const struct ringtrace_stack *rt_lateness_frame(const struct rt_lateness *lateness,
                                                uint32_t activity);

#endif
