/* Decides what becomes of each ring. */
#include "formats/node_file.h"
#include "reader/recover/save.h"
#include "reader/store/assembly.h"
#include "reader/store/catalog.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ringtrace/recover.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Time for the user to ask for a folder that was moved. Rings take memory from later jobs. */
#define ORPHAN_SECONDS 3600
/* A new ring is empty and unlocked for a moment. */
#define NEWBORN_SECONDS 60

struct recovering {
    struct ringtrace_recover_options options;
    struct rt_buffer catalog; /* Of options.folder; borrowed. */
    void (*visit)(const struct ringtrace_recovery *ring, void *argument);
    void *argument;
    struct rt_table *saved; /* For rt_ring_save. */
};

struct ring {
    struct rt_ring_file file;
    struct rt_path home;
    const char *moved; /* Another folder that holds its file, or NULL. */
    struct ringtrace_error why;
};

static bool is_plain_name(const char *name)
{
    return *name && !strchr(name, '/') && strcmp(name, "..") != 0;
}

/* True if the ring is one of those asked for. */
static bool locate(const struct recovering *recovering, struct ring *ring)
{
    const char *folder = recovering->options.folder;
    ring->home = rt_ring_home(&ring->file.header);
    RT_EACH (const struct rt_catalog_entry, entry, recovering->catalog)
        if (!rt_path_same(entry->path, ring->home.text) &&
            !rt_ring_seek_file(&ring->file.header, entry->path))
            ring->moved = entry->path;
    return !folder || ring->moved || rt_path_same(folder, ring->file.header.output) ||
           rt_path_same(folder, ring->home.text);
}

/* Locks byte 1, since byte 0 would make the ring look alive. False if someone else has the ring,
 * or has removed it. */
static bool claim(const struct recovering *recovering, const struct ring *ring)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 1, .l_len = 1};
    int result;
    do
        result =
            fcntl(ring->file.fd, recovering->options.hurried ? F_OFD_SETLK : F_OFD_SETLKW, &lock);
    while (result != 0 && errno == EINTR);
    return result == 0 && access(ring->file.path, F_OK) == 0;
}

static bool is_long_dead(const struct rt_ring *header)
{
    uint64_t last_ns = header->pairs[header->pair_generation % 2].monotonic_ns;
    return llabs((int64_t)(rt_now_ns(CLOCK_MONOTONIC) - last_ns) / 1000000000) > ORPHAN_SECONDS;
}

static enum ringtrace_ring_fate fate_of_orphan(const struct recovering *recovering,
                                               struct ring *ring)
{
    rt_error_set(&ring->why, RINGTRACE_ERROR_NOT_FOUND, "its trace file is no longer in %s",
                 ring->home.text);
    const struct ringtrace_recover_options *options = &recovering->options;
    return options->discard || (!options->folder && is_long_dead(&ring->file.header))
               ? RINGTRACE_RING_DISCARDED
               : RINGTRACE_RING_ORPHANED;
}

static enum ringtrace_ring_fate save(const struct recovering *recovering, struct ring *ring)
{
    int absence = rt_ring_seek_file(&ring->file.header, ring->home.text);
    bool at_home = absence != ENOENT && absence != ENOTDIR;
    /* A process that died before its first write is whole in its ring. */
    if (!at_home && !ring->moved && !rt_ring_has_written(&ring->file.header))
        at_home = mkdir(ring->home.text, 0777) == 0 || errno == EEXIST;
    if (!at_home && !ring->moved)
        return fate_of_orphan(recovering, ring);
    /* Both a copy and its original get their end, since the ring will be gone. */
    const char *folders[] = {ring->moved, at_home ? ring->home.text : NULL};
    for (int i = 0; i < 2; i++)
        if (folders[i] && !rt_ring_save(&ring->file, folders[i], recovering->saved, &ring->why))
            return recovering->options.discard && ring->why.status == RINGTRACE_ERROR_DAMAGED
                       ? RINGTRACE_RING_DISCARDED
                       : RINGTRACE_RING_FAILED;
    return RINGTRACE_RING_SAVED;
}

static void conclude(const struct recovering *recovering, struct ring *ring,
                     enum ringtrace_ring_fate fate)
{
    bool spent = fate == RINGTRACE_RING_SAVED || fate == RINGTRACE_RING_DISCARDED;
    if (spent && unlink(ring->file.path) != 0) {
        if (errno == ENOENT)
            return;
        rt_error_set(&ring->why, RINGTRACE_ERROR_SYSTEM, "cannot remove it: %s", strerror(errno));
        fate = RINGTRACE_RING_FAILED;
    }
    const struct ringtrace_recovery recovery = {fate, ring->file.path, ring->why.message};
    recovering->visit(&recovery, recovering->argument);
}

