/* What the dynamic loader knows of a program or library. Call these from dl_iterate_phdr only. */
#ifndef RT_LOADED_H
#define RT_LOADED_H

#include "formats/block.h"
#include "formats/modules.h"

#include <link.h>

/* An entry with only its addresses filled in. They span nothing if it has no code. */
struct rt_module_entry rt_loaded_extent(const struct dl_phdr_info *info);

/* True if it names an MPI library or ringtrace among those that it needs. */
bool rt_loaded_links_mpi(const struct dl_phdr_info *info);

/* Replaces the content of `out` with its whole entry. False without memory or a path. */
bool rt_loaded_describe(const struct dl_phdr_info *info, struct rt_buffer *out);

#endif
