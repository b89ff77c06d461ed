#include "code.h"

#include "common/table.h"
#include "core/recorder.h"
#include "formats/stacks.h"
#include "modules/loaded.h"

#include <stdlib.h>

#define MOST_MODULES 4096

struct module {
    uint64_t key; /* The hash of its definition, less the bias. */
    struct rt_buffer definition;
    bool is_program;
    bool defined;
};

static struct rt_table modules = {.key_size = sizeof(uint64_t),
                                  .entry_size = sizeof(struct module)};
static struct rt_buffer list; /* Of struct rt_loaded, by address. */
static unsigned long long loads, unloads;
static size_t modules_seen;
static bool hides_new;
/* The segments of the modules that were loaded up to this one, which is never unloaded. What is
 * loaded again comes after it, so any of them that is still in its place is the same. */
static struct rt_buffer elders;
static bool knows_elders;

static enum rt_role role_of(const char *path)
{
    static const struct {
        const char *stem;
        enum rt_role role;
    } stems[] = {
        {"libc.so", RT_ROLE_LIBC},    {"libc-2.", RT_ROLE_LIBC},    {"libpthread", RT_ROLE_LIBC},
        {"linux-vdso", RT_ROLE_VDSO}, {"libgomp", RT_ROLE_OPENMP},  {"libomp.", RT_ROLE_OPENMP},
        {"libiomp5", RT_ROLE_OPENMP}, {"libnvomp", RT_ROLE_OPENMP}, {"libcraymp", RT_ROLE_OPENMP}};
    const char *name = rt_file_name(path);
    for (size_t i = 0; i < sizeof stems / sizeof *stems; i++)
        if (strncmp(name, stems[i].stem, strlen(stems[i].stem)) == 0)
            return stems[i].role;
    return rt_module_is_binding(path) || strstr(path, "/mpi4py/") ? RT_ROLE_BINDING : RT_ROLE_OTHER;
}

static struct rt_loaded *find(uint64_t address)
{
    struct rt_loaded *all = (struct rt_loaded *)list.data;
    for (size_t low = 0, high = list.size / sizeof *all; low < high;) {
        size_t middle = (low + high) / 2;
        if (address < all[middle].code.from)
            high = middle;
        else if (address >= all[middle].code.to)
            low = middle + 1;
        else
            return &all[middle];
    }
    return NULL;
}

const struct rt_code *rt_code_find(uint64_t address)
{
    const struct rt_loaded *loaded = find(address);
    return loaded && !(loaded->is_new && hides_new) ? &loaded->code : NULL;
}

static uint64_t identify(const struct dl_phdr_info *info)
{
    struct rt_module_entry extent = rt_loaded_extent(info);
    struct rt_bytes build = rt_loaded_build_id(info);
    uint64_t hash = rt_hash(0, &extent, sizeof extent);
    hash = rt_hash(hash, info->dlpi_name, strlen(info->dlpi_name));
    return build.size ? rt_hash(hash, build.data, build.size) : hash;
}

struct refresh {
    size_t seen;
    size_t kept; /* The first so many are as they were. */
    struct rt_buffer next;
};

static bool is_elder_in_place(const struct dl_phdr_info *info, size_t order)
{
    return order < elders.size / sizeof(uintptr_t) &&
           ((const uintptr_t *)elders.data)[order] == (uintptr_t)info->dlpi_phdr;
}

