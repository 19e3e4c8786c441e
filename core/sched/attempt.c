#include "core/sched/attempt.h"

/* ---- What a failure says of other jobs ---- */

/* Whether any job in the refusal's scope with as much memory, and as long an estimate, would be refused too.
 */
static bool refusal_is_firm(const Filters *filters, const EqClass *eq) {
    return !eq->traits->non_monotonic &&
           (filters->passed_over == 0 || (eq->traits->rigid && filters->taken == 0));
}

/* Whether every job of the class that the EASY reservation concerns would be asked just the same. */
static bool refusal_is_typical(const Filters *filters, const EqClass *eq) {
    const Profile *profile = &filters->scheduler->profile;
    const bool filters_differ =
        eq->filters_hosts || filters->suspended ||
        (eq->filtered && (!eq->traits->rigid || eq->class->shape->alternative_count > 1));
    const bool shadow_differs = profile->shadow && !filters->backfill && profile->shadow->time != NEVER;
    return !eq->mixed_mem && !filters_differ && !shadow_differs && !profile->booked;
}

static Corner refusal_corner(const Filters *filters) {
    const Scheduler *scheduler = filters->scheduler;
    const Time overrun = filters->backfill && scheduler->profile.shadow ? shadow_overrun(scheduler) : 0;
    return (Corner){filters->demand->mem, MAX(filters->estimate, overrun)};
}

/* While it matters which jobs are blocked, none can be skipped, but they need not all be tried. */
static void blocked_note(Pass *pass, EqClass *eq, const Filters *filters) {
    if (filters->scope == SCOPE_JOB || filters->alike_only || eq->traits->non_monotonic ||
        filters->passed_over > 0 || filters->spared != NO_ID)
        return;
    eq->blocked = refusal_corner(filters);
    eq->blocked_visit = pass->scheduler->iterator.visit;
    pass->hope_stale = true;
}

static void refusal_note(Pass *pass, EqClass *eq, const Filters *filters) {
    Scheduler *scheduler = pass->scheduler;
    const bool firm = refusal_is_firm(filters, eq);
    if (filters->scope == SCOPE_JOB || (!firm && !refusal_is_typical(filters, eq)))
        return;
    const Corner corner = refusal_corner(filters);
    const bool lasting = firm && filters->passed_over == 0;
    if (filters->spared != NO_ID)
        pending_single_out(&scheduler->pending, filters->spared);
    if (filters->alike_only) {
        if (lasting)
            iterator_limit(&scheduler->iterator, corner);
        return;
    }
    if (!lasting)
        *vec_add(&scheduler->provisional) = (ProvisionalRefusal){eq, filters->demand->job};
    eq->skip.refused = corner;
}

bool provisional_refusals_stand(Pass *pass) {
    Scheduler *scheduler = pass->scheduler;
    VEC_EACH (refusal, &scheduler->provisional) {
        if (refusal->eq->preempts)
            return false;
        if (!eq_has_hope(pass, refusal->eq))
            continue;
        const Demand demand = demand_of(scheduler->model, refusal->job);
        Filters filters;
        filters_init(&filters, scheduler, &demand, true);
        if (filters_fit(&filters, scheduler->state) || (filters.refused && filters.first_by) ||
            filters.alike_only || filters.scope != SCOPE_LARGER ||
            (filters.policies && refusal->eq->filters_hosts) ||
            !(refusal_is_firm(&filters, refusal->eq) || refusal_is_typical(&filters, refusal->eq)))
            return false;
    }
    return true;
}

static void full_note(Pass *pass, EqClass *eq, Amount mem) {
    no_fit_note(pass->scheduler, eq, &eq->full, mem);
    pass->hope_stale = true;
    if (!blocking_matters(pass, eq) && !eq->traits->non_monotonic)
        eq->skip.full.mem = MIN(eq->skip.full.mem, mem);
}

/* ---- One job ---- */

