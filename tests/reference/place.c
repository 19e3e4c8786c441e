/* One job on the cluster: "Choosing hosts" and "Spreading tasks over hosts". */
#include "tests/reference/world.h"

#include <stdlib.h>
#include <string.h>

/* One alternative, partly placed. */
typedef struct {
    const Attempt *attempt;
    const Alternative *alternative;
    const Chunk *chunk; /* the one being placed */
    int32_t placed;     /* of its tasks */
    bool first;         /* the next host would be its first */
    Allocations allocs;
    Snapshot snapshot; /* with `allocs` on it */
} Draft;

static int32_t hosts_of_chunk(const Chunk *chunk) {
    return chunk->span == SPAN_TILE ? (chunk->max_tasks + chunk->span_size - 1) / chunk->span_size : 1;
}

/* The next host's part of an amount that is divided by GPUs. */
static Amount divided_by_gpus(const Draft *draft, Amount amount) {
    const Chunk *chunks = draft->alternative->chunks, *end = chunks + draft->alternative->chunk_count;
    int64_t gpus = 0;
    Amount over = amount;
    for (const Chunk *chunk = chunks; chunk < end; chunk++)
        gpus += (int64_t)chunk->gpu.count * hosts_of_chunk(chunk);
    g_assert(gpus > 0);
    for (const Chunk *chunk = chunks; chunk < end; chunk++)
        over -= amount * chunk->gpu.count / gpus * hosts_of_chunk(chunk);
    return amount * draft->chunk->gpu.count / gpus + (draft->allocs.count < over);
}

static Amount claimed(const Draft *draft, const Allocation *alloc, uint32_t resource) {
    for (uint32_t i = 0; i < alloc->chunk->claim_count; i++) {
        const Claim *claim = &alloc->chunk->claims[i];
        if (claim->resource != resource)
            continue;
        const Attempt *attempt = draft->attempt;
        const Amount amount =
            claim->amount == OWN_MEM ? attempt->world->model->jobs[attempt->job].mem_mib : claim->amount;
        if (claim->rule == CLAIM_BY_GPUS)
            return divided_by_gpus(draft, amount);
        if (claim->rule == CLAIM_BY_TASKS)
            return (amount * alloc->tasks + alloc->chunk->max_tasks - 1) / alloc->chunk->max_tasks;
        if (claim->rule == CLAIM_PER_TASK)
            return amount * alloc->tasks;
        return claim->rule == CLAIM_PER_HOST || alloc->first ? amount : 0;
    }
    return 0;
}

static bool may_use(const Draft *draft, HostId host) {
    const Attempt *attempt = draft->attempt;
    if (attempt->domains) {
        const uint32_t *of_host = attempt->domains->level->of_host;
        int32_t there = 0;
        EACH_ALLOCATION (alloc, &draft->allocs) {
            there += of_host[alloc->host] == of_host[host];
            if (attempt->domains->in_turn &&
                attempt->domains->place[of_host[alloc->host]] > attempt->domains->place[of_host[host]])
                return false;
        }
        if (!attempt->domains->place[of_host[host]] || there >= attempt->domains->most_hosts[of_host[host]])
            return false;
    }
    for (uint32_t i = 0; i < draft->allocs.count; i++) {
        const Allocation *alloc = &draft->allocs.items[i];
        if (alloc->host == host && (alloc->chunk == draft->chunk || draft->alternative->apart))
            return false;
    }
    return bitset_has(draft->chunk->hosts->bits, host) && !(attempt->barred && attempt->barred[host]) &&
           (attempt->every_host || attempt->world->up[host]) &&
           (attempt->at == NEVER || ref_host_is_open(attempt->world, attempt->job, host, attempt->at));
}

/* Whether a host has room for so many tasks. If so, their allocation is just past the last of the draft's. */
static bool has_room(Draft *draft, HostId host, int32_t tasks) {
    const Attempt *attempt = draft->attempt;
    g_assert(draft->allocs.count < REF_ALLOCATIONS);
    if (!may_use(draft, host))
        return false;
    Allocation *alloc = &draft->allocs.items[draft->allocs.count];
    *alloc = (Allocation){.chunk = draft->chunk, .host = host, .tasks = tasks, .first = draft->first};
    alloc->cpu = claimed(draft, alloc, RESOURCE_CPU);
    alloc->mem = claimed(draft, alloc, RESOURCE_MEM);
    if (attempt->gpus_only)
        return ref_choose_gpus(attempt->world, &draft->snapshot, attempt->job, alloc, false);
    draft->allocs.count++;
    const bool room = ref_fit(attempt->world, &draft->snapshot, attempt->job, alloc) &&
                      ref_within_limits(attempt->world, attempt->job, &draft->allocs, attempt->limited,
                                        attempt->every_host) &&
                      (!attempt->has_room || attempt->has_room(attempt, &draft->allocs));
    draft->allocs.count--;
    return room;
}

/* The most tasks that a host can hold of `wanted`: all of them, or a multiple of `step`. */
static int32_t can_hold(Draft *draft, HostId host, int32_t wanted, int32_t step) {
    while (wanted && !has_room(draft, host, wanted))
        wanted = (wanted - 1) / step * step;
    return wanted;
}

