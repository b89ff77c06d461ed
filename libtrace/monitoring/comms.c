#include "comms.h"

#include <stdlib.h>
#include <string.h>

struct rt_table rt_known_comms = {.key_size = sizeof(uint32_t),
                                  .entry_size = sizeof(struct rt_known_comm)};

static uint32_t count_members(const struct rt_rank_range *ranges, uint32_t range_count)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < range_count; i++)
        count += ranges[i].count;
    return count;
}

static bool define_comm(uint32_t number, const struct rt_comm_definition *definition,
                        const struct rt_rank_range *ranges)
{
    static uint64_t made;
    bool inter = definition->remote_ranges != 0;
    uint32_t range_count = inter ? definition->remote_ranges : definition->local_ranges;
    struct rt_rank_range *copy = malloc(range_count * sizeof *copy);
    struct rt_known_comm *comm = copy ? rt_table_insert(&rt_known_comms, &number) : NULL;
    if (!comm) {
        free(copy);
        return false;
    }
    memcpy(copy, ranges + (inter ? definition->local_ranges : 0), range_count * sizeof *copy);
    free(comm->ranges);
    free(comm->name);
    *comm = (struct rt_known_comm){.key = number,
                                   .own_rank = definition->own_rank,
                                   .size = count_members(ranges, definition->local_ranges),
                                   .peer_count = count_members(copy, range_count),
                                   .range_count = range_count,
                                   .inter = inter,
                                   .id = definition->id,
                                   .made = ++made,
                                   .ranges = copy};
    return true;
}

bool rt_known_comms_define(enum rt_definition_kind kind, uint64_t id, struct rt_bytes head,
                           struct rt_bytes rest)
{
    uint32_t number = (uint32_t)id;
    if (kind == RT_DEFINE_COMM)
        return define_comm(number, head.data, rest.data);
    struct rt_known_comm *comm = rt_table_find(&rt_known_comms, &number);
    if (kind != RT_DEFINE_NAME || id >> 32 != RINGTRACE_NAME_COMM || !comm)
        return true;
    free(comm->name);
    comm->name = strndup(head.data, head.size);
    return comm->name != NULL;
}

void rt_known_comms_remove(struct rt_known_comm *comm)
{
    uint32_t number = comm->key;
    free(comm->ranges);
    free(comm->name);
    rt_table_remove(&rt_known_comms, &number);
}
