/* Each process's totals become terms, which are spread over the facts that they count for. The sums
 * then go to the caller as a message, from this process or from another reader. */
#include "model/diff/values.h"

#include "model/core/errands.h"
#include "model/traffic/flow.h"

#include <inttypes.h>
#include <ringtrace/matching.h>

#define GROUP_RANGES_SPELLED 4
/* A function with less of the run's time is left out, which keeps baselines small. */
#define LEAST_FUNCTION_SHARE 0.001
#define NONE RINGTRACE_NONE

static const uint8_t classes[] = RT_CLASS_METRICS;

static void close_values(void *object)
{
    struct rt_values *values = object;
    rt_table_close(&values->plain);
    rt_patterns_close(&values->patterns);
}

struct rt_values *rt_values_new(struct rt_diff *diff)
{
    struct rt_values *values = rt_own(rt_new(1, sizeof *values), close_values);
    *values = (struct rt_values){diff, RT_TABLE_OF(struct rt_value),
                                 .patterns = RT_TABLE_OF(struct rt_pattern)};
    return values;
}

static struct rt_stripes *stripes_of(struct rt_values *values, struct rt_fact_key pattern)
{
    return ((struct rt_pattern *)rt_table_get(&values->patterns, &pattern))->sides;
}

void rt_values_add(struct rt_values *values, struct rt_fact_key key, rt_sum value)
{
    if (value == RINGTRACE_UNKNOWN || (!value && rt_metrics[key.metric].role == RT_ROLE_EXACT))
        return;
    if (key.rank >= 0)
        rt_stripes_append(stripes_of(values, rt_fact_pattern(key)), rt_stripe_of(key.rank, value));
    else
        ((struct rt_value *)rt_table_get(&values->plain, &key))->value += value;
}

/* On the threads */

/* Of the process that is being read. */
struct term {
    struct {
        const struct ringtrace_group *group;
        int32_t src;
        int32_t dst;
        int32_t region; /* NONE for a sum from Open MPI's monitoring. */
        uint32_t scope;
        uint16_t call;
        uint16_t bin;
        uint16_t sizing;
        uint16_t metric; /* One of `classes`, or RT_METRIC_CALLS for calls and files. */
    } key;
    struct rt_volume volume; /* For calls: how many, and the bytes of files. */
    rt_sum time_ns;
};

/* The key of a fact or a pattern, before its texts are spelled. */
struct place {
    const char *scope;
    const struct ringtrace_group *group; /* Its name; or else the call is. */
    int32_t region;                      /* Or how much of `scope` it is; NONE for the whole run. */
    int32_t rank;
    int32_t peer;
    uint16_t call;
    uint8_t has_call;
    uint8_t metric;
};

struct sum {
    struct place key;
    rt_sum value; /* For a pattern, that of `rank`, which is not yet among the stripes. */
    int32_t rank;
    struct rt_stripes stripes;
};

/* What the omissions of a partial result tell besides those of enum rt_omission. */
enum {
    HAS_EVENTS = 1 << 16,
    NUMBERED = HAS_EVENTS << 1,
    OTHER_BINARIES = NUMBERED << 1,
    UNSIZED = OTHER_BINARIES << 1 /* And the next bits, by class. */
};

static bool start(struct rt_task *task, struct rt_pass *pass)
{
    (void)pass;
    task->result = (struct rt_partial){RT_TABLE_OF(struct sum), RT_TABLE_OF(struct term), 0};
    task->takes_sums = task->trace.classes & task->trace.summed;
    return true;
}

static struct term like(const struct ringtrace_subject *subject, uint8_t metric)
{
    return subject ? (struct term){.key = {.region = subject->region,
                                           subject->scope,
                                           subject->call,
                                           .metric = metric}}
                   : (struct term){.key = {.region = NONE, .metric = metric}};
}

