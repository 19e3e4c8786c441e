#include "sim/planning/assessment.h"

#include <math.h>

static void count_losses(const Trial *trial, Assessment *run) {
    const Model *model = trial->model;
    const Outcome *outcomes = engine_outcomes(trial->engine);
    run->jobs = model->job_count;
    run->killed_by_load = summary_figure(trial->summary, "jobs.killed_by_load");
    if (summary_figure(trial->summary, METRIC_UNFINISHED) == 0)
        return;
    /* A copy that `scale` makes has no start of its own, so this goes by the trace. */
    bool recorded = false;
    for (JobId job = 0; job < model->job_count && !recorded; job++)
        recorded = model_source(model, job)->start != NEVER;
    VEC(uint32_t) refusals = {0}; /* by reason */
    NameId commonest = NO_NAME;
    for (JobId job = 0; job < model->job_count; job++) {
        const NameId reason = outcomes[job].reason;
        if (outcomes[job].state == JOB_REJECTED || outcomes[job].state == JOB_UNSCHEDULED) {
            run->refused++;
            while (refusals.count <= reason)
                *vec_add(&refusals) = 0;
            commonest = ++refusals.items[reason] > refusals.items[commonest] ? reason : commonest;
        } else if (outcomes[job].state == JOB_KILLED && !model_timed_out(model, job)) {
            const Time allowed = engine_time_allowed(trial->engine, job);
            const bool overran = model->jobs[job].duration > allowed;
            run->killed += !(recorded && overran);
            run->killed_by_speed += !overran && engine_time_alone(trial->engine, job) > allowed;
        }
    }
    g_free(refusals.items);
    run->refusal = run->refused > 0 ? g_strdup(engine_reason(trial->engine, commonest)) : NULL;
}

static void count_costs(const Trial *trial, Assessment *run) {
    const Cluster *cluster = &trial->scenario->cluster;
    const double seconds =
        summary_figure(trial->summary, "window.to_s") - summary_figure(trial->summary, "window.from_s");
    const double hours = seconds / time_seconds(HOUR), energy = summary_figure(trial->summary, "energy.cost");
    run->hourly = energy > 0 ? energy / hours : 0;
    for (const Pool *pool = cluster->pools; pool < cluster->pools + cluster->pool_count; pool++) {
        const json_t *figures = json_object_get(json_object_get(trial->summary, "pools"), pool->name);
        const double standing = summary_figure(figures, "hosts") * pool->price;
        const double hourly = hours > 0 ? summary_figure(figures, "cost") / hours : standing;
        if (isnan(hourly))
            continue;
        run->hourly += hourly;
        if (pool->elastic.max > 0)
            run->rent += fmax(0, hourly - (isnan(standing) ? 0 : standing));
    }
}

static WorstGroup worst_group(const json_t *summary, const char *grouping, const Goal *goal) {
    json_t *groups = json_object_get(summary, grouping), *group = NULL;
    WorstGroup worst = {.value = NAN};
    const char *name = NULL, *whose = NULL;
    json_object_foreach(groups, name, group) {
        const double value = summary_figure(group, goal->metric);
        worst.missing += !isnan(value) && !goal_met(goal, value);
        if (!isnan(value) && !(value <= worst.value)) {
            worst.value = value;
            worst.jobs = summary_figure(group, "jobs");
            whose = name;
        }
    }
    if (whose && json_object_size(groups) > 1)
        worst.path = g_strjoin(".", grouping, whose, goal->metric, NULL);
    return worst;
}

static GoalFigure goal_figure(const json_t *summary, const Goal *goal) {
    static const char *const groupings[GROUPINGS] = {
        [BY_QUEUE] = "by_queue", [BY_USER] = "by_user", [BY_GPUS] = "by_gpus"};
    GoalFigure figure = {0};
    figure.value = metric_extreme(summary, goal->metric, goal_is_upper_bound(goal), &figure.whose);
    g_auto(MetricGroup) group = metric_group(goal->metric);
    if (group.grouping && !g_str_equal(group.name, "*"))
        return figure;
    Goal of_each = *goal;
    of_each.metric = group.grouping ? group.rest : goal->metric;
    for (Grouping by = 0;
         by < GROUPINGS && goal_is_upper_bound(goal) && g_str_has_prefix(of_each.metric, "wait_s."); by++)
        figure.groups[by] = worst_group(summary, groupings[by], &of_each);
    return figure;
}

Assessment *assessment_new(const Trial *trial, const Goal *goals, uint32_t goal_count) {
    Assessment *run = g_malloc0(sizeof *run + goal_count * sizeof *run->goals);
    run->goal_count = goal_count;
    for (uint32_t i = 0; i < goal_count; i++)
        run->goals[i] = goal_figure(trial->summary, &goals[i]);
    count_losses(trial, run);
    count_costs(trial, run);
    run->load = load_of(trial);
    run->warnings = json_incref(json_object_get(trial->summary, "warnings"));
    run->idle = json_incref(json_object_get(trial->summary, "idle_gpu_s"));
    run->history =
        trial->scenario->scale == 1 ? json_incref(json_object_get(trial->summary, "history")) : NULL;
    return run;
}

void assessment_free(void *assessment) {
    Assessment *run = assessment;
    for (GoalFigure *figure = run->goals; figure < run->goals + run->goal_count; figure++) {
        g_free(figure->whose);
        for (Grouping by = 0; by < GROUPINGS; by++)
            g_free(figure->groups[by].path);
    }
    g_free(run->refusal);
    json_decref(run->warnings);
    json_decref(run->idle);
    json_decref(run->history);
    g_free(run);
}
