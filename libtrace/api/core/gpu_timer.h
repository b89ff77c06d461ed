/* A pair of events in a CUDA or HIP stream. It uses the library that the program has loaded, and
 * never loads one or creates a context. These functions may change errno. */
#ifndef RT_API_GPU_TIMER_H
#define RT_API_GPU_TIMER_H

#include <stdint.h>

struct rt_gpu_timer;

/* Puts the first event in the stream. NULL on failure, with the reason in `why`. */
struct rt_gpu_timer *rt_gpu_timer_open(void *stream, uint32_t *device, const char **why);

/* Waits for the stream. NaN on failure, with the reason in `why`. */
double rt_gpu_timer_read_ns(struct rt_gpu_timer *timer, const char **why);

void rt_gpu_timer_close(struct rt_gpu_timer *timer);

/* 0 if unknown, as it is until the program has started CUDA. */
uint32_t rt_cuda_compute_units(const char *bus_id);

struct rt_device_text {
    char text[24];
};

/* "cuda:0" or "hip:1", as the process numbers them; "host" for 0. */
struct rt_device_text rt_device_spell(uint32_t device);

#endif
