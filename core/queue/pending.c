#include "core/queue/pending.h"

/* A near horizon has the subqueues refiled more often. A far one makes the floors of busy accounts looser, so
 * that a pass opens more subqueues. It is set so that about this many are refiled for each job. */
#define REFILED_FOR_EACH_JOB 5
#define NEAREST_HORIZON (5 * MINUTE)
#define FARTHEST_HORIZON (2 * HOUR)

/* ---- Classes ---- */

static void eq_init(EqClass *eq, const PendingQueue *queue, const Placer *placer, uint32_t class_id) {
    const JobClass *class = &queue->model->classes[class_id];
    const Traits *traits = placer_traits(placer, class->shape);
    *eq = (EqClass){.least_cpu = class->shape->least_cpu,
                    .idle_gpus = traits->idle_gpus,
                    .never_skipped = !queue->model->scenario->policy.skips,
                    .has_gpus = class->shape->least_gpus > 0,
                    .full.mem = UNLIMITED,
                    .barred.mem = UNLIMITED,
                    .blocked = NO_CORNER,
                    .traits = traits,
                    .mps_key = class->mps_key,
                    .class = class,
                    .place = &queue->order->classes[class_id],
                    .partition = queue->model->queue_partition[class->queue],
                    .first_mem = NO_ID,
                    .singled_out = NO_ID};
}

static uint32_t policy_index(const ActivePolicy *active) {
    return active ? active->index : NO_ID;
}

static EqClass *eq_find(PendingQueue *queue, const ActivePolicies *policies, Names *known,
                        uint32_t class_id) {
    const JobClass *class = &queue->model->classes[class_id];
    const ClassPlace *place = &queue->order->classes[class_id];
    const ClassPolicies *concerned = &policies->classes[class_id];
    const uint32_t key[] = {class->shape->id,
                            class->queue,
                            class->mps_key,
                            queue->moves ? place->group : NO_ID,
                            policy_index(place->policy),
                            policy_index(concerned->preempts)};
    EqClass *eq = &queue->eq_classes[names_intern(known, key, sizeof key) - 1];
    if (!eq->class)
        eq_init(eq, queue, policies->items->context.placer, class_id);
    eq->preempts = eq->preempts_now = concerned->preempts != NULL;
    eq->grouped = queue->moves && place->group != NO_ID;
    eq->preempts_by_group =
        eq->preempts && concerned->preempts == place->policy && place->policy->policy->preempts_now;
    eq->never_skipped |= concerned->never_skipped;
    eq->filters_hosts |= concerned->filters_hosts;
    eq->filtered |= concerned->filters != 0;
    eq->moves |= queue->moves && place->policy &&
                 (place->account != NO_ID || place->group != NO_ID || place->policy->policy->job_drift);
    return eq;
}

static void classes_file(PendingQueue *queue, const ActivePolicies *policies) {
    g_autoptr(Names) eq_classes = names_new();
    g_autoptr(Names) subqueues = names_new();
    for (uint32_t id = 0; id < queue->model->class_count; id++) {
        if (!queue->model->classes[id].shape)
            continue;
        EqClass *eq = eq_find(queue, policies, eq_classes, id);
        const uint32_t account = queue->moves ? queue->order->classes[id].account : NO_ID;
        const uint32_t judges = policies->classes[id].admits | policies->classes[id].filters |
                                (eq_drifts(eq) ? 1U << eq->place->policy->index : 0);
        uint32_t key[3 + MAX_POLICIES] = {(uint32_t)(eq - queue->eq_classes), account, judges}, length = 3;
        POLICY_EACH (each, policies, judges)
            key[length++] = active_likeness(each, id);
        const uint32_t first = queue->class_subqueue[id] =
            2 * (names_intern(subqueues, key, length * sizeof *key) - 1);
        queue->subqueues[first] = (Subqueue){eq, account, .held = false};
        queue->subqueues[first + 1] = (Subqueue){eq, account, .held = true};
    }
}

