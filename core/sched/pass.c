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

/* ---- Which lanes are worth walking ---- */

/* Whether anything follows from one of the lane's jobs being blocked. */
static bool blocking_matters(const Pass *pass, const Lane *lane) {
    const Scheduler *scheduler = pass->scheduler;
    return pass->attentive && (scheduler->policy->backfill != BACKFILL_GREEDY ||
                               reserves_await(&scheduler->reserves, lane->class->queue));
}

/* False only if the counters show that none of the lane's jobs has room. */
static inline bool lane_has_hope(const Pass *pass, const Lane *lane) {
    return lane->least_cpu <= pass->free->cpu && lane->idle_gpus <= pass->free->gpus &&
           (lane->traits->by_slots ||
            place_has_hope(pass->scheduler->state, lane->class->shape, lane->traits, lane->class->mps_key));
}

/* The least estimate with which a job does not end by the promised time. */
static Time promise_overrun(const Pass *pass) {
    return pass->promise->time == NEVER ? 0 : pass->promise->time - pass->scheduler->now + 1;
}

/* The memory from which a lane's jobs are known to break the promise, unless they end in time; or UNLIMITED.
 */
static inline Amount lane_breaks_promise_from(const Pass *pass, Lane *lane) {
    const Free spare = promise_spare(pass->promise);
    if (lane->least_cpu > spare.cpu || lane->idle_gpus > spare.gpus)
        return 0;
    if (lane->barred.mem == UNLIMITED)
        return UNLIMITED;
    const uint64_t *barred = promise_barred_hosts(pass->promise, lane->traits);
    return lack_from(pass->scheduler, lane, lack_under(lane, pass->promise), barred);
}

/* Sets what a lane's walk may skip, and says whether any job is left. */
static inline bool lane_narrow(Pass *pass, Lane *lane) {
    const bool matters = blocking_matters(pass, lane);
    if (!matters && !lane->preempts && !lane_has_hope(pass, lane))
        return false;
    lane->skip = NO_SKIP;
    if (matters)
        return true;
    if (pass->scheduler->promises && !lane->preempts) {
        if (!pass->promise)
            protect_blocked_jobs(pass);
        lane->skip.refused = (Corner){lane_breaks_promise_from(pass, lane), promise_overrun(pass)};
        if (corner_has(lane->skip.refused, lane->least.mem, lane->least.estimate))
            return false;
    }
    if (lane->full.mem != UNLIMITED)
        lane->skip.full.mem = lack_from(pass->scheduler, lane, &lane->full, NULL);
    return lane->least.mem < lane->skip.full.mem;
}

/* Walks on from the job at hand, through the lanes that are now worth it. */
static void lanes_take_up(Pass *pass) {
    Scheduler *scheduler = pass->scheduler;
    scheduler->doubts.count = 0;
    walk_reset(&scheduler->walk);
    VEC_EACH (lane, &scheduler->line.active[pass->id])
        if ((*lane)->open && lane_narrow(pass, *lane))
            walk_add(&scheduler->walk, *lane);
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
    const JobId gatherer = scheduler->reserves.gatherings[lane->class->queue].job;
    if (gate->refusers & GATE_RESERVES && gatherer != NO_ID &&
        line_bucket(&scheduler->line, gatherer)->lane == lane)
        return; /* that one may take what it has gathered */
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
        if (!lane_has_hope(pass, doubt->lane))
            continue;
        const Demand demand = demand_of(scheduler->model, doubt->job);
        Gate gate = gate_of(scheduler, pass, &demand);
        if (gate_fits(&gate, scheduler->state) || gate.refusers & GATE_QUOTAS ||
            !(refusal_is_firm(&gate) || refusal_is_typical(&gate, doubt->lane)) ||
            (gate.refusers & (GATE_CALENDAR | GATE_RESERVES | GATE_PLAN)))
            return false;
    }
    return true;
}

/* ---- One job ---- */

static bool job_may_be_held(const Scheduler *scheduler, JobId job) {
    if (!scheduler->holds_jobs)
        return false;
    const JobClass *class = model_class(scheduler->model, job);
    return class->quota_count > 0 || !calendar_is_open(&scheduler->calendar, class, scheduler->now);
}

