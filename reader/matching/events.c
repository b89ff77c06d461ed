/* Takes one process's events in order, and writes its script. */
#include "reader/matching/links.h"

/* Bundles rely on how early any step can end, and one with a call nested in it ends there. */
__attribute__((noinline)) static void cut_short(struct rt_matcher *matcher,
                                                const struct rt_step_act *act)
{
    for (const struct rt_link *link = act->links; link < act->links + act->link_count; link++) {
        struct rt_collective *collective = link->kind == RT_LINK_MEMBER ? link->collective : NULL;
        if (collective && link->uses & RT_AWAITS && collective->is_open &&
            collective->comm->shares.size && act->seen_ns < collective->meeting.least_end_ns) {
            collective->meeting.least_end_ns = act->seen_ns;
            rt_bundles_note(matcher, collective);
        }
    }
}

/* What the open step posts stays where it is. */
__attribute__((noinline)) static bool set_aside(struct rt_matcher *matcher,
                                                struct rt_endpoint *endpoint)
{
    if (!endpoint->open_size)
        return true;
    struct rt_step_act *act = rt_open_step(endpoint);
    struct rt_buffer *aside = &endpoint->steps[act->view.call.thread].aside;
    struct rt_step_act *copy = rt_matcher_extend(matcher, aside, endpoint->open_size);
    if (!copy)
        return false;
    *copy = (struct rt_step_act){RT_ACT_STEP, .seen_ns = INT64_MAX, .view = act->view};
    for (const struct rt_link *link = act->links; link < act->links + act->link_count; link++) {
        if (link->uses & RT_AWAITS) {
            copy->links[copy->link_count] = rt_link_hold(*link);
            copy->links[copy->link_count++].uses = RT_AWAITS;
        }
    }
    aside->size = sizeof *copy + copy->link_count * sizeof *copy->links;
    act->kind = RT_ACT_POSTS;
    endpoint->open_size = 0;
    return true;
}

/* Makes the thread's step the open one. False if it has none, or without memory. */
static inline bool take_up(struct rt_matcher *matcher, struct rt_endpoint *endpoint,
                           struct rt_thread *thread)
{
    if (endpoint->open_size && thread == &endpoint->steps[rt_open_step(endpoint)->view.call.thread])
        return true;
    if (!thread->aside.size || !set_aside(matcher, endpoint))
        return false;
    void *act = rt_matcher_extend(matcher, &endpoint->script, thread->aside.size);
    if (!act)
        return false;
    memcpy(act, thread->aside.data, endpoint->open_size = thread->aside.size);
    thread->aside.size = 0;
    return true;
}

RT_INLINE void close_step(struct rt_matcher *matcher, struct rt_endpoint *endpoint,
                          struct rt_thread *thread, int64_t seen_ns)
{
    if (!take_up(matcher, endpoint, thread))
        return;
    if (endpoint->due == thread) {
        rt_windows_consider(matcher, endpoint);
        endpoint->due = NULL;
    }
    struct rt_step_act *act = rt_open_step(endpoint);
    endpoint->open_size = 0;
    /* In order of time, all that has been read has been played. */
    act->seen_ns = matcher->in_order ? INT64_MAX - 1 : seen_ns;
    if (act->seen_ns < act->view.call.end_ns)
        cut_short(matcher, act);
    if (matcher->in_order)
        rt_scripts_play(matcher, endpoint);
}

void rt_step_close(struct rt_matcher *matcher, struct rt_endpoint *endpoint,
                   struct rt_thread *thread, int64_t seen_ns)
{
    close_step(matcher, endpoint, thread, seen_ns);
}

/* False without memory. */
static inline bool begin_step(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    const struct ringtrace_event *event = &endpoint->event;
    const struct ringtrace_subject *subject = event->subject;
    /* Threads that take turns at MPI have their steps given in that order. */
    if (endpoint->call.thread != event->thread && endpoint->call.end_ns <= event->start_ns)
        rt_step_close(matcher, endpoint, &endpoint->steps[endpoint->call.thread], event->start_ns);
    close_step(matcher, endpoint, &endpoint->steps[event->thread], event->start_ns);
    if (matcher->failed || (endpoint->open_size && !set_aside(matcher, endpoint)))
        return false;
    struct rt_step_act *act = rt_matcher_extend(matcher, &endpoint->script, sizeof *act);
    if (!act)
        return false;
    endpoint->open_size = sizeof *act;
    endpoint->flowing = NULL;
    endpoint->in_usual = false;
    act->kind = RT_ACT_STEP;
    act->link_count = 0;
    act->seen_ns = INT64_MAX;
    struct ringtrace_step *view = &act->view;
    rt_step_fill(view, event, endpoint->selected);
    view->nested = subject->flags & RINGTRACE_NESTED;
    view->failed_polls = subject->kind == RINGTRACE_POLLS ? event->value : 0;
    view->on_file = view->traits & RT_TRAIT_FILE;
    if (matcher->narrowed)
        view->selected &= rt_selection_has_time(matcher->selection, event->start_ns) &&
                          rt_selection_has_subject(matcher->selection, subject);
    return true;
}

