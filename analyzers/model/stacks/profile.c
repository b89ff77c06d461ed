#include "model/stacks/profile.h"

#include "common/kinds.h"
#include "model/core/ask.h"
#include "model/core/edges.h"
#include "model/core/errands.h"
#include "model/core/shares.h"
#include "model/stacks/states.h"

#include <stdlib.h>
#include <string.h>

#define FEW_SAMPLES 10
/* Only a thread that is known not to have moved gets samples this long. */
#define BLOCKED_SAMPLE_NS 500000000
/* One of OpenMP's threads that works for less of its time is not in use. */
#define LEAST_WORK 0.01
#define RANKS_AT_ONCE 512
/* A quick profile of more ranks reads those with the most time in each state, and a draw. */
#define EXTREME_RANKS 8
#define DRAWN_RANKS 256

/* The tables of the result share one of the pass. */
enum section {
    THREADS,
    RANKS,
    PATHS,
    UNDECIDED /* Waiting time that may be idle. That depends on all of the thread's time. */
};

enum thread_flag {
    IN_CALL = 1,
    IN_SETUP = 2,
    OF_MPI = 4,
    FORMATS = 8 /* Only in RANKS. */
};

/* What a section does not use is 0. */
struct entry {
    struct entry_key {
        uint8_t section;
        uint8_t state;
        uint16_t flags; /* enum thread_flag */
        int32_t thread;
        const struct ringtrace_process *process;
        const void *what; /* A stack; for RANKS its function, and for THREADS a name. */
        const struct ringtrace_function *blamed;
    } key;
    struct rt_sampled time;
};

/* Cached, which spares the reader's lock and the walks along the stack. */
struct known {
    struct known_key {
        uint32_t is_thread;
        uint32_t number;
    } key;
    bool found;
    struct ringtrace_sampled_thread thread;
    const struct ringtrace_stack *stack;
    const struct ringtrace_function *blamed;
    uint16_t flags;
};

static bool start(struct rt_task *task, struct rt_pass *pass)
{
    const char *absence = rt_stacks_absence(&task->trace);
    if (absence)
        return rt_trace_fail(&task->trace, "%s", absence);
    struct rt_profile *profile = (struct rt_profile *)task;
    task->result = (struct rt_partial){RT_TABLE_OF(struct entry), RT_TABLE_OF(struct known), 0};
    task->takes_only = RT_STACK_SAMPLE;
    profile->stacks = rt_stacks_open(&task->trace);
    size_t selected = 0;
    RT_EACH_OF (process, ringtrace_run_process, task->trace.run)
        selected += rt_trace_selects(&task->trace, process->rank);
    task->takes_later =
        selected > RANKS_AT_ONCE &&
        task->trace.by & (RT_PROFILE_QUICK | RINGTRACE_KEY_RANK | RINGTRACE_KEY_THREAD);
    if (task->takes_later)
        profile->weights = rt_allocate(task->trace.info->processes, sizeof *profile->weights);
    if (task->takes_later && task->trace.by & RT_PROFILE_QUICK)
        profile->states = rt_pass_add(pass, &rt_analysis_main_states, &task->trace);
    /* Only the pass checks a region, phase or window. */
    task->takes_later |= !rt_trace_is_cut(&task->trace) && rt_errand_can_run(&task->trace);
    return true;
}

static void add(struct rt_table *entries, struct entry_key key, struct rt_sampled time)
{
    rt_sampled_add(&((struct entry *)rt_table_get(entries, &key))->time, time);
}

static void merge(void *entry, const void *other)
{
    rt_sampled_add(&((struct entry *)entry)->time, ((const struct entry *)other)->time);
}

/* Adds time that counts. The key has the state, thread, process, stack and blamed function. */
static void count(const struct rt_profile *profile, struct rt_table *entries, struct entry_key key,
                  struct rt_sampled time)
{
    unsigned by = profile->task.trace.by;
    const struct ringtrace_stack *stack = key.what;
    add(entries,
        (struct entry_key){RANKS, key.state, key.flags, key.thread != 0, key.process,
                           stack->function, key.blamed},
        time);
    time.ns *= rt_profile_weight(profile, key.process);
    add(entries,
        (struct entry_key){PATHS, key.state, .thread = by & RINGTRACE_KEY_THREAD ? key.thread : 0,
                           by & (RINGTRACE_KEY_RANK | RINGTRACE_KEY_THREAD) ? key.process : NULL,
                           stack, NULL},
        time);
}

