#include "core/profile/whole_hosts.h"

#include "core/profile/node_space.h"

#include <string.h>

#define FIRST_REACH (30 * SECOND)
#define STEP 8
#define NO_START INT64_C(-1)

typedef struct {
    Time end;
    uint32_t slot;
    HostId host; /* NO_ID if it has several */
} End;

/* For each STEP hosts of a FreeOrder, a bitset of them and of those before. */
typedef struct {
    uint64_t version;
    uint64_t *bitsets;
    Time *firsts; /* when the first of each STEP is free */
} Prefixes;

/* In this pass, no job of a shape with so long an estimate can reserve from an earlier time. */
typedef struct {
    Time estimate, from;
} Bound;

typedef struct {
    uint64_t pass;
    VEC(Bound) bounds; /* none is outdone by another */
} Bounds;

struct WholeHosts {
    const Model *model;
    Timelines *timelines;
    const RunningSet *jobs;
    uint32_t host_count, words;
    Time now, epoch;    /* the latter is time 0 in Unix time, by which Slurm rounds */
    VEC(End) ends;      /* of the running jobs, in order */
    Prefixes *prefixes; /* by FreeOrder.id */
    Bounds *bounds;     /* by shape */
    uint64_t pass;
    bool skips;
    NodeSpace space;
    /* Scratch space. */
    uint64_t *usable, *barred;
    VEC(FreeTime) free;
    IdList candidates;
    Placement placement;
};

WholeHosts *whole_hosts_new(Timelines *timelines, const RunningSet *jobs) {
    const Model *model = jobs->model;
    const uint32_t host_count = model->scenario->cluster.host_count;
    WholeHosts *all = g_new(WholeHosts, 1);
    *all = (WholeHosts){model,
                        timelines,
                        jobs,
                        host_count,
                        bitset_words(host_count),
                        .epoch = model->workload->dated ? model->workload->origin : 0,
                        .prefixes = g_new0(Prefixes, model->shape_count),
                        .bounds = g_new0(Bounds, model->shape_count),
                        .skips = model->scenario->policy.skips,
                        .usable = bitset_new(host_count),
                        .barred = bitset_new(host_count)};
    node_space_init(&all->space, host_count);
    return all;
}

void whole_hosts_free(WholeHosts *all) {
    if (!all)
        return;
    for (uint32_t shape = 0; shape < all->model->shape_count; shape++) {
        g_free(all->prefixes[shape].bitsets);
        g_free(all->prefixes[shape].firsts);
        g_free(all->bounds[shape].bounds.items);
    }
    node_space_clear(&all->space);
    void *const blocks[] = {all->ends.items,       all->prefixes,        all->bounds,
                            all->free.items,       all->usable,          all->barred,
                            all->candidates.items, all->placement.items, all};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++)
        g_free(blocks[i]);
}

/* ---- Running jobs ---- */

/* How many are planned to end by a time. */
static uint32_t ends_by(const WholeHosts *all, Time time) {
    const End *ends = all->ends.items;
    uint32_t low = 0;
    for (uint32_t count = all->ends.count; count > 1; count -= count / 2)
        low += ends[low + count / 2].end <= time ? count / 2 : 0;
    return low + (low < all->ends.count && ends[low].end <= time);
}

static JobId end_job(const WholeHosts *all, const End *end) {
    return running_set_slot(all->jobs, end->slot)->demand.job;
}

void whole_hosts_notice(WholeHosts *all, const Running *running, bool holds) {
    all->pass += !holds; /* what has been ruled out may now be possible */
    vec_reserve(&all->ends, all->ends.count + 1);
    End *ends = all->ends.items;
    /* Equal ends are in order of submission. */
    uint32_t at = ends_by(all, running->planned_end);
    for (uint32_t low = ends_by(all, running->planned_end - 1); low < at;) {
        const uint32_t middle = (low + at) / 2;
        if (end_job(all, &ends[middle]) < running->demand.job)
            low = middle + 1;
        else
            at = middle;
    }
    if (!holds) {
        memmove(ends + at, ends + at + 1, (--all->ends.count - at) * sizeof *ends);
        return;
    }
    memmove(ends + at + 1, ends + at, (all->ends.count++ - at) * sizeof *ends);
    ends[at] = (End){running->planned_end, running->slot,
                     running->placement.count == 1 ? running->placement.items[0].host : NO_ID};
}

