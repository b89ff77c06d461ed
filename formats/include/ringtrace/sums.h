/* Sums over a whole run that come from Open MPI's monitoring, not from events: the `internal`
 * traffic of a trace, and all of a .prof file. These numbers are stored in traces and never change.
 * Later releases add kinds: skip those that you do not know. */
#ifndef RINGTRACE_SUMS_H
#define RINGTRACE_SUMS_H

#include <stdint.h>

enum ringtrace_sum_kind {
    /* Messages to `peer`; for RINGTRACE_SUM_RMA_IN, fetched from it. */
    RINGTRACE_SUM_P2P = 1,
    RINGTRACE_SUM_INTERNAL = 2,
    RINGTRACE_SUM_COLLECTIVE = 3,
    RINGTRACE_SUM_RMA_OUT = 4,
    RINGTRACE_SUM_RMA_IN = 5,
    /* Those of the messages above that fall in `size_bin`. */
    RINGTRACE_SUM_SIZES = 6,
    /* Collectives on a communicator; `messages` counts calls. */
    RINGTRACE_SUM_ONE_TO_ALL = 7,
    RINGTRACE_SUM_ALL_TO_ONE = 8,
    RINGTRACE_SUM_ALL_TO_ALL = 9
};

/* For the `bytes` of RINGTRACE_SUM_SIZES. */
#define RINGTRACE_UNKNOWN_BYTES UINT64_MAX

struct ringtrace_sum {
    uint8_t kind;
    /* The kinds, as bits 1 << kind, whose messages to this peer share one histogram; 0 if there is
     * none. It gives their sizes only when they are taken together. */
    uint8_t sized;
    uint8_t size_bin; /* 0 for empty; else sizes 2^(bin-1) to 2^bin - 1. */
    uint8_t reserved;
    int32_t peer; /* A world rank, or the process's number for a communicator. */
    uint64_t messages;
    uint64_t bytes;
};

#endif
