/* The hooks of calls that start, complete or free requests, or receive matched messages. */
#ifndef RT_COMPLETION_H
#define RT_COMPLETION_H

#include "mpi/operation.h"

enum rt_outcome {
    RT_COMPLETED,
    RT_FAILED,
    RT_FREED
};

RT_INLINE void rt_describe_receive(const struct rt_request *request, const MPI_Status *status,
                                   struct rt_event *end)
{
    end->kind = RINGTRACE_RECV;
    if (RT_UNLIKELY(request->ignores_status)) {
        end->bytes = request->known_bytes;
        return;
    }
    if (end->peer == RINGTRACE_ANY)
        end->peer = request->comm ? rt_group_member(&request->comm->peers, status->MPI_SOURCE)
                                  : status->MPI_SOURCE;
    end->tag = status->MPI_TAG;
    end->bytes = rt_status_bytes(status);
}

/* Repeats the send's signature, so that the totals of its own region lose it. */
RT_INLINE void rt_take_back(struct rt_frame *call, const struct rt_signature *send,
                            struct rt_event end)
{
    struct rt_record record = {*send, call->start_ticks, call->end_ticks, end.value};
    record.sig.kind = end.kind;
    record.sig.flags = call->flags | end.flags;
    rt_call_append(call, &record);
}

/* Emits the end of a claimed request, if it is active. `status` is read only if it completed. */
RT_INLINE void rt_request_end(struct rt_request *request, struct rt_frame *call,
                              enum rt_outcome outcome, const MPI_Status *status)
{
    struct rt_signature *began = &request->began->sig;
    if (RT_UNLIKELY(!began->kind))
        return;
    rt_call_head(call);
    struct rt_event end = {RINGTRACE_DONE, RT_HAS_VALUE, began->peer, began->tag, 0, request->id};
    bool is_message = began->kind == RINGTRACE_POST || began->kind == RINGTRACE_SEND;
    if (outcome == RT_FREED)
        end.kind = RINGTRACE_RELEASED;
    else if (is_message && RT_UNLIKELY(outcome == RT_FAILED ||
                                       (!request->ignores_status && rt_status_cancelled(status))))
        /* A send that was never recorded has nothing to take back. */
        end.kind = began->kind == RINGTRACE_POST ? RINGTRACE_ABANDONED
                   : request->id                 ? RINGTRACE_SEND_CANCELLED
                                                 : RINGTRACE_DONE;
    else if (began->kind == RINGTRACE_POST)
        rt_describe_receive(request, status, &end);

    if (RT_UNLIKELY(end.kind == RINGTRACE_SEND_CANCELLED)) {
        rt_take_back(call, began, end);
    } else {
        struct rt_record record;
        rt_call_fill_as(call, (struct rt_origin){began->call, began->comm, began->site}, end,
                        &record);
        rt_call_append(call, &record);
    }
    began->kind = 0;
    request->origin = 0;
}

/* Has the end of a claimed request, which may be NULL, tell why it failed. `status` may be NULL. */
__attribute__((visibility("hidden"))) void
rt_request_note_failure(struct rt_request *request, int error_class, const MPI_Status *status);

/* Tells outsiders which thread waits for a claimed request, which may be NULL. */
RT_INLINE struct rt_request *rt_request_await(const struct rt_producer *producer, uint16_t call,
                                              struct rt_request *request)
{
    if (request)
        request->began->end_ticks = (uint64_t)call << 16 | (1U + producer->lane_number);
    return request;
}

/* Gives up a claim, by what MPI has left in the program's variable. Needs its home's lock. */
RT_INLINE void rt_request_settle(struct rt_request *request, MPI_Request handle)
{
    if (handle == rt_mpi.null_request) {
        rt_requests_drop(request);
    } else {
        request->key = RT_KEY_OF(handle);
        rt_requests_put_back(request);
    }
}

/* One request */

struct rt_claim {
    struct rt_request *request; /* NULL if it is not tracked. */
    const MPI_Request *handle;
};

