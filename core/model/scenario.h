/* A scenario, checked and resolved: the cluster, the site's policy and what is to be measured. Instants are
 * counted from the workload's origin. Nothing changes during a run. */
#pragma once

#include "core/base/warnings.h"
#include "core/model/cluster.h"

typedef enum {
    ORDER_FIFO,
    ORDER_SJF,
    ORDER_FAIRSHARE,
} Order;

typedef enum {
    BACKFILL_NONE,
    BACKFILL_GREEDY,
    BACKFILL_EASY,
    BACKFILL_CONSERVATIVE,
} Backfill;

typedef enum {
    PLACE_PACK,
    PLACE_SPREAD,
    PLACE_FIRST_FIT,
    PLACE_RANDOM,
    PLACE_BEST_FIT,
    PLACE_DOT_PRODUCT,
    PLACE_GPU_PACKING,
    PLACE_GPU_CLUSTERING,
    PLACE_FGD,
} PlacementPolicy;

typedef enum {
    SYNTAX_EXTEND,
    SYNTAX_Y,
    SYNTAX_N,
} GpuSyntax;

/* LSF's reservation methods. */
typedef enum {
    PER_HOST,
    PER_TASK,
    PER_JOB,
} Method;

/* A set of users, queues or projects, with groups already expanded. Both lists end with NULL, or are NULL. */
typedef struct {
    bool all;
    const char *const *names;
    const char *const *except; /* LSF's ~name */
} NameSet;

bool name_set_has(const NameSet *set, const char *name);

/* One entry of a list of shares. A user belongs to the first entry that has them; `default` and `others` come
 * last. */
typedef struct {
    const char *name;
    NameSet users;
    bool together; /* one account for all (a group, `others`), not one each (`group@`, `default`) */
    double shares;
} Share;

/* A user whom no entry has gets one share. */
typedef struct {
    const Share *items;
    uint32_t count;
} Shares;

typedef struct {
    Shares shares;
    double cpu_time_factor, run_time_factor, run_job_factor, gpu_run_time_factor, hist_hours;
} Fairshare;

/* What a queue and an application profile can both say of their jobs. Strings are NULL where nothing is said,
 * and have been checked. */
typedef struct {
    const char *gpu_req, *res_req;
    int32_t min_tasks, default_tasks, max_tasks; /* 1, 0 and MAX_SLOTS where nothing is said */
    Time default_limit, max_limit;               /* or NEVER */
    const char *const *avoid_labels;             /* ends with NULL, or is NULL */
} JobRules;

typedef struct {
    const char *name;
    int32_t priority;
    const uint64_t *hosts; /* a bitset; without the elastic hosts if the queue may not use them */
    NameSet users;
    JobRules rules;
    bool backfill;            /* its jobs may borrow what a `reserve` has gathered */
    Time reserve;             /* 0 if it has none */
    const uint32_t *preempts; /* queues, all of lower priority, the lowest first */
    uint32_t preempt_count;
    Shares shares; /* if it has any, it is ordered by fair share, over its own jobs' use */
    const Window *window;
} Queue;

typedef struct {
    const char *name;
    JobRules rules;
} Application;

/* What a limit can cap. Jobs are counted in ones, the others in their own units. */
typedef enum {
    CAP_GPUS,
    CAP_SLOTS,
    CAP_MEM,
    CAP_JOBS,
    CAP_KINDS,
} CapKind;

typedef struct {
    const char *name; /* for messages */
    NameSet users, queues, projects;
    const uint64_t *hosts; /* a bitset; NULL for all */
    bool per_user, per_queue, per_project, per_host;
    Amount caps[CAP_KINDS]; /* or UNLIMITED */
} Limit;

typedef struct {
    const char *name;
    const uint64_t *hosts; /* a bitset */
    Time from, to;
    NameSet users;
} Reservation;

typedef struct {
    Order order;
    Backfill backfill;
    uint32_t depth;
    PlacementPolicy placement;
    bool exact_estimates;
    const char *gpu_req; /* the cluster's level; NULL if there is none */
    bool gpu_req_merge;  /* false where gpu_syntax does not allow it */
    GpuSyntax gpu_syntax;
    Method gpu_method;
    const Method *methods; /* by resource, defaults filled in */
    bool never_gather_gpus;
    const bool *never_gather; /* by resource */
    bool mps_prefer_join;
    int32_t mps_max_clients; /* 0 for each model's own */
    const char *default_queue;
    int64_t mem_unit_kib;
    Fairshare fairshare;
} Policy;

typedef struct {
    const char *model;
    double speed;
} GpuSpeed;

typedef struct {
    bool contention;
    double mps_gain, no_link_penalty, cross_host_penalty, noisy_neighbor;
    Time checkpoint; /* NEVER for none */
    Time restart_cost;
    const GpuSpeed *gpu_speeds;
    uint32_t gpu_speed_count;
} Runtime;

typedef enum {
    UNTIL_AUTO,
    UNTIL_LAST_SUBMIT,
    UNTIL_LAST_END,
    UNTIL_INSTANT,
} MeasureUntil;

typedef struct {
    Time from; /* NEVER for the first submission */
    MeasureUntil until;
    Time to; /* under UNTIL_INSTANT */
} Measure;

typedef struct {
    Arena *arena; /* owns all that the scenario points at */
    uint64_t seed;
    Cluster cluster;
    Policy policy;
    Runtime runtime;
    Measure measure;
    double scale;
    bool initial_recorded;
    Time week_phase; /* from a Sunday's midnight to the origin; a trace in seconds starts on a Monday */
    bool any_queue;  /* no queue was defined: there is one here, and it takes every name */
    const Queue *queues;
    const Application *applications;
    const Limit *limits;
    const Reservation *reservations;
    uint32_t queue_count, application_count, limit_count, reservation_count;
    Warnings warnings;
} Scenario;

void scenario_free(Scenario *scenario);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scenario, scenario_free)

/* Whether `gpu_speed` names a driver's model; the longest name that matches counts. If none does, the speed
 * is 1. */
bool runtime_gpu_speed(const Runtime *runtime, const char *model, double *speed);
