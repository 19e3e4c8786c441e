/* Who goes next: "Order", in the common rules and in LSF's. Each comparison is below 0 if the first job goes
 * first, and 0 if that rule does not decide. */
#include "tests/reference/world.h"

#include <math.h>

#define HIGHER_FIRST(a, b) (((a) < (b)) - ((a) > (b)))

static int64_t job_priority(const World *world, JobId job) {
    const QueueRules *rules = &world->scenario->queue_rules;
    const Time since = world->progress[job].requeued;
    return model_class(world->model, job)->priority +
           rules->ageing * (world->now / rules->ageing_interval - since / rules->ageing_interval);
}

static double aps_term(const World *world, JobId job, ApsFactor factor, double amount) {
    const Aps *aps = ref_queue(world, job)->aps;
    if (factor != APS_FS && world->now - world->progress[job].requeued < aps->grace[factor])
        return 0;
    return fmax(-aps->limits[factor], fmin(aps->weights[factor] * amount, aps->limits[factor]));
}

/* In millionths. */
static int64_t aps_value(const World *world, JobId job, bool by_shares) {
    const uint32_t account = model_class(world->model, job)->account;
    const double size = aps_term(world, job, APS_PROC, (double)ref_shape(world, job)->least_cpu / MILLI) +
                        aps_term(world, job, APS_MEM, (double)ref_least_mem(world, job));
    const double work = aps_term(world, job, APS_JPRIORITY, (double)job_priority(world, job)) +
                        aps_term(world, job, APS_QPRIORITY, ref_queue(world, job)->priority);
    const double user = by_shares && account != NO_ID ? ref_share_priority(world, account) : 0;
    return llround(1e6 * aps_term(world, job, APS_FS, user)) +
           llround(1e6 * (aps_term(world, job, APS_RSRC, size) + aps_term(world, job, APS_WORK, work)));
}

static uint32_t depth_of(const World *world, uint32_t account) {
    return account == NO_ID ? 0 : 1 + depth_of(world, world->model->accounts[account].parent);
}

static uint32_t ancestor_at(const World *world, uint32_t account, uint32_t depth) {
    while (depth_of(world, account) > depth)
        account = world->model->accounts[account].parent;
    return account;
}

/* Goes down the tree to where the ways to two accounts part. */
static int compare_accounts(const World *world, uint32_t first, uint32_t second) {
    if (first == second)
        return 0;
    uint32_t depth = 1;
    while (ancestor_at(world, first, depth) == ancestor_at(world, second, depth))
        depth++;
    const uint32_t a = ancestor_at(world, first, depth), b = ancestor_at(world, second, depth);
    const float of_a = ref_share_priority(world, a), of_b = ref_share_priority(world, b);
    if (of_a != of_b)
        return HIGHER_FIRST(of_a, of_b);
    if (a == first || b == second)
        return HIGHER_FIRST(a == first, b == second);
    return HIGHER_FIRST(b, a);
}

/* A job that is requeued goes after those that arrive at that instant. */
static Time slurm_submission(const World *world, JobId job) {
    const Time preempted = world->progress[job].preempted;
    return preempted ? 2 * preempted + 1 : 2 * world->model->jobs[job].submit;
}

static int compare_in_line(const World *world, JobId job, JobId other, bool by_shares) {
    const Queue *queue = ref_queue(world, job);
    const JobClass *a = model_class(world->model, job), *b = model_class(world->model, other);
    if (queue->aps)
        return HIGHER_FIRST(aps_value(world, job, by_shares), aps_value(world, other, by_shares));
    if (by_shares && ref_compare_quotas(world, job, other))
        return ref_compare_quotas(world, job, other);
    int order = queue->user_first && by_shares ? compare_accounts(world, a->account, b->account) : 0;
    if (!order)
        order = HIGHER_FIRST(queue->priority, ref_queue(world, other)->priority);
    if (!order)
        order = HIGHER_FIRST(job_priority(world, job), job_priority(world, other));
    if (order || queue->user_first)
        return order;
    if (ref_uses(world, "order", "multifactor") &&
        ref_multifactor(world, job) != ref_multifactor(world, other))
        return HIGHER_FIRST(ref_multifactor(world, job), ref_multifactor(world, other));
    if (ref_uses(world, "order", "multifactor") ||
        (ref_uses(world, "order", "fifo") && ref_scheduler_key(world, "preempt")))
        return HIGHER_FIRST(slurm_submission(world, other), slurm_submission(world, job));
    if (by_shares && a->account != NO_ID && b->account != NO_ID)
        return compare_accounts(world, a->account, b->account);
    if (by_shares && a->account != b->account)
        return a->account != NO_ID ? -1 : 1;
    if (ref_uses(world, "order", "sjf"))
        return HIGHER_FIRST(world->model->jobs[other].estimate, world->model->jobs[job].estimate);
    return 0;
}

/* Jobs are numbered by submit time and trace order, so only what comes before that is compared. */
static bool outranks(const World *world, JobId job, JobId other, bool by_shares) {
    if (ref_qos_depth(world, job) != ref_qos_depth(world, other))
        return ref_qos_depth(world, job) < ref_qos_depth(world, other);
    const uint32_t line = ref_queue(world, job)->line, others = ref_queue(world, other)->line;
    return line != others ? line < others : compare_in_line(world, job, other, by_shares) < 0;
}

bool ref_order_has_groups(const World *world) {
    EACH_JOB (job, world)
        if (ref_shape(world, job) && ref_queue(world, job)->user_first &&
            world->model->accounts[model_class(world->model, job)->account].parent != NO_ID)
            return true;
    return world->quotas;
}

static JobId first_pending(const World *world, uint32_t partition, const bool *skip, bool by_shares) {
    JobId first = NO_ID;
    EACH_JOB (job, world) {
        if (world->results[job].state == JOB_PENDING && !skip[job] &&
            ref_partition(world, job) == partition &&
            (first == NO_ID || outranks(world, job, first, by_shares)))
            first = job;
    }
    return first;
}

JobId ref_first_pending(const World *world, uint32_t partition, const bool *skip) {
    return first_pending(world, partition, skip, true);
}

JobId ref_first_unranked(const World *world, uint32_t partition, const bool *skip) {
    return first_pending(world, partition, skip, false);
}
