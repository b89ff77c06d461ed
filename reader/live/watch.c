/* Each look reads the rings and the state files. A trace file is followed from header to header,
 * once, and only as far as it may hold something that those lack. */
#include "formats/listing.h"
#include "reader/open/open.h"

#include <dirent.h>
#include <errno.h>
#include <ringtrace/live.h>
#include <stdlib.h>
#include <unistd.h>

struct sighting {
    struct rt_block_header header;
    uint64_t offset;
};

/* A process, as far as its trace file has been followed. */
struct writer {
    uint64_t key;
    uint64_t definitions_size;
    uint64_t wanted; /* Of that, in this look. */
    bool closed;
};

/* A trace file. In each look it is the source of the same number. */
struct followed {
    const char *key;  /* Its path, in the pool of `chosen`. */
    uint32_t version; /* Of its format; 0 until a valid file header has been read. */
    uint64_t offset;  /* Of the next block. */
    bool to_end;      /* It is followed that far, whatever is wanted of it. */
    struct rt_table writers;
    struct rt_buffer sightings; /* Of blocks without events or totals. */
};

struct ringtrace_watch {
    struct ringtrace_run *chosen; /* Has only the options and the entry. */
    struct rt_table files;        /* struct followed */
};

static bool list_files(struct ringtrace_watch *watch, struct ringtrace_error *error)
{
    const char *folder = watch->chosen->entry.path;
    DIR *listing = opendir(folder);
    if (!listing)
        return RT_FAIL(error, RINGTRACE_ERROR_SYSTEM, "cannot watch %s: %s", folder,
                       errno == ENOTDIR ? "it is a file; give the folder that the job writes to"
                                        : strerror(errno));
    bool done = true;
    for (const struct dirent *file; done && (file = readdir(listing));) {
        if (!rt_text_ends_with(file->d_name, RT_TRACE_SUFFIX))
            continue;
        const char *path =
            rt_pool_text(&watch->chosen->pool, rt_path_of("%s/%s", folder, file->d_name).text);
        struct followed *followed = path ? rt_table_insert(&watch->files, &path) : NULL;
        if (followed && !followed->writers.entry_size)
            followed->writers = RT_TABLE_OF(struct writer);
        done = followed || rt_fail_memory(error);
    }
    closedir(listing);
    return done;
}

static bool is_sated(const struct writer *writer)
{
    return writer->closed || writer->definitions_size >= writer->wanted;
}

static bool read_header(int fd, struct sighting *seen)
{
    return rt_file_read(fd, seen->offset, &seen->header, sizeof seen->header) ==
               sizeof seen->header &&
           rt_block_header_valid(&seen->header);
}

/* Finds the next whole block from seen->offset on. A header that is not followed by another may be
 * that of a torn block, and then only checksums tell. */
static bool find_block(const char *path, int fd, uint64_t size, struct sighting *seen)
{
    if (seen->offset >= size)
        return false;
    if (read_header(fd, seen)) {
        struct sighting next = {.offset = seen->offset + rt_block_size(&seen->header)};
        if (next.offset < size && read_header(fd, &next))
            return true;
    }
    struct rt_scan scan;
    rt_scan_open_range(&scan, path, seen->offset, size);
    scan.read_size = sizeof seen->header;
    bool found = rt_scan_next(&scan);
    *seen = (struct sighting){scan.header, scan.offset};
    rt_scan_close(&scan, &(struct ringtrace_error){0});
    return found;
}

/* A writer that is new may have nothing elsewhere. `hungry` counts those that are not sated. */
static bool note_block(struct followed *file, const struct sighting *seen, size_t *hungry)
{
    const struct rt_block_header *header = &seen->header;
    size_t known = file->writers.count;
    struct writer *writer = rt_table_insert(&file->writers, &header->process);
    bool defines = header->kind == RT_BLOCK_DEFINITIONS;
    if (!writer ||
        ((defines || header->kind == RT_BLOCK_STATUS || header->kind == RT_BLOCK_SNAPSHOT) &&
         !RT_PUSH(file->sightings, *seen)))
        return false;
    *hungry -= !is_sated(writer);
    if (file->writers.count > known)
        writer->wanted = UINT64_MAX;
    if (defines)
        writer->definitions_size = RT_MAX(writer->definitions_size, header->first + header->count);
    writer->closed |= header->kind == RT_BLOCK_CLOSING;
    *hungry += !is_sated(writer);
    file->offset = seen->offset + rt_block_size(header);
    return true;
}

