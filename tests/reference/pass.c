/* One scheduling pass. */
#include "tests/reference/world.h"

static void reserve_slots(World *world, JobId job) {
    const uint32_t queue = model_class(world->model, job)->queue;
    VEC_EACH (slot_reservation, &world->slot_reservations) {
        if (model_class(world->model, slot_reservation->job)->queue == queue)
            return;
    }
    /* If no time is known, it picks the hosts on which it would fit once all that is running has ended. */
    JobReservation reservation;
    const Snapshot idle = ref_snapshot_idle(world);
    if (world->reserve_ended[queue] != world->now &&
        (ref_reserve(world, job, &(JobReservations){0}, &reservation) ||
         (ref_shape(world, job)->reservation == NO_ID &&
          ref_place(&(Attempt){.world = world, .job = job, .snapshot = &idle, .at = NEVER},
                    &reservation.allocs)))) {
        reservation.from = ref_fit_time(world, &reservation);
        reservation.to = world->now + ref_queue(world, job)->reserve;
        *vec_add(&world->slot_reservations) = reservation;
    }
}

/* Gives a blocked job its due. False if the pass ends there. */
static bool block(World *world, JobId job, BackfillState *backfill, bool first_of_queue) {
    JobReservation reservation;
    if (ref_uses(world, "backfill", "greedy") && first_of_queue && ref_queue(world, job)->reserve)
        reserve_slots(world, job);
    if (ref_uses(world, "backfill", "easy") && !backfill->blocked) {
        backfill->head = job;
        backfill->shadow_time = ref_shadow_time(world, job);
    }
    if (ref_uses(world, "backfill", "conservative") &&
        backfill->blocked < value_integer(node_get(world->scenario->settings, "scheduler"), "depth", 0) &&
        ref_reserve(world, job, &backfill->reservations, &reservation))
        *vec_add(&backfill->reservations) = reservation;
    backfill->blocked++;
    return !ref_uses(world, "backfill", "none");
}

Tried ref_try(World *world, JobId job, const BackfillState *backfill) {
    Allocations allocs;
    if (ref_is_held(world, job))
        return HELD;
    if (ref_passes_limit(world, job, BY_ALL_LIMITS))
        return ref_preempt(world, job, backfill) ? PREEMPTED : HELD;
    if (ref_place_now(world, job, backfill, BY_ALL_LIMITS, &allocs)) {
        ref_start(world, job, &allocs);
        return STARTED;
    }
    const bool held = ref_place_now(world, job, backfill, BY_NO_LIMIT, &allocs);
    if (held && !ref_place_now(world, job, backfill, BY_FIRM_LIMITS, &allocs))
        return HELD;
    return ref_preempt(world, job, backfill) ? PREEMPTED : held ? HELD : BLOCKED;
}

/* Under SLOT_RESERVE a job of one slot has nothing to gather. */
static bool could_reserve(const World *world, JobId job) {
    const ResourceSet *gathers = &ref_queue(world, job)->gathers;
    bool more = gathers->all || gathers->gpus;
    for (uint32_t resource = RESOURCE_MEM; !more && resource < world->cluster->resource_count; resource++)
        more = gathers->has[resource];
    return more || ref_shape(world, job)->least_cpu > MILLI;
}

bool ref_take_turns(World *world, uint32_t partition, Tried (*turn)(World *world, JobId job, void *pass),
                    void *pass) {
    g_autofree bool *tried = g_new0(bool, world->model->job_count);
    uint32_t next_line = 0;
    for (JobId job; (job = ref_first_pending(world, partition, tried)) != NO_ID; tried[job] = true) {
        if (!ref_is_eligible(world, job))
            continue;
        const uint32_t line = ref_qos_depth(world, job) ? NO_ID - 1 : ref_queue(world, job)->line;
        if (ref_resume_lines(world, partition, next_line, line))
            return true;
        next_line = MAX(next_line, line + 1);
        const Tried result = turn(world, job, pass);
        if (result == PREEMPTED || (result == STARTED && ref_order_has_groups(world)))
            return true;
        if (result == PASS_ENDS)
            break;
    }
    return ref_resume_lines(world, partition, next_line, NO_ID);
}

typedef struct {
    BackfillState backfill;
    bool *queue_blocked;
} PlainPass;

static Tried take_turn(World *world, JobId job, void *context) {
    PlainPass *pass = context;
    const Tried result = ref_try(world, job, &pass->backfill);
    if (result != BLOCKED)
        return result;
    bool *queue_blocked = &pass->queue_blocked[model_class(world->model, job)->queue];
    const bool first = !*queue_blocked && could_reserve(world, job);
    *queue_blocked |= first;
    return block(world, job, &pass->backfill, first) ? BLOCKED : PASS_ENDS;
}

static void run_pass(World *world, uint32_t partition) {
    for (bool again = true; again;) {
        PlainPass pass = {{.head = NO_ID}, g_new0(bool, world->scenario->queue_count)};
        VEC_EACH (slot_reservation, &world->slot_reservations)
            slot_reservation->from = ref_fit_time(world, slot_reservation);
        again = ref_take_turns(world, partition, take_turn, &pass);
        g_free(pass.backfill.reservations.items);
        g_free(pass.queue_blocked);
    }
}

/* Under guarantees, a second pass makes loans, and a start can let in a job that was refused. */
void ref_pass(World *world, uint32_t partition) {
    bool by_hosts = false;
    NODE_EACH (pool, node_get(world->scenario->settings, "guarantees"))
        by_hosts |= value_is(pool, "type", "hosts");
    for (uint32_t before = NO_ID; before != world->runs.count;) {
        before = world->runs.count;
        run_pass(world, partition);
        world->lending = ref_lends(world, NULL);
        if (world->lending)
            run_pass(world, partition);
        world->lending = false;
        if (!by_hosts && !ref_lends(world, "close_on_demand"))
            break;
    }
}
