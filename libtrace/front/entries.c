#include "front/entries.h"

#include "front/loader.h"
#include "front/stubs.h"

#include <string.h>

/* Arrays, not pointers, so that a process that never calls MPI has nothing to relocate. */
static const char calls[][40] = {
#define RT_SYMBOL(id, name, ...) [id] = "P" #name,
#include "front/symbols.def"
};

static const char fortran[][24] = {
#define RT_FORTRAN(name) #name,
#include "front/fortran.def"
};

#define ENTRY_COUNT (RT_CALL_ENTRIES + sizeof fortran / sizeof *fortran)

_Static_assert(ENTRY_COUNT <= RT_BANK_ENTRIES, "a bank has a stub for each entry");

const char *rt_entry_name(size_t entry)
{
    if (entry >= ENTRY_COUNT)
        return NULL;
    if (entry >= RT_CALL_ENTRIES)
        return fortran[entry - RT_CALL_ENTRIES];
    return calls[entry / 2] + (entry % 2 == 0);
}

RT_EARLY size_t rt_entry_named(const char *name)
{
    const char *rest = name + (*name == 'P');
    if ((rest[0] | ' ') != 'm' || (rest[1] | ' ') != 'p' || (rest[2] | ' ') != 'i')
        return 0;
    for (size_t id = RT_FIRST_ENTRY / 2; rest[3] && id < RT_CALL_ENTRIES / 2; id++) {
        const char *call = calls[id] + 1;
        if (call[4] == rest[4] && strcmp(rest, call) == 0)
            return 2 * id + (rest != name);
    }
    for (size_t entry = RT_CALL_ENTRIES; entry < ENTRY_COUNT; entry++) {
        if (strcmp(name, rt_entry_name(entry)) == 0)
            return entry;
    }
    return 0;
}