/* Goes on until each writer has the definitions that are wanted, or no whole block follows. */
static bool follow(struct followed *file)
{
    size_t hungry = 0;
    bool to_end = true; /* Where all have ended, more may begin. */
    RT_EACH_ENTRY (const struct writer, writer, file->writers) {
        hungry += !is_sated(writer);
        to_end &= writer->closed;
    }
    to_end |= file->to_end;
    uint64_t size;
    int fd = hungry || to_end ? rt_file_open(file->key, &size) : -1;
    if (fd < 0)
        return true;
    struct rt_file_header start;
    if (!file->version && rt_file_read(fd, 0, &start, sizeof start) == sizeof start &&
        rt_file_header_valid(&start))
        file->version = start.version;
    bool done = true;
    while (done && (hungry || to_end)) {
        struct sighting seen = {.offset = RT_MAX(file->offset, sizeof start)};
        if (!find_block(file->key, fd, size, &seen))
            break;
        done = note_block(file, &seen, &hungry);
    }
    close(fd);
    return done;
}

/* Its outbox has those that come just before its ring's. */
static uint64_t definitions_before_ring(const struct rt_process *process)
{
    uint64_t first = rt_rare(process)->ring->definitions_first;
    for (uint64_t before = UINT64_MAX; first < before;) {
        struct rt_block_header header;
        before = first;
        for (size_t at = 0; at < rt_rare(process)->salvaged.size; at += rt_block_size(&header)) {
            memcpy(&header, rt_rare(process)->salvaged.data + at, sizeof header);
            if (header.kind == RT_BLOCK_DEFINITIONS && header.first + header.count >= first)
                first = RT_MIN(first, header.first);
        }
    }
    return first;
}

/* All of the file, if there is nothing else to go by: a process that has ended has its state there.
 */
static uint64_t definitions_wanted(const struct ringtrace_run *run,
                                   const struct rt_process *process)
{
    if (rt_rare(process)->ring && !rt_rare(process)->ring->damaged)
        return definitions_before_ring(process);
    struct rt_loader loader;
    struct rt_status_view view;
    struct ringtrace_error ignored;
    rt_loader_open(&loader, run);
    bool known = rt_loader_load_status(&loader, process, &view, &ignored) && view.status;
    uint64_t wanted = known ? view.status->definitions_size : UINT64_MAX;
    rt_loader_close(&loader);
    return wanted;
}

static struct rt_path state_path_of(const struct followed *file)
{
    int length = (int)(strlen(file->key) - strlen(RT_TRACE_SUFFIX));
    return rt_path_of("%.*s" RT_STATE_SUFFIX, length, file->key);
}

/* Adds the trace files, unscanned, and after them their state files, in the same order. */
static bool add_sources(struct ringtrace_watch *watch, struct ringtrace_run *run,
                        struct ringtrace_error *error)
{
    RT_EACH_ENTRY (struct followed, file, watch->files) {
        if (!rt_sources_add(run, file->key, error))
            return false;
        RT_LAST(run->sources, struct rt_source)->note.flags = RT_PIECE_HAS_BLOCKS;
    }
    RT_EACH_ENTRY (const struct followed, file, watch->files)
        if (!rt_sources_add(run, state_path_of(file).text, error))
            return false;
    return true;
}

/* Tells each file what its processes that have a ring or a state want of it. False without memory,
 * as is the next. */
static bool place_wants(struct ringtrace_watch *watch, const struct ringtrace_run *run)
{
    RT_EACH_ENTRY (struct followed, file, watch->files)
        RT_EACH_ENTRY (struct writer, writer, file->writers)
            writer->wanted = UINT64_MAX;
    RT_EACH (struct rt_process *, each, run->processes) {
        const struct rt_process *process = *each;
        const struct rt_block *status = rt_process_status(process);
        struct followed *file =
            status ? rt_table_at(&watch->files, status->source - watch->files.count) : NULL;
        if (!file && rt_rare(process)->ring) {
            const struct rt_path name =
                rt_path_of("%s" RT_TRACE_SUFFIX, rt_rare(process)->ring->stem);
            RT_EACH_ENTRY (struct followed, other, watch->files)
                file = strcmp(basename(other->key), name.text) == 0 ? other : file;
        }
        struct writer *writer = file ? rt_table_insert(&file->writers, &process->id) : NULL;
        if (writer)
            writer->wanted = definitions_wanted(run, process);
        else if (file)
            return false;
    }
    return true;
}

