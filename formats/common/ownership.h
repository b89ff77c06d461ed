/* Keeps clear of what other users put in a folder that everyone may write to, such as /dev/shm.
 * Nothing here relies on the kernel's fs.protected_* settings. */
#ifndef RT_OWNERSHIP_H
#define RT_OWNERSHIP_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

/* Like realpath, but returns an error number, or 0. EPERM if the way leads through a link or a
 * folder that a stranger put in a world-writable folder, and so could replace at any time. */
int rt_folder_resolve(const char *path, char resolved[PATH_MAX]);

/* True for a regular file of this user that no one else may write to. */
bool rt_file_is_own(const struct stat *file);

/* Opens such a file, with O_RDONLY or O_RDWR, and describes it. Anything else, a link to one
 * included, is EPERM. Never blocks. Returns -1 with errno set on failure. */
int rt_file_open_own(const char *path, int mode, struct stat *file);

/* strerror, with the meaning that EPERM has here. */
const char *rt_ownership_explain(int error);

#endif
