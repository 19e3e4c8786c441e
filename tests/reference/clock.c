/* "Time": the steps of an instant, and the way to the next one. */
#include "tests/reference/world.h"

#include <string.h>

static void end_jobs(World *world) {
    VEC_EACH (run, &world->runs) {
        if (!run->over && run->end <= world->now)
            ref_stop(world, run, run->short_of_time ? JOB_KILLED : JOB_DONE);
    }
}

static Time deadline_of(const World *world, JobId job) {
    const uint32_t own = ref_shape(world, job)->reservation;
    const Time deadline = model_extra(world->model, job)->deadline;
    const bool ends_with_it =
        own != NO_ID && world->scenario->reservations[own].kills && world->results[job].state != JOB_PENDING;
    return ends_with_it ? MIN(deadline, world->scenario->reservations[own].to) : deadline;
}

static void kill_at_deadlines(World *world) {
    VEC_EACH (run, &world->runs) {
        if (!run->over && deadline_of(world, run->job) <= world->now)
            ref_stop(world, run, JOB_KILLED);
    }
    EACH_JOB (job, world) {
        if (world->results[job].state == JOB_PENDING && deadline_of(world, job) <= world->now) {
            world->results[job].state = JOB_KILLED;
            world->changed[ref_partition(world, job)] = true;
            ref_leave_queue(world, job);
        }
    }
}

static bool all_up(const World *world, const Allocations *allocs) {
    for (uint32_t i = 0; i < allocs->count; i++)
        if (!world->up[allocs->items[i].host])
            return false;
    return true;
}

static void change_hosts(World *world) {
    EACH_HOST (host, world) {
        if (world->cluster->hosts[host].elastic) {
            ref_change_instance(world, host);
            continue;
        }
        const uint32_t partition = world->model->host_partition[host];
        const bool up = world->cluster->hosts[host].joins <= world->now && !ref_in_outage(world, host);
        if (world->up[host] != up && partition != NO_ID)
            world->changed[partition] = true;
        world->up[host] = up;
    }
    VEC_EACH (run, &world->runs) {
        if (!run->over && !all_up(world, &run->allocs))
            ref_stop(world, run, JOB_PENDING);
    }
    uint32_t kept = 0;
    VEC_EACH (slot_reservation, &world->slot_reservations) {
        if (slot_reservation->to <= world->now)
            world->reserve_ended[model_class(world->model, slot_reservation->job)->queue] = world->now;
        else if (all_up(world, &slot_reservation->allocs))
            world->slot_reservations.items[kept++] = *slot_reservation;
    }
    world->slot_reservations.count = kept;
}

static bool could_ever_start(World *world, JobId job) {
    const Snapshot idle = ref_snapshot_idle(world);
    const Attempt attempt = {.world = world,
                             .job = job,
                             .snapshot = &idle,
                             .at = NEVER,
                             .every_host = true,
                             .limited = BY_ALL_LIMITS};
    Allocations allocs;
    return ref_shape(world, job) && ref_place(&attempt, &allocs) && !ref_slurm_refuses(world, job);
}

static void admit_arrivals(World *world) {
    EACH_JOB (job, world) {
        if (world->results[job].state != JOB_UNBORN || world->model->jobs[job].submit > world->now)
            continue;
        world->results[job].state = could_ever_start(world, job) ? JOB_PENDING : JOB_REJECTED;
        if (world->results[job].state == JOB_PENDING)
            world->changed[ref_partition(world, job)] = true;
    }
}

/* True if any was met. */
static bool meet_dependencies(World *world) {
    bool any = false;
    EACH_JOB (job, world) {
        const Condition *dependency = model_extra(world->model, job)->dependency;
        if (world->results[job].state == JOB_PENDING && !world->progress[job].dependency_met &&
            (!dependency || ref_condition_holds(world, dependency))) {
            world->progress[job].dependency_met = true;
            world->progress[job].queued = MAX(world->now, model_extra(world->model, job)->begin);
            world->changed[ref_partition(world, job)] = any = true;
        }
    }
    return any;
}

