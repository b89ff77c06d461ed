/* Allocation for the command, which has nothing better to do without memory than to say so and
 * exit 2. None of these returns NULL; release with free. */
#ifndef RT_MEMORY_H
#define RT_MEMORY_H

#include "base/message.h"
#include "common/table.h"

#include <stddef.h>

#define RT_LENGTH(array) (sizeof(array) / sizeof *(array))

/* Passes on the result of any allocating call, unless it is NULL. */
__attribute__((returns_nonnull)) void *rt_must(void *pointer);

/* Zeroed. */
__attribute__((returns_nonnull)) void *rt_allocate(size_t count, size_t size);

/* Makes room for one more item in an array that holds `count` and has only ever grown this way. */
__attribute__((returns_nonnull)) void *rt_grow(void *items, size_t count, size_t size);

__attribute__((returns_nonnull)) RT_PRINTF(1) char *rt_sprintf(const char *format, ...);

/* Finds an entry, or adds one that is zero after its key. */
static inline void *rt_table_get(struct rt_table *table, const void *key)
{
    return rt_must(rt_table_insert(table, key));
}

/* After this the table can only be walked and closed. */
void rt_table_sort(struct rt_table *table, int (*compare)(const void *, const void *));

/* For comparison functions. */
#define RT_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
