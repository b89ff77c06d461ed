/* Goes through a run's steps in rounds. In each, every process is read up to one moment, the shares
 * trade the times of what crosses between them, and the scripts are played up to that moment. So a
 * step knows which calls it depends on, and waits for those alone.
 *
 * The length of a round changes nothing but the speed and the memory. */
#include "reader/matching/matcher.h"

/* The events that a round aims at: few enough for the cache, and enough to be worth a visit to each
 * process, and the trades. */
#define EVENTS_PER_PROCESS 16
#define LEAST_EVENTS 96
#define LEAST_EVENTS_PER_SHARE 8192
/* In a burst, a round reads twice its aim, and then at most this many of each other process. */
#define MOST_EVENTS_PER_PROCESS 64

#define FIRST_SPAN_NS 65536
#define LONGEST_SPAN_NS (INT64_C(1) << 58)

static void trim_script(struct rt_endpoint *endpoint)
{
    struct rt_buffer *script = &endpoint->script;
    if (endpoint->played) {
        memmove(script->data, script->data + endpoint->played, script->size -= endpoint->played);
        endpoint->played = 0;
    }
}

/* Among thousands of processes, all that one has will have left the cache since its last round. */
static void prefetch(const struct rt_endpoint *endpoint)
{
    __builtin_prefetch(endpoint->event.subject);
    __builtin_prefetch(endpoint->timeline);
    __builtin_prefetch(endpoint->requests);
    __builtin_prefetch(endpoint->script.data);
}

/* The accord gets the start of the first event that is left, the number that were read, and whether
 * any process was cut short. */
static void read_round(struct rt_matcher *matcher, int64_t until_ns, size_t most,
                       struct rt_accord *accord)
{
    *accord = (struct rt_accord){.least = INT64_MAX};
    for (uint32_t i = 0; i < matcher->endpoint_count && !matcher->failed; i++) {
        struct rt_endpoint *endpoint = &matcher->endpoints[i];
        const struct ringtrace_event *next = &endpoint->event;
        if (i + 1 < matcher->endpoint_count)
            prefetch(endpoint + 1);
        if (next->subject && next->start_ns < until_ns) {
            trim_script(endpoint);
            size_t left = most - RT_MIN(accord->sum, most);
            accord->sum += rt_events_take(matcher, endpoint, until_ns,
                                          RT_MAX(left, MOST_EVENTS_PER_PROCESS), SIZE_MAX);
        }
        if (next->subject) {
            accord->least = RT_MIN(accord->least, next->start_ns);
            accord->any |= next->start_ns < until_ns;
        } else if (endpoint->timeline) {
            rt_endpoint_close(matcher, endpoint, true);
        }
    }
    rt_progress_add(&matcher->progress, accord->sum);
}

/* Calls that end just as others start can need each other in a circle. The earliest gives way. */
static bool break_circle(struct rt_matcher *matcher)
{
    struct rt_accord accord = {INT64_MAX, .least_tie = UINT64_MAX};
    for (uint32_t i = 0; i < matcher->endpoint_count; i++) {
        const struct rt_endpoint *endpoint = &matcher->endpoints[i];
        if (endpoint->waits_in && rt_script_limit(endpoint) < accord.least)
            accord = (struct rt_accord){rt_script_limit(endpoint),
                                        .least_tie = endpoint->process->view.index};
    }
    if (!rt_trade(matcher, &accord))
        return false;
    if (matcher->partners[accord.least_tie].endpoint)
        rt_script_force(matcher, matcher->partners[accord.least_tie].endpoint);
    return true;
}

/* Each link of a chain that crosses shares takes a trade, and those of readers are slow. */
static bool play_round(struct rt_matcher *matcher, uint64_t events, uint64_t *trades)
{
    rt_scripts_play(matcher, NULL);
    for (uint32_t i = 0; i < matcher->endpoint_count; i++)
        if (matcher->endpoints[i].script.size)
            rt_scripts_play(matcher, &matcher->endpoints[i]);
    for (;;) {
        struct rt_accord accord = {.sum = matcher->blocked};
        if (!rt_trade(matcher, &accord) || !accord.sum)
            return !matcher->failed;
        if (matcher->run->peers &&
            !rt_share_pays(matcher->share, ++*trades, events, matcher->error))
            return false;
        if (!accord.has_sent && !break_circle(matcher))
            return false;
        rt_scripts_play(matcher, NULL);
    }
}

bool rt_rounds_run(struct rt_matcher *matcher)
{
    uint32_t shares = matcher->share->view.count;
    uint64_t aim = RT_MAX((uint64_t)EVENTS_PER_PROCESS * matcher->run->info.processes,
                          shares > 1 ? (uint64_t)LEAST_EVENTS_PER_SHARE * shares : LEAST_EVENTS);
    uint64_t events = 0, trades = 0;
    int64_t span_ns = FIRST_SPAN_NS / 2;
    for (uint32_t i = 0; i < matcher->endpoint_count; i++) {
        struct rt_endpoint *endpoint = &matcher->endpoints[i];
        endpoint->is_usual = !matcher->delivers && !matcher->narrowed && !endpoint->threaded &&
                             !endpoint->resumptions.count;
        /* A visitor may learn from its posts that threads have overtaken each other. */
        endpoint->spares =
            matcher->visitor.sparing && matcher->visitor.post && !endpoint->multi_caller;
    }
    for (int64_t until_ns = INT64_MIN; matcher->horizon_ns < INT64_MAX;) {
        struct rt_accord read;
        read_round(matcher, until_ns, 2 * aim / shares, &read);
        rt_bundles_prepare(matcher);
        if (!rt_trade(matcher, &read))
            return false;
        events += read.sum;
        if (read.any)
            span_ns = RT_MAX(read.least - matcher->horizon_ns, span_ns / 8 + 1);
        else if (read.sum < aim / 2)
            span_ns = RT_MIN(2 * span_ns, LONGEST_SPAN_NS);
        else if (read.sum > aim + aim / 2)
            span_ns = span_ns / 2 + 1;
        matcher->horizon_ns = read.least;
        until_ns = RT_MIN(read.least, INT64_MAX - span_ns) + span_ns;
        rt_bundles_announce(matcher);
        if (!rt_trade(matcher, &(struct rt_accord){0}) || !play_round(matcher, events, &trades))
            return false;
    }
    return true;
}
