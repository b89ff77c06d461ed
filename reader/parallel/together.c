/* Questions that all readers work on at once, and may swap data for. */
#include "reader/clocks/align.h"
#include "reader/parallel/parallel.h"
#include "reader/run/peers.h"

#include <stdlib.h>

static bool answer_for_caller(struct ringtrace_run *part, const void *question, size_t size,
                              struct rt_buffer *answer, struct ringtrace_error *error)
{
    answer->data = part->peers->link->answer(part, question, &size, error);
    answer->size = answer->capacity = answer->data ? size : 0;
    return answer->data;
}

/* A request is this, the question and the holdings. */
struct heading {
    _Alignas(max_align_t) size_t size;
    uint32_t reader;
    bool is_survey;
};

/* The reply is the answer, and a byte that is 0 if another reader's leaving stopped this one. */
bool rt_serve_together(struct rt_part *part, struct rt_wire *request, struct rt_wire *reply,
                       struct ringtrace_error *error)
{
    struct heading heading;
    RT_CARRY(request, heading);
    const void *question = request->bytes.data + request->at;
    request->at += heading.size;
    struct rt_peers peers = {part->readers, .reader = heading.reader};
    rt_carry_buffer(request, &peers.holdings);
    struct rt_buffer answer = {0};
    part->run->peers = &peers;
    bool done = request->failed ? rt_fail_memory(error)
                                : (heading.is_survey ? rt_clocks_serve : answer_for_caller)(
                                      part->run, question, heading.size, &answer, error);
    bool stopped = !done && peers.parted;
    part->run->peers = NULL;
    rt_peers_leave(&peers, part->farewells);
    rt_carry(reply, answer.data, done ? answer.size : 0);
    RT_CARRY(reply, done);
    free(answer.data);
    free(peers.holdings.data);
    return done || stopped;
}

static bool hold(struct rt_buffer *holdings, struct rt_holding next)
{
    return (holdings->size && RT_LAST(*holdings, struct rt_holding)->reader == next.reader) ||
           RT_PUSH(*holdings, next);
}

static bool list_holdings(const struct ringtrace_run *run, struct rt_buffer *holdings)
{
    int32_t next = 0;
    RT_EACH (const struct rt_process *, process, run->processes) {
        int32_t rank = (*process)->view.rank;
        if (rank < 0)
            break;
        if ((rank > next && !hold(holdings, (struct rt_holding){next, RINGTRACE_NONE})) ||
            !hold(holdings, (struct rt_holding){rank, (int32_t)(*process)->holder - 1}))
            return false;
        next = rank + 1;
    }
    return hold(holdings, (struct rt_holding){next, RINGTRACE_NONE});
}

static bool put_requests(struct rt_leader *leader, struct heading heading, const void *question)
{
    struct rt_buffer holdings = {0};
    bool done = list_holdings(leader->run, &holdings);
    for (; done && heading.reader < leader->link.count; heading.reader++) {
        struct rt_wire *request = rt_request(leader, heading.reader, rt_serve_together);
        RT_CARRY(request, heading);
        rt_carry(request, (void *)question, heading.size);
        rt_carry_buffer(request, &holdings);
        done = !request->failed;
    }
    for (uint32_t i = 0; !done && i < leader->link.count; i++)
        rt_wire_close(&leader->readers[i].wire);
    free(holdings.data);
    return done;
}

struct visiting {
    rt_answer_visitor *visit;
    void *argument;
    bool stopped; /* Some reader was. If that is by a later one's failure, its error counts. */
};

static bool visit_answer(struct rt_leader *leader, uint32_t reader, void *argument,
                         struct ringtrace_error *error)
{
    struct visiting *visiting = argument;
    struct rt_buffer *answer = &leader->readers[reader].wire.bytes;
    visiting->stopped |= !answer->data[--answer->size];
    return visiting->stopped || visiting->visit(answer->data, answer->size, visiting->argument) ||
           rt_fail_stopped(error);
}

static bool ask(struct rt_leader *leader, struct heading heading, const void *question,
                rt_answer_visitor *visit, void *argument, struct ringtrace_error *error)
{
    struct visiting visiting = {visit, argument, false};
    return rt_leader_place(leader, error) &&
           (put_requests(leader, heading, question) || rt_fail_memory(error)) &&
           rt_exchange_each(leader, visit_answer, &visiting, error) &&
           (!visiting.stopped ||
            RT_FAIL(error, RINGTRACE_ERROR_ARGUMENT, "the readers did not swap equally often"));
}

bool rt_leader_survey(struct rt_remote *remote, const void *question, size_t size,
                      rt_answer_visitor *visit, void *argument, struct ringtrace_error *error)
{
    struct rt_leader *leader = (struct rt_leader *)remote;
    if (!ringtrace_parallel_can_ask_all(leader->run))
        return RT_FAIL(error, RINGTRACE_ERROR_NOT_FOUND, "the readers cannot all be asked at once");
    leader->placed = 0;
    bool done =
        ask(leader, (struct heading){size, .is_survey = true}, question, visit, argument, error);
    leader->placed = 0;
    return done;
}

bool ringtrace_parallel_can_ask_all(const struct ringtrace_run *run)
{
    const struct rt_leader *leader = (const struct rt_leader *)run->remote;
    if (!leader || !leader->link.swap || leader->is_exchanging)
        return false;
    RT_EACH (const struct rt_process *, process, run->processes)
        if (!(*process)->holder)
            return false;
    return true;
}

enum ringtrace_status ringtrace_parallel_ask_all(struct ringtrace_run *run, const void *question,
                                                 size_t size, rt_answer_visitor *visit,
                                                 void *argument, struct ringtrace_error *error)
{
    if (!ringtrace_parallel_can_ask_all(run))
        return rt_error_set(error, RINGTRACE_ERROR_ARGUMENT,
                            "this run has no readers that can all be asked at once");
    return ask((struct rt_leader *)run->remote, (struct heading){.size = size}, question, visit,
               argument, error)
               ? RINGTRACE_OK
               : error->status;
}
