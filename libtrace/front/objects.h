/* Finding things among the loaded libraries. All of it may change errno and dlerror. */
#ifndef RT_OBJECTS_H
#define RT_OBJECTS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* The file that holds an address; "" if there is none. */
const char *rt_object_path(const void *address);

bool rt_object_is_front(const void *address);

/* A lasting handle on the library, other than this one, that defines `symbol`: the next in the
 * global scope, else the one that `caller` sees, else any. NULL if there is none. */
void *rt_object_defining(const char *symbol, const void *caller);

/* What a dynamic section points to: the loader relocates one only where it is writable. */
static inline const void *rt_object_address(uintptr_t bias, uintptr_t pointer)
{
    return (const void *)(pointer < bias ? pointer + bias : pointer);
}

/* "" if it has none. */
const char *rt_object_soname(void *handle);

/* The path of a module installed with this library, whether it exists or not. */
void rt_module_path(const char *name, char path[PATH_MAX]);

#endif
