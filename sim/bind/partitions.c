#include "sim/bind/partitions.h"

#include "core/base/bitset.h"

/* The first queue of those that are known to share hosts with this one. */
static uint32_t queue_root(uint32_t *parents, uint32_t queue) {
    while (parents[queue] != queue)
        queue = parents[queue] = parents[parents[queue]];
    return queue;
}

void partitions_make(Model *model) {
    const uint32_t host_count = model->scenario->cluster.host_count,
                   queue_count = model->scenario->queue_count;
    g_autofree uint32_t *parents = g_new0(uint32_t, queue_count);
    uint32_t *of_queue = arena_array(model->arena, uint32_t, queue_count);
    uint32_t *of_host = arena_array(model->arena, uint32_t, host_count);
    /* Until the partitions are numbered, a host's entry is the last queue that had it. */
    for (HostId host = 0; host < host_count; host++)
        of_host[host] = NO_ID;
    for (uint32_t queue = 0; queue < queue_count; queue++) {
        parents[queue] = queue;
        BITSET_EACH (host, model->scenario->queues[queue].hosts, host_count) {
            if (of_host[host] != NO_ID) {
                const uint32_t a = queue_root(parents, queue), b = queue_root(parents, of_host[host]);
                parents[MAX(a, b)] = MIN(a, b);
            }
            of_host[host] = queue;
        }
    }
    for (uint32_t queue = 0; queue < queue_count; queue++) {
        const uint32_t root = queue_root(parents, queue);
        of_queue[queue] = root == queue ? model->partition_count++ : of_queue[root];
    }
    for (HostId host = 0; host < host_count; host++)
        if (of_host[host] != NO_ID)
            of_host[host] = of_queue[of_host[host]];
    model->queue_partition = of_queue;
    model->host_partition = of_host;
}
