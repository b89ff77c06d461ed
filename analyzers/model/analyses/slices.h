/* A run cut by rank, region and time, in tables of bounded size, from which a viewer can sum any
 * selection. docs/analysis.md lists the parts. */
#ifndef RT_ANALYSES_SLICES_H
#define RT_ANALYSES_SLICES_H

#include "model/core/pass.h"

/* Set any of the members before it is tabulated. */
struct rt_slices_task {
    struct rt_task task;
    unsigned halvings;    /* Of every limit. */
    const int32_t *alone; /* Ranks that share a row with no other. */
    size_t alone_count;
    bool only_traffic; /* And of that, only the totals. */
    rt_sink *sink;     /* Takes the rows of the parts that can be long. */
    void *argument;
    /* These need not be read again, if the caller has them: by region, and by nothing. */
    const struct rt_times *times;
    const struct rt_profile *profile;
};

extern const struct rt_analysis rt_analysis_slices;

#endif
