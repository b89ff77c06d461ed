/* Finds this user's rings, in a folder that others may write to. */
#include "reader/store/rings.h"

#include "common/ownership.h"
#include "common/settings.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool rt_ring_read_header(int fd, struct rt_ring *header)
{
    struct stat status;
    uint64_t magic;
    /* The magic is stored last, so it is read first. */
    if (fstat(fd, &status) || !S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
        rt_file_read(fd, 0, &magic, sizeof magic) != sizeof magic || magic != RT_RING_MAGIC)
        return false;
    atomic_thread_fence(memory_order_acquire);
    if (rt_file_read(fd, 0, header, sizeof *header) != sizeof *header)
        return false;
    header->run[sizeof header->run - 1] = '\0';
    header->host[sizeof header->host - 1] = '\0';
    header->stem[sizeof header->stem - 1] = '\0';
    header->output[sizeof header->output - 1] = '\0';
    return header->version >= 1 && header->version <= RT_RING_VERSION;
}

/* Where anyone may make hard links, a stranger can give any file of this user a ring's name. Such a
 * link must not hide the ring that it is to. */
static bool is_alias(const struct rt_ring_file *ring)
{
    char ending[32];
    if (!ring->has_header)
        return true;
    snprintf(ending, sizeof ending, "-%016" PRIx64 RT_RING_SUFFIX, ring->header.process);
    return strcmp(strchr(strrchr(ring->path, '/') + sizeof RT_RING_PREFIX, '-'), ending) != 0;
}

static bool visit_file(const char *path, int mode, rt_ring_visitor *visit, void *argument,
                       struct ringtrace_error *error)
{
    struct stat status;
    struct rt_ring_file ring = {.path = path, .fd = rt_file_open_own(path, mode, &status)};
    if (ring.fd < 0)
        return (errno != EMFILE && errno != ENFILE && errno != ENOMEM) ||
               rt_fail_reading(error, path, errno);
    ring.has_header = rt_ring_read_header(ring.fd, &ring.header);
    bool done = (mode == O_RDONLY && !ring.has_header) ||
                (status.st_nlink > 1 && is_alias(&ring)) || visit(&ring, argument, error);
    close(ring.fd);
    return done;
}

static bool visit_folder(const char *folder, int mode, rt_ring_visitor *visit, void *argument,
                         struct ringtrace_error *error)
{
    char resolved[PATH_MAX];
    DIR *listing = rt_folder_resolve(folder, resolved) == 0 ? opendir(resolved) : NULL;
    if (!listing)
        return true;
    char prefix[32];
    size_t length = (size_t)snprintf(prefix, sizeof prefix, RT_RING_PREFIX "%u-", geteuid());
    bool done = true;
    for (const struct dirent *entry; done && (entry = readdir(listing));)
        if (strncmp(entry->d_name, prefix, length) == 0 &&
            rt_text_ends_with(entry->d_name, RT_RING_SUFFIX))
            done = visit_file(rt_path_of("%s/%s", folder, entry->d_name).text, mode, visit,
                              argument, error);
    closedir(listing);
    return done;
}

bool rt_rings_visit(const char *folder, rt_ring_visitor *visit, void *argument,
                    struct ringtrace_error *error)
{
    return visit_folder(folder, O_RDONLY, visit, argument, error);
}

bool rt_rings_visit_all(const char *folder, rt_ring_visitor *visit, void *argument,
                        struct ringtrace_error *error)
{
    return visit_folder(folder, O_RDWR, visit, argument, error);
}

const char *rt_ring_dir(const char *chosen)
{
    return chosen ? chosen : rt_setting_text(&rt_setting_table[RT_SET_ring_dir]);
}

int rt_ring_seek_file(const struct rt_ring *header, const char *folder)
{
    return access(rt_path_of("%s/%s" RT_TRACE_SUFFIX, folder, header->stem).text, F_OK) ? errno : 0;
}

bool rt_ring_is_locked(int fd)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
    return fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
