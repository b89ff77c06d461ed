/* Finds each message's send and receive, and each collective's members.
 *
 * Messages match as MPI matches them: per communicator, source, destination and tag, in posting
 * order. Times play no part, but to order the threads of one process. Memory follows what is in
 * flight, however far apart the nodes' clocks are. The rules of <ringtrace/reader.h> apply. */
#ifndef RINGTRACE_MATCHING_H
#define RINGTRACE_MATCHING_H

#include <ringtrace/clocks.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* An MPI call. The members are those of its event and subject. */
struct ringtrace_call {
    const struct ringtrace_process *process; /* NULL if the trace has no such call. */
    int64_t start_ns;
    int64_t end_ns;
    uint64_t site;
    int64_t note; /* What ringtrace_matching's `step` last left for this process, or 0. */
    int32_t region;
    uint32_t scope;
    uint32_t phase;
    uint16_t thread;
    uint16_t call;
};

/* One process's part in a message or collective. A blocking call both posts and completes. */
struct ringtrace_side {
    struct ringtrace_call posted;
    struct ringtrace_call completed; /* No call if the request was freed, or never ended. */
    uint64_t bytes;                  /* 0 for a receive that was not completed. */
    bool freed; /* It was freed while active, or failed: its outcome is unknown. */
    bool whole; /* Its process has no gap: see ringtrace_process_gap. */
    /* The RINGTRACE_NAME_DETAIL of the last of its events that has one, or NULL. */
    const char *details;
};

enum ringtrace_match {
    RINGTRACE_MATCHED = 1,
    /* The order on this communicator, source, destination and tag cannot be told, as when threads
     * post at once. The sides may belong to different messages, or one may be absent: only the
     * totals of all such messages can be compared. */
    RINGTRACE_AMBIGUOUS = 2,
    /* The counterpart is absent, though the trace would hold it if it had been posted. */
    RINGTRACE_UNMATCHED = 3,
    /* The counterpart cannot be told, because events of one of the ranks are missing. */
    RINGTRACE_IN_GAP = 4
};

/* Cancelled messages, and those to or from another world, are left out. */
struct ringtrace_message {
    enum ringtrace_match match;
    int32_t source; /* This and the tag are RINGTRACE_ANY for a wildcard that was never resolved. */
    int32_t destination;
    int32_t tag;
    const struct ringtrace_comm *comm; /* NULL if its definition is lost. */
    const struct ringtrace_side *send; /* One of the two may be NULL, unless it is matched. */
    const struct ringtrace_side *receive;
};

struct ringtrace_member {
    struct ringtrace_side side;
    const struct ringtrace_membership *comm;
    int32_t root;  /* Or RINGTRACE_NONE. */
    uint16_t call; /* For the start of a persistent collective, the call that made it. */
    uint8_t to;    /* RINGTRACE_TO_ROOT and the like, or 0. */
};

/* It is matched if every member is there, whether or not they made the same call. */
struct ringtrace_collective {
    enum ringtrace_match match;
    uint32_t size; /* How many members it should have, those of other worlds aside. */
    const struct ringtrace_comm *comm;
    uint64_t number; /* On the communicator, from 1. */
    uint64_t start;  /* Which start of a persistent collective, from 1; else 0. */
    size_t member_count;
    const struct ringtrace_member *members; /* In no order. */
    size_t absent_count;
    const int32_t *absent; /* The ranks that have no gap and yet are not among the members. */
};

enum ringtrace_role {
    RINGTRACE_SENDER = 1,
    RINGTRACE_RECEIVER = 2,
    RINGTRACE_MEMBER = 3, /* Of a collective, or of a call with RINGTRACE_CALL_TOGETHER. */
    RINGTRACE_WINDOW = 4  /* It opened or closed an epoch, gave up a lock, or came into MPI. */
};

/* A call, and the last of the calls that it depended on. */
struct ringtrace_step {
    struct ringtrace_call call;
    int64_t busy_ns; /* As in its event. */
    bool nested;     /* See RINGTRACE_NESTED. */
    bool selected;   /* By the filter. */
    bool in_doubt;   /* It completed something that is not matched, and may have waited for it. */
    /* Of the calls that posted the counterparts of what it completed or probed for, the last to
     * start while this one ran. NULL if none did. */
    const struct ringtrace_call *awaited;
    enum ringtrace_role role;                /* Of the process that made `latest`. */
    const struct ringtrace_comm *collective; /* Of the one it completed that needs all; or NULL. */
    /* The same as `awaited`, but it may have started before this call, as during earlier polls. */
    const struct ringtrace_call *latest;
    /* The most that `post` returned for the calls without which this one could not have ended; or
     * INT64_MIN. A send needs its receive only if it is synchronous or has over 32 KiB. Of a scan
     * or an intercommunicator, only the last 256 to enter count. */
    int64_t needs;
    uint64_t failed_polls; /* How many it stands for. */
    bool on_file;          /* It is a call of MPI-IO, or completed one. */
    uint16_t traits;       /* Of the call: enum ringtrace_call_trait. */
};

