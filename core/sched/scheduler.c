#include "core/sched/pass.h"

#include "core/base/prefetch.h"

static bool some_queue_reserves(const Scenario *scenario) {
    for (uint32_t queue = 0; queue < scenario->queue_count; queue++)
        if (scenario->queues[queue].reserve > 0)
            return true;
    return false;
}

Scheduler *scheduler_new(const Model *model, SchedulerHooks hooks) {
    const Scenario *scenario = model->scenario;
    const Backfill backfill = scenario->policy.backfill;
    const bool plans =
        backfill == BACKFILL_CONSERVATIVE || (backfill == BACKFILL_GREEDY && some_queue_reserves(scenario));
    Scheduler *self = g_new(Scheduler, 1);
    *self = (Scheduler){.model = model,
                        .policy = &scenario->policy,
                        .hooks = hooks,
                        .placer = placer_new(model, NULL),
                        .state = cluster_state_new(model, false),

                        .ledger = ledger_new(model),
                        .quotas = quotas_new(model),
                        .no_use = quotas_new(model),
                        .held_buckets = g_new0(IdList, model->quota_count),
                        .partitions = g_new0(Partition, model->partition_count),
                        .changed = bitset_new(model->partition_count),

                        .admissions = g_new0(Admission, model->class_count),
                        .only_bits = bitset_new(scenario->cluster.host_count),
                        .texts = arena_new()};
    self->idle = placer_idle(self->placer);
    roster_init(&self->roster, model, plans);
    line_init(&self->line, model, self->placer, self->ledger);
    walk_init(&self->walk, &self->line);
    calendar_init(&self->calendar, scenario);
    if (backfill == BACKFILL_EASY)
        self->promises = promises_new(self->placer, &self->roster, &self->calendar);
    if (plans)
        self->plan = plan_new(self->placer, &self->roster, &self->calendar, self->state, self->idle);
    reserves_init(&self->reserves, self->state, self->plan);
    for (uint32_t quota = 0; quota < model->quota_count; quota++)
        self->has_local_quotas |= quota_is_local(&model->quotas[quota]);
    self->holds_jobs = model->quota_count > 0 || scenario->reservation_count > 0;
    for (uint32_t queue = 0; queue < scenario->queue_count; queue++)
        self->holds_jobs |= scenario->queues[queue].window != NULL;
    self->can_settle = !self->ledger && !self->plan && !self->roster.keeps_order && !self->holds_jobs &&
                       !calendar_bars_hosts(&self->calendar);
    for (uint32_t id = 0; id < model->shape_count; id++)
        self->can_settle &= !placer_traits(self->placer, model->shapes[id])->fickle &&
                            !placer_traits(self->placer, model->shapes[id])->claims_shared;

    for (uint32_t id = 0; id < model->partition_count; id++)
        self->partitions[id].newcomer = self->partitions[id].blocked = NO_ID;
    return self;
}

void scheduler_free(Scheduler *self) {
    reserves_clear(&self->reserves);
    plan_free(self->plan);
    promises_free(self->promises);
    calendar_clear(&self->calendar);
    walk_clear(&self->walk);
    line_clear(&self->line);
    roster_clear(&self->roster);
    for (uint32_t quota = 0; quota < self->model->quota_count; quota++)
        g_free(self->held_buckets[quota].items);
    arena_free(self->texts);
    quotas_free(self->quotas);
    quotas_free(self->no_use);
    ledger_free(self->ledger);
    cluster_state_free(self->state);

    placer_free(self->placer);
    void *const blocks[] = {self->held_buckets,
                            self->partitions,
                            self->changed,
                            self->unexplained.items,
                            self->admissions,
                            self->placement.items,
                            self->booking.items,
                            self->only.items,
                            self->only_bits,
                            self->unplanned.items,
                            self->doubts.items,
                            self->victims.items,
                            self};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++)
        g_free(blocks[i]);
}

void scheduler_make_lean(Scheduler *self) {
    cluster_state_make_lean(self->state);
}

static void partition_change(Scheduler *self, uint32_t partition) {
    self->changed_count += !bitset_has(self->changed, partition);
    bitset_add(self->changed, partition);
}

