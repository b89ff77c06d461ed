/* Preloaded, it makes this machine seem to be another. RT_CORES is its number of cores. With
 * RT_CLOCK_STEP, each reading of the monotonic clock is that many seconds after the last. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *cpus)
{
    const char *cores = getenv("RT_CORES");
    memset(cpus, 0, size);
    if (!cores)
        return syscall(SYS_sched_getaffinity, pid, size, cpus) < 0 ? -1 : 0;
    for (long cpu = strtol(cores, NULL, 10); cpu-- > 0;)
        CPU_SET_S(cpu, size, cpus);
    return 0;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    static _Atomic long readings;
    const char *step = getenv("RT_CLOCK_STEP");
    if (!step || clock != CLOCK_MONOTONIC)
        return (int)syscall(SYS_clock_gettime, clock, now);
    *now = (struct timespec){.tv_sec = 1 + strtol(step, NULL, 10) * readings++};
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
