#include "common/gpu_choice.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const rt_gpu_variable_names[RT_GPU_VARIABLES] = {
    "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"};

struct order {
    size_t count;
    size_t gpus[RT_MAX_GPUS];
};

/* A UUID may be cut short. A MIG instance is MIG-<its UUID> or MIG-<its GPU's UUID>/<n>/<n>. */
static bool is_named(const struct rt_gpu_identity *gpu, const char *word, size_t length)
{
    if (strncmp(word, "MIG-GPU-", strlen("MIG-GPU-")) == 0) {
        word += strlen("MIG-");
        length = strcspn(word, "/,");
    } else if (strncmp(word, "MIG-", strlen("MIG-")) == 0) {
        return *gpu->instances == '?' ||
               memmem(gpu->instances, strlen(gpu->instances), word, length);
    }
    return length > strlen("GPU-") && strncasecmp(gpu->uuid, word, length) == 0;
}

/* As the runtimes do, stops at the first entry that names no device. */
static struct order narrow(const struct rt_gpu_identity *gpus, struct order from, const char *list)
{
    if (!list)
        return from;
    struct order chosen = {0};
    for (size_t before = SIZE_MAX; *list && chosen.count != before;) {
        before = chosen.count;
        list += strspn(list, " ");
        size_t length = strcspn(list, ", ");
        bool is_index = length && strspn(list, "0123456789") == length;
        for (size_t i = 0; i < from.count && chosen.count < RT_MAX_GPUS; i++)
            if (is_index ? strtoul(list, NULL, 10) == i
                         : is_named(&gpus[from.gpus[i]], list, length))
                chosen.gpus[chosen.count++] = from.gpus[i];
        list += strcspn(list, ",");
        list += *list == ',';
    }
    return chosen;
}

uint64_t rt_gpus_choose(const struct rt_gpu_identity *gpus, size_t count,
                        const char *const values[RT_GPU_VARIABLES])
{
    uint64_t visible = 0;
    for (uint32_t vendor = RT_GPU_NVIDIA; vendor <= RT_GPU_AMD; vendor++) {
        struct order order = {0};
        for (size_t i = 0; i < count && i < RT_MAX_GPUS; i++)
            if (gpus[i].vendor == vendor)
                order.gpus[order.count++] = i;
        const char *list = values[RT_CUDA_VISIBLE];
        if (vendor == RT_GPU_AMD) {
            /* HIP numbers what ROCr has left, and honours CUDA's variable in place of its own. */
            order = narrow(gpus, order, values[RT_ROCR_VISIBLE]);
            list = values[RT_HIP_VISIBLE] ? values[RT_HIP_VISIBLE] : list;
        }
        order = narrow(gpus, order, list);
        for (size_t i = 0; i < order.count; i++)
            visible |= UINT64_C(1) << order.gpus[i];
    }
    return visible;
}
