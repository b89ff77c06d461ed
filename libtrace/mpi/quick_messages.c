/* Quick wrappers for the calls that send, receive or probe. */
#include "mpi/quick.h"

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
    memo->sig.site = rt_site_with_detail(message.site, message.count ? memo->detail : 0);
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
    /* A call to MPI_PROC_NULL must not push another's memo out. */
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
    memo->detail = unit.detail;
    memo->comm = comm;
    memo->sig = (struct rt_signature){.call = message.call,
                                      .region = rt_place_region(place),
                                      .scope = producer->scope,
                                      .phase = rt_place_phase(place),
                                      .comm = comm->number};
    if (!adjust(memo, message))
        return NULL;
    memo->stamp = stamp;
    return memo;
}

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

/* Copies `current` to the head of the lane, as the origin of later repeats. */
RT_INLINE struct rt_record *originate(struct rt_producer *producer, struct rt_memo *memo,
                                      uint64_t end_ticks)
{
    memo->origin = producer->head;
    return fill(rt_producer_record(producer, producer->head), copy_of(&producer->lane->current),
                end_ticks);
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
