/* Small pieces of memory that does not change, as they were last read. */
#ifndef RT_UNWIND_MEMO_H
#define RT_UNWIND_MEMO_H

#include <stddef.h>
#include <stdint.h>

#define RT_MEMO_BYTES 56

/* Zero is empty. */
struct rt_memo {
    struct rt_memo_piece {
        uint64_t address;
        uint8_t bytes[RT_MEMO_BYTES];
    } pieces[128];
};

/* Like rt_memory_read, but gives at most RT_MEMO_BYTES, and asks the kernel only for those that
 * `memo` lacks. That may be NULL. */
size_t rt_memo_read(struct rt_memo *memo, uint64_t address, void *bytes, size_t size);

#endif
