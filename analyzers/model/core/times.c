#include "model/core/times.h"

#include "common/kinds.h"
#include "model/core/coverage.h"
#include "model/core/edges.h"
#include "model/stacks/frames.h"

#include <math.h>
#include <ringtrace/regions.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Rounding lets a region that is all MPI seem a little shorter than its calls. */
#define TOLERANCE 1.01
/* A replay says nothing if more of a rank's time is in calls that it could not match. */
#define MOST_DOUBT 0.05
/* A thread works if it runs for this share of the time that its process's busiest does. */
#define LEAST_WORK 0.01

enum term_kind {
    CALLS,
    STARTING,
    ENDING,
    RUNNING, /* Samples of one thread. */
    IDLING
};

struct term {
    struct term_key {
        uint32_t process;
        int32_t region;
        uint32_t scope;
        uint32_t kind;
        int32_t thread;
    } key;
    rt_sum time_ns;
    rt_sum open_ns;
    rt_sum file_ns;
    rt_sum io_ns;
    bool has_polls;
    const struct rt_ideal_time *ideal;
};

/* All of one thread's samples, or with the thread INT32_MIN those of the process's busiest. */
struct worker {
    struct worker_key {
        uint32_t process;
        int32_t thread;
    } key;
    rt_sum running_ns;
    uint32_t works; /* For the busiest: how many do, besides the main one. */
};

static struct term term_of(const struct ringtrace_subject *subject, int64_t time_ns)
{
    bool is_sample = !rt_kind_is_mpi(subject->kind);
    unsigned traits = is_sample ? 0 : ringtrace_call_traits(subject->call);
    enum term_kind kind = subject->kind == RINGTRACE_STATE_RUNNING ? RUNNING
                          : is_sample                              ? IDLING
                          : traits & RINGTRACE_CALL_STARTS_MPI     ? STARTING
                          : traits & RINGTRACE_CALL_ENDS_MPI       ? ENDING
                                                                   : CALLS;
    bool is_io = subject->kind == RINGTRACE_STATE_IO && !subject->call && !subject->peer;
    return (struct term){{subject->process->index, subject->region, subject->scope, kind,
                          is_sample ? subject->peer : 0},
                         time_ns,
                         .file_ns = kind == CALLS && traits & RINGTRACE_CALL_FILE ? time_ns : 0,
                         .io_ns = is_io ? time_ns : 0,
                         .has_polls = subject->kind == RINGTRACE_POLLS};
}

static void add(int64_t *sum_ns, rt_sum time_ns)
{
    if (time_ns && *sum_ns < RT_LONGEST_TIME_NS)
        *sum_ns = (int64_t)RT_LARGER(RT_SMALLER(*sum_ns + time_ns, RT_LONGEST_TIME_NS),
                                     -RT_LONGEST_TIME_NS);
}

/* `threads` is how many the process has that work, if the term is of one of them; else 0. */
static void credit(struct rt_time *time, const struct term *term, uint32_t threads)
{
    if (!time)
        return;
    add(&time->mpi_ns, term->key.kind < RUNNING ? term->time_ns : 0);
    add(&time->open_ns, term->open_ns);
    add(&time->file_ns, term->file_ns);
    add(&time->io_ns, term->io_ns);
    add(&time->running_ns, threads && term->key.kind == RUNNING ? term->time_ns : 0);
    threads = term->key.thread ? RT_SMALLER(threads, UINT16_MAX) : threads > 0;
    time->threads = (uint16_t)RT_LARGER(time->threads, threads);
    if (term->ideal) {
        add(&time->gain_ns, term->ideal->gain_ns);
        add(&time->looping_ns, term->ideal->looping_ns);
        add(&time->doubt_ns, term->ideal->doubt_ns);
    }
}

/* The task's records are the processes' times in all that the filter selects. */
static struct rt_time *whole_of(const struct rt_task *task, uint32_t process)
{
    return (struct rt_time *)task->records + process;
}

/* MPI_Init and MPI_Finalize count only for a named region. */
static bool counts_setup(const struct rt_trace *trace)
{
    const char *chosen = trace->filter.region ? rt_trace_region(trace) : NULL;
    return chosen && rt_region_number(chosen) == RINGTRACE_NONE;
}

static void merge(void *entry, const void *other)
{
    struct term *sum = entry;
    const struct term *term = other;
    sum->time_ns += term->time_ns;
    sum->open_ns += term->open_ns;
    sum->file_ns += term->file_ns;
    sum->io_ns += term->io_ns;
}

