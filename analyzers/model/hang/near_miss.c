/* The totals say for certain which pairs of ranks have messages left over. Only the events have
 * tags, so those of the few ranks concerned are read too. */
#include "model/hang/near_miss.h"

#include "common/kinds.h"
#include "model/core/ask.h"
#include "model/core/coverage.h"
#include "model/core/errands.h"
#include "model/core/shares.h"
#include "model/core/sites.h"

#include <inttypes.h>

#define MOST_RECEIVES 64
#define MOST_TOLD 3
#define MOST_READ 8 /* Pairs of ranks, over all receives. */

struct channel {
    struct channel_key {
        uint32_t comm;
        int32_t source;
        int32_t destination;
    } key;
    int64_t sent;
    int64_t received;
};

/* A message, or several, that nobody has received. */
struct stray {
    int32_t tag; /* RINGTRACE_NONE if unknown. */
    int64_t count;
    uint64_t site;
    int64_t start_ns; /* Of the last. */
    int32_t last_tag; /* With an unknown tag and a site: of the last send that was kept. */
};

/* The channels from these sources, or to these destinations. */
struct wanted {
    struct channel_key keys[MOST_RECEIVES];
    size_t count;
};

struct counting {
    struct rt_task task;
    const struct wanted *wanted;
};

struct search {
    struct rt_table *channels;
    const struct rt_hang_waits *waits;
    const struct ringtrace_subject *receives[MOST_RECEIVES];
    unsigned pairs_read;
    struct rt_sites *sites;
    bool final;
};

/* How many messages it adds to those under way: 1, -1 or 0. */
static int effect_of(const struct ringtrace_subject *subject, struct channel_key *key)
{
    bool receives = subject->kind == RINGTRACE_RECV;
    int32_t rank = subject->process->rank;
    if (!subject->comm || subject->peer < 0 ||
        !(receives || rt_kind_has(subject->kind, RT_P2P_TRAFFIC)))
        return 0;
    *key = (struct channel_key){subject->comm->comm->index, receives ? subject->peer : rank,
                                receives ? rank : subject->peer};
    return subject->kind == RINGTRACE_SEND ? 1 : -1;
}

static void take(const struct rt_task *task, const struct rt_batch *batch,
                 struct rt_partial *partial)
{
    const struct wanted *ends = ((const struct counting *)task)->wanted;
    for (const struct ringtrace_total *total = batch->totals; total < batch->end; total++) {
        struct channel_key key;
        int effect = effect_of(total->subject, &key);
        bool wanted = false;
        for (size_t i = 0; effect && !wanted && i < ends->count; i++)
            wanted =
                key.source == ends->keys[i].source || key.destination == ends->keys[i].destination;
        struct channel *channel = wanted ? rt_table_get(&partial->entries, &key) : NULL;
        if (channel && total->subject->kind == RINGTRACE_RECV)
            channel->received += (int64_t)total->count;
        else if (channel)
            channel->sent += effect * (int64_t)total->count;
    }
}

static void merge(void *entry, const void *other)
{
    ((struct channel *)entry)->sent += ((const struct channel *)other)->sent;
    ((struct channel *)entry)->received += ((const struct channel *)other)->received;
}

/* Owned; NULL after a failure. */
static struct rt_table *count_channels(const struct rt_trace *trace, const struct wanted *wanted)
{
    static const struct rt_analysis analysis = {
        .size = sizeof(struct counting), .take = take, .merge = merge};
    struct rt_pass *pass = rt_pass_new();
    struct counting *counting = rt_pass_add(pass, &analysis, trace);
    counting->task.result.entries = RT_TABLE_OF(struct channel);
    counting->wanted = wanted;
    return rt_pass_run(pass) ? &counting->task.result.entries : NULL;
}

bool rt_errand_channels(const struct rt_trace *part, struct rt_message *question,
                        struct rt_message *answer)
{
    struct rt_table *channels =
        count_channels(part, rt_message_get(question, sizeof(struct wanted)));
    if (channels)
        rt_carry_entries(answer, channels);
    return channels;
}

