/* What each call of a process adds to its waits, and to its time on an ideal network. */
#include "model/waits/reading.h"

#include "model/waits/crossing.h"

#include <stdlib.h>
#include <string.h>

/* No real time comes near this, and sums of a few cannot overflow, whatever the file says. */
#define LIMIT_NS (INT64_C(1) << 58)
#define SLAB_MOMENTS 256

/* How much is known of a step, for each of which its code is compiled. */
enum known {
    NOTHING,
    PLAIN, /* The reading is whole, and the step is not in doubt and has no failed polls. */
    /* It is also selected, and no collective; for ideal times, it is in the region of the last and
     * no call on a file. */
    USUAL
};

/* What may be wanted beyond the sums of waits. Usual steps are compiled for each, too. */
enum extras {
    NO_EXTRAS,
    IDEALS,
    DETAILS /* Any of those, delays, a path, stacks and `see_wait`. */
};

#define ALWAYS_INLINE static inline __attribute__((always_inline))

static inline bool is_bounded(int64_t ns)
{
    return (uint64_t)ns + LIMIT_NS <= 2 * LIMIT_NS;
}

/* For times that are joined by `|`: true if all are bounded, and none is negative. */
static inline bool are_small(int64_t all_ns)
{
    return (uint64_t)all_ns < LIMIT_NS;
}

static inline int64_t bounded(int64_t ns)
{
    return __builtin_expect(is_bounded(ns), 1) ? ns : ns < 0 ? -LIMIT_NS : LIMIT_NS;
}

__attribute__((noinline)) static void add_slab(struct rt_reading *reading)
{
    struct rt_moment *slab = rt_allocate(SLAB_MOMENTS, sizeof *slab);
    RT_APPEND(reading->slabs, reading->slab_count, slab);
    for (size_t i = 1; i < SLAB_MOMENTS; i++)
        slab[i - 1].next_spare = &slab[i];
    reading->spare = slab;
}

static inline struct rt_moment *make_moment(struct rt_reading *reading, struct ringtrace_call *call)
{
    struct rt_moment *moment = reading->spare;
    reading->spare = moment->next_spare;
    call->note = (intptr_t)moment;
    return moment;
}

ALWAYS_INLINE int64_t copy_present(struct rt_runner *runner, struct ringtrace_call *call)
{
    struct rt_moment *moment = make_moment(runner->reading, call);
    /* Word by word, as the last step has just written them: wider loads would stall. */
    const volatile struct rt_moment *present = &runner->present;
    const volatile struct rt_party *party = &present->party;
    moment->party = (struct rt_party){party->process,
                                      {call->start_ns, party->now.waited_ns, party->now.mpi_ns},
                                      runner->present.party.met,
                                      party->history,
                                      party->waits};
    moment->gain_ns = present->gain_ns;
    rt_party_hold(&runner->present.party);
    runner->posted_ns = RT_LARGER(runner->posted_ns, call->start_ns);
    return call->start_ns - runner->present.gain_ns;
}

/* False unless one of the kept stretches holds the call. What a process waited for before that
 * stretch is unknown, so all ranks count as having met at its start. */
static bool enter_stretch(const struct rt_reading *reading, const struct ringtrace_call *call)
{
    const struct ringtrace_stretch *kept = rt_stretches_find(reading->setting.kept, call->start_ns);
    struct rt_runner *runner = reading->by_index[call->process->index];
    struct rt_party *party = &runner->present.party;
    if (kept && kept->from_ns > party->met.ns) {
        party->met = (struct rt_mark){kept->from_ns, party->now.waited_ns, party->now.mpi_ns};
        runner->loop.polls = 0;
    }
    return kept && call->end_ns <= kept->to_ns;
}

struct rt_moment *rt_moment_new(struct rt_reading *reading, struct ringtrace_call *call)
{
    if (!reading->spare)
        add_slab(reading);
    return make_moment(reading, call);
}

