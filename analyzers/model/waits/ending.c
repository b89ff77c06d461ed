/* The end of a replay, which all shares work out together: the ranks of each world wait for its
 * last to enter MPI_Finalize. The path leads through the process that worked the longest, to the
 * one that ended last. */
#include "model/core/coverage.h"
#include "model/waits/crossing.h"

/* A share's process that may be the last of all. Its packed moment follows. */
struct candidate {
    int64_t world;
    bool is_to_end; /* Else it is the last to enter its last call. */
    struct ringtrace_process process;
    struct ringtrace_call last;
    size_t size;
};

struct world {
    int64_t key;
    struct candidate *latest;
    struct rt_runner *runner; /* This share's latest. */
};

struct ending {
    struct rt_reading *reading;
    struct rt_table *worlds;
    struct candidate *late; /* The latest of any world. */
    struct candidate *final;
};

static void note_open_call(const struct ringtrace_subject *call, int64_t from_ns, int64_t to_ns,
                           void *runner)
{
    ((struct rt_runner *)runner)->last =
        (struct ringtrace_call){call->process, from_ns, to_ns, .call = call->call};
}

static struct world *world_of(const struct ending *ending, const struct ringtrace_process *process)
{
    int64_t key = process->rank < 0 ? ending->reading->setting.last_world : rt_world_of(process);
    return rt_table_get(ending->worlds, &key);
}

/* Of equal ones, that with the lower index. */
static bool is_later(int64_t ns, const struct ringtrace_process *process, int64_t other_ns,
                     const struct ringtrace_process *other)
{
    return ns != other_ns ? ns > other_ns : process->index < other->index;
}

static bool enters_later(const struct ringtrace_call *call, const struct ringtrace_call *other)
{
    return is_later(call->start_ns, call->process, other->start_ns, other->process);
}

static bool ends_later(const struct ringtrace_process *process,
                       const struct ringtrace_process *other)
{
    return is_later(process->end_ns, process, other->end_ns, other);
}

static void propose(struct rt_reading *reading, struct candidate candidate,
                    const struct rt_runner *runner, struct rt_message *message)
{
    uint64_t packed[RINGTRACE_MOST_PACKED / sizeof(uint64_t)];
    candidate.process = *runner->last.process;
    candidate.last = runner->last;
    if (!candidate.is_to_end) {
        rt_reading_post(&candidate.last, reading);
        candidate.size = rt_crossing_pack(candidate.last.note, packed, reading);
        rt_reading_release(candidate.last.note, reading);
    }
    RT_CARRY(message, candidate);
    rt_message_put(message, packed, candidate.size);
}

static bool propose_all(const struct ending *ending, struct rt_message *message)
{
    struct rt_reading *reading = ending->reading;
    const struct rt_trace whole = rt_trace_whole(reading->trace);
    const struct rt_runner *final = NULL;
    RT_EACH_IN (struct rt_runner, runner, reading->runners, reading->runner_count) {
        const struct ringtrace_process *process = runner->present.party.process;
        if (!runner->last.process)
            runner->last = (struct ringtrace_call){process, process->finalizing_ns,
                                                   .end_ns = process->finalizing_ns};
        if (!rt_coverage_open_calls(&whole, process, note_open_call, runner))
            return false;
        struct world *world = world_of(ending, process);
        if (!world->runner || enters_later(&runner->last, &world->runner->last))
            world->runner = runner;
        final = !final || ends_later(process, final->last.process) ? runner : final;
    }
    RT_EACH_ENTRY (const struct world, world, ending->worlds)
        propose(reading, (struct candidate){.world = world->key}, world->runner, message);
    if (final)
        propose(reading, (struct candidate){.is_to_end = true}, final, message);
    return true;
}

