/* Fetches indexed blocks, trusting nothing to be as it was when they were indexed. */
#include "reader/store/blocks.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void rt_loader_open(struct rt_loader *loader, const struct ringtrace_run *run)
{
    *loader = (struct rt_loader){.run = run, .fd = -1};
}

void rt_loader_close(struct rt_loader *loader)
{
    if (loader->fd >= 0)
        close(loader->fd);
    free(loader->stored.data);
    free(loader->sections[0].data);
    free(loader->sections[1].data);
}

bool rt_loader_refuse(const struct rt_loader *loader, const struct rt_process *process,
                      const struct rt_block *block, struct ringtrace_error *error)
{
    if (block->source == RT_SOURCE_SALVAGED)
        return RT_FAIL(error, RINGTRACE_ERROR_DAMAGED,
                       "%s is damaged; move it away to read the rest of the run",
                       process && rt_rare(process)->ring_path ? rt_rare(process)->ring_path
                                                              : "the state of a process");
    if (rt_run_source(loader->run, block->source)->note.flags & RT_PIECE_UNCHECKED &&
        loader->run->options.on_damage)
        loader->run->options.on_damage();
    return RT_FAIL(error, RINGTRACE_ERROR_DAMAGED,
                   "%s: the block at byte %" PRIu64 " is malformed, or changed while being read; "
                   "try again, or move the file away to read the rest of the run",
                   rt_source_file(rt_run_source(loader->run, block->source)), block->offset);
}

static bool read_file(struct rt_loader *loader, const char *path, const struct rt_block *block,
                      size_t size, struct ringtrace_error *error)
{
    if (!rt_buffer_resize(&loader->stored, size))
        return rt_fail_memory(error);
    if (loader->fd < 0 || loader->path != path) {
        if (loader->fd >= 0)
            close(loader->fd);
        loader->fd = rt_file_open(loader->path = path, &(uint64_t){0});
    }
    ssize_t got =
        loader->fd < 0 ? -1 : rt_file_read(loader->fd, block->offset, loader->stored.data, size);
    if (got < 0)
        return rt_fail_reading(error, path, errno);
    return (size_t)got == size || rt_loader_refuse(loader, NULL, block, error);
}

const uint8_t *rt_loader_read(struct rt_loader *loader, const struct rt_block *block, size_t size,
                              struct ringtrace_error *error)
{
    struct rt_remote *remote = loader->run->remote;
    const struct rt_source *source = rt_run_source(loader->run, block->source);
    if (source->held.size && rt_source_is_state(source))
        return source->held.data + block->offset;
    bool done = remote ? remote->fetch(remote, block, size, &loader->stored, error)
                       : read_file(loader, rt_source_file(source), block, size, error);
    return done ? loader->stored.data : NULL;
}

static bool is_as_indexed(const struct rt_block_header *header, const struct rt_process *process,
                          const struct rt_block *block)
{
    /* Opening may have taken these from a listing, and has placed the events by them. */
    if (block->kind == RT_BLOCK_EVENTS &&
        (header->lane != block->lane || header->shift != block->shift ||
         header->min_ticks != block->min_ticks || header->max_ticks != block->max_ticks))
        return false;
    return rt_block_header_valid(header) && header->process == process->id &&
           header->kind == block->kind && header->first == block->first &&
           header->count == block->count &&
           header->sections[0].stored_size == block->stored_sizes[0] &&
           header->sections[1].stored_size == block->stored_sizes[1];
}

bool rt_loader_load(struct rt_loader *loader, const struct rt_process *process,
                    const struct rt_block *block, unsigned sections, struct ringtrace_error *error)
{
    if (!block->kind)
        return rt_fail_memory(error);
    size_t size =
        rt_block_stored_size(block) - (sections & RT_LOAD_SECOND ? 0 : block->stored_sizes[1]);
    const uint8_t *bytes = block->source == RT_SOURCE_SALVAGED
                               ? rt_rare(process)->salvaged.data + block->offset
                               : rt_loader_read(loader, block, size, error);
    if (!bytes)
        return false;
    memcpy(&loader->header, bytes, sizeof loader->header);
    if (!is_as_indexed(&loader->header, process, block))
        return rt_loader_refuse(loader, process, block, error);

    for (int i = 0; i < 2; i++) {
        const struct rt_section *section = &loader->header.sections[i];
        struct rt_buffer *out = &loader->sections[i];
        out->size = 0;
        if (!(sections & 1U << i))
            continue;
        if (!rt_buffer_reserve(out, section->size))
            return rt_fail_memory(error);
        const uint8_t *stored = bytes + sizeof loader->header + (i ? block->stored_sizes[0] : 0);
        if (!rt_section_unpack(section, stored, out->data))
            return rt_loader_refuse(loader, process, block, error);
        out->size = section->size;
    }
    return true;
}

bool rt_snapshot_load(const struct ringtrace_run *run, const struct rt_process *process,
                      unsigned snapshot, struct rt_buffer *content, struct ringtrace_error *error)
{
    const struct rt_block *block = rt_process_snapshot(process, snapshot);
    struct rt_loader loader = {.run = run, .fd = -1, .sections[0] = *content};
    loader.sections[0].size = 0;
    bool done = !block || rt_loader_load(&loader, process, block, RT_LOAD_FIRST, error);
    *content = loader.sections[0];
    loader.sections[0].data = NULL;
    rt_loader_close(&loader);
    return done;
}

static bool view_status(const struct rt_buffer *section, struct rt_status_view *view)
{
    const struct rt_status *status = RT_ITEMS(*section, struct rt_status);
    if (section->size < sizeof *status || status->lane_count > RT_MAX_LANES ||
        section->size < sizeof *status + (uint64_t)status->lane_count * sizeof *view->lanes +
                            (uint64_t)status->fold_count * sizeof *view->folds +
                            (uint64_t)status->request_count * sizeof *view->requests)
        return false;
    view->lanes = (const struct rt_lane_status *)(status + 1);
    view->folds = (const struct rt_fold *)(view->lanes + status->lane_count);
    view->requests = (const struct rt_record *)(view->folds + status->fold_count);
    uint32_t folds = 0;
    for (uint32_t i = 0; i < status->lane_count; i++) {
        if (view->lanes[i].fold_count > RT_FOLDS || view->lanes[i].head >> 47)
            return false;
        folds += view->lanes[i].fold_count;
    }
    if (folds != status->fold_count)
        return false;
    view->status = status;
    return true;
}

bool rt_loader_load_status(struct rt_loader *loader, const struct rt_process *process,
                           struct rt_status_view *view, struct ringtrace_error *error)
{
    *view = (struct rt_status_view){0};
    const struct rt_block *block = rt_process_status(process);
    return !block || (rt_loader_load(loader, process, block, RT_LOAD_FIRST, error) &&
                      (view_status(&loader->sections[0], view) ||
                       rt_loader_refuse(loader, process, block, error)));
}
