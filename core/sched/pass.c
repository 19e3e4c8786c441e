/* One scheduling pass: order, then gates, then a place, then what the backfill policy does about a blocked
 * job.
 *
 * The result is that of trying every job in order. It is quick because, once it no longer matters which jobs
 * are blocked, the walk skips those that are known to fail, and because promises and plans are worked out
 * only when some later job has room. */
#include "core/sched/pass.h"

typedef enum {
    TRY_STARTED,
    TRY_PREEMPTED,
    TRY_HELD,
    TRY_BLOCKED,
} Try;

/* ---- Which lanes are worth walking ---- */

/* Whether anything follows from one of the lane's jobs being blocked. */
static bool blocking_matters(const Pass *pass, const Lane *lane) {
    const Scheduler *scheduler = pass->scheduler;
    switch (scheduler->policy->backfill) {
    case BACKFILL_GREEDY:
        return scheduler->plan && reserves_await(&scheduler->reserves, lane->class->queue);
    case BACKFILL_CONSERVATIVE:
        return pass->blocked_count < scheduler->policy->depth;
    default:
        return pass->blocked_count == 0;
    }
}

static bool totals_have_room(const Pass *pass, const Lane *lane) {
    const Tally *tally = &pass->scheduler->state->partitions[pass->id];
    return lane->least_cpu <= tally->cpu - tally->cpu_held &&
           lane->idle_gpus <= tally->gpus - tally->gpus_held;
}

/* The least estimate with which a job does not end by the promised time. */
static Time promise_overrun(const Pass *pass) {
    return pass->promise->time == NEVER ? 0 : pass->promise->time - pass->scheduler->now + 1;
}

/* Sets what a lane's walk may skip, and says whether any job is left. */
static bool lane_narrow(void *context, Lane *lane) {
    const Pass *pass = context;
    if (blocking_matters(pass, lane)) {
        lane->skip = NO_SKIP;
        return true;
    }
    if (!lane->preempts && !totals_have_room(pass, lane))
        return false;
    if (!lane->preempts && pass->promise) {
        Amount cpu = 0, gpus = 0;
        promise_spare(pass->promise, &cpu, &gpus);
        if (lane->least_cpu > cpu || lane->idle_gpus > gpus)
            lane->skip.refused = (Corner){0, promise_overrun(pass)};
    }
    if (skip_has(&lane->skip, lane->least.mem, lane->least.estimate))
        return false;
    const Demand least = {lane->class->shape, lane->least.mem, lane->class->mps_key, .job = NO_ID};
    if (!lane->preempts && !place_has_hope(pass->scheduler->state, &least))
        return false;
    const Amount full_from = lane_full_from(pass->scheduler, lane);
    lane->skip.full.mem = MIN(lane->skip.full.mem, full_from);
    return lane->least.mem < full_from;
}

static bool lane_begin(void *context, Lane *lane) {
    lane->skip = NO_SKIP;
    return lane_narrow(context, lane);
}

/* ---- Promises and plans ---- */

static void plan_blocked_jobs(Pass *pass) {
    Scheduler *scheduler = pass->scheduler;
    VEC_EACH (job, &scheduler->unplanned) {
        const Demand demand = demand_of(scheduler->model, *job);
        Time start = NEVER;
        if (!plan_find(scheduler->plan, &demand, &start, &scheduler->booking))
            continue;
        scheduler->lacked_estimates |= start == NEVER;
        if (start != NEVER) {
            plan_book(scheduler->plan, &demand, start, &scheduler->booking);
            pass->booked = true;
        }
    }
    scheduler->unplanned.count = 0;
}

static bool owes_protection(const Pass *pass) {
    const Scheduler *scheduler = pass->scheduler;
    return scheduler->unplanned.count > 0 ||
           (scheduler->promises && pass->blocked_count > 0 && !pass->promise);
}

/* Works out what is owed to the jobs that have been blocked so far. */
static void protect_blocked_jobs(Pass *pass) {
    Scheduler *scheduler = pass->scheduler;
    if (scheduler->promises) {
        pass->promise = promise_make(scheduler->promises, pass->id, pass->partition->blocked, scheduler->now);
        scheduler->lacked_estimates |= pass->promise->wants_an_estimate;
    } else {
        plan_blocked_jobs(pass);
    }
}

/* ---- What a failure says of other jobs ---- */

/* Whether any job of the lane with as much memory, and as long an estimate, would be refused as well. */
static bool refusal_is_firm(const Gate *gate) {
    const Traits *traits = placer_traits(gate->scheduler->placer, gate->demand->shape);
    return !traits->fickle && (gate->passed_over == 0 || (traits->rigid && gate->taken == 0));
}

