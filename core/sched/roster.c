#include "core/sched/roster.h"

void roster_init(Roster *roster, const Model *model, bool lists_every_job) {
    *roster = (Roster){.model = model,
                       .latest = g_new0(Running *, model->scenario->queue_count),
                       .on_host = g_new0(IdList, model->scenario->cluster.host_count),
                       .lists_every_job = lists_every_job};
    for (uint32_t queue = 0; queue < model->scenario->queue_count; queue++)
        roster->keeps_order |= model->scenario->queues[queue].preempt_count > 0;
}

void roster_clear(Roster *roster) {
    VEC_EACH (running, &roster->slots) {
        g_free((*running)->placement.items);
        g_free(*running);
    }
    for (HostId host = 0; host < roster->model->scenario->cluster.host_count; host++)
        g_free(roster->on_host[host].items);
    g_free(roster->on_host);
    g_free(roster->latest);
    g_free(roster->slots.items);
    g_free(roster->spare.items);
}

static Running *slot_take(Roster *roster) {
    if (roster->spare.count)
        return roster->slots.items[roster->spare.items[--roster->spare.count]];
    Running *running = g_new0(Running, 1);
    running->slot = roster->slots.count;
    return *vec_add(&roster->slots) = running;
}

Running *roster_add(Roster *roster, const Demand *demand, Placement *placement, Time now) {
    const Model *model = roster->model;
    const JobClass *class = model_class(model, demand->job);
    Running *running = slot_take(roster);
    const Placement spare = running->placement;
    *running = (Running){
        .slot = running->slot,
        .live = true,
        .demand = *demand,
        .placement = *placement,
        .first_host = placement->items[0].host,
        .class = class,
        .partition = model->queue_partition[class->queue],
        .start = now,
        .planned_end = time_after(now, model->jobs[demand->job].estimate),
    };
    *placement = spare;
    VEC_EACH (part, &running->placement) {
        running->gpus += part->gpu_amount;
        running->cpu += part->cpu;
        running->takes_turns |= use_takes_turns(part->chunk->gpu.use);
    }
    if (roster->keeps_order) {
        running->earlier = roster->latest[class->queue];
        if (running->earlier)
            running->earlier->later = running;
        roster->latest[class->queue] = running;
    }
    return running;
}

void roster_remove(Roster *roster, Running *running) {
    if (running->earlier)
        running->earlier->later = running->later;
    if (roster->keeps_order)
        *(running->later ? &running->later->earlier : &roster->latest[running->class->queue]) =
            running->earlier;
    running->live = false;
    *vec_add(&roster->spare) = running->slot;
}

void roster_list(Roster *roster, const Running *running, bool listed) {
    VEC_EACH (part, &running->placement) {
        if (!roster->lists_every_job && !use_takes_turns(part->chunk->gpu.use))
            continue;
        if (listed)
            *vec_add(&roster->on_host[part->host]) = running->slot;
        else
            id_list_remove(&roster->on_host[part->host], running->slot);
    }
}