/* Terms are kept only for regions. Without those, they go straight into the process's record. */
static void add_term(const struct rt_task *task, struct rt_table *terms, const struct term *term)
{
    struct rt_time *whole = whole_of(task, term->key.process);
    bool is_setup = term->key.kind == STARTING || term->key.kind == ENDING;
    whole->has_polls |= term->has_polls;
    if (task->trace.by & RINGTRACE_KEY_REGION) {
        merge(rt_table_get(terms, &term->key), term);
    } else if (!is_setup || counts_setup(&task->trace)) {
        credit(whole, term, term->key.kind >= RUNNING && !term->key.thread);
    } else if (term->key.kind == ENDING) {
        add(&whole->ending_ns, term->time_ns);
        whole->has_ended = true;
    }
}

static bool start(struct rt_task *task, struct rt_pass *pass)
{
    (void)pass;
    task->result.entries = RT_TABLE_OF(struct term);
    rt_task_keep_records(task, sizeof(struct rt_time));
    return true;
}

static void take(const struct rt_task *task, const struct rt_batch *batch,
                 struct rt_partial *partial)
{
    for (const struct ringtrace_total *total = batch->totals; total < batch->end; total++) {
        if ((ringtrace_subject_is_call(total->subject)
                 ? !(total->subject->flags & RINGTRACE_NESTED)
                 : rt_state_name(total->subject->kind) != NULL) &&
            total->time_ns != RINGTRACE_UNKNOWN) {
            const struct term term = term_of(total->subject, total->time_ns);
            add_term(task, &partial->entries, &term);
        }
    }
}

static void add_open_call(const struct ringtrace_subject *call, int64_t from_ns, int64_t to_ns,
                          void *argument)
{
    struct rt_task *task = argument;
    struct term term = term_of(call, to_ns - from_ns);
    term.open_ns = term.time_ns;
    add_term(task, &task->result.entries, &term);
    /* A process that is still in MPI_Init has no span yet. */
    if (ringtrace_call_traits(call->call) & RINGTRACE_CALL_STARTS_MPI &&
        call->process->ready_ns == call->process->start_ns)
        whole_of(task, call->process->index)->time_ns = 0;
}

static void cut(const struct ringtrace_subject *subject, int64_t change_ns, void *argument)
{
    struct rt_task *task = argument;
    const struct term term = term_of(subject, change_ns);
    add_term(task, &task->result.entries, &term);
}

static void set_region(struct rt_time *time, const struct ringtrace_region_total *total)
{
    time->process = total->region.process;
    time->name = total->region.name;
    time->number = total->region.number;
    time->visits = total->visits;
    time->unclosed = total->unclosed;
    time->time_ns = total->time_ns;
}

static bool add_region(const struct ringtrace_region_total *total, void *argument)
{
    struct rt_times *times = argument;
    const struct ringtrace_region *region = &total->region;
    if (times->task.trace.by & RINGTRACE_KEY_REGION) {
        RT_APPEND(times->of_regions, times->count, (struct rt_time){0});
        set_region(&times->of_regions[times->count - 1], total);
    }
    const char *chosen = rt_trace_region(&times->task.trace);
    if (chosen && (region->name ? strcmp(chosen, region->name) == 0
                                : rt_region_number(chosen) == region->number))
        set_region(whole_of(&times->task, region->process->index), total);
    return true;
}

int rt_region_compare(const char *left_name, int32_t left, const char *right_name, int32_t right)
{
    return left_name && right_name ? strcmp(left_name, right_name)
                                   : RT_COMPARE((uint32_t)left, (uint32_t)right);
}

static int compare_regions(const struct rt_time *left, const struct rt_time *right)
{
    return rt_region_compare(left->name, left->number, right->name, right->number);
}

static int compare_times(const void *a, const void *b)
{
    const struct rt_time *left = a, *right = b;
    int order = compare_regions(left, right);
    return order ? order : RT_COMPARE(left->process->index, right->process->index);
}

static struct rt_time *find(const struct rt_times *times, struct rt_time wanted)
{
    return times->count
               ? bsearch(&wanted, times->of_regions, times->count, sizeof wanted, compare_times)
               : NULL;
}

