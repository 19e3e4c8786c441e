#include "core/profile/snapshot.h"

#include "core/base/prefetch.h"

void snapshot_clear(Snapshot *snapshot) {
    heap_clear(&snapshot->ended);
    heap_clear(&snapshot->running);
    g_free(snapshot->unfiled.items);
    snapshot->unfiled = (IdList){0};
}

static void state_apply(Snapshot *snapshot, const Running *running) {
    cluster_state_apply(snapshot->state, &running->demand, running->placement.items,
                        running->placement.count);
}

static void state_release(Snapshot *snapshot, const Running *running) {
    cluster_state_release(snapshot->state, &running->demand, running->placement.items,
                          running->placement.count);
}

static void job_file(Snapshot *snapshot, const Running *running) {
    if (snapshot_has(snapshot, running))
        heap_set(&snapshot->running, running->slot, running->planned_end);
    else
        heap_set(&snapshot->ended, running->slot, -running->planned_end);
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
    snapshot_file(snapshot);
    while (!heap_is_empty(&snapshot->running))
        state_release(snapshot, running_set_slot(snapshot->jobs, heap_pop(&snapshot->running)));
    snapshot_clear(snapshot);
    snapshot->kept = false;
}

void snapshot_add(Snapshot *snapshot, const Running *running) {
    if (running->tentative)
        *vec_add(&snapshot->unfiled) = running->slot;
    else
        job_file(snapshot, running);
    if (snapshot_has(snapshot, running))
        state_apply(snapshot, running);
}

void snapshot_remove(Snapshot *snapshot, const Running *running) {
    const bool has = snapshot_has(snapshot, running);
    IdList *unfiled = &snapshot->unfiled;
    if (unfiled->count > 0 && unfiled->items[unfiled->count - 1] == running->slot) {
        unfiled->count--;
    } else {
        snapshot_file(snapshot);
        heap_remove(has ? &snapshot->running : &snapshot->ended, running->slot);
    }
    if (has)
        state_release(snapshot, running);
}

void snapshot_prefetch(const Snapshot *snapshot, const Running *running) {
    if (!snapshot->kept)
        return;
    heap_prefetch(&snapshot->ended, running->slot);
    heap_prefetch(&snapshot->running, running->slot);
    prefetch(cluster_state_host(snapshot->state, running->first_allocation.host));
}

void snapshot_file(Snapshot *snapshot) {
    VEC_EACH (slot, &snapshot->unfiled)
        job_file(snapshot, running_set_slot(snapshot->jobs, *slot));
    snapshot->unfiled.count = 0;
}

void snapshot_seek(Snapshot *snapshot, Time horizon) {
    snapshot_file(snapshot);
    snapshot->horizon = horizon;
    while (snapshot_last_end(snapshot) > horizon) {
        const Running *running = running_set_slot(snapshot->jobs, heap_pop(&snapshot->ended));
        job_file(snapshot, running);
        state_apply(snapshot, running);
    }
    while (snapshot_next_end(snapshot) <= horizon) {
        const Running *running = running_set_slot(snapshot->jobs, heap_pop(&snapshot->running));
        job_file(snapshot, running);
        state_release(snapshot, running);
    }
}
