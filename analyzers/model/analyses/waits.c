#include "model/analyses/waits.h"

#include "model/core/clocks.h"
#include "model/core/coverage.h"

#include <stdlib.h>
#include <string.h>

#define NOTABLE_POLLING_NS 1000000
#define SUMS_AT_ONCE 1024

const char *rt_wait_kind_name(enum rt_wait_kind kind)
{
    static const char *const names[] = {"late-sender", "late-receiver", "collective", "one-sided"};
    return names[kind - RT_WAIT_LATE_SENDER];
}

static int compare_texts(const char *left, const char *right)
{
    return left && right ? strverscmp(left, right) : !left - !right;
}

static int compare_waits(const void *left, const void *right)
{
    const struct rt_wait *a = left, *b = right;
    int order = RT_ORDER(RT_COMPARE(a->kind, b->kind), RT_COMPARE(a->rank, b->rank),
                         RT_COMPARE(a->culprit, b->culprit), RT_COMPARE(a->call, b->call));
    order = order ? order : compare_texts(a->region, b->region);
    order = order || a->site == b->site ? order : rt_site_compare(a->site, b->site);
    order = order ? order : compare_texts(a->function, b->function);
    return order ? order : compare_texts(a->state, b->state);
}

/* Adds an item for each thing that the culprit was late with. */
static void add_items(struct rt_waits *waits, const struct rt_wait_sum *sum)
{
    const struct rt_trace *trace = &waits->task.trace;
    const struct rt_replay *replay = &waits->replay;
    const struct rt_delay *delay =
        replay->lateness
            ? rt_lateness_delay(replay->lateness, sum->key.delay)
            : &(struct rt_delay){.excesses = &(struct rt_excess){RT_UNKNOWN_ACTIVITY, .share = 1},
                                 .excess_count = 1};
    struct ringtrace_subject subject = {.process =
                                            ringtrace_run_process(trace->run, sum->key.process),
                                        .region = sum->key.region,
                                        .scope = sum->key.scope};
    struct rt_spelling label;
    rt_sum left_ns = sum->time_ns;
    size_t first = waits->count;
    for (size_t i = delay->excess_count; i--;) {
        const struct rt_excess *excess = &delay->excesses[i];
        const struct rt_activity *activity = rt_samples_activity(replay->samples, excess->activity);
        rt_sum time_ns = i ? (rt_sum)(excess->share * (double)sum->time_ns) : left_ns;
        left_ns -= time_ns;
        if (time_ns <= 0)
            continue;
        if (!excess->samples)
            waits->unnamed_ns += sum->key.culprit >= 0 ? time_ns : 0;
        else if (excess->samples < RT_FEW_SAMPLES)
            waits->rough_ns += time_ns;
        RT_APPEND(
            waits->items, waits->count,
            (struct rt_wait){
                .kind = (enum rt_wait_kind)sum->key.role,
                .rank = subject.process->rank,
                .culprit = sum->key.culprit,
                .call = sum->key.call,
                .region = trace->by & RINGTRACE_KEY_REGION
                              ? rt_sprintf("%s", rt_trace_region_label(trace, &subject, &label))
                              : NULL,
                .site = waits->sites ? rt_sites_find(waits->sites, subject.process, sum->key.site)
                                     : NULL,
                .function = rt_activity_name(activity),
                .state = rt_state_name(activity->key.state),
                .top = {subject.process, sum->key.site, time_ns},
                .count = sum->count,
                .time_ns = time_ns});
        /* Several excesses may be one row, in which each wait counts once. */
        struct rt_wait *added = &waits->items[waits->count - 1];
        for (const struct rt_wait *item = waits->items + first; item < added; item++)
            added->count = compare_waits(item, added) ? added->count : 0;
    }
}

/* The sums of one process. */
struct series {
    int32_t rank;
    const struct rt_wait_sum *first;
    size_t count;
};

static int compare_series(const void *left, const void *right)
{
    const struct series *a = left, *b = right;
    return RT_ORDER(RT_COMPARE(a->rank, b->rank),
                    RT_COMPARE(a->first->key.process, b->first->key.process));
}

