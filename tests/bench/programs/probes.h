/* What a workload measures of its own process, sharing no code with the tracer. */
#ifndef BENCH_PROBES_H
#define BENCH_PROBES_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

static inline uint64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* The cost of reading the CPU's counter, the cheapest clock there is. */
static inline double counter_read_ns(void)
{
    const int reads = 200000;
    uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; i < reads; i++) {
#if defined(__x86_64__)
        __asm__ volatile("rdtsc" ::: "eax", "edx");
#elif defined(__aarch64__)
        __asm__ volatile("mrs x0, cntvct_el0" ::: "x0");
#else
        clock_ns(CLOCK_MONOTONIC);
#endif
    }
    return (double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) / reads;
}

static inline FILE *open_or_exit(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        exit(2);
    }
    return file;
}

/* The space that the process's ring has reserved and the process has not touched. */
static inline long long untouched_ring_bytes(void)
{
    FILE *maps = open_or_exit("/proc/self/smaps");
    char line[4400];
    long long reserved = 0, resident = 0, kib;
    int in_ring = 0;
    while (fgets(line, sizeof line, maps)) {
        line[strcspn(line, "\n")] = 0;
        const char *path = strchr(line, '/'), *suffix = strrchr(line, '.');
        struct stat status;
        if (path && suffix && strcmp(suffix, ".ring") == 0 && stat(path, &status) == 0) {
            reserved = status.st_blocks * 512LL;
            in_ring = 1;
        } else if (in_ring && sscanf(line, "Rss: %lld", &kib) == 1) {
            resident += kib * 1024;
            in_ring = 0;
        }
    }
    fclose(maps);
    return reserved - resident;
}

/* The peak of resident memory so far, with the ring counted at all that it has reserved. */
static inline long long memory_bytes(void)
{
    FILE *status = open_or_exit("/proc/self/status");
    char line[256];
    long long kib = 0;
    while (fgets(line, sizeof line, status) && sscanf(line, "VmHWM: %lld", &kib) != 1)
        ;
    fclose(status);
    return kib * 1024 + untouched_ring_bytes();
}

#endif
