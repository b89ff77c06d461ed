/* Sizes of datatypes, cached without locks. */
#ifndef RT_DATATYPES_H
#define RT_DATATYPES_H

#include "mpi/library.h"

#include <stdatomic.h>

#define RT_TYPE_SLOT_BITS 9
#define RT_TYPE_SIZE_BITS 16

typedef uint64_t rt_type_key;

#pragma GCC visibility push(hidden)

/* A key above a size, in one word so that threads never see half of one. Larger types are asked
 * for each time, which is little beside sending them. */
extern _Atomic uint64_t rt_type_cache[1 << RT_TYPE_SLOT_BITS];

uint64_t rt_type_ask_size(MPI_Datatype type);

/* Handles are reused: forget one before it is freed, and again after, as its callbacks ran. */
rt_type_key rt_type_forget_at(const MPI_Datatype *type);
void rt_type_forget(rt_type_key key);

#pragma GCC visibility pop

/* Only for arguments that MPI has accepted. With a count of 0, the type is not looked at. */
RT_INLINE uint64_t rt_type_bytes(MPI_Count count, MPI_Datatype type)
{
    rt_type_key key = RT_KEY_OF(type);
    uint64_t cached = atomic_load_explicit(&rt_type_cache[rt_key_slot(key, 64 - RT_TYPE_SLOT_BITS)],
                                           memory_order_relaxed);
    if (RT_LIKELY(cached >> RT_TYPE_SIZE_BITS == key))
        return (uint64_t)count * (uint16_t)cached;
    return count > 0 ? (uint64_t)count * rt_type_ask_size(type) : 0;
}

#endif
