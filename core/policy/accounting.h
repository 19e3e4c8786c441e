/* What Slurm's priority, limits and preemption share: associations, QOS, and their past use, which is charged
 * and decays once in each period. It is a policy that decides nothing itself. */
#pragma once

#include "core/policy/associations.h"
#include "core/policy/tres.h"

/* A running job's account with the books. */
typedef struct {
    JobId job;
    uint32_t slot;
    Membership member;
    Time since; /* what it used before then has been charged */
    Time start;
} Charge;

typedef struct {
    const Model *model;
    Arena *arena; /* lasts for the run; the other policies may use it */
    TresTable tres;
    Associations tree;
    bool enforces_limits;

    Time period;
    Time last_period; /* when the present period began, which may be before the origin */
    double decay;     /* in a second */
    int reset;        /* which word `usage_reset` is, from 0; or -1 */

    /* Past use, in a row for each association and then each QOS. The first column is billing, in seconds.
     * Only if a limit needs them, each TRES follows, and then wall time. Nothing is kept with no columns. */
    uint32_t columns;
    double *usage;         /* as of `last_period` */
    double *recent;        /* of jobs that have stopped since */
    double *usage_factors; /* by QOS */
    VEC(Charge) charges;
    VEC(double) rates;       /* a row for each charge: its use in a second */
    IdList charge_of;        /* by slot: a place in `charges` */
    GHashTable *requeues;    /* JobId -> its place among submissions plus one, once it has been requeued */
    VEC(Time) requeue_times; /* the instants at which any has, each of which takes a place */
} Accounting;

extern const Policy policy_accounting;

enum {

    USAGE_BILLING = 0,
    USAGE_TRES = 1,
};

static inline const Membership *accounting_membership(const Accounting *accounting, const JobClass *class) {
    return &accounting->tree.classes[class - accounting->model->classes];
}

static inline uint32_t accounting_qos_row(const Accounting *accounting, uint32_t qos) {
    return accounting->tree.associations.count + qos;
}

/* Has past use kept: billing alone, or with `every_tres` each TRES and wall time too. Call it before the run.
 */
void accounting_keep_usage(Accounting *accounting, bool every_tres);

/* A job's place in the order of submission. A requeue gives it a new one. It is below 2^31. */
int64_t accounting_submission(const Accounting *accounting, JobId job);

/* Whether `scheduler.enforce` has a word. With no such key, only limits are enforced. */
bool accounting_enforces(const Node *settings, const char *word);

/* Whether a job over its queue's longest time limit is held, where it would otherwise be refused. */
bool accounting_holds_overlong(const Node *settings);
