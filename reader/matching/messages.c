/* Takes each send and receive to its route, and delivers the messages. */
#include "reader/matching/queues.h"

#include <stdlib.h>
#include <string.h>

/* Empty queues are kept for the next message, until they outnumber the busy ones by this many,
 * and by more for each process. */
#define IDLE_QUEUES 65536
#define IDLE_QUEUES_PER_PROCESS 16

#define SLAB_MESSAGES 64

/* A side, as it is posted. */
struct crossing_side {
    struct ringtrace_call posted;
    struct rt_route route;
    uint64_t bytes;
    const char *details;
    uint32_t process;
    uint32_t comm;
    uint32_t ticket;
    uint8_t side;
    bool has_ticket;
    bool threaded;
    bool freed;
};

struct crossing_end {
    struct ringtrace_call completed;
    const char *details;
    uint32_t ticket;
    bool freed;
};

void rt_messages_open(struct rt_matcher *matcher)
{
    matcher->queues = RT_TABLE_OF(struct rt_queue);
}

/* If the endpoint's event is where matching has resumed after a gap, at either end, this moves its
 * route to there. The event must post the side, or probe for it. */
static inline bool resume(const struct rt_endpoint *endpoint, struct rt_route *route,
                          enum rt_side side)
{
    /* The end of a receive that was posted in a gap has no place in the order. */
    if (!endpoint->resumptions.count ||
        (endpoint->event.subject->kind == RINGTRACE_RECV && endpoint->event.value))
        return false;
    uint32_t number = rt_resumptions_search(endpoint->resumptions, route->comm, route->ranks[!side],
                                            side, endpoint->event.id);
    route->comm = number ? number : route->comm;
    return number;
}

static bool is_resumed(const struct rt_matcher *matcher, struct rt_route route)
{
    return route.comm > matcher->run->info.comms;
}

static enum ringtrace_match match_of(const struct rt_matcher *matcher,
                                     const struct rt_message *message)
{
    if (message->is.in_gap)
        return RINGTRACE_IN_GAP;
    bool doubted =
        matcher->ambiguities.count && rt_message_is_ambiguous(matcher, message, INT64_MAX);
    if (rt_message_has(message, RT_SENDING) && rt_message_has(message, RT_RECEIVING))
        return doubted || message->ambiguous_ns != INT64_MAX ? RINGTRACE_AMBIGUOUS
                                                             : RINGTRACE_MATCHED;
    int32_t absent = message->route.ranks[rt_message_has(message, RT_SENDING)];
    if (is_resumed(matcher, message->route) ||
        (absent >= 0 &&
         (!matcher->by_rank[absent] || matcher->by_rank[absent]->gap_ns != INT64_MAX)))
        return RINGTRACE_IN_GAP;
    return doubted ? RINGTRACE_AMBIGUOUS : RINGTRACE_UNMATCHED;
}

/* False if none of that share's processes knows the communicator, as when they were killed before
 * its definition was written. No side can then have a counterpart there. */
static bool can_cross(const struct rt_matcher *matcher, const struct rt_message *message,
                      uint32_t share)
{
    const struct rt_buffer *list = &matcher->comms[message->comm->index]->shares;
    const uint32_t *shares = RT_ITEMS(*list, uint32_t);
    size_t count = RT_COUNT(*list, uint32_t), at = RT_BISECT(i, count, shares[i] >= share);
    return at < count && shares[at] == share;
}

/* A message that crosses shares is the receiver's to deliver. One that is hopeless has not. */
void rt_message_deliver(struct rt_matcher *matcher, const struct rt_message *message)
{
    bool sent = rt_message_has(message, RT_SENDING),
         received = rt_message_has(message, RT_RECEIVING);
    int32_t destination = message->route.ranks[RT_RECEIVING];
    const struct rt_partner *receiver =
        rt_matcher_is_alone(matcher) || message->is.hopeless ? NULL : matcher->by_rank[destination];
    if (matcher->failed || !(sent || received) ||
        (receiver && !receiver->endpoint && can_cross(matcher, message, receiver->share)))
        return;
    struct ringtrace_message view = {
        .match = match_of(matcher, message),
        .source = message->route.ranks[RT_SENDING],
        .destination = destination,
        .tag = message->route.tag,
        .comm = message->comm,
        .send = sent ? &message->sides[RT_SENDING] : NULL,
        .receive = received ? &message->sides[RT_RECEIVING] : NULL,
    };
    rt_matcher_heed(matcher, matcher->visitor.message(&view, matcher->visitor.argument));
}

