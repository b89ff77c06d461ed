/* If the first n sends from one rank to another have the same tags as its first n receives, in any
 * order, then they all match each other, and the order of those after them matches afresh. Both
 * ends know the sum of their tags' hashes at each n that they kept as an event, so an n with equal
 * sums is a clean cut.
 *
 * The first reading finds the series of sides that each end kept, and so where they overlap. The
 * second compares the sums at the start of each overlap. Where the two ends are with different
 * readers, those swap what they found after each reading, and both come to the same cut. */
#include "reader/gaps/resume.h"

#include "formats/definitions.h"
#include "reader/decode/portions.h"
#include "reader/gaps/ledger.h"

#include <ringtrace/parallel.h>
#include <ringtrace/tree.h>

/* How far into an overlap a cut is looked for. */
#define MOST_POINTS 256

/* The sides from..to of one end, by their count, were kept as events with no gap among them. */
struct series {
    struct channel {
        int32_t ranks[2]; /* The sender's, and the receiver's. */
        uint32_t comm;
    } channel;
    uint32_t receives;
    uint32_t gaps;
    struct rt_span counts;
};

struct point {
    uint64_t sum;
    uint64_t id;
};

struct overlap {
    struct channel channel;
    struct rt_span counts;
    uint32_t ordinal;        /* Among those of the same two ranks. */
    struct point *points[2]; /* For each end; NULL unless just one of them has been read. */
    uint64_t last_ids[2];
};

/* For another reader. The points follow. */
struct told_end {
    struct channel channel;
    uint32_t receives;
    uint64_t from;
    uint64_t last_id;
};

struct search {
    const struct ringtrace_run *run;
    struct rt_ledger ledger;
    int32_t rank;
    struct rt_buffer series;
    struct rt_buffer overlaps;
    struct rt_buffer found;
    struct rt_table repeated; /* The indexes of such communicators. */
};

static struct channel channel_of(const struct search *search, const struct rt_account_key *key)
{
    return (struct channel){
        {key->receives ? key->peer : search->rank, key->receives ? search->rank : key->peer},
        key->comm};
}

static int compare_channels(const struct channel *a, const struct channel *b)
{
    return memcmp(a, b, sizeof *a);
}

static int compare_series(const void *left, const void *right)
{
    const struct series *a = left, *b = right;
    int order = compare_channels(&a->channel, &b->channel);
    order = order ? order : RT_COMPARE(a->counts.from, b->counts.from);
    return order ? order : RT_COMPARE(a->receives, b->receives);
}

/* The account's note is 1 + the index of its newest series. */
static bool add_to_series(struct rt_account *account, uint64_t id, uint32_t gaps, void *argument)
{
    (void)id;
    struct search *search = argument;
    struct series *newest = RT_ITEM_OR_NULL(search->series, struct series, account->note - 1);
    if (newest && newest->gaps == gaps && newest->counts.to == account->count) {
        newest->counts.to++;
        return true;
    }
    const struct series series = {channel_of(search, &account->key),
                                  account->key.receives,
                                  gaps,
                                  {account->count, account->count + 1}};
    account->note = RT_COUNT(search->series, struct series) + 1;
    return RT_PUSH(search->series, series);
}

bool rt_comm_is_repeated(const struct ringtrace_comm *comm)
{
    return rt_text_ends_with(comm->name, RT_SHARED_COMM_NAME);
}

static void keep_vouched_series(struct search *search, size_t first)
{
    struct series *all = RT_ITEMS(search->series, struct series);
    size_t kept = first;
    for (size_t i = first; i < RT_COUNT(search->series, struct series); i++) {
        const struct channel *channel = &all[i].channel;
        const struct rt_account_key key = {channel->comm, channel->ranks[!all[i].receives],
                                           all[i].receives};
        if (rt_ledger_vouches(&search->ledger, &key) &&
            !rt_table_find(&search->repeated, &key.comm))
            all[kept++] = all[i];
    }
    search->series.size = kept * sizeof *all;
}