static void take(const struct rt_task *task, const struct rt_batch *batch,
                 struct rt_partial *partial)
{
    for (const struct ringtrace_total *total = batch->totals; total != batch->end; total++) {
        const struct ringtrace_subject *subject = total->subject;
        bool is_call = ringtrace_subject_is_call(subject), is_io = subject->kind == RINGTRACE_IO;
        partial->omissions |= HAS_EVENTS;
        if (!is_call && !is_io)
            continue;
        struct term wanted = like(subject, RT_METRIC_CALLS);
        struct term *term = rt_table_get(&partial->cache, &wanted);
        term->volume.messages += is_call ? total->count : 0;
        term->volume.bytes += is_io ? total->bytes : 0;
        if (is_call && !(subject->flags & RINGTRACE_NESTED) && total->time_ns != RINGTRACE_UNKNOWN)
            term->time_ns += total->time_ns;
    }
    struct rt_flow flow;
    for (size_t i = 0; i < RT_LENGTH(classes); i++)
        for (size_t at = 0; rt_flow_next(&task->trace, task->trace.classes & 1U << i, batch, &at,
                                         &flow, &partial->omissions);) {
            struct term wanted = like(flow.subject, classes[i]);
            wanted.key.group = flow.group;
            wanted.key.src = flow.src;
            wanted.key.dst = flow.group ? NONE : flow.dst;
            wanted.key.bin = (uint16_t)flow.bin;
            wanted.key.sizing = (uint16_t)flow.sizing;
            struct term *term = rt_table_get(&partial->cache, &wanted);
            rt_volume_add(&term->volume, &flow.volume,
                          flow.group ? flow.group->size - flow.first_member - flow.but_self : 1);
        }
}

static void end_rank(struct sum *sum)
{
    if (sum->key.rank >= 0 && sum->value) {
        rt_stripes_append(&sum->stripes, rt_stripe_of(sum->rank, sum->value));
        sum->value = 0;
    }
}

static void add(struct rt_partial *partial, struct place place, rt_sum value)
{
    if (!value)
        return;
    int32_t rank = place.rank;
    const struct rt_fact_key pattern =
        rt_fact_pattern((struct rt_fact_key){.rank = rank, .peer = place.peer});
    place.rank = pattern.rank;
    place.peer = pattern.peer;
    struct sum *sum = rt_table_get(&partial->entries, &place);
    if (sum->rank != rank)
        end_rank(sum);
    sum->rank = rank;
    sum->value += value;
}

/* To the total in `part`'s region, the call's if there is one, and `part` if it has a rank. */
static void add_traffic(struct rt_partial *partial, const struct term *term, struct place part,
                        rt_sum value)
{
    struct place total = {part.scope, NULL, part.region, NONE, NONE, .metric = part.metric};
    add(partial, total, value);
    total.call = term->key.call;
    total.has_call = true;
    add(partial, total, term->key.region == NONE ? 0 : value);
    add(partial, part, part.rank < 0 ? 0 : value);
}

static void add_flow(struct rt_partial *partial, const struct term *term, struct place region)
{
    unsigned sizing = term->key.sizing;
    struct place cell = region, bin = region;
    cell.group = term->key.group;
    cell.rank = term->key.src;
    cell.peer = term->key.dst;
    if (sizing != RT_SIZES_ONLY) {
        add_traffic(partial, term, cell, term->volume.messages);
        cell.metric++;
        add_traffic(partial, term, cell, term->volume.bytes);
    }
    bin.rank = NONE;
    bin.peer = term->key.bin;
    bin.metric += 2;
    if (sizing == RT_SIZED || sizing == RT_SIZES_ONLY)
        add(partial, bin, term->volume.messages);
    for (size_t i = 0; sizing == RT_UNSIZED && term->volume.messages && i < RT_LENGTH(classes); i++)
        partial->omissions |= classes[i] == term->key.metric ? UNSIZED << i : 0;
}