static bool a_run_ends_now(const World *world) {
    VEC_EACH (run, &world->runs)
        if (!run->over && run->end <= world->now)
            return true;
    return false;
}

static Time next_session(const World *world) {
    return world->session + value_duration(node_get(world->scenario->settings, "scheduler"), "interval", 0);
}

/* A change that must wait for the next session stays noted. */
static void schedule_partition(World *world, uint32_t partition) {
    if (world->changed[partition] && world->now != world->session && world->now < next_session(world))
        return;
    if (world->changed[partition])
        world->session = world->now;
    if (ref_uses(world, "backfill", "slurm"))
        ref_run_loops(world, partition);
    else if (world->changed[partition])
        ref_pass(world, partition);
    world->changed[partition] = false;
}

/* True if the steps must be repeated. */
static bool take_steps(World *world, bool *passed) {
    end_jobs(world);
    kill_at_deadlines(world);
    change_hosts(world);
    admit_arrivals(world);
    kill_at_deadlines(world);
    meet_dependencies(world);
    ref_end_graces(world);
    ref_lsf_evictions(world);
    for (uint32_t partition = 0; partition < world->model->partition_count; partition++) {
        passed[partition] |= world->changed[partition];
        const uint32_t stretches = world->stretches.count;
        schedule_partition(world, partition);
        passed[partition] |= world->stretches.count > stretches;
    }
    ref_update_speeds(world);
    /* A preemption can lift a limit in a partition that has had its pass. */
    for (uint32_t partition = 0; partition < world->model->partition_count; partition++)
        if (world->changed[partition] && world->session == world->now)
            return true;
    return meet_dependencies(world) || ref_autoscale(world) || a_run_ends_now(world);
}

static void live_instant(World *world) {
    g_autofree bool *passed = g_new0(bool, world->model->partition_count);
    while (take_steps(world, passed))
        continue;
    for (uint32_t partition = 0; partition < world->model->partition_count; partition++)
        if (passed[partition])
            world->first_gpu_job[partition] = ref_first_gpu_job(world, partition);
}

/* Finds the next instant, and the partitions for which its coming is a change. */
typedef struct {
    const World *world;
    Time at;
    bool *changed;
} Alarm;

static void set_alarm(Alarm *alarm, Time at, uint32_t partition) {
    if (at <= alarm->world->now || at > alarm->at || at == NEVER)
        return;
    if (at < alarm->at)
        memset(alarm->changed, 0, alarm->world->model->partition_count * sizeof(bool));
    alarm->at = at;
    if (partition != NO_ID)
        alarm->changed[partition] = true;
}

static void set_job_alarms(Alarm *alarm) {
    const World *world = alarm->world;
    EACH_JOB (job, world) {
        set_alarm(alarm, world->model->jobs[job].submit, NO_ID);
        if (world->results[job].state != JOB_PENDING)
            continue;
        set_alarm(alarm, model_extra(world->model, job)->begin, ref_partition(world, job));
        set_alarm(alarm, world->progress[job].queued, ref_partition(world, job));
        set_alarm(alarm, deadline_of(world, job), NO_ID);
        if (ref_queue(world, job)->preempt_count)
            set_alarm(alarm, world->progress[job].requeued + model_class(world->model, job)->preempt->delay,
                      ref_partition(world, job));
        for (uint32_t pool = 0; pool < world->cluster->pool_count; pool++)
            set_alarm(alarm, world->progress[job].queued + world->cluster->pools[pool].elastic.after, NO_ID);
    }
    VEC_EACH (run, &world->runs) {
        if (run->over)
            continue;
        set_alarm(alarm, deadline_of(world, run->job), NO_ID);
        if (run->suspended) {
            set_alarm(alarm, time_after(run->since, ref_queue(world, run->job)->migrate_after), NO_ID);
            continue;
        }
        set_alarm(alarm, run->since + model_class(world->model, run->job)->preempt->interval,
                  ref_partition(world, run->job));
        set_alarm(alarm, run->end, NO_ID);
        set_alarm(alarm, run->evict_at, NO_ID);
        set_alarm(alarm, ref_exempt_end(world, run), ref_partition(world, run->job));
        set_alarm(alarm, time_after(run->start, world->model->jobs[run->job].estimate),
                  ref_partition(world, run->job));
    }
}

