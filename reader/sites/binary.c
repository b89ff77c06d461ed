#include "reader/sites/binary.h"

#include <stdlib.h>

#ifdef RT_HAVE_LIBDW

#include "common/table.h"
#include "reader/sites/names.h"
#include "reader/support/support.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_NESTING 256

struct function_range {
    Dwarf_Addr from;
    Dwarf_Addr to;
    Dwarf_Die die;
};

/* What has been worked out about an entry of the debug information. */
struct known_die {
    const void *key;
    struct rt_buffer ranges; /* Of a unit: struct function_range. */
    char *name;              /* Of a function. */
};

struct rt_binary {
    Dwfl *session;
    Dwfl_Module *module;
    struct rt_table known;
    /* What was found last: */
    Dwarf_Die dies[RT_MAX_INLINED];
    struct rt_source_line lines[RT_MAX_INLINED];
    char *files[RT_MAX_INLINED];
};

void rt_binary_close(struct rt_binary *binary)
{
    if (!binary)
        return;
    dwfl_end(binary->session);
    for (size_t i = 0; i < binary->known.count; i++) {
        struct known_die *known = rt_table_at(&binary->known, i);
        free(known->ranges.data);
        free(known->name);
    }
    rt_table_close(&binary->known);
    for (size_t i = 0; i < RT_MAX_INLINED; i++)
        free(binary->files[i]);
    free(binary);
}

static bool is_the_one(const struct rt_binary_name *name, Dwfl_Module *module,
                       const struct stat *file)
{
    struct rt_file_stamp stamp = {(uint64_t)file->st_size, file->st_mtime};
    const unsigned char *identity = (const unsigned char *)&stamp;
    int size = name->identity_kind == RT_IDENTITY_STAMP ? (int)sizeof stamp : 0;
    GElf_Addr unused;
    if (name->identity_kind == RT_IDENTITY_BUILD_ID && dwfl_module_getelf(module, &unused))
        size = dwfl_module_build_id(module, &identity, &unused);
    return size > 0 && (uint32_t)size == name->identity_size &&
           memcmp(identity, name->identity, name->identity_size) == 0;
}

/* libdw's own search ends by asking the servers in DEBUGINFOD_URLS, which some systems set for all
 * users. So it gets only a file that it will find before that. */
static int find_local_debuginfo(Dwfl_Module *module, void **data, const char *module_name,
                                Dwarf_Addr base, const char *path, const char *link, GElf_Word crc,
                                char **found)
{
    int fd = dwfl_build_id_find_debuginfo(module, data, module_name, base, path, link, crc, found);
    static const char *const layouts[][2] = {{"", ""}, {"", ".debug/"}, {"/usr/lib/debug", ""}};
    for (size_t i = 0; fd < 0 && path && link && i < sizeof layouts / sizeof *layouts; i++) {
        char place[PATH_MAX];
        snprintf(place, sizeof place, "%s%.*s%s%s", layouts[i][0], (int)(rt_file_name(path) - path),
                 path, layouts[i][1], link);
        if (access(place, R_OK) == 0)
            return dwfl_standard_find_debuginfo(module, data, module_name, base, path, link, crc,
                                                found);
    }
    return fd;
}

static struct rt_binary *open_at(const struct rt_binary_name *name, const char *path,
                                 bool may_download, bool *exists)
{
    static const Dwfl_Callbacks callbacks[] = {
        {dwfl_build_id_find_elf, find_local_debuginfo, dwfl_offline_section_address, NULL},
        {dwfl_build_id_find_elf, dwfl_standard_find_debuginfo, dwfl_offline_section_address, NULL}};
    uint64_t size;
    struct stat file;
    int fd = rt_file_open(path, &size);
    if (fd < 0)
        return NULL;
    *exists = true;
    struct rt_binary *binary = fstat(fd, &file) == 0 ? calloc(1, sizeof *binary) : NULL;
    if (binary) {
        binary->known = RT_TABLE_OF(struct known_die);
        binary->session = dwfl_begin(&callbacks[may_download]);
    }
    /* With a bias of 0, its addresses are those in the file. It keeps `fd` if it succeeds. */
    if (binary && binary->session)
        binary->module = dwfl_report_elf(binary->session, path, path, fd, 0, true);
    if (!binary || !binary->module)
        close(fd);
    else if (dwfl_report_end(binary->session, NULL, NULL) == 0 &&
             is_the_one(name, binary->module, &file))
        return binary;
    rt_binary_close(binary);
    return NULL;
}

