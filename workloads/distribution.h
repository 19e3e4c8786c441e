/* The distributions of the generator, read from a scenario and drawn with GSL. */
#pragma once

#include "core/base/arena.h"
#include "workloads/field.h"

typedef struct Distribution Distribution;

/* A bare value, or a mapping such as {lognormal: {median: 20m, sigma: 1.6}, max: 2d}. Its values are spelled
 * as those of `field` are. `label` names it in messages. It lives in the arena. */
const Distribution *distribution_read(Arena *arena, const Node *node, Field field, const char *label,
                                      Names *names, GError **error);

/* Whether it was given `times: duration`, so that a draw is a factor in thousandths. */
bool distribution_is_relative(const Distribution *distribution);

/* One value in the field's unit, which depends only on `key`; NAN if the draw is an empty choice. */
double distribution_draw(const Distribution *distribution, uint64_t key);

/* What a job is given for a draw that is not empty. */
int64_t distribution_round(const Distribution *distribution, double drawn);
