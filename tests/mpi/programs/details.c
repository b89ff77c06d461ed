/* Datatypes, operations and errors, on two ranks. Rank 0 sends. */
#include "scenario.h"

static void pass(int count, MPI_Datatype type)
{
    if (rank == 0)
        MPI_Send(out, count, type, 1, 0, WORLD);
    else
        MPI_Recv(in, count, type, 0, 0, WORLD, IGNORE);
}

static void pass_and_free(MPI_Datatype type)
{
    MPI_Type_commit(&type);
    pass(1, type);
    MPI_Type_free(&type);
}

static MPI_Datatype pair_of(int first_count, MPI_Datatype first, MPI_Datatype second)
{
    MPI_Datatype pair;
    MPI_Type_create_struct(2, (int[]){first_count, 1}, (MPI_Aint[]){0, 800},
                           (MPI_Datatype[]){first, second}, &pair);
    return pair;
}

static void types(void)
{
    MPI_Datatype vector, array, mixed = pair_of(2, MPI_INT, MPI_DOUBLE);
    pass(3, MPI_INT);
    MPI_Type_vector(4, 2, 3, MPI_FLOAT, &vector);
    pass_and_free(pair_of(2, vector, MPI_CHAR));
    pass_and_free(vector);
    pass_and_free(pair_of(5, MPI_SHORT, MPI_SHORT));
    MPI_Type_contiguous(3, mixed, &array);
    MPI_Type_free(&mixed);
    pass_and_free(array);

    /* More runs than are kept. */
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 4},
                           (MPI_Datatype[]){MPI_INT, MPI_FLOAT}, &mixed);
    pass_and_free(pair_of(20, mixed, MPI_CHAR));
    MPI_Type_free(&mixed);
}

/* The type is by then well known, and each call comes from a site that has also moved data. */
static void nothing(void)
{
    for (int i = 0; i < 6; i++) {
        const int count = i % 3 != 1;
        pass(count, MPI_INT);
        MPI_Sendrecv(out, count, MPI_INT, !rank, 0, in, count, MPI_INT, !rank, 0, WORLD, IGNORE);
        MPI_Bcast(in, count, MPI_INT, 0, WORLD);
    }
}

static void requests(void)
{
    MPI_Request request;
    MPI_Message message;
    if (rank == 0)
        MPI_Send_init(out, 1, MPI_FLOAT, 1, 0, WORLD, &request);
    else
        MPI_Recv_init(in, 1, MPI_FLOAT, 0, 0, WORLD, &request);
    MPI_Start(&request);
    MPI_Wait(&request, IGNORE);
    MPI_Request_free(&request);
    if (rank == 0) {
        MPI_Isend(out, 1, MPI_LONG, 1, 0, WORLD, &request);
        MPI_Wait(&request, IGNORE);
    } else {
        MPI_Mprobe(0, 0, WORLD, &message, IGNORE);
        MPI_Mrecv(in, 1, MPI_LONG, &message, IGNORE);
    }
}

static void ignore(void *from, void *to, int *count, MPI_Datatype *type)
{
    (void)from, (void)to, (void)count, (void)type;
}

static void operations(void)
{
    MPI_Op own;
    MPI_Op_create(ignore, 1, &own);
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce(out, in, 1, MPI_FLOAT, MPI_MAX, 0, WORLD);
    MPI_Scan(out, in, 1, MPI_INT, own, WORLD);
    MPI_Op_free(&own);
}

static void expectations(void)
{
    MPI_Gatherv(out, 2 + rank, MPI_INT, in, (int[]){2, 3}, (int[]){0, 2}, MPI_INT, 0, WORLD);
    MPI_Allgatherv(out, 2 + rank, MPI_INT, in, (int[]){2, 3}, (int[]){0, 2}, MPI_INT, WORLD);
    MPI_Allgather(out, 8, MPI_BYTE, in, 8, MPI_BYTE, WORLD);
}

static void failures(void)
{
    MPI_Request request;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    CHECK(MPI_Send(out, 1, MPI_INT, 9, 0, WORLD) != MPI_SUCCESS);
    CHECK(MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, WORLD) != MPI_SUCCESS);
    if (rank == 0) {
        MPI_Send(out, 4, MPI_INT, 1, 5, WORLD);
        MPI_Send(out, 4, MPI_INT, 1, 6, WORLD);
        MPI_Sendrecv(out, 4, MPI_INT, 1, 7, in, 4, MPI_INT, 1, 8, WORLD, IGNORE);
        return;
    }
    CHECK(MPI_Recv(in, 2, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE) != MPI_SUCCESS);
    MPI_Irecv(in, 2, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
    CHECK(MPI_Wait(&request, IGNORE) != MPI_SUCCESS);
    CHECK(MPI_Sendrecv(out, 4, MPI_INT, 0, 8, in, 2, MPI_INT, 0, 7, WORLD, IGNORE) != MPI_SUCCESS);
}

static void failed_collectives(void)
{
    if (rank == 1)
        CHECK(MPI_Bcast(in, 1, MPI_INT, 9, WORLD) != MPI_SUCCESS);
    int result = MPI_Bcast(in, rank ? 2 : 4, MPI_INT, 0, WORLD);
    CHECK((result != MPI_SUCCESS) == rank);
    MPI_Barrier(WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    RUN(types);
    RUN(nothing);
    RUN(requests);
    RUN(operations);
    RUN(expectations);
    RUN(failures);
    RUN(failed_collectives);
    return MPI_Finalize();
}
