/* Each node is opened as a run of its own, by the steps that open any run, while its blocks are
 * copied. So what its rings add, and what is wrong with it, is what a reader would have found. */
#include "reader/merge/merge.h"

#include "formats/listing.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct taken_ring {
    uint64_t key; /* Its process. */
    const char *path;
    uint32_t flags;
};

/* The copying of one group of inputs. */
struct copying {
    struct ringtrace_merge *merge;
    struct rt_writer *writer;
    struct rt_merge_input *inputs;
    size_t count;
    struct ringtrace_run *run;
    struct rt_table rings; /* Those that it has on this node. */
};

static bool copy_block(size_t source, const struct rt_scan *scan, void *argument,
                       struct ringtrace_error *error)
{
    const struct copying *copying = argument;
    struct ringtrace_merge *merge = copying->merge;
    uint64_t start = scan->source.note.offset;
    size_t before = (size_t)(copying->inputs - RT_ITEMS(merge->inputs, struct rt_merge_input));
    rt_progress_reach(&merge->progress,
                      (before + source) * RT_PROGRESS_UNIT +
                          rt_progress_part(scan->offset - start, scan->found.size - start));
    return rt_writer_copy(copying->writer, scan->bytes, rt_block_size(&scan->header), error);
}

/* If the ring is gone, its process has ended, and written everything. */
static bool take_ring(struct copying *copying, const struct rt_merge_input *input,
                      struct ringtrace_error *error)
{
    if (rt_table_find(&copying->rings, &input->process))
        return true;
    struct rt_ring_file ring = {input->source.path, .header.process = input->process};
    snprintf(ring.header.stem, sizeof ring.header.stem, "%s", input->ring_stem);
    ring.fd = open(ring.path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    if (ring.fd < 0)
        return errno == ENOENT || rt_fail_reading(error, ring.path, errno);
    bool done = rt_ring_take(&ring, copying->run, error);
    close(ring.fd);
    struct taken_ring *taken = done ? rt_table_insert(&copying->rings, &input->process) : NULL;
    if (taken) {
        const struct rt_ring_copy *copy =
            rt_rare(rt_process_get(copying->run, input->process))->ring;
        taken->path = ring.path;
        taken->flags =
            (copy->locked ? RT_PIECE_RING_LOCKED : 0) | (copy->damaged ? RT_PIECE_RING_DAMAGED : 0);
    }
    return taken || (done && rt_fail_memory(error));
}

static bool copy_sources(struct copying *copying, struct ringtrace_error *error)
{
    struct ringtrace_run *run = copying->run;
    for (size_t i = 0; i < copying->count; i++)
        if (copying->inputs[i].ring_stem && !take_ring(copying, &copying->inputs[i], error))
            return false;
    if (!rt_sources_take(run, (struct rt_intake){0, copy_block, copying}, error))
        return false;
    RT_EACH (const struct rt_source, source, run->sources)
        if (source->merged)
            return RT_FAIL(error, RINGTRACE_ERROR_DAMAGED,
                           "%s has a merged file appended to it; merge the two files themselves",
                           source->path);
    run->partial = true;
    return rt_processes_resolve(run, error);
}

static bool copy_ring(struct copying *copying, const struct taken_ring *taken,
                      struct ringtrace_error *error)
{
    struct rt_process *process = rt_process_get(copying->run, taken->key);
    const struct rt_block_header owner = {.kind = RT_BLOCK_OWNER, .process = taken->key};
    if (!rt_rare(process)->salvaged.size &&
        !(rt_rare_make(process) && rt_block_append(owner, (struct rt_bytes){0},
                                                   (struct rt_bytes){0}, &process->rare->salvaged)))
        return rt_fail_memory(error);
    /* Damage to a ring matters only if the files lack something. */
    const struct rt_source ring = {
        taken->path, .own_bytes = rt_rare(process)->salvaged.size,
        .note.flags = RT_PIECE_RING | RT_PIECE_HAS_BLOCKS |
                      (taken->flags & (process->flaw ? ~0U : RT_PIECE_RING_LOCKED))};
    return (RT_PUSH(copying->run->sources, ring) || rt_fail_memory(error)) &&
           rt_writer_copy(copying->writer, rt_rare(process)->salvaged.data, ring.own_bytes, error);
}

/* Adds what the rings held to the pieces that start at `offset`, and then the notes on them all. */
static bool finish_group(struct copying *copying, uint64_t offset, bool is_last,
                         struct ringtrace_error *error)
{
    struct ringtrace_run *run = copying->run;
    bool alone = RT_COUNT(run->processes, struct rt_process *) == 1;
    bool done = true;
    RT_EACH_ENTRY (const struct taken_ring, taken, copying->rings)
        done = done && copy_ring(copying, taken, error);
    RT_EACH (const struct rt_source, source, run->sources) {
        struct rt_piece_note note = source->note;
        note.offset = offset;
        offset += note.stored_size = source->own_bytes;
        note.process = copying->inputs->group;
        note.rank =
            alone ? (*RT_ITEMS(run->processes, struct rt_process *))->view.rank : RINGTRACE_NONE;
        note.flags &= ~(uint32_t)RT_PIECE_LAST;
        note.flags |= is_last && source + 1 == source_end ? RT_PIECE_LAST : 0;
        done = done && rt_writer_note(copying->writer, note, source->path, error);
    }
    return done;
}

static bool merge_group(struct copying copying, bool is_last, struct ringtrace_error *error)
{
    uint64_t offset = copying.writer->offset;
    copying.rings = RT_TABLE_OF(struct taken_ring);
    bool done = (copying.run = rt_run_make(RT_ONE_THREAD, error)) &&
                rt_merge_choose(copying.merge, copying.inputs, copying.count, &copying.run->sources,
                                error) &&
                copy_sources(&copying, error) &&
                rt_census_add(copying.merge, copying.run, copying.inputs, copying.count, error) &&
                finish_group(&copying, offset, is_last, error);
    rt_table_close(&copying.rings);
    ringtrace_run_close(copying.run);
    return done;
}

enum ringtrace_status ringtrace_merge_write(struct ringtrace_merge *merge, int fd,
                                            struct ringtrace_error *error)
{
    struct rt_merge_input *inputs = RT_ITEMS(merge->inputs, struct rt_merge_input);
    size_t count = RT_COUNT(merge->inputs, struct rt_merge_input);
    struct rt_writer writer = {.fd = fd};
    bool done = !merge->info.file_bytes
                    ? rt_writer_begin(&writer, error)
                    : RT_FAIL(error, RINGTRACE_ERROR_ARGUMENT, "a merge can be written only once");
    rt_progress_open(&merge->progress, merge->report->listener, "Merging",
                     count * RT_PROGRESS_UNIT);
    for (size_t first = 0, end = 0; done && first < count; first = end) {
        while (end < count && inputs[end].group == inputs[first].group)
            end++;
        done = merge_group((struct copying){merge, &writer, inputs + first, .count = end - first},
                           end == count, error);
        rt_progress_reach(&merge->progress, end * RT_PROGRESS_UNIT);
    }
    done = done && rt_census_finish(merge, error) && rt_writer_finish(&writer, error);
    rt_progress_close(&merge->progress);
    merge->info.file_bytes += writer.offset;
    rt_writer_close(&writer);
    return done ? RINGTRACE_OK : error->status;
}

static bool start(struct ringtrace_merge *merge, const char *const *paths, size_t count,
                  const struct ringtrace_open_options *options, struct ringtrace_error *error)
{
    rt_census_open(&merge->census);
    if (!count)
        return RT_FAIL(error, RINGTRACE_ERROR_ARGUMENT, "there is no path to merge");
    if (!(merge->report = rt_run_make(options, error)))
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *path = rt_pool_text(&merge->report->pool, paths[i]);
        if (!path || !RT_PUSH(merge->paths, path))
            return rt_fail_memory(error);
    }
    return rt_merge_survey(merge, error);
}

enum ringtrace_status ringtrace_merge_open(const char *const *paths, size_t count,
                                           const struct ringtrace_open_options *options,
                                           struct ringtrace_merge **merge,
                                           struct ringtrace_error *error)
{
    return RT_OPEN(merge, start(*merge, paths, count, options, error), ringtrace_merge_close,
                   error);
}

void ringtrace_merge_close(struct ringtrace_merge *merge)
{
    if (!merge)
        return;
    free(merge->inputs.data);
    free(merge->paths.data);
    rt_table_close(&merge->census.ranks);
    ringtrace_run_close(merge->report);
    free(merge);
}

bool ringtrace_merge_reads(const struct ringtrace_merge *merge, const char *path)
{
    if (access(path, F_OK) != 0)
        return false;
    RT_EACH (const struct rt_merge_input, input, merge->inputs)
        if (rt_path_same(path, rt_source_file(&input->source)))
            return true;
    return false;
}

const struct ringtrace_merge_info *ringtrace_merge_info(const struct ringtrace_merge *merge)
{
    return &merge->info;
}

const struct ringtrace_problem *ringtrace_merge_problem(const struct ringtrace_merge *merge,
                                                        size_t index)
{
    return ringtrace_run_problem(merge->report, index);
}
