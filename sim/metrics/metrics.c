#include "sim/metrics/metrics.h"

#include "core/alloc/host_state.h"

void metrics_window(const Model *model, Time *from, Time *to) {
    const Measure *measure = &model->scenario->measure;
    const Time first = model->job_count ? model->jobs[0].submit : 0;
    const Time last = model->job_count ? model->jobs[model->job_count - 1].submit : 0;
    const Time ends[] = {
        [UNTIL_AUTO] = last - first >= DAY ? last : NEVER,
        [UNTIL_LAST_SUBMIT] = last,
        [UNTIL_LAST_END] = NEVER,
        [UNTIL_INSTANT] = measure->to,
    };
    const Time end = ends[measure->until], opening = measure_opening(measure, model->workload);
    if (opening == NEVER)
        *from = MIN(first, end);
    else
        *from = measure->from == NEVER ? MAX(first, opening) : opening;
    *to = MAX(*from, end);
}

Metrics *metrics_new(const Model *model) {
    const Cluster *cluster = &model->scenario->cluster;
    Metrics *metrics = g_new(Metrics, 1);
    *metrics = (Metrics){
        .model = model,
        .last_end = NEVER,
        .corrections = big_array_new(model->job_count, sizeof(Integral)),
        .pool_held = g_new0(Use, cluster->pool_count),
        .power = power_meter_make(cluster),
    };
    for (uint32_t pool = 0; pool < cluster->pool_count && !metrics->leases; pool++)
        if (cluster->pools[pool].elastic.max > 0)
            metrics->leases = g_new0(Lease, cluster->host_count);
    for (uint32_t id = 0; id < model->shape_count; id++)
        SHAPE_EACH_CHUNK (chunk, model->shapes[id])
            metrics->has_sharing |= chunk->gpu.mps != MPS_NONE || use_is_time_sliced(chunk->gpu.use);
    metrics_window(model, &metrics->window.from, &metrics->window.to);
    metrics->meters = gpu_meters_make(cluster, metrics->window);
    metrics->census = census_taker_new(model, metrics->window, metrics->corrections);
    daemons_init(&metrics->daemons, model);
    for (const SummaryPart *const *part = summary_parts; *part; part++) {
        void *state = (*part)->create(model, metrics->window);
        if (state)
            *vec_add(&metrics->parts) = (UsedPart){*part, state};
    }
    return metrics;
}

void metrics_free(Metrics *metrics) {
    if (!metrics)
        return;
    VEC_EACH (used, &metrics->parts)
        used->part->destroy(used->state);
    census_taker_free(metrics->census);
    g_free(metrics->corrections);
    g_free(metrics->parts.items);
    daemons_clear(&metrics->daemons);
    gpu_meters_clear(&metrics->meters);
    power_meter_clear(&metrics->power);
    g_free(metrics->leases);
    g_free(metrics->host_changes.items);
    g_free(metrics->pool_held);
    g_free(metrics);
}

static Use *pool_held(const Metrics *metrics, const Allocation *alloc) {
    const Cluster *cluster = &metrics->model->scenario->cluster;
    return &metrics->pool_held[cluster->pool_count == 1 ? 0 : cluster->hosts[alloc->host].pool];
}

static void power_read(Metrics *metrics, const Engine *engine, const Run *run) {
    if (metrics->power.reads_hosts)
        VEC_EACH (alloc, run->placement)
            power_meter_read(&metrics->power, engine, alloc->host);
}

static bool is_measured(const Metrics *metrics, JobId job) {
    return period_has(metrics->window, metrics->model->jobs[job].submit);
}

static void leases_note(Metrics *metrics, const Run *run, Time now) {
    const bool measured = is_measured(metrics, run->job);
    const Time later = period_overlap((Period){metrics->window.to, NEVER}, run->start, now);
    VEC_EACH (alloc, run->placement) {
        if (!metrics->model->scenario->cluster.hosts[alloc->host].elastic)
            continue;
        Lease *lease = &metrics->leases[alloc->host];
        *(measured ? &lease->measured_until : &lease->others_until) = now;
        metrics->rented_later += measured ? (Integral)alloc->gpu_amount * later : 0;
    }
}

/* What a job that the record shows to have timed out still lacked is not known. */
static void cut_note(Metrics *metrics, const Engine *engine, const Run *run) {
    if (!is_measured(metrics, run->job) || model_timed_out(metrics->model, run->job))
        return;
    const Time left = engine_time_left(engine, run);
    metrics->cut.gpus += (Integral)run->gpus * left;
    metrics->cut.cpu += (Integral)run->cpu * left;
}

static void on_job_started(void *context, Engine *engine, const Run *run) {
    Metrics *metrics = context;
    power_read(metrics, engine, run);
    bool has_daemon = false;
    for (uint32_t i = 0; i < run->placement->count; i++) {
        const Allocation *alloc = &run->placement->items[i];
        has_daemon |= alloc->chunk->gpu.mps != MPS_NONE;
        if (!use_is_time_sliced(alloc->chunk->gpu.use))
            continue;
        const Integral reading = gpu_meters_read(&metrics->meters, alloc, run->start, +1);
        pool_held(metrics, alloc)->gpus -= reading;
        metrics->corrections[run->job] -= reading;
    }
    if (has_daemon)
        daemons_job_started(&metrics->daemons, run,
                            run->kind == RUN_STARTED && is_measured(metrics, run->job));
}

