#include "core/sched/internal.h"

Verdict job_admit(const Scheduler *scheduler, const Demand *demand, const ActivePolicy **by) {
    Verdict first = ADMITTED;
    POLICY_EACH (each, &scheduler->policies, job_policies(scheduler, demand->job)->admits) {
        const Verdict verdict = each->policy->admit(each->state, demand, scheduler->now);
        if (verdict.reason == REASON_NONE || (verdict.reclaimable && first.reason != REASON_NONE))
            continue;
        first = verdict;
        *by = each;
        if (!verdict.reclaimable)
            break;
    }
    return first;
}

void filters_init(Filters *filters, Scheduler *scheduler, const Demand *demand, bool in_pass) {
    filters->scheduler = scheduler;
    filters->demand = demand;
    filters->policies = 0;
    filters->suspended = scheduler->evictions.count > 0;
    filters->backfill = in_pass && profile_constrains(&scheduler->profile, demand,
                                                      placer_traits(scheduler->placer, demand->shape));
    filters->refused = filters->counted = filters->held = filters->unreclaimable = filters->alike_only =
        false;
    filters->deferred = in_pass && profile_deferred(&scheduler->profile) > 0;
    filters->unsettled = filters->waives = false;
    filters->scope = SCOPE_LARGER;
    filters->estimate = 0;
    filters->spared = NO_ID;
    filters->taken = filters->passed_over = 0;
    if (scheduler->policies.concern_some)
        POLICY_EACH (each, &scheduler->policies, job_policies(scheduler, demand->job)->filters) {
            if (each->policy->filter_begin)
                each->policy->filter_begin(each->state, demand, scheduler->searching);
            if (!each->policy->filters_now || each->policy->filters_now(each->state))
                filters->policies |= 1U << each->index;
        }
}

void filters_drop_holding(Filters *filters) {
    POLICY_EACH (each, &filters->scheduler->policies, filters->policies)
        filters->policies &= ~((uint32_t)each->policy->filter_holds << each->index);
}

void filters_narrow(Filters *filters, Scope scope, Time estimate, JobId spared) {
    const bool spares_two = spared != NO_ID && filters->spared != NO_ID && spared != filters->spared;
    filters->scope = spares_two ? SCOPE_JOB : MIN(filters->scope, scope);
    filters->spared = MIN(filters->spared, spared);
    if (scope == SCOPE_LONGER && estimate == 0)
        estimate = filters->scheduler->model->jobs[filters->demand->job].estimate;
    if (scope == SCOPE_LONGER)
        filters->estimate = MAX(filters->estimate, estimate);
}

static bool filters_refuse(Filters *filters, const ActivePolicy *by, const Verdict *verdict) {
    if (!filters->refused) {
        filters->first = *verdict;
        filters->first_by = by;
    }
    filters->refused = true;
    filters->counted |= by && by->policy->occupy;
    filters->held |= by && by->policy->filter_holds;
    filters->unreclaimable |= by && by->policy->filter_holds && !verdict->reclaimable;
    filters->alike_only |= !verdict->any_likeness;
    filters_narrow(filters, verdict->scope, verdict->estimate,
                   verdict->spared ? verdict->spared->job : NO_ID);
    return false;
}

static bool backfill_refuse(Filters *filters, Time estimate) {
    /* Whether a job ends by the shadow time is all that an EASY reservation asks of its estimate. */
    const Scope scope = filters->scheduler->profile.shadow ? SCOPE_LARGER : SCOPE_LONGER;
    return filters_refuse(
        filters, NULL,
        &(Verdict){REASON_BACKFILL, NO_ID, .scope = scope, .any_likeness = true, .estimate = estimate});
}

static bool policy_allows(Filters *filters, const ActivePolicy *active, const Placement *so_far,
                          const Allocation *alloc) {
    const Verdict verdict =
        active->policy->filter(active->state, filters->demand, so_far, alloc, filters->scheduler->now);
    const bool waived = filters->waives && active->policy->filter_holds && !verdict.reclaimable;
    return verdict.reason == REASON_NONE || waived || filters_refuse(filters, active, &verdict);
}

static bool suspended_refuse(Filters *filters, JobId keeper) {
    return filters_refuse(
        filters, NULL,
        &(Verdict){REASON_SLOT_RESERVATION, keeper, .scope = SCOPE_LARGER, .any_likeness = true});
}

static bool suspended_allow(Filters *filters, const Allocation *alloc) {
    const Scheduler *scheduler = filters->scheduler;
    const JobId keeper = suspended_keeper(scheduler, model_class(scheduler->model, filters->demand->job),
                                          alloc->host, (Free){alloc->gpu_amount, alloc->cpu});
    return keeper == NO_ID || suspended_refuse(filters, keeper);
}

static bool filters_allow(void *context, const Placement *so_far, const Allocation *alloc) {
    Filters *filters = context;
    POLICY_EACH (each, &filters->scheduler->policies, filters->policies)
        if (!policy_allows(filters, each, so_far, alloc))
            return false;
    if (filters->suspended && !suspended_allow(filters, alloc))
        return false;
    Profile *profile = &filters->scheduler->profile;
    if (filters->reserved.allows && !filters->reserved.allows(filters->reserved.context, so_far, alloc))
        return backfill_refuse(filters, timelines_refused_from(profile->timelines));
    if (filters->deferred && !filters->unsettled)
        filters->unsettled =
            !profile->timelines || profile_may_meet_deferred(profile, filters->demand, alloc->host);
    return true;
}

