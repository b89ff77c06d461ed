/* Point-to-point calls and their requests, on 2 ranks. Rank 0 sends, unless both do. */
#include "scenario.h"

static void shared_handles(void)
{
    MPI_Request requests[100];
    for (int i = 0; i < 100; i++) {
        if (rank == 0)
            MPI_Isend(out, 1, MPI_INT, 1, i, WORLD, &requests[i]);
        else
            MPI_Irecv(in + i, 1, MPI_INT, 0, i, WORLD, &requests[i]);
    }
    for (int i = 99; i >= 0; i--)
        MPI_Wait(&requests[i], IGNORE);
}

static void many_pending(void)
{
    enum {
        COUNT = 10000
    };
    static MPI_Request requests[COUNT];
    static char bytes[COUNT];
    for (int i = 0; i < COUNT; i++)
        MPI_Irecv(bytes + i, 1, MPI_CHAR, rank, 0, WORLD, &requests[i]);
    for (int i = 0; i < COUNT; i++)
        MPI_Send(out, 1, MPI_CHAR, rank, 0, WORLD);
    MPI_Waitall(COUNT, requests, IGNORE_ALL);
}

static void freed_request(void)
{
    MPI_Request request;
    MPI_Irecv(in, 1, MPI_INT, rank, 1, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Issend(out, 1, MPI_INT, rank, 1, WORLD, &request);
    MPI_Wait(&request, IGNORE);
}

static void persistent(void)
{
    MPI_Request pair[2];
    MPI_Recv_init(in, 9, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &pair[0]);
    MPI_Send_init(out, 2, MPI_INT, 1 - rank, 7, WORLD, &pair[1]);
    for (int i = 0; i < 5; i++) {
        MPI_Startall(2, pair);
        MPI_Waitall(2, pair, IGNORE_ALL);
    }
    MPI_Wait(&pair[0], IGNORE);
    MPI_Request_free(&pair[0]);
    MPI_Request_free(&pair[1]);
}

static void cancelled(void)
{
    MPI_Request request;
    MPI_Irecv(in, 1, MPI_INT, rank, 2, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, IGNORE);

    MPI_Irecv(in, 1, MPI_INT, rank, 3, WORLD, &request);
    MPI_Ssend(out, 1, MPI_INT, rank, 3, WORLD);
    MPI_Cancel(&request);
    MPI_Wait(&request, IGNORE);
}

static void nothing(void)
{
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Message message;
    int index;
    MPI_Waitany(2, requests, &index, IGNORE);
    MPI_Isend(out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    MPI_Irecv(in, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, IGNORE_ALL);
    MPI_Sendrecv(out, 1, MPI_INT, MPI_PROC_NULL, 0, in, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD,
                 IGNORE);
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, IGNORE);
    MPI_Mrecv(in, 1, MPI_INT, &message, IGNORE);
}

static void polls(void)
{
    MPI_Request request;
    int flag;
    int index;
    MPI_Irecv(in, 1, MPI_INT, rank, 4, WORLD, &request);
    for (int i = 0; i < 1000; i++) {
        MPI_Iprobe(rank, 5, WORLD, &flag, IGNORE);
        MPI_Test(&request, &flag, IGNORE);
        MPI_Testany(1, &request, &index, &flag, IGNORE);
        MPI_Testall(1, &request, &flag, IGNORE_ALL);
        MPI_Testsome(1, &request, &flag, &index, IGNORE_ALL);
    }
    MPI_Send(out, 1, MPI_INT, rank, 4, WORLD);
    MPI_Waitsome(1, &request, &flag, &index, IGNORE_ALL);
}

static void matched_probes(void)
{
    MPI_Message message;
    MPI_Request request;
    int index;
    if (rank == 0) {
        MPI_Send(out, 2, MPI_INT, 1, 0, WORLD);
        MPI_Send(out, 3, MPI_INT, 1, 0, WORLD);
        return;
    }
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &message, IGNORE);
    MPI_Mrecv(in, 9, MPI_INT, &message, IGNORE);
    for (int found = 0; !found;)
        MPI_Improbe(0, 0, WORLD, &found, &message, IGNORE);
    MPI_Imrecv(in, 9, MPI_INT, &message, &request);
    MPI_Waitany(1, &request, &index, IGNORE);
}

