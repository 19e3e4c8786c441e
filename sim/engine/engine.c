/* The clock: the steps of an instant, and when the next one is. */
#include "core/base/prefault.h"
#include "sim/engine/follower.h"
#include "sim/engine/hosts.h"
#include "sim/engine/jobs.h"
#include "sim/engine/runs.h"
#include "sim/engine/windows.h"

/* How long a run goes on when no job is running and only recurring events are left. */
#define PATIENCE (2 * WEEK)

static void job_expected(void *engine, JobId job) {
    job_prefetch(engine, job);
}

/* NEVER past the last job. */
static Time submit_time(const Model *model, JobId job) {
    return job < model->job_count ? model->jobs[job].submit : NEVER;
}

Engine *engine_new(const Model *model, const Observer *observers, uint32_t observer_count) {
    Engine *engine = g_aligned_alloc(1, sizeof *engine, CACHE_LINE);
    *engine =
        (Engine){.model = model,
                 .scenario = model->scenario,
                 .observers = observers,
                 .observers_end = observer_count ? observers + observer_count : observers,
                 .scheduler = scheduler_new(model, (SchedulerHooks){engine, job_expected, job_started,
                                                                    job_evicted, job_suspended, job_resumed}),
                 .next_submit = submit_time(model, 0),
                 .next_recorded_start = NEVER,
                 .outcomes = big_array_new(model->job_count, sizeof(Outcome)),
                 .reasons = names_new(),
                 .hosts = g_new0(HostLife, model->scenario->cluster.host_count),
                 .dependencies = dependencies_new(model, job_dependency_met, engine)};
    for (uint32_t id = 0; id < model->shape_count; id++)
        engine->has_releases |= model->shapes[id]->releases;
    bool loads_are_read = false;
    for (uint32_t i = 0; i < observer_count; i++)
        loads_are_read |= !observers[i].ignores_gpu_loads;
    if (!loads_are_read)
        scheduler_make_lean(engine->scheduler);
    speeds_init(&engine->speeds, model, engine->scheduler);
    return engine;
}

void engine_free(Engine *engine) {
    if (!engine)
        return;
    speeds_clear(&engine->speeds);
    dependencies_free(engine->dependencies);
    scheduler_free(engine->scheduler);
    names_free(engine->reasons);
    timers_clear(&engine->timers);
    runs_clear(engine);
    follower_free(engine->follower);
    g_free(engine->changed_hosts.items);
    g_free(engine->windows.items);
    g_free(engine->histories);
    g_free(engine->hosts);
    g_free(engine->outcomes);
    g_aligned_free(engine);
}

static void arrivals_admit(Engine *engine) {
    const Model *model = engine->model;
    while (engine->next_submit <= engine->now) {
        job_arrive(engine, engine->next_arrival++);
        engine->next_submit = submit_time(model, engine->next_arrival);
    }
}

static void instant_run(Engine *engine) {
    scheduler_advance(engine->scheduler, engine->now);
    StopReason reason = STOP_DONE;
    for (Running *due; (due = runs_next_due(engine, &reason));)
        job_stop(engine, due, reason);
    if (timers_next(&engine->timers) <= engine->now) {
        if (timers_fire(&engine->timers, engine->now))
            engine->last_progress = engine->now;
        hosts_settle(engine);
    }
    arrivals_admit(engine);
    if (engine->dependencies)
        dependencies_settle(engine->dependencies);
    if (engine->follower) {
        hosts_settle(engine);
        follower_run(engine);
    } else {
        scheduler_run(engine->scheduler);
    }
}

static Time patience(const Scenario *scenario) {
    Time longest = scenario->cluster.failures_per_1000_host_days > 0 ? scenario->cluster.repair : 0;
    for (const Pool *pool = scenario->cluster.pools;
         pool < scenario->cluster.pools + scenario->cluster.pool_count; pool++)
        if (pool->elastic.max > 0)
            longest = MAX(longest, pool->elastic.after + pool->elastic.boot);
    return PATIENCE + longest;
}

