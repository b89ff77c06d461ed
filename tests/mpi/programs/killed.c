/* On 1 rank: is killed inside MPI_Waitany, with one receive waited for and one merely pending. */
#include "scenario.h"

#include <signal.h>

static int die(void *state, MPI_Status *status)
{
    (void)state, (void)status;
    return raise(SIGKILL);
}

static int on_free(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int on_cancel(void *state, int complete)
{
    (void)state, (void)complete;
    return MPI_SUCCESS;
}

int main(int argc, char **argv)
{
    MPI_Request requests[3];
    int index;
    MPI_Init(&argc, &argv);
    MPI_Irecv(in, 1, MPI_INT, 0, 4, WORLD, &requests[0]);
    MPI_Send(out, 1, MPI_INT, 0, 4, WORLD);
    MPI_Wait(&requests[0], IGNORE);
    MPI_Irecv(in, 1, MPI_INT, 0, 5, WORLD, &requests[0]);
    MPI_Irecv(in + 1, 1, MPI_INT, MPI_ANY_SOURCE, 6, WORLD, &requests[1]);
    MPI_Grequest_start(die, on_free, on_cancel, NULL, &requests[2]);
    MPI_Grequest_complete(requests[2]);
    MPI_Waitany(2, &requests[1], &index, IGNORE);
    return 1;
}
