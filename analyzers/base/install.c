#include "base/install.h"

#include "base/memory.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *rt_install_path(const char *relative)
{
    char *program = realpath("/proc/self/exe", NULL);
    if (!program) {
        rt_error("cannot tell where ringtrace is installed: /proc/self/exe: %s", strerror(errno));
        return NULL;
    }
    char *path = rt_sprintf("%s/%s", dirname(dirname(program)), relative);
    free(program);
    if (access(path, R_OK) != 0) {
        rt_error("cannot read %s: %s. Install ringtrace again, and move its bin, lib and share "
                 "folders only together",
                 path, strerror(errno));
        free(path);
        return NULL;
    }
    return path;
}
