/* One call in progress. A wrapper declares a frame, enters it, begins, makes the real call, and
 * reports its return; hooks then emit events. A call for which none did is recorded as a plain
 * one when the frame goes out of scope, by return or by exception. */
#ifndef RT_FRAME_H
#define RT_FRAME_H

#include "core/guest.h"
#include "core/producer.h"
#include "mpi/comms.h"
#include "mpi/datatypes.h"
#include "mpi/details.h"
#include "mpi/nesting.h"
#include "mpi/sites.h"

#include <stddef.h>

enum rt_mode {
    RT_BLOCKING,
    RT_NONBLOCKING,
    RT_PERSISTENT
};

struct rt_frame {
    struct rt_producer *producer; /* NULL for a call that is passed through. */
    uint16_t call;
    uint8_t inside;
    uint8_t outer;             /* The thread's rt_inside before this call. */
    struct rt_record *covered; /* Keeps the outer call's `current`. */
    uint8_t flags;             /* For the next event. */
    bool returned;
    enum rt_mode mode;
    MPI_Request *handle;        /* Where MPI puts the request that this call makes, */
    struct rt_request *request; /* and what is kept of it. */
    MPI_Comm comm_handle;
    struct rt_comm *comm; /* NULL if the call has none. */
    bool holds_comm;
    uint64_t number; /* Of a collective. */
    int32_t peer;
    int32_t tag;
    uint64_t shifted_region; /* These two are as they lie in a record's words. */
    uint32_t scope_and_phase;
    uint64_t site;
    uint16_t detail; /* For the next event. */
    uint64_t bytes;  /* What outsiders are shown while it runs. */
    int error_class;
    const MPI_Op *op; /* NULL unless it is a reduction. */
    uint64_t start_ticks;
    uint64_t end_ticks;
};

/* rt_call_leave, out of line, which keeps the hundreds of general wrappers small. */
__attribute__((visibility("hidden"))) void rt_call_leave_cold(struct rt_frame *call);

