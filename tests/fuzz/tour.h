/* Asks the public reader everything, and aborts where an answer breaks what its header promises. */
#ifndef RT_TOUR_H
#define RT_TOUR_H

#include <ringtrace/reader.h>

void rt_tour_run(const struct ringtrace_run *run);

/* A run that was opened by its listings must have the events that a scan finds, or say that
 * something is wrong. */
void rt_tour_compare_with_scan(const struct ringtrace_run *run, const char *path);

/* What takes a path instead of an open run. The first writes the file "merged". */
void rt_tour_path(const char *path);
void rt_tour_watch(const char *folder);

/* Lists the rings, and then saves and removes them. */
void rt_tour_rings(void);

#endif
