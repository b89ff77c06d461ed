/* What the samplers measured: CPU, memory, GPUs, energy, links and thread binding. The rules of
 * <ringtrace/reader.h> apply. A value that is unknown is NaN. */
#ifndef RINGTRACE_SAMPLES_H
#define RINGTRACE_SAMPLES_H

#include <ringtrace/reader.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum ringtrace_series_kind {
    RINGTRACE_SERIES_USAGE = 1,  /* A level, such as memory in use. */
    RINGTRACE_SERIES_ENERGY = 2, /* These two are amounts, which add up over time. */
    RINGTRACE_SERIES_LINK = 3
};

/* A series over one region, or over the whole run. */
struct ringtrace_figure {
    const char *region; /* "all", an MPI_Pcontrol number, or a named region with those inside it. */
    int64_t time_ns;    /* That the samples cover. */
    /* Of levels, weighted by time: */
    uint64_t samples;
    double mean;
    double deviation;
    double min;
    double max;
    /* Of amounts: */
    double sum;
    bool estimated; /* Interpolated, integrated or partial, not a measured difference. */
    bool partial;   /* For some of the region's time the sensor failed: `sum` is too low. */
};

/* One quantity of one process, or of one node. */
struct ringtrace_series {
    enum ringtrace_series_kind kind;
    uint32_t node;
    const struct ringtrace_process *process; /* NULL if it is the node's. */
    const char *device;  /* "process", "node", "gpu0"; an energy domain; a link. */
    const char *metric;  /* "cpu", "rss", "peak_rss"; "energy"; "tx_bytes". */
    const char *unit;    /* "percent", "bytes", "watts", "joules", "packets", "ticks", "events" */
    const char *source;  /* "proc", "powercap", "nvml", "netdev" */
    const char *problem; /* Why some or all of it is unknown; else NULL. */
    bool in_total;       /* A node's amounts of one metric that have this set never overlap. */
    bool integrated;     /* Energy that was worked out from samples of power. */
    double latest;       /* The newest level; for amounts, the newest rate per second. */
    size_t figure_count; /* At least 1. */
    const struct ringtrace_figure *figures; /* "all", numbers in order, then names in order. */
};

struct ringtrace_gpu {
    const char *device; /* "gpu0", by bus id among those that the run may open on the node. */
    const char *name;
    const char *bus_id;
    const char *uuid;
    int32_t numa_node; /* RINGTRACE_NONE if unknown, as are the numbers below. */
};

struct ringtrace_bound_thread {
    int32_t tid;
    int32_t omp_thread;
    int32_t omp_level;
    int32_t last_cpu;
    int64_t cpu_ns;
    const char *name;
    const char *cpus; /* The allowed ones when it was last seen, as "0-3,8". */
};

/* The samples of one node and its processes, which are read node by node to keep memory small. */
struct ringtrace_samples;

/* `node` is below info->nodes. Works at every level, and on a run that is still going. The run must
 * outlive the samples. */
enum ringtrace_status ringtrace_samples_open(const struct ringtrace_run *run, uint32_t node,
                                             struct ringtrace_samples **samples,
                                             struct ringtrace_error *error);
void ringtrace_samples_close(struct ringtrace_samples *samples);

/* The node's processes, in order of rank. */
const struct ringtrace_process *ringtrace_samples_process(const struct ringtrace_samples *samples,
                                                          size_t index);

/* GPUs that no process of the run could use are left out. */
const struct ringtrace_series *ringtrace_samples_series(const struct ringtrace_samples *samples,
                                                        size_t index);

/* `process` is NULL for a series of the node. NULL if there is none. */
const struct ringtrace_series *ringtrace_samples_find(const struct ringtrace_samples *samples,
                                                      const struct ringtrace_process *process,
                                                      const char *device, const char *metric);

/* NULL if nothing was sampled in that region. */
const struct ringtrace_figure *ringtrace_series_figure(const struct ringtrace_series *series,
                                                       const char *region);

/* A fact about the node, such as "location" or "topology.numa" (docs/format.md), or NULL. */
const char *ringtrace_samples_property(const struct ringtrace_samples *samples, const char *key);

/* The GPUs that a process may open and that its environment lets it use. */
const struct ringtrace_gpu *ringtrace_samples_gpu(const struct ringtrace_samples *samples,
                                                  const struct ringtrace_process *process,
                                                  size_t index);

/* A process's threads, the main one first. */
const struct ringtrace_bound_thread *
ringtrace_samples_thread(const struct ringtrace_samples *samples,
                         const struct ringtrace_process *process, size_t index);

/* A level as it was at end_ns (for CPU use, since start_ns), or the amount between the two. */
struct ringtrace_point {
    const struct ringtrace_series *series;
    int64_t start_ns;
    int64_t end_ns;
    double value;
};

/* Streams the single samples, process by process, and each series in order of time. Only the level
 * `trace` keeps them; of links, it keeps the bytes that are in the total. */
enum ringtrace_status ringtrace_points_read(const struct ringtrace_samples *samples,
                                            bool (*visit)(const struct ringtrace_point *point,
                                                          void *argument),
                                            void *argument, struct ringtrace_error *error);

/* The same for the series of one kind. It does not read the processes that have none. */
enum ringtrace_status
ringtrace_points_read_kind(const struct ringtrace_samples *samples, enum ringtrace_series_kind kind,
                           bool (*visit)(const struct ringtrace_point *point, void *argument),
                           void *argument, struct ringtrace_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
