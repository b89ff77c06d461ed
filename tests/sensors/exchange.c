/* In region 1, rank 0 sends 8 MiB to rank 1; in region 2, it gets 2 MiB back. */
#include <mpi.h>

static char block[1 << 20];

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int sender = 0; sender < 2; sender++) {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Pcontrol(sender + 1);
        MPI_Barrier(MPI_COMM_WORLD);
        for (int i = 0; i < (sender ? 2 : 8); i++) {
            if (rank == sender)
                MPI_Ssend(block, sizeof block, MPI_BYTE, !rank, 0, MPI_COMM_WORLD);
            else
                MPI_Recv(block, sizeof block, MPI_BYTE, !rank, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
        }
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(0);
    return MPI_Finalize();
}
