#include "sensors/kept.h"

#include "common/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

/* They come out of the traced program's allowance of descriptors. */
#define MOST_KEPT 32
#define MOST_MINOR 16

static _Atomic unsigned kept_count;
__thread uint64_t rt_kept_bytes_read;

/* Some programs close every descriptor that they did not open, and the number is then theirs. */
static bool is_ours(const struct rt_kept_file *kept)
{
    struct stat file;
    return fstat(kept->descriptor, &file) == 0 && file.st_dev == kept->device &&
           file.st_ino == kept->inode;
}

void rt_kept_close(struct rt_kept_file *kept)
{
    if (!kept->descriptor)
        return;
    if (is_ours(kept))
        close(kept->descriptor);
    kept->descriptor = 0;
    kept_count--;
}

/* An ordinary file could be replaced, and the old one be read for ever. */
static bool is_the_kernels(int descriptor)
{
    struct statfs system;
    return fstatfs(descriptor, &system) == 0 &&
           (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC);
}

static void keep(struct rt_kept_file *kept, int descriptor)
{
    struct stat file;
    bool can = kept_count < (kept->is_minor ? MOST_MINOR : MOST_KEPT) &&
               is_the_kernels(descriptor) && !fstat(descriptor, &file);
    int high = can ? fcntl(descriptor, F_DUPFD_CLOEXEC, RT_LOWEST_DESCRIPTOR) : -1;
    if (high < 0) {
        kept->refused = true;
        return;
    }
    kept->descriptor = high;
    kept->device = file.st_dev;
    kept->inode = file.st_ino;
    kept_count++;
}

static ssize_t read_start(struct rt_kept_file *kept, const char *path, void *bytes, size_t capacity)
{
    if (kept && kept->descriptor) {
        ssize_t length = is_ours(kept) ? pread(kept->descriptor, bytes, capacity, 0) : -1;
        if (length >= 0)
            return length;
        rt_kept_close(kept); /* Its device may have gone, and come back under the same name. */
    }
    int descriptor = rt_direct_open(path);
    if (descriptor < 0)
        return -1;
    ssize_t length = syscall(SYS_read, descriptor, bytes, capacity);
    int error = errno;
    if (kept && !kept->refused && length >= 0)
        keep(kept, descriptor);
    rt_direct_close(descriptor);
    errno = error;
    return length;
}

ssize_t rt_kept_read(struct rt_kept_file *kept, const char *path, void *bytes, size_t capacity)
{
    ssize_t length = read_start(kept, path, bytes, capacity);
    rt_kept_bytes_read += length > 0 ? (uint64_t)length : 0;
    return length;
}