/* Whether its window or a limit holds the job wherever it would go. The walk then passes over its like. */
static bool job_is_held(Pass *pass, JobId job) {
    Scheduler *scheduler = pass->scheduler;
    const JobClass *class = model_class(scheduler->model, job);
    const Demand *demand =
        &(Demand){.shape = class->shape, .mem = scheduler->model->jobs[job].mem_mib, .job = job};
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

static void full_note(Pass *pass, Lane *lane, Amount mem) {
    lack_note(pass->scheduler, lane, &lane->full, mem);
    if (!blocking_matters(pass, lane) && !lane->traits->fickle)
        lane->skip.full.mem = MIN(lane->skip.full.mem, mem);
}

/* What becomes of a job that cannot start as things are. */
static Try job_preempt(Pass *pass, Lane *lane, const Demand *demand) {
    if (owes_protection(pass))
        protect_blocked_jobs(pass);
    const Preemption preemption = preempt_for(pass, demand);
    if (preemption == PREEMPTION_FUTILE)
        full_note(pass, lane, demand->mem);
    return preemption == PREEMPTED ? TRY_PREEMPTED : TRY_BLOCKED;
}

static Try job_lacks_room(Pass *pass, Lane *lane, const Demand *demand) {
    if (lane->preempts)
        return job_preempt(pass, lane, demand);
    full_note(pass, lane, demand->mem);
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

/* Places a job that may have room, and starts it. */
G_GNUC_NO_INLINE static Try job_place(Pass *pass, Lane *lane, const Demand *demand) {
    Scheduler *scheduler = pass->scheduler;
    Filter filter = {.only =
                         lane->mixed_mem ? lack_only_hosts(scheduler, lane, &lane->full, demand->mem) : NULL};
    if (owes_protection(pass)) {
        /* Keeping it off some hosts can even help a fickle job; for the others, no room is the end of it. */
        if (!lane->traits->fickle && !place_fits(scheduler->placer, scheduler->state, demand, &filter))
            return job_lacks_room(pass, lane, demand);
        protect_blocked_jobs(pass);
    }
    Gate gate = gate_of(scheduler, pass, demand);
    if (gate.kinds) {
        const IdList *only = filter.only;
        filter = gate_filter(&gate);
        filter.only = only || !filter.avoid
                          ? only
                          : lack_only_hosts(scheduler, lane, lack_under(lane, pass->promise), demand->mem);
    }
    if (place(scheduler->placer, scheduler->state, demand, gate.kinds || filter.only ? &filter : NULL,
              &scheduler->placement)) {
        if (scheduler->ledger)
            walk_started(&scheduler->walk);
        pass->unsettled |= pass->doubted;
        scheduler_start(scheduler, demand, pass->promise != NULL);
        return TRY_STARTED;
    }
    if (!gate.refusers && !filter.avoid && !lane->traits->fickle)
        return job_lacks_room(pass, lane, demand);
    if (!gate.refusers && filter.avoid && !lane->preempts)
        lack_note(scheduler, lane, lack_under(lane, pass->promise), demand->mem);
    pass->doubted |= gate.passed_over > 0;
    return job_refused(pass, lane, &gate);
}

static Try job_try(Pass *pass, Lane *lane, JobId job) {
    Scheduler *scheduler = pass->scheduler;
    const BoundJob *bound = &scheduler->model->jobs[job];
    if (job_may_be_held(scheduler, job) && job_is_held(pass, job))
        return TRY_HELD;
    if (!lane->preempts && !lane_has_hope(pass, lane)) {
        lane->skip.full.mem = blocking_matters(pass, lane) ? UNLIMITED : 0;
        return TRY_BLOCKED;
    }
    if (lane->full.mem != UNLIMITED && bound->mem_mib >= lack_from(scheduler, lane, &lane->full, NULL))
        return TRY_BLOCKED;
    if (pass->promise && !lane->preempts && bound->estimate >= promise_overrun(pass)) {
        const Amount from = lane_breaks_promise_from(pass, lane);
        if (bound->mem_mib >= from) {
            lane->skip.refused = (Corner){from, promise_overrun(pass)};
            return TRY_BLOCKED;
        }
    }
    const Demand demand = demand_of(scheduler->model, job);
    return job_place(pass, lane, &demand);
}

/* Returns whether that is the last blocked job of its lane that matters. */
static bool job_blocked(Pass *pass, const Lane *lane, JobId job) {
    Scheduler *scheduler = pass->scheduler;
    const Policy *policy = scheduler->policy;
    if (pass->partition->blocked == NO_ID)
        pass->partition->blocked = job;
    if (!blocking_matters(pass, lane))
        return false;
    pass->blocked_count++;
    if (policy->backfill == BACKFILL_GREEDY) {
        reserves_offer(&scheduler->reserves, job, scheduler->now);
        return true;
    }
    if (policy->backfill == BACKFILL_CONSERVATIVE)
        *vec_add(&scheduler->unplanned) = job;
    pass->attentive = policy->backfill == BACKFILL_CONSERVATIVE && pass->blocked_count < policy->depth;
    return !pass->attentive;
}

/* ---- The pass ---- */

/* Tries jobs from the very front of the line, which takes no walk, for as long as they start. Returns what
 * became of the last: TRY_STARTED if the line is now empty, and TRY_HELD if a walk must take over. */
static Try front_jobs_try(Pass *pass) {
    Scheduler *scheduler = pass->scheduler;
    if (scheduler->ledger)
        return TRY_HELD;
    for (Lane *lane; (lane = line_front(&scheduler->line, pass->id));) {
        const JobId job = (JobId)lane->front;
        if (job_may_be_held(scheduler, job))
            return TRY_HELD;
        walk_pass(&scheduler->walk, lane->front);
        const Try try = lane->preempts || lane_has_hope(pass, lane) ? job_try(pass, lane, job) : TRY_BLOCKED;
        if (try == TRY_BLOCKED)
            job_blocked(pass, lane, job);
        if (try != TRY_STARTED)
            return try;
    }
    return TRY_STARTED;
}

/* Returns false after a preemption. */
static bool other_jobs_try(Pass *pass) {
    Scheduler *scheduler = pass->scheduler;
    const bool stops = scheduler->policy->backfill == BACKFILL_NONE;
    if (stops && pass->blocked_count > 0)
        return true;
    lanes_take_up(pass);
    for (JobId job; (job = walk_next(&scheduler->walk)) != NO_ID;) {
        const uint32_t gatherings = scheduler->reserves.active.count;
        Lane *lane = scheduler->walk.cursors.items[0].lane;
        const Try try = job_try(pass, lane, job);
        if (try == TRY_PREEMPTED)
            return false;
        const bool narrows = try == TRY_BLOCKED && job_blocked(pass, lane, job);
        if (narrows && stops)
            break;
        if (narrows ||
            (try == TRY_STARTED && (scheduler->reserves.active.count < gatherings || !doubts_are_idle(pass))))
            lanes_take_up(pass);
    }
    return true;
}

/* The rest of the last pass, had the newcomer been there. */
static void newcomer_try(Pass *pass) {
    Scheduler *scheduler = pass->scheduler;
    const JobId job = pass->partition->newcomer;
    Lane *lane = line_bucket(&scheduler->line, job)->lane;
    if (pass->partition->blocked != NO_ID && pass->attentive) {
        pass->blocked_count = 1;
        pass->attentive = false;
        if (scheduler->policy->backfill == BACKFILL_NONE || !lane_has_hope(pass, lane))
            return;
        protect_blocked_jobs(pass);
    }
    scheduler->doubts.count = 0;
    if (job_try(pass, lane, job) == TRY_BLOCKED)
        job_blocked(pass, lane, job);
}

static bool line_try(Pass *pass) {
    Scheduler *scheduler = pass->scheduler;
    pass->partition->blocked = NO_ID;
    if (scheduler->line.active[pass->id].count == 0)
        return true;
    if (scheduler->plan) {
        scheduler->unplanned.count = 0;
        plan_reset(scheduler->plan, scheduler->now);
        reserves_begin_pass(&scheduler->reserves);
    }
    walk_begin(&scheduler->walk);
    const Try front = front_jobs_try(pass);
    return front == TRY_STARTED || (front != TRY_PREEMPTED && other_jobs_try(pass));
}

void pass_run(Scheduler *scheduler, uint32_t id) {
    const Policy *policy = scheduler->policy;
    Partition *partition = &scheduler->partitions[id];
    Pass pass = {scheduler, id, partition, &scheduler->state->partitions[id],
                 .attentive = policy->backfill == BACKFILL_GREEDY
                                  ? scheduler->plan != NULL
                                  : policy->backfill != BACKFILL_CONSERVATIVE || policy->depth > 0};
    const bool alone = partition->settled && partition->newcomer != NO_ID;
    if (alone) {
        pass.doubted = partition->doubted;
        newcomer_try(&pass);
    }
    partition->cause_stands &= alone && partition->newcomer != NO_ID;
    scheduler_file_newcomer(scheduler, partition);
    if (!alone && !line_try(&pass)) {
        scheduler_touch(scheduler, id);
        return;
    }
    partition->settled = scheduler->can_settle && !pass.unsettled;
    partition->doubted = pass.doubted;
    if (scheduler->promises && partition->blocked == NO_ID)
        promises_rest(scheduler->promises, id);
    /* The warning is owed even if no later job had room. */
    if (scheduler->unestimated > 0 && !scheduler->lacked_estimates && owes_protection(&pass))
        protect_blocked_jobs(&pass);
}
