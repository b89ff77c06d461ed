/* One event as it sits in a lane, and the totals of like events. */
#ifndef RT_RECORD_H
#define RT_RECORD_H

#include "common/kinds.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the formats are little-endian");

/* Flags that only the formats know, above those of enum ringtrace_flag. */
enum {
    RT_HAS_VALUE = 64, /* Set by the producer; without it, `value` reads back as 0. */
    RT_SAME_TIME = 128 /* Inside a block only: the times are those of the event before. */
};

/* Everything about an event that tends to repeat. It has no padding, so it hashes as words. */
struct rt_signature {
    uint8_t kind;
    uint8_t flags;
    uint16_t call;  /* enum rt_call; 0 outside MPI. */
    int32_t region; /* The open MPI_Pcontrol region. */
    uint64_t site;  /* A return address or a line of Python (stacks.h), and a detail. */
    uint16_t scope; /* The thread's innermost named region, or 0. */
    uint16_t phase;
    union {
        uint32_t comm; /* This process's number for the communicator, or 0. */
        uint32_t poll_min_ticks;
    };
    union {
        struct {
            int32_t peer;
            int32_t tag;
        };
        uint64_t poll_max_ticks;
    };
    union {
        uint64_t bytes;
        uint64_t poll_ticks; /* Time inside the polls; start and end span the whole run. */
    };
};

/* `value` holds: for RINGTRACE_COLLECTIVE its number on the communicator, from 1; for
 * RINGTRACE_POLLS how many; for the end of a request, the id of the event that began it. */
struct rt_record {
    struct rt_signature sig;
    uint64_t start_ticks; /* Both 0 at the level `counts`. */
    uint64_t end_ticks;
    uint64_t value;
};

_Static_assert(sizeof(struct rt_signature) == 40, "no padding");
_Static_assert(sizeof(struct rt_record) == 64, "one cache line");

/* For comparing and hashing signatures, eight bytes at a time. */
static inline uint64_t rt_word_at(const void *words, size_t index)
{
    uint64_t word;
    memcpy(&word, (const char *)words + index * sizeof word, sizeof word);
    return word;
}

/* Bits 48 to 62 of a signature's site are the number of a RINGTRACE_NAME_DETAIL, or 0. */
#define RT_DETAIL_SHIFT 48
#define RT_MAX_DETAIL 0x7fff

static inline uint16_t rt_site_detail(uint64_t site)
{
    return site >> RT_DETAIL_SHIFT & RT_MAX_DETAIL;
}

static inline uint64_t rt_site_alone(uint64_t site)
{
    return site & ~((uint64_t)RT_MAX_DETAIL << RT_DETAIL_SHIFT);
}

static inline uint64_t rt_site_with_detail(uint64_t site, uint16_t detail)
{
    return rt_site_alone(site) | (uint64_t)detail << RT_DETAIL_SHIFT;
}

/* An event's id within its process. Never 0, which stands for "not recorded". */
static inline uint64_t rt_event_id(unsigned lane, uint64_t position)
{
    return (uint64_t)(lane + 1) << 48 | position;
}

/* The sums over the events of one signature. Folded polls count one by one, and add no bytes. */
struct rt_total {
    struct rt_signature sig;
    uint64_t count;
    uint64_t bytes;
    uint64_t ticks;
    uint64_t min_ticks;
    uint64_t max_ticks;
};

/* The smallest size in the histogram bin of `bytes`: 0, 1, 2, 4, 8, ... */
static inline uint64_t rt_size_bin_floor(uint64_t bytes)
{
    return bytes ? UINT64_C(1) << (63 - __builtin_clzll(bytes)) : 0;
}

/* That bin's number: 0, 1, 2, 3, 4, ... */
static inline unsigned rt_size_bin(uint64_t bytes)
{
    return 64 - (unsigned)__builtin_clzll(bytes | 1) - !bytes;
}

/* Whether a block may keep the tag and size with each event, and not with its totals. */
static inline bool rt_signature_may_vary(const struct rt_signature *sig)
{
    return rt_kind_is_mpi(sig->kind) && sig->kind != RINGTRACE_POLLS;
}

#endif
