/* What becomes of a job that must make way: its grace time, and then its requeueing, its end or its
 * suspension.
 *
 * A suspended job stays in the running set, with a placement of just what it keeps. It resumes on the same
 * hosts, and on the same GPUs if it kept them. */
#include "core/sched/internal.h"

void evictions_clear(Scheduler *scheduler) {
    Evictions *evictions = &scheduler->evictions;
    for (HostId host = 0; evictions->on_host && host < scheduler->model->scenario->cluster.host_count; host++)
        g_free(evictions->on_host[host].items);
    if (evictions->remnants)
        g_hash_table_destroy(evictions->remnants);
    if (evictions->waiting)
        g_hash_table_destroy(evictions->waiting);
    if (evictions->changes)
        arena_free(evictions->changes->arena);
    g_free(evictions->on_host);
    g_free(evictions->by.items);
    g_free(evictions->due.items);
}

/* ---- What a victim keeps ---- */

/* A chunk with only the claims that are kept, and its job's shape without `-x` or `cu[excl]`. */
typedef struct {
    const Chunk *whole;
    const bool *keeps;
    bool keeps_gpus;
    Shape shape;
    Chunk chunk;
    Claim claims[];
} Remnant;

static guint remnant_hash(const void *remnant) {
    return g_direct_hash(((const Remnant *)remnant)->whole);
}

static gboolean remnant_equal(const void *a, const void *b) {
    const Remnant *first = a, *second = b;
    return first->whole == second->whole && first->keeps == second->keeps &&
           first->keeps_gpus == second->keeps_gpus && first->shape.id == second->shape.id;
}

static bool eviction_keeps(const Eviction *eviction, uint32_t resource) {
    return eviction->keeps && eviction->keeps[resource];
}

static const Remnant *remnant_find(Evictions *evictions, const Shape *shape, const Chunk *whole,
                                   const Eviction *eviction) {
    if (!evictions->remnants)
        evictions->remnants = g_hash_table_new_full(remnant_hash, remnant_equal, g_free, NULL);
    const Remnant wanted = {whole, eviction->keeps, eviction->keeps_gpus, *shape, *whole};
    Remnant *remnant = g_hash_table_lookup(evictions->remnants, &wanted);
    if (remnant)
        return remnant;
    remnant = g_malloc(sizeof *remnant + whole->claim_count * sizeof(Claim));
    *remnant = wanted;
    if (!eviction_keeps(eviction, RESOURCE_CPU)) {
        remnant->shape.exclusive = false;
        remnant->shape.excl_level = 0;
    }
    remnant->chunk.claims = remnant->claims;
    remnant->chunk.claim_count = 0;
    for (uint32_t i = 0; i < whole->claim_count; i++)
        if (i == 0 || eviction_keeps(eviction, whole->claims[i].resource))
            remnant->claims[remnant->chunk.claim_count++] = whole->claims[i];
    if (!eviction->keeps_gpus) {
        remnant->chunk.gpu = (GpuNeed){.use = USE_IDLE};
        remnant->chunk.threads_per_task = remnant->chunk.cores_per_task = remnant->chunk.sockets_per_task = 0;
    }
    g_hash_table_add(evictions->remnants, remnant);
    return remnant;
}

static bool holds_anything(const Allocation *alloc) {
    bool any = alloc->gpus != 0;
    for (uint32_t i = 0; i < alloc->chunk->claim_count; i++)
        any |= allocation_claim(alloc, &alloc->chunk->claims[i]) > 0;
    return any;
}

