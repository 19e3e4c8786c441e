/* Preemption between queues: whom a queue with `preempts` takes, who is spared, and for how long. */
#include "core/base/heap.h"
#include "core/model/guarantees.h"
#include "core/policy/job_control.h"
#include "core/policy/victim_order.h"

#include <math.h>

typedef struct {
    const PolicyContext *context;
    const Model *model;
    VictimList *list;     /* NULL under VICTIM_LATEST, which needs none */
    bool spares;          /* some running job may be spared */
    uint64_t *guaranteed; /* a bitset of the classes that have a guarantee */
    /* By job. Each is NULL unless some class has the rule that needs it. */
    uint32_t *preemptions;
    Time *queued_at;
    Heap delays;    /* pending jobs, by when they may preempt */
    Heap intervals; /* Running.slot, by when the job may be preempted */
} QueuePreemption;

static bool queues_apply(const Scenario *scenario) {
    for (uint32_t queue = 0; queue < scenario->queue_count; queue++)
        if (scenario->queues[queue].preempt_count > 0)
            return true;
    return false;
}

/* A job preempts by one policy only, and under two, jobs could preempt each other for ever. */
static bool queues_check(const Scenario *scenario, GError **error) {
    const Node *slurm = node_get(node_get(scenario->settings, "scheduler"), "preempt");
    const Node *quotas = node_get(scenario->settings, "quotas");
    if (!slurm && node_count(quotas) == 0)
        return true;
    return fail_at(error, (slurm ? slurm : quotas)->where, "give either %s or queues' `preempts`, not both",
                   slurm ? "scheduler.preempt" : "quotas");
}

static bool rules_spare(const PreemptRules *rules) {
    return rules->run_time != NEVER || isfinite(rules->run_part) || rules->finish_time > 0 ||
           rules->finish_part > 0 || rules->interval > 0 || rules->total_time != NEVER ||
           rules->count != INT64_MAX;
}

static void *queues_create(const PolicyContext *context) {
    const Model *model = context->model;
    const QueueRules *rules = &model->scenario->queue_rules;
    QueuePreemption *self = g_new(QueuePreemption, 1);
    *self = (QueuePreemption){context, model,
                              rules->victim_order == VICTIM_LATEST ? NULL : victim_list_new(context),
                              .spares = rules->spare_exclusive || rules->spare_backfill,
                              .guaranteed = bitset_new(model->class_count)};
    for (const JobClass *class = model->classes; class < model->classes + model->class_count; class ++) {
        if (!class->shape)
            continue;
        const bool guaranteed = class_has_guarantee(model->scenario, class);
        if (guaranteed)
            bitset_add(self->guaranteed, (uint32_t)(class - model->classes));
        self->spares |= guaranteed || rules_spare(class->preempt);
        if (class->preempt->count != INT64_MAX && !self->preemptions)
            self->preemptions = g_new0(uint32_t, model->job_count);
        if (class->preempt->delay > 0 && !self->queued_at)
            self->queued_at = g_new0(Time, model->job_count);
    }
    return self;
}

static void queues_destroy(void *state) {
    QueuePreemption *self = state;
    victim_list_free(self->list);
    g_free(self->guaranteed);
    g_free(self->preemptions);
    g_free(self->queued_at);
    heap_clear(&self->delays);
    heap_clear(&self->intervals);
    g_free(self);
}

static const Queue *queue_of(const QueuePreemption *self, const JobClass *class) {
    return &self->model->scenario->queues[class->queue];
}

static bool queues_preempt(void *state, const JobClass *class) {
    const QueuePreemption *self = state;
    return queue_of(self, class)->preempt_count > 0 &&
           !(class->shape->exclusive && self->model->scenario->queue_rules.spare_exclusive);
}

/* ---- What time changes ---- */

static void delay_follow(QueuePreemption *self, const JobChange *change, Time now) {
    const JobClass *class = model_class(self->model, change->job);
    if (change->change == CHANGE_QUEUED) {
        self->queued_at[change->job] = now;
        if (class->preempt->delay > 0 && queues_preempt(self, class))
            heap_set(&self->delays, change->job, now + class->preempt->delay);
    } else if (change->change == CHANGE_UNSTARTED &&
               self->queued_at[change->job] + class->preempt->delay > now) {
        heap_set(&self->delays, change->job, self->queued_at[change->job] + class->preempt->delay);
    } else {
        heap_remove(&self->delays, change->job);
    }
}

/* A job that is evicted while it is suspended is migrating, and one outside its run window is shut out. */
static bool is_preemption(const QueuePreemption *self, const JobChange *change, Time now) {
    return change->evicted &&
           (change->change == CHANGE_SUSPENDED || !running_is_suspended(change->running)) &&
           window_is_open(queue_of(self, change->running->class)->run_window, now);
}

static void queues_job_changed(void *state, const JobChange *change, Time now) {
    QueuePreemption *self = state;
    const Running *running = change->running;
    if (self->list)
        victim_list_note(self->list, change);
    if (self->queued_at)
        delay_follow(self, change, now);
    if (!running || !self->spares)
        return;
    if (self->preemptions)
        self->preemptions[change->job] += is_preemption(self, change, now);
    const Time interval = running->class->preempt->interval;
    if (interval > 0 && (change->change == CHANGE_STARTED || change->change == CHANGE_RESUMED))
        heap_set(&self->intervals, running->slot, now + interval);
    else if (interval > 0)
        heap_remove(&self->intervals, running->slot);
}

static void queues_advance(void *state, Time now) {
    QueuePreemption *self = state;
    const PolicyContext *context = self->context;
    while (heap_first_time(&self->delays) <= now)
        context->touch(
            context, self->model->queue_partition[model_class(self->model, heap_pop(&self->delays))->queue]);
    while (heap_first_time(&self->intervals) <= now)
        context->expose(context, running_set_slot(context->running, heap_pop(&self->intervals)));
}

