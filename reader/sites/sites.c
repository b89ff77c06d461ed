#include "formats/stacks.h"
#include "reader/sites/agreement.h"
#include "reader/sites/names.h"
#include "reader/store/definitions.h"

#include <inttypes.h>
#include <ringtrace/sites.h>
#include <stdlib.h>

/* Where one process had a module's code. */
struct mapping {
    uint64_t bias;
    uint64_t from; /* In the file. */
    uint64_t to;
    struct rt_binary_name name;
};

struct process_map {
    const struct ringtrace_process *key;
    struct rt_buffer mappings;
    bool python_is_read;
};

struct python_function {
    struct python_key {
        const struct ringtrace_process *process;
        uint64_t number;
    } key;
    const char *name;
    const char *file;
};

struct known_site {
    struct {
        struct rt_binary_name name; /* Zero if unknown. */
        uint64_t address;           /* In the file, if that is known. */
    } key;
    const struct ringtrace_site *site;
};

struct ringtrace_sites {
    const struct ringtrace_run *run;
    struct rt_resolver resolver; /* Owns the strings and sites. */
    struct rt_table maps;
    struct rt_table known;
    struct rt_table python_functions;
    struct rt_table problems; /* Pointers into the pool. */
    bool ignores_binaries;
};

enum ringtrace_status ringtrace_sites_open(const struct ringtrace_run *run,
                                           struct ringtrace_sites **sites,
                                           struct ringtrace_error *error)
{
    *sites = malloc(sizeof **sites);
    if (!*sites) {
        rt_fail_memory(error);
        return error->status;
    }
    **sites = (struct ringtrace_sites){
        .run = run,
        .maps = RT_TABLE_OF(struct process_map),
        .known = RT_TABLE_OF(struct known_site),
        .python_functions = RT_TABLE_OF(struct python_function),
        .problems = {.key_size = sizeof(const char *), .entry_size = sizeof(const char *)},
    };
    rt_resolver_open(&(*sites)->resolver);
    (*sites)->resolver.may_download = true;
    return RINGTRACE_OK;
}

void ringtrace_sites_close(struct ringtrace_sites *sites)
{
    if (!sites)
        return;
    for (size_t i = 0; i < sites->maps.count; i++)
        free(((struct process_map *)rt_table_at(&sites->maps, i))->mappings.data);
    rt_table_close(&sites->maps);
    rt_table_close(&sites->known);
    rt_table_close(&sites->python_functions);
    rt_table_close(&sites->problems);
    rt_resolver_close(&sites->resolver);
    free(sites);
}

void ringtrace_sites_ignore_binaries(struct ringtrace_sites *sites)
{
    sites->ignores_binaries = true;
}

/* A lack of memory in these is noted, and reported once the lookup ends. */

static void complain(struct ringtrace_sites *sites, const char *subject, const char *predicate)
{
    const char *problem = rt_resolver_format(&sites->resolver, "%s %s", subject, predicate);
    if (problem)
        rt_resolver_insert(&sites->resolver, &sites->problems, &problem);
}

static void parse_map(struct ringtrace_sites *sites, const struct rt_buffer *snapshot,
                      struct rt_buffer *mappings)
{
    struct rt_module_entry entry;
    struct rt_binary_name name;
    for (size_t at = 0, size; at < snapshot->size; at += size) {
        size = rt_resolver_module(&sites->resolver, snapshot->data + at, snapshot->size - at,
                                  &entry, &name);
        if (!size)
            return;
        struct mapping mapping = {entry.bias, entry.from, entry.to, name};
        sites->resolver.out_of_memory |= !RT_PUSH(*mappings, mapping);
    }
}

