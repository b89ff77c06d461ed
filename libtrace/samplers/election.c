#include "election.h"

#include "common/ownership.h"
#include "common/table.h"
#include "core/guest.h"
#include "core/recorder.h"
#include "formats/node_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char path[PATH_MAX + 64];
static struct rt_descriptor descriptor;
static bool elected;
static bool left;
static _Atomic int failure;

static bool set_lock(short type, off_t byte)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(descriptor.number, F_SETLK, &range) == 0;
}

static int name_file(const struct rt_ring *ring)
{
    /* Absolute, since the program may change its directory. */
    char folder[PATH_MAX];
    int error = rt_folder_resolve(rt_recorder_text(RT_SET_ring_dir), folder);
    if (error)
        return error;
    uint64_t hash =
        rt_hash(rt_hash(0, ring->run, strlen(ring->run)), ring->host, strlen(ring->host));
    snprintf(path, sizeof path, "%s/" RT_RING_PREFIX "%u-%016" PRIx64 RT_NODE_FILE_SUFFIX, folder,
             geteuid(), hash);
    rt_node_files_sweep(folder);
    return 0;
}

/* Returns an error number, or 0. It may also just have met the file's removal, and not be in. */
static int join(void)
{
    const struct rt_ring *ring = rt_recorder_ring();
    int error = !ring ? ECANCELED : *path ? 0 : name_file(ring);
    if (error)
        return error;
    /* Its name can be guessed. Another name is no way out: processes that chose differently would
     * each elect a reader, and the node would count twice. */
    struct stat file;
    if (lstat(path, &file) == 0 && !rt_node_file_is_own(&file))
        return EPERM;
    error = rt_descriptor_open(&descriptor, path, O_RDWR | O_CREAT | O_NONBLOCK | O_NOCTTY, 0600);
    if (error)
        return error;
    bool member = set_lock(F_RDLCK, RT_NODE_MEMBERS_BYTE);
    if ((!member && errno != EAGAIN && errno != EACCES) || fstat(descriptor.number, &file) != 0)
        error = errno;
    else if (!rt_node_file_is_own(&file))
        error = EPERM;
    else if (member && file.st_nlink)
        return 0;
    close(descriptor.number);
    descriptor.number = 0;
    return error;
}

bool rt_election_try(void)
{
    pthread_mutex_lock(&lock);
    if (!left && !failure && !rt_descriptor_is_ours(descriptor)) {
        elected = false;
        descriptor.number = 0;
        for (int attempt = 0; attempt < 3 && !descriptor.number && !failure; attempt++)
            failure = join();
    }
    if (!left && !elected && descriptor.number)
        elected = set_lock(F_WRLCK, RT_NODE_READER_BYTE);
    bool answer = elected;
    pthread_mutex_unlock(&lock);
    return answer;
}

int rt_election_error(void)
{
    return failure;
}

void rt_election_bequeath(struct rt_bytes bytes)
{
    pthread_mutex_lock(&lock);
    if (elected && rt_descriptor_is_ours(descriptor)) {
        /* Stale readings would have a successor count the same time again. */
        bool written = pwrite(descriptor.number, bytes.data, bytes.size, 0) == (ssize_t)bytes.size;
        if (ftruncate(descriptor.number, written ? (off_t)bytes.size : 0) != 0)
            failure = errno;
    }
    pthread_mutex_unlock(&lock);
}

size_t rt_election_inherit(void *bytes, size_t capacity)
{
    pthread_mutex_lock(&lock);
    ssize_t size =
        rt_descriptor_is_ours(descriptor) ? pread(descriptor.number, bytes, capacity, 0) : 0;
    pthread_mutex_unlock(&lock);
    return size > 0 ? (size_t)size : 0;
}

void rt_election_leave(bool resigns)
{
    pthread_mutex_lock(&lock);
    if (!left && *path && !failure && !rt_descriptor_is_ours(descriptor)) {
        elected = false;
        failure = join();
    }
    if (!left && rt_descriptor_is_ours(descriptor)) {
        /* By unlocking first, one of two that leave together is sure to find itself alone. */
        struct stat file;
        set_lock(F_UNLCK, RT_NODE_MEMBERS_BYTE);
        if (set_lock(F_WRLCK, RT_NODE_MEMBERS_BYTE) && fstat(descriptor.number, &file) == 0 &&
            file.st_nlink)
            unlink(path);
        if (resigns) {
            close(descriptor.number);
            elected = false;
        }
    }
    left = true;
    pthread_mutex_unlock(&lock);
}
