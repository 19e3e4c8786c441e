#include "core/alloc/host_iterator.h"
#include "core/alloc/host_rank.h"

#include <assert.h>

Placer *placer_new(const Model *model, const uint32_t *ranks) {
    const Scenario *scenario = model->scenario;
    const Cluster *cluster = &scenario->cluster;
    Placer *placer = g_new0(Placer, 1);
    placer->model = model;
    placer->ranks = ranks;
    placer->skips = scenario->policy.skips;
    placer->gpu_sets = gpu_sets_new(cluster, placer->skips);
    placer->scorer = scenario->policy.scorer;
    placer->scorer_state = placer->scorer->create ? placer->scorer->create(model) : NULL;
    placer->arena = arena_new();
    placer->tiers = tiers_of(placer->arena, cluster);
    placer->idle = cluster_state_new(model, true);
    placer->traits = traits_of_all(placer->arena, placer->idle, placer->gpu_sets);
    for (int depth = 0; depth < MAX_SEARCH_DEPTH; depth++)
        placer->scratch[depth].taken = bitset_new(cluster->host_count);
    domains_prepare(placer);
    for (uint32_t id = 0; !placer_goes_by_idle(placer) && id < model->shape_count; id++)
        placer->traits[id].packs = false;
    return placer;
}

void placer_free(Placer *placer) {
    if (!placer)
        return;
    for (Scratch *scratch = placer->scratch; scratch < placer->scratch + MAX_SEARCH_DEPTH; scratch++) {
        g_free(scratch->taken);
        g_free(scratch->ranked.items);
        g_free(scratch->candidates.items);
        g_free(scratch->domains.items);
        g_free(scratch->rooms.items);
        g_free(scratch->trial.items);
        g_free(scratch->witness.items);
    }
    gpu_sets_free(placer->gpu_sets);
    if (placer->scorer->destroy)
        placer->scorer->destroy(placer->scorer_state);
    cluster_state_free(placer->idle);
    arena_free(placer->arena);
    g_free(placer);
}

const Traits *placer_traits(const Placer *placer, const Shape *shape) {
    return &placer->traits[shape->id];
}

ClusterState *placer_idle(const Placer *placer) {
    return placer->idle;
}

/* For one that is zeroed. */
static void ask_begin(Ask *ask, const Placer *placer, const ClusterState *state, const Demand *demand) {
    ask->scenario = placer->model->scenario;
    ask->gpu_sets = placer->gpu_sets;
    ask->shared_free = state->shared_free;
    ask->demand = demand;
}

Ask placer_ask(const Placer *placer, const ClusterState *state, const Demand *demand, const Chunk *chunk) {
    Ask ask = {.chunk = chunk};
    ask_begin(&ask, placer, state, demand);
    return ask;
}

Ask place_ask_again(const Placer *placer, const ClusterState *state, const Demand *demand,
                    const Allocation *alloc) {
    Ask ask = placer_ask(placer, state, demand, alloc->chunk);
    ask.first = alloc->first;
    ask.gpu_mem = alloc->mem;
    return ask;
}

void search_begin(Search *search, Placer *placer, ClusterState *state, const Demand *demand,
                  const Filter *filter) {
    static const Filter none;
    assert(placer->depth < MAX_SEARCH_DEPTH);
    *search = (Search){.placer = placer,
                       .state = state,
                       .filter = filter ? filter : &none,
                       .scratch = &placer->scratch[placer->depth++],
                       .traits = placer_traits(placer, demand->shape),
                       .tenure = TENURE_ELASTIC};
    ask_begin(&search->ask, placer, state, demand);
}

/* ---- A whole job ---- */

static HostRank first_host_rank(Search *search, const Placement *allocs) {
    Placement none = {0};
    Search fresh = *search;
    fresh.allocs = &none;
    fresh.ask = place_ask_again(search->placer, search->state, search->ask.demand, &allocs->items[0]);
    const HostState *host = search_host(&fresh, allocs->items[0].host);
    Allocation alloc;
    allocation_measure(host, &fresh.ask, allocs->items[0].tasks, &alloc);
    return host_rank(&fresh, host, &alloc);
}

static bool shape_place(Search *search, Placement *placement) {
    const Shape *shape = search->ask.demand->shape;
    const Alternative *chosen = shape->alternatives, *end = chosen + shape->alternative_count;
    while (chosen < end && !alternative_place(search, chosen, placement))
        chosen++;
    if (chosen == end)
        return false;
    Placement *trial = &search->scratch->trial;
    for (const Alternative *rival = chosen + 1; search->ordered && rival < end && rival->rank == chosen->rank;
         rival++) {
        if (!alternative_place(search, rival, trial))
            continue;
        const HostRank ours = first_host_rank(search, placement), theirs = first_host_rank(search, trial);
        if (host_rank_before(&theirs, &ours))
            placement_copy(placement, trial);
    }
    return true;
}

