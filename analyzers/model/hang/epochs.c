#include "model/hang/epochs.h"

#include "base/groups.h"

#include <string.h>

struct entry {
    struct entry_key {
        const struct ringtrace_comm *comm;
        uint64_t object;
        int32_t rank;
        int32_t peer;
    } key;
    struct ringtrace_epochs counts;
};

/* What a call needs of another member. */
enum need {
    ENTRY,
    POST,
    COMPLETION,
    UNLOCKING
};

static struct ringtrace_epochs find(const struct rt_table *index,
                                    const struct rt_group_wait_key *key, int32_t rank, int32_t peer)
{
    const struct entry *entry =
        rt_table_find(index, &(struct entry_key){key->comm, key->object, rank, peer});
    return entry ? entry->counts : (struct ringtrace_epochs){0};
}

struct rt_table *rt_epochs_index(const struct rt_job_state *job)
{
    struct rt_table *index = RT_TABLE_NEW(struct entry);
    for (uint32_t i = 0; i < job->trace->info->processes; i++) {
        const struct ringtrace_present *present = job->presents.list[i];
        for (uint32_t j = 0; j < present->epoch_count; j++) {
            const struct ringtrace_epochs *counts = present->epochs[j];
            struct entry *entry =
                rt_table_get(index, &(struct entry_key){counts->comm, counts->object,
                                                        present->process->rank, counts->peer});
            if (!counts->lock || !entry->counts.comm)
                entry->counts = *counts;
            entry->counts.lock |= counts->lock;
        }
    }
    return index;
}

static bool is_named(uint32_t call, const char *name)
{
    const char *own = ringtrace_call_name((uint16_t)call);
    return own && strcmp(own, name) == 0;
}

static bool is_locking(uint32_t call)
{
    return is_named(call, "MPI_Win_lock") || is_named(call, "MPI_Win_lock_all");
}

/* MPI may put off taking a lock, or waiting for a post, until a later call of the epoch. */
static enum need need_of(uint32_t call, uint32_t lock)
{
    if (ringtrace_call_traits((uint16_t)call) & RINGTRACE_CALL_TOGETHER)
        return ENTRY;
    return is_named(call, "MPI_Win_wait") ? COMPLETION : lock ? UNLOCKING : POST;
}

bool rt_epochs_key(const struct rt_table *index, const struct rt_location *location,
                   struct rt_group_wait_key *key)
{
    const struct ringtrace_activity *call = location->activity;
    if (location->state != RT_WAITING || !call->subject.comm ||
        call->subject.kind != RINGTRACE_CALL || !call->value || !location->present->epoch_count ||
        location->thread->since_ns > location->present->epochs_ns ||
        is_named(call->subject.call, "MPI_Win_post"))
        return false;
    *key = (struct rt_group_wait_key){.comm = call->subject.comm->comm,
                                      .root = call->subject.peer,
                                      .call = call->subject.call,
                                      .object = call->value};
    if (need_of(key->call, 0) == ENTRY) {
        key->number = find(index, key, location->rank, RINGTRACE_NONE).collectives;
        return true;
    }
    /* The number is then the lock; or for an epoch that differs from rank to rank, the rank. */
    key->number = key->root < 0 ? 0 : find(index, key, location->rank, key->root).lock;
    if (!key->number && (key->number = find(index, key, location->rank, RINGTRACE_ANY).lock) &&
        key->root < 0)
        key->root = RINGTRACE_ANY;
    if (!key->number)
        key->number = (uint64_t)(uint32_t)location->rank << 32;
    return true;
}

static bool is_behind(uint32_t count, uint32_t other)
{
    return (int32_t)(count - other) < 0;
}

static bool holds_in_conflict(const struct rt_table *index, const struct rt_group_wait_key *key,
                              const struct ringtrace_present *member)
{
    unsigned lock = find(index, key, member->process->rank, key->root).lock;
    if (key->root != RINGTRACE_ANY)
        lock |= find(index, key, member->process->rank, RINGTRACE_ANY).lock;
    for (uint32_t i = 0; key->root == RINGTRACE_ANY && i < member->epoch_count; i++)
        if (member->epochs[i]->comm == key->comm && member->epochs[i]->object == key->object &&
            member->epochs[i]->lock & RINGTRACE_LOCK_HELD)
            lock |= member->epochs[i]->lock;
    return lock & RINGTRACE_LOCK_HELD && (lock | key->number) & RINGTRACE_LOCK_EXCLUSIVE;
}

static bool is_absent(const struct rt_table *index, const struct rt_group_wait_key *key,
                      int32_t waiter, const struct ringtrace_present *member)
{
    int32_t rank = member->process->rank;
    struct ringtrace_epochs object = find(index, key, rank, RINGTRACE_NONE);
    struct ringtrace_epochs ours = find(index, key, waiter, rank);
    struct ringtrace_epochs theirs = find(index, key, rank, waiter);
    if (!object.comm)
        return false;
    switch (need_of(key->call, (uint32_t)key->number)) {
    case ENTRY:
        return is_behind(object.collectives, (uint32_t)key->number);
    case COMPLETION:
        return is_behind(theirs.completes, ours.posts);
    case POST:
        return ours.starts != ours.completes && is_behind(theirs.posts, ours.starts) &&
               (key->root < 0 || key->root == rank);
    default:
        return rank != waiter && holds_in_conflict(index, key, member);
    }
}

/* Then what it saved still holds. */
static bool has_stood_since_saving(const struct ringtrace_present *present)
{
    for (uint32_t i = 0; i < present->thread_count; i++) {
        const struct ringtrace_thread *thread = present->threads[i];
        if ((thread->call || thread->last_call) && thread->since_ns > present->epochs_ns)
            return false;
    }
    return true;
}

bool rt_epochs_find_absent(const struct rt_hang_waits *waits, const struct rt_location *location,
                           struct rt_group_wait *wait)
{
    static const char *const lacks[] = {[POST] = "not called MPI_Win_post",
                                        [COMPLETION] = "not called MPI_Win_complete",
                                        [UNLOCKING] = "not released the lock"};
    const struct rt_group_wait_key *key = &wait->key;
    enum need need = need_of(key->call, (uint32_t)key->number);
    wait->lack = lacks[need];
    /* A file's call may be busy with the disk, and a deferred lock may be this rank's by now. */
    bool certain = !(ringtrace_call_traits((uint16_t)key->call) & RINGTRACE_CALL_FILE) &&
                   (need != UNLOCKING || is_locking(key->call));
    size_t count = 0;
    int32_t *members = NULL;
    if (need == ENTRY || need == UNLOCKING)
        members = rt_keep(rt_groups_list(key->comm->groups, &count));
    else
        for (uint32_t i = 0; i < location->present->epoch_count; i++)
            RT_PUSH(members, count, location->present->epochs[i]->peer);
    RT_SORT(members, count, rt_rank_compare);
    for (size_t i = 0; i < count; i++) {
        const struct ringtrace_process *process =
            members[i] < 0 || (i && members[i] == members[i - 1])
                ? NULL
                : ringtrace_run_rank(waits->job->trace->run, members[i]);
        const struct ringtrace_present *member =
            process ? waits->job->presents.list[process->index] : NULL;
        if (!member || !is_absent(waits->epochs, key, location->rank, member))
            continue;
        bool stood = has_stood_since_saving(member);
        if (stood || member->epochs_ns >= location->thread->since_ns) {
            rt_ranks_append(&wait->absent, members[i]);
            certain &= stood;
        }
    }
    return certain;
}
