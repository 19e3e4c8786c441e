/* EASY's reservation, without rebuilding the future in each pass: the shadow time, at which a blocked job
 * will fit, and the hosts that later jobs must leave it. */
#pragma once

#include "core/profile/calendar.h"
#include "core/profile/snapshot.h"

typedef struct Shadows Shadows;

typedef struct {
    Demand demand;
    const Traits *traits;
    const Free *free;       /* in its partition, at that time */
    Time time;              /* NEVER if it is not known */
    bool wants_an_estimate; /* it is not known, and a job with no estimate is running */
    Shadows *all;
    Snapshot *snapshot;
    bool stands;         /* nothing that could move its time has happened */
    bool hosts_stand;    /* nor anything that could change the next four */
    uint64_t *witness;   /* a bitset of hosts among which the job will fit, */
    uint64_t *essential; /* and of those of which it cannot spare a GPU */
    bool has_essential;
    int64_t spare_hosts; /* if it takes whole hosts: how many more will be idle than it needs */
    uint64_t barring;    /* changes whenever shadow_barred_hosts may have ceased to bar some host */
    const Demand *later; /* the job that is being filtered */
    uint32_t tried;      /* how many allocations of a later job are in the snapshot for now */
} Shadow;

Shadows *shadows_new(Placer *placer, const RunningSet *jobs, const Calendar *calendar);
void shadows_free(Shadows *all);

/* A job begins or ceases to hold its place. `guarded` says that it keeps its partition's shadow. */
void shadows_add(Shadows *all, const Running *running, bool guarded);
void shadows_remove(Shadows *all, const Running *running);

/* A pass has ended with no job blocked. */
void shadows_rest(Shadows *all, uint32_t partition);

/* Warms the cache for a job to be added or removed. */
void shadows_prefetch(const Shadows *all, const Running *running);

void shadows_set_host(Shadows *all, HostId host, bool up);

/* The shadow to a blocked job. It lasts until the next one in the partition. */
Shadow *shadow_make(Shadows *all, uint32_t partition, JobId job, Time now);

/* Whether a job that starts now will have ended by then, and so is free to go anywhere. */
static inline bool shadow_outlasts(const Shadow *shadow, Time now, Time estimate) {
    return shadow->time != NEVER && time_after(now, estimate) <= shadow->time;
}

/* What will be free beyond the blocked job's needs: a job that takes more than that breaks the shadow. */
static inline Free shadow_spare(const Shadow *shadow) {
    if (shadow->time == NEVER)
        return ALL_FREE;
    return (Free){shadow->free->gpus - shadow->traits->idle_gpus,
                  shadow->free->cpu - shadow->demand.shape->least_cpu};
}

/* Whether the slots that will be spare are enough to show that a job keeps the shadow. */
bool shadow_has_slots_for(const Shadow *shadow, const Shape *shape, const Traits *traits);

/* A bitset of hosts on which any allocation of a job with these traits would break the shadow, or NULL. */
const uint64_t *shadow_barred_hosts(Shadow *shadow, const Traits *traits);

/* Sets the filter that keeps a later job from delaying the blocked one. */
void shadow_filter(Shadow *shadow, const Demand *demand, const Traits *traits, Filter *filter);
