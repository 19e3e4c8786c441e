#include "core/alloc/running.h"

void running_set_init(RunningSet *set, const Model *model) {
    *set =
        (RunningSet){.model = model,
                     .latest = g_new0(Running *, model->scenario->queue_count),
                     .on_host = g_new0(IdList, model->scenario->cluster.host_count),
                     .lists_every_job = model->scenario->policy.needs & (NEEDS_HOST_LISTS | NEEDS_TIMELINES),
                     .keeps_order = model->scenario->policy.needs & NEEDS_START_ORDER};
}

static void interruption_free(Interruption *interruption) {
    if (interruption)
        g_free(interruption->full.items);
    g_free(interruption);
}

void running_set_clear(RunningSet *set) {
    for (uint32_t slot = 0; slot < set->slot_count; slot++) {
        const Running *running = running_set_slot(set, slot);
        if (running->live && running->placement.count > 1)
            g_free(running->placement.items);
        if (running->live)
            interruption_free(running->interruption);
    }
    VEC_EACH (block, &set->blocks)
        g_aligned_free(*block);
    VEC_EACH (placement, &set->spare_placements)
        g_free(placement->items);
    g_free(set->spare_placements.items);
    for (HostId host = 0; host < set->model->scenario->cluster.host_count; host++)
        g_free(set->on_host[host].items);
    g_free(set->on_host);
    g_free(set->latest);
    g_free(set->blocks.items);
    g_free(set->spare.items);
}

static uint32_t slot_take(RunningSet *set) {
    if (set->spare.count)
        return set->spare.items[--set->spare.count];
    if (set->slot_count % BLOCK_SLOTS == 0)
        *vec_add(&set->blocks) = g_aligned_alloc(BLOCK_SLOTS, sizeof(Running), CACHE_LINE);
    return set->slot_count++;
}

static void placement_take(RunningSet *set, Running *running, Placement *placement) {
    running->gpus = running->cpu = 0;
    running->time_sliced = false;
    VEC_EACH (alloc, placement) {
        running->gpus += alloc->gpu_amount;
        running->cpu += alloc->cpu;
        running->time_sliced |= use_is_time_sliced(alloc->chunk->gpu.use);
    }
    if (placement->count > 0)
        running->first_allocation = placement->items[0];
    running->placement = (Placement){&running->first_allocation, placement->count, 1};
    if (placement->count <= 1)
        return;
    running->placement = *placement;
    *placement = set->spare_placements.count ? set->spare_placements.items[--set->spare_placements.count]
                                             : (Placement){0};
}

Running *running_set_add(RunningSet *set, const Demand *demand, Placement *placement, Time now) {
    const Model *model = set->model;
    const JobClass *class = model_class(model, demand->job);
    const uint32_t slot = slot_take(set);
    Running *running = running_set_slot(set, slot);
    running->slot = slot;
    running->partition = model->queue_partition[class->queue];
    running->live = true;
    running->tentative = false;
    running->demand = *demand;
    running->class = class;
    running->start = now;
    running->planned_end = time_after(now, model->jobs[demand->job].estimate);
    running->earlier = running->later = NULL;
    running->interruption = NULL;
    placement_take(set, running, placement);
    if (set->keeps_order) {
        running->earlier = set->latest[class->queue];
        if (running->earlier)
            running->earlier->later = running;
        set->latest[class->queue] = running;
    }
    return running;
}

void running_set_remove(RunningSet *set, Running *running) {
    if (running->earlier)
        running->earlier->later = running->later;
    if (set->keeps_order)
        *(running->later ? &running->later->earlier : &set->latest[running->class->queue]) = running->earlier;
    if (running->placement.count > 1)
        *vec_add(&set->spare_placements) = running->placement;
    if (running->interruption)
        interruption_free(g_steal_pointer(&running->interruption));
    running->live = false;
    *vec_add(&set->spare) = running->slot;
}

void running_set_replace(RunningSet *set, Running *running, const Placement *placement) {
    Placement copy = {0};
    placement_copy(&copy, placement);
    if (running->placement.count > 1)
        *vec_add(&set->spare_placements) = running->placement;
    placement_take(set, running, &copy);
    g_free(copy.items);
}

Interruption *running_interruption(Running *running) {
    if (!running->interruption) {
        running->interruption = g_new(Interruption, 1);
        *running->interruption = (Interruption){.evict_at = NEVER, .by = NO_ID};
    }
    return running->interruption;
}

void running_set_list(RunningSet *set, const Running *running, bool listed) {
    VEC_EACH (alloc, &running->placement) {
        if (!set->lists_every_job && !use_is_time_sliced(alloc->chunk->gpu.use))
            continue;
        if (listed)
            *vec_add(&set->on_host[alloc->host]) = running->slot;
        else
            id_list_remove(&set->on_host[alloc->host], running->slot);
    }
}
