#include "core/profile/timelines.h"

#include "core/profile/timeline.h"

typedef struct {
    HostId host;
    Time from; /* the earliest at which it could take some of the job */
} Candidate;

struct Timelines {
    const Model *model;
    const Calendar *calendar;
    const ClusterState *present;
    FreeTimes *free_times;
    ClusterState *then; /* the hosts that are candidates at one time */
    TimelineContext context;
    HostTimeline *hosts;
    uint64_t *touched; /* a bitset of those with bookings */
    uint64_t *others;  /* scratch space: a bitset of the hosts that are no candidates */
    uint64_t changes;  /* to hosts */
    bool skips, booked;
    bool time_sliced;    /* some job has been, so that hosts may be taken to be free too early */
    IdList sharers;      /* the slots of running jobs that hold shared resources, */
    VEC(Booking) shared; /* and the bookings that will */
    /* The job under consideration. */
    Demand demand;
    Time from, until;
    bool starting;
    Time refused_from;
    Amount *shared_free, *shared_least; /* by resource: at one instant, and the least until it ends */
    VEC(Candidate) candidates;
    const FreeTime *next_host, *last_host; /* those that have yet to be looked at */
    bool roughly;                          /* a host's room is judged by its idle GPU capacity alone */
    VEC(Time) earliest;                    /* the least of the candidates' times, in order */
};

Timelines *timelines_new(Placer *placer, const RunningSet *jobs, const Calendar *calendar,
                         const ClusterState *present) {
    const Cluster *cluster = &jobs->model->scenario->cluster;
    ClusterState *idle = cluster_state_new(jobs->model, true);
    cluster_state_make_lean(idle);
    Timelines *all = g_new(Timelines, 1);
    *all = (Timelines){jobs->model,
                       calendar,
                       present,
                       free_times_new(placer, jobs, present),
                       cluster_state_new(jobs->model, false),
                       .context = {placer, jobs, idle},
                       .hosts = g_new0(HostTimeline, cluster->host_count),
                       .touched = bitset_new(cluster->host_count),
                       .others = bitset_new(cluster->host_count),
                       .skips = jobs->model->scenario->policy.skips,
                       .shared_free = g_new0(Amount, cluster->resource_count),
                       .shared_least = g_new0(Amount, cluster->resource_count)};
    for (HostId host = 0; host < cluster->host_count; host++)
        all->hosts[host].host = host;
    return all;
}

void timelines_free(Timelines *all) {
    if (!all)
        return;
    for (HostId host = 0; host < all->model->scenario->cluster.host_count; host++)
        timeline_clear(&all->hosts[host]);
    cluster_state_free(all->then);
    cluster_state_free(all->context.idle);
    g_free(all->earliest.items);
    free_times_free(all->free_times);
    g_free(all->context.pinned.items);
    g_free(all->hosts);
    g_free(all->touched);
    g_free(all->others);
    g_free(all->sharers.items);
    g_free(all->shared.items);
    g_free(all->shared_free);
    g_free(all->shared_least);
    g_free(all->candidates.items);
    g_free(all);
}

void timelines_reset(Timelines *all, Time now) {
    all->context.now = now;
    all->shared.count = 0;
    all->booked = false;
    BITSET_EACH (host, all->touched, all->model->scenario->cluster.host_count) {
        HostTimeline *timeline = &all->hosts[host];
        timeline->built &= timeline->applied == 0;
        timeline->bookings.count = timeline->partial = 0;
        bitset_remove(all->touched, host);
    }
}

static bool claims_shared(const Timelines *all, const Demand *demand) {
    return placer_traits(all->context.placer, demand->shape)->claims_shared;
}

void timelines_notice(Timelines *all, const Running *running, bool holds) {
    all->time_sliced |= running->time_sliced;
    VEC_EACH (alloc, &running->placement) {
        all->hosts[alloc->host].built = false;
        all->hosts[alloc->host].idle_from = -1;
        all->hosts[alloc->host].changed = ++all->changes;
        free_times_notice(all->free_times, alloc->host);
    }
    if (claims_shared(all, &running->demand) && holds)
        *vec_add(&all->sharers) = running->slot;
    else if (claims_shared(all, &running->demand))
        id_list_remove(&all->sharers, running->slot);
}

