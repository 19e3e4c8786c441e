/* Admission by the limits of Slurm's associations, QOS and partitions. A job over one is held, and blocks
 * nobody. */
#include "core/policy/tres_rules.h"

#include <math.h>
#include <string.h>

/* Amounts are sums of fractions, so they are compared with this much to spare. */
#define SLACK 1e-6

/* A job with no time limit counts as one with a year's. */
#define LONGEST (365 * DAY)

enum {
    TIMED_KINDS = 1U << RULE_RUN_MINUTES | 1U << RULE_USED_MINUTES | 1U << RULE_USED_WALL,
    /* A verdict's subject is a tally, or this for a limit on one job. */
    SUBJECT_JOB = INT32_MAX,
};

typedef struct {
    const PolicyContext *context;
    Accounting *accounting;
    const Model *model;
    TresRules rules;
    bool safe, needs_association, needs_qos, refuses_for_queue;
    GHashTable *refusals; /* a set of texts, which it owns */
    /* For the limits that time lifts. */
    Time as_of;
    int64_t timed_pending;
} TresLimits;

static bool applies(const Scenario *scenario) {
    return policy_accounting.applies(scenario);
}

static void *create(const PolicyContext *context) {
    Accounting *accounting = context->state_of(context, &policy_accounting);
    Arena *arena = accounting->arena;
    TresLimits *limits = arena_array(arena, TresLimits, 1);
    *limits = (TresLimits){
        .context = context,
        .accounting = accounting,
        .model = context->model,
        .safe = accounting_enforces(context->settings, "safe"),
        .needs_association =
            accounting_enforces(context->settings, "associations") && node_get(context->settings, "accounts"),
        .needs_qos = accounting_enforces(context->settings, "qos"),
        .refuses_for_queue = accounting_enforces(context->settings, "partitions"),
        .refusals = arena_own(arena, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              (GDestroyNotify)g_hash_table_unref),
        .as_of = accounting->last_period,
    };
    tres_rules_init(&limits->rules, accounting);
    if (limits->rules.kinds & TIMED_KINDS)
        accounting_keep_usage(accounting, true);
    bool guards_access = limits->needs_association || limits->needs_qos;
    NODE_EACH (queue, node_get(context->settings, "queues"))
        guards_access |= node_get(queue, "allow_accounts") || node_get(queue, "allow_qos");
    return limits->rules.kinds || guards_access ? limits : NULL;
}

static const RuleSet *set_of(const TresLimits *limits, const JobClass *class) {
    return limits->rules.classes[class - limits->model->classes];
}

static uint32_t likeness(void *state, const JobClass *class) {
    const RuleSet *set = set_of(state, class);
    return set->count ? set->id + 1 : 0;
}

/* Whether what a job is given may be more than it asked for, so that the rule must judge its allocations too.
 */
static bool judges_allocations(const TresLimits *limits, const TresRule *rule, const JobClass *class) {
    return (rule->type->kind == RULE_HELD || rule->type->kind == RULE_JOB) &&
           (rule->tres != TRES_GPU || class->shape->exclusive ||
            !placer_traits(limits->context->placer, class->shape)->rigid);
}

static uint32_t concerns(void *state, const JobClass *class) {
    const RuleSet *set = set_of(state, class);
    uint32_t concern = set->count || set->tally_count ? CONCERN_ADMIT : 0;
    for (uint32_t i = 0; i < set->count; i++)
        concern |= judges_allocations(state, &set->rules[i], class) ? CONCERN_FILTER : 0;
    return concern;
}

/* The limit that a job asked for, which is not the one that it is killed at if the record shows another. */
static Time limit_of(const TresLimits *limits, JobId job) {
    const Time own = model_source(limits->model, job)->limit;
    return own != NEVER ? own : limits->model->jobs[job].limit;
}

static double limit_minutes(const TresLimits *limits, JobId job) {
    return (double)MIN(limit_of(limits, job), LONGEST) / MINUTE;
}

/* A job that the record shows to have run was let in then, whatever has changed since. */
static bool has_run(const TresLimits *limits, JobId job) {
    return model_source(limits->model, job)->start != NEVER;
}