static void set_cluster_alarms(Alarm *alarm) {
    const World *world = alarm->world;
    for (uint32_t i = 0; i < world->cluster->event_count; i++) {
        set_alarm(alarm, world->cluster->events[i].from, NO_ID);
        set_alarm(alarm, world->cluster->events[i].to, NO_ID);
    }
    EACH_HOST (host, world) {
        set_alarm(alarm, world->cluster->hosts[host].joins, NO_ID);
        for (uint32_t queue = 0; queue < world->scenario->queue_count; queue++)
            set_alarm(alarm, world->accepted[host] + world->scenario->queues[queue].accept_interval,
                      world->model->host_partition[host]);
        for (uint32_t i = 0; i < world->scenario->reservation_count; i++) {
            const Reservation *reservation = &world->scenario->reservations[i];
            if (bitset_has(reservation->hosts, host)) {
                set_alarm(alarm, reservation->from, world->model->host_partition[host]);
                set_alarm(alarm, reservation->to, world->model->host_partition[host]);
            }
        }
    }
    VEC_EACH (slot_reservation, &world->slot_reservations) {
        set_alarm(alarm, slot_reservation->to, slot_reservation->partition);
    }
}

static void set_scheduler_alarms(Alarm *alarm) {
    const World *world = alarm->world;
    for (uint32_t partition = 0; partition < world->model->partition_count; partition++) {
        const LoopTimes *times = &world->loops[partition];
        set_alarm(alarm, MIN(times->main, MIN(times->whole, times->backfill)), NO_ID);
        if (world->changed[partition])
            set_alarm(alarm, next_session(world), NO_ID);
    }
}

/* These can go on for ever. */
static void set_recurring_alarms(Alarm *alarm) {
    const World *world = alarm->world;
    EACH_HOST (host, world) {
        set_alarm(alarm, world->instances[host].due, NO_ID);
        const Window *window = world->cluster->hosts[host].window;
        if (window)
            set_alarm(alarm, window_next_edge(window, world->now), world->model->host_partition[host]);
    }
    for (uint32_t queue = 0; queue < world->scenario->queue_count; queue++) {
        const Window *window = world->scenario->queues[queue].window;
        if (window)
            set_alarm(alarm, window_next_edge(window, world->now), world->model->queue_partition[queue]);
        if ((window = world->scenario->queues[queue].run_window))
            set_alarm(alarm, window_next_edge(window, world->now), world->model->queue_partition[queue]);
    }
}

static void count_idle_gpus(World *world, Time span, Integral idle[CAUSES]) {
    const Snapshot snapshot = ref_snapshot_now(world);
    for (uint32_t partition = NO_ID; partition != world->model->partition_count; partition++) {
        const Cause cause =
            ref_idle_cause(world, partition == NO_ID ? NO_ID : world->first_gpu_job[partition]);
        EACH_HOST (host, world) {
            if (world->up[host] && world->model->host_partition[host] == partition)
                idle[cause == CAUSE_NO_DEMAND && ref_is_fenced(world, host) ? CAUSE_FENCED : cause] +=
                    (Integral)span * ref_idle_gpus(world, &snapshot, host);
        }
    }
}

/* While any job runs, a new period is a change for the jobs that it may reorder. */
static void begin_period(World *world) {
    const Node *weights = node_get(ref_scheduler_key(world, "multifactor"), "weights");
    ref_begin_period(world);
    bool runs = false;
    VEC_EACH (run, &world->runs)
        runs |= ref_is_running(run);
    if (!runs || !ref_uses(world, "order", "multifactor") ||
        !(value_number(weights, "age", 0) || value_number(weights, "fairshare", 0)))
        return;
    EACH_JOB (job, world)
        if (world->results[job].state == JOB_PENDING && ref_is_eligible(world, job) &&
            world->progress[job].queued < world->now)
            world->changed[ref_partition(world, job)] = true;
}

/* How long a run goes on with nothing but recurring events. Slurm's periods are many, and soon change
 * nothing. */
