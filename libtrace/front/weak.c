#include "front/weak.h"

#include "front/objects.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
#define HOLDS_ADDRESS(type) ((type) == R_X86_64_GLOB_DAT || (type) == R_X86_64_64)
#else
#define HOLDS_ADDRESS(type) ((type) == R_AARCH64_GLOB_DAT || (type) == R_AARCH64_ABS64)
#endif

struct reference {
    void **slot;
    bool sealed; /* The loader has made its page read-only. */
    char name[48];
};

struct references {
    struct reference *items;
    size_t count;
};

static const ElfW(Phdr) * segment_of(const struct dl_phdr_info *info, ElfW(Word) type)
{
    for (int i = 0; i < info->dlpi_phnum; i++) {
        if (info->dlpi_phdr[i].p_type == type)
            return &info->dlpi_phdr[i];
    }
    return NULL;
}

static void add(struct references *found, const struct dl_phdr_info *info, ElfW(Addr) place,
                const char *name)
{
    struct reference *items = realloc(found->items, (found->count + 1) * sizeof *items);
    if (!items)
        return;
    found->items = items;
    struct reference *item = &items[found->count++];
    const ElfW(Phdr) *relro = segment_of(info, PT_GNU_RELRO);
    item->slot = (void **)(info->dlpi_addr + place);
    /* The loader protects whole pages only. */
    item->sealed = relro && place >= relro->p_vaddr &&
                   place < ((relro->p_vaddr + relro->p_memsz) & -(ElfW(Addr))getpagesize());
    snprintf(item->name, sizeof item->name, "%s", name);
}

static ElfW(Addr) dynamic_value(const ElfW(Dyn) * entry, ElfW(Sxword) tag)
{
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

static bool is_weak_mpi_reference(const ElfW(Sym) * symbol, const char *strings)
{
    const char *name = strings + symbol->st_name;
    return ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF &&
           strncmp(name + (*name == 'P'), "MPI", 3) == 0;
}

/* A C++ library has some hundred undefined symbols, and a hundred times as many relocations. In a
 * library the undefined ones stand before those in the GNU hash table, unless that is empty. A
 * program's table also holds those that it both calls and takes the address of. */
static bool may_refer_weakly(const uint32_t *table, const ElfW(Sym) * symbols, const char *strings)
{
    uint32_t bucket_count = table[0];
    uint32_t first_hashed = table[1];
    if (bucket_count <= 1)
        return true;
    for (uint32_t i = 1; i < first_hashed; i++) {
        if (is_weak_mpi_reference(&symbols[i], strings))
            return true;
    }
    return false;
}

/* Only collects: dlsym under dl_iterate_phdr's lock could deadlock. */
static int collect(struct dl_phdr_info *info, size_t size, void *found)
{
    (void)size;
    const ElfW(Phdr) *segment = segment_of(info, PT_DYNAMIC);
    if (!segment)
        return 0;
    const ElfW(Dyn) *dynamic = (const ElfW(Dyn) *)(info->dlpi_addr + segment->p_vaddr);
    const ElfW(Rela) *relocations =
        rt_object_address(info->dlpi_addr, dynamic_value(dynamic, DT_RELA));
    const ElfW(Sym) *symbols =
        rt_object_address(info->dlpi_addr, dynamic_value(dynamic, DT_SYMTAB));
    const char *strings = rt_object_address(info->dlpi_addr, dynamic_value(dynamic, DT_STRTAB));
    ElfW(Addr) table = dynamic_value(dynamic, DT_GNU_HASH);
    bool is_library = *info->dlpi_name;
    if (is_library && table &&
        !may_refer_weakly(rt_object_address(info->dlpi_addr, table), symbols, strings))
        return 0;
    size_t count = dynamic_value(dynamic, DT_RELASZ) / sizeof *relocations;
    /* Those that name no symbol come first. */
    for (size_t i = dynamic_value(dynamic, DT_RELACOUNT); i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        if (HOLDS_ADDRESS(ELF64_R_TYPE(relocations[i].r_info)) &&
            is_weak_mpi_reference(symbol, strings) && !dynamic_value(dynamic, DT_TEXTREL))
            add(found, info, relocations[i].r_offset, strings + symbol->st_name);
    }
    return 0;
}

static void clear(const struct reference *reference)
{
    size_t size = (size_t)getpagesize();
    void *page = (void *)((uintptr_t)reference->slot & -size);
    if (reference->sealed && mprotect(page, size, PROT_READ | PROT_WRITE) != 0)
        return;
    *reference->slot = NULL;
    if (reference->sealed)
        mprotect(page, size, PROT_READ);
}

void rt_weak_references_correct(void *library)
{
    struct references found = {0};
    dl_iterate_phdr(collect, &found);
    for (size_t i = 0; i < found.count; i++) {
        const struct reference *each = &found.items[i];
        if (rt_object_is_front(*each->slot) && !dlsym(RTLD_NEXT, each->name) &&
            !(library && dlsym(library, each->name)))
            clear(each);
    }
    free(found.items);
    if (found.count)
        dlerror();
}

__attribute__((constructor)) static void correct_at_start(void)
{
    int saved_errno = errno;
    rt_weak_references_correct(NULL);
    errno = saved_errno;
}
