#include "sensors/usage.h"

#include "sensors/files.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

bool rt_process_cpu_read(uint64_t *cpu_ns)
{
    struct timespec used;
    if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used) != 0)
        return false;
    *cpu_ns = (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
    return true;
}

static bool read_numbers(const char *text, uint64_t *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtoull(text, &end, 10);
        if (end == text)
            return false;
        text = end;
    }
    return true;
}

/* Finds a line such as "VmRSS:  12 kB". */
static bool read_kibibytes(const char *text, const char *label, uint64_t *bytes)
{
    const char *line = strstr(text, label);
    if (!line || !read_numbers(line + strlen(label), bytes, 1))
        return false;
    *bytes *= 1024;
    return true;
}

bool rt_process_memory_read(struct rt_process_memory *memory)
{
    char text[8192];
    rt_sensor_text("/proc/self/status", NULL, text, sizeof text);
    return read_kibibytes(text, "\nVmSize:", &memory->virtual_bytes) &&
           read_kibibytes(text, "\nVmPeak:", &memory->peak_virtual_bytes) &&
           read_kibibytes(text, "\nVmRSS:", &memory->resident_bytes) &&
           read_kibibytes(text, "\nVmHWM:", &memory->peak_resident_bytes);
}

bool rt_process_memory_glance(struct rt_kept_file *kept, struct rt_process_memory *memory)
{
    char text[128];
    uint64_t pages[2], page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
    rt_sensor_kept_text(kept, "/proc/self/statm", text, sizeof text);
    /* Once the main thread has ended, the file holds zeros. */
    if (!read_numbers(text, pages, 2) || !pages[0])
        return false;
    *memory = (struct rt_process_memory){.virtual_bytes = pages[0] * page_bytes,
                                         .resident_bytes = pages[1] * page_bytes};
    return true;
}

bool rt_node_cpu_read(struct rt_kept_file *kept, struct rt_node_cpu *cpu)
{
    enum {
        IDLE = 3,
        IOWAIT = 4,
        STATES = 8 /* The two after these, for guests, repeat time that is in the first two. */
    };
    char text[256];
    uint64_t ticks[STATES];
    rt_sensor_kept_text(kept, "/proc/stat", text, sizeof text);
    if (strncmp(text, "cpu ", 4) != 0 || !read_numbers(text + 4, ticks, STATES))
        return false;
    cpu->total_ticks = 0;
    for (int state = 0; state < STATES; state++)
        cpu->total_ticks += ticks[state];
    cpu->busy_ticks = cpu->total_ticks - ticks[IDLE] - ticks[IOWAIT];
    return cpu->total_ticks > 0;
}

bool rt_node_memory_read(struct rt_kept_file *kept, struct rt_node_memory *memory)
{
    char text[4096];
    uint64_t buffers, cached, slabs;
    rt_sensor_kept_text(kept, "/proc/meminfo", text, sizeof text);
    if (!read_kibibytes(text, "MemTotal:", &memory->total_bytes) ||
        !read_kibibytes(text, "\nMemFree:", &memory->free_bytes) ||
        !read_kibibytes(text, "\nMemAvailable:", &memory->available_bytes) ||
        !read_kibibytes(text, "\nShmem:", &memory->shared_bytes) ||
        !read_kibibytes(text, "\nBuffers:", &buffers) ||
        !read_kibibytes(text, "\nCached:", &cached) ||
        !read_kibibytes(text, "\nSReclaimable:", &slabs))
        return false;
    memory->cache_bytes = buffers + cached + slabs;
    memory->used_bytes = memory->total_bytes - memory->available_bytes;
    return memory->available_bytes <= memory->total_bytes;
}
