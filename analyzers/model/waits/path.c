#include "model/waits/path.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_GROWTH 256
#define CACHED_CALLS 512
#define HINTS 64
#define BORROWED UINT32_MAX /* In place of an activity. */

/* A chain is its last link: some work, and then a call. Any other activity than a call's has the
 * weight of samples for its time. */
struct link {
    struct rt_path_key key;
    union {
        struct {
            int64_t work_ns;
            int64_t time_ns;
        };
        struct {
            const struct ringtrace_process *process;
            uint32_t share;
            uint32_t chain;
        } lender;
    };
    int64_t until_ns;
    uint32_t previous; /* Among the spares, the next. */
    union {
        uint32_t holds;  /* Those of the links after it too; 0 for a spare. */
        uint32_t number; /* In a piece. */
    };
};

struct rt_path {
    struct rt_samples *samples;
    struct rt_path_options options;
    struct link *links; /* The first is the empty chain. */
    size_t count;
    uint32_t spare;
    size_t used;
    size_t most_used;             /* Before the next summing up. */
    uint32_t calls[CACHED_CALLS]; /* Their activities, or 0. */
};

struct rt_path *rt_path_open(struct rt_samples *samples, struct rt_path_options options)
{
    struct rt_path *path = rt_allocate(1, sizeof *path);
    *path = (struct rt_path){samples, options, .most_used = LEAST_GROWTH};
    RT_APPEND(path->links, path->count, (struct link){.holds = 0});
    return path;
}

void rt_path_close(struct rt_path *path)
{
    free(path->links);
    free(path);
}

void rt_path_hold(struct rt_path *path, uint32_t chain)
{
    if (chain)
        path->links[chain].holds++;
}

/* Returns the link before it, whose hold passes to the caller. */
static inline uint32_t make_spare(struct rt_path *path, struct link *link, uint32_t number)
{
    uint32_t previous = link->previous;
    link->previous = path->spare;
    link->holds = 0;
    path->spare = number;
    path->used--;
    return previous;
}

__attribute__((noinline)) static void retire_chain(struct rt_path *path, uint32_t chain)
{
    do {
        struct link *link = &path->links[chain];
        if (link->key.activity == BORROWED)
            path->options.give_back(link->lender.process, link->lender.chain,
                                    path->options.argument);
        chain = make_spare(path, link, chain);
    } while (chain && !--path->links[chain].holds);
}

void rt_path_release(struct rt_path *path, uint32_t chain)
{
    if (chain && !--path->links[chain].holds)
        retire_chain(path, chain);
}

struct newest {
    struct rt_path_key key;
    uint32_t end; /* Of the run of links in which it is the newest of its key. */
    struct link *link;
};

/* Most paths have few keys, so `hints` mostly has 1 + the key's index in the table. */
static inline struct newest *find_newest(struct rt_table *table, uint32_t hints[HINTS],
                                         const struct rt_path_key *key)
{
    uint32_t *hint = &hints[(key->process * 7 + key->activity) % HINTS];
    struct newest *all = table->entries;
    if (*hint && memcmp(&all[*hint - 1].key, key, sizeof *key) == 0)
        return &all[*hint - 1];
    struct newest *found = rt_table_get(table, key);
    *hint = (uint32_t)(found - (struct newest *)table->entries) + 1;
    return found;
}

/* Leaves one link for each key in each run of links that nothing else holds. */
static void sum_up(struct rt_path *path)
{
    struct link *links = path->links;
    bool *is_inner = rt_allocate(path->count, sizeof *is_inner);
    const bool keeps_order = path->options.keeps_order;
    const uint32_t count = (uint32_t)path->count;
    for (const struct link *link = links + 1; link < links + count; link++)
        if (link->holds)
            is_inner[link->previous] =
                links[link->previous].holds == 1 && links[link->previous].key.activity != BORROWED;
    struct rt_table newest = RT_TABLE_OF(struct newest);
    uint32_t hints[HINTS] = {0};
    for (uint32_t end = 1; end < count; end++) {
        if (is_inner[end] || !links[end].holds)
            continue;
        for (uint32_t *at = &links[end].previous; is_inner[*at];) {
            const uint32_t number = *at;
            struct link *link = &links[number];
            struct newest *found = find_newest(&newest, hints, &link->key);
            if (found->end == end && !(keeps_order && (link->work_ns || link->time_ns))) {
                found->link->work_ns += link->work_ns;
                found->link->time_ns += link->time_ns;
                *at = make_spare(path, link, number);
            } else {
                found->end = end;
                found->link = link;
                at = &link->previous;
            }
        }
    }
    rt_table_close(&newest);
    free(is_inner);
    path->most_used = 2 * path->used + LEAST_GROWTH;
}

