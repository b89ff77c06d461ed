/* Requests and replies. A request is the run's key, a verb and what that takes; a reply is an
 * outcome and the answer. An empty request dismisses a member. Every request gets one reply,
 * whatever fails, so that no member is left waiting. */
#include "reader/team/team.h"

#include <stdlib.h>

void rt_share_close(struct rt_share *share)
{
    if (share->run)
        rt_loader_close(&share->loader);
    ringtrace_run_close(share->run);
    rt_pieces_close(&share->pieces);
    rt_catalog_close(&share->catalog);
    free(share->entry.path);
    free(share->entry.id);
    free(share->entry.ring_dir);
    free(share->ring_dir);
    *share = (struct rt_share){0};
}

/* Replaces the request with the reply. `share` is NULL for lack of memory. */
static void answer(struct rt_share *share, struct rt_message *message)
{
    static rt_answerer *const answerers[] = {
        [RT_ASK_CATALOG] = rt_answer_catalog, [RT_ASK_LOCATE] = rt_answer_locate,
        [RT_ASK_LIST] = rt_answer_list,       [RT_ASK_TAKE] = rt_answer_take,
        [RT_ASK_RESOLVE] = rt_answer_resolve, [RT_ASK_CONDENSE] = rt_answer_condense,
        [RT_ASK_INDEX] = rt_answer_index,     [RT_ASK_FETCH] = rt_answer_fetch,
    };
    struct rt_input request =
        rt_input_of((struct rt_bytes){message->bytes.data, message->bytes.size});
    rt_get_number(&request);
    uint64_t verb = rt_get_number(&request);
    struct rt_message reply = {.failed = !share};
    struct ringtrace_error error;
    rt_put_outcome(&reply, NULL);
    if (share && verb >= RT_ASK_CLOSE) {
        rt_share_close(share);
    } else if (share && !answerers[verb](share, &request, &reply, &error)) {
        rt_message_close(&reply);
        rt_put_outcome(&reply, &error);
    }
    if (reply.failed)
        rt_message_close(&reply);
    rt_buffer_trim(&reply.bytes);
    rt_message_close(message);
    *message = reply;
}

static void send_message(const struct ringtrace_team *link, uint32_t to, struct rt_message *message)
{
    link->send(to, message->bytes.data, message->bytes.size, link->argument);
    rt_message_close(message);
}

static struct rt_message receive_message(const struct ringtrace_team *link, uint32_t from)
{
    size_t size;
    void *bytes = link->receive(from, &size, link->argument);
    return (struct rt_message){.bytes = {bytes, size, size}};
}

void ringtrace_team_serve(const struct ringtrace_team *team)
{
    struct known_share {
        uint64_t key;
        struct rt_share share;
    };
    struct rt_table shares = RT_TABLE_OF(struct known_share);
    struct rt_message message;
    while ((message = receive_message(team, 0)).bytes.size) {
        struct rt_input request =
            rt_input_of((struct rt_bytes){message.bytes.data, message.bytes.size});
        struct known_share *known = rt_table_insert(&shares, &(uint64_t){rt_get_number(&request)});
        answer(known ? &known->share : NULL, &message);
        send_message(team, 0, &message);
    }
    rt_message_close(&message);
    for (size_t i = 0; i < shares.count; i++)
        rt_share_close(&((struct known_share *)rt_table_at(&shares, i))->share);
    rt_table_close(&shares);
}

void ringtrace_team_dismiss(const struct ringtrace_team *team)
{
    for (uint32_t member = 1; member < team->members; member++)
        team->send(member, NULL, 0, team->argument);
}

void rt_request_begin(const struct rt_team *team, enum rt_verb verb, struct rt_message *message)
{
    rt_put_number(message, (uintptr_t)team);
    rt_put_number(message, verb);
}

/* Once the request is sent, unless it is the leader's own. */
static bool await_reply(struct rt_team *team, uint32_t member, struct rt_message *message,
                        struct rt_input *reply, struct ringtrace_error *error)
{
    if (member)
        *message = receive_message(&team->link, member);
    else
        answer(&team->own, message);
    *reply = rt_input_of((struct rt_bytes){message->bytes.data, message->bytes.size});
    return rt_get_outcome(reply, error);
}

bool rt_request_run(struct rt_team *team, uint32_t member, struct rt_message *message,
                    struct rt_input *reply, struct ringtrace_error *error)
{
    if (message->failed)
        return rt_fail_memory(error);
    pthread_mutex_lock(&team->lock);
    if (member)
        send_message(&team->link, member, message);
    bool done = await_reply(team, member, message, reply, error);
    pthread_mutex_unlock(&team->lock);
    return done;
}

bool rt_round_open(struct rt_round *round, struct rt_team *team, enum rt_verb verb,
                   struct ringtrace_error *error)
{
    uint32_t members = team->link.members;
    *round = (struct rt_round){team, verb, calloc(members, sizeof *round->messages),
                               calloc(members, sizeof *round->replies)};
    return (round->messages && round->replies) || rt_fail_memory(error);
}

void rt_round_close(struct rt_round *round)
{
    for (uint32_t member = 0; round->messages && member < round->team->link.members; member++)
        rt_message_close(&round->messages[member]);
    free(round->messages);
    free(round->replies);
    *round = (struct rt_round){0};
}

struct rt_message *rt_round_request(struct rt_round *round, uint32_t member)
{
    struct rt_message *request = &round->messages[member];
    if (!request->bytes.size)
        rt_request_begin(round->team, round->verb, request);
    return request;
}

bool rt_round_run(struct rt_round *round, struct ringtrace_error *error)
{
    struct rt_team *team = round->team;
    uint32_t members = team->link.members;
    for (uint32_t member = 0; member < members; member++)
        if (round->messages[member].failed)
            return rt_fail_memory(error);
    for (uint32_t member = 1; member < members; member++) {
        const struct rt_buffer *request = &round->messages[member].bytes;
        if (request->size)
            team->link.send(member, request->data, request->size, team->link.argument);
    }
    bool done = true;
    for (uint32_t member = 0; member < members; member++) {
        struct rt_message *message = &round->messages[member];
        struct ringtrace_error later;
        if (!message->bytes.size)
            continue;
        if (member)
            rt_message_close(message);
        done &= await_reply(team, member, message, &round->replies[member], done ? error : &later);
    }
    return done;
}
