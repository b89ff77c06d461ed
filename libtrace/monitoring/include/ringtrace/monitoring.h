/* A running program's own traffic. Link with -lringtrace; <mpi.h> is not needed.
 *
 * The counters run from the start of the program, or from the last reset or flush. Every function
 * is local to the process, thread-safe, and leaves errno alone. Those that return an int give a
 * negative enum ringtrace_monitor_error on failure. */
#ifndef RINGTRACE_MONITORING_H
#define RINGTRACE_MONITORING_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum ringtrace_monitor_error {
    RINGTRACE_MONITOR_OFF = -1, /* Nothing is being recorded, as at the level `off`. */
    RINGTRACE_MONITOR_ARGUMENT = -2,
    RINGTRACE_MONITOR_LOST = -3, /* Events were dropped or memory ran out, since the last reset. */
    RINGTRACE_MONITOR_FULL = -4  /* The process has used its 65,535 phases. */
};

enum ringtrace_traffic {
    RINGTRACE_TRAFFIC_P2P,
    RINGTRACE_TRAFFIC_COLLECTIVE, /* The logical flow from this process. */
    RINGTRACE_TRAFFIC_RMA_OUT,    /* What this origin put or accumulated. */
    RINGTRACE_TRAFFIC_RMA_IN      /* What this origin fetched. */
};

/* Fills messages[r] and bytes[r] for each world rank r below `capacity`; either may be NULL.
 * Returns the size of the world, which is 0 before MPI starts. */
int ringtrace_monitor_peers(enum ringtrace_traffic traffic, uint64_t *messages, uint64_t *bytes,
                            size_t capacity);

enum ringtrace_pattern {
    RINGTRACE_ONE_TO_ALL,
    RINGTRACE_ALL_TO_ONE,
    RINGTRACE_ALL_TO_ALL
};

struct ringtrace_comm_totals {
    char name[128]; /* "world", "self", what MPI_Comm_set_name gave it, or "". */
    uint64_t id;    /* The same on all of its members. */
    int32_t size;   /* Of this process's group, and its rank there. */
    int32_t rank;
    uint64_t calls[3]; /* By enum ringtrace_pattern: those that this process took part in, */
    uint64_t bytes[3]; /* and what it sent in them. */
};

/* Fills `comms` with up to `capacity` of the communicators that this process has not freed, oldest
 * first, and returns how many there are. The first is the world. */
int ringtrace_monitor_comms(struct ringtrace_comm_totals *comms, size_t capacity);

/* Between these two, no thread's calls are counted or traced, and the trace says so. */
void ringtrace_monitor_pause(void);
void ringtrace_monitor_resume(void);

/* Zeroes the counters. The calls so far stay in the trace, outside any named phase. */
int ringtrace_monitor_reset(void);

/* Names the calls since the last reset or flush, for the analyzers' --phase, waits until they are
 * in the trace folder, and zeroes the counters. Phases of one name add up. */
int ringtrace_monitor_flush(const char *phase);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
