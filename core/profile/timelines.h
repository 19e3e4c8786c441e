/* The future of each host, with jobs booked into it: conservative backfill's reservations, and where a slot
 * reservation is made. A host's timeline is built only when it is asked for. */
#pragma once

#include "core/profile/calendar.h"
#include "core/profile/free_times.h"

typedef struct Timelines Timelines;

/* The running set must list every job. */
Timelines *timelines_new(Placer *placer, const RunningSet *jobs, const Calendar *calendar,
                         const ClusterState *present);
void timelines_free(Timelines *all);

/* Forgets every booking, for a new pass. */
void timelines_reset(Timelines *all, Time now);

/* A job has begun or ceased to hold its place. */
void timelines_notice(Timelines *all, const Running *running, bool holds);

/* The earliest time and the hosts at which a job disturbs no booking. The time is NEVER if that is only once
 * jobs with no estimate have ended. Returns false if there is no such time at all. */
bool timelines_find(Timelines *all, const Demand *demand, Time *start, Placement *placement);

FreeTimes *timelines_free_times(const Timelines *all);

/* Whether a job fits any hosts, as few as it can be placed on, once their GPUs are idle and while nothing is
 * booked. */
bool timelines_any_host_will_do(const Timelines *all, const Demand *demand);

/* Places a job on some hosts as they will be at a time. */
bool timelines_place_on(Timelines *all, const Demand *demand, Time at, const IdList *hosts,
                        Placement *placement);

void timelines_book(Timelines *all, const Demand *demand, Time start, const Placement *placement);

/* When all of some allocations will have room on their hosts. Zeroed, it is not known. */
typedef struct {
    Time time;      /* or NEVER */
    uint64_t as_of; /* by the count of changes to hosts */
} RoomTime;

/* Brings that up to date. Nothing may be booked. */
void timelines_room_time(Timelines *all, const Demand *demand, const Placement *placement, RoomTime *room);

/* Makes the next three a filter for a job that would start now. */
void timelines_consider(Timelines *all, const Demand *demand);
bool timelines_allows(void *all, const Placement *so_far, const Allocation *alloc);
bool timelines_take(void *all, const Allocation *alloc);
void timelines_undo(void *self, const Allocation *alloc);

/* After timelines_allows has refused: the least estimate for which it would, or 0 if that is not known. */
Time timelines_refused_from(const Timelines *all);
