/* AMD's GPUs, through the files of the amdgpu driver. */
#include "sensors/gpu_vendors.h"

#include <stdlib.h>
#include <string.h>

#define AMD_VENDOR "0x1002"
#define MI300A_DEVICE "0x74a0"

static void add_card(struct rt_gpus *gpus, const char *folder)
{
    char text[512], bus_id[16] = "";
    rt_sensor_text(folder, "uevent", text, sizeof text);
    const char *slot = strstr(text, "PCI_SLOT_NAME=");
    if (slot) {
        slot += strlen("PCI_SLOT_NAME=");
        RT_PRINT(bus_id, "%.*s", (int)strcspn(slot, "\n"), slot);
    }
    char *copy = strdup(folder);
    struct rt_gpu *gpu = copy ? rt_gpus_add(gpus, RT_GPU_AMD, bus_id) : NULL;
    if (!gpu) {
        free(copy);
        return;
    }
    gpu->folder = copy;
    uint64_t node;
    if (rt_sensor_number(folder, "numa_node", &node, NULL))
        gpu->identity.numa_node = (int32_t)node;
    rt_sensor_text(folder, "product_name", gpu->identity.name, sizeof gpu->identity.name);
    if (!rt_sensor_text(folder, "unique_id", text, sizeof text) && *text)
        RT_PRINT(gpu->identity.uuid, "GPU-%s", text);
    rt_sensor_text(folder, "device", text, sizeof text);
    gpu->includes_cpu = strcmp(text, MI300A_DEVICE) == 0;
}

void rt_amdgpu_find(struct rt_gpus *gpus)
{
    glob_t cards;
    rt_sensor_find(rt_sysroot(), "sys/class/drm/card{[0-9],[0-9][0-9]}/device", &cards);
    for (size_t i = 0; i < cards.gl_pathc; i++) {
        const char *folder = cards.gl_pathv[i];
        char vendor[16];
        bool has_vendor = !rt_sensor_text(folder, "vendor", vendor, sizeof vendor);
        if (has_vendor ? !strcmp(vendor, AMD_VENDOR) : rt_sensor_exists(folder, "gpu_busy_percent"))
            add_card(gpus, folder);
    }
    globfree(&cards);
}

static bool read_power(const struct rt_gpu *gpu, uint64_t *value, char reason[RT_REASON_SIZE])
{
    glob_t files;
    rt_sensor_find(gpu->folder, "hwmon/hwmon*/power1_{average,input}", &files);
    if (!files.gl_pathc && reason)
        rt_sensor_print(reason, RT_REASON_SIZE,
                        "it reports no power; of two GPUs in one module, the first reports both's");
    bool read = false;
    for (size_t i = 0; i < files.gl_pathc && !read; i++)
        read = rt_sensor_number(files.gl_pathv[i], NULL, value, reason);
    globfree(&files);
    return read;
}

bool rt_amdgpu_read(const struct rt_gpu *gpu, enum rt_gpu_metric metric, uint64_t *value,
                    char reason[RT_REASON_SIZE])
{
    static const char *const files[] = {[RT_GPU_BUSY_PERCENT] = "gpu_busy_percent",
                                        [RT_GPU_MEMORY_USED_BYTES] = "mem_info_vram_used",
                                        [RT_GPU_MEMORY_TOTAL_BYTES] = "mem_info_vram_total"};
    if (metric == RT_GPU_POWER_MICROWATTS)
        return read_power(gpu, value, reason);
    if (metric != RT_GPU_ENERGY_MICROJOULES)
        return rt_sensor_number(gpu->folder, files[metric], value, reason);
    if (reason)
        rt_sensor_print(reason, RT_REASON_SIZE, "amdgpu has no energy counter in sysfs");
    return false;
}
