#include "sim/metrics/census.h"

#include "sim/metrics/offered.h"

/* Without this floor on the run time, the shortest jobs would decide the mean slowdown. */
#define SLOWDOWN_FLOOR (10 * SECOND)

static void count_reason(IdList *counts, NameId reason) {
    while (counts->count <= reason)
        *vec_add(counts) = 0;
    counts->items[reason]++;
}

static void census_measure(Census *census, Groups *groups, const Engine *engine, const Outcome *outcome,
                           JobId job, Integral charge) {
    const Model *model = groups->model;
    /* It stays there only if the job turns out to have waited. */
    Membership *member = &census->waits.waiters[census->waits.sample.above_count];
    groups_find(groups, job, member);
    const bool ran = outcome->start != NEVER && outcome->end != NEVER;
    census->measured++;
#pragma GCC unroll 4
    for (Grouping by = 0; by < GROUPINGS; by++) {
        Group *group = &groups->groups[by].items[member->index[by]];
        group->allocated += charge;
        group->jobs++;
        group->ran += ran;
        group->waited += ran && outcome->wait > 0;
    }
    if (outcome->state == JOB_REJECTED)
        return;
    const Time alone = engine_run_time_alone(engine, job);
    const Use offered = job_offered_over(model, job, alone);
    use_add(&census->offered, offered);
    if (census->offered_by_partition)
        use_add(&census->offered_by_partition[model->queue_partition[model_class(model, job)->queue]],
                offered);
    if (!ran)
        return;
    const Time completion = outcome->end - model->jobs[job].submit;
    /* Only a job with extras can have been held. */
    const Time held = model->jobs[job].extra ? engine_held(engine, job) : 0;
    sample_add(&census->waits.sample, (double)outcome->wait);
    sample_add(&census->completions, (double)completion);
    sample_add(&census->slowdowns, (double)(completion - held) / (double)MAX(alone, SLOWDOWN_FLOOR));
    if (held > 0)
        sample_add(&census->holds, (double)held);
    if (outcome->was_suspended)
        sample_add(&census->suspensions, (double)engine_suspended(engine, job));
}

Census census_take(Metrics *metrics, const Engine *engine) {
    const Outcome *outcomes = engine_outcomes(engine);
    const Model *model = metrics->model;
    Census census = {
        .waits.sample.above = big_array_new(model->job_count, sizeof(double)),
        .waits.waiters = big_array_new(model->job_count, sizeof(Membership)),
        .holds.above = big_array_new(model->job_count, sizeof(double)),
        .suspensions.above = big_array_new(model->job_count, sizeof(double)),
        .offered_by_partition = model->partition_count > 1 ? g_new0(Use, model->partition_count) : NULL,
        .completions.above = big_array_new(model->job_count, sizeof(double)),
        .slowdowns = {.least = 1, .above = big_array_new(model->job_count, sizeof(double))},
    };
    for (JobId job = 0; job < model->job_count; job++) {
        const Outcome *outcome = &outcomes[job];
        census.in_state[outcome->state]++;
        census.restarts += outcome->restarts;
        census.censored += (model_details(model, job)->flags & JOB_CENSORED) != 0;
        if (outcome->state == JOB_KILLED) {
            count_reason(&census.killed, outcome->reason);
            census.killed_by_load += engine_would_finish_alone(engine, job);
        } else if (outcome->state == JOB_REJECTED || outcome->state == JOB_UNSCHEDULED) {
            count_reason(&census.left_out, outcome->reason);
        }
        const Integral charge = metrics_usual_charge(metrics, job, outcome);
        if (outcome->state != JOB_UNBORN && period_has(metrics->window, model->jobs[job].submit))
            census_measure(&census, &metrics->groups, engine, outcome, job, charge);
        else if (charge != 0)
            groups_charge(&metrics->groups, job, charge);
    }
    census.holds.count = census.suspensions.count = census.completions.count; /* the others had none */
    return census;
}

void census_clear(Census *census) {
    g_free(census->left_out.items);
    g_free(census->waits.sample.above);
    g_free(census->waits.waiters);
    g_free(census->killed.items);
    g_free(census->offered_by_partition);
    g_free(census->suspensions.above);
    g_free(census->holds.above);
    g_free(census->completions.above);
    g_free(census->slowdowns.above);
}
