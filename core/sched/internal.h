/* What the files of the scheduler share, and nobody else needs. Calls run one way:
 *
 *   scheduler.c, follow.c -> pass.c -> attempt.c -> preempt.c -> evict.c -> start_stop.c -> skip.c
 *
 * and any of them may ask filter.c. The others only answer questions: bare.c, suspended.c, why.c, idle.c and
 * refusal.c. */
#pragma once

#include "core/queue/iterator.h"
#include "core/sched/scheduler.h"

enum {
    FREED_HOSTS_KEPT = 64
};

typedef struct {
    uint64_t freed;                       /* how many times something has been freed on one of its hosts */
    HostId freed_hosts[FREED_HOSTS_KEPT]; /* the latest of those hosts, in a ring */
    JobId blocked;                        /* the first blocked job of its last pass, or NO_ID */
    /* Every pending job would fail again, as nothing has happened since the last pass. Then one job that
     * comes after them all can be tried by itself, and joins the queue only if it must wait. */
    bool clean;
    bool touched;     /* something has changed, and not just a timer, since its last pass */
    bool provisional; /* as in Pass, for the jobs that failed then */
    JobId newcomer;   /* or NO_ID */
    SortKey last_key; /* no pending job has a greater one */
    bool idle_cause_stale, head_stale;
    bool wants_domain;   /* its first GPU job is fragmented only for want of a whole domain */
    JobId first_gpu_job; /* or NO_ID */
    Cause idle_cause;
    Amount idle_gpus;
    IdList resumable; /* the slots of the suspended jobs that may have room to resume */
} Partition;

/* A job that has been refused in this pass in a way that a start could undo, and for which others are
 * skipped. */
typedef struct {
    EqClass *eq;
    JobId job;
} ProvisionalRefusal;

/* The memory with which a class's jobs are known to be accepted on arrival, and not to be. */
typedef struct {
    Amount fits_from, fits_below;
    Amount refused_mem;
    const char *refusal;
} Acceptance;

typedef struct {
    Running *running; /* NULL once it is spared */
    Eviction eviction;
    JobId by;
} Victim;

typedef VEC(Victim) Victims;

/* The subqueues that are held by verdicts that last. */
typedef struct {
    GHashTable *by_subject[MAX_POLICIES]; /* subject -> IdList of subqueues; made when first needed */
    const IdList **listed; /* by subqueue: the list that it was last put on, while it is there */
    Heap expiries;         /* subqueues, by when their verdicts end */
    bool released;         /* some verdict has been, since this was last cleared */
} Holds;

typedef struct OwedHosts OwedHosts;

typedef struct {
    uint32_t count;
    IdList *on_host;      /* the slots of the suspended jobs that belong there; made when first needed, */
    HostChanges *changes; /* with this, which follows just the hosts that have any */
    OwedHosts **owed;     /* by equivalence class */
    VEC(const ActivePolicy *) by; /* by slot: the policy that suspended it */
    GHashTable *remnants;         /* the chunks and shapes of what suspended jobs keep */
    Victims due;                  /* those that are to be evicted when their grace time ends */
    GHashTable *waiting; /* pending job -> when it first waited for grace times; made when first needed */
} Evictions;

/* What a trial of the passes has done, to be undone the latest first. */
typedef struct {
    Victim victim; /* or, with `started`, just the job */
    bool started;
} TrialStep;

/* A start of the last trial, with its parts in Scheduler.trial_parts. */
typedef struct {
    JobId job;
    uint32_t first, count;
} TrialStart;

typedef struct Fences Fences;
typedef struct BareStates BareStates;
typedef struct Tallies Tallies;

