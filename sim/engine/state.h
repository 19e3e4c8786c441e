/* What the files of the engine share, and nobody else needs. Calls run one way:
 *
 *     engine.c -> follower.c, hosts.c, windows.c -> jobs.c -> runs.c, releases.c -> speeds.c, timers.c
 *                                                 jobs.c -> dependencies.c */
#pragma once

#include "core/base/prefetch.h"
#include "sim/engine/dependencies.h"
#include "sim/engine/elastic.h"
#include "sim/engine/speeds.h"

/* No job waits past this, so that no end can reach NEVER. */
#define LAST_INSTANT (1000000 * YEAR)

/* The progress of a running job. */
typedef struct {
    Run run; /* first, so that a Run leads here */
    Running *running;
    double work;  /* what was left at `since`, in milliseconds at speed 1 */
    double saved; /* what was left at its last checkpoint */
    Time since;
    Time working_from; /* when its restart cost is paid */
    Time saved_at;     /* its last checkpoint, or its start */
    Time finish;       /* when the work will be done, at its present speed */
    Time deadline;     /* when its limit is reached, or NEVER */
} RunProgress;

/* What most jobs of most runs lack. It is apart from Outcome, whose size sets the speed of a plain run. */
typedef struct {
    Time held, suspended;
    Time not_before;        /* while it is `delayed` */
    double speed_alone;     /* of its last run; 0 stands for 1 */
    double work_left;       /* once it has been requeued */
    uint32_t failures;      /* how often a host has failed under it */
    uint32_t slot;          /* while it runs, if it has a termination time */
    uint32_t release_timer; /* while it runs, if its shape releases; or NO_ID */
    bool delayed; /* it is pending, but its begin time or a requeue delay keeps it out of the queue */
} JobHistory;

typedef struct {
    HostStatus status;
    bool joined;
    uint32_t outages;   /* how many reasons it has to be down */
    uint32_t failures;  /* so far, to key the next draw */
    uint32_t suspended; /* allocations that suspended jobs need back here */
} HostLife;

/* A dispatch window, and a partition that its edges change. */
typedef struct {
    const Window *window;
    uint32_t partition;
} WatchedWindow;

typedef struct Follower Follower;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): see `now` */
struct Engine {
    const Model *model;
    const Scenario *scenario;
    const Observer *observers, *observers_end;
    Scheduler *scheduler;
    Outcome *outcomes;
    JobHistory *histories; /* by job; NULL until one is needed */
    /* What changes is on other cache lines than that, which another thread may be reading. */
    _Alignas(CACHE_LINE) Time now;
    Time last_progress; /* when a job last ran or arrived, or something happened that does not recur */
    bool halted;
    bool has_releases; /* some shape has */
    JobId next_arrival;
    Time next_submit; /* its time, or NEVER */
    Names *reasons;
    Gauges gauges;
    bool had_gpus; /* at some time; until then none can be idle */
    Timers timers;
    Dependencies *dependencies; /* NULL if no job has one */
    ElasticHooks elastic;
    Follower *follower; /* these two are NULL unless it follows a record */
    const Time *recorded_ends;
    Time next_recorded_start; /* or NEVER */
    /* runs.c */
    VEC(RunProgress) progress; /* by slot */
    Heap ends;                 /* slots, by their next event */
    VEC(Placement) kept;       /* by slot: a copy of what a suspended job holds */
    Speeds speeds;
    /* hosts.c */
    HostLife *hosts;
    IdList changed_hosts; /* those that have joined, or whose outages have changed, at this instant */
    /* windows.c */
    VEC(WatchedWindow) windows;
};

#define ENGINE_TELL(engine, callback, ...)                                                                   \
    for (const Observer *told = (engine)->observers, *end = (engine)->observers_end; told != end; told++)    \
        if (told->callback)                                                                                  \
    told->callback(told->context, engine, __VA_ARGS__)

#define ELASTIC_TELL(engine, hook, ...)                                                                      \
    ((engine)->elastic.context ? (engine)->elastic.hook((engine)->elastic.context, __VA_ARGS__) : (void)0)

/* Sets a timer whose context is the engine. One for the past fires at this instant, and one for NEVER is not
 * set. */
static inline void engine_call_at(Engine *engine, Time at, Timer timer) {
    timer.context = engine;
    if (at != NEVER)
        timers_add(&engine->timers, MAX(at, engine->now), timer);
}

static inline JobHistory *job_history(Engine *engine, JobId job) {
    if (!engine->histories)
        engine->histories = big_array_new(engine->model->job_count, sizeof(JobHistory));
    engine->outcomes[job].has_history = true;
    return &engine->histories[job];
}

static inline const JobHistory *job_history_so_far(const Engine *engine, JobId job) {
    static const JobHistory none;
    return engine->outcomes[job].has_history ? &engine->histories[job] : &none;
}

/* Warms the cache for a job to arrive, start or stop. */
static inline void job_prefetch(const Engine *engine, JobId job) {
    prefetch_span(&engine->model->jobs[job], sizeof(BoundJob));
    prefetch(&engine->outcomes[job].wait);
    prefetch(&engine->outcomes[job].start);
}
