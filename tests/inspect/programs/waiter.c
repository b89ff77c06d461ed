/* Two ranks. For each line on stdin, rank 0 sends three messages of 100 bytes to rank 1, and prints
 * a line. Meanwhile rank 1 waits in MPI_Recv, with one more receive pending. */
#include <mpi.h>
#include <stdio.h>

enum {
    GO_ON = 5,
    DATA = 6,
    LAST = 77
};

int main(int argc, char **argv)
{
    int rank, more = 1;
    char data[100] = "";
    MPI_Comm copy;
    MPI_Request last;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Comm_set_name(copy, "solver");
    if (rank == 1)
        MPI_Irecv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, LAST, copy, &last);
    while (more) {
        for (int i = 0; i < 3; i++) {
            if (rank == 0)
                MPI_Ssend(data, sizeof data, MPI_BYTE, 1, DATA, MPI_COMM_WORLD);
            else
                MPI_Recv(data, sizeof data, MPI_BYTE, 0, DATA, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
        if (rank == 0) {
            puts("ready");
            fflush(stdout);
            more = fgets(data, sizeof data, stdin) && data[0] != 'q';
            MPI_Send(&more, 1, MPI_INT, 1, GO_ON, MPI_COMM_WORLD);
        } else {
            MPI_Recv(&more, 1, MPI_INT, 0, GO_ON, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    }
    if (rank == 0)
        MPI_Send(NULL, 0, MPI_BYTE, 1, LAST, copy);
    else
        MPI_Wait(&last, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
