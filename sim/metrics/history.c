#include "sim/metrics/history.h"

#include "core/base/background.h"
#include "core/base/parse.h"
#include "sim/metrics/history_runs.h"

/* Mean waits are far apart if they differ by both a factor and a span. */
#define FAR_WAIT_FACTOR 1.5
#define FAR_WAIT_SECONDS 60.0
#define FAR_UTILIZATION 0.05

enum {
    TREND_DAYS = 14,
};

/* The waits of the jobs that were submitted on one day of the window, and ran both times. */
typedef struct {
    double recorded, simulated;
} DayWaits;

typedef struct {
    RecordedRuns *runs;
    Sample waits, start_errors;
    Integral waited;
    DayWaits *days;
    uint32_t day_count;
    Use held;
    Time last_end;
} Record;

/* Gives the run's wait. */
static Time record_hold(Record *record, Period window, const RecordedRun *run) {
    const Time held = period_overlap(window, run->start, run->end);
    record->held.gpus += (Integral)run->gpus * held;
    record->held.cpu += (Integral)run->cpu * held;
    record->last_end = MAX(record->last_end, run->end);
    return run->start - run->eligible;
}

static void record_add(Record *record, Period window, JobId job, Time submit, const Outcome *outcome) {
    const RecordedRun run = recorded_run(record->runs, job);
    Time wait = record_hold(record, window, &run);
    uint32_t count;
    for (const LaterRun *later = recorded_later_runs(record->runs, job, &count); count > 0; count--, later++)
        wait +=
            record_hold(record, window,
                        &(RecordedRun){job, later->eligible, later->start, later->end, run.gpus, run.cpu});
    if (!period_has(window, submit))
        return;
    sample_add(&record->waits, (double)wait);
    record->waited += wait;
    if (outcome->start == NEVER)
        return;
    sample_add(&record->start_errors, fabs((double)(outcome->start - run.start)));
    record->day_count = (uint32_t)((submit - window.from) / DAY) + 1;
    DayWaits *day = &record->days[record->day_count - 1];
    day->recorded += (double)wait;
    day->simulated += (double)outcome->wait;
}

/* Both means of a stretch are over the same jobs, so their sums do as well. One in which nobody waited has no
 * relative error. */
static double trend_error(const Record *record) {
    double errors = 0, count = 0;
    for (uint32_t from = 0; from + TREND_DAYS <= record->day_count; from++) {
        DayWaits sum = {0};
        for (const DayWaits *day = record->days + from; day < record->days + from + TREND_DAYS; day++) {
            sum.recorded += day->recorded;
            sum.simulated += day->simulated;
        }
        errors += sum.recorded > 0 ? fabs(sum.simulated - sum.recorded) / sum.recorded : 0;
        count += sum.recorded > 0 || sum.simulated == 0;
    }
    return part_of(errors, count);
}

/* A window that closes at the last end closes, for the record, at its own. The capacity is the simulated
 * mean. */
static double record_utilization(const Record *record, const Metrics *metrics, bool of_gpus) {
    const Totals *totals = metrics_totals(metrics);
    const Period simulated = metrics_period(metrics);
    const Time end = metrics->window.to == NEVER ? record->last_end : simulated.to;
    const double size =
        part_of((double)(of_gpus ? totals->gpus : totals->cpu), (double)(simulated.to - simulated.from));
    return part_of((double)(of_gpus ? record->held.gpus : record->held.cpu),
                   size * (double)(end - simulated.from));
}

static void warn_if_far(const json_t *history, const json_t *summary, bool of_gpus, Warnings *warnings) {
    static const char advice[] = "unless this is a what-if, the scenario lacks some of the site's hosts or "
                                 "policy, which `gpuqsim validate` looks for";
    const double wait = summary_figure(summary, "wait_s.mean"), was = summary_figure(history, "wait_s.mean");
    if (fabs(wait - was) > FAR_WAIT_SECONDS && fmax(wait, was) > FAR_WAIT_FACTOR * fmin(wait, was))
        warnings_add(
            warnings, "the simulated mean wait, %s, is far from the recorded %s in the trace's history: %s",
            format_span(llround(wait * SECOND)).text, format_span(llround(was * SECOND)).text, advice);
    const double use = summary_figure(summary, of_gpus ? "gpu.utilization" : "slots.utilization");
    const double used = summary_figure(history, "utilization");
    if (fabs(use - used) > FAR_UTILIZATION)
        warnings_add(
            warnings,
            "the simulated utilization, %.1f%%, is far from the recorded %.1f%% in the trace's history: %s",
            100 * use, 100 * used, advice);
}

/* How long the first so many jobs waited with room, in a cluster of some size. */
typedef struct {
    const Model *model;
    Period window;
    Amount gpus, cpu;
    uint32_t job_count;
    Integral with_room;
} RoomQuestion;

struct History {
    const Model *model;
    Period window;
    Record record;
    uint32_t submitted;     /* how many jobs, as a run may be cut short */
    const Metrics *metrics; /* from history_begin on */
    RoomQuestion foreseen;
    Background foreseeing, measuring;
};

