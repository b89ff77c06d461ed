/* cmocka, and the seeded numbers of the property tests. */
#ifndef RT_UNIT_H
#define RT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static inline uint64_t next_random(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + 1;
    uint64_t mixed = (*state ^ *state >> 32) * UINT64_C(0xd1b54a32d192ed03);
    return mixed ^ mixed >> 32;
}

#endif
