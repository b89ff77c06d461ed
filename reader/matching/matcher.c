/* Opens one share's matching, introduces its processes to the other shares, and closes it. */
#include "reader/matching/matcher.h"

#include "reader/decode/portions.h"

#include <stdlib.h>

struct crossing_process {
    struct ringtrace_process view;
    int64_t gap_ns;
};

struct crossing_closed {
    uint32_t process;
    bool finished;
};

static void introduce(struct rt_matcher *matcher, const struct ringtrace_process *process,
                      int64_t gap_ns, uint32_t share)
{
    struct rt_partner *partner = &matcher->partners[process->index];
    *partner = (struct rt_partner){.process = process,
                                   .gap_ns = gap_ns,
                                   .closes_ns = RT_MIN(gap_ns, process->end_ns + 1),
                                   .share = share};
    if (process->rank >= 0)
        matcher->by_rank[process->rank] = partner;
}

void rt_hear_process(struct rt_matcher *matcher, uint32_t from, const void *record)
{
    const struct crossing_process *got = record;
    uint32_t index = got->view.index;
    if (matcher->stand_ins) {
        matcher->stand_ins[index] = got->view;
        matcher->stand_ins[index].host = "";
    }
    introduce(matcher,
              matcher->stand_ins ? &matcher->stand_ins[index]
                                 : ringtrace_run_process(matcher->run, index),
              got->gap_ns, from);
}

static void close_partner(struct rt_matcher *matcher, struct rt_partner *partner, bool finished)
{
    partner->closed = true;
    partner->finished = finished;
    if (finished)
        rt_messages_age(matcher, partner, INT64_MAX);
}

void rt_hear_closed(struct rt_matcher *matcher, uint32_t from, const void *record)
{
    (void)from;
    const struct crossing_closed *got = record;
    close_partner(matcher, &matcher->partners[got->process], got->finished);
}

void rt_endpoint_close(struct rt_matcher *matcher, struct rt_endpoint *endpoint, bool finished)
{
    const struct crossing_closed record = {endpoint->process->view.index, finished};
    if (finished) {
        for (uint32_t i = 0; endpoint->steps && i < endpoint->process->view.threads; i++)
            rt_step_close(matcher, endpoint, &endpoint->steps[i], endpoint->latest_ns);
        rt_collectives_leave(matcher, endpoint);
        rt_timeline_close(endpoint->timeline);
        endpoint->timeline = NULL;
    }
    endpoint->closed = true;
    endpoint->is_simple = endpoint->is_usual = false;
    close_partner(matcher, endpoint->partner, finished);
    rt_cross_to_others(matcher, RT_CROSSING_CLOSED, &record, sizeof record);
}

static bool open_endpoint(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    const struct ringtrace_process *view = &endpoint->process->view;
    const struct ringtrace_stretch *stretch = matcher->visitor.stretch;
    endpoint->selection = (struct rt_selection){
        .processes = {.data = (uint8_t *)&endpoint->process, .size = sizeof(struct rt_process *)},
        .from_ns = stretch ? stretch->from_ns : INT64_MIN,
        .to_ns = stretch ? stretch->to_ns : INT64_MAX};
    /* The stretch is one of those that a thinned run has kept. */
    endpoint->gap_ns = stretch && rt_process_is_thinned(endpoint->process)
                           ? INT64_MAX
                           : ringtrace_process_gap(view, NULL);
    endpoint->resumptions = rt_resumptions_of(matcher->resumptions, view->index);
    endpoint->latest_ns = INT64_MIN;
    endpoint->rank = view->rank;
    endpoint->argument = matcher->visitor.arguments ? matcher->visitor.arguments[view->index]
                                                    : matcher->visitor.argument;
    endpoint->partner = &matcher->partners[view->index];
    introduce(matcher, view, endpoint->gap_ns, matcher->share->view.number);
    endpoint->partner->endpoint = endpoint;
    rt_cross_to_others(matcher, RT_CROSSING_PROCESS,
                       &(struct crossing_process){*view, endpoint->gap_ns},
                       sizeof(struct crossing_process));
    endpoint->timeline =
        rt_timeline_open(&endpoint->selection, &matcher->decoding,
                         RT_TIMELINE_BUDGET / RT_COUNT(matcher->run->processes, void *));
    if (!endpoint->timeline ||
        (matcher->visitor.step &&
         !(endpoint->steps = calloc(view->threads + 1, sizeof *endpoint->steps))))
        return rt_matcher_fail_memory(matcher);
    if (!rt_outcomes_scan(matcher, endpoint))
        return false;
    endpoint->is_simple =
        !endpoint->has_outcomes && !endpoint->threaded && !endpoint->resumptions.count && !stretch;
    return rt_timeline_next(endpoint->timeline, &endpoint->event, matcher->error);
}

/* The first share's progress stands for all. */
static void begin_task(struct rt_matcher *matcher, const char *task, uint64_t total)
{
    rt_progress_close(&matcher->progress);
    rt_progress_open(&matcher->progress, matcher->run->listener,
                     matcher->share->view.number ? NULL : task, total);
}

