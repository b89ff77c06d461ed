/* The front library stands in for dlclose, so that the recorder can name a library's call sites
 * before another library takes its addresses. */
#ifndef RT_UNLOAD_H
#define RT_UNLOAD_H

/* Takes a handle on the recorder, or on a module that links it. */
void rt_unload_report_to(void *recorder);

#endif
