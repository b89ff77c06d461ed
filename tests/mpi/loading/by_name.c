/* Finds MPI_Finalize with dlsym, as some languages' bindings do. It is built without
 * position-independent code, so taking MPI_Init's address makes it look defined here. */
#include <dlfcn.h>
#include <mpi.h>
#include <stddef.h>

int main(void)
{
    int (*volatile init)(int *, char ***) = MPI_Init;
    int (*finalize)(void) = (int (*)(void))dlsym(dlopen(NULL, RTLD_NOW), "MPI_Finalize");
    int rank;
    init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    return finalize ? finalize() : 1;
}
