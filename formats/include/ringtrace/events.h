/* The kinds and flags of recorded events. These numbers are stored in traces and never change.
 * Later releases add kinds: skip those that you do not know. */
#ifndef RINGTRACE_EVENTS_H
#define RINGTRACE_EVENTS_H

/* An MPI call is one event, followed by any number of events flagged RINGTRACE_PART. Peers are
 * world ranks. A failed call, or one whose peer is MPI_PROC_NULL, is a plain RINGTRACE_CALL. If a
 * collective failed after it had begun, a failed RINGTRACE_COLLECTIVE part gives its number. */
enum ringtrace_kind {
    RINGTRACE_CALL = 1,  /* A call that moved no data itself. A probe has comm, peer and tag. */
    RINGTRACE_POLLS = 2, /* Two or more unsuccessful polls by one call at one site. */
    RINGTRACE_SEND = 3,  /* A message to `peer` was started. */
    RINGTRACE_POST = 4,  /* A receive was posted, or matched by a probe; `bytes` is 0. */
    RINGTRACE_RECV = 5,  /* A message arrived, with its real source, tag and size. */

    /* The ends of requests. Like a RINGTRACE_RECV that ends a RINGTRACE_POST, each is a part of
     * the completing call, carries the `call` and `site` that began the request, and names it. */
    RINGTRACE_DONE = 6,           /* Any request but a receive completed; `bytes` is 0. */
    RINGTRACE_SEND_CANCELLED = 7, /* Takes back a RINGTRACE_SEND, whose fields it repeats. */
    RINGTRACE_ABANDONED = 8,      /* A receive was cancelled or failed: no message. */
    RINGTRACE_RELEASED = 9,       /* An active request was freed: its outcome is unknown. */

    /* This process took part in a collective on `comm`. `peer` is the root, if there is one;
     * `bytes` is one block, 0 if parts give the sizes; the RINGTRACE_TO_* flags say who is sent
     * a block. `tag` is the id of the call that made a persistent collective, else 0. */
    RINGTRACE_COLLECTIVE = 10,
    RINGTRACE_FLOW = 11,    /* A part of a vector or neighbour collective: `bytes` to `peer`. */
    RINGTRACE_RMA_OUT = 12, /* This origin moved `bytes` to the target `peer`. */
    RINGTRACE_RMA_IN = 13,  /* This origin fetched `bytes` from the target `peer`. */
    RINGTRACE_IO = 14,      /* A call read or wrote `bytes` of a file. */
    /* A part of a collective whose other events do not tell what it receives: it has room for
     * `bytes` from all other members together. With `peer` its own rank, it is the block that it
     * expects of itself, and that differs from the one that it sends. */
    RINGTRACE_EXPECTED = 15,

    RINGTRACE_LAST_MPI_KIND = 31
};

enum ringtrace_flag {
    RINGTRACE_PART = 1,    /* Belongs to the call before it, whose times it shares. */
    RINGTRACE_REQUEST = 2, /* Begins a request, which a later event ends. */
    RINGTRACE_NESTED = 4,  /* Made by a callback, so its time is also inside another call's. */
    RINGTRACE_FAILED = 8,  /* The call returned an error. */

    RINGTRACE_TO_MASK = 48,
    RINGTRACE_TO_ROOT = 16,  /* One block to `peer`. */
    RINGTRACE_TO_ALL = 32,   /* One to each other member, or to each of a remote group. */
    RINGTRACE_TO_HIGHER = 48 /* One to each member of higher rank in the communicator. */
};

/* Values of `peer` and `tag` that are no rank or tag. */
enum {
    RINGTRACE_NONE = -1,
    RINGTRACE_ANY = -2,    /* A wildcard. */
    RINGTRACE_OUTSIDE = -3 /* A process of another world, such as a spawned one. */
};

/* What a numbered name names. Numbers start at 1 and belong to one process. */
enum ringtrace_name_space {
    RINGTRACE_NAME_COMM = 1,
    RINGTRACE_NAME_SCOPE = 2, /* A named region, spelled outer/inner. */
    RINGTRACE_NAME_PHASE = 3, /* Phases alone start at 0, and are named when they end. */
    /* What else is known of an MPI event, as up to three words with a space between them:
     *
     *   type=MPI_INT:4*2,MPI_DOUBLE:8   Basic types, each with its size in bytes and any count. The
     *                                   data is some number of repeats of these.
     *                                   Left out where the count is 0.
     *   op=MPI_SUM                      A reduction's operation, or `user`.
     *   error=MPI_ERR_TRUNCATE          The class of a failure, or `class-N` for a rare one. */
    RINGTRACE_NAME_DETAIL = 8
};

#endif
