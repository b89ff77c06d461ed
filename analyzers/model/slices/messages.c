/* Lists the messages of a close view. */
#include "model/slices/slicing.h"

#define MOST_MESSAGES 50000

struct message {
    int32_t src, dst, tag;
    int64_t sent_ns, received_ns;
    uint64_t bytes;
};

struct messages {
    const struct rt_trace *trace;
    size_t most; /* Past one more than this, they are dropped. */
    struct message *list;
    size_t count;
};

static bool add_message(const struct ringtrace_message *message, void *argument)
{
    struct messages *messages = argument;
    const struct rt_trace *trace = messages->trace;
    if (messages->count <= messages->most && message->match == RINGTRACE_MATCHED &&
        message->receive->completed.process && rt_trace_selects(trace, message->source) &&
        rt_trace_selects(trace, message->destination) &&
        message->send->posted.start_ns < trace->filter.to_ns &&
        message->receive->completed.end_ns >= trace->filter.from_ns)
        RT_APPEND(messages->list, messages->count,
                  (struct message){message->source, message->destination, message->tag,
                                   message->send->posted.start_ns,
                                   message->receive->completed.end_ns, message->send->bytes});
    return true;
}

bool rt_messages_share(const struct rt_trace *trace, struct ringtrace_share *share,
                       const void *question, struct rt_message *answer)
{
    struct messages messages = {trace, .most = *(const size_t *)question};
    const struct ringtrace_matching matching = {sizeof matching, &messages, add_message,
                                                .share = share};
    struct ringtrace_error error;
    bool done =
        rt_trace_check(trace, ringtrace_matches_read(trace->run, &matching, &error), &error);
    RT_CARRY_ARRAY(answer, messages.list, messages.count);
    free(messages.list);
    return done;
}

static bool add_share(struct rt_message *answer, void *argument)
{
    struct messages *all = argument, theirs = {0};
    RT_CARRY_ARRAY(answer, theirs.list, theirs.count);
    for (size_t i = 0; i < theirs.count && all->count <= all->most; i++)
        RT_APPEND(all->list, all->count, theirs.list[i]);
    return true;
}

static int compare_messages(const void *a, const void *b)
{
    const struct message *left = a, *right = b;
    return RT_ORDER(RT_COMPARE(left->sent_ns, right->sent_ns), RT_COMPARE(left->src, right->src),
                    RT_COMPARE(left->dst, right->dst),
                    RT_COMPARE(left->received_ns, right->received_ns),
                    RT_COMPARE(left->tag, right->tag), RT_COMPARE(left->bytes, right->bytes));
}

bool rt_slicing_list_messages(const struct rt_slicing *slicing, struct ringtrace_table *table)
{
    static const struct rt_column columns[] = {
        {"src", NULL, RT_CELL_INTEGER},           {"dst", NULL, RT_CELL_INTEGER},
        {"start_seconds", NULL, RT_CELL_INSTANT}, {"length_seconds", NULL, RT_CELL_DURATION},
        {"tag", NULL, RT_CELL_INTEGER},           {"bytes", NULL, RT_CELL_BYTES},
    };
    struct messages all = {.most = rt_slicing_limit(slicing, MOST_MESSAGES)};
    bool done = rt_shares_run(slicing->trace,
                              (struct rt_sharing){rt_messages_share, &all.most, sizeof all.most,
                                                  UINT32_MAX, add_share, .argument = &all});
    rt_keep(all.list);
    if (!done || all.count > all.most)
        return done;
    RT_SORT(all.list, all.count, compare_messages);
    struct ringtrace_table *part = rt_slicing_add_part(slicing, "messages", table);
    RT_ANSWER_COLUMNS(part, columns);
    RT_EACH_IN (const struct message, each, all.list, all.count)
        RT_ROW(part, rt_cell_rank(each->src), rt_cell_rank(each->dst),
               rt_cell_instant(each->sent_ns),
               rt_cell_duration((rt_sum)each->received_ns - each->sent_ns), rt_cell_rank(each->tag),
               rt_cell_bytes(each->bytes));
    return true;
}
