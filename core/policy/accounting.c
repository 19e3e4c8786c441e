#include "core/policy/accounting.h"

#include "core/policy/accounting_keys.h"

#include <math.h>
#include <string.h>

typedef enum {
    RESET_DAILY,
    RESET_WEEKLY,
    RESET_MONTHLY,
    RESET_QUARTERLY,
    RESET_YEARLY,
} UsageReset;

/* The date of time 0 in a trace that has none: Monday 1 January 2001. */
#define UNDATED_ORIGIN (INT64_C(978307200) * SECOND)

bool accounting_enforces(const Node *settings, const char *word) {
    const Node *list = node_get(node_get(settings, "scheduler"), "enforce");
    const bool limits = g_str_equal(word, "limits");
    return list ? words_have(list, word) || (limits && words_have(list, "safe")) : limits;
}

bool accounting_holds_overlong(const Node *settings) {
    return node_get(node_get(settings, "scheduler"), "enforce") &&
           !accounting_enforces(settings, "partitions");
}

static bool applies(const Scenario *scenario) {
    const Node *settings = scenario->settings, *scheduler = node_get(settings, "scheduler");
    static const char *const queue_rules[] = {"qos", "allow_accounts", "allow_qos", "min_nodes", "max_nodes"};
    NODE_EACH (queue, node_get(settings, "queues"))
        for (size_t i = 0; i < G_N_ELEMENTS(queue_rules); i++)
            if (node_get(queue, queue_rules[i]))
                return true;
    return node_get(settings, "accounts") || node_get(settings, "qos") || node_get(scheduler, "preempt") ||
           node_get(scheduler, "enforce") || value_is(scheduler, "order", "multifactor");
}

static bool check(const Scenario *scenario, GError **error) {
    static const char *const known[] = {"associations", "qos", "limits", "safe", "partitions", NULL};
    NODE_EACH (word, node_get(node_get(scenario->settings, "scheduler"), "enforce"))
        if (!g_strv_contains(known, word->text))
            return fail_at(error, word->where,
                           "scheduler.enforce: '%s' is not associations, qos, limits, safe or partitions",
                           word->text);
    return associations_check(scenario->settings, error) && tres_check(scenario->settings, error);
}

static int reset_choice(const char *word) {
    static const char *const words[] = {"daily", "weekly", "monthly", "quarterly", "yearly"};
    for (int i = 0; i < (int)G_N_ELEMENTS(words); i++)
        if (g_strcmp0(words[i], word) == 0)
            return i;
    return -1;
}

static void *create(const PolicyContext *context) {
    const Node *keys = node_get(node_get(context->settings, "scheduler"), "multifactor");
    const Time half_life = value_duration(keys, "half_life", 7 * DAY),
               period = value_duration(keys, "calc_period", 5 * MINUTE);
    const Time offset = value_duration(keys, "calc_offset", 0) % period;
    Accounting *accounting = g_new(Accounting, 1);
    *accounting = (Accounting){

        .model = context->model,
        .arena = arena_new(),
        .enforces_limits = accounting_enforces(context->settings, "limits"),
        .period = period,
        .last_period = offset ? offset - period : 0,
        .decay = half_life ? MAX(0, 1 - 0.693 * SECOND / (double)half_life) : 1,
        .reset = reset_choice(node_text(keys, "usage_reset")),
        .requeues = g_hash_table_new(NULL, NULL),
    };
    tres_table_init(&accounting->tres, context, accounting->arena);
    accounting->tres.bills_largest = words_have(node_get(keys, "flags"), "max_tres");
    associations_init(&accounting->tree, context->model, context->settings);
    accounting->usage_factors = arena_array(accounting->arena, double, accounting->tree.qos.count + 1);
    for (uint32_t i = 0; i < accounting->tree.qos.count; i++)
        accounting->usage_factors[i] = value_number(accounting->tree.qos.items[i].keys, "usage_factor", 1);
    return accounting;
}

static void destroy(void *state) {
    Accounting *accounting = state;
    associations_clear(&accounting->tree);
    g_free(accounting->charges.items);
    g_free(accounting->rates.items);
    g_free(accounting->charge_of.items);
    g_hash_table_unref(accounting->requeues);
    g_free(accounting->requeue_times.items);
    arena_free(accounting->arena);
    g_free(accounting);
}

static uint32_t row_count(const Accounting *accounting) {
    return accounting_qos_row(accounting, accounting->tree.qos.count);
}

