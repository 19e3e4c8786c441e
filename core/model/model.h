/* A workload bound to a scenario: all that the engine needs, in the form that it needs. Nothing changes
 * during a run. */
#pragma once

#include "core/model/scenario.h"
#include "core/model/shape.h"
#include "core/model/workload.h"

/* An index into Model.jobs, which are in order of submission and then of the trace. Each element of an array
 * is one. */
typedef uint32_t JobId;

/* One counter of a limit: that of one user under `per_user`, say, or an array's %n. */
typedef struct {
    const char *name; /* for messages: "limit 1 for user u1" */
    Amount caps[CAP_KINDS];
    const uint64_t *hosts; /* a bitset of the hosts on which use counts; NULL for all */
    bool per_host;
    bool reclaimable; /* as Limit says */
} LimitCounter;

/* Whose use is counted together by fair share. */
typedef struct {
    const char *name;
    double shares;
    uint32_t parent; /* the group's account whose share it divides, which comes before it; or NO_ID */
    const Fairshare *tree;
} Account;

/* What a job's run limit must end by, for it to start. */
typedef enum {
    DEADLINE_WINDOW = 1, /* the closing of its queue's run window */
    DEADLINE_OWN = 2,    /* -t */
} DeadlineKind;

/* Jobs that the scheduler cannot tell apart but by their times and memory. Users and projects divide classes
 * only where a policy looks at them. */
typedef struct {
    const Shape *shape;  /* NULL if its jobs are refused */
    const char *refusal; /* why, if they are */
    const char *gpu_req; /* the effective requirement as text; NULL for a job that has none */
    uint32_t queue;      /* an index into Scenario.queues; NO_ID if that is why it is refused */
    int32_t priority;
    uint32_t mps_key; /* equal for jobs that may share a daemon; 0 if it shares none */
    uint32_t account; /* an index into Model.accounts, or NO_ID if its queue is not ordered by fair share */
    const uint32_t *counters; /* indexes into Model.quotas */
    uint32_t counter_count;
    uint32_t deadlines; /* of DeadlineKind */
    const PreemptRules *preempt;
    /* Each is "" unless SchedulerSettings.needs has it. Equal texts of one kind have one address. */
    const char *user, *project, *qos, *app;
    const char *sla; /* what -sla names, or "" */
} JobClass;

/* The jobs that a word of a dependency names. */
typedef struct {
    const JobId *jobs;
    uint32_t count;
} JobGroup;

/* What a dependency can count in a group. A job that is killed has exited. */
typedef enum {
    COUNT_PENDING,
    COUNT_RUNNING,
    COUNT_STARTED, /* running or ended */
    COUNT_DONE,
    COUNT_EXITED,
    COUNT_ENDED, /* done or exited */
} Counted;

typedef enum {
    CONDITION_COUNT,
    CONDITION_AND,
    CONDITION_OR,
    CONDITION_NOT,
} ConditionKind;

/* A dependency. done(prep) is "the count of done jobs in the group is from its size to its size". */
typedef struct Condition {
    ConditionKind kind;
    const struct Condition *left, *right; /* CONDITION_NOT has only `left` */
    uint32_t group;                       /* an index into Model.groups */
    Counted counted;
    uint32_t least, most;
} Condition;

/* What few jobs have. Entry 0 of Model.extras stands for none of it. */
typedef struct {
    Time begin; /* from the trace, -b, `initial: recorded`, or the start of its advance reservation; or 0 */
    Time deadline; /* of -t, when it is killed; or NEVER */
    const Condition *dependency;
    uint32_t array_index; /* 0 if it is no element of an array */
} JobExtra;

typedef struct {
    Time submit;
    Time duration;     /* at speed 1, or on `ran_on` */
    Time limit;        /* wall time; or NEVER */
    Time estimate;     /* what the scheduler plans with, never above the limit; or NEVER */
    uint32_t source;   /* an index into Workload.jobs */
    uint32_t class_id; /* an index into Model.classes */
    uint32_t mem_mib;  /* what OWN_MEM stands for */
    uint32_t extra;    /* an index into Model.extras */
} BoundJob;

typedef struct {
    Arena *arena; /* owns all that the model points at, but for the next two */
    const Scenario *scenario;
    const Workload *workload;
    uint64_t seed; /* the scenario's, or a replication's */
    const BoundJob *jobs;
    const JobExtra *extras;
    const JobClass *classes;
    const Shape *const *shapes;
    const LimitCounter *counters;
    const Account *accounts;
    const JobGroup *groups;
    uint32_t job_count, extra_count, class_count, shape_count, counter_count, account_count, group_count;
    /* Queues that share hosts, directly or not, are one partition. Hosts in no queue have NO_ID. */
    const uint32_t *queue_partition, *host_partition;
    uint32_t partition_count;
    const uint32_t *host_cell; /* see HostSet; the hosts of a cell are in one pool and one partition */
    uint32_t cell_count;
    bool has_timed_out; /* some job has JOB_TIMED_OUT */
    bool has_gpu_util;  /* some job has; if none has, starting a job need not read its source */
    /* What bsub lines said, by request: -J's name, -P, -app and the first queue of -q; or NULL. */
    const char *const *request_names, *const *request_projects, *const *request_apps, *const *request_queues;
    Warnings warnings;
} Model;

void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

static inline const JobClass *model_class(const Model *model, JobId job) {
    return &model->classes[model->jobs[job].class_id];
}

static inline const Job *model_source(const Model *model, JobId job) {
    return &model->workload->jobs.items[model->jobs[job].source];
}

static inline const JobDetails *model_details(const Model *model, JobId job) {
    return workload_details(model->workload, model_source(model, job));
}

/* Whether the record shows that it was killed at its limit. */
static inline bool model_timed_out(const Model *model, JobId job) {
    return model->has_timed_out && model_details(model, job)->flags & JOB_TIMED_OUT;
}

static inline const JobExtra *model_extra(const Model *model, JobId job) {
    return &model->extras[model->jobs[job].extra];
}

/* Its id as users see it, "7" or "7[2]", written over `text`. Returns text->str. */
const char *model_job_id(const Model *model, JobId job, GString *text);

/* The name of its queue, whether or not there is such a queue. */
const char *model_job_queue(const Model *model, JobId job);

/* Each is from its bsub line or else its own field or the scenario's default, and "" if it has none. */
const char *model_job_name(const Model *model, JobId job);
const char *model_job_project(const Model *model, JobId job);
const char *model_job_application(const Model *model, JobId job);

/* The jobs in trace order, the elements of an array in order of index. Free it with g_free. */
JobId *model_trace_order(const Model *model);