/* `otherwise` is what becomes of it if that does not start it. */
static Try job_preempt(Pass *pass, EqClass *eq, const Demand *demand, Try otherwise) {
    Filters seen;
    const Preemption preemption = preempt_for(pass, demand, &seen);
    if (preemption == PREEMPTION_FUTILE)
        full_note(pass, eq, demand->mem);
    else if (preemption == PREEMPTION_FILTERED && otherwise == TRY_BLOCKED)
        (blocking_matters(pass, eq) ? blocked_note : refusal_note)(pass, eq, &seen);
    return preemption == PREEMPTED ? TRY_PREEMPTED : otherwise;
}

static Try job_lacks_room(Pass *pass, EqClass *eq, const Demand *demand) {
    if (eq->preempts)
        return job_preempt(pass, eq, demand, TRY_BLOCKED);
    full_note(pass, eq, demand->mem);
    return TRY_BLOCKED;
}

/* Whether a job that its filters have refused could start but for those that hold. */
static bool is_held_by_filter(Scheduler *scheduler, const Filters *filters) {
    Filters others;
    filters_init(&others, scheduler, filters->demand, true);
    filters_drop_holding(&others);
    return filters_fit(&others, scheduler->state);
}

/* The same, but for those holds alone that no preemption can lift. */
static bool is_held_for_good(Scheduler *scheduler, const Filters *filters) {
    Filters others;
    filters_init(&others, scheduler, filters->demand, true);
    others.waives = true;
    return filters->unreclaimable && filters_fit(&others, scheduler->state);
}

static Try job_refused(Pass *pass, EqClass *eq, const Filters *filters) {
    Scheduler *scheduler = pass->scheduler;
    const bool matters = blocking_matters(pass, eq);
    const bool held = filters->held && (matters || eq->preempts) && is_held_by_filter(scheduler, filters);
    const Try result = held ? TRY_HELD : TRY_BLOCKED;
    if (eq->preempts)
        return held && is_held_for_good(scheduler, filters) ? TRY_HELD
                                                            : job_preempt(pass, eq, filters->demand, result);
    if (!matters ||
        (held && !scheduler->policies.backfill->policy->examine && refusal_is_typical(filters, eq)))
        refusal_note(pass, eq, filters);
    else if (!held)
        blocked_note(pass, eq, filters);
    return result;
}

/* Places a job in scheduler->placement, through its filters as they stand. `*filter` has the only hosts that
 * can have room. */
static bool job_fit(Scheduler *scheduler, EqClass *eq, const Demand *demand, Filters *filters,
                    Filter *filter) {
    const Shadow *shadow = scheduler->profile.shadow;
    const IdList *only = filter->only;
    filters_init(filters, scheduler, demand, true);
    if (!filters_any(filters))
        return place(scheduler->placer, scheduler->state, demand, only ? filter : NULL,
                     &scheduler->placement);
    filters_join(filters, filter);
    filter->only = only || !filter->avoid || !shadow
                       ? only
                       : no_fit_only_hosts(scheduler, eq, no_fit_under(eq, shadow), demand->mem);
    return filters_place(filters, eq, filter);
}

/* The same, working out the deferred reservations a few at a time until the others cannot matter. Each can
 * only take room away, so a job that the first few refuse needs no more, and nor does one whose hosts the
 * rest cannot reach. */
static bool job_fit_settling(Scheduler *scheduler, EqClass *eq, const Demand *demand, Filters *filters,
                             Filter *filter) {
    Profile *profile = &scheduler->profile;
    const Traits *traits = eq->traits;
    for (uint32_t batch = 2; scheduler->skips && traits->one_host && !traits->non_monotonic &&
                             !traits->claims_shared && !eq->preempts && profile_deferred(profile) > batch;
         batch *= 2) {
        const bool fits = job_fit(scheduler, eq, demand, filters, filter);
        if (fits ? !filters->unsettled : !filters->held)
            return fits;
        profile_settle_some(profile, batch);
    }
    profile_settle(profile);
    return job_fit(scheduler, eq, demand, filters, filter);
}

