#include "series.h"

#include "core/producer.h"
#include "core/recorder.h"
#include "formats/samples.h"
#include "sensors/files.h"

#include <string.h>

static _Atomic bool stopped;

void rt_series_define(struct rt_series *series, const char *problem)
{
    static uint32_t count;
    if (!series->number) {
        series->number = ++count;
        series->plotted_ticks = rt_clock_ticks();
    }
    const char *const words[] = {series->device, series->metric, series->unit, series->source,
                                 problem};
    char text[5 * RT_REASON_SIZE];
    size_t size = 0;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        rt_sensor_print(text + size, RT_REASON_SIZE, "%s", words[i]);
        size += strlen(text + size) + 1;
    }
    rt_define((enum rt_definition_kind)RT_DEFINE_SERIES, series->number,
              (struct rt_bytes){&series->flags, sizeof series->flags},
              (struct rt_bytes){text, size});
}

/* A sample must never be tallied or dropped, where it would count among the program's events. */
static struct rt_producer *producer_with_room(void)
{
    const struct rt_ring *ring = rt_recorder_ring();
    if (!ring || stopped || rt_recorder_number(RT_SET_level) != RT_LEVEL_TRACE ||
        rt_recorder_number(RT_SET_when_full) == RT_FULL_OVERWRITE || ring->gap_causes)
        return NULL;
    /* The first lane is left to the main thread, and the last few to any of the program's. */
    if (!rt_this_producer && (!ring->lanes_used || ring->lanes_used + 4 > ring->lane_count))
        return NULL;
    struct rt_producer *producer = rt_producer_attach(true);
    if (!producer || producer->shared)
        return NULL;
    /* Slots come back only in whole segments. */
    uint64_t taken = producer->head - (producer->lane->tail & ~producer->segment_mask);
    return taken + RT_FOLDS < producer->mask ? producer : NULL;
}

void rt_series_plot(struct rt_series *series, double value)
{
    double scale = strcmp(series->unit, "bytes") == 0 ? 1 : 1000;
    struct rt_record record = {.sig = {.kind = RT_KIND_SAMPLE,
                                       .flags = RT_HAS_VALUE,
                                       .comm = series->number,
                                       .peer = RINGTRACE_NONE,
                                       .tag = RINGTRACE_NONE},
                               .start_ticks = series->plotted_ticks,
                               .end_ticks = rt_clock_ticks()};
    series->plotted_ticks = record.end_ticks;
    struct rt_producer *producer = value >= 0 && value < 1e15 ? producer_with_room() : NULL;
    if (producer) {
        record.value = (uint64_t)(value * scale + 0.5);
        rt_producer_append(producer, &record);
    }
}

void rt_series_stop_plotting(void)
{
    stopped = true;
}
