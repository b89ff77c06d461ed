#include "reader/run/clock.h"

#include "formats/definitions.h"
#include "reader/run/run.h"

#include <stdlib.h>

#define ONE_NS_PER_TICK (INT64_C(1) << RT_CLOCK_FRACTION_BITS)
#define MAX_NS_PER_TICK 10000

const struct rt_clock_map rt_no_clock;

struct node_clock {
    const struct rt_process *earliest;
    uint64_t span_ticks; /* The longest between two pairs of one process. */
    uint64_t span_ns;
    size_t map; /* Its place among the run's. */
};

static bool is_counter(const struct rt_process *process)
{
    uint64_t kind;
    return rt_process_number(process, RT_KEY_CLOCK, &kind) && kind == RT_CLOCK_COUNTER;
}

static struct node_clock *clock_of(struct node_clock *clocks, const struct rt_process *process)
{
    return &clocks[2 * (size_t)process->view.node + is_counter(process)];
}

static void observe(struct node_clock *clock, const struct rt_process *process)
{
    struct rt_clock_pair first = process->first_pair;
    struct rt_clock_pair last = process->last_pair;
    if (!clock->earliest || first.ticks < clock->earliest->first_pair.ticks)
        clock->earliest = process;
    if (last.ticks > first.ticks && last.monotonic_ns > first.monotonic_ns &&
        last.monotonic_ns - first.monotonic_ns > clock->span_ns) {
        clock->span_ticks = last.ticks - first.ticks;
        clock->span_ns = last.monotonic_ns - first.monotonic_ns;
    }
}

static int64_t started_unix_ns(const struct rt_process *process)
{
    uint64_t ns = 0;
    rt_process_number(process, RT_KEY_START_REALTIME, &ns);
    return (int64_t)RT_MIN(ns, (uint64_t)INT64_MAX);
}

static struct rt_clock_map map_of(const struct node_clock *clock, int64_t origin_unix_ns)
{
    struct rt_clock_map map = {
        .anchor_ticks = clock->earliest->first_pair.ticks,
        .anchor_ns =
            RT_MIN(started_unix_ns(clock->earliest) - origin_unix_ns, RT_CLOCK_LIMIT_NS / 2),
        .ns_per_tick = ONE_NS_PER_TICK,
        .node = clock->earliest->view.node,
    };
    if (!is_counter(clock->earliest))
        return map;
    map.rate_unknown = !clock->span_ticks || clock->span_ns / clock->span_ticks > MAX_NS_PER_TICK;
    if (!map.rate_unknown)
        map.ns_per_tick =
            (int64_t)((double)clock->span_ns / (double)clock->span_ticks * (double)ONE_NS_PER_TICK);
    return map;
}

bool rt_clocks_fit(struct ringtrace_run *run)
{
    size_t count = 2 * (size_t)run->info.nodes;
    struct node_clock *clocks = calloc(count, sizeof *clocks);
    if (!clocks)
        return false;
    RT_EACH (struct rt_process *, process, run->processes)
        observe(clock_of(clocks, *process), *process);
    int64_t origin = INT64_MAX;
    for (size_t i = 0; i < count; i++)
        if (clocks[i].earliest)
            origin = RT_MIN(origin, started_unix_ns(clocks[i].earliest));
    bool done = true;
    run->clocks.size = 0;
    for (size_t i = 0; done && i < count; i++) {
        if (!clocks[i].earliest)
            continue;
        const struct rt_clock_map map = map_of(&clocks[i], origin);
        clocks[i].map = RT_COUNT(run->clocks, map);
        done = RT_PUSH(run->clocks, map);
    }
    RT_EACH (struct rt_process *, process, run->processes)
        if (done)
            (*process)->clock =
                &RT_ITEMS(run->clocks, struct rt_clock_map)[clock_of(clocks, *process)->map];
    run->info.started_unix_ns = origin;
    free(clocks);
    return done;
}

static void set_times(struct rt_process *process)
{
    struct ringtrace_process *view = &process->view;
    const struct rt_clock_map *clock = process->clock;
    uint64_t ready = process->first_pair.ticks;
    uint64_t finalizing = 0;
    rt_process_number(process, RT_KEY_READY_TICKS, &ready);
    bool finalizes = rt_process_number(process, RT_KEY_FINALIZING_TICKS, &finalizing);
    process->last_ticks = RT_MAX(process->last_ticks, RT_MAX(ready, finalizing));
    view->start_ns = rt_clock_time(clock, process->first_pair.ticks);
    view->ready_ns = rt_clock_time(clock, ready);
    view->end_ns = rt_clock_time(clock, process->last_ticks);
    view->finalizing_ns = finalizes ? rt_clock_time(clock, finalizing) : view->end_ns;
    view->stall_ns = rt_clock_duration(clock, process->stall_ticks);
}

void rt_clocks_stamp(struct ringtrace_run *run)
{
    run->info.duration_ns = 0;
    RT_EACH (struct rt_process *, process, run->processes) {
        set_times(*process);
        run->info.duration_ns = RT_MAX(run->info.duration_ns, (*process)->view.end_ns);
    }
}

void rt_clocks_close(struct ringtrace_run *run)
{
    struct rt_aligned *aligned = &run->aligned;
    for (uint32_t node = 0; aligned->pushes && node < run->info.nodes; node++)
        free(aligned->pushes[node].data);
    free(aligned->pushes);
    free(aligned->errors_ns);
    free(run->clocks.data);
}

size_t rt_clock_pushes_until(const struct rt_buffer *pushes, int64_t ns)
{
    const struct rt_clock_push *items = RT_ITEMS(*pushes, struct rt_clock_push);
    return RT_BISECT(i, RT_COUNT(*pushes, *items), items[i].from_ns > ns);
}

int64_t rt_clock_push(const struct rt_buffer *pushes, int64_t ns)
{
    size_t count = rt_clock_pushes_until(pushes, ns);
    return count ? ns + RT_ITEMS(*pushes, struct rt_clock_push)[count - 1].by_ns : ns;
}

int64_t ringtrace_clocks_error(const struct ringtrace_run *run, uint32_t node, uint32_t other)
{
    const int64_t *errors_ns = run->aligned.errors_ns;
    if (node == other)
        return 0;
    if (!(run->aligned.done || run->aligned.estimated) || RT_MAX(node, other) >= run->info.nodes ||
        errors_ns[node] == RINGTRACE_UNKNOWN || errors_ns[other] == RINGTRACE_UNKNOWN)
        return RINGTRACE_UNKNOWN;
    return errors_ns[node] + errors_ns[other];
}
