/* The pending jobs, filed so that a pass need not look at each.
 *
 * An equivalence class is the jobs of one shape, queue, MPS key and group. They ask the placer the same
 * question but for their memory and estimate, so one failure speaks for many. A subqueue is the jobs of such
 * a class that have one account and that every policy finds alike: their order does not drift, and what holds
 * one holds all. A subqueue is a tree of jobs, and an equivalence class a tree of subqueues. */
#pragma once

#include "core/queue/order.h"

/* A job of an equivalence class, with this much memory, did not fit when its partition had freed so many
 * hosts. */
typedef struct {
    Amount mem; /* UNLIMITED if nothing is known */
    uint64_t stamp;
} NoFit;

typedef struct {
    /* What a pass reads of every class comes first. */
    SortKey front;               /* the least key that an open subqueue is filed at, or NO_SORT_KEY */
    Corner least;                /* the least memory and the least estimate in its open subqueues */
    Amount least_cpu, idle_gpus; /* that a job needs to be free */
    const Traits *traits;
    uint32_t mps_key;
    Tree open, held; /* its subqueues: those that a pass tries, and the others */
    bool preempts, mixed_mem;
    bool active;        /* it is in PendingQueue.active */
    bool never_skipped; /* a pass comes to every one of its jobs */
    bool moves;         /* its jobs' keys have terms that move */
    bool filters_hosts; /* as in ClassPolicies, of any of its classes */
    bool filtered, has_gpus, grouped;
    bool preempts_by_group; /* the policy of its group says when it could preempt */
    /* As of pending_regroup, which stands while `version` has that number. It may be NULL. */
    bool preempts_now;
    const uint64_t *version;
    uint64_t version_seen;
    SortKey group_term;
    SortKey held_front; /* as `front`, of the other subqueues */
    /* The pass keeps these. */
    Skip skip;
    Corner blocked;         /* jobs that must be come to, but need not be tried, */
    uint64_t blocked_visit; /* in this iteration */
    NoFit full;             /* on any host */
    NoFit barred;           /* on those that an EASY reservation did not bar, */
    uint64_t barring;       /* when this was the reservation's */
    const JobClass *class;  /* one of its classes */
    const ClassPlace *place;
    uint32_t partition;
    uint32_t first_mem;
    JobId singled_out; /* or NO_ID */
    uint32_t eligible; /* how many of its jobs wait for no dependency */
} EqClass;

/* Whether its jobs need no more GPUs and slots than these. */
static inline bool eq_is_within(const EqClass *eq, Free free) {
    return eq->least_cpu <= free.cpu && eq->idle_gpus <= free.gpus;
}

/* The order of size: by GPUs, and then by slots. */
static inline bool eq_is_above(const EqClass *eq, Free size) {
    return eq->idle_gpus != size.gpus ? eq->idle_gpus > size.gpus : eq->least_cpu > size.cpu;
}

typedef struct {
    EqClass *eq;
    uint32_t account; /* an index into Order.accounts, or NO_ID */
    Tree jobs;
    bool held;      /* by a verdict, or for good if it is where jobs wait for their dependencies */
    bool loose;     /* it is in PendingQueue.loose */
    SortKey filed;  /* if it has jobs, its key in its class's tree: its first job's, plus `floor` */
    int64_t floor;  /* under its account's key */
    uint64_t visit; /* the iteration that last came to it */
} Subqueue;

typedef VEC(EqClass *) EqClasses;

typedef struct {
    const Model *model;
    const Order *order;
    bool moves;        /* the terms of the order that move are counted */
    Time now, horizon; /* of the floors */
    Forest forest;
    EqClass *eq_classes;
    Subqueue *subqueues;       /* in pairs: the second is where jobs wait for their dependencies */
    uint32_t *class_subqueue;  /* by class: the first of its pair */
    int64_t *job_keys;         /* by job, if the order has any */
    Heap expiries;             /* jobs, by when their keys cease to be valid */
    EqClasses *active;         /* by partition: the classes that have jobs, the smallest first */
    EqClass **fronts;          /* by partition: what pending_front last gave, while that stands */
    bool rekeyed;              /* some job's key has had an end to its validity */
    bool has_held;             /* some subqueue has been held */
    IdList *account_subqueues; /* by account: those that have jobs */
    IdList loose;              /* subqueues that were looked at too soon, being filed well below their keys */
    uint64_t visits;
    EqClass *last_first; /* where pending_first_gpu_job last found its job; or NULL */
} PendingQueue;

