#include "core/profile/timeline.h"

#include <stdlib.h>
#include <string.h>

void timeline_clear(HostTimeline *timeline) {
    g_free(timeline->starts.items);
    g_free(timeline->states.items);
    g_free(timeline->bookings.items);
}

static HostState *state_to_change(HostTimeline *timeline, const TimelineContext *context, uint32_t stretch) {
    return (HostState *)(timeline->states.items + stretch * context->idle->host_size);
}

/* Makes a stretch begin at an instant, as a copy of the one that the instant was in, and returns it. */
static uint32_t timeline_cut(HostTimeline *timeline, const TimelineContext *context, Time at) {
    const uint32_t stretch = timeline_stretch(timeline, at), moved = timeline->starts.count - stretch;
    if (timeline->starts.items[stretch] == at)
        return stretch;
    const size_t size = context->idle->host_size;
    timeline->starts.count++;
    vec_reserve(&timeline->starts, timeline->starts.count);
    vec_reserve(&timeline->states, (uint32_t)(timeline->starts.count * size));
    memmove(timeline->starts.items + stretch + 1, timeline->starts.items + stretch, moved * sizeof(Time));
    memmove(state_to_change(timeline, context, stretch + 1), state_to_change(timeline, context, stretch),
            moved * size);
    timeline->starts.items[stretch + 1] = at;
    return stretch + 1;
}

/* The ask for an allocation that comes after so many bookings, of which the last may be an earlier term of
 * its own job. */
static Ask timeline_ask(const HostTimeline *timeline, const TimelineContext *context, uint32_t booked,
                        const Demand *demand, const Allocation *alloc) {
    Ask ask = place_ask_again(context->placer, context->idle, demand, alloc);
    ask.own_host = booked > 0 && timeline->bookings.items[booked - 1].demand.job == demand->job;
    return ask;
}

bool timeline_has_room(const HostTimeline *timeline, const TimelineContext *context, uint32_t stretch,
                       const Demand *demand, const Allocation *alloc) {
    const Ask ask = timeline_ask(timeline, context, timeline->bookings.count, demand, alloc);
    return host_room(timeline_state(timeline, context, stretch), &ask, alloc->tasks, alloc->tasks) > 0;
}

/* Puts an allocation on the GPUs that it would choose in a state, if it has room there. */
static bool state_take(HostState *state, const Ask *ask, int32_t tasks) {
    if (!host_room(state, ask, tasks, tasks))
        return false;
    Allocation alloc;
    allocation_measure(state, ask, tasks, &alloc);
    allocation_choose(state, ask, &alloc);
    host_state_change(state, &ask->scenario->cluster, ask->demand, &alloc, 1);
    return true;
}

bool timeline_has_room_for_all(const HostTimeline *timeline, const TimelineContext *context, uint32_t stretch,
                               const Demand *demand, const Placement *placement) {
    g_autofree HostState *state =
        g_memdup2(timeline_state(timeline, context, stretch), context->idle->host_size);
    bool own_host = false;
    VEC_EACH (alloc, placement) {
        if (alloc->host != timeline->host)
            continue;
        Ask ask = place_ask_again(context->placer, context->idle, demand, alloc);
        ask.own_host = own_host;
        if (!state_take(state, &ask, alloc->tasks))
            return false;
        own_host = true;
    }
    return true;
}

static bool booking_apply(HostTimeline *timeline, const TimelineContext *context, const Booking *booking) {
    const uint32_t first = timeline_cut(timeline, context, booking->from);
    const uint32_t end = timeline_cut(timeline, context, booking->until);
    Demand demand = booking->demand;
    const Ask ask = timeline_ask(timeline, context, (uint32_t)(booking - timeline->bookings.items), &demand,
                                 &booking->alloc);
    for (uint32_t stretch = first; stretch < end; stretch++, demand.counting = COUNTING_HELD)
        if (!state_take(state_to_change(timeline, context, stretch), &ask, booking->alloc.tasks))
            return false;
    return true;
}

static int booking_compare(const void *a, const void *b) {
    const Time first = ((const Booking *)a)->until, second = ((const Booking *)b)->until;
    return (first > second) - (first < second);
}

static bool is_listed_before(const IdList *slots, const uint32_t *slot) {
    for (const uint32_t *earlier = slots->items; earlier < slot; earlier++)
        if (*earlier == *slot)
            return true;
    return false;
}

/* What is on the host's own GPUs, by when it ends. */
static void pinned_gather(const HostTimeline *timeline, TimelineContext *context) {
    const IdList *slots = &context->jobs->on_host[timeline->host];
    context->pinned.count = 0;
    VEC_EACH (slot, slots) {
        const Running *running = running_set_slot(context->jobs, *slot);
        if (running->planned_end <= context->now ||
            (running->placement.count > 1 && is_listed_before(slots, slot)))
            continue;
        VEC_EACH (alloc, &running->placement)
            if (alloc->host == timeline->host)
                *vec_add(&context->pinned) =
                    (Booking){context->now, running->planned_end, true, false, running->demand, *alloc};
    }
    VEC_EACH (booking, &timeline->bookings)
        if (booking->pinned)
            *vec_add(&context->pinned) = *booking;
    if (context->pinned.count > 1)
        qsort(context->pinned.items, context->pinned.count, sizeof(Booking), booking_compare);
}

static void pinned_lay(HostTimeline *timeline, TimelineContext *context) {
    pinned_gather(timeline, context);
    timeline->starts.count = 0;
    *vec_add(&timeline->starts) = context->now;
    VEC_EACH (booking, &context->pinned)
        if (booking->until > timeline->starts.items[timeline->starts.count - 1])
            *vec_add(&timeline->starts) = booking->until;
    if (timeline->starts.items[timeline->starts.count - 1] != NEVER)
        *vec_add(&timeline->starts) = NEVER;

    /* From the idle host backwards in time, each stretch is the next one with the jobs that end
     * between them. */
    const size_t size = context->idle->host_size;
    vec_reserve(&timeline->states, (uint32_t)(timeline->starts.count * size));
    const HostState *later = cluster_state_host(context->idle, timeline->host);
    uint32_t left = context->pinned.count;
    for (uint32_t stretch = timeline->starts.count; stretch-- > 0;) {
        HostState *state = memcpy(state_to_change(timeline, context, stretch), later, size);
        for (; left > 0 && context->pinned.items[left - 1].until > timeline->starts.items[stretch]; left--)
            host_state_change(state, &context->jobs->model->scenario->cluster,
                              &context->pinned.items[left - 1].demand, &context->pinned.items[left - 1].alloc,
                              1);
        later = state;
    }
    timeline->built = true;
    timeline->applied = 0;
}

bool timeline_build(HostTimeline *timeline, TimelineContext *context) {
    if (!timeline->built)
        pinned_lay(timeline, context);
    bool room = true;
    for (; timeline->applied < timeline->bookings.count; timeline->applied++) {
        const Booking *booking = &timeline->bookings.items[timeline->applied];
        room &= booking->pinned || booking_apply(timeline, context, booking);
    }
    return room;
}

bool timeline_is_idle(HostTimeline *timeline, const TimelineContext *context, Time at) {
    if (timeline->idle_from < 0) {
        timeline->idle_from = 0;
        VEC_EACH (slot, &context->jobs->on_host[timeline->host])
            timeline->idle_from =
                MAX(timeline->idle_from, running_set_slot(context->jobs, *slot)->planned_end);
    }
    return timeline->idle_from <= at && !timeline_first_booking(timeline, at, at + 1, false);
}
