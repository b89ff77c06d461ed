#ifndef RT_CONFINE_H
#define RT_CONFINE_H

#include <stdbool.h>

/* Where the reader has found blocks. */
__attribute__((visibility("default"))) extern struct rt_fuzz_reached {
    bool index;
    bool ring; /* One that is not damaged. */
    bool outbox;
} rt_fuzz_reached;

#endif
