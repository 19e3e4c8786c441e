/* Choosing victims is "release, look, apply". */
#include "core/sched/pass.h"

static bool may_start(const Pass *pass, const Demand *demand) {
    Gate gate = gate_of(pass->scheduler, pass, demand);
    return gate_fits(&gate, pass->scheduler->state);
}

/* Takes victims out of their places until the job may start. Returns whether it may. */
static bool victims_gather(const Pass *pass, const Demand *demand) {
    Scheduler *scheduler = pass->scheduler;
    const Model *model = scheduler->model;
    const uint32_t own = model_class(model, demand->job)->queue;
    const Queue *queue = &model->scenario->queues[own];
    /* Only a shared resource can make a job in another partition worth stopping. */
    const bool reaches_out = placer_traits(scheduler->placer, demand->shape)->claims_shared;
    scheduler->victims.count = 0;
    for (const uint32_t *low = queue->preempts; low < queue->preempts + queue->preempt_count; low++) {
        if (!reaches_out && model->queue_partition[*low] != model->queue_partition[own])
            continue;
        for (Running *victim = scheduler->roster.latest[*low]; victim; victim = victim->earlier) {
            scheduler_vacate(scheduler, *vec_add(&scheduler->victims) = victim);
            if (may_start(pass, demand))
                return true;
        }
    }
    return false;
}

static void victims_spare(const Pass *pass, const Demand *demand) {
    Scheduler *scheduler = pass->scheduler;
    Running **victims = scheduler->victims.items;
    for (uint32_t i = scheduler->victims.count; i-- > 0;) {
        scheduler_occupy(scheduler, victims[i], false);
        if (may_start(pass, demand))
            victims[i] = NULL;
        else
            scheduler_vacate(scheduler, victims[i]);
    }
}

Preemption preempt_for(Pass *pass, const Demand *demand) {
    Scheduler *scheduler = pass->scheduler;
    Preemption result = PREEMPTION_REFUSED;
    if (victims_gather(pass, demand)) {
        victims_spare(pass, demand);
        Gate gate = gate_of(scheduler, pass, demand);
        const Filter filter = gate_filter(&gate);
        if (place(scheduler->placer, scheduler->state, demand, &filter, &scheduler->placement))
            result = PREEMPTED;
    } else if (!place_fits(scheduler->placer, scheduler->state, demand, NULL)) {
        result = PREEMPTION_FUTILE;
    }
    VEC_EACH (victim, &scheduler->victims)
        if (*victim)
            scheduler_occupy(scheduler, *victim, false);
    if (result != PREEMPTED)
        return result;
    VEC_EACH (victim, &scheduler->victims)
        if (*victim)
            scheduler->hooks.preempted(scheduler->hooks.context, *victim, demand->job);
    scheduler_start(scheduler, demand, false);
    return result;
}
