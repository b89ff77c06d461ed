/* What can be measured on this node, and why the rest cannot. */
#ifndef RT_SENSORS_SURVEY_H
#define RT_SENSORS_SURVEY_H

#include <stdbool.h>

struct rt_sensor_status {
    const char *subject; /* "usage", "binding", "gpu", "energy" or "links" */
    const char *name;    /* "process memory", "package-0", "eth0"; "none" if none was found */
    bool works;
    const char *detail; /* The source if it works, else the reason. */
};

/* Tries every sensor, which can take seconds. A status lasts only for the call. */
void rt_sensors_survey(void (*visit)(const struct rt_sensor_status *status, void *argument),
                       void *argument);

#endif
