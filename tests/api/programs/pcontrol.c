/* Each argument is a step: a level for MPI_Pcontrol, with ",name" or ",wild" for a second argument;
 * "send"; "sleep"; "init"; "finalize"; or "kill". It needs no header or library of ringtrace's. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char out[8] = "";
    char in[8];
    for (int i = 1; i < argc; i++) {
        char *rest;
        int level = (int)strtol(argv[i], &rest, 10);
        if (rest != argv[i])
            MPI_Pcontrol(level, strcmp(rest, ",wild") == 0 ? (char *)8 : rest + (*rest == ','));
        else if (strcmp(rest, "init") == 0)
            MPI_Init(NULL, NULL);
        else if (strcmp(rest, "finalize") == 0)
            MPI_Finalize();
        else if (strcmp(rest, "kill") == 0)
            raise(SIGKILL);
        else if (strcmp(rest, "sleep") == 0)
            usleep(20000);
        else
            MPI_Sendrecv(out, 8, MPI_CHAR, 0, 0, in, 8, MPI_CHAR, 0, 0, MPI_COMM_SELF,
                         MPI_STATUS_IGNORE);
    }
    return 0;
}
