/* Slurm's preemption: by the lists of each QOS, or by a queue's higher priority, which is its tier. */
#include "core/base/bitset.h"
#include "core/policy/accounting.h"

#include <string.h>

#define KEYS "scheduler.preempt."
#define MODES .words = "requeue cancel suspend off"

/* clang-format off */
static const Key keys[] = {
    {"scheduler.preempt", KEY_MAP, .shorthand = "by", .help = "Slurm's preemption."},
    {KEYS "by", KEY_CHOICE, .words = "qos tier", .required = true,
     .help = "A job may preempt those that its QOS lists, or those in queues of lower `priority`."},
    {KEYS "mode", KEY_CHOICE, MODES, .fallback = "requeue", .help = "What becomes of a victim (PreemptMode)."},
    {KEYS "requeue", KEY_BOOLEAN, .help = "With `false`, a job that would be requeued is cancelled (JobRequeue)."},
    {KEYS "exempt_time", KEY_DURATION, .help = "How long a job runs before it can be requeued or cancelled."},
    {KEYS "youngest_first", KEY_BOOLEAN, .help = "Victims go by the latest start, and not by priority and size."},
    {"qos.NAME.preempts", KEY_WORDS, .help = "The QOS whose jobs it may preempt, under `by: qos`."},
    {"qos.NAME.preempt_mode", KEY_CHOICE, MODES, .help = "For its own jobs as victims, under `by: qos`."},
    {"qos.NAME.grace_time", KEY_DURATION, .help = "How long they then run on first."},
    {"qos.NAME.exempt_time", KEY_DURATION, .help = "In place of the scheduler's."},
    {"queues.NAME.preempt_mode", KEY_CHOICE, MODES, .help = "For its own jobs as victims, under `by: tier`."},
    {"queues.NAME.grace_time", KEY_DURATION, .help = "How long they then run on first."},
    {0},
};
/* clang-format on */

/* Who preempts whom goes by group, which is a QOS or a queue. */
typedef struct {
    Eviction eviction; /* of its jobs */
    int64_t priority;
    bool has_jobs, can_yield, preempts, is_preempted;
    uint32_t depth; /* the longest chain of groups with jobs that preempt down to it */
} Group;

typedef struct {
    int64_t cost; /* the least goes first, and then the earliest submission */
    JobId job;
    uint32_t group;
    Time exempt_until;
    Running *running;
} Candidate;

typedef struct {
    const PolicyContext *context;
    const Accounting *accounting;
    const Model *model;
    bool by_qos, youngest_first, orders;
    Time exempt_time;
    Group *groups;
    uint32_t group_count;
    uint64_t **lists;          /* by QOS: a bitset of those that it preempts, or NULL */
    VEC(Candidate) candidates; /* in order */
    Time next_exempt_end;
} Preemption;

static const Node *own_keys(const Node *settings) {
    return node_get(node_get(settings, "scheduler"), "preempt");
}

static bool applies(const Scenario *scenario) {
    return own_keys(scenario->settings);
}

/* Walks down the lists from a QOS. `marks` has 1 for those on the way, and 2 for those that are done. */
static bool loop_check(const Node *table, const Node *qos, GHashTable *marks, GError **error) {
    const int mark = GPOINTER_TO_INT(g_hash_table_lookup(marks, qos));
    if (mark)
        return mark == 2 ||
               fail_at(error, qos->where, "QOS '%s' preempts itself, by way of others", qos->key);
    g_hash_table_insert(marks, (void *)qos, GINT_TO_POINTER(1));
    NODE_EACH (word, node_get(qos, "preempts")) {
        const Node *victim = node_get(table, word->text);
        if (victim && victim != qos && !loop_check(table, victim, marks, error))
            return false;
    }
    g_hash_table_insert(marks, (void *)qos, GINT_TO_POINTER(2));
    return true;
}

static bool check(const Scenario *scenario, GError **error) {
    const Node *table = node_get(scenario->settings, "qos"), *quotas = node_get(scenario->settings, "quotas");
    /* Under two policies, jobs could preempt each other for ever. */
    if (node_count(quotas) > 0)
        return fail_at(error, quotas->where, "give either quotas or scheduler.preempt, not both");
    g_autoptr(GHashTable) marks = g_hash_table_new(NULL, NULL);
    NODE_EACH (qos, table)
        if (!loop_check(table, qos, marks, error))
            return false;
    return true;
}

static uint32_t group_of(const Preemption *preemption, const JobClass *class) {
    return preemption->by_qos ? accounting_membership(preemption->accounting, class)->qos : class->queue;
}

static bool outranks(const Preemption *preemption, uint32_t group, uint32_t victim) {
    return preemption->by_qos
               ? group != victim && preemption->lists[group] && bitset_has(preemption->lists[group], victim)
               : preemption->groups[group].priority > preemption->groups[victim].priority;
}