/* Before the first gap of both ends, the order needs no help. */
static bool find_overlaps(struct search *search)
{
    const struct series *latest[2] = {NULL, NULL};
    RT_SORT(search->series, struct series, compare_series);
    RT_EACH (const struct series, series, search->series) {
        const struct series *other = latest[!series->receives];
        latest[series->receives] = series;
        if (!other || compare_channels(&other->channel, &series->channel) ||
            other->counts.to <= series->counts.from || !(other->gaps || series->gaps))
            continue;
        struct overlap overlap = {
            series->channel,
            .counts = {series->counts.from, RT_MIN(series->counts.to, other->counts.to)}};
        const struct overlap *last = RT_ITEM_OR_NULL(search->overlaps, struct overlap,
                                                     RT_COUNT(search->overlaps, overlap) - 1);
        if (last && !memcmp(last->channel.ranks, overlap.channel.ranks, sizeof last->channel.ranks))
            overlap.ordinal = last->ordinal + 1;
        if (!RT_PUSH(search->overlaps, overlap))
            return false;
    }
    return true;
}

static size_t points_of(const struct overlap *overlap)
{
    return RT_MIN(overlap->counts.to - overlap->counts.from, MOST_POINTS);
}

static bool settle(struct search *search, struct overlap *overlap)
{
    size_t count = points_of(overlap), cut = 0;
    struct point **points = overlap->points;
    while (cut < count && points[0][cut].sum != points[1][cut].sum)
        cut++;
    const struct channel *channel = &overlap->channel;
    uint64_t number = (uint64_t)search->run->info.comms + 1 + overlap->ordinal;
    bool done = true;
    for (uint32_t end = 0; cut < count && number <= INT32_MAX && end < 2; end++) {
        const struct ringtrace_process *process =
            ringtrace_run_rank(search->run, channel->ranks[end]);
        if (!process)
            continue;
        const struct rt_resumption found = {
            process->index,         channel->comm, channel->ranks[!end], end, points[end][cut].id,
            overlap->last_ids[end], number};
        done = done && RT_PUSH(search->found, found);
    }
    free(points[0]);
    free(points[1]);
    points[0] = points[1] = NULL;
    return done;
}

/* The account's note is 1 + the index of the first overlap that it has not passed. */
static bool add_point(struct rt_account *account, uint64_t id, uint32_t gaps, void *argument)
{
    (void)gaps;
    struct search *search = argument;
    struct overlap *all = RT_ITEMS(search->overlaps, struct overlap);
    size_t count = RT_COUNT(search->overlaps, struct overlap);
    const struct channel channel = channel_of(search, &account->key);
    if (!account->note)
        account->note = 1 + RT_BISECT(i, count, compare_channels(&all[i].channel, &channel) >= 0);
    struct overlap *overlap = all + account->note - 1;
    if (account->note > count || compare_channels(&overlap->channel, &channel) ||
        account->count < overlap->counts.from || account->count >= overlap->counts.to)
        return true;
    size_t points = points_of(overlap), end = account->key.receives;
    uint64_t index = account->count - overlap->counts.from;
    if (!overlap->points[end] && !(overlap->points[end] = calloc(points, sizeof(struct point))))
        return false;
    if (index < points)
        overlap->points[end][index] = (struct point){account->sum, id};
    if (account->count + 1 < overlap->counts.to)
        return true;
    account->note++;
    overlap->last_ids[end] = id;
    return !overlap->last_ids[!end] || settle(search, overlap);
}

static bool read_ledgers(struct search *search, const char *task, struct ringtrace_error *error)
{
    struct rt_progress progress;
    bool done = true;
    rt_progress_open(&progress, search->run->listener, task,
                     RT_COUNT(search->run->processes, void *));
    RT_EACH (struct rt_process *, each, search->run->processes) {
        const struct rt_process *process = *each;
        size_t first = RT_COUNT(search->series, struct series);
        search->rank = process->view.rank;
        /* Calls that were dropped, or made in a pause, have no positions. */
        if (done && search->rank >= 0 && !process->dropped &&
            !ringtrace_process_property(&process->view, RT_KEY_CAVEAT "paused"))
            done = rt_ledger_read(&search->ledger, process, error);
        keep_vouched_series(search, first);
        rt_progress_add(&progress, 1);
    }
    rt_progress_close(&progress);
    return done;
}

