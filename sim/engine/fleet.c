/* Elastic pools. A shadow of the cluster has the booting instances up, and blocked jobs are placed on it in
 * thought. One that lands wholly on booting instances keeps that berth, so a pass looks only at the jobs that
 * have none. */
#include "sim/engine/machine.h"

#include "core/sched/walk.h"

typedef struct {
    Demand demand;
    Placement placement;
} Berth;

typedef enum {
    WANT_NONE,
    WANT_NEW,    /* it has joined the scheduler's line at this instant */
    WANT_LATER,  /* it has not waited long enough for any pool */
    WANT_BERTH,  /* it is in the fleet's line */
    WANT_BOOKED, /* it has a berth */
} Want;

typedef struct {
    Time since;
    Want want;
    uint32_t berth;
} Wish;

typedef struct {
    uint32_t timer;    /* for its boot or its release; or NO_ID */
    HostStatus status; /* as the fleet last saw it */
    Time wanted_at;    /* when a waiting job was last placed on it in thought */
} Instance;

struct Fleet {
    Engine *engine;
    const Model *model;
    const Cluster *cluster;
    Placer *placer;
    ClusterState *shadow;
    Amount *shared_seen;   /* what the real cluster had free when the shadow was last brought up to date */
    uint64_t *stale;       /* a bitset of the hosts that have changed since */
    uint64_t *available;   /* a bitset of the instances that can be requested, stockouts aside */
    uint32_t *supply;      /* by pool: how many those are */
    int32_t *stockouts;    /* by pool */
    bool *shape_is_served; /* by shape: it may use some elastic instance */
    Time most_patience;
    Wish *wishes;        /* by job */
    Instance *instances; /* by host */
    uint32_t out;
    IdList newcomers, maybe_idle, expiring, raised;
    Line line;
    Walk walk;
    Quotas *quotas;    /* what the berths count */
    VEC(Berth) berths; /* those that jobs keep, then those that last only for one pass; then spare memory */
    uint32_t kept, used;
};

static HostId first_instance(const Pool *pool) {
    return pool->first + pool->count - pool->elastic.max;
}

Fleet *fleet_new(Engine *engine) {
    const Model *model = engine->model;
    const Cluster *cluster = &engine->scenario->cluster;
    g_autofree uint64_t *elastic = bitset_new(cluster->host_count);
    for (HostId host = 0; host < cluster->host_count; host++)
        if (cluster->hosts[host].elastic)
            bitset_add(elastic, host);
    if (bitset_next(elastic, cluster->host_count, 0) == cluster->host_count)
        return NULL;
    Fleet *fleet = g_new(Fleet, 1);
    *fleet = (Fleet){engine,
                     model,
                     cluster,
                     scheduler_placer(engine->scheduler),
                     cluster_state_new(model, false),
                     .stale = bitset_new(cluster->host_count),
                     .available = g_steal_pointer(&elastic),
                     .supply = g_new0(uint32_t, cluster->pool_count),
                     .stockouts = g_new0(int32_t, cluster->pool_count),
                     .shape_is_served = g_new0(bool, model->shape_count),
                     .wishes = big_array_new(model->job_count, sizeof(Wish)),
                     .instances = g_new0(Instance, cluster->host_count),
                     .quotas = quotas_new(model)};
    fleet->shared_seen = g_memdup2(fleet->shadow->shared_free, cluster->resource_count * sizeof(Amount));
    for (HostId host = 0; host < cluster->host_count; host++)
        fleet->instances[host] = (Instance){NO_ID, HOST_ABSENT, NEVER};
    for (uint32_t pool = 0; pool < cluster->pool_count; pool++)
        if ((fleet->supply[pool] = cluster->pools[pool].elastic.max) > 0)
            fleet->most_patience = MAX(fleet->most_patience, cluster->pools[pool].elastic.after);
    for (uint32_t id = 0; id < model->shape_count; id++)
        for (uint32_t word = 0; word < bitset_words(cluster->host_count); word++)
            fleet->shape_is_served[id] |=
                (model->shapes[id]->hosts->bits[word] & fleet->available[word]) != 0;
    line_init(&fleet->line, model, fleet->placer, NULL);
    walk_init(&fleet->walk, &fleet->line);
    return fleet;
}

