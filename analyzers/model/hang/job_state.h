/* Where every MPI thread of a run stands, or last stood. */
#ifndef RT_JOB_STATE_H
#define RT_JOB_STATE_H

#include "model/core/pass.h"
#include "model/hang/presents.h"
#include "model/stacks/frames.h"

#define RT_MOST_TASKS (1 << 24)

enum rt_thread_state {
    RT_WAITING, /* In an MPI call that is no poll. */
    RT_POLLING,
    RT_OUTSIDE, /* Of MPI. */
    RT_MOVING,  /* It went on after the state that is known. */
    RT_FINISHED,
    RT_EXITED, /* Without MPI_Finalize. */
    RT_UNHEARD /* It left no state. */
};

/* Of a process, as compared with the rest of the job. */
enum rt_health {
    RT_WELL,
    RT_STOPPED, /* It lives, but has no heartbeat. */
    RT_DIED,    /* While others went on. */
    RT_CRASHED  /* It ended first, and by its own doing. */
};

/* One thread; or a whole process, if it has ended or has no MPI thread. */
struct rt_location {
    const struct ringtrace_present *present;
    const struct ringtrace_thread *thread; /* May be NULL. */
    int32_t rank;                          /* In MPI_Init, the number that the launcher gave it. */
    enum rt_thread_state state;
    enum rt_health health;
    const struct ringtrace_activity *activity; /* Its call, poll, or else last call. May be NULL. */
    int64_t still_ns; /* How long it has stood there, or RINGTRACE_UNKNOWN. */
    /* In MPI_Sendrecv, whose `activity` is the receive: the send. Otherwise its kind is 0. */
    struct ringtrace_activity send;
    const struct ringtrace_stack *frame; /* Where a main thread is outside MPI; or NULL. */
};

struct rt_job_state {
    const struct rt_trace *trace;
    bool live;      /* Some process is running. */
    int64_t now_ns; /* The latest that is known of any. */
    struct rt_presents presents;
    struct rt_stacks *stacks;
    struct rt_location *locations; /* In order of process. */
    size_t location_count;
    size_t *first_locations; /* By the process's index, and one more. */
    const struct rt_crash *crash;
};

/* The result is owned. */
bool rt_job_state_open(const struct rt_trace *trace, struct rt_job_state *job);

/* True while it makes unsuccessful polls and nothing else. */
bool rt_thread_is_polling(const struct ringtrace_present *present,
                          const struct ringtrace_thread *thread);

static inline bool rt_location_is_in_mpi(const struct rt_location *location)
{
    return location->state == RT_WAITING || location->state == RT_POLLING;
}

/* One word, for programs. */
const char *rt_location_state(const struct rt_location *location);

#endif