static struct known stack_of(const struct rt_profile *profile, struct rt_table *cache,
                             const struct ringtrace_subject *sample)
{
    struct known *known = rt_table_get(cache, &(struct known_key){false, sample->item});
    if (!known->found) {
        bool outlined = profile->task.trace.by & RT_PROFILE_OUTLINED;
        const struct ringtrace_stack *stack = rt_stacks_find(profile->stacks, sample);
        known->stack = outlined ? rt_stack_outlined(stack) : stack;
        const struct ringtrace_stack *blamed = rt_stack_blamed(known->stack);
        while (outlined && blamed->inlined)
            blamed = rt_stack_blamed(rt_stack_outlined(blamed));
        known->blamed = blamed->function;
        known->flags = rt_stack_formats(known->stack) ? FORMATS : 0;
        known->found = true;
    }
    return *known;
}

static struct ringtrace_sampled_thread thread_named(const struct rt_profile *profile,
                                                    struct rt_table *cache,
                                                    const struct ringtrace_subject *sample)
{
    struct known *known = rt_table_get(cache, &(struct known_key){true, (uint32_t)sample->peer});
    if (!known->found)
        known->thread = rt_stacks_thread(profile->stacks, sample->process, sample->peer);
    known->found = true;
    return known->thread;
}

/* Of a thread that is not MPI's. */
static bool may_be_idle(const struct ringtrace_subject *sample, const struct ringtrace_stack *stack)
{
    return !sample->call && sample->peer && rt_state_is_waiting(sample->kind) &&
           !rt_stack_has_program(stack);
}

static void add_sample(const struct rt_profile *profile, struct rt_partial *partial,
                       const struct ringtrace_subject *sample, struct rt_sampled time)
{
    unsigned by = profile->task.trace.by;
    struct ringtrace_sampled_thread thread = thread_named(profile, &partial->cache, sample);
    struct known known = {0};
    if (!thread.of_mpi || by & RINGTRACE_KEY_THREAD)
        known = stack_of(profile, &partial->cache, sample);
    unsigned flags = (sample->call || sample->kind == RINGTRACE_STATE_MPI ? IN_CALL : 0) |
                     (rt_call_is_setup(sample->call) ? IN_SETUP : 0) | (thread.of_mpi ? OF_MPI : 0);
    bool undecided = !flags && may_be_idle(sample, known.stack);
    add(&partial->entries,
        (struct entry_key){THREADS, sample->kind, (uint16_t)flags, sample->peer, sample->process,
                           thread.name, NULL},
        undecided ? (struct rt_sampled){0} : time);
    const struct entry_key key = {UNDECIDED,       sample->kind, known.flags, sample->peer,
                                  sample->process, known.stack,  known.blamed};
    if (undecided)
        add(&partial->entries, key, time);
    else if (known.stack)
        count(profile, &partial->entries, key, time);
}

/* So that only the processes that are being read take memory in the reader. */
static void end(const struct rt_task *task, const struct ringtrace_process *process,
                struct rt_partial *partial)
{
    (void)partial;
    rt_stacks_forget(((const struct rt_profile *)task)->stacks, process);
}

static void take(const struct rt_task *task, const struct rt_batch *batch,
                 struct rt_partial *partial)
{
    const struct rt_profile *profile = (const struct rt_profile *)task;
    if (!rt_profile_weight(profile, batch->process))
        return;
    for (const struct ringtrace_total *total = batch->totals; total < batch->end; total++)
        if (rt_state_name(total->subject->kind) && total->time_ns > 0)
            add_sample(profile, partial, total->subject,
                       (struct rt_sampled){total->time_ns, total->count});
}

struct cutting {
    struct rt_profile *profile;
    const struct ringtrace_process *process;
};

static void cut_sample(const struct ringtrace_subject *sample, int64_t change_ns, void *argument)
{
    struct cutting *cutting = argument;
    struct rt_partial *result = &cutting->profile->task.result;
    if (!rt_profile_weight(cutting->profile, sample->process)) {
        if (cutting->profile->states)
            rt_main_states_add(cutting->profile->states, sample, change_ns);
        return;
    }
    if (cutting->process != sample->process) {
        rt_table_clear(&result->cache);
        rt_stacks_forget(cutting->profile->stacks, cutting->process);
        cutting->process = sample->process;
    }
    add_sample(cutting->profile, result, sample, (struct rt_sampled){change_ns, change_ns > 0});
}