static bool add_sightings(struct ringtrace_run *run, struct followed *file, uint32_t index)
{
    bool done = follow(file);
    struct rt_source *source = rt_run_source(run, index);
    source->header_valid = (source->version = file->version) != 0;
    RT_EACH (const struct sighting, seen, file->sightings) {
        struct rt_process *process = done ? rt_process_get(run, seen->header.process) : NULL;
        done = process && rt_index_add(process, &seen->header, index, seen->offset);
    }
    return done;
}

static void drop_counts(struct rt_process *process)
{
    process->blocks[RT_BLOCK_TALLY].size = 0;
    if (!rt_rare(process)->ring)
        return;
    rt_rare(process)->ring->tally.size = 0;
    RT_EACH (struct rt_lane_copy, lane, rt_rare(process)->ring->lanes)
        lane->records.size = 0;
}

static bool look(struct ringtrace_watch *watch, struct ringtrace_run *run,
                 struct ringtrace_error *error)
{
    run->entry = watch->chosen->entry;
    run->info.runs_in_folder = watch->chosen->info.runs_in_folder;
    run->listener.tell = NULL;
    if (!list_files(watch, error) || !rt_run_rings_visit(run, rt_ring_take, run, error) ||
        !add_sources(watch, run, error) ||
        !rt_sources_take(run, (struct rt_intake){.first = watch->files.count}, error))
        return false;
    if (!place_wants(watch, run))
        return rt_fail_memory(error);
    for (uint32_t i = 0; i < watch->files.count; i++)
        if (!add_sightings(run, rt_table_at(&watch->files, i), i))
            return rt_fail_memory(error);
    RT_EACH (struct rt_process *, process, run->processes)
        drop_counts(*process);
    if (!rt_processes_resolve(run, error))
        return false;
    /* What was not read is not lost. */
    RT_EACH (struct rt_process *, process, run->processes) {
        (*process)->blocks[RT_BLOCK_EVENTS].size = 0;
        (*process)->view.lost_events = (*process)->dropped;
    }
    bool done = rt_run_finish(run, error);
    run->info.complete = false;
    return done;
}

/* A state file that several share keeps old states of those that have ended. So one that seems to
 * have died may have its real end in the trace file. */
static bool must_look_further(struct ringtrace_watch *watch, const struct ringtrace_run *run)
{
    bool must = false;
    RT_EACH (struct rt_process *, process, run->processes) {
        if ((*process)->view.state != RINGTRACE_PROCESS_DEAD || rt_rare(*process)->ring_path)
            continue;
        RT_EACH_ENTRY (struct followed, file, watch->files)
            if (!file->to_end && file->writers.count > 1 &&
                rt_table_find(&file->writers, &(*process)->id))
                must = file->to_end = true;
    }
    return must;
}

enum ringtrace_status ringtrace_watch_look(struct ringtrace_watch *watch,
                                           struct ringtrace_run **run,
                                           struct ringtrace_error *error)
{
    while ((*run = rt_run_make(&watch->chosen->options, error)) && look(watch, *run, error)) {
        if (!must_look_further(watch, *run))
            return RINGTRACE_OK;
        ringtrace_run_close(*run);
    }
    ringtrace_run_close(*run);
    *run = NULL;
    return error->status;
}

enum ringtrace_status ringtrace_watch_open(const char *path,
                                           const struct ringtrace_open_options *options,
                                           struct ringtrace_watch **watch,
                                           struct ringtrace_error *error)
{
    struct ringtrace_run *chosen = rt_run_make(options, error);
    *watch = NULL;
    if (chosen && rt_catalog_read(chosen, path, error) && rt_catalog_choose(chosen, path, error) &&
        ((*watch = malloc(sizeof **watch)) || rt_fail_memory(error))) {
        **watch = (struct ringtrace_watch){chosen, RT_TABLE_OF(struct followed)};
        return RINGTRACE_OK;
    }
    ringtrace_run_close(chosen);
    return error->status;
}

void ringtrace_watch_close(struct ringtrace_watch *watch)
{
    if (!watch)
        return;
    RT_EACH_ENTRY (struct followed, file, watch->files) {
        rt_table_close(&file->writers);
        free(file->sightings.data);
    }
    rt_table_close(&watch->files);
    ringtrace_run_close(watch->chosen);
    free(watch);
}
