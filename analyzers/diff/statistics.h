/* Welch's interval for the difference of two means. */
#ifndef RT_DIFF_STATISTICS_H
#define RT_DIFF_STATISTICS_H

#include <stddef.h>
#include <stdint.h>

/* The size that Student's t exceeds, either way, with a probability `risk` of at most 0.1. */
double rt_student_bound(double risk, double freedom);

/* Half the width of the interval that misses the true difference with probability `risk`. Each
 * side needs two values or more; their spreads may differ. */
double rt_welch_margin(const int64_t *left, size_t left_count, const int64_t *right,
                       size_t right_count, double risk);

#endif