__attribute__((noinline)) static void make_room(struct rt_path *path)
{
    if (path->used >= path->most_used)
        sum_up(path);
    if (!path->spare) {
        path->spare = (uint32_t)path->count;
        RT_APPEND(path->links, path->count, (struct link){.holds = 0});
    }
}

static inline bool has_room(const struct rt_path *path)
{
    return path->used < path->most_used && path->spare;
}

/* A new link at the end of the chain, whose key and times are to be set. */
static inline struct link *add(struct rt_path *path, uint32_t *chain, int64_t until_ns)
{
    if (__builtin_expect(!has_room(path), 0))
        make_room(path);
    path->used++;
    uint32_t number = path->spare;
    struct link *link = &path->links[number];
    path->spare = link->previous;
    link->until_ns = until_ns;
    link->previous = *chain;
    link->holds = 1;
    *chain = number;
    return link;
}

struct rt_lent_chain rt_path_lend(struct rt_path *path, uint32_t share, uint32_t chain)
{
    rt_path_hold(path, chain);
    return (struct rt_lent_chain){share, chain, chain ? path->links[chain].until_ns : 0};
}

uint32_t rt_path_borrow(struct rt_path *path, struct rt_lent_chain lent,
                        const struct ringtrace_process *process)
{
    uint32_t chain = 0;
    if (!lent.chain)
        return chain;
    struct link *link = add(path, &chain, lent.until_ns);
    link->key = (struct rt_path_key){process->index, BORROWED};
    link->lender.process = process;
    link->lender.share = lent.share;
    link->lender.chain = lent.chain;
    return chain;
}

/* Work lasts up to `start_ns`, which is no later than `until_ns`. */
__attribute__((always_inline)) static inline void lengthen(struct rt_path *path, uint32_t *chain,
                                                           struct rt_path_key key, int64_t start_ns,
                                                           int64_t until_ns)
{
    int64_t reached_ns = path->links[*chain].until_ns;
    if (until_ns <= reached_ns)
        return;
    int64_t from_ns = RT_LARGER(reached_ns, path->options.from_ns);
    int64_t to_ns = RT_LARGER(from_ns, RT_SMALLER(until_ns, path->options.to_ns));
    start_ns = RT_SMALLER(RT_LARGER(start_ns, from_ns), to_ns);
    struct link *link = add(path, chain, until_ns);
    link->key = key;
    link->work_ns = start_ns - from_ns;
    link->time_ns = to_ns - start_ns;
}

void rt_path_work(struct rt_path *path, uint32_t *chain, const struct ringtrace_process *process,
                  int64_t until_ns)
{
    lengthen(path, chain, (struct rt_path_key){process->index, RT_UNKNOWN_ACTIVITY}, until_ns,
             until_ns);
}

void rt_path_switch(struct rt_path *path, uint32_t *chain, uint32_t other,
                    const struct ringtrace_call *call)
{
    rt_path_hold(path, other);
    rt_path_release(path, *chain);
    *chain = other;
    lengthen(path, chain, (struct rt_path_key){call->process->index, RT_UNKNOWN_ACTIVITY},
             call->start_ns, call->start_ns);
}

__attribute__((noinline)) void rt_path_prepare(struct rt_path *path, uint32_t *chain,
                                               const struct ringtrace_process *process,
                                               int64_t until_ns)
{
    size_t count;
    const struct rt_sighting *first = rt_samples_between(
        path->samples, process, RT_LARGER(path->links[*chain].until_ns, path->options.from_ns),
        RT_SMALLER(until_ns, path->options.to_ns), &count);
    if (!count || path->options.keeps_order)
        return;
    rt_path_work(path, chain, process, until_ns);
    RT_EACH_IN (const struct rt_sighting, sample, first, count) {
        if (rt_samples_activity(path->samples, sample->activity)->key.in_mpi)
            continue;
        struct link *link = add(path, chain, until_ns);
        link->key = (struct rt_path_key){process->index, sample->activity};
        link->work_ns = 0;
        link->time_ns = sample->weight_ns;
    }
}

