/* The parts of reports about ranks, threads and devices. OpenMP is asked through the runtime that
 * the program has, if any. */
#include "api/core/gpu_timer.h"
#include "api/core/report.h"
#include "common/table.h"
#include "core/recorder.h"
#include "sensors/threads.h"

#include <dlfcn.h>
#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *find(const char *name)
{
    void *address = dlsym(RTLD_DEFAULT, name);
    dlerror(); /* Our failed look-ups are not the program's. */
    return address;
}

/* -1 without OpenMP. */
static int ask_openmp(const char *name)
{
    int (*function)(void) = (int (*)(void))find(name);
    return function ? function() : -1;
}

static void write_mpi(FILE *out)
{
    int rank;
    int size;
    int started = rt_recorder_world(&rank, &size);
    int (*initialized)(int *) = (int (*)(int *))find("PMPI_Initialized");
    if (!started && initialized)
        initialized(&started);
    if (!started)
        fprintf(out, "MPI: %s\n", initialized ? "not started" : "not in use");
    else if (rt_report_world(&rank, &size))
        fprintf(out, "MPI: %d rank%s\n", size, size == 1 ? "" : "s");
    else
        fputs("MPI: in use; its size is unknown without a recording or a known launcher\n", out);
}

void rt_report_parallel(FILE *out, int openmp_version)
{
    write_mpi(out);
    int threads = ask_openmp("omp_get_max_threads");
    char version[16] = "unknown";
    if (openmp_version)
        RT_PRINT(version, "%d", openmp_version);
    if (threads < 0)
        fprintf(out, "OpenMP: %s\n", openmp_version ? "no runtime is loaded" : "not in use");
    else
        fprintf(out, "OpenMP: version %s, threads %d, active levels at most %d\n", version, threads,
                ask_openmp("omp_get_max_active_levels"));
    int gpus = 0;
    while (rt_visible_gpu(gpus))
        gpus++;
    fprintf(out, "GPUs: %d visible\n", gpus);
}

struct member {
    int32_t key; /* The thread's id. */
    int number;  /* These two are -1 without OpenMP. */
    int level;
};

struct team {
    pthread_mutex_t lock;
    struct rt_table members;
    FILE *out;
};

static struct member this_member(void)
{
    return (struct member){(int32_t)syscall(SYS_gettid), ask_openmp("omp_get_thread_num"),
                           ask_openmp("omp_get_level")};
}

static void enrol(void *argument)
{
    struct team *team = argument;
    struct member member = this_member();
    pthread_mutex_lock(&team->lock);
    struct member *entry = rt_table_insert(&team->members, &member.key);
    if (entry)
        *entry = member;
    pthread_mutex_unlock(&team->lock);
}

static void write_thread(FILE *out, const struct rt_thread_binding *binding,
                         const struct member *member)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    fprintf(out, "thread %d on %s: ", binding->tid, host);
    if (member && member->number >= 0)
        fprintf(out, "OpenMP thread %d at level %d, ", member->number, member->level);
    fprintf(out, "allowed CPUs %s, on CPU %d\n", binding->cpus, binding->last_cpu);
}

static void write_member(const struct rt_thread_binding *binding, void *argument)
{
    const struct team *team = argument;
    write_thread(team->out, binding, rt_table_find(&team->members, &binding->tid));
}

static void write_gpu(FILE *out, int index, const struct rt_gpu *gpu)
{
    const struct rt_gpu_identity *identity = &gpu->identity;
    uint32_t units =
        gpu->compute_units ? gpu->compute_units : rt_cuda_compute_units(identity->bus_id);
    char units_text[16] = "unknown";
    if (units)
        RT_PRINT(units_text, "%u", units);
    uint64_t bytes;
    bool sized = rt_gpu_read(gpu, RT_GPU_MEMORY_TOTAL_BYTES, &bytes, NULL);
    fprintf(out, "GPU %d: %s, bus id %s, compute units %s, memory %s\n", index, identity->name,
            identity->bus_id, units_text, sized ? rt_amount_bytes((double)bytes).text : "unknown");
}

void rt_report_binding(FILE *out)
{
    struct team team = {PTHREAD_MUTEX_INITIALIZER, RT_TABLE_OF(struct member), out};
    /* GCC's way into a parallel region, which LLVM's and Intel's runtimes have too. Inside one, a
     * nested region would give this thread another number. */
    void (*parallel)(void (*)(void *), void *, unsigned, unsigned) =
        (void (*)(void (*)(void *), void *, unsigned, unsigned))find("GOMP_parallel");
    if (parallel && ask_openmp("omp_get_level") == 0)
        parallel(enrol, &team, 0, 0);
    else
        enrol(&team);
    if (!rt_threads_visit(write_member, &team))
        fputs("threads: unavailable: /proc/self/task cannot be read\n", out);
    rt_table_close(&team.members);
    for (int index = 0; rt_visible_gpu(index); index++)
        write_gpu(out, index, rt_visible_gpu(index));
}

void rt_report_thread(FILE *out)
{
    struct member member = this_member();
    struct rt_thread_binding binding;
    if (rt_thread_binding_read(member.key, &binding))
        write_thread(out, &binding, &member);
    else
        fputs("thread: unavailable: /proc/self/task cannot be read\n", out);
}
