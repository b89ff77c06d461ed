/* On 2 ranks, without MPI_Init: rank 0 sends 2 ints. Exits with 77 if this MPI has no sessions. */
#include "scenario.h"

int main(void)
{
#if MPI_VERSION >= 4
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    if (rank == 0)
        MPI_Send(out, 2, MPI_INT, 1, 0, comm);
    else
        MPI_Recv(in, 2, MPI_INT, 0, 0, comm, IGNORE);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    return MPI_Session_finalize(&session);
#else
    return 77;
#endif
}
