/* What a scheduling policy is. Each is one file in this folder that defines `const Policy policy_NAME`, which
 * the build enters in the registry. It fills in only the hooks that it needs.
 *
 * Policies state facts, and the scheduler caches. A fact that is left out costs time and changes no result,
 * which `scheduler.skip: false` checks. For that, a hook that answers a question must change nothing: it may
 * be asked any number of times, or not at all. */
#pragma once

#include "core/model/reason.h"
#include "core/profile/profile.h"
#include "core/text/key.h"

typedef struct Policy Policy;

/* ---- What a policy sees of a run, and what it can ask for ---- */

typedef enum {
    EVICT_REQUEUE,
    EVICT_CANCEL,
    EVICT_SUSPEND,
} EvictionMode;

/* What becomes of a running job that must make way. */
typedef struct {
    EvictionMode mode;
    Time grace;         /* it runs on for so long first, and a preemptor waits */
    Time requeue_delay; /* it is then held for so long */
    /* What a preemptor cannot count on, and a suspended job goes on holding. `keeps` is by resource, may be
     * NULL, and must last for the run. */
    bool keeps_gpus;
    const bool *keeps;
} Eviction;

typedef struct PolicyContext PolicyContext;

struct PolicyContext {
    const Model *model;
    const Node *settings; /* the scenario's checked keys, with their defaults */
    Placer *placer;
    const ClusterState *state; /* for a filter with no `occupy`, it may be one from which victims are gone */
    const RunningSet *running;
    const Calendar *calendar;
    Profile *profile;
    /* The state of another policy in this run, or NULL. In `create`, only those of lower rank are there. */
    void *(*state_of)(const PolicyContext *context, const Policy *policy);
    /* Something has changed that calls for a pass in a partition, or with NO_ID in all. */
    void (*touch)(const PolicyContext *context, uint32_t partition);
    /* Nothing has changed in a partition, but `loops_due` is to be asked about it. */
    void (*wake)(const PolicyContext *context, uint32_t partition);
    /* This policy's verdicts with that subject, or with NO_ID all of them, may no longer hold. */
    void (*release)(const PolicyContext *context, uint32_t subject);
    /* A running job that could not be a victim now can. */
    void (*expose)(const PolicyContext *context, const Running *running);
    /* Evicts a job for nobody, as when a run window closes. Only from `advance`. */
    void (*evict)(const PolicyContext *context, Running *running, Eviction eviction);
};

/* ---- Events ---- */

typedef enum {
    CHANGE_QUEUED,    /* it is eligible: submitted, released by its begin time or dependency, or requeued */
    CHANGE_WITHDRAWN, /* it has left the queue without starting */
    CHANGE_STARTED,   /* it has left the queue, and runs */
    CHANGE_STOPPED,   /* it has ended, been killed or been evicted. It may have been suspended */
    CHANGE_SUSPENDED, /* `running` then holds only what it keeps; Interruption.full has all that it had */
    CHANGE_RESUMED,
    CHANGE_UNSTARTED, /* its start at this instant was only a trial, for `validate`: it is queued as before */
} Change;

typedef struct {
    Change change;
    JobId job;
    const Running *running; /* NULL for the first two */
    bool evicted;           /* it stopped or was suspended to make way */
} JobChange;

/* ---- Order ---- */

enum {
    ORDER_LEVELS = 3
};

/* Where the jobs of a class stand. The least levels go first. Among equals it is the least sum of the keys
 * below, which must fit in an int64_t, and then the earliest submission. */
typedef struct {
    int64_t levels[ORDER_LEVELS]; /* at first: minus the queue's priority, minus the job's priority, and 0 */
    uint32_t account;             /* for `account_key`: any number of the policy's own, or NO_ID */
    uint32_t group;               /* for `group_key`: likewise */
    uint32_t depth; /* it counts before the levels. With any but 0, every suspended job resumes ahead */
} ClassOrder;

/* ---- Admission ---- */

/* The other jobs that would be refused too, until the pass ends or the verdict is released. They are *alike*:
 * of the same shape and queue, and with the same `likeness`. */
typedef enum {
    SCOPE_JOB,    /* none */
    SCOPE_LONGER, /* those with at least its memory and at least its estimate */
    SCOPE_LARGER, /* those with at least its memory */
    SCOPE_ALIKE,  /* all */
} Scope;

/* Zeroed, it admits. */
typedef struct {
    PendingReason reason;
    uint32_t subject; /* any number of the policy's own, for `describe` and `release` */
    Time until;       /* when it ends by itself; 0 if that is not known. */
    Scope scope;
    bool any_likeness;    /* the scope takes in every job of that shape and queue */
    bool lasts;           /* of `admit`, with SCOPE_ALIKE: it outlives the pass, to `until` or its release */
    bool reclaimable;     /* preemption could lift it */
    Time estimate;        /* with SCOPE_LONGER: a shorter one than the job's from which it holds; or 0 */
    const Demand *spared; /* of a filter: one pending job that the scope leaves out; or NULL */
} Verdict;

#define ADMITTED ((Verdict){.reason = REASON_NONE})

