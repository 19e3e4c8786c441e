#include "sim/bind/bind.h"

#include "core/base/memory_cap.h"
#include "core/base/parse.h"
#include "core/base/prefault.h"
#include "core/policy/accounting.h"
#include "sim/bind/accounting.h"
#include "sim/bind/dependencies.h"

#include <stdlib.h>

/* A trace in seconds starts on a Monday, and -b needs a calendar: this is Monday 1 January 2001. */
#define UNDATED_ORIGIN (INT64_C(978307200) * SECOND)

typedef struct {
    Binder *binder;
    const QueueRules *rules;
    Classes *classes;
    RequestLine *lines;
    BoundJob *jobs;
    VEC(JobExtra) extras;
    bool has_dependencies;
    Time recorded_until; /* a job that had started by then begins no sooner than it did; or -1 */
} Binding;

/* The elements of an array took their entries of Model.extras in order of index. */
static int job_compare(const void *left, const void *right) {
    const BoundJob *a = left, *b = right;
    if (a->submit != b->submit)
        return a->submit < b->submit ? -1 : 1;
    if (a->source != b->source)
        return a->source < b->source ? -1 : 1;
    return (a->extra > b->extra) - (a->extra < b->extra);
}

/* Sorts by insertion while that stays cheap, as it does when a replication has only jittered the arrivals. */
static void jobs_sort(BoundJob *jobs, uint32_t count) {
    int64_t moves_left = INT64_C(16) * count;
    for (uint32_t i = 1; i < count && moves_left > 0; i++) {
        const BoundJob job = jobs[i];
        uint32_t place = i;
        for (; place > 0 && jobs[place - 1].submit > job.submit; place--, moves_left--)
            jobs[place] = jobs[place - 1];
        jobs[place] = job;
    }
    if (moves_left <= 0)
        qsort(jobs, count, sizeof *jobs, job_compare);
}

/* With each element of an array. A pass over the trace costs as much as binding it, so it is made only if
 * needed. */
static int64_t jobs_count(const Workload *workload, const RequestLine *lines) {
    bool arrays = false;
    for (uint32_t request = 0; request < workload->requests.count; request++)
        arrays |= lines[request].rare && lines[request].rare->array.count;
    if (!arrays)
        return workload->jobs.count;
    int64_t count = 0;
    VEC_EACH (job, &workload->jobs)
        count += lines[job->request].rare ? MAX(lines[job->request].rare->array.count, 1) : 1;
    return count;
}

static Submitter submitter_of(const Binding *binding, const Job *job, const RequestLine *line,
                              const QueueDemand *demand) {
    const JobDetails *details = workload_details(binding->binder->workload, job);
    const int32_t priority = line->priority ? line->priority : details->priority;
    Submitter submitter = {.priority = priority ? priority : binding->rules->default_priority};
    if (binding->classes->by_user || demand->mps_text || demand->user_group)
        submitter.user = job->user;
    if (binding->classes->by_project) {
        const char *said = binding->binder->model->request_projects[job->request];
        submitter.project = said ? said : names_text(binding->binder->workload->names, details->project);
    }
    return submitter;
}

static uint32_t class_overlong(Classes *classes, QueueDemand *demand, uint32_t id) {
    if (classes->classes.items[id].refusal)
        return id;
    if (demand->overlong_class == NO_ID)
        demand->overlong_class =
            classes_refuse(classes, id, "a longer time limit than %s allows (%s)",
                           classes->binder->scenario->terms == TERMS_SLURM ? "MaxTime" : "RUNLIMIT",
                           format_span(demand->max_limit).text);
    return demand->overlong_class;
}

/* The class in the first of the job's queues that takes it, or else in the last. */
static uint32_t class_choose(const Binding *binding, const Job *job, const RequestLine *line, Time limit,
                             bool excused, QueueDemand **demand) {
    for (;; *demand = (*demand)->next) {
        *demand = excused ? demand_excuse(binding->binder, *demand) : *demand;
        uint32_t id = demand_class(binding->classes, *demand, submitter_of(binding, job, line, *demand));
        if (limit != NEVER && limit > (*demand)->max_limit &&
            (job->start != NEVER || !accounting_holds_overlong(binding->binder->scenario->settings)))
            id = class_overlong(binding->classes, *demand, id);
        if (!(*demand)->next || !binding->classes->classes.items[id].refusal)
            return id;
    }
}