static bool take_channels(struct rt_message *answer, void *channels)
{
    struct rt_table other = {0};
    rt_carry_entries(answer, &other);
    RT_EACH_ENTRY (const struct channel, channel, &other)
        merge(rt_table_get(channels, &channel->key), channel);
    return true;
}

static struct rt_table *find_channels(const struct rt_trace *trace, const struct wanted *wanted)
{
    if (!rt_errand_can_run(trace))
        return count_channels(trace, wanted);
    struct rt_table *channels = RT_TABLE_NEW(struct channel);
    return rt_errand_run(trace, RT_ERRAND_CHANNELS, wanted, sizeof *wanted, take_channels, channels)
               ? channels
               : NULL;
}

/* Adds one rank's side of a channel to `tags`. Returns how many of its messages were kept. */
static int64_t read_side(const struct rt_trace *trace, const struct channel *channel, int32_t rank,
                         struct rt_table *tags)
{
    const struct rt_trace whole = rt_trace_whole(trace), *one = rt_trace_of_rank(&whole, rank);
    struct ringtrace_error error;
    struct ringtrace_cursor *cursor;
    const struct ringtrace_event *event;
    int64_t kept = 0;
    if (ringtrace_cursor_open(one->run, &one->filter, RINGTRACE_BY_PROCESS, &cursor, &error))
        return 0;
    while (ringtrace_cursor_next(cursor, &event, &error) == RINGTRACE_OK && event) {
        struct channel_key key;
        int effect = effect_of(event->subject, &key);
        if (!effect || memcmp(&key, &channel->key, sizeof key) != 0)
            continue;
        struct stray *stray = rt_table_get(tags, &event->subject->tag);
        stray->count += effect;
        kept += event->subject->kind == RINGTRACE_RECV ? 1 : effect;
        if (effect > 0 && event->start_ns >= stray->start_ns) {
            stray->site = event->subject->site;
            stray->start_ns = event->start_ns;
        }
    }
    ringtrace_cursor_close(cursor);
    return kept;
}

static bool fits(const struct ringtrace_subject *receive, struct channel_key key, int32_t tag)
{
    return receive->comm && receive->comm->comm->index == key.comm &&
           (receive->peer == RINGTRACE_ANY || receive->peer == key.source) &&
           (receive->tag == RINGTRACE_ANY || tag == RINGTRACE_NONE || receive->tag == tag);
}

/* A receive that has not been waited for may have taken the message. */
static bool is_expected(const struct rt_job_state *job, struct channel_key key, int32_t tag,
                        const struct ringtrace_subject *but)
{
    const struct ringtrace_process *process = ringtrace_run_rank(job->trace->run, key.destination);
    const struct ringtrace_present *present = job->presents.list[process->index];
    for (uint32_t i = 0; i < present->request_count + present->thread_count; i++) {
        const struct ringtrace_activity *other =
            i < present->request_count ? present->requests[i]
                                       : present->threads[i - present->request_count]->call;
        if (other && &other->subject != but && other->subject.kind == RINGTRACE_POST &&
            fits(&other->subject, key, tag))
            return true;
    }
    return false;
}

/* When the process last returned from a call, at the latest. */
static int64_t last_moved_ns(const struct rt_job_state *job, int32_t rank)
{
    uint32_t index = ringtrace_run_rank(job->trace->run, rank)->index;
    int64_t moved_ns = 0;
    for (size_t i = job->first_locations[index]; i < job->first_locations[index + 1]; i++)
        moved_ns = RT_LARGER(moved_ns, job->locations[i].thread ? job->locations[i].thread->since_ns
                                                                : INT64_MAX);
    return moved_ns;
}

