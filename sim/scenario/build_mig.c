/* A pool's `mig`: whether its GPUs can be divided, and where the instances of a fixed layout lie. */
#include "sim/scenario/build.h"

#include "core/base/bitset.h"

#include <stdlib.h>
#include <string.h>

static int profile_compare(const void *a, const void *b) {
    const MigProfile *left = a, *right = b;
    return left->compute != right->compute ? left->compute - right->compute : left->width - right->width;
}

static int instance_compare(const void *a, const void *b) {
    const MigInstance *left = a, *right = b;
    return left->compute != right->compute ? left->compute - right->compute : left->slices - right->slices;
}

/* Places the last profile, which is the largest, at the lowest legal start that leaves room for the rest. */
static bool layout_place(const MigProfile *profiles, uint32_t count, uint32_t taken, MigInstance *instances) {
    if (count == 0)
        return true;
    const MigProfile *profile = &profiles[count - 1];
    MASK_EACH (start, profile->starts) {
        const uint32_t slices = mask_first(profile->width) << start;
        instances[count - 1] = (MigInstance){profile->compute, (uint8_t)slices};
        if (!(slices & taken) && layout_place(profiles, count - 1, taken | slices, instances))
            return true;
    }
    return false;
}

static bool layout_fit(const Build *build, const Node *layout, const Gpu *gpu, MigInstance *instances) {
    MigProfile profiles[G_N_ELEMENTS((Pool){0}.mig_instances)];
    uint32_t count = 0, compute = 0;
    NODE_EACH (name, layout) {
        const MigProfile *profile = gpu->mig ? gpu_mig_by_name(gpu, name->text) : NULL;
        if (!profile)
            return fail_at(build->error, name->where, "'%s' is not a MIG profile of the %s", name->text,
                           gpu->model);
        compute += profile->compute;
        if (compute > gpu->mig->compute)
            return fail_at(build->error, layout->where,
                           "the MIG layout needs more than the %d compute slices of the %s",
                           gpu->mig->compute, gpu->model);
        profiles[count++] = *profile;
    }
    qsort(profiles, count, sizeof *profiles, profile_compare);
    if (!layout_place(profiles, count, 0, instances))
        return fail_at(build->error, layout->where, "the MIG layout does not fit the %s at legal positions",
                       gpu->model);
    qsort(instances, count, sizeof *instances, instance_compare);
    return true;
}

/* A pool has one layout, so it must lie in the same way on each of its GPUs. */
static bool layout_adopt(const Build *build, const Node *layout, const Gpu *gpu, Pool *pool) {
    MigInstance instances[G_N_ELEMENTS(pool->mig_instances)] = {0};
    if (!layout_fit(build, layout, gpu, instances))
        return false;
    if (pool->mig_instance_count > 0 && memcmp(instances, pool->mig_instances, sizeof instances) != 0)
        return fail_at(build->error, layout->where,
                       "the MIG layout differs between the GPU models of pool '%s'; give each its own pool",
                       pool->name);
    memcpy(pool->mig_instances, instances, sizeof instances);
    pool->mig_instance_count = layout->count;
    return true;
}

bool build_pool_mig(Build *build, const Node *node, Pool *pool) {
    const Node *mig = node_get(node, "mig");
    pool->mig = mig->count > 0 ? MIG_STATIC : value_is(node, "mig", "dynamic") ? MIG_DYNAMIC : MIG_OFF;
    if (pool->mig == MIG_OFF)
        return true;
    if (pool->serves != SERVES_CONTAINERS)
        return fail_at(build->error, mig->where, "MIG is modelled only for gpu_workload: container");
    g_autofree uint64_t *seen = bitset_new(build->cluster->type_count);
    bool divisible = pool->count == 0;
    for (HostId host = pool->first; host < pool->first + pool->count; host++) {
        const HostType *type = cluster_host_type(build->cluster, host);
        for (int32_t i = 0; !bitset_has(seen, build->hosts[host].type) && i < type->gpu_count; i++) {
            divisible |= type->gpus[i].mig != NULL;
            if (pool->mig == MIG_STATIC && !layout_adopt(build, mig, &type->gpus[i], pool))
                return false;
        }
        bitset_add(seen, build->hosts[host].type);
    }
    return divisible || fail_at(build->error, mig->where, "no GPU of pool '%s' has MIG", pool->name);
}
