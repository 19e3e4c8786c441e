/* Synthetic jobs, from a scenario's `generate` mapping. */
#pragma once

#include "workloads/intake.h"

/* Each field of each job has a stream of draws to itself, so changing one distribution changes no other
 * field. */
bool generator_run(Intake *intake, const Node *spec, uint64_t seed, GError **error);
