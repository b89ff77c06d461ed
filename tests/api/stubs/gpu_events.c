/* Stands in for libcuda or, with HIP defined, libamdhip64: two GPUs, each with a default stream
 * whose clock only stub_work advances. It keeps the documented rules: an event is recorded on its
 * own GPU, and has no time until it has been waited for. */
#include <stdlib.h>

enum {
    INVALID_HANDLE = 400,
    NOT_READY = 600
};

struct event {
    int device;
    int ms;
    int complete;
};

static int contexts[2];
static int clocks[2];
static int current;
int stub_capturing;
int stub_events;

/* Returns the GPU that was current. */
int stub_select(int device)
{
    int before = current;
    current = device;
    return before;
}

void stub_work(int device, int ms)
{
    clocks[device] += ms;
}

#ifdef HIP
#define NAMED(cuda, hip) hip

int hipSetDevice(int device)
{
    current = device;
    return 0;
}
#else
#define NAMED(cuda, hip) cuda

int cuCtxGetCurrent(int **context)
{
    *context = &contexts[current];
    return 0;
}

int cuCtxSetCurrent(int *context)
{
    current = (int)(context - contexts);
    return 0;
}
#endif

int NAMED(cuCtxGetDevice, hipGetDevice)(int *device)
{
    (void)contexts;
    *device = current;
    return 0;
}

int NAMED(cuStreamIsCapturing, hipStreamIsCapturing)(void *stream, int *status)
{
    *status = stub_capturing;
    return stream ? INVALID_HANDLE : 0;
}

int NAMED(cuEventCreate, hipEventCreateWithFlags)(struct event **event, unsigned flags)
{
    if (flags || !(*event = calloc(1, sizeof **event)))
        return 1;
    (*event)->device = current;
    stub_events++;
    return 0;
}

int NAMED(cuEventRecord, hipEventRecord)(struct event *event, void *stream)
{
    if (stub_capturing)
        abort();
    if (stream || event->device != current)
        return INVALID_HANDLE;
    *event = (struct event){current, clocks[current], 0};
    return 0;
}

int NAMED(cuEventSynchronize, hipEventSynchronize)(struct event *event)
{
    event->complete = 1;
    return 0;
}

int NAMED(cuEventElapsedTime, hipEventElapsedTime)(float *ms, struct event *start,
                                                   struct event *end)
{
    if (!end->complete)
        return NOT_READY;
    *ms = (float)(end->ms - start->ms);
    return 0;
}

int NAMED(cuEventDestroy_v2, hipEventDestroy)(struct event *event)
{
    stub_events--;
    free(event);
    return 0;
}