struct Scheduler {
    const Model *model;
    SchedulerHooks hooks;
    Time now;
    Time wake_at; /* the earliest `until` that calls for a pass; or NEVER */
    Placer *placer;
    ClusterState *state, *idle;
    RunningSet running;
    PendingQueue pending;
    QueueIterator iterator;
    Profile profile;
    Partition *partitions;
    uint64_t *changed; /* a bitset of the partitions that need a pass */
    uint32_t changed_count;
    IdList stale_causes;      /* the partitions whose idle GPUs need a cause */
    Amount idle_gpus[CAUSES]; /* of all partitions */
    Amount idle_for_domains;
    Fences *fences;          /* NULL if every queue may use every host */
    Acceptance *acceptances; /* by class */
    bool skips;
    bool can_be_clean;   /* a job that fails in one pass fails in the next, unless something changes */
    bool screens;        /* some policy is asked before a job is placed */
    bool tries_any_size; /* a job may be worth trying although it needs more than is free */
    bool trial;          /* nothing that a pass does now is real */
    bool passes_once;    /* one walk of the queue, in a fixed order, is all that a partition's passes make */
    bool evicting;       /* the job that is being stopped is a victim */
    /* Scratch space. */
    Placement placement, spare_placement;
    Placement taken; /* the allocations that the filters have let the job at hand take so far */
    IdList only;
    uint64_t *only_bits, *avoided;
    VEC(ProvisionalRefusal) provisional;
    Victims victims;
    VEC(TrialStep) trial_steps;
    /* What few runs use comes last. */
    VEC(TrialStart) trial_starts; /* up to its first victim */
    uint32_t trial_followed;      /* how many of them have been made since, in order and with no other */
    Placement trial_parts;
    BareStates *bare; /* or NULL */
    Tallies *tallies; /* made for the first search for victims */
    bool searching;   /* for victims: those that are released will be put back */
    Evictions evictions;
    Holds holds;
    Calendar calendar;
    Order order;
    ActivePolicies policies;
};

/* One pass in one partition. */
typedef struct {
    Scheduler *scheduler;
    uint32_t id;
    Partition *partition;
    const Free *free; /* in the partition */
    bool reserving;   /* it still matters of some jobs whether they are blocked */
    bool stopped;
    bool hope_stale;        /* it has yet to be seen whether any job could still start */
    uint32_t resumed_below; /* suspended jobs of lower levels have been tried */
    bool provisional;       /* a job has been refused in a way that a start could undo, */
    bool dirty;             /* and another has started since */
} Pass;

static inline const ClassPolicies *job_policies(const Scheduler *scheduler, JobId job) {
    return &scheduler->policies.classes[scheduler->model->jobs[job].class_id];
}

static inline uint32_t job_partition(const Scheduler *scheduler, JobId job) {
    const Model *model = scheduler->model;
    /* Most clusters are one partition, which spares three loads that each wait for the last. */
    return model->partition_count == 1 ? 0 : model->queue_partition[model_class(model, job)->queue];
}

/* ---- pass.c ---- */

/* Runs the loops of a mask. */
void passes_run(Scheduler *scheduler, uint32_t id, uint32_t loops);

/* ---- evict.c ---- */

void evictions_clear(Scheduler *scheduler);

/* Sets `kept` to what a job would keep of its placement. Returns the shape that goes with that. */
const Shape *victim_remnant(Scheduler *scheduler, const Running *running, const Eviction *eviction,
                            Placement *kept);

/* Makes a victim give up what it would, in thought. Each is the other's inverse. */
void victim_release(Scheduler *scheduler, const Victim *victim);
void victim_restore(Scheduler *scheduler, const Victim *victim);

/* `policy` is the one that wants it. */
void victim_evict(Scheduler *scheduler, const Victim *victim, const ActivePolicy *policy);

/* Has evictions_fire do that at some time, unless the job is suspended or is to go as soon already. */
void victim_doom(Scheduler *scheduler, const Victim *victim, const ActivePolicy *policy, Time at);

void evictions_fire(Scheduler *scheduler);
Time evictions_next(const Scheduler *scheduler);

/* A job with a record of interruptions is about to stop. */
void evictions_forget(Scheduler *scheduler, Running *running);

/* Resumes those of a partition's suspended jobs that can be, whose queues' levels are from `*from` to
 * `level`, and moves `*from` past them. Returns whether there was any. */
