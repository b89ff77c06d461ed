#include "mpi/memos.h"

#include "core/guest.h"

#include <string.h>

#define MEMO_BITS 8
#define MEMOS (1 << MEMO_BITS)
#define PROBES 8
/* A table that stays too small is started afresh after this many events, and no sooner. */
#define EVENTS_PER_CLEARING 32768

_Atomic uint64_t rt_memo_epoch;

struct rt_memos {
    uint64_t next_clearing;
    uint32_t names[MEMOS]; /* 0 for a memo that is free. */
    struct rt_memo nobody; /* Matches no call. */
    struct rt_memo memos[MEMOS];
};

static struct rt_memo *find(struct rt_memos *table, uint32_t name)
{
    for (unsigned probe = 0; probe < PROBES; probe++) {
        unsigned slot = ((name >> (32 - MEMO_BITS)) + probe) % MEMOS;
        if (!table->names[slot]) {
            table->names[slot] = name;
            table->memos[slot].follower = &table->nobody;
        }
        if (table->names[slot] == name)
            return &table->memos[slot];
    }
    return NULL;
}

struct rt_memo *rt_memo_choose(struct rt_producer *producer, uint64_t name, uint64_t family)
{
    if (RT_UNLIKELY(!producer->memos)) {
        RT_BUSY;
        if (!(producer->memos = rt_allocate(1, sizeof *producer->memos)))
            return NULL;
        producer->memo = &producer->memos->memos[0];
    }
    struct rt_memos *table = producer->memos;
    struct rt_memo *memo = find(table, (uint32_t)(name >> 32) | 1);
    if (!memo) {
        /* Calls that never repeat come to share one memo for each site, and go on adjusting it. */
        memo = &table->memos[family >> (64 - MEMO_BITS)];
        if (!memo->follower)
            memo->follower = &table->nobody;
        if (producer->head >= table->next_clearing) {
            memset(table->names, 0, sizeof table->names);
            table->next_clearing = producer->head + EVENTS_PER_CLEARING;
        }
    }
    return producer->memo->follower = memo;
}
