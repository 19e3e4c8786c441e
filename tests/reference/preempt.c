/* "Preemption": the search for victims, and how suspended jobs resume. */
#include "tests/reference/world.h"

static bool may_start(World *world, JobId job, const BackfillState *backfill, Allocations *allocs) {
    return !ref_is_held(world, job) && !ref_passes_limit(world, job, BY_ALL_LIMITS) &&
           ref_place_now(world, job, backfill, BY_ALL_LIMITS, allocs);
}

static bool victims_suffice(World *world, JobId job, const BackfillState *backfill, VictimSource source,
                            Allocations *allocs) {
    return (!source.suffice || source.suffice(source.context)) && may_start(world, job, backfill, allocs);
}

/* Takes candidates until the job may start, and then spares each that it can, the last first. */
static bool choose_victims(World *world, JobId job, const BackfillState *backfill, VictimSource source,
                           RunList *taken, Allocations *allocs) {
    bool fits = false;
    for (RefRun *run; !fits && (run = source.next(source.context));) {
        *vec_add(taken) = run;
        run->victim = true;
        fits = victims_suffice(world, job, backfill, source, allocs);
    }
    for (uint32_t i = taken->count; i--;) {
        taken->items[i]->victim = false;
        taken->items[i]->victim = fits && !victims_suffice(world, job, backfill, source, allocs);
    }
    return fits && may_start(world, job, backfill, allocs);
}

void ref_evict(World *world, RefRun *run) {
    world->progress[run->job].preemptions += run->evicted_by != NO_ID;
    if (run->eviction.control == JOB_CONTROL_SUSPEND) {
        ref_suspend(world, run);
        return;
    }
    world->progress[run->job].preempted = world->now;
    ref_stop(world, run, run->eviction.control == JOB_CONTROL_KILL ? JOB_KILLED : JOB_PENDING);
}

void ref_end_graces(World *world) {
    VEC_EACH (run, &world->runs)
        if (!run->over && run->evict_at <= world->now)
            ref_evict(world, run);
}

/* The victims that it is waiting for already come first. */
static void add_candidates(World *world, JobId job, RunList *candidates) {
    for (uint32_t number = 0; number < world->graces; number++)
        VEC_EACH (run, &world->runs)
            if (!run->over && run->evict_at != NEVER && run->evicted_by == job && run->grace_number == number)
                *vec_add(candidates) = run;
    ref_lsf_candidates(world, job, candidates);
    ref_slurm_candidates(world, job, candidates);
}

static Time victims_gone(const World *world, JobId job, const RunList *candidates) {
    Time gone = world->now;
    VEC_EACH (candidate, candidates) {
        const RefRun *run = *candidate;
        const Time waiting = world->progress[job].waiting_after;
        const Time grace =
            waiting && run->start - run->suspended_for + 1 >= waiting ? 0 : run->eviction.grace;
        if (run->victim)
            gone = MAX(gone, run->evict_at != NEVER ? run->evict_at : world->now + grace);
    }
    return gone;
}

bool ref_preempt_from(World *world, JobId job, const BackfillState *backfill, VictimSource source) {
    RunList candidates = {0};
    Allocations allocs;
    const bool fits = choose_victims(world, job, backfill, source, &candidates, &allocs);
    const Time gone = victims_gone(world, job, &candidates);
    if (fits && gone > world->now && !world->progress[job].waiting_after)
        world->progress[job].waiting_after = world->now + 1;
    VEC_EACH (candidate, &candidates) {
        RefRun *run = *candidate;
        const bool goes = fits && run->victim && run->evict_at == NEVER;
        run->victim = false;
        if (!goes)
            continue;
        run->evicted_by = job;
        run->evict_at = gone;
        run->grace_number = world->graces++;
        if (gone == world->now)
            ref_evict(world, run);
    }
    g_free(candidates.items);
    if (!fits || gone > world->now)
        return false;
    ref_start(world, job, &allocs);
    return true;
}

