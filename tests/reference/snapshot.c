/* What is held at one time, added up from nothing whenever it is needed. */
#include "tests/reference/world.h"

#include <string.h>

Snapshot ref_snapshot_idle(const World *world) {
    Snapshot snapshot = {0};
    for (uint32_t resource = 0; resource < world->cluster->resource_count; resource++) {
        snapshot.shared_free[resource] = world->cluster->resources[resource].stock;
        EACH_HOST (host, world) {
            snapshot.hosts[host].free[resource] = world->cluster->hosts[host].capacity[resource];
            snapshot.hosts[host].last_job = NO_ID;
        }
    }
    return snapshot;
}

static void put_on_gpu(const World *world, GpuLoad *gpu, JobId job, const Allocation *alloc, Amount held) {
    const GpuNeed *need = &alloc->chunk->gpu;
    const int32_t util = model_details(world->model, job)->gpu_util;
    const int32_t width = mask_count(alloc->gpus);
    gpu->use = (uint8_t)need->use;
    gpu->jobs++;
    gpu->held = (int32_t)MIN(GPU_WHOLE, gpu->held + held);
    gpu->gmem_mib += (int32_t)need->gmem_mib;
    gpu->util += util != NOT_GIVEN ? util : (int32_t)(held / GPU_MILLI);
    gpu->exclusive_process = need->exclusive_process;
    if (need->mps != MPS_NONE)
        gpu->clients += (alloc->tasks + width - 1) / width;
    if (need->use == USE_MPS)
        gpu->key = model_class(world->model, job)->mps_key;
    if (need->use == USE_VGPU)
        gpu->key = (uint32_t)need->vgpus;
}

/* How much of one of its GPUs an allocation holds. */
static Amount held_of(const Allocation *alloc, uint32_t gpu) {
    if (alloc->chunk->gpu.use != USE_MIG)
        return alloc->gpu_amount / mask_count(alloc->gpus);
    int32_t slices = 0;
    MASK_EACH (each, alloc->gpus) {
        slices += mask_count(alloc->slices[each]);
    }
    return alloc->gpu_amount * mask_count(alloc->slices[gpu]) / slices;
}

void ref_snapshot_put(const World *world, Snapshot *snapshot, JobId job, const Allocation *alloc) {
    HostSnapshot *on_host = &snapshot->hosts[alloc->host];
    for (uint32_t i = 0; i < alloc->chunk->claim_count; i++) {
        const Claim *claim = &alloc->chunk->claims[i];
        Amount *free =
            world->cluster->resources[claim->resource].shared ? snapshot->shared_free : on_host->free;
        free[claim->resource] -= allocation_reserves(alloc, claim);
    }
    MASK_EACH (gpu, alloc->gpus) {
        put_on_gpu(world, &on_host->gpus[gpu], job, alloc, held_of(alloc, gpu));
        on_host->gpus[gpu].slices |= alloc->slices[gpu];
    }
    for (int socket = 0; socket < MAX_SOCKETS; socket++)
        on_host->bound_cores[socket] += alloc->cores[socket];
    on_host->jobs += on_host->last_job != job;
    on_host->exclusive |= ref_shape(world, job)->exclusive;
    on_host->last_gpus = alloc->gpus | (on_host->last_job == job ? on_host->last_gpus : 0);
    on_host->last_job = job;
}

Time ref_planned_end(const World *world, const RefRun *run) {
    const BoundJob *job = &world->model->jobs[run->job];
    if (run->suspended || (run->victim && run->eviction.control == JOB_CONTROL_SUSPEND))
        return NEVER;
    const Time estimated = time_after(run->start, job->estimate);
    const bool outlived = estimated <= world->now && run->end > world->now;
    return outlived ? time_after(time_after(run->start, job->limit), world->scenario->runtime.over_time_limit)
                    : estimated;
}

/* What a victim or a suspended job goes on holding of an allocation. */
static void put_kept(const World *world, Snapshot *snapshot, const RefRun *run, const Allocation *whole) {
    const RefEviction *eviction = &run->eviction;
    Claim claims[REF_RESOURCES];
    Chunk chunk = *whole->chunk;
    Allocation kept = *whole;
    kept.chunk = &chunk;
    chunk.claims = claims;
    chunk.claim_count = 0;
    bool any = eviction->keeps_gpus && whole->gpus;
    for (const Claim *claim = whole->chunk->claims; claim < whole->chunk->claims + whole->chunk->claim_count;
         claim++)
        if (eviction->keeps[claim->resource]) {
            claims[chunk.claim_count++] = *claim;
            any |= allocation_claim(whole, claim) > 0;
        }
    if (!eviction->keeps_gpus) {
        kept.gpus = 0;
        memset(kept.cores, 0, sizeof kept.cores);
    }
    const bool exclusive = snapshot->hosts[whole->host].exclusive;
    if (any)
        ref_snapshot_put(world, snapshot, run->job, &kept);
    if (!eviction->keeps[RESOURCE_CPU])
        snapshot->hosts[whole->host].exclusive = exclusive;
}

Snapshot ref_snapshot_at(const World *world, Time at) {
    Snapshot snapshot = ref_snapshot_idle(world);
    VEC_EACH (run, &world->runs) {
        if (run->over || ref_planned_end(world, run) <= at)
            continue;
        EACH_ALLOCATION (alloc, &run->allocs) {
            if (ref_is_running(run))
                ref_snapshot_put(world, &snapshot, run->job, alloc);
            else
                put_kept(world, &snapshot, run, alloc);
        }
    }
    return snapshot;
}

Snapshot ref_snapshot_now(const World *world) {
    return ref_snapshot_at(world, -1);
}

HostLoad ref_host_load(const World *world, const Snapshot *snapshot, HostId host) {
    const HostSnapshot *on_host = &snapshot->hosts[host];
    return (HostLoad){
        .cluster = world->cluster,
        .host = host,
        .free = on_host->free,
        .shared_free = snapshot->shared_free,
        .gpus = on_host->gpus,
        .jobs = on_host->jobs,
        .exclusive = on_host->exclusive,
    };
}

Amount ref_idle_gpus(const World *world, const Snapshot *snapshot, HostId host) {
    Amount idle = 0;
    for (int gpu = 0; gpu < cluster_host_type(world->cluster, host)->gpu_count; gpu++)
        idle += GPU_WHOLE - snapshot->hosts[host].gpus[gpu].held;
    return idle;
}