/* Places a job that may have room, and starts it. */
G_GNUC_NO_INLINE static Try job_place(Pass *pass, EqClass *eq, const Demand *demand) {
    Scheduler *scheduler = pass->scheduler;
    Profile *profile = &scheduler->profile;
    Filter filter = {.only = eq->mixed_mem ? no_fit_only_hosts(scheduler, eq, &eq->full, demand->mem) : NULL};
    Filters filters;
    const bool deferred = profile_deferred(profile) > 0;
    /* Keeping it off some hosts can even help a non-monotonic job; for the others, no room is the end of it.
     */
    if (deferred && !eq->traits->non_monotonic &&
        !place_fits(scheduler->placer, scheduler->state, demand, &filter))
        return job_lacks_room(pass, eq, demand);
    if ((deferred ? job_fit_settling : job_fit)(scheduler, eq, demand, &filters, &filter)) {
        if (scheduler->pending.moves)
            iterator_started(&scheduler->iterator);
        pass->dirty |= pass->provisional;
        pass->hope_stale = true;
        job_start(scheduler, demand, profile->shadow || profile_deferred(profile) > 0);
        return TRY_STARTED;
    }
    if (!filters.refused && !filter.avoid && !eq->traits->non_monotonic)
        return job_lacks_room(pass, eq, demand);
    if (!filters.refused && filter.avoid && profile->shadow && !eq->preempts)
        no_fit_note(scheduler, eq, no_fit_under(eq, profile->shadow), demand->mem);
    pass->provisional |= filters.passed_over > 0;
    return job_refused(pass, eq, &filters);
}

/* Whether what is remembered shows that a job is blocked. */
static inline bool job_is_known_blocked(Pass *pass, EqClass *eq, const BoundJob *bound) {
    Scheduler *scheduler = pass->scheduler;
    if (!eq_may_start(pass, eq)) {
        eq->skip.full.mem = blocking_matters(pass, eq) ? UNLIMITED : 0;
        return true;
    }
    if (eq->full.mem != UNLIMITED && bound->mem_mib >= no_fit_from(scheduler, eq, &eq->full, NULL)) {
        eq->skip.full.mem = blocking_matters(pass, eq) ? UNLIMITED : eq->full.mem;
        return true;
    }
    if (pass->reserving && corner_has(eq_blocked(scheduler, eq), bound->mem_mib, bound->estimate))
        return true;
    if (!scheduler->profile.shadow || eq->preempts || bound->estimate < shadow_overrun(scheduler))
        return false;
    const Amount from = eq_delays_shadow_from(scheduler, eq);
    if (bound->mem_mib >= from)
        eq->skip.refused = (Corner){from, shadow_overrun(scheduler)};
    return bound->mem_mib >= from;
}

/* Asks the policies that come before a job's placement. Returns whether that settles what becomes of it. */
G_GNUC_NO_INLINE static bool job_screen(Pass *pass, EqClass *eq, JobId job, Try *result) {
    Scheduler *scheduler = pass->scheduler;
    const Demand demand = demand_of(scheduler->model, job);
    const ActivePolicy *by = NULL, *backfill = scheduler->policies.backfill;
    const Verdict verdict = job_admit(scheduler, &demand, &by);
    const bool held = verdict.reason != REASON_NONE;
    *result = TRY_HELD;
    if (held && !(verdict.reclaimable && eq->preempts)) {
        hold_note(scheduler, &demand, &verdict, by);
        return true;
    }
    const Examine examine = pass->reserving && backfill->policy->examine
                                ? backfill->policy->examine(backfill->state, job)
                                : EXAMINE_TRY;
    pass->stopped = examine == EXAMINE_STOP;
    if (examine == EXAMINE_TRY && held)
        *result = job_preempt(pass, eq, &demand, TRY_HELD);
    return examine != EXAMINE_TRY || held;
}

Try job_try(Pass *pass, EqClass *eq, JobId job) {
    Scheduler *scheduler = pass->scheduler;
    Try result;
    if (scheduler->screens && job_screen(pass, eq, job, &result))
        return result;
    if (scheduler->skips && job_is_known_blocked(pass, eq, &scheduler->model->jobs[job]))
        return TRY_BLOCKED;
    const Demand demand = demand_of(scheduler->model, job);
    return job_place(pass, eq, &demand);
}
