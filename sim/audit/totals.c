/* Whether the engine's gauges, each job's outcome and the summary agree with the audit's books. */
#include "sim/audit/books.h"

#include <math.h>

bool audit_gauges(Audit *audit, Time until, const Gauges *gauges) {
    const Tally *own = &audit->tally, *told = gauges->cluster;
    Amount idle = 0;
    for (int cause = 0; cause < CAUSES; cause++)
        idle += gauges->idle_gpus[cause];
    const struct {
        const char *name;
        Amount told, own;
    } pairs[] = {
        {"GPUs", told->gpus, own->gpus},
        {"allocated GPUs", told->gpus_held, own->gpus_held},
        {"idle GPUs", idle, own->gpus - own->gpus_held},
        {"fragmented GPUs", told->gpus_fragmented, own->gpus_fragmented},
        {"slots", told->cpu, own->cpu},
        {"allocated slots", told->cpu_held, own->cpu_held},
        {"running jobs", gauges->running, audit->running},
        {"suspended jobs", gauges->suspended, audit->suspended},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (pairs[i].told != pairs[i].own)
            return audit_fault(audit, NO_ID, "the count of %s is wrong", pairs[i].name);

    const Time end = MIN(until, audit->to);
    const Integral span = end == NEVER ? 0 : MAX(0, end - MAX(audit->now, audit->from));
    audit->totals.gpus += span * own->gpus;
    audit->totals.gpus_held += span * own->gpus_held;
    audit->totals.gpus_fragmented += span * own->gpus_fragmented;
    audit->totals.cpu += span * own->cpu;
    audit->totals.cpu_held += span * own->cpu_held;
    return true;
}

static Time wait_of(const Audit *audit, JobId job) {
    return audit->jobs[job].end - audit->model->jobs[job].submit - audit->jobs[job].ran -
           audit->jobs[job].held - audit->jobs[job].suspended;
}

bool audit_outcomes(Audit *audit, const Outcome *outcomes) {
    for (JobId job = 0; job < audit->model->job_count; job++) {
        const Outcome *outcome = &outcomes[job];
        if (audit->jobs[job].state == JOB_PENDING)
            audit_set_state(audit, job, JOB_UNSCHEDULED);
        const JobBook *book = &audit->jobs[job];
        if (book->state < JOB_DONE)
            return audit_fault(audit, job, "is not accounted for");
        if (outcome->state != book->state)
            return audit_fault(audit, job, "is reported as %s, and was %s", job_state_name(outcome->state),
                               job_state_name(book->state));
        if ((outcome->state == JOB_DONE) != (outcome->reason == NO_NAME))
            return audit_fault(audit, job, "must have a reason if, and only if, it is not done");
        if (outcome->start != book->start || outcome->end != book->end ||
            outcome->restarts != book->restarts ||
            (book->start != NEVER && outcome->wait != wait_of(audit, job)))
            return audit_fault(audit, job, "is reported with a wrong start, end, wait or count of restarts");
    }
    return true;
}

/* Times are those of the jobs that were submitted in the window, and ran. */
typedef struct {
    int64_t in_state[JOB_UNSCHEDULED + 1];
    int64_t ran, restarts;
    Integral wait, held, jct;
    Time longest_wait;
} JobTotals;

static JobTotals add_up_jobs(const Audit *audit) {
    JobTotals sum = {0};
    for (JobId job = 0; job < audit->model->job_count; job++) {
        const JobBook *book = &audit->jobs[job];
        const Time submit = audit->model->jobs[job].submit;
        sum.in_state[book->state]++;
        sum.restarts += book->restarts;
        if (book->start == NEVER || submit < audit->from || submit > audit->to)
            continue;
        sum.ran++;
        sum.wait += wait_of(audit, job);
        sum.held += book->held;
        sum.jct += book->end - submit;
        sum.longest_wait = MAX(sum.longest_wait, wait_of(audit, job));
    }
    return sum;
}

static double ratio(Integral part, Integral whole) {
    return whole ? (double)part / (double)whole : 0;
}

static double figure(const json_t *summary, const char *path) {
    return json_number_value(summary_get(summary, path));
}

static bool agrees(Audit *audit, const char *name, double told, double own) {
    return fabs(told - own) <= fabs(own) * 1e-9 ||
           audit_fault(audit, NO_ID, "the summary's %s is %.15g, and should be %.15g", name, told, own);
}

bool audit_summary(Audit *audit, const json_t *summary) {
    const AuditTotals *totals = audit->to == NEVER ? &audit->totals_at_last_end : &audit->totals;
    const JobTotals jobs = add_up_jobs(audit);
    const Integral gpu_second = (Integral)GPU_WHOLE * SECOND;
    const struct {
        const char *path;
        double own;
    } figures[] = {
        {"window.from_s", time_seconds(audit->from)},
        {"window.to_s", time_seconds(audit_window_end(audit))},
        {"jobs.done", (double)jobs.in_state[JOB_DONE]},
        {"jobs.killed", (double)jobs.in_state[JOB_KILLED]},
        {"jobs.rejected", (double)jobs.in_state[JOB_REJECTED]},
        {"jobs.unscheduled", (double)jobs.in_state[JOB_UNSCHEDULED]},
        {"jobs.restarts", (double)jobs.restarts},
        {"wait_s.mean", ratio(jobs.wait, (Integral)jobs.ran * SECOND)},
        {"wait_s.max", time_seconds(jobs.longest_wait)},
        {"held_s.mean", ratio(jobs.held, (Integral)jobs.ran * SECOND)},
        {"jct_s.mean", ratio(jobs.jct, (Integral)jobs.ran * SECOND)},
        {"gpu.capacity_s", ratio(totals->gpus, gpu_second)},
        {"gpu.allocated_s", ratio(totals->gpus_held, gpu_second)},
        {"gpu.utilization", ratio(totals->gpus_held, totals->gpus)},
        {"slots.utilization", ratio(totals->cpu_held, totals->cpu)},
        {"fragmentation.ratio", ratio(totals->gpus_fragmented, totals->gpus)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        if (!agrees(audit, figures[i].path, figure(summary, figures[i].path), figures[i].own))
            return false;

    double idle = 0;
    for (Cause cause = 0; cause < CAUSES; cause++)
        idle += json_number_value(json_object_get(json_object_get(summary, "idle_gpu_s"), cause_name(cause)));
    const int64_t unfinished =
        jobs.in_state[JOB_KILLED] + jobs.in_state[JOB_REJECTED] + jobs.in_state[JOB_UNSCHEDULED];
    const int64_t read = workload_skipped(audit->model->workload) + jobs.in_state[JOB_DONE] + unfinished;
    return agrees(audit, "idle_gpu_s in all", idle, ratio(totals->gpus - totals->gpus_held, gpu_second)) &&
           agrees(audit, "jobs.unfinished", figure(summary, "jobs.unfinished"), (double)unfinished) &&
           agrees(audit, "jobs.read", figure(summary, "jobs.read"), (double)read);
}
