/* What every side of a message or collective goes through. It is inline, for speed. */
#ifndef RT_LINKS_H
#define RT_LINKS_H

#include "formats/calls/calls.h"
#include "reader/matching/matcher.h"

/* Empty while the link leads nowhere. */
struct rt_request {
    uint64_t id;
    struct rt_link link; /* As the step that ends the request will have it. */
};

/* The endpoint must have slots. Another request may be in this one. */
static inline struct rt_request *rt_request_slot(const struct rt_endpoint *endpoint, uint64_t id)
{
    return &endpoint->requests[id & endpoint->request_mask];
}

static inline struct ringtrace_side *rt_link_side(struct rt_link link)
{
    return link.kind == RT_LINK_MEMBER ? &rt_member_at(link.collective, link.index)->side
                                       : &link.message->sides[link.index];
}

static inline struct rt_link rt_link_hold(struct rt_link link)
{
    if (link.kind == RT_LINK_MEMBER)
        link.collective->holds++;
    else
        link.message->holds++;
    return link;
}

static inline void rt_message_forget(const struct rt_matcher *matcher,
                                     const struct rt_message *message)
{
    const struct ringtrace_matching *visitor = &matcher->visitor;
    if (message->is.noted[RT_SENDING])
        visitor->release(message->sides[RT_SENDING].posted.note, visitor->argument);
    if (message->is.noted[RT_RECEIVING])
        visitor->release(message->sides[RT_RECEIVING].posted.note, visitor->argument);
}

RT_INLINE void rt_message_release(struct rt_matcher *matcher, struct rt_message *message)
{
    if (--message->holds)
        return;
    message->next = matcher->spare_messages;
    matcher->spare_messages = message;
    rt_message_forget(matcher, message);
    if (matcher->visitor.message)
        rt_message_deliver(matcher, message);
}

static inline void rt_collective_release(struct rt_matcher *matcher,
                                         struct rt_collective *collective)
{
    if (!--collective->holds)
        rt_collective_finish(matcher, collective);
}

RT_INLINE void rt_link_release(struct rt_matcher *matcher, struct rt_link link)
{
    if (link.kind == RT_LINK_MEMBER)
        rt_collective_release(matcher, link.collective);
    else
        rt_message_release(matcher, link.message);
}

/* The array takes over a hold. */
static inline bool rt_link_keep(struct rt_matcher *matcher, struct rt_buffer *links,
                                struct rt_link link)
{
    struct rt_link *kept = rt_matcher_extend(matcher, links, sizeof link);
    if (kept)
        *kept = link;
    return kept;
}

/* The open step takes over a hold. */
static inline bool rt_link_use(struct rt_matcher *matcher, struct rt_endpoint *endpoint,
                               struct rt_link link, unsigned uses)
{
    link.uses = (uint16_t)uses;
    if (!rt_link_keep(matcher, &endpoint->script, link))
        return false;
    endpoint->open_size += sizeof link;
    rt_open_step(endpoint)->kind = RT_ACT_STEP;
    rt_open_step(endpoint)->link_count++;
    return true;
}

RT_INLINE void rt_call_fill(struct ringtrace_call *call, const struct ringtrace_event *event)
{
    const struct ringtrace_subject *subject = event->subject;
    _Static_assert(offsetof(struct ringtrace_subject, scope) ==
                           offsetof(struct ringtrace_subject, region) + sizeof(int32_t) &&
                       offsetof(struct ringtrace_call, scope) ==
                           offsetof(struct ringtrace_call, region) + sizeof(int32_t),
                   "the two are copied as one");
    call->process = subject->process;
    call->start_ns = event->start_ns;
    call->end_ns = event->end_ns;
    call->site = subject->site;
    call->note = 0;
    memcpy((char *)call + offsetof(struct ringtrace_call, region),
           (const char *)subject + offsetof(struct ringtrace_subject, region), 2 * sizeof(int32_t));
    call->phase = subject->phase;
    call->thread = (uint16_t)event->thread;
    call->call = subject->call;
}

/* For a call that is not nested, and no poll or call on a file. */
RT_INLINE void rt_step_fill(struct ringtrace_step *view, const struct ringtrace_event *event,
                            bool selected)
{
    const size_t rest = offsetof(struct ringtrace_step, nested);
    rt_call_fill(&view->call, event);
    view->busy_ns = event->busy_ns;
    /* To clear the whole would take a slow string instruction. */
    memset((char *)view + rest, 0, sizeof *view - rest);
    view->selected = selected;
    view->role = RINGTRACE_SENDER;
    view->needs = INT64_MIN;
    view->traits = rt_row_of(event->subject)->traits;
}

static inline void rt_side_take_detail(const struct rt_matcher *matcher,
                                       struct ringtrace_side *side,
                                       const struct ringtrace_subject *subject)
{
    side->details =
        subject->detail && matcher->manner.with_details
            ? ringtrace_process_name(subject->process, RINGTRACE_NAME_DETAIL, subject->detail)
            : NULL;
}

/* Fills in the side that the endpoint's event posts, which the event completes too unless it begins
 * a request. Steps alone need only its call and its size. */
__attribute__((always_inline)) static inline bool
rt_side_begin(struct rt_matcher *matcher, struct rt_endpoint *endpoint, struct rt_link link)
{
    const struct ringtrace_subject *subject = endpoint->event.subject;
    struct ringtrace_side *side = rt_link_side(link);
    bool is_request = subject->flags & RINGTRACE_REQUEST;
    /* To copy the call that has just been filled in would stall. */
    if (subject->flags & RINGTRACE_PART)
        side->posted = endpoint->call;
    else
        rt_call_fill(&side->posted, &endpoint->event);
    side->bytes = endpoint->event.bytes;
    if (matcher->delivers) {
        side->completed = is_request ? (struct ringtrace_call){0} : endpoint->call;
        side->freed = subject->flags & RINGTRACE_FAILED;
        side->whole = endpoint->gap_ns == INT64_MAX;
        rt_side_take_detail(matcher, side, subject);
    }
    if (is_request && !rt_request_begin(matcher, endpoint, rt_link_hold(link)))
        return false;
    if (!endpoint->steps)
        return true;
    bool probes = is_request &&
                  (endpoint->call.call == RT_MPI_Mprobe || endpoint->call.call == RT_MPI_Improbe);
    if (probes && link.kind == RT_LINK_MESSAGE)
        link.message->is.probed = true;
    return rt_link_use(matcher, endpoint, rt_link_hold(link),
                       is_request && !probes ? RT_POSTS : RT_POSTS | RT_AWAITS);
}

#endif
