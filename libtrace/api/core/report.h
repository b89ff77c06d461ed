/* On-the-spot reports. Their parts write plain lines to `out`; rt_report_deliver does the rest.
 * Only the bodies of public functions keep errno. */
#ifndef RT_API_REPORT_H
#define RT_API_REPORT_H

#include "api/core/sampler.h"
#include "sensors/usage.h"

#include <locale.h>

struct rt_report {
    FILE *out;
    char *body;
    size_t size;
    locale_t locale;
    locale_t programs_locale;
};

/* Until it is delivered, this thread spells numbers as in C, whatever locale the program has set.
 * False without memory. */
bool rt_report_open(struct rt_report *report);

/* Closes the report, stores it, and writes and returns it with its prefixes. */
const char *rt_report_deliver(struct rt_report *report, FILE *stream, struct rt_site site);

/* What MPI has told, else what the launcher says. False, for rank 0 of 1, if neither does. */
bool rt_report_world(int *rank, int *size);

struct rt_amount {
    char text[40];
};

/* "1.500 MiB"; "unknown" for NaN. */
struct rt_amount rt_amount_bytes(double bytes);

void rt_report_parallel(FILE *out, int openmp_version);
void rt_report_binding(FILE *out);
void rt_report_thread(FILE *out);

/* Of one process, or summed. */
struct rt_memory_use {
    struct rt_process_memory now;
    double virtual_change; /* NaN the first time. */
    double resident_change;
};

/* The changes are since the last call with `before`, which starts as zeros. Thread-safe. */
bool rt_memory_use_read(_Atomic uint64_t before[2], struct rt_memory_use *use);

/* These two end the line that the caller has begun. NULL is unavailable. */
void rt_report_memory_use(FILE *out, const struct rt_memory_use *use);
void rt_report_node_memory(FILE *out, const struct rt_node_memory *memory);

/* Call once, before the first report. */
void rt_report_prepare(void);

/* The parts of `what` about memory, time, CPU and GPUs. `sampler` may be NULL. */
void rt_report_usage(FILE *out, int what, struct ringtrace_sampler *sampler);
void rt_report_timer(FILE *out, struct ringtrace_timer *timer, struct rt_site site);

__typeof__(ringtrace_report_at) rt_report_make;
__typeof__(ringtrace_report_nodes_at) rt_report_nodes;

#endif
