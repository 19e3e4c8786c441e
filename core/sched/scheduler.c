/* The scheduler's life, and what the engine and the policies tell it. */
#include "core/sched/bare.h"

#include "core/base/prefetch.h"

/* ---- What policies may ask for ---- */

static Scheduler *context_scheduler(const PolicyContext *context) {
    return ((const ActivePolicy *)context)->owner;
}

static void policy_touch(const PolicyContext *context, uint32_t partition) {
    Scheduler *scheduler = context_scheduler(context);
    for (uint32_t id = 0; partition == NO_ID && id < scheduler->model->partition_count; id++)
        scheduler_touch(scheduler, id);
    scheduler_touch(scheduler, partition);
}

static void policy_wake(const PolicyContext *context, uint32_t partition) {
    partition_change(context_scheduler(context), partition);
}

static void policy_release(const PolicyContext *context, uint32_t subject) {
    holds_release(context_scheduler(context), (const ActivePolicy *)context, subject);
}

static void policy_expose(const PolicyContext *context, const Running *running) {
    running_freed(context_scheduler(context), running, &running->placement);
}

/* It is done by scheduler_run, so that a job that ends at this instant still does. */
static void policy_evict(const PolicyContext *context, Running *running, Eviction eviction) {
    Scheduler *scheduler = context_scheduler(context);
    victim_doom(scheduler, &(Victim){running, eviction, NO_ID}, (const ActivePolicy *)context,
                scheduler->now + eviction.grace);
}

/* ---- Its life ---- */

/* Notes what is in play, so that a pass spends nothing on the rest. */
static void policies_survey(Scheduler *scheduler) {
    const Model *model = scheduler->model;
    const ActivePolicies *policies = &scheduler->policies;
    const Policy *backfill = policies->backfill ? policies->backfill->policy : NULL;
    scheduler->screens = backfill && backfill->examine;
    scheduler->tries_any_size = policies->some_preempt || !scheduler->skips;
    for (uint32_t id = 0; id < model->class_count; id++) {
        scheduler->screens |= policies->classes[id].admits != 0;
        scheduler->tries_any_size |= policies->classes[id].never_skipped;
    }
    scheduler->passes_once = scheduler->skips && !scheduler->order.moves && !policies->some_preempt &&
                             __builtin_popcount(policies->loops) == 1;
    scheduler->can_be_clean = scheduler->skips && !scheduler->order.moves && !policies->concern_some &&
                              !policies->some_preempt && !policies->advancing && !policies->listening &&
                              !policies->timing && (!backfill || backfill->first_blocked_only);
    for (uint32_t id = 0; id < model->shape_count; id++) {
        const Traits *traits = placer_traits(scheduler->placer, model->shapes[id]);
        scheduler->can_be_clean &= !traits->non_monotonic && !traits->claims_shared;
    }
}

Scheduler *scheduler_new(const Model *model, SchedulerHooks hooks) {
    const Scenario *scenario = model->scenario;
    Scheduler *scheduler = g_new(Scheduler, 1);
    *scheduler = (Scheduler){.model = model,
                             .hooks = hooks,
                             .wake_at = NEVER,
                             .placer = placer_new(model, NULL),
                             .state = cluster_state_new(model, false),
                             .partitions = g_new0(Partition, model->partition_count),
                             .changed = bitset_new(model->partition_count),
                             .fences = fences_new(model),
                             .acceptances = g_new0(Acceptance, model->class_count),
                             .skips = scenario->policy.skips,
                             .only_bits = bitset_new(scenario->cluster.host_count),
                             .avoided = bitset_new(scenario->cluster.host_count)};
    for (uint32_t id = 0; id < model->partition_count; id++)
        scheduler->partitions[id] = (Partition){.blocked = NO_ID, .newcomer = NO_ID, .first_gpu_job = NO_ID};
    scheduler->idle = placer_idle(scheduler->placer);
    running_set_init(&scheduler->running, model);
    calendar_init(&scheduler->calendar, scenario);
    profile_init(&scheduler->profile, scheduler->placer, &scheduler->running, &scheduler->calendar,
                 scheduler->state);
    const PolicyContext context = {model,
                                   scenario->settings,
                                   scheduler->placer,
                                   scheduler->state,
                                   &scheduler->running,
                                   &scheduler->calendar,
                                   &scheduler->profile,
                                   .touch = policy_touch,
                                   .wake = policy_wake,
                                   .release = policy_release,
                                   .expose = policy_expose,
                                   .evict = policy_evict};
    active_init(&scheduler->policies, &context, scheduler);
    order_init(&scheduler->order, model, &scheduler->policies);
    pending_init(&scheduler->pending, &scheduler->policies, &scheduler->order, true);
    iterator_init(&scheduler->iterator, &scheduler->pending);
    policies_survey(scheduler);
    scheduler->bare = bare_states_new(scheduler);
    return scheduler;
}