__attribute__((noinline)) static bool add_slab(struct rt_matcher *matcher)
{
    struct rt_message *slab =
        aligned_alloc(_Alignof(struct rt_message), SLAB_MESSAGES * sizeof *slab);
    if (!slab || !rt_buffer_append(&matcher->slabs, (const void *)&slab, sizeof(void *))) {
        free(slab);
        return rt_matcher_fail_memory(matcher);
    }
    memset(slab, 0, SLAB_MESSAGES * sizeof *slab);
    for (size_t i = 1; i < SLAB_MESSAGES; i++)
        slab[i - 1].next = &slab[i];
    matcher->spare_messages = slab;
    return true;
}

static inline bool have_spare(struct rt_matcher *matcher)
{
    return matcher->spare_messages || add_slab(matcher);
}

static void drop_idle_queues(struct rt_matcher *matcher)
{
    struct rt_table *queues = &matcher->queues;
    matcher->queues_moved = true;
    for (size_t i = queues->count; i--;) {
        struct rt_queue queue = *(struct rt_queue *)rt_table_at(queues, i);
        if (!queue.first)
            rt_table_remove(queues, &queue.key);
    }
}

/* Leaves in `memo` 1 + its index. NULL without memory. */
__attribute__((noinline)) static struct rt_queue *
look_up_queue(struct rt_matcher *matcher, struct rt_route route, uint32_t *memo)
{
    size_t most_idle = IDLE_QUEUES + (size_t)IDLE_QUEUES_PER_PROCESS * matcher->endpoint_count;
    if (matcher->queues.count > 2 * matcher->busy_queues + most_idle)
        drop_idle_queues(matcher);
    struct rt_queue *queue = rt_table_insert(&matcher->queues, &route);
    if (queue)
        *memo = (uint32_t)(queue - (struct rt_queue *)matcher->queues.entries) + 1;
    else
        rt_matcher_fail_memory(matcher);
    return queue;
}

static inline struct rt_queue *find_queue(struct rt_matcher *matcher, struct rt_route route,
                                          uint32_t *memo)
{
    if (*memo && *memo <= matcher->queues.count) {
        struct rt_queue *queue = rt_queue_at(matcher, *memo);
        if (queue->key.comm == route.comm && queue->key.ranks[0] == route.ranks[0] &&
            queue->key.ranks[1] == route.ranks[1] && queue->key.tag == route.tag)
            return queue;
    }
    return look_up_queue(matcher, route, memo);
}

/* In a stretch, a receive that ended before this send began got a message from before it. */
__attribute__((noinline)) static void skip_early_receives(struct rt_matcher *matcher,
                                                          struct rt_queue *queue,
                                                          const struct rt_endpoint *sender,
                                                          const struct rt_partner *receiver)
{
    int64_t error_ns =
        ringtrace_clocks_error(matcher->run, sender->process->view.node, receiver->process->node);
    while (queue->first && rt_message_has(queue->first, RT_RECEIVING) &&
           error_ns != RINGTRACE_UNKNOWN) {
        const struct ringtrace_call *end = &queue->first->sides[RT_RECEIVING].completed;
        if (!end->process || end->end_ns >= sender->call.start_ns - error_ns)
            break;
        rt_endpoint_unload(matcher, receiver->endpoint);
        rt_message_release(matcher, rt_queue_pop(matcher, queue));
    }
}

/* The message that the side belongs to, held for the caller. NULL without memory. */
RT_INLINE struct rt_message *find_message(struct rt_matcher *matcher, struct rt_queue *queue,
                                          const struct ringtrace_comm *comm, enum rt_side side,
                                          struct rt_endpoint *own, const struct rt_partner *other,
                                          bool waits)
{
    struct rt_message *message = rt_queue_take(matcher, queue, side);
    if (message && rt_message_has(message, !side))
        rt_endpoint_unload(matcher, other->endpoint);
    else if (own && (message || waits))
        own->load++;
    return message || !have_spare(matcher) ? message : rt_queue_add(matcher, queue, comm, waits);
}

void rt_messages_age(struct rt_matcher *matcher, struct rt_partner *partner, int64_t now_ns)
{
    size_t kept = 0;
    RT_EACH (struct rt_link, link, partner->recent) {
        if (link->message->sides[link->index].posted.end_ns > now_ns)
            RT_ITEMS(partner->recent, struct rt_link)[kept++] = *link;
        else
            rt_message_release(matcher, link->message);
    }
    partner->recent.size = kept * sizeof(struct rt_link);
}