static void credit_term(const struct rt_times *times, const struct term *term, uint32_t threads)
{
    const struct rt_trace *trace = &times->task.trace;
    const struct ringtrace_process *process = whole_of(&times->task, term->key.process)->process;
    /* Samples go on after the span has ended, and may all be of I/O then. */
    struct term outside = {.key.kind = IDLING};
    if (term->key.kind == ENDING) {
        int64_t from_ns = RT_LARGER(process->finalizing_ns, trace->filter.from_ns);
        int64_t to_ns = RT_SMALLER(process->end_ns, trace->filter.to_ns);
        outside.io_ns = RT_SMALLER(term->time_ns - to_ns + from_ns, 0);
    }
    const struct term *of_span =
        term->key.kind == STARTING || term->key.kind == ENDING ? &outside : term;
    credit(whole_of(&times->task, process->index), counts_setup(trace) ? term : of_span, threads);
    credit(find(times, (struct rt_time){process, .number = term->key.region}), of_span, threads);
    if (!term->key.scope)
        return;
    /* Time in outer/inner is time in outer too. */
    const char *name = ringtrace_process_name(process, RINGTRACE_NAME_SCOPE, term->key.scope);
    char *path = rt_sprintf("%s", name ? name : "?");
    for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
        *end = '\0';
        credit(find(times, (struct rt_time){process, path, .number = RINGTRACE_NONE}), term,
               threads);
    }
    free(path);
}

static struct worker *worker_of(struct rt_table *workers, uint32_t process, int32_t thread)
{
    return rt_table_get(workers, &(struct worker_key){process, thread});
}

/* MPI's own threads are none of the program's. To know them is costly, so it is left to the answers
 * by region, which are all that show the threads' efficiency. */
static struct rt_table find_workers(const struct rt_task *task, const struct rt_table *terms)
{
    struct rt_table workers = RT_TABLE_OF(struct worker);
    RT_EACH_ENTRY (const struct term, term, terms) {
        if (term->key.kind != RUNNING)
            continue;
        rt_sum running_ns = worker_of(&workers, term->key.process, term->key.thread)->running_ns +=
            term->time_ns;
        struct worker *busiest = worker_of(&workers, term->key.process, INT32_MIN);
        busiest->running_ns = RT_LARGER(busiest->running_ns, running_ns);
    }
    struct rt_stacks *stacks = rt_stacks_open(&task->trace);
    const struct ringtrace_process *previous = NULL;
    for (size_t i = 0; i < workers.count; i++) {
        struct worker *worker = rt_table_at(&workers, i);
        struct worker *busiest = worker_of(&workers, worker->key.process, INT32_MIN);
        const struct ringtrace_process *process = whole_of(task, worker->key.process)->process;
        if (process != previous)
            rt_stacks_forget(stacks, previous);
        previous = process;
        if (worker != busiest && worker->key.thread &&
            (double)worker->running_ns >= LEAST_WORK * (double)busiest->running_ns) {
            worker->works = !rt_stacks_thread(stacks, process, worker->key.thread).of_mpi;
            busiest->works += worker->works;
        }
    }
    rt_stacks_close(stacks);
    return workers;
}

static void credit_all(struct rt_times *times, const struct rt_table *terms)
{
    RT_EACH_OF (process, ringtrace_run_process, times->task.trace.run) {
        struct rt_time *whole = whole_of(&times->task, process->index);
        const struct term ending = {{process->index, .kind = ENDING}, .time_ns = whole->ending_ns};
        times->has_polls |= whole->has_polls;
        whole->ending_ns = 0;
        if (whole->has_ended)
            credit_term(times, &ending, 0);
    }
    struct rt_table workers = find_workers(&times->task, terms);
    RT_EACH_ENTRY (const struct term, term, terms) {
        bool works =
            term->key.kind >= RUNNING &&
            (!term->key.thread || worker_of(&workers, term->key.process, term->key.thread)->works);
        credit_term(times, term,
                    works ? worker_of(&workers, term->key.process, INT32_MIN)->works + 1 : 0);
    }
    rt_table_close(&workers);
}

static void credit_ideals(const struct rt_times *times)
{
    for (size_t i = 0; times->ideals && i < times->ideals->count; i++) {
        const struct rt_ideal_time *ideal = rt_table_at(times->ideals, i);
        const struct term term = {
            {ideal->key.process, ideal->key.region, ideal->key.scope, CALLS, 0}, .ideal = ideal};
        credit_term(times, &term, 0);
    }
}

