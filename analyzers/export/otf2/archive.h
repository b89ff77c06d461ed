/* An OTF2 archive while it is written: events.c writes each thread's events, and notes what they
 * refer to; definitions.c then defines that. Failures reach the library's error callback. */
#ifndef RT_OTF2_ARCHIVE_H
#define RT_OTF2_ARCHIVE_H

#include "base/memory.h"
#include "cli/command.h"

#include <otf2/otf2.h>

/* In each of these tables, an entry's place is its number in the archive. */

struct rt_otf2_location {
    uint64_t key; /* The thread << 32 | the rank. */
    uint64_t events;
};

struct rt_otf2_region {
    uint16_t key; /* The call. */
    bool is_collective;
    OTF2_CollectiveOp operation;
    OTF2_RegionRole role;
};

struct rt_otf2_comm {
    struct {
        const struct ringtrace_comm *comm;
        const struct ringtrace_group *groups[2];
    } key;
    bool within_world; /* Otherwise it is defined, but empty and unused. */
};

struct rt_otf2 {
    const struct rt_trace *trace;
    OTF2_Archive *archive;
    struct rt_table locations;
    struct rt_table regions;
    struct rt_table comms; /* The first is the world, and has no key. */
    int64_t last_ns;
    char *failure; /* The library's first complaint, or NULL. */
};

static inline uint32_t rt_otf2_number(const struct rt_table *table, const void *entry)
{
    return (uint32_t)((size_t)((const char *)entry - (const char *)table->entries) /
                      table->entry_size);
}

/* False, after an error message, if the trace cannot be read. */
bool rt_otf2_write_events(struct rt_otf2 *otf2);
void rt_otf2_write_definitions(struct rt_otf2 *otf2);

/* Finds or adds a call's region. */
struct rt_otf2_region *rt_otf2_region_of(struct rt_otf2 *otf2, uint16_t call);

#endif
