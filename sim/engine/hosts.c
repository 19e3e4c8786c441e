#include "sim/engine/machine.h"

#include "core/base/random.h"

#include <math.h>

void host_set_status(Engine *engine, HostId host, HostStatus status) {
    const HostStatus before = engine->hosts[host].status;
    if (status == before)
        return;
    engine->hosts[host].status = status;
    if (status == HOST_UP || before == HOST_UP)
        scheduler_set_host(engine->scheduler, host, status == HOST_UP);
    if (engine->fleet)
        fleet_host_changed(engine->fleet, host);
    ENGINE_TELL(engine, host_changed, host, status);
}

/* ---- Outages ---- */

static void evict_from_hosts_that_are_out(Engine *engine) {
    const Roster *roster = scheduler_roster(engine->scheduler);
    for (uint32_t slot = 0; slot < roster->slot_count; slot++) {
        Running *running = roster_slot(roster, slot);
        bool hit = false;
        for (uint32_t i = 0; running->live && i < running->placement.count; i++)
            hit |= engine->hosts[running->placement.items[i].host].outages > 0;
        if (hit)
            job_stop(engine, running, STOP_HOST_DOWN, NO_ID);
    }
}

void hosts_settle(Engine *engine) {
    if (engine->unsettled.count == 0)
        return;
    evict_from_hosts_that_are_out(engine);
    VEC_EACH (host, &engine->unsettled) {
        const HostLife *life = &engine->hosts[*host];
        if (!engine->scenario->cluster.hosts[*host].elastic)
            host_set_status(engine, *host,
                            !life->joined       ? HOST_ABSENT
                            : life->outages > 0 ? HOST_DOWN
                                                : HOST_UP);
        else if (life->outages > 0)
            host_set_status(engine, *host, HOST_ABSENT);
        if (engine->fleet)
            fleet_host_changed(engine->fleet, *host);
    }
    engine->unsettled.count = 0;
}

static void outage_change(Engine *engine, HostId host, int32_t sign) {
    engine->hosts[host].outages += sign;
    *vec_add(&engine->unsettled) = host;
}

static void event_change(Engine *engine, const ClusterEvent *event, int32_t sign) {
    if (event->kind == EVENT_DOWN)
        BITSET_EACH (host, event->hosts, engine->scenario->cluster.host_count)
            outage_change(engine, host, sign);
    else if (engine->fleet)
        fleet_stockout(engine->fleet, event->pool, sign);
}

/* ---- Random failures. A dedicated host is known by the first of its instances. ---- */

static void failure_draw(Engine *engine, HostId host, Time from) {
    const Cluster *cluster = &engine->scenario->cluster;
    /* By name, so that a pool's failures stay the same when another pool grows. */
    uint64_t subject = 0;
    for (const char *letter = cluster->hosts[host].name; *letter; letter++)
        subject = random_mix(subject + (unsigned char)*letter);
    const double unit =
        random_unit(engine->model->seed, DRAW_FAILURE, subject, engine->hosts[host].failures++);
    const double span = -log(unit) * 1000 * DAY / cluster->failures_per_1000_host_days;
    if (span < (double)TIME_MAX)
        timer_set(engine, from + MAX(llround(span), 1), TIMER_FAIL, host);
}

static void failure_change(Engine *engine, HostId first, int32_t sign) {
    const Cluster *cluster = &engine->scenario->cluster;
    const Host *host = &cluster->hosts[first];
    const Pool *pool = &cluster->pools[host->pool];
    const HostId end = host->dedicated == NO_ID ? first + 1 : pool->first + pool->count;
    for (HostId id = first; id < end; id++)
        if (cluster->hosts[id].dedicated == host->dedicated)
            outage_change(engine, id, sign);
}

