#include "unwind/cursor.h"

#include "unwind/cache.h"
#include "unwind/memory.h"

void rt_cursor_open(struct rt_cursor *cursor, uint64_t from, uint64_t size)
{
    cursor->at = cursor->held_from = from;
    cursor->held = 0;
    cursor->failed = __builtin_add_overflow(from, size, &cursor->end);
}

void rt_cursor_recall(struct rt_cursor *cursor, struct rt_read_cache *cache, uint64_t from,
                      uint64_t size)
{
    rt_cursor_open(cursor, from, size);
    if (cache)
        cursor->held = (uint32_t)rt_cache_read(cache, from, cursor->window, RT_CACHED_BYTES);
}

void rt_cursor_skip(struct rt_cursor *cursor, uint64_t size)
{
    if (cursor->at > cursor->end || size > cursor->end - cursor->at)
        cursor->failed = true;
    else
        cursor->at += size;
}

static uint8_t next_byte(struct rt_cursor *cursor)
{
    if (rt_cursor_has_more(cursor) && cursor->at - cursor->held_from >= cursor->held) {
        cursor->held_from = cursor->at;
        cursor->held = (uint32_t)rt_memory_read(cursor->at, cursor->window, sizeof cursor->window);
    }
    if (rt_cursor_has_more(cursor) && cursor->held)
        return cursor->window[cursor->at++ - cursor->held_from];
    cursor->failed = true;
    return 0;
}

static uint64_t extend_sign(uint64_t value, unsigned bits)
{
    return bits && bits < 64 && value >> (bits - 1) & 1 ? value | UINT64_MAX << bits : value;
}

uint64_t rt_cursor_unsigned(struct rt_cursor *cursor, unsigned size)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)next_byte(cursor) << 8 * i;
    return value;
}

uint64_t rt_cursor_signed(struct rt_cursor *cursor, unsigned size)
{
    return extend_sign(rt_cursor_unsigned(cursor, size), 8 * size);
}

static uint64_t read_leb(struct rt_cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned bits = 0; bits < 64; bits += 7) {
        uint8_t byte = next_byte(cursor);
        value |= (uint64_t)(byte & 127) << bits;
        if (byte < 128)
            return is_signed ? extend_sign(value, bits + 7) : value;
    }
    cursor->failed = true;
    return 0;
}

uint64_t rt_cursor_uleb(struct rt_cursor *cursor)
{
    return read_leb(cursor, false);
}

uint64_t rt_cursor_sleb(struct rt_cursor *cursor)
{
    return read_leb(cursor, true);
}

uint64_t rt_cursor_pointer(struct rt_cursor *cursor, unsigned encoding)
{
    static const uint8_t sizes[] = {8, 0, 2, 4, 8};
    unsigned format = encoding & 7, origin = encoding & ~(unsigned)RT_POINTER_FORMAT;
    bool is_signed = encoding & 8;
    if (format >= sizeof sizes || (origin && origin != RT_POINTER_FROM_HERE)) {
        cursor->failed = true;
        return 0;
    }
    uint64_t base = origin ? cursor->at : 0;
    if (!sizes[format])
        return base + read_leb(cursor, is_signed);
    return base + (is_signed ? rt_cursor_signed : rt_cursor_unsigned)(cursor, sizes[format]);
}
