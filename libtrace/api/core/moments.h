/* Running sums for a mean and a standard deviation. Zero is empty. */
#ifndef RT_API_MOMENTS_H
#define RT_API_MOMENTS_H

#include <stdint.h>

/* Deviations are taken from the first value, so that squares lose no precision to a large mean,
 * and adding needs no division. */
struct rt_moments {
    uint64_t count;
    double first;
    double sum;
    double deviations;
    double squares;
    double min;
    double max;
};

static inline void rt_moments_add(struct rt_moments *moments, double value)
{
    if (__builtin_expect(!moments->count++, 0))
        moments->first = moments->min = moments->max = value;
    double deviation = value - moments->first;
    moments->sum += value;
    moments->deviations += deviation;
    moments->squares += deviation * deviation;
    moments->min = value < moments->min ? value : moments->min;
    moments->max = value > moments->max ? value : moments->max;
}

/* The sum of squared deviations from the mean, of at least one value. */
static inline double rt_moments_squares(const struct rt_moments *moments)
{
    double squares =
        moments->squares - moments->deviations * moments->deviations / (double)moments->count;
    return squares < 0 ? 0 : squares;
}

#endif