/* A job's own preferences come before tenure. So do the jobs that it would join, or it would crowd onto owned
 * GPUs while rented ones were idle. */
static bool minds_tenure(const Shape *shape) {
    SHAPE_EACH_CHUNK (chunk, shape)
        if (chunk->preference || use_is_time_sliced(chunk->gpu.use))
            return false;
    return true;
}

/* On owned hosts if it fits there; else with the standing rented ones; else with all. */
static bool tenures_place(Search *search, Placement *placement) {
    const Tiers *tiers = &search->placer->tiers;
    if (search->ordered && tiers->beyond[TENURE_OWNED] && minds_tenure(search->ask.demand->shape))
        for (search->tenure = 0; tiers->beyond[search->tenure]; search->tenure++)
            if (tiers->ends[search->tenure] > (search->tenure ? tiers->ends[search->tenure - 1] : 0) &&
                shape_place(search, placement))
                return true;
    return shape_place(search, placement);
}

/* A flat pool of processors, as an SWF trace runs on, leaves nothing to choose. */
static bool place_in_flat_pool(const ClusterState *state, const Shape *shape, Placement *placement) {
    const HostState *host = cluster_state_host(state, shape->hosts->first);
    const Chunk *chunk = shape->alternatives[0].chunks;
    placement->count = 0;
    *vec_add(placement) =
        (Allocation){chunk, host->host, chunk->min_tasks, .first = true, .cpu = shape->least_cpu};
    return host->up && shape->least_cpu <= host->free[RESOURCE_CPU];
}

/* The commonest job of all needs no search. `others` are the hosts outside one tier, or NULL. */
static bool place_packed(const Placer *placer, const ClusterState *state, const Demand *demand,
                         const Filter *filter, const uint64_t *others, Placement *placement) {
    const Alternative *only = demand->shape->alternatives;
    const Chunk *chunk = only->chunks;
    const HostIndex *index = &state->by_gpus.index;
    const HostSieve sieve = {.set = chunk->hosts, .avoid = filter ? filter->avoid : NULL, .tier = others};
    Ask ask = placer_ask(placer, state, demand, chunk);
    ask.first = true;
    ask.gpu_mem = chunk->claim_count > 1 ? alternative_mem_each(demand, only, chunk) : 0;
    placement->count = 0;
    Allocation *alloc = vec_add(placement);
    for (uint32_t level = placer_traits(placer, demand->shape)->gauges[0].level;
         (level = host_index_above(index, level)) < index->size; level++) {
        uint32_t word = 0;
        for (uint64_t bits; (bits = host_index_next(index, level, &sieve, &word)); word++)
            for (; bits; bits &= bits - 1) {
                const HostState *host =
                    cluster_state_host(state, word * WORD_BITS + (uint32_t)__builtin_ctzll(bits));
                if (!host_room(host, &ask, chunk->min_tasks, chunk->min_tasks))
                    continue;
                allocation_measure(host, &ask, chunk->min_tasks, alloc);
                allocation_choose(host, &ask, alloc);
                if (!filter || !filter->take)
                    return true;
                if (filter->take(filter->context, alloc)) {
                    filter->undo(filter->context, alloc);
                    return true;
                }
            }
    }
    return false;
}

bool place(Placer *placer, ClusterState *state, const Demand *demand, const Filter *filter,
           Placement *placement) {
    const Shape *shape = demand->shape;
    const Traits *traits = placer_traits(placer, shape);
    if (!filter && traits->by_slots && shape->hosts->end - shape->hosts->first == 1)
        return place_in_flat_pool(state, shape, placement);
    if (traits->packs && (!filter || (!filter->allows && !filter->only))) {
        const Tiers *tiers = &placer->tiers;
        for (uint32_t tier = 0; tier < tiers->count; tier++)
            if (place_packed(placer, state, demand, filter, tiers->others ? tiers->others[tier] : NULL,
                             placement))
                return true;
        return false;
    }
    Search search;
    search_begin(&search, placer, state, demand, filter);
    search.ordered = true;
    const bool placed = tenures_place(&search, placement);
    search_end(&search);
    return placed;
}

static const Placement *search_fits(Search *search) {
    search->ordered = search->filter->take || search->traits->non_monotonic || !search->placer->skips;
    const bool placed = tenures_place(search, &search->scratch->witness);
    search_end(search);
    return placed ? &search->scratch->witness : NULL;
}

const Placement *place_fits(Placer *placer, ClusterState *state, const Demand *demand, const Filter *filter) {
    Search search;
    search_begin(&search, placer, state, demand, filter);
    return search_fits(&search);
}