__attribute__((noinline)) static int64_t post(struct ringtrace_call *call, void *argument)
{
    struct rt_runner *runner = argument;
    struct rt_reading *reading = runner->reading;
    struct rt_moment *present = &runner->present;
    if (reading->setting.kept)
        enter_stretch(reading, call);
    if (!reading->spare)
        add_slab(reading);
    int64_t worth = copy_present(runner, call);
    struct rt_moment *moment = rt_moment_of(call->note);
    struct rt_samples *samples = reading->replay->samples;
    if (reading->path)
        rt_path_offer(reading->path, &present->chain, call);
    moment->chain = present->chain;
    moment->log = reading->delays ? rt_samples_hold(samples, call->process, present->party.met.ns,
                                                    call->start_ns)
                                  : NULL;
    if (moment->log)
        moment->sampled_ns = moment->log->items[moment->log->count - 1].ns;
    return worth;
}

int64_t rt_reading_post(struct ringtrace_call *call, struct rt_reading *reading)
{
    return post(call, reading->by_index[call->process->index]);
}

static int64_t post_plainly(struct ringtrace_call *call, void *argument)
{
    struct rt_runner *runner = argument;
    return runner->reading->spare ? copy_present(runner, call) : post(call, runner);
}

static void release_plainly(int64_t note, void *argument)
{
    struct rt_reading *reading = argument;
    struct rt_moment *moment = rt_moment_of(note);
    moment->next_spare = reading->spare;
    reading->spare = moment;
    rt_party_release(&moment->party);
}

void rt_reading_release(int64_t note, void *argument)
{
    struct rt_reading *reading = argument;
    const struct rt_moment *moment = rt_moment_of(note);
    rt_path_release(reading->path, moment->chain);
    if (moment->log)
        rt_crossing_release_log(reading, moment);
    release_plainly(note, reading);
}

static void take_sample(const struct ringtrace_event *sample, void *argument)
{
    rt_samples_add(((struct rt_reading *)argument)->replay->samples, sample);
}

/* 0 unless the clocks are good enough to tell that it waited. */
ALWAYS_INLINE int64_t claim(struct rt_replay *replay, const struct ringtrace_step *step,
                            bool selected, bool *is_unknown)
{
    int64_t wait_ns = step->latest ? step->latest->start_ns - step->call.start_ns : 0;
    if (wait_ns <= 0)
        return 0;
    uint32_t node = step->call.process->node, other = step->latest->process->node;
    int64_t error_ns = node == other ? 0 : ringtrace_clocks_error(replay->trace->run, node, other);
    if ((*is_unknown = error_ns == RINGTRACE_UNKNOWN))
        replay->unknown_error += selected;
    else if (wait_ns > error_ns)
        return wait_ns;
    else if (selected)
        replay->within_error_ns += wait_ns;
    return 0;
}

static inline bool all_meet(const struct rt_reading *reading, const struct ringtrace_step *step)
{
    return step->collective && step->collective->groups[0]->size == reading->trace->info->ranks;
}

__attribute__((noinline)) static void *look_up(struct rt_own_table *own, const void *key)
{
    return own->last = rt_table_get(&own->table, key);
}

ALWAYS_INLINE struct rt_pair *pair_of(struct rt_runner *runner, uint32_t other)
{
    struct rt_pair *pair = runner->pairs.last;
    return pair && pair->key == other ? pair : look_up(&runner->pairs, &(uint32_t){other});
}

static void hear(const void *bytes, void *argument)
{
    struct rt_reading *reading = argument;
    const struct rt_told_encounter *told = bytes;
    if (told->kind == RT_WORD_ENCOUNTER)
        pair_of(reading->by_index[told->late], told->waiter)->held_up = told->encounter;
    else
        rt_crossing_hear(reading, bytes);
}

