/* Wrappers for the usual case of the commonest calls, in a third of the general ones' instructions.
 *
 * A call shows itself as its lane's `current`, so that hardly anything is kept in registers while
 * MPI runs. If its memo knows of a record like it, it appends only a repeat of that. What is
 * unusual beforehand goes to the general wrapper, and what turns out so afterwards to quick_ends.c.
 * Neither comes back. */
#include "mpi/memos.h"
#include "mpi/quick_ends.h"
#include "mpi/wrapper.h"

#include <string.h>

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

/* A quick wrapper for one message, whose parameters include `count`, `type`, `rank`, `tag` and
 * `comm`. Its body has the `producer` and the call's `memo`. A call that was not expected goes
 * through a function of its own, so that the expected ones need not save their arguments. */
#define MESSAGE(name, kind, parameters, arguments)                                               \
    RT_GENERAL_BODY(name, parameters);                                                           \
    RT_INLINE int run_##name(RT_LIST parameters, struct rt_entry entry, enum way way,            \
                             struct rt_producer *producer, struct rt_memo *memo);                \
    APART int unexpected_##name(RT_LIST parameters, uintptr_t site)                              \
    {                                                                                            \
        const struct rt_entry entry = {site, false};                                             \
        const struct message message = {RT_##name, kind, site, count, type, rank, tag, comm};    \
        struct rt_producer *producer = rt_this_producer;                                         \
        struct rt_memo *memo = is_open(producer) ? learn(producer, message) : NULL;              \
        return memo ? run_##name(RT_LIST arguments, entry, BOUND, producer, memo)                \
                    : GENERAL(name, RT_LIST arguments);                                          \
    }                                                                                            \
    QUICK(name, parameters, arguments)                                                           \
    {                                                                                            \
        struct rt_producer *producer = rt_this_producer;                                         \
        if (way == BOUND && !is_open(producer))                                                  \
            return GENERAL(name, RT_LIST arguments);                                             \
        const struct message message = {RT_##name, kind, site_of(entry, way), count, type, rank, \
                                        tag,       comm};                                        \
        struct rt_memo *memo = expected(producer, message);                                      \
        if (RT_LIKELY(memo) || (way == BOUND && (memo = learn(producer, message))))              \
            return run_##name(RT_LIST arguments, entry, way, producer, memo);                    \
        return way == BOUND ? GENERAL(name, RT_LIST arguments)                                   \
                            : unexpected_##name(RT_LIST arguments, entry.site);                  \
    }                                                                                            \
    RT_INLINE int run_##name(RT_LIST parameters, struct rt_entry entry, enum way way,            \
                             struct rt_producer *producer, struct rt_memo *memo)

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

/* For a call that receives or probes without a memo. NULL if it is not for the quick way. */
RT_INLINE struct rt_comm *address_current(const struct rt_producer *producer, MPI_Comm handle,
                                          int source, int tag)
{
    struct rt_comm *comm =
        is_open(producer) ? rt_registry_cached(&rt_comms, RT_KEY_OF(handle)) : NULL;
    if (RT_UNLIKELY(!comm) ||
        !address(&producer->lane->current.sig, RINGTRACE_POST, comm, source, tag))
        return NULL;
    producer->lane->current.sig.comm = comm->number;
    return comm;
}

RT_INLINE bool measure(int count, MPI_Datatype type, struct rt_data *data)
{
    return RT_LIKELY(count >= 0 && rt_type_cached(count, type, data));
}

struct message {
    enum rt_call call;
    uint8_t kind;
    uint64_t site;
    int count;
    MPI_Datatype type;
    int rank, tag;
    MPI_Comm comm;
};

/* False, with nothing changed, if the call is not for the quick way. */
RT_INLINE bool adjust(struct rt_memo *memo, struct message message)
{
    /* A wildcard's request must hold any communicator but the world. */
    if (RT_UNLIKELY(message.count < 0) ||
        (message.call == RT_MPI_Irecv && RT_UNLIKELY(message.rank == MPI_ANY_SOURCE) &&
         message.comm != rt_mpi.world) ||
        !address(&memo->sig, message.kind, memo->comm, message.rank, message.tag))
        return false;
    memo->sig.bytes = (uint64_t)message.count * memo->unit;
    memo->count = message.count;
    memo->rank = message.rank;
    memo->tag = message.tag;
    memo->origin = RT_NO_ORIGIN;
    return true;
}

RT_INLINE uint64_t place_of(const struct rt_producer *producer)
{
    return atomic_load_explicit(&producer->ring->place, memory_order_relaxed);
}