/* When something next happens; NEVER once the run is over. */
static Time next_instant(Engine *engine) {
    if (engine->now > LAST_INSTANT && engine->gauges.pending + engine->gauges.suspended > 0)
        jobs_give_up(engine);
    const Time for_jobs =
        MIN(heap_first_time(&engine->ends), MIN(engine->next_submit, engine->next_recorded_start));
    Time alarm = scheduler_next_alarm(engine->scheduler);
    /* Under a record the scheduler's passes stay due, since none is run. */
    if (alarm <= engine->now && engine->follower)
        alarm = NEVER;
    const Time next = MIN(for_jobs, MIN(timers_next(&engine->timers), alarm));
    if (for_jobs != NEVER || engine->gauges.running > 0)
        return next;
    if (engine->gauges.pending + engine->gauges.suspended > 0) {
        if (next != NEVER &&
            (engine->timers.one_offs > 0 || next <= engine->last_progress + patience(engine->scenario)))
            return next;
        jobs_give_up(engine);
    }
    const Measure *measure = &engine->scenario->measure;
    const bool measured = measure->until == UNTIL_INSTANT && next <= measure->to;
    const bool renting = engine->elastic.context && engine->elastic.has_instances(engine->elastic.context);
    return measured || renting ? timers_next(&engine->timers) : NEVER;
}

static void gauges_read(Engine *engine) {
    engine->gauges.cluster = &scheduler_state(engine->scheduler)->total;
    engine->had_gpus |= engine->gauges.cluster->gpus > 0;
    if (!engine->had_gpus)
        return;
    scheduler_split_idle(engine->scheduler, engine->gauges.idle_gpus);
    if (engine->scenario->cluster.domain_count > 0)
        engine->gauges.idle_for_domains = scheduler_idle_for_domains(engine->scheduler);
}

void engine_run(Engine *engine) {
    const Time first_submit = engine->model->job_count > 0 ? engine->model->jobs[0].submit : 0;
    Prefault prefault;
    prefault_begin(&prefault, engine->outcomes, engine->model->job_count, sizeof(Outcome));
    hosts_init(engine, first_submit);
    windows_init(engine, first_submit);
    while (!engine->halted) {
        instant_run(engine);
        /* A start can meet a dependency. */
        if (engine->dependencies && dependencies_settle(engine->dependencies))
            continue;
        if (engine->elastic.context && engine->elastic.adjust(engine->elastic.context))
            continue;
        const Time next = next_instant(engine);
        if (next == engine->now)
            continue;
        gauges_read(engine);
        ENGINE_TELL(engine, time_passed, engine->now, next, &engine->gauges);
        if (next == NEVER || engine->halted)
            break;
        engine->now = next;
    }
    prefault_end(&prefault);
}

void engine_halt(Engine *engine) {
    engine->halted = true;
}

void engine_set_elastic(Engine *engine, ElasticHooks hooks) {
    engine->elastic = hooks;
}

Scheduler *engine_scheduler(const Engine *engine) {
    return engine->scheduler;
}

Timers *engine_timers(Engine *engine) {
    return &engine->timers;
}

const Model *engine_model(const Engine *engine) {
    return engine->model;
}

Time engine_now(const Engine *engine) {
    return engine->now;
}

const Outcome *engine_outcomes(const Engine *engine) {
    return engine->outcomes;
}

const char *engine_reason(const Engine *engine, NameId reason) {
    return names_text(engine->reasons, reason);
}

void engine_gather_warnings(const Engine *engine, Warnings *warnings) {
    warnings_extend(warnings, &engine->model->workload->warnings);
    warnings_extend(warnings, &engine->scenario->warnings);
    warnings_extend(warnings, &engine->model->warnings);
    speeds_warn(&engine->speeds, warnings);
    scheduler_warn(engine->scheduler, warnings);
}
