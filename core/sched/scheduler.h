/* Who goes next. The scheduler knows the pending and the running jobs and what is held; the engine tells it
 * what has happened, and it tells the engine what starts. */
#pragma once

#include "core/queue/pending.h"

typedef struct Scheduler Scheduler;

typedef struct {
    void *context;
    void (*prefetch)(void *context, JobId job); /* it may well start soon */
    void (*started)(void *context, Running *running);
    /* The engine must stop the victim now, and requeue or cancel it. `by` may be NO_ID. */
    void (*evicted)(void *context, Running *victim, const Eviction *eviction, JobId by);
    /* It keeps its record and its slot, and its placement is what it still holds. */
    void (*suspended)(void *context, Running *running, JobId by);
    /* It is on the same hosts, perhaps on other GPUs, and its planned end has moved. */
    void (*resumed)(void *context, Running *running);
} SchedulerHooks;

/* Every host is down at first. */
Scheduler *scheduler_new(const Model *model, SchedulerHooks hooks);
void scheduler_free(Scheduler *scheduler);

/* Says that nobody will read the loads of its GPUs. */
void scheduler_make_lean(Scheduler *scheduler);

/* ---- What happens ---- */

/* Moves its clock on. */
void scheduler_advance(Scheduler *scheduler, Time now);

/* When it next needs to be advanced and run although nothing else happens; or NEVER. */
Time scheduler_next_alarm(const Scheduler *scheduler);

/* Why a job with a shape is rejected on arrival; NULL if it is not. The text lasts for the run. */
const char *scheduler_refusal(Scheduler *scheduler, JobId job);

/* A job joins the pending queue, or leaves it. While it is `dependent` it is not tried. */
void scheduler_submit(Scheduler *scheduler, JobId job, bool dependent);
void scheduler_withdraw(Scheduler *scheduler, JobId job, bool dependent);

/* Warms the cache for a job to stop. */
void scheduler_prefetch(const Scheduler *scheduler, const Running *running);

/* Frees what a job held, suspended or not. Its record can be read until the next start. */
void scheduler_stop(Scheduler *scheduler, Running *running);

/* A job has outlived its estimate. */
void scheduler_replan(Scheduler *scheduler, Running *running, Time planned_end);

/* A job that is not suspended holds less from now on, on the same hosts. */
void scheduler_rebook(Scheduler *scheduler, Running *running, const Placement *placement);

/* A host that goes down must have no job left. */
void scheduler_set_host(Scheduler *scheduler, HostId host, bool up);

/* Something else has changed in a partition. */
void scheduler_touch(Scheduler *scheduler, uint32_t partition);

/* Evicts the jobs whose time is up, and runs the passes that are due where something has changed. */
void scheduler_run(Scheduler *scheduler);

/* ---- Following a record, in place of scheduler_run ---- */

/* Fills the list with the jobs that it would start now, were all its loops run. It starts none. Up to
 * `due` jobs may be forced to start before it is asked again. */
void scheduler_would_start(Scheduler *scheduler, uint32_t due, IdList *jobs);

/* Starts a pending job that is not dependent, whatever the policies say, on the hosts of a bitset or with
 * NULL on any. Returns false if it has no room there. */
bool scheduler_force_start(Scheduler *scheduler, JobId job, const uint64_t *hosts);

/* ---- The pass's questions, for others to ask ---- */

/* Why a pending job is not running. */
Why scheduler_why(Scheduler *scheduler, JobId job);

/* Splits the idle GPU capacity by cause, once the passes of an instant are over. */
void scheduler_split_idle(Scheduler *scheduler, Amount idle[CAUSES]);

/* The part of that split's CAUSE_FRAGMENTED that is for want of a whole domain. */
Amount scheduler_idle_for_domains(const Scheduler *scheduler);

/* Whether the policies let a job be tried now. */
Verdict scheduler_admit(const Scheduler *scheduler, const Demand *demand);

/* Where a job would go in some state, through the policies' filters but for backfill's. With no `placement`,
 * it only says whether it fits; if not, it lowers `scope` to the jobs that would be refused too, there and in
 * any state with less room. */
bool scheduler_would_place(Scheduler *scheduler, ClusterState *state, const Demand *demand,
                           Placement *placement, Scope *scope);

/* Has the last two count (+1) a job that is not running, or cease to (-1). Take it back before the next pass.
 */
void scheduler_suppose(Scheduler *scheduler, const Demand *demand, const Placement *placement, int32_t sign);

/* Makes another queue of jobs in its order, leaving aside the terms that move, such as fair share. */
void scheduler_init_queue(const Scheduler *scheduler, PendingQueue *queue);

/* After a run: adds what its policies could not do as they were meant to. */
void scheduler_warn(const Scheduler *scheduler, Warnings *warnings);

/* What is kept idle on a host for pending jobs, of its slots and of its GPU capacity. */
void scheduler_reserved(const Scheduler *scheduler, HostId host, Amount *cpu, Amount *gpus);

/* The state of a policy in this run, or NULL. */
void *scheduler_policy_state(const Scheduler *scheduler, const Policy *policy);

const ClusterState *scheduler_state(const Scheduler *scheduler);
const RunningSet *scheduler_running(const Scheduler *scheduler);
Placer *scheduler_placer(const Scheduler *scheduler);
