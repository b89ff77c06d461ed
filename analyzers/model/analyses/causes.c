#include "model/analyses/causes.h"

#include "model/core/coverage.h"
#include "model/waits/savings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_STRETCHES 8
#define MOST_PIECES 32 /* Of a thinned run, when all its events are read. */
/* For each process. In a shorter stretch, too much would be in flight at the edges. */
#define LEAST_STRETCH_EVENTS 256
/* For a quick answer. With more processes, their least would be ten times as many events. */
#define QUICK_EVENTS 100000
#define QUICK_PROCESSES 4096

/* The entry that counts the events, in place of a time. */
static const struct rt_site_key all_events = {.process = UINT32_MAX};

static bool start_sites(struct rt_task *task, struct rt_pass *pass)
{
    (void)pass;
    task->result.entries = RT_TABLE_OF(struct rt_site_time);
    return true;
}

static void take(const struct rt_task *task, const struct rt_batch *batch,
                 struct rt_partial *partial)
{
    (void)task;
    uint64_t events = 0;
    for (const struct ringtrace_total *total = batch->totals; total < batch->end; total++) {
        const struct ringtrace_subject *subject = total->subject;
        events += subject->kind == RINGTRACE_POLLS ? 1 : total->count;
        if (ringtrace_subject_is_call(subject))
            ((struct rt_site_time *)rt_table_get(
                 &partial->entries,
                 &(struct rt_site_key){subject->site, subject->process->index, subject->call}))
                ->time_ns += total->time_ns;
    }
    ((struct rt_site_time *)rt_table_get(&partial->entries, &all_events))->time_ns += events;
}

static void merge(void *entry, const void *other)
{
    ((struct rt_site_time *)entry)->time_ns += ((const struct rt_site_time *)other)->time_ns;
}

const struct rt_analysis rt_analysis_site_times = {
    .start = start_sites, .take = take, .merge = merge};

/* Else all events are read, and nothing is scaled up. */
static bool has_gaps(const struct rt_trace *trace)
{
    RT_EACH_OF (process, ringtrace_run_process, trace->run)
        if (rt_coverage_of(trace, process).has_gap)
            return true;
    return trace->info->tallied_events;
}

static bool start(struct rt_task *task, struct rt_pass *pass)
{
    struct rt_causes *causes = (struct rt_causes *)task;
    const struct rt_trace *trace = &task->trace;
    if (rt_trace_is_cut(trace) || trace->filter.ranks)
        return rt_trace_fail(
            trace,
            "causes are those of the whole run: leave out the filters, or ask for --by function");
    if (trace->info->level == RINGTRACE_LEVEL_COUNTS)
        return rt_trace_fail(trace, "causes need times, and this run kept none (level counts); "
                                    "record it with --level trace");
    bool is_quick = task->analysis == &rt_analysis_quick_causes;
    causes->most_events = is_quick ? QUICK_EVENTS : 0;
    causes->reads_events = trace->info->level == RINGTRACE_LEVEL_TRACE &&
                           (!is_quick || trace->info->processes <= QUICK_PROCESSES);
    if (causes->reads_events && (is_quick || has_gaps(trace)))
        causes->sites = rt_pass_add(pass, &rt_analysis_site_times, trace);
    causes->times = rt_times_add(pass, trace, false);
    causes->profile = rt_profile_add(pass, trace, is_quick ? RT_PROFILE_QUICK : 0);
    return true;
}

/* Spreads them evenly over the time for which all events are there. None means all of the run,
 * or all that it leaves in the replay's `kept`, unless it leaves `share_read` 0. */
