/* Ties the call that completes a side to the call that posted it. */
#include "reader/matching/links.h"

/* Requests that are pending together mostly have ids close together. */
#define LEAST_SLOTS 4
#define MOST_SLOTS 1024

struct far_request {
    struct rt_request_key key;
    struct rt_link link;
};

void rt_requests_open(struct rt_matcher *matcher)
{
    matcher->requests = RT_TABLE_OF(struct far_request);
}

static bool add_slots(struct rt_endpoint *endpoint)
{
    uint32_t old = endpoint->requests ? endpoint->request_mask + 1 : 0;
    uint32_t count = old ? 2 * old : LEAST_SLOTS;
    struct rt_request *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    for (uint32_t i = 0; i < old; i++)
        if (endpoint->requests[i].link.message)
            slots[endpoint->requests[i].id & (count - 1)] = endpoint->requests[i];
    free(endpoint->requests);
    endpoint->requests = slots;
    endpoint->request_mask = count - 1;
    return true;
}

/* An old request gives way, rather than make the slots many. */
__attribute__((noinline)) static bool make_room(struct rt_matcher *matcher,
                                                struct rt_endpoint *endpoint, uint64_t id)
{
    struct rt_request *slot = endpoint->requests ? rt_request_slot(endpoint, id) : NULL;
    if (!slot || (id - slot->id == endpoint->request_mask + 1 && id - slot->id < MOST_SLOTS))
        return add_slots(endpoint) || rt_matcher_fail_memory(matcher);
    const struct rt_request_key key = {endpoint->process->view.index, slot->id};
    struct far_request *far = rt_table_insert(&matcher->requests, &key);
    if (!far)
        return rt_matcher_fail_memory(matcher);
    far->link = slot->link;
    slot->link.message = NULL;
    return true;
}

bool rt_request_begin(struct rt_matcher *matcher, struct rt_endpoint *endpoint, struct rt_link link)
{
    uint64_t id = endpoint->event.id;
    if ((!endpoint->requests || rt_request_slot(endpoint, id)->link.message) &&
        !make_room(matcher, endpoint, id))
        return false;
    link.uses = RT_AWAITS;
    *rt_request_slot(endpoint, id) = (struct rt_request){id, link};
    return true;
}

__attribute__((noinline)) static struct rt_link take_far(struct rt_matcher *matcher,
                                                         const struct rt_endpoint *endpoint)
{
    const struct rt_request_key key = {endpoint->process->view.index, endpoint->event.value};
    const struct far_request *far = rt_table_find(&matcher->requests, &key);
    struct rt_link link = far ? far->link : (struct rt_link){.message = NULL};
    if (far)
        rt_table_remove(&matcher->requests, &key);
    return link;
}

static void let_go(struct rt_matcher *matcher, struct rt_link link)
{
    if (link.kind == RT_LINK_MESSAGE && link.index == RT_SENDING && link.message->far_share &&
        matcher->delivers)
        rt_message_cross_end(matcher, link.message);
    rt_link_release(matcher, link);
}

__attribute__((noinline)) static void
complete(const struct rt_matcher *matcher, const struct rt_endpoint *endpoint, struct rt_link link)
{
    const struct ringtrace_subject *subject = endpoint->event.subject;
    struct ringtrace_side *side = rt_link_side(link);
    side->freed = subject->kind != RINGTRACE_RECV && subject->kind != RINGTRACE_DONE;
    if (subject->detail)
        rt_side_take_detail(matcher, side, subject);
    if (subject->kind != RINGTRACE_RELEASED)
        side->completed = endpoint->call;
    if (subject->kind == RINGTRACE_RECV)
        side->bytes = endpoint->event.bytes;
}

bool rt_request_end(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    if (!endpoint->requests)
        return false;
    struct rt_request *slot = rt_request_slot(endpoint, endpoint->event.value);
    struct rt_link link = slot->link;
    if (link.message && slot->id == endpoint->event.value)
        slot->link.message = NULL;
    else if (!matcher->requests.count || !(link = take_far(matcher, endpoint)).message)
        return false;
    if (matcher->delivers)
        complete(matcher, endpoint, link);
    if (endpoint->steps && endpoint->event.subject->kind != RINGTRACE_RELEASED)
        rt_link_use(matcher, endpoint, link, RT_AWAITS);
    else
        let_go(matcher, link);
    return true;
}

void rt_requests_end(struct rt_matcher *matcher)
{
    for (uint32_t i = 0; i < matcher->endpoint_count; i++) {
        const struct rt_endpoint *endpoint = &matcher->endpoints[i];
        for (uint32_t k = 0; endpoint->requests && k <= endpoint->request_mask; k++)
            if (endpoint->requests[k].link.message)
                let_go(matcher, endpoint->requests[k].link);
    }
    RT_EACH_ENTRY (const struct far_request, far, matcher->requests)
        let_go(matcher, far->link);
}
