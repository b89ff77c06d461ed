/* The facts of single ranks, which may be dozens for each of a million. Those that differ only in
 * their ranks share a *pattern*, and consecutive ranks that have the same figures are one *stripe*.
 * So a regular program has about as many at any size. */
#ifndef RT_DIFF_STRIPES_H
#define RT_DIFF_STRIPES_H

#include "base/units.h"

#include <stdbool.h>
#include <stddef.h>

struct rt_stripe {
    int32_t first;
    uint32_t count;
    size_t runs; /* These four are as in struct rt_figures. */
    rt_sum min;
    rt_sum max;
    rt_sum sum;
};

static inline struct rt_stripe rt_stripe_of(int32_t rank, rt_sum value)
{
    return (struct rt_stripe){rank, 1, 1, value, value, value};
}

/* Zero is empty, and `items` is to be freed. Once settled, they ascend and do not overlap. */
struct rt_stripes {
    struct rt_stripe *items;
    size_t count;
};

/* Lengthens the last, if it continues that. */
void rt_stripes_append(struct rt_stripes *stripes, struct rt_stripe stripe);

/* For those of one run, where a rank's values add up. Sums of 0 are kept only if `keeps_zeros`. */
void rt_stripes_settle(struct rt_stripes *stripes, bool keeps_zeros);

/* The rest take settled ones. This adds further runs, and leaves `more` empty. */
void rt_stripes_add_runs(struct rt_stripes *stripes, struct rt_stripes *more);

/* False, with nothing changed, if it overlaps another. */
bool rt_stripes_insert(struct rt_stripes *stripes, struct rt_stripe stripe);

/* NULL if none has the rank. */
const struct rt_stripe *rt_stripes_find(const struct rt_stripes *stripes, int32_t rank);

/* Ranks for which each of two lists has one stripe or none. Zero comes before the first. */
struct rt_overlap {
    int32_t first;
    uint32_t count;
    const struct rt_stripe *of[2]; /* One may be NULL. */
    size_t at[2];
};

/* False after the last. */
bool rt_overlap_next(const struct rt_stripes lists[2], struct rt_overlap *overlap);

#endif
