/* UCX's tree, from the bytes that formats/tree.h lays out. */
#ifndef RT_TREE_DECODE_H
#define RT_TREE_DECODE_H

#include "reader/support/support.h"

#include <ringtrace/tree.h>

/* Fills the zeroed `tree`, whose leaves ringtrace_ucx_tree_close frees, even after a failure. Takes
 * any bytes. Returns 0, ENOMEM, or EPROTO for those that no process wrote. */
int rt_tree_decode(struct rt_bytes bytes, struct ringtrace_ucx_tree *tree);

#endif
