#include "model/waits/lateness.h"

#include "model/core/shares.h"

#include <math.h>
#include <stdlib.h>

#define CLEARLY 3 /* Standard deviations. */

/* Of samples. */
struct sum {
    double ns;
    double variance;
};

struct delay {
    struct rt_delay *view;
    const struct delay *pool; /* The like delays of all ranks. */
    double exact_ns[2][2];    /* By side, and then outside MPI and inside. */
    struct sum sampled[2][2]; /* Likewise. */
    struct sum blamed;
};

/* One activity in one delay. */
struct cell {
    uint32_t activity;
    bool in_mpi;
    bool is_real;
    bool leans;
    struct sum sampled[2];   /* By side. */
    double edge_variance[2]; /* That of the samples which follow one of another activity. */
    struct sum excess;
};

/* One delay's cells, in the order of their activities. */
struct row {
    struct cell *cells;
    size_t count;
};

struct known_delay {
    struct rt_delay_key key;
    size_t last_term; /* 1 + its offset, or 0. */
};

struct rt_lateness {
    struct rt_samples *samples;
    struct rt_table delays; /* struct known_delay */
    struct rt_table frames; /* struct rt_frame_excess */
    /* As they came, so a subject may be there several times. In place of its delay, each
     * has the distance back to that delay's previous one, or 0. */
    struct rt_packed_terms terms;
    /* Once it is finished: */
    struct rt_delay *views;
    size_t count;
};

struct rt_lateness *rt_lateness_open(struct rt_samples *samples)
{
    struct rt_lateness *lateness = rt_allocate(1, sizeof *lateness);
    *lateness = (struct rt_lateness){samples, RT_TABLE_OF(struct known_delay),
                                     .frames = RT_TABLE_OF(struct rt_frame_excess)};
    return lateness;
}

void rt_lateness_close(struct rt_lateness *lateness)
{
    if (!lateness)
        return;
    RT_EACH_IN (struct rt_delay, view, lateness->views, lateness->count)
        free(view->excesses);
    rt_table_close(&lateness->delays);
    rt_table_close(&lateness->frames);
    free(lateness->terms.bytes);
    free(lateness->views);
    free(lateness);
}

uint32_t *rt_lateness_get(struct rt_lateness *lateness, struct rt_message *message,
                          const uint32_t *activities, struct rt_stacks *stacks)
{
    const struct rt_delay_key *keys = NULL;
    const char *terms = NULL;
    size_t count = 0, size = 0;
    struct rt_table frames = {0};
    RT_CARRY_ARRAY(message, keys, count);
    RT_CARRY_ARRAY(message, terms, size);
    rt_carry_entries(message, &frames);
    uint32_t *numbers = rt_new(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++) {
        const struct known_delay *delay = rt_table_get(&lateness->delays, &keys[i]);
        numbers[i] = (uint32_t)(delay - (struct known_delay *)lateness->delays.entries);
    }
    for (size_t at = 0; at < size;) {
        struct rt_delay_term term;
        at = (size_t)(rt_delay_term_unpack(terms + at, &term) - terms);
        if (term.subject / 2)
            term.subject = 2 * (activities[term.subject / 2 - 1] + UINT64_C(1)) + term.subject % 2;
        struct known_delay *delay = rt_table_at(&lateness->delays, numbers[term.delay]);
        term.delay = delay->last_term ? lateness->terms.size + 1 - delay->last_term : 0;
        delay->last_term = lateness->terms.size + 1;
        rt_delay_term_pack(&term, &lateness->terms);
    }
    RT_EACH_ENTRY (const struct rt_frame_excess, frame, &frames)
        ((struct rt_frame_excess *)rt_table_get(
             &lateness->frames, &(struct rt_frame_key){rt_stacks_adopted(stacks, frame->key.frame),
                                                       activities[frame->key.activity]}))
            ->excess_ns += frame->excess_ns;
    return numbers;
}

static void add_sum(struct sum *sum, struct sum term)
{
    sum->ns += term.ns;
    sum->variance += term.variance;
}

/* The cell's part of a side's exact time. Its samples are as uncertain as random ones at most; a
 * long visit to a function is uncertain only at its edges. One more could have gone either way.
 * But however little was sampled, a part of a whole deviates by half of that whole at most. */
