/* What each file of the reference scheduler offers the others. */
#pragma once

#include "tests/reference/state.h"

/* keys.c: the scenario as its author wrote it. */

const Node *ref_scheduler_key(const World *world, const char *name);
const Node *ref_queue_keys(const World *world, JobId job);
bool ref_list_has(const Node *list, const char *word);

/* Whether `word` is the policy chosen for "order", "backfill" or "placement". */
bool ref_uses(const World *world, const char *choice, const char *word);

/* snapshot.c: what is held at one time. */

typedef struct {
    Amount free[REF_RESOURCES];
    GpuLoad gpus[REF_GPUS];
    uint16_t bound_cores[MAX_SOCKETS];
    int32_t jobs;
    bool exclusive;
    JobId last_job; /* the job that was put here last, and its GPUs, for a compound's terms that meet */
    uint32_t last_gpus;
} HostSnapshot;

typedef struct {
    HostSnapshot hosts[REF_HOSTS];
    Amount shared_free[REF_RESOURCES];
} Snapshot;

Snapshot ref_snapshot_idle(const World *world);
Snapshot ref_snapshot_now(const World *world);

/* With the running jobs that are planned to end after `at`. */
Snapshot ref_snapshot_at(const World *world, Time at);
Time ref_planned_end(const World *world, const RefRun *run);

void ref_snapshot_put(const World *world, Snapshot *snapshot, JobId job, const Allocation *alloc);
HostLoad ref_host_load(const World *world, const Snapshot *snapshot, HostId host);
Amount ref_idle_gpus(const World *world, const Snapshot *snapshot, HostId host);

/* gpus.c: one job on one host. */

/* Chooses the GPUs and cores of an allocation whose other fields are set. False if there are none for it. */
bool ref_choose_gpus(const World *world, const Snapshot *snapshot, JobId job, Allocation *alloc,
                     bool bind_cores);

/* Likewise, if the host has room for the rest of it too. */
bool ref_fit(const World *world, const Snapshot *snapshot, JobId job, Allocation *alloc);

/* The same for a job that is under way, of which select[] is not asked. */
bool ref_fit_running(const World *world, const Snapshot *snapshot, JobId job, Allocation *alloc);

/* place.c: one job on the cluster. */

typedef struct Attempt Attempt;

/* Which limits count. */
typedef enum {
    BY_NO_LIMIT,
    BY_FIRM_LIMITS, /* those that preemption cannot lift */
    BY_ALL_LIMITS,
} Limited;

/* Judges a job's allocations so far. The last is the one that is being tried. */
typedef bool Judge(const Attempt *attempt, const Allocations *allocs);

struct Attempt {
    World *world;
    JobId job;
    const Snapshot *snapshot;
    Time at;                            /* for windows and advance reservations; NEVER if they do not count */
    bool every_host;                    /* also those that are not up */
    const bool *barred;                 /* by host: those that it may not use; may be NULL */
    const struct DomainChoice *domains; /* may be NULL */
    bool by_slurm;  /* a plan of its backfill loop, which sees only the hosts that the job could use */
    bool gpus_only; /* slots, memory and other resources do not count */
    Limited limited;
    Judge *has_room; /* if it says no, the host is tried with fewer tasks; may be NULL */
    Judge *allows;   /* if it says no, the host is passed over; may be NULL */
    const void *context;
};

bool ref_place(const Attempt *attempt, Allocations *allocs);

/* With no regard to domains, but for those that the attempt has chosen. */
bool ref_place_alternative(const Attempt *attempt, const Alternative *alternative, Allocations *allocs);

/* The most tasks of a chunk, up to `wanted` and otherwise a multiple of `step`, that a host could take. */
int32_t ref_host_offers(const Attempt *attempt, const Alternative *alternative, HostId host, int32_t wanted,
                        int32_t step);

/* The fewest that any of its hosts can have. */
int32_t ref_least_tasks(const Chunk *chunk);

/* Whether a host of the idle cluster could take any allocation of a job. */
bool ref_could_use(World *world, JobId job, HostId host);

/* domains.c */

/* The domains that a job is to take. */
typedef struct DomainChoice {
    const DomainLevel *level;
    int32_t place[REF_HOSTS + 1]; /* by domain: from 1 in the order in which they are filled; or 0 */
    int32_t most_hosts[REF_HOSTS + 1];
    bool in_turn; /* each is filled before the next, even if a later one has a host with room for all */
} DomainChoice;

bool ref_place_in_domains(const Attempt *attempt, const Alternative *alternative, Allocations *allocs);

