/* A tree of quotas that lend and borrow, as Kueue has them: admission, and the events that the other quota_
 * files work from. */
#include "core/policy/quota_state.h"

#include "core/policy/admit_quotas.h"

enum {
    PRIORITY_BITS = 30 /* a job's key has its priority's rank in these, and its quota's rank above them */
};

/* ---- Setting up ---- */

static bool quotas_check(const Scenario *scenario, GError **error) {
    const Node *order = node_get(node_get(scenario->settings, "scheduler"), "order");
    if (!g_str_equal(order->text, "fifo"))
        return fail_at(error, order->where,
                       "quotas set the order of jobs, so scheduler.order must be fifo; for shares, give "
                       "scheduler.fair_sharing");
    g_autoptr(QuotaTree) tree = quota_tree_new(scenario, error);
    return tree != NULL;
}

static void *quotas_create(const PolicyContext *context) {
    Quotas *self = g_new(Quotas, 1);
    QuotaTree *tree = quota_tree_new(context->model->scenario, NULL);
    *self = (Quotas){.context = context,
                     .model = context->model,
                     .tree = tree,
                     .quotas = g_new0(QuotaState, tree->count),
                     .jobs = big_array_new(context->model->job_count, sizeof(QuotaJob)),
                     .version = 1,
                     .changes = 1,
                     .search.source_of = g_new0(uint32_t, tree->count),
                     .trial.source_of = g_new0(uint32_t, tree->count)};
    quota_books_init(&self->books, tree);
    for (uint32_t i = 0; i < tree->count; i++) {
        QuotaState *root = &self->quotas[tree->quotas[i].root];
        self->quotas[i].first = NO_ID;
        root->reclaims |= tree->quotas[i].reclaims != EVICTS_NONE;
        if (tree->quotas[i].strict)
            *vec_add(&root->strict) = i;
    }
    quota_classes_make(self);
    return self;
}

static void quotas_destroy(void *state) {
    Quotas *self = state;
    for (uint32_t i = 0; i < self->tree->count; i++) {
        g_free(self->quotas[i].classes.items);
        g_free(self->quotas[i].held.items);
        g_free(self->quotas[i].levels.items);
        g_free(self->quotas[i].holding.items);
        g_free(self->quotas[i].strict.items);
    }
    for (uint32_t i = 0; i < self->model->class_count; i++)
        g_free(self->classes[i].assignments.items);
    void *const arrays[] = {self->quotas,
                            self->classes,
                            self->jobs,
                            self->start_numbers.items,
                            self->search.sources.items,
                            self->search.source_of,
                            self->trial.sources.items,
                            self->trial.source_of,
                            self->rounds.items,
                            self->evicted.items,
                            self->scratch.items};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    quota_books_clear(&self->books);
    quota_tree_free(self->tree);
    g_free(self);
}

static QuotaClass *class_of(const Quotas *self, const JobClass *class) {
    return &self->classes[class - self->model->classes];
}

/* ---- Classes that are held ---- */

/* Whether no job of a class can have quota, even by preempting, until something changes. */
static bool class_is_shut_out(Quotas *self, const QuotaClass *class) {
    const JobId first = self->quotas[class->quota].first;
    if (first != NO_ID && quota_class(self, first) != class)
        return true;
    VEC_EACH (assignment, &class->assignments)
        if (charge_may_preempt(self, class, &(Charge){class->quota, assignment, class->least}))
            return false;
    return true;
}

static void class_hold(Quotas *self, QuotaClass *class) {
    QuotaState *state = &self->quotas[class->quota];
    if (class->held)
        return;
    if (state->held.count == 0)
        *vec_add(&self->quotas[self->tree->quotas[class->quota].root].holding) = class->quota;
    *vec_add(&state->held) = class;
    class->held = true;
}

/* Returns whether the quota still has classes that are held. */
static bool holds_review(Quotas *self, uint32_t quota) {
    QuotaState *state = &self->quotas[quota];
    for (uint32_t i = state->held.count; i-- > 0;) {
        QuotaClass *class = state->held.items[i];
        if (class_is_shut_out(self, class))
            continue;
        class->held = false;
        state->held.items[i] = state->held.items[--state->held.count];
        self->context->release(self->context, (uint32_t)(class - self->classes));
    }
    return state->held.count > 0;
}

/* After a change in one quota, which may reach all the others of its tree. */
static void holds_review_after(Quotas *self, uint32_t quota, bool reaches_all) {
    IdList *holding = &self->quotas[self->tree->quotas[quota].root].holding;
    for (uint32_t i = holding->count; i-- > 0;)
        if ((reaches_all || holding->items[i] == quota) && !holds_review(self, holding->items[i]))
            holding->items[i] = holding->items[--holding->count];
}

/* ---- Events ---- */

static void quotas_advance(void *state, Time now) {
    Quotas *self = state;
    self->evicted.count = now == self->evicted_at ? self->evicted.count : 0;
    self->evicted_at = now;
}

static void quotas_pass_begin(void *state, G_GNUC_UNUSED uint32_t partition, G_GNUC_UNUSED uint32_t loop,
                              G_GNUC_UNUSED Time now) {
    ((Quotas *)state)->changes++;
}

