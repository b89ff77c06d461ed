#ifndef RT_PAUSE_H
#define RT_PAUSE_H

#include <stdbool.h>

/* True if the recording is paused, or is known to have been. */
bool rt_pause_happened(void);

#endif