/* Whether a run lies over more domains than it must, or splits a segment. */
bool ref_straddles(const World *world, const RefRun *run);

/* host_order.c */

enum {
    RANK_KEYS = MAX_ORDER_KEYS + 7
};

/* A host's place in placement order: the first key that differs decides, and less is better. */
typedef struct {
    double keys[RANK_KEYS];
    HostId host;
} Rank;

typedef struct {
    Rank items[REF_HOSTS];
    uint32_t count;
} Ranking;

Rank ref_rank(const Attempt *attempt, const Snapshot *snapshot, const Allocation *alloc);
int ref_compare_ranks(const void *left, const void *right);

/* Puts first the runs of hosts that Slurm would choose for so many tasks. `offers` is by host. */
void ref_choose_runs(const World *world, Ranking *ranking, const int32_t *offers, int32_t tasks);

/* admission.c: what holds a job. */

bool ref_condition_holds(const World *world, const Condition *condition);
bool ref_in_outage(const World *world, HostId host);
bool ref_is_eligible(const World *world, JobId job);
bool ref_is_held(const World *world, JobId job);
bool ref_host_is_open(const World *world, JobId job, HostId host, Time at);

bool ref_is_limited(const World *world, JobId job);

/* Whether the least that it needs passes one of these limits. */
bool ref_passes_limit(const World *world, JobId job, Limited which);

/* With `alone`, as if no other job were running. */
bool ref_within_limits(const World *world, JobId job, const Allocations *allocs, Limited which, bool alone);
Amount ref_least_mem(const World *world, JobId job);

/* order.c: who goes next. */

/* The first pending job of a partition among those not marked in `skip`, or NO_ID. */
JobId ref_first_pending(const World *world, uint32_t partition, const bool *skip);

/* The same, leaving fair share aside. */
JobId ref_first_unranked(const World *world, uint32_t partition, const bool *skip);

/* Whether a start may reorder the jobs that a pass has already tried. */
bool ref_order_has_groups(const World *world);

/* fairshare.c: LSF's. */

float ref_share_priority(const World *world, uint32_t account);

/* backfill.c: what is reserved for blocked jobs. */

/* What the blocked jobs of one pass have been given. */
typedef struct {
    uint32_t blocked;
    JobReservations whole_hosts; /* Slurm's, and those that its main loop has closed */
    JobId head;                  /* or NO_ID */
    Time shadow_time;
    JobReservations reservations;
} BackfillState;

Time ref_shadow_time(World *world, JobId job);
bool ref_reserve(World *world, JobId job, const JobReservations *earlier, JobReservation *reservation);

/* When the hosts of a slot reservation will have room for its job, or NEVER. */
Time ref_fit_time(const World *world, const JobReservation *slot_reservation);

/* The accept interval, guarantees, and what suspended jobs need back. */
Judge ref_policies_allow;

/* Places a job now, if it can keep every reservation. */
bool ref_place_now(World *world, JobId job, const BackfillState *backfill, Limited limited,
                   Allocations *allocs);

/* preempt.c: the search for victims, and resumption. */

typedef VEC(RefRun *) RunList;

/* Where victims come from. */
typedef struct {
    RefRun *(*next)(void *context); /* with its eviction set; or NULL */
    bool (*suffice)(void *context); /* a further condition on those that are taken; may be NULL */
    void *context;
} VictimSource;

bool ref_preempt_from(World *world, JobId job, const BackfillState *backfill, VictimSource source);

/* True if it has started. */
bool ref_preempt(World *world, JobId job, const BackfillState *backfill);
void ref_evict(World *world, RefRun *run);

/* Evicts the victims whose grace time is over. */
void ref_end_graces(World *world);

/* Whether an allocation leaves the slots and GPUs that the suspended jobs that its job may not displace need
 * back. */
bool ref_spares_suspended(const Attempt *attempt, const Allocations *allocs);

/* Tries the suspended jobs of a partition's lines from `first` to `last`. True if any has resumed. */
bool ref_resume_lines(World *world, uint32_t partition, uint32_t first, uint32_t last);

/* lsf_preemption.c: between queues, for advance reservations, and when run windows close. */

bool ref_queue_preempts(const World *world, JobId job, JobId victim);

/* Adds them with their evictions set, the first to be taken first. */
void ref_lsf_candidates(World *world, JobId job, RunList *candidates);

/* Evicts the jobs whose run windows have closed, or that have been suspended for too long. */
void ref_lsf_evictions(World *world);

/* quotas.c: with no flavors. */

/* Jobs that are entered in the books although they do not run. */
typedef struct {
    JobId jobs[16];
    uint32_t count;
} Entered;