/* Some of a run's processes, which one thread or one reader works on while others work on the rest.
 * A process of another share may be a stand-in, whose members are all that there is of it. */
struct ringtrace_share {
    uint32_t number;
    uint32_t count;
    size_t
        first; /* Its processes are those of ringtrace_run_process from `first` to below `end`. */
    size_t end;
};

/* Does the work for each share, all at once. In ringtrace_parallel_ask_all, each part is one share.
 * Any other run is cut into one for each of its threads: no more than pay, or than `most`, unless
 * it was opened with a number of threads; and just one if `most` is 0. The first runs on the
 * calling thread, and the others have stacks of 1 MiB. Work that returns false fills the error, and
 * stops the others' matching. */
enum ringtrace_status ringtrace_shares_run(const struct ringtrace_run *run, uint32_t most,
                                           bool (*work)(struct ringtrace_share *share,
                                                        void *argument,
                                                        struct ringtrace_error *error),
                                           void *argument, struct ringtrace_error *error);

/* All shares call it together, and not while they match. Each then sees the bytes of each, in order
 * and aligned to 8. */
enum ringtrace_status
ringtrace_share_gather(struct ringtrace_share *share, const void *bytes, size_t size,
                       void (*visit)(const void *bytes, size_t size, void *argument),
                       void *argument, struct ringtrace_error *error);

#define RINGTRACE_MOST_PACKED 8192

/* From any callback of steps: has the share of another process `hear` these bytes, at most
 * RINGTRACE_MOST_PACKED, before it learns of any later call or words of this share. */
void ringtrace_share_tell(struct ringtrace_share *share, const struct ringtrace_process *process,
                          const void *bytes, size_t size);

/* Set `size` to sizeof the structure. Any callback may be NULL. They run on the calling thread,
 * what they are shown lasts until they return, and false stops the matching. */
struct ringtrace_matching {
    size_t size;
    void *argument;
    /* Each comes once, soon after its last call has been read: in no exact order. */
    bool (*message)(const struct ringtrace_message *message, void *argument);
    bool (*collective)(const struct ringtrace_collective *collective, void *argument);
    /* Sees every MPI call. A thread's step comes before any step that awaits a later call of that
     * thread. `note` is the process's, and is copied into its later calls. Asking for steps aligns
     * the clocks (<ringtrace/clocks.h>); otherwise times are as the run has them. */
    bool (*step)(const struct ringtrace_step *step, int64_t *note, void *argument);
    const struct ringtrace_filter *filter; /* Says which steps are `selected`. May be NULL. */
    /* For replaying a run with its steps. `post` sees a copy of each call that others may depend
     * on, after the thread's earlier steps. It may change the note, and `release` gets that when
     * the copy is done with, even after a failure. Set both or neither. */
    int64_t (*post)(struct ringtrace_call *call, void *argument);
    void (*release)(int64_t note, void *argument);
    /* Sees each stack sample, before the step of the last call that began before its moment. */
    void (*sample)(const struct ringtrace_event *sample, void *argument);
    /* If it is set, only the steps of this stretch are read, and the clocks stay as they are. What
     * is in flight at its edges is in doubt, and the first messages may be paired wrongly. In a
     * thinned run it must lie within one of those of <ringtrace/stretches.h>. */
    const struct ringtrace_stretch *stretch;
    /* If it is set, all shares match at once, each with callbacks of its own: for steps, or else
     * for messages and collectives. A share sees its processes' steps, and each message or
     * collective is seen by one share. What they see does not depend on their number. Align the
     * clocks beforehand. Of several shares, all get RINGTRACE_ERROR_NOT_FOUND before any callback
     * if the steps need one order of time: in a stretch, or with one-sided epochs or locks. Parts
     * can get it after some steps, too, if they wait for each other so often that one share is
     * quicker. */
    struct ringtrace_share *share;
    /* These carry a note of `post` to another share, where it is released in turn: one `pack` for
     * each `unpack`. `pack` returns how many bytes it wrote, and `unpack` sets the call's note.
     * Bytes are aligned to 8. */
    size_t (*pack)(int64_t note, void *bytes, void *argument);
    void (*unpack)(struct ringtrace_call *call, const void *bytes, void *argument);
    void (*hear)(const void *bytes, void *argument);
    /* Lets the matching spare `post` a call that began no later than each step that depends on it,
     * if none of those polls, and if its own step comes next. Such a call has no note, and is worth
     * its start less its process's note. */
    bool sparing;
    /* If it is set, `step` and `post` get their process's, by its index, as their argument. */
    void *const *arguments;
};

/* Reads the whole run, since to leave anything out would shift the order. Fails with
 * RINGTRACE_ERROR_NOT_KEPT if the run kept only totals. */
enum ringtrace_status ringtrace_matches_read(const struct ringtrace_run *run,
                                             const struct ringtrace_matching *matching,
                                             struct ringtrace_error *error);

/* From when on some of the process's events may be missing, so that its later messages cannot be
 * matched, unless slices prove their order; INT64_MAX if none are. Unless `cause` is NULL, it is
 * set to a few words, or to NULL. */
int64_t ringtrace_process_gap(const struct ringtrace_process *process, const char **cause);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
