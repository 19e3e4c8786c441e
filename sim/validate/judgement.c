#include "sim/validate/judgement.h"

#include "sim/config/values.h"
#include "sim/metrics/summary.h"
#include "sim/study/metric.h"

/* Besides the scheduler's own interval: a job's end takes a moment to be noticed, and logs are in whole
 * seconds. */
#define LEAST_SLACK (5 * SECOND)

typedef struct {
    Time time;
    JobId job;
} TimedJob;

/* A stable radix sort by the time from the earliest. */
static void timed_jobs_sort(TimedJob *jobs, TimedJob *spare, uint32_t count) {
    enum {
        BITS = 11,
        DIGITS = 1 << BITS
    };
    Time earliest = NEVER, latest = 0;
    for (uint32_t i = 0; i < count; i++) {
        earliest = MIN(earliest, jobs[i].time);
        latest = MAX(latest, jobs[i].time);
    }
    TimedJob *from = jobs, *to = spare;
    for (int shift = 0; count > 0 && shift < 63 && (latest - earliest) >> shift; shift += BITS) {
        uint32_t places[DIGITS + 1] = {0};
        for (uint32_t i = 0; i < count; i++)
            places[((from[i].time - earliest) >> shift) % DIGITS + 1]++;
        for (int digit = 0; digit < DIGITS; digit++)
            places[digit + 1] += places[digit];
        for (uint32_t i = 0; i < count; i++)
            to[places[((from[i].time - earliest) >> shift) % DIGITS]++] = from[i];
        TimedJob *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != jobs)
        memcpy(jobs, from, count * sizeof *jobs);
}

/* No job starts before it is submitted, so they can be sorted in batches that fit in the cache: all that come
 * by the next submission are in their places. With a million jobs, qsort would cost as much as a run. */
static JobId *jobs_by_time(const Judgement *judgement, bool by_end) {
    enum {
        LEAST_BATCH = 1 << 13
    };
    const uint32_t count = judgement->model->job_count;
    JobId *order = big_array_new(count, sizeof *order), *next = order;
    VEC(TimedJob) batch = {0}, spare = {0};
    for (JobId job = 0; job < count;) {
        for (const JobId end = MIN(count, job + batch.count + LEAST_BATCH); job < end; job++)
            *vec_add(&batch) =
                (TimedJob){by_end ? judgement->runs[job].end : judgement->runs[job].start, job};
        vec_reserve(&spare, batch.count);
        timed_jobs_sort(batch.items, spare.items, batch.count);
        uint32_t kept = 0;
        VEC_EACH (timed, &batch) {
            if (job == count || timed->time <= judgement->model->jobs[job].submit)
                *next++ = timed->job;
            else
                batch.items[kept++] = *timed;
        }
        batch.count = kept;
    }
    g_free(batch.items);
    g_free(spare.items);
    return order;
}

static const char *group_name(const Model *model, Grouping grouping, JobId job) {
    const Workload *workload = model->workload;
    const Job *source = model_source(model, job);
    if (grouping == BY_QUEUE || grouping == BY_PROJECT)
        return (grouping == BY_QUEUE ? model_job_queue : model_job_project)(model, job);
    return names_text(workload->names,
                      grouping == BY_USER ? source->user : workload->requests.items[source->request].qos);
}

/* Names are mostly the same few strings, so they are first looked for by their addresses. */
static void groups_read(Judgement *judgement) {
    enum {
        RECENT = 1021
    };
    struct {
        const char *name;
        NameId id;
    } recent[GROUPINGS][RECENT] = {0};
    const Model *model = judgement->model;
    for (Grouping grouping = 0; grouping < GROUPINGS; grouping++) {
        judgement->names[grouping] = names_new();
        judgement->groups[grouping] = big_array_new(model->job_count, sizeof(NameId));
    }
    for (JobId job = 0; job < model->job_count; job++)
#pragma GCC unroll 4
        for (Grouping grouping = 0; grouping < GROUPINGS; grouping++) {
            const char *name = group_name(model, grouping, job);
            const size_t at = (uintptr_t)name % RECENT;
            if (recent[grouping][at].name != name) {
                recent[grouping][at].name = name;
                recent[grouping][at].id = names_intern_text(judgement->names[grouping], name);
            }
            if (recent[grouping][at].id != NO_NAME)
                judgement->groups[grouping][job] = recent[grouping][at].id;
        }
    for (Grouping grouping = 0; grouping < GROUPINGS; grouping++)
        if (names_count(judgement->names[grouping]) == 1)
            g_clear_pointer(&judgement->groups[grouping], g_free);
}

