#include "formats/node_file.h"

#include "formats/ring.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

void rt_node_files_sweep(const char *ring_dir)
{
    DIR *folder = opendir(ring_dir);
    if (!folder)
        return;
    char pattern[64];
    snprintf(pattern, sizeof pattern, RT_RING_PREFIX "%u-*" RT_NODE_FILE_SUFFIX, geteuid());
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (fnmatch(pattern, entry->d_name, 0) != 0)
            continue;
        int descriptor =
            openat(dirfd(folder), entry->d_name, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
        if (descriptor < 0)
            continue;
        struct flock alone = {
            .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = RT_NODE_MEMBERS_BYTE, .l_len = 1};
        struct stat file;
        /* With no link left, the name may by now be a new file's. */
        if (fcntl(descriptor, F_SETLK, &alone) == 0 && fstat(descriptor, &file) == 0 &&
            file.st_uid == geteuid() && file.st_nlink)
            unlinkat(dirfd(folder), entry->d_name, 0);
        close(descriptor);
    }
    closedir(folder);
}
