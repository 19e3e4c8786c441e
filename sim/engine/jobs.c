#include "sim/engine/jobs.h"

#include "core/model/terms.h"
#include "sim/engine/releases.h"
#include "sim/engine/runs.h"

/* How far ahead a job's records are fetched into the cache. */
enum {
    ARRIVALS_AHEAD = 8
};

const char *job_state_name(JobState state) {
    static const char *const names[] = {"unborn", "pending", "running",  "suspended",
                                        "done",   "killed",  "rejected", "unscheduled"};
    return names[state];
}

static inline void job_become(Engine *engine, JobId job, JobState state, const char *reason) {
    Outcome *outcome = &engine->outcomes[job];
    const JobState before = outcome->state;
    engine->gauges.pending += (state == JOB_PENDING) - (before == JOB_PENDING);
    engine->gauges.running += (state == JOB_RUNNING) - (before == JOB_RUNNING);
    engine->last_progress = engine->now;
    outcome->state = state & INT8_MAX;
    outcome->reason = reason ? names_intern_text(engine->reasons, reason) : NO_NAME;
    if (engine->dependencies)
        dependencies_note(engine->dependencies, job, before, state);
    if (before == JOB_PENDING)
        ELASTIC_TELL(engine, job_left, job);
}

static const char *worded(const Engine *engine, const char *text) {
    return in_terms(engine->scenario->terms, text);
}

Time engine_held(const Engine *engine, JobId job) {
    return job_history_so_far(engine, job)->held;
}

Time engine_suspended(const Engine *engine, JobId job) {
    return job_history_so_far(engine, job)->suspended;
}

/* ---- Pending ---- */

static bool job_is_delayed(const Engine *engine, JobId job) {
    return job_history_so_far(engine, job)->delayed;
}

static void job_enqueue(Engine *engine, JobId job) {
    const bool dependent = dependencies_hold(engine->dependencies, job);
    scheduler_submit(engine->scheduler, job, dependent);
    if (!dependent)
        ELASTIC_TELL(engine, job_eligible, job);
}

/* Takes a pending job out of the queue, or out of its delay. */
static void job_dequeue(Engine *engine, JobId job) {
    if (job_is_delayed(engine, job))
        engine->histories[job].delayed = false;
    else
        scheduler_withdraw(engine->scheduler, job, dependencies_hold(engine->dependencies, job));
}

/* Until a job first starts, whatever keeps it from being tried is a hold. After that, it is a wait. */
static void job_note_hold(Engine *engine, JobId job) {
    if (engine->outcomes[job].start == NEVER)
        job_history(engine, job)->held = engine->now - engine->model->jobs[job].submit;
}

static void on_delay_over(void *context, JobId job) {
    Engine *engine = context;
    if (!job_is_delayed(engine, job))
        return;
    engine->histories[job].delayed = false;
    job_note_hold(engine, job);
    job_enqueue(engine, job);
}

static void job_touch_partition(Engine *engine, JobId job) {
    scheduler_touch(engine->scheduler,
                    engine->model->queue_partition[model_class(engine->model, job)->queue]);
}

static void job_delay(Engine *engine, JobId job, Time until) {
    job_history(engine, job)->delayed = true;
    engine->histories[job].not_before = until;
    engine_call_at(engine, until, (Timer){on_delay_over, .subject = job});
    job_touch_partition(engine, job);
}

void job_dependency_met(void *context, JobId job) {
    Engine *engine = context;
    if (engine->outcomes[job].state != JOB_PENDING)
        return;
    if (job_is_delayed(engine, job)) {
        job_touch_partition(engine, job);
        return;
    }
    scheduler_withdraw(engine->scheduler, job, true);
    job_note_hold(engine, job);
    job_enqueue(engine, job);
}

static void on_termination_time(void *context, JobId job) {
    static const char reason[] = "it reached its termination time";
    Engine *engine = context;
    const JobState state = engine->outcomes[job].state;
    if (state == JOB_PENDING) {
        job_dequeue(engine, job);
        job_touch_partition(engine, job);
        job_become(engine, job, JOB_KILLED, reason);
    } else if (!job_has_ended(state)) {
        job_terminate(engine, engine->progress.items[engine->histories[job].slot].running, reason);
    }
}

/* What few jobs have: a dependency, a begin time or a termination time. */
static void job_admit_extras(Engine *engine, JobId job, const JobExtra *extra) {
    if (extra->dependency)
        dependencies_await(engine->dependencies, job);
    if (extra->begin > engine->now)
        job_delay(engine, job, extra->begin);
    else
        job_enqueue(engine, job);
    if (extra->deadline == NEVER || engine->follower)
        return;
    job_history(engine, job);
    if (extra->deadline <= engine->now)
        on_termination_time(engine, job);
    else
        engine_call_at(engine, extra->deadline, (Timer){on_termination_time, .subject = job});
}

