#include "front/libraries.h"

#include "front/entries.h"
#include "front/loader.h"
#include "front/stubs.h"
#include "front/wrappers.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* Constant once it is counted, but for the atomic members. */
struct rt_library {
    struct rt_object object;     /* With no handle. */
    void *_Atomic keeper;        /* A handle on its root, until the program closes that. */
    void *own[RT_CALL_ENTRIES];  /* Its functions; NULL for those it lacks. */
    void *next[RT_CALL_ENTRIES]; /* The same, or those of a tool in front of it. */
    bool leads[RT_CALL_ENTRIES]; /* That one is the first in the global scope, after ours. */
    atomic_bool started;
};

static struct rt_library libraries[RT_BANKS - 1];
static _Atomic size_t library_count;
static atomic_bool bypassed;
static atomic_bool contested[RT_BANK_ENTRIES];
static const char *_Atomic tool_ahead;

static size_t bank_of(const struct rt_library *library)
{
    return (size_t)(library - libraries) + 1;
}

void rt_libraries_bypassed(void)
{
    bypassed = true;
}

void rt_libraries_contest(size_t entry)
{
    contested[entry] = true;
}

bool rt_libraries_contested(size_t entry)
{
    return contested[entry];
}

void rt_libraries_aim_export(size_t entry, rt_function *target)
{
    /* Publishes the module's state; the stubs acquire. */
    if (!contested[entry])
        atomic_store_explicit(&rt_exported_targets[entry], target, memory_order_release);
}

/* A tool may define any of MPI's functions, but passes them on by their PMPI names. A serial
 * stand-in has even the local ones, and passes nothing on. */
static bool is_stand_in(const struct rt_image *image)
{
    return rt_image_definition(image, "MPI_Comm_rank") &&
           !rt_image_mentions(image, "PMPI_Comm_rank");
}

static bool is_stand_in_at(const struct rt_image *image, const void *address)
{
    return rt_image_holds(image, address) && is_stand_in(image);
}

static bool is_in_stand_in(const void *address)
{
    struct rt_object object;
    if (!rt_object_hold(0, is_stand_in_at, address, &object))
        return false;
    rt_object_release(&object);
    return true;
}

/* The function that an MPI has for a name, itself or in a library that it needs; or NULL. */
static void *find_own(const struct rt_object *mpi, const char *name)
{
    void *address = rt_image_find(&mpi->image, name);
    if (address)
        return address;
    address = rt_object_look_up(mpi, name);
    struct rt_object definer;
    if (!address || !rt_object_hold(0, rt_object_holds, address, &definer))
        return NULL;
    bool own = definer.image.dynamic == mpi->image.dynamic ||
               rt_image_needs(&mpi->image, rt_image_name(&definer.image));
    rt_object_release(&definer);
    return own ? address : NULL;
}

struct unknown_names {
    struct rt_hashed list[RT_CALL_ENTRIES];
    size_t count;
};

static int rule_out(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    struct unknown_names *unknown = argument;
    struct rt_image image;
    if (rt_image_open(info, &image) && !rt_object_is_front(image.dynamic))
        unknown->count = rt_image_rule_out(&image, unknown->list, unknown->count);
    return 0;
}

/* An MPI lacks hundreds of the names, and a look-up that fails is dear. */
static void find_absent(const struct rt_image *mpi, bool absent[RT_CALL_ENTRIES])
{
    struct unknown_names unknown = {.count = 0};
    for (uint32_t entry = RT_FIRST_ENTRY; entry < RT_CALL_ENTRIES; entry++)
        unknown.list[unknown.count++] =
            (struct rt_hashed){rt_image_hash(rt_entry_name(entry)), entry};
    unknown.count = rt_image_rule_out(mpi, unknown.list, unknown.count);
    dl_iterate_phdr(rule_out, &unknown);
    for (size_t i = 0; i < unknown.count; i++)
        absent[unknown.list[i].number] = true;
}

static void describe(struct rt_library *library)
{
    const struct rt_image *image = &library->object.image;
    bool global = rt_image_holds(image, rt_loader_find(RTLD_NEXT, RT_LIBRARY_MARK));
    bool absent[RT_CALL_ENTRIES] = {false};
    find_absent(image, absent);
    for (size_t entry = RT_FIRST_ENTRY; entry < RT_CALL_ENTRIES; entry++) {
        if (absent[entry])
            continue;
        const char *name = rt_entry_name(entry);
        void *first = global ? rt_loader_find(RTLD_NEXT, name) : NULL;
        void *own = rt_image_holds(image, first) || (global && !first)
                        ? first
                        : find_own(&library->object, name);
        library->own[entry] = own;
        library->next[entry] = own && first && first != own && !is_in_stand_in(first) ? first : own;
        library->leads[entry] = library->next[entry] == first;
    }
}

static struct rt_library *find_known(const struct rt_object *object)
{
    for (size_t i = 0; i < library_count; i++) {
        if (libraries[i].object.image.dynamic == object->image.dynamic)
            return &libraries[i];
    }
    return NULL;
}

/* Asks the loader before it locks: a constructor that calls MPI holds the loader's lock. */
static __attribute__((noinline)) struct rt_library *add_library(const struct rt_object *object)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct rt_library described = {.object = *object};
    describe(&described);
    described.object.handle = NULL;
    void *keeper = *object->root.path ? rt_loader_hold(object->root.path) : NULL;
    pthread_mutex_lock(&lock);
    struct rt_library *library = find_known(object);
    if (!library && library_count < RT_BANKS - 1) {
        library = memcpy(&libraries[library_count], &described, sizeof described);
        for (size_t entry = RT_FIRST_ENTRY; entry < RT_CALL_ENTRIES; entry++)
            atomic_init(&rt_stub_targets(bank_of(library))[entry], rt_first_call);
        atomic_init(&library->keeper, keeper);
        keeper = NULL;
        library_count++;
    }
    pthread_mutex_unlock(&lock);
    rt_loader_release(keeper);
    if (!library)
        rt_libraries_bypassed();
    return library;
}

