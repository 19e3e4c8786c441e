#include "core/profile/shadow.h"

#include <assert.h>
#include <string.h>

typedef struct {
    Amount mem;
    uint64_t *hosts;
} Usable;

struct Shadows {
    const Model *model;
    Placer *placer;
    const RunningSet *jobs;
    const Calendar *calendar;
    ClusterState *state;
    bool tied; /* a shared resource ties the partitions together, so all have the first one's snapshot */
    Snapshot *snapshots;
    uint32_t *passes_unasked; /* by snapshot */
    Shadow *shadows;          /* by partition */
    uint32_t words;           /* in a bitset of hosts */
    uint64_t *found;          /* scratch space: such a bitset */
    Usable *usable;           /* by shape: the hosts that a job could use on the idle cluster */
};

Shadows *shadows_new(Placer *placer, const RunningSet *jobs, const Calendar *calendar) {
    const Model *model = jobs->model;
    Shadows *all = g_new(Shadows, 1);
    *all = (Shadows){model,
                     placer,
                     jobs,
                     calendar,
                     cluster_state_new(model, false),
                     .words = bitset_words(model->scenario->cluster.host_count),
                     .found = bitset_new(model->scenario->cluster.host_count),
                     .snapshots = g_new0(Snapshot, model->partition_count),
                     .passes_unasked = g_new0(uint32_t, model->partition_count),
                     .shadows = g_new0(Shadow, model->partition_count),
                     .usable = g_new0(Usable, model->shape_count)};
    cluster_state_make_lean(all->state);
    for (uint32_t id = 0; id < model->shape_count; id++)
        all->tied |= model->partition_count > 1 && placer_traits(placer, model->shapes[id])->claims_shared;
    for (uint32_t id = 0; id < model->partition_count; id++) {
        all->snapshots[id] = (Snapshot){all->state, jobs, .partition = all->tied ? NO_ID : id};
        all->shadows[id] = (Shadow){.all = all,
                                    .snapshot = &all->snapshots[all->tied ? 0 : id],
                                    .free = &all->state->partitions[id],
                                    .witness = bitset_new(model->scenario->cluster.host_count),
                                    .essential = bitset_new(model->scenario->cluster.host_count)};
    }
    return all;
}

void shadows_free(Shadows *all) {
    if (!all)
        return;
    for (uint32_t id = 0; id < all->model->partition_count; id++) {
        snapshot_clear(&all->snapshots[id]);
        g_free(all->shadows[id].witness);
        g_free(all->shadows[id].essential);
    }
    for (uint32_t id = 0; id < all->model->shape_count; id++)
        g_free(all->usable[id].hosts);
    cluster_state_free(all->state);
    g_free(all->snapshots);
    g_free(all->passes_unasked);
    g_free(all->shadows);
    g_free(all->found);
    g_free(all->usable);
    g_free(all);
}

/* ---- What can move a shadow ---- */

void shadows_add(Shadows *all, const Running *running, bool guarded) {
    Shadow *shadow = &all->shadows[running->partition];
    if (!shadow->snapshot->kept)
        return;
    snapshot_add(shadow->snapshot, running);
    if (!snapshot_has(shadow->snapshot, running))
        return;
    shadow->stands &= guarded;
    shadow->hosts_stand &= shadow->has_essential || (shadow->traits && shadow->traits->by_hosts);
    VEC_EACH (alloc, &running->placement)
        shadow->hosts_stand &= !bitset_has(shadow->witness, alloc->host);
}

/* Whether what a job has left free in the snapshot could be of use to the blocked job. */
static bool frees_for_reserved(const Shadows *all, const Shadow *shadow, const Running *running) {
    if (shadow->traits->by_slots || shadow->traits->claims_shared)
        return true;
    VEC_EACH (alloc, &running->placement)
        if (place_host_suits(all->placer, all->state, cluster_state_host(all->state, alloc->host),
                             &shadow->demand))
            return true;
    return false;
}