/* Only the items of one kind and rank need sorting among themselves. */
static void add_in_order(struct rt_waits *waits, const struct rt_table *sums)
{
    struct series *all = NULL;
    size_t count = 0;
    unsigned kinds = 0;
    RT_EACH_ENTRY (const struct rt_wait_sum, sum, sums) {
        if (!count || all[count - 1].first->key.process != sum->key.process)
            RT_APPEND(
                all, count,
                (struct series){
                    ringtrace_run_process(waits->task.trace.run, sum->key.process)->rank, sum, 0});
        all[count - 1].count++;
        kinds |= 1U << sum->key.role;
    }
    RT_SORT(all, count, compare_series);
    for (unsigned kind = RT_WAIT_LATE_SENDER; kind <= RT_WAIT_ONE_SIDED; kind++) {
        for (size_t i = 0, sorted = waits->count; kinds >> kind & 1 && i < count; i++) {
            RT_EACH_IN (const struct rt_wait_sum, sum, all[i].first, all[i].count)
                if (sum->key.role == kind)
                    add_items(waits, sum);
            if (i + 1 < count && all[i + 1].rank == all[i].rank)
                continue;
            RT_SORT(waits->items + sorted, waits->count - sorted, compare_waits);
            sorted = waits->count;
        }
    }
    free(all);
}

static void add_totals(struct rt_waits *waits, const struct rt_table *sums)
{
    const struct rt_trace *trace = &waits->task.trace;
    const struct ringtrace_process *process = NULL;
    RT_EACH_ENTRY (const struct rt_wait_sum, sum, sums) {
        if (!sum->key.role)
            continue;
        if (!process || process->index != sum->key.process)
            process = ringtrace_run_process(trace->run, sum->key.process);
        waits->total_ns += sum->time_ns;
        if (process->rank >= 0)
            waits->waited_ns[process->rank] += sum->time_ns;
        *(sum->key.culprit >= 0 ? &waits->caused_ns[sum->key.culprit] : &waits->unblamed_ns) +=
            sum->time_ns;
    }
}

/* Several addresses may be one site, and several regions have one label. */
static void sum_up(struct rt_waits *waits, const struct rt_table *sums)
{
    size_t first = waits->count;
    add_in_order(waits, sums);
    size_t count = waits->count;
    waits->count = first;
    for (size_t i = first; i < count; i++) {
        struct rt_wait wait = waits->items[i];
        struct rt_wait *last = waits->count > first ? &waits->items[waits->count - 1] : NULL;
        if (last && compare_waits(last, &wait) == 0) {
            if (wait.top.time_ns > last->top.time_ns ||
                (wait.top.time_ns == last->top.time_ns && wait.top.address < last->top.address))
                last->top = wait.top;
            last->count += wait.count;
            last->time_ns += wait.time_ns;
            free(wait.region);
        } else {
            waits->items[waits->count++] = wait;
        }
    }
}

static int compare_lengths(const void *left, const void *right)
{
    const struct rt_wait *a = left, *b = right;
    return a->time_ns != b->time_ns ? RT_COMPARE(b->time_ns, a->time_ns) : compare_waits(a, b);
}

static void keep_longest(struct rt_waits *waits)
{
    /* Once it has enough, the first are those that it kept, and nothing shorter need be sorted. */
    rt_sum least_ns = waits->dropped ? waits->items[waits->most_items - 1].time_ns : 0;
    size_t kept = 0;
    for (size_t i = 0; i < waits->count; i++) {
        struct rt_wait wait = waits->items[i];
        if (wait.time_ns < least_ns)
            continue;
        waits->items[i] = waits->items[kept];
        waits->items[kept++] = wait;
    }
    RT_SORT(waits->items, kept, compare_lengths);
    for (; waits->count > waits->most_items; waits->dropped++)
        free(waits->items[--waits->count].region);
}

/* A rank's items come from its own sums alone, so those of a few ranks at a time will do. Processes
 * without a rank share their items, and their sums are left. */
static void take_sums(struct rt_table *sums, void *argument)
{
    struct rt_waits *waits = argument;
    struct rt_wait_sum *all = sums->entries;
    size_t left = 0;
    for (size_t first = 0, end = 0; first < sums->count; first = end) {
        for (; end < sums->count; end++) {
            uint32_t process = all[end].key.process;
            if ((end - first >= SUMS_AT_ONCE && process != all[end - 1].key.process) ||
                ringtrace_run_process(waits->task.trace.run, process)->rank < 0)
                break;
        }
        const struct rt_table some = {.entries = all + first, .count = end - first};
        add_totals(waits, &some);
        sum_up(waits, &some);
        keep_longest(waits);
        if (end == first)
            all[left++] = all[end++];
    }
    sums->count = left;
}

bool rt_waits_prepare(const struct rt_trace *trace, const struct ringtrace_alignment **clocks)
{
    struct ringtrace_error error;
    if (trace->info->level == RINGTRACE_LEVEL_TRACE)
        return rt_trace_check(trace, ringtrace_clocks_align(trace->run, clocks, &error), &error);
    return rt_trace_fail(
        trace,
        "waits needs the times of every call, and this run kept only totals (level "
        "%s); record it with --level trace%s",
        trace->level,
        trace->info->level == RINGTRACE_LEVEL_COUNTS ? "" : ", or ask for --efficiency");
}

