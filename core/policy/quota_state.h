/* The state of the quota policy in one run, which its files share. */
#pragma once

#include "core/policy/policy.h"
#include "core/policy/quota_books.h"

/* Jobs in a list, linked through their QuotaJob. */
typedef struct {
    JobId first, last; /* or NO_ID */
} JobList;

/* A job is in one list at most: its class's while it is pending, and its level's while it runs. */
typedef struct {
    JobId before, after;
    uint32_t slot;       /* while it runs */
    uint16_t assignment; /* an index into its class's; set when it is charged */
    bool running;
} QuotaJob;

/* A quota's running jobs of one priority. */
typedef struct {
    int32_t priority;
    uint32_t group;  /* its number among all levels */
    JobList running; /* in the order of their starts */
    QuotaAmounts used;
} Level;

/* What the policy keeps for a JobClass. */
typedef struct {
    const JobClass *class;
    uint32_t quota; /* NO_ID if its queue has none, and then nothing else is set */
    Level *level;
    uint32_t priority_rank;  /* among all classes; the highest priority has 0 */
    QuotaAmounts least;      /* what each of its jobs is charged, if it has no memory of its own */
    bool own_mem;            /* its jobs are charged for memory of their own */
    bool stopped, restricts; /* `restricts`: as some assignment does */
    bool held;               /* by a verdict that lasts until it is released */
    Assignments assignments; /* those whose hosts could hold its jobs */
    JobList pending;         /* in order of submission */
    JobId futile;            /* the last of its jobs to find no victims, */
    uint64_t futile_at;      /* and when, as Quotas.changes counts */
} QuotaClass;

/* What the policy keeps for a Quota. */
typedef struct {
    VEC(QuotaClass *) classes; /* the highest priority first */
    VEC(QuotaClass *) held;
    VEC(Level) levels; /* the lowest priority first */
    uint32_t pending;
    QuotaAmounts smallest; /* the least that a job which takes a resource is charged of it */
    JobId first;           /* of a strict quota's pending jobs; or NO_ID */
    uint64_t ranked;       /* the version at which `rank` was worked out */
    uint32_t rank;         /* the lowest goes first */
    bool rank_lasts;       /* until its own jobs or use change */
    uint64_t changed_at;   /* the version at which they last did */
    /* At a root: */
    IdList holding, strict;  /* the quotas beneath it that have held classes, and the strict ones */
    bool reclaims;           /* some quota beneath it does */
    uint64_t surveyed;       /* the version at which the next two were worked out */
    int64_t lowest_borrower; /* the lowest priority that runs in a quota that borrows */
    float highest_share;
} QuotaState;

/* The order in which a preemptor draws on quotas. */
typedef enum {
    TIER_ENTITLED,    /* borrowers of what is the preemptor's own, or its cohort's */
    TIER_BY_PRIORITY, /* other borrowers */
    TIER_OWN,
} VictimTier;

/* One quota's running jobs, as candidates for eviction. */
typedef struct {
    uint32_t quota;
    uint32_t meets; /* the lowest quota that is above both it and the preemptor's */
    VictimTier tier;
    int64_t up_to;         /* the highest priority that it gives */
    uint32_t level;        /* of `next` */
    JobId next;            /* its cheapest candidate; NO_ID once it has none */
    int32_t priority;      /* of `next`, */
    uint64_t start_number; /* and when it started */
    JobId passed_over;     /* under fair sharing, the first that the first strategy would not take */
} VictimSource;

/* A search for the victims that would let one job be charged in one way. */
typedef struct {
    JobId job;
    Charge charge;
    uint32_t contested; /* a mask of resources: only a job that is charged one of them alike is a candidate */
    bool may_borrow;    /* the preemptor may end above its nominal amounts */
    bool entitled;      /* under fair sharing: it stays within them */
    bool second_strategy;
    VEC(VictimSource) sources;
    uint32_t *source_of; /* by quota: an index into `sources`, if that entry is the quota's */
} VictimSearch;

/* One round of the scheduler's search. */
typedef struct {
    uint32_t assignment;
    bool may_borrow;
} VictimRound;

