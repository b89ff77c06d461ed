#include "node_files.h"

#include "common/table.h"
#include "state.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <unistd.h>

#define FLAGS (O_RDWR | O_NONBLOCK | O_NOCTTY)
#define ATTEMPTS 4

struct file {
    char path[sizeof((struct rt_ring *)0)->output + 256];
    struct rt_descriptor descriptor;
};

static struct file trace, state;
static uid_t folder_owner;
static bool deleted;

static void close_file(struct file *file)
{
    if (rt_descriptor_is_ours(file->descriptor))
        close(file->descriptor.number);
    file->descriptor = (struct rt_descriptor){0};
}

/* Its name can be foreseen. Some file systems give all files one owner. */
static int open_file(struct file *file, int flags, struct stat *status)
{
    int error =
        deleted ? ENOENT : rt_descriptor_open(&file->descriptor, file->path, FLAGS | flags, 0666);
    if (!error && fstat(file->descriptor.number, status) != 0)
        error = errno;
    else if (!error && (!S_ISREG(status->st_mode) || status->st_nlink > 1 ||
                        (status->st_uid != geteuid() && status->st_uid != folder_owner)))
        error = EPERM;
    if (error)
        close_file(file);
    return error;
}

static int write_at(const struct file *file, uint64_t offset, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        if (!rt_descriptor_is_ours(file->descriptor))
            return EBADF;
        ssize_t written = pwrite(file->descriptor.number, (const char *)bytes + done, size - done,
                                 (off_t)(offset + done));
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            return written ? errno : EIO;
    }
    return 0;
}

static int set_appending(const struct file *file, bool appends)
{
    if (!rt_descriptor_is_ours(file->descriptor))
        return EBADF;
    return fcntl(file->descriptor.number, F_SETFL, appends ? O_APPEND : 0) == 0 ? 0 : errno;
}

/* Where the last write ended, or 0. It has moved the mark, and may have taken long enough for the
 * program to put a file of its own at that number. */
static uint64_t end_of_write(struct rt_descriptor descriptor)
{
    int flags = fcntl(descriptor.number, F_GETFL);
    if (flags < 0 || ~flags & (O_APPEND | O_NOFOLLOW))
        return 0;
    off_t end = lseek(descriptor.number, 0, SEEK_CUR);
    lseek(descriptor.number, descriptor.mark, SEEK_SET);
    return end > 0 ? (uint64_t)end : 0;
}

/* The rest of a short write might not follow its start, so all is written again. That also tells
 * the cause. */
static int append(const struct file *file, struct iovec bytes, uint64_t *offset, uint64_t *wasted)
{
    for (int attempt = 0; attempt < 2; attempt++) {
        if (!rt_descriptor_is_ours(file->descriptor))
            return EBADF;
        ssize_t written = writev(file->descriptor.number, &bytes, 1);
        int error = written < 0 ? errno : 0;
        uint64_t end = end_of_write(file->descriptor);
        if (error && error != EINTR)
            return error;
        if (written == (ssize_t)bytes.iov_len) {
            *offset = end >= bytes.iov_len ? end - bytes.iov_len : 0;
            return 0;
        }
        *wasted += error ? 0 : (uint64_t)written;
    }
    return ENOSPC;
}

/* Makes the folders that lead to a file, trying the deepest first: thousands of ranks do this at
 * once, and for nearly all of them it is already there. */
static int make_parents(char *path)
{
    char *slash = strrchr(path, '/');
    if (!slash || slash == path)
        return 0;
    *slash = '\0';
    int error = mkdir(path, 0777) == 0 ? 0 : errno;
    if (error == ENOENT && !(error = make_parents(path)))
        error = mkdir(path, 0777) == 0 ? 0 : errno;
    *slash = '/';
    return error == EEXIST ? 0 : error;
}

/* Appends are atomic within one kernel's one mount of a file system, even on NFS. So that, and not
 * a host name, decides who shares files. The folder's own identity tells apart files that nodes
 * keep on their own disks, and those of a deleted run that had this id. */
