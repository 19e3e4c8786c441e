/* What each shape needs of domains, worked out once, and whether a placement takes more. */
#include "core/alloc/search.h"

static DomainNeed need_of(const ClusterState *idle, const Alternative *alternative) {
    const Chunk *first = alternative->chunks;
    const Cluster *cluster = &idle->model->scenario->cluster;
    DomainNeed need = {.one_domain =
                           alternative->chunk_count > 1 ? !alternative->apart : chunk_has_one_host(first)};
    bool own_mem = false, rigid = true;
    for (const Chunk *chunk = first; chunk < first + alternative->chunk_count; chunk++) {
        need.steps += (chunk->min_tasks + chunk_step(chunk) - 1) / chunk_step(chunk);
        need.gpus += use_is_time_sliced(chunk->gpu.use) ? 0 : chunk_least_gpus(chunk);
        need.cpu += chunk_least_cpu(chunk);
        rigid &= chunk->span == SPAN_TILE;
        for (const Claim *claim = chunk->claims; claim < chunk->claims + chunk->claim_count; claim++)
            own_mem |= claim->amount == OWN_MEM;
    }
    need.short_last = alternative->chunk_count == 1 && first->min_tasks % chunk_step(first) != 0;
    const GpuNeed *gpu = &first->gpu;
    if (gpu->use != USE_IDLE && !use_is_time_sliced(gpu->use) &&
        (gpu->rule == CLAIM_PER_TASK || first->span == SPAN_TILE))
        need.step_gpus = chunk_idle_need(first, chunk_step(first), false);
    need.whole_hosts = first->span == SPAN_TILE && need.step_gpus > 0;
    const Amount mem = cluster->hosts[first->hosts->first].capacity[RESOURCE_MEM];
    BITSET_EACH (host, first->hosts->bits, first->hosts->end) {
        need.whole_hosts &= cluster_state_host(idle, host)->gpu_capacity <= need.step_gpus;
        rigid &= cluster->hosts[host].capacity[RESOURCE_MEM] == mem;
    }
    need.idle_hosts = need.whole_hosts ? first->min_tasks / first->span_size : 0;
    const bool one_host = need.one_domain && alternative->chunk_count == 1;
    need.varies = own_mem && !rigid && !one_host;
    need.binds = alternative->locality->level > 0 || (alternative->locality->any_required && !one_host);
    return need;
}

/* Whether a job over several domains needs less than the room that is measured for it. Then it may cease to
 * fit although the hosts that it would take are left alone. */
static bool is_measured_roughly(const Alternative *alternative) {
    const Chunk *chunk = alternative->chunks;
    return alternative->chunk_count > 1 || chunk->min_tasks != chunk->max_tasks ||
           chunk->min_tasks % chunk_step(chunk) != 0 || alternative->locality->least_tasks > 0;
}

/* The domains' counters do not tell such a host from the others. */
static bool has_smaller_host(const ClusterState *idle, Amount gpus) {
    for (HostId host = 0; host < idle->model->scenario->cluster.host_count; host++) {
        const Amount capacity = cluster_state_host(idle, host)->gpu_capacity;
        if (capacity > 0 && capacity < gpus)
            return true;
    }
    return false;
}

static void shape_prepare(Placer *placer, const Shape *shape) {
    Traits *traits = &placer->traits[shape->id];
    DomainNeed *needs = NULL;
    for (uint32_t i = 0; i < shape->alternative_count; i++) {
        const Alternative *alternative = &shape->alternatives[i];
        const Locality *locality = alternative->locality;
        if (!locality)
            continue;
        if (!needs)
            traits->domain_needs = needs = arena_array(placer->arena, DomainNeed, shape->alternative_count);
        DomainNeed *need = &needs[i];
        *need = need_of(placer->idle, alternative);
        need->any_idle_host = traits->by_hosts && need->whole_hosts && !need->short_last &&
                              !has_smaller_host(placer->idle, need->step_gpus);
        need->fewest = domains_find_fewest(placer, &(Demand){.shape = shape, .job = NO_ID}, alternative);
        const bool spans = locality->level > 0 ? locality->most > 1 : need->fewest > 1 || locality->segment;
        traits->packs = false;
        if (!need->binds)
            continue;
        traits->by_slots = traits->by_hosts = false;
        traits->non_monotonic |= (need->varies && locality->level == 0) ||
                                 (spans && !need->one_domain && is_measured_roughly(alternative));
    }
}

void domains_prepare(Placer *placer) {
    for (uint32_t id = 0; id < placer->model->shape_count; id++)
        shape_prepare(placer, placer->model->shapes[id]);
}

bool place_straddles(Placer *placer, const Demand *demand, const Placement *placement) {
    const Alternative *alternative = NULL;
    SHAPE_EACH_CHUNK (chunk, demand->shape)
        if (!alternative && placement->count > 1 && chunk == placement->items->chunk)
            alternative = way;
    if (!alternative || !alternative->locality || alternative->locality->level > 0)
        return false;
    const Locality *locality = alternative->locality;
    const DomainLevel *level = &placer->model->scenario->placement_rules->levels[locality->level];
    g_autofree uint32_t *hosts = g_new0(uint32_t, level->count + 1);
    uint32_t taken = 0;
    VEC_EACH (alloc, placement)
        taken += hosts[level->of_host[alloc->host]]++ == 0;
    if (!locality->segment)
        return taken > 1 && taken > domains_fewest(placer, demand, alternative);
    VEC_EACH (alloc, placement)
        if (hosts[level->of_host[alloc->host]] % locality->segment != 0)
            return true;
    return false;
}
