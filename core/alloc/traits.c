#include "core/alloc/traits.h"

#include "core/alloc/host_fit.h"
#include "core/alloc/scorer.h"
#include "core/lsf/select.h"

static bool chunk_is_rigid(const Chunk *chunk) {
    return chunk->min_tasks == chunk->max_tasks && (chunk_has_one_host(chunk) || chunk->span == SPAN_TILE);
}

static bool chunk_is_non_monotonic(const Chunk *chunk, const Cluster *cluster, bool modes_change) {
    if (chunk->select && !select_is_monotone(chunk->select, modes_change))
        return true;
    if (chunk_has_one_host(chunk))
        return false;
    /* With a tile, three tasks' GPUs may fit a host where two tasks' do not. */
    const GpuNeed *gpu = &chunk->gpu;
    if (gpu->use != USE_IDLE && gpu->rule == CLAIM_PER_TASK && (gpu->tile || gpu->near_cores) &&
        !(chunk->span == SPAN_TILE && chunk->max_tasks % chunk->span_size == 0 && chunk_is_rigid(chunk)))
        return true;
    if (chunk->span == SPAN_TILE)
        return false;
    /* The first host, or each further host, costs something beside its tasks; or the last block is short. */
    bool uneven = (gpu->use != USE_IDLE && gpu->rule == CLAIM_PER_JOB) ||
                  (chunk->span == SPAN_BLOCK && chunk->max_tasks % chunk->span_size != 0);
    for (const Claim *claim = chunk->claims; claim < chunk->claims + chunk->claim_count; claim++)
        uneven |= cluster->resources[claim->resource].shared &&
                  (claim->rule == CLAIM_PER_HOST || chunk->span == SPAN_STRIPE);
    return uneven;
}

static Gauge gauge_of(const Chunk *chunk, const ClusterState *idle) {
    const bool tiles = chunk->span == SPAN_TILE && chunk->min_tasks >= chunk->span_size;
    const int32_t tasks = tiles ? chunk->span_size : chunk_has_one_host(chunk) ? chunk->min_tasks : 1;
    Gauge gauge = {0, tiles ? (uint32_t)(chunk->min_tasks / chunk->span_size) : 1, chunk->gpu.use != USE_IDLE,
                   use_is_time_sliced(chunk->gpu.use)};
    const CapacityIndex *capacity = gauge.on_gpus ? &idle->by_gpus : &idle->by_cpu;
    if (capacity->index.size > 0)
        gauge.level = capacity_level(capacity, chunk_idle_need(chunk, tasks, gauge.hosts == 1));
    return gauge;
}

/* Whether a shape is whole slots, anywhere in its partition, and nothing else. */
static bool is_just_slots(const Shape *shape, const ClusterState *idle) {
    const Chunk *chunk = shape->alternatives[0].chunks;
    if (shape->alternative_count > 1 || shape->alternatives[0].chunk_count > 1 ||
        chunk->hosts->cell_count == 0)
        return false;
    const Free *partition = &idle->partitions[cluster_state_host(idle, chunk->hosts->first)->partition];
    return chunk->gpu.use == USE_IDLE && chunk->claim_count == 1 && chunk->claims[0].rule == CLAIM_PER_TASK &&
           chunk->claims[0].amount == MILLI && chunk->min_tasks == chunk->max_tasks &&
           shape->least_cpu == chunk->min_tasks * MILLI && !chunk->select && !chunk_binds_cores(chunk) &&
           (chunk->span == SPAN_ANY || chunk->max_tasks == 1) &&
           cluster_state_free_in(idle, chunk->hosts).cpu == partition->cpu;
}