/* Slurm's bf_interval, or LSF's JOB_SCHEDULING_INTERVAL. */
static Time scheduler_interval(const Node *scheduler) {
    return MAX(value_duration(scheduler, "interval", 0),
               value_duration(node_get(scheduler, "loops"), "bf_interval", 0));
}

Judgement *judgement_new(const Model *model, const Node *scenario) {
    Judgement *judgement = g_new(Judgement, 1);
    *judgement = (Judgement){.model = model,
                             .scenario = scenario,
                             .slack = LEAST_SLACK + scheduler_interval(node_get(scenario, "scheduler")),
                             .runs = big_array_new(model->job_count, sizeof(RecordedRun)),
                             .hosts = exec_hosts_new(model),
                             .jobs = big_array_new(model->job_count, sizeof(JobJudgement)),
                             .arena = arena_new()};
    metrics_window(model, &judgement->window.from, &judgement->window.to);
    if (model->scenario->measure.until != UNTIL_INSTANT)
        judgement->window.to = NEVER;
    const Cluster *cluster = &model->scenario->cluster;
    for (HostId host = 0; host < cluster->host_count; host++) {
        judgement->gpus += cluster_host_type(cluster, host)->gpu_count * GPU_WHOLE;
        judgement->cpu += cluster->hosts[host].capacity[RESOURCE_CPU];
    }
    g_autoptr(RecordedRuns) runs = recorded_runs_new(model);
    for (JobId job = 0; job < model->job_count; job++) {
        judgement->runs[job] = recorded_run(runs, job);
        judgement->has_suspended |= judgement->runs[job].end - judgement->runs[job].start >
                                    model_source(model, job)->duration + LEAST_SLACK;
        judgement->jobs[job] =
            (JobJudgement){.offered = NEVER,
                           .rival = NO_ID,
                           .judged = period_has(judgement->window, judgement->runs[job].start)};
    }
    judgement->by_start = jobs_by_time(judgement, false);
    return judgement;
}

static void event_add(Judgement *judgement, JobId job, bool starts) {
    if (judgement->runs[job].end > judgement->runs[job].start)
        *vec_add(&judgement->events) = (RecordEvent){job & INT32_MAX, starts};
}

static void events_merge(Judgement *judgement) {
    const uint32_t count = judgement->model->job_count;
    vec_reserve(&judgement->events, 2 * count);
    for (uint32_t ended = 0, started = 0; ended < count; ended++) {
        const Time end = judgement->runs[judgement->by_end[ended]].end;
        while (started < count && judgement->runs[judgement->by_start[started]].start < end)
            event_add(judgement, judgement->by_start[started++], true);
        event_add(judgement, judgement->by_end[ended], false);
    }
}

void *judgement_index(void *context) {
    Judgement *judgement = context;
    judgement->by_end = jobs_by_time(judgement, true);
    events_merge(judgement);
    groups_read(judgement);
    return NULL;
}

void judgement_free(Judgement *judgement) {
    for (Grouping grouping = 0; grouping < GROUPINGS; grouping++) {
        names_free(judgement->names[grouping]);
        g_free(judgement->groups[grouping]);
    }
    g_free(judgement->runs);
    g_free(judgement->by_start);
    g_free(judgement->by_end);
    g_free(judgement->events.items);
    g_free(judgement->jobs);
    g_free(judgement->favours.items);
    exec_hosts_free(judgement->hosts);
    arena_free(judgement->arena);
    g_free(judgement);
}

const char *grouping_word(const Judgement *judgement, Grouping grouping) {
    static const char *const words[][GROUPINGS] = {{"user", "queue", "QOS", "project"},
                                                   {"user", "partition", "QOS", "account"}};
    return words[judgement->model->scenario->terms == TERMS_SLURM][grouping];
}

Text amount_text(Amount amount, bool of_gpus) {
    const int64_t milli = of_gpus ? amount / GPU_MILLI : amount;
    return text_printf("%.20s %s%s", (milli % MILLI ? format_milli(milli) : format_count(milli / MILLI)).text,
                       of_gpus ? "GPU" : "slot", milli == MILLI ? "" : "s");
}

Text run_size_text(const RecordedRun *run) {
    return amount_text(run->gpus ? run->gpus : run->cpu, run->gpus > 0);
}

Text instant_text(const Judgement *judgement, Time at) {
    const Workload *workload = judgement->model->workload;
    return workload->dated ? format_date(workload->origin + at) : format_span(at);
}
