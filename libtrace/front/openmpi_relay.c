/* Gets the tracer to other nodes under the mpirun of Open MPI 4 and older, which passes on only the
 * variables that it is told to. Each way of telling it from outside breaks some launch:
 * mca_base_env_list is fatal beside -x, a tune file is fatal beside mca_base_env_list, and agents
 * replace the site's own. `run` cannot see which of these a script will use.
 *
 * So this library, which is preloaded there too, watches mpirun build the ranks' environment, which
 * it does by calling opal_setenv for each OMPI_ variable and then for each that the user asked for.
 * In any other process it does nothing. */
#include "common/openmpi_relay.h"
#include "front/objects.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OPAL_ERROR (-1)

typedef int setenv_function(const char *name, const char *value, bool overwrite, char ***list);
__attribute__((visibility("default"))) setenv_function opal_setenv;

/* mpirun makes hundreds of these calls. */
static setenv_function *find_real(const void *caller)
{
    static __thread setenv_function *real;
    static __thread uint64_t loads_then;
    uint64_t loads = rt_object_loads();
    if (!real || loads != loads_then) {
        int saved_errno = errno;
        real = (setenv_function *)rt_object_look_up_near(caller, "opal_setenv");
        loads_then = loads;
        dlerror(); /* Our failed look-ups are not the program's. */
        errno = saved_errno;
    }
    return real;
}

static bool is_relayed(const char *name)
{
    return !strncmp(name, RT_RELAY_PREFIX, strlen(RT_RELAY_PREFIX)) ||
           !strcmp(name, RT_RELAY_PRELOAD) || !strcmp(name, RT_RELAY_SANITIZER);
}

static void relay(setenv_function *real, char ***list)
{
    for (char **entry = environ; *entry; entry++) {
        size_t length = strcspn(*entry, "=");
        char *name = strndup(*entry, length);
        if (name && (*entry)[length] && is_relayed(name))
            real(name, *entry + length + 1, false, list);
        free(name);
    }
}

int opal_setenv(const char *name, const char *value, bool overwrite, char ***list)
{
    setenv_function *real = find_real(__builtin_return_address(0));
    if (!real)
        return OPAL_ERROR;
    const char *front = getenv(RT_RELAY_VARIABLE);
    if (!front || !name || !value || list == &environ)
        return real(name, value, overwrite, list);

    if (!strcmp(name, RT_RELAY_VARIABLE))
        relay(real, list);

    /* The user's own -x LD_PRELOAD=... would take the tracer's place. */
    char *both;
    if (!strcmp(name, RT_RELAY_PRELOAD) && !strstr(value, front) &&
        asprintf(&both, "%s:%s", front, value) >= 0) {
        int status = real(name, both, overwrite, list);
        free(both);
        return status;
    }
    return real(name, value, overwrite, list);
}
