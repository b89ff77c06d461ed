#include "api/core/gpu_timer.h"

#include <dlfcn.h>
#include <math.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum vendor {
    CUDA,
    HIP,
    VENDORS
};

/* The CUDA driver and HIP agree on the shapes of all but the last, and 0 is success in both. */
struct library {
    int (*get_device)(int *device);
    int (*is_capturing)(void *stream, int *status);
    int (*create)(void **event, unsigned flags);
    int (*record)(void *event, void *stream);
    int (*synchronize)(void *event);
    int (*elapsed)(float *ms, void *start, void *end);
    int (*destroy)(void *event);
    union {
        int (*set_context)(void *context);
        int (*set_device)(int device);
    };
    int (*get_context)(void **context);
};

#define FUNCTIONS (sizeof(struct library) / sizeof(void *))

static const struct {
    const char *label;
    const char *files[5];
    const char *symbols[FUNCTIONS];
} vendors[VENDORS] = {
    [CUDA] = {"cuda",
              {"libcuda.so.1"},
              {"cuCtxGetDevice", "cuStreamIsCapturing", "cuEventCreate", "cuEventRecord",
               "cuEventSynchronize", "cuEventElapsedTime", "cuEventDestroy_v2", "cuCtxSetCurrent",
               "cuCtxGetCurrent"}},
    [HIP] = {"hip",
             {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"},
             {"hipGetDevice", "hipStreamIsCapturing", "hipEventCreateWithFlags", "hipEventRecord",
              "hipEventSynchronize", "hipEventElapsedTime", "hipEventDestroy", "hipSetDevice"}},
};

/* The GPU that a thread's calls go to. */
struct target {
    void *context;
    int device;
};

struct rt_gpu_timer {
    const struct library *library;
    struct target target;
    void *stream;
    void *events[2];
};

static const struct library *find_library(enum vendor vendor)
{
    static const struct library *_Atomic found[VENDORS];
    if (found[vendor])
        return found[vendor];
    void *handle = NULL;
    for (const char *const *file = vendors[vendor].files; !handle && *file; file++)
        handle = dlopen(*file, RTLD_LAZY | RTLD_NOLOAD);
    void **functions = handle ? calloc(FUNCTIONS, sizeof *functions) : NULL;
    bool whole = functions != NULL;
    for (size_t i = 0; whole && i < FUNCTIONS && vendors[vendor].symbols[i]; i++)
        whole = (functions[i] = dlsym(handle, vendors[vendor].symbols[i])) != NULL;
    dlerror(); /* Our failed look-ups are not the program's. */
    const struct library *none = NULL;
    if (!whole || !atomic_compare_exchange_strong(&found[vendor], &none, (void *)functions))
        free((void *)functions);
    return found[vendor];
}

static bool get_target(const struct library *library, struct target *target)
{
    *target = (struct target){0};
    if (library->get_context && library->get_context(&target->context))
        return false;
    return (library->get_context && !target->context) || !library->get_device(&target->device);
}

static bool move(const struct library *library, struct target from, struct target to)
{
    if (from.context == to.context && from.device == to.device)
        return true;
    return !(library->get_context ? library->set_context(to.context)
                                  : library->set_device(to.device));
}

/* Waiting for an event that a graph has captured would ruin the capture. */
static const char *record(const struct rt_gpu_timer *timer, void *event)
{
    int capturing = 0;
    if (timer->library->is_capturing(timer->stream, &capturing) || capturing)
        return "the stream is invalid, or being captured into a graph";
    return timer->library->record(event, timer->stream) ? "the GPU refused an event" : NULL;
}

struct rt_gpu_timer *rt_gpu_timer_open(void *stream, uint32_t *device, const char **why)
{
    *why = "its thread had no current CUDA context or HIP device; select the GPU first";
    for (enum vendor vendor = 0; vendor < VENDORS; vendor++) {
        const struct library *library = find_library(vendor);
        struct target target;
        if (!library || !get_target(library, &target) || (vendor == CUDA && !target.context))
            continue;
        *why = "there was no room for its events";
        struct rt_gpu_timer *timer = malloc(sizeof *timer);
        if (!timer)
            return NULL;
        *timer = (struct rt_gpu_timer){library, target, stream, {NULL, NULL}};
        *device = (uint32_t)target.device * VENDORS + vendor + 1;
        if (!library->create(&timer->events[0], 0) && !library->create(&timer->events[1], 0) &&
            !(*why = record(timer, timer->events[0])))
            return timer;
        rt_gpu_timer_close(timer);
        return NULL;
    }
    return NULL;
}

double rt_gpu_timer_read_ns(struct rt_gpu_timer *timer, const char **why)
{
    const struct library *library = timer->library;
    /* The default stream is that of the current GPU, which the program may have changed. */
    struct target current;
    *why = "its GPU could not be selected again";
    if (!get_target(library, &current) || !move(library, current, timer->target))
        return NAN;
    float ms = 0;
    *why = record(timer, timer->events[1]);
    if (!*why && (library->synchronize(timer->events[1]) ||
                  library->elapsed(&ms, timer->events[0], timer->events[1]) || !(ms >= 0)))
        *why = "the GPU reported an error";
    move(library, timer->target, current);
    return *why ? NAN : (double)(int64_t)(ms * 1e6 + 0.5);
}

void rt_gpu_timer_close(struct rt_gpu_timer *timer)
{
    for (int i = 0; i < 2; i++)
        if (timer->events[i])
            timer->library->destroy(timer->events[i]);
    free(timer);
}

struct rt_device_text rt_device_spell(uint32_t device)
{
    struct rt_device_text out = {"host"};
    if (device)
        snprintf(out.text, sizeof out.text, "%s:%u", vendors[(device - 1) % VENDORS].label,
                 (device - 1) / VENDORS);
    return out;
}

uint32_t rt_cuda_compute_units(const char *bus_id)
{
    enum {
        MULTIPROCESSOR_COUNT = 16
    };
    void *handle = dlopen(vendors[CUDA].files[0], RTLD_LAZY | RTLD_NOLOAD);
    int (*find)(int *, const char *) = handle ? dlsym(handle, "cuDeviceGetByPCIBusId") : NULL;
    int (*ask)(int *, int, int) = handle ? dlsym(handle, "cuDeviceGetAttribute") : NULL;
    int device;
    int count;
    bool known =
        find && ask && !find(&device, bus_id) && !ask(&count, MULTIPROCESSOR_COUNT, device);
    if (handle)
        dlclose(handle);
    dlerror();
    return known ? (uint32_t)count : 0;
}
