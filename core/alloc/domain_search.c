/* Places an alternative over the level above hosts: NVLink domains, Slurm's blocks and LSF's compute units.
 * It chooses the domains, and the usual rules choose the hosts within each. */
#include "core/alloc/search.h"

#include <stdlib.h>

/* One alternative of a search, on its level. */
typedef struct {
    Search *search;
    const Alternative *alternative;
    const Locality *locality;
    const DomainLevel *level;
    const DomainNeed *need;
    Placement *allocs;
    DomainRooms *domains; /* those that are still in question */
} Descent;

/* Which domains are in question. Hosts that are in none count as one more, which comes last. */
typedef enum {
    AMONG_ALL,
    AMONG_DOMAINS, /* without those hosts */
    AMONG_LOOSE,   /* without the domains that are required */
} Among;

static Descent descent_of(Search *search, const Alternative *alternative, Placement *allocs) {
    const Locality *locality = alternative->locality;
    return (Descent){search,
                     alternative,
                     locality,
                     &search->ask.scenario->placement_rules->levels[locality->level],
                     &search->traits->domain_needs[alternative - search->ask.demand->shape->alternatives],
                     allocs,
                     &search->scratch->domains};
}

/* ---- What the counters show ---- */

/* False only if no `most` domains have as many idle hosts as the job needs. */
static bool idle_hosts_suffice(const Descent *descent, uint32_t most) {
    const LevelLoad *level = &descent->search->state->domains[descent->locality->level];
    int64_t wanted = descent->search->placer->skips ? descent->need->idle_hosts : 0;
    for (int32_t idle = level->most_idle; idle > 0 && most > 0 && wanted > 0; idle--) {
        const uint32_t domains = MIN(most, level->with_idle[idle]);
        wanted -= (int64_t)domains * idle;
        most -= domains;
    }
    return wanted <= 0;
}

/* What a domain must have free to hold all of the job. */
static DomainLoad least_load(const Descent *descent) {
    const DomainNeed *need = descent->need;
    const bool counts_cpu = descent->search->ask.demand->counting != COUNTING_GPUS;
    return descent->search->placer->skips
               ? (DomainLoad){{need->gpus, counts_cpu ? need->cpu : -UNLIMITED}, need->idle_hosts, 0}
               : (DomainLoad){{0, -UNLIMITED}, 0, 0};
}

static inline bool load_covers(const DomainLoad *load, const DomainLoad *least) {
    return (load->free.gpus >= least->free.gpus) & (load->idle_hosts >= least->idle_hosts) &
           (load->free.cpu >= least->free.cpu);
}

/* At least as many steps as a domain has room for. */
static int32_t room_bound(const Descent *descent, const DomainLoad *load, const DomainLoad *least) {
    const DomainNeed *need = descent->need;
    if (!descent->search->placer->skips || (need->short_last && load_covers(load, least)))
        return need->steps;
    const Amount most = need->whole_hosts ? load->idle_hosts
                        : need->step_gpus ? load->free.gpus / need->step_gpus
                                          : need->steps;
    return (int32_t)MIN(most, need->steps);
}

static inline Amount domain_key(const Descent *descent, uint32_t id, const DomainLoad *load) {
    const Locality *locality = descent->locality;
    const Amount free = locality->by_gpus ? load->free.gpus : load->free.cpu;
    const Amount sign = locality->order == DOMAINS_LISTED ? 0 : locality->order == DOMAINS_FULLEST ? 1 : -1;
    return id == descent->level->count ? UNLIMITED : sign * free;
}

static bool is_in_question(const Descent *descent, Among among, uint32_t id, const DomainLoad *load) {
    const Demand *demand = descent->search->ask.demand;
    const uint32_t level = descent->locality->level;
    if (level > 0 && demand->shape->excl_level == level && demand->counting <= COUNTING_HELD &&
        load->jobs > 0)
        return false;
    return among == AMONG_DOMAINS ? id < descent->level->count
                                  : among == AMONG_ALL || !descent->level->required[id];
}

/* Lists the domains that may hold all of the job, or else some of it. */
static void domains_list(const Descent *descent, Among among, bool whole) {
    const Locality *locality = descent->locality;
    const DomainLoad *loads = descent->search->state->domains[locality->level].loads,
                     least = least_load(descent);
    DomainRooms *domains = descent->domains;
    vec_reserve(domains, locality->domain_count);
    domains->count = 0;
    for (const uint32_t *id = locality->domains; id < locality->domains + locality->domain_count; id++) {
        const DomainLoad *load = &loads[*id];
        const int32_t room = whole ? load_covers(load, &least) : room_bound(descent, load, &least);
        if (room > 0 && is_in_question(descent, among, *id, load))
            domains->items[domains->count++] =
                (DomainRoom){*id, room, INT32_MAX, domain_key(descent, *id, load)};
    }
}

