#include "core/queue/order.h"

typedef struct {
    int64_t levels[1 + ORDER_LEVELS]; /* the depth, and then a class's own */
    uint32_t id;
} Levels;

static int levels_compare(const void *a, const void *b) {
    const int64_t *first = ((const Levels *)a)->levels, *second = ((const Levels *)b)->levels;
    for (int i = 0; i <= ORDER_LEVELS; i++)
        if (first[i] != second[i])
            return first[i] < second[i] ? -1 : 1;
    return 0;
}

/* The policy whose keys a class uses, or NULL. */
static const ActivePolicy *class_ask(const ActivePolicies *policies, const JobClass *class,
                                     ClassOrder *order) {
    const ActivePolicy *taker = NULL, *chosen = NULL;
    POLICY_EACH (each, policies, active_all(policies)) {
        if (each->policy->class_order && each->policy->class_order(each->state, class, order))
            taker = each;
        else if (!each->policy->class_order && each->policy->kind == POLICY_ORDER)
            chosen = each;
    }
    return taker ? taker : chosen;
}

static uint32_t account_find(Order *order, Names *known, const ActivePolicy *policy, uint32_t number) {
    const uint32_t key[] = {policy->index, number};
    const uint32_t id = names_intern(known, key, sizeof key) - 1;
    if (id < order->accounts.count)
        return id;
    OrderAccount *account = vec_add(&order->accounts);
    *account = (OrderAccount){policy, number, NO_ID};
    if (policy->policy->account_floor) {
        account->next = order->floored[number];
        order->floored[number] = id;
    }
    return id;
}

static void place_fill(Order *order, Names *accounts, ClassPlace *place, const ClassOrder *said) {
    const Policy *policy = place->policy->policy;
    if (policy->account_key && said->account != NO_ID)
        place->account = account_find(order, accounts, place->policy, said->account);
    if (policy->group_key)
        place->group = said->group;
    order->keyed |= policy->job_key != NULL;
    order->grouped |= place->group != NO_ID;
    order->moves |= place->account != NO_ID || place->group != NO_ID || policy->job_drift;
}

/* The first of some sorted levels that is no earlier than a class of depth 0 with this first level. */
static uint32_t first_rank_from(const GArray *sorted, int64_t first_level) {
    const Levels wanted = {{0, first_level, INT64_MIN}, 0};
    uint32_t low = 0;
    for (uint32_t high = sorted->len; low < high;) {
        const uint32_t middle = (low + high) / 2;
        if (levels_compare(&g_array_index(sorted, Levels, middle), &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Replaces each class's place in `distinct` by the rank of those levels. */
static void levels_rank(Order *order, const Model *model, GArray *distinct) {
    g_array_sort(distinct, levels_compare);
    g_autofree uint32_t *ranks = g_new(uint32_t, distinct->len);
    for (uint32_t rank = 0; rank < distinct->len; rank++)
        ranks[g_array_index(distinct, Levels, rank).id] = rank;
    for (uint32_t id = 0; id < model->class_count; id++) {
        if (!model->classes[id].shape)
            continue;
        const uint32_t rank = order->classes[id].level = ranks[order->classes[id].level];
        order->queue_levels[model->classes[id].queue] =
            first_rank_from(distinct, g_array_index(distinct, Levels, rank).levels[1]);
    }
}

void order_init(Order *order, const Model *model, const ActivePolicies *policies) {
    *order = (Order){.classes = g_new0(ClassPlace, model->class_count),
                     .queue_levels = g_new(uint32_t, model->scenario->queue_count),
                     .floored = g_new(uint32_t, model->account_count)};
    for (uint32_t id = 0; id < model->account_count; id++)
        order->floored[id] = NO_ID;
    g_autoptr(Names) accounts = names_new();
    g_autoptr(Names) seen = names_new();
    g_autoptr(GArray) distinct = g_array_new(false, false, sizeof(Levels));
    for (uint32_t id = 0; id < model->class_count; id++) {
        const JobClass *class = &model->classes[id];
        if (!class->shape)
            continue;
        ClassOrder said = {
            {-(int64_t)model->scenario->queues[class->queue].priority, -(int64_t) class->priority},
            .account = NO_ID,
            .group = NO_ID};
        const ActivePolicy *policy = class_ask(policies, class, &said);
        Levels levels = {{said.depth}, 0};
        memcpy(levels.levels + 1, said.levels, sizeof said.levels);
        levels.id = names_intern(seen, levels.levels, sizeof levels.levels) - 1;
        if (levels.id == distinct->len)
            g_array_append_val(distinct, levels);
        order->classes[id] = (ClassPlace){levels.id, NO_ID, NO_ID, policy};
        if (policy)
            place_fill(order, accounts, &order->classes[id], &said);
    }
    levels_rank(order, model, distinct);
}

void order_clear(Order *order) {
    g_free(order->classes);
    g_free(order->accounts.items);
    g_free(order->queue_levels);
    g_free(order->floored);
}
