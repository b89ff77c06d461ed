#include "mpi/comms.h"

#include "core/guest.h"
#include "core/recorder.h"
#include "mpi/lock.h"
#include "mpi/memos.h"
#include "mpi/world.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD_ID 1
#define SPAWN_ID 2 /* Of every spawn's intercommunicator: its members tell it from the others. */

/* Where only totals are kept, a program that makes communicators for ever must not make the trace
 * grow. So a parent gives numbers of their own to only so many children of the same members, and
 * half as many with each generation. The rest share one number and id for each set of members and
 * name. All members count alike, so they agree on which. */
#define OWN_NUMBERS 32
#define SHARED_NAMES_MAX 1024

/* At the level `trace`, a process can be left with totals alone at any moment, and others do not
 * know of it. So its communicators keep their ids, and only their numbers are shared. One that
 * makes no more than this many shares none. */
#define FEW_COMMS 256

/* Of each table, and of what the recorder keeps of the shared numbers' members. */
#define ENTRIES_MAX (1U << 16)
#define SHARED_BYTES_MAX ((size_t)8 << 20)
#define SHARED_BYTES_EACH 256

/* Tags that share a counter in a process with one thread in MPI are this far apart. */
#define TAG_COUNTERS 1024

struct entry {
    uint64_t key;
    uint64_t value;
};

#define EMPTY                                                            \
    {                                                                    \
        .key_size = sizeof(uint64_t), .entry_size = sizeof(struct entry) \
    }

static pthread_mutex_t tables_lock = PTHREAD_MUTEX_INITIALIZER;
static struct rt_table counters = EMPTY;
static struct rt_table shared_numbers =
    EMPTY; /* By shared_key; 0 for members that were met only once. */
static size_t shared_bytes;
static unsigned shared_names;
static pthread_mutex_t adoption_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint32_t last_number;
static int world_size;

static uint64_t mix(uint64_t seed, uint64_t value)
{
    return rt_hash(seed, &value, sizeof value);
}

static uint64_t hash_group(const struct rt_group *group)
{
    const int shape[] = {group->size, group->first, group->stride};
    return group->ranks ? rt_hash(1, group->ranks, group->size * sizeof *group->ranks)
                        : rt_hash(2, shape, sizeof shape);
}

/* The same on both sides of an intercommunicator. */
static uint64_t hash_members(const struct rt_comm *comm)
{
    return hash_group(&comm->peers) + hash_group(&comm->local);
}

/* What goes into ids: the same in every world, too. */
static uint64_t common_hash(const struct rt_comm *comm)
{
    return comm->mixed ? 0 : hash_members(comm);
}

typedef void definer(enum rt_definition_kind kind, uint64_t id, struct rt_bytes head,
                     struct rt_bytes rest);

static void define(const struct rt_comm *comm, uint64_t id, uint32_t number, uint32_t parent,
                   definer *append)
{
    const struct rt_group *local = comm->inter ? &comm->local : &comm->peers;
    struct rt_comm_definition head = {
        .id = id,
        .parent = parent,
        .own_rank = comm->rank,
        .local_ranges = rt_group_ranges(local, NULL),
        .remote_ranges = comm->inter ? rt_group_ranges(&comm->peers, NULL) : 0,
    };
    size_t count = head.local_ranges + head.remote_ranges;
    struct rt_rank_range *ranges = head.local_ranges ? rt_allocate(count, sizeof *ranges) : NULL;
    if (!ranges)
        return;
    rt_group_ranges(local, ranges);
    if (comm->inter)
        rt_group_ranges(&comm->peers, ranges + head.local_ranges);
    append(RT_DEFINE_COMM, number, (struct rt_bytes){&head, sizeof head},
           (struct rt_bytes){ranges, count * sizeof *ranges});
    for (size_t i = 0; i < count; i++) {
        if (ranges[i].first == RINGTRACE_OUTSIDE)
            RT_CAVEAT("worlds",
                      "The program is connected to processes of another MPI world, other "
                      "than through a spawn's communicator. That traffic is in no matrix.");
    }
    free(ranges);
}

