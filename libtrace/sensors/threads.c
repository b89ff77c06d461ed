#include "sensors/threads.h"

#include "sensors/files.h"

#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool spell_allowed_cpus(int32_t tid, char text[RT_CPU_LIST_SIZE])
{
    cpu_set_t sets[8192 / CPU_SETSIZE]; /* The most that Linux can be built for. */
    if (sched_getaffinity(tid, sizeof sets, sets) != 0)
        return false;
    size_t length = 0;
    for (int cpu = 0, left = CPU_COUNT_S(sizeof sets, sets); left > 0; cpu++) {
        if (!CPU_ISSET_S(cpu, sizeof sets, sets))
            continue;
        int first = cpu;
        while (CPU_ISSET_S(cpu + 1, sizeof sets, sets))
            cpu++;
        left -= cpu - first + 1;
        if (length + sizeof ",8190-8191" > RT_CPU_LIST_SIZE)
            return false;
        length += (size_t)sprintf(text + length, "%s%d", length ? "," : "", first);
        if (cpu > first)
            length += (size_t)sprintf(text + length, "-%d", cpu);
    }
    return length > 0;
}

bool rt_thread_binding_read(int32_t tid, struct rt_thread_binding *binding)
{
    /* Fields of proc_pid_stat(5). */
    enum {
        USER_TIME = 14,
        SYSTEM_TIME = 15,
        PROCESSOR = 39
    };
    binding->tid = tid ? tid : (int32_t)syscall(SYS_gettid);
    char path[64], stat[1024];
    RT_PRINT(path, "/proc/self/task/%d/stat", binding->tid);
    rt_sensor_text(path, NULL, stat, sizeof stat);
    const char *name = strchr(stat, '('), *field = strrchr(stat, ')');
    if (!name || !field)
        return false;
    RT_PRINT(binding->name, "%.*s", (int)(field - name - 1), name + 1);
    uint64_t ticks = 0;
    for (int number = 3; number <= PROCESSOR; number++) {
        if (!(field = strchr(field + 1, ' ')))
            return false;
        if (number == USER_TIME || number == SYSTEM_TIME)
            ticks += strtoull(field, NULL, 10);
    }
    binding->last_cpu = (int32_t)strtol(field, NULL, 10);
    binding->cpu_ns = ticks * (1000000000 / (uint64_t)sysconf(_SC_CLK_TCK));
    return spell_allowed_cpus(binding->tid, binding->cpus);
}

bool rt_threads_visit(void (*visit)(const struct rt_thread_binding *binding, void *argument),
                      void *argument)
{
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        return false;
    for (const struct dirent *entry; (entry = readdir(tasks));) {
        int32_t tid = (int32_t)strtol(entry->d_name, NULL, 10);
        struct rt_thread_binding binding;
        if (tid > 0 && rt_thread_binding_read(tid, &binding) &&
            (tid == getpid() || strncmp(binding.name, "ringtrace-", strlen("ringtrace-")) != 0))
            visit(&binding, argument);
    }
    closedir(tasks);
    return true;
}