void job_arrive(Engine *engine, JobId job) {
    const Model *model = engine->model;
    const JobClass *class = model_class(model, job);
    if (job + ARRIVALS_AHEAD < model->job_count)
        job_prefetch(engine, job + ARRIVALS_AHEAD);
    engine->outcomes[job] = (Outcome){.start = NEVER, .end = NEVER};
    const char *refusal = class->shape ? scheduler_refusal(engine->scheduler, job) : class->refusal;
    if (refusal) {
        job_become(engine, job, JOB_REJECTED, worded(engine, refusal));
        return;
    }
    job_become(engine, job, JOB_PENDING, NULL);
    if (model->jobs[job].extra)
        job_admit_extras(engine, job, model_extra(model, job));
    else
        job_enqueue(engine, job);
}

/* ---- Running ---- */

static void hosts_changed(Engine *engine, const Placement *placement) {
    if (engine->elastic.context)
        VEC_EACH (alloc, placement)
            ELASTIC_TELL(engine, host_changed, alloc->host);
}

static bool job_releases(const Engine *engine, const Running *running) {
    return engine->has_releases && running->class->shape->releases;
}

static inline void job_begin_running(Engine *engine, JobId job) {
    Outcome *outcome = &engine->outcomes[job];
    const bool first = outcome->start == NEVER;
    outcome->wait +=
        engine->now - (first ? engine->model->jobs[job].submit + engine_held(engine, job) : outcome->end);
    outcome->start = first ? engine->now : outcome->start;
    job_become(engine, job, JOB_RUNNING, NULL);
}

void job_started(void *context, Running *running) {
    Engine *engine = context;
    const JobId job = running->demand.job;
    job_begin_running(engine, job);
    if (engine->histories && engine->model->jobs[job].extra)
        engine->histories[job].slot = running->slot;
    hosts_changed(engine, &running->placement);
    const Run *run = run_begin(engine, running);
    if (job_releases(engine, running))
        releases_begin(engine, running);
    ENGINE_TELL(engine, job_started, run);
    run_disturb_neighbours(engine, running, &running->placement);
}

/* A suspension begins (+1), or one that began at `since` ends (-1). */
static void suspension_count(Engine *engine, const Running *running, int32_t sign, Time since) {
    engine->gauges.suspended += sign;
    if (sign < 0)
        job_history(engine, running->demand.job)->suspended += engine->now - since;
    VEC_EACH (alloc, &running->interruption->full)
        engine->hosts[alloc->host].suspended += sign;
    hosts_changed(engine, &running->interruption->full);
}

void job_suspended(void *context, Running *running, JobId by) {
    Engine *engine = context;
    const Run ended = run_suspend(engine, running);
    if (job_releases(engine, running))
        releases_end(engine, running);
    engine->outcomes[ended.job].was_suspended = true;
    job_become(engine, ended.job, JOB_SUSPENDED, NULL);
    suspension_count(engine, running, +1, engine->now);
    ENGINE_TELL(engine, job_stopped, &ended, STOP_SUSPENDED, 0, by);
    ENGINE_TELL(engine, job_started, run_of(engine, running));
    run_disturb_neighbours(engine, running, ended.placement);
}

void job_resumed(void *context, Running *running) {
    Engine *engine = context;
    const Run ended = run_resume(engine, running);
    if (job_releases(engine, running))
        releases_begin(engine, running);
    job_become(engine, ended.job, JOB_RUNNING, NULL);
    suspension_count(engine, running, -1, ended.start);
    ENGINE_TELL(engine, job_stopped, &ended, STOP_RESUMED, 0, NO_ID);
    ENGINE_TELL(engine, job_started, run_of(engine, running));
    run_disturb_neighbours(engine, running, &running->placement);
}

/* How a run ends, and what becomes of its job. */
typedef struct {
    StopReason reason;
    JobId by;
    const char *killed_because; /* NULL unless it is killed */
    Time requeue_delay;
} Ending;

static inline void job_end_run(Engine *engine, Running *running, Ending ending) {
    const JobId job = running->demand.job;
    const bool requeued = ending.reason == STOP_PREEMPTED || ending.reason == STOP_HOST_DOWN;
    const Time lost = run_end(engine, running, requeued || ending.reason == STOP_CANCELLED);
    if (job_releases(engine, running))
        releases_end(engine, running);
    if (running_is_suspended(running))
        suspension_count(engine, running, -1, run_of(engine, running)->start);
    scheduler_stop(engine->scheduler, running);
    engine->outcomes[job].end = engine->now;
    if (requeued) {
        const Time delay = MAX(ending.requeue_delay, engine->scenario->runtime.requeue_delay);
        engine->outcomes[job].restarts++;
        job_become(engine, job, JOB_PENDING, NULL);
        if (delay > 0)
            job_delay(engine, job, engine->now + delay);
        else
            job_enqueue(engine, job);
    } else {
        job_become(engine, job, ending.killed_because ? JOB_KILLED : JOB_DONE, ending.killed_because);
    }
    hosts_changed(engine, &running->placement);
    ENGINE_TELL(engine, job_stopped, run_of(engine, running), ending.reason, lost, ending.by);
    run_disturb_neighbours(engine, running, &running->placement);
}