static void *room_answer(void *context) {
    RoomQuestion *question = context;
    const Model *model = question->model;
    const Period window = question->window;
    g_autoptr(RecordedRuns) runs = recorded_runs_new(model);
    for (int of_gpus = 0; of_gpus < 2; of_gpus++) {
        RoomMeter *meter = room_meter_new(model, of_gpus, of_gpus ? question->gpus : question->cpu);
        for (JobId job = 0; meter && job < question->job_count; job++) {
            if (model_source(model, job)->start == NEVER)
                continue;
            const Time submit = model->jobs[job].submit;
            const RecordedRun run = recorded_run(runs, job);
            room_meter_add(meter, submit, &run, period_has(window, submit));
            uint32_t count;
            for (const LaterRun *later = recorded_later_runs(runs, job, &count); count > 0; count--, later++)
                room_meter_add(
                    meter, submit,
                    &(RecordedRun){job, later->eligible, later->start, later->end, run.gpus, run.cpu},
                    period_has(window, submit));
        }
        question->with_room += room_meter_finish(meter);
    }
    return &question->with_room;
}

static Amount nearest(Integral amount, Amount unit) {
    return (Amount)((amount + unit / 2) / unit * unit);
}

/* The capacity is the simulated mean, to the nearest GPU or slot. */
static Integral waited_with_room(History *history) {
    const Metrics *metrics = history->metrics;
    const Period period = metrics_period(metrics);
    const Totals *totals = metrics_totals(metrics);
    const Time span = MAX(period.to - period.from, 1);
    RoomQuestion asked = {history->model,
                          history->window,
                          nearest(totals->gpus / span, GPU_WHOLE),
                          nearest(totals->cpu / span, MILLI),
                          history->submitted,
                          0};
    const RoomQuestion *foreseen = &history->foreseen;
    const bool same =
        foreseen->job_count == asked.job_count && foreseen->gpus == asked.gpus && foreseen->cpu == asked.cpu;
    return *(const Integral *)(same ? background_finish(&history->foreseeing) : room_answer(&asked));
}

static void *history_measure(void *context) {
    const Metrics *metrics = ((const History *)context)->metrics;
    const Record *record = &((const History *)context)->record;
    const bool of_gpus = metrics_totals(metrics)->gpus > 0 && record->held.gpus > 0;
    json_t *history =
        json_pack("{s:I, s:o, s:s, s:o, s:o}", "jobs", (json_int_t)record->waits.count, "wait_s",
                  sample_json(record->waits, SECOND), "utilization_of", of_gpus ? "gpu" : "slots",
                  "utilization", json_figure(record_utilization(record, metrics, of_gpus)), "start_error_s",
                  sample_json(record->start_errors, SECOND));
    const Integral with_room = waited_with_room(context);
    const Period period = metrics_period(metrics);
    json_put(history, "wait_with_room",
             json_figure(period.to > period.from ? part_of((double)with_room, (double)record->waited) : NAN));
    json_put(history, "trend_error", json_figure(trend_error(record)));
    return history;
}

/* The question that will be asked if no host comes or goes, and the run is not cut short. If some does, it is
 * of no jobs. */
static RoomQuestion room_foresee(const Model *model, Period window) {
    const Cluster *cluster = &model->scenario->cluster;
    RoomQuestion question = {.model = model, .window = window};
    bool fixed = cluster->event_count == 0 && cluster->failures_per_1000_host_days == 0;
    for (HostId host = 0; host < cluster->host_count; host++) {
        fixed &= !cluster->hosts[host].elastic;
        question.gpus += cluster_host_type(cluster, host)->gpu_count * GPU_WHOLE;
        question.cpu += cluster->hosts[host].capacity[RESOURCE_CPU];
    }
    question.job_count = fixed ? model->job_count : 0;
    return question;
}

History *history_new(const Model *model, Period window) {
    if (!workload_has_history(model->workload))
        return NULL;
    const Record record = {
        .runs = recorded_runs_new(model),
        .days = g_new0(DayWaits, (size_t)(model->jobs[model->job_count - 1].submit / DAY) + 1),
        .waits.above = big_array_new(model->job_count, sizeof(double)),
        .start_errors.above = big_array_new(model->job_count, sizeof(double)),
    };
    History *history = g_new(History, 1);
    *history = (History){model, window, record, .foreseen = room_foresee(model, window)};
    background_begin(&history->foreseeing, room_answer, &history->foreseen, history->foreseen.job_count);
    return history;
}

void history_free(History *history) {
    if (!history)
        return;
    background_abandon(&history->foreseeing);
    recorded_runs_free(history->record.runs);
    g_free(history->record.days);
    g_free(history->record.waits.above);
    g_free(history->record.start_errors.above);
    g_free(history);
}

void history_add(History *history, JobId job, const Outcome *outcome) {
    if (outcome->state == JOB_UNBORN)
        return;
    history->submitted = job + 1;
    if (model_source(history->model, job)->start != NEVER)
        record_add(&history->record, history->window, job, history->model->jobs[job].submit, outcome);
}

void history_begin(History *history, const Metrics *metrics) {
    history->metrics = metrics;
    background_begin(&history->measuring, history_measure, history, history->model->job_count);
}

json_t *history_finish(History *history, const json_t *summary, Warnings *warnings) {
    json_t *figures = background_finish(&history->measuring);
    if (!history->model->workload->scaled)
        warn_if_far(figures, summary,
                    g_str_equal(json_string_value(json_object_get(figures, "utilization_of")), "gpu"),
                    warnings);
    return figures;
}