static struct process_map *map_of(struct ringtrace_sites *sites,
                                  const struct ringtrace_process *view,
                                  struct ringtrace_error *error)
{
    struct process_map *map = rt_table_find(&sites->maps, &view);
    if (map)
        return map;
    const struct rt_process *process = rt_process_of(view);
    struct rt_buffer mappings = {0};
    struct rt_loader loader;
    rt_loader_open(&loader, sites->run);
    const struct rt_block *block = rt_process_snapshot(process, RT_SNAPSHOT_MODULES);
    bool loaded = !block || rt_loader_load(&loader, process, block, RT_LOAD_FIRST, error);
    if (loaded)
        parse_map(sites, &loader.sections[0], &mappings);
    rt_loader_close(&loader);
    rt_buffer_trim(&mappings);
    map = loaded ? rt_resolver_insert(&sites->resolver, &sites->maps, &view) : NULL;
    if (map)
        map->mappings = mappings;
    else
        free(mappings.data);
    return map;
}

/* NULL unless exactly one module has been at that address. */
static const struct mapping *mapping_at(struct ringtrace_sites *sites,
                                        const struct process_map *map, uint64_t address)
{
    const struct mapping *found = NULL;
    RT_EACH (struct mapping, mapping, map->mappings) {
        uint64_t in_file = address - mapping->bias;
        if (in_file < mapping->from || in_file >= mapping->to)
            continue;
        if (!found) {
            found = mapping;
        } else if (found->bias != mapping->bias || found->name.identity != mapping->name.identity) {
            complain(sites, found->name.path,
                     "was unloaded, and another library took its addresses, so their sites cannot "
                     "be told apart");
            return NULL;
        }
    }
    if (!found)
        complain(sites, "some sites",
                 "are in no known library: it was loaded just before a kill, or the list is lost");
    return found;
}

/* What is left to these is called when no line of Python runs, as MPI_Finalize is at the exit. */
static bool is_python(const char *path)
{
    return rt_module_is_mpi4py(path) || strstr(rt_file_name(path), "python3");
}

static void describe(struct ringtrace_sites *sites, const struct rt_binary_name *name,
                     uint64_t address, struct ringtrace_site *site)
{
    if (!name->path) {
        site->label = rt_resolver_format(&sites->resolver, "0x%" PRIx64, address);
        return;
    }
    struct rt_open_binary open = sites->ignores_binaries
                                     ? (struct rt_open_binary){0}
                                     : rt_resolver_binary(&sites->resolver, name);
    struct rt_binary *binary = open.binary;
    struct rt_source_line source = {0};
    if (binary) {
        /* The return address may belong to the next line, or even the next function. */
        const struct rt_source_line *lines;
        size_t count = rt_binary_find(binary, address - 1, &lines);
        while (count > 1 && lines[count - 1].function &&
               rt_symbol_is_binding(lines[count - 1].function))
            count--;
        source = lines[count - 1];
        source.function = source.function ? source.function : rt_binary_symbol(binary, address - 1);
    } else if (open.why) {
        complain(sites, name->path, open.why);
    }
    site->module = name->path;
    if (source.function)
        site->function = rt_resolver_adopt(&sites->resolver, rt_name_demangle(source.function));
    site->file = rt_resolver_text(&sites->resolver, source.file);
    site->line = source.line;
    site->label = source.line ? rt_resolver_format(&sites->resolver, "%s:%" PRIu32,
                                                   rt_file_name(source.file), source.line)
                              : rt_resolver_format(&sites->resolver, "%s+0x%" PRIx64,
                                                   rt_file_name(name->path), address);
    if (rt_module_is_binding(name->path))
        complain(sites, rt_file_name(name->path),
                 "makes the calls for the program; if it has unwind tables, --set "
                 "sites=unwind finds its callers");
    else if (binary && !source.line && !is_python(name->path))
        complain(sites, name->path, "lacks line numbers; compile it with -g");
}

static const struct ringtrace_site *find(struct ringtrace_sites *sites,
                                         const struct process_map *map, uint64_t address)
{
    const struct mapping *mapping = mapping_at(sites, map, address - 1);
    struct known_site wanted = {.key.address = address};
    if (mapping) {
        wanted.key.name = mapping->name;
        wanted.key.address -= mapping->bias;
    }
    struct known_site *known = rt_resolver_insert(&sites->resolver, &sites->known, &wanted.key);
    if (known && !known->site) {
        struct {
            struct ringtrace_site site;
            size_t number; /* Keeps it apart from all others. */
        } found;
        memset(&found, 0, sizeof found); /* The pool compares its padding too. */
        describe(sites, &wanted.key.name, wanted.key.address, &found.site);
        found.number = sites->known.count;
        known->site = rt_resolver_keep(&sites->resolver, &found,
                                       sites->ignores_binaries ? sizeof found : sizeof found.site);
    }
    return known ? known->site : NULL;
}

