/* The slots and GPUs that suspended jobs need back, which only jobs that may displace them can take. */
#include "core/sched/internal.h"

/* The hosts on which even the least allocation of an equivalence class would take some of that. */
struct OwedHosts {
    uint64_t seen; /* of Evictions.changes */
    uint32_t count;
    uint64_t bits[];
};

/* Adds `sign` times the slots and GPU capacity that a placement has on a host. */
static void held_add(Free *sum, const Placement *placement, HostId host, int32_t sign) {
    VEC_EACH (alloc, placement) {
        sum->cpu += alloc->host == host ? sign * alloc->cpu : 0;
        sum->gpus += alloc->host == host ? sign * alloc->gpu_amount : 0;
    }
}

JobId suspended_keeper(const Scheduler *scheduler, const JobClass *class, HostId id, Free taken) {
    Free needed = {0, 0};
    JobId keeper = NO_ID;
    VEC_EACH (slot, &scheduler->evictions.on_host[id]) {
        const Running *suspended = running_set_slot(&scheduler->running, *slot);
        const ActivePolicy *by = scheduler->evictions.by.items[*slot];
        if (!by->policy->may_displace || by->policy->may_displace(by->state, class, suspended))
            continue;
        held_add(&needed, &suspended->interruption->full, id, 1);
        held_add(&needed, &suspended->placement, id, -1);
        keeper = suspended->demand.job;
    }
    const HostState *host = cluster_state_host(scheduler->state, id);
    const bool leaves_enough =
        (needed.cpu == 0 || host->free[RESOURCE_CPU] - taken.cpu >= needed.cpu) &&
        (needed.gpus == 0 || taken.gpus == 0 || host->gpu_idle - taken.gpus >= needed.gpus);
    return leaves_enough ? NO_ID : keeper;
}

const uint64_t *suspended_owed_hosts(Scheduler *scheduler, const EqClass *eq) {
    Evictions *evictions = &scheduler->evictions;
    Arena *arena = evictions->changes->arena;
    if (!evictions->owed)
        evictions->owed = arena_array(arena, OwedHosts *, scheduler->model->class_count);
    OwedHosts **known = &evictions->owed[eq - scheduler->pending.eq_classes];
    if (!*known)
        *known = arena_alloc(arena, 1, sizeof **known + scheduler->state->up.words * sizeof(uint64_t));
    OwedHosts *owed = *known;
    const Free least = {eq->traits->host_gpus, eq->traits->host_cpu};
    HOST_CHANGES_EACH (host, evictions->changes, owed->seen) {
        const bool refuses = suspended_keeper(scheduler, eq->class, host, least) != NO_ID;
        owed->count += (uint32_t)refuses - bitset_has(owed->bits, host);
        (refuses ? bitset_add : bitset_remove)(owed->bits, host);
    }
    owed->seen = evictions->changes->count;
    return owed->count > 0 ? owed->bits : NULL;
}
