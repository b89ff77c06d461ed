/* The C part of bindings.F90. */
#include <mpi.h>

void send_four(void);

void send_four(void)
{
    for (int i = 0; i < 4; i++)
        MPI_Send(&i, 1, MPI_INTEGER, 1, 0, MPI_COMM_WORLD);
}