ALWAYS_INLINE void note_encounter(struct rt_encounter *encounter, const struct rt_mark *own,
                                  const struct rt_mark *other, enum extras extras)
{
    encounter->marks[0].ns = encounter->marks[1].ns = other->ns;
    encounter->marks[0].waited_ns = own->waited_ns + other->ns - own->ns;
    encounter->marks[1].waited_ns = other->waited_ns;
    if (extras == DETAILS) {
        encounter->marks[0].mpi_ns = own->mpi_ns;
        encounter->marks[1].mpi_ns = other->mpi_ns;
    }
}

/* What the runner knows of the other: NULL if nothing, and all ranks are meeting. */
ALWAYS_INLINE struct rt_pair *find_pair(struct rt_runner *runner, const struct rt_party *other,
                                        bool with_all)
{
    uint32_t late = other->process->index;
    return with_all ? rt_table_find(&runner->pairs.table, &(uint32_t){late})
                    : pair_of(runner, late);
}

/* If the runner has posted a later call, as another thread may, it cannot be told which wait came
 * first: so it then neither learns of the other's waits, nor tells of its own. */
ALWAYS_INLINE bool is_in_order(const struct rt_runner *runner)
{
    return runner->posted_ns <= runner->present.party.now.ns;
}

/* When the two were last in step, before the runner's wait for the other. */
ALWAYS_INLINE struct rt_encounter last_met(const struct rt_runner *runner,
                                           const struct rt_party *other, const struct rt_pair *pair)
{
    const struct rt_mark *own = &runner->present.party.met, *theirs = &other->met;
    if (pair) {
        bool held_up = is_in_order(runner) && pair->held_up.marks[0].ns > pair->waited.marks[0].ns;
        own = rt_mark_later(own, held_up ? &pair->held_up.marks[1] : &pair->waited.marks[0]);
        theirs = rt_mark_later(theirs, held_up ? &pair->held_up.marks[0] : &pair->waited.marks[1]);
    }
    return (struct rt_encounter){{*own, *theirs}};
}

__attribute__((noinline)) static void tell_encounter(const struct rt_reading *reading,
                                                     const struct ringtrace_process *waiter,
                                                     const struct ringtrace_process *late,
                                                     const struct rt_encounter *encounter)
{
    const struct rt_told_encounter told = {RT_WORD_ENCOUNTER, waiter->index, late->index,
                                           *encounter};
    ringtrace_share_tell(reading->share, late, &told, sizeof told);
}

/* Notes that wait for both. */
ALWAYS_INLINE void meet(const struct rt_reading *reading, struct rt_runner *runner,
                        const struct rt_party *other, struct rt_pair *pair, enum extras extras)
{
    const struct rt_party *own = &runner->present.party;
    const struct rt_mark marks[] = {own->now, other->now};
    struct rt_runner *late = reading->by_index[pair->key];
    note_encounter(&pair->waited, &marks[0], &marks[1], extras);
    if (!is_in_order(runner))
        return;
    if (late)
        note_encounter(&pair_of(late, own->process->index)->held_up, &marks[0], &marks[1], extras);
    else
        tell_encounter(reading, own->process, other->process, &pair->waited);
}

ALWAYS_INLINE void add_to_sums(const struct rt_reading *reading, const struct ringtrace_step *step,
                               struct rt_runner *runner, struct rt_blame_share share)
{
    const struct ringtrace_call *call = &step->call;
    int32_t region = reading->by_region ? call->region : 0;
    uint32_t scope = reading->by_region ? call->scope : 0;
    struct rt_wait_sum *sum = runner->sums.last;
    if (!sum || sum->key.culprit != share.culprit || sum->key.site != call->site ||
        sum->key.region != region || sum->key.scope != scope || sum->key.call != call->call ||
        sum->key.role != step->role || sum->key.delay != share.cause)
        sum = look_up(&runner->sums,
                      &(struct rt_wait_key){call->site, call->process->index, share.culprit, region,
                                            scope, call->call, (uint16_t)step->role, share.cause});
    sum->count++;
    sum->time_ns += share.time_ns;
    if (share.time_ns > sum->longest.to_ns - sum->longest.from_ns)
        sum->longest = (struct ringtrace_stretch){call->start_ns, call->start_ns + share.time_ns};
}

