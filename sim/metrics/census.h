/* What one pass over the jobs' outcomes gathers for the summary. On a long trace the pass follows the run, in
 * the background, as far as every job has ended. It takes the jobs in order however it is divided, so the
 * figures are the same. */
#pragma once

#include "sim/engine/engine.h"
#include "sim/metrics/groups.h"
#include "sim/metrics/period.h"

typedef struct History History;

typedef struct {
    json_int_t in_state[JOB_UNSCHEDULED + 1], restarts, censored, measured, killed_by_load;
    IdList left_out; /* by reason: how many were rejected or left unscheduled */
    IdList killed;   /* by reason */
    Groups groups;
    History *history; /* or NULL */
    /* The rest is of the jobs that were submitted in the window. */
    Use offered;
    Use *offered_by_partition; /* NULL if there is only one */
    Waits waits;
    Sample holds, suspensions, completions, slowdowns;
} Census;

typedef struct CensusTaker CensusTaker;

/* `corrections` has, by job, how much more GPU time it had in the window than census_usual_charge says. It
 * must outlive the taker, and a job's is read once the job has ended. */
CensusTaker *census_taker_new(const Model *model, Period window, const Integral *corrections);
void census_taker_free(CensusTaker *taker);

/* Call it when a job has stopped. Gives the job from which on it is worth calling again. */
JobId census_follow(CensusTaker *taker, const Engine *engine, JobId stopped);

/* Once the engine has run. The census is the taker's. */
Census *census_finish(CensusTaker *taker, const Engine *engine);

/* The GPU time of a job that ran once and held just what it asked for, as nearly all do; 0 for one that was
 * requeued or suspended. It spares such a job a write that would miss the cache. */
static inline Integral census_usual_charge(const Model *model, Period window, JobId job,
                                           const Outcome *outcome) {
    if (outcome->restarts > 0 || outcome->was_suspended ||
        (outcome->state != JOB_DONE && outcome->state != JOB_KILLED))
        return 0;
    return (Integral)model_class(model, job)->shape->least_gpus *
           period_overlap(window, outcome->start, outcome->end);
}
