/* A request that ends in the block in which it began gets its outcome when that block is decoded,
 * in the unused value of its first event. The few others are collected in advance. */
#include "formats/calls/calls.h"
#include "reader/matching/matcher.h"

#include <string.h>

struct far_outcome {
    struct rt_request_key key;
    uint64_t packed;
};

static uint64_t pack(enum rt_outcome_kind kind, int32_t peer, int32_t tag)
{
    return (uint64_t)kind << 62 | (uint64_t)(peer - RINGTRACE_OUTSIDE) << 32 | (uint32_t)tag;
}

static struct rt_request_outcome unpack(uint64_t packed)
{
    int32_t peer = (int32_t)(packed >> 32 & ((1U << 30) - 1)) + RINGTRACE_OUTSIDE;
    return (struct rt_request_outcome){(enum rt_outcome_kind)(packed >> 62), peer,
                                       (int32_t)(uint32_t)packed};
}

bool rt_subject_is_truncated(const struct ringtrace_subject *subject)
{
    const char *detail =
        ringtrace_process_name(subject->process, RINGTRACE_NAME_DETAIL, subject->detail);
    return detail && strstr(detail, "error=MPI_ERR_TRUNCATE");
}

/* 0 unless the event ends a request in a way that its beginning may not foretell. */
static uint64_t outcome_of(const struct rt_endpoint *endpoint, const struct ringtrace_subject *end,
                           bool call_failed)
{
    switch (end->kind) {
    case RINGTRACE_RECV:
        return pack(RT_OUTCOME_RESOLVED, end->peer, end->tag);
    case RINGTRACE_SEND_CANCELLED:
    case RINGTRACE_ABANDONED:
        if (end->peer >= 0 && end->tag >= 0 && rt_subject_is_truncated(end))
            return pack(RT_OUTCOME_RESOLVED, end->peer, end->tag);
        /* A receive that fails otherwise may have used up a message. */
        return pack(call_failed || !endpoint->cancels ? RT_OUTCOME_UNCERTAIN : RT_OUTCOME_CANCELLED,
                    0, 0);
    case RINGTRACE_RELEASED:
        return endpoint->cancels ? pack(RT_OUTCOME_UNCERTAIN, 0, 0) : 0;
    default:
        return 0;
    }
}

/* Marks the decoded block's own requests. With `failing`, which says whether the lane's last call
 * failed, it collects those of other blocks too: a block may begin with the parts of that call. */
static bool trace_back(struct rt_matcher *matcher, const struct rt_endpoint *endpoint,
                       const struct rt_block *block, bool *failing)
{
    struct rt_decoded *events = RT_ITEMS(matcher->decoding.events, struct rt_decoded);
    const struct rt_row *rows = RT_ITEMS(matcher->decoding.rows, struct rt_row);
    uint64_t first_id = rt_event_id(block->lane, block->first);
    bool call_failed = failing && *failing;
    for (uint32_t i = block->skip; i < block->count; i++) {
        const struct ringtrace_subject *subject = &rows[events[i].row].subject;
        if (!(subject->flags & RINGTRACE_PART))
            call_failed = subject->flags & RINGTRACE_FAILED;
        uint64_t packed = events[i].value ? outcome_of(endpoint, subject, call_failed) : 0;
        if (!packed)
            continue;
        uint64_t index = events[i].value - first_id;
        if (index >= block->skip && index < i) {
            uint8_t kind = rows[events[index].row].subject.kind;
            if (kind == RINGTRACE_POST || kind == RINGTRACE_SEND)
                events[index].value = packed;
        } else if (failing) {
            struct far_outcome far = {{endpoint->process->view.index, events[i].value}, packed};
            struct far_outcome *entry = rt_table_insert(&matcher->outcomes, &far.key);
            if (!entry)
                return rt_matcher_fail_memory(matcher);
            *entry = far;
        }
    }
    if (failing)
        *failing = call_failed;
    return true;
}