static void failures_init(Engine *engine, Time from) {
    const Cluster *cluster = &engine->scenario->cluster;
    for (const Pool *pool = cluster->pools; pool < cluster->pools + cluster->pool_count; pool++) {
        g_autofree uint64_t *seen = bitset_new(pool->dedicated.count);
        for (HostId host = pool->first; host < pool->first + pool->count; host++) {
            const uint32_t dedicated = cluster->hosts[host].dedicated;
            if (dedicated == NO_ID || !bitset_has(seen, dedicated))
                failure_draw(engine, host, from);
            if (dedicated != NO_ID)
                bitset_add(seen, dedicated);
        }
    }
}

/* ---- Windows and advance reservations ---- */

static void watch_arm(Engine *engine, uint32_t id, Time after) {
    const Time edge = window_next_edge(engine->watches.items[id].window, after);
    if (edge != NEVER)
        timer_set(engine, edge, TIMER_WINDOW, id);
}

static void watch_add(Engine *engine, const Window *window, uint32_t partition, Time from) {
    if (!window || partition == NO_ID)
        return;
    VEC_EACH (watch, &engine->watches)
        if (watch->window == window && watch->partition == partition)
            return;
    *vec_add(&engine->watches) = (Watch){window, partition};
    watch_arm(engine, engine->watches.count - 1, from);
}

static void timer_set_unless_never(Engine *engine, Time at, TimerKind kind, uint32_t subject) {
    if (at != NEVER)
        timer_set(engine, at, kind, subject);
}

void hosts_init(Engine *engine) {
    const Model *model = engine->model;
    const Scenario *scenario = engine->scenario;
    const Cluster *cluster = &scenario->cluster;
    const Time first_submit = model->job_count > 0 ? model->jobs[0].submit : 0;
    for (HostId id = 0; id < cluster->host_count; id++) {
        const Host *host = &cluster->hosts[id];
        engine->hosts[id].joined = !host->elastic && host->joins <= 0;
        if (engine->hosts[id].joined)
            host_set_status(engine, id, HOST_UP);
        else if (!host->elastic)
            timer_set(engine, host->joins, TIMER_JOIN, id);
        watch_add(engine, host->window, model->host_partition[id], first_submit);
    }
    for (uint32_t id = 0; id < scenario->queue_count; id++)
        watch_add(engine, scenario->queues[id].window, model->queue_partition[id], first_submit);
    for (uint32_t id = 0; id < cluster->event_count; id++) {
        timer_set(engine, cluster->events[id].from, TIMER_EVENT_FROM, id);
        timer_set_unless_never(engine, cluster->events[id].to, TIMER_EVENT_TO, id);
    }
    for (uint32_t id = 0; id < scenario->reservation_count; id++) {
        timer_set(engine, scenario->reservations[id].from, TIMER_RESERVATION, id);
        timer_set_unless_never(engine, scenario->reservations[id].to, TIMER_RESERVATION, id);
    }
    if (cluster->failures_per_1000_host_days > 0)
        failures_init(engine, first_submit);
}

void hosts_fire(Engine *engine, Timer timer) {
    const Cluster *cluster = &engine->scenario->cluster;
    switch (timer.kind) {
    case TIMER_JOIN:
        engine->hosts[timer.subject].joined = true;
        *vec_add(&engine->unsettled) = timer.subject;
        break;
    case TIMER_EVENT_FROM:
    case TIMER_EVENT_TO:
        event_change(engine, &cluster->events[timer.subject], timer.kind == TIMER_EVENT_FROM ? 1 : -1);
        break;
    case TIMER_FAIL:
        failure_change(engine, timer.subject, 1);
        hosts_settle(engine); /* even a repair that takes no time costs the jobs their run */
        timer_set(engine, engine->now + cluster->repair, TIMER_REPAIR, timer.subject);
        break;
    case TIMER_REPAIR:
        failure_change(engine, timer.subject, -1);
        failure_draw(engine, timer.subject, engine->now);
        break;
    case TIMER_RESERVATION:
        BITSET_EACH (host, engine->scenario->reservations[timer.subject].hosts, cluster->host_count)
            scheduler_touch(engine->scheduler, engine->model->host_partition[host]);
        break;
    default:
        scheduler_touch(engine->scheduler, engine->watches.items[timer.subject].partition);
        watch_arm(engine, timer.subject, engine->now);
    }
}
