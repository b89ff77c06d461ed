/* Reads the tree that UCX keeps of its own objects. After rt_walk_bind, one thread calls these.
 * Those that return int return an error number, or 0: ESHUTDOWN if the gate is shut. */
#ifndef RT_INSPECT_WALK_H
#define RT_INSPECT_WALK_H

#include "formats/block.h"
#include "formats/tree.h"

/* False if this UCX has no such tree. */
bool rt_walk_bind(void *libucs);

/* Appends the tree, as formats/tree.h lays it out. */
int rt_walk_tree(enum rt_tree_occasion occasion, struct rt_buffer *out);

bool rt_walk_has_folder(const char *path);

int rt_walk_set_log_level(const char *level);

#endif