static void choose(const void *bytes, size_t size, void *argument)
{
    struct ending *ending = argument;
    struct rt_message message = {NULL, size ? memcpy(rt_new(1, size), bytes, size) : NULL, size};
    while (message.size) {
        struct candidate *each = rt_message_get(&message, sizeof *each);
        rt_message_get(&message, each->size);
        each->last.process = &each->process;
        if (each->is_to_end) {
            if (!ending->final || ends_later(&each->process, &ending->final->process))
                ending->final = each;
            continue;
        }
        struct world *world = rt_table_get(ending->worlds, &each->world);
        if (!world->latest || enters_later(&each->last, &world->latest->last))
            world->latest = each;
        if (!ending->late || enters_later(&each->last, &ending->late->last))
            ending->late = each;
    }
}

static void unpack(struct rt_reading *reading, struct candidate *candidate)
{
    struct rt_message message = {NULL, (char *)candidate, SIZE_MAX};
    rt_message_get(&message, sizeof *candidate);
    rt_crossing_unpack(&candidate->last, message.bytes, reading);
}

/* In the share of the process that ends it. If that one had left MPI before the last entered,
 * nothing held it up. If it never did, it tells nothing. */
static void end_path(const struct ending *ending)
{
    struct rt_reading *reading = ending->reading;
    const struct candidate *late = ending->late;
    const struct candidate *final =
        ending->final->process.state == RINGTRACE_PROCESS_FINISHED ? ending->final : late;
    struct rt_runner *runner = reading->by_index[final->process.index];
    if (!runner)
        return;
    const struct ringtrace_call *last = &runner->last;
    uint32_t *chain = &reading->last_chain;
    bool is_held_up = last->call && last->end_ns > late->last.start_ns;
    *chain = is_held_up ? rt_moment_of(late->last.note)->chain : runner->present.chain;
    rt_path_hold(reading->path, *chain);
    if (is_held_up)
        rt_path_work(reading->path, chain, &late->process, late->last.start_ns);
    int64_t end_ns = reading->trace->info->duration_ns;
    rt_path_call(reading->path, chain, last,
                 last->end_ns == last->process->end_ns && last->call ? end_ns : last->end_ns);
    rt_path_prepare(reading->path, chain, last->process, end_ns);
    rt_path_work(reading->path, chain, last->process, end_ns);
}

static void hear(const void *bytes, size_t size, void *argument)
{
    struct rt_reading *reading = argument;
    RT_EACH_IN (const struct rt_word, word, (const struct rt_word *)bytes, size / sizeof *word)
        if (reading->by_index[word->delay.culprit])
            rt_crossing_hear(reading, word);
}

static bool gather(const struct rt_reading *reading, const void *bytes, size_t size,
                   void (*visit)(const void *bytes, size_t size, void *argument), void *argument)
{
    struct ringtrace_error error;
    return rt_trace_check(
        reading->trace,
        ringtrace_share_gather(reading->share, bytes, size, visit, argument, &error), &error);
}

bool rt_reading_end(struct rt_reading *reading)
{
    RT_SCOPE;
    struct ending ending = {reading, .worlds = RT_TABLE_NEW(struct world)};
    struct rt_message proposed;
    rt_message_begin(&proposed);
    bool done = propose_all(&ending, &proposed);
    rt_message_end(&proposed);
    rt_keep(proposed.bytes);
    if (!done || !gather(reading, proposed.bytes, proposed.size, choose, &ending))
        return false;
    RT_EACH_ENTRY (const struct world, world, ending.worlds)
        unpack(reading, world->latest);
    if (reading->path && ending.final)
        end_path(&ending);
    RT_EACH_IN (struct rt_runner, runner, reading->runners, reading->runner_count)
        if (reading->replay->wants & RT_REPLAY_FINALIZE && !reading->setting.has_gaps)
            rt_runner_wait_at_end(reading, runner,
                                  &world_of(&ending, runner->last.process)->latest->last);
    done = gather(reading, reading->words, reading->word_count * sizeof *reading->words, hear,
                  reading);
    RT_EACH_ENTRY (const struct world, world, ending.worlds)
        rt_reading_release(world->latest->last.note, reading);
    return done;
}
