#include "core/profile/snapshot.h"

#include "core/base/prefetch.h"

void snapshot_clear(Snapshot *snapshot) {
    heap_clear(&snapshot->ended);
    heap_clear(&snapshot->running);
}

static void running_add(Snapshot *snapshot, const Running *running) {
    heap_set(&snapshot->running, running->slot, running->planned_end);
    cluster_state_apply(snapshot->state, &running->demand, running->placement.items,
                        running->placement.count);
}

static void running_remove(Snapshot *snapshot, const Running *running) {
    heap_remove(&snapshot->running, running->slot);
    cluster_state_release(snapshot->state, &running->demand, running->placement.items,
                          running->placement.count);
}

void snapshot_build(Snapshot *snapshot) {
    snapshot->kept = true;
    snapshot->horizon = 0;
    for (uint32_t slot = 0; slot < snapshot->jobs->slot_count; slot++) {
        const Running *running = running_set_slot(snapshot->jobs, slot);
        if (running->occupies && (snapshot->partition == NO_ID || snapshot->partition == running->partition))
            snapshot_add(snapshot, running);
    }
}

void snapshot_drop(Snapshot *snapshot) {
    while (!heap_is_empty(&snapshot->running))
        running_remove(snapshot, running_set_slot(snapshot->jobs, heap_first(&snapshot->running)));
    snapshot_clear(snapshot);
    snapshot->kept = false;
}

void snapshot_add(Snapshot *snapshot, const Running *running) {
    if (snapshot_has(snapshot, running))
        running_add(snapshot, running);
    else
        heap_set(&snapshot->ended, running->slot, -running->planned_end);
}

void snapshot_remove(Snapshot *snapshot, const Running *running) {
    if (snapshot_has(snapshot, running))
        running_remove(snapshot, running);
    else
        heap_remove(&snapshot->ended, running->slot);
}

void snapshot_prefetch(const Snapshot *snapshot, const Running *running) {
    if (!snapshot->kept)
        return;
    heap_prefetch(&snapshot->ended, running->slot);
    heap_prefetch(&snapshot->running, running->slot);
    prefetch(cluster_state_host(snapshot->state, running->first_allocation.host));
}

void snapshot_seek(Snapshot *snapshot, Time horizon) {
    snapshot->horizon = horizon;
    while (snapshot_last_end(snapshot) > horizon)
        running_add(snapshot, running_set_slot(snapshot->jobs, heap_pop(&snapshot->ended)));
    while (snapshot_next_end(snapshot) <= horizon) {
        const Running *running = running_set_slot(snapshot->jobs, heap_first(&snapshot->running));
        running_remove(snapshot, running);
        heap_set(&snapshot->ended, running->slot, -running->planned_end);
    }
}
