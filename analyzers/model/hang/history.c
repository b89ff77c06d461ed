#include "model/hang/history.h"

#include "common/kinds.h"
#include "model/core/ask.h"
#include "model/core/coverage.h"
#include "model/core/errands.h"
#include "model/core/shares.h"

#include <stdlib.h>

struct channel_key {
    uint32_t comm;
    int32_t source;
    int32_t destination;
    int32_t tag; /* RINGTRACE_ANY for all together. */
};

struct channel {
    struct channel_key key;
    int64_t pending;
    int64_t under_way; /* Sent, less received. */
    bool delivered;    /* The message of its source's open MPI_Sendrecv. */
    bool lacks_tags;   /* Some were counted without theirs. */
    bool has_zeros;    /* Some have the tag 0, as have all that were kept only as totals. */
};

/* One with the rank RINGTRACE_NONE marks a communicator that was asked about. */
struct member {
    struct {
        uint32_t comm;
        int32_t rank;
    } key;
    uint64_t collectives;
};

struct rt_history rt_history_open(const struct rt_trace *trace)
{
    return (struct rt_history){trace, RT_TABLE_NEW(struct channel), RT_TABLE_NEW(struct member)};
}

static struct channel_key channel_of(const struct ringtrace_subject *subject, int32_t tag)
{
    bool sends = rt_kind_has(subject->kind, RT_P2P_TRAFFIC);
    int32_t rank = subject->process->rank;
    return (struct channel_key){subject->comm->comm->index, sends ? rank : subject->peer,
                                sends ? subject->peer : rank, tag};
}

static struct channel *find_channel(const struct rt_history *history,
                                    const struct ringtrace_subject *subject, int32_t tag)
{
    struct channel_key key = channel_of(subject, tag);
    return rt_table_find(history->channels, &key);
}

static void count_messages(const struct rt_history *history, struct channel_key key, int64_t count)
{
    struct channel *tagged = key.tag >= 0 ? rt_table_find(history->channels, &key) : NULL;
    int32_t tag = key.tag;
    key.tag = RINGTRACE_ANY;
    struct channel *all = rt_table_find(history->channels, &key);
    if (all) {
        all->under_way += count;
        all->lacks_tags |= tag == RINGTRACE_NONE;
        all->has_zeros |= tag == 0;
    }
    if (tagged)
        tagged->under_way += count;
}

void rt_history_ask_receive(struct rt_history *history, const struct ringtrace_subject *receive)
{
    struct channel_key key = channel_of(receive, RINGTRACE_ANY);
    ((struct channel *)rt_table_get(history->channels, &key))->pending++;
    key.tag = receive->tag;
    if (key.tag >= 0)
        ((struct channel *)rt_table_get(history->channels, &key))->pending++;
}

void rt_history_ask_send(struct rt_history *history, const struct ringtrace_subject *send)
{
    struct channel_key key = channel_of(send, RINGTRACE_ANY);
    rt_table_get(history->channels, &key);
}

static struct member *get_member(const struct rt_history *history, uint32_t comm, int32_t rank)
{
    return rt_table_get(history->comms, &(struct member){.key = {comm, rank}});
}

static struct member *find_member(const struct rt_history *history, uint32_t comm, int32_t rank)
{
    return rt_table_find(history->comms, &(struct member){.key = {comm, rank}});
}

void rt_history_ask_collectives(struct rt_history *history, const struct ringtrace_comm *comm)
{
    get_member(history, comm->index, RINGTRACE_NONE);
}

/* The starts of a persistent collective repeat a number, and have a tag. */
static bool takes_a_number(const struct ringtrace_subject *subject)
{
    return subject->comm && subject->kind == RINGTRACE_COLLECTIVE && !subject->tag;
}

/* What to add to a channel or, with RINGTRACE_NONE as destination, to its source as a member. */
struct term {
    struct channel_key key;
    int64_t count;
};

struct counting {
    struct rt_task task;
    const struct rt_history *history;
};

/* Tags that nobody asked about are counted together. */
static int32_t counted_tag(const struct rt_history *history,
                           const struct ringtrace_subject *subject)
{
    if (subject->tag < 0)
        return RINGTRACE_NONE;
    return !subject->tag || find_channel(history, subject, subject->tag) ? subject->tag
                                                                         : RINGTRACE_ANY;
}

