/* Plays the scripts. A process goes on until a step needs a call that has not been played, and is
 * woken when that has. So what it is shown depends on no order among the processes. */
#include "reader/matching/links.h"

struct sample_act {
    uint32_t kind;
    struct ringtrace_event event;
    struct ringtrace_subject subject;
};

struct crossing_played {
    int64_t worth;
    uint64_t ticket;
    uint64_t packed[RINGTRACE_MOST_PACKED / sizeof(uint64_t)];
};

RT_INLINE void consider(struct ringtrace_step *step, const struct ringtrace_call *posted,
                        int64_t worth, enum ringtrace_role role)
{
    step->needs = RT_MAX(step->needs, worth);
    /* One late call may both send and receive. Only its data is surely needed. */
    if (!step->latest || posted->start_ns > step->latest->start_ns ||
        (posted->start_ns == step->latest->start_ns &&
         (role == RINGTRACE_SENDER ? step->role == RINGTRACE_RECEIVER
                                   : role == RINGTRACE_MEMBER && step->role == role &&
                                         rt_call_follows(posted, step->latest)))) {
        step->latest = posted;
        step->role = role;
    }
}

void rt_step_consider(struct ringtrace_step *step, const struct ringtrace_call *posted,
                      int64_t worth, enum ringtrace_role role)
{
    if (posted->start_ns <= step->call.end_ns)
        consider(step, posted, worth, role);
}

/* Returns NULL, or the list to wait in. */
RT_INLINE struct rt_endpoint **consider_message(const struct rt_matcher *matcher,
                                                struct rt_step_act *act, struct rt_link link,
                                                bool sends)
{
    struct ringtrace_step *step = &act->view;
    struct rt_message *message = link.message;
    const struct ringtrace_call *posted = &message->sides[sends].posted;
    bool is_seen = posted->process && posted->start_ns <= act->seen_ns;
    if (RT_RARELY(!is_seen || message->ambiguous_ns <= act->seen_ns) ||
        (RT_RARELY(matcher->ambiguities.count) &&
         rt_message_is_ambiguous(matcher, message, act->seen_ns))) {
        /* MPI_Iprobe may have found nothing. */
        step->in_doubt |= !sends    ? link.kind != RT_LINK_PROBE || step->call.call == RT_MPI_Probe
                          : is_seen ? posted->start_ns <= step->call.end_ns
                                    : message->is.hopeless;
        return NULL;
    }
    if (sends ? posted->start_ns >= step->call.end_ns : posted->start_ns > step->call.end_ns)
        return NULL;
    if (!message->is.ready[sends])
        return posted->process == step->call.process ? NULL : &message->waiter;
    if (!sends)
        consider(step, posted, message->worth[RT_SENDING], RINGTRACE_SENDER);
    else if (message->is.needs_receive)
        consider(step, posted, message->worth[RT_RECEIVING], RINGTRACE_RECEIVER);
    else
        consider(step, posted, INT64_MIN, RINGTRACE_RECEIVER);
    return NULL;
}

static inline void wake(struct rt_matcher *matcher, struct rt_endpoint **list)
{
    for (struct rt_endpoint *endpoint; (endpoint = *list); matcher->blocked--) {
        *list = endpoint->next_waiter;
        endpoint->waits_in = NULL;
        endpoint->next_waiter = matcher->woken;
        matcher->woken = endpoint;
    }
}

void rt_scripts_wake(struct rt_matcher *matcher, struct rt_endpoint **list)
{
    wake(matcher, list);
}

RT_INLINE void make_ready(struct rt_matcher *matcher, struct rt_message *message, enum rt_side side,
                          int64_t worth)
{
    message->worth[side] = worth;
    message->is.ready[side] = true;
    wake(matcher, &message->waiter);
}

/* The visitor has seen the post, if it has a callback for that. */
static void make_played(struct rt_matcher *matcher, struct rt_link link, int64_t worth)
{
    if (link.kind == RT_LINK_MEMBER) {
        rt_meeting_play(matcher, link.collective, link.index, worth);
    } else {
        link.message->is.noted[link.index] = matcher->visitor.post;
        make_ready(matcher, link.message, link.index, worth);
    }
}

void rt_cross_played(struct rt_matcher *matcher, uint32_t share, const struct rt_comm_state *comm,
                     uint32_t ticket, const struct ringtrace_call *call, int64_t worth)
{
    const struct ringtrace_matching *visitor = &matcher->visitor;
    struct crossing_played record;
    record.worth = worth;
    record.ticket = ticket;
    for (size_t i = 0; i < (comm ? RT_COUNT(comm->shares, uint32_t) : 1); i++) {
        size_t size =
            visitor->post ? visitor->pack(call->note, record.packed, visitor->argument) : 0;
        rt_cross(matcher, comm ? RT_ITEMS(comm->shares, uint32_t)[i] : share, RT_CROSSING_PLAYED,
                 &record, offsetof(struct crossing_played, packed) + size);
    }
    rt_ticket_return(matcher, ticket);
}