static void on_job_stopped(void *context, Engine *engine, const Run *run, StopReason reason, Time lost,
                           JobId by) {
    (void)by;
    Metrics *metrics = context;
    const Time now = engine_now(engine), held = period_overlap(metrics->window, run->start, now);
    Integral allocated = 0;
    for (uint32_t i = 0; i < run->placement->count; i++) {
        const Allocation *alloc = &run->placement->items[i];
        const Integral gpus = use_is_time_sliced(alloc->chunk->gpu.use)
                                  ? gpu_meters_read(&metrics->meters, alloc, now, -1)
                                  : (Integral)alloc->gpu_amount * held;
        pool_held(metrics, alloc)->gpus += gpus;
        pool_held(metrics, alloc)->cpu += (Integral)alloc->cpu * held;
        allocated += gpus;
    }
    const Integral unusual = run->gpus == 0
                                 ? 0
                                 : allocated - census_usual_charge(metrics->model, metrics->window, run->job,
                                                                   &engine_outcomes(engine)[run->job]);
    if (unusual != 0)
        metrics->corrections[run->job] += unusual;
    if (lost > 0) {
        const Time measured = period_overlap(metrics->window, now - lost, now);
        metrics->lost.gpus += (Integral)run->gpus * measured;
        metrics->lost.cpu += (Integral)run->cpu * measured;
    }
    if (metrics->has_sharing)
        daemons_job_stopped(&metrics->daemons, run);
    if (metrics->leases)
        leases_note(metrics, run, now);
    if (reason == STOP_KILLED)
        cut_note(metrics, engine, run);
    else if (reason == STOP_SUSPENDED)
        metrics->suspensions++;
    power_read(metrics, engine, run);
    metrics->last_end = now;
    if (run->job >= metrics->census_due)
        metrics->census_due = census_follow(metrics->census, engine, run->job);
}

/* The rent of the window's jobs is billed in full, with the idle time after them. If other jobs kept the
 * instance for longer, the rest is theirs. */
static Time lease_billed_until(const Metrics *metrics, const Lease *lease) {
    const Model *model = metrics->model;
    const Time reach = MAX(metrics->window.to, lease->measured_until);
    const bool for_later_jobs = lease->measured_until < 0 && lease->requested > metrics->window.to &&
                                model->jobs[model->job_count - 1].submit > metrics->window.to;
    return lease->others_until > reach || for_later_jobs ? reach : NEVER;
}

static void on_host_changed(void *context, Engine *engine, HostId host, HostStatus status) {
    Metrics *metrics = context;
    HostChange change = {engine_now(engine), host, status, NEVER};
    if (status == HOST_BOOTING)
        metrics->leases[host] = (Lease){change.at, -1, -1};
    else if (status == HOST_ABSENT && metrics->leases)
        change.billed_until = lease_billed_until(metrics, &metrics->leases[host]);
    *vec_add(&metrics->host_changes) = change;
    power_meter_read(&metrics->power, engine, host);
}

static void on_time_passed(void *context, Engine *engine, Time from, Time to, const Gauges *gauges) {
    (void)engine;
    Metrics *metrics = context;
    Totals *totals = &metrics->totals;
    if (gauges->running == 0 && from == metrics->last_end)
        metrics->at_last_end = *totals;
    const Time span = period_overlap(metrics->window, from, to);
    if (span == 0 || MIN(to, metrics->window.to) == NEVER)
        return;
    totals->cpu += (Integral)gauges->cluster->cpu * span;
    totals->cpu_held += (Integral)gauges->cluster->cpu_held * span;
    const double power = power_meter_milliwatts(&metrics->power, gauges->cluster);
    totals->energy += power * (double)span;
    totals->peak_power = MAX(totals->peak_power, power);
    if (gauges->cluster->gpus == 0)
        return;
    totals->gpus += (Integral)gauges->cluster->gpus * span;
    totals->gpus_held += (Integral)gauges->cluster->gpus_held * span;
    totals->gpus_busy += (Integral)gauges->cluster->gpus_busy * span;
    totals->gpus_fragmented += (Integral)gauges->cluster->gpus_fragmented * span;
    const Amount unwanted = gauges->idle_gpus[CAUSE_NO_DEMAND];
    totals->idle_gpus[CAUSE_NO_DEMAND] += (Integral)unwanted * span;
    /* Mostly that is all: no job waits, or no GPU is idle. */
    if (unwanted == gauges->cluster->gpus - gauges->cluster->gpus_held)
        return;
    totals->idle_for_domains += (Integral)gauges->idle_for_domains * span;
#pragma GCC unroll 8
    for (Cause cause = CAUSE_NO_DEMAND + 1; cause < CAUSES; cause++)
        totals->idle_gpus[cause] += (Integral)gauges->idle_gpus[cause] * span;
}

void metrics_add_observers(Metrics *metrics, Observers *observers) {
    *vec_add(observers) = (Observer){
        .context = metrics,
        .ignores_gpu_loads = true,
        .job_started = metrics->has_sharing || metrics->power.reads_hosts ? on_job_started : NULL,
        .job_stopped = on_job_stopped,
        .host_changed = on_host_changed,
        .time_passed = on_time_passed,
    };
    VEC_EACH (used, &metrics->parts)
        *vec_add(observers) = used->part->observer(used->state);
}

json_t *metrics_part_series(const Metrics *metrics) {
    json_t *series = json_object();
    VEC_EACH (used, &metrics->parts)
        if (used->part->series)
            json_put(series, used->part->key, used->part->series(used->state, metrics_period(metrics)));
    return series;
}

Period metrics_period(const Metrics *metrics) {
    Period window = metrics->window;
    if (window.to == NEVER)
        window.to = metrics->last_end == NEVER ? window.from : MAX(window.from, metrics->last_end);
    return window;
}

const Totals *metrics_totals(const Metrics *metrics) {
    return metrics->window.to == NEVER ? &metrics->at_last_end : &metrics->totals;
}
