/* Quick wrappers for the calls that end one request. */
#include "mpi/quick.h"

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

/* Whether the memo is of the call that `current` shows. It is then that of a request's end. */
RT_INLINE bool is_of_current(const struct rt_memo *memo, const struct rt_signature *current)
{
    return RT_LIKELY(rt_word_at(&memo->sig, 0) == rt_word_at(current, 0)) &&
           RT_LIKELY(rt_word_at(&memo->sig, 1) == rt_word_at(current, 1)) &&
           RT_LIKELY(rt_word_at(&memo->sig, 2) == rt_word_at(current, 2));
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
            rt_memo_name(rt_word_at(current, 0) + (rt_word_at(current, 2) << 8), current->site);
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