FreeTimes *timelines_free_times(const Timelines *all) {
    return all->free_times;
}

/* A host's timeline, built, and beginning no later than now. One with no bookings outlives the pass. */
static HostTimeline *timeline_of(Timelines *all, HostId host) {
    HostTimeline *timeline = &all->hosts[host];
    if (!timeline->built || timeline->applied < timeline->bookings.count)
        timeline_build(timeline, &all->context);
    return timeline;
}

/* ---- Shared resources ---- */

static void shared_at(const Timelines *all, Time at, Amount *free) {
    const Cluster *cluster = &all->model->scenario->cluster;
    for (uint32_t resource = 0; resource < cluster->resource_count; resource++)
        free[resource] = cluster->resources[resource].stock;
    VEC_EACH (slot, &all->sharers) {
        const Running *running = running_set_slot(all->context.jobs, *slot);
        if (running->planned_end > at)
            VEC_EACH (alloc, &running->placement)
                shared_amounts_add(free, cluster, alloc, -1);
    }
    VEC_EACH (booking, &all->shared)
        if (booking->from <= at && at < booking->until)
            shared_amounts_add(free, cluster, &booking->alloc, -1);
}

static Time shared_next_end(const Timelines *all, Time after) {
    Time next = AT_NO_TIME;
    VEC_EACH (slot, &all->sharers)
        if (running_set_slot(all->context.jobs, *slot)->planned_end > after)
            next = MIN(next, running_set_slot(all->context.jobs, *slot)->planned_end);
    VEC_EACH (booking, &all->shared)
        if (booking->until > after)
            next = MIN(next, booking->until);
    return next;
}

/* ---- The filter ---- */

static Time planned_end(const Timelines *all, const Demand *demand, Time start) {
    return time_after(start, MAX(all->model->jobs[demand->job].estimate, 1));
}

static void consider_at(Timelines *all, const Demand *demand, Time from, bool starting) {
    all->demand = *demand;
    all->from = from;
    all->until = planned_end(all, demand, from);
    all->starting = starting;
    if (!claims_shared(all, demand))
        return;
    shared_at(all, from, all->shared_least);
    VEC_EACH (booking, &all->shared) {
        if (booking->from <= from || booking->from >= all->until)
            continue;
        shared_at(all, booking->from, all->shared_free);
        for (uint32_t resource = 0; resource < all->model->scenario->cluster.resource_count; resource++)
            all->shared_least[resource] = MIN(all->shared_least[resource], all->shared_free[resource]);
    }
}

void timelines_consider(Timelines *all, const Demand *demand) {
    consider_at(all, demand, all->context.now, true);
}

static bool shared_allows(const Timelines *all, const Placement *so_far, const Allocation *alloc) {
    for (const Claim *claim = alloc->chunk->claims; claim < alloc->chunk->claims + alloc->chunk->claim_count;
         claim++) {
        if (!all->model->scenario->cluster.resources[claim->resource].shared)
            continue;
        Amount wanted = allocation_claim(alloc, claim);
        VEC_EACH (earlier, so_far)
            wanted += allocation_holds(earlier, claim->resource);
        if (wanted > all->shared_least[claim->resource])
            return false;
    }
    return true;
}

/* If not, the job has room there throughout, since it has when it starts. */
static bool meets_booking(const Timelines *all, HostId host) {
    const HostTimeline *timeline = &all->hosts[host];
    return all->skips ? timeline_first_booking(timeline, all->from, all->until, false) != NULL
                      : timeline->bookings.count > 0;
}

