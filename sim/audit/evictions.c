/* Whether a run was stopped by something that had the right to. */
#include "core/base/bitset.h"
#include "sim/audit/books.h"

static const Queue *queue_of(const Audit *audit, JobId job) {
    return &audit->scenario->queues[model_class(audit->model, job)->queue];
}

static bool is_control(StopReason reason, JobControl control) {
    return reason == (control == JOB_CONTROL_REQUEUE   ? STOP_PREEMPTED
                      : control == JOB_CONTROL_SUSPEND ? STOP_SUSPENDED
                                                       : STOP_CANCELLED);
}

static bool queue_preempts(const Audit *audit, JobId job, JobId victim) {
    const Queue *queue = queue_of(audit, job);
    for (uint32_t i = 0; i < queue->preempt_count; i++)
        if (queue->preempts[i] == model_class(audit->model, victim)->queue)
            return true;
    return false;
}

/* What should have spared a job from another queue's, or NULL. */
static const char *immunity(const Audit *audit, const RunBook *run) {
    const JobClass *class = model_class(audit->model, run->job);
    const QueueRules *rules = &audit->scenario->queue_rules;
    if (rules->spare_exclusive && class->shape->exclusive)
        return "it has its hosts to itself";
    if (rules->spare_backfill && queue_of(audit, run->job)->backfill)
        return "its queue backfills";
    if (audit->now - run->start >= class->preempt->run_time)
        return "it has run for long enough";
    if (audit->now - run->since < class->preempt->interval)
        return "it has not run for long enough";
    return NULL;
}

/* Under LSF's rules, the jobs of an advance reservation suspend those that are in their way. */
static bool makes_way_for_reservation(const Audit *audit, const RunBook *run, JobId by) {
    const uint32_t reservation = model_class(audit->model, by)->shape->reservation;
    if (!audit->scenario->queue_rules.lsf_reservations || reservation == NO_ID)
        return false;
    VEC_EACH (alloc, &run->placement) {
        if (bitset_has(audit->scenario->reservations[reservation].hosts, alloc->host))
            return true;
    }
    return false;
}

static bool yields_by_qos_or_tier(const Audit *audit, const RunBook *run, StopReason reason, JobId by) {
    const Accounts *accounts = audit->accounts;
    JobControl control;
    if (!accounts || !accounts_may_preempt(accounts, by, run->job) ||
        !accounts_victim_control(accounts, run->job, &control) || !is_control(reason, control))
        return false;
    /* One that started while the other was waiting may be due none. */
    const Time grace = run->first_start >= audit->model->jobs[by].submit
                           ? 0
                           : value_duration(accounts_victim_keys(accounts, run->job), "grace_time", 0);
    return control == JOB_CONTROL_SUSPEND ||
           audit->now - run->first_start >= accounts_exempt_time(accounts, run->job) + grace;
}

static bool may_preempt(Audit *audit, const RunBook *run, StopReason reason, JobId by) {
    if (by >= audit->model->job_count || !model_class(audit->model, by)->shape)
        return audit_fault(audit, run->job, "is preempted by no job");
    if (makes_way_for_reservation(audit, run, by) || yields_by_qos_or_tier(audit, run, reason, by))
        return true;
    if (reason == STOP_PREEMPTED && audit->quota_keys &&
        quota_keys_may_evict(audit->quota_keys, by, run->job))
        return true;
    if (!queue_preempts(audit, by, run->job))
        return audit_fault(audit, run->job, "is preempted by a job that has no right to");
    if (immunity(audit, run))
        return audit_fault(audit, run->job, "is preempted although %s", immunity(audit, run));
    return is_control(reason, queue_of(audit, run->job)->when_preempted) ||
           audit_fault(audit, run->job, "is not preempted in the way that its queue says");
}

static bool may_evict(Audit *audit, const RunBook *run, StopReason reason) {
    const Queue *queue = queue_of(audit, run->job);
    const bool closed =
        !window_is_open(queue->run_window, audit->now) && is_control(reason, queue->when_closed);
    const bool migrates = audit->jobs[run->job].state == JOB_SUSPENDED && reason == STOP_PREEMPTED &&
                          audit->now >= time_after(run->since, queue->migrate_after);
    return closed || migrates || audit_fault(audit, run->job, "is evicted for no reason");
}

static bool is_deadline(const Audit *audit, JobId job) {
    const uint32_t own = model_class(audit->model, job)->shape->reservation;
    return audit->now == model_extra(audit->model, job)->deadline ||
           (own != NO_ID && audit->scenario->reservations[own].kills &&
            audit->now == audit->scenario->reservations[own].to);
}

bool audit_may_stop(Audit *audit, const RunBook *run, StopReason reason, JobId by) {
    if (reason == STOP_DEADLINE)
        return is_deadline(audit, run->job) ||
               audit_fault(audit, run->job, "is killed at no deadline of its own");
    if (reason != STOP_PREEMPTED && reason != STOP_CANCELLED && reason != STOP_SUSPENDED)
        return true;
    return by == NO_ID ? may_evict(audit, run, reason) : may_preempt(audit, run, reason, by);
}
