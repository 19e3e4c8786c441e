#include "core/alloc/cluster_state.h"

#include <string.h>

enum {
    FEW_HOSTS = 4,        /* looking at each is quicker than an index */
    MAX_LEVELS = 1 << 19, /* of a ladder */
};

static Amount gcd(Amount a, Amount b) {
    return b == 0 ? a : gcd(b, a % b);
}

static void ladder_init(Ladder *ladder, Amount unit, Amount most, uint32_t host_count) {
    const bool helps = unit > 0 && most / unit < MAX_LEVELS && host_count > FEW_HOSTS;
    host_index_init(&ladder->index, helps ? (uint32_t)(most / unit + 1) : 0, host_count);
    ladder->unit = unit;
    ladder->level = helps ? g_new0(uint32_t, host_count) : NULL;
}

/* A ladder's unit divides every amount that a host can have free, so that its levels are in placement order
 * exactly. */
static void ladders_init(ClusterState *state) {
    const Model *model = state->model;
    const Cluster *cluster = &model->scenario->cluster;
    Amount gpu_unit = GPU_WHOLE, cpu_unit = MILLI, most_gpus = 0, most_cpu = 0;
    bool gpu_chunks = false, cpu_chunks = false;
    for (uint32_t id = 0; id < model->shape_count; id++)
        SHAPE_EACH_CHUNK (chunk, model->shapes[id]) {
            const Claim *cpu = &chunk->claims[0];
            gpu_chunks |= chunk->gpu.use != USE_IDLE;
            cpu_chunks |= chunk->gpu.use == USE_IDLE;
            gpu_unit = gcd(gpu_unit, chunk->gpu.use == USE_MIG ? GPU_WHOLE / 28 : gpu_need_each(&chunk->gpu));
            cpu_unit =
                gcd(cpu_unit,
                    cpu->rule == CLAIM_BY_TASKS && cpu->amount != chunk->min_tasks * MILLI ? 1 : cpu->amount);
        }
    for (HostId host = 0; host < cluster->host_count; host++) {
        most_gpus = MAX(most_gpus, cluster_state_host(state, host)->gpu_capacity);
        most_cpu = MAX(most_cpu, cluster->hosts[host].capacity[RESOURCE_CPU]);
        cpu_unit = gcd(cluster->hosts[host].capacity[RESOURCE_CPU], cpu_unit);
    }
    ladder_init(&state->by_gpus, gpu_chunks ? gpu_unit : 0, most_gpus, cluster->host_count);
    ladder_init(&state->by_cpu, cpu_chunks ? cpu_unit : 0, most_cpu, cluster->host_count);
}

static void ladder_put(Ladder *ladder, HostId host, Amount free) {
    if (!ladder->level)
        return;
    host_index_remove(&ladder->index, ladder->level[host], host);
    ladder->level[host] = (uint32_t)(free / ladder->unit);
    host_index_add(&ladder->index, ladder->level[host], host);
}

static void ladder_drop(Ladder *ladder, HostId host) {
    if (ladder->level)
        host_index_remove(&ladder->index, ladder->level[host], host);
}

static HostState *host_to_change(ClusterState *state, HostId host) {
    state->digests[host] = 0;
    return (HostState *)(state->hosts + host * state->host_size);
}

ClusterState *cluster_state_new(const Model *model, bool up) {
    const Cluster *cluster = &model->scenario->cluster;
    ClusterState *state = g_new0(ClusterState, 1);
    state->model = model;
    state->host_size = host_state_size(cluster);
    state->hosts = big_array_new(cluster->host_count, state->host_size);
    state->digests = g_new0(uint64_t, cluster->host_count);
    state->shared_free = g_new0(Amount, cluster->resource_count);
    state->cells = g_new0(Tally, model->cell_count);
    state->pools = g_new0(Tally, cluster->pool_count);
    state->partitions = g_new0(Tally, model->partition_count);
    for (uint32_t resource = 0; resource < cluster->resource_count; resource++)
        state->shared_free[resource] = cluster->resources[resource].stock;
    for (HostId host = 0; host < cluster->host_count; host++)
        host_state_init(host_to_change(state, host), cluster, host);
    uint32_t last_key = 0;
    for (uint32_t id = 0; id < model->class_count; id++)
        last_key = MAX(last_key, model->classes[id].mps_key);
    host_index_init(&state->up, 1, cluster->host_count);
    host_index_init(&state->joinable, last_key + 1, cluster->host_count);
    ladders_init(state);
    for (HostId host = 0; host < cluster->host_count; host++)
        cluster_state_set_up(state, host, up);
    return state;
}

