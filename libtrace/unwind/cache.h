/* Small pieces of memory that does not change, as they were last read. */
#ifndef RT_UNWIND_CACHE_H
#define RT_UNWIND_CACHE_H

#include <stddef.h>
#include <stdint.h>

#define RT_CACHED_BYTES 56

/* Zero is empty. */
struct rt_read_cache {
    struct rt_cache_piece {
        uint64_t address;
        uint8_t bytes[RT_CACHED_BYTES];
    } pieces[128];
};

/* Like rt_memory_read, but gives at most RT_CACHED_BYTES, and asks the kernel only for those that
 * `cache` lacks. That may be NULL. */
size_t rt_cache_read(struct rt_read_cache *cache, uint64_t address, void *bytes, size_t size);

#endif