static void apply_coverage(const struct rt_times *times, struct rt_time *time)
{
    const struct rt_trace *trace = &times->task.trace;
    struct rt_coverage coverage = rt_coverage_of(trace, time->process);
    time->sampled = ringtrace_process_property(time->process, "stacks");
    time->replayed =
        times->ideals && (!coverage.has_gap || coverage.whole_until_ns >= trace->filter.to_ns);
    /* Totals and events round differently, which a window's cut can bring out. */
    time->mpi_ns =
        time->mpi_ns < RT_LONGEST_TIME_NS ? RT_LARGER(time->mpi_ns, 0) : RINGTRACE_UNKNOWN;
    if (trace->info->level == RINGTRACE_LEVEL_COUNTS || !coverage.has_all_calls)
        time->mpi_ns = RINGTRACE_UNKNOWN;
    /* The totals do not say how long a phase lasted: a visit belongs whole to that of its start. */
    time->measured = time->mpi_ns != RINGTRACE_UNKNOWN && time->time_ns != RINGTRACE_UNKNOWN &&
                     !trace->filter.phase;
    rt_sum outside_ns =
        time->measured ? (rt_sum)time->time_ns - time->mpi_ns - time->looping_ns : 0;
    time->io_ns = (int64_t)RT_LARGER(RT_SMALLER(time->io_ns, outside_ns), 0);
}

rt_sum rt_time_useful(const struct rt_time *time)
{
    return RT_LARGER((rt_sum)time->time_ns - time->mpi_ns - time->looping_ns - time->io_ns, 0);
}

static rt_sum add_known(rt_sum sum_ns, rt_sum time_ns)
{
    return sum_ns == RINGTRACE_UNKNOWN || time_ns == RINGTRACE_UNKNOWN ? RINGTRACE_UNKNOWN
                                                                       : sum_ns + time_ns;
}

/* Each world is measured against its own longest time, since a spawned one has part of the run
 * only. Summed over all, each rank counts with its world's. */
struct bounds {
    double longest_ns;
    double most_useful_ns;
    double ideal_ns;
};

int64_t rt_world_of(const struct ringtrace_process *process)
{
    const char *rank = process->rank > 0 && ringtrace_process_property(process, "spawned")
                           ? ringtrace_process_property(process, "rank")
                           : NULL;
    return rank ? process->rank - (int64_t)(strtoull(rank, NULL, 10) & INT32_MAX) : 0;
}

static struct bounds sum_bounds(const struct rt_time *times, size_t count)
{
    struct bounds sum = {0};
    for (size_t i = 0; i < count;) {
        struct bounds own = {0};
        double ranks = 0;
        for (int64_t world = rt_world_of(times[i].process);
             i < count && (times[i].process->rank < 0 || rt_world_of(times[i].process) == world);
             i++) {
            if (!times[i].measured)
                continue;
            ranks++;
            own.longest_ns = fmax(own.longest_ns, (double)times[i].time_ns);
            own.most_useful_ns = fmax(own.most_useful_ns, (double)rt_time_useful(&times[i]));
            own.ideal_ns = fmax(own.ideal_ns, (double)times[i].time_ns - (double)times[i].gain_ns);
        }
        sum.longest_ns += ranks * own.longest_ns;
        sum.most_useful_ns += ranks * own.most_useful_ns;
        /* Waits may move from one region to another, and so make one longer. */
        sum.ideal_ns += ranks * fmin(fmax(own.ideal_ns, own.most_useful_ns), own.longest_ns);
    }
    return sum;
}

static void find_shares(struct rt_time_sum *sum)
{
    double mpi_ns = 0, useful_ns = 0, io_ns = 0, running_ns = 0, threads_ns = 0;
    bool overlaps = false, replayed = true, sampled = true, threaded = false;
    for (size_t i = 0; i < sum->count; i++) {
        const struct rt_time *each = &sum->times[i];
        if (!each->measured)
            continue;
        double useful = (double)rt_time_useful(each);
        sum->measured++;
        sum->measured_ns += each->time_ns;
        sum->longest_measured_ns = RT_LARGER(sum->longest_measured_ns, each->time_ns);
        mpi_ns += (double)each->mpi_ns;
        useful_ns += useful;
        overlaps |= (double)each->mpi_ns > TOLERANCE * (double)each->time_ns;
        replayed &= each->replayed && (double)each->doubt_ns <= MOST_DOUBT * (double)each->time_ns;
        sum->looping_ns += each->looping_ns;
        io_ns += (double)(each->io_ns + each->file_ns);
        sampled &= each->sampled;
        running_ns += (double)each->running_ns;
        threads_ns += each->threads * useful;
        threaded |= each->threads > 1;
    }
    bool timed = sum->longest_measured_ns > 0;
    struct bounds bounds =
        timed && !overlaps ? sum_bounds(sum->times, sum->count) : (struct bounds){NAN, NAN, NAN};
    double ideal_ns = replayed ? bounds.ideal_ns : NAN;
    sum->mpi_share = timed ? mpi_ns / (double)sum->measured_ns : NAN;
    sum->parallel = useful_ns / bounds.longest_ns;
    sum->load_balance = bounds.most_useful_ns > 0 ? useful_ns / bounds.most_useful_ns : NAN;
    sum->communication = bounds.most_useful_ns / bounds.longest_ns;
    sum->serialization = bounds.most_useful_ns / ideal_ns;
    sum->transfer = ideal_ns / bounds.longest_ns;
    sum->threads = threaded && threads_ns > 0 && !overlaps ? fmin(running_ns / threads_ns, 1) : NAN;
    sum->io_share = timed && sampled ? fmin(io_ns / (double)sum->measured_ns, 1) : NAN;
}

