#include "core/alloc/traits.h"

#include "core/alloc/host_state.h"
#include "core/lsf/select.h"

static bool has_one_host(const Chunk *chunk) {
    return chunk->span == SPAN_ONE || chunk->max_tasks == 1 || chunk->hosts->end - chunk->hosts->first == 1 ||
           (chunk->span == SPAN_TILE && chunk->max_tasks <= chunk->span_size);
}

static bool chunk_is_rigid(const Chunk *chunk) {
    return chunk->min_tasks == chunk->max_tasks && (has_one_host(chunk) || chunk->span == SPAN_TILE);
}

static bool chunk_is_fickle(const Chunk *chunk, const Cluster *cluster) {
    if (chunk->select && !select_is_monotone(chunk->select))
        return true;
    if (has_one_host(chunk))
        return false;
    /* With a tile, three tasks' GPUs may fit a host where two tasks' do not. */
    const GpuNeed *gpu = &chunk->gpu;
    if (gpu->use != USE_IDLE && gpu->rule == CLAIM_PER_TASK && (gpu->tile || gpu->near_cores) &&
        !(chunk->span == SPAN_TILE && chunk->max_tasks % chunk->span_size == 0 && chunk_is_rigid(chunk)))
        return true;
    if (chunk->span == SPAN_TILE)
        return false;
    /* The first host, or each further host, costs something beside its tasks; or the last block is short. */
    bool fickle = (gpu->use != USE_IDLE && gpu->rule == CLAIM_PER_JOB) ||
                  (chunk->span == SPAN_BLOCK && chunk->max_tasks % chunk->span_size != 0);
    for (const Claim *claim = chunk->claims; claim < chunk->claims + chunk->claim_count; claim++)
        fickle |= cluster->resources[claim->resource].shared && claim->rule == CLAIM_PER_HOST;
    return fickle;
}

Traits traits_of(const Shape *shape, const Cluster *cluster) {
    Traits traits = {.rigid = true, .one_host = true, .idle_gpus = shape->least_gpus};
    for (uint32_t i = 0; i < shape->alternative_count; i++) {
        traits.one_host &= shape->alternatives[i].chunk_count == 1;
        traits.fickle |= shape->alternatives[i].chunk_count > 1 && !shape->alternatives[i].apart;
    }
    SHAPE_EACH_CHUNK (chunk, shape) {
        traits.fickle |= chunk_is_fickle(chunk, cluster);
        traits.rigid &= chunk_is_rigid(chunk);
        traits.one_host &= chunk_is_rigid(chunk) && has_one_host(chunk);
        for (const Claim *claim = chunk->claims; claim < chunk->claims + chunk->claim_count; claim++)
            traits.claims_shared |= cluster->resources[claim->resource].shared;
        if (use_takes_turns(chunk->gpu.use))
            traits.idle_gpus = 0;
    }
    return traits;
}

int32_t chunk_least_tasks(const Chunk *chunk) {
    if (has_one_host(chunk))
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
