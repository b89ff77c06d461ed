/* What `run` and libtrace/front/openmpi_relay.c agree on. */
#ifndef RT_OPENMPI_RELAY_H
#define RT_OPENMPI_RELAY_H

/* Holds the front library's path. Open MPI passes on every variable that starts with OMPI_. */
#define RT_RELAY_VARIABLE "OMPI_RINGTRACE_RELAY"

/* What must reach every rank, besides the variables that start with RT_RELAY_PREFIX. */
#define RT_RELAY_PREFIX "RINGTRACE_"
#define RT_RELAY_PRELOAD "LD_PRELOAD"
#define RT_RELAY_SANITIZER "ASAN_OPTIONS"

#endif
