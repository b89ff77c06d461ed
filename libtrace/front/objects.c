#include "front/objects.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char anchor;
static char own_path[PATH_MAX];

const char *rt_object_path(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) && info.dli_fname ? info.dli_fname : "";
}

bool rt_object_is_front(const void *address)
{
    /* The linker's names for this library's bounds. dladdr would go through all its symbols. */
    __attribute__((visibility("hidden"))) extern const char __ehdr_start[], _end[];
    return (uintptr_t)address >= (uintptr_t)__ehdr_start && (uintptr_t)address < (uintptr_t)_end;
}

static void *open_loaded(const char *path)
{
    return *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static void *defined_under(const char *path, const char *symbol)
{
    void *scope = open_loaded(path);
    if (!scope)
        return NULL;
    void *address = dlsym(scope, symbol);
    dlclose(scope);
    return address && !rt_object_is_front(address) ? address : NULL;
}

struct nth_object {
    int skip;
    char path[PATH_MAX];
};

/* Only copies the name: dlopen under dl_iterate_phdr's lock could deadlock. */
static int copy_nth(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    struct nth_object *nth = argument;
    if (nth->skip-- > 0)
        return 0;
    snprintf(nth->path, sizeof nth->path, "%s", info->dlpi_name);
    return 1;
}

void *rt_object_defining(const char *symbol, const void *caller)
{
    void *address = dlsym(RTLD_NEXT, symbol);
    if (!address)
        address = defined_under(rt_object_path(caller), symbol);
    for (int i = 0; !address; i++) {
        struct nth_object nth = {.skip = i};
        if (!dl_iterate_phdr(copy_nth, &nth))
            return NULL;
        address = defined_under(nth.path, symbol);
    }
    return open_loaded(rt_object_path(address));
}

const char *rt_object_soname(void *handle)
{
    struct link_map *map;
    if (dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0)
        return "";
    ElfW(Addr) strings = 0;
    const ElfW(Dyn) *soname = NULL;
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr;
        else if (entry->d_tag == DT_SONAME)
            soname = entry;
    }
    return soname ? (const char *)rt_object_address(map->l_addr, strings) + soname->d_un.d_val : "";
}

/* The loader's name for this library may be relative, and the program may change directory. */
__attribute__((constructor)) static void locate_self(void)
{
    int saved_errno = errno;
    if (!*own_path && !realpath(rt_object_path(&anchor), own_path))
        *own_path = '\0';
    errno = saved_errno;
}

void rt_module_path(const char *name, char path[PATH_MAX])
{
    locate_self(); /* Another library's constructor may call MPI before ours has run. */
    const char *slash = strrchr(own_path, '/');
    snprintf(path, PATH_MAX, "%.*s/ringtrace/%s", slash ? (int)(slash - own_path) : 0, own_path,
             name);
}
