/* The kernel's own lists are stored, and hwloc reads them in the analyzer: loading it here could
 * change which hwloc the program gets. */
#include "binding.h"

#include "common/gpu_choice.h"
#include "core/recorder.h"
#include "formats/samples.h"
#include "sensors/files.h"
#include "sensors/threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char location[256];

void rt_environment_define(void)
{
    for (int i = 0; i < RT_GPU_VARIABLES; i++) {
        const char *value = getenv(rt_gpu_variable_names[i]);
        char key[64];
        RT_PRINT(key, RT_KEY_ENVIRONMENT "%s", rt_gpu_variable_names[i]);
        if (value)
            rt_define_property(key, "%.4096s", value);
    }
}

void rt_location_note(void)
{
    /* Without switches it is only the node's name. */
    const char *address = getenv("SLURM_TOPOLOGY_ADDR");
    if (address && strchr(address, '.'))
        RT_PRINT(location, "%s", address);
}

/* Joins the CPU lists in the files that match; `stem` stands before the number in their paths. */
static void define_lists(const char *key, const char *pattern, const char *stem, bool numbered)
{
    glob_t files;
    rt_sensor_find(rt_sysroot(), pattern, &files);
    if (!files.gl_pathc) {
        globfree(&files);
        rt_sensor_find("", pattern, &files);
    }
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    for (size_t i = 0; stream && i < files.gl_pathc; i++) {
        char list[RT_CPU_LIST_SIZE];
        long number = strtol(strstr(files.gl_pathv[i], stem) + strlen(stem), NULL, 10);
        if (rt_sensor_text(files.gl_pathv[i], NULL, list, sizeof list) || !*list)
            continue;
        if (numbered)
            fprintf(stream, ";%ld=%s", number, list);
        else if (strtol(list, NULL, 10) == number) /* Each CPU of a core has the same list. */
            fprintf(stream, ";%s", list);
    }
    if (stream && fclose(stream) == 0 && size)
        rt_define_property(key, "%s", text + 1);
    free(text);
    globfree(&files);
}

void rt_topology_define(void)
{
    define_lists(RT_KEY_TOPOLOGY_CORES,
                 "sys/devices/system/cpu/cpu[0-9]*/topology/thread_siblings_list",
                 "/system/cpu/cpu", false);
    define_lists(RT_KEY_TOPOLOGY_SOCKETS,
                 "sys/devices/system/cpu/cpu[0-9]*/topology/core_siblings_list", "/system/cpu/cpu",
                 false);
    define_lists(RT_KEY_TOPOLOGY_NUMA, "sys/devices/system/node/node[0-9]*/cpulist",
                 "/system/node/node", true);
    char xname[64];
    rt_sensor_text("/etc/cray/xname", NULL, xname, sizeof xname);
    if (*location || *xname)
        rt_define_property(RT_KEY_LOCATION, "%s", *location ? location : xname);
}
