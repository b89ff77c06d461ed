/* What matched messages and collectives prove about the order of moments on different nodes. */
#include "formats/calls/calls.h"
#include "reader/clocks/align.h"
#include "reader/decode/walk.h"
#include "reader/matching/matcher.h"

/* Returns true if `ended` seems to have ended before `began` started. */
static bool show(struct rt_evidence *evidence, const struct ringtrace_call *began,
                 const struct ringtrace_call *ended)
{
    if (!ended->process || began->process->node == ended->process->node)
        return false;
    struct rt_precedence precedence = {{began->process->node, ended->process->node},
                                       {began->start_ns, ended->end_ns}};
    evidence->out_of_memory |= !evidence->take(precedence, evidence->argument);
    return ended->end_ns < began->start_ns;
}

static bool take_message(const struct ringtrace_message *message, void *argument)
{
    struct rt_evidence *evidence = argument;
    if (message->match != RINGTRACE_MATCHED)
        return true;
    bool violated = show(evidence, &message->send->posted, &message->receive->completed);
    if (rt_call_traits(message->send->posted.call) & RT_TRAIT_SYNCHRONOUS)
        violated |= show(evidence, &message->receive->posted, &message->send->completed);
    evidence->violations += violated;
    return !evidence->out_of_memory;
}

static bool reaches(const struct ringtrace_member *from, const struct ringtrace_member *to)
{
    if (from->call != to->call || !rt_member_is_needed(from))
        return false;
    if (from->to == RINGTRACE_TO_ROOT)
        return from->root == to->side.posted.process->rank;
    return !from->comm->remote || from->comm->local != to->comm->local;
}

static int64_t entry_ns(const struct rt_evidence *evidence, const struct ringtrace_member *member)
{
    const struct ringtrace_call *posted = &member->side.posted;
    const struct rt_buffer *pushes = evidence->pushes;
    return pushes ? rt_clock_push(&pushes[posted->process->node], posted->start_ns)
                  : posted->start_ns;
}

static bool take_collective(const struct ringtrace_collective *collective, void *argument)
{
    struct rt_evidence *evidence = argument;
    const struct ringtrace_member *members = collective->members;
    const struct ringtrace_member *end = members + collective->member_count;
    const struct ringtrace_member *hub = members;
    const struct ringtrace_member *root = NULL;
    const struct ringtrace_member *last = NULL;
    for (const struct ringtrace_member *member = members; member < end; member++) {
        const struct ringtrace_process *process = member->side.posted.process;
        hub = process->index < hub->side.posted.process->index ? member : hub;
        if (member->root == process->rank &&
            (!root || process->index < root->side.posted.process->index))
            root = member;
        int order = last ? RT_COMPARE(entry_ns(evidence, member), entry_ns(evidence, last)) : 1;
        if ((order > 0 || (!order && process->index > last->side.posted.process->index)) &&
            rt_member_is_needed(member))
            last = member;
    }
    hub = root ? root : evidence->checks ? last : hub;
    bool violated = false;
    for (const struct ringtrace_member *member = members; last && member < end; member++) {
        const struct ringtrace_side *side = &member->side;
        if (reaches(hub, member))
            violated |= show(evidence, &hub->side.posted, &side->completed);
        if (reaches(member, hub))
            violated |= show(evidence, &side->posted, &hub->side.completed);
        uint32_t node = side->posted.process->node;
        if (!root && side->completed.process && node != last->side.posted.process->node)
            violated |=
                reaches(last, member) && side->completed.end_ns < last->side.posted.start_ns;
    }
    evidence->partial |= last && !root && collective->member_count > 2;
    evidence->violations += violated;
    return !evidence->out_of_memory;
}

bool rt_evidence_read(const struct ringtrace_run *run, struct rt_evidence *evidence,
                      struct ringtrace_error *error)
{
    struct ringtrace_matching matching = {
        .size = sizeof matching,
        .argument = evidence,
        .message = evidence->stretch || evidence->skips_messages ? NULL : take_message,
        .collective = take_collective,
        .stretch = evidence->stretch,
        .share = evidence->share};
    const struct rt_manner manner = {evidence->checks ? "Checking clocks" : "Aligning clocks",
                                     .by_time = evidence->by_time,
                                     .between_nodes = !evidence->by_time};
    if (!rt_events_require(run, "matching messages", error))
        return false;
    return rt_matches_read(run, &matching, &(struct rt_selection){0}, manner, error) ||
           (evidence->out_of_memory && rt_fail_memory(error));
}