bool suspended_resume(Scheduler *scheduler, Partition *partition, uint32_t *from, uint32_t level);

/* ---- suspended.c ---- */

/* A suspended job that would lack what it needs back, if a job of this class took so much on a host; or
 * NO_ID. */
JobId suspended_keeper(const Scheduler *scheduler, const JobClass *class, HostId id, Free taken);

/* A bitset of hosts on which that is so of any allocation of the class; or NULL. Some job must have been
 * suspended. */
const uint64_t *suspended_owed_hosts(Scheduler *scheduler, const EqClass *eq);

/* ---- start_stop.c ---- */

static inline void partition_change(Scheduler *scheduler, uint32_t id) {
    scheduler->changed_count += !bitset_has(scheduler->changed, id);
    bitset_add(scheduler->changed, id);
}

static inline void partition_unchange(Scheduler *scheduler, uint32_t id) {
    scheduler->changed_count -= bitset_has(scheduler->changed, id);
    bitset_remove(scheduler->changed, id);
    scheduler->partitions[id].touched = false;
}

/* Has the cause of a partition's idle GPUs found anew. Unless `head` is stale too, the same job is judged:
 * fair share's order drifts, and counts only as of a pass. */
static inline void idle_cause_invalidate(Scheduler *scheduler, uint32_t id, bool head) {
    scheduler->partitions[id].head_stale |= head;
    if (!scheduler->partitions[id].idle_cause_stale)
        *vec_add(&scheduler->stale_causes) = id;
    scheduler->partitions[id].idle_cause_stale = true;
}

static inline void policies_tell(const Scheduler *scheduler, Change change, JobId job,
                                 const Running *running) {
    POLICY_EACH (each, &scheduler->policies, scheduler->policies.listening)
        each->policy->job_changed(each->state, &(JobChange){change, job, running, scheduler->evicting},
                                  scheduler->now);
}

/* Makes a running job hold its place, or cease to, everywhere but in the running set. */
void running_occupy(Scheduler *scheduler, Running *running, bool guarded);
void running_vacate(Scheduler *scheduler, Running *running);

/* Draws the consequences of a job having given up some or all of a placement for good. */
void running_freed(Scheduler *scheduler, const Running *running, const Placement *placement);

/* A trial that cannot come to a job twice leaves those that it starts in the queue, to save putting them
 * back. */
static inline bool trial_leaves_queue(const Scheduler *scheduler) {
    return scheduler->trial && scheduler->passes_once;
}

/* Takes a job out of the pending queue. */
void job_dequeue(Scheduler *scheduler, JobId job, bool dependent);

/* Starts a job on scheduler->placement. `guarded` says that it delays no backfill reservation. */
void job_start(Scheduler *scheduler, const Demand *demand, bool guarded);

/* Ends a job's run, for which `change` is CHANGE_STOPPED or CHANGE_UNSTARTED. */
void running_end(Scheduler *scheduler, Running *running, Change change);

/* ---- skip.c: what is remembered of refusals ---- */

/* Something has been freed on a host of a partition. */
void host_freed(Scheduler *scheduler, Partition *partition, HostId host);

/* The memory from which a class's jobs are known not to fit now, on hosts that are not `barred`; or
 * UNLIMITED. `no_fit` is one of the class's, and `barred` may be NULL. */
Amount no_fit_from(Scheduler *scheduler, const EqClass *eq, NoFit *no_fit, const uint64_t *barred);

/* The only such hosts that can have room for a job; NULL if any may. */
const IdList *no_fit_only_hosts(Scheduler *scheduler, const EqClass *eq, const NoFit *no_fit, Amount mem);

void no_fit_note(Scheduler *scheduler, const EqClass *eq, NoFit *no_fit, Amount mem);

/* The class's record for the hosts that an EASY reservation leaves it, forgotten if those have changed. */
NoFit *no_fit_under(EqClass *eq, const Shadow *shadow);

/* Has the passes skip the jobs that a policy's refusal to admit one speaks for. */
void hold_note(Scheduler *scheduler, const Demand *demand, const Verdict *verdict, const ActivePolicy *by);