/* Which of a policy's hooks may ever refuse a job of some class. */
typedef enum {
    CONCERN_ADMIT = 1,
    CONCERN_FILTER = 2,
    CONCERN_TOTALS = 4, /* a filter that caps what a job takes in all, and does not tell hosts apart */
} Concern;

/* ---- Backfill ---- */

/* What follows from a job being blocked. */
typedef enum {
    NEXT_CONTINUE,
    NEXT_DONE_RESERVING, /* later jobs are tried, but it no longer matters which are blocked */
    NEXT_STOP,           /* the pass ends */
} Next;

typedef enum {
    EXAMINE_TRY,
    EXAMINE_PASS_OVER,
    EXAMINE_STOP,
} Examine;

/* ---- Preemption ---- */

/* A policy's place among its candidates. It begins zeroed. */
typedef struct {
    uint32_t round;
    bool again; /* set it when giving NULL, to have every victim put back and the next round begun */
    uint32_t index;
    Running *last;   /* the scheduler sets it to the latest that was given in this round */
    bool spares_one; /* the scheduler sets it if some job of the same shape may take what was refused to this
                      */
} VictimCursor;

/* ---- The policy ---- */

/* The key that chooses a policy by its word. */
typedef enum {
    POLICY_BY_KEYS,   /* none: `applies` alone decides */
    POLICY_ORDER,     /* scheduler.order */
    POLICY_BACKFILL,  /* scheduler.backfill */
    POLICY_PLACEMENT, /* scheduler.placement */
    POLICY_ADMISSION, /* scheduler.admission, which is a list */
} PolicyKind;

struct Policy {
    const char *word;
    PolicyKind kind;
    int rank;         /* the lowest is listed, created and asked first */
    const char *help; /* a phrase in lower case. For a placement, it says which host is taken */
    const Key *keys;  /* its own rows, ending with one that has no path; or NULL */
    uint32_t needs;   /* of Need, in core/model/scenario.h */

    bool random; /* it depends on the seed, so a study needs replications */

    /* Whether a scenario uses it although its word is not chosen. */
    bool (*applies)(const Scenario *scenario);
    /* For what the keys' types cannot check, such as names that refer to nothing. */
    bool (*check)(const Scenario *scenario, GError **error);

    /* Its state for one run, on one thread, which every later hook is given. Without `create` that is the
     * context, which lasts for the run. NULL says that it has nothing to do in this run. */
    void *(*create)(const PolicyContext *context);
    void (*destroy)(void *state);
    /* After the run: adds what would make a reader misjudge it, such as an input that it lacked. */
    void (*warn)(void *state, Warnings *warnings);

    /* -- Events -- */

    /* The clock has moved, and nothing has yet happened at this instant. It may come twice. */
    void (*advance)(void *state, Time now);
    /* The next instant at which it must be advanced although nothing else happens; or NEVER. */
    Time (*next_alarm)(const void *state);
    void (*job_changed)(void *state, const JobChange *change, Time now);
    void (*host_changed)(void *state, HostId host, bool up);
    /* A job begins (+1) or ceases (-1) to hold its placement. Unlike `job_changed`, this is also told of what
     * is only supposed: a victim that may yet be spared, or a job for which instances are booting. So count
     * here whatever `admit` and `filter` read. Only for classes that it `concerns`. */
    void (*occupy)(void *state, const Running *running, int32_t sign);

    /* Classes with the same number are treated alike by `admit`, `filter` and `job_drift`. Without it, no two
     * are. */
    uint32_t (*likeness)(void *state, const JobClass *class);

    /* -- Order -- */

    /* Amends a class's place. Policies are asked in order of rank, and the last to return true has its keys
     * used for the class. Without it, a chosen order takes every class that no other has. */
    bool (*class_order)(void *state, const JobClass *class, ClassOrder *order);
    /* It is asked when the job is queued, and again at `*valid_until`, which is NEVER unless it is set. */
    int64_t (*job_key)(void *state, JobId job, Time now, Time *valid_until);
    /* A part of a job's key that moves too often for that, such as ageing in steps. It is not negative, and
     * never reorders jobs that are alike. */
    int64_t (*job_drift)(void *state, JobId job, Time now);
    /* It is not negative. A start may raise its own account's, and changes no other. */
    int64_t (*account_key)(void *state, uint32_t account, Time now);
    /* Optional, if the accounts are the model's: the least that it will be until `horizon`, unless one of its
     * jobs stops or is suspended. Without it, every account is asked in every pass. */
    int64_t (*account_floor)(void *state, uint32_t account, Time now, Time horizon);
    /* Optional: the least that job key and account key can add up to now, if job key and floor add up to
     * `filed`. It never falls as `filed` rises. */
    int64_t (*least_key)(void *state, int64_t filed, Time now, Time horizon);
    int64_t key_slack; /* an account that is this far above its floor is given a new one */
    /* A key for all the jobs of one group, shape and queue, of which `class` is an example. It is not
     * negative, and may change in any way: the pass begins again after each start. */
    int64_t (*group_key)(void *state, uint32_t group, const JobClass *class, Time now);
    /* Optional, and asked just after that: a counter that will have changed before `group_key` or
     * `preempts_now` says anything else of the class. */
    const uint64_t *(*group_version)(void *state, const JobClass *class);