static void partition_unexplain(Scheduler *self, uint32_t partition) {
    if (!self->partitions[partition].unexplained)
        *vec_add(&self->unexplained) = partition;
    self->partitions[partition].unexplained = true;
}

void scheduler_touch(Scheduler *self, uint32_t partition) {
    if (partition == NO_ID)
        return;
    partition_change(self, partition);
    self->partitions[partition].settled = false;
}

void scheduler_advance(Scheduler *self, Time now) {
    self->now = now;
    line_advance(&self->line, now);
    for (uint32_t i = self->reserves.active.count; i-- > 0;) {
        const uint32_t queue = self->reserves.active.items[i];
        if (self->reserves.gatherings[queue].until <= now) {
            reserves_end(&self->reserves, queue, now);
            scheduler_touch(self, self->model->queue_partition[queue]);
        }
    }
}

Time scheduler_next_alarm(const Scheduler *self) {
    Time next = NEVER;
    VEC_EACH (queue, &self->reserves.active)
        next = MIN(next, self->reserves.gatherings[*queue].until);
    return next;
}

void scheduler_file_newcomer(Scheduler *self, Partition *partition) {
    if (partition->newcomer != NO_ID)
        line_add(&self->line, partition->newcomer, false);
    partition->newcomer = NO_ID;
}

void scheduler_submit(Scheduler *self, JobId job, bool dependent) {
    const uint32_t id = self->model->queue_partition[model_class(self->model, job)->queue];
    Partition *partition = &self->partitions[id];
    const Turn turn = line_turn(&self->line, job);
    const bool last = self->line.active[id].count == 0 || turn > partition->last_turn;
    partition->last_turn = last && partition->newcomer == NO_ID ? turn : MAX(turn, partition->last_turn);
    if (partition->settled && last && !dependent && partition->newcomer == NO_ID) {
        line_expect(&self->line, job);
        partition->newcomer = job;
        partition_change(self, id);
    } else {
        line_add(&self->line, job, dependent);
        scheduler_touch(self, id);
    }
}

void scheduler_withdraw(Scheduler *self, JobId job, bool dependent) {
    const uint32_t queue = model_class(self->model, job)->queue;
    Partition *partition = &self->partitions[self->model->queue_partition[queue]];
    if (partition->newcomer == job)
        partition->newcomer = NO_ID;
    else
        line_remove(&self->line, job, dependent);
    partition->settled = partition->cause_stands = false;
    if (self->reserves.gatherings[queue].job == job)
        reserves_end(&self->reserves, queue, NEVER);
    partition_unexplain(self, self->model->queue_partition[queue]);
}

/* ---- Jobs that start and stop ---- */

static inline void books_change(Scheduler *self, const Running *running, int32_t sign) {
    if (running->takes_turns || self->plan)
        roster_list(&self->roster, running, sign > 0);
    if (running->class->quota_count > 0)
        quotas_record(self->quotas, running->class, &running->placement, sign);
    if (self->plan)
        plan_notice(self->plan, running, sign > 0);
    self->unestimated += running->planned_end == NEVER ? sign : 0;
}

void scheduler_occupy(Scheduler *self, const Running *running, bool guarded) {
    cluster_state_apply(self->state, &running->demand, running->placement.items, running->placement.count);
    books_change(self, running, 1);
    if (self->promises)
        promises_add(self->promises, running, guarded);
}

void scheduler_vacate(Scheduler *self, const Running *running) {
    cluster_state_release(self->state, &running->demand, running->placement.items, running->placement.count);
    books_change(self, running, -1);
    if (self->promises)
        promises_remove(self->promises, running);
}

void scheduler_start(Scheduler *self, const Demand *demand, bool guarded) {
    scheduler_withdraw(self, demand->job, false);
    Running *running = roster_add(&self->roster, demand, &self->placement, self->now);
    scheduler_occupy(self, running, guarded);
    if (running->class->account != NO_ID)
        ledger_record(self->ledger, running, self->now, 1);
    if (placer_traits(self->placer, demand->shape)->claims_shared)
        for (uint32_t partition = 0; partition < self->model->partition_count; partition++)
            partition_unexplain(self, partition);
    self->hooks.started(self->hooks.context, running);
}

