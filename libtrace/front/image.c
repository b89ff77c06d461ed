#include "front/image.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
#define HOLDS_ADDRESS(type) \
    ((type) == R_X86_64_JUMP_SLOT || (type) == R_X86_64_GLOB_DAT || (type) == R_X86_64_64)
#else
#define HOLDS_ADDRESS(type) \
    ((type) == R_AARCH64_JUMP_SLOT || (type) == R_AARCH64_GLOB_DAT || (type) == R_AARCH64_ABS64)
#endif

#define HIDDEN_FIRST_VERSION 0x8002

/* The segment of a type that holds an address; or, if that is NULL, the first of the type. */
static const ElfW(Phdr) * segment_of(const struct rt_image *image, ElfW(Word) type, const void *at)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        if (segment->p_type == type &&
            (!at || (uintptr_t)at - image->bias - segment->p_vaddr < segment->p_memsz))
            return segment;
    }
    return NULL;
}

static ElfW(Addr) value_of(const struct rt_image *image, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *entry = image->dynamic;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

static const void *table_of(const struct rt_image *image, ElfW(Sxword) tag)
{
    ElfW(Addr) value = value_of(image, tag);
    return value ? rt_image_address(image->bias, value) : NULL;
}

bool rt_image_open(const struct dl_phdr_info *info, struct rt_image *image)
{
    *image = (struct rt_image){.path = info->dlpi_name,
                               .bias = info->dlpi_addr,
                               .segments = info->dlpi_phdr,
                               .segment_count = info->dlpi_phnum};
    const ElfW(Phdr) *segment = segment_of(image, PT_DYNAMIC, NULL);
    if (!segment)
        return false;
    image->dynamic = (const ElfW(Dyn) *)(image->bias + segment->p_vaddr);
    image->symbols = table_of(image, DT_SYMTAB);
    image->strings = table_of(image, DT_STRTAB);
    return image->symbols && image->strings;
}

bool rt_image_holds(const struct rt_image *image, const void *address)
{
    return address && segment_of(image, PT_LOAD, address);
}

const char *rt_image_soname(const struct rt_image *image)
{
    return image->strings + value_of(image, DT_SONAME);
}

const char *rt_image_name(const struct rt_image *image)
{
    const char *soname = rt_image_soname(image);
    return basename(*soname ? soname : image->path);
}

bool rt_image_needs(const struct rt_image *image, const char *name)
{
    for (const ElfW(Dyn) *entry = image->dynamic; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_NEEDED &&
            strcmp(basename(image->strings + entry->d_un.d_val), name) == 0)
            return true;
    }
    return false;
}

static bool is_definition(const struct rt_image *image, uint32_t index, const char *name)
{
    const ElfW(Sym) *symbol = &image->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && strcmp(image->strings + symbol->st_name, name) == 0;
}

uint32_t rt_image_hash(const char *name)
{
    uint32_t hash = 5381;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        hash = 33 * hash + *at;
    return hash;
}

/* With no name, any symbol that has the hash will do. */
static uint32_t find_by_gnu_hash(const struct rt_image *image, const uint32_t *table, uint32_t hash,
                                 const char *name)
{
    uint32_t bucket_count = table[0];
    uint32_t first_hashed = table[1];
    const uint32_t *buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof *table);
    const uint32_t *chains = buckets + bucket_count;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        uint32_t link = chains[index - first_hashed];
        if ((link ^ hash) <= 1 && (!name || is_definition(image, index, name)))
            return index;
        if (link & 1)
            break;
    }
    return 0;
}

size_t rt_image_symbol_count(const struct rt_image *image)
{
    const uint32_t *table = table_of(image, DT_GNU_HASH);
    if (!table) {
        table = table_of(image, DT_HASH);
        return table ? table[1] : 0;
    }
    /* The symbols end with the last of the chains. */
    const uint32_t *buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof *table);
    uint32_t last = 0;
    for (uint32_t i = 0; i < table[0]; i++)
        last = buckets[i] > last ? buckets[i] : last;
    if (!last)
        return table[1];
    while (!(buckets[table[0] + last - table[1]] & 1))
        last++;
    return last + 1;
}

const ElfW(Sym) * rt_image_definition(const struct rt_image *image, const char *name)
{
    const uint32_t *table = table_of(image, DT_GNU_HASH);
    if (table) {
        uint32_t index = find_by_gnu_hash(image, table, rt_image_hash(name), name);
        return index ? &image->symbols[index] : NULL;
    }
    /* Few files have only the older table, whose second word counts the symbols. */
    table = table_of(image, DT_HASH);
    for (uint32_t index = 1; table && index < table[1]; index++) {
        if (is_definition(image, index, name))
            return &image->symbols[index];
    }
    return NULL;
}

size_t rt_image_rule_out(const struct rt_image *image, struct rt_hashed *names, size_t count)
{
    const uint32_t *table = table_of(image, DT_GNU_HASH);
    if (!table || !table[2])
        return 0;
    /* The table starts with a Bloom filter, of two bits for each symbol. */
    const uint64_t *filter = (const uint64_t *)(table + 4);
    for (size_t i = count; i--;) {
        uint32_t hash = names[i].hash;
        uint64_t word = filter[hash / 64 & (table[2] - 1)];
        if (word >> hash % 64 & word >> (hash >> table[3]) % 64 & 1 &&
            find_by_gnu_hash(image, table, hash, NULL))
            names[i] = names[--count];
    }
    return count;
}