bool timelines_allows(void *self, const Placement *so_far, const Allocation *alloc) {
    Timelines *all = self;
    all->refused_from = 0;
    if (claims_shared(all, &all->demand) && !shared_allows(all, so_far, alloc))
        return false;
    if (!meets_booking(all, alloc->host))
        return true;
    const Booking *filling =
        all->skips && alloc->gpu_amount > 0
            ? timeline_first_booking(&all->hosts[alloc->host], all->from, all->until, true)
            : NULL;
    if (filling) {
        all->refused_from = MAX(filling->from - all->from, 0) + 1;
        return false;
    }
    const HostTimeline *timeline = timeline_of(all, alloc->host);
    Demand demand = all->demand;
    /* Its select[] has been asked of the present, which still has the jobs that end at this instant. */
    demand.counting = all->starting ? MAX(demand.counting, COUNTING_HELD) : demand.counting;
    for (uint32_t stretch = timeline_stretch(timeline, all->from);
         timeline_reaches(timeline, stretch, all->from, all->until);
         stretch++, demand.counting = COUNTING_HELD)
        if (!timeline_has_room(timeline, &all->context, stretch, &demand, alloc)) {
            all->refused_from = MAX(timeline->starts.items[stretch] - all->from, 0) + 1;
            return false;
        }
    return true;
}

Time timelines_refused_from(const Timelines *all) {
    return all->refused_from;
}

bool timelines_take(void *self, const Allocation *alloc) {
    Timelines *all = self;
    HostTimeline *timeline = &all->hosts[alloc->host];
    /* It is not to blame for one that it does not meet, which a suspended victim may have broken. */
    const bool meets = timeline_first_booking(timeline, all->from, all->until, false) != NULL;
    *vec_add(&timeline->bookings) =
        (Booking){all->from, all->until, all->starting, false, all->demand, *alloc};
    timeline->built = false;
    if (!meets || timeline_build(timeline, &all->context))
        return true;
    timelines_undo(all, alloc);
    return false;
}

void timelines_undo(void *self, const Allocation *alloc) {
    HostTimeline *timeline = &((Timelines *)self)->hosts[alloc->host];
    timeline->bookings.count--;
    timeline->built = false;
}

/* ---- Finding a time ---- */

static bool later_allows(void *self, const Placement *so_far, const Allocation *alloc) {
    const Timelines *all = self;
    const Time estimate = all->model->jobs[all->demand.job].estimate;
    return calendar_bar(all->calendar, all->demand.shape, alloc->host, all->from, estimate).reason ==
               REASON_NONE &&
           timelines_allows(self, so_far, alloc);
}

/* The earliest time, `from` or later, from which a host has room for some of a job until its estimate. */
static Time host_first_room(Timelines *all, HostId host, const Demand *demand, Time from) {
    const HostTimeline *timeline = timeline_of(all, host);
    const Amount gpus = placer_traits(all->context.placer, demand->shape)->host_gpus;
    Demand asked = *demand;
    Time until = planned_end(all, demand, from);
    for (uint32_t stretch = timeline_stretch(timeline, from);
         timeline_reaches(timeline, stretch, from, until); stretch++) {
        const HostState *state = timeline_state(timeline, &all->context, stretch);
        asked.counting = timeline->starts.items[stretch] > from ? COUNTING_HELD : COUNTING_ALL;
        if (state->gpu_idle >= gpus &&
            (all->roughly || place_host_suits(all->context.placer, all->context.idle, state, &asked)))
            continue;
        if (stretch + 1 == timeline->starts.count)
            return AT_NO_TIME;
        from = timeline->starts.items[stretch + 1];
        until = planned_end(all, demand, from);
    }
    return from;
}

/* The same, by GPUs alone, from a time at which its running jobs leave enough. */
static Time host_rough_room(Timelines *all, HostId host, const Demand *demand, Time from) {
    const HostTimeline *timeline = &all->hosts[host];
    if (!all->roughly || timeline->partial > 0)
        return host_first_room(all, host, demand, from);
    for (const Booking *booking;
         (booking = timeline_first_booking(timeline, from, planned_end(all, demand, from), false));)
        from = booking->until;
    return from;
}

/* Keeps the least `wanted` times, and returns the last of them once there are so many. */
static Time earliest_offer(Timelines *all, uint32_t wanted, Time time) {
    if (all->earliest.count < wanted)
        *vec_add(&all->earliest) = AT_NO_TIME;
    Time *first = all->earliest.items, *at = first + all->earliest.count - 1;
    if (time < *at) {
        for (; at > first && at[-1] > time; at--)
            *at = at[-1];
        *at = time;
    }
    return all->earliest.count < wanted ? AT_NO_TIME : first[wanted - 1];
}