/* Needs tables_lock. NULL without room. */
static struct entry *entry_of(struct rt_table *table, uint64_t key)
{
    if (table->count >= ENTRIES_MAX)
        return rt_table_find(table, &key);
    int saved_errno = errno;
    struct entry *entry = rt_table_insert(table, &key);
    if (!entry)
        rt_caveat_memory();
    errno = saved_errno;
    return entry;
}

/* How often this has been called with the key, this call included. A program that fills the table
 * seldom repeats a key, so 1 is the best answer for those that it has no room for. */
static uint64_t count_up(uint64_t key)
{
    rt_mpi_lock(&tables_lock);
    struct entry *entry = entry_of(&counters, key);
    uint64_t count = entry ? ++entry->value : 0;
    rt_mpi_unlock(&tables_lock);
    if (!count)
        RT_CAVEAT("comm-kinds",
                  "The program makes communicators in more than 65,536 different "
                  "ways. Later ones may be mistaken for each other, or listed twice.");
    return count ? count : 1;
}

static bool is_tracing(void)
{
    return rt_recorder_number(RT_SET_level) == RT_LEVEL_TRACE;
}

/* Decides whether a new communicator shares its number. All members must name the same parent. */
static void descend(struct rt_comm *comm, const struct rt_comm *parent)
{
    comm->depth = parent ? parent->depth + 1 : 1;
    if (is_tracing())
        return;
    uint64_t allowed = parent && parent->shared ? 0 : 2 * OWN_NUMBERS >> comm->depth;
    comm->shared =
        !allowed || count_up(mix(~hash_members(comm), parent ? parent->id : 0)) > allowed;
}

static uint64_t shared_key(const struct rt_comm *comm, const char *name)
{
    return mix(hash_members(comm), name ? rt_comm_text_tag(name) : 0);
}

static uint64_t shared_id(const struct rt_comm *comm, const char *name)
{
    return mix(common_hash(comm), name ? rt_comm_text_tag(name) : 0);
}

/* The program's own counters list a shared number only once a communicator has taken it. */
#define TAKEN (UINT64_C(1) << 32)

static void define_shared(const struct rt_comm *comm, const char *name, const struct entry *entry)
{
    definer *append = entry->value & TAKEN ? rt_define : rt_define_for_readers;
    uint32_t number = (uint32_t)entry->value;
    char text[MPI_MAX_OBJECT_NAME + sizeof RT_SHARED_COMM_NAME];
    snprintf(text, sizeof text, "%.*s%s" RT_SHARED_COMM_NAME, MPI_MAX_OBJECT_NAME - 1,
             name ? name : "", name ? " " : "");
    define(comm, shared_id(comm, name), number, 0, append);
    append(RT_DEFINE_NAME, (uint64_t)RINGTRACE_NAME_COMM << 32 | number,
           (struct rt_bytes){text, strlen(text)}, (struct rt_bytes){0});
}

static size_t listed_members(const struct rt_group *group)
{
    return group->ranks ? (size_t)group->size : 0;
}

/* The number that stands for all communicators of these members and name, or 0 if there is no room
 * for another. `name` is NULL for one that has none. `taken` is TAKEN or 0. */
static uint32_t find_shared_number(const struct rt_comm *comm, const char *name, uint64_t taken)
{
    uint64_t key = shared_key(comm, name);
    rt_mpi_lock(&tables_lock);
    bool room = shared_bytes < SHARED_BYTES_MAX && (!name || shared_names < SHARED_NAMES_MAX);
    struct entry *entry =
        room ? entry_of(&shared_numbers, key) : rt_table_find(&shared_numbers, &key);
    uint64_t before = entry ? entry->value : 0;
    if (entry && !before && room) {
        entry->value = ++last_number;
        shared_names += name != NULL;
        shared_bytes +=
            SHARED_BYTES_EACH + (listed_members(&comm->peers) + listed_members(&comm->local)) *
                                    sizeof(struct rt_rank_range);
    }
    uint32_t number = entry ? (uint32_t)entry->value : 0;
    if (number && (entry->value |= taken) != before)
        define_shared(comm, name, entry);
    rt_mpi_unlock(&tables_lock);
    return number;
}

static bool take_shared_number(struct rt_comm *comm, const char *name)
{
    uint32_t number = find_shared_number(comm, name, TAKEN);
    if (number)
        comm->number = number;
    if (!is_tracing() && (number || !name))
        comm->id = shared_id(comm, name);
    return number != 0;
}