static void mark_block(struct rt_decoding *decoding, const struct rt_process *process,
                       const struct rt_block *block)
{
    struct rt_matcher *matcher = (struct rt_matcher *)decoding;
    const struct rt_endpoint *endpoint = matcher->partners[process->view.index].endpoint;
    if (endpoint->has_outcomes)
        trace_back(matcher, endpoint, block, NULL);
}

void rt_outcomes_open(struct rt_matcher *matcher)
{
    matcher->outcomes = RT_TABLE_OF(struct far_outcome);
    matcher->decoding.on_rows = mark_block;
}

/* True if the signature is a side of a message. */
static bool note_traits(struct rt_matcher *matcher, struct rt_endpoint *endpoint,
                        const struct rt_signature *sig)
{
    if (!rt_kind_is_mpi(sig->kind))
        return false;
    matcher->epochs |=
        endpoint->steps && sig->call >= RT_MPI_Win_post && sig->call < RT_MPI_Win_sync;
    endpoint->cancels |= sig->call == RT_MPI_Cancel || sig->kind == RINGTRACE_SEND_CANCELLED;
    endpoint->partitions |= sig->call == RT_MPI_Psend_init;
    endpoint->has_outcomes |=
        endpoint->cancels || sig->kind == RINGTRACE_ABANDONED ||
        (sig->kind == RINGTRACE_POST && (sig->peer == RINGTRACE_ANY || sig->tag == RINGTRACE_ANY));
    return rt_kind_has(sig->kind, RT_MESSAGE_SIDE);
}

static bool look_ahead(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    struct rt_decoding *decoding = &matcher->decoding;
    bool failing[RT_MAX_LANES] = {false};
    RT_EACH (const struct rt_block, block, endpoint->process->blocks[RT_BLOCK_EVENTS]) {
        if (!rt_selection_meets(&endpoint->selection, endpoint->process, block))
            continue;
        if (!rt_decoding_load_rows(decoding, &endpoint->selection, endpoint->process, block,
                                   matcher->error) ||
            (endpoint->has_outcomes &&
             !trace_back(matcher, endpoint, block, &failing[block->lane])))
            return false;
        RT_EACH (const struct rt_total, total, decoding->totals)
            if (endpoint->partitions && total->count &&
                !rt_ambiguity_notice(matcher, endpoint, total))
                return false;
    }
    rt_table_clear(&matcher->partitioned);
    return true;
}

bool rt_outcomes_scan(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    const struct rt_process *process = endpoint->process;
    struct rt_decoding *decoding = &matcher->decoding;
    int posting_lane = -1, calling_lane = -1;
    RT_EACH (const struct rt_block, block, process->blocks[RT_BLOCK_EVENTS]) {
        if (!rt_selection_meets(&endpoint->selection, process, block))
            continue;
        if (!rt_decoding_load(decoding, process, block, false, matcher->error))
            return false;
        RT_EACH (const struct rt_total, total, decoding->totals) {
            if (rt_kind_is_mpi(total->sig.kind)) {
                endpoint->multi_caller |= calling_lane >= 0 && calling_lane != block->lane;
                calling_lane = block->lane;
            }
            if (note_traits(matcher, endpoint, &total->sig)) {
                endpoint->threaded |= posting_lane >= 0 && posting_lane != block->lane;
                posting_lane = block->lane;
            }
        }
    }
    return !(endpoint->has_outcomes || endpoint->partitions) || look_ahead(matcher, endpoint);
}

struct rt_request_outcome rt_outcomes_take(struct rt_matcher *matcher,
                                           const struct rt_endpoint *endpoint)
{
    struct far_outcome wanted = {{endpoint->process->view.index, endpoint->event.id}, 0};
    const struct far_outcome *far =
        endpoint->event.value ? NULL : rt_table_find(&matcher->outcomes, &wanted.key);
    struct rt_request_outcome outcome = unpack(far ? far->packed : endpoint->event.value);
    if (far)
        rt_table_remove(&matcher->outcomes, &wanted.key);
    /* Whatever the file says, the peer can be used as an index. */
    outcome.peer =
        outcome.peer < (int64_t)matcher->run->info.ranks ? outcome.peer : RINGTRACE_OUTSIDE;
    return outcome;
}