/* The earliest time, `from` or later, by which enough hosts have each had room. Every host that has by then
 * is made a candidate. */
static Time candidates_advance(Timelines *all, const Demand *demand, Time from) {
    const uint32_t wanted = MAX(shape_least_hosts(demand->shape), 1);
    const bool every_host = placer_traits(all->context.placer, demand->shape)->domain_needs != NULL;
    Time enough = AT_NO_TIME;
    all->earliest.count = 0;
    VEC_EACH (candidate, &all->candidates) {
        if (candidate->from < from)
            candidate->from = host_rough_room(all, candidate->host, demand, from);
        enough = earliest_offer(all, wanted, candidate->from);
    }
    for (; all->next_host < all->last_host && (every_host || all->next_host->from <= MIN(enough, NEVER));
         all->next_host++) {
        const HostId host = all->next_host->host;
        if (!bitset_has(demand->shape->hosts->bits, host) || !cluster_state_is_up(all->present, host))
            continue;
        const Time soonest = MAX(from, MIN(all->next_host->from, NEVER));
        const Time first = (every_host ? host_first_room : host_rough_room)(all, host, demand, soonest);
        *vec_add(&all->candidates) = (Candidate){host, first};
        enough = earliest_offer(all, wanted, first);
    }
    return enough;
}

/* Whether the job would meet nothing on the hosts that are candidates at a time, or beyond them. If so,
 * `others` has the rest. */
static bool candidates_are_idle(Timelines *all, const Demand *demand, Time at) {
    const Traits *traits = placer_traits(all->context.placer, demand->shape);
    if (!all->skips || traits->non_monotonic || traits->claims_shared || traits->domain_needs ||
        all->sharers.count > 0 || all->shared.count > 0)
        return false;
    memset(all->others, UINT8_MAX, all->then->up.words * sizeof *all->others);
    VEC_EACH (candidate, &all->candidates) {
        if (candidate->from != at)
            continue;
        if (!timeline_is_idle(&all->hosts[candidate->host], &all->context, at))
            return false;
        bitset_remove(all->others, candidate->host);
    }
    return true;
}

static bool place_at(Timelines *all, const Demand *demand, Time at, Placement *placement) {
    consider_at(all, demand, at, false);
    if (candidates_are_idle(all, demand, at)) {
        const bool unhindered = !all->booked && !calendar_bars_hosts(all->calendar);
        const Filter filter = {all, .avoid = all->others, .allows = unhindered ? NULL : later_allows};
        return place(all->context.placer, all->context.idle, demand, &filter, placement);
    }
    shared_at(all, at, all->then->shared_free);
    /* How full a domain is depends also on the hosts that have no room. */
    const bool every_host = placer_traits(all->context.placer, demand->shape)->domain_needs != NULL;
    VEC_EACH (candidate, &all->candidates)
        if (candidate->from == at || every_host) {
            const HostTimeline *timeline = timeline_of(all, candidate->host);
            cluster_state_load(all->then,
                               timeline_state(timeline, &all->context, timeline_stretch(timeline, at)));
        }
    /* Only a compound's terms can meet on a host, and so need to see each other in its future. */
    const bool meets = placer_traits(all->context.placer, demand->shape)->non_monotonic;
    const Filter filter = {all, .allows = later_allows, .take = meets ? timelines_take : NULL,
                           .undo = meets ? timelines_undo : NULL};
    const bool placed = place(all->context.placer, all->then, demand, &filter, placement);
    VEC_EACH (candidate, &all->candidates)
        cluster_state_set_up(all->then, candidate->host, false);
    return placed;
}

bool timelines_any_host_will_do(const Timelines *all, const Demand *demand) {
    const Traits *traits = placer_traits(all->context.placer, demand->shape);
    return traits->by_hosts && !traits->domain_needs && !all->time_sliced &&
           !calendar_bars_hosts(all->calendar);
}