static inline uint32_t find_delay(struct rt_delays *delays, struct rt_runner *runner,
                                  const struct ringtrace_call *awaited, bool selected)
{
    struct rt_last_delay *last = &runner->last_delay;
    if (last->process != awaited->process || last->site != awaited->site ||
        last->call != awaited->call || last->selected != selected)
        *last = (struct rt_last_delay){awaited->process, awaited->site, awaited->call, selected,
                                       rt_delays_find(delays, runner->present.party.process,
                                                      awaited, selected, &runner->allowance)};
    return last->number;
}

/* Returns the number of the delay. */
ALWAYS_INLINE uint32_t add_to_delay(struct rt_reading *reading, const struct ringtrace_step *step,
                                    struct rt_runner *runner, struct rt_encounter met,
                                    bool selected, bool is_late)
{
    struct rt_delays *delays = reading->delays;
    const struct rt_party *own = &runner->present.party;
    const struct rt_moment *other = rt_moment_of(step->latest->note);
    uint32_t delay = find_delay(delays, runner, step->latest, selected);
    if (!is_late)
        return delay;
    rt_delays_add_time(delays, delay, RT_WAITER, &met.marks[0], &own->now);
    rt_delays_add_time(delays, delay, RT_CULPRIT, &met.marks[1], &other->party.now);
    struct rt_log *log = rt_samples_log(reading->replay->samples, own->process);
    if (rt_log_has(log, met.marks[0].ns, own->now.ns))
        rt_delays_add_samples(delays, delay, RT_WAITER, log, met.marks[0].ns, own->now.ns);
    if (other->log && other->sampled_ns > met.marks[1].ns &&
        (!reading->by_index[other->party.process->index] ||
         rt_log_has(other->log, met.marks[1].ns, other->party.now.ns)))
        rt_crossing_add_samples(reading, delay, other, met.marks[1].ns);
    return delay;
}

__attribute__((noinline)) static void share_blame(struct rt_reading *reading,
                                                  const struct ringtrace_step *step,
                                                  struct rt_runner *runner, struct rt_pair *pair,
                                                  bool selected, bool with_all)
{
    struct rt_replay *replay = reading->replay;
    struct rt_party *own = &runner->present.party;
    const struct rt_party *other = &rt_moment_of(step->latest->note)->party;
    const struct rt_encounter met = last_met(runner, other, pair);
    int64_t wait_ns = other->now.ns - own->now.ns, excused_ns = rt_blame_excuse(own, other, &met);
    struct rt_blame_share shares[RT_BLAME_SHARES];
    shares[0] = (struct rt_blame_share){wait_ns, other->process->rank, 0};
    if (reading->delays)
        shares[0].cause = add_to_delay(reading, step, runner, met, selected, excused_ns < wait_ns);
    if (!with_all)
        meet(reading, runner, other, pair, DETAILS);
    size_t count = excused_ns ? rt_blame_assign(other, own->process->rank, excused_ns, shares) : 1;
    while (count--) {
        rt_blame_remember(own, shares[count], reading->delays);
        if (replay->see_wait)
            replay->see_wait(&step->call, step->latest->start_ns, shares[count], replay->argument);
        else if (selected)
            add_to_sums(reading, step, runner, shares[count]);
    }
}

