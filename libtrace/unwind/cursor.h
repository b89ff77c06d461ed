/* Reads DWARF's numbers from a range of memory that may be damaged or gone. After the first read
 * that fails, all give 0. */
#ifndef RT_UNWIND_CURSOR_H
#define RT_UNWIND_CURSOR_H

#include <stdbool.h>
#include <stdint.h>

/* The encodings of pointers in .eh_frame, from the Linux Standard Base. */
enum {
    RT_POINTER_FORMAT = 0x0f,
    RT_POINTER_I32 = 0x0b,
    RT_POINTER_FROM_HERE = 0x10,
    RT_POINTER_FROM_TABLE = 0x30
};

struct rt_cursor {
    uint64_t at;
    uint64_t end;
    bool failed;
    uint32_t held; /* How many bytes from `held_from` on are in the window. */
    uint64_t held_from;
    uint8_t window[256];
};

void rt_cursor_open(struct rt_cursor *cursor, uint64_t from, uint64_t size);

/* The same, for a range that is read again and again. `cache` may be NULL. */
struct rt_read_cache;
void rt_cursor_recall(struct rt_cursor *cursor, struct rt_read_cache *cache, uint64_t from,
                      uint64_t size);

static inline bool rt_cursor_has_more(const struct rt_cursor *cursor)
{
    return !cursor->failed && cursor->at < cursor->end;
}

void rt_cursor_skip(struct rt_cursor *cursor, uint64_t size);

/* Signed numbers come sign-extended, and arithmetic on them wraps. */
uint64_t rt_cursor_unsigned(struct rt_cursor *cursor, unsigned size);
uint64_t rt_cursor_signed(struct rt_cursor *cursor, unsigned size);
uint64_t rt_cursor_uleb(struct rt_cursor *cursor);
uint64_t rt_cursor_sleb(struct rt_cursor *cursor);

/* Fails for one that is neither absolute nor relative to its own place. */
uint64_t rt_cursor_pointer(struct rt_cursor *cursor, unsigned encoding);

#endif
