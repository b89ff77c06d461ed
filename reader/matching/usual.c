/* The short way into a script, for the events that most runs consist of: those of one thread's
 * ordinary calls, messages and requests. What an event's row implies is worked out once. At
 * anything that would need a second thought, or memory, this stops before it has changed a thing.
 */
#include "reader/matching/queues.h"

/* The end of a script, as it is being written. */
struct pen {
    struct rt_step_act *open;
    uint8_t *end;
    int64_t call_ns; /* The open step's start, if it was begun here; else INT64_MIN. */
};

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
    switch (subject->kind) {
    case RINGTRACE_CALL:
        return RT_WAY_CALL;
    case RINGTRACE_SEND:
        return rt_message_plan(matcher, endpoint, row, RT_SENDING) ? RT_WAY_SEND : RT_WAY_CAREFUL;
    case RINGTRACE_DONE:
        return RT_WAY_END;
    case RINGTRACE_RECV:
    case RINGTRACE_POST:
        if (subject->kind == RINGTRACE_RECV && has_value)
            return RT_WAY_END;
        return rt_message_plan(matcher, endpoint, row, RT_RECEIVING) ? RT_WAY_RECEIVE
                                                                     : RT_WAY_CAREFUL;
    default:
        return RT_WAY_CAREFUL;
    }
}

/* Opens the step of a call; a part has its call's. */
RT_INLINE bool take_call(struct rt_endpoint *endpoint, struct pen *pen, const struct rt_row *row,
                         const struct rt_slice_event *at)
{
    if (row->subject.flags & RINGTRACE_PART)
        return at->start_ns == pen->call_ns;
    if (RT_RARELY(at->start_ns < pen->open->view.call.end_ns))
        return false;
    const struct ringtrace_event event = {&row->subject, at->start_ns, at->end_ns,
                                          at->end_ns - at->start_ns,
                                          .thread = endpoint->call.thread};
    pen->open->seen_ns = pen->call_ns = event.start_ns;
    pen->open = (struct rt_step_act *)(void *)pen->end;
    pen->end += sizeof *pen->open;
    rt_step_fill(pen->open, &event, endpoint->selected);
    return true;
}

RT_INLINE void add_link(struct pen *pen, struct rt_link link)
{
    *(struct rt_link *)(void *)pen->end = link;
    pen->end += sizeof link;
    pen->open->link_count++;
}

RT_INLINE bool take_side(struct rt_matcher *matcher, struct rt_endpoint *endpoint, struct pen *pen,
                         const struct rt_row *row, const struct rt_slice_event *at, uint64_t id,
                         enum rt_side side)
{
    const struct ringtrace_subject *subject = &row->subject;
    struct rt_request *slot = NULL;
    if (subject->flags & RINGTRACE_REQUEST &&
        RT_RARELY(!endpoint->requests || (slot = rt_request_slot(endpoint, id))->link.message))
        return false;
    if (RT_RARELY(!matcher->spare_messages) || !take_call(endpoint, pen, row, at))
        return false;
    const struct rt_partner *other = matcher->by_rank[subject->peer];
    const struct ringtrace_step *step = &pen->open->view;
    struct rt_message *message = rt_queue_pair(matcher, rt_queue_at(matcher, row->memo),
                                               subject->comm->comm, side, !other->closed);
    message->sides[side].posted = step->call;
    if (side == RT_SENDING) {
        message->sides[side].bytes = row->bytes;
        rt_send_judge(message, step, other->closes_ns);
    }
    if (slot) {
        message->holds++;
        *slot = (struct rt_request){id, {{message}, side, RT_LINK_MESSAGE, 0}};
        add_link(pen, (struct rt_link){{message}, side, RT_LINK_MESSAGE, RT_POSTS | RT_SPARES});
    } else {
        message->wanted_ns[!side] = pen->call_ns;
        add_link(pen, (struct rt_link){
                          {message}, side, RT_LINK_MESSAGE, RT_POSTS | RT_SPARES | RT_AWAITS});
    }
    return true;
}

RT_INLINE bool take_end(struct rt_endpoint *endpoint, struct pen *pen, const struct rt_row *row,
                        const struct rt_slice_event *at)
{
    struct rt_request *slot = endpoint->requests ? rt_request_slot(endpoint, at->value) : NULL;
    if (RT_RARELY(!slot || slot->id != at->value || !slot->link.message) ||
        !take_call(endpoint, pen, row, at))
        return false;
    struct rt_link link = slot->link;
    slot->link.message = NULL;
    if (link.kind == RT_LINK_MESSAGE)
        link.message->wanted_ns[!link.index] = pen->call_ns;
    link.uses = RT_AWAITS;
    add_link(pen, link);
    return true;
}

RT_INLINE bool take_event(struct rt_matcher *matcher, struct rt_endpoint *endpoint, struct pen *pen,
                          const struct rt_lead *lead, const struct rt_slice_event *at)
{
    struct rt_row *row = rt_row_of(&lead->rows[at->row].subject);
    if (RT_RARELY(row->way == RT_WAY_UNKNOWN))
        row->way = (uint8_t)way_of(matcher, endpoint, row, at->value);
    if (row->way == RT_WAY_SEND)
        return take_side(matcher, endpoint, pen, row, at, lead->first_id + at->index, RT_SENDING);
    if (row->way == RT_WAY_RECEIVE)
        return !at->value &&
               take_side(matcher, endpoint, pen, row, at, lead->first_id + at->index, RT_RECEIVING);
    if (row->way == RT_WAY_END)
        return take_end(endpoint, pen, row, at);
    return row->way == RT_WAY_CALL ? take_call(endpoint, pen, row, at) : row->way == RT_WAY_PAST;
}

size_t rt_usual_take(struct rt_matcher *matcher, struct rt_endpoint *endpoint, int64_t until_ns,
                     size_t most)
{
    struct rt_buffer *script = &endpoint->script;
    struct rt_lead *lead = rt_timeline_lead(endpoint->timeline);
    if (!endpoint->open_size || lead->lane != endpoint->call.thread || matcher->queues_moved)
        return 0;
    struct rt_step_act *const was_open = rt_open_step(endpoint);
    struct pen pen = {was_open, script->data + script->size,
                      endpoint->in_usual ? endpoint->call.start_ns : INT64_MIN};
    /* The endpoint's event is the last that the lead gave. */
    const struct rt_slice_event *first = lead->next - 1, *at = first;
    most = RT_MIN(most, (size_t)(lead->end - first));
    most = RT_MIN(most, (script->capacity - script->size) /
                            (sizeof(struct rt_step_act) + sizeof(struct rt_link)));
    until_ns = RT_MIN(until_ns, RT_MIN(lead->until_ns, endpoint->gap_ns));
    for (const struct rt_slice_event *end = first + most; at < end && at->start_ns < until_ns; at++)
        if (!take_event(matcher, endpoint, &pen, lead, at))
            break;
    if (at == first)
        return 0;
    if (pen.open != was_open) {
        /* None of these calls began before the last had ended. */
        endpoint->call = pen.open->view.call;
        endpoint->latest_ns = RT_MAX(endpoint->latest_ns, endpoint->call.end_ns);
        endpoint->flowing = NULL;
        endpoint->in_usual = true;
    }
    script->size = (size_t)(pen.end - script->data);
    endpoint->open_size = (size_t)(pen.end - (uint8_t *)pen.open);
    lead->next = at;
    if (!matcher->failed && !rt_timeline_next(endpoint->timeline, &endpoint->event, matcher->error))
        matcher->failed = true;
    return (size_t)(at - first);
}
