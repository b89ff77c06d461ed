/* Aligns a run's clocks, once. */
#include "reader/clocks/align.h"

#include <math.h>
#include <stdlib.h>

/* Lines are fitted in floating point, and times are rounded to nanoseconds. */
#define ROUNDING_NS 3

struct fit {
    const struct ringtrace_stretch *stretches; /* NULL for the whole run. */
    size_t stretch_count;
    struct rt_table hulls;
    struct rt_line *lines;
    bool fits_hulls; /* The lines do, with room for rounding. */
    double *errors;
    struct rt_clock_map *old_maps; /* As the run's. */
};

static double on_line(struct rt_line line, int64_t ns)
{
    return (double)ns + line.offset + line.drift * (double)ns;
}

static int64_t whole_ns(double ns)
{
    const double limit = (double)RT_CLOCK_LIMIT_NS / 4;
    return (int64_t)(RT_MAX(-limit, RT_MIN(ns, limit)) + (ns < 0 ? -0.5 : 0.5));
}

/* Returns by how much the run's start moves, by node 0's clock. */
static int64_t apply_lines(struct ringtrace_run *run, const struct rt_line *lines)
{
    int64_t origin = INT64_MAX;
    double least = INFINITY;
    double most = -INFINITY;
    RT_EACH (struct rt_process *, each, run->processes) {
        struct rt_line line = lines[(*each)->view.node];
        for (int at_end = 0; at_end < 2; at_end++) {
            int64_t ns = at_end ? (*each)->view.end_ns : (*each)->view.start_ns;
            least = RT_MIN(least, on_line(line, ns) - (double)ns);
            most = RT_MAX(most, on_line(line, ns) - (double)ns);
        }
    }
    RT_EACH (struct rt_clock_map, map, run->clocks) {
        struct rt_line line = lines[map->node];
        map->anchor_ns = whole_ns(on_line(line, map->anchor_ns));
        map->ns_per_tick += (int64_t)((double)map->ns_per_tick * line.drift);
        origin = RT_MIN(origin, map->anchor_ns);
    }
    RT_EACH (struct rt_clock_map, map, run->clocks)
        map->anchor_ns -= origin;
    run->aligned.view.moved_ns = whole_ns(most - least);
    rt_clocks_stamp(run);
    return origin;
}

static bool bound_lines(const struct ringtrace_run *run, struct fit *fit)
{
    double span[2] = {INFINITY, -INFINITY};
    RT_EACH (struct rt_process *, each, run->processes) {
        const struct ringtrace_process *process = &(*each)->view;
        span[0] = RT_MIN(span[0], on_line(fit->lines[process->node], process->ready_ns));
        span[1] = RT_MAX(span[1], on_line(fit->lines[process->node], process->finalizing_ns));
    }
    return rt_lines_bound(&fit->hulls, run->info.nodes, fit->lines, span, fit->errors);
}

static int64_t pushed_ns(const struct rt_buffer *pushes)
{
    return rt_clock_push(pushes, RT_CLOCK_LIMIT_NS) - RT_CLOCK_LIMIT_NS;
}

static void state_errors(struct ringtrace_run *run, const double *errors)
{
    struct rt_aligned *aligned = &run->aligned;
    int64_t largest[2] = {0, 0};
    bool known = !aligned->view.remaining;
    for (uint32_t node = 0; node < run->info.nodes; node++) {
        int64_t pushed = pushed_ns(&aligned->pushes[node]);
        aligned->view.pushed_ns = RT_MAX(aligned->view.pushed_ns, pushed);
        if (!isfinite(errors[node]) || aligned->view.remaining) {
            aligned->errors_ns[node] = RINGTRACE_UNKNOWN;
            known = false;
            continue;
        }
        int64_t ns = aligned->errors_ns[node] = whole_ns(errors[node] + (node ? 1 : 0)) + pushed;
        largest[1] = RT_MAX(largest[1], RT_MIN(largest[0], ns));
        largest[0] = RT_MAX(largest[0], ns);
    }
    aligned->view.error_ns = known ? largest[0] + largest[1] : RINGTRACE_UNKNOWN;
}

