/* One host's future, as a state for each stretch of time. */
#pragma once

#include "core/alloc/running.h"

/* An allocation that will be on the host for a time. */
typedef struct {
    Time from, until;
    bool pinned; /* it is on the allocation's own GPUs; otherwise on those that it would choose in each
                    stretch */
    bool fills;  /* it has every GPU to itself */
    Demand demand;
    Allocation alloc;
} Booking;

/* What every timeline of a run needs. */
typedef struct {
    Placer *placer;
    const RunningSet *jobs;
    ClusterState *idle;
    Time now;
    VEC(Booking) pinned; /* scratch space */
} TimelineContext;

typedef struct {
    HostId host;
    bool built;       /* its stretches have the running jobs, */
    uint32_t applied; /* and so many of the bookings */
    uint32_t partial; /* how many bookings leave others some GPU */
    uint64_t changed; /* when its running jobs last did, by the count of changes to hosts */
    Time idle_from;   /* when its last running job is planned to end; negative until that is asked for */
    VEC(Time) starts; /* of the stretches: the first is when it was built, and the last NEVER, when the host
                         is idle */
    VEC(char) states; /* a HostState for each */
    VEC(Booking) bookings; /* in the order in which they were made */
} HostTimeline;

void timeline_clear(HostTimeline *timeline);

/* Brings its stretches up to date with the running jobs and the bookings. Returns false if a booking that it
 * adds to them finds no room. */
bool timeline_build(HostTimeline *timeline, TimelineContext *context);

/* ---- What can be told without its stretches ---- */

/* The booking that begins first of those that overlap a span of time, or with `filling` of those that also
 * fill the host; or NULL. */
static inline const Booking *timeline_first_booking(const HostTimeline *timeline, Time from, Time until,
                                                    bool filling) {
    const Booking *first = NULL;
    VEC_EACH (booking, &timeline->bookings)
        if (booking->from < until && from < booking->until && (booking->fills || !filling) &&
            (!first || booking->from < first->from))
            first = booking;
    return first;
}

/* Whether nothing will be on the host at an instant. */
bool timeline_is_idle(HostTimeline *timeline, const TimelineContext *context, Time at);

/* The rest are for a timeline that is built. The stretch that an instant is in. */
static inline uint32_t timeline_stretch(const HostTimeline *timeline, Time at) {
    return times_last_by(timeline->starts.items, timeline->starts.count, at);
}

static inline const HostState *timeline_state(const HostTimeline *timeline, const TimelineContext *context,
                                              uint32_t stretch) {
    return (const HostState *)(timeline->states.items + stretch * context->idle->host_size);
}

/* Whether the stretch is the one that `from` is in, or begins before `until`. Ask from that first one on. */
static inline bool timeline_reaches(const HostTimeline *timeline, uint32_t stretch, Time from, Time until) {
    return stretch < timeline->starts.count &&
           (timeline->starts.items[stretch] <= from || timeline->starts.items[stretch] < until);
}

/* Whether an allocation has room in a stretch. */
bool timeline_has_room(const HostTimeline *timeline, const TimelineContext *context, uint32_t stretch,
                       const Demand *demand, const Allocation *alloc);

/* The same, of all of a job's allocations on the host together. */
bool timeline_has_room_for_all(const HostTimeline *timeline, const TimelineContext *context, uint32_t stretch,
                               const Demand *demand, const Placement *placement);