struct rt_time_sum rt_time_sum_of(const struct rt_time *times, size_t count)
{
    struct rt_time_sum sum = {times, count, .shortest = times, .longest = times};
    for (size_t i = 0; i < count; i++) {
        const struct rt_time *each = &times[i];
        sum.visits += each->visits;
        sum.unclosed += each->unclosed;
        sum.time_ns = add_known(sum.time_ns, each->time_ns);
        sum.mpi_ns = add_known(sum.mpi_ns, each->mpi_ns);
        sum.open_ns += each->open_ns;
        sum.shortest = each->time_ns < sum.shortest->time_ns ? each : sum.shortest;
        sum.longest = each->time_ns > sum.longest->time_ns ? each : sum.longest;
    }
    if (!count || sum.time_ns == RINGTRACE_UNKNOWN)
        sum.shortest = sum.longest = NULL;
    find_shares(&sum);
    return sum;
}

rt_sum rt_time_sum_mean(const struct rt_time_sum *sum, rt_sum sum_ns)
{
    return sum_ns == RINGTRACE_UNKNOWN || !sum->count ? RINGTRACE_UNKNOWN
                                                      : sum_ns / (rt_sum)sum->count;
}

static bool read_times(struct rt_times *times)
{
    const struct rt_trace *trace = &times->task.trace;
    bool is_region = rt_trace_region(trace);
    const struct ringtrace_process *process;
    for (size_t i = 0; (process = ringtrace_run_process(trace->run, i)); i++) {
        struct rt_time *whole = rt_task_record(&times->task, process);
        whole->process = process;
        whole->time_ns = is_region ? 0 : rt_coverage_of(trace, process).span_ns;
        if (rt_trace_selects(trace, process->rank) &&
            !rt_coverage_open_calls(trace, process, add_open_call, times))
            return false;
    }
    struct ringtrace_error error;
    return !(is_region || trace->by & RINGTRACE_KEY_REGION) ||
           rt_trace_check(
               trace, ringtrace_regions_read(trace->run, &trace->filter, add_region, times, &error),
               &error);
}

/* All that takes a look at the processes. The run may be a part. */
static bool find_times(struct rt_task *task)
{
    struct rt_times *times = (struct rt_times *)task;
    const struct rt_trace *trace = &task->trace;
    if (!read_times(times) || !rt_window_edges(trace, cut, task) ||
        (!rt_stacks_absence(trace) && !rt_window_sample_edges(trace, cut, task)))
        return false;
    RT_SORT(times->of_regions, times->count, compare_times);
    credit_all(times, &task->result.entries);
    rt_table_close(&task->result.entries);
    return true;
}

/* A reader's message has, for each region, its name and the times with their processes' indexes. */
struct carried_region {
    const char *name;
    struct rt_time *times;
    uint32_t *processes;
    size_t count; /* 0 after the last. */
};

static void carry_region(struct rt_message *message, struct carried_region *region)
{
    rt_carry_text(message, &region->name);
    RT_CARRY_ARRAY(message, region->times, region->count);
    RT_CARRY_ARRAY(message, region->processes, region->count);
}

bool rt_times_send(struct rt_task *task, struct rt_message *message)
{
    struct rt_times *times = (struct rt_times *)task;
    if (!find_times(task))
        return false;
    RT_CARRY(message, times->has_polls);
    struct rt_time *all = times->of_regions;
    uint32_t *processes = rt_new(times->count, sizeof *processes);
    for (size_t first = 0, end = 0; first < times->count; first = end) {
        for (; end < times->count && !compare_regions(&all[first], &all[end]); end++)
            processes[end] = all[end].process->index;
        carry_region(message, &(struct carried_region){all[first].name, all + first,
                                                       processes + first, end - first});
    }
    carry_region(message, &(struct carried_region){0});
    return true;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(left, right);
}