static bool move_clocks(struct ringtrace_run *run, const struct fit *fit, bool verify,
                        struct ringtrace_error *error)
{
    struct rt_aligned *aligned = &run->aligned;
    memcpy(fit->old_maps, run->clocks.data, run->clocks.size);
    int64_t origin = apply_lines(run, fit->lines);
    bool done = !verify || rt_pushes_find(run, fit->fits_hulls, aligned->pushes,
                                          &aligned->view.remaining, error);
    RT_EACH (struct rt_clock_map, map, run->clocks)
        if (aligned->pushes[map->node].size)
            map->pushes = &aligned->pushes[map->node];
    if (!done)
        memcpy(run->clocks.data, fit->old_maps, run->clocks.size);
    if (done && origin <= INT64_MAX - run->info.started_unix_ns)
        run->info.started_unix_ns += origin;
    rt_clocks_stamp(run);
    return done;
}

/* A timeline that nothing contradicts is left as it is. */
static bool fit_clocks(struct ringtrace_run *run, struct fit *fit, struct ringtrace_error *error)
{
    struct rt_evidence evidence = {.take = rt_hulls_take, .argument = &fit->hulls};
    struct rt_survey survey = {.hulls = &fit->hulls};
    for (size_t i = 0; run->info.level == RINGTRACE_LEVEL_TRACE && i < fit->stretch_count; i++) {
        evidence.stretch = fit->stretches ? &fit->stretches[i] : NULL;
        if (!(evidence.stretch ? rt_evidence_read(run, &evidence, error)
                               : rt_survey_read(run, &survey, error)))
            return false;
    }
    evidence.violations += survey.violations;
    evidence.partial |= survey.partial;
    /* The lines depend a little on the order, which must not on the number of shares. */
    rt_hulls_order(&fit->hulls);
    run->aligned.view = (struct ringtrace_alignment){.violations = evidence.violations};
    if ((evidence.violations && !rt_lines_fit(&fit->hulls, run->info.nodes, fit->lines)) ||
        !bound_lines(run, fit))
        return rt_fail_memory(error);
    fit->fits_hulls = rt_lines_slack(&fit->hulls, fit->lines) >= ROUNDING_NS;
    bool verify = !fit->fits_hulls || (evidence.partial && run->info.nodes > 2);
    if (evidence.violations && !move_clocks(run, fit, verify && !fit->stretches, error))
        return false;
    state_errors(run, fit->errors);
    return true;
}

static bool align(struct ringtrace_run *run, const struct ringtrace_stretch *stretches,
                  size_t count, struct ringtrace_error *error)
{
    struct rt_aligned *aligned = &run->aligned;
    uint32_t nodes = run->info.nodes;
    if (!aligned->pushes)
        aligned->pushes = calloc(nodes, sizeof *aligned->pushes);
    if (!aligned->errors_ns)
        aligned->errors_ns = calloc(nodes, sizeof *aligned->errors_ns);
    struct fit fit = {.stretches = stretches,
                      .stretch_count = count,
                      .hulls = RT_TABLE_OF(struct rt_hull),
                      .lines = calloc(nodes, sizeof *fit.lines),
                      .errors = calloc(nodes, sizeof *fit.errors),
                      .old_maps = malloc(run->clocks.size)};
    bool done = aligned->pushes && aligned->errors_ns && fit.lines && fit.errors && fit.old_maps
                    ? fit_clocks(run, &fit, error)
                    : rt_fail_memory(error);
    rt_hulls_close(&fit.hulls);
    free(fit.lines);
    free(fit.errors);
    free(fit.old_maps);
    return done;
}

enum ringtrace_status ringtrace_clocks_align(const struct ringtrace_run *run,
                                             const struct ringtrace_alignment **alignment,
                                             struct ringtrace_error *error)
{
    struct rt_aligned *aligned = &run->aligned.run->aligned;
    pthread_mutex_lock(&aligned->lock);
    bool done = aligned->done || run->info.nodes < 2 || align(aligned->run, NULL, 1, error);
    if (done && !aligned->done)
        aligned->done = true;
    pthread_mutex_unlock(&aligned->lock);
    if (alignment)
        *alignment = done ? &aligned->view : NULL;
    return done ? RINGTRACE_OK : error->status;
}

enum ringtrace_status ringtrace_clocks_estimate(const struct ringtrace_run *run,
                                                const struct ringtrace_stretch *stretches,
                                                size_t count, struct ringtrace_error *error)
{
    struct rt_aligned *aligned = &run->aligned.run->aligned;
    pthread_mutex_lock(&aligned->lock);
    bool done = aligned->done || aligned->estimated || run->info.nodes < 2 ||
                (aligned->estimated = align(aligned->run, stretches, count, error));
    pthread_mutex_unlock(&aligned->lock);
    return done ? RINGTRACE_OK : error->status;
}
