#include "sim/engine/machine.h"

static bool recurs(TimerKind kind) {
    return kind >= TIMER_FAIL;
}

uint32_t timer_set(Engine *engine, Time at, TimerKind kind, uint32_t subject) {
    const uint32_t id = engine->spare_timers.count ? engine->spare_timers.items[--engine->spare_timers.count]
                                                   : engine->timers.count;
    *(id < engine->timers.count ? &engine->timers.items[id] : vec_add(&engine->timers)) =
        (Timer){kind, subject};
    heap_set(&engine->alarms, id, MAX(at, engine->now));
    engine->lone_timers += !recurs(kind);
    return id;
}

void timer_cancel(Engine *engine, uint32_t timer) {
    heap_remove(&engine->alarms, timer);
    engine->lone_timers -= !recurs(engine->timers.items[timer].kind);
    *vec_add(&engine->spare_timers) = timer;
}

void timers_fire(Engine *engine) {
    while (heap_first_time(&engine->alarms) <= engine->now) {
        const uint32_t id = heap_first(&engine->alarms);
        const Timer timer = engine->timers.items[id];
        timer_cancel(engine, id);
        if (!recurs(timer.kind))
            engine->last_progress = engine->now;
        if (timer.kind == TIMER_BEGIN)
            job_line_up(engine, timer.subject);
        else if (timer.kind >= TIMER_BOOTED)
            fleet_fire(engine->fleet, timer);
        else
            hosts_fire(engine, timer);
    }
    hosts_settle(engine);
}
