/* The short way into a script, for the events that most runs consist of: those of one thread's
 * ordinary calls, messages and requests. What an event's row implies is worked out once. It stops
 * before any other event, and before one that needs more memory.
 *
 * A reading of what passes between nodes has a short way too: past all that does not. */
#include "reader/matching/queues.h"

/* The end of a script, as it is being written. */
struct tail {
    struct rt_step_act *open;
    uint8_t *end;
    int64_t call_ns; /* The open step's start, if it was begun here; else INT64_MIN. */
};

/* For a row's first event. It stays unknown until the endpoint has slots for requests. */
__attribute__((noinline)) static enum rt_way way_of(struct rt_matcher *matcher,
                                                    const struct rt_endpoint *endpoint,
                                                    struct rt_row *row, bool has_value)
{
    const struct ringtrace_subject *subject = &row->subject;
    if (!rt_kind_is_mpi(subject->kind))
        return rt_kind_has(subject->kind, RT_STACK_SAMPLE) ? RT_WAY_CAREFUL : RT_WAY_PAST;
    if (subject->flags & (RINGTRACE_NESTED | RINGTRACE_FAILED) ||
        row->traits & (RT_TRAIT_POLLS | RT_TRAIT_FILE | RT_TRAIT_TOGETHER | RT_TRAIT_STARTS_MPI |
                       RT_TRAIT_ENDS_MPI) ||
        subject->call == RT_MPI_Probe || subject->call == RT_MPI_Mprobe)
        return RT_WAY_CAREFUL;
    if (subject->kind == RINGTRACE_CALL)
        return RT_WAY_CALL;
    bool sends = subject->kind == RINGTRACE_SEND, begins = subject->flags & RINGTRACE_REQUEST;
    bool ends = subject->kind == RINGTRACE_DONE || (subject->kind == RINGTRACE_RECV && has_value);
    if ((begins || ends) && !endpoint->requests)
        return RT_WAY_UNKNOWN;
    if (ends)
        return RT_WAY_END;
    if (!(sends || subject->kind == RINGTRACE_RECV || subject->kind == RINGTRACE_POST) ||
        !rt_message_plan(matcher, endpoint, row, sends ? RT_SENDING : RT_RECEIVING))
        return RT_WAY_CAREFUL;
    return begins ? (sends ? RT_WAY_BEGIN_SEND : RT_WAY_BEGIN_RECEIVE)
                  : (sends ? RT_WAY_SEND : RT_WAY_RECEIVE);
}

/* Opens the step of a call, which will be of that kind; a part has its call's. */
RT_INLINE bool take_call(const struct rt_endpoint *endpoint, struct tail *tail,
                         const struct rt_row *row, const struct rt_slice_event *at,
                         enum rt_act_kind kind)
{
    if (row->subject.flags & RINGTRACE_PART) {
        if (RT_RARELY(at->start_ns != tail->call_ns))
            return false;
        if (kind != RT_ACT_ALONE) {
            tail->open->kind = tail->open->kind == RT_ACT_ALONE ? kind : RT_ACT_STEP;
            tail->open->link_count++;
        }
        return true;
    }
    if (RT_RARELY(at->start_ns < tail->open->view.call.end_ns))
        return false;
    const struct ringtrace_event event = {&row->subject, at->start_ns, at->end_ns,
                                          at->end_ns - at->start_ns,
                                          .thread = endpoint->call.thread};
    tail->open->seen_ns = tail->call_ns = event.start_ns;
    tail->open = (struct rt_step_act *)(void *)tail->end;
    tail->end += sizeof *tail->open;
    rt_step_fill(&tail->open->view, &event, endpoint->selected);
    tail->open->kind = kind;
    tail->open->link_count = kind != RT_ACT_ALONE;
    return true;
}

RT_INLINE void add_link(struct tail *tail, struct rt_link link)
{
    *(struct rt_link *)(void *)tail->end = link;
    tail->end += sizeof link;
}

