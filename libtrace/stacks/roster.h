/* The threads of this process, as the sampling thread knows them. */
#ifndef RT_STACKS_ROSTER_H
#define RT_STACKS_ROSTER_H

#include "describe.h"
#include "feed.h"

#define RT_SEEN_CALLS 16

/* How much of a thread's life is in samples already. */
struct rt_account {
    uint64_t began_ns;
    uint64_t cpu_before_ns; /* Its CPU clock then. */
    uint64_t cpu_ns;        /* Since, at the last round. */
    uint64_t stolen_ns;     /* What perf counts as running, and that clock does not. */
    uint64_t ran_ns;
    uint64_t off_ns;
    uint64_t idle_ns; /* The part of that which is kept back, to be one long sample. */
    int64_t starved_due_ns;
    uint64_t placed_ns[2]; /* In this round's samples: outside MPI calls, and inside. */
    int64_t inside_due_ns; /* By how much those inside fell short, in the rounds with starving. */
    uint64_t waited_ns;    /* The kernel's counters, when they were last read. */
    uint64_t kernel_ns;
    uint64_t switches;
    uint64_t io_cost_ns;
    uint64_t page_faults;
    uint64_t last_ran_at_ns;

    struct rt_sample running; /* The latest of each. */
    uint64_t running_at_ns;
    struct rt_sample blocked;
    uint64_t blocked_at_ns;
    unsigned misses; /* Rounds in a row that had blocked time to place, and found it running. */
    struct rt_sample in_work;
    struct rt_sample in_call;
    struct rt_seen_call {
        uint64_t site;
        struct rt_sample sample;
    } seen_calls[RT_SEEN_CALLS]; /* The latest from each place, with the newest first. */
    uint64_t
        in_call_since; /* The start of that very call, if all its callers were found; else 0. */
    struct rt_sample in_io;
    int in_io_doubts;
    bool is_blocked;
    bool has_ended;     /* The kernel keeps a main thread for as long as any other lives. */
    uint64_t stack_top; /* 0 if unknown. */
};

/* Never freed, but used again for a later thread. */
struct rt_thread {
    _Atomic int32_t tid; /* 0 while it is unused. */
    int32_t number;
    bool is_tracers;
    bool is_mpis;
    bool was_idle; /* It lost its feed for that, once. */
    uint64_t next_try_ns;
    struct rt_account account;
    struct rt_feed feed;
    struct rt_trail trail;
};

/* For a thread of the program. Around MPI_Init, to tell which threads are MPI's own. */
void rt_roster_note_mpi(bool ready);

/* The caller's, or NULL. */
struct rt_thread *rt_roster_own(void);

/* For the sampling thread. Adds the threads that are new; those of the first call were there from
 * `since_ns` on, and later ones began after it. */
void rt_roster_refresh(uint64_t since_ns, uint64_t now_ns);

/* NULL past the last. The main thread is the first. Skip those that are unused. */
struct rt_thread *rt_roster_at(size_t index);

void rt_roster_remove(struct rt_thread *thread);

#endif
