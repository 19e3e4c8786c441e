/* The state of a run of the reference scheduler. */
#pragma once

#include "core/base/bitset.h"
#include "core/lsf/select.h"
#include "sim/audit/accounts.h"
#include "sim/audit/quota_tree.h"
#include "tests/reference/reference.h"

/* What becomes of a job that must make way. */
typedef struct {
    JobControl control;
    Time grace;
    bool keeps[REF_RESOURCES], keeps_gpus; /* what a preemptor cannot count on, and a suspended job holds */
} RefEviction;

/* One run of a job, under way or over. */
typedef struct {
    JobId job;
    Allocations allocs;
    Time start;         /* moved on by its suspensions */
    Time since;         /* when it last started, was suspended or resumed */
    Time suspended_for; /* before that */
    Time end;           /* when it stopped, or will at its present speed */
    bool over;
    bool suspended;
    RefEviction eviction; /* of a victim, or a run that is suspended or in its grace time */
    JobId evicted_by;     /* likewise; or NO_ID */
    uint32_t grace_number;
    Time evict_at;      /* the end of its grace time; or NEVER */
    bool victim;        /* a preemption is being tried, in which it is gone */
    bool short_of_time; /* `end` is its limit, and its work will not be done */
    Time working_from;  /* when its restart cost is paid */
    double speed;
    Time speed_since;
    double left; /* its work, at `speed_since` */
} RefRun;

/* A time in which a job ran without a break. */
typedef struct {
    JobId job;
    Allocations allocs;
    Time from, to; /* `to` is NEVER while it lasts */
} Stretch;

/* A time and hosts kept for a blocked job: a backfill reservation, or a slot reservation. */
typedef struct {
    JobId job;
    uint32_t partition;
    Time from,
        to; /* of a slot reservation: when its job fits, as known when the pass began, and its expiry */
    Allocations allocs;
} JobReservation;

typedef VEC(JobReservation) JobReservations;

typedef enum {
    REF_CPU,
    REF_GPU,
    REF_MEM,
    REF_NODE,
    REF_BILLING,
    REF_TRES,
} RefTres;

typedef struct {
    double used[REF_TRES], used_time; /* Slurm's past use, in seconds, as it has decayed */
    double unsaved;                   /* the work that a new run must do */
    bool dependency_met;
    int64_t preemptions;
    Time preempted;        /* when it was last requeued to make way; or 0 */
    Time requeued;         /* or else submitted */
    Time waiting_after;    /* just after it began to wait for grace times; or 0 */
    Time queued;           /* when it last became eligible */
    Allocations nominated; /* its place on instances that are booting, if it has one */
} Progress;

typedef struct {
    HostStatus status;
    Time due;       /* when it will have booted, or have been idle for long enough; or NEVER */
    Time wanted_at; /* when a pending job was last placed on it in thought */
} Instance;

/* When Slurm's loops last ran in a partition, and are next due. */
typedef struct {
    Time last_main, last_backfill;
    Time main, whole, backfill; /* or NEVER */
    bool stopped;               /* a job has, since they were last looked at */
} LoopTimes;

typedef struct {
    const Model *model;
    const Scenario *scenario;
    const Cluster *cluster;
    Time now;
    JobResult *results;
    Progress *progress;
    VEC(RefRun) runs; /* in the order in which they began */
    VEC(Stretch) stretches;
    QuotaKeys *quotas;     /* or NULL */
    bool lending;          /* the pass at hand is the one that makes loans */
    Accounts *accounts;    /* or NULL */
    double *share_factors; /* by holder, as of the start of the period */
    Time period_start;
    LoopTimes *loops;         /* by partition */
    Time session;             /* the latest, under scheduler.interval */
    uint32_t graces;          /* how many have begun */
    Time accepted[REF_HOSTS]; /* when each last took a job */
    bool up[REF_HOSTS];
    Instance instances[REF_HOSTS];
    Rentals rentals;
    bool *changed;                     /* by partition */
    JobId *first_gpu_job;              /* by partition, as of the last instant with a pass there */
    JobReservations slot_reservations; /* in the order in which they began */
    Time *reserve_ended;               /* by queue: when a `reserve` last ran out */
} World;

#define EACH_HOST(host, world) for (HostId host = 0; (host) < (world)->cluster->host_count; (host)++)
#define EACH_JOB(job, world) for (JobId job = 0; (job) < (world)->model->job_count; (job)++)

static inline const Shape *ref_shape(const World *world, JobId job) {
    return model_class(world->model, job)->shape;
}

static inline const Queue *ref_queue(const World *world, JobId job) {
    return &world->scenario->queues[model_class(world->model, job)->queue];
}

static inline uint32_t ref_partition(const World *world, JobId job) {
    return world->model->queue_partition[model_class(world->model, job)->queue];
}

static inline bool ref_is_running(const RefRun *run) {
    return !run->over && !run->victim && !run->suspended;
}

static inline bool ref_is_candidate(const RefRun *run) {
    return ref_is_running(run) && run->evict_at == NEVER;
}

static inline bool ref_is_under_way(const RefRun *run) {
    return !run->over && !run->suspended;
}

/* How long it has run, its suspensions aside. */
static inline Time ref_run_time(const World *world, const RefRun *run) {
    return (run->suspended ? run->since : world->now) - run->start;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `alloc` is declared */
#define EACH_ALLOCATION(alloc, allocs)                                                                       \
    for (const Allocation *alloc = (allocs)->items; alloc < (allocs)->items + (allocs)->count; alloc++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool ref_has_host(const Allocations *allocs, HostId host) {
    for (uint32_t i = 0; i < allocs->count; i++)
        if (allocs->items[i].host == host)
            return true;
    return false;
}
