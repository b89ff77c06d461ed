/* Sizes and details of datatypes, cached without locks. */
#ifndef RT_DATATYPES_H
#define RT_DATATYPES_H

#include "mpi/library.h"

#include <stdatomic.h>

#define RT_TYPE_SLOT_BITS 9
#define RT_TYPE_VALUE_BITS 16

typedef uint64_t rt_type_key;

/* Each is a key above a value, in one word so that threads never see half of one. The size of a
 * larger type is asked for each time, which is little beside sending it. */
struct rt_type_slot {
    _Atomic uint64_t size;
    _Atomic uint64_t detail;
};

/* Some number of elements of a datatype. */
struct rt_data {
    uint64_t bytes;
    uint16_t detail;
};

#pragma GCC visibility push(hidden)

extern struct rt_type_slot rt_type_cache[1 << RT_TYPE_SLOT_BITS];

struct rt_data rt_type_ask(MPI_Count count, MPI_Datatype type, bool accepted);

/* Handles are reused: forget one before it is freed, and again after, as its callbacks ran. */
rt_type_key rt_type_forget_at(const MPI_Datatype *type);
void rt_type_forget(rt_type_key key);

#pragma GCC visibility pop

RT_INLINE bool rt_type_cached(MPI_Count count, MPI_Datatype type, struct rt_data *data)
{
    rt_type_key key = RT_KEY_OF(type);
    struct rt_type_slot *slot = &rt_type_cache[rt_key_slot(key, 64 - RT_TYPE_SLOT_BITS)];
    uint64_t mark = key << RT_TYPE_VALUE_BITS;
    uint64_t size = atomic_load_explicit(&slot->size, memory_order_relaxed) ^ mark;
    uint64_t detail = atomic_load_explicit(&slot->detail, memory_order_relaxed) ^ mark;
    *data = (struct rt_data){(uint64_t)count * size, count ? (uint16_t)detail : 0};
    return (size | detail) <= UINT16_MAX;
}

/* Unless MPI has `accepted` the arguments, all is 0 for a type that is not known to be valid. With
 * a count of 0 the type need not be valid, so all is 0 then too, whether it is cached or not. */
RT_INLINE struct rt_data rt_type_data(MPI_Count count, MPI_Datatype type, bool accepted)
{
    struct rt_data data;
    return RT_LIKELY(rt_type_cached(count, type, &data)) ? data
                                                         : rt_type_ask(count, type, accepted);
}

RT_INLINE uint64_t rt_type_bytes(MPI_Count count, MPI_Datatype type)
{
    return rt_type_data(count, type, true).bytes;
}

#endif
