#include "model/core/stretches.h"

#include "model/core/coverage.h"
#include "model/core/errands.h"
#include "model/core/shares.h"

#include <stdlib.h>

static bool add_stretch(struct ringtrace_stretch stretch, void *argument)
{
    struct rt_stretches *stretches = argument;
    RT_APPEND(stretches->list, stretches->count, stretch);
    return true;
}

static bool read_here(const struct rt_trace *trace, struct rt_stretches *stretches)
{
    struct ringtrace_error error;
    *stretches = (struct rt_stretches){0};
    return rt_trace_check(
        trace,
        ringtrace_stretches_read(trace->run, &stretches->thinned, add_stretch, stretches, &error),
        &error);
}

const struct ringtrace_stretch *rt_stretches_find(const struct rt_stretches *stretches, int64_t ns)
{
    for (size_t low = 0, high = stretches->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (ns < stretches->list[middle].from_ns)
            high = middle;
        else if (ns >= stretches->list[middle].to_ns)
            low = middle + 1;
        else
            return &stretches->list[middle];
    }
    return NULL;
}

static struct ringtrace_stretch common(struct ringtrace_stretch a, struct ringtrace_stretch b)
{
    int64_t from_ns = RT_LARGER(a.from_ns, b.from_ns), to_ns = RT_SMALLER(a.to_ns, b.to_ns);
    return (struct ringtrace_stretch){from_ns, RT_LARGER(from_ns, to_ns)};
}

/* A part that is not thinned has one stretch, up to its first gap. */
bool rt_stretches_share(const struct rt_trace *trace, struct ringtrace_share *share,
                        const void *question, struct rt_message *answer)
{
    (void)share, (void)question;
    struct rt_stretches own;
    bool done = read_here(trace, &own);
    struct ringtrace_stretch whole = {0, trace->info->duration_ns};
    RT_EACH_OF (process, ringtrace_run_process, trace->run) {
        struct rt_coverage coverage = rt_coverage_of(trace, process);
        whole.to_ns =
            RT_SMALLER(whole.to_ns, coverage.has_gap ? coverage.whole_until_ns : INT64_MAX);
    }
    if (!own.thinned)
        add_stretch(whole, &own);
    RT_CARRY(answer, own.thinned);
    RT_CARRY_ARRAY(answer, own.list, own.count);
    free(own.list);
    return done;
}

static bool keep_common(struct rt_message *answer, void *argument)
{
    struct rt_stretches *all = argument, before = *all, theirs = {0};
    RT_CARRY(answer, theirs.thinned);
    RT_CARRY_ARRAY(answer, theirs.list, theirs.count);
    *all = (struct rt_stretches){.thinned = before.thinned || theirs.thinned};
    for (size_t i = 0, k = 0; i < before.count && k < theirs.count;) {
        struct ringtrace_stretch both = common(before.list[i], theirs.list[k]);
        if (both.to_ns > both.from_ns)
            add_stretch(both, all);
        ++*(before.list[i].to_ns < theirs.list[k].to_ns ? &i : &k);
    }
    free(before.list);
    return true;
}

bool rt_stretches_read(const struct rt_trace *trace, struct rt_stretches *stretches)
{
    if (trace->info->level != RINGTRACE_LEVEL_TRACE || !trace->info->tallied_events ||
        !rt_errand_can_run(trace))
        return read_here(trace, stretches);
    *stretches = (struct rt_stretches){0};
    add_stretch((struct ringtrace_stretch){0, INT64_MAX}, stretches);
    bool done = rt_shares_run(trace, (struct rt_sharing){rt_stretches_share, .visit = keep_common,
                                                         .argument = stretches});
    if (!done || !stretches->thinned) {
        free(stretches->list);
        *stretches = (struct rt_stretches){0};
    }
    return done;
}

static int64_t length_of(struct ringtrace_stretch stretch)
{
    return stretch.to_ns - stretch.from_ns;
}

