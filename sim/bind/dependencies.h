/* From `bsub -w` to conditions on groups of jobs. */
#pragma once

#include "sim/bind/classes.h"

/* A job with -w, or all the elements of such an array. */
typedef struct {
    JobId first;
    uint32_t count;
    const char *text;
} Dependent;

typedef VEC(Dependent) Dependents;

/* Sets their conditions and the model's groups, or refuses them. `jobs` and `extras` are the model's own.
 * Fails only past a limit. */
bool dependencies_bind(Classes *classes, const Dependents *dependents, BoundJob *jobs, JobExtra *extras,
                       GError **error);