void scheduler_free(Scheduler *scheduler) {
    iterator_clear(&scheduler->iterator);
    pending_clear(&scheduler->pending);
    order_clear(&scheduler->order);
    active_clear(&scheduler->policies);
    profile_clear(&scheduler->profile);
    calendar_clear(&scheduler->calendar);
    running_set_clear(&scheduler->running);
    bare_states_free(scheduler->bare);
    tallies_free(scheduler->tallies);
    g_free(scheduler->taken.items);
    evictions_clear(scheduler);
    holds_clear(&scheduler->holds);
    fences_free(scheduler->fences);
    cluster_state_free(scheduler->state);
    placer_free(scheduler->placer);
    for (uint32_t id = 0; id < scheduler->model->partition_count; id++)
        g_free(scheduler->partitions[id].resumable.items);
    void *const blocks[] = {
        scheduler->partitions,        scheduler->changed,           scheduler->stale_causes.items,
        scheduler->acceptances,       scheduler->placement.items,   scheduler->spare_placement.items,
        scheduler->only.items,        scheduler->only_bits,         scheduler->provisional.items,
        scheduler->victims.items,     scheduler->trial_steps.items, scheduler->trial_starts.items,
        scheduler->trial_parts.items, scheduler->avoided,           scheduler};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++)
        g_free(blocks[i]);
}

void scheduler_make_lean(Scheduler *scheduler) {
    cluster_state_make_lean(scheduler->state);
}

/* ---- What happens ---- */

void scheduler_advance(Scheduler *scheduler, Time now) {
    scheduler->now = scheduler->pending.now = now;
    POLICY_EACH (each, &scheduler->policies, scheduler->policies.advancing)
        each->policy->advance(each->state, now);
    pending_advance(&scheduler->pending, now);
    if (!heap_is_empty(&scheduler->holds.expiries))
        holds_expire(scheduler);
    if (scheduler->wake_at <= now) {
        scheduler->wake_at = NEVER;
        policy_touch(&scheduler->policies.items->context, NO_ID);
    }
}

Time scheduler_next_alarm(const Scheduler *scheduler) {
    Time next = scheduler->evictions.due.count > 0 ? evictions_next(scheduler) : NEVER;
    next = MIN(next, scheduler->wake_at);
    POLICY_EACH (each, &scheduler->policies, scheduler->policies.alarming) {
        const Time alarm = each->policy->next_alarm(each->state);
        next = MIN(next, alarm);
    }
    return next;
}

/* A job that comes after all those of a clean partition is tried without joining the queue. */
static bool newcomer_take(Scheduler *scheduler, uint32_t id, JobId job, bool dependent) {
    Partition *partition = &scheduler->partitions[id];
    const SortKey key = pending_prepare(&scheduler->pending, job);
    const bool last = scheduler->pending.active[id].count == 0 || key > partition->last_key;
    partition->last_key = last && partition->newcomer == NO_ID ? key : MAX(key, partition->last_key);
    if (!partition->clean || !last || dependent || partition->newcomer != NO_ID || scheduler->pending.rekeyed)
        return false;
    partition->newcomer = job;
    partition_change(scheduler, id);
    return true;
}

void scheduler_submit(Scheduler *scheduler, JobId job, bool dependent) {
    const uint32_t id = job_partition(scheduler, job);
    if (!dependent)
        policies_tell(scheduler, CHANGE_QUEUED, job, NULL);
    if (scheduler->can_be_clean && newcomer_take(scheduler, id, job, dependent))
        return;
    pending_add(&scheduler->pending, job, dependent);
    scheduler_touch(scheduler, id);
}

void scheduler_withdraw(Scheduler *scheduler, JobId job, bool dependent) {
    job_dequeue(scheduler, job, dependent);
    if (!dependent)
        policies_tell(scheduler, CHANGE_WITHDRAWN, job, NULL);
}

void scheduler_prefetch(const Scheduler *scheduler, const Running *running) {
    prefetch(running->placement.items);
    prefetch(cluster_state_host(scheduler->state, running->first_allocation.host));
    if (scheduler->profile.shadows)
        shadows_prefetch(scheduler->profile.shadows, running);
}