static struct sum estimate(const struct delay *delay, const struct cell *cell,
                           enum rt_delay_side side)
{
    bool in_mpi = cell->in_mpi;
    struct sum all = delay->sampled[side][in_mpi], own = cell->sampled[side];
    double scale = delay->exact_ns[side][in_mpi] / all.ns, grain_ns = all.variance / all.ns;
    double variance = fmin(own.variance * (1 - own.ns / all.ns), cell->edge_variance[side]);
    variance = fmin(variance + grain_ns * grain_ns, all.ns * all.ns / 4);
    return (struct sum){scale * own.ns, scale * scale * variance};
}

static void weigh(const struct delay *delay, struct cell *cell)
{
    bool in_mpi = cell->in_mpi;
    if (!(cell->sampled[RT_CULPRIT].ns > 0) || !(delay->exact_ns[RT_CULPRIT][in_mpi] > 0))
        return;
    struct sum late = estimate(delay, cell, RT_CULPRIT);
    /* A rank that was never seen is taken to have done the same, for its own time. */
    struct sum early = {
        late.ns * delay->exact_ns[RT_WAITER][in_mpi] / delay->exact_ns[RT_CULPRIT][in_mpi], 0};
    if (delay->sampled[RT_WAITER][in_mpi].ns > 0)
        early = estimate(delay, cell, RT_WAITER);
    cell->excess = (struct sum){late.ns - early.ns, late.variance + early.variance};
    cell->is_real = cell->excess.ns > RT_SIGNIFICANT * sqrt(cell->excess.variance);
}

static double time_of(const struct delay *delay, enum rt_delay_side side)
{
    return delay->exact_ns[side][false] + delay->exact_ns[side][true];
}

static double length_of(const struct delay *delay)
{
    return fmax(time_of(delay, RT_CULPRIT) - time_of(delay, RT_WAITER), 0);
}

/* The share of the delay that its blamed cells explain: all, unless they clearly fall short. */
static double explained(const struct delay *delay)
{
    double most_ns = delay->blamed.ns + CLEARLY * sqrt(delay->blamed.variance) + 1;
    return !(delay->blamed.ns > 0)       ? 0
           : most_ns >= length_of(delay) ? 1
                                         : delay->blamed.ns / length_of(delay);
}

/* The waiting rank's time that its samples miss. */
static double missed_ns(const struct delay *delay, bool in_mpi)
{
    return fmax(delay->exact_ns[RT_WAITER][in_mpi] - delay->sampled[RT_WAITER][in_mpi].ns, 0);
}

/* To be sampled takes a little time, so of ranks that are nearly even, the sampled one comes late.
 * The other's samples then fall short, and may lack just the work that both did. */
static bool is_biased(const struct delay *delay, bool in_mpi)
{
    struct sum all = delay->sampled[RT_WAITER][in_mpi];
    return all.ns > 0 &&
           missed_ns(delay, in_mpi) >
               RT_SIGNIFICANT * sqrt(delay->exact_ns[RT_WAITER][in_mpi] * all.variance / all.ns);
}

static void add_excess(struct delay *delay, const struct cell *cell, struct sum seen)
{
    /* The waiting rank's time in MPI is no rival to work: it may be waiting that was not seen. */
    double more_work_ns = delay->exact_ns[RT_CULPRIT][false] - delay->exact_ns[RT_WAITER][false];
    double hidden_ns = cell->excess.ns - fmax(length_of(delay), more_work_ns);
    if (is_biased(delay, cell->in_mpi) || is_biased(delay->pool, cell->in_mpi))
        hidden_ns -= missed_ns(delay, cell->in_mpi);
    RT_APPEND(
        delay->view->excesses, delay->view->excess_count,
        (struct rt_excess){cell->activity, explained(delay) * cell->excess.ns / delay->blamed.ns,
                           hidden_ns > RT_SIGNIFICANT * sqrt(cell->excess.variance) ? hidden_ns : 0,
                           seen.ns > 0 ? seen.ns * seen.ns / seen.variance : 0});
}

/* The order in which all is weighed, which is the same however the sums came. */
struct finishing {
    struct rt_lateness *lateness;
    const uint32_t *places; /* Of the activities. */
    uint32_t unsampled[2];  /* The activities for time without samples, outside MPI and inside. */
    /* Room for one delay: its sums by place, which are else zero, and the places that it has. */
    struct rt_delay_cell *sums;
    uint32_t *used;
};

