#include "hang/history.h"

#include "base/memory.h"

#include <stdatomic.h>

struct channel_key {
    uint32_t comm;
    int32_t source;
    int32_t destination;
    uint32_t padding;
};

struct channel {
    struct channel_key key;
    int64_t pending;
    _Atomic int64_t under_way; /* Sent, less received. */
};

/* One with the rank RINGTRACE_NONE marks a communicator that was asked about. */
struct member {
    struct {
        uint32_t comm;
        int32_t rank;
    } key;
    uint64_t collectives; /* One worker reads all of a process. */
};

struct rt_history rt_history_open(const struct rt_trace *trace)
{
    return (struct rt_history){trace, RT_TABLE_OF(struct channel), RT_TABLE_OF(struct member)};
}

void rt_history_close(struct rt_history *history)
{
    rt_table_close(&history->channels);
    rt_table_close(&history->comms);
}

static struct channel_key inward(const struct ringtrace_subject *subject)
{
    return (struct channel_key){subject->comm->comm->index, subject->peer, subject->process->rank,
                                0};
}

void rt_history_ask_receive(struct rt_history *history, const struct ringtrace_subject *receive)
{
    struct channel_key key = inward(receive);
    ((struct channel *)rt_table_get(&history->channels, &key))->pending++;
}

void rt_history_ask_collectives(struct rt_history *history, const struct ringtrace_comm *comm)
{
    struct member member = {.key = {comm->index, RINGTRACE_NONE}};
    if (rt_table_find(&history->comms, &member.key))
        return;
    rt_table_get(&history->comms, &member.key);
    for (int side = 0; side < 2 && comm->groups[side]; side++) {
        for (uint32_t i = 0; i < comm->groups[side]->range_count; i++) {
            struct ringtrace_rank_range range = comm->groups[side]->ranges[i];
            for (uint32_t step = 0; range.first >= 0 && step < range.count; step++) {
                member.key.rank = range.first + (int32_t)step * range.stride;
                rt_table_get(&history->comms, &member.key);
            }
        }
    }
}

static struct member *find_member(const struct rt_history *history,
                                  const struct ringtrace_comm *comm, int32_t rank)
{
    const struct member wanted = {.key = {comm->index, rank}};
    return rank < 0 ? NULL : rt_table_find(&history->comms, &wanted.key);
}

/* The starts of a persistent collective repeat a number, and have a tag. */
static bool takes_a_number(const struct ringtrace_subject *subject)
{
    return subject->comm && subject->kind == RINGTRACE_COLLECTIVE && !subject->tag;
}

static void add_total(const struct ringtrace_total *total, unsigned worker, void *argument)
{
    (void)worker;
    const struct rt_history *history = argument;
    const struct ringtrace_subject *subject = total->subject;
    if (takes_a_number(subject)) {
        struct member *member = find_member(history, subject->comm->comm, subject->process->rank);
        if (member)
            member->collectives += total->count;
        return;
    }
    bool sends = subject->kind == RINGTRACE_SEND || subject->kind == RINGTRACE_SEND_CANCELLED;
    if (!subject->comm || !(sends || subject->kind == RINGTRACE_RECV))
        return;
    struct channel_key key = inward(subject);
    if (sends)
        key = (struct channel_key){key.comm, key.destination, key.source, 0};
    struct channel *channel = rt_table_find(&history->channels, &key);
    if (channel)
        channel->under_way += (subject->kind == RINGTRACE_SEND ? 1 : -1) * (int64_t)total->count;
}

bool rt_history_read(struct rt_history *history)
{
    return !(history->channels.count || history->comms.count) ||
           rt_trace_totals(history->trace, NULL, add_total, history);
}

bool rt_history_starves(const struct rt_history *history, const struct ringtrace_subject *receive)
{
    struct channel_key key = inward(receive);
    const struct channel *channel = rt_table_find(&history->channels, &key);
    const struct ringtrace_process *peer = ringtrace_run_rank(history->trace->run, receive->peer);
    return channel && peer && !peer->lost_events && channel->under_way >= 0 &&
           channel->under_way < channel->pending;
}

uint64_t rt_history_collectives(const struct rt_history *history, const struct ringtrace_comm *comm,
                                const struct ringtrace_process *process)
{
    const struct member *member = find_member(history, comm, process->rank);
    return member ? member->collectives : 0;
}

uint16_t rt_history_collective_call(const struct rt_history *history,
                                    const struct ringtrace_comm *comm, uint64_t number,
                                    int32_t rank)
{
    const struct ringtrace_filter filter = {.size = sizeof filter,
                                            .ranks = &(struct ringtrace_rank_range){rank, 1, 1},
                                            .rank_range_count = 1};
    struct ringtrace_error error;
    struct ringtrace_cursor *cursor;
    if (ringtrace_cursor_open(history->trace->run, &filter, RINGTRACE_BY_PROCESS, &cursor, &error))
        return 0;
    uint16_t call = 0;
    const struct ringtrace_event *event;
    while (!call && ringtrace_cursor_next(cursor, &event, &error) == RINGTRACE_OK && event)
        if (takes_a_number(event->subject) && event->subject->comm->comm == comm &&
            event->value == number)
            call = event->subject->call;
    ringtrace_cursor_close(cursor);
    return call;
}