void job_stop(Engine *engine, Running *running, StopReason reason) {
    Ending ending = {reason, NO_ID, reason == STOP_KILLED ? "it reached its time limit" : NULL, 0};
    if (reason == STOP_HOST_DOWN && ++job_history(engine, running->demand.job)->failures >= MAX_RESTARTS)
        ending = (Ending){STOP_KILLED, NO_ID,
                          worded(engine, "its hosts failed again and again before it could finish"), 0};
    job_end_run(engine, running, ending);
}

void job_terminate(Engine *engine, Running *running, const char *reason) {
    job_end_run(engine, running, (Ending){STOP_DEADLINE, NO_ID, reason, 0});
}

void job_evicted(void *context, Running *victim, const Eviction *eviction, JobId by) {
    Engine *engine = context;
    const char *reason = by == NO_ID ? "its run window closed" : "it was preempted";
    job_end_run(engine, victim,
                eviction->mode == EVICT_CANCEL ? (Ending){STOP_CANCELLED, by, reason, 0}
                                               : (Ending){STOP_PREEMPTED, by, NULL, eviction->requeue_delay});
}

/* ---- Following a record ---- */

void job_make_eligible(Engine *engine, JobId job) {
    if (!job_is_delayed(engine, job) && !dependencies_hold(engine->dependencies, job))
        return;
    job_dequeue(engine, job);
    job_note_hold(engine, job);
    scheduler_submit(engine->scheduler, job, false);
}

static void on_end_nowhere(void *context, JobId job) {
    Engine *engine = context;
    engine->outcomes[job].end = engine->now;
    job_become(engine, job, JOB_DONE, NULL);
}

void job_run_nowhere(Engine *engine, JobId job, Time end) {
    scheduler_withdraw(engine->scheduler, job, false);
    job_begin_running(engine, job);
    engine_call_at(engine, end, (Timer){on_end_nowhere, .subject = job});
}

/* ---- Why a job does not run ---- */

Why engine_why(Engine *engine, JobId job) {
    if (job_is_delayed(engine, job)) {
        const char *text = engine->outcomes[job].restarts > 0 ? "it was requeued, and must wait" : NULL;
        return (Why){CAUSE_POLICY, REASON_BEGIN, NO_ID, engine->histories[job].not_before, text};
    }
    const Why why = scheduler_why(engine->scheduler, job);
    return dependencies_hold(engine->dependencies, job)
               ? (Why){why.cause, REASON_DEPENDENCY, NO_ID, NEVER, NULL}
               : why;
}

static const char *unscheduled_reason(Engine *engine, JobId job) {
    if (engine->now > LAST_INSTANT)
        return "the clock passed its limit of a million years";
    const Why why = engine_why(engine, job);
    switch (why.reason) {
    case REASON_DEPENDENCY:
        return "its dependency can never be met";
    case REASON_WINDOW:
        return "its window or advance reservation did not open again";
    case REASON_RESERVATION:
        return "an advance reservation keeps it off its hosts";
    case REASON_LIMIT:
        return "a limit keeps it off the hosts that are up";
    case REASON_POLICY:
        return why.text ? why.text : "a policy holds it for good";
    case REASON_NONE:
        return "the hosts that it needs are not up";
    default:
        return "it is behind a job that cannot start";
    }
}

void jobs_give_up(Engine *engine) {
    /* Every reason is found before any job leaves, since one may be behind another. */
    IdList pending = {0};
    for (JobId job = 0; job < engine->model->job_count; job++)
        if (engine->outcomes[job].state == JOB_PENDING) {
            *vec_add(&pending) = job;
            engine->outcomes[job].reason =
                names_intern_text(engine->reasons, worded(engine, unscheduled_reason(engine, job)));
        }
    VEC_EACH (job, &pending) {
        job_dequeue(engine, *job);
        job_become(engine, *job, JOB_UNSCHEDULED, engine_reason(engine, engine->outcomes[*job].reason));
    }
    g_free(pending.items);
    VEC_EACH (progress, &engine->progress)
        if (progress->running->live && progress->run.kind == RUN_SUSPENDED)
            job_end_run(engine, progress->running,
                        (Ending){STOP_CANCELLED, NO_ID, "it was suspended, and could never resume", 0});
}