void fleet_free(Fleet *fleet) {
    if (!fleet)
        return;
    VEC_EACH (berth, &fleet->berths)
        g_free(berth->placement.items);
    walk_clear(&fleet->walk);
    line_clear(&fleet->line);
    quotas_free(fleet->quotas);
    cluster_state_free(fleet->shadow);
    void *const blocks[] = {fleet->shared_seen,     fleet->stale,
                            fleet->available,       fleet->supply,
                            fleet->stockouts,       fleet->shape_is_served,
                            fleet->wishes,          fleet->instances,
                            fleet->newcomers.items, fleet->maybe_idle.items,
                            fleet->expiring.items,  fleet->raised.items,
                            fleet->berths.items,    fleet};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++)
        g_free(blocks[i]);
}

/* ---- Berths ---- */

static void berth_change(Fleet *fleet, const Berth *berth, int32_t sign) {
    (sign > 0 ? cluster_state_apply : cluster_state_release)(fleet->shadow, &berth->demand,
                                                             berth->placement.items, berth->placement.count);
    quotas_record(fleet->quotas, model_class(fleet->model, berth->demand.job), &berth->placement, sign);
}

static void berths_swap(Fleet *fleet, uint32_t a, uint32_t b) {
    const Berth first = fleet->berths.items[a];
    fleet->berths.items[a] = fleet->berths.items[b];
    fleet->berths.items[b] = first;
}

static void berth_give_up(Fleet *fleet, uint32_t berth) {
    berth_change(fleet, &fleet->berths.items[berth], -1);
    berths_swap(fleet, berth, fleet->used = --fleet->kept);
    fleet->wishes[fleet->berths.items[berth].demand.job].berth = berth;
}

static void wish_line_up(Fleet *fleet, JobId job) {
    fleet->wishes[job].want = WANT_BERTH;
    line_add(&fleet->line, job, false);
}

/* An instance is no longer booting, so the jobs with berths on it must look again. */
static void berths_clear_host(Fleet *fleet, HostId host) {
    for (uint32_t berth = fleet->kept; berth-- > 0;) {
        bool there = false;
        VEC_EACH (part, &fleet->berths.items[berth].placement)
            there |= part->host == host;
        if (there) {
            wish_line_up(fleet, fleet->berths.items[berth].demand.job);
            berth_give_up(fleet, berth);
        }
    }
}

/* ---- What the engine reports ---- */

void fleet_job_waits(Fleet *fleet, JobId job) {
    if (!fleet->shape_is_served[model_class(fleet->model, job)->shape->id])
        return;
    fleet->wishes[job] = (Wish){fleet->engine->now, WANT_NEW, NO_ID};
    *vec_add(&fleet->newcomers) = job;
}

void fleet_job_leaves(Fleet *fleet, JobId job) {
    Wish *wish = &fleet->wishes[job];
    if (wish->want == WANT_BERTH)
        line_remove(&fleet->line, job, false);
    else if (wish->want == WANT_BOOKED)
        berth_give_up(fleet, wish->berth);
    wish->want = WANT_NONE;
}

static void instance_disarm(Fleet *fleet, Instance *instance) {
    if (instance->timer != NO_ID)
        timer_cancel(fleet->engine, instance->timer);
    instance->timer = NO_ID;
}

void fleet_host_changed(Fleet *fleet, HostId host) {
    const HostLife *life = &fleet->engine->hosts[host];
    if (life->status != HOST_BOOTING)
        bitset_add(fleet->stale, host);
    if (!fleet->cluster->hosts[host].elastic)
        return;
    Instance *instance = &fleet->instances[host];
    const bool available = life->status == HOST_ABSENT && life->outages == 0;
    fleet->supply[fleet->cluster->hosts[host].pool] += available - bitset_has(fleet->available, host);
    (available ? bitset_add : bitset_remove)(fleet->available, host);
    const HostStatus before = instance->status;
    instance->status = life->status;
    fleet->out += (life->status != HOST_ABSENT) - (before != HOST_ABSENT);
    if (life->status == HOST_BOOTING)
        return;
    if (before == HOST_BOOTING)
        berths_clear_host(fleet, host);
    instance_disarm(fleet, instance);
    if (life->status == HOST_UP)
        *vec_add(&fleet->maybe_idle) = host;
}

void fleet_stockout(Fleet *fleet, uint32_t pool, int32_t sign) {
    fleet->stockouts[pool] += sign;
}

