/* The framing of files and blocks. */
#include "formats/block.h"

#include <lz4.h>
#include <stdlib.h>
#include <string.h>

/* The planes of times are noise, in which LZ4 hunts for matches at length. That saves 2% of the
 * bytes, and is worth it unless the events come fast enough for the program to feel it. */
#define HURRIED_TICKS_PER_EVENT 20000
#define MOST_ACCELERATION 32

bool rt_buffer_reserve(struct rt_buffer *buffer, size_t extra)
{
    if (buffer->data && extra <= buffer->capacity - buffer->size)
        return true;
    if (extra > SIZE_MAX / 4 || buffer->size > SIZE_MAX / 4)
        return false;
    size_t capacity = buffer->size + buffer->size / 2 + extra + 64;
    uint8_t *data = realloc(buffer->data, capacity);
    if (!data)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool rt_buffer_append(struct rt_buffer *buffer, const void *bytes, size_t size)
{
    if (!rt_buffer_reserve(buffer, size))
        return false;
    if (size)
        memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    return true;
}

struct rt_file_header rt_file_header_make(void)
{
    struct rt_file_header header = {.magic = RT_FILE_MAGIC, .version = RT_FILE_VERSION};
    header.checksum = rt_checksum(&header, offsetof(struct rt_file_header, checksum));
    return header;
}

static int acceleration_for(const struct rt_block_header *header)
{
    uint64_t hurry = (uint64_t)header->count * HURRIED_TICKS_PER_EVENT /
                     ((header->max_ticks - header->min_ticks) | 1);
    return header->kind != RT_BLOCK_EVENTS ? 1
           : hurry < MOST_ACCELERATION     ? 1 + (int)hurry
                                           : MOST_ACCELERATION;
}

/* `out` has room for LZ4's worst case. */
static struct rt_section pack(struct rt_bytes bytes, int acceleration, uint8_t *out)
{
    if (!bytes.size)
        return (struct rt_section){0};
    int size = (int)bytes.size;
    uint32_t stored = (uint32_t)LZ4_compress_fast(bytes.data, (char *)out, size,
                                                  LZ4_COMPRESSBOUND(size), acceleration);
    return (struct rt_section){stored, (uint32_t)size, rt_checksum(out, stored)};
}

bool rt_block_append(struct rt_block_header header, struct rt_bytes section0,
                     struct rt_bytes section1, struct rt_buffer *out)
{
    if (section0.size > RT_SECTION_MAX || section1.size > RT_SECTION_MAX ||
        !rt_buffer_reserve(out, sizeof header + LZ4_COMPRESSBOUND(section0.size) +
                                    LZ4_COMPRESSBOUND(section1.size)))
        return false;
    uint8_t *payload = out->data + out->size + sizeof header;
    int acceleration = acceleration_for(&header);
    header.magic = RT_BLOCK_MAGIC;
    header.sections[0] = pack(section0, 1, payload);
    header.sections[1] = pack(section1, acceleration, payload + header.sections[0].stored_size);
    header.checksum = rt_checksum(&header, offsetof(struct rt_block_header, checksum));
    memcpy(out->data + out->size, &header, sizeof header);
    out->size += rt_block_size(&header);
    return true;
}

static bool section_plausible(const struct rt_section *section)
{
    /* LZ4 cannot expand a byte into more than 255. */
    return section->size <= RT_SECTION_MAX &&
           section->stored_size <= LZ4_COMPRESSBOUND(section->size) &&
           section->size <= (uint64_t)section->stored_size * 255;
}

bool rt_block_header_valid(const struct rt_block_header *header)
{
    if (header->magic != RT_BLOCK_MAGIC ||
        header->checksum != rt_checksum(header, offsetof(struct rt_block_header, checksum)) ||
        !section_plausible(&header->sections[0]) || !section_plausible(&header->sections[1]) ||
        header->shift > 32)
        return false;
    switch (header->kind) {
    case RT_BLOCK_DEFINITIONS:
        return header->count == header->sections[0].size && header->first >> 48 == 0;
    case RT_BLOCK_EVENTS:
        return header->lane < RT_MAX_LANES && header->count <= RT_BLOCK_MAX_EVENTS &&
               header->rows <= RT_BLOCK_MAX_SIGNATURES && header->rows <= header->count &&
               header->count <= header->sections[1].size && header->first >> 48 == 0;
    case RT_BLOCK_TALLY:
        return header->rows <= RT_TALLY_MAX_TOTALS && header->rows <= header->sections[0].size;
    default:
        return true;
    }
}

bool rt_section_unpack(const struct rt_section *section, const void *stored, void *out)
{
    if (!section->size)
        return true;
    return rt_checksum(stored, section->stored_size) == section->checksum &&
           LZ4_decompress_safe(stored, out, (int)section->stored_size, (int)section->size) ==
               (int)section->size;
}
