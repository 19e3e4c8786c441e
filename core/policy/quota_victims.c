/* Whether a job may preempt, and the rounds in which its victims are sought. */
#include "core/policy/quota_state.h"

#include "core/base/bitset.h"

/* ---- A quick bound ---- */

/* What a tree's borrowers have that a preemptor could take. */
static const QuotaState *root_survey(Quotas *self, uint32_t root) {
    QuotaState *survey = &self->quotas[root];
    if (survey->surveyed == self->version)
        return survey;
    survey->surveyed = self->version;
    survey->lowest_borrower = INT64_MAX;
    survey->highest_share = 0;
    for (uint32_t quota = 0; quota < self->tree->count; quota++) {
        if (!quota_borrows(&self->books, quota) || self->tree->quotas[quota].root != root)
            continue;
        if (self->tree->sharing != SHARING_OFF)
            survey->highest_share = MAX(survey->highest_share, quota_share(&self->books, quota));
        VEC_EACH (level, &self->quotas[quota].levels) {
            if (level->priority >= survey->lowest_borrower)
                break;
            survey->lowest_borrower =
                level->running.last == NO_ID ? survey->lowest_borrower : level->priority;
        }
    }
    return survey;
}

/* What the quota's own jobs that a class may evict have of a resource, in any flavor. */
static Amount own_evictable(const Quotas *self, const QuotaClass *class, QuotaResource resource) {
    const Evicts preempts = self->tree->quotas[class->quota].preempts;
    const Level *end = class->level + (preempts == EVICTS_LOWER_OR_NEWER);
    Amount sum = 0;
    for (const Level *level = self->quotas[class->quota].levels.items; preempts != EVICTS_NONE && level < end;
         level++)
        sum += level->used.of[resource];
    return sum;
}

static float share_with(Quotas *self, const Charge *charge) {
    quota_books_enter(&self->books, charge, 1);
    const float share = quota_share(&self->books, charge->quota);
    quota_books_enter(&self->books, charge, -1);
    return share;
}

/* `excess` is the least that the quota could use above its nominal amount once the job had started. */
static bool may_reclaim(Quotas *self, const QuotaClass *class, const Charge *charge, Amount excess) {
    const Quota *quota = &self->tree->quotas[class->quota];
    const bool fair = self->tree->sharing != SHARING_OFF;
    if (quota->reclaims == EVICTS_NONE ||
        (excess > 0 && !fair && !quota->preempts_to_borrow && quota->depth < 2))
        return false;
    const QuotaState *survey = root_survey(self, quota->root);
    const bool only_lower = quota->reclaims == EVICTS_LOWER || (excess > 0 && !fair && quota->depth < 2);
    if (survey->lowest_borrower >= (only_lower ? class->class->priority : INT64_MAX))
        return false;
    if (!fair || excess <= 0 || quota->depth > 1 ||
        (quota->preempts != EVICTS_NONE && class->level > self->quotas[class->quota].levels.items) ||
        quota->preempts == EVICTS_LOWER_OR_NEWER)
        return true;
    return share_with(self, charge) <= survey->highest_share;
}

bool charge_may_preempt(Quotas *self, const QuotaClass *class, const Charge *charge) {
    CHARGE_EACH (resource, charge) {
        const uint32_t column = charge->assignment->columns[resource];
        const Amount more = charge->amounts.of[resource] - own_evictable(self, class, resource);
        if (more > quota_available(&self->books, class->quota, column) &&
            !may_reclaim(self, class, charge, quota_excess(&self->books, class->quota, column) + more))
            return false;
    }
    return true;
}

/* ---- Rounds ---- */

/* A job preempts for what it lacks only if its quota's nominal amount could hold it, or a cohort below the
 * root could now, or its quota may preempt while it borrows. */
