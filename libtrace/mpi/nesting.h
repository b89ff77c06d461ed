/* Tells an MPI call made by the program's callback from one made by MPI itself or another tool. */
#ifndef RT_NESTING_H
#define RT_NESTING_H

#include "mpi/library.h"

/* What a thread is inside of. */
enum rt_inside {
    RT_OUTSIDE_MPI,
    RT_INSIDE_ORDINARY,  /* A call that may run an error handler, or call MPI itself. */
    RT_INSIDE_CALLBACKS, /* A call that runs attribute callbacks, and never calls MPI itself. */
    RT_INSIDE_SEALED     /* MPI-IO, which is built on other MPI calls. */
};

/* How a wrapper was reached. */
struct rt_entry {
    uintptr_t site;
    bool by_pmpi;
    /* Known to be an outermost call by a thread with a lane, at the level `counts`. */
    bool untimed;
};

#pragma GCC visibility push(hidden)

extern __thread uint8_t rt_inside __attribute__((tls_model("initial-exec")));

void rt_nesting_prepare(void);

/* For a call that arrives while this thread is inside another. */
bool rt_nesting_is_callback(struct rt_entry entry);

#pragma GCC visibility pop

#endif
