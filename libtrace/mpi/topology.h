/* The neighbours of this process in a communicator's topology. */
#ifndef RT_TOPOLOGY_H
#define RT_TOPOLOGY_H

#include "mpi/registry.h"

/* Fills in comm->neighbors, the first time, in the order of a neighbour collective's blocks. */
void rt_topology_learn(struct rt_comm *comm, MPI_Comm handle);

#endif