void scheduler_stop(Scheduler *scheduler, Running *running) {
    if (running->interruption)
        evictions_forget(scheduler, running);
    running_end(scheduler, running, CHANGE_STOPPED);
}

void scheduler_replan(Scheduler *scheduler, Running *running, Time planned_end) {
    running_vacate(scheduler, running);
    running->planned_end = planned_end;
    running_occupy(scheduler, running, false);
    scheduler_touch(scheduler, running->partition);
}

void scheduler_rebook(Scheduler *scheduler, Running *running, const Placement *placement) {
    running_vacate(scheduler, running);
    running_set_replace(&scheduler->running, running, placement);
    running_occupy(scheduler, running, false);
    running_freed(scheduler, running, &running->placement);
}

void scheduler_set_host(Scheduler *scheduler, HostId host, bool up) {
    cluster_state_set_up(scheduler->state, host, up);
    profile_set_host(&scheduler->profile, host, up);
    bare_states_set_host(scheduler->bare, host, up);
    POLICY_EACH (each, &scheduler->policies, active_all(&scheduler->policies))
        if (each->policy->host_changed)
            each->policy->host_changed(each->state, host, up);
    const uint32_t partition = scheduler->model->host_partition[host];
    scheduler_touch(scheduler, partition);
    if (up && partition != NO_ID)
        host_freed(scheduler, &scheduler->partitions[partition], host);
}

static uint32_t loops_due(const Scheduler *scheduler, uint32_t partition) {
    uint32_t loops = scheduler->policies.loops;
    POLICY_EACH (each, &scheduler->policies, scheduler->policies.timing)
        loops &= each->policy->loops_due(each->state, partition, scheduler->partitions[partition].touched,
                                         scheduler->now);
    return loops;
}

void scheduler_run(Scheduler *scheduler) {
    if (scheduler->evictions.due.count > 0)
        evictions_fire(scheduler);
    const uint32_t count = scheduler->model->partition_count;
    for (uint32_t id = 0; scheduler->changed_count > 0;) {
        if (!bitset_has(scheduler->changed, id)) {
            /* A preemption can change a partition that has had its pass. */
            id = bitset_next(scheduler->changed, count, id) % count;
            continue;
        }
        const uint32_t loops = loops_due(scheduler, id);
        if (loops) {
            passes_run(scheduler, id, loops);
        } else {
            partition_unchange(scheduler, id);
            idle_cause_invalidate(scheduler, id, true);
        }
    }
}

/* ---- What it knows ---- */

void scheduler_init_queue(const Scheduler *scheduler, PendingQueue *queue) {
    pending_init(queue, &scheduler->policies, &scheduler->order, false);
}

void scheduler_warn(const Scheduler *scheduler, Warnings *warnings) {
    if (scheduler->profile.lacked_estimates)
        warnings_add_ranked(
            warnings, WARNING_GRAVE,
            "backfill could not tell when a blocked job would start, because running jobs had no estimate or "
            "limit; give them one (workload.defaults.limit), or set scheduler.estimates=exact");
    const Scenario *scenario = scheduler->model->scenario;
    for (uint32_t queue = 0; queue < scenario->queue_count; queue++)
        if (scenario->queues[queue].reserve > 0 && !g_str_equal(scenario->policy.backfill, "greedy"))
            warnings_add(warnings, "a queue's reserve has no effect unless scheduler.backfill is greedy");
    POLICY_EACH (each, &scheduler->policies, active_all(&scheduler->policies))
        if (each->policy->warn)
            each->policy->warn(each->state, warnings);
}

void scheduler_reserved(const Scheduler *scheduler, HostId host, Amount *cpu, Amount *gpus) {
    *cpu = *gpus = 0;
    POLICY_EACH (each, &scheduler->policies, active_all(&scheduler->policies))
        if (each->policy->reserved)
            each->policy->reserved(each->state, host, cpu, gpus);
}

void *scheduler_policy_state(const Scheduler *scheduler, const Policy *policy) {
    const PolicyContext *context = &scheduler->policies.items->context;
    return context->state_of(context, policy);
}

const ClusterState *scheduler_state(const Scheduler *scheduler) {
    return scheduler->state;
}

const RunningSet *scheduler_running(const Scheduler *scheduler) {
    return &scheduler->running;
}

Placer *scheduler_placer(const Scheduler *scheduler) {
    return scheduler->placer;
}