static bool is_excused(const TresLimits *limits, const TresRule *rule, JobId job) {
    return rule->row == NO_ID && has_run(limits, job);
}

static double usage_factor(const TresLimits *limits, JobId job) {
    return limits->accounting
        ->usage_factors[limits->accounting->tree.classes[limits->model->jobs[job].class_id].qos];
}

/* What a job adds to what a rule measures. Slurm counts billing in whole numbers. */
static double job_measure(const TresLimits *limits, const TresRule *rule, JobId job, const double *amounts) {
    const double amount =
        rule->tres == TRES_BILLING ? floor(amounts[TRES_BILLING] + SLACK) : amounts[rule->tres];
    switch (rule->type->kind) {
    case RULE_JOB_PER_NODE:
        return amount / amounts[TRES_NODE];
    case RULE_JOB_MINUTES:
        return limit_of(limits, job) == NEVER ? 0 : amount * limit_minutes(limits, job);
    case RULE_RUN_MINUTES:
    case RULE_USED_MINUTES:
        return amount * limit_minutes(limits, job) * usage_factor(limits, job);
    case RULE_JOB_WALL:
        return limit_of(limits, job) == NEVER ? 0 : limit_minutes(limits, job);
    case RULE_USED_WALL:
        return limit_minutes(limits, job);
    case RULE_RUNNING:
    case RULE_SUBMITTED:
        return 1;
    default:
        return amount;
    }
}

/* Whether a job passes a rule even with no other job there. */
static bool breaks_alone(const TresLimits *limits, const TresRule *rule, double own) {
    if (rule->type->kind == RULE_JOB_LEAST)
        return own < rule->cap - SLACK;
    return own > rule->cap + SLACK && (rule->type->kind < RULE_USED_MINUTES || limits->safe);
}

static double minutes_used(const TresLimits *limits, const TresRule *rule) {
    const Accounting *accounting = limits->accounting;
    const size_t at =
        (size_t)rule->row * accounting->columns +
        (rule->type->kind == RULE_USED_WALL ? accounting->columns - 1 : USAGE_TRES + rule->tres);
    return floor((accounting->usage[at] + accounting->recent[at]) / 60 + SLACK);
}

static bool breaks_with_others(const TresLimits *limits, const TresRule *rule, double own) {
    const TresTally *tally = &limits->rules.tallies.items[rule->tally];
    const double room = rule->cap + SLACK - own;
    switch (rule->type->kind) {
    case RULE_HELD: /* hosts that the tally has already may do, which the filter judges */
        return rule->tres != TRES_NODE && tally->held[rule->tres] > room;
    case RULE_RUN_MINUTES:
        return floor(tally->run_minutes[rule->tres] + SLACK) > room;
    case RULE_RUNNING:
    case RULE_SUBMITTED:
        return (double)tally->running > room;
    case RULE_USED_MINUTES:
        return minutes_used(limits, rule) >= rule->cap ||
               (limits->safe &&
                minutes_used(limits, rule) + floor(tally->run_minutes[rule->tres] + SLACK) > room);
    case RULE_USED_WALL:
        return minutes_used(limits, rule) >= rule->cap || (limits->safe && minutes_used(limits, rule) > room);
    default:
        return false;
    }
}

/* The first rule that holds a job, or NULL. */
static const TresRule *rule_broken(const TresLimits *limits, JobId job) {
    const RuleSet *set = set_of(limits, model_class(limits->model, job));
    double asked[MAX_TRES];
    tres_requested(&limits->accounting->tres, job, asked);
    for (const TresRule *rule = set->rules; rule && rule < set->rules + set->count; rule++) {
        const double own = job_measure(limits, rule, job, asked);
        if (!is_excused(limits, rule, job) &&
            (breaks_alone(limits, rule, own) ||
             (rule->tally != NO_ID && own > 0 && breaks_with_others(limits, rule, own))))
            return rule;
    }
    return NULL;
}