void pending_init(PendingQueue *queue, const ActivePolicies *policies, const Order *order, bool moves) {
    const Model *model = policies->items->context.model;
    *queue =
        (PendingQueue){.model = model,
                       .order = order,
                       .moves = moves && order->moves,
                       .eq_classes = g_new0(EqClass, model->class_count),
                       .subqueues = g_new0(Subqueue, (size_t)2 * model->class_count),
                       .class_subqueue = g_new0(uint32_t, model->class_count),
                       .job_keys = order->keyed ? big_array_new(model->job_count + 1, sizeof(int64_t)) : NULL,
                       .fronts = g_new0(EqClass *, model->partition_count),
                       .active = g_new0(EqClasses, model->partition_count),
                       .account_subqueues = g_new0(IdList, order->accounts.count)};
    forest_init(&queue->forest);
    classes_file(queue, policies);
}

void pending_clear(PendingQueue *queue) {
    for (uint32_t partition = 0; partition < queue->model->partition_count; partition++)
        g_free(queue->active[partition].items);
    for (uint32_t account = 0; account < queue->order->accounts.count; account++)
        g_free(queue->account_subqueues[account].items);
    forest_clear(&queue->forest);
    heap_clear(&queue->expiries);
    g_free(queue->eq_classes);
    g_free(queue->subqueues);
    g_free(queue->class_subqueue);
    g_free(queue->job_keys);
    g_free(queue->active);
    g_free(queue->fronts);
    g_free(queue->account_subqueues);
    g_free(queue->loose.items);
}

static void active_insert(EqClasses *active, EqClass *eq) {
    EqClass **at = vec_add(active);
    for (; at > active->items && eq_is_above(at[-1], (Free){eq->idle_gpus, eq->least_cpu}); at--)
        *at = at[-1];
    *at = eq;
}

static void active_remove(EqClasses *active, const EqClass *eq) {
    EqClass **at = &active->items[--active->count];
    for (EqClass *moved = *at; moved != eq;) {
        EqClass *displaced = *--at;
        *at = moved;
        moved = displaced;
    }
}

static void eq_refresh(PendingQueue *queue, EqClass *eq) {
    const SortKey before = eq->front;
    eq->front = NO_SORT_KEY;
    if (eq->open) {
        const TreeNode *root = &queue->forest.nodes[eq->open];
        eq->front = tree_first(&queue->forest, eq->open)->key;
        eq->least = (Corner){root->least_mem, root->least_estimate};
    }
    eq->held_front = eq->held ? tree_first(&queue->forest, eq->held)->key : NO_SORT_KEY;
    EqClass **front = &queue->fronts[eq->partition];
    if (*front == eq && eq->front > before)
        *front = NULL;
    else if (*front && eq->front < (*front)->front)
        *front = eq;
    queue->has_held |= eq->held != 0;
    const bool was_active = eq->active;
    eq->active = eq->open || eq->held;
    if (eq->active && !was_active)
        active_insert(&queue->active[eq->partition], eq);
    else if (was_active && !eq->active)
        active_remove(&queue->active[eq->partition], eq);
}

/* ---- Subqueues ---- */

static uint32_t subqueue_id(const PendingQueue *queue, const Subqueue *subqueue) {
    return (uint32_t)(subqueue - queue->subqueues);
}

static int64_t account_floor(const PendingQueue *queue, uint32_t id) {
    const OrderAccount *account = &queue->order->accounts.items[id];
    const Policy *policy = account->policy->policy;
    return policy->account_floor && queue->model->scenario->policy.skips
               ? policy->account_floor(account->policy->state, account->number, queue->now, queue->horizon)
               : 0;
}

/* Every change to a subqueue that its class could see lies between this and one of the next two. */
static void subqueue_unfile(PendingQueue *queue, Subqueue *subqueue) {
    if (subqueue->jobs)
        tree_remove(&queue->forest, subqueue->held ? &subqueue->eq->held : &subqueue->eq->open,
                    subqueue->filed);
}

static void subqueue_file_at(PendingQueue *queue, Subqueue *subqueue, int64_t floor) {
    if (subqueue->jobs) {
        const TreeNode *root = &queue->forest.nodes[subqueue->jobs];
        subqueue->floor = floor;
        subqueue->filed = tree_first(&queue->forest, subqueue->jobs)->key + sort_term(floor);
        tree_add(&queue->forest, subqueue->held ? &subqueue->eq->held : &subqueue->eq->open, subqueue->filed,
                 root->least_estimate, root->least_mem, subqueue_id(queue, subqueue));
    }
    eq_refresh(queue, subqueue->eq);
}

