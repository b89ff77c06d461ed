/* The symbols and line tables of one program or library. Not thread-safe. */
#ifndef RT_BINARY_H
#define RT_BINARY_H

#include "formats/modules.h"

/* A module as all processes share it. It has no padding, so it can be a table's key. */
struct rt_binary_name {
    const char *path;
    const void *identity;
    uint32_t identity_size;
    uint32_t identity_kind;
};

struct rt_binary;

/* NULL unless the very file that ran can be read; then `why` ends a sentence about it. With
 * `may_download`, its debug information may come from a server. */
struct rt_binary *rt_binary_open(const struct rt_binary_name *name, bool may_download,
                                 const char **why);
void rt_binary_close(struct rt_binary *binary);

/* What is unknown is NULL, or line 0. */
struct rt_source_line {
    const char *function; /* A C++ symbol, or else the name in the source. */
    const char *file;
    uint32_t line;
};

#define RT_MAX_INLINED 64

/* Gives the function that holds an address in the file, and then those that are inlined into it
 * there, each with its line. Returns how many there are, at least 1. They last until the next call.
 */
size_t rt_binary_find(struct rt_binary *binary, uint64_t address,
                      const struct rt_source_line **lines);

/* One of those, named as rt_name_of_function names its symbol; or NULL. */
const char *rt_binary_function(struct rt_binary *binary, size_t index);

/* Differs between copies of one binary if only one has its symbols or its debug information. */
uint64_t rt_binary_detail(struct rt_binary *binary);

/* The symbol that holds the address, or NULL. This searches them all. */
const char *rt_binary_symbol(struct rt_binary *binary, uint64_t address);

#endif
