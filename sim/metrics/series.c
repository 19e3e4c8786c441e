#include "sim/metrics/series.h"

#include "core/alloc/host_state.h"
#include "sim/metrics/bins.h"
#include "sim/metrics/wait_counts.h"

#include <math.h>

enum {
    HEAT_ROWS = 48, /* up to twice as many, where rows stop at the ends of pools */
    HEAT_COLUMNS = 96,
};

/* Two tracks for each row of the heat map follow these: what is held, and what is up. */
enum {
    TRACK_IDLE, /* one for each cause */
    TRACK_CAPACITY = TRACK_IDLE + CAUSES,
    TRACK_ALLOCATED,
    TRACK_PENDING,
    TRACK_RUNNING,
    TRACK_ROWS,
};

typedef struct {
    Amount level;
    Time since;
} Track;

typedef struct {
    uint32_t track;
    Time from, to;
    Amount level;
} Stretch;

typedef struct {
    HostId first, last;
    uint32_t host_count;
} Row;

typedef struct {
    uint32_t row; /* NO_ID for a host with nothing to draw */
    int32_t gpu_count;
    Amount shared; /* of its GPUs, those that are time-sliced */
    Amount up;
} HostShare;

struct Series {
    const Model *model;
    bool of_gpus; /* else of slots, if no job can run on a GPU */
    Bins *bins;
    Track *tracks;
    VEC(Row) rows;
    HostShare *hosts;
    /* A window that closes at the last end may have closed whenever nothing runs. What happens then is put
     * off until a job starts, or the end is known. */
    bool open_ended;
    uint32_t running;
    VEC(Stretch) put_off;
};

static uint32_t held_track(uint32_t row) {
    return TRACK_ROWS + 2 * row;
}

static uint32_t up_track(uint32_t row) {
    return held_track(row) + 1;
}

static Amount host_size(const Series *series, HostId host) {
    return series->of_gpus ? series->hosts[host].gpu_count * GPU_WHOLE
                           : series->model->scenario->cluster.hosts[host].capacity[RESOURCE_CPU];
}

static void make_rows(Series *series, const Cluster *cluster) {
    uint32_t drawn = 0;
    for (HostId host = 0; host < cluster->host_count; host++)
        drawn += host_size(series, host) > 0;
    const uint32_t most = (drawn + HEAT_ROWS - 1) / HEAT_ROWS;
    Row *row = NULL;
    for (HostId host = 0; host < cluster->host_count; host++) {
        if (host_size(series, host) == 0)
            continue;
        if (!row || row->host_count == most ||
            (cluster->pool_count <= HEAT_ROWS &&
             cluster->hosts[row->first].pool != cluster->hosts[host].pool)) {
            row = vec_add(&series->rows);
            *row = (Row){.first = host};
        }
        row->last = host;
        row->host_count++;
        series->hosts[host].row = series->rows.count - 1;
    }
}

Series *series_new(const Model *model) {
    const Cluster *cluster = &model->scenario->cluster;
    Series *series = g_new(Series, 1);
    *series = (Series){.model = model, .hosts = g_new(HostShare, cluster->host_count)};
    for (HostId host = 0; host < cluster->host_count; host++)
        series->hosts[host] =
            (HostShare){.row = NO_ID, .gpu_count = cluster_host_type(cluster, host)->gpu_count};
    bool any_gpu = false;
    for (uint32_t type = 0; type < cluster->type_count; type++)
        any_gpu |= cluster->types[type].gpu_count > 0;
    for (uint32_t shape = 0; any_gpu && shape < model->shape_count; shape++)
        series->of_gpus |= model->shapes[shape]->least_gpus > 0;
    make_rows(series, cluster);
    Time from = 0, to = 0;
    metrics_window(model, &from, &to);
    series->open_ended = to == NEVER;
    series->bins = bins_new(from, to, held_track(series->rows.count));
    series->tracks = g_new0(Track, held_track(series->rows.count));
    return series;
}

