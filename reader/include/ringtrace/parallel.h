/* Reads one run with several processes, the readers, which may see different files and rings.
 *
 * Each reader holds some of the run's processes, and checks their files. Reader 0 leads: it has the
 * whole run, as if it saw all the files, and puts questions that each reader answers for its own
 * processes. All must use the same release. The rules of <ringtrace/reader.h> apply. */
#ifndef RINGTRACE_PARALLEL_H
#define RINGTRACE_PARALLEL_H

#include <ringtrace/reader.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct ringtrace_parcel {
    void *bytes;
    size_t size;
};

/* The size of a parcel that has no bytes, from a reader that swaps no more. */
#define RINGTRACE_FAREWELL SIZE_MAX

/* Set `size` to sizeof the structure. The functions are called by one thread at a time. */
struct ringtrace_readers {
    size_t size;
    uint32_t count;
    /* Messages go only to and from reader 0, and must arrive in order. These two may block. If one
     * fails, it must end all readers instead of returning. */
    void (*send)(uint32_t to, const void *bytes, size_t size, void *argument);
    void *(*receive)(uint32_t from, size_t *size, void *argument); /* Returns memory from malloc. */
    /* Replaces *size with that of the answer, which it returns in memory from malloc; or fills the
     * error and returns NULL. `part` has the whole run's info, times and indexes, but lists only
     * some processes and their communicators. A filter may name what none of those has. It
     * is for reading totals, regions and events, and cannot be matched. */
    void *(*answer)(struct ringtrace_run *part, const void *question, size_t *size,
                    struct ringtrace_error *error);
    void *argument; /* Of `send`, `receive` and `swap`. */
    /* May be NULL. All readers call it together: it sends parcels[i] to reader i, itself included,
     * and replaces that with what reader i sent, in memory from malloc or as NULL if there are no
     * bytes. It fails as the first two do. */
    void (*swap)(struct ringtrace_parcel *parcels, void *argument);
};

/* For reader 0, as ringtrace_run_open. Each reader looks up `path` for itself, and the run is the
 * newest that any of them finds. Of the files that have one name, the longest is read.
 *
 * The run serves one caller at a time. It has each process's properties and names at hand. It
 * fetches a process's memberships, MPI_COMM_SELF and index of blocks when they are first used, and
 * keeps them; without memory for that, a lookup gives NULL. All the rest can be read too, but
 * slowly: it comes a block at a time. */
enum ringtrace_status ringtrace_parallel_open(const struct ringtrace_readers *readers,
                                              const char *path,
                                              const struct ringtrace_open_options *options,
                                              struct ringtrace_run **run,
                                              struct ringtrace_error *error);

/* For such a run: checks the filter as ringtrace_totals_read does, and has the question answered
 * for parts that hold each selected process once. It visits the answers as they come, on the
 * calling thread, so some may have been visited when a later one fails. `visit` may read the run,
 * but not ask again. Questions and answers arrive aligned as by malloc. */
enum ringtrace_status
ringtrace_parallel_ask(struct ringtrace_run *run, const struct ringtrace_filter *filter,
                       const void *question, size_t size,
                       bool (*visit)(void *answer, size_t size, void *argument), void *argument,
                       struct ringtrace_error *error);

/* True outside a `visit`, if the readers can swap and each process lies whole with one of them. */
bool ringtrace_parallel_can_ask_all(const struct ringtrace_run *run);

/* Then this has every reader answer at the same time, even one without processes, and visits the
 * answers in order of reader. Meanwhile the next three work on their parts. */
enum ringtrace_status
ringtrace_parallel_ask_all(struct ringtrace_run *run, const void *question, size_t size,
                           bool (*visit)(void *answer, size_t size, void *argument), void *argument,
                           struct ringtrace_error *error);

/* Any other run is reader 0 of 1. */
struct ringtrace_place {
    uint32_t reader;
    uint32_t readers;
};
struct ringtrace_place ringtrace_parallel_place(const struct ringtrace_run *part);

/* The reader that has a rank; RINGTRACE_NONE if the rank is missing. */
int32_t ringtrace_parallel_holder(const struct ringtrace_run *part, int32_t rank);

/* As `swap` above, for one thread at a time. What was sent is still the caller's. Once a reader has
 * returned from its answer, this empties the parcels and gives RINGTRACE_ERROR_STOPPED to all. */
enum ringtrace_status ringtrace_parallel_swap(const struct ringtrace_run *part,
                                              struct ringtrace_parcel *parcels,
                                              struct ringtrace_error *error);

/* For every other reader: works for reader 0, which hears of any error, until it is dismissed. */
void ringtrace_parallel_serve(const struct ringtrace_readers *readers);

/* For reader 0, once it has closed its runs. */
void ringtrace_parallel_dismiss(const struct ringtrace_readers *readers);

/* Threads. A task that returns false may fill the error. `worker` is below info->threads. */
typedef bool ringtrace_task(size_t task, unsigned worker, void *argument,
                            struct ringtrace_error *error);

/* Shares tasks 0 to count - 1 among any run's threads, whose stacks are 1 MiB. `name` is for its
 * `progress`, and may be NULL. After a failure no more are dealt out, and the error is that of the
 * lowest that failed. */
enum ringtrace_status ringtrace_tasks_run(const struct ringtrace_run *run, const char *name,
                                          size_t count, ringtrace_task *work, void *argument,
                                          struct ringtrace_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
