/* Which runs a path holds, found by reading little of each. */
#ifndef RT_CATALOG_H
#define RT_CATALOG_H

#include "reader/support/support.h"

struct rt_catalog_entry {
    char *path; /* Its folder, which may not exist, or its one file. Absolute. */
    char *id;
    char *nonce;
    char *ring_dir; /* Where it kept its rings, or "". */
    int64_t started_unix_ns;
    bool described; /* By a process of its own, and not merely by its folder. */
};

/* Fills the empty `entries` with at least one entry, oldest first. Rings are sought in `ring_dir`,
 * or if that is NULL where a process started now would keep them. Close it after failure too. */
bool rt_catalog_open(const char *path, const char *ring_dir, struct rt_buffer *entries,
                     struct ringtrace_error *error);
void rt_catalog_close(struct rt_buffer *entries);

/* The run with that id or unique prefix, or for NULL the newest. NULL with the error filled. */
const struct rt_catalog_entry *rt_catalog_choose(const struct rt_buffer *entries, const char *path,
                                                 const char *id, struct ringtrace_error *error);

const char *rt_ring_dir_default(void);

/* True if both paths exist and name one file. */
bool rt_path_same(const char *a, const char *b);

#endif