void fleet_fire(Fleet *fleet, Timer timer) {
    Engine *engine = fleet->engine;
    if (timer.kind == TIMER_PATIENCE) {
        if (fleet->wishes[timer.subject].want == WANT_LATER)
            wish_line_up(fleet, timer.subject);
        return;
    }
    Instance *instance = &fleet->instances[timer.subject];
    instance->timer = NO_ID;
    const uint32_t partition = fleet->model->host_partition[timer.subject];
    if (timer.kind == TIMER_IDLE && fleet->line.active[partition].count > 0)
        *vec_add(&fleet->expiring) = timer.subject;
    else
        host_set_status(engine, timer.subject, timer.kind == TIMER_BOOTED ? HOST_UP : HOST_ABSENT);
}

bool fleet_is_out(const Fleet *fleet) {
    return fleet->out > 0;
}

/* ---- Requests ---- */

static void shadow_update(Fleet *fleet) {
    const ClusterState *real = scheduler_state(fleet->engine->scheduler);
    BITSET_EACH (host, fleet->stale, fleet->cluster->host_count) {
        bitset_remove(fleet->stale, host);
        cluster_state_load(fleet->shadow, cluster_state_host(real, host));
        cluster_state_set_up(fleet->shadow, host, cluster_state_is_up(real, host));
    }
    for (uint32_t resource = 0; resource < fleet->cluster->resource_count; resource++) {
        fleet->shadow->shared_free[resource] += real->shared_free[resource] - fleet->shared_seen[resource];
        fleet->shared_seen[resource] = real->shared_free[resource];
    }
}

static bool pool_can_supply(const Fleet *fleet, uint32_t pool) {
    return fleet->supply[pool] > 0 && fleet->stockouts[pool] == 0;
}

static void raised_lower(Fleet *fleet) {
    VEC_EACH (host, &fleet->raised)
        cluster_state_set_up(fleet->shadow, *host, fleet->engine->hosts[*host].status == HOST_BOOTING);
    fleet->raised.count = 0;
}

/* Brings a pool's instances up in the shadow, one by one, until the job fits. */
static bool pool_raise(Fleet *fleet, uint32_t id, const Demand *demand) {
    const Pool *pool = &fleet->cluster->pools[id];
    if (!pool_can_supply(fleet, id) ||
        fleet->engine->now < fleet->wishes[demand->job].since + pool->elastic.after)
        return false;
    const HostId end = pool->first + pool->count;
    for (HostId host = first_instance(pool); (host = bitset_next(fleet->available, end, host)) < end;
         host++) {
        if (!place_host_suits(fleet->placer, fleet->shadow, cluster_state_host(fleet->shadow, host), demand))
            continue;
        cluster_state_set_up(fleet->shadow, *vec_add(&fleet->raised) = host, true);
        if (place_fits(fleet->placer, fleet->shadow, demand, NULL))
            return true;
    }
    return false;
}

/* From one pool if any can, and otherwise from several. */
static bool pools_raise(Fleet *fleet, const Demand *demand) {
    uint32_t useful = 0;
    for (uint32_t pool = 0; pool < fleet->cluster->pool_count; pool++) {
        if (pool_raise(fleet, pool, demand))
            return true;
        useful += fleet->raised.count > 0;
        raised_lower(fleet);
    }
    for (uint32_t pool = 0; useful > 1 && pool < fleet->cluster->pool_count; pool++)
        if (pool_raise(fleet, pool, demand))
            return true;
    raised_lower(fleet);
    return false;
}

static void instance_request(Fleet *fleet, HostId host) {
    Engine *engine = fleet->engine;
    const Time ready = engine->now + fleet->cluster->pools[fleet->cluster->hosts[host].pool].elastic.boot;
    host_set_status(engine, host, HOST_BOOTING);

    fleet->instances[host].timer = timer_set(engine, ready, TIMER_BOOTED, host);
}

/* Requests the new instances that a berth is on. Returns whether all its hosts are booting. */
static bool berth_supply(Fleet *fleet, const Berth *berth) {
    bool all_booting = true;

    VEC_EACH (part, &berth->placement) {
        if (fleet->engine->hosts[part->host].status == HOST_ABSENT)
            instance_request(fleet, part->host);
        all_booting &= fleet->instances[part->host].status == HOST_BOOTING;
        fleet->instances[part->host].wanted_at = fleet->engine->now;
    }
    raised_lower(fleet);
    return all_booting;
}