static void subqueue_file(PendingQueue *queue, Subqueue *subqueue) {
    const bool floored = subqueue->jobs && subqueue->account != NO_ID;
    subqueue_file_at(queue, subqueue, floored ? account_floor(queue, subqueue->account) : 0);
}

void pending_hold(PendingQueue *queue, Subqueue *subqueue, bool held) {
    subqueue_unfile(queue, subqueue);
    subqueue->held = held;
    subqueue_file(queue, subqueue);
}

static void account_refloor(PendingQueue *queue, uint32_t account) {
    const IdList *subqueues = &queue->account_subqueues[account];
    const int64_t floor = subqueues->count > 0 ? account_floor(queue, account) : 0;
    VEC_EACH (id, subqueues) {
        Subqueue *subqueue = &queue->subqueues[*id];
        if (floor < subqueue->floor) {
            subqueue_unfile(queue, subqueue);
            subqueue_file_at(queue, subqueue, floor);
        }
    }
}

void pending_refloor(PendingQueue *queue, uint32_t account) {
    const Order *order = queue->order;
    for (uint32_t id = order->floored[account]; id != NO_ID; id = order->accounts.items[id].next)
        account_refloor(queue, id);
}

/* ---- Jobs ---- */

static SortKey stored_key(const PendingQueue *queue, JobId job) {
    const uint32_t level = queue->order->classes[queue->model->jobs[job].class_id].level;
    return sort_key(level, queue->job_keys ? queue->job_keys[job] : 0, job);
}

/* Returns when the key ceases to be valid. */
static Time job_key_ask(const PendingQueue *queue, JobId job, int64_t *key) {
    const ActivePolicy *active = queue->order->classes[queue->model->jobs[job].class_id].policy;
    Time valid_until = NEVER;
    if (active && active->policy->job_key)
        *key = active->policy->job_key(active->state, job, queue->now, &valid_until);
    return MAX(valid_until, queue->now + 1);
}

static void eq_note_mem(EqClass *eq, uint32_t mem) {
    eq->first_mem = eq->first_mem == NO_ID ? mem : eq->first_mem;
    eq->mixed_mem |= mem != eq->first_mem;
}

SortKey pending_prepare(PendingQueue *queue, JobId job) {
    eq_note_mem(pending_subqueue(queue, job)->eq, queue->model->jobs[job].mem_mib);
    if (queue->job_keys)
        job_key_ask(queue, job, &queue->job_keys[job]);
    return stored_key(queue, job);
}

/* One that is singled out is below every corner. */
static Time filed_estimate(const PendingQueue *queue, const EqClass *eq, JobId job) {
    return job == eq->singled_out ? -1 : queue->model->jobs[job].estimate;
}

static void job_file(PendingQueue *queue, Subqueue *subqueue, JobId job) {
    const BoundJob *bound = &queue->model->jobs[job];
    if (!subqueue->jobs && subqueue->account != NO_ID)
        *vec_add(&queue->account_subqueues[subqueue->account]) = subqueue_id(queue, subqueue);
    const SortKey key = stored_key(queue, job);
    const Time estimate = filed_estimate(queue, subqueue->eq, job);
    const TreeNode *root = &queue->forest.nodes[subqueue->jobs];
    const bool unseen = subqueue->jobs && key > root->key && estimate >= root->least_estimate &&
                        bound->mem_mib >= root->least_mem;
    if (!unseen)
        subqueue_unfile(queue, subqueue);
    tree_add(&queue->forest, &subqueue->jobs, key, estimate, bound->mem_mib, job);
    if (!unseen)
        subqueue_file(queue, subqueue);
}

static void job_unfile(PendingQueue *queue, Subqueue *subqueue, JobId job) {
    subqueue_unfile(queue, subqueue);
    tree_remove(&queue->forest, &subqueue->jobs, stored_key(queue, job));
    subqueue_file(queue, subqueue);
    if (!subqueue->jobs && subqueue->account != NO_ID)
        id_list_remove(&queue->account_subqueues[subqueue->account], subqueue_id(queue, subqueue));
}