static bool start(struct rt_task *task, struct rt_pass *pass)
{
    (void)pass;
    return rt_waits_prepare(&task->trace, &((struct rt_waits *)task)->clocks);
}

struct rt_times *rt_times_add_replayed(struct rt_pass *pass, const struct rt_trace *trace)
{
    struct rt_waits *waits = NULL;
    for (size_t i = 0; i < pass->count; i++) {
        struct rt_task *task = pass->tasks[i];
        if (task->analysis == &rt_analysis_waits &&
            task->trace.filter.ranks == trace->filter.ranks &&
            task->trace.filter.region == trace->filter.region)
            waits = (struct rt_waits *)task;
    }
    struct rt_trace plain = *trace;
    plain.by = 0;
    if (!waits && trace->info->level == RINGTRACE_LEVEL_TRACE)
        waits = rt_pass_try(pass, &rt_analysis_waits, &plain);
    struct rt_times *times = rt_times_add(pass, trace, true);
    if (waits) {
        waits->lends_ideals = true;
        times->ideals = &waits->replay.ideals;
    }
    return times;
}

static void add_open_call(const struct ringtrace_subject *call, int64_t from_ns, int64_t to_ns,
                          void *argument)
{
    struct rt_waits *waits = argument;
    if (!rt_call_is_setup(call->call))
        waits->open_ns += to_ns - from_ns;
}

static bool finish(struct rt_task *task)
{
    const struct rt_trace *trace = &task->trace;
    struct rt_waits *waits = (struct rt_waits *)task;
    waits->sites = trace->by & RINGTRACE_KEY_SITE ? rt_sites_open(trace) : NULL;
    bool by_function = trace->by & RINGTRACE_KEY_FUNCTION;
    waits->waited_ns = rt_allocate(trace->info->ranks + 1, sizeof *waits->waited_ns);
    waits->caused_ns = rt_allocate(trace->info->ranks + 1, sizeof *waits->caused_ns);
    /* The notes on sites go by the order of all items. */
    bool drops = waits->most_items && !waits->sites;
    if (waits->lent && (!waits->lent->is_of_whole_run || waits->lent->kept.thinned))
        waits->lent = NULL;
    if (waits->lent) {
        waits->replay = *waits->lent;
        waits->replay.stacks = NULL;
        waits->replay.unknown_error -= waits->replay.unknown_at_end;
    } else {
        waits->replay = (struct rt_replay){trace,
                                           by_function ? RT_REPLAY_DELAYS : 0,
                                           .stacks = by_function ? rt_stacks_open(trace) : NULL,
                                           .take_sums = drops && !by_function ? take_sums : NULL,
                                           .argument = waits,
                                           .skips_ideals = !waits->lends_ideals};
        if (!rt_replay_run(&waits->replay, NULL, 0))
            return false;
    }
    if (drops)
        take_sums(&waits->replay.sums, waits);
    add_totals(waits, &waits->replay.sums);
    if (!waits->only_totals)
        sum_up(waits, &waits->replay.sums);
    if (!waits->lent)
        rt_table_close(&waits->replay.sums);
    waits->replay.sums = (struct rt_table){0};
    if (drops)
        RT_SORT(waits->items, waits->count, compare_waits);
    RT_EACH_OF (process, ringtrace_run_process, trace->run)
        if (rt_trace_selects(trace, process->rank) &&
            !rt_coverage_open_calls(trace, process, add_open_call, waits))
            return false;
    return true;
}

void rt_waits_warn(const struct rt_waits *waits)
{
    const struct rt_trace *trace = &waits->task.trace;
    rt_sum polling_ns = waits->replay.polling_ns;
    rt_replay_warn(&waits->replay);
    if (waits->open_ns)
        rt_trace_warn(trace,
                      "%s in calls that had not returned is not counted as waiting; "
                      "'ringtrace hang' says what they wait for",
                      rt_spell_duration(waits->open_ns).text);
    if (polling_ns >= NOTABLE_POLLING_NS && polling_ns >= waits->total_ns / 10)
        rt_trace_warn(trace,
                      "%s inside polls, such as MPI_Test, is not counted as waiting, since the "
                      "ranks worked between them or found nothing in the end",
                      rt_spell_duration(polling_ns).text);
    if (waits->clocks->remaining)
        rt_trace_warn(trace,
                      "the times contradict each other: %s would end too early on any clocks",
                      rt_spell_plural(waits->clocks->remaining, "call").text);
    if (waits->replay.stacks)
        rt_replay_qualify(&waits->replay, waits->total_ns, waits->unnamed_ns, waits->rough_ns);
}

