/* Regions, timers, counters, samplers and reports for C and C++ programs. Link with -lringtrace.
 *
 * The first call starts a recording, unless RINGTRACE_LEVEL is `off`; timers, samplers and reports
 * answer either way. Every function may be called from any thread, before MPI_Init and after
 * MPI_Finalize too, and leaves errno alone. None is safe in a signal handler. Names are copied.
 *
 * Functions ending in _at take the place of the call, which the macro beside each supplies. Their
 * `function` and `file` must be NULL, or never change: literals, or from ringtrace_text_constant.
 */
#ifndef RINGTRACE_H
#define RINGTRACE_H

#include <ringtrace/monitoring.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define RINGTRACE_HERE __func__, __FILE__, __LINE__

/* A copy that lasts as long as the process, the same one for equal texts. NULL if there is no room.
 */
const char *ringtrace_text_constant(const char *text);

/* Regions nest, and belong to their thread. Ending one ends any still open inside it; ending NULL
 * ends the innermost. */
void ringtrace_region_begin(const char *name);
void ringtrace_region_end(const char *name);

/* Counters are summed by name, rank and region. */
void ringtrace_counter_add(const char *name, double amount);

/* Timers. One thread at a time may use each. */

struct ringtrace_timer {
    uint64_t opaque[4];
};

/* Starts a host timer, or starts it again. It holds nothing, and need not be stopped. */
#define ringtrace_timer_start(timer, name) ringtrace_timer_start_at(timer, name, RINGTRACE_HERE)
void ringtrace_timer_start_at(struct ringtrace_timer *timer, const char *name, const char *function,
                              const char *file, int line);

/* Times the work in a CUDA or HIP stream (NULL for the default one) of this thread's current GPU.
 * Stop it before starting it again. Returns 0 if there is no such GPU, and then it reads NaN. */
#define ringtrace_timer_start_gpu(timer, name, stream) \
    ringtrace_timer_start_gpu_at(timer, name, stream, RINGTRACE_HERE)
int ringtrace_timer_start_gpu_at(struct ringtrace_timer *timer, const char *name, void *stream,
                                 const char *function, const char *file, int line);

/* Both record and return the seconds since the start; for a GPU they wait for the stream. A timer
 * that is stopped, or all zeros, reads NaN. */
#define ringtrace_timer_read(timer) ringtrace_timer_read_at(timer, 0, RINGTRACE_HERE)
#define ringtrace_timer_stop(timer) ringtrace_timer_read_at(timer, 1, RINGTRACE_HERE)
double ringtrace_timer_read_at(struct ringtrace_timer *timer, int stop, const char *function,
                               const char *file, int line);

/* Samplers */

struct ringtrace_sampler;

enum ringtrace_metric {
    RINGTRACE_CPU_PERCENT, /* Of one core, for the whole process. */
    RINGTRACE_RESIDENT_BYTES,
    RINGTRACE_VIRTUAL_BYTES,
    RINGTRACE_GPU_PERCENT,
    RINGTRACE_GPU_MEMORY_BYTES,
    RINGTRACE_GPU_MEMORY_PERCENT,
    RINGTRACE_GPU_WATTS,
    RINGTRACE_GPU_JOULES /* Since the sampler's start: see `last`. */
};

/* What is unknown is NaN. */
struct ringtrace_statistics {
    uint64_t samples;
    double mean;
    double std; /* The sample standard deviation, which divides by samples - 1. */
    double min;
    double max;
    double last;
};

/* Samples on a thread of its own, every 1 ms to 1 h. NULL, which the other functions accept, for
 * any other period or if no thread can be started. */
#define ringtrace_sampler_start(period_seconds) \
    ringtrace_sampler_start_at(period_seconds, RINGTRACE_HERE)
struct ringtrace_sampler *ringtrace_sampler_start_at(double period_seconds, const char *function,
                                                     const char *file, int line);

/* Since the start. `gpu` counts the GPUs that the process may use, from 0. Returns 0 if there are
 * no samples. */
int ringtrace_sampler_read(struct ringtrace_sampler *sampler, enum ringtrace_metric metric, int gpu,
                           struct ringtrace_statistics *statistics);

/* Frees it. */
void ringtrace_sampler_stop(struct ringtrace_sampler *sampler);

/* Reports. Each is written to `stream`, unless that is NULL, stored in the trace, and returned as
 * lines of text that last until this thread's next report. `what` is a sum of these. */

enum {
    RINGTRACE_REPORT_PARALLEL = 1,       /* MPI, OpenMP and GPUs in use. */
    RINGTRACE_REPORT_BINDING = 2,        /* Every thread's CPUs, and every GPU. */
    RINGTRACE_REPORT_THREAD = 4,         /* The calling thread's CPUs. */
    RINGTRACE_REPORT_MEMORY = 8,         /* Of the process. */
    RINGTRACE_REPORT_SYSTEM_MEMORY = 16, /* Of the node. */
    RINGTRACE_REPORT_TIME = 32,
    RINGTRACE_REPORT_CPU = 64,
    RINGTRACE_REPORT_GPU = 128,       /* Usage, memory, power and energy. */
    RINGTRACE_REPORT_RANK_0 = 1 << 30 /* Ranks other than 0 do nothing, and get "". */
};