static bool name_node(const char *folder, char stem[32])
{
    char boot[64];
    size_t length = rt_read_small_file("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    struct stat status;
    if (stat(folder, &status) != 0)
        return false;
    folder_owner = status.st_uid;
    uint64_t facts[] = {status.st_dev, status.st_ino, geteuid(), 0};
#ifdef STATX_BTIME
    struct statx birth;
    if (statx(AT_FDCWD, folder, 0, STATX_BTIME, &birth) == 0 && birth.stx_mask & STATX_BTIME)
        facts[3] = (uint64_t)birth.stx_btime.tv_sec * 1000000000 + birth.stx_btime.tv_nsec;
#endif
    snprintf(stem, 32, "node-%016" PRIx64, rt_hash(rt_hash(0, boot, length), facts, sizeof facts));
    return length != 0;
}

static void name_files(const char *stem)
{
    const struct rt_ring *ring = rt_state.ring;
    snprintf(trace.path, sizeof trace.path, "%s/%s/%s" RT_TRACE_SUFFIX, ring->output, ring->run,
             stem);
    snprintf(state.path, sizeof state.path, "%s/%s/%s" RT_STATE_SUFFIX, ring->output, ring->run,
             stem);
}

/* Whoever finds no header writes the same one, so nobody waits for the file's maker. */
static int begin_trace(const char *stem)
{
    struct rt_ring *ring = rt_state.ring;
    const struct rt_file_header header = rt_file_header_make();
    struct stat status;
    name_files(stem);
    snprintf(ring->stem, sizeof ring->stem, "%s", stem);
    int error = open_file(&trace, O_CREAT, &status);
    if (error)
        return error;
    if (status.st_size < (off_t)sizeof header)
        error = write_at(&trace, 0, &header, sizeof header);
    if (error && fstat(trace.descriptor.number, &status) == 0 &&
        status.st_size < (off_t)sizeof header)
        unlink(trace.path);
    if (error || (error = set_appending(&trace, true)))
        close_file(&trace);
    return error;
}

int rt_node_files_open(void)
{
    char own[sizeof rt_state.ring->stem], node[32], folder[sizeof trace.path];
    memcpy(own, rt_state.ring->stem, sizeof own);
    name_files(own);
    int error = make_parents(trace.path);
    if (error)
        return error;
    *strrchr(memcpy(folder, trace.path, sizeof folder), '/') = '\0';
    /* A process that cannot share has files of its own. */
    return name_node(folder, node) && !begin_trace(node) ? 0 : begin_trace(own);
}

int rt_node_files_append(const struct rt_buffer *blocks, uint64_t *offset, uint64_t *wasted)
{
    /* Some programs close every descriptor that they did not open. */
    int error = rt_descriptor_is_ours(trace.descriptor)
                    ? 0
                    : open_file(&trace, O_APPEND, &(struct stat){0});
    return error ? error
                 : append(&trace, (struct iovec){blocks->data, blocks->size}, offset, wasted);
}

/* Empty if it cannot be told. */
static void find_path(struct rt_descriptor descriptor, char path[PATH_MAX])
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor.number);
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    path[length > 0 ? length : 0] = '\0';
}

void rt_node_files_folder(char folder[PATH_MAX])
{
    *folder = '\0';
    if (rt_descriptor_is_ours(trace.descriptor))
        find_path(trace.descriptor, folder);
    if (!strchr(folder, '/'))
        snprintf(folder, PATH_MAX, "%.*s", PATH_MAX - 1, state.path);
    *strrchr(folder, '/') = '\0';
}

/* A process may first need the state file after the trace has been moved. */
static void follow_move(void)
{
    char folder[PATH_MAX];
    rt_node_files_folder(folder);
    snprintf(state.path, sizeof state.path, "%s/%s" RT_STATE_SUFFIX, folder, rt_state.ring->stem);
}

static bool has_no_name(struct rt_descriptor descriptor, struct stat *status)
{
    if (fstat(descriptor.number, status) != 0) {
        *status = (struct stat){0};
        return errno == ESTALE || errno == ENOENT;
    }
    /* An NFS client renames an open file in place of deleting it. */
    char path[PATH_MAX];
    find_path(descriptor, path);
    const char *name = strrchr(path, '/');
    return !status->st_nlink || (name && strncmp(name, "/.nfs", 5) == 0);
}

/* Processes of another outbox remove the state file as they end, if they find nothing in it. */
static int reach_state(struct stat *status)
{
    if (rt_descriptor_is_ours(state.descriptor) && !has_no_name(state.descriptor, status))
        return 0;
    close_file(&state);
    follow_move();
    return rt_descriptor_is_ours(trace.descriptor) && has_no_name(trace.descriptor, status)
               ? ENOENT
               : open_file(&state, O_CREAT, status);
}

static bool is_in(const struct rt_arena *arena, const struct stat *file)
{
    return arena->inode == file->st_ino && arena->offset + arena->size <= (uint64_t)file->st_size;
}