/* With events missing, a send is surely unreceived only if the receiver has not moved since. */
static struct stray find_stray(struct search *search, const struct channel *channel,
                               const struct ringtrace_subject *receive, bool same_tag)
{
    const struct rt_job_state *job = search->waits->job;
    struct channel_key key = channel->key;
    struct rt_table *tags = rt_table_new(
        (struct rt_table){.key_size = sizeof(int32_t), .entry_size = sizeof(struct stray)});
    bool whole = false;
    if (search->pairs_read++ < MOST_READ) {
        int64_t kept = read_side(job->trace, channel, key.source, tags);
        if (key.destination != key.source)
            kept += read_side(job->trace, channel, key.destination, tags);
        whole = kept == channel->sent + channel->received;
    }
    struct stray best = {RINGTRACE_NONE, .start_ns = INT64_MAX};
    RT_EACH_ENTRY (const struct stray, stray, tags) {
        bool left = whole ? stray->count > 0
                          : stray->site && stray->start_ns > last_moved_ns(job, key.destination);
        if (left && (receive->tag == RINGTRACE_ANY || stray->tag == receive->tag) == same_tag &&
            stray->start_ns < best.start_ns && !is_expected(job, key, stray->tag, receive))
            best = (struct stray){stray->tag, 1, stray->site, stray->start_ns, 0};
    }
    if (best.count || whole || is_expected(job, key, RINGTRACE_NONE, receive))
        return best;
    best = (struct stray){RINGTRACE_NONE, channel->sent - channel->received, .start_ns = INT64_MIN};
    RT_EACH_ENTRY (const struct stray, stray, tags) {
        if (stray->site && stray->start_ns > best.start_ns) {
            best.last_tag = stray->tag;
            best.site = stray->site;
            best.start_ns = stray->start_ns;
        }
    }
    return best;
}

/* Whether the channel differs from the receive's in one thing at most. If it is another, the tag
 * must be the same; and it must never have been used, or any exchange that is held up would do. */
static bool is_near(const struct ringtrace_subject *receive, const struct channel *channel,
                    bool *same_tag)
{
    int differences = (channel->key.comm != receive->comm->comm->index) +
                      (receive->peer != RINGTRACE_ANY && channel->key.source != receive->peer) +
                      (channel->key.destination != receive->process->rank);
    *same_tag = differences;
    return differences == 0 || (differences == 1 && !channel->received);
}

static char *spell(const struct search *search, const struct ringtrace_subject *receive,
                   struct channel_key key, struct stray stray, bool under_way)
{
    const struct ringtrace_run *run = search->waits->job->trace->run;
    bool other_comm = key.comm != receive->comm->comm->index;
    const struct ringtrace_site *site =
        rt_sites_find(search->sites, ringtrace_run_rank(run, key.source), stray.site);
    struct rt_writer *line = rt_writer_new();
    fprintf(line->stream, "near miss: rank %d waits for %s from %s", receive->process->rank,
            receive->tag < 0 ? "any tag" : rt_format("tag %d", receive->tag),
            receive->peer < 0 ? "any rank" : rt_format("rank %d", receive->peer));
    if (other_comm)
        fprintf(line->stream, " on %s", rt_comm_label(receive->comm->comm, RT_BUFFER));
    fprintf(line->stream, ", %s %s %s",
            key.source == receive->peer ? "which" : rt_format("but rank %d", key.source),
            under_way ? "is sending" : "sent",
            stray.tag < 0 ? rt_spell_plural(stray.count, "message").text
                          : rt_format("tag %d", stray.tag));
    if (key.destination != receive->process->rank)
        fprintf(line->stream, " to rank %d", key.destination);
    if (other_comm)
        fprintf(line->stream, " on %s",
                rt_comm_label(ringtrace_run_comm(run, key.comm), RT_BUFFER));
    const char *fate = under_way       ? ""
                       : search->final ? ", never received"
                                       : ", not received so far";
    const char *place =
        site ? rt_format(" %s %s", site->line || !site->function ? "at" : "in", rt_site_spell(site))
             : "";
    if (stray.tag < 0 && stray.site)
        fprintf(line->stream, "%s; the last such send that was kept had tag %d%s", fate,
                stray.last_tag, place);
    else
        fprintf(line->stream, "%s%s", place, fate);
    return rt_writer_text(line);
}