struct known_thread {
    struct thread_key {
        const struct ringtrace_process *process;
        int64_t thread;
    } key;
    struct rt_thread_time time;
    rt_sum work_ns;
    rt_sum all_ns;
};

static int compare_threads(const void *a, const void *b)
{
    const struct thread_key *left = a, *right = b;
    int order = RT_COMPARE(left->process->index, right->process->index);
    return order ? order : RT_COMPARE((uint64_t)left->thread, (uint64_t)right->thread);
}

static struct known_thread *thread_of(struct rt_table *threads, const struct entry *entry)
{
    return rt_table_get(threads, &(struct thread_key){entry->key.process, entry->key.thread});
}

static void sum_threads(const struct rt_table *entries, struct rt_table *threads)
{
    for (size_t i = 0; i < entries->count; i++) {
        const struct entry *entry = rt_table_at(entries, i);
        if (entry->key.section != THREADS && entry->key.section != UNDECIDED)
            continue;
        struct known_thread *thread = thread_of(threads, entry);
        if (entry->key.section == THREADS) {
            thread->time.name = entry->key.what;
            thread->time.of_mpi = entry->key.flags & OF_MPI;
        }
        if (entry->time.ns <= 0)
            continue;
        unsigned state = RT_STATE_INDEX(entry->key.state);
        thread->all_ns += entry->time.ns;
        /* One that spins before it blocks is starved too, if there are more threads than cores. */
        if (!rt_state_is_waiting(entry->key.state) && entry->key.state != RINGTRACE_STATE_STARVED)
            thread->work_ns += entry->time.ns;
        if (entry->key.flags & IN_SETUP) {
            thread->time.setup_ns += entry->time.ns;
        } else if (entry->key.section == THREADS) {
            thread->time.ns[state] += entry->time.ns;
            thread->time.in_call_ns[state] += entry->key.flags & IN_CALL ? entry->time.ns : 0;
        }
    }
}

static void decide(struct rt_profile *profile, struct rt_table *threads)
{
    struct rt_table *entries = &profile->task.result.entries;
    unsigned by = profile->task.trace.by;
    for (size_t i = 0; i < entries->count; i++) {
        const struct entry entry = *(struct entry *)rt_table_at(entries, i);
        if (entry.key.section != UNDECIDED || entry.time.ns <= 0)
            continue;
        struct known_thread *thread = thread_of(threads, &entry);
        thread->time.hardly_works = (double)thread->work_ns < LEAST_WORK * (double)thread->all_ns;
        bool in_openmp = rt_stack_has_openmp(entry.key.what);
        bool idle = !in_openmp || thread->time.hardly_works;
        thread->time.of_openmp |= in_openmp;
        *(idle ? &thread->time.idle_ns : &thread->time.ns[RT_STATE_INDEX(entry.key.state)]) +=
            entry.time.ns;
        if (!idle || by & RINGTRACE_KEY_THREAD)
            count(profile, entries, entry.key, entry.time);
    }
}

static void list_threads(struct rt_profile *profile, struct rt_table *threads)
{
    rt_table_sort(threads, compare_threads);
    for (size_t i = 0; i < threads->count; i++) {
        struct known_thread *known = rt_table_at(threads, i);
        struct rt_thread_time *time = &known->time;
        time->process = known->key.process;
        time->thread = (int32_t)known->key.thread;
        RT_APPEND(profile->threads, profile->thread_count, *time);
        profile->processes += !i || time->process != profile->threads[i - 1].process;
        rt_sum weight = rt_profile_weight(profile, time->process);
        profile->idle_ns += weight * time->idle_ns;
        if (time->of_mpi)
            profile->busy_mpi_ns += weight * time->ns[RT_STATE_INDEX(RINGTRACE_STATE_RUNNING)];
    }
}

static int compare_ranks(const void *a, const void *b)
{
    const struct rt_rank_time *left = a, *right = b;
    return RT_COMPARE(left->process->index, right->process->index);
}

