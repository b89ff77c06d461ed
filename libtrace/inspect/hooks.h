/* What the front library's stand-ins for UCX's functions tell the recorder. Any thread may call
 * these, which leave errno alone and never wait without a limit. */
#ifndef RT_INSPECT_HOOKS_H
#define RT_INSPECT_HOOKS_H

#include <stdbool.h>

struct rt_ucx_hooks {
    /* A memory domain is about to open. `libucs` is a lasting handle, the same every time. */
    void (*opening)(void *libucs, bool start_recording);
    /* Around the end of a UCP worker or, in a program without UCP, an interface. */
    void (*closing)(void);
    void (*closed)(void);
    /* An object has left UCX's tree, and may be freed when this returns. */
    void (*removed)(const void *object);
};

__attribute__((visibility("default"))) extern const struct rt_ucx_hooks rt_ucx_hooks;
#define RT_UCX_HOOKS_SYMBOL "rt_ucx_hooks"

#endif
