/* Limits on what running jobs hold together, and an array's %n. */
#include "core/policy/limit_usage.h"
#include "core/policy/policy.h"

typedef struct {
    const PolicyContext *context;
    LimitUsage *usage, *no_usage;
    Names *counter_lists;
    Arena *texts;
    Placement scratch;
} Limits;

/* Whether there are arrays with %n is known only once the jobs are bound. */
static bool limits_apply(G_GNUC_UNUSED const Scenario *scenario) {
    return true;
}

static void *limits_create(const PolicyContext *context) {
    if (context->model->counter_count == 0)
        return NULL;
    Limits *self = g_new(Limits, 1);
    *self = (Limits){context, limit_usage_new(context->model), limit_usage_new(context->model), names_new(),
                     .texts = arena_new()};
    return self;
}

static void limits_destroy(void *state) {
    Limits *self = state;
    limit_usage_free(self->usage);
    limit_usage_free(self->no_usage);
    names_free(self->counter_lists);
    arena_free(self->texts);
    g_free(self->scratch.items);
    g_free(self);
}

static uint32_t limits_likeness(void *state, const JobClass *class) {
    const Limits *self = state;
    return names_intern(self->counter_lists, class->counters, class->counter_count * sizeof *class->counters);
}

static uint32_t limits_concern(void *state, const JobClass *class) {
    const Limits *self = state;
    if (class->counter_count == 0)
        return 0;
    bool local = false;
    for (uint32_t i = 0; i < class->counter_count; i++)
        local |= counter_is_local(&self->context->model->counters[class->counters[i]]);
    return CONCERN_ADMIT | (local ? CONCERN_FILTER : CONCERN_TOTALS);
}

static void limits_occupy(void *state, const Running *running, int32_t sign) {
    const Limits *self = state;
    if (running_is_suspended(running))
        limit_usage_record_suspended(self->usage, running->class, &running->interruption->full, sign);
    else if (!running_is_remnant(running))
        limit_usage_record(self->usage, running->class, &running->placement, sign);
    for (uint32_t i = 0; sign < 0 && i < running->class->counter_count; i++)
        self->context->release(self->context, running->class->counters[i]);
}

static Verdict limits_admit(void *state, const Demand *demand, G_GNUC_UNUSED Time now) {
    const Limits *self = state;
    const JobClass *class = model_class(self->context->model, demand->job);
    const uint32_t counter = limit_usage_blocker(self->usage, class, demand);
    if (counter == NO_ID)
        return ADMITTED;
    const bool any_size =
        limit_usage_blocker(self->usage, class, &(Demand){.shape = demand->shape}) == counter;
    return (Verdict){REASON_LIMIT, counter, .scope = any_size ? SCOPE_ALIKE : SCOPE_LARGER, .lasts = any_size,
                     .reclaimable = self->context->model->counters[counter].reclaimable};
}

static Verdict limits_filter(void *state, const Demand *demand, const Placement *so_far,
                             const Allocation *alloc, G_GNUC_UNUSED Time now) {
    const Limits *self = state;
    const uint32_t counter =
        limit_usage_refuser(self->usage, model_class(self->context->model, demand->job), so_far, alloc);
    if (counter == NO_ID)
        return ADMITTED;
    return (Verdict){REASON_LIMIT, counter, .scope = SCOPE_LARGER,
                     .reclaimable = self->context->model->counters[counter].reclaimable};
}

static bool limits_resume(void *state, const Running *running, G_GNUC_UNUSED Time now) {
    const Limits *self = state;
    const Placement *full = &running->interruption->full;
    Placement so_far = {.items = full->items};
    for (; running->class->counter_count > 0 && so_far.count < full->count; so_far.count++)
        if (limit_usage_refuser(self->usage, running->class, &so_far, &full->items[so_far.count]) != NO_ID)
            return false;
    return true;
}

/* A job on the idle cluster, and the first counter that it has passed there. */
typedef struct {
    const LimitUsage *no_usage;
    const JobClass *class;
    uint32_t passed;
} Alone;

static bool alone_allows(void *context, const Placement *so_far, const Allocation *alloc) {
    Alone *alone = context;
    const uint32_t counter = limit_usage_refuser(alone->no_usage, alone->class, so_far, alloc);
    alone->passed = alone->passed == NO_ID ? counter : alone->passed;
    return counter == NO_ID;
}

static const char *limits_refuse(void *state, const Demand *demand) {
    Limits *self = state;
    const PolicyContext *context = self->context;
    const JobClass *class = model_class(context->model, demand->job);
    Alone alone = {self->no_usage, class, limit_usage_blocker(self->no_usage, class, demand)};
    if (class->counter_count == 0 ||
        (alone.passed == NO_ID && place(context->placer, placer_idle(context->placer), demand,
                                        &(Filter){&alone, .allows = alone_allows}, &self->scratch)))
        return NULL;
    return arena_printf(self->texts, "by itself it is over %s", context->model->counters[alone.passed].name);
}

const Policy policy_limits = {
    .word = "limits",
    .rank = 20,
    .applies = limits_apply,
    .create = limits_create,
    .destroy = limits_destroy,
    .occupy = limits_occupy,
    .likeness = limits_likeness,
    .concerns = limits_concern,
    .refuse = limits_refuse,
    .admit = limits_admit,
    .filter = limits_filter,
    .resumes = limits_resume,
    .refuses_by_class = true,
    .filter_holds = true,
};