static void probe(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    const struct ringtrace_subject *subject = endpoint->event.subject;
    if (subject->comm && subject->peer >= 0 && !(subject->flags & RINGTRACE_FAILED))
        rt_message_probe(matcher, endpoint);
}

/* False without memory. */
static inline bool begin_call(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    const struct ringtrace_event *event = &endpoint->event;
    int64_t previous_ns = endpoint->latest_ns;
    if (endpoint->steps && !begin_step(matcher, endpoint))
        return false;
    if (endpoint->threaded)
        rt_messages_age(matcher, endpoint->partner, event->start_ns);
    rt_call_fill(&endpoint->call, event);
    endpoint->latest_ns = RT_MAX(previous_ns, event->end_ns);
    if (event->start_ns >= endpoint->gap_ns && !endpoint->closed)
        rt_endpoint_close(matcher, endpoint, false);
    if ((endpoint->call.call == RT_MPI_Probe || endpoint->call.call == RT_MPI_Iprobe) &&
        endpoint->steps)
        probe(matcher, endpoint);
    if (matcher->epochs)
        rt_windows_observe(matcher, endpoint, previous_ns);
    return true;
}

/* False if its call's step has been closed. */
static inline bool add_part(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    const struct ringtrace_subject *subject = endpoint->event.subject;
    if (!endpoint->steps)
        return true;
    if (!take_up(matcher, endpoint, &endpoint->steps[endpoint->call.thread]))
        return false;
    rt_open_step(endpoint)->view.on_file |= (rt_row_of(subject)->traits & RT_TRAIT_FILE) != 0;
    if (subject->kind == RINGTRACE_FLOW && endpoint->flowing)
        rt_meeting_connect(matcher, endpoint->flowing, endpoint, subject->peer);
    return true;
}

/* One that fails on truncation has used up a message. */
static bool is_failed_receive(const struct ringtrace_subject *subject)
{
    uint16_t call = subject->call;
    return subject->flags & RINGTRACE_FAILED && subject->comm &&
           (call == RT_MPI_Recv || call == RT_MPI_Recv_c ||
            (call >= RT_MPI_Sendrecv && call <= RT_MPI_Sendrecv_replace_c));
}

static inline void match_event(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    const struct ringtrace_subject *subject = endpoint->event.subject;
    switch (subject->kind) {
    case RINGTRACE_CALL:
    case RINGTRACE_IO:
        if (rt_row_of(subject)->traits & RT_TRAIT_TOGETHER && endpoint->steps &&
            !(subject->flags & (RINGTRACE_PART | RINGTRACE_FAILED)))
            rt_collective_join(matcher, endpoint);
        else if (subject->kind == RINGTRACE_CALL && is_failed_receive(subject))
            rt_message_receive(matcher, endpoint);
        break;
    case RINGTRACE_SEND:
        rt_message_send(matcher, endpoint);
        break;
    case RINGTRACE_POST:
        rt_message_receive(matcher, endpoint);
        break;
    case RINGTRACE_RECV:
        if (!endpoint->event.value ||
            (!rt_request_end(matcher, endpoint) && (endpoint->closed || matcher->visitor.stretch)))
            rt_message_receive(matcher, endpoint);
        break;
    case RINGTRACE_COLLECTIVE:
        rt_collective_join(matcher, endpoint);
        break;
    default:
        if (rt_kind_has(subject->kind, RT_ENDS_REQUEST))
            rt_request_end(matcher, endpoint);
    }
}

/* A part stands in for its call, if that is lost. */
static inline bool continues_call(const struct rt_endpoint *endpoint)
{
    const struct ringtrace_event *event = &endpoint->event;
    return event->subject->flags & RINGTRACE_PART && event->start_ns == endpoint->call.start_ns &&
           event->thread == endpoint->call.thread && endpoint->call.process;
}

size_t rt_events_take(struct rt_matcher *matcher, struct rt_endpoint *endpoint, int64_t until_ns,
                      size_t most, size_t most_load)
{
    struct ringtrace_event *event = &endpoint->event;
    size_t count = 0;
    for (; event->subject && !matcher->failed; count++) {
        if (endpoint->is_usual && rt_row_of(event->subject)->way != RT_WAY_CAREFUL &&
            count < most && endpoint->load <= most_load) {
            count += (endpoint->steps ? rt_usual_take : rt_usual_pass)(matcher, endpoint, until_ns,
                                                                       most - count);
            if (!event->subject || matcher->failed)
                break;
        }
        bool continues = continues_call(endpoint);
        if (!continues &&
            (event->start_ns >= until_ns || count >= most || endpoint->load > most_load))
            break;
        if (rt_kind_is_mpi(event->subject->kind)) {
            if ((continues && add_part(matcher, endpoint)) || begin_call(matcher, endpoint))
                match_event(matcher, endpoint);
        } else if (matcher->visitor.sample && rt_kind_has(event->subject->kind, RT_STACK_SAMPLE)) {
            if (!endpoint->steps)
                matcher->visitor.sample(event, matcher->visitor.argument);
            else if (set_aside(matcher, endpoint))
                rt_script_add_sample(matcher, endpoint);
        }
        if (!rt_timeline_next(endpoint->timeline, event, matcher->error))
            matcher->failed = true;
    }
    return count;
}
