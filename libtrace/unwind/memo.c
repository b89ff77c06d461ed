#include "unwind/memo.h"

#include "unwind/memory.h"

#include <string.h>

size_t rt_memo_read(struct rt_memo *memo, uint64_t address, void *bytes, size_t size)
{
    size = size < RT_MEMO_BYTES ? size : RT_MEMO_BYTES;
    if (!memo || !address)
        return rt_memory_read(address, bytes, size);
    size_t count = sizeof memo->pieces / sizeof *memo->pieces;
    struct rt_memo_piece *piece =
        &memo->pieces[(address * UINT64_C(0x9e3779b97f4a7c15) >> 48) % count];
    if (piece->address != address) {
        size_t got = rt_memory_read(address, piece->bytes, RT_MEMO_BYTES);
        piece->address = got == RT_MEMO_BYTES ? address : 0;
        size = size < got ? size : got;
    }
    memcpy(bytes, piece->bytes, size);
    return size;
}
