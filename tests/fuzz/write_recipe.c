/* write_recipe [--index|--outbox] FILE...: prints the recipe for these trace, state, merged, ring
 * and .prof files. --index makes the trace files, or the first that a merged file has a copy of,
 * such that they are opened by their listings. --outbox moves their second halves into the outbox.
 */
#include "check.h"
#include "formats/definitions.h"
#include "formats/listing.h"
#include "formats/merged.h"
#include "formats/outbox.h"
#include "recipe.h"

#include <string.h>

#define RING_ALIGNMENT 64
#define MOST_PROCESSES 8

static void put(enum rt_recipe_part type, const void *bytes, size_t size)
{
    printf(RT_RECIPE_MARK "%c", type);
    fwrite(bytes, 1, size, stdout);
}

static struct rt_buffer read_file(const char *path)
{
    struct rt_buffer bytes = {0};
    FILE *file = fopen(path, "r");
    RT_CHECK(file);
    for (size_t got = 1; got; bytes.size += got) {
        RT_CHECK(rt_buffer_reserve(&bytes, BUFSIZ));
        got = fread(bytes.data + bytes.size, 1, BUFSIZ, file);
    }
    fclose(file);
    return bytes;
}

/* The recorder's blocks hold whole definitions. */
static void put_definitions(const char *bytes, size_t size)
{
    struct rt_definition_header header;
    for (size_t at = 0; at < size; at += sizeof header + header.size) {
        RT_CHECK(size - at >= sizeof header);
        memcpy(&header, bytes + at, sizeof header);
        RT_CHECK(header.size <= size - at - sizeof header);
        put(RT_PART_DEFINITION, &header.kind, sizeof header.kind);
        fwrite(&header.id, 1, sizeof header.id, stdout);
        fwrite(bytes + at + sizeof header, 1, header.size, stdout);
    }
}

static void put_block(const struct rt_block_header *header, const uint8_t *stored, bool exact)
{
    put(RT_PART_HEADER, header, offsetof(struct rt_block_header, sections));
    for (int i = 0; i < 2; stored += header->sections[i++].stored_size) {
        uint32_t size = header->sections[i].size;
        if (!size)
            continue;
        void *section = malloc(size);
        bool whole = section && rt_section_unpack(&header->sections[i], stored, section);
        if (whole && header->kind == RT_BLOCK_DEFINITIONS && !exact)
            put_definitions(section, size);
        else if (whole)
            put(i ? RT_PART_SECOND : RT_PART_FIRST, section, size);
        free(section);
    }
}

/* Finds the first whole block at or after `at`. */
static bool find_block(const struct rt_buffer *file, size_t *at, struct rt_block_header *header)
{
    for (; *at + sizeof *header <= file->size; ++*at) {
        memcpy(header, file->data + *at, sizeof *header);
        if (rt_block_header_valid(header) && rt_block_size(header) <= file->size - *at)
            return true;
    }
    return false;
}

/* A block's twin would only soak up mutations. Where offsets count it, as in a merged file, the
 * blocks stay `exact`. */
static void put_blocks(const struct rt_buffer *file, bool exact, bool to_outbox)
{
    struct rt_block_header header;
    struct rt_block_header last = {0};
    for (size_t at = 0; find_block(file, &at, &header); at += rt_block_size(&header)) {
        exact |= rt_block_is_of_merging(&header);
        if (!exact && memcmp(&header, &last, sizeof header) == 0)
            continue;
        if (to_outbox && at + rt_block_size(&header) > file->size / 2) {
            const struct rt_outbox_slot slot = {header.process,
                                                .mark = RT_PARCEL_SEALED | RT_PARCEL_BYTES};
            put(RT_PART_OUTBOX, &slot, sizeof slot);
            to_outbox = false;
        }
        put_block(&header, file->data + at + sizeof header, exact);
        last = header;
    }
    put(RT_PART_BYTES, "", 0);
}

struct indexed {
    struct rt_block_header header; /* Gives the process and the pair. */
    struct rt_listing listing;
    struct rt_bytes last; /* Its latest block, which is not yet written. */
};

static void put_listed(struct indexed *process, struct rt_bytes block, uint64_t *offset)
{
    put_blocks(&(struct rt_buffer){(uint8_t *)block.data, .size = block.size}, true, false);
    rt_listing_add(&process->listing, block, *offset);
    *offset += block.size;
}

/* The recorder would wait for thousands of entries. */
static void put_listing(struct indexed *process, uint64_t *offset)
{
    struct rt_entries *entries = &process->listing.blocks;
    struct rt_block_header header = process->header;
    struct rt_buffer block = {0};
    header.kind = RT_BLOCK_LISTING;
    RT_CHECK(rt_block_append(header, (struct rt_bytes){entries->bytes.data, entries->bytes.size},
                             (struct rt_bytes){0}, &block));
    entries->bytes.size = 0;
    entries->last = (struct rt_listing_place){0};
    put_listed(process, (struct rt_bytes){block.data, block.size}, offset);
    free(block.data);
}

