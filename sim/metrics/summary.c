#include "sim/metrics/summary.h"

#include "core/base/parse.h"
#include "sim/metrics/caveats.h"
#include "sim/metrics/census.h"
#include "sim/metrics/fleet.h"
#include "sim/metrics/history.h"

#include <stdlib.h>

enum {
    SUMMARY_SCHEMA = 1
};

static json_t *jobs_json(const Census *census, const Metrics *metrics) {
    const Model *model = metrics->model;
    const json_int_t skipped = workload_skipped(model->workload), *in = census->in_state;
    const struct {
        const char *name;
        json_int_t count;
    } counts[] = {
        {"read", skipped + model->job_count},
        {"skipped", skipped},
        {"done", in[JOB_DONE]},
        {"unfinished", in[JOB_KILLED] + in[JOB_REJECTED] + in[JOB_UNSCHEDULED]},
        {"killed", in[JOB_KILLED]},
        {"killed_by_load", census->killed_by_load},
        {"rejected", in[JOB_REJECTED]},
        {"unscheduled", in[JOB_UNSCHEDULED]},
        {"measured", census->measured},
        {"ran", (json_int_t)census->waits.sample.count},
        {"waited", (json_int_t)census->waits.sample.above_count},
        {"restarts", census->restarts},
        {"suspensions", metrics->suspensions},
        {"censored", census->censored},
    };
    json_t *jobs = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        json_put(jobs, counts[i].name, json_integer(counts[i].count));
    return jobs;
}

static int compare_reasons(const void *a, const void *b) {
    const ReasonCount *x = a, *y = b;
    return x->count != y->count ? (x->count > y->count ? -1 : 1) : strcmp(x->reason, y->reason);
}

/* Those of some outcomes and of `more`, the commonest first. */
static json_t *reasons_json(const Engine *engine, const IdList *counts, const ReasonCount *more,
                            size_t count) {
    g_autofree ReasonCount *list = g_new(ReasonCount, count + counts->count + 1);
    for (size_t i = 0; i < count; i++)
        list[i] = more[i];
    for (NameId reason = 0; reason < counts->count; reason++)
        if (counts->items[reason] > 0)
            list[count++] = (ReasonCount){engine_reason(engine, reason), counts->items[reason]};
    qsort(list, count, sizeof *list, compare_reasons);
    json_t *reasons = json_object();
    for (size_t i = 0; i < count; i++) {
        const json_int_t so_far = json_integer_value(json_object_get(reasons, list[i].reason));
        json_put(reasons, list[i].reason, json_integer(so_far + list[i].count));
    }
    return reasons;
}

static json_t *ratio_json(Integral part, Integral whole) {
    return json_figure(part_of((double)part, (double)whole));
}

/* GPUs or slots, each as an amount times a time. */
typedef struct {
    Amount count, unit;
    Integral capacity, at_max, allocated, offered, lost, cut;
} ResourceTotals;

static json_t *resource_json(ResourceTotals totals) {
    const double second = (double)(totals.unit * SECOND);
    json_t *figures = json_pack("{s:I}", "count", (json_int_t)(totals.count / totals.unit));
    json_put(figures, "capacity_s", json_real((double)totals.capacity / second));
    json_put(figures, "allocated_s", json_real((double)totals.allocated / second));
    json_put(figures, "utilization", ratio_json(totals.allocated, totals.capacity));
    json_put(figures, "offered_s", json_real((double)totals.offered / second));
    json_put(figures, "offered", ratio_json(totals.offered, totals.capacity));
    json_put(figures, "offered_at_max", ratio_json(totals.offered, totals.at_max));
    json_put(figures, "lost_s", json_real((double)totals.lost / second));
    json_put(figures, "cut_s", json_real((double)totals.cut / second));
    return figures;
}

static void put_resources(json_t *summary, const Metrics *metrics, const FleetFigures *fleet, Use offered) {
    const Totals *totals = metrics_totals(metrics);
    json_t *gpu = json_put(summary, "gpu",
                           resource_json((ResourceTotals){fleet->gpus, GPU_WHOLE, totals->gpus,
                                                          fleet->at_max.gpus, totals->gpus_held, offered.gpus,
                                                          metrics->lost.gpus, metrics->cut.gpus}));
    json_put(gpu, "busy", ratio_json(totals->gpus_busy, totals->gpus));
    json_put(
        summary, "slots",
        resource_json((ResourceTotals){fleet->cpu, MILLI, totals->cpu, fleet->at_max.cpu, totals->cpu_held,
                                       offered.cpu, metrics->lost.cpu, metrics->cut.cpu}));
    json_put(summary, "fragmentation",
             json_pack("{s:o, s:o}", "ratio", ratio_json(totals->gpus_fragmented, totals->gpus),
                       "domain_ratio",
                       ratio_json(totals->idle_for_domains,
                                  metrics->model->scenario->cluster.domain_count ? totals->gpus : 0)));
    json_t *idle = json_put(summary, "idle_gpu_s", json_object());
    for (Cause cause = 0; cause < CAUSES; cause++)
        json_put(idle, cause_name(cause), json_real(gpu_seconds(totals->idle_gpus[cause])));
    json_put(summary, "mps",
             json_pack("{s:I, s:I}", "daemons_started", (json_int_t)metrics->daemons.started, "jobs_joined",
                       (json_int_t)metrics->daemons.jobs_joined));
}