/* Whether these members have been met before. */
static bool recurs(const struct rt_comm *comm)
{
    rt_mpi_lock(&tables_lock);
    size_t known = shared_numbers.count;
    bool found = entry_of(&shared_numbers, shared_key(comm, NULL)) && shared_numbers.count == known;
    rt_mpi_unlock(&tables_lock);
    return found;
}

static struct rt_comm *enrol(struct rt_comm *comm, const struct rt_comm *parent, MPI_Comm handle)
{
    bool one_of_many = is_tracing() && last_number >= FEW_COMMS && recurs(comm);
    if (one_of_many)
        comm->shared = !rt_recorder_keeps_events();
    if (!comm->shared || !take_shared_number(comm, NULL)) {
        uint32_t alias = one_of_many ? find_shared_number(comm, NULL, 0) : 0;
        comm->number = ++last_number;
        define(comm, comm->id, comm->number, parent ? parent->number : 0, rt_define);
        if (alias)
            rt_recorder_alias_comm(comm->number, alias);
    }
    return rt_registry_add(&rt_comms, RT_KEY_OF(handle), comm) ? comm : &rt_unknown_comm;
}

static bool leaves_world(const struct rt_group *group)
{
    for (int i = 0; i < group->size; i++)
        if (rt_group_member(group, i) >= world_size)
            return true;
    return false;
}

/* A new entry with its members and own rank, or NULL. Members of other worlds have the numbers that
 * they have in `parent`, which may be NULL. */
static struct rt_comm *describe(MPI_Comm handle, const struct rt_comm *parent)
{
    struct rt_known_group known[3] = {{.members = {world_size, 0, 1, NULL}}};
    int count = 1;
    if (handle == rt_mpi.null_comm || !rt_world_group(&known[0].handle))
        return NULL;
    if (parent && parent->mixed && parent->key) {
        MPI_Comm of_parent = (MPI_Comm)(uintptr_t)parent->key;
        known[count].members = parent->inter ? parent->local : parent->peers;
        rt_mpi.Comm_group(of_parent, &known[count++].handle);
        known[count].members = parent->peers;
        if (parent->inter)
            rt_mpi.Comm_remote_group(of_parent, &known[count++].handle);
    }
    struct rt_comm *comm = rt_comm_new();
    if (comm) {
        int inter = 0;
        MPI_Group group;
        rt_mpi.Comm_test_inter(handle, &inter);
        comm->inter = inter;
        rt_mpi.Comm_group(handle, &group);
        rt_mpi.Group_rank(group, &comm->rank);
        rt_group_translate(group, known, count, inter ? &comm->local : &comm->peers);
        rt_mpi.Group_free(&group);
        if (inter) {
            rt_mpi.Comm_remote_group(handle, &group);
            rt_group_translate(group, known, count, &comm->peers);
            rt_mpi.Group_free(&group);
        }
        comm->mixed = count > 1 && (leaves_world(&comm->peers) || leaves_world(&comm->local));
    }
    while (count--)
        rt_mpi.Group_free(&known[count].handle);
    return comm;
}

void rt_comms_start(int rank, int size)
{
    struct rt_comm *world = rt_comm_new();
    struct rt_comm *self = rt_comm_new();
    world_size = size;
    if (world) {
        world->peers = (struct rt_group){size, 0, 1, NULL};
        world->rank = rank;
        world->id = WORLD_ID;
        enrol(world, NULL, rt_mpi.world);
    }
    if (self) {
        self->peers = (struct rt_group){1, rank, 1, NULL};
        self->id = hash_members(self);
        enrol(self, NULL, rt_mpi.self);
    }
    rt_spawn_meet_parents();
}

void rt_comm_linked(const struct rt_comm *parent, MPI_Comm handle, int first)
{
    struct rt_comm *comm = describe(handle, parent);
    if (!comm)
        return;
    int size = comm->peers.size;
    rt_group_close(&comm->peers);
    comm->peers = (struct rt_group){size, first, 1, NULL};
    comm->mixed = true;
    comm->id = SPAWN_ID;
    descend(comm, NULL);
    enrol(comm, parent, handle);
}

uint64_t rt_comm_next_spawn(const struct rt_comm *comm)
{
    return mix(comm->id, count_up(mix(mix(SPAWN_ID, comm->id), hash_members(comm))));
}