/* Most waits are simply the fault of the rank that was waited for. */
ALWAYS_INLINE void blame(struct rt_reading *reading, const struct ringtrace_step *step,
                         struct rt_runner *runner, bool selected, bool with_all, enum extras extras)
{
    bool has_delays = extras == DETAILS && reading->delays;
    struct rt_party *own = &runner->present.party;
    const struct rt_party *other = &rt_moment_of(step->latest->note)->party;
    struct rt_pair *pair = find_pair(runner, other, with_all);
    const struct rt_encounter met = last_met(runner, other, pair);
    if (__builtin_expect((extras == DETAILS && reading->replay->see_wait) ||
                             rt_blame_excuse(own, other, &met),
                         0)) {
        share_blame(reading, step, runner, pair, selected, with_all);
        return;
    }
    uint32_t cause = has_delays ? add_to_delay(reading, step, runner, met, selected, true) : 0;
    const struct rt_blame_share share = {other->now.ns - own->now.ns, other->process->rank, cause};
    if (!with_all)
        meet(reading, runner, other, pair, extras);
    rt_blame_remember(own, share, has_delays);
    if (selected)
        add_to_sums(reading, step, runner, share);
}

ALWAYS_INLINE int64_t in_window(const struct rt_reading *reading, int64_t from_ns,
                                int64_t length_ns, bool is_whole)
{
    if (is_whole)
        return RT_LARGER(length_ns, 0);
    const struct ringtrace_filter *window = &reading->trace->filter;
    int64_t to_ns = RT_SMALLER(from_ns + length_ns, window->to_ns);
    from_ns = RT_LARGER(from_ns, window->from_ns);
    return to_ns > from_ns ? to_ns - from_ns : 0;
}

void rt_runner_settle(const struct rt_reading *reading, struct rt_runner *runner)
{
    const struct rt_ideal_time *own = &runner->ideal;
    if (!own->gain_ns && !own->looping_ns && !own->doubt_ns)
        return;
    struct rt_ideal_time *sum = rt_table_get(&reading->replay->ideals, &own->key);
    sum->gain_ns += own->gain_ns;
    sum->looping_ns += own->looping_ns;
    sum->doubt_ns += own->doubt_ns;
    runner->ideal = (struct rt_ideal_time){.key = own->key};
}

static inline bool is_in_same_region(const struct rt_runner *runner,
                                     const struct ringtrace_call *call)
{
    return runner->ideal.key.region == call->region && runner->ideal.key.scope == call->scope;
}

static inline struct rt_ideal_time *ideal_of(const struct rt_reading *reading,
                                             struct rt_runner *runner,
                                             const struct ringtrace_call *call)
{
    if (!is_in_same_region(runner, call)) {
        rt_runner_settle(reading, runner);
        runner->ideal.key.region = call->region;
        runner->ideal.key.scope = call->scope;
    }
    return &runner->ideal;
}

/* How long the call would take on an ideal network, where it only waits for those that it needs.
 * Files are no quicker there, and a call in doubt is left as it was. */
ALWAYS_INLINE int64_t ideal_length(const struct ringtrace_step *step, const struct rt_moment *own,
                                   int64_t wait_ns, enum known known)
{
    int64_t start_ns = step->call.start_ns - own->gain_ns;
    int64_t end_ns = RT_LARGER(start_ns, step->needs);
    /* A small send needs no receiver, unless it plainly waited for one. */
    if (wait_ns && (step->role != RINGTRACE_RECEIVER || wait_ns > step->busy_ns / 4 * 3))
        end_ns =
            RT_LARGER(end_ns, step->latest->start_ns - rt_moment_of(step->latest->note)->gain_ns);
    return end_ns - start_ns +
           (known != USUAL && (step->on_file || step->in_doubt) ? step->busy_ns - wait_ns : 0);
}

ALWAYS_INLINE void follow_path(struct rt_reading *reading, const struct ringtrace_step *step,
                               uint32_t *chain, int64_t wait_ns)
{
    if (wait_ns)
        rt_path_switch(reading->path, chain, rt_moment_of(step->latest->note)->chain, step->latest);
    rt_path_call(reading->path, chain, &step->call, step->call.start_ns + step->busy_ns);
}

ALWAYS_INLINE bool has_ideals(const struct rt_reading *reading, enum extras extras)
{
    return extras == IDEALS || (extras == DETAILS && !reading->setting.skips_ideals);
}

