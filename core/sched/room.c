/* A lane that had no room is not tried again until something that it could use is freed. Only "no room" is
 * remembered from one pass to the next: what a promise or a limit refuses depends on the job and the time. */
#include "core/sched/pass.h"

static bool freed_hosts_are_known(const Partition *partition, const Lane *lane) {
    return lane->full_mem != UNLIMITED && partition->freed - lane->full_stamp <= FREED_HOSTS_KEPT &&
           !lane->preempts;
}

Amount lane_full_from(Scheduler *scheduler, Lane *lane) {
    const Partition *partition = &scheduler->partitions[lane->partition];
    if (lane->full_stamp == partition->freed)
        return lane->full_mem;
    if (!freed_hosts_are_known(partition, lane))
        return lane->full_mem = UNLIMITED;
    const Demand least = {lane->class->shape, lane->full_mem, lane->class->mps_key, .job = NO_ID};
    for (; lane->full_stamp < partition->freed; lane->full_stamp++) {
        const HostId host = partition->freed_hosts[lane->full_stamp % FREED_HOSTS_KEPT];
        if (place_host_suits(scheduler->placer, scheduler->state, cluster_state_host(scheduler->state, host),
                             &least))
            return UNLIMITED;
    }
    return lane->full_mem;
}

const IdList *lane_only_hosts(Scheduler *scheduler, const Lane *lane, const Demand *demand) {
    const Partition *partition = &scheduler->partitions[lane->partition];
    /* Where memory is the same for all, the index finds a host as quickly. */
    if (!lane->mixed_mem || !freed_hosts_are_known(partition, lane) || demand->mem < lane->full_mem ||
        !placer_traits(scheduler->placer, demand->shape)->one_host)
        return NULL;
    scheduler->only.count = 0;
    for (uint64_t stamp = lane->full_stamp; stamp < partition->freed; stamp++)
        *vec_add(&scheduler->only) = partition->freed_hosts[stamp % FREED_HOSTS_KEPT];
    return &scheduler->only;
}

void lane_note_full(Scheduler *scheduler, Lane *lane, const Demand *demand) {
    const Partition *partition = &scheduler->partitions[lane->partition];
    if (placer_traits(scheduler->placer, demand->shape)->fickle)
        return;
    /* Older news of less memory is worth more, while it still narrows the hosts. */
    if (demand->mem > lane->full_mem &&
        (lane->full_stamp == partition->freed || lane_only_hosts(scheduler, lane, demand)))
        return;
    lane->full_mem = demand->mem;
    lane->full_stamp = partition->freed;
}
