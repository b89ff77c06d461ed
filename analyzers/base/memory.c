#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *rt_must(void *pointer)
{
    if (!pointer) {
        /* Not rt_error, which allocates. */
        fputs("ringtrace: error: out of memory: ask for less, as with --ranks or --by node\n",
              stderr);
        exit(RT_EXIT_FAILED);
    }
    return pointer;
}

void *rt_allocate(size_t count, size_t size)
{
    return rt_must(calloc(count ? count : 1, size));
}

void *rt_grow(void *items, size_t count, size_t size)
{
    /* The capacity is the next power of two. */
    if (items && (count & (count - 1)))
        return items;
    return rt_must(reallocarray(items, count ? 2 * count : 1, size));
}

char *rt_sprintf(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text;
    int length = vasprintf(&text, format, values);
    va_end(values);
    return rt_must(length < 0 ? NULL : text);
}

void rt_table_sort(struct rt_table *table, int (*compare)(const void *, const void *))
{
    if (table->count)
        qsort(table->entries, table->count, table->entry_size, compare);
}