static bool filters_keep(Filters *filters, const Allocation *alloc) {
    POLICY_EACH (each, &filters->scheduler->policies, filters->policies)
        if (each->policy->filter_judges_gpus &&
            !policy_allows(filters, each, &filters->scheduler->taken, alloc))
            return false;
    return !filters->reserved.take || filters->reserved.take(filters->reserved.context, alloc) ||
           backfill_refuse(filters, 0);
}

static bool filters_take(void *context, const Allocation *alloc) {
    Filters *filters = context;
    const bool kept = filters_keep(filters, alloc);
    if (kept)
        *vec_add(&filters->scheduler->taken) = *alloc;
    filters->taken += kept;
    filters->passed_over += !kept;
    return kept;
}

static void filters_undo(void *context, const Allocation *alloc) {
    const Filters *filters = context;
    filters->scheduler->taken.count--;
    if (filters->reserved.undo)
        filters->reserved.undo(filters->reserved.context, alloc);
}

void filters_join(Filters *filters, Filter *joined) {
    Scheduler *scheduler = filters->scheduler;
    filters->reserved = (Filter){0};
    if (filters->backfill)
        profile_filter(&scheduler->profile, filters->demand,
                       placer_traits(scheduler->placer, filters->demand->shape), &filters->reserved);
    if (filters->reserved.avoid && !scheduler->profile.shadow)
        filters_narrow(filters, SCOPE_LONGER, 0,
                       NO_ID); /* the hosts that it must avoid depend on its estimate */
    bool takes = filters->reserved.take != NULL;
    POLICY_EACH (each, &scheduler->policies, filters->policies)
        takes |= each->policy->filter_judges_gpus;
    const bool allows =
        (filters->policies | filters->suspended | filters->deferred) || filters->reserved.allows;
    *joined = (Filter){filters, .avoid = filters->reserved.avoid, .allows = allows ? filters_allow : NULL,
                       .take = takes ? filters_take : NULL, .undo = takes ? filters_undo : NULL};
}

bool filters_place(Filters *filters, const EqClass *eq, const Filter *joined) {
    Scheduler *scheduler = filters->scheduler;
    const uint64_t *owed =
        filters->suspended && scheduler->skips ? suspended_owed_hosts(scheduler, eq) : NULL;
    if (!owed)
        return place(scheduler->placer, scheduler->state, filters->demand, joined, &scheduler->placement);
    Filter filter = *joined;
    for (uint32_t word = 0; filter.avoid && word < scheduler->state->up.words; word++)
        scheduler->avoided[word] = owed[word] | filter.avoid[word];
    filter.avoid = filter.avoid ? scheduler->avoided : owed;
    if (place(scheduler->placer, scheduler->state, filters->demand, &filter, &scheduler->placement))
        return true;
    if (eq->traits->non_monotonic || place_fits(scheduler->placer, scheduler->state, filters->demand, NULL))
        suspended_refuse(filters, NO_ID);
    return false;
}

bool filters_fit(Filters *filters, ClusterState *state) {
    Filter filter;
    filters_join(filters, &filter);
    Scheduler *scheduler = filters->scheduler;
    /* What a policy allows can depend on the order of hosts. */
    if (filters->policies)
        return place(scheduler->placer, state, filters->demand, &filter, &scheduler->spare_placement);
    return place_fits(scheduler->placer, state, filters->demand, &filter) != NULL;
}

Verdict scheduler_admit(const Scheduler *scheduler, const Demand *demand) {
    const ActivePolicy *by = NULL;
    return job_admit(scheduler, demand, &by);
}

bool scheduler_would_place(Scheduler *scheduler, ClusterState *state, const Demand *demand,
                           Placement *placement, Scope *scope) {
    Filters filters;
    filters_init(&filters, scheduler, demand, false);
    if (!placement) {
        if (filters_fit(&filters, state))
            return true;
        const bool firm = scheduler->skips && filters.passed_over == 0 && filters.spared == NO_ID &&
                          !placer_traits(scheduler->placer, demand->shape)->non_monotonic;
        *scope = firm ? MIN(*scope, filters.scope) : SCOPE_JOB;
        return false;
    }
    Filter filter;
    filters_join(&filters, &filter);
    return place(scheduler->placer, state, demand, &filter, placement);
}

void scheduler_suppose(Scheduler *scheduler, const Demand *demand, const Placement *placement, int32_t sign) {
    POLICY_EACH (each, &scheduler->policies, job_policies(scheduler, demand->job)->occupies) {
        Running running = {.slot = NO_ID,
                           .partition = job_partition(scheduler, demand->job),
                           .demand = *demand,
                           .placement = *placement,
                           .class = model_class(scheduler->model, demand->job),
                           .start = scheduler->now,
                           .planned_end = NEVER};
        VEC_EACH (alloc, placement) {
            running.gpus += alloc->gpu_amount;
            running.cpu += alloc->cpu;
        }
        each->policy->occupy(each->state, &running, sign);
    }
}
