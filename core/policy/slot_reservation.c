/* LSF's slot reservation: under greedy backfill, the first blocked job of a queue with `reserve` keeps what
 * comes free on the hosts where it will first fit. */
#include "core/policy/policy.h"

/* Each queue has one. */
typedef struct {
    JobId job; /* NO_ID if the queue is reserving nothing */
    Demand demand;
    Placement placement;
    uint64_t *hosts;    /* a bitset of those of the placement, once the queue has reserved */
    bool reaches_out;   /* it may keep a shared resource */
    uint64_t seniority; /* less for one that began earlier */
    Time until;         /* when it lapses, or last lapsed */
    RoomTime room;      /* when its hosts will have room, as known when this pass began */
    uint64_t pass;      /* the last in which the queue had a blocked job */
} SlotReservation;

typedef struct {
    const PolicyContext *context;
    const Model *model;
    SlotReservation *by_queue;
    IdList active; /* the queues that are reserving, by seniority */
    uint64_t begun, pass;
} Reservations;

static bool reserve_applies(const Scenario *scenario) {
    for (uint32_t queue = 0; queue < scenario->queue_count; queue++)
        if (scenario->queues[queue].reserve > 0)
            return g_str_equal(scenario->policy.backfill, "greedy");
    return false;
}

static void *reserve_create(const PolicyContext *context) {
    const uint32_t queue_count = context->model->scenario->queue_count;
    Reservations *self = g_new(Reservations, 1);
    *self = (Reservations){context, context->model, .by_queue = g_new(SlotReservation, queue_count)};
    for (uint32_t queue = 0; queue < queue_count; queue++)
        self->by_queue[queue] = (SlotReservation){.job = NO_ID, .until = NEVER};
    return self;
}

static void reserve_destroy(void *state) {
    Reservations *self = state;
    for (uint32_t queue = 0; queue < self->model->scenario->queue_count; queue++) {
        g_free(self->by_queue[queue].placement.items);
        g_free(self->by_queue[queue].hosts);
    }
    g_free(self->by_queue);
    g_free(self->active.items);
    g_free(self);
}

/* ---- How one begins and ends ---- */

static void reserve_begin_pass(void *state, G_GNUC_UNUSED uint32_t partition, G_GNUC_UNUSED uint32_t loop,
                               G_GNUC_UNUSED Time now) {
    Reservations *self = state;
    self->pass++;
    VEC_EACH (queue, &self->active) {
        SlotReservation *held = &self->by_queue[*queue];
        profile_room_time(self->context->profile, &held->demand, &held->placement, &held->room);
    }
}

static bool reserve_minds(const void *state, uint32_t queue) {
    const Reservations *self = state;
    return self->model->scenario->queues[queue].reserve > 0 && self->by_queue[queue].pass != self->pass;
}

static bool gathers_only_slots(const Scenario *scenario, uint32_t queue) {
    const ResourceSet *gathers = &scenario->queues[queue].gathers;
    bool more = gathers->gpus;
    for (uint32_t resource = 0; resource < scenario->cluster.resource_count; resource++)
        more |= resource != RESOURCE_CPU && gathers->has[resource];
    return !more;
}

static Next reserve_blocked(void *state, JobId job, Time now) {
    Reservations *self = state;
    const uint32_t queue = model_class(self->model, job)->queue;
    SlotReservation *held = &self->by_queue[queue];
    /* A job of one slot has nothing to gather, if only slots are gathered. */
    if (model_class(self->model, job)->shape->least_cpu <= MILLI &&
        gathers_only_slots(self->model->scenario, queue))
        return NEXT_CONTINUE;
    held->pass = self->pass;
    if (held->job != NO_ID || held->until == now)
        return NEXT_CONTINUE;
    held->demand = demand_of(self->model, job);
    Time start = NEVER;
    if (!profile_earliest(self->context->profile, &held->demand, &start, &held->placement))
        return NEXT_CONTINUE;
    held->job = job;
    held->hosts = held->hosts ? held->hosts : bitset_new(self->model->scenario->cluster.host_count);
    VEC_EACH (alloc, &held->placement)
        bitset_add(held->hosts, alloc->host);
    held->reaches_out = placer_traits(self->context->placer, held->demand.shape)->claims_shared;
    held->seniority = self->begun++;
    held->until = now + self->model->scenario->queues[queue].reserve;
    held->room = (RoomTime){0};
    profile_room_time(self->context->profile, &held->demand, &held->placement, &held->room);
    *vec_add(&self->active) = queue;
    return NEXT_CONTINUE;
}