void rt_comm_derived(const struct rt_comm *parent, uint64_t collective, MPI_Comm handle)
{
    struct rt_comm *comm = describe(handle, parent);
    if (!comm)
        return;
    comm->id = mix(mix(parent->id, collective), common_hash(comm));
    /* Parents of one id, from different spawns, can have children of the same members. */
    if (parent->mixed)
        comm->id = mix(comm->id, count_up(mix(SPAWN_ID, hash_members(comm))));
    descend(comm, parent);
    enrol(comm, parent, handle);
}

void rt_comm_duplicated(const struct rt_comm *parent, uint64_t collective, MPI_Comm handle)
{
    struct rt_comm *comm = handle == rt_mpi.null_comm ? NULL : rt_comm_new();
    if (!comm)
        return;
    comm->inter = parent->inter;
    comm->mixed = parent->mixed;
    comm->rank = parent->rank;
    rt_group_copy(&parent->peers, &comm->peers);
    rt_group_copy(&parent->local, &comm->local);
    comm->id = mix(parent->id, collective);
    descend(comm, parent);
    enrol(comm, parent, handle);
}

void rt_comm_with_streams(const struct rt_comm *parent, uint64_t collective, MPI_Comm handle)
{
    rt_mpi.threaded = true;
    RT_CAVEAT("streams", "The program uses MPICH's streams. Calls named MPIX_Stream_* or "
                         "MPIX_*_enqueue are not recorded, and their traffic is in no matrix.");
    rt_comm_duplicated(parent, collective, handle);
}

void rt_comm_of_threads(MPI_Comm handle)
{
    rt_mpi.threaded = true;
    RT_CAVEAT("threadcomm", "The program uses MPICH's thread communicators. Their traffic is in no "
                            "matrix.");
    struct rt_comm *comm = rt_comm_new();
    if (comm)
        rt_registry_add(&rt_comms, RT_KEY_OF(handle), comm);
}

struct rt_comm *rt_comm_formed(const struct rt_comm *parent, uint64_t tag, MPI_Comm handle)
{
    /* The two groups of an intercommunicator have different parents. */
    int inter = 0;
    if (parent && parent->mixed && handle != rt_mpi.null_comm)
        rt_mpi.Comm_test_inter(handle, &inter);
    struct rt_comm *comm = describe(handle, inter ? NULL : parent);
    if (!comm)
        return &rt_unknown_comm;
    descend(comm, comm->inter ? NULL : parent);
    uint64_t origin = comm->inter ? 0 : tag + mix(0, parent ? parent->id : 0);
    /* Only threads can form those of different origins in different orders. Without them a few
     * counters do for all, and memory does not grow with the tags and parents. */
    uint64_t counter = mix(hash_members(comm), origin % TAG_COUNTERS);
    if (rt_mpi.threaded)
        counter = mix(counter, origin);
    if (!comm->shared)
        comm->id = mix(mix(common_hash(comm), origin), count_up(counter));
    return enrol(comm, parent, handle);
}

uint64_t rt_comm_text_tag(const char *text)
{
    return rt_hash(0, text, strlen(text));
}

struct rt_comm *rt_comm_adopt(MPI_Comm handle)
{
    rt_mpi_lock(&adoption_lock);
    struct rt_comm *comm = rt_registry_find(&rt_comms, RT_KEY_OF(handle));
    if (comm == &rt_unknown_comm)
        comm = rt_comm_formed(NULL, 0, handle);
    rt_mpi_unlock(&adoption_lock);
    return comm;
}

void rt_comm_named(MPI_Comm handle, const char *name)
{
    if (!rt_recorder_ring() || rt_busy)
        return;
    /* One that MPI names for its own use must not be adopted: its end would go unseen. */
    struct rt_comm *comm =
        rt_inside ? rt_registry_find(&rt_comms, RT_KEY_OF(handle)) : rt_comm_adopt(handle);
    uint64_t hash = rt_comm_text_tag(name);
    if (!comm->number || comm->name_hash == hash)
        return;
    comm->name_hash = hash;
    if (!comm->shared)
        rt_define_name(RINGTRACE_NAME_COMM, comm->number, name);
    else if (take_shared_number(comm, name))
        rt_memos_outdate();
}
