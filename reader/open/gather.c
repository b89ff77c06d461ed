/* Collects a run's blocks. The order is rings, state files, trace files: a live process moves its
 * data the same way, so whatever moves while it is being read is met again. */
#include "reader/open/steps.h"
#include "reader/store/rings.h"
#include "reader/store/scan.h"
#include "reader/support/workers.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct piece {
    uint64_t key; /* The process's id. */
    struct rt_process *process;
};

struct gathering {
    struct ringtrace_run *run;
    const struct rt_catalog_entry *entry;
    struct rt_buffer rings;    /* struct rt_ring_copy * */
    struct rt_table *pieces;   /* For each source, what it holds of each process. */
    struct rt_buffer *windows; /* For each worker. */
    bool states;               /* Which files this pass scans. */
};

/* <folder>/<stem>.rt; NULL without memory. */
static char *trace_path(const char *folder, const char *stem)
{
    char *path;
    return asprintf(&path, "%s/%s" RT_TRACE_SUFFIX, folder, stem) < 0 ? NULL : path;
}

/* Two launches may be given one id; then the folder that a ring writes to tells them apart. */
static bool copy_ring(const char *path, int fd, const struct rt_ring *header, void *argument,
                      struct ringtrace_error *error)
{
    struct gathering *gathering = argument;
    const struct rt_catalog_entry *entry = gathering->entry;
    if (strcmp(header->run, entry->id) != 0)
        return true;
    char *home = rt_path_join(header->output, header->run);
    char *file = trace_path(entry->path, header->stem);
    bool done = home && file;
    if (done && (access(home, F_OK) || rt_path_same(home, entry->path) || !access(file, F_OK))) {
        struct rt_ring_copy *copy = rt_ring_copy_open(path, fd, header);
        done = copy && RT_PUSH(gathering->rings, copy);
        if (!done)
            rt_ring_copy_close(copy);
    }
    free(file);
    free(home);
    return done || rt_fail_memory(error);
}

static bool copy_rings(struct gathering *gathering, const char *ring_dir,
                       struct ringtrace_error *error)
{
    if (ring_dir)
        return rt_rings_visit(ring_dir, copy_ring, gathering, error);
    const char *stored = gathering->entry->ring_dir;
    const char *usual = rt_ring_dir_default();
    return rt_rings_visit(stored, copy_ring, gathering, error) &&
           (rt_path_same(stored, usual) || rt_rings_visit(usual, copy_ring, gathering, error));
}

static bool add_source(struct ringtrace_run *run, char *path)
{
    struct rt_source source = {.path = path};
    source.is_state = path && rt_text_ends_with(path, RT_STATE_SUFFIX);
    if (path && RT_PUSH(run->sources, source))
        return true;
    free(path);
    return false;
}

static int compare_sources(const void *a, const void *b)
{
    return strcmp(((const struct rt_source *)a)->path, ((const struct rt_source *)b)->path);
}