#ifdef _OPENMP
#define RINGTRACE_OPENMP _OPENMP
#else
#define RINGTRACE_OPENMP 0
#endif

#define ringtrace_report(stream, what) \
    ringtrace_report_at(stream, what, NULL, NULL, NULL, RINGTRACE_OPENMP, RINGTRACE_HERE)
/* Adds a text of the program's. */
#define ringtrace_report_text(stream, what, text) \
    ringtrace_report_at(stream, what, text, NULL, NULL, RINGTRACE_OPENMP, RINGTRACE_HERE)
/* Reads the timer, and adds its time. */
#define ringtrace_report_timer(stream, what, timer) \
    ringtrace_report_at(stream, what, NULL, timer, NULL, RINGTRACE_OPENMP, RINGTRACE_HERE)
/* Time, CPU, memory and GPU are over the sampler's life. */
#define ringtrace_report_sampler(stream, what, sampler) \
    ringtrace_report_at(stream, what, NULL, NULL, sampler, RINGTRACE_OPENMP, RINGTRACE_HERE)
const char *ringtrace_report_at(FILE *stream, int what, const char *text,
                                struct ringtrace_timer *timer, struct ringtrace_sampler *sampler,
                                int openmp_version, const char *function, const char *file,
                                int line);

/* Behind ringtrace_report_nodes, below. `gather` collects `size` bytes from each of the `members`
 * in `all` at member 0, and returns 0 on success. If member 0 has no `all`, it must fail. */
const char *ringtrace_report_nodes_at(FILE *stream, int what, int member, int members,
                                      int (*gather)(void *comm, void *own, int size, void *all),
                                      void *comm, const char *function, const char *file, int line);

#pragma GCC visibility pop
#ifdef __cplusplus
}

/* Scope guards. They take the place of their construction by themselves. */
namespace ringtrace
{

class region
{
  public:
    explicit region(const char *name) noexcept
    {
        ringtrace_region_begin(name);
    }
    ~region()
    {
        ringtrace_region_end(nullptr);
    }
    region(const region &) = delete;
    region &operator=(const region &) = delete;
};

/* Makes a timer time a GPU's stream. */
struct gpu {
    void *stream;
};

class timer
{
  public:
    explicit timer(const char *name, const char *function = __builtin_FUNCTION(),
                   const char *file = __builtin_FILE(), int line = __builtin_LINE()) noexcept
        : function_(function), file_(file)
    {
        ringtrace_timer_start_at(&timer_, name, function, file, line);
    }
    timer(const char *name, gpu on, const char *function = __builtin_FUNCTION(),
          const char *file = __builtin_FILE(), int line = __builtin_LINE()) noexcept
        : function_(function), file_(file)
    {
        ringtrace_timer_start_gpu_at(&timer_, name, on.stream, function, file, line);
    }
    ~timer()
    {
        ringtrace_timer_read_at(&timer_, 1, function_, file_, 0);
    }
    timer(const timer &) = delete;
    timer &operator=(const timer &) = delete;
    /* For the C functions. */
    operator ringtrace_timer *() noexcept
    {
        return &timer_;
    }

  private:
    ringtrace_timer timer_;
    const char *function_;
    const char *file_;
};

class sampler
{
  public:
    explicit sampler(double period_seconds, const char *function = __builtin_FUNCTION(),
                     const char *file = __builtin_FILE(), int line = __builtin_LINE()) noexcept
        : sampler_(ringtrace_sampler_start_at(period_seconds, function, file, line))
    {
    }
    ~sampler()
    {
        ringtrace_sampler_stop(sampler_);
    }
    sampler(const sampler &) = delete;
    sampler &operator=(const sampler &) = delete;
    /* For the C functions. */
    operator ringtrace_sampler *() noexcept
    {
        return sampler_;
    }

  private:
    ringtrace_sampler *sampler_;
};

} // namespace ringtrace
#endif

#endif

/* Only after <mpi.h>, so that the program makes these calls, with its own MPI. */
#if defined(MPI_VERSION) && !defined(ringtrace_report_nodes)

static inline int ringtrace_mpi_gather(void *comm, void *own, int size, void *all)
{
    int ready = all != NULL;
    return MPI_Bcast(&ready, 1, MPI_INT, 0, *(MPI_Comm *)comm) != MPI_SUCCESS || !ready ||
           MPI_Gather(own, size, MPI_BYTE, all, size, MPI_BYTE, 0, *(MPI_Comm *)comm) !=
               MPI_SUCCESS;
}

static inline const char *ringtrace_mpi_report(FILE *stream, int what, MPI_Comm comm,
                                               const char *function, const char *file, int line)
{
    int member = 0;
    int members = 0;
    MPI_Comm_rank(comm, &member);
    MPI_Comm_size(comm, &members);
    return ringtrace_report_nodes_at(stream, what, member, members, ringtrace_mpi_gather, &comm,
                                     function, file, line);
}

/* Collective over an intracommunicator, whose rank 0 reports RINGTRACE_REPORT_MEMORY and
 * RINGTRACE_REPORT_SYSTEM_MEMORY for each node. Its messages are left out of the trace. */
#define ringtrace_report_nodes(stream, what, comm) \
    ringtrace_mpi_report(stream, what, comm, RINGTRACE_HERE)

#endif