static bool end_frees_usable(const WholeHosts *all, const End *end) {
    if (end->host != NO_ID)
        return bitset_has(all->usable, end->host);
    VEC_EACH (alloc, &running_set_slot(all->jobs, end->slot)->placement)
        if (bitset_has(all->usable, alloc->host))
            return true;
    return false;
}

/* The first running job from a place on that is on a usable host; past the last if there is none. */
static uint32_t next_usable_end(const WholeHosts *all, uint32_t at) {
    while (at < all->ends.count && !end_frees_usable(all, &all->ends.items[at]))
        at++;
    return at;
}

/* A bitset of the hosts that are free by a time, and of up to STEP more. */
static const uint64_t *hosts_free_by(WholeHosts *all, const FreeOrder *order, Time time) {
    Prefixes *prefixes = &all->prefixes[order->id];
    const uint32_t steps = (all->host_count + STEP - 1) / STEP;
    if (!prefixes->bitsets)
        *prefixes = (Prefixes){0, g_new(uint64_t, (size_t)steps * all->words), g_new0(Time, steps)};
    for (uint32_t step = 0; prefixes->version != order->version && step < steps; step++) {
        uint64_t *bitset = prefixes->bitsets + (size_t)step * all->words;
        for (uint32_t word = 0; word < all->words; word++)
            bitset[word] = step > 0 ? (bitset - all->words)[word] : 0;
        prefixes->firsts[step] = order->sorted[(size_t)step * STEP].from;
        for (uint32_t i = step * STEP; i < MIN((step + 1) * STEP, all->host_count); i++)
            bitset_add(bitset, order->sorted[i].host);
    }
    prefixes->version = order->version;
    return prefixes->bitsets + (size_t)times_last_by(prefixes->firsts, steps, time) * all->words;
}

/* ---- Reservations ---- */

void whole_hosts_reset(WholeHosts *all, Time now) {
    all->now = now;
    all->pass++;
    node_space_reset(&all->space, now);
}

void whole_hosts_close(WholeHosts *all, const uint64_t *hosts) {
    node_space_reserve(&all->space, hosts, all->now, NEVER);
}

const uint64_t *whole_hosts_barred(WholeHosts *all, Time estimate) {
    node_space_reserved(&all->space, 0, time_after(all->now, estimate), all->barred);
    return all->barred;
}

/* ---- Finding a start ---- */

/* Why a job cannot start before the end of some running job: that, the first on its usable hosts, and the
 * last there that ends too soon. It holds while they are on usable hosts, and no other host has become
 * usable. */
typedef struct {
    uint32_t ends[3]; /* places in WholeHosts.ends */
    Time start;       /* 0 if nothing is known */
} Delay;

typedef struct {
    const Demand *demand;
    const FreeOrder *order;
    const uint64_t *hosts;
    uint32_t wanted; /* the fewest that it can be placed on */
    Time estimate;
    bool any_will_do; /* of the hosts that are free */
    Delay delay;
} Search;

/* Sets `usable` to the job's hosts that have no reservation from a stretch until some time. Returns whether
 * any of them was not usable before. */
static bool usable_find(WholeHosts *all, const Search *search, uint32_t stretch, Time until) {
    const uint64_t *reserved = all->barred, *hosts = search->hosts;
    uint64_t *usable = all->usable, gained = 0;
    node_space_reserved(&all->space, stretch, until, all->barred);
    for (uint32_t word = 0, words = all->words; word < words; word++) {
        const uint64_t bits = hosts[word] & ~reserved[word];
        gained |= bits & ~usable[word];
        usable[word] = bits;
    }
    return gained != 0;
}

static bool delay_holds(const WholeHosts *all, const Delay *delay, Time latest) {
    for (size_t i = 0; delay->start > latest && i < G_N_ELEMENTS(delay->ends); i++)
        if (!end_frees_usable(all, &all->ends.items[delay->ends[i]]))
            return false;
    return delay->start > latest;
}

/* Sets `free` to the usable hosts that are free by a time, or to `most` or more of them. Returns whether they
 * are enough. */