/* Without samples, the events still tell how much longer the culprit was in MPI, and outside. */
static void add_unsampled(const struct delay *delay, struct row *row, uint32_t activity,
                          bool in_mpi)
{
    double excess_ns = delay->exact_ns[RT_CULPRIT][in_mpi] - delay->exact_ns[RT_WAITER][in_mpi];
    if (delay->sampled[RT_CULPRIT][in_mpi].ns > 0 || excess_ns <= 0)
        return;
    row->cells[row->count++] =
        (struct cell){activity, in_mpi, .is_real = true, .excess.ns = excess_ns};
}

static int compare_places(const void *a, const void *b)
{
    return RT_COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* Sets the exact times, and returns how many places are used. */
static size_t sum_terms(const struct finishing *finishing, size_t next, struct delay *delay)
{
    rt_wide exact_ns[2][2] = {0};
    size_t count = 0;
    for (struct rt_delay_term term; next; next = term.delay ? next - (size_t)term.delay : 0) {
        rt_delay_term_unpack(finishing->lateness->terms.bytes + next - 1, &term);
        size_t side = term.subject % 2;
        if (!(term.subject / 2)) {
            for (size_t in_mpi = 0; in_mpi < 2; in_mpi++)
                delay->exact_ns[side][in_mpi] =
                    (double)(exact_ns[side][in_mpi] += term.exact_ns[in_mpi]);
            continue;
        }
        uint32_t activity = (uint32_t)(term.subject / 2 - 1), place = finishing->places[activity];
        struct rt_delay_cell *sum = &finishing->sums[place];
        if (!sum->sides[RT_WAITER].ns && !sum->sides[RT_CULPRIT].ns)
            finishing->used[count++] = place;
        sum->key.activity = activity;
        rt_side_sum_add(&sum->sides[side], term.sampled);
    }
    RT_SORT(finishing->used, count, compare_places);
    return count;
}

/* Has room for all activities, and two more. */
static struct row weigh_delay(const struct finishing *finishing, size_t last_term,
                              struct delay *delay, struct cell *room)
{
    const struct rt_lateness *lateness = finishing->lateness;
    struct row row = {room, 0};
    for (size_t count = sum_terms(finishing, last_term, delay); row.count < count;) {
        const struct rt_delay_cell sum = finishing->sums[finishing->used[row.count]];
        finishing->sums[finishing->used[row.count]] = (struct rt_delay_cell){0};
        struct cell *cell = &row.cells[row.count++];
        *cell = (struct cell){
            sum.key.activity,
            .in_mpi = rt_samples_activity(lateness->samples, sum.key.activity)->key.in_mpi};
        for (enum rt_delay_side side = RT_WAITER; side <= RT_CULPRIT; side++) {
            if (!sum.sides[side].ns)
                continue;
            cell->sampled[side] =
                (struct sum){(double)sum.sides[side].ns, (double)sum.sides[side].variance};
            cell->edge_variance[side] = (double)sum.sides[side].edge_variance;
            add_sum(&delay->sampled[side][cell->in_mpi], cell->sampled[side]);
        }
    }
    RT_EACH_IN (struct cell, cell, row.cells, row.count)
        weigh(delay, cell);
    add_unsampled(delay, &row, finishing->unsampled[false], false);
    add_unsampled(delay, &row, finishing->unsampled[true], true);
    return row;
}

/* `pooled` has, by activity, the cells of the like delays of all ranks. */
static void explain(struct delay *delay, struct row row, const struct cell *const *pooled)
{
    RT_EACH_IN (struct cell, cell, row.cells, row.count)
        if (cell->is_real)
            add_sum(&delay->blamed, cell->excess);
    /* A delay that its own samples cannot explain leans on the others', for an excess that it has
     * too. */
    bool falls_short = explained(delay) < 1;
    RT_EACH_IN (struct cell, cell, row.cells, row.count) {
        cell->leans = falls_short && !cell->is_real && cell->excess.ns > 0 &&
                      pooled[cell->activity] && pooled[cell->activity]->is_real;
        if (cell->leans)
            add_sum(&delay->blamed, cell->excess);
    }
    RT_EACH_IN (struct cell, cell, row.cells, row.count)
        if (cell->is_real || cell->leans)
            add_excess(
                delay, cell,
                (pooled[cell->activity] ? pooled[cell->activity] : cell)->sampled[RT_CULPRIT]);
    struct rt_delay *view = delay->view;
    view->alone = length_of(delay) > 0 ? length_of(delay) / time_of(delay, RT_CULPRIT) : 0;
    if (explained(delay) < 1)
        RT_APPEND(view->excesses, view->excess_count,
                  (struct rt_excess){RT_UNKNOWN_ACTIVITY, .share = 1 - explained(delay)});
}

/* Each pool comes before its delays, and that of which nothing is known before all. */
static int compare_delays(const void *a, const void *b)
{
    const struct rt_delay_key *left = *(const struct rt_delay_key *const *)a;
    const struct rt_delay_key *right = *(const struct rt_delay_key *const *)b;
    return left->call != right->call         ? RT_COMPARE(left->call, right->call)
           : left->place != right->place     ? RT_COMPARE(left->place, right->place)
           : left->culprit != right->culprit ? RT_COMPARE(left->culprit, right->culprit)
                                             : RT_COMPARE(left->waiter, right->waiter);
}

static void weigh_all(const struct finishing *finishing, struct known_delay *const *all,
                      size_t activities)
{
    struct rt_lateness *lateness = finishing->lateness;
    struct cell *rooms = rt_new(2 * (activities + 2), sizeof *rooms);
    const struct cell **pooled = (const struct cell **)rt_new(activities, sizeof(void *));
    struct row pool = {0};
    struct delay of_pool = {0};
    for (uint32_t i = 0; i < lateness->count; i++) {
        bool is_pool = all[i]->key.culprit < 0;
        struct delay delay = {&lateness->views[i], .pool = &of_pool};
        delay.view->key = all[i]->key;
        for (size_t k = 0; is_pool && k < pool.count; k++)
            pooled[pool.cells[k].activity] = NULL;
        struct row row = weigh_delay(finishing, all[i]->last_term, &delay,
                                     rooms + (is_pool ? activities + 2 : 0));
        pool = is_pool ? row : pool;
        of_pool = is_pool ? delay : of_pool;
        for (size_t k = 0; is_pool && k < pool.count; k++)
            pooled[pool.cells[k].activity] = &pool.cells[k];
        explain(&delay, row, pooled);
    }
}

uint32_t *rt_lateness_finish(struct rt_lateness *lateness)
{
    size_t count = lateness->count = lateness->delays.count;
    uint32_t *numbers = rt_new(count, sizeof *numbers);
    RT_SCOPE;
    struct finishing finishing = {
        lateness,
        .unsampled = {RT_UNKNOWN_ACTIVITY,
                      rt_samples_number(
                          lateness->samples,
                          (struct rt_activity_key){.state = RINGTRACE_STATE_MPI, .in_mpi = true})}};
    finishing.places = rt_samples_order(lateness->samples);
    size_t activities = rt_samples_activity_count(lateness->samples);
    finishing.sums = rt_new(activities, sizeof *finishing.sums);
    finishing.used = rt_new(activities, sizeof *finishing.used);
    lateness->views = rt_allocate(count, sizeof *lateness->views);
    struct known_delay **all = (struct known_delay **)rt_new(count, sizeof(void *));
    for (size_t i = 0; i < count; i++)
        all[i] = rt_table_at(&lateness->delays, i);
    qsort((void *)all, count, sizeof(void *), compare_delays);
    for (uint32_t i = 0; i < count; i++)
        numbers[all[i] - (struct known_delay *)lateness->delays.entries] = i;
    weigh_all(&finishing, all, activities);
    rt_table_close(&lateness->delays);
    free(lateness->terms.bytes);
    lateness->terms.bytes = NULL;
    return numbers;
}

const struct rt_delay *rt_lateness_delay(const struct rt_lateness *lateness, uint32_t number)
{
    return number < lateness->count ? &lateness->views[number] : NULL;
}

/* By their lines, from the innermost frame outwards. */
static int compare_frames(const struct ringtrace_stack *left, const struct ringtrace_stack *right)
{
    int order = 0;
    for (; !order && left && right; left = left->caller, right = right->caller)
        order = RT_ORDER(RT_COMPARE(left->line, right->line),
                         strcmp(left->file ? left->file : "", right->file ? right->file : ""),
                         rt_function_compare(left->function, right->function));
    return order ? order : !right - !left;
}

const struct ringtrace_stack *rt_lateness_frame(const struct rt_lateness *lateness,
                                                uint32_t activity)
{
    const struct rt_frame_excess *best = NULL;
    RT_EACH_ENTRY (const struct rt_frame_excess, frame, &lateness->frames) {
        if (frame->key.activity == activity && frame->excess_ns > 0 &&
            (!best || RT_ORDER(RT_COMPARE(best->excess_ns, frame->excess_ns),
                               compare_frames(frame->key.frame, best->key.frame)) < 0))
            best = frame;
    }
    return best ? best->key.frame : NULL;
}