void series_free(Series *series) {
    if (!series)
        return;
    bins_free(series->bins);
    g_free(series->tracks);
    g_free(series->rows.items);
    g_free(series->hosts);
    g_free(series->put_off.items);
    g_free(series);
}

static inline void track_set(Series *series, uint32_t id, Time now, Amount level) {
    Track *track = &series->tracks[id];
    if (level == track->level)
        return;
    if (series->open_ended && series->running == 0)
        *vec_add(&series->put_off) = (Stretch){id, track->since, now, track->level};
    else if (now > track->since)
        bins_add(series->bins, id, track->since, now, (double)track->level);
    *track = (Track){level, now};
}

static void add_put_off(Series *series) {
    VEC_EACH (stretch, &series->put_off)
        bins_add(series->bins, stretch->track, stretch->from, stretch->to, (double)stretch->level);
    series->put_off.count = 0;
}

/* A time-sliced GPU counts once, so the change in those is read from the host. */
static Amount shared_gpus_change(HostShare *share, const GpuLoad *gpus) {
    const Amount before = share->shared;
    share->shared = 0;
    for (int32_t gpu = 0; gpu < share->gpu_count; gpu++)
        share->shared += use_is_time_sliced(gpus[gpu].use) ? gpus[gpu].held : 0;
    return share->shared - before;
}

/* `sign` is 1 for a start and -1 for a stop. */
static void note_placement(Series *series, const Engine *engine, const Run *run, Amount sign) {
    const Time now = engine_now(engine);
    VEC_EACH (alloc, run->placement) {
        HostShare *share = &series->hosts[alloc->host];
        if (share->row == NO_ID)
            continue;
        const Amount change = use_is_time_sliced(alloc->chunk->gpu.use)
                                  ? shared_gpus_change(share, engine_host_load(engine, alloc->host).gpus)
                                  : sign * (series->of_gpus ? alloc->gpu_amount : alloc->cpu);
        const uint32_t track = held_track(share->row);
        track_set(series, track, now, series->tracks[track].level + change);
    }
}

static void on_job_started(void *context, Engine *engine, const Run *run) {
    Series *series = context;
    series->running++;
    add_put_off(series);
    note_placement(series, engine, run, 1);
}

static void on_job_stopped(void *context, Engine *engine, const Run *run, StopReason reason G_GNUC_UNUSED,
                           Time lost G_GNUC_UNUSED, JobId by G_GNUC_UNUSED) {
    Series *series = context;
    note_placement(series, engine, run, -1);
    series->running--;
}

static void on_host_changed(void *context, Engine *engine, HostId host, HostStatus status) {
    Series *series = context;
    HostShare *share = &series->hosts[host];
    if (share->row == NO_ID)
        return;
    const Amount up = status == HOST_UP ? host_size(series, host) : 0;
    const uint32_t track = up_track(share->row);
    track_set(series, track, engine_now(engine), series->tracks[track].level + up - share->up);
    share->up = up;
}

static void on_time_passed(void *context, Engine *engine G_GNUC_UNUSED, Time from, Time to G_GNUC_UNUSED,
                           const Gauges *gauges) {
    Series *series = context;
    const Tally *tally = gauges->cluster;
    for (Cause cause = 0; cause < CAUSES; cause++)
        track_set(series, TRACK_IDLE + cause, from, gauges->idle_gpus[cause]);
    track_set(series, TRACK_CAPACITY, from, series->of_gpus ? tally->gpus : tally->cpu);
    track_set(series, TRACK_ALLOCATED, from, series->of_gpus ? tally->gpus_held : tally->cpu_held);
    track_set(series, TRACK_PENDING, from, gauges->pending);
    track_set(series, TRACK_RUNNING, from, gauges->running);
}

