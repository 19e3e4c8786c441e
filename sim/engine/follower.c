#include "sim/engine/follower.h"

#include "core/base/prefetch.h"
#include "sim/engine/jobs.h"
#include "sim/engine/record.h"

struct Follower {
    Record record;
    const Model *model;
    uint32_t next; /* the first place in Record.by_start that has not come due */
    JobId fetched; /* the first job for which the cache has not been warmed */
    Time judged_at;
    IdList due, would_start;
    uint64_t *is_due; /* a bitset of jobs */
    uint64_t *hosts;
};

void engine_follow(Engine *engine, const Record *record) {
    const Model *model = engine->model;
    Follower *follower = engine->follower = g_new(Follower, 1);
    *follower = (Follower){*record, model, .judged_at = -1, .is_due = bitset_new(model->job_count),
                           .hosts = bitset_new(engine->scenario->cluster.host_count)};
    engine->recorded_ends = record->ends;
    engine->speeds.vary = engine->speeds.contention = false;
}

void follower_free(Follower *follower) {
    if (!follower)
        return;
    g_free(follower->due.items);
    g_free(follower->would_start.items);
    g_free(follower->is_due);
    g_free(follower->hosts);
    g_free(follower);
}

static void due_gather(Engine *engine, Follower *follower) {
    for (; follower->next < engine->model->job_count; follower->next++) {
        const JobId job = follower->record.by_start[follower->next];
        const Time start = follower->record.starts[job];
        if (start > engine->now) {
            engine->next_recorded_start = start;
            return;
        }
        if (engine->outcomes[job].state == JOB_PENDING)
            bitset_add(follower->is_due, *vec_add(&follower->due) = job);
    }
    engine->next_recorded_start = NEVER;
}

static bool has_no_duration(const Engine *engine, JobId job) {
    return engine->recorded_ends[job] <= engine->now;
}

static void force(Engine *engine, Follower *follower, JobId job) {
    const Record *record = &follower->record;
    bitset_remove(follower->is_due, job);
    job_make_eligible(engine, job);
    if (record->hosts_of)
        memset(follower->hosts, 0, bitset_words(engine->scenario->cluster.host_count) * sizeof(uint64_t));
    const bool named = record->hosts_of && record->hosts_of(record->context, job, follower->hosts);
    Forced how = FORCED_AS_RECORDED;
    if (!scheduler_force_start(engine->scheduler, job, named ? follower->hosts : NULL))
        how =
            named && scheduler_force_start(engine->scheduler, job, NULL) ? FORCED_ELSEWHERE : FORCED_NOWHERE;
    if (how == FORCED_NOWHERE)
        job_run_nowhere(engine, job, engine->recorded_ends[job]);
    if (record->forced)
        record->forced(record->context, engine, job, how);
}

/* Starts the jobs of a list that are due, or only those of no duration. Returns whether any had none. */
static bool force_due(Engine *engine, Follower *follower, const IdList *jobs, bool only_brief) {
    bool any_brief = false;
    VEC_EACH (job, jobs) {
        const bool brief = has_no_duration(engine, *job);
        if (bitset_has(follower->is_due, *job) && (brief || !only_brief)) {
            force(engine, follower, *job);
            any_brief |= brief;
        }
    }
    uint32_t kept = 0;
    VEC_EACH (job, &follower->due)
        if (bitset_has(follower->is_due, *job))
            follower->due.items[kept++] = *job;
    follower->due.count = kept;
    return any_brief;
}

static void judge(Engine *engine, Follower *follower) {
    follower->judged_at = engine->now;
    scheduler_would_start(engine->scheduler, follower->due.count, &follower->would_start);
    follower->record.judged(follower->record.context, engine, &follower->would_start, &follower->due);
}

static void arrivals_prefetch(const Engine *engine, Follower *follower) {
    enum {
        AHEAD = 8
    };
    const Record *record = &follower->record;
    for (; follower->fetched < MIN(engine->next_arrival + AHEAD, engine->model->job_count);
         follower->fetched++) {
        if (engine->model->has_timed_out)
            prefetch(&model_source(engine->model, follower->fetched)->details);
        prefetch(&record->starts[follower->fetched]);
        prefetch(&record->ends[follower->fetched]);
        if (record->prefetch)
            record->prefetch(record->context, follower->fetched);
    }
}

void follower_run(Engine *engine) {
    Follower *follower = engine->follower;
    const Record *record = &follower->record;
    arrivals_prefetch(engine, follower);
    due_gather(engine, follower);
    if (follower->due.count == 0 && follower->judged_at < engine->now && engine->gauges.pending > 0 &&
        record->asks && record->asks(record->context, engine))
        judge(engine, follower);
    while (follower->due.count > 0) {
        judge(engine, follower);
        /* A job of no duration ends when this instant is repeated, and the rest are judged after that. */
        if (force_due(engine, follower, &follower->would_start, false))
            return;
        if (engine->dependencies && dependencies_settle(engine->dependencies))
            continue;
        if (force_due(engine, follower, &follower->due, true))
            return;
        force_due(engine, follower, &follower->due, false);
    }
}