/* Without `moves`, it goes by levels and job keys alone. */
void pending_init(PendingQueue *queue, const ActivePolicies *policies, const Order *order, bool moves);
void pending_clear(PendingQueue *queue);

void pending_catch_up(PendingQueue *queue);

/* Tells it the time, before anything else is done at an instant. */
static inline void pending_advance(PendingQueue *queue, Time now) {
    queue->now = now;
    if (queue->moves || queue->job_keys)
        pending_catch_up(queue);
}

static inline Subqueue *pending_subqueue(const PendingQueue *queue, JobId job) {
    return &queue->subqueues[queue->class_subqueue[queue->model->jobs[job].class_id]];
}

/* Readies a job to be added, or to be tried without that. Returns its stored key. */
SortKey pending_prepare(PendingQueue *queue, JobId job);

/* `dependent` says that the job waits for a dependency. */
void pending_add(PendingQueue *queue, JobId job, bool dependent);
/* Returns the job that is then first in its subqueue, or NO_ID. */
JobId pending_remove(PendingQueue *queue, JobId job, bool dependent);

/* Takes a subqueue out of the passes, or puts it back. */
void pending_hold(PendingQueue *queue, Subqueue *subqueue, bool held);

/* Has no search pass over a job that is pending and waits for no dependency, in place of the last such job of
 * its class. */
void pending_single_out(PendingQueue *queue, JobId job);

/* After something that may have lowered the keys of one of the model's accounts. */
void pending_refloor(PendingQueue *queue, uint32_t account);

/* The class whose open subqueues have a partition's least key; NULL if there is none. Not if the order moves.
 */
EqClass *pending_front(const PendingQueue *queue, uint32_t partition);

/* The first of a partition's GPU jobs, held or not; NO_ID if there is none. */
JobId pending_first_gpu_job(PendingQueue *queue, uint32_t partition);

/* ---- True keys, for iterating ---- */

void pending_ask_group(const PendingQueue *queue, EqClass *eq);

/* Asks for a class's group key, which the next two then count, and whether it could preempt now. */
static inline void pending_regroup(const PendingQueue *queue, EqClass *eq) {
    if (eq->grouped && !(eq->version && *eq->version == eq->version_seen))
        pending_ask_group(queue, eq);
}

/* No job has a lesser true key, in a subqueue of that class that is filed at this one or later. */
SortKey pending_least_key(const PendingQueue *queue, const EqClass *eq, SortKey filed);

/* What all the jobs of a subqueue add to their stored keys. */
static inline SortKey pending_common_terms(const PendingQueue *queue, const Subqueue *subqueue) {
    if (subqueue->account == NO_ID)
        return subqueue->eq->group_term;
    const OrderAccount *account = &queue->order->accounts.items[subqueue->account];
    return subqueue->eq->group_term + sort_term(account->policy->policy->account_key(
                                          account->policy->state, account->number, queue->now));
}

static inline bool eq_drifts(const EqClass *eq) {
    return eq->moves && eq->place->policy->policy->job_drift;
}

/* A job's stored key with its drift. */
static inline SortKey pending_drifted(const PendingQueue *queue, const EqClass *eq, SortKey stored) {
    const ActivePolicy *active = eq->place->policy;
    return eq_drifts(eq)
               ? stored + sort_term(active->policy->job_drift(active->state, (JobId)stored, queue->now))
               : stored;
}

/* A subqueue's floor has been reached. If its key has risen since, it is filed anew at the next instant. */
void pending_review(PendingQueue *queue, Subqueue *subqueue);
