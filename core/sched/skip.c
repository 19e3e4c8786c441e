/* What is remembered of refusals from one pass to the next, so that the same question is not asked again.
 *
 * An equivalence class that did not fit is not tried until something that it could use is freed. A subqueue
 * that a policy has refused to admit is left out for as long as the policy says that its verdict lasts. */
#include "core/sched/internal.h"

/* ---- Jobs that did not fit ---- */

void host_freed(Scheduler *scheduler, Partition *partition, HostId host) {
    partition->freed_hosts[partition->freed++ % FREED_HOSTS_KEPT] = host;
    if (scheduler->evictions.count == 0)
        return;
    VEC_EACH (slot, &scheduler->evictions.on_host[host]) {
        Interruption *interruption = running_set_slot(&scheduler->running, *slot)->interruption;
        if (!interruption->may_resume)
            *vec_add(&partition->resumable) = *slot;
        interruption->may_resume = true;
    }
}

static bool freed_hosts_are_known(const Partition *partition, const EqClass *eq, const NoFit *no_fit) {
    return no_fit->mem != UNLIMITED && partition->freed - no_fit->stamp <= FREED_HOSTS_KEPT && !eq->preempts;
}

static bool host_may_suit(const Scheduler *scheduler, const EqClass *eq, HostId id, Amount mem) {
    const ClusterState *state = scheduler->state;
    const HostState *host = cluster_state_host(state, id);
    const uint32_t key = eq->mps_key;
    if (key != 0 && host->gpu_idle == 0 && !host_index_has_any(&state->joinable, 0) &&
        eq->traits->gpus_everywhere &&
        !(state->joinable.maps[key] && bitset_has(state->joinable.maps[key]->bits, id)))
        return false;
    return place_host_suits(scheduler->placer, state, host,
                            &(Demand){eq->class->shape, mem, key, .job = NO_ID});
}

Amount no_fit_from(Scheduler *scheduler, const EqClass *eq, NoFit *no_fit, const uint64_t *barred) {
    const Partition *partition = &scheduler->partitions[eq->partition];
    if (no_fit->stamp == partition->freed)
        return no_fit->mem;
    if (!freed_hosts_are_known(partition, eq, no_fit))
        return no_fit->mem = UNLIMITED;
    for (; no_fit->stamp < partition->freed; no_fit->stamp++) {
        const HostId host = partition->freed_hosts[no_fit->stamp % FREED_HOSTS_KEPT];
        if (!(barred && bitset_has(barred, host)) && host_may_suit(scheduler, eq, host, no_fit->mem)) {
            /* Where memory is the same for all, the index finds a host as quickly as
             * no_fit_only_hosts would. */
            no_fit->mem = eq->mixed_mem ? no_fit->mem : UNLIMITED;
            return UNLIMITED;
        }
    }
    return no_fit->mem;
}

static bool narrows_hosts(const Partition *partition, const EqClass *eq, const NoFit *no_fit) {
    return eq->mixed_mem && eq->traits->one_host && freed_hosts_are_known(partition, eq, no_fit);
}

const IdList *no_fit_only_hosts(Scheduler *scheduler, const EqClass *eq, const NoFit *no_fit, Amount mem) {
    const Partition *partition = &scheduler->partitions[eq->partition];
    if (mem < no_fit->mem || !narrows_hosts(partition, eq, no_fit))
        return NULL;
    scheduler->only.count = 0;
    for (uint64_t stamp = no_fit->stamp; stamp < partition->freed; stamp++) {
        const HostId host = partition->freed_hosts[stamp % FREED_HOSTS_KEPT];
        if (!bitset_has(scheduler->only_bits, host))
            bitset_add(scheduler->only_bits, *vec_add(&scheduler->only) = host);
    }
    VEC_EACH (host, &scheduler->only)
        bitset_remove(scheduler->only_bits, *host);
    return &scheduler->only;
}

void no_fit_note(Scheduler *scheduler, const EqClass *eq, NoFit *no_fit, Amount mem) {
    const Partition *partition = &scheduler->partitions[eq->partition];
    /* Older news of less memory is worth more, while it still narrows the hosts. */
    const bool outdone =
        mem > no_fit->mem && (no_fit->stamp == partition->freed || narrows_hosts(partition, eq, no_fit));
    if (!outdone && !eq->traits->non_monotonic && scheduler->skips)
        *no_fit = (NoFit){mem, partition->freed};
}