static bool charge_warrants_preemption(const Quotas *self, const Charge *charge) {
    const Quota *quota = &self->tree->quotas[charge->quota];
    const bool while_borrowing =
        quota->preempts_to_borrow || (self->tree->sharing != SHARING_OFF && quota->reclaims != EVICTS_NONE);
    MASK_EACH (resource, charge_lacks(&self->books, charge)) {
        const uint32_t column = charge->assignment->columns[resource];
        const Amount amount = charge->amounts.of[resource];
        if (amount > quota_potential(self->tree, charge->quota, column) ||
            (amount > quota->cells[column].total && !while_borrowing &&
             charge_lender(&self->books, charge, (QuotaResource)resource) == quota->root))
            return false;
    }
    return true;
}

/* Only its own quota's jobs can bring a job within its totals. */
static bool must_borrow(const Quotas *self, const QuotaClass *class, const Charge *charge) {
    CHARGE_EACH (resource, charge)
        if (quota_excess(&self->books, charge->quota, charge->assignment->columns[resource]) +
                charge->amounts.of[resource] >
            own_evictable(self, class, resource))
            return true;
    return false;
}

bool class_may_find_victims(Quotas *self, const QuotaClass *class) {
    const Quota *quota = &self->tree->quotas[class->quota];
    const bool fair = self->tree->sharing != SHARING_OFF;
    for (QuotaResource resource = 0; resource < QUOTA_RESOURCES; resource++)
        if (own_evictable(self, class, resource) > 0)
            return true;
    if (quota->reclaims == EVICTS_NONE)
        return false;
    if (quota->depth > 1 || (quota->preempts_to_borrow && !fair) || (fair && mask_count(quota->counted) > 1))
        return true;
    VEC_EACH (assignment, &class->assignments) {
        const Charge charge = {class->quota, assignment, class->least};
        if (!must_borrow(self, class, &charge) ||
            (fair && share_with(self, &charge) <= root_survey(self, quota->root)->highest_share))
            return true;
    }
    return false;
}

/* A job that must not end up borrowing has more candidates, so there may be a round of each kind. Returns how
 * many there are. */
static uint32_t rounds_list(Quotas *self, VictimSearch *search, uint32_t assignment, VictimRound rounds[2]) {
    search->charge = job_charge(self, search->job, assignment);
    if (!charge_warrants_preemption(self, &search->charge))
        return 0;
    rounds[0] = (VictimRound){assignment, true};
    if (self->tree->sharing != SHARING_OFF ||
        must_borrow(self, quota_class(self, search->job), &search->charge))
        return 1;
    search->may_borrow = false;
    victims_begin(self, search);
    if (search->sources.count == 0)
        return 0;
    bool others = false, entitled = false, under = true;
    VEC_EACH (source, &search->sources) {
        others |= source->tier != TIER_OWN;
        entitled |= source->tier == TIER_ENTITLED;
    }
    MASK_EACH (resource, search->contested)
        under &= quota_excess(&self->books, search->charge.quota,
                              search->charge.assignment->columns[resource]) < 0;
    const bool to_borrow = self->tree->quotas[search->charge.quota].preempts_to_borrow;
    if (!others || (!to_borrow && !under))
        return 1;
    rounds[0].may_borrow = to_borrow || entitled;
    rounds[1] = (VictimRound){assignment, !rounds[0].may_borrow};
    return 2;
}

static void round_begin(Quotas *self, VictimSearch *search, VictimRound round) {
    search->charge = job_charge(self, search->job, round.assignment);
    search->may_borrow = round.may_borrow;
    victims_begin(self, search);
}

static bool search_is_done(Quotas *self, const VictimSearch *search) {
    return charge_is_granted(self, &search->charge) &&
           (search->may_borrow || charge_borrows(&self->books, &search->charge) == 0);
}

static void victim_enter(Quotas *self, JobId job, int32_t sign) {
    const Charge charge = job_charge(self, job, self->jobs[job].assignment);
    quota_books_enter(&self->books, &charge, sign);
}