static void take(const struct rt_task *task, const struct rt_batch *batch,
                 struct rt_partial *partial)
{
    const struct rt_history *history = ((const struct counting *)task)->history;
    for (const struct ringtrace_total *total = batch->totals; total < batch->end; total++) {
        const struct ringtrace_subject *subject = total->subject;
        bool takes_back =
            rt_kind_has(subject->kind, RT_TAKES_BACK) || subject->kind == RINGTRACE_RECV;
        int32_t rank = batch->process->rank;
        struct channel_key key;
        if (takes_a_number(subject) && rank >= 0 &&
            find_member(history, subject->comm->comm->index, RINGTRACE_NONE))
            key = (struct channel_key){subject->comm->comm->index, rank, RINGTRACE_NONE, 0};
        else if (subject->comm && (takes_back || subject->kind == RINGTRACE_SEND) &&
                 subject->peer >= 0 && rank >= 0 && find_channel(history, subject, RINGTRACE_ANY))
            key = channel_of(subject, counted_tag(history, subject));
        else
            continue;
        struct term *term = rt_table_get(&partial->entries, &key);
        term->count += takes_back ? -(int64_t)total->count : (int64_t)total->count;
    }
}

static void merge(void *entry, const void *other)
{
    ((struct term *)entry)->count += ((const struct term *)other)->count;
}

/* Of struct term, and owned; NULL after a failure. */
static struct rt_table *count_terms(const struct rt_history *history)
{
    static const struct rt_analysis analysis = {
        .size = sizeof(struct counting), .take = take, .merge = merge};
    struct rt_pass *pass = rt_pass_new();
    struct counting *counting = rt_pass_add(pass, &analysis, history->trace);
    counting->task.result.entries = RT_TABLE_OF(struct term);
    counting->history = history;
    return rt_pass_run(pass) ? &counting->task.result.entries : NULL;
}

static void add_terms(const struct rt_history *history, const struct rt_table *terms)
{
    RT_EACH_ENTRY (const struct term, term, terms) {
        if (term->key.destination == RINGTRACE_NONE)
            get_member(history, term->key.comm, term->key.source)->collectives +=
                (uint64_t)term->count;
        else
            count_messages(history, term->key, term->count);
    }
}

static void deal_key(struct ringtrace_parcel *parcels, int32_t reader, struct channel_key key)
{
    if (reader == RINGTRACE_NONE)
        return;
    struct channel_key *keys = parcels[reader].bytes;
    size_t count = parcels[reader].size / sizeof key;
    RT_PUSH(keys, count, key);
    parcels[reader] = (struct ringtrace_parcel){keys, count * sizeof key};
}

/* A channel goes to the readers of its two ends. A communicator goes to all, as a channel between
 * nobody. */
static void deal(const struct rt_history *history, const struct ringtrace_run *part,
                 struct ringtrace_parcel *parcels)
{
    RT_EACH_ENTRY (const struct channel, channel, history->channels) {
        int32_t first = ringtrace_parallel_holder(part, channel->key.source);
        int32_t second = ringtrace_parallel_holder(part, channel->key.destination);
        deal_key(parcels, first, channel->key);
        deal_key(parcels, second == first ? RINGTRACE_NONE : second, channel->key);
    }
    RT_EACH_ENTRY (const struct member, asked, history->comms)
        for (uint32_t reader = 0; reader < ringtrace_parallel_place(part).readers; reader++)
            deal_key(parcels, (int32_t)reader,
                     (struct channel_key){asked->key.comm, RINGTRACE_NONE, RINGTRACE_NONE, 0});
}

/* The question is the address of rank 0's history, which the reader on that rank deals out. */
bool rt_errand_history(const struct rt_trace *part, struct rt_message *question,
                       struct rt_message *answer)
{
    const struct rt_history *const *whole = rt_message_get(question, sizeof(void *));
    struct ringtrace_place place = ringtrace_parallel_place(part->run);
    struct ringtrace_parcel *parcels = rt_new(place.readers, sizeof *parcels);
    struct ringtrace_error error;
    if (!place.reader)
        deal(*whole, part->run, parcels);
    if (!rt_trace_check(part, ringtrace_parallel_swap(part->run, parcels, &error), &error))
        return false;
    const struct channel_key *keys = rt_keep(parcels[0].bytes);
    struct rt_history own = rt_history_open(part);
    RT_EACH_IN (const struct channel_key, key, keys, parcels[0].size / sizeof *keys) {
        if (key->source == RINGTRACE_NONE && key->destination == RINGTRACE_NONE)
            get_member(&own, key->comm, RINGTRACE_NONE);
        else
            rt_table_get(own.channels, key);
    }
    struct rt_table *terms = count_terms(&own);
    if (terms)
        rt_carry_entries(answer, terms);
    return terms;
}

