/* Usage: random SEED STEPS. Rank 0 prints "class src dst messages bytes" for each cell. */
#include "model.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    TYPES = 6,
    MAX_PENDING = 1024,
    STEPS_BETWEEN_COMPLETIONS = 16
};

int me;
const char outgoing[MAX_RANKS * SLOT];

static uint64_t state;
static struct type types[TYPES];
static struct {
    size_t messages, bytes;
} cells[CLASSES][MAX_RANKS][MAX_RANKS];
static _Alignas(16) char arena[4 << 20];
static size_t arena_used;
static MPI_Request requests[MAX_PENDING];
static int request_count;

int draw(int limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)((state >> 33) % (unsigned)limit);
}

void expect(enum class class, int src, int dst, size_t bytes)
{
    cells[class][src][dst].messages++;
    cells[class][src][dst].bytes += bytes;
}

void *scratch(size_t bytes)
{
    void *memory = arena + arena_used;
    arena_used += (bytes + 15) / 16 * 16;
    if (arena_used > sizeof arena)
        abort();
    return memory;
}

MPI_Request *pending(void)
{
    if (request_count == MAX_PENDING)
        abort();
    return &requests[request_count++];
}

/* True once nothing is left. */
static bool complete_some(int way, MPI_Status *statuses)
{
    static int indices[MAX_PENDING];
    MPI_Status *status = statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : statuses;
    int done = 1;
    int which = MPI_UNDEFINED;
    if (way == 0)
        MPI_Waitall(request_count, requests, statuses);
    else if (way == 1)
        MPI_Testall(request_count, requests, &done, statuses);
    else if (way == 2)
        MPI_Waitany(request_count, requests, &which, status);
    else if (way == 3)
        MPI_Testany(request_count, requests, &which, &done, status);
    else if (way == 4)
        MPI_Waitsome(request_count, requests, &which, indices, statuses);
    else if (way == 5)
        MPI_Testsome(request_count, requests, &which, indices, statuses);
    for (int i = request_count - 1; way == 6 && i >= 0; i--)
        MPI_Wait(&requests[i], status);
    for (int i = 0; way == 7 && done && i < request_count; i++)
        MPI_Test(&requests[i], &done, status);
    return done && which == MPI_UNDEFINED;
}

void complete_pending(void)
{
    static MPI_Status statuses[MAX_PENDING];
    int way = (draw(8) + me) % 8;
    bool ignore = draw(2);
    while (!complete_some(way, ignore ? MPI_STATUSES_IGNORE : statuses))
        ;
    /* Those that are left are persistent. */
    for (int i = 0; i < request_count; i++) {
        if (requests[i] != MPI_REQUEST_NULL)
            MPI_Request_free(&requests[i]);
    }
    request_count = 0;
    arena_used = 0;
}

struct type draw_type(void)
{
    return types[draw(TYPES)];
}

static void make_type(struct type *type)
{
    int ints = 1 + draw(4);
    int shape = draw(3);
    if (shape == 0)
        MPI_Type_contiguous(ints, MPI_INT, &type->handle);
    else if (shape == 1)
        MPI_Type_vector(ints, 1, 2, MPI_INT, &type->handle);
    else
        MPI_Type_create_indexed_block(ints, 1, (int[]){0, 1, 3, 4}, MPI_INT, &type->handle);
    MPI_Type_commit(&type->handle);
    type->ints = ints;
}

/* The new one usually gets the old one's handle. */
static void step_replace_type(void)
{
    struct type *type = &types[1 + draw(TYPES - 1)];
    complete_pending(); /* MPICH 4.0 forgets that collectives still use it. */
    MPI_Type_free(&type->handle);
    make_type(type);
}

static void print_cells(int size)
{
    static const char *const names[] = {"p2p", "collective", "rma"};
    for (int class = 0; class < CLASSES; class ++)
        for (int src = 0; src < size; src++)
            for (int dst = 0; dst < size; dst++)
                if (cells[class][src][dst].messages)
                    printf("%s %d %d %zu %zu\n", names[class], src, dst,
                           cells[class][src][dst].messages, cells[class][src][dst].bytes);
}

int main(int argc, char **argv)
{
    static void (*const steps[])(void) = {
        step_make_comm,  step_make_comm,  step_free_comm,  step_replace_type, step_messages,
        step_messages,   step_messages,   step_exchange,   step_nothing,      step_persistent_pair,
        step_one_sided,  step_collective, step_collective, step_collective,   step_collective,
        step_collective, step_collective, complete_pending};
    static char buffered[4 << 20];
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (argc != 3 || size > MAX_RANKS)
        MPI_Abort(MPI_COMM_WORLD, 2);
    state = strtoull(argv[1], NULL, 10);
    MPI_Buffer_attach(buffered, sizeof buffered);
    comms_start(size);
    types[0] = (struct type){MPI_INT, 1};
    for (int i = 1; i < TYPES; i++)
        make_type(&types[i]);

    for (long left = strtol(argv[2], NULL, 10); left-- > 0;) {
        steps[draw(sizeof steps / sizeof *steps)]();
        if (left % STEPS_BETWEEN_COMPLETIONS == 0)
            complete_pending();
    }
    for (int i = 1; i < TYPES; i++)
        MPI_Type_free(&types[i].handle);
    if (me == 0)
        print_cells(size);
    return MPI_Finalize();
}
