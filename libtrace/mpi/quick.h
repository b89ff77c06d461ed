/* What the quick wrappers are made of. They take the usual case of the commonest calls, in half the
 * general ones' instructions.
 *
 * A call shows itself as its lane's `current`, so that hardly anything is kept in registers while
 * MPI runs. If its memo knows of a record like it, it appends only a repeat of that. What is
 * unusual beforehand goes to the general wrapper, and what turns out so afterwards to quick_ends.c.
 * Neither comes back. */
#ifndef RT_QUICK_H
#define RT_QUICK_H

#include "mpi/memos.h"
#include "mpi/quick_ends.h"
#include "mpi/wrapper.h"

/* Each entry point is compiled for one of these. */
enum way {
    TIMED,
    COUNTED,
    BOUND /* At any level, it looks behind a binding. C programs make no PMPI_ calls, so all do. */
};

#define ENTRY_POINT(symbol, by_pmpi, way, name, parameters, arguments) \
    RT_ENTRY_POINT(symbol, by_pmpi, quick_##name(RT_LIST arguments, entry, way), parameters)

#define QUICK(name, parameters, arguments)                                               \
    RT_GENERAL_BODY(name, parameters);                                                   \
    RT_INLINE int quick_##name(RT_LIST parameters, struct rt_entry entry, enum way way); \
    ENTRY_POINT(rt_timed_##name, false, TIMED, name, parameters, arguments)              \
    ENTRY_POINT(rt_counted_##name, false, COUNTED, name, parameters, arguments)          \
    ENTRY_POINT(rt_bound_##name, false, BOUND, name, parameters, arguments)              \
    ENTRY_POINT(rt_bound_P##name, true, BOUND, name, parameters, arguments)              \
    RT_INLINE int quick_##name(RT_LIST parameters, struct rt_entry entry, enum way way)

#define GENERAL(name, ...) rt_general_##name(__VA_ARGS__, entry)
#define APART static __attribute__((noinline))

struct guard {
    struct rt_producer *producer; /* NULL once the real call has returned. */
    struct rt_request *claimed;
    const MPI_Request *handle;
};

RT_INLINE void unwind(const struct guard *guard)
{
    if (guard->producer)
        rt_quick_end_thrown(guard->producer, guard->claimed, guard->handle);
}

/* Makes the real call, and declares its `result`. */
#define CALL_CLAIMING(claimed, handle, name, ...)                                            \
    int result;                                                                              \
    {                                                                                        \
        __attribute__((cleanup(unwind))) struct guard guard = {producer, claimed, handle};   \
        result = ((__typeof__(&rt_timed_##name))rt_mpi.next[2 * RT_##name + entry.by_pmpi])( \
            __VA_ARGS__);                                                                    \
        guard.producer = NULL;                                                               \
    }
#define CALL(...) CALL_CLAIMING(NULL, NULL, __VA_ARGS__)

RT_INLINE uint64_t now(const struct rt_producer *producer, enum way way)
{
    return way == TIMED || (way == BOUND && producer->timed) ? rt_clock_counter() : 0;
}

/* Before the real call. These fill in `current`, which counts only once it has a kind. */

RT_INLINE bool is_open(const struct rt_producer *producer)
{
    return RT_LIKELY(producer && producer->inside == RT_OUTSIDE_MPI && !producer->shared &&
                     !rt_busy);
}

RT_INLINE uint64_t site_of(struct rt_entry entry, enum way way)
{
    return way == BOUND ? rt_site_of(entry.site) : entry.site;
}

RT_INLINE bool is_member(const struct rt_comm *comm, int rank)
{
    return RT_LIKELY((unsigned)rank < (unsigned)comm->peers.size);
}

/* False, with nothing changed, unless the rank is a member's or a receive's wildcard. */
RT_INLINE bool address(struct rt_signature *sig, uint8_t kind, const struct rt_comm *comm, int rank,
                       int tag)
{
    if (is_member(comm, rank))
        sig->peer = rt_group_member(&comm->peers, rank);
    else if (kind == RINGTRACE_POST && rank == MPI_ANY_SOURCE)
        sig->peer = RINGTRACE_ANY;
    else
        return false;
    sig->tag = kind == RINGTRACE_POST ? rt_tag_of(tag) : tag;
    return true;
}

RT_INLINE bool measure(int count, MPI_Datatype type, struct rt_data *data)
{
    return RT_LIKELY(count >= 0 && rt_type_cached(count, type, data));
}

/* The first four bytes of a signature. */
RT_INLINE void set_kind(struct rt_record *record, uint8_t kind, uint8_t flags, uint16_t call)
{
    typedef uint32_t __attribute__((may_alias)) word;
    /* The kind makes the rest valid; outside readers copy twice and compare. */
    __atomic_store_n((word *)record, kind | (uint32_t)flags << 8 | (uint32_t)call << 16,
                     __ATOMIC_RELEASE);
}

RT_INLINE void begin(struct rt_producer *producer, enum way way, enum rt_call call, uint8_t kind,
                     uint64_t value)
{
    struct rt_record *current = &producer->lane->current;
    rt_producer_locate(producer, &current->sig);
    producer->inside = RT_INSIDE_ORDINARY;
    current->value = value;
    if (way != COUNTED)
        current->start_ticks = now(producer, way);
    set_kind(current, kind, call == RT_MPI_Sendrecv ? RT_HAS_VALUE : 0, call);
}

/* All of a record but its end and its value, as three vectors. */
struct copy {
    uint64_t __attribute__((vector_size(16), may_alias)) first, second, third;
};

/* After it */

RT_INLINE struct copy copy_of(const struct rt_record *record)
{
    const struct copy *from = (const struct copy *)record;
    return (struct copy){from->first, from->second, from->third};
}

RT_INLINE struct rt_record *fill(struct rt_record *record, struct copy copy, uint64_t end_ticks)
{
    struct copy *to = (struct copy *)record;
    to->first = copy.first;
    to->second = copy.second;
    to->third = copy.third;
    record->end_ticks = end_ticks;
    record->value = 0;
    return record;
}

/* Whether the call has succeeded, and its events can be appended at once. */
RT_INLINE bool may_append(const struct rt_producer *producer, int result, unsigned count)
{
    return RT_LIKELY(result == MPI_SUCCESS && producer->head + (count - 1) < producer->limit &&
                     !rt_producer_paused(producer));
}

/* Appends a repeat of the memo's origin, if the origin and the call's `count` events lie in one
 * segment. Returns it, or NULL. */
RT_INLINE struct rt_repeat *repeat(struct rt_producer *producer, enum way way,
                                   const struct rt_memo *memo, unsigned count, uint64_t end_ticks)
{
    uint64_t position = producer->head;
    uint64_t start_ticks = way == COUNTED ? 0 : producer->lane->current.start_ticks;
    if (RT_UNLIKELY((memo->origin ^ (position + count - 1)) > producer->segment_mask) ||
        RT_UNLIKELY((end_ticks - start_ticks) >> 32))
        return NULL;
    struct rt_repeat *head = &producer->repeats[position & producer->mask];
    head->word = start_ticks;
    head->duration_ticks = (uint32_t)(end_ticks - start_ticks);
    head->back = (uint32_t)(position - memo->origin);
    return head;
}

RT_INLINE int finish(struct rt_producer *producer, unsigned count)
{
    struct rt_lane *lane = producer->lane;
    /* Publishes the events; the drain and outside readers acquire. */
    atomic_store_explicit(&lane->head, producer->head += count, memory_order_release);
    lane->current.sig.kind = 0;
    producer->inside = RT_OUTSIDE_MPI;
    return MPI_SUCCESS;
}

RT_INLINE struct rt_arrival arrival_of(const MPI_Status *status)
{
    return (struct rt_arrival){status->MPI_SOURCE, status->MPI_TAG, rt_status_bytes(status)};
}

RT_INLINE bool arrived_as_before(const struct rt_memo *memo, const MPI_Status *status)
{
    return RT_LIKELY(status->MPI_SOURCE == memo->arrival.source) &&
           RT_LIKELY(status->MPI_TAG == memo->arrival.tag) &&
           RT_LIKELY(rt_status_bytes(status) == memo->arrival.bytes);
}

/* `comm` is NULL for the world. */
RT_INLINE void describe_arrival(struct rt_signature *sig, int32_t peer, const struct rt_comm *comm,
                                const MPI_Status *status)
{
    if (RT_UNLIKELY(peer == RINGTRACE_ANY))
        sig->peer = comm ? rt_group_member(&comm->peers, status->MPI_SOURCE) : status->MPI_SOURCE;
    sig->tag = status->MPI_TAG;
    sig->bytes = rt_status_bytes(status);
}

#endif