void shadows_remove(Shadows *all, const Running *running) {
    Shadow *shadow = &all->shadows[running->partition];
    if (!shadow->snapshot->kept)
        return;
    snapshot_remove(shadow->snapshot, running);
    if (!snapshot_has(shadow->snapshot, running))
        shadow->stands &= running->planned_end < shadow->time;
    else if (!shadow->stands || frees_for_reserved(all, shadow, running))
        shadow->stands = shadow->hosts_stand = false;
}

/* A snapshot that nobody asks about is dropped once it has been more work than building it anew. */
void shadows_rest(Shadows *all, uint32_t partition) {
    Shadow *shadow = &all->shadows[partition];
    if (shadow->snapshot->kept &&
        ++all->passes_unasked[shadow->snapshot - all->snapshots] > 2 * all->jobs->slot_count) {
        snapshot_drop(shadow->snapshot);
        shadow->stands = false;
    }
}

void shadows_prefetch(const Shadows *all, const Running *running) {
    snapshot_prefetch(all->shadows[running->partition].snapshot, running);
}

void shadows_set_host(Shadows *all, HostId host, bool up) {
    cluster_state_set_up(all->state, host, up);
    if (all->model->host_partition[host] != NO_ID)
        all->shadows[all->model->host_partition[host]].stands = false;
}

/* ---- The time ---- */

static bool calendar_allows(void *context, const Placement *so_far, const Allocation *alloc) {
    (void)so_far;
    const Shadow *shadow = context;
    const Time estimate = shadow->all->model->jobs[shadow->demand.job].estimate;
    return calendar_bar(shadow->all->calendar, shadow->demand.shape, alloc->host, shadow->snapshot->horizon,
                        estimate)
               .reason == REASON_NONE;
}

static const Placement *shadow_fits(Shadow *shadow) {
    const Shadows *all = shadow->all;
    const Filter calendar = {.context = shadow, .allows = calendar_allows};
    return place_fits(all->placer, all->state, &shadow->demand,
                      calendar_bars_hosts(all->calendar) ? &calendar : NULL);
}

/* Whether a job that fits at some time fits at every later one. */
static bool is_steady(const Shadow *shadow) {
    return !calendar_bars_hosts(shadow->all->calendar) && !shadow->traits->non_monotonic;
}

/* Whether the counters alone say if it fits. */
static bool is_counted(const Shadow *shadow) {
    return (shadow->traits->by_slots || shadow->traits->by_hosts) && is_steady(shadow);
}

static bool totals_suffice(const Shadow *shadow, Free without) {
    return shadow->free->cpu - without.cpu >= shadow->demand.shape->least_cpu &&
           shadow->free->gpus - without.gpus >= shadow->traits->idle_gpus;
}

static void hosts_note(Shadow *shadow, const Placement *witness);

/* Whether it fits the snapshot as that stands. If so, `witness` shows how, unless the counters were enough to
 * tell. */
static bool fits_then(Shadow *shadow, const Placement **witness) {
    *witness = NULL;
    if (!totals_suffice(shadow, (Free){0, 0}) ||
        !place_has_hope(shadow->all->state, shadow->demand.shape, shadow->traits, shadow->demand.mps_key))
        return false;
    return is_counted(shadow) || (*witness = shadow_fits(shadow)) != NULL;
}

/* For a job that takes whole hosts: the hosts that will be idle, and how many more than it needs. */
static const HostMap *idle_hosts(const Shadow *shadow, int64_t *spare) {
    const Gauge *gauge = shadow->traits->gauges;
    const HostMap *idle = shadow->all->state->by_gpus.index.maps[gauge->level];
    *spare = (int64_t)(idle ? idle->count : 0) - gauge->hosts;
    return idle;
}

/* Whether the counters show that it would not fit before the last job ends. */
static bool needs_last_end(const Shadow *shadow) {
    const Shadows *all = shadow->all;
    const Running *last = running_set_slot(all->jobs, heap_first(&shadow->snapshot->ended));
    const Traits *traits = placer_traits(all->placer, last->demand.shape);
    if (all->tied)
        return false;
    if (!shadow->traits->by_hosts || traits->non_monotonic)
        return !totals_suffice(shadow, (Free){last->time_sliced ? 0 : last->gpus, last->cpu});
    int64_t spare = 0;
    const HostMap *idle = idle_hosts(shadow, &spare);
    for (uint32_t i = 0; idle && spare >= 0 && i < last->placement.count; i++)
        spare -= bitset_has(idle->bits, last->placement.items[i].host);
    return spare < 0;
}

