/* Slurm's "Resources" and "Limits", for plain requests of CPUs, memory and whole GPUs. */
#include "tests/reference/world.h"

#include <math.h>

const char *const ref_tres_names[REF_TRES] = {"cpu", "gpu", "mem", "node", "billing"};

static double hosts_asked(const World *world, JobId job) {
    const Shape *shape = ref_shape(world, job);
    double fewest = INFINITY;
    for (const Alternative *way = shape->alternatives; way < shape->alternatives + shape->alternative_count;
         way++) {
        double hosts = 0;
        for (const Chunk *chunk = way->chunks; chunk < way->chunks + way->chunk_count; chunk++) {
            const double each = chunk->span == SPAN_TILE ? chunk->span_size : chunk->min_tasks;
            const double own = ceil(chunk->min_tasks / each);
            hosts = way->apart ? hosts + own : fmax(hosts, own);
        }
        fewest = fmin(fewest, hosts);
    }
    return fewest;
}

static double billing_of(const World *world, JobId job, const double tres[REF_TRES]) {
    const Node *weights = node_get(ref_queue_keys(world, job), "billing");
    const bool largest = ref_list_has(node_get(ref_scheduler_key(world, "multifactor"), "flags"), "max_tres");
    double billing = 0;
    for (RefTres kind = 0; kind < REF_BILLING; kind++) {
        const double term =
            value_number(weights, ref_tres_names[kind], 0) * tres[kind] / (kind == REF_MEM ? 1024 : 1);
        billing = largest ? fmax(billing, term) : billing + term;
    }
    return node_count(weights) ? billing : tres[REF_CPU];
}

void ref_tres(const World *world, JobId job, const Allocations *allocs, double tres[REF_TRES]) {
    Amount cpu = ref_shape(world, job)->least_cpu, gpus = ref_shape(world, job)->least_gpus, mem = 0;
    if (allocs) {
        cpu = gpus = 0;
        EACH_ALLOCATION (alloc, allocs) {
            const bool whole = ref_shape(world, job)->exclusive;
            cpu += whole ? world->cluster->hosts[alloc->host].capacity[RESOURCE_CPU] : alloc->cpu;
            gpus += whole ? cluster_host_type(world->cluster, alloc->host)->gpu_count * GPU_WHOLE
                          : alloc->gpu_amount;
            mem += alloc->mem;
        }
    }
    tres[REF_CPU] = (double)cpu / MILLI;
    const GpuNeed *need = &ref_shape(world, job)->alternatives->chunks->gpu;
    const bool instances = need->use == USE_MIG && !(allocs && ref_shape(world, job)->exclusive);
    tres[REF_GPU] = (double)gpus / (double)(instances ? gpu_need_each(need) : GPU_WHOLE);
    tres[REF_MEM] = (double)MAX(mem, world->model->jobs[job].mem_mib);
    tres[REF_NODE] = allocs ? allocs->count : hosts_asked(world, job);
    tres[REF_BILLING] = billing_of(world, job, tres);
}

static double minutes_of_limit(const World *world, JobId job) {
    const Time limit = world->model->jobs[job].limit;
    return (double)(limit == NEVER ? YEAR : limit) / MINUTE;
}

static bool counts_with(const World *world, JobId job, JobId other, const GroupLimit *limit) {
    const Accounts *accounts = world->accounts;
    const Holder *own = &accounts->holders.items[accounts_charged(accounts, job).association];
    const Holder *others = &accounts->holders.items[accounts_charged(accounts, other).association];
    return ref_shape(world, other) && accounts_is_under(accounts, other, limit->holder) &&
           (!limit->per_user ||
            model_source(world->model, job)->user == model_source(world->model, other)->user) &&
           (!limit->per_account || own->parent == others->parent);
}

/* What a run counts towards a limit of some kind. */
static double use_of_run(const World *world, const RefRun *run, CapsWhat what, RefTres kind) {
    double tres[REF_TRES];
    ref_tres(world, run->job, &run->allocs, tres);
    if (run->suspended || (run->victim && run->eviction.control == JOB_CONTROL_SUSPEND))
        tres[REF_CPU] = 0;
    if (what != CAPS_RUN_MINUTES)
        return what == CAPS_TRES ? tres[kind] : 1;
    const double gone = (double)MAX(0, world->period_start - run->start) / MINUTE;
    return tres[kind] * fmax(0, minutes_of_limit(world, run->job) - gone) * ref_usage_factor(world, run->job);
}

static double use_of_runs(const World *world, JobId job, const GroupLimit *limit, CapsWhat what,
                          RefTres kind) {
    double use = 0;
    VEC_EACH (run, &world->runs)
        if (!run->over && run->job != job && counts_with(world, job, run->job, limit))
            use += use_of_run(world, run, what, kind);
    return use;
}

