#include "core/alloc/host_walk.h"

#include <assert.h>

Placer *placer_new(const Model *model, const uint32_t *ranks) {
    const Cluster *cluster = &model->scenario->cluster;
    Placer *placer = g_new0(Placer, 1);
    placer->model = model;
    placer->ranks = ranks;
    placer->gpu_sets = gpu_sets_new(cluster);
    placer->scorer = scorer_new(model);
    if (placer->scorer)
        placer->memo = score_memo_new(cluster->host_count);
    placer->traits = g_new(Traits, model->shape_count);
    for (uint32_t id = 0; id < model->shape_count; id++)
        placer->traits[id] = traits_of(model->shapes[id], cluster);
    for (int depth = 0; depth < MAX_SEARCH_DEPTH; depth++)
        placer->scratch[depth].taken = bitset_new(cluster->host_count);
    return placer;
}

void placer_free(Placer *placer) {
    if (!placer)
        return;
    for (Scratch *scratch = placer->scratch; scratch < placer->scratch + MAX_SEARCH_DEPTH; scratch++) {
        g_free(scratch->taken);
        g_free(scratch->ranked.items);
        g_free(scratch->candidates.items);
        g_free(scratch->trial.items);
        g_free(scratch->witness.items);
    }
    gpu_sets_free(placer->gpu_sets);
    if (placer->scorer)
        scorer_free(placer->scorer);
    g_free(placer->memo.notes);
    g_free(placer->traits);
    g_free(placer);
}

const Traits *placer_traits(const Placer *placer, const Shape *shape) {
    return &placer->traits[shape->id];
}

static Ask ask_of(const Placer *placer, const ClusterState *state, const Demand *demand, const Chunk *chunk) {
    return (Ask){.scenario = placer->model->scenario,
                 .gpu_sets = placer->gpu_sets,
                 .shared_free = state->shared_free,
                 .demand = demand,
                 .chunk = chunk};
}

Ask place_ask_again(const Placer *placer, const ClusterState *state, const Demand *demand, const Part *part) {
    Ask ask = ask_of(placer, state, demand, part->chunk);
    ask.first = part->first;
    ask.gpu_mem = part->mem;
    return ask;
}

/* ---- Memory that is divided by GPUs ---- */

static Amount divided_mem(const Demand *demand, const Chunk *chunk) {
    for (const Claim *claim = chunk->claims + 1; claim < chunk->claims + chunk->claim_count; claim++)
        if (claim->rule == CLAIM_BY_GPUS)
            return claim->amount == OWN_MEM ? demand->mem : claim->amount;
    return 0;
}

/* What each of a chunk's hosts takes, rounded down. */
static Amount mem_each(const Demand *demand, const Alternative *alternative, const Chunk *chunk) {
    const Amount mem = divided_mem(demand, chunk);
    Amount gpus = 0;
    for (uint32_t i = 0; mem && i < alternative->chunk_count; i++)
        gpus += (Amount)alternative->chunks[i].gpu.count * chunk_least_hosts(&alternative->chunks[i]);
    return gpus ? mem * chunk->gpu.count / gpus : mem;
}

static Amount mem_over(const Demand *demand, const Alternative *alternative) {
    Amount over = divided_mem(demand, alternative->chunks);
    for (uint32_t i = 0; over && i < alternative->chunk_count; i++)
        over -= mem_each(demand, alternative, &alternative->chunks[i]) *
                chunk_least_hosts(&alternative->chunks[i]);
    return over;
}

/* ---- Alternatives ---- */

static bool chunk_has_hope(const ClusterState *state, const Demand *demand, const Chunk *chunk) {
    const bool tiles = chunk->span == SPAN_TILE && chunk->min_tasks >= chunk->span_size;
    const int32_t tasks = tiles ? chunk->span_size : chunk->span == SPAN_ONE ? chunk->min_tasks : 1;
    const uint32_t hosts = tiles ? (uint32_t)(chunk->min_tasks / chunk->span_size) : 1;
    uint32_t level = 0;
    const Ladder *ladder = chunk_ladder(state, demand, chunk, tasks, hosts == 1, &level);
    return !ladder || host_index_has(&ladder->index, level, hosts) ||
           (use_takes_turns(chunk->gpu.use) && state->joinable.maps[gpu_key(&chunk->gpu, demand)]);
}

static bool alternative_has_hope(const ClusterState *state, const Demand *demand,
                                 const Alternative *alternative) {
    for (uint32_t i = 0; i < alternative->chunk_count; i++)
        if (!chunk_has_hope(state, demand, &alternative->chunks[i]))
            return false;
    return true;
}

bool place_has_hope(const ClusterState *state, const Demand *demand) {
    for (uint32_t i = 0; i < demand->shape->alternative_count; i++)
        if (alternative_has_hope(state, demand, &demand->shape->alternatives[i]))
            return true;
    return false;
}

/* Lets a compound's next term see the last one, and take its hosts again. */
static void term_settle(Search *search) {
    for (; search->applied < search->parts->count; search->applied++) {
        const Part *part = &search->parts->items[search->applied];
        cluster_state_apply(search->state, search->ask.demand, part, 1);
        bitset_remove(search->scratch->taken, part->host);
    }
}