static int add_loaded(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    struct refresh *refresh = argument;
    bool is_program = !refresh->seen;
    if (is_program) {
        if (list.size && loads == info->dlpi_adds && unloads == info->dlpi_subs)
            return 1;
        hides_new = list.size && unloads != info->dlpi_subs;
        loads = info->dlpi_adds;
        unloads = info->dlpi_subs;
    }
    size_t order = refresh->seen++;
    /* With none unloaded, the loader's list has only grown at its end. */
    if (order == refresh->kept && order < modules_seen &&
        (!hides_new || (knows_elders && is_elder_in_place(info, order)))) {
        refresh->kept++;
        return 0;
    }
    struct rt_module_entry extent = rt_loaded_extent(info);
    struct rt_loaded loaded = {
        .code = {extent.bias + extent.from, extent.bias + extent.to,
                 rt_rule_table(info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum)},
        .bias = extent.bias,
        .identity = identify(info),
        .order = (uint32_t)order,
        .is_program = is_program};
    if (!knows_elders && elders.size == order * sizeof(uintptr_t) &&
        rt_buffer_append(&elders, &info->dlpi_phdr, sizeof(uintptr_t)))
        knows_elders = (uintptr_t)add_loaded - loaded.code.from < extent.to - extent.from;
    const struct rt_loaded *before = find(loaded.code.from);
    loaded.is_new = !before || before->identity != loaded.identity;
    loaded.number = loaded.is_new ? 0 : before->number;
    loaded.role = loaded.is_new ? role_of(info->dlpi_name) : before->role;
    if (extent.to)
        rt_buffer_append(&refresh->next, &loaded, sizeof loaded);
    return 0;
}

static int by_address(const void *a, const void *b)
{
    uint64_t left = ((const struct rt_code *)a)->from, right = ((const struct rt_code *)b)->from;
    return (left > right) - (left < right);
}

bool rt_code_refresh(void)
{
    struct refresh refresh = {0};
    hides_new = false;
    rt_loaded_walk(add_loaded, &refresh);
    if (!refresh.seen)
        return false;
    struct rt_buffer *next = &refresh.next;
    bool is_whole = true;
    for (size_t at = 0; at < list.size; at += sizeof(struct rt_loaded)) {
        struct rt_loaded *loaded = (struct rt_loaded *)(list.data + at);
        loaded->is_new = false;
        if (loaded->order < refresh.kept)
            is_whole &= rt_buffer_append(next, loaded, sizeof *loaded);
    }
    modules_seen = is_whole ? refresh.seen : 0;
    if (next->size)
        qsort(next->data, next->size / sizeof(struct rt_loaded), sizeof(struct rt_loaded),
              by_address);
    free(list.data);
    list = *next;
    return hides_new;
}

struct search {
    const struct rt_loaded *loaded;
    struct rt_buffer definition;
};

static int describe_if_same(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    struct search *search = argument;
    return info->dlpi_addr == search->loaded->bias && identify(info) == search->loaded->identity &&
           rt_loaded_describe(info, &search->definition);
}

/* A plugin that is loaded again and again keeps one number. */
static uint32_t enroll(const struct rt_loaded *loaded)
{
    struct search search = {.loaded = loaded};
    struct module *module = NULL;
    if (modules.count < MOST_MODULES && rt_loaded_walk(describe_if_same, &search)) {
        size_t skipped = offsetof(struct rt_module_entry, from);
        uint64_t key =
            rt_hash(0, search.definition.data + skipped, search.definition.size - skipped);
        module = rt_table_insert(&modules, &key);
    }
    if (module && !module->definition.size) {
        module->definition = search.definition;
        module->is_program = loaded->is_program;
    } else {
        free(search.definition.data);
    }
    return module ? (uint32_t)(module - (struct module *)modules.entries) + 1 : 0;
}

struct rt_bytes rt_code_definition(uint32_t number, bool *is_program)
{
    const struct module *module = rt_table_at(&modules, number - 1);
    *is_program = module->is_program;
    return (struct rt_bytes){module->definition.data, module->definition.size};
}

uint32_t rt_code_number(struct rt_loaded *loaded)
{
    if (!loaded->number && !(loaded->number = enroll(loaded)))
        return 0;
    struct module *module = rt_table_at(&modules, loaded->number - 1);
    module->defined =
        module->defined ||
        rt_define_if_spare(RT_DEFINE_MODULE, loaded->number,
                           (struct rt_bytes){module->definition.data, module->definition.size});
    return module->defined ? loaded->number : 0;
}