bool place_wants_domain(Placer *placer, ClusterState *state, const Demand *demand) {
    if (!placer_traits(placer, demand->shape)->domain_needs)
        return false;
    Demand counted = *demand;
    counted.counting = demand->shape->least_gpus > 0 ? COUNTING_GPUS : COUNTING_SLOTS;
    Search anywhere;
    search_begin(&anywhere, placer, state, &counted, NULL);
    anywhere.ignores_domains = true;
    return search_fits(&anywhere) != NULL;
}

/* ---- Questions about single hosts ---- */

static bool host_suits_way(const Placer *placer, const ClusterState *state, const HostState *host,
                           const Demand *demand, const Alternative *way) {
    const Traits *traits = placer_traits(placer, demand->shape);
    for (const Chunk *chunk = way->chunks; chunk < way->chunks + way->chunk_count; chunk++) {
        if (!bitset_has(chunk->hosts->bits, host->host))
            continue;
        Ask ask = placer_ask(placer, state, demand, chunk);
        ask.first = chunk_has_one_host(chunk);
        ask.gpu_mem = alternative_mem_each(demand, way, chunk);
        const int32_t least = chunk_least_tasks(chunk);
        if (host_room(host, &ask, least, traits->non_monotonic ? chunk->max_tasks : least))
            return true;
    }
    return false;
}

bool place_host_suits(const Placer *placer, const ClusterState *state, const HostState *host,
                      const Demand *demand) {
    const Shape *shape = demand->shape;
    if (host->gpu_idle < placer_traits(placer, shape)->host_gpus)
        return false;
    for (uint32_t i = 0; i < shape->alternative_count; i++)
        if (host_suits_way(placer, state, host, demand, &shape->alternatives[i]))
            return true;
    return false;
}

void place_usable_hosts(Placer *placer, const Demand *demand, uint64_t *hosts) {
    const Shape *shape = demand->shape;
    Search search;
    search_begin(&search, placer, placer->idle, demand, NULL);
    search.ordered = search.traits->non_monotonic || !placer->skips;
    for (const Alternative *way = shape->alternatives; way < shape->alternatives + shape->alternative_count;
         way++)
        if (alternative_place(&search, way, &search.scratch->trial))
            BITSET_EACH (host, shape->hosts->bits, shape->hosts->end)
                if (host_suits_way(placer, placer->idle, cluster_state_host(placer->idle, host), demand, way))
                    bitset_add(hosts, host);
    search_end(&search);
}

/* The one alternative that the counters leave hope for, or NULL. */
static const Alternative *only_hope(const Search *search) {
    const Shape *shape = search->ask.demand->shape;
    const Alternative *only = NULL;
    for (uint32_t i = 0; i < shape->alternative_count; i++) {
        if (!alternative_has_hope(search, &shape->alternatives[i]))
            continue;
        if (only)
            return NULL;
        only = &shape->alternatives[i];
    }
    return only;
}

/* Whether any host but those of the first `count` allocations has room for the first of them. */
static bool has_spare_host(Search *search, const Alternative *alternative, const Allocation *allocs,
                           uint32_t count) {
    search->ask.chunk = allocs->chunk;
    search->ask.gpu_mem = alternative_mem_each(search->ask.demand, alternative, allocs->chunk);
    for (uint32_t i = 0; i < count; i++)
        bitset_add(search->scratch->taken, allocs[i].host);
    HostIterator hosts;
    host_iterator_begin(&hosts, search, allocs->tasks, allocs->tasks, allocs->tasks);
    bool spare = false;
    for (HostId host; !spare && (host = host_iterator_next(&hosts)) != NO_ID;)
        spare = host_room(cluster_state_host(search->state, host), &search->ask, allocs->tasks,
                          allocs->tasks) > 0;
    for (uint32_t i = 0; i < count; i++)
        bitset_remove(search->scratch->taken, allocs[i].host);
    return spare;
}

void place_essential_hosts(Placer *placer, ClusterState *state, const Demand *demand,
                           const Placement *witness, uint64_t *hosts) {
    const Allocation *allocs = witness->items;
    uint32_t alike = 0;
    while (alike < witness->count && allocs[alike].chunk == allocs->chunk &&
           allocs[alike].tasks == allocs->tasks)
        alike++;
    Search search;
    search_begin(&search, placer, state, demand, NULL);
    const bool whole =
        search.traits->rigid && search.traits->gpus_everywhere && allocs->chunk->gpu.use == USE_EXCLUSIVE;
    const Alternative *alternative = whole ? only_hope(&search) : NULL;

    /* If its first and largest allocations have no host to spare, each of those that they fill is essential.
     */
    if (alternative && !has_spare_host(&search, alternative, allocs, alike))
        for (uint32_t i = 0; i < alike; i++)
            if (cluster_state_host(state, allocs[i].host)->gpu_capacity == allocs[i].gpu_amount)
                bitset_add(hosts, allocs[i].host);
    search_end(&search);
}
