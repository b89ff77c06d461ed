/* The binding of every thread that the process has had, and the node's layout to judge it by. */
#ifndef RT_SAMPLERS_BINDING_H
#define RT_SAMPLERS_BINDING_H

#include "formats/block.h"

/* On the sampler thread. */
void rt_binding_scan(void);

/* Notes the calling thread's OpenMP number, which only it can ask for. Cheap after the first. */
void rt_binding_note_thread(void);

/* Appends the snapshot. */
bool rt_binding_capture(struct rt_buffer *out);

/* Defines the node's cores, NUMA nodes and place in the network. */
void rt_topology_define(void);

/* These two read the environment, which is safe only on a thread of the program's. The first
 * defines what it says of this process's GPUs; the second notes what it says of the node. */
void rt_environment_define(void);
void rt_location_note(void);

#endif
