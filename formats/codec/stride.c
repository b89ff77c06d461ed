#include "stride.h"

#include "planes.h"

#include <stdlib.h>
#include <string.h>

#define WINDOWS 4
#define COMPARED 64 /* Of each window's codes. */
#define WINDOW (COMPARED + RT_LONGEST_STRIDE)
#define LEAST_MEAN 256 /* One or two microseconds. */

/* How many bits the codes' lengths differ by, in all, from those a stride later. */
static unsigned misfit(uint8_t lengths[WINDOWS][WINDOW], unsigned stride)
{
    unsigned sum = 0;
    for (unsigned window = 0; window < WINDOWS; window++) {
        const uint8_t *first = lengths[window], *later = first + stride;
        for (unsigned i = 0; i < COMPARED; i++)
            sum += (unsigned)abs(first[i] - later[i]);
    }
    return sum;
}

unsigned rt_stride_choose(const uint16_t *codes, size_t count)
{
    if (count < (size_t)WINDOWS * WINDOW)
        return 1;
    uint8_t lengths[WINDOWS][WINDOW];
    unsigned sum = 0;
    for (unsigned window = 0; window < WINDOWS; window++) {
        const uint16_t *first = codes + count / WINDOWS * (window + 1) - WINDOW;
        for (unsigned i = 0; i < WINDOW; i++) {
            sum += first[i];
            lengths[window][i] = (uint8_t)(32 - __builtin_clz(first[i] | 1U));
        }
    }
    if (sum < LEAST_MEAN * WINDOWS * WINDOW)
        return 1;
    /* A longer stride has to be clearly better, since its groups span more of the run. */
    unsigned best = 1, least = misfit(lengths, 1);
    for (unsigned stride = 2; stride <= RT_LONGEST_STRIDE; stride++) {
        unsigned here = misfit(lengths, stride);
        if (here + here / 4 + WINDOWS * COMPARED / 8 < least) {
            best = stride;
            least = here;
        }
    }
    return best;
}

void rt_stride_deal(uint16_t *codes, size_t count, unsigned stride)
{
    uint16_t tile[RT_LONGEST_STRIDE * RT_GROUP];
    for (size_t size = (size_t)stride * RT_GROUP; count >= size; count -= size) {
        memcpy(tile, codes, size * sizeof *tile);
        for (size_t group = 0; group < stride; group++, codes += RT_GROUP)
#pragma GCC unroll 8
            for (size_t i = 0; i < RT_GROUP; i++)
                codes[i] = tile[i * stride + group];
    }
}

void rt_stride_collect(uint16_t *codes, size_t count, unsigned stride)
{
    uint16_t tile[RT_LONGEST_STRIDE][RT_GROUP];
    for (size_t size = (size_t)stride * RT_GROUP; count >= size; count -= size, codes += size) {
        memcpy(tile, codes, size * sizeof *codes);
        for (size_t group = 0; group < stride; group++)
#pragma GCC unroll 8
            for (size_t i = 0; i < RT_GROUP; i++)
                codes[i * stride + group] = tile[group][i];
    }
}
