#include "model/waits/links.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_GROWTH 256
#define HINTS 64

struct rt_path *rt_path_open(struct rt_samples *samples, struct rt_path_options options)
{
    struct rt_path *path = rt_allocate(1, sizeof *path);
    *path = (struct rt_path){samples, options, .most_used = LEAST_GROWTH};
    RT_APPEND(path->links, path->count, (struct rt_link){.holds = 0});
    return path;
}

void rt_path_close(struct rt_path *path)
{
    free(path->links);
    free(path->loans);
    free(path);
}

void rt_path_hold(struct rt_path *path, uint32_t chain)
{
    if (chain)
        path->links[chain].holds++;
}

/* Returns the link before it, whose hold passes to the caller. */
static inline uint32_t make_spare(struct rt_path *path, struct rt_link *link, uint32_t number)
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
        struct rt_link *link = &path->links[chain];
        if (link->key.activity == RT_BORROWED)
            rt_path_give_back(path, &link->loan);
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
    struct rt_link *link;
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

void rt_path_sum_up(struct rt_path *path)
{
    struct rt_link *links = path->links;
    bool *is_inner = rt_allocate(path->count, sizeof *is_inner);
    const bool keeps_order = path->options.keeps_order;
    const uint32_t count = (uint32_t)path->count;
    for (const struct rt_link *link = links + 1; link < links + count; link++)
        if (link->holds)
            is_inner[link->previous] = links[link->previous].holds == 1 &&
                                       links[link->previous].key.activity != RT_BORROWED;
    struct rt_table newest = RT_TABLE_OF(struct newest);
    uint32_t hints[HINTS] = {0};
    for (uint32_t end = 1; end < count; end++) {
        if (is_inner[end] || !links[end].holds)
            continue;
        for (uint32_t *at = &links[end].previous; is_inner[*at];) {
            const uint32_t number = *at;
            struct rt_link *link = &links[number];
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
        rt_path_sum_up(path);
    if (!path->spare) {
        path->spare = (uint32_t)path->count;
        RT_APPEND(path->links, path->count, (struct rt_link){.holds = 0});
    }
}

static inline bool has_room(const struct rt_path *path)
{
    return path->used < path->most_used && path->spare;
}

static inline struct rt_link *add(struct rt_path *path, uint32_t *chain, int64_t until_ns)
{
    if (__builtin_expect(!has_room(path), 0))
        make_room(path);
    path->used++;
    uint32_t number = path->spare;
    struct rt_link *link = &path->links[number];
    path->spare = link->previous;
    link->until_ns = until_ns;
    link->previous = *chain;
    link->holds = 1;
    *chain = number;
    return link;
}

struct rt_link *rt_path_add(struct rt_path *path, uint32_t *chain, int64_t until_ns)
{
    return add(path, chain, until_ns);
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
    struct rt_link *link = add(path, chain, until_ns);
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
        struct rt_link *link = add(path, chain, until_ns);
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
    if (call < RT_CACHED_CALLS)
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
    uint32_t activity = call->call < RT_CACHED_CALLS ? path->calls[call->call] : 0;
    if (activity && is_prepared(path, *chain, call) && has_room(path))
        add_call(path, chain, call, activity, until_ns);
    else
        add_any_call(path, chain, call, until_ns);
}
