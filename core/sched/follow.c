/* Following a record: what the passes would do is tried and undone, and jobs start when the record says. */
#include "core/sched/internal.h"

static void step_undo(Scheduler *scheduler, const TrialStep *step) {
    if (!step->started) {
        victim_restore(scheduler, &step->victim);
        holds_release_all(scheduler);
        return;
    }
    const JobId job = step->victim.running->demand.job;
    running_end(scheduler, step->victim.running, CHANGE_UNSTARTED);
    if (!trial_leaves_queue(scheduler))
        pending_add(&scheduler->pending, job, false);
}

static void starts_keep(Scheduler *scheduler, uint32_t most) {
    scheduler->trial_starts.count = scheduler->trial_parts.count = scheduler->trial_followed = 0;
    VEC_EACH (step, &scheduler->trial_steps) {
        const Running *running = step->victim.running;
        if (!step->started || scheduler->trial_starts.count == most)
            return;
        *vec_add(&scheduler->trial_starts) =
            (TrialStart){running->demand.job, scheduler->trial_parts.count, running->placement.count};
        VEC_EACH (part, &running->placement)
            *vec_add(&scheduler->trial_parts) = *part;
    }
}

/* While the record does as the trial did, the trial's placements hold. Unlike a new one, they have passed the
 * policies' filters. */
static bool start_recall(Scheduler *scheduler, JobId job, const uint64_t *hosts) {
    if (scheduler->trial_followed >= scheduler->trial_starts.count)
        return false;
    const TrialStart *start = &scheduler->trial_starts.items[scheduler->trial_followed];
    const Placement parts = {.items = scheduler->trial_parts.items + start->first, .count = start->count};
    if (start->job != job)
        return false;
    VEC_EACH (part, &parts)
        if (hosts && !bitset_has(hosts, part->host))
            return false;
    placement_copy(&scheduler->placement, &parts);
    scheduler->trial_followed++;
    return true;
}

void scheduler_would_start(Scheduler *scheduler, uint32_t due, IdList *jobs) {
    scheduler->trial = true;
    scheduler->can_be_clean = false;
    for (uint32_t id = 0; id < scheduler->model->partition_count; id++) {
        scheduler->partitions[id].clean = false;
        passes_run(scheduler, id, scheduler->policies.loops);
    }
    jobs->count = 0;
    VEC_EACH (step, &scheduler->trial_steps)
        if (step->started)
            *vec_add(jobs) = step->victim.running->demand.job;
    starts_keep(scheduler, due);
    while (scheduler->trial_steps.count > 0)
        step_undo(scheduler, &scheduler->trial_steps.items[--scheduler->trial_steps.count]);
    scheduler->trial = false;
}

bool scheduler_force_start(Scheduler *scheduler, JobId job, const uint64_t *hosts) {
    const Demand demand = demand_of(scheduler->model, job);
    if (start_recall(scheduler, job, hosts)) {
        job_start(scheduler, &demand, false);
        return true;
    }
    const uint32_t host_count = scheduler->model->scenario->cluster.host_count;
    scheduler->only.count = 0;
    if (hosts)
        BITSET_EACH (host, hosts, host_count)
            *vec_add(&scheduler->only) = host;
    g_autofree uint64_t *others = hosts ? bitset_new(host_count) : NULL;
    for (uint32_t word = 0; hosts && word < bitset_words(host_count); word++)
        others[word] = ~hosts[word];
    const Filter filter = {.avoid = others, .only = &scheduler->only};
    if (!place(scheduler->placer, scheduler->state, &demand, hosts ? &filter : NULL, &scheduler->placement))
        return false;
    scheduler->trial_starts.count = 0;
    job_start(scheduler, &demand, false);
    return true;
}
