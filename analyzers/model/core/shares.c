#include "model/core/shares.h"

#include "model/core/errands.h"

static rt_share_work *const works[] = {rt_replay_share,   rt_audit_share,    rt_sends_share,
                                       rt_steps_share,    rt_profile_share,  rt_slices_share,
                                       rt_messages_share, rt_stretches_share};

struct hand {
    struct rt_error_keeper keeper;
    struct rt_trace trace;
    const struct rt_sharing *sharing;
    struct ringtrace_share *share;
    struct rt_message *answer;
};

struct job {
    const struct rt_trace *trace;
    const struct rt_sharing *sharing;
    struct rt_message *answers; /* By share; one only, for a part. */
    bool is_part;
    _Atomic bool is_refused;
};

static bool work_guarded(void *argument)
{
    struct hand *hand = argument;
    rt_message_begin(hand->answer);
    bool done =
        hand->sharing->work(&hand->trace, hand->share, hand->sharing->question, hand->answer);
    rt_message_end(hand->answer);
    return done;
}

static bool work_on(struct ringtrace_share *share, void *argument, struct ringtrace_error *error)
{
    struct job *job = argument;
    struct hand hand = {rt_error_keeper_of(error), *job->trace, job->sharing, share,
                        .answer = &job->answers[job->is_part ? 0 : share->number]};
    hand.keeper.reporter.progress = share->number ? NULL : job->trace->reporter->progress;
    hand.trace.reporter = &hand.keeper.reporter;
    *error = (struct ringtrace_error){RINGTRACE_ERROR_STOPPED, "the work was stopped"};
    enum rt_guarded outcome = rt_guard(work_guarded, &hand);
    if (outcome == RT_GUARD_NO_MEMORY) {
        *error = (struct ringtrace_error){RINGTRACE_ERROR_SYSTEM, RT_NO_MEMORY};
        if (hand.answer->stream)
            fclose(hand.answer->stream);
    }
    if (outcome != RT_GUARD_FALSE || share->count == 1 ||
        error->status != RINGTRACE_ERROR_NOT_FOUND)
        return outcome == RT_GUARD_TRUE;
    job->is_refused = true;
    return true;
}

static bool run_here(const struct rt_trace *trace, const struct rt_sharing *sharing,
                     bool *is_refused)
{
    unsigned threads = trace->info->threads;
    struct job job = {trace, sharing, .answers = rt_allocate(threads, sizeof *job.answers)};
    struct ringtrace_error error;
    bool done =
        rt_trace_check(trace,
                       ringtrace_shares_run(trace->run, *is_refused ? 0 : sharing->most_threads,
                                            work_on, &job, &error),
                       &error);
    *is_refused = job.is_refused;
    RT_EACH_IN (struct rt_message, answer, job.answers, threads) {
        char *bytes = answer->bytes;
        done = done && (!bytes || *is_refused || sharing->visit(answer, sharing->argument));
        free(bytes);
    }
    free(job.answers);
    return done;
}

/* The readers' question is this, and then the work's. Their answer begins with whether they were
 * refused. */
struct heading {
    _Alignas(max_align_t) size_t work;
};

bool rt_errand_shares(const struct rt_trace *part, struct rt_message *question,
                      struct rt_message *answer)
{
    const struct heading *heading = rt_message_get(question, sizeof *heading);
    const struct rt_sharing sharing = {works[heading->work], .question = heading + 1};
    struct rt_message own = {0};
    struct job job = {part, &sharing, &own, .is_part = true};
    struct ringtrace_error error;
    bool done =
        rt_trace_check(part, ringtrace_shares_run(part->run, 1, work_on, &job, &error), &error);
    bool is_refused = job.is_refused;
    RT_CARRY(answer, is_refused);
    rt_message_put(answer, own.bytes, done ? own.size : 0);
    free(own.bytes);
    return done;
}

struct asking {
    const struct rt_sharing *sharing;
    bool is_refused;
};

static bool visit_reader(struct rt_message *answer, void *argument)
{
    struct asking *asking = argument;
    RT_CARRY(answer, asking->is_refused);
    return asking->is_refused || asking->sharing->visit(answer, asking->sharing->argument);
}

static bool ask_readers(const struct rt_trace *trace, struct asking *asking)
{
    const struct rt_sharing *sharing = asking->sharing;
    struct heading *heading = rt_allocate(1, sizeof *heading + sharing->size);
    while (works[heading->work] != sharing->work)
        heading->work++;
    if (sharing->size)
        memcpy(heading + 1, sharing->question, sharing->size);
    bool done = rt_errand_run(trace, RT_ERRAND_SHARES, heading, sizeof *heading + sharing->size,
                              visit_reader, asking);
    free(heading);
    return done;
}

bool rt_shares_run(const struct rt_trace *trace, struct rt_sharing sharing)
{
    struct asking asking = {&sharing, false};
    bool done = !sharing.has_pointers && rt_errand_can_run(trace)
                    ? ask_readers(trace, &asking)
                    : run_here(trace, &sharing, &asking.is_refused);
    return done && (!asking.is_refused || run_here(trace, &sharing, &asking.is_refused));
}

bool rt_shares_ask(const struct rt_trace *trace, bool is_ready, struct rt_message *question,
                   struct rt_sharing sharing)
{
    rt_message_end(question);
    sharing.question = question->bytes;
    sharing.size = question->size;
    bool done = is_ready && rt_shares_run(trace, sharing);
    free(question->bytes);
    return done;
}

void rt_carry_entries(struct rt_message *message, struct rt_table *table)
{
    struct rt_table copy = {table->key_size, table->entry_size, .count = table->count};
    RT_CARRY(message, copy);
    copy.entries = rt_message_carry(message, table->entries, copy.count * copy.entry_size);
    if (!message->stream)
        *table = copy;
}
