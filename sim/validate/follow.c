/* Takes the engine along a record, and notes where the model would have decided otherwise. */
#include "core/base/prefetch.h"
#include "sim/engine/record.h"
#include "sim/validate/judgement.h"

/* Where the record has no start the model is asked too, for the findings alone, since a closed window or an
 * outage has no starts to judge at. It is asked at most once in so many mean gaps between starts, or in this
 * time. */
#define QUIET_GAPS 4
#define QUIET_MOST HOUR

typedef struct {
    Judgement *judgement;
    Time *next_favour; /* by JobId: when another is worth keeping */
    Time quiet, last_asked;
    bool reserves; /* a slot reservation begins in one pass and binds the next, so none may be left out */
} Follower;

static void job_prefetch(void *context, JobId job) {
    const Follower *follower = context;
    prefetch(&follower->judgement->runs[job].start);
    prefetch(&follower->judgement->jobs[job].room);
    prefetch(&follower->next_favour[job]);
}

static bool hosts_of(void *context, JobId job, uint64_t *hosts) {
    const ExecHostList *list = exec_hosts_of(((const Follower *)context)->judgement->hosts, job);
    for (uint32_t i = 0; i < list->count; i++)
        bitset_add(hosts, list->hosts[i]);
    return list->count > 0;
}

static bool asks(void *context, Engine *engine) {
    const Follower *follower = context;
    return follower->reserves || (engine_now(engine) >= follower->last_asked + follower->quiet &&
                                  period_has(follower->judgement->window, engine_now(engine)));
}

/* Each favour that is kept comes twice as far into the job's wait as the last, so a long wait has only a few.
 */
static void offer_note(Follower *follower, JobId id, Time now, bool at_a_start) {
    Judgement *judgement = follower->judgement;
    JobJudgement *job = &judgement->jobs[id];
    job->offered = MIN(job->offered, now);
    job->early |= at_a_start;
    if (now < follower->next_favour[id])
        return;
    follower->next_favour[id] = now + MAX(now - job->offered, judgement->slack);
    *vec_add(&judgement->favours) = (Favour){now, id, NO_ID};
}

static bool names_a_job(PendingReason reason) {
    return reason == REASON_ORDER || reason == REASON_BACKFILL || reason == REASON_SLOT_RESERVATION;
}

/* `instead` is a job that the model would have started and the site did not, or NO_ID. */
static void refusal_note(Judgement *judgement, Engine *engine, JobId id, JobId instead) {
    JobJudgement *job = &judgement->jobs[id];
    const Why why = engine_why(engine, id);
    const Time now = engine_now(engine);
    const bool held_back =
        names_a_job(why.reason) && why.subject != NO_ID && judgement->runs[why.subject].start > now;
    job->cause = (uint8_t)why.cause;
    job->reason = (uint8_t)why.reason;
    job->subject = why.subject;
    job->refusal = why.reason == REASON_POLICY ? why.text : NULL;
    if (instead == NO_ID && held_back && job->rival != why.subject)
        *vec_add(&judgement->favours) = (Favour){now, why.subject, id};
    job->rival = instead == NO_ID && held_back ? why.subject : instead;
}

static void judged(void *context, Engine *engine, const IdList *would_start, const IdList *due) {
    Follower *follower = context;
    Judgement *judgement = follower->judgement;
    const Time now = follower->last_asked = engine_now(engine);
    if (!period_has(judgement->window, now))
        return;
    JobId instead = NO_ID;
    bool instead_is_early = false;
    VEC_EACH (id, would_start) {
        const Time ahead = judgement->runs[*id].start - now;
        if (ahead <= 0) {
            judgement->jobs[*id].confirmed = true;
            judgement->jobs[*id].rival = NO_ID;
            continue;
        }
        if (instead == NO_ID || (!instead_is_early && ahead > judgement->slack))
            instead = *id;
        instead_is_early |= ahead > judgement->slack;
        if (ahead > judgement->slack)
            offer_note(follower, *id, now, due->count > 0);
    }
    VEC_EACH (id, due)
        if (!judgement->jobs[*id].confirmed)
            refusal_note(judgement, engine, *id, instead);
}

static void forced(void *context, Engine *engine, JobId job, Forced how) {
    (void)engine;
    ((Follower *)context)->judgement->jobs[job].room = (uint8_t)how;
}

void judgement_follow(Judgement *judgement, Trial *trial) {
    const uint32_t count = judgement->model->job_count;
    g_autofree Time *starts = big_array_new(count, sizeof *starts),
                    *ends = big_array_new(count, sizeof *ends);
    g_autofree Time *next_favour = big_array_new(count, sizeof *next_favour);
    for (JobId job = 0; job < count; job++) {
        starts[job] = judgement->runs[job].start;
        ends[job] = judgement->runs[job].end;
    }
    const Time span = starts[judgement->by_start[count - 1]] - judgement->model->jobs[0].submit;
    Follower follower = {judgement, next_favour, MIN(span / MAX(count, 1) * QUIET_GAPS, QUIET_MOST), 0,
                         false};
    const Scenario *scenario = judgement->model->scenario;
    for (uint32_t queue = 0; queue < scenario->queue_count; queue++)
        follower.reserves |= scenario->queues[queue].reserve > 0;
    const Record record = {&follower,    starts,
                           ends,         judgement->by_start,
                           job_prefetch, exec_hosts_any_known(judgement->hosts) ? hosts_of : NULL,
                           asks,         judged,
                           forced};
    trial->record = &record;
    trial_replay(trial, NULL, 0);
    trial->record = NULL;
    for (JobId id = 0; id < count; id++) {
        const Outcome *outcome = &engine_outcomes(trial->engine)[id];
        JobJudgement *job = &judgement->jobs[id];
        job->rejected = outcome->state == JOB_REJECTED;
        if (job->rejected)
            job->refusal = engine_reason(trial->engine, outcome->reason);
    }
}