static void quota_change(Quotas *self, uint32_t quota) {
    self->quotas[quota].rank_lasts = false;
    self->quotas[quota].changed_at = ++self->version;
}

static void quotas_occupy(void *state, const Running *running, int32_t sign) {
    Quotas *self = state;
    const JobId job = running->demand.job;
    QuotaClass *class = quota_class(self, job);
    if (class->assignments.count == 0)
        return; /* only a record can have started it */
    if (sign > 0 && !self->jobs[job].running) {
        const uint32_t chosen =
            class->assignments.count > 1 ? assignment_choose(self, &running->demand, &running->placement) : 0;
        self->jobs[job].assignment = (uint16_t)(chosen == NO_ID ? 0 : chosen);
    }
    const Charge charge = job_charge(self, job, self->jobs[job].assignment);
    quota_books_enter(&self->books, &charge, sign);
    for (QuotaResource resource = 0; resource < QUOTA_RESOURCES; resource++)
        class->level->used.of[resource] += sign * charge.amounts.of[resource];
    quota_change(self, class->quota);
}

static void job_run(Quotas *self, QuotaClass *class, const Running *running) {
    const JobId job = running->demand.job;
    job_list_insert(self, &class->level->running, job, false);
    self->jobs[job].slot = running->slot;
    self->jobs[job].running = true;
    vec_reserve(&self->start_numbers, running->slot + 1);
    self->start_numbers.items[running->slot] = ++self->starts;
}

/* Keeps the lists. Returns whether a strict quota has another first job. */
static bool lists_change(Quotas *self, QuotaClass *class, const JobChange *change) {
    QuotaState *state = &self->quotas[class->quota];
    const bool leaves = change->change == CHANGE_STARTED || change->change == CHANGE_WITHDRAWN;
    const bool joins = change->change == CHANGE_QUEUED || change->change == CHANGE_UNSTARTED;
    if (change->change == CHANGE_STOPPED || change->change == CHANGE_UNSTARTED) {
        job_list_remove(self, &class->level->running, change->job);
        self->jobs[change->job].running = false;
    }
    if (leaves)
        job_list_remove(self, &class->pending, change->job);
    if (joins)
        job_list_insert(self, &class->pending, change->job, true);
    if (change->change == CHANGE_STARTED)
        job_run(self, class, change->running);
    state->pending += (uint32_t)(joins - leaves);
    const JobId first = state->first;
    if (self->tree->quotas[class->quota].strict && (joins || leaves))
        state->first = quota_first_job(self, class->quota);
    return state->first != first;
}

static void quotas_job_changed(void *state, const JobChange *change, G_GNUC_UNUSED Time now) {
    Quotas *self = state;
    QuotaClass *class = quota_class(self, change->job);
    if (class->quota == NO_ID || class->assignments.count == 0)
        return;
    const bool new_first = lists_change(self, class, change);
    quota_change(self, class->quota);
    if (change->change == CHANGE_STOPPED && change->evicted)
        *vec_add(&self->evicted) = change->job;
    /* A start can make a borrower, whose jobs others may then evict. */
    const Quota *quota = &self->tree->quotas[class->quota];
    const bool started = change->change == CHANGE_STARTED, frees = change->running && !started;
    const bool offers =
        started && self->quotas[quota->root].reclaims && quota_borrows(&self->books, class->quota);
    if (frees || offers || new_first)
        holds_review_after(self, class->quota, frees || offers);
    if ((offers || new_first) && (!started || self->model->partition_count > 1))
        self->context->touch(self->context, NO_ID);
}

/* ---- Order ---- */

/* Jobs in queues that have no quota go first. Each priority is a group, as it differs in whom it may evict.
 */
static bool quotas_class_order(void *state, const JobClass *job_class, ClassOrder *order) {
    const QuotaClass *class = class_of(state, job_class);
    if (class->quota == NO_ID)
        return false;
    *order = (ClassOrder){{order->levels[0], INT64_MAX, 0}, NO_ID, class->level->group, order->depth};
    return true;
}

static int64_t quotas_job_key(void *state, JobId job, G_GNUC_UNUSED Time now,
                              G_GNUC_UNUSED Time *valid_until) {
    return quota_class(state, job)->priority_rank;
}

static int64_t quotas_group_key(void *state, G_GNUC_UNUSED uint32_t group, const JobClass *class,
                                G_GNUC_UNUSED Time now) {
    return (int64_t)quota_rank(state, class_of(state, class)->quota) << PRIORITY_BITS;
}

/* Where a rank lasts there is no fair sharing, so whether a job could find victims rests on its own quota
 * too. */
static const uint64_t *quotas_group_version(void *state, const JobClass *class) {
    const Quotas *self = state;
    const QuotaState *quota = &self->quotas[class_of(self, class)->quota];
    return quota->rank_lasts ? &quota->changed_at : &self->version;
}

/* ---- Admission ---- */

static uint32_t quotas_concern(void *state, const JobClass *job_class) {
    const QuotaClass *class = class_of(state, job_class);
    return class->quota == NO_ID ? 0 : CONCERN_ADMIT | (class->restricts ? CONCERN_FILTER : 0);
}

