/* Keeps the one thread that reads UCX's tree out of objects that the program is ending, since UCX
 * does not keep an object alive while it is read. It takes no lock, and the program never waits
 * for more than one call into UCX, nor for longer than RT_PATIENCE_NS. */
#ifndef RT_INSPECT_GATE_H
#define RT_INSPECT_GATE_H

#include <stdbool.h>

#define RT_PATIENCE_NS UINT64_C(5000000000)

/* For the reading thread, around each call about `path`. False if the gate is shut. */
bool rt_gate_enter(const char *path);
void rt_gate_leave(void);

/* Between these the reader waits outside UCX. They nest. */
void rt_gate_hold(void);
void rt_gate_release(void);

/* Where there is no reader, as in a forked child. */
void rt_gate_leave_behind(void);

void rt_gate_shut(void);
void rt_gate_open(void);

/* Waits until the reader is not using an object that has just left the tree. */
void rt_gate_await(const void *object);

#endif