/* How many different hosts the running jobs and the job would have. */
static double hosts_with(const World *world, JobId job, const Allocations *allocs, const GroupLimit *limit) {
    double count = 0;
    EACH_HOST (host, world) {
        bool used = allocs && ref_has_host(allocs, host);
        VEC_EACH (run, &world->runs)
            used |=
                !run->over && ref_has_host(&run->allocs, host) && counts_with(world, job, run->job, limit);
        count += used;
    }
    return count;
}

static double past_minutes(const World *world, JobId job, const GroupLimit *limit, CapsWhat what,
                           RefTres kind) {
    double seconds = 0;
    EACH_JOB (other, world)
        if (counts_with(world, job, other, limit))
            seconds +=
                what == CAPS_PAST_TIME ? world->progress[other].used_time : world->progress[other].used[kind];
    return floor(seconds / 60);
}

static bool passes(const World *world, JobId job, const Allocations *allocs, const GroupLimit *limit,
                   CapsWhat what, RefTres kind, bool alone) {
    double own[REF_TRES];
    ref_tres(world, job, allocs, own);
    if (what == CAPS_PAST_MINUTES || what == CAPS_PAST_TIME)
        return !alone && past_minutes(world, job, limit, what, kind) >= limit->most;
    if (what == CAPS_TRES && kind == REF_NODE && !alone)
        return fmax(own[kind], hosts_with(world, job, allocs, limit)) > limit->most;
    const double needs = what == CAPS_JOBS ? 1
                         : what == CAPS_TRES
                             ? own[kind]
                             : own[kind] * minutes_of_limit(world, job) * ref_usage_factor(world, job);
    return needs > 0 && needs + (alone ? 0 : use_of_runs(world, job, limit, what, kind)) > limit->most + 1e-9;
}

static bool passes_any(const World *world, JobId job, const Allocations *allocs, CapsWhat what, bool alone) {
    const bool has_tres = what != CAPS_JOBS && what != CAPS_PAST_TIME;
    GroupLimits limits = {0};
    bool any = false;
    for (RefTres kind = 0; kind < (has_tres ? REF_TRES : 1); kind++) {
        accounts_group_limits(world->accounts, job, what, has_tres ? ref_tres_names[kind] : NULL, &limits);
        VEC_EACH (limit, &limits)
            any = any || passes(world, job, allocs, limit, what, kind, alone);
    }
    g_free(limits.items);
    return any;
}

static bool is_outside_own_limits(const World *world, JobId job) {
    const Accounts *accounts = world->accounts;
    double own[REF_TRES];
    ref_tres(world, job, NULL, own);
    bool outside = minutes_of_limit(world, job) > accounts_job_limit(accounts, job, "max_wall", NULL);
    for (RefTres kind = 0; kind < REF_TRES; kind++) {
        const char *name = ref_tres_names[kind];
        outside |= own[kind] > accounts_job_limit(accounts, job, "max_tres", name) ||
                   own[kind] < accounts_job_limit(accounts, job, "min_tres", name) ||
                   own[kind] / own[REF_NODE] > accounts_job_limit(accounts, job, "max_tres_per_node", name);
    }
    return outside;
}

bool ref_slurm_holds(const World *world, JobId job, const Allocations *allocs) {
    if (!world->accounts)
        return false;
    if (allocs)
        return passes_any(world, job, allocs, CAPS_TRES, false);
    return is_outside_own_limits(world, job) || passes_any(world, job, NULL, CAPS_TRES, false) ||
           passes_any(world, job, NULL, CAPS_JOBS, false) ||
           passes_any(world, job, NULL, CAPS_RUN_MINUTES, false) ||
           passes_any(world, job, NULL, CAPS_PAST_MINUTES, false) ||
           passes_any(world, job, NULL, CAPS_PAST_TIME, false);
}

static bool has_submitted_too_many(const World *world, JobId job) {
    GroupLimits limits = {0};
    accounts_group_limits(world->accounts, job, CAPS_SUBMITTED, NULL, &limits);
    bool too_many = false;
    VEC_EACH (limit, &limits) {
        double count = 0;
        EACH_JOB (other, world) {
            const JobState state = world->results[other].state;
            const bool waits = state == JOB_PENDING &&
                               model_extra(world->model, other)->begin <= world->now &&
                               (!world->results[other].restarts || ref_is_eligible(world, other));
            count += (waits || state == JOB_RUNNING || state == JOB_SUSPENDED) &&
                     counts_with(world, job, other, limit);
        }
        too_many |= count >= limit->most;
    }
    g_free(limits.items);
    return too_many;
}

bool ref_slurm_refuses(const World *world, JobId job) {
    if (!world->accounts)
        return false;
    uint32_t order[2];
    accounts_qos_order(world->accounts, job, order);
    bool denies = false;
    for (int i = 0; i < 2 && order[i] != NO_ID; i++)
        denies |= value_is(world->accounts->holders.items[order[i]].keys, "deny_on_limit", "true");
    return has_submitted_too_many(world, job) ||
           (denies && (is_outside_own_limits(world, job) || passes_any(world, job, NULL, CAPS_TRES, true)));
}
