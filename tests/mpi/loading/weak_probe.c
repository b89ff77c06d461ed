/* Prints which functions its weak references find. No MPI that is tested has the last. */
#include <stdio.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Finalize(void);
__attribute__((weak)) int MPI_Barrier(void), MPI_Isendrecv(void), PMPI_Bcast_init(void),
    MPIX_Bcast_init(void), MPI_Buffer_flush(void);

int main(int argc, char **argv)
{
    printf("%d %d %d %d %d\n", !!MPI_Barrier, !!MPI_Isendrecv, !!PMPI_Bcast_init, !!MPIX_Bcast_init,
           !!MPI_Buffer_flush);
    MPI_Init(&argc, &argv);
    return MPI_Finalize();
}