/* Whether every job of the lane that the promise concerns would be asked just the same. */
static bool refusal_is_typical(const Gate *gate, const Lane *lane) {
    const Scheduler *scheduler = gate->scheduler;
    const bool quotas_differ =
        scheduler->model->quota_count > 0 &&
        (scheduler->has_local_quotas || !placer_traits(scheduler->placer, gate->demand->shape)->rigid ||
         gate->demand->shape->alternative_count > 1);
    const bool promise_differs =
        gate->promise && !(gate->kinds & GATE_PROMISE) && gate->promise->time != NEVER;
    return !lane->mixed_mem && !quotas_differ && !promise_differs &&
           !(gate->kinds & (GATE_CALENDAR | GATE_RESERVES | GATE_PLAN));
}

static void refusal_note(Pass *pass, Lane *lane, const Gate *gate) {
    Scheduler *scheduler = pass->scheduler;
    const bool firm = refusal_is_firm(gate);
    if (!firm && !refusal_is_typical(gate, lane))
        return;
    Corner corner = {gate->demand->mem, gate->kinds & GATE_PROMISE ? promise_overrun(pass) : 0};
    const bool may_borrow = scheduler->model->scenario->queues[lane->class->queue].backfill;
    if (gate->refusers & (GATE_CALENDAR | GATE_PLAN | (may_borrow ? GATE_RESERVES : 0)))
        corner.estimate = scheduler->model->jobs[gate->demand->job].estimate;
    const bool lasting = firm && gate->passed_over == 0;
    if (gate->refusers & GATE_QUOTAS) {
        if (lasting)
            walk_limit(&scheduler->walk, corner);
        return;
    }
    if (!lasting)
        *vec_add(&scheduler->doubts) = (Doubt){lane, gate->demand->job};
    lane->skip.refused = corner;
}

/* After a start: whether every job that was skipped for a doubtful refusal would still be refused. */
static bool doubts_are_idle(Pass *pass) {
    Scheduler *scheduler = pass->scheduler;
    VEC_EACH (doubt, &scheduler->doubts) {
        const Demand demand = demand_of(scheduler->model, doubt->job);
        if (!totals_have_room(pass, doubt->lane) || !place_has_hope(scheduler->state, &demand))
            continue;
        Gate gate = gate_of(scheduler, pass, &demand);
        if (gate_fits(&gate, scheduler->state) || gate.refusers & GATE_QUOTAS ||
            !(refusal_is_firm(&gate) || refusal_is_typical(&gate, doubt->lane)) ||
            (gate.refusers & (GATE_CALENDAR | GATE_RESERVES | GATE_PLAN)))
            return false;
    }
    return true;
}

/* ---- One job ---- */

/* Whether its window or a limit holds the job wherever it would go. The walk then passes over its like. */
static bool job_is_held(Pass *pass, const Demand *demand) {
    Scheduler *scheduler = pass->scheduler;
    const JobClass *class = model_class(scheduler->model, demand->job);
    if (!calendar_is_open(&scheduler->calendar, class, scheduler->now)) {
        walk_limit(&scheduler->walk, (Corner){0, 0});
        return true;
    }
    if (quotas_blocker(scheduler->quotas, NULL, class, demand) == NO_ID)
        return false;
    Bucket *bucket = line_bucket(&scheduler->line, demand->job);
    const uint32_t quota = quotas_blocker(scheduler->quotas, NULL, class, &(Demand){.shape = demand->shape});
    if (quota == NO_ID) {
        walk_limit(&scheduler->walk, (Corner){demand->mem, 0});
    } else {
        line_hold(&scheduler->line, bucket, true);
        *vec_add(&scheduler->held_buckets[quota]) = (uint32_t)(bucket - scheduler->line.buckets);
    }
    return true;
}

static void full_note(Pass *pass, Lane *lane, const Demand *demand) {
    lane_note_full(pass->scheduler, lane, demand);
    if (!blocking_matters(pass, lane) && !placer_traits(pass->scheduler->placer, demand->shape)->fickle)
        lane->skip.full.mem = MIN(lane->skip.full.mem, demand->mem);
}

/* What becomes of a job that cannot start as things are. */
static Try job_preempt(Pass *pass, Lane *lane, const Demand *demand) {
    if (owes_protection(pass))
        protect_blocked_jobs(pass);
    const Preemption preemption = preempt_for(pass, demand);
    if (preemption == PREEMPTION_FUTILE)
        full_note(pass, lane, demand);
    return preemption == PREEMPTED ? TRY_PREEMPTED : TRY_BLOCKED;
}

static Try job_lacks_room(Pass *pass, Lane *lane, const Demand *demand) {
    if (lane->preempts)
        return job_preempt(pass, lane, demand);
    full_note(pass, lane, demand);
    return TRY_BLOCKED;
}

