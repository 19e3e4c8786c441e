/* A lane that had no room is not tried again until something that it could use is freed. Only "no room" is
 * remembered from one pass to the next: whatever else a policy refuses depends on the job and the time. */
#include "core/sched/pass.h"

static bool freed_hosts_are_known(const Partition *partition, const Lane *lane, const Lack *lack) {
    return lack->mem != UNLIMITED && partition->freed - lack->stamp <= FREED_HOSTS_KEPT && !lane->preempts;
}

static bool host_may_suit(const Scheduler *scheduler, const Lane *lane, HostId id, Amount mem) {
    const ClusterState *state = scheduler->state;
    const HostState *host = cluster_state_host(state, id);
    const uint32_t key = lane->class->mps_key;
    if (key != 0 && host->gpu_idle == 0 && !host_index_has_any(&state->joinable, 0) &&
        lane->traits->gpus_everywhere &&
        !(state->joinable.maps[key] && bitset_has(state->joinable.maps[key]->bits, id)))
        return false;
    return place_host_suits(scheduler->placer, state, host,
                            &(Demand){lane->class->shape, mem, key, .job = NO_ID});
}

Amount lack_from(Scheduler *scheduler, const Lane *lane, Lack *lack, const uint64_t *barred) {
    const Partition *partition = &scheduler->partitions[lane->partition];
    if (lack->stamp == partition->freed)
        return lack->mem;
    if (!freed_hosts_are_known(partition, lane, lack))
        return lack->mem = UNLIMITED;
    for (; lack->stamp < partition->freed; lack->stamp++) {
        const HostId host = partition->freed_hosts[lack->stamp % FREED_HOSTS_KEPT];
        if (!(barred && bitset_has(barred, host)) && host_may_suit(scheduler, lane, host, lack->mem)) {
            /* Where memory is the same for all, the index finds a host as quickly as
             * lack_only_hosts would. */
            lack->mem = lane->mixed_mem ? lack->mem : UNLIMITED;
            return UNLIMITED;
        }
    }
    return lack->mem;
}

static bool narrows_hosts(const Partition *partition, const Lane *lane, const Lack *lack) {
    return lane->mixed_mem && lane->traits->one_host && freed_hosts_are_known(partition, lane, lack);
}

const IdList *lack_only_hosts(Scheduler *scheduler, const Lane *lane, const Lack *lack, Amount mem) {
    const Partition *partition = &scheduler->partitions[lane->partition];
    if (mem < lack->mem || !narrows_hosts(partition, lane, lack))
        return NULL;
    scheduler->only.count = 0;
    for (uint64_t stamp = lack->stamp; stamp < partition->freed; stamp++) {
        const HostId host = partition->freed_hosts[stamp % FREED_HOSTS_KEPT];
        if (!bitset_has(scheduler->only_bits, host))
            bitset_add(scheduler->only_bits, *vec_add(&scheduler->only) = host);
    }
    VEC_EACH (host, &scheduler->only)
        bitset_remove(scheduler->only_bits, *host);
    return &scheduler->only;
}

void lack_note(Scheduler *scheduler, const Lane *lane, Lack *lack, Amount mem) {
    const Partition *partition = &scheduler->partitions[lane->partition];
    /* Older news of less memory is worth more, while it still narrows the hosts. */
    const bool outdone =
        mem > lack->mem && (lack->stamp == partition->freed || narrows_hosts(partition, lane, lack));
    if (!outdone && !lane->traits->fickle)
        *lack = (Lack){mem, partition->freed};
}

Lack *lack_under(Lane *lane, const Promise *promise) {
    if (lane->barring != promise->barring)
        lane->barred.mem = UNLIMITED;
    lane->barring = promise->barring;
    return &lane->barred;
}
