#include "model/waits/replay.h"

#include "model/core/coverage.h"
#include "model/waits/crossing.h"

#include <ringtrace/parallel.h>
#include <stdlib.h>

/* With fewer, threads would mostly wait for each other's calls. */
#define PROCESSES_PER_THREAD 32

struct question {
    struct rt_setting setting;
    unsigned wants;
    int64_t path_end_ns;
    bool keeps_order;
    struct rt_stretches kept;
    const struct ringtrace_stretch *stretches;
    size_t count;
    /* Other readers only look at whether these are NULL. */
    struct rt_stacks *stacks;
    struct rt_samples *samples; /* For the one share of stretches to fill. */
    struct rt_replay *own;      /* Which the first thread of a plain replay fills in itself. */
};

static void carry_question(struct rt_message *message, struct question *question)
{
    RT_CARRY(message, *question);
    RT_CARRY_ARRAY(message, question->kept.list, question->kept.count);
    RT_CARRY_ARRAY(message, question->stretches, question->count);
    question->setting.kept = question->kept.thinned ? &question->kept : NULL;
}

/* All ranks count as having met when the first was ready. */
static struct rt_setting find_setting(struct rt_replay *replay)
{
    const struct rt_trace *trace = replay->trace;
    struct rt_setting setting = {INT64_MAX, .has_gaps = !rt_coverage_has_all_events(trace),
                                 .skips_ideals = replay->skips_ideals};
    const struct ringtrace_process *last = NULL;
    replay->path_end_ns = trace->info->duration_ns;
    RT_EACH_OF (process, ringtrace_run_process, trace->run) {
        setting.met_ns = RT_SMALLER(setting.met_ns, process->ready_ns);
        last = process->rank >= 0 ? process : last;
        struct rt_coverage coverage =
            setting.has_gaps ? rt_coverage_of(trace, process) : (struct rt_coverage){0};
        if (coverage.has_gap)
            replay->path_end_ns = RT_SMALLER(replay->path_end_ns, coverage.whole_until_ns);
    }
    setting.last_world = last ? rt_world_of(last) : 0;
    return setting;
}

static void open_reading(struct rt_reading *reading)
{
    const struct rt_trace *trace = reading->trace;
    const struct ringtrace_share *share = reading->share;
    reading->by_region = trace->by & RINGTRACE_KEY_REGION;
    reading->sleepers = RT_TABLE_OF(struct rt_sleeper);
    reading->runner_count = share->end - share->first;
    reading->runners = rt_allocate(reading->runner_count, sizeof *reading->runners);
    reading->by_index = (struct rt_runner **)rt_allocate(trace->info->processes, sizeof(void *));
    for (size_t i = 0; i < reading->runner_count; i++) {
        const struct ringtrace_process *process =
            ringtrace_run_process(trace->run, share->first + i);
        struct rt_runner *runner = reading->by_index[process->index] = &reading->runners[i];
        runner->present.party.process = process;
        runner->ideal.key.process = process->index;
        runner->allowance = rt_delays_allowance(trace, process);
        runner->sums.table = RT_TABLE_OF(struct rt_wait_sum);
        runner->pairs.table = RT_TABLE_OF(struct rt_pair);
    }
}

/* Reads the stretch, or else all, from a clean slate. */
static bool read_stretch(struct rt_reading *reading, const struct ringtrace_stretch *stretch)
{
    const struct rt_replay *replay = reading->replay;
    int64_t met_ns = RT_LARGER(reading->setting.met_ns, stretch ? stretch->from_ns : INT64_MIN);
    RT_EACH_IN (struct rt_runner, runner, reading->runners, reading->runner_count) {
        const struct ringtrace_process *process = runner->present.party.process;
        rt_party_release(&runner->present.party);
        runner->present = (struct rt_moment){
            .party = {process, .now.mpi_ns = RT_LARGER(process->ready_ns - met_ns, 0),
                      .met.ns = met_ns}};
        runner->posted_ns = INT64_MIN;
        runner->loop.polls = 0;
        rt_table_clear(&runner->pairs.table);
    }
    rt_table_clear(&reading->sleepers);
    reading->stretch = stretch;
    reading->setting.has_gaps |= stretch != NULL;
    reading->is_plain = !stretch && !reading->setting.kept && !reading->delays && !reading->path &&
                        !replay->stacks && !reading->trace->filter.windowed;
    return rt_reading_match(reading);
}

/* After this the table can only be walked and closed. `room` is for so many entries in all. */
static void append_entries(struct rt_table *table, const struct rt_table *other, size_t room)
{
    if (!other->count)
        return;
    table->entries = rt_must(reallocarray(table->entries, room, table->entry_size));
    memcpy(rt_table_at(table, table->count), other->entries, other->count * other->entry_size);
    table->count += other->count;
}