static void shadow_find(Shadow *shadow, Time now) {
    Snapshot *snapshot = shadow->snapshot;
    const Placement *witness = NULL;
    snapshot_file(snapshot);
    Time time = is_steady(shadow) ? MAX(snapshot_last_end(snapshot), now) : now;
    while (time > now && !needs_last_end(shadow)) {
        snapshot_seek(snapshot, time - 1);
        time = MAX(snapshot_last_end(snapshot), now);
        if (!fits_then(shadow, &witness))
            break;
    }
    for (Time changed = time; time != NEVER;) {
        snapshot_seek(snapshot, time);
        if (fits_then(shadow, &witness))
            break;
        const Time end = snapshot_next_end(snapshot);
        const Time opening =
            is_steady(shadow) ? NEVER : calendar_next_opening(shadow->all->calendar, time, changed);
        time = MIN(end, opening);
        changed = time == end ? time : changed;
    }
    shadow->time = time;
    shadow->hosts_stand = false;
    if (witness)
        hosts_note(shadow, witness);
}

Shadow *shadow_make(Shadows *all, uint32_t partition, JobId job, Time now) {
    Shadow *shadow = &all->shadows[partition];
    all->passes_unasked[shadow->snapshot - all->snapshots] = 0;
    if (!shadow->snapshot->kept)
        snapshot_build(shadow->snapshot);
    const bool same_job = shadow->traits && shadow->demand.job == job, was_known = shadow->time != NEVER;
    if (shadow->stands && same_job && shadow->time > now && was_known)
        return shadow;
    if (!same_job) {
        shadow->demand = demand_of(all->model, job);
        shadow->traits = placer_traits(all->placer, shadow->demand.shape);
    }
    shadow_find(shadow, now);
    const bool is_known = shadow->time != NEVER;
    shadow->barring += is_known != was_known || (!is_known && !same_job);
    shadow->wants_an_estimate = !is_known && !heap_is_empty(&shadow->snapshot->running);
    shadow->stands = is_steady(shadow) && !all->tied && all->model->scenario->policy.skips;
    return shadow;
}

bool shadow_has_slots_for(const Shadow *shadow, const Shape *shape, const Traits *traits) {
    return traits->by_slots && shadow->traits->by_slots && shadow->time != NEVER && is_steady(shadow) &&
           shape->least_cpu <= shadow_spare(shadow).cpu;
}

/* ---- The hosts ---- */

static const uint64_t *usable_hosts(Shadows *all, const Demand *demand) {
    Usable *usable = &all->usable[demand->shape->id];
    if (usable->hosts && usable->mem == demand->mem)
        return usable->hosts;
    const uint32_t host_count = all->model->scenario->cluster.host_count;
    g_free(usable->hosts);
    *usable = (Usable){demand->mem, bitset_new(host_count)};
    place_usable_hosts(all->placer, demand, usable->hosts);
    return usable->hosts;
}

/* With no placement, the counters have shown that it fits. */
static void witness_set(Shadow *shadow, const Placement *placement) {
    const Shadows *all = shadow->all;
    const size_t size = all->words * sizeof *shadow->witness;
    if (!placement && shadow->traits->by_hosts) {
        const HostMap *idle = idle_hosts(shadow, &shadow->spare_hosts);
        assert(idle);
        memcpy(shadow->witness, idle->bits, size);
        return;
    }
    memset(shadow->witness, placement ? 0 : UINT8_MAX, size);
    if (placement)
        VEC_EACH (alloc, placement)
            bitset_add(shadow->witness, alloc->host);
}

/* Whether an allocation on other hosts than the witness's leaves the blocked job alone. */
static bool witness_decides(const Shadow *shadow) {
    return !shadow->traits->non_monotonic && !shadow->traits->claims_shared;
}

