#include "symbols.h"

#include "code.h"
#include "common/descriptors.h"
#include "common/table.h"
#include "core/recorder.h"
#include "formats/stacks.h"
#include "modules/symbol_file.h"

#include <stdlib.h>

#define LONGEST_NAME 4096
#define STRETCH_BYTES 4096
#define STRETCHES 4096

struct wanted {
    uint64_t start;
    uint32_t module;
    uint32_t name; /* Where the best so far is among the strings, or 0. */
    unsigned merit;
};

static struct rt_table seen = {.key_size = sizeof(uint64_t), .entry_size = sizeof(uint64_t)};
static struct rt_buffer pending;

void rt_symbols_want(uint32_t module, uint64_t start)
{
    uint64_t id = rt_function_id(module, start);
    struct wanted wanted = {.start = start, .module = module};
    if (!rt_table_find(&seen, &id) && rt_table_insert(&seen, &id))
        rt_buffer_append(&pending, &wanted, sizeof wanted);
}

bool rt_symbols_are_wanted(void)
{
    return pending.size;
}

/* Those that are wanted of one module, by address. */
struct search {
    struct rt_symbol_file file;
    struct wanted *all;
    size_t count;
    bool is_near[STRETCHES]; /* One of them may start in this stretch of the module, or the next. */
};

/* Of several names for one function, users know the one with the fewest leading underscores. */
static unsigned merit_of(const struct rt_symbol_file *file, const Elf64_Sym *symbol)
{
    char start[4];
    rt_symbol_file_name(file, symbol->st_name, start, sizeof start);
    return 8 - 2 * (unsigned)strspn(start, "_") + (ELF64_ST_BIND(symbol->st_info) != STB_LOCAL);
}

static void offer(const Elf64_Sym *symbol, void *argument)
{
    const struct search *search = argument;
    if (symbol->st_size <= STRETCH_BYTES &&
        !search->is_near[symbol->st_value / STRETCH_BYTES % STRETCHES])
        return;
    struct wanted *all = search->all;
    size_t low = 0;
    for (size_t high = search->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (all[middle].start < symbol->st_value)
            low = middle + 1;
        else
            high = middle;
    }
    uint64_t size = symbol->st_size ? symbol->st_size : 1;
    for (; low < search->count && all[low].start - symbol->st_value < size; low++) {
        unsigned merit = merit_of(&search->file, symbol);
        if (merit > all[low].merit) {
            all[low].merit = merit;
            all[low].name = symbol->st_name;
        }
    }
}

static void define_in_module(struct wanted *all, size_t count)
{
    bool is_program;
    const struct rt_module_entry *entry = rt_code_definition(all->module, &is_program).data;
    struct search search = {.all = all, .count = count};
    if (!rt_symbol_file_open(entry, is_program, &search.file))
        return;
    for (size_t i = 0; i < count; i++) {
        uint64_t stretch = all[i].start / STRETCH_BYTES;
        search.is_near[stretch % STRETCHES] = search.is_near[(stretch - 1) % STRETCHES] = true;
    }
    rt_symbol_file_visit(&search.file, offer, &search);
    for (const struct wanted *each = all; each < all + count; each++) {
        char name[LONGEST_NAME + 1];
        size_t length = rt_symbol_file_name(&search.file, each->name, name, sizeof name);
        if (length && length < LONGEST_NAME)
            rt_define_if_spare(RT_DEFINE_FUNCTION, rt_function_id(each->module, each->start),
                               (struct rt_bytes){name, length});
    }
    rt_direct_close(search.file.descriptor);
}

static int by_place(const void *a, const void *b)
{
    const struct wanted *left = a, *right = b;
    if (left->module != right->module)
        return left->module < right->module ? -1 : 1;
    return (left->start > right->start) - (left->start < right->start);
}

void rt_symbols_define(void)
{
    struct wanted *all = (struct wanted *)pending.data;
    size_t count = pending.size / sizeof *all;
    if (count)
        qsort(all, count, sizeof *all, by_place);
    for (size_t from = 0, to = 0; from < count; from = to) {
        while (to < count && all[to].module == all[from].module)
            to++;
        define_in_module(all + from, to - from);
    }
    pending.size = 0;
}