/* For a job that has been refused, and is known to have run. */
static uint32_t class_excuse(const Binding *binding, const Job *job, const RequestLine *line, Time limit,
                             const char *refusal, QueueDemand **demand) {
    const uint32_t id = class_choose(binding, job, line, limit, true, demand);
    if (binding->classes->classes.items[id].refusal)
        return id;
    if (!(*demand)->excuse) {
        g_autofree char *text =
            g_strdup_printf("a job that the trace shows to have run was admitted, although %s", refusal);
        (*demand)->excuse = binder_notes(binding->binder, &(Word){text, NULL});
    }
    notes_count((*demand)->excuse, 1);
    return id;
}

/* The rules of admission do not refuse a job that the trace shows to have run. */
static uint32_t class_admit(const Binding *binding, const Job *job, const RequestLine *line, Time limit,
                            QueueDemand **demand) {
    QueueDemand *first = *demand;
    const uint32_t id = class_choose(binding, job, line, limit, false, demand);
    if (job->start != NEVER && binding->classes->classes.items[id].refusal) {
        *demand = first;
        return class_excuse(binding, job, line, limit, binding->classes->classes.items[id].refusal, demand);
    }
    const int32_t most = binding->rules->max_priority;
    if (most < 0 || line->priority <= most || job->start != NEVER)
        return id;
    return most ? classes_refuse(binding->classes, id, "-sp is above MAX_USER_PRIORITY (%d)", most)
                : classes_refuse(binding->classes, id, "-sp needs MAX_USER_PRIORITY, which is not set");
}

static void times_settle(const Model *model, const Job *job, Time estimate, BoundJob *bound) {
    if (workload_details(model->workload, job)->flags & JOB_TIMED_OUT) {
        bound->limit = MIN(bound->limit, bound->duration);
        bound->duration = MAX(bound->duration, bound->limit + 1);
    }
    const bool outran = workload_outran_limit(model->workload, job, bound->limit);
    bound->estimate = MIN(model->scenario->policy.exact_estimates ? bound->duration : estimate, bound->limit);
    bound->limit = outran ? bound->duration : bound->limit;
}

/* The first instant, from `from` on, that -b or -t can mean. */
static Time clock_time_next(const Workload *workload, const BeginTime *time, Time from) {
    const Time origin = workload->dated ? workload->origin : UNDATED_ORIGIN;
    return MIN(begin_time_next(time, origin + from) - origin, TIME_MAX);
}

static Time begin_of(const Binding *binding, const Job *job, const RequestLine *line, const Shape *shape) {
    const JobDetails *details = workload_details(binding->binder->workload, job);
    const Workload *workload = binding->binder->workload;
    Time begin = details->begin;
    if (job->start <= binding->recorded_until)
        begin = MAX(begin, job->start);
    if (shape && shape->reservation != NO_ID)
        begin = MAX(begin, binding->binder->scenario->reservations[shape->reservation].from);
    if (line->rare && line->rare->begin.given)
        begin = MAX(begin, clock_time_next(workload, &line->rare->begin, job->submit));
    return begin > job->submit ? begin : 0;
}

/* Adds a job that has something in JobExtra, or each element of an array. */
static void rare_jobs_add(Binding *binding, const Job *job, const RareOptions *rare, Time begin,
                          BoundJob bound) {
    Model *model = binding->binder->model;
    const JobArray array = rare ? rare->array : (JobArray){0};
    if (rare && (rare->begin.year || rare->deadline.year) && !model->workload->dated)
        bound.class_id =
            classes_refuse(binding->classes, bound.class_id, "%s gives a year, but the trace has no dates",
                           rare->begin.year ? "-b" : "-t");
    const Time deadline = rare && rare->deadline.given
                              ? clock_time_next(model->workload, &rare->deadline, MAX(begin, job->submit))
                              : NEVER;
    if (deadline != NEVER && bound.limit != NEVER)
        bound.class_id = classes_set_deadline(binding->classes, bound.class_id, DEADLINE_OWN);
    if (array.most_running && array.most_running < array.count)
        bound.class_id = classes_cap(binding->classes, bound.class_id, workload_job_id(model->workload, job),
                                     array.most_running);
    binding->has_dependencies |= rare && rare->dependency;
    for (uint32_t i = 0; i < MAX(array.count, 1); i++) {
        bound.extra = binding->extras.count;
        *vec_add(&binding->extras) = (JobExtra){
            .begin = begin, .deadline = deadline, .array_index = array.count ? array.indexes[i] : 0};
        binding->jobs[model->job_count++] = bound;
    }
}

