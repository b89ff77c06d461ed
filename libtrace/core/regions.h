/* Regions, for the MPI wrappers and the API. As in recorder.h, everything is thread-safe, leaves
 * errno alone and does nothing without a recording. */
#ifndef RT_CORE_REGIONS_H
#define RT_CORE_REGIONS_H

#pragma GCC visibility push(default)

/* Does what the setting `pcontrol` says. `extra` is read only if that is `ipm`, and then without
 * trusting it. */
void rt_regions_pcontrol(int level, const void *extra);

/* This thread's named regions. Ending NULL ends the innermost. */
void rt_region_begin(const char *name);
void rt_region_end(const char *name);

#pragma GCC visibility pop

#endif