void rt_hear_played(struct rt_matcher *matcher, uint32_t from, const void *record)
{
    const struct crossing_played *got = record;
    const struct ringtrace_matching *visitor = &matcher->visitor;
    struct rt_link link = rt_ticket_link(matcher, from, (uint32_t)got->ticket);
    if (visitor->post)
        visitor->unpack(&rt_link_side(link)->posted, got->packed, visitor->argument);
    make_played(matcher, link, got->worth);
    rt_link_release(matcher, link);
}

__attribute__((noinline)) static void
play_any_post(struct rt_matcher *matcher, const struct rt_endpoint *endpoint, struct rt_link link)
{
    struct ringtrace_call *posted = &rt_link_side(link)->posted;
    posted->note = endpoint->note;
    int64_t worth = rt_matcher_post(matcher, endpoint, posted);
    if (link.kind == RT_LINK_MESSAGE && link.message->far_share)
        rt_cross_played(matcher, link.message->far_share - 1, NULL, link.message->ticket, posted,
                        worth);
    make_played(matcher, link, worth);
}

/* `link` is a copy of `own`, of which the compiler may know more. */
RT_INLINE void play_post(struct rt_matcher *matcher, const struct rt_endpoint *endpoint,
                         const struct rt_step_act *act, struct rt_link *own, struct rt_link link)
{
    if (!(link.uses & RT_POSTS))
        return;
    own->uses = link.uses & (uint16_t)~RT_POSTS;
    if (RT_RARELY(!(link.uses & RT_USUAL))) {
        play_any_post(matcher, endpoint, *own);
        return;
    }
    struct rt_message *message = link.message;
    struct ringtrace_call *posted = &message->sides[link.index].posted;
    *posted = act->view.call;
    int64_t worth = INT64_MIN;
    /* A sample may yet come between an open step and its post. */
    if (act->view.call.start_ns <= message->wanted_ns[link.index] && endpoint->spares &&
        !message->is.probed && act->seen_ns != INT64_MAX) {
        worth = (int64_t)((uint64_t)act->view.call.start_ns - (uint64_t)endpoint->note);
    } else {
        posted->note = endpoint->note;
        if (matcher->visitor.post) {
            message->is.noted[link.index] = true;
            worth = matcher->visitor.post(posted, endpoint->argument);
        }
    }
    make_ready(matcher, message, link.index, worth);
}

/* False if the endpoint must wait. */
RT_INLINE bool play_link(struct rt_matcher *matcher, struct rt_endpoint *endpoint,
                         struct rt_step_act *act, struct rt_link link)
{
    struct ringtrace_step *view = &act->view;
    struct rt_endpoint **list =
        !(link.uses & RT_AWAITS) ? NULL
        : link.kind == RT_LINK_MEMBER
            ? rt_meeting_consider(matcher, view, link, RT_MIN(view->call.end_ns, act->seen_ns))
        : link.index == RT_SENDING ? consider_message(matcher, act, link, true)
                                   : consider_message(matcher, act, link, false);
    if (!list)
        return true;
    endpoint->waits_in = list;
    endpoint->next_waiter = *list;
    *list = endpoint;
    matcher->blocked++;
    return false;
}

/* True if it completed nothing, and at most probed for something. */
static bool is_fruitless(const struct rt_step_act *act)
{
    for (const struct rt_link *link = act->links; link < act->links + act->link_count; link++)
        if (link->uses & (RT_AWAITS | RT_GAVE_UP))
            return link->kind == RT_LINK_PROBE;
    return true;
}

RT_INLINE bool give_step(struct rt_matcher *matcher, struct rt_endpoint *endpoint,
                         struct ringtrace_step *view)
{
    const struct ringtrace_matching *visitor = &matcher->visitor;
    if (view->latest && view->latest->start_ns > view->call.start_ns)
        view->awaited = view->latest;
    view->call.note = endpoint->note;
    if (RT_RARELY(matcher->failed))
        return false;
    return !RT_RARELY(!visitor->step(view, &endpoint->note, endpoint->argument)) ||
           rt_matcher_heed(matcher, false);
}

/* These return the next act, or NULL if this one must wait. */
__attribute__((noinline)) static void *
play_any_step(struct rt_matcher *matcher, struct rt_endpoint *endpoint, struct rt_step_act *act)
{
    struct rt_link *end = act->links + act->link_count;
    for (struct rt_link *link = act->links + endpoint->posted; link < end; link++)
        play_post(matcher, endpoint, act, link, *link);
    endpoint->posted = act->link_count;
    if (act->seen_ns >= matcher->horizon_ns)
        return NULL;
    for (const struct rt_link *link = act->links + endpoint->considered; link < end; link++) {
        if (!play_link(matcher, endpoint, act, *link)) {
            endpoint->considered = (uint32_t)(link - act->links);
            return NULL;
        }
    }
    /* A poll that completed nothing and found nothing has failed. */
    struct ringtrace_step *view = &act->view;
    if (view->traits & RT_TRAIT_POLLS && !view->latest && !view->on_file && !view->failed_polls)
        view->failed_polls = is_fruitless(act);
    if (!give_step(matcher, endpoint, view))
        return NULL;
    for (const struct rt_link *link = act->links; link < end; link++)
        rt_link_release(matcher, *link);
    endpoint->posted = endpoint->considered = 0;
    return end;
}

