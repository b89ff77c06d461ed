#include "mpi/unwind.h"

#include "formats/modules.h"
#include "mpi/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <unwind.h>

#define SLOT_BITS 10

static bool in_binding(uintptr_t address)
{
    /* A page and its answer, in one word. dladdr searches a whole symbol table. */
    static _Atomic uintptr_t known[1 << SLOT_BITS];
    uintptr_t page = address >> 12;
    _Atomic uintptr_t *slot = &known[rt_key_slot(page, 64 - SLOT_BITS)];
    uintptr_t word = atomic_load_explicit(slot, memory_order_relaxed);
    if (word >> 1 != page) {
        Dl_info info;
        word = page << 1 | (dladdr((void *)address, &info) && info.dli_fname &&
                            rt_module_is_binding(info.dli_fname));
        atomic_store_explicit(slot, word, memory_order_relaxed);
    }
    return word & 1;
}

struct search {
    uintptr_t site;
    bool passed; /* The wrapper's own frames are behind. */
};

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument)
{
    struct search *search = argument;
    uintptr_t address = _Unwind_GetIP(context);
    if (!search->passed) {
        search->passed = address == search->site;
    } else if (address && !in_binding(address)) {
        search->site = address;
        return _URC_END_OF_STACK;
    }
    return _URC_NO_REASON;
}

uintptr_t rt_unwind_site(uintptr_t site)
{
    int saved_errno = errno;
    struct search search = {site, false};
    if (in_binding(site))
        _Unwind_Backtrace(visit, &search);
    errno = saved_errno;
    return search.site;
}
