/* The process's communicators, as their definitions describe them. The caller keeps these
 * functions from running at once. */
#ifndef RT_MONITOR_COMMS_H
#define RT_MONITOR_COMMS_H

#include "common/table.h"
#include "core/recorder.h"

struct rt_known_comm {
    uint32_t key; /* The process's number for it. */
    uint32_t own_rank;
    uint32_t size;
    uint32_t peer_count; /* The size of the group that it sends to: its own, or the remote one. */
    uint32_t range_count;
    bool inter;
    uint64_t id;
    uint64_t made;                /* Places in the order of making and of freeing, from 1; */
    uint64_t freed;               /* 0 while it lives. */
    struct rt_rank_range *ranges; /* Of the group that it sends to. */
    char *name;                   /* Or NULL. */
};

extern struct rt_table rt_known_comms;

/* Takes note of a communicator or its name, and ignores other definitions. False without memory. */
bool rt_known_comms_define(enum rt_definition_kind kind, uint64_t id, struct rt_bytes head,
                           struct rt_bytes rest);

void rt_known_comms_remove(struct rt_known_comm *comm);

#endif
