/* What follows from a shape, worked out once so that the placer and the scheduler can take safe shortcuts. */
#pragma once

#include "core/alloc/cluster_state.h"
#include "core/alloc/gpu_set.h"

/* What the counters must show for an alternative's first chunk to fit: so many hosts at a level of
 * a free-capacity index. */
typedef struct {
    uint32_t level, hosts;
    bool on_gpus;
    bool joins; /* or else GPUs that it might join */
} Gauge;

/* What an alternative asks of domains. It goes into them in steps: tiles or blocks, or else tasks. */
typedef struct {
    int32_t steps;
    Amount gpus, cpu;   /* that must be free in a domain that holds it all, */
    int32_t idle_hosts; /* and so many hosts idle */
    Amount step_gpus;   /* idle for each step; or 0 */
    bool short_last;    /* it is one chunk, whose last step has fewer tasks */
    bool whole_hosts;   /* each step takes every GPU of a host */
    bool any_idle_host; /* and any host whose GPUs are idle will do */
    bool one_domain;    /* it cannot be dealt over several */
    bool binds;         /* domains can keep it from fitting */
    uint32_t fewest;    /* that it must take on the idle cluster; or NO_ID */
    bool varies;        /* that depends on a job's own memory */
} DomainNeed;

typedef struct {
    /* Whether it fits can depend on the order of hosts, or a start can make it fit. So "no room" says nothing
     * of a later state, or of a job with more memory. */
    bool non_monotonic;
    bool rigid;           /* the tasks that it puts on a host do not depend on the room there */
    bool one_host;        /* it is rigid, and never has a second host */
    bool claims_shared;   /* it holds something beyond its hosts, such as a shared resource */
    Amount idle_gpus;     /* how much idle GPU capacity it needs at least; 0 if it can join others */
    Amount host_gpus;     /* and how much of that on any one of its hosts */
    Amount host_cpu;      /* the slots that it takes on any one, at least */
    bool gpus_everywhere; /* it takes a GPU on each of its hosts */
    bool packs;           /* it takes GPUs of its own on one host, the fullest that has room */
    bool by_slots; /* it takes just its least slots, and fits exactly when its partition has as many free */
    bool by_hosts; /* it takes whole hosts, and fits exactly when its one gauge has hope */
    const Gauge *gauges;            /* by alternative */
    const DomainNeed *domain_needs; /* likewise; NULL if domains matter to none */
} Traits;

/* By shape. `idle` is the cluster with every host up and idle. */
Traits *traits_of_all(Arena *arena, const ClusterState *idle, GpuSets *gpu_sets);

/* The slots that so many tasks of a chunk take on a host, rounded down. */
static inline Amount chunk_cpu_need(const Chunk *chunk, int32_t tasks) {
    const Claim *cpu = &chunk->claims[0];
    return cpu->rule == CLAIM_PER_TASK   ? cpu->amount * tasks
           : cpu->rule == CLAIM_BY_TASKS ? (Amount)((Integral)cpu->amount * tasks / chunk->min_tasks)
                                         : cpu->amount;
}

/* What so many tasks of a chunk need to find idle on a host: GPU capacity, or slots if it takes no GPUs. */
static inline Amount chunk_idle_need(const Chunk *chunk, int32_t tasks, bool first) {
    const GpuNeed *need = &chunk->gpu;
    if (need->use == USE_IDLE)
        return chunk_cpu_need(chunk, tasks);
    if (need->rule == CLAIM_PER_JOB && !first)
        return 0;
    return gpu_need_each(need) *
           MIN(need->count * (need->rule == CLAIM_PER_TASK ? (Amount)tasks : 1), MAX_SLOTS);
}

/* How many tasks go together, wherever they go. */
static inline int32_t chunk_step(const Chunk *chunk) {
    return chunk->span == SPAN_TILE || chunk->span == SPAN_BLOCK ? chunk->span_size : 1;
}

/* The fewest tasks that a host can be given by a chunk. */
int32_t chunk_least_tasks(const Chunk *chunk);

/* The fewest hosts that a chunk can be placed on. */
uint32_t chunk_least_hosts(const Chunk *chunk);

/* The fewest hosts that a shape can be placed on. */
uint32_t shape_least_hosts(const Shape *shape);

/* The least memory that a job of this shape, with that much of its own, can start with. */
Amount shape_least_mem(const Shape *shape, Amount own_mem);
