/* Runs, from start to stop: "Speed" and "Restarts and failures". */
#include "tests/reference/world.h"

#include <math.h>

/* The contention on one GPU. */
static double speed_of_gpu(const World *world, HostId host, uint32_t gpu) {
    double demand = 0;
    uint32_t key = NO_ID;
    VEC_EACH (run, &world->runs) {
        for (uint32_t i = 0; ref_is_under_way(run) && i < run->allocs.count; i++) {
            const Allocation *alloc = &run->allocs.items[i];
            const GpuUse use = alloc->chunk->gpu.use;
            if (alloc->host != host || !(alloc->gpus >> gpu & 1) || (use != USE_SHARED && use != USE_MPS))
                continue;
            const int util = model_details(world->model, run->job)->gpu_util;
            const uint32_t own_key = model_class(world->model, run->job)->mps_key;
            demand += (double)(util == NOT_GIVEN ? MILLI : util);
            key = key == NO_ID || key == own_key ? own_key : 0;
        }
    }
    const Runtime *runtime = &world->scenario->runtime;
    return runtime->contention && demand ? fmin(1, (key ? runtime->mps_gain : 1) / (demand / MILLI)) : 1;
}

static double stated_speed(const World *world, const char *model) {
    double speed = 1;
    runtime_gpu_speed(&world->scenario->runtime, model, &speed);
    return speed;
}

static double speed_of_model(const World *world, JobId job, const Gpu *gpu) {
    const char *ran_on = names_text(world->model->workload->names, model_details(world->model, job)->ran_on);
    if (world->scenario->runtime.gpu_speed_count)
        return stated_speed(world, gpu->model) / (*ran_on ? stated_speed(world, ran_on) : 1);
    if (!*ran_on || gpu_model_matches(gpu->model, ran_on))
        return 1;
    const double here = gpu_default_speed(gpu->model), there = cluster_origin_speed(world->cluster, ran_on);
    return isnan(here) || isnan(there) ? 1 : here / there;
}

/* On a MIG instance or a vGPU. */
static double speed_of_part(const World *world, JobId job, const GpuNeed *need, const Gpu *gpu) {
    const double needed = (double)model_details(world->model, job)->gpu_util / MILLI;
    const double part = need->use == USE_MIG    ? (double)need->mig_compute / gpu->mig->compute
                        : need->use == USE_VGPU ? (double)need->portion / GPU_WHOLE
                                                : INFINITY;
    return needed > part ? part / needed : 1;
}

static double speed_of_run(const World *world, const RefRun *run) {
    const Runtime *runtime = &world->scenario->runtime;
    double slowest = INFINITY, link = 1, cross = 1, noise = 1;
    for (const Allocation *alloc = run->allocs.items; alloc < run->allocs.items + run->allocs.count;
         alloc++) {
        const Host *host = &world->cluster->hosts[alloc->host];
        const HostType *type = &world->cluster->types[host->type];
        MASK_EACH (gpu, alloc->gpus) {
            slowest = fmin(slowest, speed_of_gpu(world, alloc->host, gpu) *
                                        speed_of_model(world, run->job, &type->gpus[gpu]) *
                                        speed_of_part(world, run->job, &alloc->chunk->gpu, &type->gpus[gpu]));
        }
        uint32_t gpus_there = 0;
        for (uint32_t i = 0; i < run->allocs.count; i++)
            gpus_there |= run->allocs.items[i].host == alloc->host ? run->allocs.items[i].gpus : 0;
        if (gpus_there && !host_type_connects(type, gpus_there))
            link = runtime->no_link_penalty;
        if (alloc->host != run->allocs.items[0].host)
            cross = runtime->cross_host_penalty;
        if (world->cluster->pools[host->pool].cloud && host->dedicated == NO_ID)
            noise = runtime->noisy_neighbor;
    }
    const double straddle =
        runtime->cross_domain_penalty != 1 && ref_straddles(world, run) ? runtime->cross_domain_penalty : 1;
    return (isinf(slowest) ? 1 : slowest) / link / cross / straddle / noise;
}

static double left_at(const RefRun *run, Time at) {
    return run->left - (double)MAX(0, at - run->speed_since) * run->speed;
}

static void set_speed(const World *world, RefRun *run, double speed) {
    run->left = left_at(run, world->now);
    run->speed = speed;
    run->speed_since = MAX(world->now, run->working_from);
    /* An exact half rounds up, whichever way floating point has erred. */
    const Time done = run->speed_since + llround(fmax(0, run->left) / speed + 1e-6);
    const Time limit = time_after(time_after(run->start, world->model->jobs[run->job].limit),
                                  world->scenario->runtime.over_time_limit);
    run->short_of_time = done > limit;
    run->end = MIN(done, limit);
}

