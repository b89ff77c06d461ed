#include "front/objects.h"

#include "front/loader.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char anchor;
static char own_path[PATH_MAX];

struct census {
    uint64_t loads, files;
};

static int count_file(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    struct census *census = argument;
    census->loads = info->dlpi_adds;
    census->files++;
    return 0;
}

static struct census take_census(void)
{
    struct census census = {0};
    dl_iterate_phdr(count_file, &census);
    return census;
}

static int note_loads(struct dl_phdr_info *info, size_t size, void *loads)
{
    (void)size;
    *(uint64_t *)loads = info->dlpi_adds;
    return 1;
}

uint64_t rt_object_loads(void)
{
    uint64_t loads = 0;
    dl_iterate_phdr(note_loads, &loads);
    return loads;
}

/* What the files that were loaded before `child` say about it. */
struct ancestry {
    const struct rt_image *child;
    const char *name;
    struct rt_image program, parent;
    bool follows_loader; /* Preloaded files do not, and those of a dlopen do. */
    bool has_namesake;   /* Which is then the one that other files need. */
};

static int try_parent(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    struct ancestry *ancestry = argument;
    struct rt_image image;
    if (!rt_image_open(info, &image))
        return 0;
    if (!ancestry->program.dynamic)
        ancestry->program = image;
    if (image.dynamic == ancestry->child->dynamic)
        return 1;
    if (!ancestry->parent.dynamic && rt_image_needs(&image, ancestry->name))
        ancestry->parent = image;
    ancestry->follows_loader |= image.bias == _r_debug.r_ldbase;
    ancestry->has_namesake |= strcmp(rt_image_name(&image), ancestry->name) == 0;
    return 0;
}

/* Needs the loader's lock, as dl_iterate_phdr holds it. */
static struct rt_image root_of(struct rt_image image)
{
    for (;;) {
        struct ancestry ancestry = {.child = &image, .name = rt_image_name(&image)};
        dl_iterate_phdr(try_parent, &ancestry);
        if (!ancestry.follows_loader)
            return ancestry.program;
        if (!ancestry.parent.dynamic || ancestry.has_namesake)
            return image;
        image = ancestry.parent;
    }
}

struct search {
    size_t first;
    rt_object_test *test;
    const void *context;
    char
        *path; /* Gets the root's, unless it is NULL: that may go once the loader's lock is free. */
    bool begun;
    struct rt_object found;
};

static int try_object(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    struct search *search = argument;
    struct rt_object *found = &search->found;
    if (!search->begun) {
        /* dlpi_subs is meant to be this, but is wrong once there has been a dlmopen. */
        struct census census = take_census();
        found->index = census.loads - census.files;
        search->begun = true;
    }
    if (found->index >= search->first && rt_image_open(info, &found->image) &&
        search->test(&found->image, search->context)) {
        found->root = root_of(found->image);
        if (search->path)
            snprintf(search->path, PATH_MAX, "%s", found->root.path);
        return 1;
    }
    found->index++;
    return 0;
}

/* Other files may have taken the places of the two before the root was held. */
static bool is_held_by(void *handle, struct rt_object *object)
{
    struct link_map *map;
    struct search again = {
        .first = object->index, .test = rt_object_holds, .context = object->image.dynamic};
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map) != 0 ||
        !dl_iterate_phdr(try_object, &again) || again.found.root.dynamic != map->l_ld ||
        again.found.image.dynamic != object->image.dynamic)
        return false;
    *object = again.found;
    object->handle = handle;
    return true;
}

bool rt_object_hold(size_t first, rt_object_test *test, const void *context,
                    struct rt_object *object)
{
    for (char path[PATH_MAX];;) {
        struct search search = {.first = first, .test = test, .context = context, .path = path};
        if (!dl_iterate_phdr(try_object, &search))
            return false;
        *object = search.found;
        void *handle = rt_object_is_front(object->image.dynamic) ? NULL : rt_loader_hold(path);
        if (is_held_by(handle, object))
            return true;
        rt_loader_release(handle);
        first = search.found.index + 1;
    }
}

void rt_object_release(struct rt_object *object)
{
    rt_loader_release(object->handle);
}

bool rt_object_holds(const struct rt_image *image, const void *address)
{
    return rt_image_holds(image, address);
}

bool rt_object_defines(const struct rt_image *image, const void *name)
{
    return rt_image_definition(image, name) != NULL;
}

struct rt_object rt_object_front(void)
{
    struct search search = {.test = rt_object_holds, .context = &anchor};
    dl_iterate_phdr(try_object, &search);
    return search.found;
}

bool rt_object_is_front(const void *address)
{
    /* The linker's names for this library's bounds. dladdr would go through all its symbols. */
    __attribute__((visibility("hidden"))) extern const char __ehdr_start[], _end[];
    return (uintptr_t)address >= (uintptr_t)__ehdr_start && (uintptr_t)address < (uintptr_t)_end;
}

const char *rt_object_path(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) && info.dli_fname ? info.dli_fname : "";
}

/* After the global scope, the loader searches the root and all that it needs, in the root's order,
 * whichever of them has the reference. */
static void *look_up_locally(const struct rt_object *object, const char *name)
{
    /* The program's own scope is the global one. */
    void *address = *object->root.path ? rt_loader_find(object->handle, name) : NULL;
    if (!rt_object_is_front(address))
        return address;
    /* The object is linked with this library, whose export must not hide what is behind it. */
    struct rt_image front = rt_object_front().image;
    bool hidden = rt_image_show(&front, rt_image_definition(&front, name), false);
    return hidden ? rt_loader_find(object->handle, name) : NULL;
}

void *rt_object_look_up(const struct rt_object *object, const char *name)
{
    void *address = rt_loader_find(RTLD_NEXT, name);
    return address ? address : look_up_locally(object, name);
}

void *rt_object_look_up_near(const void *caller, const char *name)
{
    void *address = rt_loader_find(RTLD_NEXT, name);
    struct rt_object object;
    if (!address && rt_object_hold(0, rt_object_holds, caller, &object)) {
        address = look_up_locally(&object, name);
        rt_object_release(&object);
    }
    if (!address && rt_object_hold(0, rt_object_defines, name, &object)) {
        address = rt_image_find(&object.image, name);
        address = address ? address : look_up_locally(&object, name);
        rt_object_release(&object);
    }
    return address;
}

void *rt_object_defining(const char *name, const void *caller)
{
    struct rt_object object;
    void *address = rt_object_look_up_near(caller, name);
    if (!rt_object_hold(0, rt_object_holds, address, &object))
        return NULL;
    void *handle = rt_loader_hold(object.image.path);
    rt_object_release(&object);
    return handle;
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