/* Each process gets a LISTING block, a block without an entry, and a CLOSING block. The zeros that
 * make the file large enough count as the first one's torn blocks. Returns the size of it all. */
static uint64_t put_indexed(const struct rt_buffer *file)
{
    struct indexed all[MOST_PROCESSES] = {0};
    struct rt_block_header header;
    uint64_t offset = sizeof(struct rt_file_header);
    for (size_t at = 0; find_block(file, &at, &header); at += rt_block_size(&header)) {
        struct indexed *process = all;
        while (process->last.size && process->header.process != header.process)
            RT_CHECK(++process < all + MOST_PROCESSES);
        if (header.kind == RT_BLOCK_CLOSING || header.kind == RT_BLOCK_LISTING)
            continue;
        if (process->last.size)
            put_listed(process, process->last, &offset);
        process->header = (struct rt_block_header){.process = header.process, .pair = header.pair};
        process->last = (struct rt_bytes){file->data + at, rt_block_size(&header)};
        if (process->listing.blocks.bytes.size && !process->listing.parts.bytes.size)
            put_listing(process, &offset);
    }
    put(RT_PART_ZEROS, &(uint32_t){RT_RECIPE_MOST_ZEROS}, sizeof(uint32_t));
    offset += all->header.max_ticks = RT_RECIPE_MOST_ZEROS;
    for (struct indexed *each = all; each < all + MOST_PROCESSES && each->last.size; each++) {
        struct rt_buffer end = {0};
        RT_CHECK(rt_buffer_append(&end, each->last.data, each->last.size));
        rt_listing_finish(&each->listing, each->header, (uint32_t)each->last.size, &end);
        put_blocks(&end, true, false);
        offset += end.size;
        rt_listing_close(&each->listing);
        free(end.data);
    }
    return offset - sizeof(struct rt_file_header);
}

/* Returns its size. */
static uint64_t put_new_block(struct rt_block_header header, const void *section, size_t size)
{
    struct rt_buffer block = {0};
    RT_CHECK(
        rt_block_append(header, (struct rt_bytes){section, size}, (struct rt_bytes){0}, &block));
    put_blocks(&block, true, false);
    free(block.data);
    return block.size;
}

/* The pieces move, so each gets a new note, and the file a new index. */
static void put_merged_indexed(const struct rt_buffer *file)
{
    struct rt_block_header header, last = {.kind = RT_BLOCK_MERGED};
    struct rt_buffer index = {0};
    uint64_t offset = sizeof(struct rt_file_header) + put_new_block(last, NULL, 0);
    bool has_padded = false;
    for (size_t at = 0; find_block(file, &at, &header); at += rt_block_size(&header)) {
        if (header.kind != RT_BLOCK_NOTE)
            continue;
        size_t size = header.sections[0].size;
        struct rt_piece_note *note = malloc(size);
        RT_CHECK(note && rt_section_unpack(header.sections, file->data + at + sizeof header, note));
        const struct rt_buffer piece = {file->data + note->offset, .size = note->stored_size};
        if (has_padded || note->flags & (RT_PIECE_STATE | RT_PIECE_RING)) {
            put_blocks(&piece, true, false);
        } else {
            note->stored_size = put_indexed(&piece);
            has_padded = true;
        }
        note->offset = offset;
        offset += note->stored_size;
        offset += put_new_block((struct rt_block_header){.kind = RT_BLOCK_NOTE, .first = offset},
                                note, size);
        RT_CHECK(rt_buffer_append(&index, note, size));
        last.count++;
        free(note);
    }
    last.first = offset;
    put_new_block((struct rt_block_header){.kind = RT_BLOCK_INDEX}, index.data, index.size);
    put_new_block(last, NULL, 0);
    free(index.data);
}

static bool is_merged(const struct rt_buffer *file)
{
    struct rt_block_header first;
    return find_block(file, &(size_t){0}, &first) && rt_block_is_of_merging(&first);
}

/* Returns the offset of that many new zeros. */
static uint64_t allot(struct rt_buffer *ring, size_t size)
{
    size = (size + RING_ALIGNMENT - 1) / RING_ALIGNMENT * RING_ALIGNMENT;
    RT_CHECK(rt_buffer_reserve(ring, size));
    memset(ring->data + ring->size, 0, size);
    ring->size += size;
    return ring->size - size;
}