static void add_call(struct rt_partial *partial, const struct term *term, struct place place)
{
    const char *name = ringtrace_call_name(term->key.call);
    bool is_timed = place.rank >= 0 && !rt_call_is_setup(term->key.call);
    place.call = term->key.call;
    place.has_call = true;
    /* How many requests one MPI_Waitsome completes is a matter of timing, as with polls. */
    if (!(ringtrace_call_traits(term->key.call) & RINGTRACE_CALL_POLLS) &&
        !(name && strcmp(name, "MPI_Waitsome") == 0))
        add_traffic(partial, term, place, term->volume.messages);
    place.rank = NONE;
    place.metric = RT_METRIC_IO_BYTES;
    add_traffic(partial, term, place, term->volume.bytes);
    place.metric = RT_METRIC_CALL_TIME;
    add(partial, place, is_timed ? term->time_ns : 0);
}

/* A term counts for the run, its numbered region, and its named one with those around it. */
static void spread_term(struct rt_partial *partial, const struct ringtrace_process *process,
                        const struct term *term)
{
    void (*add_term)(struct rt_partial *, const struct term *, struct place) =
        term->key.metric == RT_METRIC_CALLS ? add_call : add_flow;
    struct place place = {.region = NONE, process->rank, NONE, .metric = (uint8_t)term->key.metric};
    add_term(partial, term, place);
    partial->omissions |= HAS_EVENTS;
    if ((place.region = term->key.region) == NONE)
        return;
    partial->omissions |= place.region ? NUMBERED : 0;
    add_term(partial, term, place);
    const char *name = place.scope =
        term->key.scope ? ringtrace_process_name(process, RINGTRACE_NAME_SCOPE, term->key.scope)
                        : NULL;
    for (const char *end = name ? strchr(name, '\0') : NULL; end;
         end = memrchr(name, '/', (size_t)(end - name))) {
        place.region = (int32_t)(end - name);
        add_term(partial, term, place);
    }
}

static void end(const struct rt_task *task, const struct ringtrace_process *process,
                struct rt_partial *partial)
{
    (void)task;
    RT_EACH_ENTRY (const struct term, term, &partial->cache)
        spread_term(partial, process, term);
}

/* It takes the other's stripes, whose table is then closed. */
static void merge(void *entry, const void *other)
{
    struct sum *sum = entry, more = *(const struct sum *)other;
    end_rank(&more);
    sum->value += more.value;
    RT_EACH_IN (const struct rt_stripe, stripe, more.stripes.items, more.stripes.count)
        rt_stripes_append(&sum->stripes, *stripe);
    free(more.stripes.items);
}

static void close_sums(struct rt_task *task)
{
    RT_EACH_ENTRY (struct sum, sum, &task->result.entries)
        free(sum->stripes.items);
}

static const struct rt_analysis analysis = {.accepts = RT_ACCEPTS_PROF,
                                            .start = start,
                                            .take = take,
                                            .merge = merge,
                                            .close = close_sums,
                                            .end = end};

/* The message is the omissions, and then these. */
struct piece {
    struct rt_fact_key key;
    rt_sum value;
    struct rt_stripes stripes;
};

static void carry_piece(struct rt_message *message, struct piece *piece)
{
    RT_CARRY(message, *piece);
    rt_carry_text(message, &piece->key.region);
    rt_carry_text(message, &piece->key.name);
    piece->stripes.items = rt_message_carry(message, piece->stripes.items,
                                            piece->stripes.count * sizeof(struct rt_stripe));
}

/* "0-63". A hash tells apart groups that are too irregular to spell out. */
static const char *name_group(const struct ringtrace_group *group)
{
    char *ranks = rt_keep(rt_ranks_spell(group->ranges, group->range_count, GROUP_RANGES_SPELLED));
    uint64_t hash = rt_hash(0, group->ranges, group->range_count * sizeof *group->ranges);
    return group->range_count > GROUP_RANGES_SPELLED
               ? rt_format("%s #%08" PRIx32, ranks, (uint32_t)hash)
               : ranks;
}