struct rt_binary *rt_binary_open(const struct rt_binary_name *name, bool may_download,
                                 const char **why)
{
    bool exists = false;
    struct rt_binary *binary = open_at(name, name->path, may_download, &exists);
    if (!binary)
        binary = open_at(name, rt_file_name(name->path), may_download, &exists);
    *why = exists ? "has changed since the run; copy the one that ran into the current folder"
                  : "cannot be read here; copy the one that ran into the current folder";
    return binary;
}

/* Clang writes no table of address ranges, which is all that dwfl_module_addrdie consults. */
static Dwarf_Die *find_unit(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));) {
        if (dwarf_haspc(unit, address - *bias) > 0)
            return unit;
    }
    return NULL;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

/* Inner functions follow those around them. dwarf_getscopes would read the unit for each address,
 * and would not look inside Fortran's modules and contained procedures. */
static void list_functions(Dwarf_Die *parent, int depth, struct rt_buffer *ranges)
{
    struct function_range range;
    if (depth > MAX_NESTING || dwarf_child(parent, &range.die) != 0)
        return;
    do {
        Dwarf_Addr base;
        /* The linker leaves the functions that it dropped at address 0. */
        for (ptrdiff_t next = 0;
             dwarf_tag(&range.die) == DW_TAG_subprogram &&
             (next = dwarf_ranges(&range.die, next, &base, &range.from, &range.to)) > 0;)
            if (range.from && !RT_PUSH(*ranges, range))
                return;
        list_functions(&range.die, depth + 1, ranges);
    } while (dwarf_siblingof(&range.die, &range.die) == 0);
}

/* Fills binary->dies, and returns how many there are. */
static size_t find_functions(struct rt_binary *binary, Dwarf_Die *unit, Dwarf_Addr address)
{
    struct known_die *known = rt_table_find(&binary->known, &unit->addr);
    if (!known && (known = rt_table_insert(&binary->known, &unit->addr)))
        list_functions(unit, 0, &known->ranges);
    if (!known)
        return 0;
    size_t count = 0;
    RT_EACH (const struct function_range, range, known->ranges) {
        if (range->from <= address && address < range->to) {
            binary->dies[0] = range->die;
            count = 1;
        }
    }
    Dwarf_Die die = binary->dies[0];
    for (int depth = 0; count && depth < MAX_NESTING && dwarf_child(&die, &die) == 0; depth++) {
        while (dwarf_haspc(&die, address) <= 0)
            if (dwarf_siblingof(&die, &die) != 0)
                return count;
        /* The innermost is the one that the line belongs to, so it takes the last place. */
        if (dwarf_tag(&die) == DW_TAG_inlined_subroutine) {
            count += count < RT_MAX_INLINED;
            binary->dies[count - 1] = die;
        }
    }
    return count;
}

static void set_line(struct rt_binary *binary, size_t index, Dwarf_Die *unit, const char *file,
                     int64_t number)
{
    if (!file || number <= 0)
        return;
    const char *folder = text_attribute(unit, DW_AT_comp_dir);
    char **joined = &binary->files[index];
    free(*joined);
    *joined = *file != '/' && folder && *folder == '/'
                  ? strdup(rt_path_of("%s/%s", folder, file).text)
                  : NULL;
    binary->lines[index].file = *joined ? *joined : file;
    binary->lines[index].line = (uint32_t)number;
}