static Verdict verdict_of(const TresRule *rule) {
    const RuleKind kind = rule->type->kind;
    const bool by_time = kind == RULE_JOB_MINUTES || kind == RULE_JOB_WALL || 1U << kind & TIMED_KINDS;
    const bool by_memory = rule->tres == TRES_MEM || rule->tres == TRES_BILLING;
    const Scope scope = by_time || rule->row == NO_ID || (by_memory && kind == RULE_JOB_LEAST) ? SCOPE_JOB
                        : by_memory                                                            ? SCOPE_LARGER
                                                                                               : SCOPE_ALIKE;
    return (Verdict){REASON_POLICY, rule->tally == NO_ID ? SUBJECT_JOB : rule->tally, .scope = scope,
                     .lasts = scope == SCOPE_ALIKE};
}

static Verdict admit(void *state, const Demand *demand, Time now G_GNUC_UNUSED) {
    const TresRule *rule = rule_broken(state, demand->job);
    return rule ? verdict_of(rule) : ADMITTED;
}

static uint32_t hosts_beyond(const TresTally *tally, const Placement *so_far, const Allocation *alloc) {
    uint32_t count = !g_hash_table_contains(tally->hosts, GUINT_TO_POINTER(alloc->host));
    VEC_EACH (earlier, so_far)
        count += !g_hash_table_contains(tally->hosts, GUINT_TO_POINTER(earlier->host));
    return count;
}

/* The subject is past every tally by the rule's place in its set. */
static Verdict filter(void *state, const Demand *demand, const Placement *so_far, const Allocation *alloc,
                      Time now G_GNUC_UNUSED) {
    const TresLimits *limits = state;
    const JobClass *class = model_class(limits->model, demand->job);
    const RuleSet *set = set_of(limits, class);
    double given[MAX_TRES];
    tres_allocated(&limits->accounting->tres, demand->job, so_far, alloc, given);
    for (uint32_t i = 0; i < set->count; i++) {
        const TresRule *rule = &set->rules[i];
        if (!judges_allocations(limits, rule, class) || is_excused(limits, rule, demand->job))
            continue;
        const TresTally *tally = rule->tally == NO_ID ? NULL : &limits->rules.tallies.items[rule->tally];
        const double own = job_measure(limits, rule, demand->job, given);
        const double total = !tally ? own
                             : rule->tres == TRES_NODE
                                 ? g_hash_table_size(tally->hosts) + hosts_beyond(tally, so_far, alloc)
                                 : tally->held[rule->tres] + own;
        if (own > 0 && total > rule->cap + SLACK)
            return (Verdict){REASON_POLICY, .subject = limits->rules.tallies.count + i};
    }
    return ADMITTED;
}

static char *rule_text(const TresLimits *limits, const TresRule *rule, const JobClass *class) {
    g_autofree char *reason = tres_rule_reason(limits->accounting, rule);
    g_autofree char *limit = tres_rule_describe(limits->accounting, rule, class);
    return g_strdup_printf("%s (%s)", limit, reason);
}

static char *describe(void *state, JobId job, const Verdict *verdict) {
    const TresLimits *limits = state;
    const JobClass *class = model_class(limits->model, job);
    const bool by_filter = verdict->subject != SUBJECT_JOB && verdict->subject >= limits->rules.tallies.count;
    const TresRule *rule = by_filter
                               ? &set_of(limits, class)->rules[verdict->subject - limits->rules.tallies.count]
                               : rule_broken(limits, job);
    return rule ? rule_text(limits, rule, class) : g_strdup("a limit holds it");
}

/* ---- Refusals ---- */

/* Whether a list such as [a, b] or [~c] takes in a name or, with `association`, any account from there up. */
static bool list_allows(const Associations *tree, const Node *list, const char *name, uint32_t association) {
    bool allowed = true;
    NODE_EACH (word, list)
        allowed &= *word->text == '~';
    NODE_EACH (word, list) {
        const char *listed = word->text + (*word->text == '~');
        bool meant = g_str_equal(listed, "all") || (name && g_str_equal(listed, name));
        for (uint32_t at = association; at != NO_ID; at = tree->associations.items[at].parent)
            meant |= g_str_equal(listed, tree->associations.items[at].account);
        if (meant && *word->text == '~')
            return false;
        allowed |= meant;
    }
    return allowed;
}