/* The same, for a step whose only link is to this side of a message. */
RT_INLINE void *play_side(struct rt_matcher *matcher, struct rt_endpoint *endpoint,
                          struct rt_step_act *act, enum rt_side side, uint16_t uses)
{
    const struct rt_link link = {{act->links->message}, side, RT_LINK_MESSAGE, uses};
    play_post(matcher, endpoint, act, act->links, link);
    if (RT_RARELY(act->seen_ns >= matcher->horizon_ns)) {
        act->kind = RT_ACT_STEP;
        return NULL;
    }
    /* So it is already, but this spares the comparisons. */
    act->view.latest = NULL;
    if (!play_link(matcher, endpoint, act, link)) {
        act->kind = RT_ACT_END_SEND + side;
        return NULL;
    }
    if (!give_step(matcher, endpoint, &act->view))
        return NULL;
    rt_message_release(matcher, link.message);
    return act->links + 1;
}

__attribute__((noinline)) static void *
play_other(struct rt_matcher *matcher, struct rt_endpoint *endpoint, struct rt_step_act *act)
{
    if (matcher->failed)
        return NULL;
    if (act->kind == RT_ACT_SAMPLE) {
        struct sample_act *sample = (void *)act;
        sample->event.subject = &sample->subject;
        matcher->visitor.sample(&sample->event, matcher->visitor.argument);
        return sample + 1;
    }
    for (struct rt_link *link = act->links; link < act->links + act->link_count; link++) {
        play_post(matcher, endpoint, act, link, *link);
        rt_link_release(matcher, *link);
    }
    endpoint->posted = 0;
    return act->links + act->link_count;
}

RT_INLINE void *play_act(struct rt_matcher *matcher, struct rt_endpoint *endpoint,
                         struct rt_step_act *act)
{
    switch ((enum rt_act_kind)act->kind) {
    case RT_ACT_STEP:
        return play_any_step(matcher, endpoint, act);
    case RT_ACT_POSTS:
    case RT_ACT_SAMPLE:
        return play_other(matcher, endpoint, act);
    case RT_ACT_ALONE:
        return act->seen_ns < matcher->horizon_ns && give_step(matcher, endpoint, &act->view)
                   ? act->links
                   : NULL;
    case RT_ACT_SEND:
        return play_side(matcher, endpoint, act, RT_SENDING, RT_POSTS | RT_USUAL | RT_AWAITS);
    case RT_ACT_RECEIVE:
        return play_side(matcher, endpoint, act, RT_RECEIVING, RT_POSTS | RT_USUAL | RT_AWAITS);
    case RT_ACT_BEGIN_SEND:
        return play_side(matcher, endpoint, act, RT_SENDING, RT_POSTS | RT_USUAL);
    case RT_ACT_BEGIN_RECEIVE:
        return play_side(matcher, endpoint, act, RT_RECEIVING, RT_POSTS | RT_USUAL);
    case RT_ACT_END_SEND:
        return play_side(matcher, endpoint, act, RT_SENDING, RT_AWAITS);
    case RT_ACT_END_RECEIVE:
        return play_side(matcher, endpoint, act, RT_RECEIVING, RT_AWAITS);
    }
    __builtin_unreachable();
}

RT_INLINE void play_script(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    if (!endpoint->script.size)
        return;
    uint8_t *at = endpoint->script.data + endpoint->played;
    const uint8_t *end = endpoint->script.data + endpoint->script.size;
    do {
        uint8_t *next = play_act(matcher, endpoint, (void *)at);
        if (!next) {
            endpoint->played = (size_t)(at - endpoint->script.data);
            return;
        }
        at = next;
    } while (at < end);
    endpoint->played = endpoint->script.size = 0;
}

void rt_scripts_play(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    while ((endpoint || matcher->woken) && !matcher->failed) {
        if (!endpoint) {
            endpoint = matcher->woken;
            matcher->woken = endpoint->next_waiter;
        }
        play_script(matcher, endpoint);
        endpoint = NULL;
    }
}

static struct rt_step_act *act_of(const struct rt_endpoint *endpoint)
{
    return (void *)(endpoint->script.data + endpoint->played);
}

int64_t rt_script_limit(const struct rt_endpoint *endpoint)
{
    return RT_MIN(act_of(endpoint)->view.call.end_ns, act_of(endpoint)->seen_ns);
}

void rt_script_force(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    struct rt_step_act *act = act_of(endpoint);
    act->links[endpoint->considered].uses = RT_GAVE_UP;
    act->kind = RT_ACT_STEP;
    act->view.in_doubt = true;
    wake(matcher, endpoint->waits_in);
}

void rt_script_add_sample(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    struct sample_act *act = rt_matcher_extend(matcher, &endpoint->script, sizeof *act);
    if (act)
        *act = (struct sample_act){RT_ACT_SAMPLE, endpoint->event, *endpoint->event.subject};
}
