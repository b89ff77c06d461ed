/* How the public functions in the front library reach their bodies in the recorder. */
#ifndef RT_MONITOR_TABLE_H
#define RT_MONITOR_TABLE_H

#include <ringtrace/monitoring.h>
#include <stdbool.h>

struct rt_monitor_table {
    __typeof__(ringtrace_monitor_peers) *peers;
    __typeof__(ringtrace_monitor_comms) *comms;
    void (*pause)(bool paused);
    int (*end_phase)(const char *name); /* NULL leaves it without one. */
};

#define RT_MONITOR_SYMBOL "rt_monitor_table"

#endif
