/* Pairs the sends and receives of each route, first with first. It is inline, for speed. */
#ifndef RT_QUEUES_H
#define RT_QUEUES_H

#include "reader/matching/links.h"

/* MPIs send up to about this much without waiting for the receiver. */
#define RT_EAGER_BYTES 32768

/* The sides that wait on a route: all sends, or all receives. After the receives there may be one
 * message without sides, which a probe looks at. */
struct rt_queue {
    struct rt_route key;
    struct rt_message *first;
    struct rt_message *last;
};

/* A row's memo is 1 + the index of its queue, until the matcher's `queues_moved`. */
static inline struct rt_queue *rt_queue_at(const struct rt_matcher *matcher, uint32_t memo)
{
    return (struct rt_queue *)matcher->queues.entries + memo - 1;
}

static inline bool rt_message_has(const struct rt_message *message, enum rt_side side)
{
    return message->sides[side].posted.process != NULL;
}

/* Held once, for the caller. The matcher must have a spare one. */
RT_INLINE struct rt_message *rt_message_make(struct rt_matcher *matcher,
                                             const struct rt_route *route,
                                             const struct ringtrace_comm *comm)
{
    struct rt_message *message = matcher->spare_messages;
    matcher->spare_messages = message->next;
    message->next = NULL;
    message->holds = 1;
    message->is = (struct rt_message_flags){0};
    message->far_share = 0;
    message->ambiguous_ns = INT64_MAX;
    message->wanted_ns[0] = message->wanted_ns[1] = INT64_MIN;
    message->route = *route;
    message->comm = comm;
    message->sides[0].posted.process = message->sides[1].posted.process = NULL;
    return message;
}

/* The queue's hold on the message passes to the caller. */
RT_INLINE struct rt_message *rt_queue_pop(struct rt_matcher *matcher, struct rt_queue *queue)
{
    struct rt_message *message = queue->first;
    if (!(queue->first = message->next))
        matcher->busy_queues--;
    return message;
}

/* The message that awaits the side, held for the caller; or NULL. */
RT_INLINE struct rt_message *rt_queue_take(struct rt_matcher *matcher, struct rt_queue *queue,
                                           enum rt_side side)
{
    if (!queue->first)
        return NULL;
    if (rt_message_has(queue->first, !side))
        return rt_queue_pop(matcher, queue);
    if (!RT_RARELY(!rt_message_has(queue->last, side)))
        return NULL;
    queue->last->holds++;
    return queue->last;
}

/* As rt_message_make. `waits` is false if no later side of the other process can complete it. */
RT_INLINE struct rt_message *rt_queue_add(struct rt_matcher *matcher, struct rt_queue *queue,
                                          const struct ringtrace_comm *comm, bool waits)
{
    struct rt_message *message = rt_message_make(matcher, &queue->key, comm);
    if (RT_RARELY(!waits))
        return message;
    if (queue->first) {
        queue->last->next = message;
    } else {
        queue->first = message;
        matcher->busy_queues++;
    }
    queue->last = message;
    message->holds++;
    return message;
}

/* For a send by the step, to a process that could take it until `closes_ns`. */
RT_INLINE void rt_send_judge(struct rt_message *message, const struct ringtrace_step *step,
                             uint64_t bytes, int64_t closes_ns)
{
    message->is.hopeless = step->call.start_ns >= closes_ns;
    message->is.needs_receive = bytes > RT_EAGER_BYTES || step->traits & RT_TRAIT_SYNCHRONOUS;
}

#endif
