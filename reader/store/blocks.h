/* A process's index of blocks, and loading what it points to. */
#ifndef RT_READER_BLOCKS_H
#define RT_READER_BLOCKS_H

#include "reader/run/run.h"

/* Adds a valid block to the process's index. False without memory, as are the next two. */
bool rt_index_add(struct rt_process *process, const struct rt_block_header *header, uint32_t source,
                  uint64_t offset);

/* Adds the blocks from `offset` to the end of the process's `salvaged`. */
bool rt_index_add_salvaged(struct rt_process *process, size_t offset);

/* Moves to the process the blocks of `piece`, which another file holds of it. */
bool rt_index_join(struct rt_process *process, struct rt_process *piece);

/* Sorts the blocks of one kind and drops those that others repeat or replace. Tallies are settled
 * by rt_tallies_settle instead. */
void rt_index_settle(struct rt_process *process, enum rt_block_kind kind);

/* Of the positions in settled blocks. */
static inline uint64_t rt_blocks_count(const struct rt_buffer *blocks)
{
    uint64_t count = 0;
    RT_EACH (const struct rt_block, block, *blocks)
        count += block->count - block->skip;
    return count;
}

/* Loads blocks for one thread, keeping at most one file open. */
struct rt_loader {
    const struct ringtrace_run *run;
    int fd;
    const char *path; /* That `fd` is open on. */
    struct rt_buffer stored;
    /* Of the block last loaded: */
    struct rt_block_header header;
    struct rt_buffer sections[2];
};

enum {
    RT_LOAD_FIRST = 1,
    RT_LOAD_SECOND = 2
};

void rt_loader_open(struct rt_loader *loader, const struct ringtrace_run *run);
void rt_loader_close(struct rt_loader *loader);

static inline size_t rt_block_stored_size(const struct rt_block *block)
{
    return sizeof(struct rt_block_header) + block->stored_sizes[0] + block->stored_sizes[1];
}

/* The first `size` bytes of a block that lies in a source, unchecked. NULL after a failure. */
const uint8_t *rt_loader_read(struct rt_loader *loader, const struct rt_block *block, size_t size,
                              struct ringtrace_error *error);

/* Unpacks the chosen sections into loader->sections. */
bool rt_loader_load(struct rt_loader *loader, const struct rt_process *process,
                    const struct rt_block *block, unsigned sections, struct ringtrace_error *error);

/* Fills the error for a block that turns out not to decode, and returns false. */
bool rt_loader_refuse(const struct rt_loader *loader, const struct rt_process *process,
                      const struct rt_block *block, struct ringtrace_error *error);

/* Replaces `content` with a process's snapshot, or empties it if there is none. */
bool rt_snapshot_load(const struct ringtrace_run *run, const struct rt_process *process,
                      unsigned snapshot, struct rt_buffer *content, struct ringtrace_error *error);

/* The parts of a STATUS block, which point into the loader. */
struct rt_status_view {
    const struct rt_status *status;
    const struct rt_lane_status *lanes;
    const struct rt_fold *folds;
    const struct rt_record *requests;
};

/* Loads the process's newest status; view->status is NULL if it has none. */
bool rt_loader_load_status(struct rt_loader *loader, const struct rt_process *process,
                           struct rt_status_view *view, struct ringtrace_error *error);

#endif
