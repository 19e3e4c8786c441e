/* The match to history: what a trace recorded, measured as the simulation is. */
#pragma once

#include "sim/metrics/metrics.h"

/* For a run that is about to begin; NULL if its trace has no starts. For a long trace, what needs only the
 * record is worked out in the background meanwhile. */
History *history_new(const Model *model, Period window);
void history_free(History *history);

/* Each job in turn, once its outcome is final. */
void history_add(History *history, JobId job, const Outcome *outcome);

/* Begins to work out the figures, once every job is added. For a long trace that goes on beside the rest of
 * the summary, and reads only the metrics' window and totals. */
void history_begin(History *history, const Metrics *metrics);

/* The summary's `history`. Warns if `summary` is far from it. */
json_t *history_finish(History *history, const json_t *summary, Warnings *warnings);