static bool tabulate(struct rt_task *task, struct ringtrace_table *table)
{
    const struct rt_waits *waits = (struct rt_waits *)task;
    bool by_site = task->trace.by & RINGTRACE_KEY_SITE;
    bool by_function = task->trace.by & RINGTRACE_KEY_FUNCTION;
    const struct rt_column columns[] = {
        {"kind", NULL, RT_CELL_TEXT},
        {"rank", NULL, RT_CELL_INTEGER},
        {"culprit", NULL, RT_CELL_INTEGER},
        {"call", NULL, RT_CELL_TEXT},
        {"count", NULL, RT_CELL_COUNT},
        {"seconds", "time",
         RT_CELL_DURATION | RT_COLUMN_SORTS | RT_COLUMN_BAR | (by_function ? RT_COLUMN_TRIMS : 0)},
        {"region", NULL, RT_CELL_TEXT | rt_column_key(task->trace.by & RINGTRACE_KEY_REGION)},
        {"site", NULL, RT_CELL_TEXT | rt_column_key(by_site)},
        {"function", "late with", RT_CELL_TEXT | (by_function ? 0 : RT_COLUMN_ABSENT)},
        {"state", NULL, RT_CELL_TEXT | (by_function ? 0 : RT_COLUMN_ABSENT)},
        {"top_site", NULL, RT_CELL_TEXT | (by_site ? RT_COLUMN_ABSENT : RT_COLUMN_DATA_ONLY)},
        {"top_place", "mostly at",
         RT_CELL_TEXT | (by_site || by_function ? RT_COLUMN_ABSENT : RT_COLUMN_TABLE_ONLY)},
        {"file", NULL, RT_CELL_TEXT | RT_COLUMN_DATA_ONLY},
        {"line", NULL, RT_CELL_INTEGER | RT_COLUMN_DATA_ONLY},
    };
    rt_waits_warn(waits);
    if (!task->trace.abridged && !rt_trace_align(&task->trace))
        return false;
    if (waits->replay.within_error_ns && !task->trace.abridged)
        rt_trace_note(&task->trace, "shorter waits, %s in all, are left out",
                      rt_spell_duration(waits->replay.within_error_ns).text);
    RT_ANSWER_COLUMNS(table, columns);
    struct rt_sites *tops = by_site ? NULL : rt_sites_open(&task->trace);
    for (size_t i = 0; i < waits->count; i++) {
        RT_SCOPE;
        const struct rt_wait *wait = &waits->items[i];
        const struct ringtrace_site *site =
            by_site ? wait->site : rt_sites_find(tops, wait->top.process, wait->top.address);
        struct rt_spelling name;
        const struct rt_cell cells[] = {
            rt_cell_text(rt_wait_kind_name(wait->kind)),
            rt_cell_rank(wait->rank),
            rt_cell_rank(wait->culprit),
            rt_cell_text(rt_call_label(wait->call, &name)),
            rt_cell_count(wait->count),
            rt_cell_duration(wait->time_ns),
            rt_cell_text(wait->region),
            rt_cell_site(site),
            rt_cell_text(wait->function),
            rt_cell_text(wait->state),
            rt_cell_site(site),
            rt_cell_text(rt_site_spell(site)),
            rt_cell_site_file(site),
            rt_cell_site_line(site),
        };
        if (!rt_answer_row(table, cells))
            break;
    }
    rt_sites_close(tops);
    rt_sites_report(waits->sites, &task->trace);
    return true;
}

static void close_waits(struct rt_task *task)
{
    struct rt_waits *waits = (struct rt_waits *)task;
    for (size_t i = 0; i < waits->count; i++)
        free(waits->items[i].region);
    free(waits->items);
    free(waits->waited_ns);
    free(waits->caused_ns);
    rt_sites_close(waits->sites);
    if (!waits->lent)
        rt_replay_close(&waits->replay);
    rt_stacks_close(waits->replay.stacks);
}

const struct rt_analysis rt_analysis_waits = {
    .name = "waits",
    .accepts =
        RT_ACCEPTS_FILTERS | RINGTRACE_KEY_REGION | RINGTRACE_KEY_SITE | RINGTRACE_KEY_FUNCTION,
    .size = sizeof(struct rt_waits),
    .start = start,
    .finish = finish,
    .tabulate = tabulate,
    .close = close_waits,
};