/* True if the work before the call has no samples, as is usual. */
static inline bool is_prepared(const struct rt_path *path, uint32_t chain,
                               const struct ringtrace_call *call)
{
    int64_t reached_ns = path->links[chain].until_ns;
    return call->start_ns <= reached_ns ||
           !rt_log_has(rt_samples_log(path->samples, call->process), reached_ns, call->start_ns);
}

void rt_path_offer(struct rt_path *path, uint32_t *chain, const struct ringtrace_call *call)
{
    if (!is_prepared(path, *chain, call))
        rt_path_prepare(path, chain, call->process, call->start_ns);
    rt_path_hold(path, *chain);
}

static uint32_t number_call(struct rt_path *path, uint16_t call)
{
    bool io = ringtrace_call_traits(call) & RINGTRACE_CALL_FILE;
    uint32_t activity = rt_samples_number(
        path->samples,
        (struct rt_activity_key){NULL, call, io ? RINGTRACE_STATE_IO : RINGTRACE_STATE_MPI, true});
    if (call < CACHED_CALLS)
        path->calls[call] = activity;
    return activity;
}

static inline void add_call(struct rt_path *path, uint32_t *chain,
                            const struct ringtrace_call *call, uint32_t activity, int64_t until_ns)
{
    lengthen(path, chain, (struct rt_path_key){call->process->index, activity}, call->start_ns,
             RT_LARGER(call->start_ns, until_ns));
}

__attribute__((noinline)) static void add_any_call(struct rt_path *path, uint32_t *chain,
                                                   const struct ringtrace_call *call,
                                                   int64_t until_ns)
{
    uint32_t activity = number_call(path, call->call);
    rt_path_prepare(path, chain, call->process, call->start_ns);
    add_call(path, chain, call, activity, until_ns);
}

void rt_path_call(struct rt_path *path, uint32_t *chain, const struct ringtrace_call *call,
                  int64_t until_ns)
{
    uint32_t activity = call->call < CACHED_CALLS ? path->calls[call->call] : 0;
    if (activity && is_prepared(path, *chain, call) && has_room(path))
        add_call(path, chain, call, activity, until_ns);
    else
        add_any_call(path, chain, call, until_ns);
}

/* All shares together */

struct rt_path_piece {
    struct link *links; /* By number. */
    size_t count;
    uint32_t last;
};

void rt_path_put(struct rt_path *path, uint32_t last, struct rt_message *message)
{
    sum_up(path);
    struct rt_path_piece piece = {rt_allocate(path->used + 1, sizeof *piece.links), .last = last};
    for (uint32_t i = 1; i < path->count; i++) {
        if (!path->links[i].holds)
            continue;
        piece.links[piece.count] = path->links[i];
        piece.links[piece.count++].number = i;
    }
    RT_CARRY(message, piece);
    rt_message_put(message, piece.links, piece.count * sizeof *piece.links);
    free(piece.links);
}

void rt_path_get(struct rt_path_pieces *pieces, struct rt_message *message,
                 const uint32_t *activities)
{
    struct rt_path_piece piece = {0};
    RT_CARRY(message, piece);
    const struct link *theirs = rt_message_get(message, piece.count * sizeof *theirs);
    piece.links = rt_allocate(piece.count + 1, sizeof *piece.links);
    for (size_t i = 0; i < piece.count; i++) {
        piece.links[i] = theirs[i];
        if (theirs[i].key.activity != BORROWED)
            piece.links[i].key.activity = activities[theirs[i].key.activity];
    }
    RT_APPEND(pieces->by_share, pieces->count, piece);
}

void rt_path_pieces_close(struct rt_path_pieces *pieces)
{
    RT_EACH_IN (struct rt_path_piece, piece, pieces->by_share, pieces->count)
        free(piece->links);
    free(pieces->by_share);
    *pieces = (struct rt_path_pieces){0};
}