/* `id` is that of the event, if it begins a request. */
RT_INLINE bool take_side(struct rt_matcher *matcher, const struct rt_endpoint *endpoint,
                         struct tail *tail, const struct rt_row *row,
                         const struct rt_slice_event *at, enum rt_side side, const uint64_t *id)
{
    struct rt_request *slot = id ? rt_request_slot(endpoint, *id) : NULL;
    if (RT_RARELY(id && slot->link.message) || RT_RARELY(side == RT_RECEIVING && at->value) ||
        RT_RARELY(!matcher->spare_messages) ||
        !take_call(endpoint, tail, row, at, (id ? RT_ACT_BEGIN_SEND : RT_ACT_SEND) + side))
        return false;
    const struct ringtrace_step *step = &tail->open->view;
    struct rt_queue *queue = rt_queue_at(matcher, row->memo);
    struct rt_message *message = rt_queue_take(matcher, queue, side);
    if (!message)
        message = rt_queue_add(matcher, queue, row->subject.comm->comm,
                               !matcher->by_rank[row->subject.peer]->closed);
    /* The rest is copied when it is played: to load it now would stall. */
    message->sides[side].posted.process = row->subject.process;
    message->sides[side].posted.start_ns = tail->call_ns;
    message->sides[side].posted.end_ns = step->call.end_ns;
    if (side == RT_SENDING)
        rt_send_judge(message, step, row->bytes, matcher->by_rank[row->subject.peer]->closes_ns);
    if (id) {
        message->holds++;
        *slot = (struct rt_request){*id, {{message}, side, RT_LINK_MESSAGE, RT_AWAITS}};
    } else {
        message->wanted_ns[!side] = tail->call_ns;
    }
    add_link(tail,
             (struct rt_link){
                 {message}, side, RT_LINK_MESSAGE, RT_POSTS | RT_USUAL | (id ? 0 : RT_AWAITS)});
    return true;
}

RT_INLINE bool take_end(const struct rt_endpoint *endpoint, struct tail *tail,
                        const struct rt_row *row, const struct rt_slice_event *at)
{
    struct rt_request *slot = rt_request_slot(endpoint, at->value);
    const struct rt_link *link = &slot->link;
    if (RT_RARELY(slot->id != at->value || !link->message || link->kind != RT_LINK_MESSAGE) ||
        !take_call(endpoint, tail, row, at, link->index ? RT_ACT_END_RECEIVE : RT_ACT_END_SEND))
        return false;
    link->message->wanted_ns[link->index ^ 1] = tail->call_ns;
    add_link(tail, *link);
    slot->link.message = NULL;
    return true;
}

RT_INLINE bool take_event(struct rt_matcher *matcher, struct rt_endpoint *endpoint,
                          struct tail *tail, const struct rt_lead *lead,
                          const struct rt_slice_event *at)
{
    struct rt_row *row = rt_row_of(&lead->rows[at->row].subject);
again:
    switch ((enum rt_way)row->way) {
    case RT_WAY_UNKNOWN:
        if ((row->way = (uint8_t)way_of(matcher, endpoint, row, at->value)) != RT_WAY_UNKNOWN)
            goto again;
        return false;
    case RT_WAY_CAREFUL:
        return false;
    case RT_WAY_PAST:
        return true;
    case RT_WAY_CALL:
        return take_call(endpoint, tail, row, at, RT_ACT_ALONE);
    case RT_WAY_SEND:
        return take_side(matcher, endpoint, tail, row, at, RT_SENDING, NULL);
    case RT_WAY_RECEIVE:
        return take_side(matcher, endpoint, tail, row, at, RT_RECEIVING, NULL);
    case RT_WAY_BEGIN_SEND:
        return take_side(matcher, endpoint, tail, row, at, RT_SENDING,
                         &(uint64_t){lead->first_id + at->index});
    case RT_WAY_BEGIN_RECEIVE:
        return take_side(matcher, endpoint, tail, row, at, RT_RECEIVING,
                         &(uint64_t){lead->first_id + at->index});
    case RT_WAY_END:
        return take_end(endpoint, tail, row, at);
    }
    __builtin_unreachable();
}

/* Makes the lead's event at `next` the endpoint's. Returns how many that passes. */
static size_t move_on(struct rt_matcher *matcher, struct rt_endpoint *endpoint,
                      const struct rt_slice_event *next)
{
    struct rt_lead *lead = rt_timeline_lead(endpoint->timeline);
    size_t count = (size_t)(next - lead->next) + 1;
    lead->next = next;
    if (!matcher->failed && !rt_timeline_next(endpoint->timeline, &endpoint->event, matcher->error))
        matcher->failed = true;
    return count;
}