void accounting_keep_usage(Accounting *accounting, bool every_tres) {
    accounting->columns = MAX(accounting->columns, every_tres ? USAGE_TRES + accounting->tres.count + 1 : 1);
    accounting->usage =
        arena_array(accounting->arena, double, (size_t)row_count(accounting) * accounting->columns);
    accounting->recent =
        arena_array(accounting->arena, double, (size_t)row_count(accounting) * accounting->columns);
}

static bool row_decays(const Accounting *accounting, uint32_t row) {
    const uint32_t first_qos = accounting_qos_row(accounting, 0);
    return row < first_qos || !value_is(accounting->tree.qos.items[row - first_qos].keys, "no_decay", "true");
}

/* Adds so many seconds of a job's use to its association, the accounts above it and its QOS. */
static void charge_add(const Accounting *accounting, uint32_t place, double seconds, double decayed,
                       double *table) {
    const uint32_t columns = accounting->columns;
    const double *rates = &accounting->rates.items[(size_t)place * columns];
    const Membership *member = &accounting->charges.items[place].member;
    for (uint32_t row = member->association; row != NO_ID;
         row = accounting->tree.associations.items[row].parent)
        for (uint32_t i = 0; i < columns; i++)
            table[(size_t)row * columns + i] += decayed * rates[i];
    /* Only limits read the use of a QOS. */
    if (columns == 1)
        return;
    uint32_t order[2];
    membership_qos_order(&accounting->tree, *member, order);
    for (uint32_t k = 0; k < 2 && order[k] != NO_ID; k++) {
        const uint32_t row = accounting_qos_row(accounting, order[k]);
        const double amount = row_decays(accounting, row) ? decayed : seconds;
        for (uint32_t i = 0; i < columns; i++)
            table[(size_t)row * columns + i] += amount * rates[i];
    }
}

static double seconds_of(Time span) {
    return (double)span / SECOND;
}

/* Ends so many periods, in all of which the same jobs ran. Each decays what there is, and then charges each
 * job for its part of the period, which is itself decayed over its length. */
static void periods_end(Accounting *accounting, int64_t count) {
    const double length = seconds_of(accounting->period), once = pow(accounting->decay, length);
    const double later = pow(once, (double)(count - 1));
    /* What the periods after the first add for each unit of rate, once they are all over. */
    const double rest = once < 1 ? length * once * (1 - later) / (1 - once) : length * (double)(count - 1);
    const Time first_end = accounting->last_period + accounting->period;
    for (uint32_t row = 0; row < row_count(accounting); row++) {
        const double factor = row_decays(accounting, row) ? once * later : 1;
        for (size_t i = (size_t)row * accounting->columns; i < (size_t)(row + 1) * accounting->columns; i++) {
            accounting->usage[i] = (accounting->usage[i] + accounting->recent[i]) * factor;
            accounting->recent[i] = 0;
        }
    }
    accounting->last_period += count * accounting->period;
    for (uint32_t i = 0; i < accounting->charges.count; i++) {
        Charge *charge = &accounting->charges.items[i];
        const double part = seconds_of(first_end - charge->since);
        const double decayed = part * (part == length ? once : pow(accounting->decay, part));
        charge_add(accounting, i, seconds_of(accounting->last_period - charge->since), decayed * later + rest,
                   accounting->usage);
        charge->since = accounting->last_period;
    }
}

/* The latest midnight up to an instant at which use is reset. */
static Time last_reset(const Accounting *accounting, Time instant) {
    const Workload *workload = accounting->model->workload;
    const Time origin = workload->dated ? workload->origin : UNDATED_ORIGIN, epoch = origin + instant;
    const int64_t julian_epoch = 719163, today = (epoch - (epoch % DAY + DAY) % DAY) / DAY;
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_julian(&date, (guint32)MAX(1, today + julian_epoch));
    const int month = (int)g_date_get_month(&date) - 1;
    if (accounting->reset == RESET_WEEKLY)
        return (today - g_date_get_weekday(&date) % 7) * DAY - origin;
    if (accounting->reset != RESET_DAILY)
        g_date_set_dmy(&date, 1,
                       (GDateMonth)(1 + (accounting->reset == RESET_MONTHLY     ? month
                                         : accounting->reset == RESET_QUARTERLY ? month / 3 * 3
                                                                                : 0)),
                       g_date_get_year(&date));
    return (g_date_get_julian(&date) - julian_epoch) * DAY - origin;
}

