/* The simulation: the clock, the events and each job's state. It reads no files and prints nothing; observers
 * listen. */
#pragma once

#include "core/model/placement.h"
#include "core/model/reason.h"

typedef struct Engine Engine;
struct Policy;

typedef enum {
    JOB_UNBORN, /* not yet submitted */
    JOB_PENDING,
    JOB_RUNNING,
    JOB_SUSPENDED,
    JOB_DONE,
    JOB_KILLED,
    JOB_REJECTED,
    JOB_UNSCHEDULED,
} JobState;

static inline bool job_has_ended(JobState state) {
    return state >= JOB_DONE;
}

/* "done", "killed", ... */
const char *job_state_name(JobState state);

typedef struct {
    Time start;    /* the first; NEVER if it has not run */
    Time end;      /* of its last run; NEVER if it has not run */
    Time wait;     /* all the time up to `end` in which it was eligible and pending */
    NameId reason; /* for engine_reason; NO_NAME if it is done */
    uint32_t restarts : 23;
    uint32_t was_suspended : 1;
    uint32_t state : 7;       /* a JobState */
    uint32_t has_history : 1; /* the engine keeps more about it */
} Outcome;

typedef enum {
    STOP_DONE,
    STOP_KILLED,    /* at its limit */
    STOP_PREEMPTED, /* this and the next requeue the job */
    STOP_HOST_DOWN,
    STOP_CANCELLED, /* it is killed to make way for a job, or because a run window closes */
    STOP_DEADLINE,  /* it is killed at its termination time, or at the end of its advance reservation */
    STOP_SUSPENDED, /* after this and the next, the job's next stretch starts at once */
    STOP_RESUMED,
} StopReason;

static inline bool stop_ends_job(StopReason reason) {
    return reason == STOP_DONE || reason == STOP_KILLED || reason == STOP_CANCELLED ||
           reason == STOP_DEADLINE;
}

typedef enum {
    RUN_STARTED,
    RUN_SUSPENDED, /* its speed is 0, and its placement is what it keeps, which may be nothing */
    RUN_RESUMED,
} RunKind;

/* A stretch of time in which a job holds the same things. That is a whole run, unless it is suspended. */
typedef struct {
    RunKind kind;
    JobId job;
    Time start;
    const Placement *placement;
    Amount gpus, cpu;   /* added up over its allocations, when it is not suspended */
    double speed;       /* from now on; 1 is the speed at which its duration was given */
    double speed_alone; /* what it would be with no neighbour on its GPUs */
} Run;

typedef enum {
    HOST_ABSENT,  /* not yet added, or an elastic instance that is not requested */
    HOST_BOOTING, /* requested, and billed */
    HOST_UP,
    HOST_DOWN,
} HostStatus;

typedef struct {
    const Tally *cluster;
    Amount idle_gpus[CAUSES]; /* with cluster->gpus_held they add up to cluster->gpus */
    Amount idle_for_domains;  /* the part of CAUSE_FRAGMENTED that is for want of a whole domain */
    uint32_t pending, running, suspended;
} Gauges;

/* Any callback may be NULL. Each is called after the change that it reports, and may ask the engine anything
 * below. */
typedef struct {
    void *context;
    bool ignores_gpu_loads; /* it never asks engine_host_load about a GPU that one job has to itself */
    void (*job_started)(void *context, Engine *engine, const Run *run);
    /* `lost` is how much of the run's wall time was thrown away. `by` is the job for which it made way, or
     * NO_ID. */
    void (*job_stopped)(void *context, Engine *engine, const Run *run, StopReason reason, Time lost,
                        JobId by);
    void (*speed_changed)(void *context, Engine *engine, const Run *run);
    /* Also called for every host that is there when the clock starts. */
    void (*host_changed)(void *context, Engine *engine, HostId host, HostStatus status);
    /* Everything at `from` has happened, and nothing more will until `to`. The clock starts at 0; the last
     * call has `to` NEVER. */
    void (*time_passed)(void *context, Engine *engine, Time from, Time to, const Gauges *gauges);
} Observer;

/* The model and the observers must outlive the engine. */
Engine *engine_new(const Model *model, const Observer *observers, uint32_t observer_count);
void engine_free(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_free)

/* Runs until nothing more can happen to any job and every elastic instance is released, or
 * until engine_halt. */
void engine_run(Engine *engine);

/* For an observer that has seen enough. The outcomes are then those of that instant. */
void engine_halt(Engine *engine);

const Model *engine_model(const Engine *engine);
Time engine_now(const Engine *engine);

/* By JobId. That of a job not yet submitted is all zeros. Once a job has ended nothing about it changes, so
 * another thread may then read its outcome, and ask the questions below that have a JobId and a const engine.
 */
const Outcome *engine_outcomes(const Engine *engine);
const char *engine_reason(const Engine *engine, NameId reason);

/* How long after its submission a job became eligible: its begin time had come, and its dependency was met.
 */
Time engine_held(const Engine *engine, JobId job);

/* How long a job has been suspended, in all. */
Time engine_suspended(const Engine *engine, JobId job);

/* How long a run of it may last before it is killed; or NEVER. */
Time engine_time_allowed(const Engine *engine, JobId job);

/* How long a job would take with the GPUs of its last run to itself, whatever its limit. For one that has not
 * run, that is its duration. */
Time engine_time_alone(const Engine *engine, JobId job);

/* The same, cut to its limit. */
Time engine_run_time_alone(const Engine *engine, JobId job);

/* Whether it would then end within its limit and by any termination time, if it did not wait. */
bool engine_would_finish_alone(const Engine *engine, JobId job);

/* How much of its time alone is left, for a run that is under way or has just stopped. */
Time engine_time_left(const Engine *engine, const Run *run);

/* Once it has run: adds the warnings of the workload, the scenario and the model, and what the run itself has
 * found, such as answers that rest on a default. */
void engine_gather_warnings(const Engine *engine, Warnings *warnings);

/* Why a pending job is not running. Ask it from time_passed. */
Why engine_why(Engine *engine, JobId job);

/* The runs under way, suspended ones too, in no particular order, until it gives NULL. `cursor` starts at 0.
 */
const Run *engine_next_run(const Engine *engine, uint32_t *cursor);

/* A whole run so far, whatever its suspensions. */
typedef struct {
    const Placement *placement; /* all that it has when it runs */
    Time start, ran;
} RunStatus;

/* Of a stretch that engine_next_run has given, at an instant before anything more happens. */
RunStatus run_status(const Run *run, Time at);

/* Whether some suspended job will need room there again. */
bool engine_host_has_suspended(const Engine *engine, HostId host);

/* The state of a policy in this run, or NULL. */
const void *engine_policy_state(const Engine *engine, const struct Policy *policy);

HostStatus engine_host_status(const Engine *engine, HostId host);
HostLoad engine_host_load(const Engine *engine, HostId host);

/* From 0 to 1: a host's GPUs in use, each weighted by gpu_util; or its slots, if it has no GPUs. */
double engine_host_busy(const Engine *engine, HostId host);

/* What slot reservations keep idle on a host. They keep a number of GPUs; the mask has the lowest
 * idle ones. */
void engine_host_reserved(const Engine *engine, HostId host, Amount *cpu, uint32_t *gpus);