/* The memo that followed the last call before, if it serves this one. */
RT_INLINE struct rt_memo *expected(const struct rt_producer *producer, struct message message)
{
    /* A thread that shares a lane has no memos. */
    if (RT_UNLIKELY(!producer || !producer->memo || producer->inside != RT_OUTSIDE_MPI || rt_busy))
        return NULL;
    struct rt_memo *memo = producer->memo->follower;
    if (RT_UNLIKELY(memo->site != message.site) || RT_UNLIKELY(memo->type != message.type) ||
        RT_UNLIKELY(memo->handle != message.comm) ||
        RT_UNLIKELY(memo->place != place_of(producer)) ||
        RT_UNLIKELY(memo->stamp != rt_memo_stamp(producer, message.call)))
        return NULL;
    bool same = RT_LIKELY(memo->count == message.count) && RT_LIKELY(memo->rank == message.rank) &&
                RT_LIKELY(memo->tag == message.tag);
    return same || adjust(memo, message) ? memo : NULL;
}

/* Looks the facts up, and gives them a memo. NULL unless they are at hand. */
RT_INLINE struct rt_memo *learn(struct rt_producer *producer, struct message message)
{
    uint64_t stamp = rt_memo_stamp(producer, message.call), place = place_of(producer);
    struct rt_comm *comm = rt_registry_cached(&rt_comms, RT_KEY_OF(message.comm));
    struct rt_data unit;
    if (RT_UNLIKELY(!comm) || !measure(1, message.type, &unit) ||
        !(is_member(comm, message.rank) || message.rank == MPI_ANY_SOURCE))
        return NULL;
    uint64_t family = rt_memo_name(message.site + (place << 16) + (stamp << 48),
                                   RT_KEY_OF(message.type) + 3 * RT_KEY_OF(message.comm));
    uint64_t name = rt_memo_name(family + (uint32_t)message.count,
                                 (uint64_t)(uint32_t)message.tag << 32 | (uint32_t)message.rank);
    struct rt_memo *memo = rt_memo_choose(producer, name, family);
    if (RT_UNLIKELY(!memo))
        return NULL;
    memo->stamp = 0;
    memo->site = message.site;
    memo->place = place;
    memo->type = message.type;
    memo->handle = message.comm;
    memo->unit = (uint16_t)unit.bytes;
    memo->comm = comm;
    memo->sig = (struct rt_signature){.call = message.call,
                                      .region = rt_place_region(place),
                                      .site = rt_site_with_detail(message.site, unit.detail),
                                      .scope = producer->scope,
                                      .phase = rt_place_phase(place),
                                      .comm = comm->number};
    memo->origin = RT_NO_ORIGIN;
    if (!adjust(memo, message))
        return NULL;
    memo->stamp = stamp;
    return memo;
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

RT_INLINE void begin_as(struct rt_producer *producer, enum way way, struct rt_memo *memo,
                        uint8_t kind)
{
    struct rt_record *current = &producer->lane->current;
    producer->inside = RT_INSIDE_ORDINARY;
    producer->memo = memo;
    ((struct copy *)current)->first = ((const struct copy *)memo)->first;
    ((struct copy *)current)->second = ((const struct copy *)memo)->second;
    current->sig.bytes = memo->sig.bytes;
    current->value = 0;
    if (way != COUNTED)
        current->start_ticks = now(producer, way);
    /* As in set_kind. */
    __atomic_store_n(&current->sig.kind, kind, __ATOMIC_RELEASE);
}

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

/* Copies `current` to the head of the lane, as the origin of later repeats. */
RT_INLINE struct rt_record *originate(struct rt_producer *producer, struct rt_memo *memo,
                                      uint64_t end_ticks)
{
    memo->origin = producer->head;
    return fill(rt_producer_record(producer, producer->head), copy_of(&producer->lane->current),
                end_ticks);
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

RT_INLINE void add_request(const struct rt_producer *producer, struct rt_shard *shard,
                           const MPI_Request *handle)
{
    struct rt_request *request = rt_shard_add(shard, RT_KEY_OF(*handle), handle);
    if (RT_LIKELY(request)) {
        request->id = producer->id_base | producer->head;
        request->origin = producer->id_base | producer->memo->origin;
        fill(request->began, copy_of(&producer->lane->current), 0)->sig.flags = RINGTRACE_REQUEST;
    }
}

APART int finish_start_slowly(struct rt_producer *producer, const MPI_Request *handle)
{
    struct rt_shard *shard = rt_shard_lock_own(producer);
    add_request(producer, shard, handle);
    rt_shard_unlock(shard);
    return finish(producer, 1);
}

RT_INLINE int finish_start(struct rt_producer *producer, const MPI_Request *handle)
{
    if (RT_UNLIKELY(rt_mpi.threaded || !rt_shard_is_ready_for(rt_shards, RT_KEY_OF(*handle))))
        return finish_start_slowly(producer, handle);
    add_request(producer, rt_shards, handle);
    return finish(producer, 1);
}

APART int write_start(struct rt_producer *producer, const MPI_Request *handle, uint64_t end_ticks)
{
    struct rt_record *record = originate(producer, producer->memo, end_ticks);
    record->sig.flags = RINGTRACE_REQUEST;
    if (record->sig.kind == RINGTRACE_POST)
        record->sig.bytes = 0;
    return finish_start(producer, handle);
}

RT_INLINE int end_start(struct rt_producer *producer, enum way way, int result, MPI_Request *handle)
{
    if (!may_append(producer, result, 1))
        return rt_quick_end_alone(producer, result, handle);
    uint64_t end_ticks = now(producer, way);
    return RT_LIKELY(repeat(producer, way, producer->memo, 1, end_ticks))
               ? finish_start(producer, handle)
               : write_start(producer, handle, end_ticks);
}

APART int write_send(struct rt_producer *producer, uint64_t end_ticks)
{
    originate(producer, producer->memo, end_ticks);
    return finish(producer, 1);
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

MESSAGE(MPI_Send, RINGTRACE_SEND,
        (const void *buf, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm),
        (buf, count, type, rank, tag, comm))
{
    begin_as(producer, way, memo, RINGTRACE_SEND);
    CALL(MPI_Send, buf, count, type, rank, tag, comm)
    if (!may_append(producer, result, 1))
        return rt_quick_end_alone(producer, result, NULL);
    uint64_t end_ticks = now(producer, way);
    return RT_LIKELY(repeat(producer, way, producer->memo, 1, end_ticks))
               ? finish(producer, 1)
               : write_send(producer, end_ticks);
}

MESSAGE(MPI_Isend, RINGTRACE_SEND,
        (const void *buf, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
         MPI_Request *request),
        (buf, count, type, rank, tag, comm, request))
{
    begin_as(producer, way, memo, RINGTRACE_SEND);
    CALL(MPI_Isend, buf, count, type, rank, tag, comm, request)
    return end_start(producer, way, result, request);
}

MESSAGE(MPI_Irecv, RINGTRACE_POST,
        (void *buf, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
         MPI_Request *request),
        (buf, count, type, rank, tag, comm, request))
{
    begin_as(producer, way, memo, RINGTRACE_POST);
    CALL(MPI_Irecv, buf, count, type, rank, tag, comm, request)
    return end_start(producer, way, result, request);
}

MESSAGE(MPI_Recv, RINGTRACE_POST,
        (void *buf, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
         MPI_Status *status),
        (buf, count, type, rank, tag, comm, status))
{
    RT_OWN_STATUS(status);
    begin_as(producer, way, memo, RINGTRACE_POST);
    CALL(MPI_Recv, buf, count, type, rank, tag, comm, status)
    if (!may_append(producer, result, 1))
        return rt_quick_end_receive(producer, result, memo->comm, status, NULL);
    uint64_t end_ticks = now(producer, way);
    if (RT_UNLIKELY(!arrived_as_before(memo, status) ||
                    !repeat(producer, way, memo, 1, end_ticks))) {
        struct rt_record *record = originate(producer, memo, end_ticks);
        record->sig.kind = RINGTRACE_RECV;
        describe_arrival(&record->sig, memo->sig.peer, memo->comm, status);
        memo->arrival = arrival_of(status);
    }
    return finish(producer, 1);
}

QUICK(MPI_Sendrecv,
      (const void *sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag,
       void *recvbuf, int recvcount, MPI_Datatype recvtype, int source, int recvtag, MPI_Comm comm,
       MPI_Status *status),
      (sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount, recvtype, source, recvtag,
       comm, status))
{
    struct rt_producer *producer = rt_this_producer;
    struct rt_comm *known = address_current(producer, comm, source, recvtag);
    struct rt_data send, receive;
    if (!known || !is_member(known, dest) || !measure(sendcount, sendtype, &send) ||
        !measure(recvcount, recvtype, &receive))
        return GENERAL(MPI_Sendrecv, sendbuf, sendcount, sendtype, dest, sendtag, recvbuf,
                       recvcount, recvtype, source, recvtag, comm, status);
    RT_OWN_STATUS(status);
    producer->lane->current.sig.site = rt_site_with_detail(site_of(entry, way), receive.detail);
    producer->lane->current.sig.bytes = receive.bytes;
    int32_t peer = rt_group_member(&known->peers, dest);
    begin(producer, way, RT_MPI_Sendrecv, RINGTRACE_POST,
          (uint64_t)(uint32_t)sendtag << 32 | (uint32_t)peer);
    CALL(MPI_Sendrecv, sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount, recvtype,
         source, recvtag, comm, status)
    if (!may_append(producer, result, 2))
        return rt_quick_end_receive(producer, result, known, status, &send);

    uint64_t end_ticks = now(producer, way);
    uint64_t position = producer->head;
    struct rt_lane *lane = producer->lane;
    struct copy copy = copy_of(&lane->current);
    struct rt_record *record = fill(rt_producer_record(producer, position), copy, end_ticks);
    set_kind(record, RINGTRACE_SEND, 0, RT_MPI_Sendrecv);
    record->sig.site = rt_site_with_detail(lane->current.sig.site, send.detail);
    record->sig.peer = peer;
    record->sig.tag = sendtag;
    record->sig.bytes = send.bytes;
    record = fill(rt_producer_record(producer, position + 1), copy, end_ticks);
    set_kind(record, RINGTRACE_RECV, RINGTRACE_PART, RT_MPI_Sendrecv);
    describe_arrival(&record->sig, lane->current.sig.peer, known, status);
    return finish(producer, 2);
}

QUICK(MPI_Iprobe, (int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status),
      (source, tag, comm, flag, status))
{
    struct rt_producer *producer = rt_this_producer;
    struct rt_comm *known = address_current(producer, comm, source, tag);
    if (!known)
        return GENERAL(MPI_Iprobe, source, tag, comm, flag, status);
    RT_OWN_STATUS(status);
    producer->lane->current.sig.site = site_of(entry, way);
    producer->lane->current.sig.bytes = 0;
    begin(producer, way, RT_MPI_Iprobe, RINGTRACE_POST, 0);
    CALL(MPI_Iprobe, source, tag, comm, flag, status)
    return rt_quick_end_probe(producer, result, known, flag, status);
}

APART struct rt_request *claim_slowly(const struct rt_producer *producer, enum rt_call call,
                                      const MPI_Request *handle)
{
    return rt_claim_take(producer, call, handle).request;
}

APART void drop_slowly(struct rt_request *request)
{
    struct rt_shard *home = rt_shard_lock(request->home);
    rt_requests_drop_plain(request);
    rt_shard_unlock(home);
}

/* Returns the request that it has claimed, or NULL. */
RT_INLINE struct rt_request *begin_completion(struct rt_producer *producer, struct rt_entry entry,
                                              enum way way, enum rt_call call,
                                              const MPI_Request *handle)
{
    uint64_t site = site_of(entry, way);
    struct rt_signature *sig = &producer->lane->current.sig;
    sig->site = site;
    sig->comm = 0;
    sig->peer = sig->tag = RINGTRACE_NONE;
    sig->bytes = 0;
    struct rt_request *claimed = RT_LIKELY(!rt_mpi.threaded && handle)
                                     ? rt_shard_claim_first(rt_shards, RT_KEY_OF(*handle))
                                     : NULL;
    claimed = RT_LIKELY(claimed) ? rt_request_await(producer, call, claimed)
                                 : claim_slowly(producer, call, handle);
    begin(producer, way, call, RINGTRACE_CALL, 0);
    return claimed;
}

RT_INLINE uint64_t word_of(const struct rt_signature *sig, size_t index)
{
    uint64_t word;
    memcpy(&word, (const char *)sig + index * sizeof word, sizeof word);
    return word;
}

/* Whether the memo is of the call that `current` shows. It is then that of a request's end. */
RT_INLINE bool is_of_current(const struct rt_memo *memo, const struct rt_signature *current)
{
    return RT_LIKELY(word_of(&memo->sig, 0) == word_of(current, 0)) &&
           RT_LIKELY(word_of(&memo->sig, 1) == word_of(current, 1)) &&
           RT_LIKELY(word_of(&memo->sig, 2) == word_of(current, 2));
}

RT_INLINE int finish_completion(struct rt_producer *producer, struct rt_request *request)
{
    if (RT_UNLIKELY(rt_mpi.threaded))
        drop_slowly(request);
    else
        rt_requests_drop_plain(request);
    return finish(producer, 2);
}

/* Makes the records just written at the head the origin of a memo. */
RT_INLINE void remember_completion(struct rt_producer *producer, const struct rt_request *request,
                                   const MPI_Status *status)
{
    const struct rt_signature *current = &producer->lane->current.sig;
    struct rt_memo *memo = producer->memo->follower;
    if (!is_of_current(memo, current)) {
        uint64_t family =
            rt_memo_name(word_of(current, 0) + (word_of(current, 2) << 8), current->site);
        memo = rt_memo_choose(producer, rt_memo_name(family, request->origin), family);
        memo->sig = *current;
        memo->stamp = 0;
    }
    memo->origin = producer->head;
    memo->began = request->origin;
    memo->receives = request->began->sig.kind == RINGTRACE_POST;
    if (memo->receives)
        memo->arrival = arrival_of(status);
    producer->memo = memo;
}

APART int write_completion(struct rt_producer *producer, struct rt_request *request,
                           const MPI_Status *status, uint64_t end_ticks)
{
    const struct rt_signature *began = &request->began->sig;
    struct copy copy = copy_of(&producer->lane->current);
    fill(rt_producer_record(producer, producer->head), copy, end_ticks);

    struct rt_record *end = fill(rt_producer_record(producer, producer->head + 1), copy, end_ticks);
    end->value = request->id;
    end->sig.site = began->site;
    end->sig.comm = began->comm;
    end->sig.peer = began->peer;
    end->sig.tag = began->tag;
    if (began->kind == RINGTRACE_POST) {
        set_kind(end, RINGTRACE_RECV, RINGTRACE_PART | RT_HAS_VALUE, began->call);
        describe_arrival(&end->sig, began->peer, NULL, status);
    } else {
        set_kind(end, RINGTRACE_DONE, RINGTRACE_PART | RT_HAS_VALUE, began->call);
    }
    if (request->origin && producer->memo)
        remember_completion(producer, request, status);
    return finish_completion(producer, request);
}

/* NULL unless the call ends its request as one did before. That request was then a quick call's,
 * and so a plain message's. */
RT_INLINE struct rt_memo *expected_completion(const struct rt_producer *producer,
                                              const struct rt_request *request,
                                              const MPI_Status *status)
{
    if (RT_UNLIKELY(!producer->memo))
        return NULL;
    struct rt_memo *memo = producer->memo->follower;
    return is_of_current(memo, &producer->lane->current.sig) &&
                   RT_LIKELY(memo->began == request->origin) &&
                   (!memo->receives || arrived_as_before(memo, status))
               ? memo
               : NULL;
}

RT_INLINE int end_completion(struct rt_producer *producer, enum way way, int result,
                             struct rt_claim claim, const int *flag, const MPI_Status *status)
{
    struct rt_request *request = claim.request;
    if (!may_append(producer, result, 2) || RT_UNLIKELY(!request) ||
        RT_UNLIKELY(*claim.handle != rt_mpi.null_request))
        return rt_quick_end_completion(producer, result, claim, flag, status);
    struct rt_memo *memo = expected_completion(producer, request, status);
    if ((RT_UNLIKELY(!memo) &&
         (request->has_extras || !rt_kind_has(request->began->sig.kind, RT_MESSAGE_SIDE))) ||
        RT_UNLIKELY(rt_status_cancelled(status)))
        return rt_quick_end_completion(producer, result, claim, flag, status);
    uint64_t end_ticks = now(producer, way);
    struct rt_repeat *head = RT_LIKELY(memo) ? repeat(producer, way, memo, 2, end_ticks) : NULL;
    if (RT_UNLIKELY(!head))
        return write_completion(producer, request, status, end_ticks);
    head[1] = (struct rt_repeat){request->id, 0, head->back};
    producer->memo = memo;
    return finish_completion(producer, request);
}

QUICK(MPI_Wait, (MPI_Request * request, MPI_Status *status), (request, status))
{
    struct rt_producer *producer = rt_this_producer;
    if (!is_open(producer))
        return GENERAL(MPI_Wait, request, status);
    RT_OWN_STATUS(status);
    struct rt_request *claimed = begin_completion(producer, entry, way, RT_MPI_Wait, request);
    CALL_CLAIMING(claimed, request, MPI_Wait, request, status)
    return end_completion(producer, way, result, (struct rt_claim){claimed, request}, NULL, status);
}

QUICK(MPI_Test, (MPI_Request * request, int *flag, MPI_Status *status), (request, flag, status))
{
    struct rt_producer *producer = rt_this_producer;
    if (!is_open(producer))
        return GENERAL(MPI_Test, request, flag, status);
    RT_OWN_STATUS(status);
    struct rt_request *claimed = begin_completion(producer, entry, way, RT_MPI_Test, request);
    CALL_CLAIMING(claimed, request, MPI_Test, request, flag, status)
    return end_completion(producer, way, result, (struct rt_claim){claimed, request}, flag, status);
}