void pending_add(PendingQueue *queue, JobId job, bool dependent) {
    Subqueue *subqueue = pending_subqueue(queue, job) + dependent;
    eq_note_mem(subqueue->eq, queue->model->jobs[job].mem_mib);
    subqueue->eq->eligible += !dependent;
    const Time valid_until = queue->job_keys ? job_key_ask(queue, job, &queue->job_keys[job]) : NEVER;
    queue->rekeyed |= valid_until < NEVER;
    if (valid_until < NEVER && !dependent)
        heap_set(&queue->expiries, job, valid_until);
    job_file(queue, subqueue, job);
}

JobId pending_remove(PendingQueue *queue, JobId job, bool dependent) {
    Subqueue *subqueue = pending_subqueue(queue, job) + dependent;
    subqueue->eq->eligible -= !dependent;
    subqueue->eq->singled_out = subqueue->eq->singled_out == job ? NO_ID : subqueue->eq->singled_out;
    if (!heap_is_empty(&queue->expiries))
        heap_remove(&queue->expiries, job);
    job_unfile(queue, subqueue, job);
    return subqueue->jobs ? (JobId)subqueue->filed : NO_ID;
}

/* Its subqueue keeps its floor, and so its place in an iteration. */
static void job_refile(PendingQueue *queue, JobId job) {
    Subqueue *subqueue = pending_subqueue(queue, job);
    const SortKey key = stored_key(queue, job);
    subqueue_unfile(queue, subqueue);
    tree_remove(&queue->forest, &subqueue->jobs, key);
    tree_add(&queue->forest, &subqueue->jobs, key, filed_estimate(queue, subqueue->eq, job),
             queue->model->jobs[job].mem_mib, job);
    subqueue_file_at(queue, subqueue, subqueue->floor);
}

void pending_single_out(PendingQueue *queue, JobId job) {
    EqClass *eq = pending_subqueue(queue, job)->eq;
    const JobId before = eq->singled_out;
    if (before == job)
        return;
    eq->singled_out = job;
    if (before != NO_ID)
        job_refile(queue, before);
    job_refile(queue, job);
}

static void job_rekey(PendingQueue *queue, JobId job) {
    int64_t key = 0;
    const Time valid_until = job_key_ask(queue, job, &key);
    if (valid_until < NEVER)
        heap_set(&queue->expiries, job, valid_until);
    else
        heap_remove(&queue->expiries, job);
    if (key == queue->job_keys[job])
        return;
    job_unfile(queue, pending_subqueue(queue, job), job);
    queue->job_keys[job] = key;
    job_file(queue, pending_subqueue(queue, job), job);
}

void pending_catch_up(PendingQueue *queue) {
    if (queue->moves && queue->now > queue->horizon) {
        const Model *model = queue->model;
        const Time gap =
            (model->jobs[model->job_count - 1].submit - model->jobs[0].submit) / model->job_count;
        Time span = 0;
        for (uint32_t account = 0; account < queue->order->accounts.count; account++)
            span += queue->account_subqueues[account].count * CLAMP(gap, SECOND, HOUR) / REFILED_FOR_EACH_JOB;
        queue->horizon = queue->now + CLAMP(span, NEAREST_HORIZON, FARTHEST_HORIZON);
        for (uint32_t account = 0; account < queue->order->accounts.count; account++)
            account_refloor(queue, account);
    }
    while (queue->loose.count > 0) {
        Subqueue *subqueue = &queue->subqueues[queue->loose.items[--queue->loose.count]];
        subqueue->loose = false;
        subqueue_unfile(queue, subqueue);
        subqueue_file(queue, subqueue);
    }
    while (heap_first_time(&queue->expiries) <= queue->now)
        job_rekey(queue, heap_first(&queue->expiries));
}

/* ---- True keys ---- */