bool rt_image_may_need_weakly(const struct rt_image *image, size_t (*is_wanted)(const char *name))
{
    /* Undefined symbols come before those that are hashed, but for some of a program's. A file that
     * exports nothing may not say where they end. */
    const uint32_t *table = table_of(image, DT_GNU_HASH);
    if (!table || table[1] <= 1 || !*image->path)
        return true;
    for (const ElfW(Sym) *symbol = image->symbols; symbol < image->symbols + table[1]; symbol++)
        if (ELF64_ST_BIND(symbol->st_info) == STB_WEAK &&
            is_wanted(image->strings + symbol->st_name))
            return true;
    return false;
}

void *rt_image_find(const struct rt_image *image, const char *name)
{
    const ElfW(Sym) *symbol = rt_image_definition(image, name);
    bool plain = symbol && ELF64_ST_TYPE(symbol->st_info) != STT_GNU_IFUNC;
    return plain ? (void *)(image->bias + symbol->st_value) : NULL;
}

bool rt_image_mentions(const struct rt_image *image, const char *name)
{
    /* Linkers may store a name as the tail of another, so only its end is known to be marked. */
    return memmem(image->strings, value_of(image, DT_STRSZ), name, strlen(name) + 1) != NULL;
}

/* AddressSanitizer's own list of an object's variables has slots too, and is poisoned. */
__attribute__((no_sanitize("address"))) static uintptr_t slot_value(const uintptr_t *slot)
{
    return __atomic_load_n(slot, __ATOMIC_RELAXED);
}

bool rt_image_each_reference(const struct rt_image *image, uintptr_t from, uintptr_t to,
                             rt_reference_visitor *visit, void *context)
{
    size_t data_count = value_of(image, DT_RELASZ) / sizeof(ElfW(Rela));
    size_t count = data_count + value_of(image, DT_PLTRELSZ) / sizeof(ElfW(Rela));
    const ElfW(Rela) *data = table_of(image, DT_RELA);
    const ElfW(Rela) *calls = table_of(image, DT_JMPREL);
    /* Those that name no symbol come first. */
    for (size_t i = value_of(image, DT_RELACOUNT); i < count; i++) {
        const ElfW(Rela) *relocation = i < data_count ? &data[i] : &calls[i - data_count];
        uintptr_t *slot = (uintptr_t *)(image->bias + relocation->r_offset);
        if (!HOLDS_ADDRESS(ELF64_R_TYPE(relocation->r_info)) || (uintptr_t)slot % sizeof *slot ||
            slot_value(slot) - from >= to - from)
            continue;
        const ElfW(Sym) *symbol = &image->symbols[ELF64_R_SYM(relocation->r_info)];
        if (!visit((struct rt_reference){(void **)slot, symbol, i >= data_count}, context))
            return false;
    }
    return true;
}

static int protection_of(const struct rt_image *image, const void *place, uintptr_t page_size)
{
    ElfW(Word) flags = segment_of(image, PT_LOAD, place)->p_flags;
    const ElfW(Phdr) *sealed = segment_of(image, PT_GNU_RELRO, NULL);
    /* The loader protects whole pages only, rounding both ends down. */
    if (sealed && (uintptr_t)place >= ((image->bias + sealed->p_vaddr) & -page_size) &&
        (uintptr_t)place < ((image->bias + sealed->p_vaddr + sealed->p_memsz) & -page_size))
        return PROT_READ;
    return PROT_READ | (flags & PF_W ? PROT_WRITE : 0) | (flags & PF_X ? PROT_EXEC : 0);
}

/* Other threads may be reading the place, or running code on its page. */
static bool store(const struct rt_image *image, const void *place, uint64_t value, size_t size)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    uintptr_t page_size = (uintptr_t)getpagesize();
    void *page = (void *)((uintptr_t)place & -page_size);
    int protection = protection_of(image, place, page_size);
    bool sealed = !(protection & PROT_WRITE);
    pthread_mutex_lock(&lock);
    bool open = !sealed || mprotect(page, page_size, protection | PROT_WRITE) == 0;
    if (open && size == sizeof(uint64_t))
        __atomic_store_n((uint64_t *)place, value, __ATOMIC_SEQ_CST);
    else if (open)
        __atomic_store_n((uint16_t *)place, (uint16_t)value, __ATOMIC_SEQ_CST);
    if (open && sealed)
        mprotect(page, page_size, protection);
    pthread_mutex_unlock(&lock);
    return open;
}

bool rt_image_bind(const struct rt_image *image, struct rt_reference reference, void *address)
{
    return store(image, reference.slot, (uintptr_t)address, sizeof *reference.slot);
}

bool rt_image_redefine(const struct rt_image *image, const ElfW(Sym) * symbol, void *address)
{
    uint64_t value = (uintptr_t)address - image->bias;
    if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
        return false;
    return symbol->st_value == value || store(image, &symbol->st_value, value, sizeof value);
}

bool rt_image_show(const struct rt_image *image, const ElfW(Sym) * symbol, bool visible)
{
    const ElfW(Versym) *versions = table_of(image, DT_VERSYM);
    const ElfW(Versym) *version = &versions[symbol - image->symbols];
    ElfW(Versym) wanted = visible ? VER_NDX_GLOBAL : HIDDEN_FIRST_VERSION;
    return *version == wanted || store(image, version, wanted, sizeof wanted);
}
