#include "formats/node_file.h"

#include "common/ownership.h"
#include "formats/ring.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool rt_node_file_is_own(const struct stat *file)
{
    return rt_file_is_own(file) && !(file->st_mode & (S_IRGRP | S_IROTH)) && file->st_nlink <= 1;
}

void rt_node_files_sweep(const char *ring_dir)
{
    char resolved[PATH_MAX];
    DIR *folder = rt_folder_resolve(ring_dir, resolved) == 0 ? opendir(resolved) : NULL;
    if (!folder)
        return;
    char pattern[64];
    snprintf(pattern, sizeof pattern, RT_RING_PREFIX "%u-*" RT_NODE_FILE_SUFFIX, geteuid());
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (fnmatch(pattern, entry->d_name, 0) != 0)
            continue;
        char path[PATH_MAX + sizeof entry->d_name];
        snprintf(path, sizeof path, "%s/%s", resolved, entry->d_name);
        struct stat file;
        int descriptor = rt_file_open_own(path, O_RDWR, &file);
        if (descriptor < 0)
            continue;
        struct flock alone = {
            .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = RT_NODE_MEMBERS_BYTE, .l_len = 1};
        /* With no link left, the name may by now be a new file's. */
        if (rt_node_file_is_own(&file) && fcntl(descriptor, F_SETLK, &alone) == 0 &&
            fstat(descriptor, &file) == 0 && file.st_nlink)
            unlink(path);
        close(descriptor);
    }
    closedir(folder);
}
