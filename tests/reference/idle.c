/* "Idle GPU time". */
#include "tests/reference/world.h"

JobId ref_first_gpu_job(const World *world, uint32_t partition) {
    g_autofree bool *no_demand = g_new0(bool, world->model->job_count);
    EACH_JOB (job, world) {
        no_demand[job] = !ref_shape(world, job) || !ref_shape(world, job)->least_gpus ||
                         world->now < MAX(model_extra(world->model, job)->begin, world->progress[job].queued);
    }
    return ref_first_pending(world, partition, no_demand);
}

Cause ref_idle_cause(World *world, JobId job) {
    if (job == NO_ID)
        return CAUSE_NO_DEMAND;

    const Snapshot snapshot = ref_snapshot_now(world);
    Attempt attempt = {.world = world, .job = job, .snapshot = &snapshot, .at = NEVER};
    Allocations allocs;
    if (ref_place(&attempt, &allocs))
        return CAUSE_POLICY;
    attempt.gpus_only = true;
    if (ref_place(&attempt, &allocs))
        return CAUSE_STRANDED;
    Amount idle = 0;
    EACH_HOST (host, world) {
        if (world->up[host] && bitset_has(ref_shape(world, job)->hosts->bits, host))
            idle += ref_idle_gpus(world, &snapshot, host);
    }
    return ref_shape(world, job)->least_gpus <= idle ? CAUSE_FRAGMENTED : CAUSE_SHORTAGE;
}

/* Whether an idle host could take the GPUs of some allocation of a job, were it among the job's hosts. */
static bool could_serve(const World *world, JobId job, HostId host) {
    const Snapshot idle = ref_snapshot_idle(world);
    SHAPE_EACH_CHUNK (chunk, ref_shape(world, job)) {
        Allocation alloc = {.chunk = chunk, .host = host, .tasks = ref_least_tasks(chunk), .first = true};
        const Pool *pool = &world->cluster->pools[world->cluster->hosts[host].pool];
        const Pool *own = &world->cluster->pools[world->cluster->hosts[chunk->hosts->first].pool];
        if (pool->serves != own->serves || (pool->mig == MIG_STATIC && chunk->gpu.use != USE_MIG))
            continue;
        if (chunk->gpu.use != USE_IDLE && ref_choose_gpus(world, &idle, job, &alloc, false))
            return true;
    }
    return false;
}

static bool picks_its_hosts(const World *world, JobId job) {
    EACH_HOST (host, world) {
        if (bitset_has(ref_queue(world, job)->hosts, host) &&
            !bitset_has(ref_shape(world, job)->hosts->bits, host) && could_serve(world, job, host))
            return true;
    }
    return false;
}

bool ref_is_fenced(World *world, HostId host) {
    EACH_JOB (job, world) {
        if (world->results[job].state == JOB_PENDING && ref_is_eligible(world, job) &&
            ref_partition(world, job) != world->model->host_partition[host] &&
            could_serve(world, job, host) && !picks_its_hosts(world, job))
            return true;
    }
    return false;
}