static char *access_refusal(const TresLimits *limits, JobId job) {
    const Accounting *accounting = limits->accounting;
    const JobClass *class = model_class(limits->model, job);
    const Membership *member = accounting_membership(accounting, class);
    const Association *association = &accounting->tree.associations.items[member->association];
    const Qos *qos = &accounting->tree.qos.items[member->qos];
    const Node *settings = limits->context->settings,
               *queue = queue_keys(limits->model->scenario, settings, class->queue);
    if (limits->needs_association && !association->keys && *class->user)
        return g_strdup("its user has no association with its account (InvalidAccount)");
    if (limits->needs_qos && (!association_has_qos(&accounting->tree, member->association, qos->name) ||
                              (!qos->keys && *class->qos && node_get(settings, "qos"))))
        return g_strdup_printf("its association may not use QOS %s (InvalidQOS)", qos->name);
    if (!list_allows(&accounting->tree, node_get(queue, "allow_accounts"), NULL, member->association))
        return g_strdup_printf("partition %s does not allow account %s (AccountNotAllowed)", queue->key,
                               association->account);
    if (!list_allows(&accounting->tree, node_get(queue, "allow_qos"), qos->name, NO_ID))
        return g_strdup_printf("partition %s does not allow QOS %s (QOSNotAllowed)", queue->key, qos->name);
    return NULL;
}

static char *limit_refusal(const TresLimits *limits, JobId job) {
    const JobClass *class = model_class(limits->model, job);
    const RuleSet *set = set_of(limits, class);
    double asked[MAX_TRES];
    tres_requested(&limits->accounting->tres, job, asked);
    for (uint32_t i = 0; i < set->count; i++) {
        const TresRule *rule = &set->rules[i];
        const bool denies =
            rule->row == NO_ID ? limits->refuses_for_queue && !has_run(limits, job) : set->denies;
        if (rule->type->kind == RULE_SUBMITTED
                ? !has_run(limits, job) &&
                      (double)limits->rules.tallies.items[rule->tally].submitted >= rule->cap
                : denies && breaks_alone(limits, rule, job_measure(limits, rule, job, asked)))
            return rule_text(limits, rule, class);
    }
    return NULL;
}

static const char *refuse(void *state, const Demand *demand) {
    const TresLimits *limits = state;
    g_autofree char *text = has_run(limits, demand->job) ? NULL : access_refusal(limits, demand->job);
    text = text ? text : limit_refusal(limits, demand->job);
    if (text && !g_hash_table_contains(limits->refusals, text))
        g_hash_table_add(limits->refusals, g_strdup(text));
    return text ? g_hash_table_lookup(limits->refusals, text) : NULL;
}

/* ---- Counting ---- */

static void host_count(GHashTable *hosts, HostId host, int32_t sign) {
    const int count = GPOINTER_TO_INT(g_hash_table_lookup(hosts, GUINT_TO_POINTER(host))) + sign;
    if (count)
        g_hash_table_insert(hosts, GUINT_TO_POINTER(host), GINT_TO_POINTER(count));
    else
        g_hash_table_remove(hosts, GUINT_TO_POINTER(host));
}

/* As Slurm does, it counts down only when a period ends. */
static double minutes_left(const TresLimits *limits, JobId job, Time start) {
    const Time end = start + MIN(limit_of(limits, job), LONGEST);
    return (double)MAX(0, end - MAX(start, limits->as_of)) / MINUTE;
}

static void occupy(void *state, const Running *running, int32_t sign) {
    TresLimits *limits = state;
    const RuleSet *set = set_of(limits, running->class);
    const TresTable *table = &limits->accounting->tres;
    const JobId job = running->demand.job;
    if (set->tally_count == 0)
        return;
    double given[MAX_TRES];
    tres_allocated(table, job, &running->placement, NULL, given);
    given[TRES_BILLING] = floor(given[TRES_BILLING] + SLACK);
    const double minutes = minutes_left(limits, job, running->start) * usage_factor(limits, job);
    for (uint32_t k = 0; k < set->tally_count; k++) {
        TresTally *tally = &limits->rules.tallies.items[set->tallies[k]];
        tally->running += sign;
        for (uint32_t i = 0; i < table->count; i++) {
            /* The last job takes the errors of rounding with it. */
            tally->held[i] = tally->running ? tally->held[i] + sign * given[i] : 0;
            tally->run_minutes[i] = tally->running ? tally->run_minutes[i] + sign * given[i] * minutes : 0;
        }
        VEC_EACH (alloc, &running->placement)
            if (tally->hosts)
                host_count(tally->hosts, alloc->host, sign);
    }
}