NoFit *no_fit_under(EqClass *eq, const Shadow *shadow) {
    if (eq->barring != shadow->barring)
        eq->barred.mem = UNLIMITED;
    eq->barring = shadow->barring;
    return &eq->barred;
}

/* ---- Jobs that were not admitted ---- */

static void id_list_free(void *list) {
    g_free(((IdList *)list)->items);
    g_free(list);
}

static void subqueue_hold(Scheduler *scheduler, Subqueue *subqueue, const Verdict *verdict,
                          const ActivePolicy *by) {
    Holds *holds = &scheduler->holds;
    GHashTable **lists = &holds->by_subject[by->index];
    if (!holds->listed)
        holds->listed = g_new0(const IdList *, (size_t)2 * scheduler->model->class_count);
    if (!*lists)
        *lists = g_hash_table_new_full(NULL, NULL, NULL, id_list_free);
    IdList *list = g_hash_table_lookup(*lists, GUINT_TO_POINTER(verdict->subject));
    if (!list)
        g_hash_table_insert(*lists, GUINT_TO_POINTER(verdict->subject), list = g_new0(IdList, 1));
    const uint32_t id = (uint32_t)(subqueue - scheduler->pending.subqueues);
    if (holds->listed[id] != list)
        *vec_add(list) = id;
    holds->listed[id] = list;
    if (verdict->until > 0 && verdict->until < NEVER)
        heap_set(&holds->expiries, id, verdict->until);
    pending_hold(&scheduler->pending, subqueue, true);
}

void hold_note(Scheduler *scheduler, const Demand *demand, const Verdict *verdict, const ActivePolicy *by) {
    Subqueue *subqueue = pending_subqueue(&scheduler->pending, demand->job);
    if (by->policy->until_wakes && verdict->until > scheduler->now)
        scheduler->wake_at = MIN(scheduler->wake_at, verdict->until);
    if (verdict->scope == SCOPE_JOB || subqueue->eq->never_skipped)
        return;
    if (verdict->scope == SCOPE_ALIKE && verdict->lasts) {
        subqueue_hold(scheduler, subqueue, verdict, by);
        return;
    }
    const Time from = verdict->estimate ? verdict->estimate : scheduler->model->jobs[demand->job].estimate;
    const Corner corner = {verdict->scope == SCOPE_ALIKE ? 0 : demand->mem,
                           verdict->scope == SCOPE_LONGER ? from : 0};
    Corner *refused = &subqueue->eq->skip.refused;
    if (verdict->any_likeness &&
        (refused->mem == UNLIMITED || corner_has(corner, refused->mem, refused->estimate)))
        *refused = corner;
    else
        iterator_limit(&scheduler->iterator, corner);
}

/* One that is put back too soon is only refused again. */
static void subqueue_release(Scheduler *scheduler, uint32_t id) {
    if (scheduler->pending.subqueues[id].held)
        pending_hold(&scheduler->pending, &scheduler->pending.subqueues[id], false);
}

static void list_release(G_GNUC_UNUSED void *subject, void *subqueues, void *context) {
    Scheduler *scheduler = context;
    IdList *list = subqueues;
    VEC_EACH (id, list) {
        scheduler->holds.listed[*id] = NULL;
        subqueue_release(scheduler, *id);
    }
    list->count = 0;
}

void holds_release(Scheduler *scheduler, const ActivePolicy *by, uint32_t subject) {
    GHashTable *lists = scheduler->holds.by_subject[by->index];
    scheduler->holds.released = true;
    if (!lists)
        return;
    IdList *list = g_hash_table_lookup(lists, GUINT_TO_POINTER(subject));
    if (subject == NO_ID)
        g_hash_table_foreach(lists, list_release, scheduler);
    else if (list)
        list_release(NULL, list, scheduler);
}

void holds_release_all(Scheduler *scheduler) {
    POLICY_EACH (each, &scheduler->policies, active_all(&scheduler->policies))
        holds_release(scheduler, each, NO_ID);
}

void holds_expire(Scheduler *scheduler) {
    while (heap_first_time(&scheduler->holds.expiries) <= scheduler->now)
        subqueue_release(scheduler, heap_pop(&scheduler->holds.expiries));
}

void holds_clear(Holds *holds) {
    for (uint32_t i = 0; i < MAX_POLICIES; i++)
        if (holds->by_subject[i])
            g_hash_table_destroy(holds->by_subject[i]);
    heap_clear(&holds->expiries);
    g_free(holds->listed);
}