static void close_reading(struct rt_reading *reading)
{
    struct rt_table *sums = &reading->replay->sums;
    size_t count = sums->count;
    RT_EACH_IN (const struct rt_runner, runner, reading->runners, reading->runner_count)
        count += runner->sums.table.count;
    RT_EACH_IN (struct rt_runner, runner, reading->runners, reading->runner_count) {
        rt_runner_settle(reading, runner);
        append_entries(sums, &runner->sums.table, count);
        rt_table_close(&runner->sums.table);
        rt_table_close(&runner->pairs.table);
        rt_party_release(&runner->present.party);
    }
    if (reading->path)
        rt_path_close(reading->path);
    if (reading->delays)
        rt_delays_close(reading->delays);
    free(reading->words);
    for (size_t i = 0; i < reading->slab_count; i++)
        free(reading->slabs[i]);
    rt_table_close(&reading->sleepers);
    free((void *)reading->slabs);
    free((void *)reading->by_index);
    free(reading->runners);
}

static void open_replay(struct rt_replay *replay)
{
    replay->sums = RT_TABLE_OF(struct rt_wait_sum);
    replay->ideals = RT_TABLE_OF(struct rt_ideal_time);
    replay->seen = RT_TABLE_OF(struct rt_site_time);
    replay->samples = rt_samples_open(replay->trace, replay->stacks);
}

static void carry_replay(struct rt_message *message, struct rt_replay *replay)
{
    rt_carry_entries(message, &replay->sums);
    rt_carry_entries(message, &replay->ideals);
    rt_carry_entries(message, &replay->seen);
    RT_CARRY(message, replay->within_error_ns);
    RT_CARRY(message, replay->unknown_error);
    RT_CARRY(message, replay->unknown_at_end);
    RT_CARRY(message, replay->in_doubt);
    RT_CARRY(message, replay->in_doubt_ns);
    RT_CARRY(message, replay->polling_ns);
}

static void open_path(struct rt_reading *reading, const struct question *asked)
{
    const struct ringtrace_filter *window = &reading->trace->filter;
    uint32_t *processes = rt_new(reading->runner_count + 1, sizeof *processes);
    for (size_t i = 0; i < reading->runner_count; i++)
        processes[i] = reading->runners[i].present.party.process->index;
    reading->path = rt_path_open(
        reading->replay->samples,
        (struct rt_path_options){window->from_ns, RT_SMALLER(window->to_ns, asked->path_end_ns),
                                 asked->keeps_order, reading->share->number, processes,
                                 reading->runner_count, rt_crossing_tell_path, reading});
}

static bool read_share(struct rt_reading *reading, const struct question *asked)
{
    if (asked->wants & RT_REPLAY_PATH)
        open_path(reading, asked);
    for (size_t i = 0; i < asked->count; i++)
        if (!read_stretch(reading, &asked->stretches[i]))
            return false;
    return asked->count ||
           (read_stretch(reading, NULL) &&
            (!(asked->wants & (RT_REPLAY_PATH | RT_REPLAY_FINALIZE)) || rt_reading_end(reading)));
}

static void put_findings(struct rt_reading *reading, bool is_far, struct rt_message *answer)
{
    rt_samples_put(reading->replay->samples, answer, is_far);
    if (reading->delays)
        rt_delays_put(reading->delays, answer);
    if (!reading->path)
        return;
    RT_EACH_IN (struct rt_runner, runner, reading->runners, reading->runner_count)
        rt_path_release(reading->path, runner->present.chain);
    rt_path_put(reading->path, reading->last_chain, answer);
}

bool rt_replay_work(struct rt_replay watcher, struct ringtrace_share *share,
                    struct rt_message *question, struct rt_message *answer)
{
    RT_SCOPE;
    struct question asked = {0};
    carry_question(question, &asked);
    const struct rt_trace *trace = watcher.trace;
    bool is_far = ringtrace_parallel_place(trace->run).readers > 1;
    struct rt_replay replay = watcher;
    replay.wants = asked.wants;
    replay.stacks =
        asked.stacks && is_far ? rt_own(rt_stacks_open(trace), rt_stacks_close) : asked.stacks;
    open_replay(&replay);
    struct rt_samples *samples = replay.samples;
    replay.samples = asked.samples ? asked.samples : samples;
    struct rt_delays delays;
    struct rt_reading reading = {asked.own && !share->number && !watcher.see_wait ? asked.own
                                                                                  : &replay,
                                 trace, share, .setting = asked.setting};
    if (asked.wants & RT_REPLAY_DELAYS)
        rt_delays_open(reading.delays = &delays);
    open_reading(&reading);
    bool done = read_share(&reading, &asked);
    done = done && (!is_far || !replay.stacks || rt_stacks_agree(replay.stacks, trace, share));
    if (done && asked.wants)
        put_findings(&reading, is_far, answer);
    close_reading(&reading);
    carry_replay(answer, &replay);
    replay.samples = samples;
    rt_replay_close(&replay);
    return done;
}