static bool is_known(const struct rt_trace *trace, int32_t rank)
{
    const struct ringtrace_process *process = ringtrace_run_rank(trace->run, rank);
    return process && rt_coverage_of(trace, process).has_all_calls;
}

/* A send that blocks is in no total yet. */
static char *explain_by_open_send(const struct search *search,
                                  const struct ringtrace_subject *receive, bool other_channel)
{
    const struct rt_job_state *job = search->waits->job;
    for (size_t i = 0; i < job->location_count; i++) {
        const struct rt_hang_wait *wait = &search->waits->of_location[i];
        struct channel channel = {0};
        bool same_tag;
        if (!wait->cause || wait->matched || wait->cause->subject.flags & RINGTRACE_REQUEST ||
            effect_of(&wait->cause->subject, &channel.key) <= 0 ||
            !is_known(job->trace, channel.key.destination))
            continue;
        const struct ringtrace_subject *send = &wait->cause->subject;
        const struct channel *used = rt_table_find(search->channels, &channel.key);
        if (is_near(receive, used ? used : &channel, &same_tag) && same_tag == other_channel &&
            (receive->tag == RINGTRACE_ANY || send->tag == receive->tag) == same_tag)
            return spell(search, receive, channel.key,
                         (struct stray){send->tag, 1, send->site, 0, 0}, true);
    }
    return NULL;
}

static char *explain(struct search *search, const struct ringtrace_subject *receive,
                     bool other_channel)
{
    const struct rt_trace *trace = search->waits->job->trace;
    RT_EACH_ENTRY (const struct channel, channel, search->channels) {
        bool same_tag;
        if (channel->sent <= channel->received || !is_near(receive, channel, &same_tag) ||
            same_tag != other_channel || !is_known(trace, channel->key.source) ||
            !is_known(trace, channel->key.destination))
            continue;
        struct stray stray = find_stray(search, channel, receive, same_tag);
        if (stray.count)
            return spell(search, receive, channel->key, stray, false);
    }
    return explain_by_open_send(search, receive, other_channel);
}

static int compare_channels(const void *left, const void *right)
{
    const struct channel_key *a = left, *b = right;
    return RT_ORDER(RT_COMPARE(a->comm, b->comm), RT_COMPARE(a->source, b->source),
                    RT_COMPARE(a->destination, b->destination));
}

struct rt_words rt_near_misses_find(const struct rt_hang_waits *waits, int64_t least_ns, bool final)
{
    const struct rt_job_state *job = waits->job;
    struct rt_words told = {0};
    struct search *search = &(struct search){RT_TABLE_NEW(struct channel), waits, .final = final};
    struct wanted wanted = {0};
    for (size_t i = 0; i < job->location_count && wanted.count < MOST_RECEIVES; i++) {
        const struct rt_hang_wait *wait = &waits->of_location[i];
        if (!wait->receives || wait->matched || job->locations[i].still_ns < least_ns)
            continue;
        const struct ringtrace_subject *receive = &wait->cause->subject;
        search->receives[wanted.count] = receive;
        wanted.keys[wanted.count++] =
            (struct channel_key){0, receive->peer, receive->process->rank};
    }
    struct rt_table *found = wanted.count ? find_channels(job->trace, &wanted) : NULL;
    if (!found)
        return told;
    /* In an order that does not depend on the threads. */
    rt_table_sort(found, compare_channels);
    RT_EACH_ENTRY (const struct channel, channel, found)
        *(struct channel *)rt_table_get(search->channels, &channel->key) = *channel;
    search->sites = rt_own(rt_sites_open(job->trace), rt_sites_close);
    for (size_t i = 0; i < wanted.count && told.count < MOST_TOLD; i++) {
        const char *text = explain(search, search->receives[i], false);
        if (text || (text = explain(search, search->receives[i], true)))
            rt_words_add(&told, text);
    }
    return told;
}
