#include "model/waits/samples.h"

#include "model/core/shares.h"

#include <stdlib.h>
#include <string.h>

/* An interval that ends now keeps about so many samples at least: for all processes together, and
 * the least and most for each. */
#define RESOLUTION_BUDGET 131072
#define LEAST_RESOLUTION 32
#define MOST_RESOLUTION 4096

#define HEAVIEST_NS (INT64_C(1) << 46) /* No real sample stands for most of a day. */

struct frame {
    const struct ringtrace_stack *key;
    const struct ringtrace_stack *blamed;
};

const char *rt_activity_name(const struct rt_activity *activity)
{
    const struct rt_activity_key *key = &activity->key;
    if (key->state == RINGTRACE_STATE_STARVED)
        return "[starved]";
    return key->function ? key->function->name : key->call ? ringtrace_call_name(key->call) : NULL;
}

struct rt_samples *rt_samples_open(const struct rt_trace *trace, struct rt_stacks *stacks)
{
    uint32_t processes = trace->info->processes;
    int64_t resolution = stacks ? RT_SMALLER(RESOLUTION_BUDGET / processes, MOST_RESOLUTION) : 0;
    struct rt_samples *samples = rt_allocate(1, sizeof *samples);
    *samples = (struct rt_samples){.stacks = stacks,
                                   .all = rt_allocate(processes, sizeof *samples->all),
                                   .logs = rt_allocate(1, sizeof *samples->logs),
                                   .resolution = RT_LARGER(resolution, LEAST_RESOLUTION),
                                   .activities = RT_TABLE_OF(struct rt_activity),
                                   .frames = RT_TABLE_OF(struct frame)};
    samples->logs->previous = samples->logs->next = samples->logs;
    rt_samples_number(samples, (struct rt_activity_key){0});
    return samples;
}

static void close_log(struct rt_log *log)
{
    rt_table_close(&log->uses);
    free(log);
}

void rt_log_release(struct rt_log *log)
{
    if (!log || --log->holds)
        return;
    log->previous->next = log->next;
    log->next->previous = log->previous;
    close_log(log);
}

/* Other shares' last holds are never released. */
void rt_samples_close(struct rt_samples *samples)
{
    samples->logs->previous->next = NULL;
    for (struct rt_log *log = samples->logs, *next; log; log = next) {
        next = log->next;
        close_log(log);
    }
    free(samples->all);
    rt_table_close(&samples->activities);
    rt_table_close(&samples->frames);
    free(samples);
}

uint32_t rt_samples_number(struct rt_samples *samples, struct rt_activity_key key)
{
    const struct rt_activity *activity = rt_table_get(&samples->activities, &key);
    return (uint32_t)(activity - rt_samples_activity(samples, 0));
}

const struct rt_activity *rt_samples_activity(const struct rt_samples *samples, uint32_t number)
{
    return rt_table_at(&samples->activities, number);
}

size_t rt_samples_activity_count(const struct rt_samples *samples)
{
    return samples->activities.count;
}

static int compare_activities(const void *a, const void *b)
{
    const struct rt_activity_key *left = *(const struct rt_activity_key *const *)a;
    const struct rt_activity_key *right = *(const struct rt_activity_key *const *)b;
    return RT_ORDER(left->function && right->function
                        ? rt_function_compare(left->function, right->function)
                        : !right->function - !left->function,
                    RT_COMPARE(left->call, right->call), RT_COMPARE(left->state, right->state),
                    RT_COMPARE(left->in_mpi, right->in_mpi));
}

uint32_t *rt_samples_order(const struct rt_samples *samples)
{
    size_t count = samples->activities.count;
    const struct rt_activity **all = (const struct rt_activity **)rt_new(count, sizeof(void *));
    for (uint32_t i = 0; i < count; i++)
        all[i] = rt_samples_activity(samples, i);
    qsort((void *)all, count, sizeof(void *), compare_activities);
    uint32_t *places = rt_new(count, sizeof *places);
    for (uint32_t i = 0; i < count; i++)
        places[all[i] - rt_samples_activity(samples, 0)] = i;
    return places;
}

void rt_samples_put(const struct rt_samples *samples, struct rt_message *message, bool is_far)
{
    struct rt_table activities = samples->activities;
    if (samples->stacks)
        rt_stacks_put(is_far ? samples->stacks : NULL, message);
    rt_carry_entries(message, &activities);
}

uint32_t *rt_samples_get(struct rt_samples *samples, struct rt_message *message)
{
    struct rt_table theirs = {0};
    if (samples->stacks)
        rt_stacks_get(samples->stacks, message);
    rt_carry_entries(message, &theirs);
    uint32_t *numbers = rt_new(theirs.count, sizeof *numbers);
    for (size_t i = 0; i < theirs.count; i++) {
        struct rt_activity_key key = ((const struct rt_activity *)rt_table_at(&theirs, i))->key;
        key.function = rt_stacks_adopted(samples->stacks, key.function);
        numbers[i] = rt_samples_number(samples, key);
    }
    return numbers;
}