/* A ring gets its lock, then its size, then its magic, and only then any event. */
static void handle_headless(const struct recovering *recovering, struct ring *ring)
{
    struct stat status;
    uint64_t magic = 0;
    if (fstat(ring->file.fd, &status) != 0 ||
        (!status.st_size && time(NULL) - status.st_mtime < NEWBORN_SECONDS) ||
        rt_ring_is_locked(ring->file.fd) ||
        rt_file_read(ring->file.fd, 0, &magic, sizeof magic) < 0)
        return;
    /* A ring of another version is left to the ringtrace that made it. */
    bool cut_short = (uint64_t)status.st_size < sizeof ring->file.header;
    if (magic && (!recovering->options.discard || (magic == RT_RING_MAGIC && !cut_short)))
        return;
    rt_error_set(&ring->why, RINGTRACE_ERROR_DAMAGED, "%s",
                 magic ? "it is damaged" : "its process died before it recorded anything");
    conclude(recovering, ring, RINGTRACE_RING_DISCARDED);
}

static void handle_ring(const struct recovering *recovering, struct ring *ring)
{
    if (!is_plain_name(ring->file.header.run) || !is_plain_name(ring->file.header.stem)) {
        rt_error_set(&ring->why, RINGTRACE_ERROR_DAMAGED, "it is damaged");
        if (!recovering->options.folder && !rt_ring_may_live(&ring->file))
            conclude(recovering, ring,
                     recovering->options.discard ? RINGTRACE_RING_DISCARDED
                                                 : RINGTRACE_RING_FAILED);
    } else if (!locate(recovering, ring)) {
        return;
    } else if (rt_ring_may_live(&ring->file)) {
        conclude(recovering, ring, RINGTRACE_RING_ALIVE);
    } else if (claim(recovering, ring) && rt_ring_read_header(ring->file.fd, &ring->file.header)) {
        conclude(recovering, ring, save(recovering, ring));
    }
}

static bool handle_file(const struct rt_ring_file *file, void *argument,
                        struct ringtrace_error *error)
{
    (void)error;
    struct ring ring = {.file = *file};
    if (file->has_header)
        handle_ring(argument, &ring);
    else
        handle_headless(argument, &ring);
    return true;
}

/* `run` asks before and after every launch, and there is usually nothing. */
static bool may_hold_leftovers(const char *ring_dir)
{
    DIR *listing = opendir(ring_dir);
    const struct dirent *entry = NULL;
    while (listing && (entry = readdir(listing)) &&
           strncmp(entry->d_name, RT_RING_PREFIX, strlen(RT_RING_PREFIX)) != 0)
        ;
    bool found = entry;
    if (listing)
        closedir(listing);
    return found;
}

static bool handle_folder(struct recovering *recovering, const char *ring_dir,
                          struct ringtrace_error *error)
{
    if (!may_hold_leftovers(ring_dir))
        return true;
    rt_node_files_sweep(ring_dir);
    bool done = rt_rings_visit_all(ring_dir, handle_file, recovering, error);
    rt_outboxes_sweep(ring_dir);
    return done;
}

/* Visits the usual folder, and once each that a run of the catalog kept its rings in. */
static bool handle_folders(struct recovering *recovering, struct ringtrace_error *error)
{
    const char *usual = rt_ring_dir(NULL);
    const struct rt_catalog_entry *entries = RT_ITEMS(recovering->catalog, struct rt_catalog_entry);
    bool done = handle_folder(recovering, usual, error);
    for (size_t i = 0; done && i < RT_COUNT(recovering->catalog, struct rt_catalog_entry); i++) {
        size_t first = 0;
        while (strcmp(entries[first].ring_dir, entries[i].ring_dir) != 0)
            first++;
        if (first == i && !rt_path_same(entries[i].ring_dir, usual))
            done = handle_folder(recovering, entries[i].ring_dir, error);
    }
    return done;
}

enum ringtrace_status ringtrace_rings_recover(const struct ringtrace_recover_options *options,
                                              void (*visit)(const struct ringtrace_recovery *ring,
                                                            void *argument),
                                              void *argument, struct ringtrace_error *error)
{
    struct rt_table saved = RT_TABLE_OF(struct rt_saved_ring);
    struct recovering recovering = {.visit = visit, .argument = argument, .saved = &saved};
    const struct ringtrace_recover_options *chosen = &recovering.options;
    struct ringtrace_run *run = rt_run_make(NULL, error);
    bool done = run &&
                rt_options_copy(options, "ringtrace_recover_options", &recovering.options,
                                sizeof *chosen, error) &&
                (!chosen->folder || rt_catalog_read(run, chosen->folder, error));
    if (done)
        recovering.catalog = run->catalog;
    done = done && handle_folders(&recovering, error);
    rt_table_close(&saved);
    ringtrace_run_close(run);
    return done ? RINGTRACE_OK : error->status;
}
