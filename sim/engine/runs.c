#include "sim/engine/runs.h"

/* A half rounds up, however floating point has erred. */
static Time whole_milliseconds(double span) {
    return (Time)(CLAMP(span, 0, (double)TIME_MAX) + 0.500001);
}

Time engine_time_allowed(const Engine *engine, JobId job) {
    const Time limit = engine->model->jobs[job].limit, over = engine->scenario->runtime.over_time_limit;
    /* A job that the record shows to have timed out has its recorded time as its limit. */
    return over == 0 || model_timed_out(engine->model, job) ? limit : time_after(limit, over);
}

static void run_schedule(Engine *engine, RunProgress *progress) {
    const Time due = MIN(progress->finish, MIN(progress->deadline, progress->running->planned_end));
    heap_set(&engine->ends, progress->running->slot, due);
}

static void run_set_speed(Engine *engine, RunProgress *progress, double speed) {
    progress->run.speed = speed;
    progress->finish =
        progress->since + whole_milliseconds(speed == 1 ? progress->work : progress->work / speed);
    run_schedule(engine, progress);
}

/* Counts the work done up to now, and the checkpoints on the way. */
static void run_catch_up(Engine *engine, RunProgress *progress) {
    const Time interval = engine->scenario->runtime.checkpoint;
    if (engine->now <= progress->since)
        return;
    if (interval != NEVER) {
        const Time last =
            engine->now - (interval > 0 ? (engine->now - progress->working_from) % interval : 0);
        if (last > progress->since) {
            progress->saved = progress->work - (double)(last - progress->since) * progress->run.speed;
            progress->saved_at = last;
        }
    }
    progress->work -= (double)(engine->now - progress->since) * progress->run.speed;
    progress->since = engine->now;
}

/* A job that the record shows to have timed out is killed at its recorded end, and any other is done then. */
static void run_follow_record(Engine *engine, RunProgress *progress) {
    const Time end = MAX(engine->recorded_ends[progress->run.job], engine->now);
    const bool timed_out = model_timed_out(engine->model, progress->run.job);
    progress->work = (double)(end - engine->now + timed_out);
    progress->deadline = timed_out ? end : MAX(progress->deadline, end);
}

const Run *run_begin(Engine *engine, Running *running) {
    const JobId job = running->demand.job;
    const BoundJob *bound = &engine->model->jobs[job];
    const bool restarts = engine->outcomes[job].restarts > 0;
    const double work = restarts ? engine->histories[job].work_left : (double)bound->duration;
    const Time working_from = engine->now + (restarts ? engine->scenario->runtime.restart_cost : 0);
    const double alone = engine->speeds.vary ? speed_alone(&engine->speeds, running) : 1;
    if (alone != 1 || restarts)
        job_history(engine, job)->speed_alone = alone;
    RunProgress *progress = running->slot < engine->progress.count ? &engine->progress.items[running->slot]
                                                                   : vec_add(&engine->progress);
    *progress = (RunProgress){.run = {RUN_STARTED, job, engine->now, &running->placement, running->gpus,
                                      running->cpu, alone, alone},
                              .running = running,
                              .work = work,
                              .saved = work,
                              .since = working_from,
                              .working_from = working_from,
                              .saved_at = engine->now,
                              .deadline = time_after(engine->now, engine_time_allowed(engine, job))};
    if (engine->recorded_ends)
        run_follow_record(engine, progress);
    const bool contended = speed_is_contended(&engine->speeds, running);
    run_set_speed(engine, progress, contended ? speed_contended(&engine->speeds, running) : alone);
    return &progress->run;
}

/* A job ends long after its records were last touched, and they lead to others. So they are sent for some
 * ends ahead, and the others when it is the next to end. */
static void next_ends_prefetch(Engine *engine, uint32_t ended_slot) {
    const RunningSet *set = scheduler_running(engine->scheduler);
    const uint32_t soon = running_set_is_large(set) ? heap_heir(&engine->ends, ended_slot) : NO_ID;
    if (soon == NO_ID)
        return;
    prefetch_span(running_set_slot(set, soon), offsetof(Running, first_allocation.slices));
    prefetch_span(&engine->progress.items[soon], sizeof(RunProgress));
    heap_prefetch(&engine->ends, soon);
    const Running *next = running_set_slot(set, heap_first(&engine->ends));
    scheduler_prefetch(engine->scheduler, next);
    job_prefetch(engine, next->demand.job);
}

Time run_end(Engine *engine, const Running *running, bool cut_short) {
    RunProgress *progress = &engine->progress.items[running->slot];
    heap_remove(&engine->ends, running->slot);
    next_ends_prefetch(engine, running->slot);
    if (!cut_short)
        return 0;
    const bool suspended = progress->run.kind == RUN_SUSPENDED;
    if (!suspended)
        run_catch_up(engine, progress);
    job_history(engine, progress->run.job)->work_left = progress->saved;
    return (suspended ? progress->run.start : engine->now) - progress->saved_at;
}

