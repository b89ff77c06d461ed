#include "base/groups.h"

#include "base/memory.h"

int32_t *rt_group_list(const struct ringtrace_group *group)
{
    int32_t *ranks = rt_allocate((size_t)group->size + 1, sizeof *ranks);
    uint32_t count = 0;
    for (uint32_t i = 0; i < group->range_count; i++) {
        const struct ringtrace_rank_range *range = &group->ranges[i];
        for (int64_t step = 0; step < range->count; step++)
            ranks[count++] = (int32_t)(range->first + range->stride * step);
    }
    return ranks;
}

uint32_t rt_group_place(const struct ringtrace_group *group, int32_t rank)
{
    uint32_t before = 0;
    for (uint32_t i = 0; group && i < group->range_count; before += group->ranges[i++].count) {
        const struct ringtrace_rank_range *range = &group->ranges[i];
        int64_t distance = (int64_t)rank - range->first;
        int64_t steps = range->stride ? distance / range->stride : 0;
        if (steps >= 0 && steps < range->count && steps * range->stride == distance)
            return before + (uint32_t)steps;
    }
    return RT_NO_PLACE;
}
