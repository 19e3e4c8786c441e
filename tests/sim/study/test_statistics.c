#include "sim/study/statistics.h"
#include "tests/support/support.h"

#include <math.h>

Test(statistics, a_sample_has_its_mean_and_deviation) {
    const Moments sample = sample_of((const double[]){2, 4, 4, 4, 5, 5, 7, 9}, 8);
    cr_assert_float_eq(sample.mean, 5, 1e-12);
    cr_assert_float_eq(sample.sd, sqrt(32.0 / 7), 1e-12);
    cr_assert(isnan(sample_of((const double[]){3}, 1).sd));
    cr_assert(isnan(sample_of((const double[]){3, NAN}, 2).mean));
}

/* Student's own example (1908): the extra sleep of ten patients, with t = 4.062 on 9 degrees of freedom. */
Test(statistics, the_paired_test_gives_students_figures) {
    const PairedTest test = paired_test((const double[]){1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4}, 10);
    cr_assert_float_eq(test.mean, 1.58, 1e-12);
    cr_assert_float_eq(test.low, 0.7001, 1e-4);
    cr_assert_float_eq(test.high, 2.4599, 1e-4);
    cr_assert_float_eq(test.p, 0.002833, 1e-6);
}

/* The standard error is 1, and t on one degree of freedom is Cauchy: its 97.5% point is tan(0.475 pi). */
Test(statistics, two_pairs_give_a_wide_interval) {
    const PairedTest test = paired_test((const double[]){0, -2}, 2);
    cr_assert_float_eq(test.low, -1 - 12.7062, 1e-4);
    cr_assert_float_eq(test.high, -1 + 12.7062, 1e-4);
    cr_assert_float_eq(test.p, 0.5, 1e-9);
}

Test(statistics, equal_differences_leave_no_doubt) {
    const PairedTest same = paired_test((const double[]){0.1, 0.1, 0.1}, 3);
    cr_assert(same.low == 0.1 && same.high == 0.1 && same.p == 0);
    cr_assert(paired_test((const double[]){0, 0, 0}, 3).p == 1);
}

/* In order: 0.005 * 5, 0.01 * 4, 0.03 * 3, then 0.04 * 2 raised to the one before it, and 0.7 * 1. */
Test(statistics, holm_steps_down) {
    double p[] = {0.04, 0.7, 0.005, 0.03, 0.01};
    const double adjusted[] = {0.09, 0.7, 0.025, 0.09, 0.04};
    holm_adjust(p, 5);
    for (int i = 0; i < 5; i++)
        cr_assert_float_eq(p[i], adjusted[i], 1e-12);
    double large[] = {0.6, 0.9};
    holm_adjust(large, 2);
    cr_assert(large[0] == 1 && large[1] == 1);
}