static void send_sum(struct sum *sum, struct rt_message *message)
{
    RT_SCOPE;
    const struct place *place = &sum->key;
    const char *region = place->scope            ? rt_format("%.*s", place->region, place->scope)
                         : place->region == NONE ? NULL
                                                 : rt_format("%d", place->region);
    struct rt_spelling spelling;
    const char *name = place->group      ? name_group(place->group)
                       : place->has_call ? rt_call_label(place->call, &spelling)
                                         : NULL;
    end_rank(sum);
    rt_stripes_settle(&sum->stripes, false);
    carry_piece(message, &(struct piece){{region, name, place->rank, place->peer, place->metric},
                                         sum->value,
                                         sum->stripes});
    free(sum->stripes.items);
    sum->stripes = (struct rt_stripes){0};
}

struct function {
    const char *key;
    const struct ringtrace_process *process; /* The latest, and its time. */
    rt_sum ns;
    rt_sum most_ns;
};

struct function_name {
    struct name_key {
        const struct ringtrace_function *blamed;
        uint64_t state;
    } key;
    bool known;
    const char *name;
};

/* As with a region, the slowest rank counts. Only its main thread's time adds up to the run's. */
static void send_functions(const struct rt_profile *profile, struct rt_message *message)
{
    RT_SCOPE;
    const struct rt_trace *trace = &profile->task.trace;
    struct rt_diff *texts = rt_diff_new(trace, false);
    struct rt_table *names = RT_TABLE_NEW(struct function_name);
    struct rt_table *functions = RT_TABLE_NEW(struct function);
    RT_EACH_IN (const struct rt_rank_time, time, profile->ranks, profile->rank_count) {
        if (!time->of_main_thread)
            continue;
        struct function_name *named =
            rt_table_get(names, &(struct name_key){time->blamed, time->state});
        if (!named->known)
            named->name = rt_diff_keep(texts, rt_keep(rt_rank_time_name(time)));
        named->known = true;
        struct function *function = rt_table_get(functions, (const void *)&named->name);
        function->ns = (function->process == time->process ? function->ns : 0) + time->time.ns;
        function->process = time->process;
        function->most_ns = RT_LARGER(function->most_ns, function->ns);
    }
    double least = LEAST_FUNCTION_SHARE * (double)trace->info->duration_ns;
    RT_EACH_ENTRY (const struct function, function, functions)
        if (function->key && (double)function->most_ns >= least)
            carry_piece(message,
                        &(struct piece){{NULL, function->key, NONE, NONE, RT_METRIC_FUNCTION_TIME},
                                        .value = function->most_ns});
}

static void send_sums(const struct rt_summing *summing, struct rt_message *message)
{
    struct rt_partial *result = summing->task ? &summing->task->result : &(struct rt_partial){0};
    RT_CARRY(message, result->omissions);
    RT_EACH_ENTRY (struct sum, sum, &result->entries)
        send_sum(sum, message);
    if (summing->profile)
        send_functions(summing->profile, message);
}

static bool take_sums(struct rt_message *message, void *argument)
{
    struct rt_values *values = argument;
    unsigned told = 0;
    RT_CARRY(message, told);
    values->traits.omissions |= told % HAS_EVENTS;
    values->traits.has_events |= !!(told & HAS_EVENTS);
    values->traits.numbered |= !!(told & NUMBERED);
    values->traits.lacks_functions |= !!(told & OTHER_BINARIES);
    for (size_t i = 0; i < RT_LENGTH(classes); i++)
        values->traits.unsized |= told & UNSIZED << i ? 1ULL << (classes[i] + 2) : 0;
    for (struct piece piece = {0}; message->size;) {
        carry_piece(message, &piece);
        piece.key.region = rt_diff_keep(values->diff, piece.key.region);
        piece.key.name = rt_diff_keep(values->diff, piece.key.name);
        if (piece.key.rank >= 0) {
            struct rt_stripes *stripes = stripes_of(values, piece.key);
            RT_EACH_IN (const struct rt_stripe, stripe, piece.stripes.items, piece.stripes.count)
                rt_stripes_append(stripes, *stripe);
        } else if (piece.key.metric == RT_METRIC_FUNCTION_TIME) {
            struct rt_value *most = rt_table_get(&values->plain, &piece.key);
            most->value = RT_LARGER(most->value, piece.value);
        } else {
            rt_values_add(values, piece.key, piece.value);
        }
    }
    return true;
}

