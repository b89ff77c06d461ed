/* Reads the node's files and dead rings as a run of their own, so that what is appended is what any
 * reader would have joined. */
#include "reader/recover/save.h"

#include "reader/open/open.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Each is copied into memory. */
#define MOST_RINGS_AT_ONCE 64

struct saving {
    struct ringtrace_run *run;
    const struct rt_ring *first;
    const char *folder;
    struct rt_table *saved;
    uint64_t ids[MOST_RINGS_AT_ONCE];
    size_t count;
};

/* A ring folder may have been put on a network file system whose locks are local to each node. */
bool rt_ring_may_live(const struct rt_ring_file *ring)
{
    char host[sizeof ring->header.host] = "";
    struct statfs system;
    gethostname(host, sizeof host - 1);
    return rt_ring_is_locked(ring->fd) ||
           (strcmp(host, ring->header.host) != 0 &&
            (fstatfs(ring->fd, &system) != 0 || system.f_type != TMPFS_MAGIC));
}

static uint64_t key_of(const struct saving *saving, uint64_t id)
{
    return rt_hash(id, saving->folder, strlen(saving->folder));
}

static bool take(const struct rt_ring_file *ring, struct saving *saving,
                 struct ringtrace_error *error)
{
    saving->ids[saving->count++] = ring->header.process;
    return rt_ring_take(ring, saving->run, error);
}

static bool take_sibling(const struct rt_ring_file *ring, void *argument,
                         struct ringtrace_error *error)
{
    struct saving *saving = argument;
    const struct rt_ring *header = &ring->header, *first = saving->first;
    return saving->count == MOST_RINGS_AT_ONCE || header->process == first->process ||
           strcmp(header->stem, first->stem) != 0 || strcmp(header->run, first->run) != 0 ||
           rt_table_find(saving->saved, &(uint64_t){key_of(saving, header->process)}) ||
           rt_ring_may_live(ring) || take(ring, saving, error);
}

/* The rest of a short write could land after another process's blocks, so all is written again. */
static bool append_whole(int fd, const void *bytes, size_t size)
{
    for (int attempt = 0; size && attempt < 2; attempt++) {
        ssize_t written = write(fd, bytes, size);
        if (written == (ssize_t)size || (written < 0 && errno != EINTR))
            return written > 0;
        errno = ENOSPC;
    }
    return !size;
}

/* If the trace was deleted from a shared folder, anyone may have put something at its place. */
static bool is_own_trace(const struct rt_source *file, int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
           !file->merged && (status.st_nlink == 1 || file->header_valid);
}

/* The kill may have torn the last block, which the ring holds again. In version 1 the file is the
 * process's own, and that block must go. Later it must stay, since others may be appending. */
static bool prepare(const struct rt_source *file, int fd)
{
    const struct rt_file_header header = rt_file_header_make();
    if (file->version == 1 && ftruncate(fd, (off_t)(file->note.size - file->note.tail_bytes)) != 0)
        return false;
    errno = ENOSPC;
    return ((file->note.size >= sizeof header && file->note.size > file->note.tail_bytes) ||
            pwrite(fd, &header, sizeof header, 0) == sizeof header) &&
           fcntl(fd, F_SETFL, O_APPEND) == 0;
}

static bool append(const struct saving *saving, struct ringtrace_error *error)
{
    const struct rt_source *file = rt_run_source(saving->run, 0);
    int fd = open(file->path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666);
    if (fd >= 0 && !is_own_trace(file, fd)) {
        close(fd);
        return RT_FAIL(error, RINGTRACE_ERROR_SYSTEM, "%s is not a trace file of yours",
                       file->path);
    }
    bool done = fd >= 0 && prepare(file, fd);
    for (size_t i = 0; done && i < saving->count; i++) {
        const struct rt_buffer *blocks =
            &rt_rare(rt_process_get(saving->run, saving->ids[i]))->salvaged;
        done = append_whole(fd, blocks->data, blocks->size);
    }
    done = done && fdatasync(fd) == 0;
    int failure = errno;
    if (fd >= 0 && close(fd) != 0 && done) {
        done = false;
        failure = errno;
    }
    return done || RT_FAIL(error, RINGTRACE_ERROR_SYSTEM, "cannot write %s: %s", file->path,
                           strerror(failure));
}

static bool read_files(struct saving *saving, struct ringtrace_error *error)
{
    struct ringtrace_run *run = saving->run;
    const struct rt_path stem = rt_path_of("%s/%s", saving->folder, saving->first->stem);
    if (!rt_sources_add(run, rt_path_of("%s" RT_TRACE_SUFFIX, stem.text).text, error) ||
        !rt_sources_add(run, rt_path_of("%s" RT_STATE_SUFFIX, stem.text).text, error) ||
        !rt_sources_take(run, (struct rt_intake){0}, error))
        return false;
    RT_EACH (const struct rt_source, source, run->sources)
        if (source->note.failure && source->note.failure != ENOENT)
            return rt_fail_reading(error, source->path, source->note.failure);
    run->partial = true;
    return rt_processes_resolve(run, error);
}

static bool save_rings(struct saving *saving, const struct rt_ring_file *ring,
                       struct ringtrace_error *error)
{
    if (!take(ring, saving, error))
        return false;
    if (rt_rare(rt_process_get(saving->run, saving->ids[0]))->ring->damaged)
        return RT_FAIL(error, RINGTRACE_ERROR_DAMAGED, "it is damaged");
    const struct rt_path ring_dir =
        rt_path_of("%.*s", (int)(strrchr(ring->path, '/') - ring->path), ring->path);
    if (!rt_rings_visit(ring_dir.text, take_sibling, saving, error))
        return false;
    size_t whole = 0;
    for (size_t i = 0; i < saving->count; i++)
        if (!rt_rare(rt_process_get(saving->run, saving->ids[i]))->ring->damaged)
            saving->ids[whole++] = saving->ids[i];
    saving->count = whole;
    if (!read_files(saving, error) || !append(saving, error))
        return false;
    for (size_t i = 0; i < saving->count; i++)
        rt_table_insert(saving->saved, &(uint64_t){key_of(saving, saving->ids[i])});
    return true;
}

bool rt_ring_save(const struct rt_ring_file *ring, const char *folder, struct rt_table *saved,
                  struct ringtrace_error *error)
{
    struct saving saving = {.first = &ring->header, .folder = folder, .saved = saved};
    if (rt_table_find(saved, &(uint64_t){key_of(&saving, ring->header.process)}))
        return true;
    bool done =
        (saving.run = rt_run_make(RT_ONE_THREAD, error)) && save_rings(&saving, ring, error);
    ringtrace_run_close(saving.run);
    return done;
}