typedef struct {
    const PolicyContext *context;
    const Model *model;
    QuotaTree *tree;
    QuotaBooks books;
    QuotaState *quotas;
    QuotaClass *classes; /* by JobClass */
    QuotaJob *jobs;
    VEC(uint64_t) start_numbers; /* by slot: they rise in the order of starts */
    uint64_t starts;
    uint64_t version; /* it rises whenever the books or the lists change */
    uint64_t changes; /* it rises at each pass, in which nothing changes until a job starts */
    uint32_t
        choice; /* of the job that is being placed: the assignment with quota and room for it, or NO_ID */
    VictimSearch search, trial; /* the scheduler's, and the policy's own on the books alone */
    VEC(VictimRound) rounds;
    IdList evicted; /* the jobs that were, at this instant: */
    Time evicted_at;
    IdList scratch;
} Quotas;

static inline QuotaClass *quota_class(const Quotas *self, JobId job) {
    return &self->classes[self->model->jobs[job].class_id];
}

/* ---- quota_jobs.c: classes, and the lists of jobs ---- */

void quota_classes_make(Quotas *self);
void job_list_insert(Quotas *self, JobList *list, JobId job, bool by_submission);
void job_list_remove(Quotas *self, JobList *list, JobId job);

/* What a job would be charged under one of its class's assignments. */
Charge job_charge(const Quotas *self, JobId job, uint32_t assignment);

/* Whether one job is ahead of another, which may be NO_ID: by priority, and then by submission. */
bool job_is_ahead(const Quotas *self, JobId job, JobId other);

/* The first of a quota's pending jobs that are not in a stopped queue; or NO_ID. */
JobId quota_first_job(const Quotas *self, uint32_t quota);

/* Whether a job fits some state on the hosts of an assignment. */
bool assignment_has_room(const Quotas *self, const Assignment *assignment, const ClusterState *state,
                         const Demand *demand);

/* ---- quota_choice.c: whether there is quota for a job, and in which flavor ---- */

/* Whether the books have room for a charge, beside what strict quotas' first jobs claim. */
bool charge_is_granted(Quotas *self, const Charge *charge);

/* The assignment that a job takes among those that are granted and, unless `placement` is NULL, have all of
 * its hosts; without one, among those that have room for it now. NO_ID if there is none. */
uint32_t assignment_choose(Quotas *self, const Demand *demand, const Placement *placement);

/* The one that it would take if hosts did not count; or NO_ID. */
uint32_t assignment_granted(Quotas *self, JobId job);

/* Whether its quota would rather preempt in an earlier flavor than take this one. */
bool assignment_is_passed_up(Quotas *self, JobId job, uint32_t assignment);

/* ---- quota_order.c ---- */

/* Where a quota's jobs stand among the others'. */
uint32_t quota_rank(Quotas *self, uint32_t quota);

/* ---- quota_victims.c ---- */

/* False only if no eviction could get a job of this class the quota for that charge. */
bool charge_may_preempt(Quotas *self, const QuotaClass *class, const Charge *charge);

/* False only if no job of the class could find victims, for quota or for hosts. */
bool class_may_find_victims(Quotas *self, const QuotaClass *class);

typedef enum {
    PREEMPTION_BY_RECLAIM, /* it would evict only other quotas' jobs, or none */
    PREEMPTION_OF_OWN,
    PREEMPTION_IMPOSSIBLE,
} PreemptionKind;

/* What it would take to get a job the quota under an assignment, hosts aside. */
PreemptionKind preemption_try(Quotas *self, JobId job, uint32_t assignment);

/* The policy's hooks. */
Running *quotas_next_victim(void *state, const Demand *demand, VictimCursor *cursor, Time now);
bool quotas_victims_suffice(void *state, const Demand *demand, const VictimCursor *cursor);

/* ---- quota_sources.c: the candidates of a search, cheapest first ---- */

/* Such a job evicts only lower priorities, so that two jobs cannot evict each other for ever. */
bool job_was_just_evicted(const Quotas *self, JobId job);

/* Sets up a search whose job, charge and `may_borrow` are set. */
void victims_begin(Quotas *self, VictimSearch *search);

/* The next victim, or NO_ID. The books must no longer have those that it has given. */
JobId victims_next(Quotas *self, VictimSearch *search);

/* ---- quota_text.c ---- */

char *quotas_describe(void *state, JobId job, const Verdict *verdict);
