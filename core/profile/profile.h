/* What will be free over time, and what is reserved in it for blocked jobs.
 *
 * There are three stores behind it. EASY reserves a time, for which one snapshot of the future is enough
 * (shadow.h). Conservative backfill reserves room on hosts, which takes a timeline for each (timelines.h) and
 * costs far more. Slurm's backfill reserves whole hosts (whole_hosts.h). A reservation is worked out only
 * once some later job has room to disturb it: on a host that could come free for it before that job would
 * end. */
#pragma once

#include "core/profile/shadow.h"
#include "core/profile/whole_hosts.h"

typedef enum {
    RESERVE_TIME,  /* the earliest at which it fits, on any hosts. There can be one in a pass */
    RESERVE_ROOM,  /* its allocations, from the earliest time that disturbs no other until its estimate */
    RESERVE_HOSTS, /* whole hosts: see profile_reserve_hosts */
} Reserve;

/* A job that has started while so many reservations had been asked for, not all of them worked out. */
typedef struct {
    const Running *running;
    uint32_t after;
} Overtaker;

typedef struct {
    const Model *model;
    const Placer *placer;
    Shadows *shadows; /* each is NULL unless a policy needs it */
    Timelines *timelines;
    WholeHosts *whole_hosts;
    uint32_t unestimated;  /* running jobs with no planned end */
    bool lacked_estimates; /* a reservation has been unknown because of them */
    /* The pass at hand. */
    uint32_t partition;
    Time now;
    Reserve kind;
    HostReserving host_rules;
    IdList deferred;  /* the jobs that it has reserved for, */
    uint32_t settled; /* and for how many of them that has been worked out */
    Shadow *shadow;   /* once it has been */
    bool booked;      /* some room, or some hosts, have been reserved */
    Placement scratch;
    uint32_t *last_of_shape; /* by shape: one more than the last place in `deferred` of such a job, if there
                                is any */
    IdList shapes;           /* those that have any, of the first so many: */
    uint32_t surveyed;
    VEC(Overtaker)
    overtakers; /* Slurm's starts depend on every job's end, so theirs are noticed only in turn */
    uint32_t noticed;
} Profile;

void profile_init(Profile *profile, Placer *placer, const RunningSet *jobs, const Calendar *calendar,
                  const ClusterState *present);
void profile_clear(Profile *profile);

/* ---- For policies ---- */

/* Keeps later jobs of this pass from delaying a blocked job. All reservations of a pass are of one kind. */
static inline void profile_reserve(Profile *profile, JobId job, Reserve kind) {
    profile->kind = kind;
    *vec_add(&profile->deferred) = job;
}

static inline void profile_reserve_hosts(Profile *profile, JobId job, HostReserving rules) {
    profile->host_rules = rules;
    profile_reserve(profile, job, RESERVE_HOSTS);
}

/* Keeps later jobs of this pass off a bitset of hosts. */
void profile_close(Profile *profile, const uint64_t *hosts);

/* The earliest time and the hosts at which a job has room. The time is NEVER if that is only once jobs with
 * no estimate have ended. Returns false if there is no such time at all. */
bool profile_earliest(Profile *profile, const Demand *demand, Time *start, Placement *placement);

/* Brings up to date when all of a placement will have room. */
void profile_room_time(Profile *profile, const Demand *demand, const Placement *placement, RoomTime *room);

/* ---- For the scheduler ---- */

/* Lets the overtakers be seen that started before so many reservations had been asked for. */
void profile_notice_overtakers(Profile *profile, uint32_t asked);

/* No more of this pass's reservations will be worked out. */
static inline void profile_end_pass(Profile *profile) {
    if (profile->overtakers.count > 0)
        profile_notice_overtakers(profile, NO_ID);
}

/* Forgets every reservation. */
static inline void profile_begin_pass(Profile *profile, uint32_t partition, Time now) {
    profile->partition = partition;
    profile->now = now;
    profile->deferred.count = profile->settled = profile->surveyed = 0;
    profile->shadow = NULL;
    profile->booked = false;
    if (profile->timelines)
        timelines_reset(profile->timelines, now);
    if (profile->whole_hosts)
        whole_hosts_reset(profile->whole_hosts, now);
}

/* How many reservations are yet to be worked out. */
static inline uint32_t profile_deferred(const Profile *profile) {
    return profile->deferred.count - profile->settled;
}

/* Works out the next so many, or all. */
void profile_settle_some(Profile *profile, uint32_t count);

static inline void profile_settle(Profile *profile) {
    if (profile_deferred(profile) > 0)
        profile_settle_some(profile, profile_deferred(profile));
}

/* Whether a job that starts on a host now could meet one of them. If not, it changes none of them either. */
bool profile_may_meet_deferred(Profile *profile, const Demand *demand, HostId host);

/* Whether working them out could show something new: that one is unknown for want of an estimate. */
static inline bool profile_may_lack_estimates(const Profile *profile) {
    return profile->unestimated > 0 && !profile->lacked_estimates;
}

/* A job begins (+1) or ceases (-1) to hold its place. `guarded` says that it is known to delay no
 * reservation.
 */
static inline void profile_occupy(Profile *profile, const Running *running, int32_t sign, bool guarded) {
    profile->unestimated += running->planned_end == NEVER ? sign : 0;
    if (profile->timelines)
        timelines_notice(profile->timelines, running, sign > 0);
    if (profile->whole_hosts && guarded && profile_deferred(profile) > 0)
        *vec_add(&profile->overtakers) = (Overtaker){running, profile->deferred.count};
    else if (profile->whole_hosts)
        whole_hosts_notice(profile->whole_hosts, running, sign > 0);
    if (profile->shadows && sign > 0)
        shadows_add(profile->shadows, running, guarded);
    else if (profile->shadows)
        shadows_remove(profile->shadows, running);
}

void profile_set_host(Profile *profile, HostId host, bool up);

/* Whether the reservations that have been worked out could keep a job off some host. */
static inline bool profile_constrains(const Profile *profile, const Demand *demand, const Traits *traits) {
    const Shadow *shadow = profile->shadow;
    return profile->booked ||
           (shadow && !shadow_outlasts(shadow, profile->now, profile->model->jobs[demand->job].estimate) &&
            !shadow_has_slots_for(shadow, demand->shape, traits));
}

/* Fills in an empty filter for such a job, which would start now. It lasts until the next is asked for. */
void profile_filter(Profile *profile, const Demand *demand, const Traits *traits, Filter *filter);