#define RT_FRAME(name, id, kind)                                       \
    struct rt_record name##_covered;                                   \
    __attribute__((cleanup(rt_call_leave_cold))) struct rt_frame name; \
    rt_call_prepare(&name, id, kind, &name##_covered)

RT_INLINE void rt_call_prepare(struct rt_frame *call, enum rt_call id, enum rt_surrounding inside,
                               struct rt_record *covered)
{
    call->producer = NULL;
    call->call = id;
    call->inside = inside;
    call->outer = RT_OUTSIDE_MPI;
    call->covered = covered;
    call->flags = 0;
    call->returned = false;
    call->mode = RT_BLOCKING;
    call->handle = NULL;
    call->request = NULL;
    call->comm_handle = 0;
    call->comm = NULL;
    call->holds_comm = false;
    call->number = call->bytes = 0;
    call->detail = 0;
    call->error_class = MPI_SUCCESS;
    call->op = NULL;
    call->peer = call->tag = RINGTRACE_NONE;
    call->shifted_region = call->scope_and_phase = 0;
    call->site = call->start_ticks = call->end_ticks = 0;
}

/* False if the call is not the program's, or nothing is being recorded. */
RT_INLINE bool rt_call_enter(struct rt_frame *call, struct rt_entry entry)
{
    if (RT_UNLIKELY(rt_busy))
        return false;
    call->outer = rt_inside;
    if (RT_UNLIKELY(call->outer) && !rt_nesting_is_callback(entry))
        return false;
    call->producer = rt_producer_get();
    if (RT_UNLIKELY(!call->producer))
        return false;
    if (RT_UNLIKELY(call->outer)) {
        *call->covered = call->producer->lane->current;
        call->producer->lane->current.sig.kind = 0;
        call->flags = RINGTRACE_NESTED;
    }
    call->site = rt_site_of(entry.site);
    call->producer->inside = call->inside;
    return true;
}

RT_INLINE void rt_call_makes_request(struct rt_frame *call, enum rt_mode mode, MPI_Request *handle)
{
    call->mode = mode;
    call->handle = handle;
}

/* Gives the next events the detail of some data that MPI has accepted, and returns its size. */
RT_INLINE uint64_t rt_call_moves(struct rt_frame *call, MPI_Count count, MPI_Datatype type)
{
    struct rt_data data = rt_type_data(count, type, true);
    call->detail = data.detail;
    return data.bytes;
}

/* What differs between the events of one call. */
struct rt_event {
    uint8_t kind;
    uint8_t flags;
    int32_t peer;
    int32_t tag;
    uint64_t bytes;
    uint64_t value;
};

/* The call that an event is filed under: its own, unless it ends a request. */
struct rt_origin {
    uint16_t call;
    uint32_t comm;
    uint64_t site;
};

_Static_assert(offsetof(struct rt_signature, call) == 2 &&
                   offsetof(struct rt_signature, site) == 8 &&
                   offsetof(struct rt_signature, comm) == 20 &&
                   offsetof(struct rt_signature, tag) == 28,
               "rt_call_fill_as knows the layout");

/* Writes whole words: field by field takes nearly twice the stores, and more registers. */
RT_INLINE void rt_call_fill_as(const struct rt_frame *call, struct rt_origin origin,
                               struct rt_event event, struct rt_record *record)
{
    typedef uint64_t __attribute__((may_alias)) word;
    word *words = (word *)record;
    words[0] = event.kind | (uint64_t)(call->flags | event.flags) << 8 |
               (uint64_t)origin.call << 16 | call->shifted_region;
    words[1] = origin.site;
    words[2] = call->scope_and_phase | (uint64_t)origin.comm << 32;
    words[3] = (uint32_t)event.peer | (uint64_t)(uint32_t)event.tag << 32;
    words[4] = event.bytes;
    words[5] = call->start_ticks;
    words[6] = call->end_ticks;
    words[7] = event.value;
}

RT_INLINE void rt_call_fill(const struct rt_frame *call, struct rt_event event,
                            struct rt_record *record)
{
    struct rt_origin own = {call->call, call->comm ? call->comm->number : 0,
                            rt_site_with_detail(call->site, call->detail)};
    rt_call_fill_as(call, own, event, record);
}

RT_INLINE struct rt_event rt_call_plain_event(const struct rt_frame *call)
{
    return (struct rt_event){.kind = RINGTRACE_CALL, .peer = call->peer, .tag = call->tag};
}

/* Starts the clock, and shows outsiders what the thread is in. */
RT_INLINE void rt_call_begin_as(struct rt_frame *call, enum ringtrace_kind kind)
{
    struct rt_signature where;
    rt_producer_locate(call->producer, &where);
    call->shifted_region = (uint64_t)(uint32_t)where.region << 32;
    call->scope_and_phase = where.scope | (uint32_t)where.phase << 16;
    call->start_ticks = rt_producer_now(call->producer);

    struct rt_record *current = &call->producer->lane->current;
    struct rt_event event = {.flags = call->number ? RT_HAS_VALUE : 0,
                             .peer = call->peer,
                             .tag = call->tag,
                             .bytes = call->bytes,
                             .value = call->number};
    rt_call_fill(call, event, current);
    /* The kind makes the rest valid; outside readers copy twice and compare. */
    __atomic_store_n(&current->sig.kind, kind, __ATOMIC_RELEASE);
}

RT_INLINE void rt_call_begin(struct rt_frame *call)
{
    rt_call_begin_as(call, RINGTRACE_CALL);
}

/* Stops the clock. True if the call succeeded. */
RT_INLINE bool rt_call_returned(struct rt_frame *call, int result)
{
    call->end_ticks = rt_producer_now(call->producer);
    call->returned = true;
    if (RT_UNLIKELY(result != MPI_SUCCESS)) {
        call->flags |= RINGTRACE_FAILED;
        call->error_class = rt_error_class(result);
        call->detail = rt_detail_of_error(call->error_class);
    }
    return result == MPI_SUCCESS;
}

RT_INLINE void rt_call_on_comm(struct rt_frame *call, MPI_Comm handle)
{
    call->comm_handle = handle;
    call->comm = rt_registry_find(&rt_comms, RT_KEY_OF(handle));
}

/* The communicator of a call that succeeded, which MPI may therefore be asked about. */
RT_INLINE struct rt_comm *rt_call_comm(struct rt_frame *call)
{
    if (RT_UNLIKELY(call->comm == &rt_unknown_comm))
        call->comm = rt_comm_adopt(call->comm_handle);
    return call->comm;
}

/* Appends a record built in registers, without the detour through the stack that taking its
 * address for the slow path would cost. */
RT_INLINE uint64_t rt_call_append(struct rt_frame *call, const struct rt_record *record)
{
    struct rt_producer *producer = call->producer;
    call->flags = (call->flags & ~RINGTRACE_FAILED) | RINGTRACE_PART;
    if (RT_LIKELY(producer->head < producer->limit && !rt_producer_paused(producer)))
        return rt_producer_put(producer, record);
    struct rt_record copy = *record;
    return rt_producer_append_slowly(producer, &copy);
}

/* The first event of a call is its head, and the rest are parts. Returns the event's id. */
RT_INLINE uint64_t rt_call_emit(struct rt_frame *call, struct rt_event event)
{
    struct rt_record record;
    rt_call_fill(call, event, &record);
    return rt_call_append(call, &record);
}

/* Emits a plain head, unless the call has one. */
RT_INLINE void rt_call_head(struct rt_frame *call)
{
    if (!(call->flags & RINGTRACE_PART))
        rt_call_emit(call, rt_call_plain_event(call));
}

/* Folds the call with others like it, if it found nothing. */
RT_INLINE void rt_call_polled(struct rt_frame *call, bool found)
{
    if (found)
        return;
    struct rt_record record;
    rt_call_fill(call, rt_call_plain_event(call), &record);
    rt_producer_poll(call->producer, &record);
    call->flags |= RINGTRACE_PART;
}

RT_INLINE void rt_call_leave(struct rt_frame *call)
{
    if (RT_UNLIKELY(!call->producer))
        return;
    bool thrown = !call->returned;
    if (RT_UNLIKELY(thrown))
        rt_call_returned(call, MPI_ERR_UNKNOWN);
    rt_call_head(call);
    if (call->number && RT_UNLIKELY(call->error_class)) {
        /* One that MPI refused is no part of its sequence. */
        if (thrown || call->mode != RT_BLOCKING || rt_error_is_refusal(call->error_class))
            call->comm->collectives--;
        else
            rt_call_emit(call,
                         (struct rt_event){RINGTRACE_COLLECTIVE, RT_HAS_VALUE | RINGTRACE_FAILED,
                                           call->peer, 0, 0, call->number});
    }
    if (call->holds_comm)
        rt_comm_release(call->comm);
    call->producer->lane->current.sig.kind = 0;
    if (RT_UNLIKELY(call->outer))
        call->producer->lane->current = *call->covered;
    call->producer->inside = call->outer;
}

#endif
