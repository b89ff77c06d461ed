/* A random valid MPI program that knows its own matrices.
 *
 * Every rank draws the same numbers and follows every step, so each holds the same model of all
 * communicators and traffic; only a step's members call MPI. Nothing is drawn, therefore, under a
 * condition on the rank. Steps have one global order, which rules out deadlock. */
#ifndef MODEL_H
#define MODEL_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

/* Built with LARGE, it makes the large-count form of each call, where MPI has them. */
#if defined(LARGE) && MPI_VERSION >= 4
#define C(name) name##_c
typedef MPI_Count count_type;
typedef MPI_Aint offset_type;
#else
#define C(name) name
typedef int count_type;
typedef int offset_type;
#endif

enum {
    MAX_RANKS = 16,
    MAX_NEIGHBORS = 4,
    UNIT = 12,   /* Lengths are multiples of so many ints, which every datatype divides. */
    SLOT = 1024, /* The bytes that any one message spans. */
    MAX_UNITS = 5
};

enum class {
    P2P,
    COLLECTIVE,
    RMA,
    CLASSES
};

struct group {
    int size;
    int members[MAX_RANKS]; /* World ranks. */
};

struct comm {
    MPI_Comm handle;        /* Null on those that are not members. */
    struct group groups[2]; /* The second is empty unless it is an intercommunicator. */
    int neighbors;          /* If not 0, rank r sends to (r + shifts[i]) % size. */
    int shifts[MAX_NEIGHBORS];
    bool open_ended; /* Shifts do not wrap around, but end in MPI_PROC_NULL. */
};

struct type {
    MPI_Datatype handle;
    int ints;
};

extern int me;
extern const char outgoing[MAX_RANKS * SLOT];

/* From 0 to limit - 1. */
int draw(int limit);
struct type draw_type(void);
struct comm *draw_comm(bool may_be_inter);

/* Adds one message to the expected matrix. */
void expect(enum class class, int src, int dst, size_t bytes);

/* -1 if it is no member. */
int rank_in(const struct group *group, int world_rank);

static inline bool is_inter(const struct comm *comm)
{
    return comm->groups[1].size > 0;
}

/* The group that ranks refer to, for the members of the group `side`. */
static inline const struct group *peers_of(const struct comm *comm, int side)
{
    return &comm->groups[is_inter(comm) && !side];
}

/* Both last until the pending requests are completed. */
void *scratch(size_t bytes);
MPI_Request *pending(void);
void complete_pending(void);

void step_make_comm(void);
void step_free_comm(void);
void step_messages(void);
void step_exchange(void);
void step_persistent_pair(void);
void step_nothing(void);
void step_one_sided(void);
void step_collective(void);

void comms_start(int size);

#endif
