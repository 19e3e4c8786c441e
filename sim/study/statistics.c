#include "sim/study/statistics.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>

/* GSL's own mean adds up in long double, whose width depends on the processor. */
Moments sample_of(const double *values, size_t count) {
    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        const double step = values[i] - mean;
        mean += step / (double)(i + 1);
        squares += step * (values[i] - mean);
    }
    return (Moments){count > 0 ? mean : NAN, count > 1 ? sqrt(squares / (double)(count - 1)) : NAN};
}

PairedTest paired_test(const double *differences, size_t count) {
    const Moments sample = sample_of(differences, count);
    const double freedom = (double)count - 1, standard_error = sample.sd / sqrt((double)count);
    if (standard_error == 0)
        return (PairedTest){sample.mean, sample.mean, sample.mean, sample.mean == 0 ? 1 : 0};
    const double margin = gsl_cdf_tdist_Qinv(0.025, freedom) * standard_error;
    return (PairedTest){sample.mean, sample.mean - margin, sample.mean + margin,
                        2 * gsl_cdf_tdist_Q(fabs(sample.mean) / standard_error, freedom)};
}

void holm_adjust(double *p, size_t count) {
    g_autofree size_t *order = g_new(size_t, count);
    gsl_sort_index(order, p, 1, count);
    double so_far = 0;
    for (size_t rank = 0; rank < count; rank++) {
        so_far = fmax(so_far, fmin(1, p[order[rank]] * (double)(count - rank)));
        p[order[rank]] = so_far;
    }
}
