#include "model/check/endings.h"

#include "model/check/details.h"
#include "model/core/coverage.h"

/* The pending receive with the most room on a route; its `bytes` are 0 if any room is unknown. */
struct room {
    struct rt_route_key key;
    struct ringtrace_activity receive;
};

static bool has_wildcard(int32_t source, int32_t tag)
{
    return source == RINGTRACE_ANY || tag == RINGTRACE_ANY;
}

static struct rt_ending *get_ending(struct rt_endings *endings,
                                    const struct ringtrace_subject *subject)
{
    return rt_table_get(endings->ranks, &(struct rt_ending_key){subject->comm->comm->index,
                                                                subject->process->rank});
}

/* If the record lacks its end, a receive from any rank may have got a message that is in no trace.
 */
static void add_unplaced(struct rt_ending *ending, const struct ringtrace_present *present,
                         const struct ringtrace_activity *receive, bool is_request)
{
    ending->unplaced++;
    ending->is_request = is_request;
    ending->receive = *receive;
    if (receive->subject.peer == RINGTRACE_ANY && !present->last_word &&
        present->process->state == RINGTRACE_PROCESS_DEAD)
        ending->receive.bytes = 0;
}

static void add_member(struct rt_endings *endings, const struct ringtrace_activity *call)
{
    const struct ringtrace_subject *subject = &call->subject;
    struct rt_open_collective *open = rt_table_get(
        endings->collectives, &(struct rt_collective_key){subject->comm->comm->index, call->value});
    struct ringtrace_call posted = {subject->process, call->start_ns, call->start_ns, subject->site,
                                    .call = subject->call};
    RT_PUSH(open->members, open->count,
            (struct ringtrace_member){{posted, posted, call->bytes, .freed = !call->bytes,
                                       .details = rt_subject_detail(subject)},
                                      subject->comm,
                                      subject->peer,
                                      subject->call,
                                      0});
}

static void add_call(struct rt_endings *endings, const struct ringtrace_present *present,
                     const struct ringtrace_activity *call)
{
    const struct ringtrace_subject *subject = &call->subject;
    struct rt_ending *ending = get_ending(endings, subject);
    ending->in_exchange |= subject->kind == RINGTRACE_SEND || subject->kind == RINGTRACE_POST;
    if (subject->kind == RINGTRACE_COLLECTIVE && call->value) {
        ending->collective = call->value;
        add_member(endings, call);
    } else if (subject->kind == RINGTRACE_SEND) {
        RT_PUSH(endings->sends, endings->send_count, *call);
    } else if (subject->kind == RINGTRACE_POST) {
        add_unplaced(ending, present, call, false);
    }
}

static void add_request(struct rt_endings *endings, const struct ringtrace_present *present,
                        struct ringtrace_activity receive)
{
    const struct ringtrace_subject *subject = &receive.subject;
    struct rt_ending *ending = get_ending(endings, subject);
    if (has_wildcard(subject->peer, subject->tag)) {
        add_unplaced(ending, present, &receive, true);
        return;
    }
    /* The message of a matched probe gets its buffer from MPI_Mrecv. */
    const struct ringtrace_activity *call = (uint32_t)receive.thread < present->thread_count
                                                ? present->threads[receive.thread]->call
                                                : NULL;
    if (!receive.bytes && call && call->subject.call == receive.awaited_in) {
        receive.bytes = call->bytes;
        receive.subject.call = call->bytes ? call->subject.call : subject->call;
        receive.subject.site = call->bytes ? call->subject.site : subject->site;
    }
    struct rt_route_key route = {ending->key.comm, subject->peer, ending->key.rank, subject->tag};
    struct room *room = rt_table_get(endings->rooms, &route);
    if (!room->receive.subject.process || !receive.bytes ||
        (room->receive.bytes && receive.bytes > room->receive.bytes))
        room->receive = receive;
}