#define RT_CLAIM(name, call, handle) \
    __attribute__((cleanup(rt_claim_close))) struct rt_claim name = rt_claim_open(call, handle)

RT_INLINE struct rt_claim rt_claim_take(const struct rt_producer *producer, uint16_t call,
                                        const MPI_Request *handle)
{
    struct rt_claim claim = {NULL, handle};
    if (RT_LIKELY(handle && *handle != rt_mpi.null_request))
        claim.request = rt_request_await(producer, call,
                                         rt_requests_claim(producer, RT_KEY_OF(*handle), handle));
    return claim;
}

RT_INLINE struct rt_claim rt_claim_open(struct rt_frame *call, const MPI_Request *handle)
{
    struct rt_claim claim = rt_claim_take(call->producer, call->call, handle);
    rt_call_begin(call);
    return claim;
}

RT_INLINE void rt_claim_close(struct rt_claim *claim)
{
    if (!claim->request)
        return;
    struct rt_shard *home = rt_shard_lock(claim->request->home);
    rt_request_settle(claim->request, *claim->handle);
    rt_shard_unlock(home);
}

/* Here and below, `flag` is NULL for a call that waits. */
RT_INLINE void rt_complete_one(const struct rt_claim *claim, struct rt_frame *call, const int *flag,
                               const MPI_Status *status)
{
    struct rt_request *request = claim->request;
    if (RT_UNLIKELY(call->flags & RINGTRACE_FAILED)) {
        if (request && (*claim->handle == rt_mpi.null_request || (request->persistent && !flag))) {
            rt_request_note_failure(request, call->error_class, status);
            rt_request_end(request, call, RT_FAILED, NULL);
        }
    } else if (flag && !*flag) {
        rt_call_polled(call, false);
    } else if (request) {
        rt_request_end(request, call, RT_COMPLETED, status);
    }
}

/* Arrays of requests */

#define RT_CLAIMS_ON_STACK 64

struct rt_claims {
    struct rt_frame *call;
    const MPI_Request *handles;
    int count; /* 0 if the arguments are invalid. */
    struct rt_request **requests;
    MPI_Status *statuses;
    struct rt_request *few_requests[RT_CLAIMS_ON_STACK];
    MPI_Status few_statuses[RT_CLAIMS_ON_STACK];
};

#define RT_CLAIMS(name, call, count, handles)                        \
    __attribute__((cleanup(rt_claims_close))) struct rt_claims name; \
    rt_claims_open(&name, call, count, handles)

/* A matched message. */
struct rt_message_claim {
    struct rt_request *request;
    struct rt_frame *call;
    const MPI_Message *handle;
};

#define RT_MESSAGE_CLAIM(name, call, handle)                                  \
    __attribute__((cleanup(rt_message_close))) struct rt_message_claim name = \
        rt_message_open(call, handle)

#pragma GCC visibility push(hidden)

void rt_claims_open(struct rt_claims *claims, struct rt_frame *call, int count,
                    const MPI_Request *handles);
void rt_claims_close(struct rt_claims *claims);

/* The program's statuses, or room for `count` if it ignores them. */
MPI_Status *rt_claims_statuses(struct rt_claims *claims, MPI_Status *given, int count);

void rt_complete_all(struct rt_claims *claims, int result, const int *flag,
                     const MPI_Status *statuses);
void rt_complete_any(struct rt_claims *claims, int result, const int *flag, const int *index,
                     const MPI_Status *status);
void rt_complete_some(struct rt_claims *claims, int result, const int *outcount, const int *indices,
                      const MPI_Status *statuses);
void rt_claims_started(struct rt_claims *claims);
void rt_claims_freed(struct rt_claims *claims);

struct rt_message_claim rt_message_open(struct rt_frame *call, const MPI_Message *handle);
void rt_message_close(struct rt_message_claim *claim);
void rt_message_received(struct rt_message_claim *claim, MPI_Count count, MPI_Datatype type,
                         const MPI_Status *status);
void rt_message_posted(struct rt_message_claim *claim, MPI_Count count, MPI_Datatype type);

#pragma GCC visibility pop

#endif
