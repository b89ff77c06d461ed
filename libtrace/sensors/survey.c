#include "sensors/survey.h"

#include "sensors/meters.h"
#include "sensors/threads.h"
#include "sensors/usage.h"

#include <string.h>

struct survey {
    void (*visit)(const struct rt_sensor_status *status, void *argument);
    void *argument;
};

static void tell(const struct survey *survey, const char *subject, const char *name, bool works,
                 const char *detail)
{
    survey->visit(&(struct rt_sensor_status){subject, name, works, detail}, survey->argument);
}

static void tell_file(const struct survey *survey, const char *subject, const char *name,
                      bool works, const char *file)
{
    char detail[RT_REASON_SIZE];
    RT_PRINT(detail, "%s%s", file, works ? "" : " cannot be read");
    tell(survey, subject, name, works, detail);
}

/* Of a link, only the first counter is told. Closes the meters. */
static void tell_meters(const struct survey *survey, const char *subject, struct rt_meters *meters,
                        const char *if_none)
{
    for (size_t i = 0; i < meters->count; i++) {
        const struct rt_meter *meter = &meters->list[i];
        if (!i || strcmp(meter->device, meter[-1].device) != 0)
            tell(survey, subject, meter->device, !*meter->problem,
                 *meter->problem ? meter->problem : meter->source);
    }
    if (!meters->count)
        tell(survey, subject, "none", false, if_none);
    rt_meters_close(meters);
}

void rt_sensors_survey(void (*visit)(const struct rt_sensor_status *status, void *argument),
                       void *argument)
{
    const struct survey survey = {visit, argument};
    tell_file(&survey, "usage", "process memory",
              rt_process_memory_read(&(struct rt_process_memory){0}), "/proc/self/status");
    tell_file(&survey, "usage", "node CPU", rt_node_cpu_read(NULL, &(struct rt_node_cpu){0}),
              "/proc/stat");
    tell_file(&survey, "usage", "node memory",
              rt_node_memory_read(NULL, &(struct rt_node_memory){0}), "/proc/meminfo");
    tell_file(&survey, "binding", "threads",
              rt_thread_binding_read(0, &(struct rt_thread_binding){0}), "/proc/self/task");

    const struct rt_gpus *gpus = rt_gpus_get();
    for (size_t i = 0; i < gpus->count; i++)
        tell(&survey, "gpu", gpus->list[i].identity.bus_id, true, gpus->list[i].identity.name);
    if (!gpus->count)
        tell(&survey, "gpu", "none", false,
             gpus->nvml_found ? gpus->nvml_problem : "neither NVML nor an amdgpu device is here");

    struct rt_meters meters = {0};
    rt_meters_find_energy(&meters);
    rt_meters_find_gpus(&meters, gpus);
    tell_meters(&survey, "energy", &meters,
                "no powercap zone, perf power event, hwmon meter, pm_counters or GPU is here");
    rt_meters_find_links(&meters);
    tell_meters(&survey, "links", &meters, "no network interface or fabric port is up");
}
