#include "model/findings/verdict.h"

#include "base/text.h"
#include "model/core/sites.h"
#include "model/stacks/functions.h"

#define LEAST_SHARE 0.1
#define LEAST_NS 2e7
#define LEAST_SAMPLES 10

void rt_verdict_add(struct rt_verdict *verdict, struct rt_finding finding)
{
    const struct rt_trace *trace = verdict->evidence->trace;
    const char *run =
        trace->run_named
            ? rt_format(" --run %s", (char *)rt_keep(rt_text_shell_word(trace->info->id)))
            : "";
    int name = (int)strcspn(finding.command, " ");
    finding.command =
        rt_format("ringtrace %.*s %s%s%s", name, finding.command,
                  (char *)rt_keep(rt_text_shell_word(trace->path)), run, finding.command + name);
    if (!isnan(finding.saving_ns)) {
        finding.text =
            rt_format("%s %s %s of %s.", finding.text, finding.cure, rt_say_ns(finding.saving_ns),
                      rt_say_ns(verdict->evidence->span_ns));
        verdict->explained_ns += finding.saving_ns;
    }
    RT_PUSH(verdict->findings, verdict->count, finding);
}

bool rt_matters(const struct rt_verdict *verdict, double saving_ns)
{
    return saving_ns >= LEAST_NS && saving_ns >= LEAST_SHARE * verdict->evidence->span_ns;
}

bool rt_matters_as_sampled(const struct rt_verdict *verdict, double saving_ns)
{
    return rt_matters(verdict, saving_ns) && saving_ns >= LEAST_SAMPLES * RT_SAMPLE_PERIOD_NS;
}

bool rt_matters_as_symptom(const struct rt_verdict *verdict, double saving_ns)
{
    return rt_matters(verdict, saving_ns) && saving_ns > verdict->starved_ns;
}

double rt_most_gain(const struct rt_verdict *verdict, const struct rt_rank_facts *rank,
                    double own_ns)
{
    /* Of many ranks, some one always has too few samples by chance. */
    double noise_ns = RT_SIGNIFICANT * sqrt(RT_SAMPLE_PERIOD_NS * fmax(own_ns, 0));
    return verdict->evidence->span_ns - fmax(rank->work_ns - own_ns - noise_ns, 0);
}

const char *rt_say_ns(double time_ns)
{
    return rt_format("%s", rt_spell_duration((rt_sum)time_ns).text);
}

const char *rt_say_share(double share)
{
    return rt_format("%s", rt_spell_share(share).text);
}

/* With a line that the user may have written. */
static bool is_own(const struct ringtrace_stack *frame)
{
    const struct ringtrace_function *function = frame->function;
    return frame->line && !rt_function_is_runtime(function) &&
           !(function->module &&
             (strstr(function->module, "/lib/python") || *function->module == '<'));
}

static struct rt_code_place place_at(const struct ringtrace_stack *frame)
{
    const char *name = frame->function->name, *line = rt_keep(rt_stack_spell_line(frame));
    return (struct rt_code_place){name, frame->file, frame->line,
                                  line ? rt_format("%s (%s)", name, line) : name};
}

struct rt_code_place rt_place_of_frame(const struct ringtrace_stack *frame, const char *name)
{
    if (!frame)
        return (struct rt_code_place){name, .words = name};
    const struct ringtrace_stack *own = frame;
    while (own && !is_own(own))
        own = own->caller;
    /* To say that a whole library was called from `main` tells nothing. */
    bool is_call = frame->function->kind == RINGTRACE_FRAME_CALL;
    if (!own || (own->caller && rt_stack_is_prelude(own->caller) && !is_call))
        own = is_call && frame->caller ? rt_stack_blamed(frame->caller) : frame;
    struct rt_code_place place = place_at(own);
    if (own != frame)
        place.words = rt_format("%s, called from %s", frame->function->name, place.words);
    return place;
}

struct rt_code_place rt_place_of_function(const struct rt_verdict *verdict,
                                          const struct ringtrace_function *function, unsigned state)
{
    const struct rt_profile *profile = verdict->evidence->profile;
    if (!function)
        return (struct rt_code_place){0};
    const struct ringtrace_stack *frame = rt_profile_hottest_line(profile, function, state);
    rt_sum most_ns = 0;
    for (size_t i = 0; !(frame && frame->line) && i < profile->path_count; i++) {
        const struct rt_stack_time *path = &profile->paths[i];
        if (path->time.ns > most_ns && rt_stack_blamed(path->stack)->function == function) {
            most_ns = path->time.ns;
            frame = rt_stack_blamed(path->stack);
        }
    }
    return rt_place_of_frame(frame, function->name);
}

void rt_finding_place_habit(const struct rt_verdict *verdict, struct rt_finding *finding,
                            const struct rt_habit *habit)
{
    const struct ringtrace_process *process =
        ringtrace_run_process(verdict->evidence->trace->run, habit->worst.process);
    struct rt_sites *sites = rt_own(rt_sites_open(verdict->evidence->trace), rt_sites_close);
    const struct ringtrace_site *site = rt_sites_find(sites, process, habit->worst.site);
    const char *words = rt_format("%s", rt_call_label(habit->worst.call, RT_BUFFER));
    if (site && site->function)
        words = rt_format("%s, called from %s", words, site->function);
    if (site && site->line)
        words = rt_format("%s (%s)", words, site->label);
    finding->process = process;
    finding->place = site ? (struct rt_code_place){site->function, site->file, site->line, words}
                          : (struct rt_code_place){.words = words};
    finding->moment = rt_moment_seen(verdict, finding->process,
                                     (struct rt_activity_key){.call = habit->worst.call});
}

struct ringtrace_stretch rt_moment_seen(const struct rt_verdict *verdict,
                                        const struct ringtrace_process *process,
                                        struct rt_activity_key sought)
{
    const struct rt_causes *causes = verdict->evidence->causes;
    struct ringtrace_stretch longest = {0}, run = {0};
    size_t count = 0;
    const struct rt_sighting *seen = NULL;
    *verdict->evidence->failed |=
        causes && !rt_replay_sightings(&causes->replay, process, &seen, &count);
    for (size_t i = 0; i < count; i++) {
        const struct rt_activity_key *key =
            &rt_samples_activity(causes->replay.samples, seen[i].activity)->key;
        if (!(sought.function && key->function == sought.function) &&
            !(sought.call && key->call == sought.call) &&
            !(sought.state && key->state == sought.state))
            continue;
        int64_t from_ns = RT_LARGER(seen[i].ns - seen[i].weight_ns, process->ready_ns);
        if (!run.to_ns || from_ns > run.to_ns + RT_SAMPLE_PERIOD_NS / 2)
            run.from_ns = from_ns;
        run.to_ns = seen[i].ns;
        if (run.to_ns - run.from_ns > longest.to_ns - longest.from_ns)
            longest = run;
    }
    return longest;
}

const struct ringtrace_function *rt_best_function(const struct rt_table *scores)
{
    const struct rt_function_score *best = NULL;
    RT_EACH_ENTRY (const struct rt_function_score, score, scores)
        if (score->key->module && score->ns > 0 &&
            (!best || RT_ORDER(RT_COMPARE(score->ns, best->ns),
                               rt_function_compare(best->key, score->key)) > 0))
            best = score;
    return best ? best->key : NULL;
}