/* Returns true. `loop` is that which the step now includes, or NULL. A process's note is its gain,
 * so that a post that is spared has the right worth. */
ALWAYS_INLINE bool take_call(const struct ringtrace_step *step, int64_t *note,
                             struct rt_runner *runner, const struct rt_loop *loop, enum known known,
                             enum extras extras)
{
    struct rt_reading *reading = runner->reading;
    bool is_whole = known != NOTHING, is_selected = known == USUAL || step->selected;
    bool with_all = known != USUAL && all_meet(reading, step);
    struct rt_replay *replay = reading->replay;
    const struct ringtrace_call *call = &step->call;
    struct rt_moment *own = &runner->present;
    bool selected = is_selected && in_window(reading, call->start_ns, 1, is_whole);
    bool in_doubt = !is_whole && step->in_doubt, clocks_fail = false;
    /* Such a step comes here only if it awaited a call. */
    if (known == USUAL && (!step->latest || step->latest->start_ns <= call->start_ns))
        __builtin_unreachable();
    int64_t wait_ns = claim(replay, step, selected, &clocks_fail);
    int64_t rest_ns = step->busy_ns - wait_ns, ideal_ns = 0;
    if (has_ideals(reading, extras)) {
        ideal_ns = ideal_length(step, own, wait_ns, known);
        *note = own->gain_ns = bounded(own->gain_ns + step->busy_ns - ideal_ns);
    }
    if (has_ideals(reading, extras) && is_selected) {
        struct rt_ideal_time *ideal =
            known == USUAL ? &runner->ideal : ideal_of(reading, runner, call);
        int64_t busy_ns = in_window(reading, call->start_ns, step->busy_ns, is_whole);
        /* The loop's polls have been counted. */
        int64_t polls_ns = loop ? RT_SMALLER(loop->busy_ns, busy_ns) : 0;
        ideal->gain_ns +=
            busy_ns - polls_ns - in_window(reading, call->start_ns, ideal_ns, is_whole);
        if (in_doubt || clocks_fail)
            ideal->doubt_ns += busy_ns;
        if (loop)
            ideal->looping_ns += RT_LARGER(
                in_window(reading, call->start_ns, loop->length_ns, is_whole) - polls_ns, 0);
    }
    if (!is_whole && selected) {
        replay->in_doubt += in_doubt;
        replay->in_doubt_ns += in_doubt ? rest_ns : 0;
        replay->polling_ns += step->failed_polls ? step->busy_ns : loop ? -loop->busy_ns : 0;
    }
    if (extras == DETAILS && reading->path)
        follow_path(reading, step, &own->chain, wait_ns);

    struct rt_party *party = &own->party;
    party->now.ns = call->start_ns;
    if (wait_ns)
        blame(reading, step, runner, selected, with_all, extras);
    if (in_doubt && reading->setting.has_gaps && rest_ns > 0) {
        rt_blame_remember(party, (struct rt_blame_share){rest_ns, RINGTRACE_NONE, 0},
                          reading->delays);
        rest_ns = 0;
    }
    if (known == USUAL && extras != DETAILS)
        return true;
    party->now.ns += step->busy_ns - rest_ns;
    if (replay->stacks &&
        rt_log_has(rt_samples_log(replay->samples, call->process), call->start_ns, party->now.ns))
        rt_samples_drop(replay->samples, call->process, call->start_ns, party->now.ns, loop);
    if (with_all)
        party->met = party->now;
    party->now.mpi_ns = bounded(party->now.mpi_ns + rest_ns);
    return true;
}