bool rt_replay_share(const struct rt_trace *trace, struct ringtrace_share *share,
                     const void *question, struct rt_message *answer)
{
    return rt_replay_work((struct rt_replay){.trace = trace}, share,
                          &(struct rt_message){.bytes = (char *)question}, answer);
}

/* Each process is in one share, so no two have an entry with the same key. */
bool rt_replay_add(struct rt_message *answer, void *argument)
{
    RT_SCOPE;
    struct rt_replay *replay = argument, other = {0};
    const uint32_t *activities = replay->wants ? rt_samples_get(replay->samples, answer) : NULL;
    const uint32_t *delays =
        replay->lateness ? rt_lateness_get(replay->lateness, answer, activities, replay->stacks)
                         : NULL;
    if (replay->wants & RT_REPLAY_PATH)
        rt_path_get(&replay->pieces, answer, activities, replay->trace->info->processes);
    carry_replay(answer, &other);
    RT_EACH_ENTRY (struct rt_wait_sum, sum, &other.sums)
        sum->key.delay = delays ? delays[sum->key.delay] : 0;
    if (replay->take_sums)
        replay->take_sums(&other.sums, replay->argument);
    append_entries(&replay->sums, &other.sums, replay->sums.count + other.sums.count);
    append_entries(&replay->ideals, &other.ideals, replay->ideals.count + other.ideals.count);
    RT_EACH_ENTRY (const struct rt_site_time, seen, &other.seen)
        *(struct rt_site_time *)rt_table_get(&replay->seen, &seen->key) = *seen;
    replay->within_error_ns += other.within_error_ns;
    replay->unknown_error += other.unknown_error;
    replay->unknown_at_end += other.unknown_at_end;
    replay->in_doubt += other.in_doubt;
    replay->in_doubt_ns += other.in_doubt_ns;
    replay->polling_ns += other.polling_ns;
    return true;
}

bool rt_replay_begin(struct rt_replay *replay, const struct ringtrace_stretch *stretches,
                     size_t count, struct rt_message *question, struct rt_sharing *sharing)
{
    const struct rt_trace *trace = replay->trace;
    open_replay(replay);
    replay->wants &= count ? ~(unsigned)RT_REPLAY_PATH : ~0U;
    replay->lateness = replay->wants & RT_REPLAY_DELAYS ? rt_lateness_open(replay->samples) : NULL;
    replay->is_of_whole_run = !count;
    struct ringtrace_error error;
    if (!rt_trace_check(trace,
                        count ? ringtrace_clocks_estimate(trace->run, stretches, count, &error)
                              : ringtrace_clocks_align(trace->run, NULL, &error),
                        &error))
        return false;
    if (!count && !replay->kept.thinned && !rt_stretches_read(trace, &replay->kept))
        return false;
    struct question asked = {find_setting(replay),
                             replay->wants,
                             .keeps_order = replay->see_leg,
                             .kept = replay->kept,
                             .stretches = stretches,
                             .count = count,
                             .stacks = replay->stacks,
                             .samples = count ? replay->samples : NULL,
                             .own = replay->wants || trace->info->readers > 1 ? NULL : replay};
    asked.path_end_ns = replay->path_end_ns;
    carry_question(question, &asked);
    sharing->most_threads = count ? 0 : RT_LARGER(trace->info->processes / PROCESSES_PER_THREAD, 1);
    sharing->has_pointers = count;
    return true;
}

/* Readers need not have the processes in order, and what weighs the sums is not exact. */
static void sort_by_process(struct rt_table *sums, size_t processes)
{
    size_t *starts = rt_new(processes + 1, sizeof *starts);
    RT_EACH_ENTRY (const struct rt_wait_sum, sum, sums)
        starts[sum->key.process + 1]++;
    for (size_t i = 1; i < processes; i++)
        starts[i] += starts[i - 1];
    struct rt_wait_sum *sorted = rt_allocate(sums->count + 1, sizeof *sorted);
    RT_EACH_ENTRY (const struct rt_wait_sum, sum, sums)
        sorted[starts[sum->key.process]++] = *sum;
    free(sums->entries);
    sums->entries = sorted;
}