bool timelines_place_on(Timelines *all, const Demand *demand, Time at, const IdList *hosts,
                        Placement *placement) {
    all->candidates.count = 0;
    VEC_EACH (host, hosts)
        *vec_add(&all->candidates) = (Candidate){*host, at};
    return place_at(all, demand, at, placement);
}

/* The next time after one at which the job did not fit at which anything that it could use changes. */
static Time next_change(Timelines *all, const Demand *demand, Time after) {
    Time next = claims_shared(all, demand) ? shared_next_end(all, after) : AT_NO_TIME;
    if (all->next_host < all->last_host)
        next = MIN(next, all->next_host->from);
    VEC_EACH (candidate, &all->candidates) {
        const HostTimeline *timeline = timeline_of(all, candidate->host);
        const Time change = candidate->from > after
                                ? candidate->from
                                : timeline->starts.items[timeline_stretch(timeline, after) + 1];
        next = MIN(next, change);
    }
    return next;
}

static void candidates_begin(Timelines *all, const Demand *demand, bool roughly) {
    all->candidates.count = 0;
    all->next_host = free_times_of(all->free_times, demand->shape)->sorted;
    all->last_host = all->next_host + all->model->scenario->cluster.host_count;
    all->roughly = roughly;
}

bool timelines_find(Timelines *all, const Demand *demand, Time *start, Placement *placement) {
    const Traits *traits = placer_traits(all->context.placer, demand->shape);
    candidates_begin(all, demand, all->skips && traits->host_gpus > 0 && !traits->non_monotonic);
    for (Time at = all->context.now, changed = at; at != AT_NO_TIME;) {
        const Time enough = candidates_advance(all, demand, at);
        if (enough > at) {
            at = changed = enough;
        } else if (place_at(all, demand, at, placement)) {
            *start = at;
            return true;
        } else if (all->roughly) {
            candidates_begin(all, demand, false);
        } else if (at == NEVER) {
            break;
        } else {
            const Time change = next_change(all, demand, at),
                       opening = calendar_next_opening(all->calendar, at, changed);
            at = MIN(change, opening);
            changed = at == change ? at : changed;
        }
    }
    return false;
}

void timelines_book(Timelines *all, const Demand *demand, Time start, const Placement *placement) {
    VEC_EACH (alloc, placement) {
        const bool fills = alloc->chunk->gpu.use == USE_EXCLUSIVE &&
                           alloc->gpu_amount == cluster_state_host(all->present, alloc->host)->gpu_capacity;
        const Booking booking = {start, planned_end(all, demand, start), false, fills, *demand, *alloc};
        *vec_add(&all->hosts[alloc->host].bookings) = booking;
        all->hosts[alloc->host].partial += !fills;
        all->booked = true;
        bitset_add(all->touched, alloc->host);
        if (claims_shared(all, demand))
            *vec_add(&all->shared) = booking;
    }
}

static Time room_time_find(Timelines *all, const Demand *demand, const Placement *placement) {
    Time time = all->context.now;
    VEC_EACH (alloc, placement) {
        const HostTimeline *timeline = timeline_of(all, alloc->host);
        uint32_t stretch = timeline_stretch(timeline, time);
        while (stretch + 1 < timeline->starts.count &&
               !timeline_has_room_for_all(timeline, &all->context, stretch, demand, placement))
            time = timeline->starts.items[++stretch];
    }
    for (Placement so_far = {placement->items, 0, 0};
         claims_shared(all, demand) && time < NEVER && so_far.count < placement->count;) {
        shared_at(all, time, all->shared_least);
        if (shared_allows(all, &so_far, &placement->items[so_far.count]))
            so_far.count++;
        else
            time = shared_next_end(all, time);
    }
    return MIN(time, NEVER);
}

void timelines_room_time(Timelines *all, const Demand *demand, const Placement *placement, RoomTime *room) {
    const Traits *traits = placer_traits(all->context.placer, demand->shape);
    bool stands = all->skips && !traits->non_monotonic && !traits->claims_shared;
    VEC_EACH (alloc, placement)
        stands &= all->hosts[alloc->host].changed < room->as_of;
    *room = (RoomTime){stands ? MAX(room->time, all->context.now) : room_time_find(all, demand, placement),
                       all->changes + 1};
}
