/* Reads the processes in turns.
 *
 * Messages and collectives need no order, so the turns go round by rank, and a process with too
 * many sides waiting is parked until its partners have caught up. A turn is long, since among
 * thousands of processes each change of turn misses the cache. In order of time, which only a share
 * that is alone can keep, each call is a turn. */
#include "reader/matching/matcher.h"

/* Waiting sides for all processes together, and the least and most for each, until more are really
 * in flight. */
#define LOAD_BUDGET 65536
#define MIN_LOAD_LIMIT 16
#define MAX_LOAD_LIMIT 1024

#define EVENTS_PER_TURN 256
#define EVENTS_PER_TRADE 32768

enum {
    CAN_GO_ON = 1,
    IS_UNFINISHED = 2
};

struct rt_turn {
    int64_t ns; /* Unless turns go by time, a position in the rounds. */
    struct rt_endpoint *endpoint;
};

static bool is_due(const struct rt_endpoint *endpoint)
{
    return endpoint->due &&
           (!endpoint->event.subject || endpoint->due_ns < endpoint->event.start_ns);
}

/* A process without events has one last turn, when its last call ends. */
static struct rt_turn turn_of(const struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    if (!matcher->in_order) {
        int64_t round = matcher->endpoint_count;
        int64_t position =
            matcher->position - matcher->position % round + (endpoint - matcher->endpoints);
        return (struct rt_turn){position > matcher->position ? position : position + round,
                                endpoint};
    }
    if (endpoint->event.subject && !is_due(endpoint))
        return (struct rt_turn){endpoint->event.start_ns, endpoint};
    /* It may have waited for a call that starts just as it ends. */
    int64_t end_ns = is_due(endpoint) ? endpoint->due_ns : endpoint->latest_ns;
    return (struct rt_turn){end_ns + (end_ns < INT64_MAX), endpoint};
}

void rt_turns_add(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    struct rt_turn *turns = matcher->turns;
    struct rt_turn turn = turn_of(matcher, endpoint);
    size_t at = matcher->turn_count++;
    for (; at && turn.ns < turns[(at - 1) / 2].ns; at = (at - 1) / 2)
        turns[at] = turns[(at - 1) / 2];
    turns[at] = turn;
    endpoint->parked = false;
}

static struct rt_endpoint *take_turn(struct rt_matcher *matcher)
{
    struct rt_turn *turns = matcher->turns, last = turns[--matcher->turn_count];
    struct rt_endpoint *earliest = turns[0].endpoint;
    size_t at = 0;
    matcher->position = turns[0].ns;
    for (size_t child; (child = 2 * at + 1) < matcher->turn_count; at = child) {
        child += child + 1 < matcher->turn_count && turns[child + 1].ns < turns[child].ns;
        if (turns[child].ns >= last.ns)
            break;
        turns[at] = turns[child];
    }
    turns[at] = last;
    return earliest;
}

/* Returns how many events it read. */
static size_t have_turn(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    size_t count = 0, most_load = endpoint->steps ? SIZE_MAX : matcher->load_limit;
    do {
        if (is_due(endpoint)) {
            rt_step_close(matcher, endpoint, endpoint->due, 0);
        } else if (!endpoint->event.subject) {
            rt_endpoint_close(matcher, endpoint, true);
            return count;
        } else {
            count += rt_events_take(matcher, endpoint, INT64_MAX,
                                    matcher->in_order ? 1 : EVENTS_PER_TURN, most_load);
            rt_scripts_play(matcher, endpoint);
        }
        endpoint->parked = endpoint->load > most_load && endpoint->event.subject;
    } while (matcher->in_order && !endpoint->parked && !matcher->failed && matcher->turn_count &&
             turn_of(matcher, endpoint).ns <= matcher->turns[0].ns);
    if (!endpoint->parked)
        rt_turns_add(matcher, endpoint);
    return count;
}

/* If all are parked, that much really is in flight. */
static void raise_limit(struct rt_matcher *matcher)
{
    matcher->load_limit += matcher->load_limit / 2;
    for (uint32_t i = 0; i < matcher->endpoint_count; i++)
        if (matcher->endpoints[i].parked && matcher->endpoints[i].load <= matcher->load_limit)
            rt_turns_add(matcher, &matcher->endpoints[i]);
}

bool rt_turns_run(struct rt_matcher *matcher)
{
    uint32_t unfinished = matcher->endpoint_count;
    matcher->horizon_ns = INT64_MAX;
    matcher->load_limit =
        RT_MAX(MIN_LOAD_LIMIT, RT_MIN(MAX_LOAD_LIMIT, LOAD_BUDGET / (unfinished + !unfinished)));
    if (!(matcher->turns = calloc(unfinished + 1, sizeof *matcher->turns)))
        return rt_matcher_fail_memory(matcher);
    for (uint32_t i = 0; i < unfinished; i++) {
        struct rt_endpoint *endpoint = &matcher->endpoints[i];
        endpoint->is_usual =
            matcher->manner.between_nodes && !matcher->visitor.stretch && !endpoint->threaded;
        rt_turns_add(matcher, endpoint);
    }
    for (;;) {
        size_t count = 0;
        while (matcher->turn_count && count < EVENTS_PER_TRADE && !matcher->failed) {
            struct rt_endpoint *endpoint = take_turn(matcher);
            count += have_turn(matcher, endpoint);
            unfinished -= endpoint->partner->finished;
        }
        rt_progress_add(&matcher->progress, count);
        rt_bundles_announce(matcher);
        struct rt_accord accord = {.any = (matcher->turn_count ? CAN_GO_ON : 0) |
                                          (unfinished ? IS_UNFINISHED : 0)};
        if (!rt_trade(matcher, &accord) || !(accord.any & IS_UNFINISHED))
            return !matcher->failed;
        if (!(accord.any & CAN_GO_ON) && !accord.has_sent)
            raise_limit(matcher);
    }
}