static Group group_read(const Node *own, const Node *group_keys, const bool *keeps) {
    const Node *chosen =
        node_get(group_keys, "preempt_mode") ? node_get(group_keys, "preempt_mode") : node_get(own, "mode");
    const bool suspends = g_str_equal(chosen->text, "suspend");
    const bool requeues = g_str_equal(chosen->text, "requeue") && !value_is(own, "requeue", "false");
    return (Group){
        .eviction = {.mode = suspends   ? EVICT_SUSPEND
                             : requeues ? EVICT_REQUEUE
                                        : EVICT_CANCEL,
                     .grace = suspends ? 0 : value_duration(group_keys, "grace_time", 0),

                     .keeps_gpus = suspends,
                     .keeps = suspends ? keeps : NULL},
        .priority = value_integer(group_keys, "priority", 0),
        .can_yield = !g_str_equal(chosen->text, "off"),
    };
}

static void groups_read(Preemption *preemption, const Node *settings) {
    const Associations *tree = &preemption->accounting->tree;
    const Scenario *scenario = preemption->model->scenario;
    Arena *arena = preemption->accounting->arena;
    const uint32_t count = preemption->group_count =
        preemption->by_qos ? tree->qos.count : scenario->queue_count;
    /* A suspended job gives up only its CPUs. */
    bool *keeps = arena_array(arena, bool, scenario->cluster.resource_count);
    for (uint32_t i = 0; i < scenario->cluster.resource_count; i++)
        keeps[i] = i != RESOURCE_CPU;
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < tree->qos.count; i++)
        g_hash_table_insert(ids, (char *)tree->qos.items[i].name, GUINT_TO_POINTER(i));
    preemption->groups = arena_array(arena, Group, count + 1);
    preemption->lists = arena_array(arena, uint64_t *, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const Node *group_keys =
            preemption->by_qos ? tree->qos.items[i].keys : queue_keys(scenario, settings, i);
        preemption->groups[i] = group_read(own_keys(settings), group_keys, keeps);
        if (!preemption->by_qos || !node_get(group_keys, "preempts"))
            continue;
        preemption->lists[i] = arena_array(arena, uint64_t, bitset_words(count));
        NODE_EACH (word, node_get(group_keys, "preempts"))
            bitset_add(preemption->lists[i], GPOINTER_TO_UINT(g_hash_table_lookup(ids, word->text)));
    }
}

static void depth_spread(Preemption *preemption, uint32_t group) {
    for (uint32_t i = 0; preemption->lists[group] && i < preemption->group_count; i++) {
        Group *victim = &preemption->groups[i];
        if (victim->has_jobs && outranks(preemption, group, i) &&
            victim->depth <= preemption->groups[group].depth) {
            victim->depth = preemption->groups[group].depth + 1;
            depth_spread(preemption, i);
        }
    }
}

static void groups_relate(Preemption *preemption) {
    Group *groups = preemption->groups;
    for (const JobClass *class = preemption->model->classes;
         class < preemption->model->classes + preemption->model->class_count; class ++)
        if (class->shape)
            groups[group_of(preemption, class)].has_jobs = true;
    for (uint32_t i = 0; i < preemption->group_count; i++) {
        if (!groups[i].has_jobs)
            continue;
        depth_spread(preemption, i);
        for (uint32_t victim = 0; victim < preemption->group_count; victim++)
            if (groups[victim].has_jobs && groups[victim].can_yield && outranks(preemption, i, victim))
                groups[i].preempts = groups[victim].is_preempted = true;
    }
}

static void *create(const PolicyContext *context) {
    const Node *own = own_keys(context->settings);
    Preemption *preemption = g_new(Preemption, 1);
    *preemption = (Preemption){
        .context = context,
        .accounting = context->state_of(context, &policy_accounting),
        .model = context->model,
        .by_qos = value_is(own, "by", "qos"),
        .youngest_first = value_is(own, "youngest_first", "true"),
        .orders = value_is(node_get(context->settings, "scheduler"), "order", "fifo"),
        .exempt_time = value_duration(own, "exempt_time", 0),
        .next_exempt_end = NEVER,
    };
    groups_read(preemption, context->settings);
    groups_relate(preemption);
    return preemption;
}

static void destroy(void *state) {
    g_free(((Preemption *)state)->candidates.items);
    g_free(state);
}

/* A job goes after those that may preempt it, whatever its queue. */
static bool class_order(void *state, const JobClass *class, ClassOrder *order) {
    const Preemption *preemption = state;
    if (preemption->by_qos)
        order->depth = preemption->groups[group_of(preemption, class)].depth;
    return preemption->orders;
}

/* In the order of submission, a requeued job goes to the back. */
static int64_t job_key(void *state, JobId job, Time now G_GNUC_UNUSED, Time *valid_until G_GNUC_UNUSED) {
    return accounting_submission(((const Preemption *)state)->accounting, job);
}

