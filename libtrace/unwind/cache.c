#include "unwind/cache.h"

#include "unwind/memory.h"

#include <string.h>

size_t rt_cache_read(struct rt_read_cache *cache, uint64_t address, void *bytes, size_t size)
{
    size = size < RT_CACHED_BYTES ? size : RT_CACHED_BYTES;
    if (!cache || !address)
        return rt_memory_read(address, bytes, size);
    size_t count = sizeof cache->pieces / sizeof *cache->pieces;
    struct rt_cache_piece *piece =
        &cache->pieces[(address * UINT64_C(0x9e3779b97f4a7c15) >> 48) % count];
    if (piece->address != address) {
        size_t got = rt_memory_read(address, piece->bytes, RT_CACHED_BYTES);
        piece->address = got == RT_CACHED_BYTES ? address : 0;
        size = size < got ? size : got;
    }
    memcpy(bytes, piece->bytes, size);
    return size;
}
