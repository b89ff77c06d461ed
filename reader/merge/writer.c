/* Writes a merged file from start to end. */
#include "reader/merge/merge.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WRITE_SIZE (1U << 20)
#define INDEX_SECTION_SIZE (1U << 20)

static bool flush(struct rt_writer *writer, struct ringtrace_error *error)
{
    for (size_t at = 0; at < writer->pending.size;) {
        ssize_t wrote = write(writer->fd, writer->pending.data + at, writer->pending.size - at);
        if (wrote >= 0)
            at += (size_t)wrote;
        else if (errno != EINTR)
            return RT_FAIL(error, RINGTRACE_ERROR_SYSTEM,
                           "cannot write the merged file: %s. Name a place that has room for it",
                           strerror(errno));
    }
    writer->pending.size = 0;
    return true;
}

bool rt_writer_copy(struct rt_writer *writer, const void *bytes, size_t size,
                    struct ringtrace_error *error)
{
    for (size_t at = 0, part; at < size; at += part) {
        part = RT_MIN(size - at, WRITE_SIZE - writer->pending.size);
        if (!rt_buffer_append(&writer->pending, (const uint8_t *)bytes + at, part))
            return rt_fail_memory(error);
        if (writer->pending.size == WRITE_SIZE && !flush(writer, error))
            return false;
    }
    writer->offset += size;
    return true;
}

static bool write_block(struct rt_writer *writer, struct rt_block_header header,
                        struct rt_bytes section, struct ringtrace_error *error)
{
    writer->block.size = 0;
    if (!rt_block_append(header, section, (struct rt_bytes){0}, &writer->block))
        return rt_fail_memory(error);
    return rt_writer_copy(writer, writer->block.data, writer->block.size, error);
}

bool rt_writer_begin(struct rt_writer *writer, struct ringtrace_error *error)
{
    const struct rt_file_header header = rt_file_header_make();
    return rt_writer_copy(writer, &header, sizeof header, error) &&
           write_block(writer, (struct rt_block_header){.kind = RT_BLOCK_MERGED},
                       (struct rt_bytes){0}, error);
}

static bool pack_notes(struct rt_writer *writer, struct ringtrace_error *error)
{
    const struct rt_bytes notes = {writer->notes.data, writer->notes.size};
    writer->notes.size = 0;
    return !notes.size ||
           rt_block_append((struct rt_block_header){.kind = RT_BLOCK_INDEX}, notes,
                           (struct rt_bytes){0}, &writer->index) ||
           rt_fail_memory(error);
}

bool rt_writer_note(struct rt_writer *writer, struct rt_piece_note note, const char *path,
                    struct ringtrace_error *error)
{
    size_t at = writer->notes.size;
    note.path_size = (uint32_t)strlen(path);
    if (!RT_PUSH(writer->notes, note) || !rt_buffer_append(&writer->notes, path, note.path_size))
        return rt_fail_memory(error);
    writer->note_count++;
    const struct rt_block_header header = {.kind = RT_BLOCK_NOTE, .first = writer->offset};
    return write_block(writer, header,
                       (struct rt_bytes){writer->notes.data + at, writer->notes.size - at},
                       error) &&
           (writer->notes.size < INDEX_SECTION_SIZE || pack_notes(writer, error));
}

bool rt_writer_finish(struct rt_writer *writer, struct ringtrace_error *error)
{
    const struct rt_block_header last = {
        .kind = RT_BLOCK_MERGED, .first = writer->offset, .count = writer->note_count};
    return pack_notes(writer, error) &&
           rt_writer_copy(writer, writer->index.data, writer->index.size, error) &&
           write_block(writer, last, (struct rt_bytes){0}, error) && flush(writer, error);
}

void rt_writer_close(struct rt_writer *writer)
{
    free(writer->pending.data);
    free(writer->block.data);
    free(writer->notes.data);
    free(writer->index.data);
}