static void add_present(struct rt_endings *endings, const struct ringtrace_present *present)
{
    for (uint32_t i = 0; i < present->thread_count; i++)
        if (present->threads[i]->moved_on &&
            (present->threads[i]->call || present->threads[i]->last_call))
            return;
    for (uint32_t i = 0; i < present->thread_count; i++) {
        const struct ringtrace_activity *call = present->threads[i]->call;
        if (call && call->subject.comm && !present->threads[i]->ended)
            add_call(endings, present, call);
    }
    for (uint32_t i = 0; i < present->request_count; i++) {
        const struct ringtrace_activity *request = present->requests[i];
        if (request->subject.comm && request->subject.kind == RINGTRACE_POST)
            add_request(endings, present, *request);
    }
}

bool rt_endings_read(const struct rt_trace *trace, struct rt_endings *endings)
{
    *endings = (struct rt_endings){.ranks = RT_TABLE_NEW(struct rt_ending),
                                   .collectives = RT_TABLE_NEW(struct rt_open_collective),
                                   .rooms = RT_TABLE_NEW(struct room)};
    RT_EACH_OF (process, ringtrace_run_process, trace->run) {
        struct ringtrace_present *present;
        struct ringtrace_error error;
        if (process->rank < 0 || process->state == RINGTRACE_PROCESS_FINISHED ||
            process->state == RINGTRACE_PROCESS_RUNNING)
            continue;
        if (!rt_trace_check(trace, ringtrace_present_open(trace->run, process, &present, &error),
                            &error))
            return false;
        add_present(endings, present);
        ringtrace_present_close(present);
    }
    return true;
}

const struct rt_ending *rt_ending_of(const struct rt_endings *endings,
                                     const struct ringtrace_comm *comm, int32_t rank)
{
    return comm && endings->ranks->count
               ? rt_table_find(endings->ranks, &(struct rt_ending_key){comm->index, rank})
               : NULL;
}

void rt_leftover_merge(struct rt_table *leftovers, const struct rt_leftover *other)
{
    struct rt_leftover *left = rt_table_get(leftovers, &other->key);
    const struct rt_left_send *send = &other->unreceived;
    bool both = send->call && left->unreceived.call;
    left->in_doubt |= other->in_doubt || (both && (send->thread != left->unreceived.thread ||
                                                   send->start_ns == left->unreceived.start_ns));
    if (send->call && (!both || send->start_ns < left->unreceived.start_ns))
        left->unreceived = *send;
    if (RT_ORDER(RT_COMPARE(other->arriving.bytes, left->arriving.bytes),
                 RT_COMPARE(left->arriving.start_ns, other->arriving.start_ns)) > 0)
        left->arriving = other->arriving;
    left->unsent += other->unsent;
}

void rt_leftovers_add(struct rt_table *leftovers, const struct ringtrace_message *message)
{
    const struct ringtrace_side *send = message->send, *receive = message->receive;
    struct rt_leftover left = {
        .key = {message->comm->index, message->source, message->destination, message->tag},
        .unsent = !send,
        .in_doubt = message->match == RINGTRACE_AMBIGUOUS || (send && !receive && send->freed) ||
                    (!send && receive->freed)};
    if (send && receive && !left.in_doubt && (receive->completed.process || receive->freed))
        return;
    if (send)
        *(receive ? &left.arriving : &left.unreceived) =
            (struct rt_left_send){send->posted.start_ns, send->bytes, send->posted.site,
                                  send->posted.call, send->posted.thread};
    rt_leftover_merge(leftovers, &left);
}

/* The sends in progress come after all that were recorded. */
static void add_open_sends(const struct rt_endings *endings, struct rt_table *leftovers)
{
    RT_EACH_IN (const struct ringtrace_activity, call, endings->sends, endings->send_count) {
        const struct ringtrace_subject *subject = &call->subject;
        struct rt_leftover left = {.key = {subject->comm->comm->index, subject->process->rank,
                                           subject->peer, subject->tag}};
        const struct rt_leftover *before = rt_table_find(leftovers, &left.key);
        *(before && before->unsent ? &left.arriving : &left.unreceived) = (struct rt_left_send){
            call->start_ns, call->bytes, subject->site, subject->call, (uint16_t)call->thread};
        rt_leftover_merge(leftovers, &left);
    }
}