static Traits traits_of(Arena *arena, const Shape *shape, const ClusterState *idle, bool modes_change) {
    const Scorer *scorer = idle->model->scenario->policy.scorer;
    const Cluster *cluster = &idle->model->scenario->cluster;
    Gauge *gauges = arena_array(arena, Gauge, shape->alternative_count);
    Traits traits = {.claims_shared = shape->excl_level > 0,
                     .rigid = true,
                     .one_host = true,
                     .idle_gpus = shape->least_gpus,
                     .host_gpus = UNLIMITED,
                     .host_cpu = UNLIMITED,
                     .gpus_everywhere = true,
                     .gauges = gauges};
    for (uint32_t i = 0; i < shape->alternative_count; i++) {
        traits.one_host &= shape->alternatives[i].chunk_count == 1;
        traits.non_monotonic |= shape->alternatives[i].chunk_count > 1 && !shape->alternatives[i].apart;
        gauges[i] = gauge_of(shape->alternatives[i].chunks, idle);
    }
    SHAPE_EACH_CHUNK (chunk, shape) {
        traits.non_monotonic |= chunk_is_non_monotonic(chunk, cluster, modes_change);
        traits.rigid &= chunk_is_rigid(chunk);
        traits.one_host &= chunk_is_rigid(chunk) && chunk_has_one_host(chunk);
        traits.gpus_everywhere &= chunk->gpu.use != USE_IDLE && chunk->gpu.rule != CLAIM_PER_JOB;
        for (const Claim *claim = chunk->claims; claim < chunk->claims + chunk->claim_count; claim++)
            traits.claims_shared |= cluster->resources[claim->resource].shared;
        const Amount gpus =
            chunk->gpu.use == USE_IDLE ? 0 : chunk_idle_need(chunk, chunk_least_tasks(chunk), false);
        traits.host_gpus = MIN(traits.host_gpus, gpus);
        traits.host_cpu = MIN(traits.host_cpu, chunk_cpu_need(chunk, chunk_least_tasks(chunk)));
        if (use_is_time_sliced(chunk->gpu.use))
            traits.idle_gpus = traits.host_gpus = 0;
    }
    const Chunk *chunk = shape->alternatives[0].chunks;
    traits.packs = traits.one_host && shape->alternative_count == 1 && chunk->gpu.use == USE_EXCLUSIVE &&
                   chunk->gpu.rule != CLAIM_PER_JOB && !traits.claims_shared && !chunk->preference &&
                   !chunk->order && !chunk->select && idle->by_gpus.index.size > 0 &&
                   scorer_goes_by_idle(scorer) && scorer->idle_weight < 0;
    return traits;
}

/* Whether every free slot can be had by a job that wants one. */
static bool slots_are_plain(const Model *model) {
    const Cluster *cluster = &model->scenario->cluster;
    bool plain = true;
    for (uint32_t id = 0; id < model->shape_count; id++)
        SHAPE_EACH_CHUNK (chunk, model->shapes[id])
            plain &= !model->shapes[id]->exclusive && chunk->claims[0].amount % MILLI == 0 &&
                     (chunk->claims[0].rule != CLAIM_BY_TASKS ||
                      chunk->claims[0].amount == chunk->min_tasks * MILLI);
    for (HostId host = 0; host < cluster->host_count; host++)
        plain &= cluster->hosts[host].capacity[RESOURCE_CPU] % MILLI == 0;
    return plain;
}

/* Whether a shape is equal allocations that each take every GPU of a host, and any idle host that has GPUs
 * will do. */
static bool is_whole_hosts(const Shape *shape, const Traits *traits, const ClusterState *idle,
                           GpuSets *gpu_sets) {
    const Chunk *chunk = shape->alternatives[0].chunks;
    const int32_t tasks = chunk_least_tasks(chunk);
    if (shape->alternative_count > 1 || shape->alternatives[0].chunk_count > 1 || !traits->rigid ||
        chunk->select || chunk->gpu.use != USE_EXCLUSIVE || chunk->claim_count > 1 ||
        traits->gauges[0].level + 1 != idle->by_gpus.index.size ||
        (int64_t)tasks * traits->gauges[0].hosts != chunk->min_tasks)
        return false;
    const Scenario *scenario = idle->model->scenario;
    const Ask ask = {scenario, gpu_sets, idle->shared_free, &(Demand){.shape = shape}, chunk, .first = true};
    for (HostId id = 0; id < scenario->cluster.host_count; id++) {
        const HostState *host = cluster_state_host(idle, id);
        if (host->gpu_capacity >= traits->host_gpus &&
            !(bitset_has(chunk->hosts->bits, id) && host_room(host, &ask, tasks, tasks)))
            return false;
    }
    return true;
}