/* Two threads that post on one route at once do so in an order that nobody saw. */
static void race(struct rt_matcher *matcher, struct rt_partner *partner, struct rt_link posted)
{
    const struct ringtrace_call *call = &posted.message->sides[posted.index].posted;
    RT_EACH (struct rt_link, link, partner->recent) {
        struct rt_message *rival = link->message;
        if (link->index == posted.index &&
            rival->sides[link->index].posted.thread != call->thread &&
            memcmp(&rival->route, &posted.message->route, sizeof(struct rt_route)) == 0) {
            rival->ambiguous_ns = RT_MIN(rival->ambiguous_ns, call->start_ns);
            posted.message->ambiguous_ns = RT_MIN(posted.message->ambiguous_ns, call->start_ns);
        }
    }
    rt_link_keep(matcher, &partner->recent, rt_link_hold(posted));
}

/* Steps need its worth later, and the receiver's share needs the end of a send. */
__attribute__((noinline)) static void cross_side(struct rt_matcher *matcher,
                                                 const struct rt_endpoint *endpoint,
                                                 struct rt_link link, uint32_t share)
{
    struct rt_message *message = link.message;
    if (!can_cross(matcher, message, share))
        return;
    const struct ringtrace_side *side = &message->sides[link.index];
    struct crossing_side record = {side->posted,
                                   message->route,
                                   side->bytes,
                                   .process = side->posted.process->index,
                                   .comm = message->comm->index,
                                   .side = (uint8_t)link.index,
                                   .has_ticket = true,
                                   .threaded = endpoint->threaded};
    if (matcher->delivers) {
        record.has_ticket = link.index == RT_SENDING && !side->completed.process;
        record.freed = side->freed;
        rt_text_cross(matcher, share, record.details = side->details);
    }
    if (record.has_ticket) {
        message->far_share = share + 1;
        record.ticket = message->ticket = rt_ticket_take(matcher);
    }
    rt_cross(matcher, share, RT_CROSSING_SIDE, &record, sizeof record);
}

void rt_hear_side(struct rt_matcher *matcher, uint32_t from, const void *record)
{
    const struct crossing_side *got = record;
    struct rt_partner *partner = &matcher->partners[got->process];
    const struct rt_partner *own = matcher->by_rank[got->route.ranks[!got->side]];
    const struct ringtrace_comm *comm = matcher->comms[got->comm]->comm;
    if (partner->recent.size)
        rt_messages_age(matcher, partner, got->posted.start_ns);
    struct rt_queue *queue = look_up_queue(matcher, got->route, &(uint32_t){0});
    struct rt_message *message =
        queue ? find_message(matcher, queue, comm, got->side, NULL, own,
                             !(is_resumed(matcher, got->route) ? own->finished : own->closed))
              : NULL;
    if (!message)
        return;
    struct ringtrace_side *side = &message->sides[got->side];
    side->posted = got->posted;
    side->posted.process = partner->process;
    side->bytes = got->bytes;
    if (matcher->delivers) {
        side->completed = got->has_ticket ? (struct ringtrace_call){0} : side->posted;
        side->freed = got->freed;
        side->whole = partner->gap_ns == INT64_MAX;
        side->details = rt_text_find(matcher, from, got->details);
    }
    const struct rt_link link = {{message}, got->side, RT_LINK_MESSAGE, 0};
    if (got->has_ticket)
        rt_ticket_file(matcher, from, got->ticket, link);
    if (got->threaded)
        race(matcher, partner, link);
    rt_message_release(matcher, message);
}

void rt_message_cross_end(struct rt_matcher *matcher, struct rt_message *message)
{
    const struct ringtrace_side *side = &message->sides[RT_SENDING];
    const struct crossing_end record = {side->completed, side->details, message->ticket,
                                        side->freed};
    rt_text_cross(matcher, message->far_share - 1, side->details);
    rt_cross(matcher, message->far_share - 1, RT_CROSSING_SIDE_END, &record, sizeof record);
    rt_ticket_return(matcher, message->ticket);
}

