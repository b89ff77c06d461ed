#include "front/core.h"

#include "common/descriptors.h"
#include "front/objects.h"
#include "front/unload.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

static void *core;

static void load(void)
{
    char path[PATH_MAX];
    rt_module_path("core.so", path);
    core = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (core)
        rt_unload_report_to(core);
    else
        rt_guest_warn("its functions will do nothing: %s", dlerror());
}

void *rt_front_core_symbol(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    pthread_once(&once, load);
    void *symbol = core ? dlsym(core, name) : NULL;
    errno = saved_errno;
    return symbol;
}