static Time queues_next_alarm(const void *state) {
    const QueuePreemption *self = state;
    return MIN(heap_first_time(&self->delays), heap_first_time(&self->intervals));
}

/* ---- Victims ---- */

static bool kind_is_spared(const QueuePreemption *self, const JobClass *class, uint32_t by_queue) {
    if (bitset_has(self->guaranteed, (uint32_t)(class - self->model->classes)) &&
        !self->model->scenario->guarantees->queue_ignores[by_queue])
        return true;
    const QueueRules *rules = &self->model->scenario->queue_rules;
    return (rules->spare_exclusive && class->shape->exclusive) ||
           (rules->spare_backfill && queue_of(self, class)->backfill);
}

static bool queues_may_take(void *state, uint32_t queue, const JobClass *victim) {
    const QueuePreemption *self = state;
    return queue_may_preempt(&self->model->scenario->queues[queue], victim->queue) &&
           !kind_is_spared(self, victim, queue);
}

static bool is_spared(const QueuePreemption *self, const Running *running, uint32_t by_queue, Time now) {
    const PreemptRules *rules = running->class->preempt;
    if (kind_is_spared(self, running->class, by_queue) || heap_has(&self->intervals, running->slot) ||
        (self->preemptions && self->preemptions[running->demand.job] >= rules->count))
        return true;
    const Time run_time = running_run_time(running, now);
    if (run_time >= rules->run_time || now - running->start - run_time >= rules->total_time)
        return true;
    if (!isfinite(rules->run_part) && rules->finish_time == 0 && rules->finish_part == 0)
        return false;
    const Time estimate = self->model->jobs[running->demand.job].estimate, left = estimate - run_time;
    return estimate != NEVER &&
           ((double)run_time >= rules->run_part * (double)estimate ||
            (rules->finish_time > 0 && left <= rules->finish_time) ||
            (rules->finish_part > 0 && (double)left <= rules->finish_part * (double)estimate));
}

/* Only a shared resource or a limit can make a job in another partition worth stopping. */
static bool is_in_reach(const QueuePreemption *self, const Demand *demand, uint32_t queue) {
    const Model *model = self->model;
    const JobClass *class = model_class(model, demand->job);
    bool in_reach = model->queue_partition[queue] == model->queue_partition[class->queue] ||
                    placer_traits(self->context->placer, demand->shape)->claims_shared;
    for (uint32_t i = 0; !in_reach && i < class->counter_count; i++)
        in_reach = model->counters[class->counters[i]].reclaimable;
    return in_reach && self->context->running->latest[queue];
}

static Running *latest_next(const QueuePreemption *self, const Demand *demand, const Queue *queue,
                            VictimCursor *cursor) {
    Running *next = cursor->last ? cursor->last->earlier : NULL;
    while (!next && cursor->index < queue->preempt_count) {
        const uint32_t low = queue->preempts[cursor->index++];
        next = is_in_reach(self, demand, low) ? self->context->running->latest[low] : NULL;
    }
    return next;
}

static Running *listed_next(const QueuePreemption *self, const Demand *demand, const Queue *queue,
                            VictimCursor *cursor) {
    if (cursor->index == 0)
        victim_list_begin(self->list);
    Running *next = cursor->index > 0 ? victim_list_next(self->list) : NULL;
    while (!next && cursor->index < queue->preempt_count) {
        const uint32_t first = cursor->index;
        bool any = false;
        for (; cursor->index < queue->preempt_count &&
               queue->preempt_ranks[cursor->index] == queue->preempt_ranks[first];
             cursor->index++)
            any |= is_in_reach(self, demand, queue->preempts[cursor->index]);
        if (any) {
            victim_list_choose(self->list, &queue->preempts[first], cursor->index - first);
            next = victim_list_next(self->list);
        }
    }
    return next;
}

static Running *queues_next_victim(void *state, const Demand *demand, VictimCursor *cursor, Time now) {
    const QueuePreemption *self = state;
    if (heap_has(&self->delays, demand->job)) {
        /* An empty round tells the scheduler that this failure says nothing of other jobs. */
        cursor->again = cursor->round == 0;
        return NULL;
    }
    const uint32_t own = model_class(self->model, demand->job)->queue;
    const Queue *queue = &self->model->scenario->queues[own];
    do
        cursor->last = (self->list ? listed_next : latest_next)(self, demand, queue, cursor);
    while (cursor->last && self->spares && is_spared(self, cursor->last, own, now));
    return cursor->last;
}

static Eviction queues_eviction(void *state, const Running *victim, G_GNUC_UNUSED JobId by) {
    const QueuePreemption *self = state;
    return job_control_eviction(self->model->scenario, queue_of(self, victim->class)->when_preempted);
}

static bool queues_may_displace(void *state, const JobClass *class, const Running *suspended) {
    return job_control_may_displace(((const QueuePreemption *)state)->model->scenario, class, suspended);
}

const Policy policy_queue_preemption = {
    .word = "queue-preemption",
    .rank = 50,
    .needs = NEEDS_START_ORDER | NEEDS_HOST_LISTS,
    .applies = queues_apply,
    .check = queues_check,
    .create = queues_create,
    .destroy = queues_destroy,
    .advance = queues_advance,
    .next_alarm = queues_next_alarm,
    .job_changed = queues_job_changed,
    .preempts = queues_preempt,
    .next_victim = queues_next_victim,
    .may_take = queues_may_take,
    .eviction = queues_eviction,
    .may_displace = queues_may_displace,
    .victims_by_queue = true,
};
