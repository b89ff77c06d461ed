#include "reader/open/open.h"

#include <stdlib.h>

struct known_comm {
    struct rt_comm_key key;
    struct ringtrace_comm *comm;
};

/* An order on the two groups of an intercommunicator that both sides agree on. They share no
 * member, so their first ones differ; a group outside the world comes second. */
static bool comes_first(const struct ringtrace_group *a, const struct ringtrace_group *b)
{
    return (uint32_t)a->ranges[0].first <= (uint32_t)b->ranges[0].first;
}

const char *rt_comm_name(const struct rt_process *process, const struct rt_local_comm *local)
{
    const char *name =
        local->key == RT_LOCAL_WORLD ? "world"
        : local->key == RT_LOCAL_SELF
            ? "self"
            : ringtrace_process_name(&process->view, RINGTRACE_NAME_COMM, local->key);
    return name ? name : "";
}

static bool unite(struct ringtrace_run *run, struct rt_table *known,
                  const struct rt_process *process, struct rt_local_comm *local)
{
    struct ringtrace_membership *membership = &local->membership;
    bool swap = membership->remote && !comes_first(membership->local, membership->remote);
    struct known_comm wanted = {.key.id = local->id};
    wanted.key.groups[swap] = membership->local;
    wanted.key.groups[!swap] = membership->remote;
    struct known_comm *entry =
        rt_comm_is_lone(process, local) ? &wanted : rt_table_insert(known, &wanted.key);
    if (!entry)
        return false;
    if (!entry->comm) {
        struct ringtrace_comm *comm = malloc(sizeof *comm);
        if (!comm || !RT_PUSH(run->comms, comm)) {
            free(comm);
            return false;
        }
        *comm = (struct ringtrace_comm){
            run->info.comms++, wanted.key.id, "", {wanted.key.groups[0], wanted.key.groups[1]}};
        entry->comm = comm;
    }
    membership->comm = entry->comm;
    if (!entry->comm->name[0])
        entry->comm->name = rt_comm_name(process, local);
    return true;
}

bool rt_comms_unite(struct ringtrace_run *run)
{
    struct rt_table known = RT_TABLE_OF(struct known_comm);
    bool done = true;
    /* The world goes first, whichever process is the first to define it. */
    for (int world = 1; world >= 0; world--)
        RT_EACH (struct rt_process *, process, run->processes)
            RT_EACH (struct rt_local_comm, local, (*process)->comms)
                if ((local->key == RT_LOCAL_WORLD) == world)
                    done = done && unite(run, &known, *process, local);
    rt_table_close(&known);
    return done;
}
