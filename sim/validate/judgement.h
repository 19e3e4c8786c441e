/* A record, and how the model's decisions compare with it, job by job. follow.c fills it in, and the findings
 * are drawn from it. */
#pragma once

#include "core/base/bitset.h"
#include "core/base/parse.h"
#include "core/base/prefetch.h"
#include "core/model/reason.h"
#include "sim/engine/record.h"
#include "sim/metrics/history_runs.h"
#include "sim/study/trial.h"
#include "sim/validate/exec_hosts.h"

typedef struct {
    Time offered; /* when the model would first have started it, if more than the slack before it did; or
                     NEVER */
    /* The rest of the times and ids are for a start that is not confirmed. */
    const char *refusal; /* why the model rejects the job, or a policy's own reason for holding it; or NULL */
    JobId rival;      /* the job that the model would have started instead, or held it back for; or NO_ID */
    uint32_t subject; /* as in Why */
    uint8_t cause, reason, room; /* a Cause, a PendingReason and how it was Forced */
    bool judged, confirmed, rejected;
    bool early; /* it was offered at an instant with a recorded start */
} JobJudgement;

/* An instant at which the model favoured a job that the site left waiting. Of a long wait, only some are
 * kept. */
typedef struct {
    Time at;
    JobId job;
    JobId passer; /* the job that the site started and the model would have held back for it; NO_ID if the
                     model would have started the job itself */
} Favour;

/* The names by which schedulers treat jobs differently. */
typedef enum {
    BY_USER,
    BY_QUEUE,
    BY_QOS,
    BY_PROJECT,
    GROUPINGS,
} Grouping;

/* A recorded start or end. */
typedef struct {
    uint32_t job : 31, starts : 1;
} RecordEvent;

typedef struct {
    const Model *model;
    const Node *scenario;
    Time slack;
    Period window;      /* the starts in it are judged */
    Amount gpus, cpu;   /* of every host that the scenario can have */
    bool has_suspended; /* some job; the record does not say when, so it is taken to hold its hosts throughout
                         */
    RecordedRun *runs;  /* by JobId */
    JobId *by_start, *by_end;
    VEC(RecordEvent) events; /* in order of time, ends first, but for runs that took no time */
    ExecHosts *hosts;
    Names *names[GROUPINGS];
    NameId *groups[GROUPINGS]; /* by JobId; NULL if no job has such a name */
    JobJudgement *jobs;
    VEC(Favour) favours; /* in order of time */
    Arena *arena;
} Judgement;

/* Every job of the model must have a recorded start. */
Judgement *judgement_new(const Model *model, const Node *scenario);
void judgement_free(Judgement *judgement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judgement, judgement_free)

/* Sets a judgement's `by_end`, `events`, `names` and `groups`. Only the findings need them, so it can run
 * beside judgement_follow. */
void *judgement_index(void *context);

/* Runs the trial, whose model it is, along the record. The trial must outlive the judgement. */
void judgement_follow(Judgement *judgement, Trial *trial);

/* The favours and the events are only roughly in order of job, which the processor does not foresee. */
enum {
    RUNS_AHEAD = 32
};

/* For going through them in turn, and looking at their jobs' runs. */
static inline const Favour *favour_at(const Judgement *judgement, uint32_t index) {
    const JobId later = judgement->favours.items[MIN(index + RUNS_AHEAD, judgement->favours.count - 1)].job;
    prefetch_span(&judgement->runs[later], sizeof(RecordedRun));
    prefetch(&judgement->model->jobs[later].limit);
    return &judgement->favours.items[index];
}

/* A place in the record. Zeroed, it is at the start. */
typedef struct {
    uint32_t next;
} RecordCursor;

/* Gives the run of the next event up to `until`, a start (`sign` 1) or an end (-1); NULL if there is none. */
static inline const RecordedRun *record_next(const Judgement *judgement, RecordCursor *cursor, Time until,
                                             int *sign) {
    if (cursor->next == judgement->events.count)
        return NULL;
    const RecordEvent event = judgement->events.items[cursor->next];
    const RecordedRun *run = &judgement->runs[event.job];
    const Time times[] = {run->end, run->start};
    if (times[event.starts] > until)
        return NULL;
    const RecordEvent later =
        judgement->events.items[MIN(cursor->next + RUNS_AHEAD, judgement->events.count - 1)];
    prefetch_span(&judgement->runs[later.job], sizeof(RecordedRun));
    cursor->next++;
    *sign = 2 * event.starts - 1;
    return run;
}

static inline NameId job_group(const Judgement *judgement, Grouping grouping, JobId job) {
    return judgement->groups[grouping] ? judgement->groups[grouping][job] : NO_NAME;
}

/* "user", "queue", ..., in the site's own words. */
const char *grouping_word(const Judgement *judgement, Grouping grouping);

/* Its GPUs, or if it has none its slots: "8 GPUs". */
Text run_size_text(const RecordedRun *run);
Text amount_text(Amount amount, bool of_gpus);

/* A date if the trace has them, and otherwise a span from its start. */
Text instant_text(const Judgement *judgement, Time at);