/* `lapsed` is now if its time is up, and otherwise NEVER. */
static void reservation_end(Reservations *self, uint32_t queue, Time lapsed) {
    self->context->release(self->context, self->by_queue[queue].job);
    VEC_EACH (alloc, &self->by_queue[queue].placement)
        bitset_remove(self->by_queue[queue].hosts, alloc->host);
    self->by_queue[queue].job = NO_ID;
    self->by_queue[queue].until = lapsed;
    uint32_t kept = 0;
    VEC_EACH (other, &self->active)
        if (*other != queue)
            self->active.items[kept++] = *other;
    self->active.count = kept;
}

static void reserve_advance(void *state, Time now) {
    Reservations *self = state;
    for (uint32_t i = self->active.count; i-- > 0;) {
        const uint32_t queue = self->active.items[i];
        if (self->by_queue[queue].until <= now) {
            reservation_end(self, queue, now);
            self->context->touch(self->context, self->model->queue_partition[queue]);
        }
    }
}

static Time reserve_next_alarm(const void *state) {
    const Reservations *self = state;
    Time next = NEVER;
    VEC_EACH (queue, &self->active)
        next = MIN(next, self->by_queue[*queue].until);
    return next;
}

static void reserve_job_changed(void *state, const JobChange *change, G_GNUC_UNUSED Time now) {
    Reservations *self = state;
    const uint32_t queue = model_class(self->model, change->job)->queue;
    if (self->by_queue[queue].job == change->job)
        reservation_end(self, queue, NEVER);
}

static void reserve_host_changed(void *state, HostId host, bool up) {
    Reservations *self = state;
    for (uint32_t i = self->active.count; !up && i-- > 0;)
        if (bitset_has(self->by_queue[self->active.items[i]].hosts, host))
            reservation_end(self, self->active.items[i], NEVER);
}

/* ---- What it keeps ---- */

/* How much of a resource some allocations hold on a host, or in all if the cluster shares it. */
static Amount allocations_hold(const Cluster *cluster, const Placement *allocs, HostId host,
                               uint32_t resource) {
    Amount sum = 0;
    VEC_EACH (alloc, allocs)
        if (alloc->host == host || cluster->resources[resource].shared)
            sum += allocation_holds(alloc, resource);
    return sum;
}

static const ResourceSet *gathered_by(const Reservations *self, const SlotReservation *held) {
    return &self->model->scenario->queues[held - self->by_queue].gathers;
}

static Amount gpus_needed(const Reservations *self, const SlotReservation *held, HostId host) {
    Amount sum = 0;
    VEC_EACH (alloc, &held->placement)
        sum += alloc->host == host ? alloc->gpu_amount : 0;
    return self->model->scenario->policy.never_gather_gpus || !gathered_by(self, held)->gpus ? 0 : sum;
}

static Amount resource_needed(const Reservations *self, const SlotReservation *held, HostId host,
                              uint32_t resource) {
    const Scenario *scenario = self->model->scenario;
    return scenario->policy.never_gather[resource] || !gathered_by(self, held)->has[resource]
               ? 0
               : allocations_hold(&scenario->cluster, &held->placement, host, resource);
}