void rt_hear_side_end(struct rt_matcher *matcher, uint32_t from, const void *record)
{
    const struct crossing_end *got = record;
    struct rt_message *message = rt_ticket_link(matcher, from, got->ticket).message;
    struct ringtrace_side *side = &message->sides[RT_SENDING];
    side->completed = got->completed;
    side->completed.process = got->completed.process ? side->posted.process : NULL;
    side->freed = got->freed;
    side->details = rt_text_find(matcher, from, got->details);
    rt_message_release(matcher, message);
}

/* For a side that is not to be paired. */
__attribute__((noinline)) static bool post_alone(struct rt_matcher *matcher,
                                                 struct rt_endpoint *endpoint, enum rt_side side,
                                                 struct rt_route route, bool in_gap, bool doubtful)
{
    const struct ringtrace_membership *comm = endpoint->event.subject->comm;
    if (doubtful && !in_gap && !rt_ambiguity_add(matcher, route, side, endpoint->call.start_ns))
        return false;
    if (!have_spare(matcher))
        return false;
    const struct rt_link link = {
        {rt_message_make(matcher, &route, comm ? comm->comm : NULL)}, side, RT_LINK_MESSAGE, 0};
    link.message->is = (struct rt_message_flags){.in_gap = in_gap, .hopeless = true};
    rt_side_begin(matcher, endpoint, link);
    rt_message_release(matcher, link.message);
    return !matcher->failed;
}

/* Adds the endpoint's side to its route. `waits` is as for rt_queue_add. Returns the message, held
 * for the caller, or NULL without memory. */
RT_INLINE struct rt_message *add_side(struct rt_matcher *matcher, struct rt_endpoint *endpoint,
                                      enum rt_side side, struct rt_queue *queue,
                                      const struct rt_partner *other, bool waits, int64_t closes_ns)
{
    const struct ringtrace_subject *subject = endpoint->event.subject;
    const struct rt_link link = {
        {find_message(matcher, queue, subject->comm->comm, side, endpoint, other, waits)},
        side,
        RT_LINK_MESSAGE,
        0};
    if (!link.message || !rt_side_begin(matcher, endpoint, link))
        return NULL;
    /* How far the other has been read tells nothing, unless all are read in order. */
    if (matcher->in_order)
        closes_ns = waits ? INT64_MAX : INT64_MIN;
    if (side == RT_SENDING && endpoint->steps)
        rt_send_judge(link.message, &rt_open_step(endpoint)->view, endpoint->event.bytes,
                      closes_ns);
    if (!other->endpoint)
        cross_side(matcher, endpoint, link, other->share);
    return link.message;
}

static inline struct rt_route route_of(const struct ringtrace_subject *subject, enum rt_side side,
                                       int32_t own, int32_t peer, int32_t tag)
{
    return (struct rt_route){subject->comm ? subject->comm->comm->index : UINT32_MAX,
                             {side == RT_SENDING ? own : peer, side == RT_SENDING ? peer : own},
                             tag};
}

__attribute__((noinline)) static bool
post_carefully(struct rt_matcher *matcher, struct rt_endpoint *endpoint, enum rt_side side)
{
    if (!matcher->visitor.step && !matcher->visitor.message)
        return true;
    const struct ringtrace_subject *subject = endpoint->event.subject;
    int32_t own = endpoint->rank, peer = subject->peer, tag = subject->tag;
    bool uncertain = subject->kind == RINGTRACE_CALL && !rt_subject_is_truncated(subject);
    if (endpoint->has_outcomes && subject->flags & RINGTRACE_REQUEST) {
        struct rt_request_outcome outcome = rt_outcomes_take(matcher, endpoint);
        if (outcome.kind == RT_OUTCOME_CANCELLED)
            return true;
        uncertain = outcome.kind == RT_OUTCOME_UNCERTAIN;
        peer = outcome.kind == RT_OUTCOME_RESOLVED ? outcome.peer : peer;
        tag = outcome.kind == RT_OUTCOME_RESOLVED ? outcome.tag : tag;
    }
    if ((peer < 0 && peer != RINGTRACE_ANY) || own < 0)
        return true;
    struct rt_route route = route_of(subject, side, own, peer, tag);
    bool resumed = resume(endpoint, &route, side);
    bool in_gap = (endpoint->closed && !resumed) || !subject->comm;
    bool doubtful = uncertain || peer == RINGTRACE_ANY || tag == RINGTRACE_ANY;
    const struct rt_partner *other = in_gap || doubtful ? NULL : matcher->by_rank[peer];
    if (!other)
        return post_alone(matcher, endpoint, side, route, in_gap, doubtful);
    if (matcher->manner.between_nodes && other->process->node == subject->process->node) {
        if (endpoint->is_simple)
            rt_row_of(subject)->way = RT_WAY_PAST;
        return true;
    }

    struct rt_queue *queue = find_queue(matcher, route, &rt_row_of(subject)->memo);
    if (!queue)
        return false;
    bool waits = !(resumed ? other->finished : other->closed);
    if (side == RT_SENDING && matcher->visitor.stretch) {
        skip_early_receives(matcher, queue, endpoint, other);
        /* Until its first call in a stretch, the receiver may be in one that began earlier. */
        waits &= other->endpoint->call.process != NULL;
    }
    struct rt_message *message = add_side(matcher, endpoint, side, queue, other, waits,
                                          resumed ? other->process->end_ns + 1 : other->closes_ns);
    if (!message)
        return false;
    if (endpoint->threaded)
        race(matcher, endpoint->partner, (struct rt_link){{message}, side, RT_LINK_MESSAGE, 0});
    rt_message_release(matcher, message);
    return true;
}