static void add_tasks(struct rt_pass *pass, struct rt_summing *summing, bool sums, bool profiles)
{
    if (sums)
        summing->task = rt_pass_add(pass, &analysis, &summing->trace);
    if (summing->has_functions && profiles)
        summing->profile = rt_profile_add(pass, &summing->trace, RT_PROFILE_OUTLINED);
}

struct rt_summing rt_summing_add(struct rt_pass *pass, const struct rt_trace *whole,
                                 bool wants_profile)
{
    struct rt_summing summing = {*whole, .has_functions = rt_stacks_are_whole(whole)};
    summing.trace.classes = rt_classes_recorded(whole);
    bool here = !rt_errand_can_run(whole);
    add_tasks(pass, &summing, here, here || wants_profile);
    return summing;
}

struct agreeing {
    struct rt_trace trace;
    struct rt_stacks *stacks;
};

static bool agree(struct ringtrace_share *share, void *argument, struct ringtrace_error *error)
{
    struct agreeing agreeing = *(const struct agreeing *)argument;
    struct rt_error_keeper keeper = rt_error_keeper_of(error);
    agreeing.trace.reporter = &keeper.reporter;
    return rt_stacks_agree(agreeing.stacks, &agreeing.trace, share);
}

/* Unless all readers see the binaries as rank 0 does, they leave the functions to it. */
static bool check_binaries(struct rt_summing *summing)
{
    const struct rt_trace *part = &summing->trace;
    struct agreeing agreeing = {*part, summing->profile
                                           ? summing->profile->stacks
                                           : rt_own(rt_stacks_open(part), rt_stacks_close)};
    struct ringtrace_error error;
    enum ringtrace_status status = ringtrace_shares_run(part->run, 1, agree, &agreeing, &error);
    if (status != RINGTRACE_ERROR_NOT_FOUND)
        return rt_trace_check(part, status, &error);
    summing->task->result.omissions |= OTHER_BINARIES;
    summing->profile = NULL;
    return true;
}

bool rt_errand_diff(const struct rt_trace *part, struct rt_message *question,
                    struct rt_message *answer)
{
    struct rt_summing summing = {*part,
                                 .has_functions = *(bool *)rt_message_get(question, sizeof(bool))};
    struct rt_pass *pass = rt_pass_new();
    add_tasks(pass, &summing, true, true);
    if (!rt_pass_run(pass) || (summing.has_functions && !check_binaries(&summing)))
        return false;
    send_sums(&summing, answer);
    return true;
}

bool rt_summing_finish(struct rt_summing *summing, struct rt_values *values)
{
    if (!summing->task) {
        bool done = rt_errand_run(&summing->trace, RT_ERRAND_DIFF, &summing->has_functions,
                                  sizeof(bool), take_sums, values);
        if (!done || !values->traits.lacks_functions)
            return done;
        struct rt_pass *pass = rt_pass_new();
        add_tasks(pass, summing, false, !summing->profile);
        if (!rt_pass_run(pass))
            return false;
    }
    struct rt_message message;
    rt_message_begin(&message);
    send_sums(summing, &message);
    rt_message_end(&message);
    char *bytes = message.bytes;
    take_sums(&message, values);
    free(bytes);
    return true;
}
