#include "node/launch/environment.h"

#include "base/memory.h"
#include "common/openmpi_relay.h"
#include "common/ownership.h"
#include "node/launch/folder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What the dynamic loader splits LD_PRELOAD at, or expands in it. */
#define LOADER_SPECIALS " :$"

void rt_environment_set(const char *name, const char *value)
{
    if (setenv(name, value, 1) != 0)
        rt_must(NULL);
}

/* Sets a variable to a list of two parts, either of which may be NULL or empty. */
static void set_joined(const char *name, const char *first, const char *separator,
                       const char *second)
{
    first = first ? first : "";
    second = second ? second : "";
    rt_environment_set(name,
                       rt_format("%s%s%s", first, *first && *second ? separator : "", second));
}

/* The cache, unlike /tmp, is usually the same folder on every node. */
static char *link_folder(void)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (cache && *cache == '/' && !strpbrk(cache, LOADER_SPECIALS))
        return rt_format("%s/ringtrace", cache);
    if (home && *home == '/' && !strpbrk(home, LOADER_SPECIALS))
        return rt_format("%s/.cache/ringtrace", home);
    return NULL;
}

/* Whoever could replace the link would choose what the program loads. */
static bool prepare_own_folder(const char *folder)
{
    char resolved[PATH_MAX];
    int error = rt_folder_resolve(folder, resolved);
    if (error != EPERM)
        error = rt_folder_prepare(folder) ? rt_folder_resolve(folder, resolved) : errno;
    errno = error;
    return !error;
}

/* Many ranks may do this at once, and all want the same link. */
static bool make_link(const char *target, const char *link)
{
    if (symlink(target, link) == 0)
        return true;
    if (errno != EEXIST)
        return false;
    struct stat wanted;
    struct stat found;
    errno = EEXIST;
    return stat(target, &wanted) == 0 && stat(link, &found) == 0 && wanted.st_dev == found.st_dev &&
           wanted.st_ino == found.st_ino;
}

bool rt_environment_plain_path(char **path)
{
    if (!strpbrk(*path, LOADER_SPECIALS))
        return true;
    char *links = link_folder();
    if (!links) {
        errno = ENOENT;
        return false;
    }
    /* The link is to the library's folder, where the library looks for its other parts. */
    const char *name = strrchr(*path, '/');
    char *folder = rt_format("%.*s", (int)(name - *path), *path);
    unsigned long long hash = 0;
    for (const char *c = folder; *c; c++)
        hash = hash * 1000003 + (unsigned char)*c;
    char *link = rt_format("%s/lib-%016llx", links, hash);
    bool linked = prepare_own_folder(links) && make_link(folder, link);
    if (linked)
        *path = rt_format("%s%s", link, name);
    return linked;
}

void rt_environment_preload(const char *front)
{
    set_joined(RT_RELAY_PRELOAD, front, ":", getenv(RT_RELAY_PRELOAD));
    /* AddressSanitizer refuses to start behind another library, lest that one define malloc. */
    set_joined(RT_RELAY_SANITIZER, "verify_asan_link_order=0", ":", getenv(RT_RELAY_SANITIZER));
}

/* Hydra, srun and PALS pass on the whole environment; only Open MPI needs telling. */
void rt_environment_forward(const char *front)
{
    rt_environment_set(RT_RELAY_VARIABLE, front);

    /* Open MPI 5 has PMIx collect variables, by a list that clashes with none of mpirun's options.
     * The component has had two names. */
    static const char *const lists[] = {"PMIX_MCA_pmdl_ompi_include_envars",
                                        "PMIX_MCA_pmdl_ompi5_include_envars"};
    for (size_t i = 0; i < RT_LENGTH(lists); i++) {
        const char *list = getenv(lists[i]);
        set_joined(lists[i], list ? list : "OMPI_*", ",",
                   RT_RELAY_PREFIX "*," RT_RELAY_PRELOAD "," RT_RELAY_SANITIZER);
    }
}
