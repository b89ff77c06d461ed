/* Each rank swaps 4 MiB with the one two away, and 256 KiB with the one beside it. Rank 0 prints
 * how many bytes its node's link carried meanwhile. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char out[4 << 20], in[4 << 20];

static long long link_bytes(void)
{
    static const char *const paths[] = {"/sys/class/net/eth0/statistics/tx_bytes",
                                        "/sys/class/net/eth0/statistics/rx_bytes"};
    long long sum = 0;
    for (int i = 0; i < 2; i++) {
        char text[32];
        FILE *file = fopen(paths[i], "r");
        if (!file || !fgets(text, sizeof text, file))
            abort();
        sum += strtoll(text, NULL, 10);
        fclose(file);
    }
    return sum;
}

static void swap(int peer, int bytes)
{
    MPI_Sendrecv(out, bytes, MPI_BYTE, peer, 0, in, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    long long before = link_bytes();
    MPI_Barrier(MPI_COMM_WORLD);
    swap(rank ^ 2, sizeof out);
    swap(rank ^ 1, sizeof out / 16);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        printf("%lld\n", link_bytes() - before);
    fflush(stdout);
    alarm(4); /* MPICH 4.0 over UCX's TCP often hangs in MPI_Finalize, traced or not. */
    return MPI_Finalize();
}