static bool take(Draft *draft, HostId host, int32_t tasks) {
    const Attempt *attempt = draft->attempt;
    if (!tasks || !has_room(draft, host, tasks))
        return false;
    const Allocation *alloc = &draft->allocs.items[draft->allocs.count++];
    if (attempt->allows && !attempt->allows(attempt, &draft->allocs)) {
        draft->allocs.count--;
        return false;
    }
    ref_snapshot_put(attempt->world, &draft->snapshot, attempt->job, alloc);
    draft->placed += tasks;
    draft->first = false;
    return true;
}

/* Every host in placement order, each judged with as many of `wanted` tasks as it can hold, limits and
 * reservations aside. */
static Ranking rank_hosts(Draft *draft, int32_t wanted, int32_t step, int32_t in_all) {
    const Attempt *attempt = draft->attempt;
    Attempt unhindered = *attempt;
    unhindered.limited = BY_NO_LIMIT;
    unhindered.has_room = NULL;
    draft->attempt = &unhindered;
    Ranking ranking = {0};
    EACH_HOST (host, draft->attempt->world) {
        const Allocation none = {.chunk = draft->chunk, .host = host};
        const Allocation *alloc =
            can_hold(draft, host, wanted, 1) ? &draft->allocs.items[draft->allocs.count] : &none;
        ranking.items[ranking.count++] = ref_rank(draft->attempt, &draft->snapshot, alloc);
    }
    draft->attempt = attempt;
    qsort(ranking.items, ranking.count, sizeof(Rank), ref_compare_ranks);
    if (ref_uses(attempt->world, "placement", "slurm") && !draft->chunk->order) {
        int32_t offers[REF_HOSTS];
        EACH_HOST (host, attempt->world)
            offers[host] = can_hold(draft, host, wanted, step);
        ref_choose_runs(attempt->world, &ranking, offers, in_all);
    }
    return ranking;
}

/* The first host that can hold the most. */
static bool take_one_host(Draft *draft, int32_t least, int32_t most) {
    for (int32_t tasks = most; tasks >= MAX(least, 1); tasks--) {
        const Ranking ranking = rank_hosts(draft, tasks, tasks, tasks);
        for (uint32_t i = 0; i < ranking.count; i++)
            if (take(draft, ranking.items[i].host, tasks))
                return true;
    }
    return false;
}

static bool claims_per_job(const Chunk *chunk) {
    bool any = chunk->gpu.use != USE_IDLE && chunk->gpu.rule == CLAIM_PER_JOB;
    for (uint32_t i = 0; i < chunk->claim_count; i++)
        any |= chunk->claims[i].rule == CLAIM_PER_JOB;
    return any;
}

/* Each host in turn takes as many as it can hold, up to `most`. */
static void fill_hosts(Draft *draft, int32_t wanted, int32_t step, int32_t most) {
    const Ranking ranking = rank_hosts(draft, most, step, wanted - draft->placed);
    for (uint32_t i = 0; i < ranking.count; i++) {
        const HostId host = ranking.items[i].host;
        const bool first = draft->first;
        /* Less is asked of the hosts after the first, so the order is gone through again. */
        if (take(draft, host, can_hold(draft, host, MIN(most, wanted - draft->placed), step)) && first &&
            claims_per_job(draft->chunk)) {
            fill_hosts(draft, wanted, step, most);
            return;
        }
    }
}

static void tile_hosts(Draft *draft) {
    const int32_t least = draft->chunk->min_tasks, most = draft->chunk->max_tasks,
                  tile = draft->chunk->span_size;
    fill_hosts(draft, most / tile * tile, tile, tile);
    take_one_host(draft, least - draft->placed, MIN(most - draft->placed, tile - 1));
}

static void stripe_hosts(Draft *draft) {
    const Chunk *chunk = draft->chunk;
    const int32_t most = chunk->span_size ? MIN(chunk->span_size, chunk->max_tasks) : chunk->max_tasks;
    const Draft undealt = *draft;
    draft->first = false;
    const Ranking ranking = rank_hosts(draft, most, 1, chunk->max_tasks);
    int32_t room[REF_HOSTS] = {0};
    for (uint32_t i = 0; i < ranking.count; i++)
        room[i] = can_hold(draft, ranking.items[i].host, most, 1);
    /* If a host cannot take what it was dealt, the tasks are dealt again without it. */
    for (bool refused = true; refused;) {
        int32_t dealt[REF_HOSTS] = {0}, left = chunk->max_tasks;
        for (int32_t round = 0; round < most; round++)
            for (uint32_t i = 0; i < ranking.count && left; i++)
                if (dealt[i] < room[i]) {
                    dealt[i]++;
                    left--;
                }
        *draft = undealt;
        refused = false;
        for (uint32_t i = 0; i < ranking.count && !refused; i++)
            if (dealt[i] && !take(draft, ranking.items[i].host, dealt[i])) {
                room[i] = 0;
                refused = true;
            }
    }
}