static void host_freed(Scheduler *self, HostId host) {
    Partition *partition = &self->partitions[self->model->host_partition[host]];
    partition->freed_hosts[partition->freed++ % FREED_HOSTS_KEPT] = host;
}

static void held_buckets_release(Scheduler *self, const JobClass *class) {
    for (uint32_t i = 0; i < class->quota_count; i++) {
        IdList *held = &self->held_buckets[class->quotas[i]];
        VEC_EACH (bucket, held)
            line_hold(&self->line, &self->line.buckets[*bucket], false);
        held->count = 0;
    }
}

void scheduler_expect(const Scheduler *self, const Running *running) {
    for (uint32_t i = 0; i < running->placement.count; i++)
prefetch_span(&running->placement.items[i], offsetof(Part, slices));
    prefetch(cluster_state_host(self->state, running->first_host));
    if (self->promises)
        promises_expect(self->promises, running);
}

void scheduler_stop(Scheduler *self, Running *running) {
    const JobClass *class = running->class;
    scheduler_vacate(self, running);
    roster_remove(&self->roster, running);
    if (class->account != NO_ID) {
        ledger_record(self->ledger, running, self->now, -1);
        line_rerank(&self->line, class->account);
    }
    held_buckets_release(self, class);
    VEC_EACH (part, &running->placement)
        host_freed(self, part->host);
    scheduler_touch(self, running->partition);
    const bool frees_shared = placer_traits(self->placer, class->shape)->claims_shared;
    for (uint32_t id = 0; (frees_shared || class->quota_count > 0) && id < self->model->partition_count;
         id++) {
        scheduler_touch(self, id);
        self->partitions[id].freed +=
            frees_shared ? FREED_HOSTS_KEPT + 1 : 0; /* any host may have room now */
    }
}

void scheduler_replan(Scheduler *self, Running *running, Time planned_end) {
    scheduler_vacate(self, running);
    running->planned_end = planned_end;
    scheduler_occupy(self, running, false);
    scheduler_touch(self, running->partition);
}

void scheduler_set_host(Scheduler *self, HostId host, bool up) {
    cluster_state_set_up(self->state, host, up);
    if (self->promises)
        promises_set_host(self->promises, host, up);
    if (self->model->host_partition[host] == NO_ID)
        return;
    scheduler_touch(self, self->model->host_partition[host]);
    if (up)
        host_freed(self, host);
    for (uint32_t i = self->reserves.active.count; !up && i-- > 0;) {
        const uint32_t queue = self->reserves.active.items[i];
        bool there = false;
        VEC_EACH (part, &self->reserves.gatherings[queue].placement)
            there |= part->host == host;
        if (there)
            reserves_end(&self->reserves, queue, NEVER);
    }
}

void scheduler_run(Scheduler *self) {
    const uint32_t count = self->model->partition_count;
    for (uint32_t from = 0; self->changed_count > 0;) {
        const uint32_t partition = bitset_next(self->changed, count, from);
        /* A preemption can change a partition that has had its pass. */
        from = partition < count ? partition + 1 : 0;
        while (partition < count && bitset_has(self->changed, partition)) {
            bitset_remove(self->changed, partition);
            self->changed_count--;
            pass_run(self, partition);
            partition_unexplain(self, partition);
        }
    }
}

/* ---- What it knows ---- */

bool scheduler_holds(const Scheduler *self, const Demand *demand, const Quotas *more) {
    const JobClass *class = model_class(self->model, demand->job);
    return !calendar_is_open(&self->calendar, class, self->now) ||
           quotas_blocker(self->quotas, more, class, demand) != NO_ID;
}

bool scheduler_lacked_estimates(const Scheduler *self) {
    return self->lacked_estimates;
}

void scheduler_gathered(const Scheduler *self, HostId host, Amount *cpu, Amount *gpus) {
    reserves_on_host(&self->reserves, host, cpu, gpus);
}

const ClusterState *scheduler_state(const Scheduler *self) {
    return self->state;
}

const Roster *scheduler_roster(const Scheduler *self) {
    return &self->roster;
}

Placer *scheduler_placer(const Scheduler *self) {
    return self->placer;
}
