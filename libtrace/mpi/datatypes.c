#include "mpi/datatypes.h"

_Atomic uint64_t rt_type_cache[1 << RT_TYPE_SLOT_BITS];

static void store(rt_type_key key, uint64_t word)
{
    /* Relaxed: a program that hands a handle to another thread orders that itself. */
    atomic_store_explicit(&rt_type_cache[rt_key_slot(key, 64 - RT_TYPE_SLOT_BITS)], word,
                          memory_order_relaxed);
}

uint64_t rt_type_ask_size(MPI_Datatype type)
{
    MPI_Count size = 0;
    if (type == rt_mpi.null_type || rt_mpi.Type_size_x(type, &size) != MPI_SUCCESS || size < 0)
        return 0;
    rt_type_key key = RT_KEY_OF(type);
    if (size >> RT_TYPE_SIZE_BITS == 0 && key >> (64 - RT_TYPE_SIZE_BITS) == 0)
        store(key, key << RT_TYPE_SIZE_BITS | (uint64_t)size);
    return (uint64_t)size;
}

void rt_type_forget(rt_type_key key)
{
    store(key, 0);
}

rt_type_key rt_type_forget_at(const MPI_Datatype *type)
{
    rt_type_key key = type ? RT_KEY_OF(*type) : 0;
    rt_type_forget(key);
    return key;
}
