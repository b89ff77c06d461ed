#include "mpi/completion.h"

#include <stdlib.h>

void rt_claims_open(struct rt_claims *claims, struct rt_frame *call, int count,
                    const MPI_Request *handles)
{
    claims->call = call;
    claims->handles = handles;
    claims->statuses = NULL;
    claims->requests = claims->few_requests;
    if (handles && count > RT_CLAIMS_ON_STACK)
        claims->requests = rt_allocate(count, sizeof *claims->requests);
    claims->count = handles && claims->requests && count > 0 ? count : 0;
    struct rt_shard *own = rt_shard_lock_own(call->producer);
    for (int i = 0; i < claims->count; i++) {
        claims->requests[i] =
            handles[i] == rt_mpi.null_request
                ? NULL
                : rt_request_await(call->producer, call->call,
                                   rt_shard_claim(own, RT_KEY_OF(handles[i]), &handles[i]));
    }
    rt_shard_unlock(own);
    for (int i = 0; rt_mpi.threaded && i < claims->count; i++) {
        if (!claims->requests[i] && handles[i] != rt_mpi.null_request)
            claims->requests[i] =
                rt_request_await(call->producer, call->call,
                                 rt_requests_claim_anywhere(RT_KEY_OF(handles[i]), &handles[i]));
    }
    rt_call_begin(call);
}

void rt_claims_close(struct rt_claims *claims)
{
    struct rt_shard *locked = NULL;
    /* Backwards, so that those that share a handle keep their order. */
    for (int i = claims->count - 1; i >= 0; i--) {
        struct rt_request *request = claims->requests[i];
        if (!request)
            continue;
        if (!locked || request->home != locked) {
            if (locked)
                rt_shard_unlock(locked);
            locked = rt_shard_lock(request->home);
        }
        rt_request_settle(request, claims->handles[i]);
    }
    if (locked)
        rt_shard_unlock(locked);
    if (claims->requests != claims->few_requests) {
        free(claims->requests);
        free(claims->statuses);
    }
}

MPI_Status *rt_claims_statuses(struct rt_claims *claims, MPI_Status *given, int count)
{
    /* MPI_STATUS_IGNORE has the same value, in every interface. */
    if (given != MPI_STATUSES_IGNORE || claims->count == 0)
        return given;
    if (count <= RT_CLAIMS_ON_STACK)
        return claims->few_statuses;
    claims->statuses = rt_allocate(count, sizeof *claims->statuses);
    return claims->statuses ? claims->statuses : given;
}

static void set_detail(struct rt_signature *sig, uint16_t detail)
{
    sig->site = rt_site_with_detail(sig->site, detail);
}

void rt_request_note_failure(struct rt_request *request, int error_class, const MPI_Status *status)
{
    /* A send is taken back just as it was counted. */
    struct rt_signature *began = request ? &request->began->sig : NULL;
    if (!began || began->kind == RINGTRACE_SEND)
        return;
    set_detail(began, rt_detail_of_error(error_class));
    if (error_class == MPI_ERR_TRUNCATE && began->kind == RINGTRACE_POST && status) {
        struct rt_event end = {.peer = began->peer, .tag = began->tag};
        rt_describe_receive(request, status, &end);
        began->peer = end.peer;
        began->tag = began->tag == RINGTRACE_ANY ? end.tag : began->tag;
    }
}

static struct rt_request *claimed(const struct rt_claims *claims, int index)
{
    return index >= 0 && index < claims->count ? claims->requests[index] : NULL;
}

static void end(struct rt_claims *claims, int index, enum rt_outcome outcome,
                const MPI_Status *status)
{
    if (claimed(claims, index))
        rt_request_end(claims->requests[index], claims->call, outcome, status);
}

static void fail(struct rt_claims *claims, int index, int error_class, const MPI_Status *status)
{
    rt_request_note_failure(claimed(claims, index), error_class, status);
    end(claims, index, RT_FAILED, NULL);
}

/* After an error that names no request, those that MPI freed are the ones that failed. */
static void fail_vanished(struct rt_claims *claims, const MPI_Status *status)
{
    for (int i = 0; i < claims->count; i++) {
        if (claims->handles[i] == rt_mpi.null_request)
            fail(claims, i, claims->call->error_class, status);
    }
}

/* Ends the requests that `count` statuses describe: those at `indices`, or else all in order. */
static void end_described(struct rt_claims *claims, int result, int count, const int *indices,
                          const MPI_Status *statuses)
{
    for (int i = 0; i < count && statuses != MPI_STATUSES_IGNORE && claims->count; i++) {
        int index = indices ? indices[i] : i;
        if (result == MPI_SUCCESS || statuses[i].MPI_ERROR == MPI_SUCCESS)
            end(claims, index, RT_COMPLETED, &statuses[i]);
        else if (statuses[i].MPI_ERROR != MPI_ERR_PENDING)
            fail(claims, index, rt_error_class(statuses[i].MPI_ERROR), &statuses[i]);
    }
}

