/* LSF's deadlines: a queue's run window, outside which its jobs neither start nor run, and a job's own -t. */
#include "core/policy/job_control.h"

typedef struct {
    const PolicyContext *context;
    const Scenario *scenario;
    Time *edges; /* by queue: when its run window next opens or closes, or NEVER */
    Time first_edge;
    bool *mixed; /* by queue: some of its jobs have no limit, and so may start at any time in the window */
} RunWindows;

/* Whether there are jobs with -t is known only once they are bound. */
static bool deadlines_apply(G_GNUC_UNUSED const Scenario *scenario) {
    return true;
}

static void *deadlines_create(const PolicyContext *context) {
    const Model *model = context->model;
    for (uint32_t id = 0; id < model->class_count; id++)
        if (model->classes[id].deadlines & DEADLINE_OWN)
            return (void *)context;
    return NULL;
}

static uint32_t deadlines_concern(G_GNUC_UNUSED void *state, const JobClass *class) {
    return class->deadlines & DEADLINE_OWN ? CONCERN_ADMIT : 0;
}

static Verdict deadlines_admit(void *state, const Demand *demand, Time now) {
    const Model *model = ((const PolicyContext *)state)->model;
    const bool in_time = now + model->jobs[demand->job].limit <= model_extra(model, demand->job)->deadline;
    return in_time ? ADMITTED : (Verdict){REASON_POLICY, NO_ID, .scope = SCOPE_JOB};
}

static char *deadlines_describe(G_GNUC_UNUSED void *state, G_GNUC_UNUSED JobId job,
                                G_GNUC_UNUSED const Verdict *verdict) {
    return g_strdup("its run limit reaches past its termination time (-t)");
}

const Policy policy_termination_time = {
    .word = "termination-time",
    .rank = 12,
    .applies = deadlines_apply,
    .create = deadlines_create,
    .likeness = policy_all_alike,
    .concerns = deadlines_concern,
    .admit = deadlines_admit,
    .describe = deadlines_describe,
    .stays_in_partition = true,
};

static bool windows_apply(const Scenario *scenario) {
    for (uint32_t queue = 0; queue < scenario->queue_count; queue++)
        if (scenario->queues[queue].run_window)
            return true;
    return false;
}

static void *windows_create(const PolicyContext *context) {
    const Scenario *scenario = context->model->scenario;
    RunWindows *self = g_new(RunWindows, 1);
    *self = (RunWindows){context, scenario, g_new(Time, scenario->queue_count), NEVER,
                         g_new0(bool, scenario->queue_count)};
    const Model *model = context->model;
    for (JobId job = 0; job < model->job_count; job++) {
        const JobClass *class = model_class(model, job);
        if (class->shape)
            self->mixed[class->queue] |= !(class->deadlines & DEADLINE_WINDOW);
    }
    const Time first_submit = model->job_count > 0 ? model->jobs[0].submit : 0;
    for (uint32_t id = 0; id < scenario->queue_count; id++) {
        const Window *window = scenario->queues[id].run_window;
        self->edges[id] = window ? window_next_edge(window, first_submit) : NEVER;
        self->first_edge = MIN(self->first_edge, self->edges[id]);
    }
    return self;
}

static void windows_destroy(void *state) {
    g_free(((RunWindows *)state)->edges);
    g_free(((RunWindows *)state)->mixed);
    g_free(state);
}

static void windows_advance(void *state, Time now) {
    RunWindows *self = state;
    const PolicyContext *context = self->context;
    if (now < self->first_edge)
        return;
    self->first_edge = NEVER;
    for (uint32_t id = 0; id < self->scenario->queue_count; id++) {
        const Queue *queue = &self->scenario->queues[id];
        if (self->edges[id] <= now) {
            self->edges[id] = window_next_edge(queue->run_window, now);
            context->touch(context, context->model->queue_partition[id]);
            Running *running = window_is_open(queue->run_window, now) ? NULL : context->running->latest[id];
            for (; running; running = running->earlier)
                context->evict(context, running, job_control_eviction(self->scenario, queue->when_closed));
        }
        self->first_edge = MIN(self->first_edge, self->edges[id]);
    }
}

static Time windows_next_alarm(const void *state) {
    return ((const RunWindows *)state)->first_edge;
}

static uint32_t windows_likeness(G_GNUC_UNUSED void *state, const JobClass *class) {
    return class->deadlines & DEADLINE_WINDOW;
}

static uint32_t windows_concern(void *state, const JobClass *class) {
    return ((const RunWindows *)state)->scenario->queues[class->queue].run_window ? CONCERN_ADMIT : 0;
}

static Verdict windows_admit(void *state, const Demand *demand, Time now) {
    const RunWindows *self = state;
    const BoundJob *job = &self->context->model->jobs[demand->job];
    const JobClass *class = model_class(self->context->model, demand->job);
    const Time edge = self->edges[class->queue];
    if (!window_is_open(self->scenario->queues[class->queue].run_window, now))
        return (Verdict){REASON_WINDOW, NO_ID, edge, SCOPE_ALIKE, .lasts = true};
    if (!(class->deadlines & DEADLINE_WINDOW) || now + job->limit <= edge)
        return ADMITTED;
    /* No job's limit is below its estimate. */
    return (Verdict){REASON_POLICY, class->queue,
                     .scope = now + job->estimate > edge ? SCOPE_LONGER : SCOPE_JOB,
                     .any_likeness = !self->mixed[class->queue], .estimate = edge - now + 1};
}

static char *windows_describe(void *state, JobId job, const Verdict *verdict) {
    const RunWindows *self = state;
    const char *queue = self->scenario->queues[model_class(self->context->model, job)->queue].name;
    return verdict->reason == REASON_WINDOW
               ? g_strdup_printf("the run window of queue %s is closed", queue)
               : g_strdup_printf("its run limit reaches past the closing of the run window of queue %s",
                                 queue);
}

static bool windows_resume(void *state, const Running *running, Time now) {
    return window_is_open(((const RunWindows *)state)->scenario->queues[running->class->queue].run_window,
                          now);
}

static bool windows_may_displace(void *state, const JobClass *class, const Running *suspended) {
    return job_control_may_displace(((const RunWindows *)state)->scenario, class, suspended);
}

const Policy policy_run_window = {
    .word = "run-window",
    .rank = 11,
    .needs = NEEDS_START_ORDER,
    .applies = windows_apply,
    .create = windows_create,
    .destroy = windows_destroy,
    .advance = windows_advance,
    .next_alarm = windows_next_alarm,
    .likeness = windows_likeness,
    .concerns = windows_concern,
    .admit = windows_admit,
    .resumes = windows_resume,
    .describe = windows_describe,
    .stays_in_partition = true,
    .may_displace = windows_may_displace,
};