static int domain_compare(const void *left, const void *right) {
    const DomainRoom *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->domain > b->domain) - (a->domain < b->domain);
}

/* ---- One domain ---- */

/* The first in order that may hold the job, or where any will do just one of them; or NO_ID. */
static uint32_t domain_likeliest(const Descent *descent, Among among) {
    const Locality *locality = descent->locality;
    const DomainLoad *loads = descent->search->state->domains[locality->level].loads,
                     least = least_load(descent);
    /* None can be fuller than one that it would fill. */
    const Amount enough = !descent->search->ordered || locality->order == DOMAINS_LISTED ? UNLIMITED
                          : locality->order == DOMAINS_FULLEST && locality->by_gpus      ? least.free.gpus
                                                                                         : -UNLIMITED;
    uint32_t best = NO_ID;
    Amount best_key = INT64_MAX;
    for (const uint32_t *id = locality->domains, *end = id + locality->domain_count; id < end; id++) {
        const DomainLoad *load = &loads[*id];
        const Amount key = domain_key(descent, *id, load);
        if (!(load_covers(load, &least) & (key < best_key)) || !is_in_question(descent, among, *id, load))
            continue;
        best = *id;
        best_key = key;
        if (key <= enough)
            break;
    }
    return best;
}

static bool place_within(const Descent *descent, const HostSpan *within) {
    descent->search->within = within;
    const bool placed = alternative_place_within(descent->search, descent->alternative, descent->allocs);
    descent->search->within = NULL;
    return placed;
}

/* The first that fits is nearly always the first that may, so the rest are listed only if it is not. */
static bool place_in_one(const Descent *descent, Among among) {
    const uint32_t likeliest = idle_hosts_suffice(descent, 1) ? domain_likeliest(descent, among) : NO_ID;
    if (likeliest == NO_ID || place_within(descent, &descent->level->domains[likeliest]))
        return likeliest != NO_ID;
    DomainRooms *domains = descent->domains;
    domains_list(descent, among, true);
    while (domains->count > 0) {
        DomainRoom *best = domains->items, *last = &domains->items[--domains->count];
        for (DomainRoom *other = best + 1; other <= last; other++)
            best = other->key <= best->key && domain_compare(other, best) < 0 ? other : best;
        const uint32_t id = best->domain;
        *best = *last;
        if (id != likeliest && place_within(descent, &descent->level->domains[id]))
            return true;
    }
    return false;
}

/* ---- The room in each domain ---- */

static int larger_first(const void *left, const void *right) {
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a < b) - (a > b);
}

/* The domains' rooms, the largest first. */
static IdList *rooms_sorted(const Descent *descent) {
    IdList *rooms = &descent->search->scratch->rooms;
    rooms->count = 0;
    VEC_EACH (domain, descent->domains)
        *vec_add(rooms) = (uint32_t)domain->room;
    if (rooms->count > 1)
        qsort(rooms->items, rooms->count, sizeof *rooms->items, larger_first);
    return rooms;
}

/* How many of the largest rooms it takes to hold so many steps; NO_ID if more than `most`. */
static uint32_t rooms_needed(const IdList *rooms, int64_t steps, uint32_t most) {
    uint32_t count = 0;
    while (steps > 0 && count < MIN(rooms->count, most))
        steps -= rooms->items[count++];
    return steps > 0 ? NO_ID : count;
}

/* The same, if they are to be divided evenly. */
static uint32_t rooms_needed_evenly(const IdList *rooms, uint32_t steps, uint32_t least, uint32_t most) {
    for (uint32_t count = 1; count <= MIN(rooms->count, most) && steps / count >= MAX(least, 1); count++)
        if (rooms->items[count - 1] >= steps / count &&
            (steps % count == 0 || rooms->items[steps % count - 1] > steps / count))
            return count;
    return NO_ID;
}

/* The steps that the job must have in each domain that it takes, though one of them be its short last. */
static int32_t least_steps(const Descent *descent) {
    const Chunk *chunk = descent->alternative->chunks;
    const int32_t step = chunk_step(chunk), tasks = descent->locality->least_tasks;
    const int32_t missing = tasks ? (step - chunk->min_tasks % step) % step : 0;
    return CLAMP((tasks + missing + step - 1) / step, 1, descent->need->steps);
}

