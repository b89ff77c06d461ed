#include "mpi/topology.h"

static bool make_room(struct rt_comm *comm, int count, int scratch)
{
    comm->neighbors = rt_allocate((size_t)count + scratch, sizeof *comm->neighbors);
    comm->neighbor_count = comm->neighbors ? count : 0;
    return comm->neighbors != NULL;
}

static void learn_cartesian(struct rt_comm *comm, MPI_Comm handle)
{
    int dimensions = 0;
    rt_mpi.Cartdim_get(handle, &dimensions);
    if (!make_room(comm, 2 * dimensions, 0))
        return;
    for (int i = 0; i < dimensions; i++)
        rt_mpi.Cart_shift(handle, i, 1, &comm->neighbors[2 * i], &comm->neighbors[2 * i + 1]);
}

static void learn_graph(struct rt_comm *comm, MPI_Comm handle)
{
    int count = 0;
    rt_mpi.Graph_neighbors_count(handle, comm->rank, &count);
    if (make_room(comm, count, 0))
        rt_mpi.Graph_neighbors(handle, comm->rank, count, comm->neighbors);
}

static void learn_distributed_graph(struct rt_comm *comm, MPI_Comm handle)
{
    int in = 0;
    int out = 0;
    int weighted;
    rt_mpi.Dist_graph_neighbors_count(handle, &in, &out, &weighted);
    if (!make_room(comm, out, out + 2 * in))
        return;
    int *weights = comm->neighbors + out;
    int *sources = weights + out;
    rt_mpi.Dist_graph_neighbors(handle, in, sources, sources + in, out, comm->neighbors, weights);
}

void rt_topology_learn(struct rt_comm *comm, MPI_Comm handle)
{
    if (comm->neighbors || comm == &rt_unknown_comm)
        return;
    int kind = MPI_UNDEFINED;
    rt_mpi.Topo_test(handle, &kind);
    if (kind == MPI_CART)
        learn_cartesian(comm, handle);
    else if (kind == MPI_GRAPH)
        learn_graph(comm, handle);
    else if (kind == MPI_DIST_GRAPH)
        learn_distributed_graph(comm, handle);
}