static Time patience(const World *world) {
    return world->accounts ? 20 * MINUTE : 2 * WEEK;
}

static void simulate(World *world, Schedule *schedule) {
    Integral idle[CAUSES] = {0};
    for (Time quiet_since = 0;;) {
        live_instant(world);
        VEC_EACH (run, &world->runs) {
            if (run->over && run->end == world->now) {
                schedule->last_end = world->now;
                memcpy(schedule->idle_gpus, idle, sizeof idle);
            }
        }
        g_autofree bool *changes = g_new0(bool, world->model->partition_count);
        Alarm alarm = {world, NEVER, changes};
        set_job_alarms(&alarm);
        set_scheduler_alarms(&alarm);
        set_cluster_alarms(&alarm);
        quiet_since = alarm.at == NEVER ? quiet_since : alarm.at;
        set_recurring_alarms(&alarm);
        if (world->accounts)
            set_alarm(&alarm, ref_next_period(world), NO_ID);
        if (alarm.at > quiet_since + patience(world))
            return;
        const bool new_period = world->accounts && alarm.at == ref_next_period(world);
        count_idle_gpus(world, alarm.at - world->now, idle);
        ref_advance(world, alarm.at);
        for (uint32_t partition = 0; partition < world->model->partition_count; partition++)
            world->changed[partition] |= changes[partition];
        if (new_period)
            begin_period(world);
    }
}

static bool is_small(const Cluster *cluster) {
    for (uint32_t type = 0; type < cluster->type_count; type++)
        if (cluster->types[type].gpu_count > REF_GPUS)
            return false;
    return cluster->host_count <= REF_HOSTS && cluster->resource_count <= REF_RESOURCES;
}

Schedule reference_schedule(const Model *model) {
    g_assert(is_small(&model->scenario->cluster));
    g_autofree Progress *progress = g_new(Progress, model->job_count);
    g_autofree bool *changed = g_new0(bool, model->partition_count);
    g_autofree Time *reserve_ended = g_new(Time, model->scenario->queue_count);
    g_autofree JobId *first_gpu_job = g_new(JobId, model->partition_count);
    Schedule schedule = {.results = g_new(JobResult, model->job_count)};
    World world = {
        .model = model,
        .scenario = model->scenario,
        .cluster = &model->scenario->cluster,
        .results = schedule.results,
        .progress = progress,
        .changed = changed,
        .first_gpu_job = first_gpu_job,
        .reserve_ended = reserve_ended,
        .quotas = quota_keys_new(model),
        .accounts = accounts_new(model),
        .loops = g_new(LoopTimes, model->partition_count),
        .session = -NEVER,
    };
    for (uint32_t queue = 0; queue < model->scenario->queue_count; queue++)
        reserve_ended[queue] = NEVER;
    for (uint32_t partition = 0; partition < model->partition_count; partition++) {
        first_gpu_job[partition] = NO_ID;
        world.loops[partition] = (LoopTimes){-NEVER, -NEVER, NEVER, NEVER, NEVER, false};
    }
    EACH_JOB (job, &world) {
        world.results[job] = (JobResult){.state = JOB_UNBORN, .start = NEVER, .end = NEVER};
        progress[job] =
            (Progress){.unsaved = (double)model->jobs[job].duration, .requeued = model->jobs[job].submit};
    }
    EACH_HOST (host, &world)
        world.accepted[host] = -NEVER;
    if (world.accounts) {
        world.share_factors = g_new0(double, world.accounts->holders.count);
        ref_begin_period(&world);
    }
    simulate(&world, &schedule);
    EACH_JOB (job, &world) {
        if (world.results[job].state == JOB_PENDING)
            world.results[job].state = JOB_UNSCHEDULED;
    }
    accounts_free(world.accounts);
    quota_keys_free(world.quotas);
    g_free(world.share_factors);
    g_free(world.loops);
    g_free(world.runs.items);
    g_free(world.stretches.items);
    g_free(world.slot_reservations.items);
    schedule.rentals = world.rentals;
    return schedule;
}

void schedule_clear(Schedule *schedule) {
    g_free(schedule->results);
    g_free(schedule->rentals.items);
}
