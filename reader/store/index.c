/* Which blocks a process has, and which of them count. */
#include "reader/store/blocks.h"

#include <string.h>

static bool add_block(struct rt_process *process, const struct rt_block *block)
{
    if (!block->kind || block->kind > RT_BLOCK_SNAPSHOT)
        return true;
    struct rt_buffer *list = &process->blocks[block->kind];
    if (block->kind == RT_BLOCK_STATUS && list->size) {
        /* Of equals, that of the trace file counts, which comes before the state file. */
        const struct rt_block *known = RT_ITEMS(*list, struct rt_block);
        if (block->first != known->first ? block->first < known->first
                                         : block->source >= known->source)
            return true;
        list->size = 0;
    }
    return RT_PUSH(*list, *block);
}

static void note_time(struct rt_process *process, struct rt_clock_pair pair, uint64_t ticks)
{
    if (pair.monotonic_ns > process->last_pair.monotonic_ns)
        process->last_pair = pair;
    process->last_ticks = RT_MAX(process->last_ticks, RT_MAX(ticks, pair.ticks));
}

bool rt_index_add(struct rt_process *process, const struct rt_block_header *header, uint32_t source,
                  uint64_t offset)
{
    if (!process->blocks && !rt_lists_decode(NULL, process))
        return false;
    bool events = header->kind == RT_BLOCK_EVENTS;
    if (events && (header->first + header->count) >> 48) {
        process->flaw = "a block of events has impossible positions";
        return true;
    }
    note_time(process, header->pair, events ? header->max_ticks : 0);
    if (events)
        process->shift = header->shift;
    const struct rt_block block = {
        .offset = offset,
        .first = header->first,
        .min_ticks = header->min_ticks,
        .max_ticks = header->max_ticks,
        .source = source,
        .count = header->count,
        .stored_sizes = {header->sections[0].stored_size, header->sections[1].stored_size},
        .lane = header->kind == RT_BLOCK_DEFINITIONS ? 0 : header->lane,
        .kind = header->kind,
        .shift = header->shift,
    };
    return add_block(process, &block);
}

bool rt_index_add_salvaged(struct rt_process *process, size_t offset)
{
    while (offset < rt_rare(process)->salvaged.size) {
        struct rt_block_header header;
        memcpy(&header, rt_rare(process)->salvaged.data + offset, sizeof header);
        if (!rt_index_add(process, &header, RT_SOURCE_SALVAGED, offset))
            return false;
        offset += rt_block_size(&header);
    }
    return true;
}

bool rt_index_join(struct rt_process *process, struct rt_process *piece)
{
    for (int i = 0; piece->blocks && i < RT_LISTS; i++) {
        struct rt_buffer *list = &process->blocks[i];
        struct rt_buffer *more = &piece->blocks[i];
        if (!list->data) {
            *list = *more;
            *more = (struct rt_buffer){0};
        } else if (more->size &&
                   !(i == RT_BLOCK_STATUS ? add_block(process, RT_ITEMS(*more, struct rt_block))
                                          : rt_buffer_append(list, more->data, more->size))) {
            return false;
        }
    }
    note_time(process, piece->last_pair, piece->last_ticks);
    process->shift = RT_MAX(process->shift, piece->shift);
    return true;
}

/* Of blocks that start together, the longest comes first, so that the rest are dropped whole. */
static int compare_blocks(const void *left, const void *right)
{
    const struct rt_block *a = left;
    const struct rt_block *b = right;
    if (a->lane != b->lane)
        return RT_COMPARE(a->lane, b->lane);
    if (a->first != b->first)
        return RT_COMPARE(a->first, b->first);
    if (a->count != b->count)
        return RT_COMPARE(b->count, a->count);
    return a->source != b->source ? RT_COMPARE(a->source, b->source)
                                  : RT_COMPARE(a->offset, b->offset);
}

void rt_index_settle(struct rt_process *process, enum rt_block_kind kind)
{
    struct rt_buffer *list = &process->blocks[kind];
    RT_SORT(*list, struct rt_block, compare_blocks);
    struct rt_block *kept = RT_ITEMS(*list, struct rt_block);
    size_t count = 0;
    RT_EACH (struct rt_block, block, *list) {
        const struct rt_block *last =
            count && kept[count - 1].lane == block->lane ? &kept[count - 1] : NULL;
        if (kind == RT_BLOCK_SNAPSHOT) {
            count -= last != NULL;
        } else {
            uint64_t seen_end = last ? last->first + last->count : 0;
            if (block->first + block->count <= RT_MAX(seen_end, block->first))
                continue;
            block->skip = seen_end > block->first ? (uint32_t)(seen_end - block->first) : 0;
        }
        kept[count++] = *block;
    }
    list->size = count * sizeof *kept;
    rt_buffer_trim(list);
}