size_t rt_binary_find(struct rt_binary *binary, uint64_t address,
                      const struct rt_source_line **lines)
{
    *lines = memset(binary->lines, 0, sizeof binary->lines);
    Dwarf_Addr bias;
    Dwarf_Die *unit = find_unit(binary->module, address, &bias);
    if (!unit)
        return 1;
    size_t count = find_functions(binary, unit, address - bias);
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(unit, &files, NULL);
    for (size_t i = 0; i < count; i++) {
        Dwarf_Die *die = &binary->dies[i];
        const char *name = text_attribute(die, DW_AT_linkage_name);
        binary->lines[i].function =
            name && !strncmp(name, "_Z", 2) ? name : text_attribute(die, DW_AT_name);
        if (i && files)
            set_line(binary, i - 1, unit,
                     dwarf_filesrc(files, number_attribute(die, DW_AT_call_file), NULL, NULL),
                     (int64_t)number_attribute(die, DW_AT_call_line));
    }
    count = RT_MAX(count, 1);
    Dwarf_Line *line = dwarf_getsrc_die(unit, address - bias);
    int number;
    if (line && dwarf_lineno(line, &number) == 0)
        set_line(binary, count - 1, unit, dwarf_linesrc(line, NULL, NULL), number);
    return count;
}

/* The entry that names the function, among its scopes. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Attribute link;
    for (int step = 0; step < 8; step++)
        if (!(dwarf_attr(&die, DW_AT_abstract_origin, &link) ||
              dwarf_attr(&die, DW_AT_specification, &link)) ||
            !dwarf_formref_die(&link, &die))
            break;
    return die;
}

/* A function that only its own file sees may have no symbol. NULL without a name or memory. */
static char *qualified_name(Dwarf_Die *declaration)
{
    const char *own = text_attribute(declaration, DW_AT_name);
    char *name = own ? strdup(own) : NULL;
    Dwarf_Die *scopes = NULL;
    int count = name ? dwarf_getscopes_die(declaration, &scopes) : 0;
    /* The first is the function, and the last its unit. */
    for (int i = 1; name && i < count - 1; i++) {
        const char *scope = text_attribute(&scopes[i], DW_AT_name);
        bool is_procedure = dwarf_tag(&scopes[i]) == DW_TAG_subprogram;
        /* The symbol of a lambda has the function around it, but not that of a contained one. */
        if (is_procedure && i == 1)
            break;
        char *inner = name;
        if (scope && asprintf(&name, "%s::%s", scope, inner) < 0)
            name = NULL;
        if (scope)
            free(inner);
    }
    free(scopes);
    return name;
}

const char *rt_binary_function(struct rt_binary *binary, size_t index)
{
    Dwarf_Die declaration = declaration_of(binary->dies[index]);
    struct known_die *known = rt_table_insert(&binary->known, &declaration.addr);
    if (known && !known->name) {
        const char *symbol = text_attribute(&binary->dies[index], DW_AT_linkage_name);
        known->name = symbol ? rt_name_of_function(symbol) : qualified_name(&declaration);
    }
    return known ? known->name : NULL;
}

const char *rt_binary_symbol(struct rt_binary *binary, uint64_t address)
{
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name =
        dwfl_module_addrinfo(binary->module, address, &offset, &symbol, NULL, NULL, NULL);
    /* In a stripped file, the nearest symbol may be another function's. */
    return name && offset < symbol.st_size ? name : NULL;
}

uint64_t rt_binary_detail(struct rt_binary *binary)
{
    Dwarf_Addr bias;
    int symbols = dwfl_module_getsymtab(binary->module);
    return 2 * (uint64_t)RT_MAX(symbols, 0) + (dwfl_module_getdwarf(binary->module, &bias) != NULL);
}

#else

struct rt_binary *rt_binary_open(const struct rt_binary_name *name, bool may_download,
                                 const char **why)
{
    (void)name, (void)may_download;
    *why = "was not read: ringtrace was built without libdw (on Debian and Ubuntu: libdw-dev)";
    return NULL;
}

void rt_binary_close(struct rt_binary *binary)
{
    (void)binary;
}

size_t rt_binary_find(struct rt_binary *binary, uint64_t address,
                      const struct rt_source_line **lines)
{
    static const struct rt_source_line unknown;
    (void)binary, (void)address;
    *lines = &unknown;
    return 1;
}

const char *rt_binary_function(struct rt_binary *binary, size_t index)
{
    (void)binary, (void)index;
    return NULL;
}

const char *rt_binary_symbol(struct rt_binary *binary, uint64_t address)
{
    (void)binary, (void)address;
    return NULL;
}

uint64_t rt_binary_detail(struct rt_binary *binary)
{
    (void)binary;
    return 0;
}

#endif
