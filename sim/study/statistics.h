/* The statistics of replications: means, paired t intervals and Holm's correction. */
#pragma once

#include <stddef.h>

typedef struct {
    double mean; /* NAN if there are no values, or if one is NAN */
    double sd;   /* of the sample; NAN if there are fewer than two values */
} Moments;

/* Equal values have exactly that mean, and no spread. */
Moments sample_of(const double *values, size_t count);

typedef struct {
    double mean, low, high; /* the mean difference, and its 95% interval */
    double p;               /* two-sided, that the true difference is 0 */
} PairedTest;

/* Student's test of two or more differences. */
PairedTest paired_test(const double *differences, size_t count);

/* Replaces a family of p values by Holm's adjusted ones, each of which is then held against the family's
 * level. */
void holm_adjust(double *p, size_t count);
