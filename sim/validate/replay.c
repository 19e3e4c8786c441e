#include "sim/validate/replay.h"

#include "sim/metrics/bins.h"
#include "sim/metrics/history_runs.h"

enum {
    MOST_BINS = 90
};

typedef enum {
    TRACK_RECORDED_GPUS,
    TRACK_RECORDED_SLOTS,
    TRACK_GPUS,
    TRACK_SLOTS,
    TRACK_RECORDED_WAIT,
    TRACK_WAIT,
    TRACK_JOBS,
    TRACKS,
} Track;

static void time_passed(void *bins, Engine *engine, Time from, Time to, const Gauges *gauges) {
    (void)engine;
    if (to == NEVER)
        return;
    bins_add(bins, TRACK_GPUS, from, to, (double)gauges->cluster->gpus_held);
    bins_add(bins, TRACK_SLOTS, from, to, (double)gauges->cluster->cpu_held);
}

/* Gives the run's wait. */
static Time hold_add(Bins *bins, const RecordedRun *run) {
    bins_add(bins, TRACK_RECORDED_GPUS, run->start, run->end, (double)run->gpus);
    bins_add(bins, TRACK_RECORDED_SLOTS, run->start, run->end, (double)run->cpu);
    return run->start - run->eligible;
}

static void record_add(Bins *bins, const Trial *trial) {
    const Outcome *outcomes = engine_outcomes(trial->engine);
    g_autoptr(RecordedRuns) runs = recorded_runs_new(trial->model);
    for (JobId job = 0; job < trial->model->job_count; job++) {
        const RecordedRun run = recorded_run(runs, job);
        if (run.start == NEVER)
            continue;
        Time wait = hold_add(bins, &run);
        uint32_t count;
        for (const LaterRun *later = recorded_later_runs(runs, job, &count); count > 0; count--, later++)
            wait += hold_add(
                bins, &(RecordedRun){job, later->eligible, later->start, later->end, run.gpus, run.cpu});
        if (outcomes[job].start == NEVER)
            continue;
        const Time submit = trial->model->jobs[job].submit;
        bins_add(bins, TRACK_RECORDED_WAIT, submit, submit + 1, time_seconds(wait));
        bins_add(bins, TRACK_WAIT, submit, submit + 1, time_seconds(outcomes[job].wait));
        bins_add(bins, TRACK_JOBS, submit, submit + 1, 1);
    }
}

static json_t *waits_json(const Bins *bins, Track track) {
    json_t *list = json_array();
    for (uint32_t bin = 0; bin < bins_count(bins); bin++)
        json_array_append_new(
            list,
            json_figure(round(part_of(bins_mean(bins, track, bin), bins_mean(bins, TRACK_JOBS, bin)) * 10) /
                        10));
    return list;
}

json_t *replay_series(Trial *trial) {
    const Model *model = trial->model;
    Time from, to;
    metrics_window(model, &from, &to);
    Time last = from;
    for (JobId job = 0; job < model->job_count; job++)
        if (model_source(model, job)->start != NEVER)
            last = MAX(last,
                       to == NEVER ? workload_recorded_end(model->workload, model_source(model, job)) : to);
    g_autoptr(Bins) bins = bins_new(from, last + 1, TRACKS);
    trial_run(trial, &(Observer){.context = bins, .ignores_gpu_loads = true, .time_passed = time_passed}, 1);
    record_add(bins, trial);
    bins_close(bins, last + 1);
    bins_coarsen(bins, MOST_BINS);

    const bool of_gpus =
        g_strcmp0(json_string_value(summary_get(trial->summary, "history.utilization_of")), "gpu") == 0;
    const Amount unit = of_gpus ? GPU_WHOLE : MILLI;
    json_t *series = bins_json(bins);
    json_put(series, "origin_s", json_seconds(model->workload->dated ? model->workload->origin : NEVER));
    json_put(series, "unit", json_string(of_gpus ? "GPUs" : "Slots"));
    json_put(series, "recorded_wait_s", waits_json(bins, TRACK_RECORDED_WAIT));
    json_put(series, "simulated_wait_s", waits_json(bins, TRACK_WAIT));
    json_put(series, "recorded_use",
             bins_track_json(bins, of_gpus ? TRACK_RECORDED_GPUS : TRACK_RECORDED_SLOTS, unit));
    json_put(series, "simulated_use", bins_track_json(bins, of_gpus ? TRACK_GPUS : TRACK_SLOTS, unit));
    return series;
}