/* Most entries are the ranks', so their list takes the place of the table's. */
static void list_times(struct rt_profile *profile, struct rt_table *entries)
{
    _Static_assert(sizeof(struct rt_rank_time) <= sizeof(struct entry), "it fits in place");
    profile->ranks = entries->entries;
    for (size_t i = 0; i < entries->count; i++) {
        struct entry copy;
        const struct entry *entry = memcpy(&copy, rt_table_at(entries, i), sizeof copy);
        const struct entry_key *key = &entry->key;
        if (key->section == RANKS && entry->time.ns > 0)
            profile->ranks[profile->rank_count++] = (struct rt_rank_time){
                key->process,         key->what,  key->blamed, key->state, !key->thread,
                key->flags & FORMATS, entry->time};
        if (key->section == PATHS && entry->time.ns > 0) {
            RT_APPEND(profile->paths, profile->path_count,
                      (struct rt_stack_time){key->process, key->thread, key->state, key->what,
                                             entry->time});
            rt_sampled_add(&profile->total, entry->time);
            profile->starved_ns += key->state == RINGTRACE_STATE_STARVED ? entry->time.ns : 0;
        }
    }
    entries->entries = NULL;
    if (profile->rank_count)
        qsort(profile->ranks, profile->rank_count, sizeof *profile->ranks, compare_ranks);
}

/* Turns the result into the lists. */
static bool conclude(struct rt_profile *profile, const struct rt_trace *trace)
{
    struct rt_partial *result = &profile->task.result;
    bool done = rt_window_sample_edges(trace, cut_sample, &(struct cutting){profile, NULL});
    struct rt_table threads = RT_TABLE_OF(struct known_thread);
    sum_threads(&result->entries, &threads);
    decide(profile, &threads);
    list_threads(profile, &threads);
    list_times(profile, &result->entries);
    rt_table_close(&threads);
    rt_table_close(&result->entries);
    rt_table_close(&result->cache);
    return done;
}

static void clear_lists(struct rt_profile *profile)
{
    free(profile->threads);
    free(profile->ranks);
    free(profile->paths);
    profile->threads = NULL;
    profile->ranks = NULL;
    profile->paths = NULL;
    profile->thread_count = profile->rank_count = profile->path_count = 0;
}

/* Reads the processes that have a weight. */
static bool read_chosen(struct rt_profile *profile)
{
    struct rt_task *task = &profile->task;
    struct rt_trace chosen = task->trace;
    struct rt_ranks ranks = {0};
    int32_t last = -1;
    bool all_have_ranks = true;
    RT_EACH_OF (process, ringtrace_run_process, chosen.run) {
        if (!rt_profile_weight(profile, process))
            continue;
        profile->read++;
        all_have_ranks &= process->rank >= 0;
        if (process->rank > last)
            rt_ranks_append(&ranks, last = process->rank);
    }
    chosen.filter.region = rt_trace_region(&chosen);
    if (all_have_ranks) {
        chosen.filter.ranks = ranks.ranges;
        chosen.filter.rank_range_count = ranks.count;
    }
    task->takes_later = false;
    bool done = rt_pass_read(&(struct rt_pass){&task, 1, false}, &chosen.filter);
    done = done && conclude(profile, chosen.by & RT_PROFILE_QUICK ? &task->trace : &chosen);
    rt_ranks_close(&ranks);
    return done;
}

bool rt_profile_read_on(struct rt_profile *profile)
{
    const struct rt_trace *trace = &profile->task.trace;
    clear_lists(profile);
    memset(profile->weights, 0, trace->info->processes * sizeof *profile->weights);
    const struct ringtrace_process *process = rt_trace_process(trace, profile->next);
    for (size_t i = 0; process && i < RANKS_AT_ONCE; i++) {
        profile->weights[process->index] = 1;
        process = rt_trace_process(trace, process->index + 1);
    }
    profile->next = process ? process->index : 0;
    return read_chosen(profile);
}

/* A rank that holds the others up has the most of some state, and must not be missed. Nor may the
 * first, which often has a role of its own. Each run of the others sends one by chance, since a
 * fixed stride might always meet the same place on a node. */
static void choose_ranks(struct rt_profile *profile)
{
    const struct rt_trace *trace = &profile->task.trace;
    size_t processes = trace->info->processes, count = 0;
    const struct rt_main_states *states = (const void *)profile->states->records;
    profile->weights[rt_trace_process(trace, 0)->index] = 1;
    for (size_t state = 0; state < RT_STATE_COUNT; state++) {
        size_t most[EXTREME_RANKS + 1], found = 0; /* The last is for one that drops out. */
        for (size_t i = 0; i < processes; i++) {
            float ns = states[i].outside_ns[state];
            if (!ns || profile->weights[i])
                continue;
            size_t place = found;
            for (; place && states[most[place - 1]].outside_ns[state] < ns; place--)
                most[place] = most[place - 1];
            most[place] = i;
            found += found < EXTREME_RANKS;
        }
        while (found)
            profile->weights[most[--found]] = 1;
    }
    uint32_t *rest = rt_allocate(processes, sizeof *rest);
    RT_EACH_SELECTED (process, trace)
        if (!profile->weights[process->index])
            rest[count++] = process->index;
    for (size_t i = 0; i < DRAWN_RANKS; i++) {
        size_t from = count * i / DRAWN_RANKS, size = count * (i + 1) / DRAWN_RANKS - from;
        profile->weights[rest[from + rt_hash(i, "", 0) % size]] = (uint32_t)size;
    }
    free(rest);
}