static size_t choose_stretches(struct rt_causes *causes,
                               struct ringtrace_stretch stretches[MOST_STRETCHES])
{
    const struct rt_trace *trace = &causes->task.trace;
    int64_t from_ns = INT64_MAX, end_ns = 0, whole_ns = INT64_MAX;
    RT_EACH_OF (process, ringtrace_run_process, trace->run) {
        struct rt_coverage coverage = rt_coverage_of(trace, process);
        from_ns = RT_SMALLER(from_ns, process->ready_ns);
        end_ns = RT_LARGER(end_ns, process->finalizing_ns);
        /* Where the totals lack calls too, they cannot stand in for the events after a gap. */
        if (coverage.has_gap && coverage.has_all_calls)
            whole_ns = RT_SMALLER(whole_ns, coverage.whole_until_ns);
    }
    struct rt_stretches *kept = &causes->replay.kept;
    int64_t to_ns = kept->thinned ? end_ns : RT_SMALLER(end_ns, whole_ns);
    if (!causes->reads_events || to_ns <= from_ns)
        return 0;
    if (!causes->sites) {
        causes->share_read = 1;
        return 0;
    }
    const struct rt_site_time *all = rt_table_get(&causes->sites->result.entries, &all_events);
    double events = fmax((double)(all->time_ns - trace->info->tallied_events), 1);
    double least = (double)LEAST_STRETCH_EVENTS * trace->info->processes;
    double wanted =
        causes->most_events ? fmin(fmax((double)causes->most_events, least), events) : events;
    if (kept->thinned) {
        size_t most = causes->most_events ? (size_t)fmax(fmin(wanted / least, MOST_STRETCHES), 1)
                                          : MOST_PIECES;
        rt_stretches_spread(kept, (struct ringtrace_stretch){from_ns, to_ns}, most,
                            wanted / events);
        causes->share_read =
            (double)rt_stretches_time(trace, kept) / (double)(end_ns - from_ns + 1);
        if (!causes->most_events)
            return 0;
        memcpy(stretches, kept->list, kept->count * sizeof *stretches);
        return kept->count;
    }
    size_t count = wanted < events ? (size_t)fmin(wanted / least, MOST_STRETCHES) : to_ns < end_ns;
    double part_ns = (double)(to_ns - from_ns) / fmax((double)count, 1),
           length_ns = part_ns * wanted / events;
    for (size_t i = 0; i < count; i++) {
        int64_t start_ns = from_ns + (int64_t)(part_ns * (double)i + (part_ns - length_ns) / 2);
        stretches[i] = (struct ringtrace_stretch){start_ns, start_ns + (int64_t)length_ns};
    }
    causes->share_read = count ? length_ns * (double)count / (double)(end_ns - from_ns) : 1;
    return count;
}

bool rt_causes_find(struct rt_causes *causes)
{
    struct rt_task *task = &causes->task;
    struct rt_replay *replay = &causes->replay;
    if (causes->is_found)
        return true;
    causes->is_found = true;
    *replay =
        (struct rt_replay){&task->trace, RT_REPLAY_DELAYS | RT_REPLAY_PATH | RT_REPLAY_FINALIZE,
                           .stacks = causes->profile ? causes->profile->stacks : NULL,
                           .skips_ideals = !causes->lends_ideals};
    struct ringtrace_stretch stretches[MOST_STRETCHES];
    struct ringtrace_error error;
    /* A whole replay aligns the clocks, which would move the stretches. */
    if (causes->reads_events &&
        !((causes->most_events ||
           rt_trace_check(&task->trace, ringtrace_clocks_align(task->trace.run, NULL, &error),
                          &error)) &&
          rt_stretches_read(&task->trace, &replay->kept)))
        return false;
    if (replay->kept.thinned)
        replay->wants &= ~(unsigned)RT_REPLAY_PATH;
    size_t count = choose_stretches(causes, stretches);
    /* Those stretches are read one by one, and the findings rest on them. */
    if (count && replay->kept.thinned)
        rt_trace_note(&task->trace,
                      "the waiting in the findings is scaled up from the events of %s",
                      rt_stretches_spell(&task->trace, &replay->kept));
    replay->kept.thinned &= !count;
    if (!causes->share_read)
        replay->samples = rt_samples_open(&task->trace, replay->stacks);
    else if (!rt_replay_run(replay, stretches, count))
        return false;
    rt_causes_weigh(causes, causes->sites ? &causes->sites->result.entries : &(struct rt_table){0});
    rt_lateness_close(replay->lateness);
    replay->lateness = NULL;
    return true;
}

