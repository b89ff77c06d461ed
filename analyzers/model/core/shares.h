/* Work that is cut into shares of a run's processes: one for each thread or, in a parallel run, for
 * each reader. The work is the same code in both cases. */
#ifndef RT_MODEL_SHARES_H
#define RT_MODEL_SHARES_H

#include "model/core/message.h"

#include <ringtrace/matching.h>

/* `trace` has the query, and reports nothing but an error. */
typedef bool rt_share_work(const struct rt_trace *trace, struct ringtrace_share *share,
                           const void *question, struct rt_message *answer);

/* Those that shares.c lists. */
rt_share_work rt_replay_share, rt_audit_share, rt_sends_share, rt_steps_share, rt_profile_share,
    rt_slices_share, rt_messages_share, rt_stretches_share;

struct rt_sharing {
    rt_share_work *work;
    const void *question;
    size_t size;
    uint32_t most_threads;
    /* Gets each share's answer in order, on the calling thread. */
    bool (*visit)(struct rt_message *answer, void *argument);
    void *argument;
    bool has_pointers; /* The work needs them, so in a parallel run rank 0 does all of it. */
};

/* If the work refuses to be shared, one share does all the work again. */
bool rt_shares_run(const struct rt_trace *trace, struct rt_sharing sharing);

/* The same with a question that has been begun, which this ends and frees. Unless it `is_ready`,
 * that is all, and the result is false. */
bool rt_shares_ask(const struct rt_trace *trace, bool is_ready, struct rt_message *question,
                   struct rt_sharing sharing);

/* The entries of a table, which must hold no pointer. What is read can only be walked, and lies in
 * the message. */
void rt_carry_entries(struct rt_message *message, struct rt_table *table);

#endif