static Try job_refused(Pass *pass, Lane *lane, const Gate *gate) {
    Gate unlimited = gate_of(pass->scheduler, pass, gate->demand);
    unlimited.kinds &= ~GATE_QUOTAS;
    const bool matters = blocking_matters(pass, lane);
    const bool held = gate->refusers & GATE_QUOTAS && (matters || lane->preempts) &&
                      gate_fits(&unlimited, pass->scheduler->state);
    if (lane->preempts)
        return held ? TRY_HELD : job_preempt(pass, lane, gate->demand);
    if (!matters || (held && refusal_is_typical(gate, lane)))
        refusal_note(pass, lane, gate);
    return held ? TRY_HELD : TRY_BLOCKED;
}

static Try job_try(Pass *pass, JobId job) {
    Scheduler *scheduler = pass->scheduler;
    Lane *lane = line_bucket(&scheduler->line, job)->lane;
    const Demand demand = demand_of(scheduler->model, job);
    if (job_is_held(pass, &demand))
        return TRY_HELD;
    if (!totals_have_room(pass, lane) && !lane->preempts)
        return job_lacks_room(pass, lane, &(Demand){.shape = demand.shape});
    if (demand.mem >= lane_full_from(scheduler, lane))
        return TRY_BLOCKED;

    /* Keeping it off some hosts can even help a fickle job; for the others, no room is the end of it. */
    const bool fickle = placer_traits(scheduler->placer, demand.shape)->fickle;
    const Filter unfiltered = {.only = lane_only_hosts(scheduler, lane, &demand)};
    Gate gate = gate_of(scheduler, pass, &demand);
    const bool looked = gate.kinds || owes_protection(pass);
    if (looked && !fickle && !place_fits(scheduler->placer, scheduler->state, &demand, &unfiltered))
        return job_lacks_room(pass, lane, &demand);
    if (owes_protection(pass)) {
        protect_blocked_jobs(pass);
        gate = gate_of(scheduler, pass, &demand);
    }
    Filter filter = gate_filter(&gate);
    filter.only = unfiltered.only;
    if (!place(scheduler->placer, scheduler->state, &demand, &filter, &scheduler->placement))
        return looked || fickle ? job_refused(pass, lane, &gate) : job_lacks_room(pass, lane, &demand);
    walk_started(&scheduler->walk);
    scheduler_start(scheduler, &demand, gate.kinds & GATE_PROMISE);
    return TRY_STARTED;
}

/* Returns whether the pass goes on. */
static bool job_blocked(Pass *pass, JobId job) {
    Scheduler *scheduler = pass->scheduler;
    const Lane *lane = line_bucket(&scheduler->line, job)->lane;
    if (pass->partition->blocked == NO_ID)
        pass->partition->blocked = job;
    if (!blocking_matters(pass, lane))
        return true;
    pass->blocked_count++;
    if (scheduler->policy->backfill == BACKFILL_NONE)
        return false;
    if (scheduler->policy->backfill == BACKFILL_GREEDY)
        reserves_offer(&scheduler->reserves, job, scheduler->now);
    else if (scheduler->policy->backfill == BACKFILL_CONSERVATIVE)
        *vec_add(&scheduler->unplanned) = job;
    if (!blocking_matters(pass, lane))
        walk_retain(&scheduler->walk, lane_narrow, pass);
    return true;
}

bool pass_run(Scheduler *scheduler, uint32_t partition) {
    Pass pass = {.scheduler = scheduler, .id = partition, .partition = &scheduler->partitions[partition]};
    pass.partition->blocked = NO_ID;
    scheduler->unplanned.count = scheduler->doubts.count = 0;
    if (scheduler->plan)
        plan_reset(scheduler->plan, scheduler->now);
    reserves_begin_pass(&scheduler->reserves);

    walk_begin(&scheduler->walk, partition, lane_begin, &pass);
    for (JobId job; (job = walk_next(&scheduler->walk)) != NO_ID;) {
        const uint32_t gatherings = scheduler->reserves.active.count;
        const Promise *promise = pass.promise;
        const Try try = job_try(&pass, job);
        if (try == TRY_PREEMPTED)
            return false;
        if (try == TRY_BLOCKED && !job_blocked(&pass, job))
            break;
        if (try == TRY_STARTED &&
            (scheduler->reserves.active.count < gatherings || !doubts_are_idle(&pass))) {
            scheduler->doubts.count = 0;
            walk_resume(&scheduler->walk, lane_begin, &pass);
        } else if (pass.promise != promise) {
            walk_retain(&scheduler->walk, lane_narrow, &pass);
        }
    }
    /* The warning is owed even if no later job had room. */
    if (scheduler->unestimated > 0 && !scheduler->lacked_estimates && owes_protection(&pass))
        protect_blocked_jobs(&pass);
    return true;
}
