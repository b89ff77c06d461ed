/* Two ranks pass 8 bytes back and forth, as many times as the argument says. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int rank;
    double ball = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    long turns = argc > 1 ? 2 * atol(argv[1]) : 0;
    for (long turn = 0; turn < turns; turn++) {
        if (turn % 2 == rank)
            MPI_Send(&ball, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(&ball, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
    return 0;
}
