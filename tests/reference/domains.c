/* "Domains", and LSF's compute units but for `balance`, `usablecuslots` and `excl`. */
#include "core/alloc/traits.h"
#include "tests/reference/world.h"

/* The domains that a job may use, in the order in which it goes through them. */
typedef struct {
    const Attempt *attempt;
    const Alternative *alternative;
    const DomainLevel *level;
    uint32_t domains[REF_HOSTS + 1], count;
    int32_t room[REF_HOSTS + 1]; /* by place in `domains`: hosts, or with no ptile tasks */
    int32_t need;
} Survey;

static Amount free_in(const Survey *survey, uint32_t domain) {
    const Attempt *attempt = survey->attempt;
    const int32_t least = chunk_least_tasks(survey->alternative->chunks);
    Amount free = 0;
    EACH_HOST (host, attempt->world) {
        if (attempt->by_slurm && !ref_host_offers(attempt, survey->alternative, host, least, least))
            continue;
        if (survey->level->of_host[host] == domain && (attempt->every_host || attempt->world->up[host]))
            free += survey->alternative->locality->by_gpus
                        ? ref_idle_gpus(attempt->world, attempt->snapshot, host)
                        : attempt->snapshot->hosts[host].free[RESOURCE_CPU];
    }
    return free;
}

static bool goes_before(const Survey *survey, uint32_t domain, uint32_t other) {
    const DomainOrder order = survey->alternative->locality->order;
    if (domain == survey->level->count || order == DOMAINS_LISTED)
        return false;
    return order == DOMAINS_FULLEST ? free_in(survey, domain) < free_in(survey, other)
                                    : free_in(survey, domain) > free_in(survey, other);
}

static bool counts_hosts(const Alternative *alternative) {
    return alternative->chunks->span == SPAN_TILE || alternative->chunks->span == SPAN_ONE;
}

static int32_t room_in(const Survey *survey, uint32_t domain) {
    const Chunk *chunk = survey->alternative->chunks;
    const int32_t share =
        chunk->span == SPAN_TILE ? MIN(chunk->span_size, chunk->min_tasks) : chunk->min_tasks;
    const int32_t step = counts_hosts(survey->alternative) ? share
                         : chunk->span == SPAN_BLOCK       ? chunk->span_size
                                                           : 1;
    int32_t room = 0;
    EACH_HOST (host, survey->attempt->world) {
        if (survey->level->of_host[host] == domain)
            room += ref_host_offers(survey->attempt, survey->alternative, host, share, step) /
                    (counts_hosts(survey->alternative) ? share : 1);
    }
    return room;
}

static bool place_chosen(const Survey *survey, const DomainChoice *choice, Allocations *allocs) {
    Attempt attempt = *survey->attempt;
    attempt.domains = choice;
    return ref_place_alternative(&attempt, survey->alternative, allocs);
}

static bool place_in(const Survey *survey, uint32_t domain, Allocations *allocs) {
    DomainChoice choice = {.level = survey->level};
    choice.place[domain] = 1;
    choice.most_hosts[domain] = REF_HOSTS;
    return place_chosen(survey, &choice, allocs);
}

static Survey survey_of(const Attempt *attempt, const Alternative *alternative) {
    const Locality *locality = alternative->locality;
    Survey survey = {attempt, alternative,
                     .level = &attempt->world->scenario->placement_rules->levels[locality->level]};
    for (uint32_t domain = 0; domain < survey.level->count + (locality->level == 0); domain++) {
        uint32_t at = survey.count++;
        for (; at > 0 && goes_before(&survey, domain, survey.domains[at - 1]); at--)
            survey.domains[at] = survey.domains[at - 1];
        survey.domains[at] = domain;
    }
    for (uint32_t i = 0; i < survey.count; i++)
        survey.room[i] = room_in(&survey, survey.domains[i]);
    for (const Chunk *chunk = alternative->chunks; chunk < alternative->chunks + alternative->chunk_count;
         chunk++)
        survey.need += !counts_hosts(alternative) ? chunk->min_tasks
                       : chunk->span == SPAN_TILE ? (chunk->min_tasks - 1) / chunk->span_size + 1
                                                  : 1;
    for (uint32_t i = 0; i < survey.count && alternative->chunk_count == 1; i++)
        if (survey.room[i] < survey.need && place_in(&survey, survey.domains[i], &(Allocations){0}))
            survey.room[i] = survey.need;
    return survey;
}