static bool open_endpoints(struct rt_matcher *matcher)
{
    uint64_t events = 0;
    begin_task(matcher, "Preparing to match", matcher->endpoint_count);
    for (uint32_t i = 0; i < matcher->endpoint_count; i++) {
        const struct rt_process *process = matcher->endpoints[i].process =
            rt_process_of(ringtrace_run_process(matcher->run, matcher->share->view.first + i));
        if (!open_endpoint(matcher, &matcher->endpoints[i]))
            return false;
        events += process->kept_events - process->tallied_events;
        rt_progress_add(&matcher->progress, 1);
    }
    begin_task(matcher, matcher->manner.task, events);
    for (uint32_t i = 0; i < matcher->endpoint_count; i++)
        if (!rt_windows_open(matcher, &matcher->endpoints[i]))
            return false;
    RT_EACH (const struct rt_process *, process, matcher->selection->processes)
        if (matcher->partners[(*process)->view.index].endpoint)
            matcher->partners[(*process)->view.index].endpoint->selected = true;
    return true;
}

static bool open_matcher(struct rt_matcher *matcher)
{
    const struct ringtrace_run_info *info = &matcher->run->info;
    const struct ringtrace_matching *visitor = &matcher->visitor;
    const struct rt_selection *selection = matcher->selection;
    rt_decoding_open(&matcher->decoding, matcher->run);
    rt_outcomes_open(matcher);
    rt_requests_open(matcher);
    rt_ambiguity_open(matcher);
    rt_messages_open(matcher);
    rt_gatherings_open(matcher);
    matcher->delivers =
        !visitor->step || visitor->message || visitor->collective || visitor->stretch;
    matcher->narrowed =
        selection->by_number || selection->scope || selection->phase || selection->windowed;
    size_t count = matcher->share->view.end - matcher->share->view.first;
    bool has_strangers = matcher->run->partial;
    matcher->endpoints = calloc(count + 1, sizeof *matcher->endpoints);
    matcher->partners = calloc(info->processes + 1, sizeof *matcher->partners);
    matcher->by_rank = (struct rt_partner **)calloc(info->ranks + 1, sizeof(void *));
    matcher->stand_ins = has_strangers ? calloc(info->processes, sizeof *matcher->stand_ins) : NULL;
    if (!matcher->endpoints || !matcher->partners || !matcher->by_rank ||
        (has_strangers && !matcher->stand_ins))
        return rt_matcher_fail_memory(matcher);
    matcher->endpoint_count = (uint32_t)count;
    if ((!visitor->stretch &&
         !rt_resumptions_find(matcher->run, &matcher->resumptions, matcher->error)) ||
        !rt_crossing_open(matcher) || !open_endpoints(matcher) || !rt_collectives_open(matcher))
        return false;
    struct rt_accord accord = {.any = matcher->epochs || matcher->manner.by_time ||
                                      (visitor->step && visitor->stretch)};
    if (!rt_trade(matcher, &accord))
        return false;
    matcher->in_order = accord.any;
    return rt_matcher_is_alone(matcher) || !(matcher->in_order || visitor->stretch) ||
           RT_FAIL(matcher->error, RINGTRACE_ERROR_NOT_FOUND,
                   "this matching needs all processes in one share");
}

/* Hands on what never ended, or never got all its members. */
static bool end_matcher(struct rt_matcher *matcher)
{
    rt_requests_end(matcher);
    rt_collectives_end(matcher);
    return rt_trade(matcher, &(struct rt_accord){0});
}

static void close_matcher(struct rt_matcher *matcher)
{
    rt_gatherings_close(matcher);
    rt_messages_close(matcher);
    rt_collectives_close(matcher);
    for (uint32_t i = 0; i < matcher->endpoint_count; i++) {
        struct rt_endpoint *endpoint = &matcher->endpoints[i];
        for (uint32_t k = 0; endpoint->steps && k < endpoint->process->view.threads; k++)
            free(endpoint->steps[k].aside.data);
        rt_windows_close(matcher, endpoint);
        rt_timeline_close(endpoint->timeline);
        free(endpoint->steps);
        free(endpoint->requests);
        free(endpoint->script.data);
    }
    for (uint32_t i = 0; matcher->partners && i < matcher->run->info.processes; i++)
        free(matcher->partners[i].recent.data);
    rt_crossing_close(matcher);
    rt_table_close(&matcher->requests);
    rt_table_close(&matcher->outcomes);
    rt_table_close(&matcher->ambiguities);
    rt_table_close(&matcher->partitioned);
    rt_decoding_close(&matcher->decoding);
    free(matcher->endpoints);
    free(matcher->partners);
    free(matcher->stand_ins);
    free(matcher->turns);
    free((void *)matcher->by_rank);
    rt_progress_close(&matcher->progress);
}

bool rt_matches_read(const struct ringtrace_run *run, const struct ringtrace_matching *matching,
                     const struct rt_selection *selection, struct rt_manner manner,
                     struct ringtrace_error *error)
{
    struct rt_share whole = {{0, 1, 0, RT_COUNT(run->processes, void *)}, .run = run};
    struct rt_matcher matcher = {.run = run,
                                 .visitor = *matching,
                                 .manner = manner,
                                 .selection = selection,
                                 .error = error,
                                 .share =
                                     matching->share ? (struct rt_share *)matching->share : &whole};
    matcher.share->matcher = &matcher;
    matcher.failed =
        !open_matcher(&matcher) ||
        !(matching->step && !matcher.in_order ? rt_rounds_run(&matcher) : rt_turns_run(&matcher)) ||
        !end_matcher(&matcher);
    close_matcher(&matcher);
    matcher.share->matcher = NULL;
    return !matcher.failed;
}