static const char *keep_name(struct rt_times *times, const char *name)
{
    char *copy = rt_sprintf("%s", name);
    const char *kept = *(const char **)rt_must(tsearch(copy, &times->names, compare_names));
    if (kept != copy)
        free(copy);
    return kept;
}

void rt_times_receive(struct rt_task *task, struct rt_message *message)
{
    struct rt_times *times = (struct rt_times *)task;
    times->has_polls |= *(const bool *)rt_message_get(message, sizeof(bool));
    for (struct carried_region region = {0}; carry_region(message, &region), region.count;) {
        const char *name = region.name ? keep_name(times, region.name) : NULL;
        times->of_regions = rt_must(
            reallocarray(times->of_regions, times->count + region.count, sizeof(struct rt_time)));
        for (size_t i = 0; i < region.count; i++) {
            struct rt_time *time = &times->of_regions[times->count++];
            *time = region.times[i];
            time->process = ringtrace_run_process(task->trace.run, region.processes[i]);
            time->name = name;
        }
    }
}

/* The readers' records have come with their own pointers. */
static void adopt_times(struct rt_times *times)
{
    const struct rt_trace *trace = &times->task.trace;
    RT_EACH_OF (process, ringtrace_run_process, trace->run) {
        struct rt_time *whole = whole_of(&times->task, process->index);
        whole->process = process;
        whole->name = whole->name ? rt_trace_region(trace) : NULL;
    }
    RT_SORT(times->of_regions, times->count, compare_times);
}

static bool finish(struct rt_task *task)
{
    struct rt_times *times = (struct rt_times *)task;
    const struct rt_trace *trace = &task->trace;
    if (task->taken_elsewhere)
        adopt_times(times);
    else if (!find_times(task))
        return false;
    credit_ideals(times);

    struct rt_time *of_whole = whole_of(task, 0);
    size_t ranks = 0;
    for (size_t i = 0; i < trace->info->processes; i++) {
        struct rt_time time = of_whole[i];
        apply_coverage(times, &time);
        time.measured &= time.time_ns != 0;
        if (time.process->rank >= 0 && rt_trace_selects(trace, time.process->rank))
            of_whole[ranks++] = time;
    }
    times->whole = rt_time_sum_of(of_whole, ranks);
    struct rt_time *all = times->of_regions;
    for (size_t first = 0, end = 0; first < times->count; first = end) {
        for (; end < times->count && !compare_regions(&all[first], &all[end]); end++)
            apply_coverage(times, &all[end]);
        RT_APPEND(times->regions, times->region_count, rt_time_sum_of(all + first, end - first));
    }
    return true;
}

static void close_times(struct rt_task *task)
{
    struct rt_times *times = (struct rt_times *)task;
    free(times->of_regions);
    free(times->regions);
    tdestroy(times->names, free);
}

void rt_times_qualify(const struct rt_times *times)
{
    const struct rt_time_sum *all = &times->whole;
    if (!times->ideals && times->has_polls)
        rt_trace_note(&times->task.trace,
                      "the ranks poll, and these efficiencies come from totals, in which the time "
                      "between polls counts as useful; at the level trace, 'ringtrace waits "
                      "--efficiency' tells waiting from work there");
    else if (all->looping_ns > all->measured_ns / 100)
        rt_trace_note(&times->task.trace,
                      "%s between the polls of loops that only wait is not useful time here; "
                      "summary and diff read only totals, and take it for work",
                      rt_spell_duration(all->looping_ns).text);
}

bool rt_times_repeat_the_whole(const struct rt_times *times)
{
    const struct rt_time_sum *regions = times->regions;
    return times->region_count && regions->times->number == 0 &&
           (times->region_count == 1 || regions[1].times->name);
}

struct rt_times *rt_times_add(struct rt_pass *pass, const struct rt_trace *trace, bool by_region)
{
    struct rt_trace own = *trace;
    own.by = by_region ? RINGTRACE_KEY_REGION : 0;
    return rt_pass_try(pass, &rt_analysis_times, &own);
}

const struct rt_analysis rt_analysis_times = {
    .accepts = RT_ACCEPTS_FILTERS,
    .size = sizeof(struct rt_times),
    .start = start,
    .take = take,
    .merge = merge,
    .finish = finish,
    .close = close_times,
};