/* Moves what a queue holds into the smallest one with room for it. */
static void shrink_queue(const struct rt_ring *old, struct rt_span held, size_t item_size,
                         uint64_t *offset, uint32_t *capacity, struct rt_buffer *out)
{
    const char *items = rt_ring_at(old, *offset);
    uint32_t old_capacity = *capacity;
    for (*capacity = 1; *capacity < held.to - held.from;)
        *capacity *= 2;
    *offset = allot(out, *capacity * item_size);
    for (uint64_t at = held.from; at < held.to; at++)
        memcpy(out->data + *offset + at % *capacity * item_size,
               items + at % old_capacity * item_size, item_size);
}

static void shrink_tally(const struct rt_ring *old, struct rt_ring *ring, struct rt_buffer *out)
{
    const struct rt_tally_header *tally =
        rt_ring_at(old, old->tally_offset[old->tally_generation % 2]);
    const struct rt_span *spans = (const struct rt_span *)(tally + 1);
    size_t head = sizeof *tally + ring->lane_count * sizeof *spans;
    size_t totals = tally->total_count * sizeof(struct rt_total);
    uint64_t offset = allot(out, head + totals);
    struct rt_tally_header shrunk = *tally;
    shrunk.span_count = ring->lane_count;
    memcpy(out->data + offset, tally, head);
    memcpy(out->data + offset, &shrunk, sizeof shrunk);
    memcpy(out->data + offset + head, spans + old->lane_count, totals);
    ring->tally_offset[0] = ring->tally_offset[1] = offset;
    ring->tally_capacity = tally->total_count + 1;
}

/* A real ring is megabytes of zeros, in which mutations would be lost. */
static void put_ring(const struct rt_buffer *file)
{
    struct rt_ring *old = aligned_alloc(RING_ALIGNMENT, file->size);
    RT_CHECK(old);
    memcpy(old, file->data, file->size);
    struct rt_ring ring = *old;
    struct rt_buffer out = {0};
    allot(&out, sizeof ring);
    strcpy(ring.stem, RT_RECIPE_STEM);
    ring.lane_count = old->lanes_used;
    ring.lanes_offset = allot(&out, ring.lane_count * sizeof(struct rt_lane));
    for (unsigned i = 0; i < ring.lane_count; i++) {
        struct rt_lane *lane = rt_ring_lane(old, i);
        uint32_t capacity = lane->capacity;
        struct rt_span held = {lane->tail - lane->tail % rt_segment_length(capacity), lane->head};
        shrink_queue(old, held, sizeof(struct rt_repeat), &lane->repeats_offset, &capacity, &out);
        shrink_queue(old, held, sizeof(struct rt_record), &lane->records_offset, &lane->capacity,
                     &out);
        memcpy(out.data + ring.lanes_offset + i * sizeof *lane, lane, sizeof *lane);
    }
    shrink_queue(old, (struct rt_span){old->definitions_tail, old->definitions_head}, 1,
                 &ring.definitions_offset, &ring.definitions_capacity, &out);
    shrink_tally(old, &ring, &out);
    const struct rt_record *requests = rt_ring_at(old, old->requests_offset);
    ring.requests_offset = out.size;
    ring.request_capacity = 0;
    for (uint32_t i = 0; i < old->request_capacity; i++) {
        ring.request_capacity += requests[i].sig.kind != 0;
        RT_CHECK(!requests[i].sig.kind || rt_buffer_append(&out, &requests[i], sizeof *requests));
    }
    ring.size = out.size;
    put(RT_PART_RING, &ring, offsetof(struct rt_ring, output));
    fwrite(out.data + sizeof ring, 1, out.size - sizeof ring, stdout);
    free(out.data);
    free(old);
}

int main(int argc, char **argv)
{
    bool index = argc > 1 && strcmp(argv[1], "--index") == 0;
    bool outbox = argc > 1 && strcmp(argv[1], "--outbox") == 0;
    for (int i = 1 + (index || outbox); i < argc; i++) {
        struct rt_buffer file = read_file(argv[i]);
        const char *dot = strrchr(argv[i], '.');
        const char *suffix = dot ? dot : "";
        if (strcmp(suffix, RT_RING_SUFFIX) == 0) {
            put_ring(&file);
        } else if (strcmp(suffix, ".prof") == 0) {
            put(RT_PART_TEXT, file.data, file.size);
        } else {
            bool state = strcmp(suffix, RT_STATE_SUFFIX) == 0;
            size_t header = state || !file.size ? 0 : sizeof(struct rt_file_header);
            put(state ? RT_PART_STATE : RT_PART_FILE, file.data, header);
            if (index && is_merged(&file))
                put_merged_indexed(&file);
            else if (index && !state)
                put_indexed(&file);
            else
                put_blocks(&file, false, outbox && !state);
        }
        free(file.data);
    }
    return fflush(stdout) != 0;
}