Amount ref_charge_of(const World *world, JobId job, QuotaAmount of);
Amount ref_quota_use(const World *world, uint32_t quota, QuotaAmount of, const Entered *entered);

/* What it uses above its total; negative if it has room. */
Amount ref_quota_borrows(const World *world, uint32_t quota, QuotaAmount of, const Entered *entered);
bool ref_lacks_quota(const World *world, JobId job, QuotaAmount of, const Entered *entered);

/* Whether it would use more than its total of something that the job is charged. */
bool ref_would_borrow(const World *world, uint32_t quota, JobId job);
float ref_quota_share(const World *world, uint32_t quota, const Entered *entered);

/* With `firmly`, for a reason that preemption cannot lift. */
bool ref_quota_holds(const World *world, JobId job, bool firmly);
int ref_compare_quotas(const World *world, JobId job, JobId other);

/* quota_preemption.c: within one cohort. */

bool ref_quota_preempt(World *world, JobId job, const BackfillState *backfill);

/* guarantees.c: of slots and of hosts. */

bool ref_keeps_guarantees(const Attempt *attempt, const Allocations *allocs);

/* Whether some pool's `loans` have a key, or with NULL whether any lends. */
bool ref_lends(const World *world, const char *key);

/* slurm_limits.c */

extern const char *const ref_tres_names[REF_TRES];

/* What a job holds with these allocations, or with NULL the least that it asks for. */
void ref_tres(const World *world, JobId job, const Allocations *allocs, double tres[REF_TRES]);
bool ref_slurm_refuses(const World *world, JobId job);

/* Whether it passes a limit with these allocations, or with NULL by what it asks for. */
bool ref_slurm_holds(const World *world, JobId job, const Allocations *allocs);

/* slurm_priority.c */

Time ref_next_period(const World *world);
void ref_begin_period(World *world);

/* Charges a stretch for its time in the present period. */
void ref_charge(World *world, const Stretch *stretch);
double ref_usage_factor(const World *world, JobId job);
int64_t ref_multifactor(const World *world, JobId job);

/* slurm_preemption.c */

/* The longest chain of QOS that preempt down to the job's. */
uint32_t ref_qos_depth(const World *world, JobId job);
/* When a run that some job may preempt ceases to be exempt; or NEVER. */
Time ref_exempt_end(const World *world, const RefRun *run);
void ref_slurm_candidates(World *world, JobId job, RunList *candidates);

/* slurm_loops.c */

void ref_run_loops(World *world, uint32_t partition);

/* Sets the hosts that have a reservation which overlaps or touches a job's estimate, were it to start then.
 */
void ref_reserved_hosts(const World *world, JobId job, const JobReservations *reservations, Time from,
                        bool hosts[REF_HOSTS]);

/* pass.c */

typedef enum {
    STARTED,
    PREEMPTED, /* and started */
    HELD,
    BLOCKED,
    PASS_ENDS,
} Tried;

/* Starts a job if it can, with victims if need be. */
Tried ref_try(World *world, JobId job, const BackfillState *backfill);

/* Gives each pending job to `turn` once, and tries each suspended one ahead of its line. True if the pass
 * must begin again. */
bool ref_take_turns(World *world, uint32_t partition, Tried (*turn)(World *world, JobId job, void *pass),
                    void *pass);

void ref_pass(World *world, uint32_t partition);

/* idle.c */

/* The job whose state says why a partition's GPUs are idle, or NO_ID; and what it says. */
JobId ref_first_gpu_job(const World *world, uint32_t partition);
Cause ref_idle_cause(World *world, JobId job);

/* Whether a job that waits in another partition could run on a host. */
bool ref_is_fenced(World *world, HostId host);

/* autoscale.c */

/* An elastic instance boots, or fails. */
void ref_change_instance(World *world, HostId host);

/* Requests and releases instances. True if the steps of the instant must be repeated. */
bool ref_autoscale(World *world);

/* runs.c */

/* A job that starts or is killed gives up what was kept for it. */
void ref_leave_queue(World *world, JobId job);
void ref_start(World *world, JobId job, const Allocations *allocs);
void ref_stop(World *world, RefRun *run, JobState next);
void ref_suspend(World *world, RefRun *run);
void ref_resume(World *world, RefRun *run, const Allocations *allocs);

/* Gives every running job the speed that it has now, and the end that follows. */
void ref_update_speeds(World *world);

/* Moves the clock to `to`, saving work at the checkpoints on the way. */
void ref_advance(World *world, Time to);
