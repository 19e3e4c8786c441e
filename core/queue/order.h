/* The order of pending jobs, as the policies of a run give it.
 *
 * From the top, a sort key has the rank of its class's levels, the sum of the policy's keys, and the job.
 * What is stored has only the job's own key in that sum: the terms that move are added when jobs are
 * compared. */
#pragma once

#include "core/policy/active.h"
#include "core/queue/key_tree.h"

enum {
    SORT_SUM = 32,
    SORT_LEVEL = 96
};

typedef struct {
    uint32_t level;
    uint32_t account;           /* an index into Order.accounts, or NO_ID */
    uint32_t group;             /* the policy's own number, or NO_ID */
    const ActivePolicy *policy; /* whose keys are used; NULL if there are none */
} ClassPlace;

typedef struct {
    const ActivePolicy *policy;
    uint32_t number; /* the policy's own */
    uint32_t next;   /* another policy's account for the same one of the model's; or NO_ID */
} OrderAccount;

typedef struct {
    ClassPlace *classes;
    VEC(OrderAccount) accounts;
    uint32_t
        *floored; /* by account of the model: the first of `accounts` that has a floor for it; or NO_ID */
    uint32_t *queue_levels; /* by queue: the level ahead of which its suspended jobs resume */
    bool keyed;             /* some class has job keys */
    bool moves;             /* some has an account, a group or a drift */
    bool grouped;
} Order;

void order_init(Order *order, const Model *model, const ActivePolicies *policies);
void order_clear(Order *order);

static inline SortKey sort_key(uint32_t level, int64_t sum, JobId job) {
    return (SortKey)level << SORT_LEVEL | (SortKey)((uint64_t)sum ^ UINT64_C(1) << 63) << SORT_SUM | job;
}

static inline uint32_t sort_key_level(SortKey key) {
    return (uint32_t)(key >> SORT_LEVEL);
}

static inline int64_t sort_key_sum(SortKey key) {
    return (int64_t)((uint64_t)(key >> SORT_SUM) ^ UINT64_C(1) << 63);
}

/* What to add to a sort key for a term of its sum, which is not negative. */
static inline SortKey sort_term(int64_t term) {
    return (SortKey)term << SORT_SUM;
}