static bool free_gather(WholeHosts *all, const Search *search, Time latest, uint32_t most) {
    const uint64_t *free = hosts_free_by(all, search->order, latest);
    vec_reserve(&all->free, all->host_count);
    uint32_t count = 0;
    for (uint32_t word = 0, words = all->words; word < words && count < most; word++)
        for (uint64_t left = free[word] & all->usable[word]; left; left &= left - 1) {
            const HostId host = word * WORD_BITS + (uint32_t)__builtin_ctzll(left);
            all->free.items[count] = (FreeTime){search->order->by_host[host], host};
            count += search->order->by_host[host] <= latest;
        }
    all->free.count = count;
    return count >= search->wanted;
}

/* If so, `candidates` has just the hosts that it takes. */
static bool places_at(WholeHosts *all, const Search *search, Time at) {
    all->candidates.count = 0;
    VEC_EACH (free, &all->free)
        if (free->from <= at)
            *vec_add(&all->candidates) = free->host;
    if (all->candidates.count < search->wanted)
        return false;
    if (all->candidates.count == search->wanted && search->any_will_do)
        return true;
    if (!timelines_place_on(all->timelines, search->demand, at, &all->candidates, &all->placement))
        return false;
    all->candidates.count = 0;
    VEC_EACH (alloc, &all->placement)
        *vec_add(&all->candidates) = alloc->host;
    return true;
}

/* When so many of the free hosts as the job needs are. It reorders them. */
static Time enough_free_from(WholeHosts *all, const Search *search) {
    FreeTime *first = all->free.items, *last = first + search->wanted - 1;
    for (FreeTime *next = first + 1; next < first + all->free.count; next++) {
        FreeTime *at = MIN(next, last);
        const FreeTime entry = *next;
        if (next > last && entry.from >= last->from)
            continue;
        *next = *at;
        for (; at > first && at[-1].from > entry.from; at--)
            *at = at[-1];
        *at = entry;
    }
    return last->from;
}

/* The first running job after the last that is on a usable host and ends before some time; or `least`. */
static uint32_t first_end_from(const WholeHosts *all, Time time, uint32_t least) {
    uint32_t at = ends_by(all, time - 1);
    while (at > least && !end_frees_usable(all, &all->ends.items[at - 1]))
        at--;
    return MAX(at, least);
}

/* Doubles a reach until it takes in a running job, if there is one at that place. */
static Time reach_extend(const WholeHosts *all, Time anchor, Time reach, uint32_t at) {
    while (at < all->ends.count && all->ends.items[at].end > time_after(anchor, reach))
        reach = time_after(reach, reach);
    return reach;
}

/* When a job can start on the hosts that were gathered, if that is by `latest`, with its place there; else
 * NO_START. */
static Time grouped_start(WholeHosts *all, Search *search, Time latest) {
    const Time soonest = enough_free_from(all, search);
    if (soonest <= all->now && places_at(all, search, all->now))
        return all->now;
    const End *ends = all->ends.items;
    uint32_t next = next_usable_end(all, 0);
    if (next == all->ends.count)
        return NO_START;
    const Time anchor = time_after(ends[next].end, FIRST_REACH - (ends[next].end + all->epoch) % FIRST_REACH);
    /* The groups that end too soon need not be gone through: whatever they are, the one after them has the
     * least reach that takes in the job which follows their last. */
    const uint32_t first = next;
    if (all->skips && soonest > all->now)
        next = first_end_from(all, soonest, next);
    const uint32_t past_too_soon = next;
    for (Time reach = reach_extend(all, anchor, FIRST_REACH, next); next < all->ends.count;) {
        /* A group ends with the first job on those hosts after which the next job anywhere is out of reach.
         */
        uint32_t last = MAX(next + 1, ends_by(all, time_after(anchor, reach))) - 1;
        const uint32_t after = next_usable_end(all, last);
        for (last = after < all->ends.count ? after : last; !end_frees_usable(all, &ends[last]);)
            last--;
        const Time at = MAX(ends[last].end, all->now);
        if (at > latest && all->skips && soonest > all->now && next == past_too_soon)
            search->delay = (Delay){{last, first, MAX(next, first + 1) - 1}, at};
        if (at > latest)
            break;
        if (soonest <= at && places_at(all, search, at))
            return at;
        next = next_usable_end(all, last + 1);
        reach = reach_extend(all, anchor, time_after(reach, reach), last + 1);
    }
    return NO_START;
}