__attribute__((noinline)) static bool take_any_step(const struct ringtrace_step *step,
                                                    int64_t *note, void *argument)
{
    struct rt_runner *runner = argument;
    struct rt_reading *reading = runner->reading;
    const struct ringtrace_call *call = &step->call;
    struct rt_moment *present = &runner->present;
    if (!is_bounded(call->start_ns) || !is_bounded(call->end_ns) ||
        (uint64_t)step->busy_ns > LIMIT_NS)
        return true;
    if (step->traits & RINGTRACE_CALL_STARTS_MPI && reading->path)
        rt_path_call(reading->path, &present->chain,
                     &(struct ringtrace_call){call->process, INT64_MIN, .call = call->call},
                     call->end_ns);
    if (step->traits & RINGTRACE_CALL_ENDS_MPI)
        runner->last = *call;
    /* A callback's call lies inside another, which has its time. */
    if (step->traits & (RINGTRACE_CALL_STARTS_MPI | RINGTRACE_CALL_ENDS_MPI) ||
        (step->nested && !step->awaited) ||
        (reading->setting.kept && !enter_stretch(reading, call)))
        return true;
    /* A call whose counterpart is beyond the edge would make the site seem to wait less. */
    if ((reading->stretch || reading->setting.kept) && reading->delays &&
        (!step->in_doubt || step->latest))
        ((struct rt_site_time *)rt_table_get(
             &reading->replay->seen,
             &(struct rt_site_key){call->site, call->process->index, call->call}))
            ->time_ns += step->busy_ns;

    enum rt_loop_event event = RT_LOOP_NONE;
    if (step->traits & RINGTRACE_CALL_POLLS)
        event = rt_loop_follow(&runner->loop, step, reading->replay->samples, &reading->sleepers);
    else
        runner->loop.polls = 0;
    if (event == RT_LOOP_BEGINS) {
        runner->before_loop[0] = present->party.now;
        runner->before_loop[1] = present->party.met;
        runner->gain_before_loop_ns = present->gain_ns;
    }
    /* The loop turns out to be one long call. */
    struct ringtrace_step whole;
    if (event == RT_LOOP_ENDS) {
        present->party.now = runner->before_loop[0];
        present->party.met = runner->before_loop[1];
        present->gain_ns = runner->gain_before_loop_ns;
        whole = *step;
        whole.call.start_ns = runner->loop.start_ns;
        whole.busy_ns = call->end_ns - whole.call.start_ns;
        step = &whole;
    }
    return take_call(step, note, runner, event == RT_LOOP_ENDS ? &runner->loop : NULL, NOTHING,
                     DETAILS);
}

__attribute__((noinline)) static bool take_plain_step(const struct ringtrace_step *step,
                                                      int64_t *note, struct rt_runner *runner)
{
    return take_call(step, note, runner, NULL, PLAIN, DETAILS);
}

/* These three are for a usual step that awaited a call. */
__attribute__((noinline)) static bool take_bare_wait(const struct ringtrace_step *step,
                                                     int64_t *note, struct rt_runner *runner)
{
    return take_call(step, note, runner, NULL, USUAL, NO_EXTRAS);
}

__attribute__((noinline)) static bool take_ideal_wait(const struct ringtrace_step *step,
                                                      int64_t *note, struct rt_runner *runner)
{
    return take_call(step, note, runner, NULL, USUAL, IDEALS);
}

__attribute__((noinline)) static bool take_detailed_wait(const struct ringtrace_step *step,
                                                         int64_t *note, struct rt_runner *runner)
{
    return take_call(step, note, runner, NULL, USUAL, DETAILS);
}

