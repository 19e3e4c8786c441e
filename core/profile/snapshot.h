/* The cluster as it will be at some time, if running jobs end when they are planned to and none starts. The
 * jobs sit in two heaps, those that will have ended by then and the others, so that moving the time a little
 * moves only a few of them. A tentative job is filed there only when the time is to move: most have gone by
 * then. */
#pragma once

#include "core/alloc/running.h"
#include "core/base/heap.h"

typedef struct {
    ClusterState *state; /* the snapshots of several partitions may share one */
    const RunningSet *jobs;
    uint32_t partition; /* whose jobs it has; NO_ID for those of all */
    bool kept;          /* if not, it has no jobs, and is told of none */
    Time horizon;
    Heap ended;     /* slots planned to end by the horizon, by negated time; the state is without them */
    Heap running;   /* the others */
    IdList unfiled; /* slots that are in neither yet */
} Snapshot;

void snapshot_clear(Snapshot *snapshot);

/* It begins or ceases to be kept. */
void snapshot_build(Snapshot *snapshot);
void snapshot_drop(Snapshot *snapshot);

/* A job begins or ceases to hold its place. */
void snapshot_add(Snapshot *snapshot, const Running *running);
void snapshot_remove(Snapshot *snapshot, const Running *running);

/* Warms the cache for either. */
void snapshot_prefetch(const Snapshot *snapshot, const Running *running);

/* Puts every job in its heap. */
void snapshot_file(Snapshot *snapshot);

void snapshot_seek(Snapshot *snapshot, Time horizon);

/* Whether a job will still be running at the horizon. */
static inline bool snapshot_has(const Snapshot *snapshot, const Running *running) {
    return running->planned_end > snapshot->horizon;
}

/* The latest planned end up to the horizon, or 0. This and the next are of the jobs that are filed. */
static inline Time snapshot_last_end(const Snapshot *snapshot) {
    return heap_is_empty(&snapshot->ended) ? 0 : -heap_first_time(&snapshot->ended);
}

/* The first planned end after the horizon, or NEVER. */
static inline Time snapshot_next_end(const Snapshot *snapshot) {
    return heap_first_time(&snapshot->running);
}
