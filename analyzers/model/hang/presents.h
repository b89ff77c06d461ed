/* Reads where each process stands, on the threads or the readers that hold them. */
#ifndef RT_HANG_PRESENTS_H
#define RT_HANG_PRESENTS_H

#include "model/core/sites.h"

#include <ringtrace/live.h>

/* The arrays are by the process's index. */
struct rt_presents {
    const struct ringtrace_present **list;
    /* To look a site up takes the process's list of libraries. So for the one call that it is most
     * likely to be asked about, each names the first process that is at the same place. */
    struct rt_same_site {
        uint64_t own; /* 0 for none. */
        uint64_t site;
        uint32_t process;
    } * sites;
};

/* The result is owned. */
bool rt_presents_read(const struct rt_trace *trace, struct rt_presents *presents);

/* As rt_sites_find, for the site of one of their activities. */
const struct ringtrace_site *rt_presents_site(const struct rt_trace *trace,
                                              const struct rt_presents *presents,
                                              struct rt_sites *sites,
                                              const struct ringtrace_activity *activity);

#endif
