/* The cluster as it will be at some time, if running jobs end when they are planned to and none starts. The
 * jobs sit in two heaps, those that will have ended by then and the others, so that moving the time a little
 * moves only a few of them. */
#pragma once

#include "core/base/heap.h"
#include "core/sched/roster.h"

typedef struct {
    ClusterState *state; /* the futures of several partitions may share one */
    const Roster *roster;
    uint32_t partition; /* whose jobs it has; NO_ID for those of all */
    bool kept;          /* if not, it has no jobs, and is told of none */
    Time horizon;
    Heap ended;   /* slots planned to end by the horizon, by negated time; the state is without them */
    Heap running; /* the others */
} Future;

void future_clear(Future *future);

/* It begins or ceases to be kept. */
void future_build(Future *future);
void future_drop(Future *future);

/* A job begins or ceases to hold its place. */
void future_add(Future *future, const Running *running);
void future_remove(Future *future, const Running *running);

/* Warms the cache for either. */
void future_expect(const Future *future, const Running *running);

void future_seek(Future *future, Time horizon);

/* Whether a job will still be running at the horizon. */
static inline bool future_has(const Future *future, const Running *running) {
    return running->planned_end > future->horizon;
}

/* The latest planned end up to the horizon, or 0. */
static inline Time future_last_end(const Future *future) {
    return heap_is_empty(&future->ended) ? 0 : -heap_first_time(&future->ended);
}

/* The first planned end after the horizon, or NEVER. */
static inline Time future_next_end(const Future *future) {
    return heap_first_time(&future->running);
}
