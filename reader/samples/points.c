/* The single samples, which have a lane to themselves. */
#include "reader/decode/walk.h"
#include "reader/samples/store.h"

struct reading {
    const struct ringtrace_samples *samples;
    bool (*visit)(const struct ringtrace_point *point, void *argument);
    void *argument;
    enum ringtrace_series_kind kind; /* 0 for all. */
};

static bool is_wanted(const struct reading *reading, const struct rt_stored_series *series)
{
    return series && !series->hidden && (!reading->kind || series->view.kind == reading->kind);
}

static bool take_event(struct rt_walk *walk, const struct ringtrace_event *event, void *sampled)
{
    const struct reading *reading = walk->argument;
    const struct rt_stored_series *series =
        rt_samples_series_of(reading->samples, sampled, event->subject->item);
    if (!is_wanted(reading, series))
        return true;
    const struct ringtrace_point point = {&series->view, event->start_ns, event->end_ns,
                                          (double)event->value /
                                              (strcmp(series->view.unit, "bytes") == 0 ? 1 : 1000)};
    return rt_walk_heed(walk, reading->visit(&point, reading->argument));
}

static bool read_process(struct rt_walk *walk)
{
    const struct reading *reading = walk->argument;
    struct rt_sampled_process *sampled =
        RT_ITEMS(reading->samples->sampled, struct rt_sampled_process) + walk->worker->task;
    bool has_any = false;
    for (size_t i = 0; i < RT_COUNT(sampled->series, size_t); i++)
        has_any |= is_wanted(reading, rt_samples_series_of(reading->samples, sampled, i));
    return !has_any || rt_walk_events(walk, (struct rt_event_search){RT_SENSOR_READING, take_event,
                                                                     sampled, .by_lane = true});
}

enum ringtrace_status
ringtrace_points_read_kind(const struct ringtrace_samples *samples, enum ringtrace_series_kind kind,
                           bool (*visit)(const struct ringtrace_point *point, void *argument),
                           void *argument, struct ringtrace_error *error)
{
    struct reading reading = {samples, visit, argument, kind};
    bool done = rt_level_check(samples->run, "a series over time", error) &&
                rt_walk_run(samples->run, &samples->node_selection,
                            (struct rt_plan){NULL, read_process, .argument = &reading}, error);
    return done ? RINGTRACE_OK : error->status;
}

enum ringtrace_status ringtrace_points_read(const struct ringtrace_samples *samples,
                                            bool (*visit)(const struct ringtrace_point *point,
                                                          void *argument),
                                            void *argument, struct ringtrace_error *error)
{
    return ringtrace_points_read_kind(samples, 0, visit, argument, error);
}
