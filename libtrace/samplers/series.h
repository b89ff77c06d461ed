/* Describes series in the trace, and records their single samples. For the sampler thread only. */
#ifndef RT_SAMPLERS_SERIES_H
#define RT_SAMPLERS_SERIES_H

#include <stdbool.h>
#include <stdint.h>

struct rt_series {
    uint32_t number;
    uint32_t flags; /* enum rt_series_flag */
    const char *device;
    const char *metric;
    const char *unit;
    const char *source;
    uint64_t plotted_ticks; /* Where its next point starts. */
};

/* Numbers the series, the first time. `problem` may be empty. */
void rt_series_define(struct rt_series *series, const char *problem);

/* Records a point that ends now, if events are being kept and that takes no waiting. */
void rt_series_plot(struct rt_series *series, double value);

/* From any thread: no later point is recorded. */
void rt_series_stop_plotting(void);

#endif
