/* Binds a workload to a scenario: requests become shapes, and jobs are sorted and put into classes. Each
 * distinct request is parsed and merged once. */
#pragma once

#include "core/model/model.h"

/* A request that LSF would refuse, or that no host suits, gives a class with a refusal and is no error. The
 * scenario and the workload must outlive the model. Safe to call from several threads. */
Model *model_bind(const Scenario *scenario, const Workload *workload, uint64_t seed, GError **error);