static bool alternative_place(Search *search, const Alternative *alternative, Placement *parts) {
    const Demand *demand = search->ask.demand;
    if (!alternative_has_hope(search->state, demand, alternative))
        return false;
    search->parts = parts;
    search->mem_over = mem_over(demand, alternative);
    parts->count = 0;
    bool placed = true;
    for (uint32_t i = 0; placed && i < alternative->chunk_count; i++) {
        if (!alternative->apart)
            term_settle(search);
        search->ask.chunk = &alternative->chunks[i];
        search->ask.gpu_mem = mem_each(demand, alternative, search->ask.chunk) + (search->mem_over > 0);
        placed = search_place_chunk(search);
    }
    const uint32_t count = parts->count;
    cluster_state_release(search->state, demand, parts->items, search->applied);
    search->applied = 0;
    search_undo(search, 0);
    parts->count = count;
    return placed;
}

static HostRank first_host_rank(Search *search, const Placement *parts) {
    search->ask = place_ask_again(search->placer, search->state, search->ask.demand, &parts->items[0]);
    const HostState *host = search_host(search, parts->items[0].host);
    Part part;
    part_measure(host, &search->ask, parts->items[0].tasks, &part);
    return host_rank(search, host, &part);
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

static Search search_begin(Placer *placer, ClusterState *state, const Demand *demand, const Filter *filter) {
    static const Filter none;
    assert(placer->depth < MAX_SEARCH_DEPTH);
    return (Search){.placer = placer,
                    .state = state,
                    .filter = filter ? filter : &none,
                    .scratch = &placer->scratch[placer->depth++],
                    .ask = ask_of(placer, state, demand, NULL)};
}

bool place(Placer *placer, ClusterState *state, const Demand *demand, const Filter *filter,
           Placement *placement) {
    Search search = search_begin(placer, state, demand, filter);
    search.ordered = true;
    const bool placed = shape_place(&search, placement);
    placer->depth--;
    return placed;
}

const Placement *place_fits(Placer *placer, ClusterState *state, const Demand *demand, const Filter *filter) {
    Search search = search_begin(placer, state, demand, filter);
    search.ordered = search.filter->take || placer_traits(placer, demand->shape)->fickle;
    const bool placed = shape_place(&search, &search.scratch->witness);
    placer->depth--;
    return placed ? &search.scratch->witness : NULL;
}

/* ---- Questions about single hosts ---- */

bool place_host_suits(const Placer *placer, const ClusterState *state, const HostState *host,
                      const Demand *demand) {
    const Shape *shape = demand->shape;
    for (const Alternative *way = shape->alternatives; way < shape->alternatives + shape->alternative_count;
         way++)
        for (const Chunk *chunk = way->chunks; chunk < way->chunks + way->chunk_count; chunk++) {
            if (!bitset_has(chunk->hosts->bits, host->host))
                continue;
            Ask ask = ask_of(placer, state, demand, chunk);
            ask.first = placer_traits(placer, shape)->one_host;
            ask.gpu_mem = mem_each(demand, way, chunk);
            const int32_t least = chunk_least_tasks(chunk);
            if (host_room(host, &ask, least, placer_traits(placer, shape)->fickle ? chunk->max_tasks : least))
                return true;
        }
    return false;
}

/* The one alternative that the counters leave hope for, or NULL. */
static const Alternative *only_hope(const ClusterState *state, const Demand *demand) {
    const Alternative *only = NULL;
    for (uint32_t i = 0; i < demand->shape->alternative_count; i++) {
        const Alternative *alternative = &demand->shape->alternatives[i];
        if (!alternative_has_hope(state, demand, alternative))
            continue;
        const Tally tally = cluster_state_tally(state, alternative->chunks->hosts);
        if (alternative->apart && tally.gpus - tally.gpus_held < demand->shape->least_gpus)
            continue;
        if (only)
            return NULL;
        only = alternative;
    }
    return only;
}

void place_essential_hosts(Placer *placer, ClusterState *state, const Demand *demand, IdList *hosts) {
    hosts->count = 0;
    if (placer_traits(placer, demand->shape)->idle_gpus == 0)
        return;
    const Alternative *alternative = only_hope(state, demand);
    const Chunk *chunk = alternative ? alternative->chunks : NULL;
    if (!chunk || chunk->gpu.use != USE_EXCLUSIVE || chunk->gpu.rule == CLAIM_PER_JOB ||
        !placer_traits(placer, demand->shape)->rigid)
        return;
    /* If the first chunk's full parts have no host to spare, each of those that they fill is essential. */
    const int32_t tasks =
        chunk->span == SPAN_TILE ? MIN(chunk->span_size, chunk->min_tasks) : chunk->min_tasks;
    const Amount gpus = GPU_WHOLE * chunk->gpu.count * (chunk->gpu.rule == CLAIM_PER_TASK ? tasks : 1);
    int32_t spare = -(chunk->min_tasks / tasks);
    Search search = search_begin(placer, state, demand, NULL);
    search.ask.chunk = chunk;
    search.ask.gpu_mem = mem_each(demand, alternative, chunk);
    HostWalk walk;
    host_walk_begin(&walk, &search, tasks, tasks);
    for (HostId id; spare <= 0 && (id = host_walk_next(&walk)) != NO_ID;) {
        const HostState *host = cluster_state_host(state, id);
        if (!host_room(host, &search.ask, tasks, tasks))
            continue;
        spare++;
        if (host->gpu_capacity == gpus)
            *vec_add(hosts) = id;
    }
    hosts->count = spare > 0 ? 0 : hosts->count;
    placer->depth--;
}