/* Leaves out the domains that cannot be among `most` that hold the job, even with the roomiest others. */
static void domains_prune(const Descent *descent, uint32_t most) {
    DomainRooms *domains = descent->domains;
    int64_t roomiest = 0, all = 0;
    VEC_EACH (domain, domains) {
        roomiest = MAX(roomiest, domain->room);
        all += domain->room;
    }
    const int64_t steps = descent->need->steps,
                  least = steps - roomiest * (MIN(most, domains->count + 1) - 1);
    uint32_t kept = 0;
    VEC_EACH (domain, domains)
        if (domain->room >= least && all >= steps)
            domains->items[kept++] = *domain;
    domains->count = kept;
}

/* Whether a domain has room for just as many steps as it has idle hosts. */
static bool counters_tell_room(const Descent *descent) {
    const Search *search = descent->search;
    const Filter *filter = search->filter;
    return descent->need->any_idle_host && !filter->avoid && !filter->only && !filter->allows &&
           !filter->take && !search->placer->tiers.beyond[search->tenure];
}

/* How many of `most` steps a domain could take of the job's first and largest chunk, were it the only one. */
static int32_t room_measure(const Descent *descent, uint32_t domain, int32_t most) {
    Search search = *descent->search;
    const Alternative *alternative = descent->alternative;
    const int32_t step = chunk_step(alternative->chunks);
    search.ordered &=
        search.filter->take || search.filter->allows || search.traits->non_monotonic || !search.placer->skips;
    search.within = &descent->level->domains[domain];
    alternative_begin(&search, alternative, descent->allocs);
    alternative_begin_chunk(&search, alternative, alternative->chunks);
    /* Room for the whole job is room for every step, though the last be short. */
    const int32_t wanted = (int32_t)MIN(
        (int64_t)most * step, descent->need->short_last ? alternative->chunks->min_tasks : MAX_SLOTS);
    const int32_t tasks = search_place_some(&search, wanted);
    alternative_end(&search);
    return descent->need->short_last && tasks == wanted ? most : tasks / step;
}

/* Lists, in order, the domains that have room and could be among `most` that hold the job. */
static void rooms_measure(const Descent *descent, Among among, uint32_t most) {
    DomainRooms *domains = descent->domains;
    domains_list(descent, among, false);
    domains_prune(descent, most);
    const bool told = counters_tell_room(descent);
    const int32_t least = least_steps(descent);
    uint32_t kept = 0;
    VEC_EACH (domain, domains) {
        domain->room = told ? domain->room : room_measure(descent, domain->domain, domain->room);
        if (domain->room >= least)
            domains->items[kept++] = *domain;
    }
    domains->count = kept;
    if (kept > 1)
        qsort(domains->items, kept, sizeof *domains->items, domain_compare);
}

/* ---- Several domains ---- */

/* Keeps the first combination of at most `most` domains that holds the job: each in turn is taken if the
 * roomiest of the later ones can hold the rest. */
static void domains_combine(const Descent *descent, IdList *later, uint32_t most) {
    DomainRooms *domains = descent->domains;
    const int32_t least = least_steps(descent);
    int32_t left = descent->need->steps;
    uint32_t kept = 0;
    for (DomainRoom *domain = domains->items; left > 0 && domain < domains->items + domains->count;
         domain++) {
        const uint32_t room = (uint32_t)domain->room;
        uint32_t *own = bsearch(&room, later->items, later->count, sizeof room, larger_first);
        memmove(own, own + 1, (size_t)(later->items + --later->count - own) * sizeof *own);
        const int32_t share = domain->room >= left ? left : MIN(domain->room, left - least);
        if (share < least || rooms_needed(later, left - share, most - kept - 1) == NO_ID)
            continue;
        domain->quota = least > 1 ? share : INT32_MAX;
        domains->items[kept++] = *domain;
        left -= share;
    }
    domains->count = kept;
}

/* Keeps the first `count` domains that can each take an even share. What is over goes one each to the first
 * that have room for it. */
static void domains_balance(const Descent *descent, uint32_t count) {
    const int32_t each = descent->need->steps / (int32_t)count;
    int32_t larger = descent->need->steps % (int32_t)count, smaller = (int32_t)count - larger;
    uint32_t kept = 0;
    VEC_EACH (domain, descent->domains) {
        const bool more = larger > 0 && domain->room > each;
        if (!more && (smaller == 0 || domain->room < each))
            continue;
        --*(more ? &larger : &smaller);
        domain->quota = each + more;
        descent->domains->items[kept++] = *domain;
    }
    descent->domains->count = kept;
}

