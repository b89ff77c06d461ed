#include "mpi/registry.h"

#include "mpi/lock.h"
#include "mpi/memos.h"
#include "mpi/piles.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct entry {
    uint64_t key;
    struct rt_comm *comm;
};

#define EMPTY                                                                        \
    {                                                                                \
        .table = {.key_size = sizeof(uint64_t), .entry_size = sizeof(struct entry) } \
    }
struct rt_registry rt_comms = EMPTY, rt_windows = EMPTY, rt_files = EMPTY;
struct rt_comm rt_unknown_comm;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rt_comm *spares;

struct rt_comm *rt_comm_new(void)
{
    rt_mpi_lock(&lock);
    struct rt_comm *comm = spares;
    if (comm)
        spares = comm->next_spare;
    rt_mpi_unlock(&lock);
    if (!comm)
        comm = rt_allocate(1, sizeof *comm);
    if (comm)
        comm->holders = 1;
    return comm;
}

void rt_comm_hold(struct rt_comm *comm)
{
    comm->holders++;
}

void rt_comm_release(struct rt_comm *comm)
{
    if (--comm->holders > 0 || comm == &rt_unknown_comm)
        return;
    rt_group_close(&comm->peers);
    rt_group_close(&comm->local);
    free(comm->neighbors);
    /* The key is 0 already, and other threads may be reading it. */
    memset(&comm->number, 0, sizeof *comm - offsetof(struct rt_comm, number));
    rt_mpi_lock(&lock);
    comm->next_spare = spares;
    spares = comm;
    rt_mpi_unlock(&lock);
}

static void let_go(struct rt_comm *comm)
{
    rt_memos_outdate();
    rt_pile_shrink(comm->pile);
    rt_comm_release(comm);
}

bool rt_registry_add(struct rt_registry *registry, uint64_t key, struct rt_comm *comm)
{
    int saved_errno = errno;
    comm->pile = rt_pile_grow();
    rt_mpi_lock(&lock);
    struct entry *entry = rt_table_insert(&registry->table, &key);
    struct rt_comm *dropped = entry ? entry->comm : comm;
    if (dropped)
        dropped->key = 0;
    if (entry) {
        entry->comm = comm;
        comm->key = key;
    }
    rt_mpi_unlock(&lock);
    if (dropped)
        let_go(dropped);
    if (!entry)
        rt_caveat_memory();
    errno = saved_errno;
    return entry != NULL;
}

void rt_registry_remove(struct rt_registry *registry, struct rt_comm *comm)
{
    rt_mpi_lock(&lock);
    uint64_t key = atomic_exchange(&comm->key, 0);
    bool removed = key && rt_table_remove(&registry->table, &key);
    rt_mpi_unlock(&lock);
    if (removed)
        let_go(comm);
}

struct rt_comm *rt_registry_search(struct rt_registry *registry, uint64_t key)
{
    bool threaded = rt_mpi.threaded;
    if (threaded)
        rt_mpi_lock(&lock);
    const struct entry *entry = rt_table_find(&registry->table, &key);
    struct rt_comm *comm = entry ? entry->comm : &rt_unknown_comm;
    /* Publishes the entry; rt_registry_find acquires. */
    atomic_store_explicit(&registry->cache[rt_key_slot(key, 64 - RT_REGISTRY_SLOT_BITS)], comm,
                          memory_order_release);
    if (threaded)
        rt_mpi_unlock(&lock);
    return comm;
}