Observer series_observer(Series *series) {
    return (Observer){.context = series,
                      .ignores_gpu_loads = true,
                      .job_started = on_job_started,
                      .job_stopped = on_job_stopped,
                      .host_changed = on_host_changed,
                      .time_passed = on_time_passed};
}

static json_t *heat_json(Series *series) {
    const Host *hosts = series->model->scenario->cluster.hosts;
    bins_coarsen(series->bins, HEAT_COLUMNS);
    json_t *heat = bins_json(series->bins), *rows = json_put(heat, "rows", json_array());
    for (uint32_t index = 0; index < series->rows.count; index++) {
        json_t *percents = json_array();
        for (uint32_t bin = 0; bin < bins_count(series->bins); bin++) {
            const double held = bins_mean(series->bins, held_track(index), bin);
            const double up = bins_mean(series->bins, up_track(index), bin);
            json_array_append_new(percents, up > 0 ? json_integer(llround(100 * held / up)) : json_null());
        }
        const Row *row = &series->rows.items[index];
        json_array_append_new(rows, json_pack("{so so si so}", "first", json_text(hosts[row->first].name),
                                              "last", json_text(hosts[row->last].name), "hosts",
                                              (int)row->host_count, "percent", percents));
    }
    return heat;
}

/* Over the jobs that the summary's waits cover. */
static void put_waits(json_t *object, const Model *model, const Engine *engine, Time from, Time to) {
    const Outcome *outcomes = engine_outcomes(engine);
    WaitCounts simulated = {0}, recorded = {0};
    bool any_recorded = false;
    for (JobId job = 0; job < model->job_count && model->jobs[job].submit <= to; job++) {
        if (model->jobs[job].submit < from)
            continue;
        if (outcomes[job].start != NEVER)
            wait_counts_add(&simulated, outcomes[job].wait);
        const Job *source = model_source(model, job);
        if (source->start != NEVER) {
            wait_counts_add(&recorded, source->start - workload_recorded_eligible(model->workload, source));
            any_recorded = true;
        }
    }
    json_put(object, "waits", wait_counts_json(&simulated));
    json_put(object, "recorded_waits", any_recorded ? wait_counts_json(&recorded) : json_null());
}

Time series_window_edge(const json_t *summary, const char *path) {
    const double seconds = summary_figure(summary, path);
    return fabs(seconds) < time_seconds(NEVER) ? llround(seconds * SECOND) : 0;
}

json_t *series_json(Series *series, const Engine *engine, const json_t *summary) {
    const Time to = series_window_edge(summary, "window.to_s");
    Bins *bins = series->bins;
    bins_close(bins, to);
    add_put_off(series);
    for (uint32_t id = 0; id < held_track(series->rows.count); id++)
        bins_add(bins, id, series->tracks[id].since, to, (double)series->tracks[id].level);

    const Workload *workload = series->model->workload;
    const Amount unit = series->of_gpus ? GPU_WHOLE : MILLI;
    json_t *object = bins_json(bins);
    json_put(object, "origin_s", json_seconds(workload->dated ? workload->origin : NEVER));
    json_put(object, "unit", json_string(series->of_gpus ? "GPUs" : "slots"));
    json_put(object, "capacity", bins_track_json(bins, TRACK_CAPACITY, unit));
    json_put(object, "allocated", bins_track_json(bins, TRACK_ALLOCATED, unit));
    json_t *idle = json_put(object, "idle", json_object());
    for (Cause cause = 0; series->of_gpus && cause < CAUSES; cause++)
        json_put(idle, cause_name(cause), bins_track_json(bins, TRACK_IDLE + cause, unit));
    json_put(object, "pending", bins_track_json(bins, TRACK_PENDING, 1));
    json_put(object, "running", bins_track_json(bins, TRACK_RUNNING, 1));
    json_put(object, "heat", heat_json(series));
    put_waits(object, series->model, engine, series_window_edge(summary, "window.from_s"), to);
    return object;
}