/* Fills the listed domains in turn, each up to its quota. */
static bool domains_fill(const Descent *descent) {
    Search *search = descent->search;
    const Alternative *alternative = descent->alternative;
    const Chunk *chunk = alternative->chunks, *last = chunk + alternative->chunk_count - 1;
    alternative_begin(search, alternative, descent->allocs);
    alternative_begin_chunk(search, alternative, chunk);
    int32_t left = chunk->max_tasks;
    VEC_EACH (domain, descent->domains) {
        search->within = &descent->level->domains[domain->domain];
        while (left > 0 && domain->quota > 0) {
            const int32_t step = chunk_step(chunk);
            const int32_t placed =
                search_place_some(search, (int32_t)MIN(left, (int64_t)domain->quota * step));
            left -= placed;
            domain->quota -= (placed + step - 1) / step;
            if (left > 0 || chunk == last)
                break;
            alternative_begin_chunk(search, alternative, ++chunk);
            left = chunk->max_tasks;
        }
    }
    search->within = NULL;
    alternative_end(search);
    return chunk == last && chunk->max_tasks - left >= chunk->min_tasks;
}

static bool place_in_several(const Descent *descent, Among among, uint32_t most) {
    const Locality *locality = descent->locality;
    if (most < 2 || descent->need->one_domain || !idle_hosts_suffice(descent, most))
        return false;
    rooms_measure(descent, among, most);
    IdList *rooms = rooms_sorted(descent);
    const uint32_t steps = (uint32_t)descent->need->steps;
    const uint32_t fewest = locality->balance
                                ? rooms_needed_evenly(rooms, steps, (uint32_t)least_steps(descent), most)
                                : rooms_needed(rooms, steps, most);
    if (fewest == NO_ID)
        return false;
    if (locality->balance)
        domains_balance(descent, fewest);
    else if (locality->fewest || most != NO_ID || locality->least_tasks)
        domains_combine(descent, rooms, locality->fewest ? fewest : most);
    return domains_fill(descent);
}

/* Each domain in turn takes as many whole segments as it can. */
static bool place_in_segments(const Descent *descent) {
    const int32_t segment = (int32_t)descent->locality->segment;
    rooms_measure(descent, AMONG_ALL, NO_ID);
    int32_t left = descent->need->steps;
    VEC_EACH (domain, descent->domains)
        left -= domain->quota = MIN(left, domain->room / segment * segment);
    return left == 0 && domains_fill(descent);
}

/* ---- The rules ---- */

uint32_t domains_find_fewest(Placer *placer, const Demand *demand, const Alternative *alternative) {
    Demand unselective = *demand;
    unselective.counting = COUNTING_HELD;
    Search search;
    search_begin(&search, placer, placer->idle, &unselective, NULL);
    search.ordered = true;
    const Descent descent = descent_of(&search, alternative, &search.scratch->trial);
    uint32_t fewest = place_in_one(&descent, AMONG_DOMAINS) ? 1 : NO_ID;
    for (int tries = 0; tries < 2 && fewest == NO_ID && !descent.need->one_domain; tries++) {
        rooms_measure(&descent, tries ? AMONG_ALL : AMONG_DOMAINS, NO_ID);
        fewest = rooms_needed(rooms_sorted(&descent), descent.need->steps, NO_ID);
    }
    search_end(&search);
    return fewest;
}

uint32_t domains_fewest(Placer *placer, const Demand *demand, const Alternative *alternative) {
    const DomainNeed *need =
        &placer_traits(placer, demand->shape)->domain_needs[alternative - demand->shape->alternatives];
    return need->varies ? domains_find_fewest(placer, demand, alternative) : need->fewest;
}

static bool place_in_units(const Descent *descent) {
    const Locality *locality = descent->locality;
    if ((locality->fewest || locality->most == 1 || descent->need->one_domain) &&
        place_in_one(descent, AMONG_DOMAINS))
        return true;
    return place_in_several(descent, AMONG_DOMAINS, locality->most);
}

bool domains_place(Search *search, const Alternative *alternative, Placement *allocs) {
    const Descent descent = descent_of(search, alternative, allocs);
    const Locality *locality = descent.locality;
    if (locality->level > 0)
        return place_in_units(&descent);
    if (!search->ordered && !descent.need->binds)
        return place_within(&descent, NULL);
    if (locality->segment ? place_in_segments(&descent) : place_in_one(&descent, AMONG_ALL))
        return true;
    if (search->traits->one_host)
        return false;
    if (!locality->segment && locality->any_required) {
        const uint32_t fewest = domains_fewest(search->placer, search->ask.demand, alternative);
        if (fewest == NO_ID ? place_within(&descent, NULL) : place_in_several(&descent, AMONG_ALL, fewest))
            return true;
    }
    return locality->any_preferred &&
           (place_in_several(&descent, AMONG_LOOSE, NO_ID) || place_within(&descent, &descent.level->loose));
}
