/* Slurm's "Preemption", by QOS or by tier. */
#include "tests/reference/world.h"

static const Node *keys_of(const World *world) {
    return ref_scheduler_key(world, "preempt");
}

uint32_t ref_qos_depth(const World *world, JobId job) {
    uint32_t depth = 0;
    if (!value_is(keys_of(world), "by", "qos"))
        return 0;
    g_autofree bool *seen = g_new0(bool, world->accounts->holders.count);
    EACH_JOB (other, world) {
        if (!ref_shape(world, other) || seen[accounts_charged(world->accounts, other).qos])
            continue;
        seen[accounts_charged(world->accounts, other).qos] = true;
        const uint32_t chain =
            accounts_may_preempt(world->accounts, other, job) ? 1 + ref_qos_depth(world, other) : 0;
        depth = MAX(depth, chain);
    }
    return depth;
}

static bool is_candidate(const World *world, JobId job, const RefRun *run, JobControl *control) {
    bool in_the_way = false;
    EACH_ALLOCATION (alloc, &run->allocs)
        in_the_way |= bitset_has(ref_shape(world, job)->hosts->bits, alloc->host);
    return in_the_way && accounts_may_preempt(world->accounts, job, run->job) &&
           accounts_victim_control(world->accounts, run->job, control) &&
           (*control == JOB_CONTROL_SUSPEND || world->now - (run->start - run->suspended_for) >=
                                                   accounts_exempt_time(world->accounts, run->job));
}

Time ref_exempt_end(const World *world, const RefRun *run) {
    JobControl control;
    if (!keys_of(world) || !accounts_victim_control(world->accounts, run->job, &control) ||
        control == JOB_CONTROL_SUSPEND)
        return NEVER;
    EACH_JOB (job, world)
        if (ref_shape(world, job) && accounts_may_preempt(world->accounts, job, run->job))
            return run->start - run->suspended_for + accounts_exempt_time(world->accounts, run->job);
    return NEVER;
}

static bool goes_before(const World *world, const RefRun *a, const RefRun *b) {
    const int64_t of_a = value_integer(accounts_victim_keys(world->accounts, a->job), "priority", 0);
    const int64_t of_b = value_integer(accounts_victim_keys(world->accounts, b->job), "priority", 0);
    const Time a_began = a->start - a->suspended_for, b_began = b->start - b->suspended_for;
    if (value_is(keys_of(world), "youngest_first", "true"))
        return a_began != b_began ? a_began > b_began : a->job < b->job;
    if (of_a != of_b)
        return of_a < of_b;
    return a->allocs.count != b->allocs.count ? a->allocs.count < b->allocs.count : a->job < b->job;
}

void ref_slurm_candidates(World *world, JobId job, RunList *candidates) {
    const uint32_t first = candidates->count;
    VEC_EACH (run, &world->runs) {
        JobControl control;
        if (!keys_of(world) || !ref_is_candidate(run) || !is_candidate(world, job, run, &control))
            continue;
        const bool suspends = control == JOB_CONTROL_SUSPEND;
        const Time grace = value_duration(accounts_victim_keys(world->accounts, run->job), "grace_time", 0);
        run->eviction = (RefEviction){control, suspends ? 0 : grace, .keeps_gpus = suspends};
        for (uint32_t resource = RESOURCE_MEM; resource < REF_RESOURCES; resource++)
            run->eviction.keeps[resource] = suspends;
        uint32_t at = candidates->count;
        for (*vec_add(candidates) = run; at > first && goes_before(world, run, candidates->items[at - 1]);
             at--)
            candidates->items[at] = candidates->items[at - 1];
        candidates->items[at] = run;
    }
}