static void hosts_note(Shadow *shadow, const Placement *witness) {
    Shadows *all = shadow->all;
    witness_set(shadow, witness);
    shadow->hosts_stand = true;
    const bool tight = !witness && shadow->traits->by_hosts && shadow->spare_hosts == 0;
    const uint64_t *found = tight ? shadow->witness : memset(all->found, 0, all->words * sizeof *all->found);
    if (witness && witness_decides(shadow))
        place_essential_hosts(all->placer, all->state, &shadow->demand, witness, all->found);
    uint64_t any = 0, dropped = 0;
    for (uint32_t word = 0; word < all->words; word++) {
        dropped |= shadow->essential[word] & ~found[word];
        any |= shadow->essential[word] = found[word];
    }
    shadow->has_essential = any != 0;
    shadow->barring += dropped != 0;
}

const uint64_t *shadow_barred_hosts(Shadow *shadow, const Traits *traits) {
    if (shadow->time == NEVER)
        return usable_hosts(shadow->all, &shadow->demand);
    if (!shadow->hosts_stand) {
        const Placement *witness = NULL;
        const bool fits = fits_then(shadow, &witness);
        /* A victim that is suspended for ever on its GPUs may have broken the reservation already. Taking one
         * away can also stop a non-monotonic job from fitting, but then each allocation is tried. */
        if (!fits && !shadow->traits->non_monotonic)
            return memset(shadow->all->found, UINT8_MAX, shadow->all->words * sizeof *shadow->all->found);
        hosts_note(shadow, witness);
    }
    return shadow->has_essential && traits->gpus_everywhere ? shadow->essential : NULL;
}

/* A job's only allocation, away from the witness, need not even be put in the snapshot. */
static bool is_harmless(const Shadow *shadow, const Demand *demand, const Allocation *alloc) {
    return shadow->time == NEVER || (witness_decides(shadow) && !bitset_has(shadow->witness, alloc->host) &&
                                     placer_traits(shadow->all->placer, demand->shape)->one_host);
}

/* Whether a later job's allocations can just be counted against the hosts that will be spare. */
static bool counts_hosts(const Shadow *shadow, const Demand *demand) {
    return shadow->traits->by_hosts && is_counted(shadow) && shadow->time != NEVER &&
           !placer_traits(shadow->all->placer, demand->shape)->non_monotonic;
}

static void shadow_undo(void *context, const Allocation *alloc) {
    Shadow *shadow = context;
    const Demand *demand = shadow->later;
    if (counts_hosts(shadow, demand)) {
        shadow->spare_hosts += bitset_has(shadow->witness, alloc->host);
    } else if (shadow->tried > 0) {
        shadow->tried--;
        cluster_state_release(shadow->all->state, demand, alloc, 1);
    }
}

/* Takes an allocation in the snapshot too, if the blocked job still fits then. */
static bool shadow_take(void *context, const Allocation *alloc) {
    Shadow *shadow = context;
    const Demand *demand = shadow->later;
    if (counts_hosts(shadow, demand)) {
        const bool spent = bitset_has(shadow->witness, alloc->host);
        if (spent && shadow->spare_hosts == 0)
            return false;
        shadow->spare_hosts -= spent;
        return true;
    }
    if (is_harmless(shadow, demand, alloc))
        return true;
    cluster_state_apply(shadow->all->state, demand, alloc, 1);
    shadow->tried++;
    if (witness_decides(shadow) && !bitset_has(shadow->witness, alloc->host))
        return true;
    const Placement *witness = NULL;
    const bool kept = fits_then(shadow, &witness);
    if (witness)
        witness_set(shadow, witness);
    if (!kept)
        shadow_undo(shadow, alloc);
    return kept;
}

void shadow_filter(Shadow *shadow, const Demand *demand, const Traits *traits, Filter *filter) {
    shadow->later = demand;
    *filter = (Filter){shadow, .avoid = shadow_barred_hosts(shadow, traits), .take = shadow_take,
                       .undo = shadow_undo};
}
