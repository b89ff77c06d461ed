/* The critical path, found going forward. Each process has the chain of work that led to its
 * present. When it waits, it gives that up and carries on the chain of the call that it waited for.
 * Chains share their past, and what only one of them has is summed up from time to time. A chain
 * may begin with one that another share holds for it; the pieces are joined at the end. */
#ifndef RT_WAITS_PATH_H
#define RT_WAITS_PATH_H

#include "model/waits/samples.h"

#include <ringtrace/matching.h>

/* One process's time on the path in one activity. */
struct rt_path_time {
    struct rt_path_key {
        uint32_t process;
        uint32_t activity;
    } key;
    int64_t time_ns;
    int64_t sampled_ns; /* The weight of the samples that it rests on; -1 if it is exact. */
};

struct rt_path;

/* A chain that another share holds for this one. */
struct rt_loan {
    uint32_t process; /* The index of one in that share. */
    uint32_t share;
    uint32_t chain;
    enum {
        RT_LOAN_NEW,
        RT_LOAN_OLD,
        RT_LOAN_CLAIMED,
        RT_LOAN_PASSED_ON
    } state;
};

/* What one share's path tells another's. `chain` is the hearer's. */
struct rt_path_word {
    /* The answer to a claim is a base and links, unless others hold the chain too, and an end. */
    enum {
        RT_PATH_RETURN,
        RT_PATH_CLAIM,
        RT_PATH_BASE,
        RT_PATH_LINK,
        RT_PATH_END
    } kind;
    uint32_t chain;
    struct rt_path_key key;
    union {
        struct rt_loan loan;
        struct {
            int64_t work_ns;
            int64_t time_ns;
        } times;
    };
};

/* Has the share of that process hear it, in order. From some word on, none may arrive; but not
 * from the middle of an answer. */
typedef void rt_path_teller(uint32_t process, const struct rt_path_word *word, void *argument);

struct rt_path_options {
    int64_t from_ns; /* Only this time is summed. */
    int64_t to_ns;
    bool keeps_order; /* It gives up the functions for the legs, and takes memory for each call. */
    uint32_t share;
    const uint32_t *processes; /* The indexes of the share's; borrowed. */
    size_t process_count;
    rt_path_teller *tell;
    void *argument;
};

/* One share's chains. They are numbers, and 0 is the empty one. */
struct rt_path *rt_path_open(struct rt_samples *samples, struct rt_path_options options);
void rt_path_close(struct rt_path *path);

/* Whoever keeps a copy of a chain holds it. These two take a NULL path. */
void rt_path_hold(struct rt_path *path, uint32_t chain);
void rt_path_release(struct rt_path *path, uint32_t chain);

struct rt_lent_chain {
    uint32_t share;
    uint32_t chain;
    int64_t until_ns;
};

/* The first holds a chain for another share. There the second makes a held chain of it, which is
 * given back once nothing leads to it. For the empty chain, the path may be NULL. */
struct rt_lent_chain rt_path_lend(struct rt_path *path, uint32_t chain);
uint32_t rt_path_borrow(struct rt_path *path, struct rt_lent_chain lent, uint32_t process);
void rt_path_hear(struct rt_path *path, const struct rt_path_word *word);

/* Adds the samples of the process's work up to `until_ns`, so that any share can add that work. */
void rt_path_prepare(struct rt_path *path, uint32_t *chain, const struct ringtrace_process *process,
                     int64_t until_ns);

/* The first prepares a chain for those that wait for the call, and holds it for them. With the
 * second, one of them gives up its own chain, and carries on that one from the call's start. */
void rt_path_offer(struct rt_path *path, uint32_t *chain, const struct ringtrace_call *call);
void rt_path_switch(struct rt_path *path, uint32_t *chain, uint32_t other,
                    const struct ringtrace_call *call);

/* These two lengthen a held chain up to `until_ns`, if it is shorter. The first adds work outside
 * MPI, and must be prepared. The second adds work up to `start_ns`, and then a call. */
void rt_path_work(struct rt_path *path, uint32_t *chain, const struct ringtrace_process *process,
                  int64_t until_ns);
void rt_path_call(struct rt_path *path, uint32_t *chain, const struct ringtrace_call *call,
                  int64_t until_ns);

/* Writes the chains that are held. `last` is that which ends the run, or 0. */
void rt_path_put(struct rt_path *path, uint32_t last, struct rt_message *message);

/* The chains of all shares. Zero is empty. */
struct rt_path_pieces {
    struct rt_path_piece *by_share;
    size_t count;
    uint32_t *share_of; /* By process. */
};

/* Adds the next share's. `activities` is as from rt_samples_get. */
void rt_path_get(struct rt_path_pieces *pieces, struct rt_message *message,
                 const uint32_t *activities, size_t processes);
void rt_path_pieces_close(struct rt_path_pieces *pieces);

/* A table of struct rt_path_time, to be walked and closed. Each process's work is exact, and is
 * shared out as its samples on the path are. */
struct rt_table rt_path_sum(const struct rt_path_pieces *pieces, const struct rt_samples *samples);

/* Visits each stretch that the path spends on one process up to `to_ns`, the last first. */
typedef void rt_leg_visitor(uint32_t process, int64_t from_ns, int64_t to_ns, void *argument);
void rt_path_walk(const struct rt_path_pieces *pieces, int64_t to_ns, rt_leg_visitor *visit,
                  void *argument);

#endif