static bool list_sources(struct ringtrace_run *run, const char *path, struct ringtrace_error *error)
{
    DIR *listing = opendir(path);
    if (!listing && errno == ENOTDIR)
        return add_source(run, strdup(path)) || rt_fail_memory(error);
    if (!listing)
        return errno == ENOENT ||
               RT_FAIL(error, RINGTRACE_ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
    bool done = true;
    for (const struct dirent *file; done && (errno = 0, file = readdir(listing));) {
        /* Copying through a Mac leaves a "._" file beside each. */
        if (strncmp(file->d_name, "._", 2) != 0 &&
            (rt_text_ends_with(file->d_name, RT_TRACE_SUFFIX) ||
             rt_text_ends_with(file->d_name, RT_STATE_SUFFIX)))
            done = add_source(run, rt_path_join(path, file->d_name)) || rt_fail_memory(error);
    }
    if (done && errno)
        done = RT_FAIL(error, RINGTRACE_ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
    closedir(listing);
    RT_SORT(run->sources, struct rt_source, compare_sources);
    return done;
}

/* Finds the process of that id, or adds an empty one. NULL without memory. */
static struct rt_process *process_in(struct rt_table *pieces, uint64_t id)
{
    struct piece *piece = rt_table_insert(pieces, &id);
    if (piece && !piece->process && (piece->process = calloc(1, sizeof *piece->process)))
        piece->process->id = id;
    return piece ? piece->process : NULL;
}

static void close_pieces(struct rt_table *pieces)
{
    for (size_t i = 0; i < pieces->count; i++)
        rt_process_close(((struct piece *)rt_table_at(pieces, i))->process);
    rt_table_close(pieces);
}

static bool index_block(struct gathering *gathering, size_t index, const struct rt_scanned *block)
{
    struct rt_source *source = &RT_ITEMS(gathering->run->sources, struct rt_source)[index];
    struct rt_process *process = process_in(&gathering->pieces[index], block->header.process);
    if (!process)
        return false;
    if (source->is_state)
        return rt_index_add(process, &block->header, (uint32_t)index, source->held.size) &&
               rt_buffer_append(&source->held, block->bytes, rt_block_size(&block->header));
    process->file = source;
    return rt_index_add(process, &block->header, (uint32_t)index, block->offset);
}

static bool scan_source(size_t index, unsigned worker, void *argument,
                        struct ringtrace_error *error)
{
    struct gathering *gathering = argument;
    struct rt_source *source = &RT_ITEMS(gathering->run->sources, struct rt_source)[index];
    if (source->is_state != gathering->states)
        return true;
    struct rt_scan scan;
    struct rt_scanned block;
    bool done = true;
    rt_scan_open(&scan, source, &gathering->windows[worker]);
    while (done && rt_scan_next(&scan, &block))
        done = index_block(gathering, index, &block);
    rt_scan_close(&scan);
    rt_buffer_trim(&source->held);

    /* These say nothing of the file, so they must not pass for damage. */
    if (source->failure == ENOMEM || source->failure == EMFILE || source->failure == ENFILE)
        return RT_FAIL(error, RINGTRACE_ERROR_SYSTEM, "cannot read %s: %s", source->path,
                       strerror(source->failure));
    return done || rt_fail_memory(error);
}

static bool check_versions(const struct ringtrace_run *run, struct ringtrace_error *error)
{
    const struct rt_source *newer = NULL;
    bool certain = false;
    bool all = true;
    RT_EACH (const struct rt_source, source, run->sources) {
        if (source->version <= RT_FILE_VERSION) {
            all = all && source->is_state;
        } else if (!certain) {
            newer = source;
            certain = source->header_valid;
        }
    }
    if (!newer || !(certain || all))
        return true;
    return RT_FAIL(error, RINGTRACE_ERROR_VERSION,
                   "%s is in trace format version %u, and ringtrace " RINGTRACE_VERSION
                   " reads up to version %d; read it with a newer ringtrace",
                   newer->path, newer->version, RT_FILE_VERSION);
}

static bool join_pieces(struct rt_table *pieces, struct rt_table *whole)
{
    for (size_t i = 0; i < pieces->count; i++) {
        struct piece *piece = rt_table_at(pieces, i);
        struct piece *known = rt_table_insert(whole, &piece->key);
        if (!known || (known->process && !rt_index_join(known->process, piece->process)))
            return false;
        if (!known->process) {
            known->process = piece->process;
            piece->process = NULL;
        }
    }
    close_pieces(pieces);
    return true;
}

static bool join_ring(struct gathering *gathering, struct rt_ring_copy **copy,
                      struct rt_table *whole)
{
    const struct rt_buffer *sources = &gathering->run->sources;
    struct rt_process *process = process_in(whole, (*copy)->process);
    if (!process || process->ring)
        return process != NULL;
    process->ring = *copy;
    *copy = NULL;
    if (process->file || !sources->size)
        return true;
    struct rt_source wanted = {.path = trace_path(gathering->entry->path, process->ring->stem)};
    if (!wanted.path)
        return false;
    process->file = bsearch(&wanted, sources->data, RT_COUNT(*sources, struct rt_source),
                            sizeof wanted, compare_sources);
    free(wanted.path);
    return true;
}

static bool join_all(struct gathering *gathering)
{
    struct ringtrace_run *run = gathering->run;
    struct rt_table whole = RT_TABLE_OF(struct piece);
    bool done = true;
    for (size_t i = 0; done && i < RT_COUNT(run->sources, struct rt_source); i++)
        done = join_pieces(&gathering->pieces[i], &whole);
    RT_EACH (struct rt_ring_copy *, copy, gathering->rings)
        done = done && join_ring(gathering, copy, &whole);
    for (size_t i = 0; done && i < whole.count; i++) {
        struct piece *piece = rt_table_at(&whole, i);
        done = RT_PUSH(run->processes, piece->process);
        if (done)
            piece->process = NULL;
    }
    close_pieces(&whole);
    return done;
}

static bool scan_sources(struct gathering *gathering, struct ringtrace_error *error)
{
    struct ringtrace_run *run = gathering->run;
    size_t count = RT_COUNT(run->sources, struct rt_source);
    unsigned workers = run->info.threads;
    gathering->pieces = calloc(count + 1, sizeof *gathering->pieces);
    gathering->windows = calloc(workers, sizeof *gathering->windows);
    bool done = (gathering->pieces && gathering->windows) || rt_fail_memory(error);
    for (size_t i = 0; done && i < count; i++)
        gathering->pieces[i] = RT_TABLE_OF(struct piece);

    gathering->states = true;
    done = done && rt_workers_run(workers, count, scan_source, gathering, error);
    gathering->states = false;
    done = done && rt_workers_run(workers, count, scan_source, gathering, error) &&
           check_versions(run, error) && (join_all(gathering) || rt_fail_memory(error));

    for (size_t i = 0; gathering->pieces && i < count; i++)
        close_pieces(&gathering->pieces[i]);
    for (unsigned i = 0; gathering->windows && i < workers; i++)
        free(gathering->windows[i].data);
    free(gathering->windows);
    free(gathering->pieces);
    return done;
}

bool rt_run_gather(struct ringtrace_run *run, const struct rt_catalog_entry *entry,
                   const char *ring_dir, struct ringtrace_error *error)
{
    struct gathering gathering = {.run = run, .entry = entry};
    bool done = copy_rings(&gathering, ring_dir, error) && list_sources(run, entry->path, error) &&
                scan_sources(&gathering, error);
    RT_EACH (struct rt_ring_copy *, copy, gathering.rings)
        rt_ring_copy_close(*copy);
    free(gathering.rings.data);
    return done;
}