void holds_release(Scheduler *scheduler, const ActivePolicy *by, uint32_t subject);
/* For a change that the policies are not told of. */
void holds_release_all(Scheduler *scheduler);
void holds_expire(Scheduler *scheduler);
void holds_clear(Holds *holds);

/* ---- filter.c: the one place where the policies are asked about a job ---- */

/* The first refusal to admit a job that no preemption could lift, or else the first; and whose it is. */
Verdict job_admit(const Scheduler *scheduler, const Demand *demand, const ActivePolicy **by);

/* Everything that narrows a job's hosts, as one filter. */
typedef struct {
    Scheduler *scheduler;
    const Demand *demand;
    uint32_t policies; /* a mask of those that it asks */
    bool suspended;    /* it keeps the places of suspended jobs */
    bool backfill;     /* and the profile's reservations, */
    Filter reserved;   /* by this */
    bool deferred;     /* some of those have yet to be worked out */
    /* What happened, for knowing what a failure says of other jobs. */
    bool refused;
    bool held, unreclaimable; /* by a filter that holds; and by one whose verdict no preemption could lift */
    bool waives;              /* the latter are not to be heeded */
    bool counted;             /* by a policy that counts what runs on other hosts too */
    bool alike_only;
    bool unsettled; /* it has allowed an allocation that one of the deferred reservations may yet refuse */
    Scope scope;    /* the narrowest */
    Time estimate;  /* from which every refusal with SCOPE_LONGER holds */
    JobId spared;   /* the one job that the scope leaves out; or NO_ID */
    Verdict first;
    const ActivePolicy *first_by; /* NULL if that was no policy's */
    uint32_t taken, passed_over;  /* allocations, by the last word on them */
} Filters;

/* Those that a job must pass now. Without `in_pass`, backfill's reservations are left out. */
void filters_init(Filters *filters, Scheduler *scheduler, const Demand *demand, bool in_pass);

/* Not by ||: the compiler would load as one word what was just stored in parts, and wait long for it. */
static inline bool filters_any(const Filters *filters) {
    return (filters->policies | filters->suspended | filters->backfill | filters->deferred) != 0;
}

/* Narrows what their refusals say of other jobs. The last two are as in a verdict. */
void filters_narrow(Filters *filters, Scope scope, Time estimate, JobId spared);

/* Leaves out those whose refusal holds a job. */
void filters_drop_holding(Filters *filters);

/* `joined` points at them. */
void filters_join(Filters *filters, Filter *joined);

/* Places a job of that class through what filters_join gave, in scheduler->placement. */
bool filters_place(Filters *filters, const EqClass *eq, const Filter *joined);

/* Whether the job fits a state through them. */
bool filters_fit(Filters *filters, ClusterState *state);

/* ---- preempt.c ---- */

typedef enum {
    PREEMPTED,
    PREEMPTION_FUTILE, /* no job of its equivalence class with as much memory would have room, whoever went */
    PREEMPTION_FILTERED, /* it would have room, but filters refuse it that, and any such job has the same
                            victims */
    PREEMPTION_REFUSED,  /* it cannot start now for any other reason */
} Preemption;

/* Starts a job in place of others, if it can. For PREEMPTION_FILTERED, `seen` sums up what the filters said.
 */
Preemption preempt_for(Pass *pass, const Demand *demand, Filters *seen);
void tallies_free(Tallies *tallies);

/* ---- why.c ---- */

/* Whether a job would fit a state if only some resources counted. */
bool fits_counting(Scheduler *scheduler, ClusterState *state, Demand demand, Counting counting);

/* Why a job that does not fit a state does not. */
Cause misfit_cause(Scheduler *scheduler, ClusterState *state, const Demand *demand);

/* That, or CAUSE_POLICY if the pending job fits now. */
Cause job_cause(Scheduler *scheduler, JobId job);

/* ---- idle.c ---- */

Fences *fences_new(const Model *model);
void fences_free(Fences *fences);