/* As the scheduler would, it takes victims until there is enough, and then spares those that it can. */
static PreemptionKind round_try(Quotas *self, VictimSearch *search) {
    IdList *victims = &self->scratch;
    victims->count = 0;
    for (JobId job; !search_is_done(self, search) && (job = victims_next(self, search)) != NO_ID;)
        victim_enter(self, *vec_add(victims) = job, -1);
    PreemptionKind kind = search_is_done(self, search) ? PREEMPTION_BY_RECLAIM : PREEMPTION_IMPOSSIBLE;
    for (uint32_t i = victims->count; i-- > 0;) {
        victim_enter(self, victims->items[i], 1);
        if (kind == PREEMPTION_IMPOSSIBLE || search_is_done(self, search)) {
            victims->items[i] = NO_ID;
            continue;
        }
        victim_enter(self, victims->items[i], -1);
        kind = quota_class(self, victims->items[i])->quota == search->charge.quota ? PREEMPTION_OF_OWN : kind;
    }
    VEC_EACH (job, victims)
        if (*job != NO_ID)
            victim_enter(self, *job, 1);
    return kind;
}

PreemptionKind preemption_try(Quotas *self, JobId job, uint32_t assignment) {
    VictimRound rounds[2];
    self->trial.job = job;
    PreemptionKind kind = PREEMPTION_IMPOSSIBLE;
    for (uint32_t i = 0, count = rounds_list(self, &self->trial, assignment, rounds);
         i < count && kind == PREEMPTION_IMPOSSIBLE; i++) {
        round_begin(self, &self->trial, rounds[i]);
        kind = round_try(self, &self->trial);
    }
    return kind;
}

/* A job can do no better than one ahead of it in its class that asked for the same, and for no longer. */
static bool is_known_futile(const Quotas *self, JobId job) {
    const QuotaClass *class = quota_class(self, job);
    const BoundJob *bound = &self->model->jobs[job], *failed = &self->model->jobs[class->futile];
    return class->futile_at == self->changes && job >= class->futile && bound->mem_mib == failed->mem_mib &&
           bound->estimate >= failed->estimate;
}

static void futility_note(Quotas *self, JobId job) {
    QuotaClass *class = quota_class(self, job);
    if (!self->model->scenario->policy.skips || job_was_just_evicted(self, job))
        return;
    class->futile = job;
    class->futile_at = self->changes;
}

/* Flavors are taken in order, those in which it need only reclaim first, unless it stops at the first. */
static void rounds_plan(Quotas *self, JobId job) {
    const QuotaClass *class = quota_class(self, job);
    const bool sorts = class->assignments.count > 1 && !self->tree->quotas[class->quota].preempts_first;
    self->search.job = job;
    self->rounds.count = 0;
    if (is_known_futile(self, job))
        return;
    for (PreemptionKind kind = 0; kind < (sorts ? PREEMPTION_IMPOSSIBLE : 1); kind++) {
        for (uint32_t i = 0; i < class->assignments.count; i++) {
            if (sorts && preemption_try(self, job, i) != kind)
                continue;
            vec_reserve(&self->rounds, self->rounds.count + 2);
            self->rounds.count +=
                rounds_list(self, &self->search, i, &self->rounds.items[self->rounds.count]);
        }
    }
}

Running *quotas_next_victim(void *state, const Demand *demand, VictimCursor *cursor, G_GNUC_UNUSED Time now) {
    Quotas *self = state;
    if (cursor->index++ == 0) {
        if (cursor->round == 0)
            rounds_plan(self, demand->job);
        if (self->rounds.count == 0)
            return NULL;
        round_begin(self, &self->search, self->rounds.items[cursor->round]);
    }
    const JobId job = victims_next(self, &self->search);
    cursor->again = job == NO_ID && cursor->round + 1 < self->rounds.count;
    if (job == NO_ID && !cursor->again && !cursor->spares_one)
        futility_note(self, demand->job);
    return job == NO_ID ? NULL : running_set_slot(self->context->running, self->jobs[job].slot);
}

bool quotas_victims_suffice(void *state, G_GNUC_UNUSED const Demand *demand, const VictimCursor *cursor) {
    Quotas *self = state;
    return cursor->index > 0 && search_is_done(self, &self->search);
}