static bool take_terms(struct rt_message *answer, void *history)
{
    struct rt_table terms = {0};
    rt_carry_entries(answer, &terms);
    add_terms(history, &terms);
    return true;
}

bool rt_history_read(struct rt_history *history)
{
    RT_SCOPE;
    if (!history->channels->count && !history->comms->count)
        return true;
    if (rt_errand_can_run(history->trace))
        return rt_errand_run(history->trace, RT_ERRAND_HISTORY, (const void *)&history,
                             sizeof(void *), take_terms, history);
    const struct rt_table *terms = count_terms(history);
    if (terms)
        add_terms(history, terms);
    return terms;
}

void rt_history_settle_send(struct rt_history *history, const struct ringtrace_subject *send)
{
    struct channel *channel = find_channel(history, send, RINGTRACE_ANY);
    if (channel->under_way != -1 || !rt_coverage_of(history->trace, send->process).has_all_calls)
        return;
    channel->delivered = true;
    count_messages(history, channel_of(send, send->tag), 1);
}

bool rt_history_delivered(const struct rt_history *history, const struct ringtrace_subject *send)
{
    return find_channel(history, send, RINGTRACE_ANY)->delivered;
}

/* Whether the count under the tag of `send` holds all messages with that tag, and no others. */
static bool knows_tag(const struct rt_history *history, const struct channel *all,
                      const struct ringtrace_subject *send)
{
    if (all->lacks_tags || send->tag)
        return !all->lacks_tags && !all->has_zeros;
    return !rt_coverage_has_gap(history->trace, send->peer) &&
           !rt_coverage_of(history->trace, send->process).has_gap;
}

bool rt_history_received(const struct rt_history *history, const struct ringtrace_subject *send)
{
    const struct channel *all = find_channel(history, send, RINGTRACE_ANY);
    if (!all || !rt_coverage_of(history->trace, send->process).has_all_calls)
        return false;
    const struct channel *tagged =
        knows_tag(history, all, send) ? find_channel(history, send, send->tag) : NULL;
    return (tagged ? tagged : all)->under_way == 0;
}

bool rt_history_offers(const struct rt_history *history, const struct ringtrace_subject *receive)
{
    const struct channel *channel = find_channel(history, receive, receive->tag);
    return channel && channel->under_way >= channel->pending;
}

bool rt_history_starves(const struct rt_history *history, const struct ringtrace_subject *receive)
{
    const struct channel *channel = find_channel(history, receive, RINGTRACE_ANY);
    const struct ringtrace_process *peer = ringtrace_run_rank(history->trace->run, receive->peer);
    return channel && peer && rt_coverage_of(history->trace, peer).has_all_calls &&
           channel->under_way >= 0 && channel->under_way < channel->pending;
}

uint64_t rt_history_collectives(const struct rt_history *history, const struct ringtrace_comm *comm,
                                const struct ringtrace_process *process)
{
    const struct member *member =
        process->rank < 0 ? NULL : find_member(history, comm->index, process->rank);
    return member ? member->collectives : 0;
}

struct ringtrace_subject rt_history_collective(const struct rt_history *history,
                                               const struct ringtrace_comm *comm, uint64_t number,
                                               int32_t rank)
{
    const struct rt_trace whole = rt_trace_whole(history->trace),
                          *one = rt_trace_of_rank(&whole, rank);
    struct ringtrace_subject made = {0};
    struct ringtrace_error error;
    struct ringtrace_cursor *cursor;
    if (ringtrace_cursor_open(one->run, &one->filter, RINGTRACE_BY_PROCESS, &cursor, &error))
        return made;
    const struct ringtrace_event *event;
    while (!made.call && ringtrace_cursor_next(cursor, &event, &error) == RINGTRACE_OK && event)
        if (takes_a_number(event->subject) && event->subject->comm->comm == comm &&
            event->value == number)
            made = *event->subject;
    ringtrace_cursor_close(cursor);
    return made;
}