Run run_suspend(Engine *engine, const Running *running) {
    RunProgress *progress = &engine->progress.items[running->slot];
    heap_remove(&engine->ends, running->slot);
    run_catch_up(engine, progress);
    /* The scheduler's own is gone by the time that the engine hears of a resumption. */
    while (engine->kept.count <= running->slot)
        *vec_add(&engine->kept) = (Placement){0};
    engine->kept.items[running->slot].count = 0;
    VEC_EACH (alloc, &running->placement)
        *vec_add(&engine->kept.items[running->slot]) = *alloc;
    Run ended = progress->run;
    ended.placement = &running->interruption->full;
    progress->run.kind = RUN_SUSPENDED;
    progress->run.start = engine->now;
    progress->run.speed = 0;
    return ended;
}

Run run_resume(Engine *engine, const Running *running) {
    RunProgress *progress = &engine->progress.items[running->slot];
    Run ended = progress->run;
    ended.placement = &engine->kept.items[running->slot];
    /* Its clocks stood still: that of its limit, of its checkpoints and of any restart cost. */
    const Time pause = engine->now - ended.start;
    progress->since += pause;
    progress->working_from += pause;
    progress->saved_at += pause;
    progress->deadline = time_after(progress->deadline, pause);
    progress->run.kind = RUN_RESUMED;
    progress->run.start = engine->now;
    if (engine->speeds.vary)
        job_history(engine, ended.job)->speed_alone = progress->run.speed_alone =
            speed_alone(&engine->speeds, running);
    const bool contended = speed_is_contended(&engine->speeds, running);
    run_set_speed(engine, progress,
                  contended ? speed_contended(&engine->speeds, running) : progress->run.speed_alone);
    return ended;
}

void runs_clear(Engine *engine) {
    VEC_EACH (kept, &engine->kept)
        g_free(kept->items);
    g_free(engine->kept.items);
    g_free(engine->progress.items);
    heap_clear(&engine->ends);
}

void run_update_neighbours(Engine *engine, const Running *running, const Placement *placement) {
    const RunningSet *set = scheduler_running(engine->scheduler);
    VEC_EACH (alloc, placement)
        VEC_EACH (slot, &set->on_host[alloc->host]) {
            RunProgress *other = &engine->progress.items[*slot];
            if (other->run.kind == RUN_SUSPENDED ||
                !speeds_meet(&engine->speeds, running, alloc, other->running))
                continue;
            const double speed = speed_contended(&engine->speeds, other->running);
            /* One that is due to end at this instant still does. */
            if (speed == other->run.speed || other->finish <= engine->now)
                continue;
            run_catch_up(engine, other);
            run_set_speed(engine, other, speed);
            ENGINE_TELL(engine, speed_changed, &other->run);
        }
}

Running *runs_next_due(Engine *engine, StopReason *reason) {
    while (heap_first_time(&engine->ends) <= engine->now) {
        RunProgress *progress = &engine->progress.items[heap_first(&engine->ends)];
        if (MIN(progress->finish, progress->deadline) <= engine->now) {
            *reason = progress->finish <= engine->now ? STOP_DONE : STOP_KILLED;
            return progress->running;
        }
        scheduler_replan(engine->scheduler, progress->running, progress->deadline);
        run_schedule(engine, progress);
    }
    return NULL;
}

const Run *engine_next_run(const Engine *engine, uint32_t *cursor) {
    while (*cursor < engine->progress.count) {
        const RunProgress *progress = &engine->progress.items[(*cursor)++];
        if (progress->running->live)
            return &progress->run;
    }
    return NULL;
}

Time engine_time_left(const Engine *engine, const Run *run) {
    const RunProgress *progress = (const RunProgress *)run;
    const double done = (double)MAX(engine->now - progress->since, 0) * run->speed;
    return whole_milliseconds((progress->work - done) / run->speed_alone);
}

RunStatus run_status(const Run *run, Time at) {
    const Running *running = ((const RunProgress *)run)->running;
    const Time until = run->kind == RUN_SUSPENDED ? run->start : at;
    return (RunStatus){running_full_placement(running), running->start,
                       until - running->start - (running->interruption ? running->interruption->total : 0)};
}

Time engine_time_alone(const Engine *engine, JobId job) {
    const Time duration = engine->model->jobs[job].duration;
    const double speed = job_history_so_far(engine, job)->speed_alone;
    return speed == 0 ? duration : whole_milliseconds((double)duration / speed);
}

Time engine_run_time_alone(const Engine *engine, JobId job) {
    const Time alone = engine_time_alone(engine, job);
    return alone <= engine->model->jobs[job].limit ? alone : MIN(alone, engine_time_allowed(engine, job));
}

bool engine_would_finish_alone(const Engine *engine, JobId job) {
    const Model *model = engine->model;
    const uint32_t id = model_class(model, job)->shape->reservation;
    const Reservation *reservation = id == NO_ID ? NULL : &engine->scenario->reservations[id];
    const Time alone = engine_time_alone(engine, job);
    const Time end = MAX(model->jobs[job].submit, model_extra(model, job)->begin) + alone;
    return alone <= engine_time_allowed(engine, job) && end <= model_extra(model, job)->deadline &&
           !(reservation && reservation->kills && end > reservation->to);
}