/* The room of the `count` roomiest domains from a place on. */
static int32_t most_room(const Survey *survey, uint32_t from, uint32_t count) {
    bool taken[REF_HOSTS + 1] = {0};
    int32_t room = 0;
    for (uint32_t n = 0; n < count && from + n < survey->count; n++) {
        uint32_t best = NO_ID;
        for (uint32_t i = from; i < survey->count; i++)
            best = !taken[i] && (best == NO_ID || survey->room[i] > survey->room[best]) ? i : best;
        taken[best] = true;
        room += survey->room[best];
    }
    return room;
}

/* How few have room for the job; one more than there are if all have not. */
static uint32_t fewest(const Survey *survey) {
    uint32_t count = 1;
    while (count <= survey->count && most_room(survey, 0, count) < survey->need)
        count++;
    return count;
}

static bool place_in_one(const Survey *survey, Allocations *allocs) {
    for (uint32_t i = 0; i < survey->count; i++)
        if (place_in(survey, survey->domains[i], allocs))
            return true;
    return false;
}

/* Takes each domain if the roomiest of the later ones can hold the rest. */
static bool place_in_so_many(const Survey *survey, uint32_t count, Allocations *allocs) {
    DomainChoice choice = {.level = survey->level, .in_turn = true};
    int32_t left = survey->need;
    for (uint32_t i = 0; i < survey->count && count; i++) {
        if (!survey->room[i] || survey->room[i] + most_room(survey, i + 1, count - 1) < left)
            continue;
        choice.place[survey->domains[i]] = (int32_t)i + 1;
        choice.most_hosts[survey->domains[i]] = REF_HOSTS;
        left -= survey->room[i];
        count--;
    }
    return left <= 0 && place_chosen(survey, &choice, allocs);
}

static bool place_segments(const Survey *survey, int32_t segment, Allocations *allocs) {
    DomainChoice choice = {.level = survey->level};
    for (uint32_t i = 0; i < survey->count; i++) {
        choice.place[survey->domains[i]] = (int32_t)i + 1;
        choice.most_hosts[survey->domains[i]] = survey->room[i] / segment * segment;
    }
    return place_chosen(survey, &choice, allocs);
}

/* How few domains would hold it with every host up and idle. */
static uint32_t fewest_ever(const World *world, JobId job, const Alternative *alternative) {
    const Snapshot idle = ref_snapshot_idle(world);
    const Attempt attempt = {
        .world = (World *)world, .job = job, .snapshot = &idle, .at = NEVER, .every_host = true};
    const Survey survey = survey_of(&attempt, alternative);
    Survey proper = survey;
    proper.count--; /* the hosts that are in none count only if it cannot do without them */
    Allocations allocs;
    if (place_in_one(&proper, &allocs))
        return 1;
    return fewest(&proper) <= proper.count ? fewest(&proper) : fewest(&survey);
}

bool ref_place_in_domains(const Attempt *attempt, const Alternative *alternative, Allocations *allocs) {
    const Locality *locality = alternative->locality;
    const Survey survey = survey_of(attempt, alternative);
    if (locality->level != 0) {
        const uint32_t most = MIN(locality->most, locality->fewest ? fewest(&survey) : survey.count);
        return most == 1 ? place_in_one(&survey, allocs) : place_in_so_many(&survey, most, allocs);
    }
    if (locality->segment ? place_segments(&survey, (int32_t)locality->segment, allocs)
                          : place_in_one(&survey, allocs))
        return true;
    if (!locality->any_required)
        return (locality->segment && place_in_one(&survey, allocs)) ||
               place_in_so_many(&survey, MAX(2, fewest(&survey)), allocs) ||
               ref_place_alternative(attempt, alternative, allocs);
    const uint32_t count = fewest_ever(attempt->world, attempt->job, alternative);
    return !locality->segment && count > 1 && place_in_so_many(&survey, count, allocs);
}

bool ref_straddles(const World *world, const RefRun *run) {
    const Shape *shape = ref_shape(world, run->job);
    const Alternative *alternative = shape->alternatives;
    while (alternative->chunks != run->allocs.items[0].chunk)
        alternative++;
    if (!alternative->locality || alternative->locality->level != 0)
        return false;
    const DomainLevel *level = world->scenario->placement_rules->levels;
    uint32_t hosts[REF_HOSTS + 1] = {0}, count = 0;
    EACH_ALLOCATION (alloc, &run->allocs)
        count += hosts[level->of_host[alloc->host]]++ == 0;
    bool split = false;
    for (uint32_t domain = 0; alternative->locality->segment && domain <= level->count; domain++)
        split |= hosts[domain] % alternative->locality->segment != 0;
    return alternative->locality->segment ? split : count > fewest_ever(world, run->job, alternative);
}
