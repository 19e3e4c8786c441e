/* LSF's "Preemption": for what, who is spared, which victim and what becomes of it; and run windows. */
#include "tests/reference/world.h"

#include "core/model/guarantees.h"

#include <stdlib.h>

static RefEviction eviction_by(const World *world, JobControl control) {
    const ResourceSet *preemptable = &world->scenario->queue_rules.preemptable;
    RefEviction eviction = {.control = control, .keeps_gpus = !preemptable->all && !preemptable->gpus};
    for (uint32_t resource = RESOURCE_MEM; resource < world->cluster->resource_count; resource++)
        eviction.keeps[resource] = !preemptable->all && !preemptable->has[resource];
    return eviction;
}

/* Where the victim's queue is in the list of the job's; NO_ID if it is not. */
static uint32_t place_in_list(const World *world, JobId job, JobId victim) {
    const Queue *queue = ref_queue(world, job);
    for (uint32_t i = 0; i < queue->preempt_count; i++)
        if (queue->preempts[i] == model_class(world->model, victim)->queue)
            return i;
    return NO_ID;
}

bool ref_queue_preempts(const World *world, JobId job, JobId victim) {
    return place_in_list(world, job, victim) != NO_ID;
}

static bool is_spared(const World *world, const RefRun *run) {
    const QueueRules *kinds = &world->scenario->queue_rules;
    const PreemptRules *rules = model_class(world->model, run->job)->preempt;
    const Time ran = ref_run_time(world, run), estimate = world->model->jobs[run->job].estimate;
    if ((kinds->spare_exclusive && ref_shape(world, run->job)->exclusive) ||
        (kinds->spare_backfill && ref_queue(world, run->job)->backfill))
        return true;
    if (ran >= rules->run_time || world->now - run->since < rules->interval ||
        world->progress[run->job].preemptions >= rules->count || run->suspended_for >= rules->total_time)
        return true;
    return estimate != NEVER &&
           ((double)ran >= rules->run_part * (double)estimate ||
            (rules->finish_time && estimate - ran <= rules->finish_time) ||
            (rules->finish_part && (double)(estimate - ran) <= rules->finish_part * (double)estimate));
}

enum {
    VICTIM_KEYS = 5
};

/* The first key that differs decides, and less goes first. */
typedef struct {
    double keys[VICTIM_KEYS];
    RefRun *run;
} Candidate;

static int compare_candidates(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    for (int i = 0; i < VICTIM_KEYS; i++)
        if (a->keys[i] != b->keys[i])
            return a->keys[i] < b->keys[i] ? -1 : 1;
    return 0;
}

static double load_of(const World *world, const Snapshot *snapshot, HostId host) {
    const Amount slots = world->cluster->hosts[host].capacity[RESOURCE_CPU];
    return (double)(slots - snapshot->hosts[host].free[RESOURCE_CPU]) / (double)slots;
}

static Candidate rank_candidate(const World *world, JobId job, RefRun *run) {
    const uint32_t place = place_in_list(world, job, run->job);
    const VictimOrder order = world->scenario->queue_rules.victim_order;
    if (order == VICTIM_LATEST)
        return (Candidate){{place, -(double)(run - world->runs.items)}, run};
    const double rank = ref_queue(world, job)->preempt_ranks[place];
    if (order == VICTIM_LEAST_RUN_TIME)
        return (Candidate){{rank, (double)ref_run_time(world, run), -(double)run->job}, run};
    const Snapshot snapshot = ref_snapshot_now(world);
    Candidate best = {{rank, 2}, run};
    EACH_ALLOCATION (alloc, &run->allocs) {
        const Candidate here = {{rank, load_of(world, &snapshot, alloc->host), alloc->host,
                                 -(double)(run->start - run->suspended_for), -(double)run->job},
                                run};
        best = compare_candidates(&here, &best) < 0 ? here : best;
    }
    return best;
}

static void add_queues_candidates(World *world, JobId job, RunList *list) {
    if (world->now < world->progress[job].requeued + model_class(world->model, job)->preempt->delay ||
        (world->scenario->queue_rules.spare_exclusive && ref_shape(world, job)->exclusive))
        return;
    VEC(Candidate) candidates = {0};
    VEC_EACH (run, &world->runs)
        if (ref_is_candidate(run) && ref_queue_preempts(world, job, run->job) && !is_spared(world, run) &&
            (!class_has_guarantee(world->scenario, model_class(world->model, run->job)) ||
             world->scenario->guarantees->queue_ignores[model_class(world->model, job)->queue])) {
            run->eviction = eviction_by(world, ref_queue(world, run->job)->when_preempted);
            *vec_add(&candidates) = rank_candidate(world, job, run);
        }
    if (candidates.count)
        qsort(candidates.items, candidates.count, sizeof(Candidate), compare_candidates);
    VEC_EACH (candidate, &candidates)
        *vec_add(list) = candidate->run;
    g_free(candidates.items);
}

static void add_trespassers(World *world, uint32_t reservation, RunList *list) {
    for (uint32_t index = world->runs.count; index--;) {
        RefRun *run = &world->runs.items[index];
        bool there = false;
        EACH_ALLOCATION (alloc, &run->allocs)
            there |= bitset_has(world->scenario->reservations[reservation].hosts, alloc->host);
        if (there && ref_is_candidate(run) && ref_shape(world, run->job)->reservation != reservation) {
            run->eviction = eviction_by(world, JOB_CONTROL_SUSPEND);
            *vec_add(list) = run;
        }
    }
}

void ref_lsf_candidates(World *world, JobId job, RunList *candidates) {
    const uint32_t reservation = ref_shape(world, job)->reservation;
    if (reservation != NO_ID && world->scenario->queue_rules.lsf_reservations)
        add_trespassers(world, reservation, candidates);
    else if (ref_queue(world, job)->preempt_count)
        add_queues_candidates(world, job, candidates);
}

void ref_lsf_evictions(World *world) {
    VEC_EACH (run, &world->runs) {
        const Queue *queue = ref_queue(world, run->job);
        if (ref_is_running(run) && !window_is_open(queue->run_window, world->now)) {
            run->eviction = eviction_by(world, queue->when_closed);
            run->evicted_by = NO_ID;
            ref_evict(world, run);
        }
        if (!run->over && run->suspended && time_after(run->since, queue->migrate_after) <= world->now)
            ref_stop(world, run, JOB_PENDING);
    }
}
