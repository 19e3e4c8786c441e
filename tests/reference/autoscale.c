/* "Elastic pools": when instances are requested and released. */
#include "tests/reference/world.h"

static const Elastic *elastic_of(const World *world, HostId host) {
    return &world->cluster->pools[world->cluster->hosts[host].pool].elastic;
}

static void set_status(World *world, HostId host, HostStatus status) {
    Instance *instance = &world->instances[host];
    if (instance->status == HOST_BOOTING)
        EACH_JOB (job, world) {
            if (ref_has_host(&world->progress[job].nominated, host))
                world->progress[job].nominated.count = 0;
        }
    if (world->up[host] != (status == HOST_UP))
        world->changed[world->model->host_partition[host]] = true;
    world->up[host] = status == HOST_UP;
    instance->status = status;
    instance->due = status == HOST_BOOTING ? world->now + elastic_of(world, host)->boot : NEVER;
    if (status != HOST_UP)
        *vec_add(&world->rentals) = (Rental){world->now, host, status == HOST_BOOTING};
}

void ref_change_instance(World *world, HostId host) {
    const Instance *instance = &world->instances[host];
    if (instance->status != HOST_ABSENT && ref_in_outage(world, host))
        set_status(world, host, HOST_ABSENT);
    if (instance->status == HOST_BOOTING && instance->due <= world->now)
        set_status(world, host, HOST_UP);
}

/* A suspended job counts, even if it holds nothing. */
static bool has_job(const World *world, HostId host) {
    VEC_EACH (run, &world->runs)
        if (!run->over && ref_has_host(&run->allocs, host))
            return true;
    return false;
}

static bool is_out_of_stock(const World *world, uint32_t pool) {
    for (uint32_t i = 0; i < world->cluster->event_count; i++) {
        const ClusterEvent *event = &world->cluster->events[i];
        if (event->kind == EVENT_STOCKOUT && event->pool == pool && event->from <= world->now &&
            world->now < event->to)
            return true;
    }
    return false;
}

static bool has_waited_for(const World *world, JobId job, HostId host) {
    return world->cluster->hosts[host].elastic &&
           world->progress[job].queued + elastic_of(world, host)->after <= world->now;
}

static bool can_request(const World *world, JobId job, HostId host) {
    return has_waited_for(world, job, host) && world->instances[host].status == HOST_ABSENT &&
           !ref_in_outage(world, host) && !is_out_of_stock(world, world->cluster->hosts[host].pool);
}

static bool has_waited_for_any(const World *world, JobId job) {
    bool waited = false, served = false;
    EACH_HOST (host, world) {
        waited |= has_waited_for(world, job, host);
        served |= world->cluster->hosts[host].elastic && bitset_has(ref_shape(world, job)->hosts->bits, host);
    }
    return waited && served;
}

/* Booting instances count as up, and those that were only supposed no longer do. */
static void suppose_booted(World *world) {
    EACH_HOST (host, world) {
        if (world->cluster->hosts[host].elastic)
            world->up[host] = world->instances[host].status != HOST_ABSENT;
    }
}

static void suppose_started(World *world, JobId job, const Allocations *allocs) {
    *vec_add(&world->runs) =
        (RefRun){.job = job, .allocs = *allocs, .start = world->now, .end = NEVER, .evict_at = NEVER};
}

static bool fits(World *world, JobId job, Allocations *allocs) {
    const Snapshot snapshot = ref_snapshot_now(world);
    const Attempt attempt = {.world = world,
                             .job = job,
                             .snapshot = &snapshot,
                             .at = world->now,
                             .limited = BY_ALL_LIMITS,
                             .has_room = ref_policies_allow};
    return ref_place(&attempt, allocs);
}

/* Supposes a pool's instances to be up, or with NO_ID those of all pools, one by one until the job fits. */
static bool fits_with_pool(World *world, JobId job, uint32_t pool, Allocations *allocs) {
    suppose_booted(world);
    EACH_HOST (host, world) {
        if ((pool != NO_ID && world->cluster->hosts[host].pool != pool) || !can_request(world, job, host))
            continue;
        world->up[host] = true;
        if (fits(world, job, allocs))
            return true;
    }
    return false;
}

static bool fits_with_instances(World *world, JobId job, Allocations *allocs) {
    suppose_booted(world);
    bool found = fits(world, job, allocs);
    for (uint32_t pool = 0; !found && pool < world->cluster->pool_count; pool++)
        found = fits_with_pool(world, job, pool, allocs);
    return found || fits_with_pool(world, job, NO_ID, allocs);
}

static void nominate(World *world, JobId job) {
    Allocations allocs;
    if (ref_is_held(world, job) || ref_passes_limit(world, job, BY_ALL_LIMITS) ||
        !has_waited_for_any(world, job) || !fits_with_instances(world, job, &allocs))
        return;
    suppose_started(world, job, &allocs);
    bool all_booting = true;
    for (uint32_t i = 0; i < allocs.count; i++) {
        const HostId host = allocs.items[i].host;
        if (world->cluster->hosts[host].elastic && world->instances[host].status == HOST_ABSENT) {
            world->up[host] = false;
            set_status(world, host, HOST_BOOTING);
        }
        all_booting &= world->instances[host].status == HOST_BOOTING;
        world->instances[host].wanted_at = world->now;
    }
    if (all_booting)
        world->progress[job].nominated = allocs;
}

static void request_instances(World *world) {
    const uint32_t real_runs = world->runs.count;
    g_autofree bool *done = g_new0(bool, world->model->job_count);
    EACH_JOB (job, world) {
        done[job] = world->progress[job].nominated.count;
        if (done[job])
            suppose_started(world, job, &world->progress[job].nominated);
    }
    for (uint32_t partition = 0; partition < world->model->partition_count; partition++) {
        const uint32_t first = world->runs.count;
        for (JobId job; (job = ref_first_unranked(world, partition, done)) != NO_ID; done[job] = true)
            nominate(world, job);
        /* Only nominations outlast their partition's turn. */
        uint32_t kept = first;
        for (uint32_t i = first; i < world->runs.count; i++)
            if (world->progress[world->runs.items[i].job].nominated.count)
                world->runs.items[kept++] = world->runs.items[i];
        world->runs.count = kept;
    }
    world->runs.count = real_runs;
    EACH_HOST (host, world) {
        if (world->cluster->hosts[host].elastic)
            world->up[host] = world->instances[host].status == HOST_UP;
    }
}

bool ref_autoscale(World *world) {
    bool any = false, again = false;
    EACH_HOST (host, world)
        any |= world->cluster->hosts[host].elastic;
    if (!any)
        return false;
    request_instances(world);
    EACH_HOST (host, world) {
        Instance *instance = &world->instances[host];
        again |= instance->status == HOST_BOOTING && instance->due == world->now;
        if (instance->status != HOST_UP || has_job(world, host))
            continue;
        if (instance->due == NEVER)
            instance->due = world->now + elastic_of(world, host)->idle;
        if (instance->due > world->now)
            continue;
        if (instance->wanted_at == world->now) {
            instance->due = world->now + MINUTE;
        } else {
            set_status(world, host, HOST_ABSENT);
            again = true;
        }
    }
    return again;
}
