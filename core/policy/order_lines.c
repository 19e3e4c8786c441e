/* LSF's order of queues, which goes by their lines, and job priority that rises over time. */
#include "core/policy/job_ages.h"

/* Lines follow priority unless queues of one priority are apart, or those of several are together. */
static bool lines_apply(const Scenario *scenario) {
    for (uint32_t queue = 0; queue < scenario->queue_count; queue++)
        if (scenario->queues[queue].user_first || scenario->queues[queue].aps)
            return true;
    return false;
}

static bool lines_class_order(void *state, const JobClass *class, ClassOrder *order) {
    const PolicyContext *context = state;
    order->levels[0] = context->model->scenario->queues[class->queue].line;
    return false;
}

const Policy policy_queue_lines = {
    .word = "queue-lines",
    .rank = 1,
    .applies = lines_apply,
    .class_order = lines_class_order,
};

typedef struct {
    JobAges ages;
    Time estimates; /* how many a key tells apart below the priority: 1 unless the order is sjf */
} Ageing;

static bool ageing_applies(const Scenario *scenario) {
    return scenario->queue_rules.ageing > 0;
}

/* Each of these would take the place of its keys. */
static bool ageing_check(const Scenario *scenario, GError **error) {
    const Node *scheduler = node_get(scenario->settings, "scheduler");
    const char *other = value_is(scheduler, "order", "multifactor")              ? "order: multifactor"
                        : node_get(scheduler, "preempt")                         ? "scheduler.preempt"
                        : node_count(node_get(scenario->settings, "quotas")) > 0 ? "quotas"
                                                                                 : NULL;
    return !other ||
           fail_at(error, node_get(scheduler, "job_priority")->where,
                   "scheduler.job_priority.increment is LSF's rule, and cannot be used with %s", other);
}

static void *ageing_create(const PolicyContext *context) {
    Ageing *self = g_new(Ageing, 1);
    job_ages_init(&self->ages, context->model, true);
    const bool sjf = value_is(node_get(context->settings, "scheduler"), "order", "sjf");
    self->estimates = sjf ? INT64_MAX / self->ages.key_count : 1;
    return self;
}

static void ageing_destroy(void *state) {
    job_ages_clear(&((Ageing *)state)->ages);
    g_free(state);
}

static void ageing_job_changed(void *state, const JobChange *change, Time now) {
    job_ages_note(&((Ageing *)state)->ages, change, now);
}

static bool ageing_class_order(G_GNUC_UNUSED void *state, G_GNUC_UNUSED const JobClass *class,
                               ClassOrder *order) {
    order->levels[1] = 0;
    return true;
}

static int64_t ageing_key(void *state, JobId job, G_GNUC_UNUSED Time now, G_GNUC_UNUSED Time *valid_until) {
    const Ageing *self = state;
    return job_ages_key(&self->ages, job) * self->estimates +
           MIN(self->ages.model->jobs[job].estimate, self->estimates - 1);
}

const Policy policy_priority_over_time = {
    .word = "priority-over-time",
    .rank = 2,
    .applies = ageing_applies,
    .check = ageing_check,
    .create = ageing_create,
    .destroy = ageing_destroy,
    .job_changed = ageing_job_changed,
    .class_order = ageing_class_order,
    .job_key = ageing_key,
};