static void erase(uint64_t offset, uint64_t size)
{
    void *zeros = size ? calloc(1, size) : NULL;
    if (zeros)
        write_at(&state, offset, zeros, size);
    free(zeros);
}

/* Appending is also how processes that share no memory keep out of each other's way. */
static int allot(uint64_t size, uint64_t *offset, uint64_t *wasted)
{
    void *zeros = calloc(1, size);
    int error = zeros ? set_appending(&state, true) : ENOMEM;
    if (!error) {
        error = append(&state, (struct iovec){zeros, size}, offset, wasted);
        int stuck = set_appending(&state, false);
        error = error ? error : stuck;
    }
    free(zeros);
    return error;
}

static uint64_t place_in(const struct rt_arena *arena, size_t size)
{
    return size <= arena->start ? 0 : arena->end;
}

int rt_node_files_save_state(struct rt_arena *arena, const struct rt_buffer *blocks,
                             uint64_t *wasted)
{
    struct stat file;
    int error = reach_state(&file);
    if (error)
        return error;
    if (!is_in(arena, &file))
        arena->offset = arena->size = arena->start = arena->end = 0;
    arena->inode = file.st_ino;
    const uint64_t old_offset = arena->offset, old_size = arena->size;
    uint64_t file_end = (uint64_t)file.st_size;
    for (int attempt = 0; !error && place_in(arena, blocks->size) + blocks->size > arena->size;) {
        bool is_last = arena->offset + arena->size == file_end && ++attempt < ATTEMPTS;
        /* A state's size wavers, so with room for just three the arena would move and move again.
         */
        uint64_t more = is_last ? place_in(arena, blocks->size) + blocks->size - arena->size
                                : 3 * blocks->size + blocks->size / 2;
        uint64_t offset;
        if ((error = allot(more, &offset, wasted)))
            break;
        if (offset != arena->offset + arena->size) {
            *wasted += arena->size;
            arena->offset = offset;
            arena->size = arena->start = arena->end = 0;
        }
        arena->size += more;
        file_end = offset + more;
    }
    uint64_t at = place_in(arena, blocks->size);
    if (error || (error = write_at(&state, arena->offset + at, blocks->data, blocks->size)))
        return error;
    arena->start = at;
    arena->end = at + blocks->size;
    if (arena->offset != old_offset)
        erase(old_offset, old_size);
    return 0;
}

void rt_node_files_erase_state(struct rt_arena *arena)
{
    struct stat file;
    if (arena->size && !reach_state(&file) && is_in(arena, &file))
        erase(arena->offset, arena->size);
    arena->start = arena->end = 0;
}

static bool state_is_erased(void)
{
    uint8_t bytes[32768];
    ssize_t got = -1;
    for (off_t at = 0; rt_descriptor_is_ours(state.descriptor) &&
                       (got = pread(state.descriptor.number, bytes, sizeof bytes, at)) > 0;
         at += got)
        if (bytes[0] || memcmp(bytes, bytes + 1, (size_t)got - 1) != 0)
            return false;
    return got == 0;
}

int rt_node_files_close_trace(void)
{
    follow_move();
    /* A network file system may report a failed write only now. */
    bool failed = rt_descriptor_is_ours(trace.descriptor) && close(trace.descriptor.number) != 0;
    trace.descriptor = (struct rt_descriptor){0};
    return failed ? errno : 0;
}

void rt_node_files_close_state(bool sweeps)
{
    bool erased = sweeps && state_is_erased();
    close_file(&state);
    if (erased)
        unlink(state.path);
}

uint64_t rt_node_files_free_bytes(void)
{
    struct statvfs space;
    bool known = rt_descriptor_is_ours(trace.descriptor)
                     ? fstatvfs(trace.descriptor.number, &space) == 0
                     : statvfs(trace.path, &space) == 0;
    return known && space.f_blocks ? (uint64_t)space.f_bavail * space.f_frsize : UINT64_MAX;
}

enum rt_output_place rt_node_files_find(void)
{
    if (deleted)
        return RT_OUTPUT_DELETED;
    if (!rt_descriptor_is_ours(trace.descriptor) ||
        !has_no_name(trace.descriptor, &(struct stat){0}))
        return access(trace.path, F_OK) != 0 && errno == ENOENT ? RT_OUTPUT_MOVED
                                                                : RT_OUTPUT_IN_PLACE;
    deleted = true;
    close_file(&trace);
    close_file(&state);
    unlink(state.path);
    return RT_OUTPUT_DELETED;
}
