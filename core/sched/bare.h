/* For each set of jobs that some queue may preempt, the cluster as it would be with all of them gone. A job
 * that does not fit there has no need to search for victims. */
#pragma once

#include "core/sched/internal.h"

/* NULL if no policy says which jobs may be its victims. */
BareStates *bare_states_new(const Scheduler *scheduler);
void bare_states_free(BareStates *all);

/* A job begins (+1) or ceases (-1) to hold its placement. */
void bare_states_occupy(Scheduler *scheduler, const Running *running, int32_t sign);

void bare_states_set_host(BareStates *all, HostId host, bool up);

/* That of a class which preempts; NULL if none is kept for it. */
ClusterState *bare_state_of(const Scheduler *scheduler, const JobClass *class);

/* Of a job whose class has one: true only if the counters show that it would delay the pass's EASY
 * reservation, whoever went. */
bool bare_state_delays_shadow(const Scheduler *scheduler, const Demand *demand);

/* False only if the counters show that no job of a class which preempts would have room, whoever went. */
static inline bool preemption_has_hope(const Scheduler *scheduler, const EqClass *eq) {
    const ClusterState *bare = scheduler->bare ? bare_state_of(scheduler, eq->class) : NULL;
    return !bare || (eq_is_within(eq, bare->partitions[eq->partition]) &&
                     place_has_hope(bare, eq->class->shape, eq->traits, eq->mps_key));
}