static void exchanges(void)
{
    MPI_Sendrecv(out, 1, MPI_INT, 1 - rank, 0, in, 9, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, IGNORE);
    MPI_Sendrecv_replace(in, 2, MPI_INT, 1 - rank, 0, 1 - rank, 0, WORLD, IGNORE);
}

static void reused_types(void)
{
    for (int length = 1; length <= 3; length++) {
        MPI_Datatype type;
        MPI_Type_contiguous(length, MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Sendrecv(out, 1, type, rank, 0, in, 1, type, rank, 0, WORLD, IGNORE);
        MPI_Type_free(&type);
    }
}

/* A broadcast to nobody needs no buffer of that size. */
static void huge_type(void)
{
    MPI_Datatype gibibyte;
    MPI_Datatype type;
    MPI_Type_contiguous(1 << 30, MPI_CHAR, &gibibyte);
    MPI_Type_contiguous(4, gibibyte, &type);
    MPI_Type_commit(&type);
    MPI_Bcast(out, 1, type, 0, MPI_COMM_SELF);
    MPI_Type_free(&type);
    MPI_Type_free(&gibibyte);
}

static void errors(void)
{
    MPI_Request request;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK(MPI_Send(out, 1, MPI_INT, 99, 0, WORLD) != MPI_SUCCESS);
    CHECK(MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, WORLD) != MPI_SUCCESS);
    CHECK(MPI_Isend(out, 1, MPI_INT, 0, 0, MPI_COMM_NULL, &request) != MPI_SUCCESS);
    CHECK(MPI_Bcast(out, 1, MPI_INT, 99, WORLD) != MPI_SUCCESS);
    CHECK(MPI_Wait(NULL, IGNORE) != MPI_SUCCESS);
}

static void truncated(void)
{
    MPI_Request request;
    for (int all = 0; all < 2; all++) {
        if (rank == 0) {
            MPI_Send(out, 2, MPI_INT, 1, 0, WORLD);
            continue;
        }
        MPI_Irecv(in, 1, MPI_INT, 0, 0, WORLD, &request);
        CHECK((all ? MPI_Waitall(1, &request, IGNORE_ALL) : MPI_Wait(&request, IGNORE)) != 0);
    }
}

#if MPI_VERSION >= 4
static void partitioned(void)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Psend_init(out, 4, 10, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(in, 4, 10, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
    for (int i = 0; i < 3; i++) {
        MPI_Start(&request);
        if (rank == 0)
            MPI_Pready_range(0, 3, request);
        MPI_Wait(&request, IGNORE);
    }
    MPI_Request_free(&request);
}

static void large_count(void)
{
    if (rank == 0)
        MPI_Send_c(out, 10, MPI_INT, 1, 0, WORLD);
    else
        MPI_Recv_c(in, 20, MPI_INT, 0, 0, WORLD, IGNORE);
}

static void isendrecv(void)
{
    MPI_Request request;
    MPI_Isendrecv(out, 3, MPI_INT, 1 - rank, 0, in, 3, MPI_INT, 1 - rank, 0, WORLD, &request);
    MPI_Wait(&request, IGNORE);
}
#endif

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    RUN(shared_handles);
    RUN(many_pending);
    RUN(freed_request);
    RUN(persistent);
    RUN(cancelled);
    RUN(nothing);
    RUN(polls);
    RUN(matched_probes);
    RUN(exchanges);
    RUN(reused_types);
    RUN(huge_type);
#if MPI_VERSION >= 4
    RUN(partitioned);
    RUN(large_count);
    RUN(isendrecv);
#endif
    RUN(errors);
    RUN(truncated);
    return MPI_Finalize();
}