static void job_changed(void *state, const JobChange *change, Time now G_GNUC_UNUSED) {
    TresLimits *limits = state;
    const PolicyContext *context = limits->context;
    const RuleSet *set = set_of(limits, model_class(limits->model, change->job));
    const Change what = change->change;
    const bool frees = what == CHANGE_STOPPED || what == CHANGE_SUSPENDED || what == CHANGE_UNSTARTED;
    if (set->kinds & TIMED_KINDS)
        limits->timed_pending += (what == CHANGE_QUEUED || what == CHANGE_UNSTARTED) -
                                 (what == CHANGE_STARTED || what == CHANGE_WITHDRAWN);
    for (uint32_t k = 0; k < set->tally_count; k++) {
        limits->rules.tallies.items[set->tallies[k]].submitted +=
            (what == CHANGE_QUEUED) - (what == CHANGE_STOPPED || what == CHANGE_WITHDRAWN);
        if (frees)
            context->release(context, set->tallies[k]);
    }
}

static void advance(void *state, Time now G_GNUC_UNUSED) {
    TresLimits *limits = state;
    const Accounting *accounting = limits->accounting;
    if (!(limits->rules.kinds & TIMED_KINDS) || limits->as_of == accounting->last_period)
        return;
    limits->as_of = accounting->last_period;
    VEC_EACH (tally, &limits->rules.tallies)
        memset(tally->run_minutes, 0, accounting->tres.count * sizeof(double));
    for (uint32_t place = 0; place < accounting->charges.count; place++) {
        const Charge *charge = &accounting->charges.items[place];
        const RuleSet *set = set_of(limits, model_class(limits->model, charge->job));
        const double *rates = &accounting->rates.items[(size_t)place * accounting->columns + USAGE_TRES];
        const double minutes = minutes_left(limits, charge->job, charge->start);
        for (uint32_t k = 0; k < set->tally_count; k++)
            for (uint32_t i = 0; i < accounting->tres.count; i++)
                limits->rules.tallies.items[set->tallies[k]].run_minutes[i] += rates[i] * minutes;
    }
    if (limits->timed_pending)
        limits->context->touch(limits->context, NO_ID);
}

/* Whether an association still has a minute of past use that time will take away. */
static bool use_fades(const Accounting *accounting) {
    for (uint32_t i = USAGE_TRES; i < accounting->columns; i++)
        if (accounting->decay < 1 && accounting->usage[i] + accounting->recent[i] >= 60)
            return true;
    for (size_t i = 0;
         accounting->reset >= 0 &&
         i < (size_t)accounting_qos_row(accounting, accounting->tree.qos.count) * accounting->columns;
         i++)
        if (accounting->usage[i] + accounting->recent[i] > 0)
            return true;
    return false;
}

static Time next_alarm(const void *state) {
    const TresLimits *limits = state;
    const Accounting *accounting = limits->accounting;
    return limits->timed_pending && (accounting->charges.count || use_fades(accounting))
               ? accounting->last_period + accounting->period
               : NEVER;
}

const Policy policy_tres_limits = {
    .word = "tres-limits",
    .rank = 25,
    .help = "the limits of accounts and QOS",
    .applies = applies,
    .create = create,
    .advance = advance,
    .next_alarm = next_alarm,
    .job_changed = job_changed,
    .occupy = occupy,
    .likeness = likeness,
    .concerns = concerns,
    .refuse = refuse,
    .admit = admit,
    .filter = filter,
    .describe = describe,
    .filter_holds = true,
};