struct walk {
    const struct rt_path_pieces *pieces;
    const struct rt_path_piece *piece;
    uint32_t next;
};

static struct walk walk_back(const struct rt_path_pieces *pieces)
{
    RT_EACH_IN (const struct rt_path_piece, piece, pieces->by_share, pieces->count)
        if (piece->last)
            return (struct walk){pieces, piece, piece->last};
    return (struct walk){0};
}

static int find_link(const void *number, const void *link)
{
    return RT_COMPARE(*(const uint32_t *)number, ((const struct link *)link)->number);
}

/* NULL at the start of the run. */
static const struct link *step_back(struct walk *walk)
{
    while (walk->next) {
        const struct link *link =
            bsearch(&walk->next, walk->piece->links, walk->piece->count, sizeof *link, find_link);
        walk->next = link->previous;
        if (link->key.activity != BORROWED)
            return link;
        walk->piece = &walk->pieces->by_share[link->lender.share];
        walk->next = link->lender.chain;
    }
    return NULL;
}

struct placed_time {
    struct rt_path_key key; /* With the activity's place in their order. */
    struct rt_path_time time;
};

static struct rt_path_time *time_of(struct rt_table *times, const uint32_t *places,
                                    struct rt_path_key key)
{
    struct placed_time *placed =
        rt_table_get(times, &(struct rt_path_key){key.process, places[key.activity]});
    placed->time.key = key;
    return &placed->time;
}

static int compare_times(const void *a, const void *b)
{
    const struct rt_path_key *left = a, *right = b;
    return RT_ORDER(RT_COMPARE(left->process, right->process),
                    RT_COMPARE(left->activity, right->activity));
}

struct rt_table rt_path_sum(const struct rt_path_pieces *pieces, const struct rt_samples *samples)
{
    RT_SCOPE;
    const uint32_t *places = rt_samples_order(samples);
    struct rt_table *all = RT_TABLE_NEW(struct placed_time);
    struct walk walk = walk_back(pieces);
    for (const struct link *link; (link = step_back(&walk));) {
        bool in_call = rt_samples_activity(samples, link->key.activity)->key.in_mpi;
        struct rt_path_time *time =
            time_of(all, places, (struct rt_path_key){link->key.process, RT_UNKNOWN_ACTIVITY});
        time->time_ns += link->work_ns;
        time->sampled_ns += in_call ? 0 : link->time_ns;
        if (link->key.activity == RT_UNKNOWN_ACTIVITY)
            continue;
        time = time_of(all, places, link->key);
        time->time_ns += in_call ? link->time_ns : 0;
        time->sampled_ns = in_call ? -1 : time->sampled_ns + link->time_ns;
    }
    /* A process's work comes first. Each function takes its share of what is left, so nothing is
     * lost to rounding. */
    rt_table_sort(all, compare_times);
    struct rt_path_time *work = NULL;
    RT_EACH_ENTRY (struct placed_time, placed, all) {
        struct rt_path_time *time = &placed->time;
        work = time->key.activity == RT_UNKNOWN_ACTIVITY ? time : work;
        if (!work || time == work || time->sampled_ns <= 0)
            continue;
        time->time_ns = (int64_t)((rt_sum)work->time_ns * time->sampled_ns / work->sampled_ns);
        work->time_ns -= time->time_ns;
        work->sampled_ns -= time->sampled_ns;
    }
    struct rt_table times = RT_TABLE_OF(struct rt_path_time);
    RT_EACH_ENTRY (struct placed_time, placed, all)
        *(struct rt_path_time *)rt_table_get(&times, &placed->time.key) = placed->time;
    return times;
}

void rt_path_walk(const struct rt_path_pieces *pieces, int64_t to_ns, rt_leg_visitor *visit,
                  void *argument)
{
    struct walk walk = walk_back(pieces);
    for (const struct link *link = step_back(&walk); link;) {
        const struct link *last = link;
        int64_t end_ns = RT_SMALLER(last->until_ns, to_ns), time_ns = 0;
        for (; link && link->key.process == last->key.process; link = step_back(&walk))
            time_ns += link->work_ns + link->time_ns;
        if (time_ns)
            visit(last->key.process, end_ns - time_ns, end_ns, argument);
    }
}