/* Joins neighbours that are light for their age. One of the two then stands for both. */
static size_t thin_out(const struct rt_samples *samples, struct rt_sample_series *series,
                       struct rt_sighting *items, int64_t now_ns)
{
    size_t kept = 0;
    RT_EACH_IN (const struct rt_sighting, next, series->log->items, series->log->count) {
        struct rt_sighting *last = kept ? &items[kept - 1] : NULL;
        int64_t weight_ns = last ? last->weight_ns + next->weight_ns : INT64_MAX;
        if (!last || weight_ns > (now_ns - next->ns) / samples->resolution) {
            items[kept++] = *next;
            continue;
        }
        if (erand48(series->random) * (double)weight_ns < (double)next->weight_ns)
            *last = *next;
        last->weight_ns = last->grain_ns = weight_ns;
    }
    return kept;
}

/* Whoever holds the old log keeps it. */
static void make_room(struct rt_samples *samples, struct rt_sample_series *series, int64_t now_ns)
{
    size_t room = series->log ? series->log->room : 0, kept = 0;
    struct rt_log *log = rt_must(malloc(sizeof *log + room * sizeof *log->items));
    if (series->log) {
        kept = thin_out(samples, series, log->items, now_ns);
    } else {
        uint64_t seed = rt_hash((size_t)(series - samples->all), NULL, 0);
        memcpy(series->random, &seed, sizeof series->random);
    }
    rt_log_release(series->log);
    room = RT_LARGER(room, kept + kept / 2 + 16);
    log = series->log = rt_must(realloc(log, sizeof *log + room * sizeof *log->items));
    *log = (struct rt_log){samples->logs, samples->logs->next, 1, kept, .room = room};
    log->previous->next = log->next->previous = log;
}

static const struct ringtrace_stack *blamed_frame(struct rt_samples *samples,
                                                  const struct ringtrace_subject *subject)
{
    const struct ringtrace_stack *stack =
        samples->stacks ? rt_stacks_find(samples->stacks, subject) : &rt_no_stack;
    if (stack == &rt_no_stack)
        return NULL;
    struct frame *frame = rt_table_get(&samples->frames, (const void *)&stack);
    return frame->blamed = frame->blamed ? frame->blamed : rt_stack_blamed(stack);
}

void rt_samples_add(struct rt_samples *samples, const struct ringtrace_event *event)
{
    const struct ringtrace_subject *subject = event->subject;
    struct rt_sample_series *series = &samples->all[subject->process->index];
    if (rt_call_is_setup(subject->call))
        return;
    if (subject->call && !series->main_calls_mpi) {
        series->thread = subject->peer;
        series->main_calls_mpi = !subject->peer;
    }
    int64_t weight_ns = event->end_ns - event->start_ns;
    if (subject->peer != series->thread || weight_ns <= 0 || weight_ns > HEAVIEST_NS)
        return;
    const struct ringtrace_stack *frame = blamed_frame(samples, subject);
    bool starved = subject->kind == RINGTRACE_STATE_STARVED;
    uint32_t activity = rt_samples_number(
        samples,
        (struct rt_activity_key){frame && !subject->call && !starved ? frame->function : NULL,
                                 starved ? 0 : subject->call, subject->kind,
                                 subject->call || subject->kind == RINGTRACE_STATE_MPI});
    if (!series->log || series->log->count == series->log->room)
        make_room(samples, series, event->end_ns);
    struct rt_log *log = series->log;
    int64_t ns = RT_LARGER(event->end_ns, series->held_ns + 1);
    size_t at = log->count++;
    for (; at && log->items[at - 1].ns > ns; at--)
        log->items[at] = log->items[at - 1];
    log->items[at] =
        (struct rt_sighting){ns, weight_ns, RT_SAMPLE_PERIOD_NS, frame, activity, series->serial++};
}

void rt_samples_drop(struct rt_samples *samples, const struct ringtrace_process *process,
                     int64_t from_ns, int64_t to_ns, bool polling)
{
    const struct rt_sample_series *series = &samples->all[process->index];
    struct rt_log *log = series->log;
    size_t count;
    from_ns = RT_LARGER(from_ns, series->held_ns);
    struct rt_sighting *first = rt_log_between(log, from_ns, to_ns, &count);
    if (!first)
        return;
    struct rt_sighting *kept = first;
    for (struct rt_sighting *each = first; each < log->items + log->count; each++) {
        if (each->ns <= to_ns &&
            (polling || rt_samples_activity(samples, each->activity)->key.in_mpi))
            continue;
        each->ns = each->ns <= to_ns ? from_ns + 1 : each->ns;
        *kept++ = *each;
    }
    log->count = (size_t)(kept - log->items);
}