/* The first event of a row leaves its queue in the memo, for the others. */
RT_INLINE void post(struct rt_matcher *matcher, struct rt_endpoint *endpoint, enum rt_side side)
{
    const struct ringtrace_subject *subject = endpoint->event.subject;
    uint32_t memo = rt_row_of(subject)->memo;
    if (!memo || !endpoint->is_simple || matcher->queues_moved) {
        if (rt_row_of(subject)->way != RT_WAY_PAST)
            post_carefully(matcher, endpoint, side);
        return;
    }
    const struct rt_partner *other = matcher->by_rank[subject->peer];
    struct rt_message *message = add_side(matcher, endpoint, side, rt_queue_at(matcher, memo),
                                          other, !other->closed, other->closes_ns);
    if (message)
        rt_message_release(matcher, message);
}

bool rt_message_plan(struct rt_matcher *matcher, const struct rt_endpoint *endpoint,
                     struct rt_row *row, enum rt_side side)
{
    const struct ringtrace_subject *subject = &row->subject;
    const struct rt_partner *other = subject->peer >= 0 ? matcher->by_rank[subject->peer] : NULL;
    if (!other || !other->endpoint || endpoint->rank < 0 || !subject->comm ||
        subject->tag == RINGTRACE_ANY ||
        (endpoint->has_outcomes && subject->flags & RINGTRACE_REQUEST))
        return false;
    return find_queue(matcher, route_of(subject, side, endpoint->rank, subject->peer, subject->tag),
                      &row->memo) &&
           !matcher->queues_moved;
}

void rt_message_send(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    post(matcher, endpoint, RT_SENDING);
}

void rt_message_receive(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    post(matcher, endpoint, RT_RECEIVING);
}

bool rt_message_probe(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    const struct ringtrace_subject *subject = endpoint->event.subject;
    struct rt_route route = {
        subject->comm->comm->index, {subject->peer, endpoint->rank}, subject->tag};
    if (!resume(endpoint, &route, RT_RECEIVING) && endpoint->closed)
        return rt_open_step(endpoint)->view.in_doubt = true;
    struct rt_queue *queue = look_up_queue(matcher, route, &(uint32_t){0});
    if (!queue || !have_spare(matcher))
        return false;
    struct rt_link link = {
        {queue->first && rt_message_has(queue->first, RT_RECEIVING) ? queue->last : queue->first},
        RT_RECEIVING,
        RT_LINK_PROBE,
        0};
    if (link.message && !rt_message_has(link.message, RT_RECEIVING))
        rt_link_hold(link);
    else
        link.message = rt_queue_add(matcher, queue, subject->comm->comm, true);
    link.message->is.probed = true;
    return rt_link_use(matcher, endpoint, link, RT_AWAITS);
}

/* Delivers what is left over, unless the matching has failed. */
void rt_messages_close(struct rt_matcher *matcher)
{
    RT_EACH_ENTRY (const struct rt_queue, queue, matcher->queues) {
        for (struct rt_message *message = queue->first, *next; message; message = next) {
            next = message->next;
            rt_message_release(matcher, message);
        }
    }
    RT_EACH (struct rt_message *, slab, matcher->slabs) {
        for (size_t i = 0; i < SLAB_MESSAGES; i++)
            if ((*slab)[i].holds)
                rt_message_forget(matcher, &(*slab)[i]);
        free(*slab);
    }
    free(matcher->slabs.data);
    rt_table_close(&matcher->queues);
}