const Shape *victim_remnant(Scheduler *scheduler, const Running *running, const Eviction *eviction,
                            Placement *kept) {
    const Shape *shape = running->class->shape;
    kept->count = 0;
    VEC_EACH (whole, &running->placement) {
        const Remnant *remnant =
            remnant_find(&scheduler->evictions, running->class->shape, whole->chunk, eviction);
        Allocation alloc = *whole;
        alloc.chunk = &remnant->chunk;
        alloc.cpu = eviction_keeps(eviction, RESOURCE_CPU) ? alloc.cpu : 0;
        alloc.mem = eviction_keeps(eviction, RESOURCE_MEM) ? alloc.mem : 0;
        alloc.gpus = eviction->keeps_gpus ? alloc.gpus : 0;
        alloc.gpu_amount = eviction->keeps_gpus ? alloc.gpu_amount : 0;
        shape = &remnant->shape;
        if (holds_anything(&alloc))
            *vec_add(kept) = alloc;
    }
    return shape;
}

/* Leaves a job that holds nothing at present with what it keeps. */
static void running_shrink(Scheduler *scheduler, Running *running, const Eviction *eviction) {
    Interruption *interruption = running_interruption(running);
    placement_copy(&interruption->full, &running->placement);
    interruption->full_end = running->planned_end;
    interruption->suspended = eviction->mode == EVICT_SUSPEND;
    Placement *kept = &scheduler->spare_placement;
    running->demand.shape = victim_remnant(scheduler, running, eviction, kept);
    if (kept->count > 0 && interruption->suspended)
        running->planned_end = NEVER;
    running_set_replace(&scheduler->running, running, kept);
}

static void running_regrow(Scheduler *scheduler, Running *running, const Placement *placement) {
    running_set_replace(&scheduler->running, running, placement);
    running->demand.shape = running->class->shape;
    running->planned_end = running->interruption->full_end;
    running->interruption->suspended = false;
}

static bool leaves_something(const Eviction *eviction) {
    return eviction->mode == EVICT_SUSPEND || eviction->keeps_gpus || eviction->keeps;
}

void victim_release(Scheduler *scheduler, const Victim *victim) {
    running_vacate(scheduler, victim->running);
    if (!leaves_something(&victim->eviction))
        return;
    running_shrink(scheduler, victim->running, &victim->eviction);
    running_occupy(scheduler, victim->running, false);
    victim->running->holds = false;
}

void victim_restore(Scheduler *scheduler, const Victim *victim) {
    Running *running = victim->running;
    if (leaves_something(&victim->eviction)) {
        running_vacate(scheduler, running);
        running_regrow(scheduler, running, &running->interruption->full);
    }
    running_occupy(scheduler, running, false);
}

/* ---- Suspension ---- */

static bool is_first_on_host(const Placement *placement, const Allocation *alloc) {
    const Allocation *first = placement->items;
    while (first->host != alloc->host)
        first++;
    return first == alloc;
}

static void suspended_list(Scheduler *scheduler, Running *running, bool listed) {
    Evictions *evictions = &scheduler->evictions;
    Interruption *interruption = running->interruption;
    if (!evictions->on_host) {
        evictions->on_host = g_new0(IdList, scheduler->model->scenario->cluster.host_count);
        evictions->changes = host_changes_new(scheduler->model);
    }
    evictions->count += listed ? 1 : -1;
    VEC_EACH (alloc, &interruption->full) {
        if (!is_first_on_host(&interruption->full, alloc))
            continue;
        host_changes_note(evictions->changes, alloc->host);
        if (listed)
            *vec_add(&evictions->on_host[alloc->host]) = running->slot;
        else
            id_list_remove(&evictions->on_host[alloc->host], running->slot);
    }
    if (interruption->may_resume)
        id_list_remove(&scheduler->partitions[running->partition].resumable, running->slot);
    interruption->may_resume = false;
}

static void victim_suspend(Scheduler *scheduler, const Victim *victim, const ActivePolicy *policy) {
    Running *running = victim->running;
    victim_release(scheduler, victim);
    running->interruption->count++;
    running->interruption->since = scheduler->now;
    running->interruption->by = victim->by;
    vec_reserve(&scheduler->evictions.by, running->slot + 1);
    scheduler->evictions.by.items[running->slot] = policy;
    suspended_list(scheduler, running, true);
    policies_tell(scheduler, CHANGE_SUSPENDED, running->demand.job, running);
    running_freed(scheduler, running, &running->interruption->full);
    scheduler->hooks.suspended(scheduler->hooks.context, running, victim->by);
}

