#include "core/alloc/mig.h"

#include "core/alloc/gpu_set.h"
#include "core/base/bitset.h"

/* The memory slices of the first legal position that keeps clear of `taken`; 0 if there is none. */
static uint8_t first_position(const Pool *pool, const Gpu *gpu, int32_t compute, uint8_t taken) {
    if (pool->mig == MIG_STATIC) {
        for (uint32_t i = 0; i < pool->mig_instance_count; i++)
            if (pool->mig_instances[i].compute == compute && !(pool->mig_instances[i].slices & taken))
                return pool->mig_instances[i].slices;
        return 0;
    }
    const MigProfile *profile = gpu_mig_by_size(gpu, compute);
    MASK_EACH (start, profile ? profile->starts : 0)
        if (!(mask_first(profile->width) << start & taken))
            return (uint8_t)(mask_first(profile->width) << start);
    return 0;
}

static const Pool *pool_of(const Cluster *cluster, const HostState *host) {
    return &cluster->pools[cluster->hosts[host->host].pool];
}

static Amount instance_amount(const Gpu *gpu, int32_t compute) {
    return GPU_WHOLE * compute / gpu->mig->compute;
}

Amount mig_held(const Cluster *cluster, const HostState *host, uint32_t gpu, int32_t compute,
                uint8_t slices) {
    const Gpu *device = &host->type->gpus[gpu];
    Amount held = 0;
    for (; slices; slices ^= first_position(pool_of(cluster, host), device, compute, (uint8_t)~slices))
        held += instance_amount(device, compute);
    return held;
}

/* With the instances that the allocation has there so far. */
static Amount held_with(const Cluster *cluster, const HostState *host, uint32_t gpu,
                        const Allocation *alloc) {
    return host_gpus(host)[gpu].held +
           mig_held(cluster, host, gpu, alloc->chunk->gpu.mig_compute, alloc->slices[gpu]);
}

int32_t mig_place(const Cluster *cluster, const HostState *host, uint32_t allowed, int32_t count,
                  Allocation *alloc) {
    const Pool *pool = pool_of(cluster, host);
    const GpuLoad *loads = host_gpus(host);
    const int32_t compute = alloc->chunk->gpu.mig_compute;
    int32_t placed = 0;
    /* An instance only makes the fullest GPU fuller, so each GPU is filled before the next is begun. */
    while (allowed && placed < count) {
        uint32_t fullest = (uint32_t)__builtin_ctz(allowed);
        MASK_EACH (gpu, allowed)
            fullest = held_with(cluster, host, gpu, alloc) > held_with(cluster, host, fullest, alloc)
                          ? gpu
                          : fullest;
        allowed &= ~(1U << fullest);
        const Gpu *device = &host->type->gpus[fullest];
        if (!device->mig || !(host->idle_gpus >> fullest & 1 || loads[fullest].use == USE_MIG))
            continue;
        for (; placed < count; placed++) {
            const uint8_t slices =
                first_position(pool, device, compute, loads[fullest].slices | alloc->slices[fullest]);
            if (!slices)
                break;
            alloc->slices[fullest] |= slices;
            alloc->gpus |= 1U << fullest;
            alloc->gpu_amount += instance_amount(device, compute);
        }
    }
    return placed;
}

static int64_t cores_beside(const HostType *type, uint32_t gpus, const int32_t free_cores[MAX_SOCKETS]) {
    int64_t cores = 0;
    MASK_EACH (socket, gpu_set_sockets(type, gpus))
        cores += free_cores[socket];
    return cores;
}

bool mig_place_near(const Cluster *cluster, const HostState *host, uint32_t allowed, int32_t count,
                    const int32_t free_cores[MAX_SOCKETS], int64_t cores, Allocation *alloc) {
    const HostType *type = host->type;
    const Allocation empty = *alloc;
    if (mig_place(cluster, host, allowed, count, alloc) < count)
        return false;
    if (cores_beside(type, alloc->gpus, free_cores) >= cores)
        return true;
    *alloc = empty;
    for (uint32_t untried = allowed;
         untried && count > 0 && cores_beside(type, alloc->gpus, free_cores) < cores;) {
        int32_t roomiest = type->gpus[__builtin_ctz(untried)].socket;
        MASK_EACH (socket, gpu_set_sockets(type, untried))
            if (free_cores[socket] > free_cores[roomiest] ||
                (free_cores[socket] == free_cores[roomiest] && (int32_t)socket < roomiest))
                roomiest = (int32_t)socket;
        uint32_t there = 0;
        MASK_EACH (gpu, untried)
            there |= (uint32_t)(type->gpus[gpu].socket == roomiest) << gpu;
        untried &= ~there;
        count -= mig_place(cluster, host, there, 1, alloc);
    }
    return cores_beside(type, alloc->gpus, free_cores) >= cores &&
           mig_place(cluster, host, allowed, count, alloc) == count;
}
