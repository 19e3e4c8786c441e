/* From `bsub -w` to conditions on groups of jobs. */
#pragma once

#include "sim/bind/classes.h"

/* Sets the conditions of the jobs that have -w and the model's groups, or refuses them. `jobs` and `extras`
 * are the model's own. Fails only past a limit. */
bool dependencies_bind(Classes *classes, const RequestLine *lines, BoundJob *jobs, JobExtra *extras,
                       GError **error);