static bool finish(struct rt_task *task)
{
    return rt_causes_find((struct rt_causes *)task);
}

static void qualify(const struct rt_causes *causes)
{
    const struct rt_trace *trace = &causes->task.trace;
    rt_sum unnamed_ns = 0, rough_ns = 0;
    RT_EACH_IN (const struct rt_cause, cause, causes->items, causes->count)
        if (cause->samples < RT_FEW_SAMPLES)
            *(cause->samples ? &rough_ns : &unnamed_ns) += cause->waited_ns;
    if (causes->share_read == 1)
        rt_replay_warn(&causes->replay);
    else if (causes->share_read)
        rt_trace_note(trace, "this is scaled up from the events of %s of the run",
                      rt_spell_share(causes->share_read).text);
    else
        rt_trace_note(
            trace, "this run has no events to match, so only a rank that is always late is seen");
    rt_replay_qualify(&causes->replay, causes->waited_ns, unnamed_ns, rough_ns);
}

static bool tabulate(struct rt_task *task, struct ringtrace_table *table)
{
    static const struct rt_column columns[] = {
        {"function", NULL, RT_CELL_TEXT},
        {"state", NULL, RT_CELL_TEXT},
        {"rank", NULL, RT_CELL_INTEGER},
        {"culprits", NULL, RT_CELL_COUNT},
        {"waited_seconds", "waited for", RT_CELL_DURATION | RT_COLUMN_SORTS | RT_COLUMN_TRIMS},
        {"excess_seconds", "excess", RT_CELL_DURATION},
        {"saving_seconds", "saved if even", RT_CELL_DURATION},
        {"removal_seconds", "if gone", RT_CELL_DURATION},
        {"at", NULL, RT_CELL_TEXT | RT_COLUMN_TABLE_ONLY},
        {"file", NULL, RT_CELL_TEXT | RT_COLUMN_DATA_ONLY},
        {"line", NULL, RT_CELL_INTEGER | RT_COLUMN_DATA_ONLY},
    };
    const struct rt_causes *causes = (struct rt_causes *)task;
    qualify(causes);
    RT_ANSWER_COLUMNS(table, columns);
    for (size_t i = 0; i < causes->count; i++) {
        const struct rt_cause *cause = &causes->items[i];
        const struct ringtrace_stack *frame = cause->frame ? cause->frame : &rt_no_stack;
        frame = cause->call && frame->caller ? frame->caller : frame;
        char *at = rt_stack_spell_line(frame);
        const struct rt_cell cells[] = {
            rt_cell_text(cause->function),
            rt_cell_text(rt_state_name(cause->state)),
            rt_cell_rank(cause->rank),
            rt_cell_count(cause->culprits),
            rt_cell_duration(cause->waited_ns),
            rt_cell_duration(cause->excess_ns),
            rt_cell_duration(cause->saving_ns),
            rt_cell_duration(cause->removal_ns),
            rt_cell_text(at),
            rt_cell_text(frame->file),
            rt_cell_if(frame->line, rt_cell_integer(frame->line)),
        };
        rt_answer_row(table, cells);
        free(at);
    }
    return true;
}

static void close_causes(struct rt_task *task)
{
    struct rt_causes *causes = (struct rt_causes *)task;
    rt_replay_close(&causes->replay);
    free(causes->items);
}

const struct rt_analysis rt_analysis_causes = {
    .name = "causes",
    .size = sizeof(struct rt_causes),
    .start = start,
    .finish = finish,
    .tabulate = tabulate,
    .close = close_causes,
};

const struct rt_analysis rt_analysis_quick_causes = {
    .size = sizeof(struct rt_causes), .start = start, .close = close_causes};
