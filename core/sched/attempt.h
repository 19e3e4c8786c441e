/* Trying one job in a pass, and what its failure says of the other jobs of its equivalence class. */
#pragma once

#include "core/sched/bare.h"

typedef enum {
    TRY_STARTED,
    TRY_PREEMPTED,
    TRY_HELD,
    TRY_BLOCKED,
} Try;

/* Starts the job if it can, by preempting if it must. */
Try job_try(Pass *pass, EqClass *eq, JobId job);

/* After a start: whether every job that was skipped for a provisional refusal would still be refused. */
bool provisional_refusals_stand(Pass *pass);

/* Whether anything follows from one of the class's jobs being blocked. */
static inline bool blocking_matters(const Pass *pass, const EqClass *eq) {
    const ActivePolicy *backfill = pass->scheduler->policies.backfill;
    return pass->reserving &&
           (!backfill->policy->minds || backfill->policy->minds(backfill->state, eq->class->queue));
}

/* False only if the counters show that none of the class's jobs has room. */
static inline bool eq_has_hope(const Pass *pass, const EqClass *eq) {
    return eq_is_within(eq, *pass->free) &&
           (eq->traits->by_slots ||
            place_has_hope(pass->scheduler->state, eq->class->shape, eq->traits, eq->mps_key));
}

/* The same, even if they were to preempt. */
static inline bool eq_may_start(const Pass *pass, const EqClass *eq) {
    return eq->preempts ? preemption_has_hope(pass->scheduler, eq) : eq_has_hope(pass, eq);
}

/* The jobs of a class that are known to be blocked for the rest of the pass, although they may have room. */
static inline Corner eq_blocked(const Scheduler *scheduler, const EqClass *eq) {
    return eq->blocked_visit == scheduler->iterator.visit ? eq->blocked : NO_CORNER;
}

/* The least estimate with which a job does not end by the shadow time. */
static inline Time shadow_overrun(const Scheduler *scheduler) {
    const Time time = scheduler->profile.shadow->time;
    return time == NEVER ? 0 : time - scheduler->now + 1;
}

/* The memory from which a class's jobs are known to delay the EASY reservation, unless they end in time; or
 * UNLIMITED. */
static inline Amount eq_delays_shadow_from(Scheduler *scheduler, EqClass *eq) {
    Shadow *shadow = scheduler->profile.shadow;
    if (!eq_is_within(eq, shadow_spare(shadow)))
        return 0;
    if (eq->barred.mem == UNLIMITED)
        return UNLIMITED;
    const uint64_t *barred = shadow_barred_hosts(shadow, eq->traits);
    return no_fit_from(scheduler, eq, no_fit_under(eq, shadow), barred);
}