/* For a whole reading. Most calls wait for nothing, and take the short way here. */
ALWAYS_INLINE bool take_step(const struct ringtrace_step *step, int64_t *note,
                             struct rt_runner *runner, enum extras extras)
{
    const struct ringtrace_call *call = &step->call;
    if (step->in_doubt || step->failed_polls ||
        step->traits & (RINGTRACE_CALL_STARTS_MPI | RINGTRACE_CALL_ENDS_MPI | RINGTRACE_CALL_POLLS))
        return take_any_step(step, note, runner);
    if (!extras && !step->awaited && !step->collective && !runner->loop.polls)
        return true;
    if (!are_small(call->start_ns | call->end_ns | step->busy_ns) || step->nested)
        return take_any_step(step, note, runner);
    runner->loop.polls = 0;
    bool with_ideals = has_ideals(runner->reading, extras);
    if (step->collective || !step->selected ||
        (with_ideals && (step->on_file || !is_in_same_region(runner, call))))
        return take_plain_step(step, note, runner);
    if (step->awaited)
        return (extras == DETAILS ? take_detailed_wait
                : extras          ? take_ideal_wait
                                  : take_bare_wait)(step, note, runner);
    struct rt_moment *own = &runner->present;
    int64_t gain_ns = with_ideals ? step->busy_ns - ideal_length(step, own, 0, USUAL) : 0;
    int64_t own_gain_ns = with_ideals ? own->gain_ns + gain_ns : 0;
    int64_t mpi_ns = extras == DETAILS ? own->party.now.mpi_ns + step->busy_ns : 0;
    if (!are_small(own_gain_ns | mpi_ns))
        return take_plain_step(step, note, runner);
    if (with_ideals) {
        *note = own->gain_ns = own_gain_ns;
        runner->ideal.gain_ns += gain_ns;
    }
    if (extras == DETAILS) {
        own->party.now.mpi_ns = mpi_ns;
        if (runner->reading->path)
            follow_path(runner->reading, step, &own->chain, 0);
    }
    return true;
}

static bool take_bare_step(const struct ringtrace_step *step, int64_t *note, void *runner)
{
    return take_step(step, note, runner, NO_EXTRAS);
}

static bool take_ideal_step(const struct ringtrace_step *step, int64_t *note, void *runner)
{
    return take_step(step, note, runner, IDEALS);
}

static bool take_detailed_step(const struct ringtrace_step *step, int64_t *note, void *runner)
{
    return take_step(step, note, runner, DETAILS);
}

bool rt_reading_match(struct rt_reading *reading)
{
    const struct rt_trace *trace = reading->trace;
    /* Calls that cross the window's edges count in part. */
    struct ringtrace_filter filter = trace->filter;
    filter.windowed = false;
    bool is_whole = !reading->stretch && !reading->setting.kept && !trace->filter.windowed;
    RT_EACH_IN (struct rt_runner, runner, reading->runners, reading->runner_count) {
        runner->reading = reading;
        runner->pairs.last = NULL;
    }
    struct ringtrace_matching matching = {.size = sizeof matching,
                                          .argument = reading,
                                          .step = take_any_step,
                                          .filter = &filter,
                                          .post = post,
                                          .release = rt_reading_release,
                                          .sample = take_sample,
                                          .stretch = reading->stretch,
                                          .share = reading->share,
                                          .pack = rt_crossing_pack,
                                          .unpack = rt_crossing_unpack,
                                          .hear = hear,
                                          .sparing = is_whole,
                                          .arguments = (void *const *)reading->by_index};
    if (is_whole)
        matching.step = !reading->is_plain || reading->replay->see_wait ? take_detailed_step
                        : reading->setting.skips_ideals                 ? take_bare_step
                                                                        : take_ideal_step;
    if (reading->is_plain) {
        matching.post = post_plainly;
        matching.release = release_plainly;
    }
    struct ringtrace_error error;
    reading->is_matching = true;
    enum ringtrace_status status = ringtrace_matches_read(trace->run, &matching, &error);
    reading->is_matching = false;
    return rt_trace_check(trace, status, &error);
}

void rt_runner_wait_at_end(struct rt_reading *reading, struct rt_runner *runner,
                           const struct ringtrace_call *latest)
{
    const struct ringtrace_step step = {runner->last, .selected = true, .latest = latest};
    bool is_unknown = false;
    runner->present.party.now.ns = runner->last.start_ns;
    if (claim(reading->replay, &step, false, &is_unknown))
        blame(reading, &step, runner, true, true, DETAILS);
    reading->replay->unknown_error += is_unknown;
    reading->replay->unknown_at_end += is_unknown;
}
