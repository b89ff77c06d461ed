#include "common/ownership.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MOST_LINKS 40

/* The folder's owner is trusted like root: in a user namespace, root's files show another id. */
static bool is_planted(const struct stat *entry, const struct stat *folder)
{
    return folder->st_mode & S_IWOTH && entry->st_uid != geteuid() && entry->st_uid != 0 &&
           entry->st_uid != folder->st_uid;
}

/* Puts a link's target before `rest`, which lies within `way`. */
static int follow(const char *link, const char *rest, char way[PATH_MAX])
{
    char target[PATH_MAX];
    ssize_t length = readlink(link, target, sizeof target);
    if (length < 0)
        return errno;
    size_t rest_size = strlen(rest) + 1;
    if ((size_t)length + rest_size > PATH_MAX)
        return ENAMETOOLONG;
    memmove(way + length, rest, rest_size);
    memcpy(way, target, (size_t)length);
    return 0;
}

/* Describes `name` in the folder `at`, which is "" for the root, and appends it there. */
static int enter(char at[PATH_MAX], const char *name, size_t length, struct stat *entry)
{
    struct stat folder;
    size_t used = strlen(at);
    if (stat(used ? at : "/", &folder) != 0)
        return errno;
    if (used + 1 + length >= PATH_MAX)
        return ENAMETOOLONG;
    snprintf(at + used, PATH_MAX - used, "/%.*s", (int)length, name);
    if (lstat(at, entry) != 0)
        return errno;
    if (is_planted(entry, &folder))
        return EPERM;
    return S_ISDIR(entry->st_mode) || S_ISLNK(entry->st_mode) ? 0 : ENOTDIR;
}

static void leave(char *at)
{
    char *slash = strrchr(at, '/');
    *(slash ? slash : at) = '\0';
}

int rt_folder_resolve(const char *path, char resolved[PATH_MAX])
{
    char way[PATH_MAX];
    if (!*path)
        return ENOENT;
    if (snprintf(way, sizeof way, "%s", path) >= PATH_MAX)
        return ENAMETOOLONG;
    if (*path != '/') {
        if (!getcwd(resolved, PATH_MAX))
            return errno;
        if (snprintf(way, sizeof way, "%s/%s", resolved, path) >= PATH_MAX)
            return ENAMETOOLONG;
    }
    *resolved = '\0';
    int links = 0;
    for (const char *rest = way; *(rest += strspn(rest, "/"));) {
        const char *name = rest;
        size_t length = strcspn(name, "/");
        rest += length;
        if (length <= 2 && strspn(name, ".") == length) {
            if (length == 2)
                leave(resolved);
            continue;
        }
        struct stat entry = {0};
        int error = enter(resolved, name, length, &entry);
        if (!error && S_ISLNK(entry.st_mode)) {
            error = ++links > MOST_LINKS ? ELOOP : follow(resolved, rest, way);
            rest = way;
            leave(resolved);
            if (*way == '/')
                *resolved = '\0';
        }
        if (error)
            return error;
    }
    if (!*resolved)
        memcpy(resolved, "/", sizeof "/");
    return 0;
}

bool rt_file_is_own(const struct stat *file)
{
    return S_ISREG(file->st_mode) && file->st_uid == geteuid() &&
           !(file->st_mode & (S_IWGRP | S_IWOTH));
}

int rt_file_open_own(const char *path, int mode, struct stat *file)
{
    if (lstat(path, file) != 0)
        return -1;
    /* Merely opening a FIFO or a device has effects. The second look is the one that counts. */
    if (rt_file_is_own(file)) {
        int descriptor = open(path, mode | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
        if (descriptor < 0 || (fstat(descriptor, file) == 0 && rt_file_is_own(file)))
            return descriptor;
        close(descriptor);
    }
    errno = EPERM;
    return -1;
}

const char *rt_ownership_explain(int error)
{
    return error == EPERM ? "another user may have put it there, or can change it"
                          : strerror(error);
}
