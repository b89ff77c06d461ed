/* Series of 16-bit codes as bit planes. Times are mostly noise of a few bits, which LZ4 is slow to
 * search and hardly shrinks.
 *
 * Codes go in groups of 32. A group of width w has a 32-bit plane for each of its w low bits. If it
 * is patched, one more plane marks the codes that have higher bits, and a byte for each holds them.
 *
 * With `vectors`, these use the CPU's vector instructions if it has them. The bytes are the same.
 */
#ifndef RT_PLANES_H
#define RT_PLANES_H

#include "varint.h"

#define RT_GROUP 32
#define RT_GROUP_PATCHED 32 /* Added to a width. */
#define RT_CODE_PLANES 16

/* The ends of three columns. A group takes at most 1, RT_GROUP and 2 * RT_GROUP bytes of them, and
 * may scribble on up to 2 * RT_GROUP + 4 bytes of the last. A series may take one more byte of the
 * first, for its stride (stride.h). */
struct rt_packed {
    uint8_t *widths;
    uint8_t *patches;
    uint8_t *planes;
};

/* Here and below, `codes` has room for whole groups. Packing leaves them in any order. */
void rt_planes_pack(uint16_t *codes, size_t count, bool vectors, struct rt_packed *out);

/* `columns` are the same three. False if they end early or hold an impossible width. */
bool rt_planes_unpack(struct rt_input columns[3], size_t count, bool vectors, uint16_t *codes);

#endif
