/* Joins the chains of all shares into the path. */
#include "model/waits/links.h"

#include <stdlib.h>

struct rt_path_piece {
    struct rt_link *links; /* By number. */
    size_t count;
    uint32_t last;
    size_t process_count; /* Their indexes follow the links. */
    size_t activity_count;
    uint32_t *activities;
};

void rt_path_put(struct rt_path *path, uint32_t last, struct rt_message *message)
{
    rt_path_sum_up(path);
    struct rt_path_piece piece = {rt_allocate(path->used + 1, sizeof *piece.links), .last = last,
                                  path->options.process_count,
                                  rt_samples_activity_count(path->samples), NULL};
    for (uint32_t i = 1; i < path->count; i++) {
        if (!path->links[i].holds)
            continue;
        piece.links[piece.count] = path->links[i];
        piece.links[piece.count++].number = i;
    }
    RT_CARRY(message, piece);
    rt_message_put(message, piece.links, piece.count * sizeof *piece.links);
    free(piece.links);
    rt_message_put(message, path->options.processes, piece.process_count * sizeof(uint32_t));
}

void rt_path_get(struct rt_path_pieces *pieces, struct rt_message *message,
                 const uint32_t *activities, size_t processes)
{
    struct rt_path_piece piece = {0};
    RT_CARRY(message, piece);
    const struct rt_link *theirs = rt_message_get(message, piece.count * sizeof *theirs);
    piece.links = rt_allocate(piece.count + 1, sizeof *piece.links);
    piece.activities = rt_allocate(piece.activity_count, sizeof *activities);
    memcpy(piece.activities, activities, piece.activity_count * sizeof *activities);
    if (!pieces->share_of)
        pieces->share_of = rt_allocate(processes, sizeof *pieces->share_of);
    const uint32_t *own = rt_message_get(message, piece.process_count * sizeof *own);
    for (size_t i = 0; i < piece.process_count; i++)
        pieces->share_of[own[i]] = (uint32_t)pieces->count;
    for (size_t i = 0; i < piece.count; i++)
        piece.links[i] = theirs[i];
    RT_APPEND(pieces->by_share, pieces->count, piece);
}

void rt_path_pieces_close(struct rt_path_pieces *pieces)
{
    RT_EACH_IN (struct rt_path_piece, piece, pieces->by_share, pieces->count) {
        free(piece->links);
        free(piece->activities);
    }
    free(pieces->share_of);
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
    return RT_COMPARE(*(const uint32_t *)number, ((const struct rt_link *)link)->number);
}

/* NULL at the start of the run. */
static const struct rt_link *step_back(struct walk *walk)
{
    while (walk->next) {
        const struct rt_link *link =
            bsearch(&walk->next, walk->piece->links, walk->piece->count, sizeof *link, find_link);
        walk->next = link->previous;
        if (link->key.activity != RT_BORROWED)
            return link;
        walk->piece = &walk->pieces->by_share[link->loan.share];
        walk->next = link->loan.chain;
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
    for (const struct rt_link *link; (link = step_back(&walk));) {
        struct rt_path_key key = link->key;
        key.activity = pieces->by_share[pieces->share_of[key.process]].activities[key.activity];
        bool in_call = rt_samples_activity(samples, key.activity)->key.in_mpi;
        struct rt_path_time *time =
            time_of(all, places, (struct rt_path_key){key.process, RT_UNKNOWN_ACTIVITY});
        time->time_ns += link->work_ns;
        time->sampled_ns += in_call ? 0 : link->time_ns;
        if (key.activity == RT_UNKNOWN_ACTIVITY)
            continue;
        time = time_of(all, places, key);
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
    for (const struct rt_link *link = step_back(&walk); link;) {
        const struct rt_link *last = link;
        int64_t end_ns = RT_SMALLER(last->until_ns, to_ns), time_ns = 0;
        for (; link && link->key.process == last->key.process; link = step_back(&walk))
            time_ns += link->work_ns + link->time_ns;
        if (time_ns)
            visit(last->key.process, end_ns - time_ns, end_ns, argument);
    }
}