static void advance(void *state, Time now) {
    Accounting *accounting = state;
    if (now - accounting->last_period < accounting->period)
        return;
    const int64_t count = (now - accounting->last_period) / accounting->period;
    const Time last = accounting->last_period + count * accounting->period;
    const Time reset = accounting->columns && accounting->reset >= 0 ? last_reset(accounting, last)
                                                                     : accounting->last_period;
    if (reset > accounting->last_period) {
        /* It takes effect at the end of the period in which it falls, before that period is charged. */
        const int64_t before = (reset - accounting->last_period - 1) / accounting->period;
        if (before)
            periods_end(accounting, before);
        const size_t bytes = (size_t)row_count(accounting) * accounting->columns * sizeof(double);
        memset(accounting->usage, 0, bytes);
        memset(accounting->recent, 0, bytes);
    }
    if (accounting->columns)
        periods_end(accounting, (last - accounting->last_period) / accounting->period);
    accounting->last_period = last;
}

static void charge_open(Accounting *accounting, JobId job, const Running *running, Time now) {
    const uint32_t columns = accounting->columns;
    const Membership member = *accounting_membership(accounting, running->class);
    const double factor = accounting->usage_factors[member.qos];
    double amounts[MAX_TRES];
    tres_allocated(&accounting->tres, job, &running->placement, NULL, amounts);
    while (accounting->charge_of.count <= running->slot)
        *vec_add(&accounting->charge_of) = NO_ID;
    accounting->charge_of.items[running->slot] = accounting->charges.count;
    *vec_add(&accounting->charges) = (Charge){job, running->slot, member, now, running->start};
    *vec_add(&accounting->rates) = factor * amounts[TRES_BILLING];
    for (uint32_t i = USAGE_TRES; i < columns; i++)
        *vec_add(&accounting->rates) =
            factor * (i + 1 == columns                 ? 1
                      : i - USAGE_TRES == TRES_BILLING ? floor(amounts[TRES_BILLING] + 1e-6)
                                                       : amounts[i - USAGE_TRES]);
}

static void charge_close(Accounting *accounting, const Running *running, Time now) {
    const uint32_t columns = accounting->columns, place = accounting->charge_of.items[running->slot];
    if (place == NO_ID)
        return;
    const double seconds = seconds_of(now - accounting->charges.items[place].since);
    /* Slurm charges a job's last stretch from the code that enforces limits. */
    if (accounting->enforces_limits && seconds > 0)
        charge_add(accounting, place, seconds, seconds * pow(accounting->decay, seconds), accounting->recent);
    const Charge last = accounting->charges.items[place] =
        accounting->charges.items[--accounting->charges.count];
    accounting->rates.count -= columns;
    memmove(&accounting->rates.items[(size_t)place * columns],
            &accounting->rates.items[accounting->rates.count], columns * sizeof(double));
    accounting->charge_of.items[last.slot] = place;
    accounting->charge_of.items[running->slot] = NO_ID;
}

/* How many jobs had been submitted by an instant. */
static uint32_t submitted_by(const Model *model, Time now) {
    uint32_t low = 0, high = model->job_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (model->jobs[middle].submit <= now)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t accounting_submission(const Accounting *accounting, JobId job) {
    const uint32_t place =
        g_hash_table_size(accounting->requeues)
            ? GPOINTER_TO_UINT(g_hash_table_lookup(accounting->requeues, GUINT_TO_POINTER(job)))
            : 0;
    if (place || accounting->requeue_times.count == 0)
        return place ? place - 1 : job;
    const Time *times = accounting->requeue_times.items, before = accounting->model->jobs[job].submit - 1;
    const uint32_t last = times_last_by(times, accounting->requeue_times.count, before);
    return (int64_t)job + last + (times[last] <= before);
}

static void requeue_note(Accounting *accounting, JobId job, Time now) {
    const uint32_t count = accounting->requeue_times.count;
    if (count == 0 || accounting->requeue_times.items[count - 1] < now)
        *vec_add(&accounting->requeue_times) = now;
    g_hash_table_insert(
        accounting->requeues, GUINT_TO_POINTER(job),
        GUINT_TO_POINTER(submitted_by(accounting->model, now) + accounting->requeue_times.count));
}

static void job_changed(void *state, const JobChange *change, Time now) {
    Accounting *accounting = state;
    if (change->change == CHANGE_STOPPED && change->evicted)
        requeue_note(accounting, change->job, now);
    if (!accounting->columns || !change->running)
        return;
    if (change->change == CHANGE_STARTED || change->change == CHANGE_RESUMED)
        charge_open(accounting, change->job, change->running, now);
    else
        charge_close(accounting, change->running, now);
}

const Policy policy_accounting = {
    .word = "accounting",
    .rank = 5,
    .help = "accounts, QOS and their past use",
    .keys = accounting_keys,
    .needs = NEEDS_USER | NEEDS_PROJECT | NEEDS_QOS,
    .applies = applies,
    .check = check,
    .create = create,
    .destroy = destroy,
    .advance = advance,
    .job_changed = job_changed,
};
