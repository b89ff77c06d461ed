/* A made-up solver on a periodic 3-D grid of ranks. Each rank's times follow from the job's shape
 * alone, so ranks are written one by one, yet every message arrives after it was sent. */
#ifndef RT_SOLVER_H
#define RT_SOLVER_H

#include "synth/synth.h"

struct rt_solver {
    struct rt_synth_options options; /* What all ranks share. */
    uint32_t ranks_per_node;
    uint32_t steps;
    uint32_t samples; /* Of each rank's stack, spread over the steps. */
    uint32_t grid[3]; /* Their product is options.size. */
    bool node_files;
    bool stuck; /* It deadlocks after its steps, and is killed. */
};

/* What a reader must find. Collectives count as their logical flow. */
struct rt_solver_totals {
    uint64_t events;
    uint64_t calls;
    uint64_t p2p_messages;
    uint64_t p2p_bytes;
    uint64_t collective_messages;
    uint64_t collective_bytes;
};

/* Sets the grid that is nearest to a cube. */
void rt_solver_choose_grid(struct rt_solver *solver);

/* Writes the rank `number`, and adds to `totals`. */
void rt_solver_write(const struct rt_solver *solver, uint32_t number,
                     struct rt_solver_totals *totals);

#endif
