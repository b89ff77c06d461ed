/* One share's sums of what late ranks did, and the ranks that waited for them: see lateness.h. They
 * are whole numbers, so they depend on no order. */
#ifndef RT_WAITS_DELAYS_H
#define RT_WAITS_DELAYS_H

#include "model/waits/blame.h"
#include "model/waits/samples.h"

#include <ringtrace/matching.h>

__extension__ typedef unsigned __int128 rt_wide;

enum rt_delay_side {
    RT_WAITER,
    RT_CULPRIT
};

/* That with any culprit is the *pool* of all that have its call and place. */
struct rt_delay_key {
    int32_t culprit; /* These two are indexes of processes, or -1 for any. */
    int32_t waiter;
    uint16_t call; /* At which the culprit was late, */
    /* and the part of its address that is the same in all processes, with a bit for whether the
     * wait is selected. */
    uint16_t place;
};

struct rt_delay_times {
    struct rt_delay_key key;
    uint32_t pool;
    rt_sum exact_ns[2][2]; /* By side, and then outside MPI and inside. A pool has none yet. */
};

/* The samples of one activity in one delay. A variance stops at the most that fits. */
struct rt_delay_cell {
    struct rt_cell_key {
        uint32_t delay;
        uint32_t activity;
    } key;
    struct rt_side_sum {
        rt_wide ns, variance;
        rt_wide edge_variance; /* That of the samples which follow one of another activity. */
    } sides[2];
};

static inline void rt_side_sum_add(struct rt_side_sum *sum, struct rt_side_sum term)
{
    sum->ns += term.ns;
    if (__builtin_add_overflow(sum->variance, term.variance, &sum->variance))
        sum->variance = -1;
    if (__builtin_add_overflow(sum->edge_variance, term.edge_variance, &sum->edge_variance))
        sum->edge_variance = -1;
}

/* One side of a cell, or of a delay's exact times. Whoever weighs them has those of all processes,
 * so they go and are kept packed, in about 25 bytes. */
struct rt_delay_term {
    rt_wide delay;
    rt_wide subject; /* The side, plus twice this: 0 for the exact times, or 1 + the activity. */
    union {
        struct rt_side_sum sampled;
        rt_wide exact_ns[2];
    };
};

/* Zero is empty, and `bytes` is to be freed. */
struct rt_packed_terms {
    char *bytes;
    size_t size;
    size_t room;
};

void rt_delay_term_pack(const struct rt_delay_term *term, struct rt_packed_terms *terms);

/* Returns the end of its bytes. */
const char *rt_delay_term_unpack(const char *bytes, struct rt_delay_term *term);

struct rt_frame_excess {
    struct rt_frame_key {
        const struct ringtrace_stack *frame;
        uint64_t activity;
    } key;
    rt_sum excess_ns;
};

struct rt_delays {
    struct rt_table times;
    struct rt_table cells;
    struct rt_table frames;
};

void rt_delays_open(struct rt_delays *delays);
void rt_delays_close(struct rt_delays *delays);

/* Call it once: it adds up the pools' times, and puts the keys, the terms and the frames. */
void rt_delays_put(struct rt_delays *delays, struct rt_message *message);

/* For how many delays a process is told apart from the others that wait. */
uint32_t rt_delays_allowance(const struct rt_trace *trace, const struct ringtrace_process *waiter);

/* The number of the delay that a wait for `awaited` belongs to, from 1. It may use up one of the
 * waiter's allowance. */
uint32_t rt_delays_find(struct rt_delays *delays, const struct ringtrace_process *waiter,
                        const struct ringtrace_call *awaited, bool selected, uint32_t *allowance);

/* Each share has its own numbers, so keys go between them. */
uint32_t rt_delays_number(struct rt_delays *delays, struct rt_delay_key key);
static inline struct rt_delay_times *rt_delays_at(const struct rt_delays *delays, uint32_t number)
{
    return (struct rt_delay_times *)delays->times.entries + number;
}

/* These two add what one side did since the two met. */
static inline void rt_delays_add_time(struct rt_delays *delays, uint32_t number,
                                      enum rt_delay_side side, const struct rt_mark *from,
                                      const struct rt_mark *to)
{
    rt_sum *exact_ns = rt_delays_at(delays, number)->exact_ns[side];
    int64_t mpi_ns = RT_LARGER(to->mpi_ns - from->mpi_ns, 0);
    int64_t work_ns = to->ns - from->ns - (to->waited_ns - from->waited_ns) - mpi_ns;
    exact_ns[false] += RT_LARGER(work_ns, 0);
    exact_ns[true] += mpi_ns;
}

void rt_delays_add_samples(struct rt_delays *delays, uint32_t number, enum rt_delay_side side,
                           struct rt_log *log, int64_t from_ns, int64_t to_ns);

#endif
