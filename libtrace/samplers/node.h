/* The node's CPU use, memory and GPUs, in the process that reads its sensors. For the sampler
 * thread only. */
#ifndef RT_SAMPLERS_NODE_H
#define RT_SAMPLERS_NODE_H

#include "sensors/gpus.h"

void rt_node_sampler_start(const struct rt_gpus *found);

/* A `thorough` tick skips nothing. */
void rt_node_sampler_tick(bool thorough);

#endif