void ref_update_speeds(World *world) {
    VEC_EACH (run, &world->runs) {
        if (ref_is_under_way(run) && speed_of_run(world, run) != run->speed)
            set_speed(world, run, speed_of_run(world, run));
    }
}

void ref_advance(World *world, Time to) {
    const Time interval = world->scenario->runtime.checkpoint;
    VEC_EACH (run, &world->runs) {
        for (Time at = run->working_from + interval; ref_is_under_way(run) && at <= to; at += interval)
            if (at > world->now)
                world->progress[run->job].unsaved = left_at(run, at);
    }
    world->now = to;
}

static void begin_stretch(World *world, const RefRun *run) {
    *vec_add(&world->stretches) = (Stretch){run->job, run->allocs, world->now, NEVER};
}

static void end_stretch(World *world, const RefRun *run) {
    VEC_EACH (stretch, &world->stretches)
        if (stretch->job == run->job && stretch->to == NEVER) {
            if (world->accounts && accounts_enforce_limits(world->accounts))
                ref_charge(world, stretch);
            stretch->to = world->now;
        }
}

void ref_leave_queue(World *world, JobId job) {
    world->progress[job].nominated.count = 0;
    uint32_t kept = 0;
    VEC_EACH (slot_reservation, &world->slot_reservations) {
        if (slot_reservation->job != job)
            world->slot_reservations.items[kept++] = *slot_reservation;
    }
    world->slot_reservations.count = kept;
}

void ref_start(World *world, JobId job, const Allocations *allocs) {
    JobResult *result = &world->results[job];
    result->state = JOB_RUNNING;
    result->start = MIN(result->start, world->now);
    result->allocs = *allocs;
    world->progress[job].waiting_after = 0;
    for (uint32_t i = 0; i < allocs->count; i++)
        world->instances[allocs->items[i].host].due = NEVER;
    EACH_ALLOCATION (alloc, allocs)
        world->accepted[alloc->host] = world->now;
    RefRun *run = vec_add(&world->runs);
    *run = (RefRun){
        .job = job,
        .allocs = *allocs,
        .start = world->now,
        .since = world->now,
        .evict_at = NEVER,
        .working_from = world->now + (result->restarts ? world->scenario->runtime.restart_cost : 0),
        .left = world->progress[job].unsaved,
    };
    set_speed(world, run, speed_of_run(world, run));

    begin_stretch(world, run);

    ref_leave_queue(world, job);
}

static bool concerns_every_partition(const World *world, const RefRun *run) {
    for (const Allocation *alloc = run->allocs.items; alloc < run->allocs.items + run->allocs.count; alloc++)
        for (uint32_t i = 0; i < alloc->chunk->claim_count; i++)
            if (world->cluster->resources[alloc->chunk->claims[i].resource].shared)
                return true;
    return ref_is_limited(world, run->job);
}

static void free_hosts(World *world, const RefRun *run) {
    end_stretch(world, run);
    for (uint32_t partition = 0; partition < world->model->partition_count; partition++)
        if (partition == ref_partition(world, run->job) || concerns_every_partition(world, run))
            world->changed[partition] = true;
}

/* A run's own clock stands still while it is suspended. */
static void end_suspension(World *world, RefRun *run) {
    const Time span = world->now - run->since;
    world->results[run->job].suspended += span;
    run->suspended_for += span;
    run->start += span;
    run->working_from += span;
    run->speed_since += span;
    run->since = world->now;
    run->suspended = false;
}

void ref_stop(World *world, RefRun *run, JobState next) {
    JobResult *result = &world->results[run->job];
    if (run->suspended)
        end_suspension(world, run);
    result->state = next;
    result->restarts += next == JOB_PENDING;
    result->end = run->end = world->now;
    run->over = true;
    world->loops[ref_partition(world, run->job)].stopped = true;
    world->progress[run->job].requeued = world->progress[run->job].queued =
        world->now + world->scenario->runtime.requeue_delay;
    free_hosts(world, run);
}

void ref_suspend(World *world, RefRun *run) {
    world->results[run->job].state = JOB_SUSPENDED;
    run->suspended = true;
    run->since = world->now;
    run->end = run->evict_at = NEVER;
    free_hosts(world, run);
}

void ref_resume(World *world, RefRun *run, const Allocations *allocs) {
    world->results[run->job].state = JOB_RUNNING;
    world->results[run->job].allocs = run->allocs = *allocs;
    end_suspension(world, run);
    set_speed(world, run, speed_of_run(world, run));
    begin_stretch(world, run);
}
