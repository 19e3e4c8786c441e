/* Jobs that leave the pending queue, start and stop, and the books that follow them. */
#include "core/sched/bare.h"

void scheduler_touch(Scheduler *scheduler, uint32_t partition) {
    if (partition == NO_ID)
        return;
    partition_change(scheduler, partition);
    scheduler->partitions[partition].clean = false;
    scheduler->partitions[partition].touched = true;
}

static void suspended_notice(Evictions *evictions, const Running *running) {
    VEC_EACH (alloc, &running->placement)
        if (evictions->on_host[alloc->host].count > 0)
            host_changes_note(evictions->changes, alloc->host);
}

static inline void books_change(Scheduler *scheduler, Running *running, int32_t sign, bool guarded) {
    running->holds = running->occupies = sign > 0;
    if (running->time_sliced || scheduler->running.lists_every_job)
        running_set_list(&scheduler->running, running, sign > 0);
    if (scheduler->bare && !scheduler->searching)
        bare_states_occupy(scheduler, running, sign);
    if (scheduler->evictions.count > 0 && !scheduler->searching)
        suspended_notice(&scheduler->evictions, running);
    profile_occupy(&scheduler->profile, running, sign, guarded);
    if (scheduler->policies.concern_some)
        POLICY_EACH (each, &scheduler->policies, job_policies(scheduler, running->demand.job)->occupies)
            each->policy->occupy(each->state, running, sign);
}

void running_occupy(Scheduler *scheduler, Running *running, bool guarded) {
    if (scheduler->profile.shadows && running_set_is_large(&scheduler->running))
        shadows_prefetch(scheduler->profile.shadows, running);
    cluster_state_apply(scheduler->state, &running->demand, running->placement.items,
                        running->placement.count);
    books_change(scheduler, running, 1, guarded);
}

void running_vacate(Scheduler *scheduler, Running *running) {
    cluster_state_release(scheduler->state, &running->demand, running->placement.items,
                          running->placement.count);
    books_change(scheduler, running, -1, false);
}

void job_dequeue(Scheduler *scheduler, JobId job, bool dependent) {
    const uint32_t id = job_partition(scheduler, job);
    Partition *partition = &scheduler->partitions[id];
    if (partition->newcomer == job) {
        partition->newcomer = NO_ID;
    } else if (!trial_leaves_queue(scheduler)) {
        const JobId successor = pending_remove(&scheduler->pending, job, dependent);
        if (successor != NO_ID)
            scheduler->hooks.prefetch(scheduler->hooks.context, successor);
    }
    if (scheduler->evictions.waiting && !scheduler->trial)
        g_hash_table_remove(scheduler->evictions.waiting, GUINT_TO_POINTER(job));
    partition->clean = false;
    partition->blocked = partition->blocked == job ? NO_ID : partition->blocked;
    idle_cause_invalidate(scheduler, id, true);
}

void job_start(Scheduler *scheduler, const Demand *demand, bool guarded) {
    job_dequeue(scheduler, demand->job, false);
    Running *running = running_set_add(&scheduler->running, demand, &scheduler->placement, scheduler->now);
    running->tentative = scheduler->trial;
    running_occupy(scheduler, running, guarded);
    policies_tell(scheduler, CHANGE_STARTED, demand->job, running);
    if (placer_traits(scheduler->placer, demand->shape)->claims_shared)
        for (uint32_t partition = 0; partition < scheduler->model->partition_count; partition++)
            idle_cause_invalidate(scheduler, partition, false);
    if (scheduler->trial)
        *vec_add(&scheduler->trial_steps) = (TrialStep){.victim.running = running, .started = true};
    else
        scheduler->hooks.started(scheduler->hooks.context, running);
}

void running_freed(Scheduler *scheduler, const Running *running, const Placement *placement) {
    const JobId job = running->demand.job;
    if (scheduler->pending.moves && running->class->account != NO_ID)
        pending_refloor(&scheduler->pending, running->class->account);
    VEC_EACH (alloc, placement)
        host_freed(scheduler, &scheduler->partitions[running->partition], alloc->host);
    scheduler_touch(scheduler, running->partition);
    const bool frees_shared = placer_traits(scheduler->placer, running->class->shape)->claims_shared;
    if (!frees_shared &&
        !(scheduler->policies.concern_some && job_policies(scheduler, job)->stop_touches_all))
        return;
    for (uint32_t id = 0; id < scheduler->model->partition_count; id++) {
        scheduler_touch(scheduler, id);
        scheduler->partitions[id].freed +=
            frees_shared ? FREED_HOSTS_KEPT + 1 : 0; /* any host may have room now */
    }
}

void running_end(Scheduler *scheduler, Running *running, Change change) {
    running_vacate(scheduler, running);
    policies_tell(scheduler, change, running->demand.job, running);
    running_freed(scheduler, running, &running->placement);
    running_set_remove(&scheduler->running, running);
}