size_t rt_usual_take(struct rt_matcher *matcher, struct rt_endpoint *endpoint, int64_t until_ns,
                     size_t most)
{
    struct rt_buffer *script = &endpoint->script;
    struct rt_lead *lead = rt_timeline_lead(endpoint->timeline);
    if (!endpoint->open_size || lead->lane != endpoint->call.thread || matcher->queues_moved)
        return 0;
    struct rt_step_act *const was_open = rt_open_step(endpoint);
    struct tail tail = {was_open, script->data + script->size,
                        endpoint->in_usual ? endpoint->call.start_ns : INT64_MIN};
    /* The endpoint's event is the last that the lead gave. */
    const struct rt_slice_event *first = lead->next - 1, *at = first;
    most = RT_MIN(most, (size_t)(lead->end - first));
    most = RT_MIN(most, (script->capacity - script->size) /
                            (sizeof(struct rt_step_act) + sizeof(struct rt_link)));
    until_ns = RT_MIN(until_ns, RT_MIN(lead->until_ns, endpoint->gap_ns));
    for (const struct rt_slice_event *end = first + most; at < end && at->start_ns < until_ns; at++)
        if (!take_event(matcher, endpoint, &tail, lead, at))
            break;
    if (at == first)
        return 0;
    if (tail.open != was_open) {
        tail.open->seen_ns = INT64_MAX;
        /* None of these calls began before the last had ended. */
        endpoint->call = tail.open->view.call;
        endpoint->latest_ns = RT_MAX(endpoint->latest_ns, endpoint->call.end_ns);
        endpoint->flowing = NULL;
        endpoint->in_usual = true;
    }
    script->size = (size_t)(tail.end - script->data);
    endpoint->open_size = (size_t)(tail.end - (uint8_t *)tail.open);
    return move_on(matcher, endpoint, at);
}

/* For a row's first event. A side within a node is found to be past when it is posted. */
__attribute__((noinline)) static enum rt_way
way_past(const struct rt_matcher *matcher, const struct ringtrace_subject *subject, bool has_value)
{
    if (!rt_kind_is_mpi(subject->kind))
        return RT_WAY_PAST;
    if (subject->kind == RINGTRACE_DONE || (subject->kind == RINGTRACE_RECV && has_value))
        return RT_WAY_END;
    if (subject->kind == RINGTRACE_SEND || subject->kind == RINGTRACE_POST ||
        subject->kind == RINGTRACE_RECV)
        return matcher->visitor.message ? RT_WAY_CAREFUL : RT_WAY_PAST;
    return subject->kind == RINGTRACE_CALL && !(subject->flags & RINGTRACE_FAILED) ? RT_WAY_PAST
                                                                                   : RT_WAY_CAREFUL;
}

/* False only if the request's beginning was passed. */
static inline bool may_be_pending(const struct rt_matcher *matcher,
                                  const struct rt_endpoint *endpoint, uint64_t id)
{
    return !id || (endpoint->requests &&
                   (rt_request_slot(endpoint, id)->id == id || matcher->requests.count));
}

size_t rt_usual_pass(struct rt_matcher *matcher, struct rt_endpoint *endpoint, int64_t until_ns,
                     size_t most)
{
    const struct rt_lead *lead = rt_timeline_lead(endpoint->timeline);
    const struct rt_slice_event *first = lead->next - 1, *at = first, *call = NULL;
    int64_t call_ns = endpoint->call.process && endpoint->call.thread == lead->lane
                          ? endpoint->call.start_ns
                          : INT64_MIN;
    until_ns = RT_MIN(until_ns, RT_MIN(lead->until_ns, endpoint->gap_ns));
    most = RT_MIN(most, (size_t)(lead->end - first));
    for (const struct rt_slice_event *end = first + most; at < end && at->start_ns < until_ns;
         at++) {
        struct rt_row *row = rt_row_of(&lead->rows[at->row].subject);
        if (RT_RARELY(row->way == RT_WAY_UNKNOWN))
            row->way = (uint8_t)way_past(matcher, &row->subject, at->value);
        if (row->way != RT_WAY_PAST &&
            (row->way != RT_WAY_END || may_be_pending(matcher, endpoint, at->value)))
            break;
        if (rt_kind_is_mpi(row->subject.kind) &&
            !(row->subject.flags & RINGTRACE_PART && at->start_ns == call_ns)) {
            call = at;
            call_ns = at->start_ns;
        }
    }
    /* Its next part may matter. */
    if (call)
        rt_call_fill(&endpoint->call,
                     &(struct ringtrace_event){&lead->rows[call->row].subject, call->start_ns,
                                               call->end_ns, .thread = lead->lane});
    return at == first ? 0 : move_on(matcher, endpoint, at);
}