void rt_replay_finish(struct rt_replay *replay)
{
    RT_SCOPE;
    if (replay->lateness) {
        const uint32_t *delays = rt_lateness_finish(replay->lateness);
        bool is_sorted = true;
        RT_EACH_ENTRY (struct rt_wait_sum, sum, &replay->sums) {
            sum->key.delay = delays[sum->key.delay];
            is_sorted &= sum == replay->sums.entries || sum[-1].key.process <= sum->key.process;
        }
        if (!is_sorted)
            sort_by_process(&replay->sums, replay->trace->info->processes);
    }
    if (replay->wants & RT_REPLAY_PATH && replay->see_leg)
        rt_path_walk(&replay->pieces, RT_SMALLER(replay->trace->filter.to_ns, replay->path_end_ns),
                     replay->see_leg, replay->argument);
    else if (replay->wants & RT_REPLAY_PATH)
        replay->on_path = rt_path_sum(&replay->pieces, replay->samples);
    rt_path_pieces_close(&replay->pieces);
}

bool rt_replay_run(struct rt_replay *replay, const struct ringtrace_stretch *stretches,
                   size_t count)
{
    struct rt_message question;
    struct rt_sharing sharing = {rt_replay_share, .visit = rt_replay_add, .argument = replay};
    rt_message_begin(&question);
    bool done = rt_replay_begin(replay, stretches, count, &question, &sharing);
    if (!rt_shares_ask(replay->trace, done, &question, sharing))
        return false;
    rt_replay_finish(replay);
    return true;
}

static bool add_sample(const struct ringtrace_event *event, void *samples)
{
    if (rt_state_name(event->subject->kind))
        rt_samples_add(samples, event);
    return true;
}

/* The shares keep their samples, so those of the few processes that matter are read again. */
bool rt_replay_sightings(const struct rt_replay *replay, const struct ringtrace_process *process,
                         const struct rt_sighting **sightings, size_t *count)
{
    RT_SCOPE;
    const struct rt_trace whole = rt_trace_whole(replay->trace);
    bool done = !replay->is_of_whole_run || process->rank < 0 ||
                rt_samples_log(replay->samples, process) ||
                rt_trace_events(rt_trace_of_rank(&whole, process->rank), RINGTRACE_BY_PROCESS,
                                add_sample, replay->samples);
    *sightings = rt_samples_between(replay->samples, process, process->ready_ns,
                                    process->finalizing_ns, count);
    return done;
}

void rt_replay_close(struct rt_replay *replay)
{
    rt_table_close(&replay->sums);
    rt_table_close(&replay->ideals);
    rt_table_close(&replay->seen);
    rt_table_close(&replay->on_path);
    rt_path_pieces_close(&replay->pieces);
    free(replay->kept.list);
    rt_lateness_close(replay->lateness);
    if (replay->samples)
        rt_samples_close(replay->samples);
}

void rt_replay_warn(const struct rt_replay *replay)
{
    const struct rt_trace *trace = replay->trace;
    if (replay->kept.thinned)
        rt_trace_warn(trace,
                      "this is of the calls for which all ranks kept their events, and is not "
                      "scaled up: %s",
                      rt_stretches_spell(trace, &replay->kept));
    else
        rt_coverage_warn_of_gaps(trace);
    if (replay->in_doubt)
        rt_trace_warn(
            trace,
            "up to %s more may have been waiting, in %s whose counterparts are missing or "
            "ambiguous; 'ringtrace check' lists them",
            rt_spell_duration(replay->in_doubt_ns).text,
            rt_spell_plural(replay->in_doubt, "call").text);
    if (replay->unknown_error)
        rt_trace_warn(
            trace,
            "left out %s for other nodes, whose clock error is unknown; it takes traffic in "
            "both directions, such as a barrier at the start and at the end",
            rt_spell_plural(replay->unknown_error, "wait").text);
}

void rt_replay_qualify(const struct rt_replay *replay, rt_sum total_ns, rt_sum unnamed_ns,
                       rt_sum rough_ns)
{
    const struct rt_trace whole = rt_trace_whole(replay->trace);
    const char *absence = rt_stacks_absence(&whole);
    if (absence) {
        rt_trace_note(&whole, "the functions are unknown: %s", absence);
        return;
    }
    rt_stacks_report(replay->stacks, &whole);
    if (unnamed_ns > total_ns / 20)
        rt_trace_note(&whole,
                      "%s has no function: there are too few samples to tell. A longer run "
                      "has more, if max_size lets it keep its events",
                      rt_spell_duration(unnamed_ns).text);
    if (rough_ns > total_ns / 20)
        rt_trace_note(&whole,
                      "%s is given to functions that have only a few samples there, so those "
                      "figures are rough",
                      rt_spell_duration(rough_ns).text);
}