/* The start of a run is kept whole, and must not outweigh the rest for that. */
void rt_stretches_spread(struct rt_stretches *stretches, struct ringtrace_stretch range,
                         size_t most, double share)
{
    struct ringtrace_stretch *pieces = rt_allocate(most, sizeof *pieces);
    int64_t part_ns = length_of(range) / (int64_t)most, all_ns = 0, later_ns = 0;
    size_t count = 0, later = 0;
    for (size_t i = 0; i < most; i++) {
        int64_t from_ns = range.from_ns + part_ns * (int64_t)i;
        struct ringtrace_stretch longest = {0};
        RT_EACH_IN (const struct ringtrace_stretch, each, stretches->list, stretches->count) {
            struct ringtrace_stretch piece =
                common(*each, (struct ringtrace_stretch){from_ns, from_ns + part_ns});
            all_ns += length_of(piece);
            longest = length_of(piece) > length_of(longest) ? piece : longest;
        }
        if (length_of(longest))
            pieces[count++] = longest;
        if (length_of(longest) && longest.from_ns >= stretches->list->to_ns) {
            later_ns += length_of(longest);
            later++;
        }
    }
    int64_t length_ns = (int64_t)(share * (double)all_ns / (double)RT_LARGER(count, 1));
    length_ns = later ? RT_SMALLER(length_ns, 2 * later_ns / (int64_t)later) : length_ns;
    for (size_t i = 0; i < count; i++) {
        int64_t spare_ns = RT_LARGER(length_of(pieces[i]) - length_ns, 0) / 2;
        pieces[i].from_ns += spare_ns;
        pieces[i].to_ns -= spare_ns;
    }
    free(stretches->list);
    stretches->list = pieces;
    stretches->count = count;
}

static struct ringtrace_stretch window_of(const struct rt_trace *trace)
{
    return common((struct ringtrace_stretch){trace->filter.from_ns, trace->filter.to_ns},
                  (struct ringtrace_stretch){0, trace->info->duration_ns});
}

int64_t rt_stretches_time(const struct rt_trace *trace, const struct rt_stretches *stretches)
{
    int64_t time_ns = 0;
    RT_EACH_IN (const struct ringtrace_stretch, each, stretches->list, stretches->count)
        time_ns += length_of(common(*each, window_of(trace)));
    return time_ns;
}

const char *rt_stretches_spell(const struct rt_trace *trace, const struct rt_stretches *stretches)
{
    size_t count = 0;
    RT_EACH_IN (const struct ringtrace_stretch, each, stretches->list, stretches->count)
        count += length_of(common(*each, window_of(trace))) > 0;
    int64_t time_ns = rt_stretches_time(trace, stretches);
    return rt_format(
        "%s stretch%s of %s%s, %s of %s", rt_spell_count(count).text, count == 1 ? "" : "es",
        rt_spell_duration(time_ns).text, count == 1 ? "" : " in all",
        rt_spell_share((double)time_ns / (double)RT_LARGER(length_of(window_of(trace)), 1)).text,
        trace->filter.windowed ? "the window" : "the run");
}

bool rt_slices_read(const struct rt_trace *trace,
                    bool (*visit)(const struct ringtrace_total *total,
                                  const struct ringtrace_slice *slice, void *argument),
                    void *argument)
{
    struct ringtrace_error error;
    return rt_trace_check(
        trace, ringtrace_slices_read(trace->run, &trace->filter, visit, argument, &error), &error);
}

bool rt_trace_widen_window(struct rt_trace *trace)
{
    const struct ringtrace_filter asked = trace->filter;
    struct ringtrace_filter widened = asked;
    struct ringtrace_error error;
    widened.region = widened.phase = NULL;
    if (!rt_trace_check(trace, ringtrace_window_widen(trace->run, &widened, &error), &error))
        return false;
    trace->filter.from_ns = widened.from_ns;
    trace->filter.to_ns = widened.to_ns;
    if (widened.from_ns != asked.from_ns || widened.to_ns != asked.to_ns)
        rt_trace_warn(trace,
                      "the window was widened to %.9g s to %.9g s, since only the totals of whole "
                      "slices were kept at its edges",
                      (double)window_of(trace).from_ns / 1e9, (double)window_of(trace).to_ns / 1e9);
    return true;
}