static void job_accommodate(Fleet *fleet, JobId job) {
    const Demand demand = demand_of(fleet->model, job);
    if (scheduler_holds(fleet->engine->scheduler, &demand, fleet->quotas)) {
        walk_limit(&fleet->walk, (Corner){demand.mem, 0});
        return;
    }
    if (!place_fits(fleet->placer, fleet->shadow, &demand, NULL) && !pools_raise(fleet, &demand)) {
        if (fleet->engine->now >= fleet->wishes[job].since + fleet->most_patience)
            line_bucket(&fleet->line, job)->lane->skip.full.mem = demand.mem;
        return;
    }
    if (fleet->used == fleet->berths.count)
        *vec_add(&fleet->berths) = (Berth){0};
    Berth *berth = &fleet->berths.items[fleet->used++];
    berth->demand = demand;
    place(fleet->placer, fleet->shadow, &demand, NULL, &berth->placement);
    berth_change(fleet, berth, 1);
    if (berth_supply(fleet, berth)) {
        line_remove(&fleet->line, job, false);
        fleet->wishes[job].want = WANT_BOOKED;
        berths_swap(fleet, fleet->wishes[job].berth = fleet->kept++, fleet->used - 1);
    }
}

static bool any_pool_can_supply(const Fleet *fleet) {
    for (uint32_t pool = 0; pool < fleet->cluster->pool_count; pool++)
        if (pool_can_supply(fleet, pool))
            return true;
    return false;
}

static void newcomers_admit(Fleet *fleet) {
    VEC_EACH (job, &fleet->newcomers) {
        if (fleet->wishes[*job].want != WANT_NEW)
            continue;
        fleet->wishes[*job].want = WANT_LATER;
        for (const Pool *pool = fleet->cluster->pools;
             pool < fleet->cluster->pools + fleet->cluster->pool_count; pool++)
            if (pool->elastic.max > 0 && pool->elastic.after > 0)
                timer_set(fleet->engine, fleet->engine->now + pool->elastic.after, TIMER_PATIENCE, *job);
            else if (pool->elastic.max > 0 && fleet->wishes[*job].want == WANT_LATER)
                wish_line_up(fleet, *job);
    }
    fleet->newcomers.count = 0;
}

static void idle_timers_set(Fleet *fleet) {
    Engine *engine = fleet->engine;
    VEC_EACH (host, &fleet->maybe_idle) {
        Instance *instance = &fleet->instances[*host];
        const Time idle = fleet->cluster->pools[fleet->cluster->hosts[*host].pool].elastic.idle;
        if (instance->timer == NO_ID && instance->status == HOST_UP &&
            engine_host_load(engine, *host).jobs == 0)
            instance->timer = timer_set(engine, engine->now + idle, TIMER_IDLE, *host);
    }
    fleet->maybe_idle.count = 0;
}

/* Releases the instances whose idle time is up, but for those that a waiting job would only request again. */
static bool expiring_release(Fleet *fleet) {
    Engine *engine = fleet->engine;
    bool any = false;
    VEC_EACH (host, &fleet->expiring) {
        Instance *instance = &fleet->instances[*host];
        if (instance->timer != NO_ID || instance->status != HOST_UP ||
            engine_host_load(engine, *host).jobs > 0)
            continue;
        if (instance->wanted_at == engine->now) {
            instance->timer = timer_set(engine, engine->now + MINUTE, TIMER_IDLE, *host);
        } else {
            host_set_status(engine, *host, HOST_ABSENT);
            any = true;
        }
    }
    fleet->expiring.count = 0;
    return any;
}

static bool is_worth_thinking(const Fleet *fleet) {
    return fleet->expiring.count > 0 || any_pool_can_supply(fleet);
}

bool fleet_adjust(Fleet *fleet) {
    idle_timers_set(fleet);
    newcomers_admit(fleet);
    for (uint32_t partition = 0; partition < fleet->model->partition_count; partition++) {
        if (fleet->line.active[partition].count == 0 || !is_worth_thinking(fleet))
            continue;
        shadow_update(fleet);
        walk_begin(&fleet->walk);
        VEC_EACH (lane, &fleet->line.active[partition]) {
            (*lane)->skip = NO_SKIP;
            walk_add(&fleet->walk, *lane);
        }
        for (JobId job; is_worth_thinking(fleet) && (job = walk_next(&fleet->walk)) != NO_ID;)
            job_accommodate(fleet, job);
        for (; fleet->used > fleet->kept; fleet->used--)
            berth_change(fleet, &fleet->berths.items[fleet->used - 1], -1);
    }
    return expiring_release(fleet);
}