struct rt_library *rt_library_of(const struct rt_object *object)
{
    struct rt_library *library = find_known(object);
    return library ? library : add_library(object);
}

void rt_libraries_closing(void *handle)
{
    for (size_t i = 0; handle && i < library_count; i++) {
        void *keeper = handle;
        if (atomic_compare_exchange_strong(&libraries[i].keeper, &keeper, NULL)) {
            /* Its constructors have run by now, so it can be held by itself. */
            rt_loader_hold(libraries[i].object.image.path);
            rt_loader_release(handle);
        }
    }
}

static void *stub_for(size_t entry, const void *address)
{
    for (size_t i = 0; i < library_count; i++) {
        if (libraries[i].next[entry] == address)
            return rt_stub(bank_of(&libraries[i]), entry);
    }
    return NULL;
}

/* Makes known the MPI that a function belongs to, or that it passes its calls on to. */
static void meet_library_behind(const struct rt_object *definer)
{
    const void *mark = rt_object_defines(&definer->image, RT_LIBRARY_MARK)
                           ? definer->image.dynamic
                           : rt_object_look_up(definer, RT_LIBRARY_MARK);
    struct rt_object object;
    if (rt_object_hold(0, rt_object_holds, mark, &object)) {
        rt_library_of(&object);
        rt_object_release(&object);
    }
}

void *rt_library_divert(size_t entry, void *address)
{
    if (!address || entry >= RT_CALL_ENTRIES)
        return address;
    void *stub = stub_for(entry, address);
    struct rt_object definer;
    if (stub || !rt_object_hold(0, rt_object_holds, address, &definer))
        return stub ? stub : address;
    if (!is_stand_in(&definer.image)) {
        meet_library_behind(&definer);
        stub = stub_for(entry, address);
        /* A tool that came with a plugin. The calls that it passes on are seen. */
        if (!stub && !tool_ahead && rt_object_look_up(&definer, RT_LIBRARY_MARK))
            tool_ahead = strdup(definer.image.path);
    }
    rt_object_release(&definer);
    return stub ? stub : address;
}

void rt_library_redefine(struct rt_library *library, size_t entry)
{
    const ElfW(Sym) *symbol = rt_image_definition(&library->object.image, rt_entry_name(entry));
    /* The stub must lead to the library itself, past any tool: the one who asks may be that tool.
     * MPI_X and PMPI_X do the same. */
    size_t direct = library->next[entry] == library->own[entry] ? entry : entry | 1;
    if (symbol && library->own[direct] && library->next[direct] == library->own[direct] &&
        !rt_image_redefine(&library->object.image, symbol, rt_stub(bank_of(library), direct)))
        rt_libraries_bypassed();
}

static bool is_tool(const struct rt_image *image, const void *context)
{
    (void)context;
    return (rt_image_definition(image, "MPI_Init") || rt_image_definition(image, "MPI_Send") ||
            rt_image_definition(image, "MPI_Init_thread")) &&
           !rt_image_definition(image, RT_LIBRARY_MARK) && !is_stand_in(image);
}

/* Files that were loaded before this library come before it in the global scope. */
static const char *find_tool_ahead(void)
{
    struct rt_object tool;
    if (tool_ahead || !rt_object_hold(0, is_tool, NULL, &tool))
        return tool_ahead;
    return tool.index < rt_object_front().index ? rt_object_path(tool.image.dynamic) : NULL;
}

/* True if they lead to wrappers. */
static bool aim_stubs(const struct rt_library *library, bool may_trace)
{
    struct rt_link link = {.version = RINGTRACE_VERSION,
                           .library = rt_loader_hold(library->object.image.path),
                           .next = (rt_function *const *)library->next,
                           .entry_count = RT_CALL_ENTRIES,
                           .tool_ahead = find_tool_ahead(),
                           .bypassed = &bypassed};
    bool traced = may_trace && rt_wrappers_start(&library->object.image, &link);
    for (size_t entry = RT_FIRST_ENTRY; entry < RT_CALL_ENTRIES; entry++) {
        rt_function *next = (rt_function *)library->next[entry];
        rt_function *wrapper = traced && next ? link.wrapper_of(entry) : NULL;
        /* Publishes the module's state; the stubs acquire. */
        atomic_store_explicit(&rt_stub_targets(bank_of(library))[entry], wrapper ? wrapper : next,
                              memory_order_release);
        /* This spares every other call a search when it is first made. */
        if (next && library->leads[entry])
            rt_libraries_aim_export(entry, wrapper ? wrapper : next);
    }
    return traced;
}

rt_function *rt_library_start(size_t bank, size_t entry)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool tracing;
    struct rt_library *library = &libraries[bank - 1];
    if (!library->started) {
        pthread_mutex_lock(&lock);
        if (!library->started) {
            if (tracing)
                rt_libraries_bypassed();
            tracing = aim_stubs(library, !tracing) || tracing;
            library->started = true;
        }
        pthread_mutex_unlock(&lock);
    }
    return rt_stub_targets(bank)[entry];
}

bool rt_libraries_started(void)
{
    for (size_t i = 0; i < library_count; i++) {
        if (libraries[i].started)
            return true;
    }
    return false;
}
