// On 2 ranks: an error handler throws through MPI_Send, and rank 0 then sends 2 ints.
#include <cstdio>
#include <mpi.h>

namespace solver
{

void on_error(MPI_Comm *, int *code, ...)
{
    throw *code;
}

void exchange(int rank)
{
    int values[2] = {};
    if (rank == 0)
        MPI_Send(values, 2, MPI_INT, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(values, 2, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

} // namespace solver

int main(int argc, char **argv)
{
    int rank;
    MPI_Errhandler handler;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_create_errhandler(solver::on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    try {
        MPI_Send(&rank, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
    } catch (int) {
        std::puts("caught");
    }
    solver::exchange(rank);
    MPI_Finalize();
}
