/* Reads the whole run's evidence in shares, and adds up what they found. */
#include "reader/clocks/align.h"
#include "reader/decode/walk.h"

/* A share's answer is this, and then its hulls' points. */
struct heading {
    uint64_t violations;
    bool partial;
    bool contradicted;
    bool refused;
};

struct corner {
    uint32_t nodes[2];
    struct rt_point point;
};

struct question {
    bool only_checks;
    bool skips_messages;
};

struct surveying {
    const struct ringtrace_run *run;
    struct question question;
    struct rt_buffer *answers; /* By share; one only, for a part. */
};

static bool note_contradiction(struct rt_precedence precedence, void *contradicted)
{
    *(bool *)contradicted |= precedence.ns[1] < precedence.ns[0];
    return true;
}

static bool survey_share(struct ringtrace_share *share, void *argument,
                         struct ringtrace_error *error)
{
    const struct surveying *surveying = argument;
    struct rt_buffer *answer = &surveying->answers[surveying->run->partial ? 0 : share->number];
    struct rt_table hulls = RT_TABLE_OF(struct rt_hull);
    struct heading heading = {0};
    struct rt_evidence evidence = {rt_hulls_take, &hulls, .share = share};
    if (surveying->question.only_checks)
        evidence = (struct rt_evidence){note_contradiction, &heading.contradicted, .checks = true,
                                        .share = share};
    evidence.skips_messages = surveying->question.skips_messages;
    bool done = rt_evidence_read(surveying->run, &evidence, error) ||
                (heading.refused = share->count > 1 && error->status == RINGTRACE_ERROR_NOT_FOUND);
    heading.violations = evidence.violations;
    heading.partial = evidence.partial;
    bool stored = RT_PUSH(*answer, heading);
    RT_EACH_ENTRY (const struct rt_hull, hull, hulls) {
        RT_EACH (const struct rt_point, point, hull->points) {
            const struct corner corner = {{hull->key.from, hull->key.to}, *point};
            stored = stored && RT_PUSH(*answer, corner);
        }
    }
    rt_hulls_close(&hulls);
    return done && (stored || rt_fail_memory(error));
}

bool rt_clocks_serve(struct ringtrace_run *part, const void *question, size_t size,
                     struct rt_buffer *answer, struct ringtrace_error *error)
{
    (void)size;
    struct surveying surveying = {part, *(const struct question *)question, answer};
    return ringtrace_shares_run(part, 1, survey_share, &surveying, error) == RINGTRACE_OK;
}

/* False without memory. */
static bool add_answer(void *answer, size_t size, void *argument)
{
    struct rt_survey *survey = argument;
    const struct heading *heading = answer;
    survey->violations += heading->violations;
    survey->partial |= heading->partial;
    survey->contradicted |= heading->contradicted;
    survey->refused |= heading->refused;
    const struct corner *corners = (const void *)(heading + 1);
    for (size_t i = 0; i < (size - sizeof *heading) / sizeof *corners; i++)
        if (!rt_hulls_add(survey->hulls, corners[i].nodes, corners[i].point))
            return false;
    return true;
}

static bool survey_here(const struct ringtrace_run *run, uint32_t most, struct rt_survey *survey,
                        struct ringtrace_error *error)
{
    struct surveying surveying = {run,
                                  {!survey->hulls, survey->skips_messages},
                                  calloc(run->info.threads, sizeof *surveying.answers)};
    if (!surveying.answers)
        return rt_fail_memory(error);
    bool done = rt_events_require(run, "matching messages", error) &&
                ringtrace_shares_run(run, most, survey_share, &surveying, error) == RINGTRACE_OK;
    for (unsigned i = 0; i < run->info.threads; i++) {
        const struct rt_buffer *answer = &surveying.answers[i];
        done = done && (!answer->size || add_answer(answer->data, answer->size, survey) ||
                        rt_fail_memory(error));
        free(answer->data);
    }
    free(surveying.answers);
    return done;
}

bool rt_survey_read(const struct ringtrace_run *run, struct rt_survey *survey,
                    struct ringtrace_error *error)
{
    const struct question question = {!survey->hulls, survey->skips_messages};
    bool done = run->remote && run->remote->survey(run->remote, &question, sizeof question,
                                                   add_answer, survey, error);
    if (!done && (!run->remote || error->status == RINGTRACE_ERROR_NOT_FOUND))
        done = survey_here(run, UINT32_MAX, survey, error);
    return done && (!survey->refused || survey_here(run, 0, survey, error));
}