static bool takes_reserved(const Reservations *self, const SlotReservation *held, const Demand *demand,
                           const Placement *so_far, const Allocation *alloc) {
    const Cluster *cluster = &self->model->scenario->cluster;
    const HostState *host = cluster_state_host(self->context->state, alloc->host);
    const Chunk *chunk = alloc->chunk;
    if ((held->demand.shape->exclusive || demand->shape->exclusive) &&
        allocations_hold(cluster, &held->placement, alloc->host, RESOURCE_CPU) > 0)
        return true;
    const Amount idle_taken = use_is_time_sliced(chunk->gpu.use)
                                  ? mask_count(alloc->gpus & host->idle_gpus) * GPU_WHOLE
                                  : alloc->gpu_amount;
    if (idle_taken > 0 && host->gpu_idle - idle_taken < gpus_needed(self, held, alloc->host))
        return true;
    for (const Claim *claim = chunk->claims; claim < chunk->claims + chunk->claim_count; claim++) {
        const Amount taken = allocation_claim(alloc, claim),
                     needed = resource_needed(self, held, alloc->host, claim->resource);
        Amount free = host->free[claim->resource];
        if (cluster->resources[claim->resource].shared) {
            /* A compound's earlier terms are in the state already. */
            free = self->context->state->shared_free[claim->resource];
            VEC_EACH (earlier, so_far)
                free -= earlier->chunk == chunk ? allocation_claim(earlier, claim) : 0;
        }
        if (taken > 0 && needed > 0 && free - taken < needed)
            return true;
    }
    return false;
}

/* The least estimate with which a job of a queue may not borrow. */
static Time borrows_below(const Reservations *self, const SlotReservation *held, uint32_t queue, Time now) {
    return self->model->scenario->queues[queue].backfill && held->room.time != NEVER
               ? MAX(held->room.time - now + 1, 0)
               : 0;
}

static bool reserve_filters_now(const void *state) {
    return ((const Reservations *)state)->active.count > 0;
}

static Verdict reserve_filter(void *state, const Demand *demand, const Placement *so_far,
                              const Allocation *alloc, Time now) {
    const Reservations *self = state;
    const uint32_t own_queue = model_class(self->model, demand->job)->queue;
    const SlotReservation *own = &self->by_queue[own_queue];
    VEC_EACH (queue, &self->active) {
        const SlotReservation *held = &self->by_queue[*queue];
        /* A queue's reserving job may take what is refused to others of its shape. */
        const bool spares_one =
            own->job != NO_ID && own->demand.shape == demand->shape && own->seniority <= held->seniority;
        if ((!held->reaches_out && !bitset_has(held->hosts, alloc->host)) ||
            (spares_one && own->job == demand->job))
            continue;
        const Time estimate = borrows_below(self, held, own_queue, now);
        if (self->model->jobs[demand->job].estimate >= estimate &&
            takes_reserved(self, held, demand, so_far, alloc))
            return (Verdict){REASON_SLOT_RESERVATION,
                             held->job,
                             held->until,
                             estimate > 0 ? SCOPE_LONGER : SCOPE_LARGER,
                             .any_likeness = true,
                             .estimate = estimate,
                             .spared = spares_one ? &own->demand : NULL};
    }
    return ADMITTED;
}

static void reserve_on_host(const void *state, HostId id, Amount *cpu, Amount *gpus) {
    const Reservations *self = state;
    const HostState *host = cluster_state_host(self->context->state, id);
    VEC_EACH (queue, &self->active) {
        const Amount slots = resource_needed(self, &self->by_queue[*queue], id, RESOURCE_CPU);
        const Amount devices = gpus_needed(self, &self->by_queue[*queue], id);
        *cpu = MAX(*cpu, MIN(slots, host->free[RESOURCE_CPU]));
        *gpus = MAX(*gpus, MIN(devices, host->gpu_idle));
    }
}

const Policy policy_slot_reservation = {
    .word = "slot-reservation",
    .rank = 30,
    .needs = NEEDS_TIMELINES,
    .applies = reserve_applies,
    .create = reserve_create,
    .destroy = reserve_destroy,
    .advance = reserve_advance,
    .next_alarm = reserve_next_alarm,
    .job_changed = reserve_job_changed,
    .host_changed = reserve_host_changed,
    .likeness = policy_all_alike,
    .filter = reserve_filter,
    .filters_now = reserve_filters_now,
    .reserved = reserve_on_host,
    .filter_judges_gpus = true,
    .stays_in_partition = true,
    .pass_begin = reserve_begin_pass,
    .minds = reserve_minds,
    .blocked = reserve_blocked,
};
