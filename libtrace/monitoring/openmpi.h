/* Sets Open MPI's monitoring up, beside whatever the user has chosen. For one thread. */
#ifndef RT_MONITOR_OPENMPI_H
#define RT_MONITOR_OPENMPI_H

#include <limits.h>
#include <stdbool.h>

struct rt_openmpi_output {
    char prefix[PATH_MAX]; /* MPI_Finalize writes <prefix>.<rank>.prof. */
    bool users;            /* The user asked for that file, so it stays. */
    bool separated;        /* The library's messages have lines of their own. */
};

/* Call as MPI_Init starts MPI, with the prefix that it should use if the user has none. Returns
 * NULL, or why there will be no file. */
const char *rt_openmpi_prepare(struct rt_openmpi_output *output);

/* Call once MPI has started: completes the setup, and puts the environment back. */
void rt_openmpi_started(void);

#endif