static bool place_chunk(Draft *draft, const Chunk *chunk) {
    draft->chunk = chunk;
    draft->placed = 0;
    draft->first = true;
    switch (chunk->span) {
    case SPAN_ANY:
        if ((draft->attempt->domains && draft->attempt->domains->in_turn) ||
            !take_one_host(draft, chunk->max_tasks, chunk->max_tasks))
            fill_hosts(draft, chunk->max_tasks, 1, chunk->max_tasks);
        break;
    case SPAN_ONE:
        take_one_host(draft, chunk->min_tasks, chunk->max_tasks);
        break;
    case SPAN_TILE:
        tile_hosts(draft);
        break;
    case SPAN_BLOCK:
        fill_hosts(draft, chunk->max_tasks, chunk->span_size, chunk->max_tasks);
        break;
    case SPAN_STRIPE:
        stripe_hosts(draft);
        break;
    }
    return draft->placed >= chunk->min_tasks;
}

bool ref_place_alternative(const Attempt *attempt, const Alternative *alternative, Allocations *allocs) {
    Draft draft = {.attempt = attempt, .alternative = alternative, .snapshot = *attempt->snapshot};
    for (uint32_t i = 0; i < alternative->chunk_count; i++)
        if (!place_chunk(&draft, &alternative->chunks[i]))
            return false;
    *allocs = draft.allocs;
    return true;
}

int32_t ref_host_offers(const Attempt *attempt, const Alternative *alternative, HostId host, int32_t wanted,
                        int32_t step) {
    Draft draft = {.attempt = attempt,
                   .alternative = alternative,
                   .chunk = alternative->chunks,
                   .snapshot = *attempt->snapshot};
    const int32_t tasks = can_hold(&draft, host, wanted, step);
    return take(&draft, host, tasks) ? tasks : 0;
}

static bool place_best_alternative(const Attempt *attempt, Allocations *allocs) {
    const Shape *shape = ref_shape(attempt->world, attempt->job);
    const Alternative *best = NULL;
    Rank best_rank = {0};
    for (uint32_t i = 0; i < shape->alternative_count; i++) {
        const Alternative *alternative = &shape->alternatives[i];
        Allocations placed;
        if (!(alternative->locality ? ref_place_in_domains : ref_place_alternative)(attempt, alternative,
                                                                                    &placed))
            continue;
        g_assert(placed.count > 0);
        const Rank rank = ref_rank(attempt, attempt->snapshot, &placed.items[0]);
        if (!best || alternative->rank < best->rank ||
            (alternative->rank == best->rank && ref_compare_ranks(&rank, &best_rank) < 0)) {
            best = alternative;
            best_rank = rank;
            *allocs = placed;
        }
    }
    return best;
}

static bool has_own_preference(const Shape *shape) {
    SHAPE_EACH_CHUNK (chunk, shape)
        if (chunk->preference || chunk->gpu.use == USE_SHARED || chunk->gpu.use == USE_MPS)
            return true;
    return false;
}

bool ref_place(const Attempt *attempt, Allocations *allocs) {
    const World *world = attempt->world;
    bool any_rented = false;
    EACH_HOST (host, world)
        any_rented |= world->cluster->hosts[host].rented;
    for (Tenure last = TENURE_OWNED;
         any_rented && last < TENURE_ELASTIC && !has_own_preference(ref_shape(world, attempt->job)); last++) {
        bool barred[REF_HOSTS];
        EACH_HOST (host, world)
            barred[host] = host_tenure(&world->cluster->hosts[host]) > last ||
                           (attempt->barred && attempt->barred[host]);
        Attempt cheaper = *attempt;
        cheaper.barred = barred;
        if (place_best_alternative(&cheaper, allocs))
            return true;
    }
    return place_best_alternative(attempt, allocs);
}

int32_t ref_least_tasks(const Chunk *chunk) {
    return chunk->span == SPAN_ONE    ? chunk->min_tasks
           : chunk->span == SPAN_TILE ? (chunk->min_tasks - 1) % chunk->span_size + 1
                                      : 1;
}

bool ref_could_use(World *world, JobId job, HostId host) {
    const Snapshot idle = ref_snapshot_idle(world);
    const Attempt attempt = {.world = world, .job = job, .snapshot = &idle, .at = NEVER, .every_host = true};
    const Shape *shape = ref_shape(world, job);
    Draft draft = {.attempt = &attempt, .snapshot = idle};
    for (uint32_t i = 0; i < shape->alternative_count; i++) {
        draft.alternative = &shape->alternatives[i];
        Allocations allocs;
        if (!ref_place_alternative(&attempt, draft.alternative, &allocs))
            continue;
        for (uint32_t j = 0; j < draft.alternative->chunk_count; j++) {
            const Chunk *chunk = draft.chunk = &draft.alternative->chunks[j];
            /* Its only host would have to give what is claimed per job. */
            draft.first = chunk->span == SPAN_ONE ||
                          chunk->max_tasks <= (chunk->span == SPAN_TILE ? chunk->span_size : 1);
            if (can_hold(&draft, host, chunk->max_tasks, 1) >= ref_least_tasks(chunk))
                return true;
        }
    }
    return false;
}
