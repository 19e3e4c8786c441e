/* What the files of the engine share, and nobody else needs. */
#pragma once

#include "core/base/heap.h"
#include "core/sched/scheduler.h"
#include "sim/engine/engine.h"

/* No job waits past this, so that no end can reach NEVER. */
#define LAST_INSTANT (1000000 * YEAR)

/* The progress of a running job. */
typedef struct {
    Run run;
    Running *running;
    double work;  /* what was left at `since`, in milliseconds at speed 1 */
    double saved; /* what was left at its last checkpoint */
    Time since;
    Time working_from; /* when its restart cost is paid */
    Time saved_at;     /* its last checkpoint, or its start */
    Time finish;       /* when the work will be done, at its present speed */
    Time deadline;     /* when its limit is reached, or NEVER */
} RunProgress;

/* What is remembered of a job that has been requeued. */
typedef struct {
    double work; /* left */
    uint32_t failures;
} Setback;

typedef enum {
    TIMER_BEGIN,      /* of a job */
    TIMER_JOIN,       /* a host */
    TIMER_EVENT_FROM, /* of a cluster event */
    TIMER_EVENT_TO,
    TIMER_RESERVATION, /* an edge of one */
    /* The rest can recur for ever, so they do not keep a run going. */
    TIMER_FAIL, /* a host, with the others of its dedicated host */
    TIMER_REPAIR,
    TIMER_WINDOW, /* an edge of one */
    TIMER_BOOTED, /* an elastic instance */
    TIMER_IDLE,
    TIMER_PATIENCE, /* a job has waited for an elastic pool's `after` */
} TimerKind;

typedef struct {
    TimerKind kind;
    uint32_t subject;
} Timer;

typedef struct {
    HostStatus status;
    bool joined;
    uint32_t outages;  /* how many reasons it has to be down */
    uint32_t failures; /* so far, to key the next draw */
} HostLife;

/* A window, and a partition that its edges change. */
typedef struct {
    const Window *window;
    uint32_t partition;
} Watch;

typedef struct Dependencies Dependencies;
typedef struct Fleet Fleet;

struct Engine {
    const Model *model;
    const Scenario *scenario;
    const Observer *observers, *observers_end;
    Scheduler *scheduler;
    Time now;
    Time last_progress; /* when a job last ran or arrived, or something happened that does not recur */
    bool halted;
    JobId next_arrival;
    Time next_submit; /* its time, or NEVER */
    Outcome *outcomes;
    Names *reasons;
    Warnings warnings;
    Gauges gauges;
    /* runs.c */
    VEC(RunProgress) progress; /* by slot */
    Heap ends;                 /* slots, by their next event */
    GHashTable *setbacks;      /* by job */
    double *model_speeds;      /* by host type and GPU */
    double *recorded_speeds;   /* by the name in `ran_on`; 0 until it is needed */
    uint32_t *models_seen;     /* by host type: a mask of the GPUs that jobs have run on */
    bool models_differ;        /* among the cluster's GPUs; if not, `models_seen` is left empty */
    bool speeds_differ;        /* from 1, contention aside */
    bool shared_without_util;
    /* timers.c */
    VEC(Timer) timers;
    IdList spare_timers;
    Heap alarms;
    uint32_t lone_timers; /* those that do not recur */
    /* hosts.c */
    HostLife *hosts;
    IdList unsettled; /* hosts that have joined, or whose outages have changed, at this instant */
    VEC(Watch) watches;
    Dependencies *dependencies; /* these two are NULL where the scenario has none */
    Fleet *fleet;
};

#define ENGINE_TELL(engine, callback, ...)                                                                   \
    for (const Observer *told = (engine)->observers, *end = (engine)->observers_end; told != end; told++)    \
        if (told->callback)                                                                                  \
    told->callback(told->context, engine, __VA_ARGS__)

/* ---- jobs.c: the one place where a job's state changes ---- */

/* Warms the cache for a job to arrive, start or stop. */
void job_expect(void *context, JobId job);

void job_arrive(Engine *engine, JobId job);

/* Its begin time has come, or it is requeued: it joins the line. */
void job_line_up(Engine *engine, JobId job);

void job_dependency_met(Engine *engine, JobId job);
void job_started(void *context, Running *running);
void job_stop(Engine *engine, Running *running, StopReason reason, JobId by);

/* Every job that is still pending is unscheduled. */
void jobs_give_up(Engine *engine);

/* ---- runs.c: work, speed and ends ---- */

void runs_init(Engine *engine);
void runs_clear(Engine *engine);
const Run *run_begin(Engine *engine, Running *running);

/* Ends a run, and says how much wall time is lost if its job is requeued. */
Time run_end(Engine *engine, const Running *running, bool requeued);

/* Brings up to date the speeds of the jobs that share GPUs with one that has started or stopped. */
void run_disturb_neighbours(Engine *engine, const Running *running);

/* Handles the ends, limits and outlived estimates that are due. */
void runs_fire(Engine *engine);

/* NULL unless the job has been requeued. */
Setback *run_setback(const Engine *engine, JobId job);

void runs_warn(Engine *engine);

/* ---- timers.c ---- */

/* Returns a number by which it can be cancelled until it fires. */
uint32_t timer_set(Engine *engine, Time at, TimerKind kind, uint32_t subject);
void timer_cancel(Engine *engine, uint32_t timer);
void timers_fire(Engine *engine);

/* ---- hosts.c: hosts that come and go ---- */

void hosts_init(Engine *engine);
void host_set_status(Engine *engine, HostId host, HostStatus status);
void hosts_fire(Engine *engine, Timer timer);

/* Once an instant's timers have fired: takes hosts down, with their jobs, or brings them up. */
void hosts_settle(Engine *engine);

/* ---- dependencies.c ---- */

Dependencies *dependencies_new(const Model *model);
void dependencies_free(Dependencies *self);
void dependencies_note(Dependencies *self, JobId job, JobState from, JobState to);

/* A job with a dependency has arrived. */
void dependencies_await(Dependencies *self, JobId job);
bool dependencies_hold(const Dependencies *dependencies, JobId job);

/* Calls job_dependency_met for each that now is. Returns whether any was. */
bool dependencies_settle(Engine *engine);

/* ---- fleet.c and berths.c: elastic pools ---- */

Fleet *fleet_new(Engine *engine);
void fleet_free(Fleet *fleet);

/* A job can now be tried; it has started, or been given up. */
void fleet_job_waits(Fleet *fleet, JobId job);
void fleet_job_leaves(Fleet *fleet, JobId job);

/* A job has started or stopped on a host, or its status has changed. */
void fleet_host_changed(Fleet *fleet, HostId host);

/* A stockout begins (+1) or ends (-1). */
void fleet_stockout(Fleet *fleet, uint32_t pool, int32_t sign);
void fleet_fire(Fleet *fleet, Timer timer);

/* After the passes of an instant: requests instances, and times or releases those that are idle. Returns
 * whether any was released. */
bool fleet_adjust(Fleet *fleet);

/* Whether any instance is booting or up. */
bool fleet_is_out(const Fleet *fleet);