void pending_ask_group(const PendingQueue *queue, EqClass *eq) {
    const Policy *policy = eq->place->policy->policy;
    void *state = eq->place->policy->state;
    eq->group_term = sort_term(policy->group_key(state, eq->place->group, eq->class, queue->now));
    if (eq->preempts_by_group)
        eq->preempts_now = policy->preempts_now(state, eq->class);
    if (policy->group_version && !eq->never_skipped) {
        eq->version = policy->group_version(state, eq->class);
        eq->version_seen = *eq->version;
    }
}

static int64_t least_sum(const PendingQueue *queue, const EqClass *eq, int64_t filed) {
    const ActivePolicy *active = eq->place->policy;
    return active->policy->least_key && !eq->never_skipped
               ? active->policy->least_key(active->state, filed, queue->now, queue->horizon)
               : filed;
}

SortKey pending_least_key(const PendingQueue *queue, const EqClass *eq, SortKey filed) {
    if (!eq->moves)
        return filed;
    const int64_t least = least_sum(queue, eq, sort_key_sum(filed));
    return (least == sort_key_sum(filed) ? filed : sort_key(sort_key_level(filed), least, 0)) +
           eq->group_term;
}

void pending_review(PendingQueue *queue, Subqueue *subqueue) {
    if (subqueue->loose || subqueue->account == NO_ID)
        return;
    const OrderAccount *account = &queue->order->accounts.items[subqueue->account];
    const Policy *policy = account->policy->policy;
    if (!policy->account_floor)
        return;
    const int64_t filed = sort_key_sum(subqueue->filed);
    const int64_t sum =
        filed - subqueue->floor + policy->account_key(account->policy->state, account->number, queue->now);
    subqueue->loose = sum - least_sum(queue, subqueue->eq, filed) > policy->key_slack;
    if (subqueue->loose)
        *vec_add(&queue->loose) = subqueue_id(queue, subqueue);
}

EqClass *pending_front(const PendingQueue *queue, uint32_t partition) {
    EqClass *front = queue->fronts[partition];
    if (front)
        return front;
    SortKey first = NO_SORT_KEY;
    VEC_EACH (eq, &queue->active[partition])
        if ((*eq)->front < first)
            first = (front = *eq)->front;
    return queue->fronts[partition] = front;
}

/* Lowers `first` to the true key of the first job in a tree of a class's subqueues, if that is less. */
static void subqueues_first(PendingQueue *queue, const EqClass *eq, Tree tree, SortKey *first) {
    for (; tree; tree = queue->forest.nodes[tree].right) {
        const TreeNode *node = &queue->forest.nodes[tree];
        subqueues_first(queue, eq, node->left, first);
        if (pending_least_key(queue, eq, node->key) >= *first)
            return;
        Subqueue *subqueue = &queue->subqueues[node->value];
        pending_review(queue, subqueue);
        const SortKey key = pending_drifted(queue, eq, node->key - sort_term(subqueue->floor)) +
                            pending_common_terms(queue, subqueue);
        *first = MIN(*first, key);
    }
}

/* The same, of all a class's jobs. */
static inline void eq_first(PendingQueue *queue, EqClass *eq, SortKey *first) {
    const SortKey before = *first, front = MIN(eq->front, eq->held_front);
    if (!eq->has_gpus || front >= before)
        return;
    pending_regroup(queue, eq);
    if (front + eq->group_term >= before)
        return;
    if (!eq->moves)
        *first = MIN(*first, eq->front);
    else if (eq->open && eq->front + eq->group_term < *first)
        subqueues_first(queue, eq, eq->open, first);
    if (eq->held && eq->held_front + eq->group_term < *first)
        subqueues_first(queue, eq, eq->held, first);
    queue->last_first = *first < before ? eq : queue->last_first;
}

JobId pending_first_gpu_job(PendingQueue *queue, uint32_t partition) {
    const EqClass *front = queue->moves || queue->has_held ? NULL : pending_front(queue, partition);
    if (front && front->has_gpus)
        return (JobId)front->front;
    SortKey first = NO_SORT_KEY;
    /* It is likely to be there again, which rules out most of the others. */
    if (queue->last_first && queue->last_first->partition == partition)
        eq_first(queue, queue->last_first, &first);
    VEC_EACH (eq, &queue->active[partition])
        eq_first(queue, *eq, &first);
    return (JobId)first;
}
