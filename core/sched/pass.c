/* One scheduling pass: order, then admission, then a place, then what the backfill policy does about a
 * blocked job.
 *
 * The result is that of trying every job in order. It is quick because, once it no longer matters which jobs
 * are blocked, the iterator skips those that are known to fail, and because reservations are worked out only
 * when some later job has room. */
#include "core/sched/attempt.h"

/* ---- Which equivalence classes are worth iterating ---- */

static inline bool eq_preempts_now(const Scheduler *scheduler, EqClass *eq) {
    if (eq->preempts_by_group)
        pending_regroup(&scheduler->pending, eq);
    return eq->preempts_now;
}

/* Sets what may be skipped of a class, and says whether any job is left. `hope` is eq_has_hope. */
static inline bool eq_narrow(Pass *pass, EqClass *eq, bool hope) {
    Scheduler *scheduler = pass->scheduler;
    const bool every_job = eq->never_skipped || blocking_matters(pass, eq);
    if (!every_job && !hope && !(eq_preempts_now(scheduler, eq) && eq_may_start(pass, eq)))
        return false;
    eq->skip = NO_SKIP;
    if (every_job)
        return true;
    if (scheduler->profile.shadows && !eq->preempts) {
        profile_settle(&scheduler->profile);
        if (scheduler->profile.shadow)
            eq->skip.refused = (Corner){eq_delays_shadow_from(scheduler, eq), shadow_overrun(scheduler)};
        if (corner_has(eq->skip.refused, eq->least.mem, eq->least.estimate))
            return false;
    }
    if (eq->full.mem != UNLIMITED)
        eq->skip.full.mem = no_fit_from(scheduler, eq, &eq->full, NULL);
    return eq->least.mem < eq->skip.full.mem;
}

/* Nothing comes of trying a job that needs more than this. */
static inline Free most_worth_trying(const Pass *pass) {
    return pass->reserving || pass->scheduler->tries_any_size ? ALL_FREE : *pass->free;
}

/* Goes on from the job at hand, through the classes that are now worth it. */
static void eq_classes_take_up(Pass *pass) {
    Scheduler *scheduler = pass->scheduler;
    scheduler->provisional.count = 0;
    iterator_reset(&scheduler->iterator);
    const Free most = most_worth_trying(pass);
    const EqClass *asked = NULL; /* classes of one shape are mostly neighbours, and have the same hope */
    bool hope = false;
    VEC_EACH (each, &scheduler->pending.active[pass->id]) {
        EqClass *eq = *each;
        if (eq_is_above(eq, most))
            break;
        if (!eq->open)
            continue;
        if (!asked || asked->traits != eq->traits || asked->mps_key != eq->mps_key)
            hope = eq_has_hope(pass, asked = eq);
        if (eq_narrow(pass, eq, hope))
            iterator_add(&scheduler->iterator, eq);
    }
}

/* ---- The pass ---- */

/* False only if no pending job can start in the rest of the pass. */
static bool pass_has_hope(Pass *pass) {
    Scheduler *scheduler = pass->scheduler;
    VEC_EACH (each, &scheduler->pending.active[pass->id]) {
        EqClass *eq = *each;
        if (!eq->open || (!eq->never_skipped && !eq_may_start(pass, eq)))
            continue;
        if (eq->never_skipped || (!corner_has(eq_blocked(scheduler, eq), eq->least.mem, eq->least.estimate) &&
                                  eq->least.mem < no_fit_from(scheduler, eq, &eq->full, NULL)))
            return true;
    }
    return false;
}

/* Returns whether that is the last blocked job of its class that matters. */
static bool job_blocked(Pass *pass, const EqClass *eq, JobId job) {
    Scheduler *scheduler = pass->scheduler;
    if (pass->partition->blocked == NO_ID)
        pass->partition->blocked = job;
    if (!blocking_matters(pass, eq))
        return false;
    const ActivePolicy *backfill = scheduler->policies.backfill;
    const Next next = backfill->policy->blocked(backfill->state, job, scheduler->now);
    pass->reserving = next == NEXT_CONTINUE;
    pass->stopped = next == NEXT_STOP;
    if (!scheduler->skips)
        profile_settle(&scheduler->profile);
    if (pass->reserving && pass->hope_stale && backfill->policy->blocked_only_reserves) {
        pass->stopped = !profile_may_lack_estimates(&scheduler->profile) && !pass_has_hope(pass);
        pass->hope_stale = false;
    }
    return !blocking_matters(pass, eq);
}

/* Tries jobs from the very front of the queue, which takes no iterating, for as long as they start. Returns
 * what became of the last: TRY_STARTED if the queue is now empty. */
static Try front_jobs_try(Pass *pass) {
    Scheduler *scheduler = pass->scheduler;
    for (EqClass *eq; (eq = pending_front(&scheduler->pending, pass->id));) {
        const JobId job = (JobId)eq->front;
        if (eq->front < scheduler->iterator.next)
            return TRY_HELD; /* a start has released it, but it has been passed */
        iterator_pass(&scheduler->iterator, eq->front);
        const Try try = job_try(pass, eq, job);
        if (try == TRY_BLOCKED)
            job_blocked(pass, eq, job);
        if (try != TRY_STARTED)
            return try;
    }
    return TRY_STARTED;
}