static const char *quotas_refuse(void *state, const Demand *demand) {
    const Quotas *self = state;
    const QuotaClass *class = quota_class(self, demand->job);
    VEC_EACH (assignment, &class->assignments)
        if (!assignment->restricts ||
            assignment_has_room(self, assignment, placer_idle(self->context->placer), demand))
            return NULL;
    return class->quota == NO_ID ? NULL
                                 : "no flavor of its quota has hosts that could hold it; a flavor's hosts "
                                   "have all of its labels";
}

static Verdict quotas_admit(void *state, const Demand *demand, G_GNUC_UNUSED Time now) {
    Quotas *self = state;
    QuotaClass *class = quota_class(self, demand->job);
    const JobId first = self->quotas[class->quota].first;
    Verdict verdict = {REASON_POLICY, (uint32_t)(class - self->classes), .scope = SCOPE_ALIKE};
    if (class->stopped) {
        verdict.lasts = true;
        return verdict;
    }
    const bool behind = first != NO_ID && job_is_ahead(self, first, demand->job) && first != demand->job;
    const uint32_t granted = behind ? NO_ID : assignment_granted(self, demand->job);
    if (granted != NO_ID && !assignment_is_passed_up(self, demand->job, granted))
        return ADMITTED;
    if (granted == NO_ID && class_is_shut_out(self, class)) {
        class_hold(self, class);
        verdict.lasts = true;
    } else if (!behind) {
        verdict.scope = class->own_mem ? SCOPE_LARGER : SCOPE_ALIKE;
        for (uint32_t i = 0; !verdict.reclaimable && i < class->assignments.count; i++) {
            const Charge charge = job_charge(self, demand->job, i);
            verdict.reclaimable = charge_may_preempt(self, class, &charge);
        }
    }
    return verdict;
}

static void quotas_filter_begin(void *state, const Demand *demand, G_GNUC_UNUSED bool preempting) {
    Quotas *self = state;
    self->choice =
        quota_class(self, demand->job)->assignments.count > 1 ? assignment_choose(self, demand, NULL) : 0;
}

/* If no flavor has room, hosts may yet be rented for the job in any that has quota. */
static Verdict quotas_filter(void *state, const Demand *demand, const Placement *so_far,
                             const Allocation *alloc, G_GNUC_UNUSED Time now) {
    Quotas *self = state;
    const QuotaClass *class = quota_class(self, demand->job);
    uint32_t chosen = self->choice;
    if (chosen == NO_ID)
        chosen = assignment_choose(self, demand,
                                   so_far->count > 0 ? so_far : &(Placement){(Allocation *)alloc, 1, 1});
    if (chosen != NO_ID && assignment_has_host(self->tree, &class->assignments.items[chosen], alloc->host))
        return ADMITTED;
    return (Verdict){REASON_POLICY, NO_ID,
                     .scope =
                         self->choice == NO_ID || class->assignments.count == 1 ? SCOPE_LARGER : SCOPE_JOB,
                     .reclaimable = true};
}

static bool quotas_preempt(void *state, const JobClass *job_class) {
    const Quotas *self = state;
    const QuotaClass *class = class_of(self, job_class);
    const Quota *quota = class->quota == NO_ID ? NULL : &self->tree->quotas[class->quota];
    return quota &&
           (quota->reclaims != EVICTS_NONE || quota->preempts == EVICTS_LOWER_OR_NEWER ||
            (quota->preempts == EVICTS_LOWER && class->level > self->quotas[class->quota].levels.items));
}

static bool quotas_preempt_now(void *state, const JobClass *class) {
    return class_may_find_victims(state, class_of(state, class));
}

const Policy policy_quotas = {
    .word = "quotas",
    .rank = 45,
    .keys = quota_keys,
    .applies = scenario_has_quotas,
    .check = quotas_check,
    .create = quotas_create,
    .destroy = quotas_destroy,
    .advance = quotas_advance,
    .pass_begin = quotas_pass_begin,
    .job_changed = quotas_job_changed,
    .occupy = quotas_occupy,
    .class_order = quotas_class_order,
    .job_key = quotas_job_key,
    .group_key = quotas_group_key,
    .group_version = quotas_group_version,
    .concerns = quotas_concern,
    .refuse = quotas_refuse,
    .admit = quotas_admit,
    .filter_begin = quotas_filter_begin,
    .filter = quotas_filter,
    .describe = quotas_describe,
    .refuses_by_class = true,
    .filter_holds = true,
    .preempts = quotas_preempt,
    .preempts_now = quotas_preempt_now,
    .next_victim = quotas_next_victim,
    .victims_suffice = quotas_victims_suffice,
};

/* ---- For observers ---- */

const QuotaBooks *quotas_books(const void *state) {
    return &((const Quotas *)state)->books;
}

bool quotas_charge(const void *state, JobId job, Charge *charge) {
    const Quotas *self = state;
    const QuotaClass *class = quota_class(self, job);
    if (class->assignments.count > 0)
        *charge = job_charge(self, job, self->jobs[job].assignment);
    return class->assignments.count > 0;
}