typedef struct {
    RunList candidates;
    uint32_t given;
} CandidateList;

static RefRun *next_in_list(void *context) {
    CandidateList *list = context;
    return list->given < list->candidates.count ? list->candidates.items[list->given++] : NULL;
}

bool ref_preempt(World *world, JobId job, const BackfillState *backfill) {
    CandidateList list = {0};
    add_candidates(world, job, &list.candidates);
    const bool started = ref_preempt_from(world, job, backfill, (VictimSource){next_in_list, NULL, &list});
    g_free(list.candidates.items);
    return started || ref_quota_preempt(world, job, backfill);
}

static bool may_displace(const World *world, JobId job, const RefRun *suspended) {
    const Node *slurm = ref_scheduler_key(world, "preempt");
    if (slurm && suspended->evicted_by != NO_ID)
        return value_is(slurm, "by", "qos") || accounts_may_preempt(world->accounts, job, suspended->job);
    return ref_shape(world, job)->reservation != NO_ID || ref_queue_preempts(world, job, suspended->job);
}

bool ref_spares_suspended(const Attempt *attempt, const Allocations *allocs) {
    const World *world = attempt->world;
    const Allocation *own = &allocs->items[allocs->count - 1];
    Amount owed_slots = 0, owed_gpus = 0;
    VEC_EACH (run, &world->runs) {
        if (run->over || !run->suspended || may_displace(world, attempt->job, run))
            continue;
        EACH_ALLOCATION (alloc, &run->allocs) {
            owed_slots += alloc->host == own->host ? alloc->cpu : 0;
            owed_gpus += alloc->host == own->host && !run->eviction.keeps_gpus ? alloc->gpu_amount : 0;
        }
    }
    if (!owed_slots)
        return true;
    Snapshot before = *attempt->snapshot;
    for (const Allocation *alloc = allocs->items; alloc < own; alloc++)
        ref_snapshot_put(world, &before, attempt->job, alloc);
    return before.hosts[own->host].free[RESOURCE_CPU] - own->cpu >= owed_slots &&
           (!owed_gpus || !own->gpu_amount ||
            ref_idle_gpus(world, &before, own->host) - own->gpu_amount >= owed_gpus);
}

/* Its place on the same hosts, and on the same GPUs if it has kept them. */
static bool has_room_to_resume(World *world, RefRun *run, Allocations *allocs) {
    run->over = true;
    Snapshot snapshot = ref_snapshot_now(world);
    bool room = true;
    allocs->count = 0;
    EACH_ALLOCATION (before, &run->allocs) {
        Allocation *alloc = &allocs->items[allocs->count++];
        *alloc = *before;
        room = room && ref_fit_running(world, &snapshot, run->job, alloc);
        if (run->eviction.keeps_gpus && before->gpus)
            *alloc = *before;
        room = room && ref_within_limits(world, run->job, allocs, BY_ALL_LIMITS, false);
        if (room)
            ref_snapshot_put(world, &snapshot, run->job, alloc);
    }
    run->over = false;
    return room;
}

static RefRun *suspended_run(const World *world, JobId job) {
    VEC_EACH (run, &world->runs)
        if (run->job == job && !run->over && run->suspended)
            return run;
    return NULL;
}

bool ref_resume_lines(World *world, uint32_t partition, uint32_t first, uint32_t last) {
    bool any = false;
    for (uint32_t line = first; line <= last && line < world->scenario->queue_count; line++)
        EACH_JOB (job, world) {
            if (world->results[job].state != JOB_SUSPENDED || ref_partition(world, job) != partition ||
                ref_queue(world, job)->line != line)
                continue;
            Allocations allocs;
            RefRun *run = suspended_run(world, job);
            if (window_is_open(ref_queue(world, job)->run_window, world->now) &&
                has_room_to_resume(world, run, &allocs)) {
                ref_resume(world, run, &allocs);
                any = true;
            }
        }
    return any;
}