static inline bool job_bind(Binding *binding, const Job *job, GError **error) {
    Model *model = binding->binder->model;
    const JobDetails *details = workload_details(model->workload, job);
    RequestLine *line = &binding->lines[job->request];
    QueueDemand *demand = line_demand(binding->binder, line, details, error);
    if (!demand)
        return false;
    const Time limit = line->limit != NEVER ? line->limit : job->limit;
    uint32_t class_id = class_admit(binding, job, line, limit, &demand);
    const JobAccounting *accounting = workload_accounting(model->workload, job);
    if (accounting->array_limit)
        class_id =
            classes_cap(binding->classes, class_id, names_text(model->workload->names, accounting->array),
                        accounting->array_limit);
    const JobId first = model->job_count;
    BoundJob *bound = &binding->jobs[first];
    *bound = (BoundJob){.submit = job->submit,
                        .duration = job->duration,
                        .limit = limit != NEVER ? limit : demand->default_limit,
                        .source = (uint32_t)(job - model->workload->jobs.items),
                        .class_id = class_id,
                        .mem_mib = demand->mem_mib ? demand->mem_mib : details->mem_mib};
    times_settle(model, job, line->estimate != NEVER ? line->estimate : details->estimate, bound);

    if (bound->limit != NEVER && demand->shape && model->scenario->queues[demand->queue].run_window)
        bound->class_id = classes_set_deadline(binding->classes, bound->class_id, DEADLINE_WINDOW);
    model->has_timed_out |= (details->flags & JOB_TIMED_OUT) != 0;
    model->has_gpu_util |= details->gpu_util != NOT_GIVEN;
    const Time begin = begin_of(binding, job, line, demand->shape);
    if (begin || line->rare)
        rare_jobs_add(binding, job, line->rare, begin, *bound);
    else
        model->job_count++;
    notes_count(line->notes, model->job_count - first);
    notes_count(demand->notes, model->job_count - first);
    return true;
}

static bool jobs_bind(Binding *binding, GError **error) {
    Model *model = binding->binder->model;
    const Scenario *scenario = model->scenario;
    const Workload *workload = model->workload;
    const int64_t count = jobs_count(workload, binding->lines);
    if (count > limit_of_jobs())
        return fail_past_limit(error, "the number of jobs, with the elements of arrays,",
                               (int)limit_of_jobs());
    model->jobs = binding->jobs = arena_array(model->arena, BoundJob, count);
    *vec_add(&binding->extras) = (JobExtra){.deadline = NEVER};
    /* No job starts before the first submission, which is where the window otherwise opens. */
    const Time opening = scenario->initial_recorded ? measure_opening(&scenario->measure, workload) : NEVER;
    binding->recorded_until = opening != NEVER ? opening : -1;

    Prefault prefault;
    prefault_begin(&prefault, binding->jobs, (uint32_t)count, sizeof(BoundJob));
    bool bound = true, sorted = true;
    Time last_submit = 0;
    for (const Job *job = workload->jobs.items, *end = job + workload->jobs.count; bound && job < end;
         job++) {
        bound = job_bind(binding, job, error);
        sorted &= last_submit <= job->submit;
        last_submit = job->submit;
    }
    prefault_end(&prefault);
    if (!bound)
        return false;
    if (!sorted)
        jobs_sort(binding->jobs, model->job_count);
    model->extras = binding->extras.items;
    model->extra_count = binding->extras.count;
    return !binding->has_dependencies ||
           dependencies_bind(binding->classes, binding->lines, binding->jobs, binding->extras.items, error);
}

Model *model_bind(const Scenario *scenario, const Workload *workload, uint64_t seed, GError **error) {
    g_autoptr(Model) model = g_new(Model, 1);
    *model = (Model){.arena = arena_new(), .scenario = scenario, .workload = workload, .seed = seed};
    model->workload = bind_joined_workload(scenario, workload, model->arena);
    Binder *binder = binder_new(model);
    Binding binding = {.binder = binder,
                       .rules = &scenario->queue_rules,
                       .classes = classes_new(binder),
                       .lines = lines_read(binder, error)};
    const bool bound = binding.lines && jobs_bind(&binding, error);
    if (bound) {
        classes_finish(binding.classes);
        bind_accounting(model, binding.jobs);
        binder_finish(binder);
    }
    arena_own(model->arena, binding.extras.items, g_free);
    arena_free(binder->work);
    return bound ? g_steal_pointer(&model) : NULL;
}