bool rt_profile_add_unread(const struct rt_profile *profile,
                           const struct ringtrace_process *process, struct rt_thread_time *time)
{
    if (!profile->states || profile->weights[process->index])
        return false;
    const struct rt_main_states *states = rt_task_record(profile->states, process);
    bool sampled = false;
    for (size_t state = 0; state < RT_STATE_COUNT; state++) {
        float outside_ns = states->outside_ns[state], inside_ns = states->inside_ns[state];
        if (!outside_ns && !inside_ns)
            continue;
        time->ns[state] += (rt_sum)outside_ns + (rt_sum)inside_ns;
        time->in_call_ns[state] += (rt_sum)inside_ns;
        sampled = true;
    }
    return sampled;
}

/* A thread's name, as a reader has it and as the profile does. */
struct name {
    const char *key;
    const char *own;
};

/* The answer has the stacks, the names, and the entries with 1 + its index for each process. */
bool rt_profile_share(const struct rt_trace *trace, struct ringtrace_share *share,
                      const void *question, struct rt_message *answer)
{
    (void)question;
    RT_SCOPE;
    struct rt_pass *pass = rt_pass_new();
    struct rt_profile *profile = rt_profile_add(pass, trace, trace->by);
    if (profile)
        profile->task.takes_later = false;
    struct rt_stacks *stacks =
        profile ? profile->stacks : rt_own(rt_stacks_open(trace), rt_stacks_close);
    if ((profile && !rt_pass_read(pass, NULL)) || !rt_stacks_agree(stacks, trace, share))
        return false;
    struct rt_table *entries = profile ? &profile->task.result.entries : RT_TABLE_NEW(struct entry);
    struct rt_table *names = RT_TABLE_NEW(struct name);
    RT_EACH_ENTRY (struct entry, entry, entries) {
        uintptr_t number = entry->key.process ? entry->key.process->index + 1 : 0;
        memcpy((void *)&entry->key.process, &number, sizeof number);
        if (entry->key.section == THREADS)
            rt_table_get(names, (const void *)&entry->key.what);
    }
    rt_stacks_put(stacks, answer);
    rt_carry_entries(answer, names);
    RT_EACH_ENTRY (struct name, name, names)
        rt_carry_text(answer, &name->key);
    rt_carry_entries(answer, entries);
    return true;
}

static bool add_share(struct rt_message *answer, void *argument)
{
    RT_SCOPE;
    struct rt_profile *profile = argument;
    struct rt_table *names = RT_TABLE_NEW(struct name), theirs = {0};
    rt_stacks_get(profile->stacks, answer);
    rt_carry_entries(answer, &theirs);
    RT_EACH_ENTRY (const struct name, name, &theirs) {
        const char *text = NULL;
        rt_carry_text(answer, &text);
        RT_APPEND(profile->names, profile->name_count, rt_sprintf("%s", text));
        ((struct name *)rt_table_get(names, name))->own = profile->names[profile->name_count - 1];
    }
    rt_carry_entries(answer, &theirs);
    RT_EACH_ENTRY (const struct entry, entry, &theirs) {
        struct entry_key key = entry->key;
        uintptr_t number = (uintptr_t)key.process;
        key.process = number ? ringtrace_run_process(profile->task.trace.run, number - 1) : NULL;
        key.what = key.section == THREADS
                       ? ((struct name *)rt_table_get(names, (const void *)&key.what))->own
                       : rt_stacks_adopted(profile->stacks, key.what);
        key.blamed = rt_stacks_adopted(profile->stacks, key.blamed);
        add(&profile->task.result.entries, key, entry->time);
    }
    return true;
}

