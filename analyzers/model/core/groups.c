#include "model/core/groups.h"

#include <ringtrace/tree.h>
#include <string.h>

/* A group goes as a communicator that has it: 1 + twice its index, plus which of its groups. */
struct known_group {
    const struct ringtrace_group *key;
    uintptr_t number;
};

void rt_groups_number(const struct ringtrace_run *run, const struct rt_table *entries,
                      size_t offset)
{
    struct rt_table groups = RT_TABLE_OF(struct known_group);
    RT_EACH_OF (process, ringtrace_run_process, run) {
        RT_EACH_OF (membership, ringtrace_process_membership, process) {
            const struct ringtrace_comm *comm = membership->comm;
            for (int side = 0; side < 2 && comm->groups[side]; side++)
                ((struct known_group *)rt_table_get(&groups, &comm->groups[side]))->number =
                    1 + 2 * (uintptr_t)comm->index + side;
        }
    }
    for (size_t i = 0; i < entries->count; i++) {
        char *place = (char *)rt_table_at(entries, i) + offset;
        const struct known_group *group = rt_table_get(&groups, place);
        memcpy(place, &group->number, sizeof group->number);
    }
    rt_table_close(&groups);
}

void rt_group_find(const struct ringtrace_run *run, void *place)
{
    uintptr_t number;
    memcpy(&number, place, sizeof number);
    if (!number--)
        return;
    const struct ringtrace_comm *comm = rt_must((void *)ringtrace_run_comm(run, number / 2));
    memcpy(place, &comm->groups[number % 2], sizeof number);
}