/* Opening the run has told of damage, and what comes before it is sound. */
static bool read_python(struct ringtrace_sites *sites, const struct ringtrace_process *view,
                        struct ringtrace_error *error)
{
    struct rt_buffer stream = {0};
    struct rt_loader loader;
    rt_loader_open(&loader, sites->run);
    bool loaded = rt_definitions_load(&loader, rt_process_of(view), &stream, error) ||
                  error->status == RINGTRACE_ERROR_DAMAGED;
    for (struct rt_definition each = {0}; loaded && rt_definition_next(&stream, &each);) {
        size_t length = strnlen(each.payload, each.header.size);
        if (each.header.kind != RT_DEFINE_PYTHON_FUNCTION || length == each.header.size)
            continue;
        struct python_function *function = rt_resolver_insert(
            &sites->resolver, &sites->python_functions, &(struct python_key){view, each.header.id});
        if (!function)
            break;
        function->name = rt_resolver_text(&sites->resolver, each.payload);
        function->file = rt_resolver_keep(&sites->resolver, each.payload + length + 1,
                                          each.header.size - length - 1);
    }
    rt_loader_close(&loader);
    free(stream.data);
    return loaded;
}

static const struct ringtrace_site *find_python(struct ringtrace_sites *sites,
                                                struct process_map *map, uint64_t tagged,
                                                struct ringtrace_error *error)
{
    if (!map->python_is_read && !(map->python_is_read = read_python(sites, map->key, error)))
        return NULL;
    const struct python_function *function = rt_table_find(
        &sites->python_functions,
        &(struct python_key){map->key, (tagged ^ RT_SITE_PYTHON) >> RT_SITE_LINE_BITS});
    struct ringtrace_site site;
    memset(&site, 0, sizeof site); /* The pool compares its padding too. */
    if (function && function->file) {
        site.function = function->name;
        site.file = function->file;
        site.line = tagged & ((1U << RT_SITE_LINE_BITS) - 1);
        site.label = rt_resolver_format(&sites->resolver, site.line ? "%s:%" PRIu32 : "%s",
                                        rt_file_name(site.file), site.line);
    } else {
        site.label = "Python";
        complain(sites, "some sites", "are in Python functions whose names the trace has lost");
    }
    return rt_resolver_keep(&sites->resolver, &site, sizeof site);
}

enum ringtrace_status ringtrace_sites_find(struct ringtrace_sites *sites,
                                           const struct ringtrace_process *process,
                                           uint64_t address, const struct ringtrace_site **site,
                                           struct ringtrace_error *error)
{
    *site = NULL;
    if (!address)
        return RINGTRACE_OK;
    pthread_mutex_lock(&sites->resolver.lock);
    struct process_map *map = map_of(sites, process, error);
    const struct ringtrace_site *found = NULL;
    if (map)
        found = address & RT_SITE_PYTHON ? find_python(sites, map, address, error)
                                         : find(sites, map, address);
    if (sites->resolver.out_of_memory)
        rt_fail_memory(error);
    else
        *site = found;
    pthread_mutex_unlock(&sites->resolver.lock);
    return *site ? RINGTRACE_OK : error->status;
}

const char *ringtrace_sites_problem(struct ringtrace_sites *sites, size_t index)
{
    pthread_mutex_lock(&sites->resolver.lock);
    const char *problem =
        index < sites->problems.count ? *(const char **)rt_table_at(&sites->problems, index) : NULL;
    pthread_mutex_unlock(&sites->resolver.lock);
    return problem;
}

enum ringtrace_status ringtrace_sites_agree(struct ringtrace_sites *sites,
                                            struct ringtrace_share *share,
                                            struct ringtrace_error *error)
{
    return rt_resolver_agree(&sites->resolver, share, error);
}