static bool finish(struct rt_task *task)
{
    struct rt_profile *profile = (struct rt_profile *)task;
    const struct rt_sharing sharing = {rt_profile_share, .visit = add_share, .argument = profile};
    if (!profile->weights)
        return (!task->takes_later || rt_shares_run(&task->trace, sharing)) &&
               conclude(profile, &task->trace);
    if (!(task->trace.by & RT_PROFILE_QUICK))
        return rt_profile_read_on(profile);
    choose_ranks(profile);
    bool done = read_chosen(profile);
    RT_EACH_SELECTED (process, &task->trace)
        profile->processes += rt_profile_add_unread(profile, process, &profile->unread);
    return done;
}

static void close_profile(struct rt_task *task)
{
    struct rt_profile *profile = (struct rt_profile *)task;
    rt_stacks_close(profile->stacks);
    clear_lists(profile);
    free(profile->weights);
    while (profile->name_count)
        free(profile->names[--profile->name_count]);
    free((void *)profile->names);
}

static const struct rt_analysis analysis = {
    .accepts = RT_ACCEPTS_FILTERS | RT_ACCEPTS_PROF,
    .size = sizeof(struct rt_profile),
    .start = start,
    .take = take,
    .merge = merge,
    .finish = finish,
    .close = close_profile,
    .end = end,
};

struct rt_profile *rt_profile_add(struct rt_pass *pass, const struct rt_trace *trace, unsigned by)
{
    struct rt_trace own = *trace;
    own.by = by;
    return rt_stacks_absence(trace) ? NULL : rt_pass_add(pass, &analysis, &own);
}

struct rt_profile *rt_profile_open(const struct rt_trace *trace, unsigned by)
{
    struct rt_trace own = *trace;
    own.by = by;
    return rt_analyze(&analysis, &own);
}

static int find_thread(const void *key, const void *item)
{
    const struct rt_thread_time *time = item;
    return compare_threads(key, &(struct thread_key){time->process, time->thread});
}

bool rt_profile_counts(const struct rt_profile *profile, const struct ringtrace_subject *sample,
                       const struct ringtrace_stack *stack)
{
    const struct rt_thread_time *thread =
        profile->threads
            ? bsearch(&(struct thread_key){sample->process, sample->peer}, profile->threads,
                      profile->thread_count, sizeof *thread, find_thread)
            : NULL;
    return thread && !thread->of_mpi &&
           (!may_be_idle(sample, stack) || (rt_stack_has_openmp(stack) && !thread->hardly_works));
}

void rt_profile_report(const struct rt_profile *profile)
{
    const struct rt_trace *trace = &profile->task.trace;
    rt_stacks_report(profile->stacks, trace);
    if (profile->total.ns && profile->total.samples < FEW_SAMPLES * FEW_SAMPLES)
        rt_trace_note(trace, "this rests on only %s, so every share is rough",
                      rt_spell_plural(profile->total.samples, "sample").text);
    if (5 * profile->starved_ns > profile->total.ns)
        rt_trace_note(trace,
                      "%s of this time was spent waiting for a core, and is shared among functions "
                      "only roughly; --by state sets it apart",
                      rt_spell_share((double)profile->starved_ns / (double)profile->total.ns).text);
    if (trace->by & RINGTRACE_KEY_THREAD)
        return;
    const char *way = "'ringtrace functions --by thread' has it";
    if (profile->idle_ns * 100 > profile->total.ns)
        rt_trace_note(trace, "leaves out %s in which libraries' threads were idle; %s",
                      rt_spell_duration(profile->idle_ns).text, way);
    if (profile->busy_mpi_ns * 100 > profile->total.ns)
        rt_trace_note(trace, "leaves out %s in which MPI's own threads ran; %s",
                      rt_spell_duration(profile->busy_mpi_ns).text, way);
}

bool rt_sampled_is_rough(struct rt_sampled time)
{
    return time.samples < FEW_SAMPLES && time.ns <= time.samples * BLOCKED_SAMPLE_NS;
}

char *rt_rank_time_name(const struct rt_rank_time *time)
{
    const char *module = rt_function_module_name(time->blamed), *name = time->blamed->name;
    if (time->state == RINGTRACE_STATE_STARVED)
        return rt_sprintf(RT_STARVED_NAME);
    if (time->blamed->kind == RINGTRACE_FRAME_CALL)
        return NULL;
    return module && strstr(name, "+0x") ? rt_sprintf("[unnamed code in %s]", module)
                                         : rt_sprintf("%s", name);
}