/* The same, on the hosts that are usable from a time in a stretch. */
static Time start_from(WholeHosts *all, Search *search, uint32_t stretch, Time from, Time latest) {
    if (!usable_find(all, search, stretch, time_after(from, search->estimate)) &&
        delay_holds(all, &search->delay, latest))
        return NO_START;
    search->delay.start = 0;
    return free_gather(all, search, latest, NO_ID) ? grouped_start(all, search, latest) : NO_START;
}

static Time round_down(const WholeHosts *all, Time time, Time resolution) {
    return time == NEVER ? NEVER : time - (time + all->epoch) % resolution;
}

/* Reserves the candidates, unless one of them is already. */
static bool placement_reserve(WholeHosts *all, Time start, Time estimate, Time resolution) {
    const Time from = MAX(round_down(all, start, resolution), all->now);
    const Time until = MAX(round_down(all, time_after(start, estimate), resolution), from + resolution);
    uint64_t *hosts = memset(all->barred, 0, all->words * sizeof *hosts);
    VEC_EACH (host, &all->candidates)
        bitset_add(hosts, *host);
    if (node_space_meets(&all->space, hosts, from, until - 1))
        return false;
    node_space_reserve(&all->space, hosts, from, until);
    return true;
}

static Bounds *bounds_of(const WholeHosts *all, const Shape *shape) {
    Bounds *known = &all->bounds[shape->id];
    if (known->pass != all->pass)
        known->bounds.count = 0;
    known->pass = all->pass;
    return known;
}

static void bounds_add(Bounds *known, Bound bound) {
    for (uint32_t i = known->bounds.count; i-- > 0;)
        if (known->bounds.items[i].estimate >= bound.estimate && known->bounds.items[i].from <= bound.from)
            known->bounds.items[i] = known->bounds.items[--known->bounds.count];
    *vec_add(&known->bounds) = bound;
}

/* A time before which too few hosts could be reserved for a job. Reservations only grow in a pass, so it is
 * no earlier than for a shorter job before it. */
static Time first_hope(WholeHosts *all, const Search *search, HostReserving rules) {
    Bounds *known = bounds_of(all, search->demand->shape);
    Time from = all->now;
    VEC_EACH (bound, &known->bounds)
        from = bound->estimate <= search->estimate ? MAX(from, bound->from) : from;
    const Time began = from;
    for (uint32_t stretch = node_space_stretch(&all->space, from); from <= all->now + rules.window;) {
        const uint32_t release = node_space_next_release(&all->space, stretch, search->hosts);
        const Time until = round_down(all, time_after(from, search->estimate), rules.resolution) - 1;
        usable_find(all, search, stretch, MAX(until, from));
        if (free_gather(all, search, node_space_start(&all->space, release), search->wanted))
            break;
        from = node_space_start(&all->space, stretch = release);
    }
    if (from > began)
        bounds_add(known, (Bound){search->estimate, from});
    return from;
}

Time whole_hosts_reserve(WholeHosts *all, const Demand *demand, HostReserving rules) {
    Search search = {demand,
                     free_times_of(timelines_free_times(all->timelines), demand->shape),
                     demand->shape->hosts->bits,
                     shape_least_hosts(demand->shape),
                     all->model->jobs[demand->job].estimate,
                     .any_will_do = timelines_any_host_will_do(all->timelines, demand)};
    NodeSpace *space = &all->space;
    const Time horizon = all->now + rules.window;
    uint32_t stretch = 0;
    if (all->skips)
        stretch = node_space_last_release(
            space, node_space_stretch(space, first_hope(all, &search, rules) - 1), search.hosts);
    for (Time from = node_space_start(space, stretch); from <= horizon;) {
        /* Where a reservation ends before the job could start, Slurm looks again from there. */
        const uint32_t next = node_space_next_release(space, stretch, search.hosts);
        const Time release = node_space_start(space, next);
        const Time found = start_from(all, &search, stretch, from, release);
        const Time start = MAX(found, from);
        if (found == NO_START) {
            from = release;
            stretch = next;
            continue;
        }
        if (start > horizon)
            return start == NEVER ? NEVER : NO_START;
        if (placement_reserve(all, start, search.estimate, rules.resolution))
            return start;
        from = start > from ? start : MIN(start + rules.resolution, release);
        stretch = node_space_stretch(space, from);
    }
    return NO_START;
}