/* Whether some job is in a compute unit that this one is to have to itself. */
static bool units_are_taken(const Scheduler *scheduler, const Running *running) {
    const uint32_t level = running->class->shape->excl_level;
    const uint32_t *unit_of =
        level ? scheduler->model->scenario->placement_rules->levels[level].of_host : NULL;
    VEC_EACH (alloc, &running->interruption->full)
        if (unit_of && scheduler->state->domains[level].loads[unit_of[alloc->host]].jobs > 0)
            return true;
    return false;
}

/* Finds a suspended job, which holds nothing at present, its place again in scheduler->placement. */
static bool resumption_place(Scheduler *scheduler, const Running *running) {
    Demand demand = running->demand;
    Shape shape = *running->class->shape;
    shape.excl_level = 0; /* or its first host would close the others to it */
    demand.shape = &shape;
    demand.counting = COUNTING_HELD;
    const Placement *full = &running->interruption->full;
    Placement *placement = &scheduler->placement;
    placement->count = 0;
    VEC_EACH (before, full) {
        const HostState *host = cluster_state_host(scheduler->state, before->host);
        Ask ask = place_ask_again(scheduler->placer, scheduler->state, &demand, before);
        ask.own_host = !is_first_on_host(full, before);
        VEC_EACH (earlier, placement)
            ask.own_gpus |= earlier->host == before->host ? earlier->gpus : 0;
        if (!host_room(host, &ask, before->tasks, before->tasks))
            break;
        Allocation *alloc = vec_add(placement);
        *alloc = *before;
        if (running->gpus == 0) {
            alloc->gpus = 0;
            memset(alloc->slices, 0, sizeof alloc->slices);
            memset(alloc->cores, 0, sizeof alloc->cores);
            allocation_choose(host, &ask, alloc);
        }
        cluster_state_apply(scheduler->state, &demand, alloc, 1);
    }
    bool fits = placement->count == full->count;
    const Cluster *cluster = &scheduler->model->scenario->cluster;
    for (uint32_t resource = 0; resource < cluster->resource_count; resource++)
        fits &= !cluster->resources[resource].shared || scheduler->state->shared_free[resource] >= 0;
    cluster_state_release(scheduler->state, &demand, placement->items, placement->count);
    return fits;
}

static bool policies_resume(const Scheduler *scheduler, const Running *running) {
    POLICY_EACH (each, &scheduler->policies, active_all(&scheduler->policies))
        if (each->policy->resumes && !each->policy->resumes(each->state, running, scheduler->now))
            return false;
    return true;
}

/* One that has no room is not tried again until something is freed on its hosts. */
static bool suspended_try(Scheduler *scheduler, Running *running) {
    Interruption *interruption = running->interruption;
    const Traits *traits = placer_traits(scheduler->placer, running->class->shape);
    running_vacate(scheduler, running);
    const bool allowed = policies_resume(scheduler, running);
    const bool resumes =
        allowed && !units_are_taken(scheduler, running) && resumption_place(scheduler, running);
    if (resumes) {
        suspended_list(scheduler, running, false);
        running_regrow(scheduler, running, &scheduler->placement);
        running->planned_end = time_after(running->planned_end, scheduler->now - interruption->since);
        interruption->total += scheduler->now - interruption->since;
        interruption->since = scheduler->now;
        interruption->by = NO_ID;
    } else if (allowed && scheduler->skips && !traits->claims_shared && !traits->non_monotonic) {
        id_list_remove(&scheduler->partitions[running->partition].resumable, running->slot);
        interruption->may_resume = false;
    }
    running_occupy(scheduler, running, false);
    running->holds = resumes;
    return resumes;
}

/* By its queue's line, and then by submission. */
static uint64_t resumption_key(const Scheduler *scheduler, const Running *running) {
    return (uint64_t)scheduler->model->scenario->queues[running->class->queue].line << 32 |
           running->demand.job;
}