static Time exempt_time_of(const Preemption *preemption, const JobClass *class) {
    const Associations *tree = &preemption->accounting->tree;
    uint32_t order[2];
    membership_qos_order(tree, *accounting_membership(preemption->accounting, class), order);
    const Time second = order[1] == NO_ID ? preemption->exempt_time
                                          : value_duration(tree->qos.items[order[1]].keys, "exempt_time",
                                                           preemption->exempt_time);
    return value_duration(tree->qos.items[order[0]].keys, "exempt_time", second);
}

/* It stays the same while the job is suspended, so that the candidate is found again. */
static int64_t cost_of(const Preemption *preemption, const Running *running, const Group *group) {
    return preemption->youngest_first
               ? -running->start
               : group->priority * (MAX_HOSTS + 1) + running_full_placement(running)->count;
}

/* Where a candidate is, or belongs. */
static uint32_t place_of(const Preemption *preemption, int64_t cost, JobId job) {
    uint32_t low = 0, high = preemption->candidates.count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        const Candidate *other = &preemption->candidates.items[middle];
        if (other->cost < cost || (other->cost == cost && other->job < job))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void job_changed(void *state, const JobChange *change, Time now) {
    Preemption *preemption = state;
    const Running *running = change->running;
    const uint32_t id = running ? group_of(preemption, running->class) : NO_ID;
    if (!running || !preemption->groups[id].is_preempted)
        return;
    const Group *group = &preemption->groups[id];
    const int64_t cost = cost_of(preemption, running, group);
    const uint32_t place = place_of(preemption, cost, change->job),
                   after = preemption->candidates.count - place;
    if (change->change == CHANGE_STARTED || change->change == CHANGE_RESUMED) {
        const Time exempt_until =
            running->start +
            (group->eviction.mode == EVICT_SUSPEND ? 0 : exempt_time_of(preemption, running->class));
        (void)vec_add(&preemption->candidates);
        Candidate *at = &preemption->candidates.items[place];
        memmove(at + 1, at, after * sizeof *at);
        *at = (Candidate){cost, change->job, id, exempt_until, (Running *)running};
        if (exempt_until > now)
            preemption->next_exempt_end = MIN(preemption->next_exempt_end, exempt_until);
    } else if (after > 0 && preemption->candidates.items[place].job == change->job) {
        Candidate *at = &preemption->candidates.items[place];
        memmove(at, at + 1, (after - 1) * sizeof *at);
        preemption->candidates.count--;
    }
}

static void advance(void *state, Time now) {
    Preemption *preemption = state;
    if (now < preemption->next_exempt_end)
        return;
    const PolicyContext *context = preemption->context;
    const Time due = preemption->next_exempt_end;
    preemption->next_exempt_end = NEVER;
    VEC_EACH (candidate, &preemption->candidates) {
        if (candidate->exempt_until > now)
            preemption->next_exempt_end = MIN(preemption->next_exempt_end, candidate->exempt_until);
        else if (candidate->exempt_until >= due)
            context->touch(context, candidate->running->partition);
    }
}

static Time next_alarm(const void *state) {
    return ((const Preemption *)state)->next_exempt_end;
}

static bool preempts(void *state, const JobClass *class) {
    const Preemption *preemption = state;
    return preemption->groups[group_of(preemption, class)].preempts;
}

static bool stands_in(const Running *running, const HostSet *hosts) {
    VEC_EACH (alloc, &running->placement)
        if (bitset_has(hosts->bits, alloc->host))
            return true;
    return false;
}

static Running *next_victim(void *state, const Demand *demand, VictimCursor *cursor, Time now) {
    const Preemption *preemption = state;
    const JobClass *class = model_class(preemption->model, demand->job);
    const uint32_t group = group_of(preemption, class);
    while (cursor->index < preemption->candidates.count) {
        const Candidate *candidate = &preemption->candidates.items[cursor->index++];
        if (outranks(preemption, group, candidate->group) && candidate->exempt_until <= now &&
            stands_in(candidate->running, class->shape->hosts))
            return candidate->running;
    }
    return NULL;
}

static Eviction eviction(void *state, const Running *victim, JobId by G_GNUC_UNUSED) {
    const Preemption *preemption = state;
    return preemption->groups[group_of(preemption, victim->class)].eviction;
}

/* Only a queue can be told apart here, so by QOS any job may. */
static bool may_displace(void *state, const JobClass *class, const Running *suspended) {
    const Preemption *preemption = state;
    return preemption->by_qos || outranks(preemption, class->queue, suspended->class->queue);
}

const Policy policy_qos_preemption = {
    .word = "qos-preemption",
    .rank = 55,
    .help = "preemption by QOS or by tier",
    .keys = keys,
    .applies = applies,
    .check = check,
    .create = create,
    .destroy = destroy,
    .advance = advance,
    .next_alarm = next_alarm,
    .job_changed = job_changed,
    .class_order = class_order,
    .job_key = job_key,
    .preempts = preempts,
    .next_victim = next_victim,
    .eviction = eviction,
    .may_displace = may_displace,
};
