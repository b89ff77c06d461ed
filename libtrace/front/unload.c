#include "front/unload.h"

#include "front/link.h"

#include <dlfcn.h>
#include <errno.h>

static rt_function *_Atomic unloading;

void rt_unload_report_to(void *recorder)
{
    unloading = (rt_function *)dlsym(recorder, "rt_modules_unloading");
}

__attribute__((visibility("default"))) int dlclose(void *handle)
{
    static __typeof__(dlclose) *_Atomic next;
    int saved_errno = errno;
    if (!next)
        next = (__typeof__(dlclose) *)dlsym(RTLD_NEXT, "dlclose");
    rt_function *report = unloading;
    if (report)
        report();
    errno = saved_errno;
    return next(handle);
}
