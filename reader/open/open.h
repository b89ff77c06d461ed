/* The steps of opening a run, in order. After a failure the run can only be closed. Those that
 * take no error return false without memory. */
#ifndef RT_READER_OPEN_H
#define RT_READER_OPEN_H

#include "reader/open/rank_list.h"
#include "reader/store/assembly.h"
#include "reader/store/blocks.h"
#include "reader/store/catalog.h"
#include "reader/store/scan.h"

/* open.c: ringtrace_run_open, with another way to choose run->entry and to gather its sources and
 * processes. Their blocks must be indexed. */
typedef bool rt_gatherer(struct ringtrace_run *run, const char *path, const void *argument,
                         struct ringtrace_error *error);
enum ringtrace_status rt_run_open(const char *path, const struct ringtrace_open_options *options,
                                  rt_gatherer *gather, const void *argument,
                                  struct ringtrace_run **run, struct ringtrace_error *error);

/* intake.c. The order is rings, outboxes, state files, trace files: a live process moves its data
 * the same way, so whatever moves while it is being read is met again. */

/* Gives a copy of the ring to its process in the run that is the argument. */
rt_ring_visitor rt_ring_take;

struct rt_intake {
    size_t first; /* The sources before it are left alone. */
    /* If set, it sees each block: source by source, state files first, when there is one worker. */
    bool (*tap)(size_t source, const struct rt_scan *scan, void *argument,
                struct ringtrace_error *error);
    void *argument;
};

/* Scans the sources, and gives each block to its process. */
bool rt_sources_take(struct ringtrace_run *run, struct rt_intake intake,
                     struct ringtrace_error *error);

/* Refuses a file whose header says that it is newer than this reader. */
bool rt_version_refuse(const struct rt_source *source, struct ringtrace_error *error);

/* process.c: joins each process's ring, reads its definitions and accounts for its events. It
 * refuses a run whose files are newer than this reader. */
bool rt_processes_resolve(struct ringtrace_run *run, struct ringtrace_error *error);

/* open.c: the steps below. */
bool rt_run_finish(struct ringtrace_run *run, struct ringtrace_error *error);

/* roster.c: decides who belongs to the run, orders them, and numbers ranks and nodes. */
bool rt_roster_draw(struct ringtrace_run *run, struct ringtrace_error *error);

/* comms.c: makes one communicator of each that its members defined. */
bool rt_comms_unite(struct ringtrace_run *run);

/* What that process calls it; "" if nothing. */
const char *rt_comm_name(const struct rt_process *process, const struct rt_local_comm *local);

/* True for its MPI_COMM_SELF, which is united with no other. */
static inline bool rt_comm_is_lone(const struct rt_process *process,
                                   const struct rt_local_comm *local)
{
    const struct ringtrace_group *group = local->membership.local;
    return local->key == RT_LOCAL_SELF && !local->membership.remote && group->size == 1 &&
           group->ranges->first == process->view.rank && process->view.rank >= 0;
}

struct rt_comm_key {
    uint64_t id;
    const struct ringtrace_group *groups[2];
};

/* problems.c: reports on files and processes, and decides whether the run is complete. */
bool rt_problems_find(struct ringtrace_run *run);

/* attempts.c: for struct ringtrace_run_info, once the rest of that is filled. */
int rt_run_exit_status(const struct ringtrace_run *run);

/* For the steps' own use: */

/* Here and now, once the state files have been read. */
struct rt_moment {
    uint64_t unix_ns;
    uint64_t monotonic_ns;
};

/* Whether a process lives whose ring cannot be seen, and whose newest status is from its state
 * file. Thread-safe. It may wait for the next heartbeat, but all calls with one `now` wait for the
 * same moment, a few seconds later at most. `state_path` is NULL in a merged file, to which none
 * can come. */
bool rt_heartbeat_goes_on(const struct rt_moment *now, const struct rt_process *process,
                          const char *state_path, uint64_t last_unix_ns, uint64_t interval_ns);

/* Reports the ranks in `missing`, and those from `next` to the end of the world. */
bool rt_missing_report(struct ringtrace_run *run, struct rt_rank_list *missing, int32_t next);

/* Keeps the best version of each epoch's tally, and sets process->tallied. */
bool rt_tallies_settle(struct rt_loader *loader, struct rt_process *process,
                       struct ringtrace_error *error);

/* Replaces `covered` with the ids in the process's settled events and tallies. */
bool rt_positions_find(const struct rt_process *process, struct rt_buffer *covered);

/* Counts the process's lanes, and its kept, tallied and lost events. Its state must be known. */
void rt_positions_count(struct rt_process *process, const struct rt_buffer *covered,
                        const struct rt_status_view *view);

/* The three below add blocks to the process's `salvaged`, and index them. */

/* The definitions, tally and status of the process's ring, after what its outbox held. `previous`
 * may be NULL. */
bool rt_salvage_ring_state(struct rt_process *process, const struct rt_status *previous);

/* The ring's records that come after all that is covered. */
bool rt_salvage_ring_records(struct rt_process *process, const struct rt_buffer *covered);

/* The status's open folds, unless they may have become records that are covered. */
bool rt_salvage_folds(struct rt_process *process, const struct rt_buffer *covered,
                      const struct rt_status_view *view);

/* True if its newest status is from its ring, so that nothing later can be missing. */
static inline bool rt_process_has_last_word(const struct rt_process *process)
{
    struct rt_block room;
    const struct rt_block *status =
        process->holder ? NULL : rt_lists_find(process, RT_BLOCK_STATUS, -1, &room);
    return status ? status->count == RT_STATUS_LAST_WORD : process->has_last_word;
}

#define RT_FLAW_OF_RING "its ring is damaged, and was not read"

/* An error that is only damage becomes the process's flaw, and the result is then true. */
static inline bool rt_process_tolerate(struct rt_process *process, const char *flaw,
                                       const struct ringtrace_error *error)
{
    if (error->status != RINGTRACE_ERROR_DAMAGED)
        return false;
    process->flaw = flaw;
    return true;
}

#endif
