#include "front/references.h"

#include "front/entries.h"
#include "front/loader.h"
#include "front/stubs.h"

#include <string.h>

/* One walk over the references that lead into a range of addresses. */
struct walk {
    uintptr_t from, to;
    size_t entry; /* Only references to this entry count, unless it is 0. */
    bool weak_only;
    const struct rt_object *object;
    void *target; /* What the last one was bound to. */
};

static struct walk walk_of_exported_stubs(size_t entry)
{
    const char *from = rt_stub(0, entry);
    const char *to = entry ? from + 1 : rt_stub(1, 0);
    return (struct walk){.from = (uintptr_t)from, .to = (uintptr_t)to, .entry = entry};
}

static bool is_weak(struct rt_reference reference)
{
    return ELF64_ST_BIND(reference.symbol->st_info) == STB_WEAK;
}

static bool is_passed_over(struct rt_reference reference, void *context)
{
    const struct walk *walk = context;
    return walk->weak_only && !(is_weak(reference) && reference.symbol->st_shndx == SHN_UNDEF);
}

static bool refers(const struct rt_image *image, const void *context)
{
    const struct walk *walk = context;
    /* This spares every process a look at all the relocations of all its libraries. */
    if (walk->weak_only && !rt_image_may_need_weakly(image, rt_entry_named))
        return false;
    return !rt_image_each_reference(image, walk->from, walk->to, is_passed_over, (void *)walk);
}

static void walk_object(struct rt_object *object, rt_reference_visitor *visit, struct walk *walk)
{
    walk->object = object;
    rt_image_each_reference(&object->image, walk->from, walk->to, visit, walk);
    walk->object = NULL;
    rt_object_release(object);
}

static void walk_objects(size_t first, rt_reference_visitor *visit, struct walk *walk)
{
    for (struct rt_object object; rt_object_hold(first, refers, walk, &object);) {
        first = object.index + 1;
        walk_object(&object, visit, walk);
    }
}

static const char *name_of(const struct walk *walk, struct rt_reference reference)
{
    return walk->object->image.strings + reference.symbol->st_name;
}

/* 0 unless the reference still holds the stub that the loader gave it. */
static size_t exported_entry_of(const struct walk *walk, struct rt_reference reference)
{
    size_t bank;
    size_t entry;
    if (!rt_stub_at(*reference.slot, &bank, &entry) || bank != 0)
        return 0;
    return strcmp(name_of(walk, reference), rt_entry_name(entry)) == 0 ? entry : 0;
}

static bool bind_anew(struct rt_reference reference, void *context)
{
    struct walk *walk = context;
    size_t entry = exported_entry_of(walk, reference);
    if (!entry || is_passed_over(reference, walk))
        return true;
    const char *name = rt_entry_name(entry);
    /* What the global scope has can wait for the first call. */
    if (!walk->entry && !rt_libraries_contested(entry) &&
        (rt_exported_targets[entry] != rt_first_call || rt_loader_find(RTLD_NEXT, name)))
        return true;
    void *target = rt_library_divert(entry, rt_object_look_up(walk->object, name));
    if (target || is_weak(reference))
        rt_image_bind(&walk->object->image, reference, target);
    if (target && !rt_object_is_front(target))
        rt_libraries_contest(entry);
    if (target)
        walk->target = target;
    return true;
}

void rt_references_settle(size_t first, bool weak_only)
{
    struct walk walk = walk_of_exported_stubs(0);
    walk.weak_only = weak_only;
    walk_objects(first, bind_anew, &walk);
}

void *rt_references_follow(size_t entry, const void *caller)
{
    struct walk walk = walk_of_exported_stubs(entry);
    struct rt_object object;
    if (rt_object_hold(0, rt_object_holds, caller, &object))
        walk_object(&object, bind_anew, &walk);
    /* After `return MPI_X(...)`, the return address is that of the caller's caller. */
    if (!walk.target)
        walk_objects(0, bind_anew, &walk);
    return walk.target;
}

static bool read_address(struct rt_reference reference, void *context)
{
    struct walk *walk = context;
    if (!reference.for_calls && *reference.slot != rt_stub(0, walk->entry) &&
        strcmp(name_of(walk, reference), rt_entry_name(walk->entry)) == 0)
        walk->target = *reference.slot;
    return !walk->target;
}

void *rt_references_original(size_t entry, const void *caller)
{
    struct walk walk = {.to = UINTPTR_MAX, .entry = entry};
    struct rt_object object;
    if (rt_object_hold(0, rt_object_holds, caller, &object))
        walk_object(&object, read_address, &walk);
    return walk.target;
}

static bool capture(struct rt_reference reference, void *context)
{
    const struct walk *walk = context;
    /* By its name: the program may since have stored another function in that variable. */
    size_t entry = rt_entry_named(name_of(walk, reference));
    if (!entry || rt_image_holds(&walk->object->image, *reference.slot))
        return true;
    void *target = rt_library_divert(entry, *reference.slot);
    if (target != *reference.slot && !rt_image_bind(&walk->object->image, reference, target))
        rt_libraries_bypassed();
    return true;
}

void rt_references_capture(const struct rt_object *mpi)
{
    struct walk walk = {.from = mpi->image.bias, .to = (uintptr_t)mpi->image.dynamic};
    walk_objects(0, capture, &walk);
}