/* The parcel for the reader of a rank; NULL if that is this one, or none. */
static struct rt_buffer *outbox_for(const struct search *search, struct rt_buffer *outboxes,
                                    int32_t rank)
{
    int32_t reader = ringtrace_parallel_holder(search->run, rank);
    return reader < 0 || ringtrace_run_rank(search->run, rank) ? NULL : &outboxes[reader];
}

/* These four are false without memory. */

static bool put_series(struct search *search, struct rt_buffer *outboxes)
{
    RT_EACH (const struct series, series, search->series) {
        struct rt_buffer *out =
            outbox_for(search, outboxes, series->channel.ranks[!series->receives]);
        if (out && !RT_PUSH(*out, *series))
            return false;
    }
    return true;
}

static bool get_series(struct search *search, struct ringtrace_parcel parcel)
{
    return !parcel.size || rt_buffer_append(&search->series, parcel.bytes, parcel.size);
}

static bool put_ends(struct search *search, struct rt_buffer *outboxes)
{
    RT_EACH (const struct overlap, overlap, search->overlaps) {
        uint32_t end = overlap->points[1] != NULL;
        const struct told_end told = {overlap->channel, end, overlap->counts.from,
                                      overlap->last_ids[end]};
        struct rt_buffer *out = outbox_for(search, outboxes, overlap->channel.ranks[!end]);
        if (out && told.last_id &&
            !(RT_PUSH(*out, told) && rt_buffer_append(out, overlap->points[end],
                                                      points_of(overlap) * sizeof(struct point))))
            return false;
    }
    return true;
}

static bool is_reached(const struct overlap *overlap, const struct told_end *told)
{
    int order = compare_channels(&overlap->channel, &told->channel);
    return order ? order > 0 : overlap->counts.from >= told->from;
}

static bool get_ends(struct search *search, struct ringtrace_parcel parcel)
{
    struct overlap *all = RT_ITEMS(search->overlaps, struct overlap);
    for (size_t at = 0, count = RT_COUNT(search->overlaps, *all); at < parcel.size;) {
        const struct told_end *told = (const void *)((const char *)parcel.bytes + at);
        struct overlap *overlap = &all[RT_BISECT(i, count, is_reached(&all[i], told))];
        size_t size = points_of(overlap) * sizeof(struct point);
        at += sizeof *told + size;
        if (!overlap->last_ids[!told->receives])
            continue;
        if (!(overlap->points[told->receives] = malloc(size)))
            return false;
        memcpy(overlap->points[told->receives], told + 1, size);
        if (!settle(search, overlap))
            return false;
    }
    return true;
}

static bool swap(struct search *search, bool (*put)(struct search *, struct rt_buffer *outboxes),
                 bool (*get)(struct search *, struct ringtrace_parcel),
                 struct ringtrace_error *error)
{
    if (!search->run->peers)
        return true;
    uint32_t count = ringtrace_parallel_place(search->run).readers;
    struct rt_buffer *outboxes = calloc(count, sizeof *outboxes);
    struct ringtrace_parcel *parcels = calloc(count, sizeof *parcels);
    bool is_sent = (outboxes && parcels && put(search, outboxes)) || rt_fail_memory(error);
    for (uint32_t i = 0; is_sent && i < count; i++)
        parcels[i] = (struct ringtrace_parcel){outboxes[i].data, outboxes[i].size};
    bool done = is_sent && ringtrace_parallel_swap(search->run, parcels, error) == RINGTRACE_OK;
    for (uint32_t i = 0; outboxes && parcels && i < count; i++) {
        done = done && (get(search, parcels[i]) || rt_fail_memory(error));
        free(parcels[i].bytes);
        free(outboxes[i].data);
    }
    free(outboxes);
    free(parcels);
    return done;
}