void rt_complete_all(struct rt_claims *claims, int result, const int *flag,
                     const MPI_Status *statuses)
{
    if (result == MPI_SUCCESS && flag && !*flag)
        rt_call_polled(claims->call, false);
    else if (result == MPI_SUCCESS || claims->call->error_class == MPI_ERR_IN_STATUS)
        end_described(claims, result, claims->count, NULL, statuses);
    else
        fail_vanished(claims, NULL);
}

void rt_complete_any(struct rt_claims *claims, int result, const int *flag, const int *index,
                     const MPI_Status *status)
{
    if (result != MPI_SUCCESS)
        fail_vanished(claims, status);
    else if (flag && !*flag)
        rt_call_polled(claims->call, false);
    else if (*index != MPI_UNDEFINED)
        end_described(claims, result, 1, index, status);
}

void rt_complete_some(struct rt_claims *claims, int result, const int *outcount, const int *indices,
                      const MPI_Status *statuses)
{
    if (result != MPI_SUCCESS && claims->call->error_class != MPI_ERR_IN_STATUS)
        fail_vanished(claims, NULL);
    else if (result == MPI_SUCCESS && *outcount == 0)
        rt_call_polled(claims->call, false);
    else if (*outcount != MPI_UNDEFINED)
        end_described(claims, result, *outcount, indices, statuses);
}

static void start(struct rt_frame *call, struct rt_request *request)
{
    const struct rt_plan *plan = request->plan;
    for (size_t i = 0; i < plan->count; i++) {
        struct rt_event event = plan->events[i];
        if (i == 0)
            event.flags |= RINGTRACE_REQUEST;
        struct rt_record record;
        rt_call_fill_as(call, (struct rt_origin){call->call, plan->comm, call->site}, event,
                        &record);
        set_detail(&record.sig, plan->detail);
        uint64_t id = rt_call_append(call, &record);
        /* A receive's slot keeps its room from one start to the next. */
        if (event.kind == RINGTRACE_POST)
            record.sig.bytes = request->began->sig.bytes;
        if (i == 0)
            rt_request_begin(request, &record, id);
    }
}

void rt_claims_started(struct rt_claims *claims)
{
    rt_call_head(claims->call);
    for (int i = 0; i < claims->count; i++) {
        if (claims->requests[i] && claims->requests[i]->plan)
            start(claims->call, claims->requests[i]);
    }
}

void rt_claims_freed(struct rt_claims *claims)
{
    for (int i = 0; i < claims->count; i++) {
        if (claims->handles[i] == rt_mpi.null_request)
            end(claims, i, RT_FREED, NULL);
    }
}

struct rt_message_claim rt_message_open(struct rt_frame *call, const MPI_Message *handle)
{
    struct rt_message_claim claim = {NULL, call, handle};
    if (handle)
        claim.request =
            rt_request_await(call->producer, call->call,
                             rt_requests_claim(call->producer, RT_MESSAGE_KEY(*handle), handle));
    rt_call_begin(call);
    return claim;
}

void rt_message_close(struct rt_message_claim *claim)
{
    struct rt_request *request = claim->request;
    if (!request)
        return;
    /* MPICH leaves the handle of a message that it has truncated. */
    bool taken = RT_MESSAGE_KEY(*claim->handle) != request->key ||
                 claim->call->error_class == MPI_ERR_TRUNCATE;
    if (taken && claim->call->error_class) {
        rt_request_note_failure(request, claim->call->error_class, NULL);
        rt_request_end(request, claim->call, RT_FAILED, NULL);
    }
    struct rt_shard *home = rt_shard_lock(request->home);
    if (taken)
        rt_requests_drop(request);
    else
        rt_requests_put_back(request);
    rt_shard_unlock(home);
}

/* The probe knew nothing of the buffer. */
static void note_buffer(struct rt_request *request, MPI_Count count, MPI_Datatype type)
{
    struct rt_data data = rt_type_data(count, type, true);
    set_detail(&request->began->sig, data.detail);
    request->began->sig.bytes = data.bytes;
}

void rt_message_received(struct rt_message_claim *claim, MPI_Count count, MPI_Datatype type,
                         const MPI_Status *status)
{
    if (!claim->request)
        return;
    note_buffer(claim->request, count, type);
    rt_request_end(claim->request, claim->call, RT_COMPLETED, status);
}

void rt_message_posted(struct rt_message_claim *claim, MPI_Count count, MPI_Datatype type)
{
    if (!claim->request) {
        rt_operation_empty(claim->call);
        return;
    }
    note_buffer(claim->request, count, type);
    claim->request->began->end_ticks = 0;
    claim->request->variable = claim->call->handle;
    struct rt_shard *home = rt_shard_lock(claim->request->home);
    rt_request_settle(claim->request, *claim->call->handle);
    rt_shard_unlock(home);
    claim->request = NULL;
}