    /* -- Admission -- */

    /* Of Concern. Without it, every class concerns each hook that is there. */
    uint32_t (*concerns)(void *state, const JobClass *class);
    /* Why a job is rejected on arrival, in words that last for the run; or NULL. */
    const char *(*refuse)(void *state, const Demand *demand);
    /* Whether a job may be tried now. One that may not is *held*, and blocks nobody. */
    Verdict (*admit)(void *state, const Demand *demand, Time now);
    /* Optional: the filter is about to be asked of a job, perhaps in a search for its victims. The placer is
     * not in use yet. */
    void (*filter_begin)(void *state, const Demand *demand, bool preempting);
    /* Whether it may add an allocation to those that it has. If so, it must allow fewer tasks too. */
    Verdict (*filter)(void *state, const Demand *demand, const Placement *so_far, const Allocation *alloc,
                      Time now);
    /* Optional: false while the filter would refuse nothing. */
    bool (*filters_now)(const void *state);
    /* Whether a suspended job may resume. It has room, and for the question it holds nothing. */
    bool (*resumes)(void *state, const Running *running, Time now);
    /* For `explain`: finishes "it waits because ...". Free it with g_free. */
    char *(*describe)(void *state, JobId job, const Verdict *verdict);
    /* What it keeps idle on a host for pending jobs, as `bhosts` shows it: raises the two amounts. */
    void (*reserved)(const void *state, HostId host, Amount *cpu, Amount *gpus);

    bool refuses_by_class;   /* `refuse` reads only the class and the memory, and less memory is no worse */
    bool filter_holds;       /* a job that only its filter keeps from starting is held, and not blocked */
    bool filter_judges_gpus; /* the filter is asked again once an allocation's GPUs are chosen */
    /* A stop in one partition lifts none of its verdicts in another, which then needs no pass. */
    bool stays_in_partition;
    bool
        until_wakes; /* `admit`'s `until` calls for a pass then. So no job that it concerns is ever skipped */

    /* -- Passes and backfill. Only one policy of a run may have `blocked` -- */

    /* A partition has `changed`, or been woken: a mask of the loops that are to run now, the lowest first.
     * Every policy that has this must agree. Without any, they all run. */
    uint32_t (*loops_due)(void *state, uint32_t partition, bool changed, Time now);
    uint32_t extra_loops; /* beside loop 0 */
    /* A pass begins, or begins again. */
    void (*pass_begin)(void *state, uint32_t partition, uint32_t loop, Time now);
    /* Optional: whether anything now follows from a job of this queue being blocked. */
    bool (*minds)(const void *state, uint32_t queue);
    /* Optional: asked of each job that is not held, before it is tried. It may count them. */
    Examine (*examine)(void *state, JobId job);
    /* A job that is not held cannot start. The policy may reserve for it in the profile. */
    Next (*blocked)(void *state, JobId job, Time now);
    PendingReason behind_blocked; /* of a job that fits, when one ahead of it is blocked */
    bool blocked_only_reserves;   /* nothing that `blocked` and `examine` do matters once no job has room */
    bool first_blocked_only;      /* `blocked` never gives NEXT_CONTINUE, and only reserves in the profile */

    /* -- Placement -- */

    const struct Scorer *scorer;

    /* -- Preemption -- */

    /* Whether the jobs of a class ever preempt by this policy. The first that says so is used. */
    bool (*preempts)(void *state, const JobClass *class);
    /* Optional: false if no job with this class's shape and queue could find victims as things are. Only for
     * a policy whose `group_key` has the pass begin again after each start. */
    bool (*preempts_now)(void *state, const JobClass *class);
    /* The next candidate, cheapest first, or NULL. Each is given once in a round, and is passed over if it is
     * already making way. Those given so far have ceased to hold their places. The scheduler takes them until
     * the job may start, and then spares each that it can, the last first. */
    Running *(*next_victim)(void *state, const Demand *demand, VictimCursor *cursor, Time now);
    /* Optional: false only if no job of a queue ever has a job of this class for a candidate. `eviction` may
     * then be asked for nobody, and says of a job at all times that it keeps the same. */
    bool (*may_take)(void *state, uint32_t queue, const JobClass *victim);
    /* Optional: a further condition on the victims taken so far. */
    bool (*victims_suffice)(void *state, const Demand *demand, const VictimCursor *cursor);
    /* Without it, a victim is requeued at once. */
    Eviction (*eviction)(void *state, const Running *victim, JobId by);
    /* Optional: whether a job of this class may take what a suspended job has given up and needs back.
     * It reads only the class's shape and queue. Without it, any may. */
    bool (*may_displace)(void *state, const JobClass *class, const Running *suspended);
    /* The candidates are the same for all jobs of a queue, and a running job becomes one later only by
     * `expose`. */
    bool victims_by_queue;
};

/* A `likeness` for a policy that reads nothing of a class but its shape and queue. */
static inline uint32_t policy_all_alike(G_GNUC_UNUSED void *state, G_GNUC_UNUSED const JobClass *class) {
    return 0;
}