/* Returns what the energy costs. */
static double put_energy(json_t *summary, const Metrics *metrics) {
    const Totals *totals = metrics_totals(metrics);
    const double price = metrics->model->scenario->cluster.energy_price;
    const double milliwatts_in_kw = metrics->power.unknown == NO_ID ? 1e6 : NAN;
    const double kwh = totals->energy / HOUR / milliwatts_in_kw, cost = price > 0 ? kwh * price : 0;
    json_put(summary, "energy",
             json_pack("{s:o, s:o, s:o, s:b}", "kwh", json_figure(kwh), "peak_kw",
                       json_figure(totals->peak_power / milliwatts_in_kw), "cost", json_figure(cost),
                       "estimated", metrics->power.estimated));
    return cost;
}

static json_t *cost_json(const Metrics *metrics, double total) {
    const Period window = metrics_period(metrics);
    const double years = (double)(window.to - window.from) / YEAR;
    const double gpu_hours =
        gpu_seconds(metrics_totals(metrics)->gpus_held + metrics->rented_later) / time_seconds(HOUR);
    return json_pack("{s:o, s:o, s:o}", "total", json_figure(total), "per_year",
                     json_figure(part_of(total, years)), "per_gpu_hour",
                     json_figure(part_of(total, gpu_hours)));
}

static const char *window_opening(const Model *model, Time from) {
    if (model->scenario->measure.from != NEVER)
        return "instant";
    return model->job_count > 0 && from > model->jobs[0].submit ? "first_end" : "first_submit";
}

static json_t *window_json(const Metrics *metrics) {
    const Workload *workload = metrics->model->workload;
    const Period window = metrics_period(metrics);
    json_t *figures =
        json_pack("{s:f, s:f}", "from_s", time_seconds(window.from), "to_s", time_seconds(window.to));
    json_put(figures, "since", json_string(window_opening(metrics->model, window.from)));
    const bool given = metrics->model->scenario->measure.until == UNTIL_INSTANT;
    json_put(figures, "until",
             json_string(given                         ? "instant"
                         : metrics->window.to == NEVER ? "last_end"
                                                       : "last_submit"));
    if (workload->dated) {
        json_put(figures, "from", json_text(format_date(workload->origin + window.from).text));
        json_put(figures, "to", json_text(format_date(workload->origin + window.to).text));
    }
    return figures;
}

static void put_times(json_t *summary, Census *census) {
    json_t *completions = sample_json(census->completions, SECOND);
    /* The completion times are done with, and the waits must stay beside their waiters. */
    Sample waits = census->waits.sample;
    waits.above = memcpy(census->completions.above, waits.above, waits.above_count * sizeof *waits.above);
    census->waits.figures = json_put(summary, "wait_s", sample_json(waits, SECOND));
    json_put(summary, "held_s", sample_json(census->holds, SECOND));
    json_put(summary, "suspended_s", sample_json(census->suspensions, SECOND));
    json_put(summary, "jct_s", completions);
    json_put(summary, "slowdown", sample_json(census->slowdowns, 1));
}

/* After put_times. */
static void put_groups(json_t *summary, const Census *census) {
    static const char *const keys[GROUPINGS] = {"by_queue", "by_user", "by_gpus"};
    for (Grouping by = 0; by < GROUPINGS; by++)
        json_put(summary, keys[by],
                 groups_json(&census->groups, by, &census->waits, census->completions.above));
}

json_t *summary_make(Metrics *metrics, const Engine *engine) {
    const Model *model = metrics->model;
    Census *census = census_finish(metrics->census, engine);
    History *history = census->history;
    if (history)
        history_begin(history, metrics);
    const FleetFigures fleet = fleet_measure(metrics);
    const double makespan =
        metrics->last_end == NEVER ? NAN : time_seconds(metrics->last_end - model->jobs[0].submit);
    json_t *summary =
        json_pack("{s:i, s:s}", "schema", SUMMARY_SCHEMA, "terms", terms_name(model->scenario->terms));
    json_put(summary, "window", window_json(metrics));
    json_put(summary, "jobs", jobs_json(census, metrics));
    json_put(summary, "reasons",
             reasons_json(engine, &census->left_out, model->workload->skipped.items,
                          model->workload->skipped.count));
    json_put(summary, "kill_reasons", reasons_json(engine, &census->killed, NULL, 0));
    json_put(summary, "makespan_s", json_figure(makespan));
    put_times(summary, census);
    put_resources(summary, metrics, &fleet, census->offered);
    const double energy_cost = put_energy(summary, metrics);
    json_put(summary, "cost", cost_json(metrics, fleet.cost + energy_cost));
    json_put(summary, "pools", fleet.pools);
    put_groups(summary, census);
    VEC_EACH (used, &metrics->parts)
        json_put(summary, used->part->key, used->part->figures(used->state, engine, metrics_period(metrics)));
    g_auto(Warnings) warnings = {0};
    engine_gather_warnings(engine, &warnings);
    caveats_add(&warnings, metrics, summary,
                (PartitionLoads){census->offered_by_partition, fleet.at_max_by_partition});
    g_free(fleet.at_max_by_partition);
    if (history)
        json_put(summary, "history", history_finish(history, summary, &warnings));
    json_put(summary, "warnings", json_warnings(&warnings));
    return summary;
}

json_t *summary_get(const json_t *summary, const char *path) {
    json_t *value = json_object_get(summary, path);
    /* A name may hold dots, so each dot is tried as the end of the first step. */
    for (const char *dot = strchr(path, '.'); dot && !value; dot = strchr(dot + 1, '.')) {
        const json_t *inner = json_object_getn(summary, path, (size_t)(dot - path));
        value = inner ? summary_get(inner, dot + 1) : NULL;
    }
    return value;
}

Terms summary_terms(const json_t *summary) {
    return terms_named(json_string_value(json_object_get(summary, "terms")));
}

double summary_figure(const json_t *summary, const char *path) {
    return json_figure_value(summary_get(summary, path));
}
