#include "sim/metrics/census.h"

#include "core/base/background.h"
#include "core/base/prefetch.h"
#include "sim/metrics/history.h"
#include "sim/metrics/offered.h"

/* Without this floor on the run time, the shortest jobs would decide the mean slowdown. */
#define SLOWDOWN_FLOOR (10 * SECOND)

enum {
    STRETCH_JOBS = 1 << 14 /* about so many are counted at a time */
};

struct CensusTaker {
    _Alignas(CACHE_LINE) const Model *model;
    Period window;
    const Integral *corrections;
    Background counting;
    /* These are the work's while it goes on. */
    const Engine *engine;
    JobId counted, until;
    Census *census;
};

static void count_reason(IdList *counts, NameId reason) {
    while (counts->count <= reason)
        *vec_add(counts) = 0;
    counts->items[reason]++;
}

static void census_measure(Census *census, const Engine *engine, const Outcome *outcome, JobId job,
                           Integral charge) {
    Groups *groups = &census->groups;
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

static void census_add(const CensusTaker *taker, JobId job, const Outcome *outcome) {
    const Model *model = taker->model;
    Census *census = taker->census;
    census->in_state[outcome->state]++;
    census->restarts += outcome->restarts;
    census->censored += (model_details(model, job)->flags & JOB_CENSORED) != 0;
    if (outcome->state == JOB_KILLED) {
        count_reason(&census->killed, outcome->reason);
        census->killed_by_load += engine_would_finish_alone(taker->engine, job);
    } else if (outcome->state == JOB_REJECTED || outcome->state == JOB_UNSCHEDULED) {
        count_reason(&census->left_out, outcome->reason);
    }
    const Integral charge = census_usual_charge(model, taker->window, job, outcome) + taker->corrections[job];
    if (outcome->state != JOB_UNBORN && period_has(taker->window, model->jobs[job].submit))
        census_measure(census, taker->engine, outcome, job, charge);
    else if (charge != 0)
        groups_charge(&census->groups, job, charge);
    if (census->history)
        history_add(census->history, job, outcome);
}

static void *stretch_count(void *context) {
    CensusTaker *taker = context;
    const Outcome *outcomes = engine_outcomes(taker->engine);
    for (JobId job = taker->counted; job < taker->until; job++)
        census_add(taker, job, &outcomes[job]);
    taker->counted = taker->until;
    return NULL;
}

/* In the background too, so that what it allocates shares no cache line with what the run writes. */
static void *census_open(void *context) {
    CensusTaker *taker = context;
    const Model *model = taker->model;
    taker->census = g_new(Census, 1);
    *taker->census = (Census){
        .history = history_new(model, taker->window),
        .waits.sample.above = big_array_new(model->job_count, sizeof(double)),
        .waits.waiters = big_array_new(model->job_count, sizeof(Membership)),
        .holds.above = big_array_new(model->job_count, sizeof(double)),
        .suspensions.above = big_array_new(model->job_count, sizeof(double)),
        .offered_by_partition = model->partition_count > 1 ? g_new0(Use, model->partition_count) : NULL,
        .completions.above = big_array_new(model->job_count, sizeof(double)),
        .slowdowns = {.least = 1, .above = big_array_new(model->job_count, sizeof(double))},
    };
    groups_init(&taker->census->groups, model);
    return NULL;
}

CensusTaker *census_taker_new(const Model *model, Period window, const Integral *corrections) {
    CensusTaker *taker = g_aligned_alloc(1, sizeof *taker, CACHE_LINE);
    *taker = (CensusTaker){model, window, corrections, .census = NULL};
    background_begin(&taker->counting, census_open, taker, model->job_count);
    return taker;
}

JobId census_follow(CensusTaker *taker, const Engine *engine, JobId stopped) {
    const uint32_t count = taker->model->job_count;
    if (background_is_done(&taker->counting)) {
        const Outcome *outcomes = engine_outcomes(engine);
        JobId until = taker->until;
        while (until < count && job_has_ended(outcomes[until].state))
            until++;
        taker->engine = engine;
        taker->until = until;
        background_begin(&taker->counting, stretch_count, taker, count);
    }
    return stopped + STRETCH_JOBS;
}

Census *census_finish(CensusTaker *taker, const Engine *engine) {
    background_finish(&taker->counting);
    taker->engine = engine;
    taker->until = taker->model->job_count;
    stretch_count(taker);
    Census *census = taker->census;
    census->holds.count = census->suspensions.count = census->completions.count; /* the others had none */
    return census;
}

static void census_free(Census *census) {
    history_free(census->history);
    groups_clear(&census->groups);
    g_free(census->left_out.items);
    g_free(census->waits.sample.above);
    g_free(census->waits.waiters);
    g_free(census->killed.items);
    g_free(census->offered_by_partition);
    g_free(census->suspensions.above);
    g_free(census->holds.above);
    g_free(census->completions.above);
    g_free(census->slowdowns.above);
    g_free(census);
}

void census_taker_free(CensusTaker *taker) {
    background_abandon(&taker->counting);
    if (taker->census)
        census_free(taker->census);
    g_aligned_free(taker);
}