static int resumption_compare(const void *a, const void *b, void *context) {
    const Scheduler *scheduler = context;
    const uint64_t first =
                       resumption_key(scheduler, running_set_slot(&scheduler->running, *(const uint32_t *)a)),
                   second =
                       resumption_key(scheduler, running_set_slot(&scheduler->running, *(const uint32_t *)b));
    return (first > second) - (first < second);
}

bool suspended_resume(Scheduler *scheduler, Partition *partition, uint32_t *from, uint32_t level) {
    IdList *due = &scheduler->only;
    due->count = 0;
    VEC_EACH (slot, &partition->resumable) {
        const uint32_t own =
            scheduler->order.queue_levels[running_set_slot(&scheduler->running, *slot)->class->queue];
        if (*from <= own && own <= level)
            *vec_add(due) = *slot;
    }
    *from = level + 1;
    g_qsort_with_data(due->items, (gint)due->count, sizeof *due->items, resumption_compare, scheduler);
    bool any = false;
    VEC_EACH (slot, due) {
        Running *running = running_set_slot(&scheduler->running, *slot);
        if (!suspended_try(scheduler, running))
            continue;
        any = true;
        policies_tell(scheduler, CHANGE_RESUMED, running->demand.job, running);
        scheduler->hooks.resumed(scheduler->hooks.context, running);
    }
    return any;
}

/* ---- Grace times ---- */

static Victim due_take(Victims *due, uint32_t at) {
    const Victim victim = due->items[at];
    memmove(&due->items[at], &due->items[at + 1], (--due->count - at) * sizeof victim);
    victim.running->interruption->evict_at = NEVER;
    return victim;
}

static void grace_cancel(Victims *due, const Running *running) {
    for (uint32_t i = due->count; running->interruption->evict_at != NEVER && i-- > 0;)
        if (due->items[i].running == running)
            due_take(due, i);
}

void victim_doom(Scheduler *scheduler, const Victim *victim, const ActivePolicy *policy, Time at) {
    Interruption *interruption = running_interruption(victim->running);
    if ((interruption->suspended && victim->eviction.mode == EVICT_SUSPEND) || interruption->evict_at <= at)
        return;
    grace_cancel(&scheduler->evictions.due, victim->running);
    interruption->evict_at = at;
    interruption->by = victim->by;
    *vec_add(&scheduler->evictions.due) = *victim;
    vec_reserve(&scheduler->evictions.by, victim->running->slot + 1);
    scheduler->evictions.by.items[victim->running->slot] = policy;
}

void victim_evict(Scheduler *scheduler, const Victim *victim, const ActivePolicy *policy) {
    scheduler->evicting = true;
    if (victim->eviction.mode == EVICT_SUSPEND)
        victim_suspend(scheduler, victim, policy);
    else
        scheduler->hooks.evicted(scheduler->hooks.context, victim->running, &victim->eviction, victim->by);
    scheduler->evicting = false;
}

void evictions_fire(Scheduler *scheduler) {
    Victims *due = &scheduler->evictions.due;
    for (uint32_t i = 0; i < due->count;) {
        if (due->items[i].running->interruption->evict_at > scheduler->now) {
            i++;
            continue;
        }
        const Victim victim = due_take(due, i);
        victim_evict(scheduler, &victim, scheduler->evictions.by.items[victim.running->slot]);
    }
}

Time evictions_next(const Scheduler *scheduler) {
    Time next = NEVER;
    VEC_EACH (victim, &scheduler->evictions.due)
        if (victim->running->interruption->evict_at > scheduler->now)
            next = MIN(next, victim->running->interruption->evict_at);
    return next;
}

void evictions_forget(Scheduler *scheduler, Running *running) {
    grace_cancel(&scheduler->evictions.due, running);
    if (!running->interruption->suspended)
        return;
    suspended_list(scheduler, running, false);
    /* Others may now take what it needed back. */
    VEC_EACH (alloc, &running->interruption->full)
        host_freed(scheduler, &scheduler->partitions[running->partition], alloc->host);
}