void cluster_state_free(ClusterState *state) {
    if (!state)
        return;
    host_index_clear(&state->up);
    host_index_clear(&state->joinable);
    host_index_clear(&state->by_gpus.index);
    host_index_clear(&state->by_cpu.index);
    g_free(state->by_gpus.level);
    g_free(state->by_cpu.level);
    g_free(state->hosts);
    g_free(state->digests);
    g_free(state->shared_free);
    g_free(state->cells);
    g_free(state->pools);
    g_free(state->partitions);
    g_free(state);
}

/* What a host holds, leaving its capacity 0. */
static Tally host_use(const HostState *host) {
    const bool in_use = host->gpu_idle < host->gpu_capacity;
    return (Tally){.gpus_held = host->gpu_capacity - host->gpu_idle,
                   .gpus_busy = host->gpu_busy,
                   .gpus_fragmented = in_use ? host->gpu_idle : 0,
                   .cpu_held = -host->free[RESOURCE_CPU]};
}

static void tallies_add(ClusterState *state, HostId host, const Tally *change, int32_t sign) {
    const uint32_t partition = state->model->host_partition[host];
    tally_add(&state->total, change, sign);
    tally_add(&state->cells[state->model->host_cell[host]], change, sign);
    tally_add(&state->pools[state->model->scenario->cluster.hosts[host].pool], change, sign);
    if (partition != NO_ID)
        tally_add(&state->partitions[partition], change, sign);
}

static void ladders_put(ClusterState *state, const HostState *host) {
    ladder_put(&state->by_gpus, host->host, host->gpu_idle);
    ladder_put(&state->by_cpu, host->host, host->free[RESOURCE_CPU]);
}

void cluster_state_set_up(ClusterState *state, HostId id, bool up) {
    if (cluster_state_is_up(state, id) == up)
        return;
    const HostState *host = cluster_state_host(state, id);
    Tally tally = host_use(host);
    tally.gpus = host->gpu_capacity;
    tally.cpu = state->model->scenario->cluster.hosts[id].capacity[RESOURCE_CPU];
    tally.cpu_held += tally.cpu;
    tallies_add(state, id, &tally, up ? 1 : -1);
    if (up) {
        host_index_add(&state->up, 0, id);
        ladders_put(state, host);
    } else {
        host_index_remove(&state->up, 0, id);
        ladder_drop(&state->by_gpus, id);
        ladder_drop(&state->by_cpu, id);
    }
}

void cluster_state_load(ClusterState *state, const HostState *host) {
    cluster_state_set_up(state, host->host, false);
    memcpy(host_to_change(state, host->host), host, state->host_size);
    cluster_state_set_up(state, host->host, true);
    MASK_EACH (gpu, mask_first(host->type->gpu_count) & ~host->idle_gpus)
        if (use_takes_turns(host_gpus(host)[gpu].use))
            host_index_add(&state->joinable, host_gpus(host)[gpu].key, host->host);
}

static void joinable_update(ClusterState *state, const HostState *host, GpuUse use, uint32_t key) {
    MASK_EACH (gpu, mask_first(host->type->gpu_count) & ~host->idle_gpus)
        if (host_gpus(host)[gpu].use == use && host_gpus(host)[gpu].key == key) {
            host_index_add(&state->joinable, key, host->host);
            return;
        }
    host_index_remove(&state->joinable, key, host->host);
}

void shared_amounts_add(Amount *amounts, const Cluster *cluster, const Part *part, int32_t sign) {
    const Chunk *chunk = part->chunk;
    for (const Claim *claim = chunk->claims + 1; claim < chunk->claims + chunk->claim_count; claim++)
        if (cluster->resources[claim->resource].shared)
            amounts[claim->resource] += sign * part_claim(part, claim);
}

static void part_change(ClusterState *state, const Demand *demand, const Part *part, int32_t sign) {
    const Cluster *cluster = &state->model->scenario->cluster;
    HostState *host = host_to_change(state, part->host);
    const Tally before = host_use(host);
    (sign > 0 ? host_state_apply : host_state_release)(host, cluster, demand, part);
    shared_amounts_add(state->shared_free, cluster, part, -sign);
    const GpuNeed *need = &part->chunk->gpu;
    if (use_takes_turns(need->use))
        joinable_update(state, host, need->use, gpu_key(need, demand));
    if (cluster_state_is_up(state, part->host)) {
        Tally change = host_use(host);
        tally_add(&change, &before, -1);
        tallies_add(state, part->host, &change, 1);
        ladders_put(state, host);
    }
}

void cluster_state_apply(ClusterState *state, const Demand *demand, const Part *parts, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        part_change(state, demand, &parts[i], 1);
}

void cluster_state_release(ClusterState *state, const Demand *demand, const Part *parts, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        part_change(state, demand, &parts[i], -1);
}

Tally cluster_state_tally(const ClusterState *state, const HostSet *set) {
    Tally sum = {0};
    for (uint32_t i = 0; i < set->cell_count; i++)
        tally_add(&sum, &state->cells[set->cells[i]], 1);
    return sum;
}
