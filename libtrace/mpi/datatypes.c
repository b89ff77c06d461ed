#include "mpi/datatypes.h"

#include "common/table.h"
#include "mpi/details.h"
#include "mpi/lock.h"
#include "mpi/memos.h"

struct rt_type_slot rt_type_cache[1 << RT_TYPE_SLOT_BITS];

struct known {
    rt_type_key key;
    uint16_t detail;
};

/* All the live types that were used, so that two in one slot are not taken apart at every call. */
static struct rt_table known = {.key_size = sizeof(rt_type_key),
                                .entry_size = sizeof(struct known)};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct rt_type_slot *slot_of(rt_type_key key)
{
    return &rt_type_cache[rt_key_slot(key, 64 - RT_TYPE_SLOT_BITS)];
}

static void store(_Atomic uint64_t *word, rt_type_key key, uint64_t value)
{
    /* Relaxed: a program that hands a handle to another thread orders that itself. */
    if (value >> RT_TYPE_VALUE_BITS == 0 && key >> (64 - RT_TYPE_VALUE_BITS) == 0)
        atomic_store_explicit(word, key << RT_TYPE_VALUE_BITS | value, memory_order_relaxed);
}

static bool recall(rt_type_key key, uint16_t *detail)
{
    uint64_t cached = atomic_load_explicit(&slot_of(key)->detail, memory_order_relaxed);
    *detail = (uint16_t)cached;
    if (cached >> RT_TYPE_VALUE_BITS == key)
        return true;
    rt_mpi_lock(&lock);
    const struct known *entry = rt_table_find(&known, &key);
    *detail = entry ? entry->detail : 0;
    rt_mpi_unlock(&lock);
    return entry;
}

static uint16_t learn(MPI_Datatype type)
{
    RT_KEEP_ERRNO;
    struct rt_type_signature signature;
    rt_type_signature(type, &signature);
    uint16_t detail = rt_detail_of_signature(&signature);
    rt_mpi_lock(&lock);
    struct known *entry = rt_table_insert(&known, &(rt_type_key){RT_KEY_OF(type)});
    if (entry)
        entry->detail = detail;
    rt_mpi_unlock(&lock);
    return detail;
}

static bool is_predefined(MPI_Datatype type)
{
    for (size_t i = 0; i < RT_COMMON_TYPE_COUNT; i++)
        if (rt_mpi.common_types[i] == type)
            return true;
    return false;
}

/* A program's call outside that time must fail by itself, and not through ours. */
static bool mpi_is_running(void)
{
    int initialized = 0, finalized = 1;
    rt_mpi.Initialized(&initialized);
    rt_mpi.Finalized(&finalized);
    return initialized && !finalized;
}

struct rt_data rt_type_ask(MPI_Count count, MPI_Datatype type, bool accepted)
{
    rt_type_key key = RT_KEY_OF(type);
    if (count <= 0 || !key || type == rt_mpi.null_type)
        return (struct rt_data){0};
    uint16_t detail;
    bool seen = recall(key, &detail);
    MPI_Count size = 0;
    if (!(accepted || ((seen || is_predefined(type)) && mpi_is_running())) ||
        rt_mpi.Type_size_x(type, &size) != MPI_SUCCESS || size < 0)
        return (struct rt_data){0};
    detail = seen ? detail : learn(type);
    store(&slot_of(key)->size, key, (uint64_t)size);
    store(&slot_of(key)->detail, key, detail);
    return (struct rt_data){(uint64_t)count * (uint64_t)size, detail};
}

void rt_type_forget(rt_type_key key)
{
    store(&slot_of(key)->size, 0, 0);
    store(&slot_of(key)->detail, 0, 0);
    rt_memos_outdate();
    if (rt_busy)
        return;
    rt_mpi_lock(&lock);
    rt_table_remove(&known, &key);
    rt_mpi_unlock(&lock);
}

rt_type_key rt_type_forget_at(const MPI_Datatype *type)
{
    rt_type_key key = type ? RT_KEY_OF(*type) : 0;
    rt_type_forget(key);
    return key;
}
