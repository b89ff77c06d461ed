/* Writes real trace files, through the codec, from records with chosen times. A builder writes one
 * process, and serves one thread. Any failure ends the program with a message.
 *
 * All times, those in records included, are given in nanoseconds since the run's start. They read
 * back exactly if some process of the run starts at 0. */
#ifndef RT_SYNTH_H
#define RT_SYNTH_H

#include "common/table.h"
#include "formats/block.h"
#include "formats/definitions.h"

#define RT_SYNTH_STARTED_UNIX_NS UINT64_C(1700000000000000000)

/* The files that a node's processes share: <trace>/<run>/<host>.rt, and .state if one needs it. Its
 * builders may be open together, on one thread. Closing it, after them, writes their listings. */
struct rt_synth_node;
struct rt_synth_node *rt_synth_node_open(void);
void rt_synth_node_close(struct rt_synth_node *node);

/* Zero is the default for all but `trace`. The texts must outlive the builder. */
struct rt_synth_options {
    const char *trace; /* The file is <trace>/<run>/<host>.<pid>.rt. */
    const char *run;   /* "synth" */
    const char *host;  /* "node0" */
    const char *level; /* "trace" */
    uint32_t rank;
    uint32_t size; /* Of the world, which is communicator 1 (self is 2); 0 for a serial process. */
    uint32_t pid;  /* 1000 + rank */
    uint64_t start_ns;
    uint64_t run_started_unix_ns; /* RT_SYNTH_STARTED_UNIX_NS */
    uint32_t ticks_per_ns;        /* Makes the clock a counter of that rate. */
    uint32_t block_events;        /* The most in a block. */
    struct rt_synth_node *node;   /* Without one, the process has files of its own. */
};

struct rt_synth;

struct rt_synth *rt_synth_open(const struct rt_synth_options *options);

/* Valid until the builder is closed. */
const char *rt_synth_path(const struct rt_synth *synth);

/* The id that names the process in its blocks. */
uint64_t rt_synth_id(const struct rt_synth *synth);

void rt_synth_define(struct rt_synth *synth, enum rt_definition_kind kind, uint64_t id,
                     struct rt_bytes head, struct rt_bytes rest);
void rt_synth_property(struct rt_synth *synth, const char *key, const char *value);

/* Sets a property that holds a time in ticks, such as RT_KEY_READY_TICKS. */
void rt_synth_moment(struct rt_synth *synth, const char *key, uint64_t ns);
void rt_synth_name(struct rt_synth *synth, enum ringtrace_name_space space, uint32_t number,
                   const char *text);
void rt_synth_comm(struct rt_synth *synth, uint32_t number, struct rt_comm_definition comm,
                   const struct rt_rank_range *ranges);

enum rt_synth_fate {
    RT_SYNTH_KEPT,    /* As the level says. */
    RT_SYNTH_TALLIED, /* In the totals only, as past the size limit. */
    RT_SYNTH_LOST,    /* It has a position, but is in no block. */
    RT_SYNTH_DROPPED, /* It never got a position. */
    RT_SYNTH_OPEN     /* It is the call that its thread is in when the process ends. */
};

/* Chooses what becomes of the records that follow. */
void rt_synth_set_fate(struct rt_synth *synth, enum rt_synth_fate fate);

/* Makes a slice of a thinned run out of lane 0's records since the last flush. It has no ledger of
 * messages. The last `kept` of them are events too, as at the end of such a run. */
void rt_synth_slice(struct rt_synth *synth, size_t kept);

/* Returns the event's id. RT_HAS_VALUE is set for it. */
uint64_t rt_synth_record(struct rt_synth *synth, unsigned lane, struct rt_record record);

/* A process's stacks. Zero is empty. Close it when the process is closed. */
struct rt_synth_stacks {
    struct rt_table numbers;
    uint32_t counts[3];
};

/* Defines a stack, and returns the `comm` of its samples. `frames` are parted by semicolons, the
 * outermost first; "" is the unknown stack. A frame is one of:
 *
 *   SYMBOL, MODULE!SYMBOL   machine code, by default in the module "app"; MODULE! has no symbol
 *   FILE.py:NAME:LINE       Python
 *   MPI_Send                an MPI call
 *   [kernel], [unknown], [cut]
 *
 * The first stack sets the properties `stacks`, to "perf", and `stacks.period_ns`, to 20 ms. */
uint32_t rt_synth_stack(struct rt_synth *synth, struct rt_synth_stacks *stacks, const char *frames);
void rt_synth_stacks_close(struct rt_synth_stacks *stacks);

/* Names the thread that samples have as their `peer`. */
void rt_synth_thread(struct rt_synth *synth, uint32_t number, const char *name, bool of_mpi);

/* The id of a call such as "MPI_Send". */
uint16_t rt_synth_call(const char *name);

/* Writes the final value of a snapshot. */
void rt_synth_snapshot(struct rt_synth *synth, enum rt_snapshot number, struct rt_bytes value);

/* Ends the blocks that are open. */
void rt_synth_flush(struct rt_synth *synth);

enum rt_synth_ending {
    RT_SYNTH_FINISHED,
    RT_SYNTH_UNFINALIZED,
    RT_SYNTH_KILLED,  /* Leaves a state file with an old heartbeat. */
    RT_SYNTH_RUNNING, /* Leaves one with a heartbeat that stays fresh for hours. */
    RT_SYNTH_VANISHED /* Leaves no status at all. */
};

/* The process ends at `end_ns`, or with its last event if that is later. Frees the builder. */
void rt_synth_close(struct rt_synth *synth, enum rt_synth_ending ending, uint64_t end_ns);

#endif