static void blame(const struct ringtrace_activity *receive, const struct rt_leftover *left,
                  const struct rt_left_send *send, struct rt_table *findings)
{
    struct rt_case found = {.key = {RT_TRUNCATED, left->key.destination, left->key.source,
                                    left->key.comm, receive->subject.call, RINGTRACE_RECEIVER,
                                    .variant = 0},
                            .count = 1,
                            .order = receive->start_ns,
                            .site = receive->subject.site,
                            .other_rank = left->key.source,
                            .other_site = send->site};
    RT_MISMATCH_ADD(findings, &found,
                    "tag %d, %s bytes were sent and it has room for %s; the rank ended before the "
                    "receive did",
                    left->key.tag, rt_spell_count(send->bytes).text,
                    rt_spell_count(receive->bytes).text);
}

/* The messages that an ending's unplaced receive might get. */
struct choice {
    struct rt_ending_key key;
    uint64_t wildcards; /* As matching has seen them. */
    bool may_fit;
    const struct rt_leftover *first;
};

static void consider(const struct rt_trace *trace, const struct rt_ending *ending,
                     const struct rt_leftover *left, struct choice *choice)
{
    const struct ringtrace_subject *receive = &ending->receive.subject;
    if (has_wildcard(left->key.source, left->key.tag)) {
        choice->wildcards += left->unsent;
        return;
    }
    if (!ending->unplaced ||
        (receive->peer != RINGTRACE_ANY && receive->peer != left->key.source) ||
        (receive->tag != RINGTRACE_ANY && receive->tag != left->key.tag))
        return;
    choice->may_fit |= left->in_doubt || rt_coverage_has_gap(trace, left->key.source);
    if (!left->unreceived.call || choice->may_fit)
        return;
    choice->may_fit = left->unreceived.bytes <= ending->receive.bytes;
    if (!choice->first || left->unreceived.start_ns < choice->first->unreceived.start_ns)
        choice->first = left;
}

void rt_endings_judge(const struct rt_trace *trace, const struct rt_endings *endings,
                      struct rt_table *leftovers, struct rt_table *findings)
{
    RT_SCOPE;
    struct rt_table *choices = RT_TABLE_NEW(struct choice);
    add_open_sends(endings, leftovers);
    RT_EACH_ENTRY (const struct rt_leftover, left, leftovers) {
        struct rt_ending_key key = {left->key.comm, left->key.destination};
        const struct rt_ending *ending = rt_table_find(endings->ranks, &key);
        if (ending && !rt_coverage_has_gap(trace, key.rank))
            consider(trace, ending, left, rt_table_get(choices, &key));
    }
    RT_EACH_ENTRY (const struct rt_leftover, left, leftovers) {
        const struct room *room = rt_table_find(endings->rooms, &left->key);
        const struct choice *choice =
            rt_table_find(choices, &(struct rt_ending_key){left->key.comm, left->key.destination});
        if (room && choice && !choice->wildcards && !left->in_doubt && room->receive.bytes &&
            left->arriving.bytes > room->receive.bytes &&
            !rt_coverage_has_gap(trace, left->key.source))
            blame(&room->receive, left, &left->arriving, findings);
    }
    RT_EACH_ENTRY (const struct choice, choice, choices) {
        const struct rt_ending *ending = rt_table_find(endings->ranks, &choice->key);
        if (choice->first && !choice->may_fit && ending->unplaced == 1 && ending->receive.bytes &&
            choice->wildcards == ending->is_request)
            blame(&ending->receive, choice->first, &choice->first->unreceived, findings);
    }
}