static bool find_repeated(struct search *search)
{
    search->repeated = (struct rt_table){sizeof(uint32_t), .entry_size = sizeof(uint32_t)};
    RT_EACH (struct rt_process *, process, search->run->processes) {
        const struct ringtrace_membership *own;
        for (size_t i = 0; (own = ringtrace_process_membership(&(*process)->view, i)); i++)
            if (rt_comm_is_repeated(own->comm) &&
                !rt_table_insert(&search->repeated, &own->comm->index))
                return false;
    }
    return true;
}

static int compare_resumptions(const void *left, const void *right)
{
    const struct rt_resumption *a = left, *b = right;
    return a->process != b->process     ? RT_COMPARE(a->process, b->process)
           : a->comm != b->comm         ? RT_COMPARE(a->comm, b->comm)
           : a->peer != b->peer         ? RT_COMPARE(a->peer, b->peer)
           : a->receives != b->receives ? RT_COMPARE(a->receives, b->receives)
                                        : RT_COMPARE(a->last_id, b->last_id);
}

static bool search_run(struct ringtrace_run *run, struct ringtrace_error *error)
{
    struct rt_decoding decoding;
    struct search search = {run, .ledger = {&decoding, add_to_series, .argument = &search}};
    rt_decoding_open(&decoding, run);
    bool done = (find_repeated(&search) || rt_fail_memory(error)) &&
                read_ledgers(&search, "Counting messages", error) &&
                swap(&search, put_series, get_series, error) &&
                (find_overlaps(&search) || rt_fail_memory(error));
    rt_buffer_close(&search.series);
    search.ledger.visit = add_point;
    done = done && (!search.overlaps.size || read_ledgers(&search, "Bridging gaps", error)) &&
           swap(&search, put_ends, get_ends, error);
    RT_SORT(search.found, struct rt_resumption, compare_resumptions);
    if (done) {
        run->resumptions =
            rt_pool_add(&run->pool, search.found.size ? search.found.data : (const uint8_t *)"",
                        search.found.size);
        run->resumption_count = RT_COUNT(search.found, struct rt_resumption);
        done = run->resumptions || rt_fail_memory(error);
    }
    RT_EACH (struct overlap, overlap, search.overlaps) {
        free(overlap->points[0]);
        free(overlap->points[1]);
    }
    rt_table_close(&search.repeated);
    free(search.overlaps.data);
    free(search.found.data);
    rt_ledger_close(&search.ledger);
    rt_decoding_close(&decoding);
    return done;
}

bool rt_resumptions_find(const struct ringtrace_run *run, struct rt_resumptions *all,
                         struct ringtrace_error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    *all = (struct rt_resumptions){0};
    /* A part cannot tell whether another is thinned. It has one caller, who waits for the others.
     */
    if (run->peers ? !run->info.tallied_events : !rt_run_is_thinned(run))
        return true;
    if (!run->peers)
        pthread_mutex_lock(&lock);
    bool done = run->resumptions || search_run(run->aligned.run, error);
    if (done)
        *all = (struct rt_resumptions){run->resumptions, run->resumption_count};
    if (!run->peers)
        pthread_mutex_unlock(&lock);
    return done;
}

struct rt_resumptions rt_resumptions_of(struct rt_resumptions all, uint32_t process)
{
    size_t from = RT_BISECT(i, all.count, all.items[i].process >= process);
    size_t to = RT_BISECT(i, all.count, all.items[i].process > process);
    return (struct rt_resumptions){from < to ? all.items + from : NULL, to - from};
}

uint32_t rt_resumptions_search(struct rt_resumptions own, uint32_t comm, int32_t peer,
                               bool receives, uint64_t id)
{
    if (!own.count)
        return 0;
    const struct rt_resumption key = {own.items->process, comm, peer, receives, .last_id = id};
    size_t at = RT_BISECT(i, own.count, compare_resumptions(&own.items[i], &key) >= 0);
    const struct rt_resumption *found = &own.items[RT_MIN(at, own.count - 1)];
    return found->comm == comm && found->peer == peer && found->receives == receives &&
                   found->first_id <= id && id <= found->last_id
               ? (uint32_t)found->number
               : 0;
}
