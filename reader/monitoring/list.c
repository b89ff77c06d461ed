/* Finds the .prof files that a path stands for. */
#include "reader/monitoring/prof.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SUFFIX ".prof"

int32_t rt_prof_rank_of(const char *name, size_t *prefix_length)
{
    if (!rt_text_ends_with(name, SUFFIX))
        return -1;
    size_t end = strlen(name) - strlen(SUFFIX);
    size_t start = end;
    while (start && name[start - 1] >= '0' && name[start - 1] <= '9')
        start--;
    if (start == end || !start || name[start - 1] != '.')
        return -1;
    unsigned long rank = strtoul(name + start, NULL, 10);
    *prefix_length = start - 1;
    return rank < RT_PROF_MAX_RANKS ? (int32_t)rank : -1;
}

static bool add_file(struct rt_buffer *files, char *path, struct ringtrace_error *error)
{
    if (path && RT_PUSH(*files, path))
        return true;
    free(path);
    return rt_fail_memory(error);
}

static bool refuse_several(const char *folder, const char *first, size_t first_length,
                           const char *second, size_t second_length, struct ringtrace_error *error)
{
    return RT_FAIL(error, RINGTRACE_ERROR_ARGUMENT,
                   "%s holds several measurements; name one, such as %.*s or %s/%.*s", folder,
                   (int)first_length, first, folder, (int)second_length, second);
}

/* Adds the ranks' files or, failing `per_rank`, the others. `prefix` may be NULL for any. */
static bool add_matches(const char *folder, const char *prefix, bool per_rank,
                        struct rt_buffer *files, struct ringtrace_error *error)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return true;
    bool done = true;
    size_t first_length = 0;
    size_t skipped = strlen(folder) + 1;
    for (const struct dirent *file; done && (file = readdir(listing));) {
        const char *name = file->d_name;
        size_t length = strlen(name);
        if (*name == '.' || !rt_text_ends_with(name, SUFFIX) ||
            (rt_prof_rank_of(name, &length) >= 0) != per_rank ||
            (prefix && (strlen(prefix) != length || strncmp(name, prefix, length) != 0)))
            continue;
        const char *first = files->size ? *RT_ITEMS(*files, char *) : NULL;
        if (first && (length != first_length || strncmp(first + skipped, name, length) != 0))
            done = refuse_several(folder, first, skipped + first_length, name, length, error);
        else
            done = add_file(files, rt_path_join(folder, name), error);
        first_length = length;
    }
    closedir(listing);
    return done;
}

bool rt_prof_list(const char *path, struct rt_buffer *files, struct ringtrace_error *error)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return add_matches(path, NULL, true, files, error) &&
               (files->size || add_matches(path, NULL, false, files, error));

    /* The prefix is often the program's name, so a file of that name does not come first. */
    const char *slash = strrchr(path, '/');
    char *folder = slash ? strndup(path, (size_t)(slash - path) + (slash == path)) : strdup(".");
    bool done = folder ? add_matches(folder, slash ? slash + 1 : path, true, files, error)
                       : rt_fail_memory(error);
    free(folder);
    return done && (files->size || !exists || !S_ISREG(status.st_mode) ||
                    add_file(files, strdup(path), error));
}