/* Suspended jobs resume ahead of their queues' pending jobs. Returns whether any has, up to that level. */
static inline bool resumes_ahead(Pass *pass, uint32_t level) {
    return pass->partition->resumable.count > 0 && pass->resumed_below <= level && !pass->scheduler->trial &&
           suspended_resume(pass->scheduler, pass->partition, &pass->resumed_below, level);
}

/* Returns false if the pass must begin again. */
static bool other_jobs_try(Pass *pass) {
    Scheduler *scheduler = pass->scheduler;
    QueueIterator *iterator = &scheduler->iterator;
    eq_classes_take_up(pass);
    for (JobId job; !pass->stopped && (job = iterator_next(iterator, most_worth_trying(pass))) != NO_ID;) {
        if (resumes_ahead(pass, sort_key_level(iterator->next)))
            return false;
        scheduler->hooks.prefetch(scheduler->hooks.context, job);
        scheduler->holds.released = false;
        EqClass *eq = iterator_eq(iterator);
        const Try try = job_try(pass, eq, job);
        if (try == TRY_PREEMPTED || (try == TRY_STARTED && scheduler->order.grouped))
            return false;
        const bool narrows = try == TRY_BLOCKED && job_blocked(pass, eq, job);
        if (!pass->stopped && (narrows || (try == TRY_STARTED &&
                                           (scheduler->holds.released || !provisional_refusals_stand(pass)))))
            eq_classes_take_up(pass);
    }
    return true;
}

/* Returns false if the pass must begin again. */
static bool queue_try(Pass *pass, uint32_t loop) {
    Scheduler *scheduler = pass->scheduler;
    pass->partition->blocked = NO_ID;
    if (scheduler->pending.active[pass->id].count > 0) {
        POLICY_EACH (each, &scheduler->policies, scheduler->policies.beginning)
            each->policy->pass_begin(each->state, pass->id, loop, scheduler->now);
        iterator_begin(&scheduler->iterator);
        const bool direct =
            scheduler->skips && !scheduler->pending.moves && pass->partition->resumable.count == 0;
        const Try front = direct ? front_jobs_try(pass) : TRY_HELD;
        if (front == TRY_PREEMPTED || (front != TRY_STARTED && !pass->stopped && !other_jobs_try(pass)))
            return false;
    }
    return !resumes_ahead(pass, NO_ID - 1);
}

/* The rest of the last pass, had the newcomer been there. */
static void newcomer_try(Pass *pass) {
    Scheduler *scheduler = pass->scheduler;
    const JobId job = pass->partition->newcomer, blocked = pass->partition->blocked;
    EqClass *eq = pending_subqueue(&scheduler->pending, job)->eq;
    pass->provisional = pass->partition->provisional;
    if (blocked != NO_ID && pass->reserving) {
        job_blocked(pass, eq, blocked);
        if (pass->stopped || !eq_has_hope(pass, eq))
            return;
        profile_settle(&scheduler->profile);
    }
    scheduler->provisional.count = 0;
    scheduler->iterator.count = 0;
    if (job_try(pass, eq, job) == TRY_BLOCKED)
        job_blocked(pass, eq, job);
}

/* Returns false if it must begin again. */
static inline bool pass_run(Scheduler *scheduler, uint32_t id, uint32_t loop) {
    Partition *partition = &scheduler->partitions[id];
    Profile *profile = &scheduler->profile;
    Pass pass = {scheduler,
                 id,
                 partition,
                 &scheduler->state->partitions[id],
                 .reserving = scheduler->policies.backfill != NULL,
                 .hope_stale = true};
    profile_begin_pass(profile, id, scheduler->now);
    const bool alone = partition->clean && partition->newcomer != NO_ID;
    if (alone)
        newcomer_try(&pass);
    /* A job that only joins the end of the queue changes nothing for those ahead of it. */
    if (!alone || partition->idle_cause == CAUSE_NO_DEMAND)
        idle_cause_invalidate(scheduler, id, true);
    if (partition->newcomer != NO_ID)
        pending_add(&scheduler->pending, partition->newcomer, false);
    partition->newcomer = NO_ID;
    if (!alone && !queue_try(&pass, loop)) {
        profile_end_pass(profile);
        return false;
    }
    partition->clean = scheduler->can_be_clean && !pass.dirty;
    partition->provisional = pass.provisional;
    if (profile->shadows && partition->blocked == NO_ID)
        shadows_rest(profile->shadows, id);
    /* The warning is owed even if no later job had room. */
    if (profile_may_lack_estimates(profile))
        profile_settle(profile);
    profile_end_pass(profile);
    return true;
}

void passes_run(Scheduler *scheduler, uint32_t id, uint32_t loops) {
    MASK_EACH (loop, loops) {
        do
            partition_unchange(scheduler, id);
        while (!pass_run(scheduler, id, (uint32_t)loop));
    }
}