Traits *traits_of_all(Arena *arena, const ClusterState *idle, GpuSets *gpu_sets) {
    const Model *model = idle->model;
    Traits *traits = arena_array(arena, Traits, model->shape_count);
    const bool skips = model->scenario->policy.skips, plain = skips && slots_are_plain(model);
    bool only_gpu_jobs = skips, modes_change = false, closes_units = false, claims_more = false;
    for (uint32_t id = 0; id < model->shape_count; id++) {
        closes_units |= model->shapes[id]->excl_level > 0;
        SHAPE_EACH_CHUNK (chunk, model->shapes[id]) {
            modes_change |= chunk->gpu.exclusive_process;
            claims_more |= chunk->claim_count > 1;
        }
    }
    for (uint32_t id = 0; id < model->shape_count; id++) {
        traits[id] = traits_of(arena, model->shapes[id], idle, modes_change);
        /* cu[excl] closes hosts that it is not on, so nothing that is known of one host is safe. */
        traits[id].non_monotonic |= closes_units;
        traits[id].by_slots = plain && is_just_slots(model->shapes[id], idle);
        only_gpu_jobs &= traits[id].gpus_everywhere && !model->shapes[id]->excl_level;
    }
    /* Then a host whose GPUs are all idle has nothing on it, but perhaps the memory of a suspended job. */
    for (uint32_t id = 0; only_gpu_jobs && id < model->shape_count; id++)
        traits[id].by_hosts = !(claims_more && model->shapes[id]->exclusive) &&
                              is_whole_hosts(model->shapes[id], &traits[id], idle, gpu_sets);
    return traits;
}

int32_t chunk_least_tasks(const Chunk *chunk) {
    if (chunk_has_one_host(chunk))
        return chunk->min_tasks;
    if (chunk->span != SPAN_TILE || chunk->min_tasks != chunk->max_tasks)
        return 1;
    return (chunk->min_tasks - 1) % chunk->span_size + 1;
}

uint32_t chunk_least_hosts(const Chunk *chunk) {
    return chunk->span == SPAN_TILE ? (uint32_t)((chunk->min_tasks - 1) / chunk->span_size + 1) : 1;
}

uint32_t shape_least_hosts(const Shape *shape) {
    uint32_t least = UINT32_MAX;
    for (uint32_t i = 0; i < shape->alternative_count; i++) {
        const Alternative *alternative = &shape->alternatives[i];
        uint32_t hosts = 0;
        for (uint32_t j = 0; j < alternative->chunk_count; j++) {
            const uint32_t more = chunk_least_hosts(&alternative->chunks[j]);
            hosts = alternative->apart ? hosts + more : MAX(hosts, more);
        }
        least = MIN(least, hosts);
    }
    return least;
}

static Amount alternative_least_mem(const Alternative *alternative, Amount own_mem) {
    Integral sum = 0;
    for (const Chunk *chunk = alternative->chunks; chunk < alternative->chunks + alternative->chunk_count;
         chunk++)
        for (const Claim *claim = chunk->claims; claim < chunk->claims + chunk->claim_count; claim++) {
            if (claim->resource != RESOURCE_MEM)
                continue;
            const Integral amount = claim->amount == OWN_MEM ? own_mem : claim->amount;
            if (claim->rule == CLAIM_BY_GPUS)
                return (Amount)amount;
            sum += amount * (claim->rule == CLAIM_PER_TASK   ? (uint32_t)chunk->min_tasks
                             : claim->rule == CLAIM_PER_HOST ? chunk_least_hosts(chunk)
                                                             : 1);
        }
    return (Amount)MIN(sum, UNLIMITED);
}

Amount shape_least_mem(const Shape *shape, Amount own_mem) {
    Amount least = UNLIMITED;
    for (uint32_t i = 0; i < shape->alternative_count; i++)
        least = MIN(least, alternative_least_mem(&shape->alternatives[i], own_mem));
    return least;
}
