#include "sensors/meters.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define SLOW_READ_NS 2000000

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static bool read_cray(struct rt_meter *meter, struct rt_reading *reading)
{
    char folder[RT_SENSOR_PATH_SIZE];
    RT_PRINT(folder, "%.*s", (int)(strrchr(meter->path, '/') - meter->path), meter->path);
    for (int attempt = 0; attempt < 4; attempt++) {
        uint64_t before = 0, after = 0;
        rt_sensor_number(folder, "freshness", &before, NULL);
        rt_sensor_number(folder, "startup", &reading->epoch, NULL);
        if (!rt_sensor_number(meter->path, NULL, &reading->raw, meter->problem))
            return false;
        rt_sensor_number(folder, "freshness", &after, NULL);
        if (before == after)
            return true;
    }
    RT_PRINT(meter->problem, "pm_counters changed during every reading");
    return false;
}

/* The program may have closed the descriptor, and the number may now be its own. */
static bool has_perf_event(const struct rt_meter *meter)
{
    uint64_t id;
    return ioctl(meter->descriptor, PERF_EVENT_IOC_ID, &id) == 0 && id == meter->perf_id;
}

static bool read_raw(struct rt_meter *meter, struct rt_reading *reading)
{
    switch (meter->method) {
    case RT_METER_FILE:
        meter->file.is_minor = meter->minor;
        return rt_sensor_kept_number(&meter->file, meter->path, &reading->raw, meter->problem);
    case RT_METER_CRAY_FILE:
        return read_cray(meter, reading);
    case RT_METER_GPU:
        return rt_gpu_read(meter->gpu,
                           meter->integrates ? RT_GPU_POWER_MICROWATTS : RT_GPU_ENERGY_MICROJOULES,
                           &reading->raw, meter->problem);
    case RT_METER_PERF:
        if (has_perf_event(meter) &&
            read(meter->descriptor, &reading->raw, sizeof reading->raw) == sizeof reading->raw)
            return true;
        RT_PRINT(meter->problem, "the program closed the perf event");
        return false;
    case RT_METER_ABSENT:
        break;
    }
    return false;
}

bool rt_meter_read(struct rt_meter *meter, struct rt_reading *reading)
{
    *reading = (struct rt_reading){0};
    if (!read_raw(meter, reading))
        return false;
    if (meter->ceiling && reading->raw == meter->ceiling) {
        RT_PRINT(meter->problem, "%s",
                 meter->integrates ? "the meter says that it does not know the power"
                                   : "the counter is saturated, until an administrator resets it");
        return false;
    }
    *meter->problem = '\0';
    reading->time_ns = now_ns();
    return true;
}

bool rt_meter_difference(const struct rt_meter *meter, const struct rt_reading *earlier,
                         const struct rt_reading *later, double *units)
{
    if (meter->integrates) {
        double mean = ((double)earlier->raw + (double)later->raw) / 2;
        *units = mean * meter->scale * (double)(later->time_ns - earlier->time_ns) / 1e9;
        return true;
    }
    bool fell = later->raw < earlier->raw;
    if (earlier->epoch != later->epoch || (fell && earlier->raw > meter->range))
        return false;
    *units = (double)(later->raw - earlier->raw + (fell ? meter->range : 0)) * meter->scale;
    return true;
}

struct rt_meter *rt_meters_add(struct rt_meters *meters, const struct rt_meter *model,
                               const char *folder, const char *name)
{
    struct rt_meter *list = meters->count < RT_MAX_METERS
                                ? realloc(meters->list, (meters->count + 1) * sizeof *list)
                                : NULL;
    if (!list)
        return NULL;
    meters->list = list;
    struct rt_meter *meter = &list[meters->count];
    *meter = *model;
    if (folder) {
        char path[RT_SENSOR_PATH_SIZE];
        RT_PRINT(path, "%s/%s", folder, name);
        if (!(meter->path = strdup(path)))
            return NULL;
    }
    meters->count++;

    /* One slow reading may only mean that this thread lost its CPU. */
    bool quick = false;
    for (int attempt = 0; attempt < (meter->slow ? 1 : 3) && !quick; attempt++) {
        struct rt_reading reading;
        uint64_t start_ns = now_ns();
        rt_meter_read(meter, &reading);
        quick = now_ns() - start_ns < SLOW_READ_NS;
    }
    meter->slow |= !quick;
    return meter;
}

void rt_meter_close(struct rt_meter *meter)
{
    if (meter->method == RT_METER_PERF && has_perf_event(meter))
        close(meter->descriptor);
    rt_kept_close(&meter->file);
    free(meter->path);
}

void rt_meters_close(struct rt_meters *meters)
{
    for (size_t i = 0; i < meters->count; i++)
        rt_meter_close(&meters->list[i]);
    free(meters->list);
    *meters = (struct rt_meters){0};
}
