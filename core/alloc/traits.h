/* What follows from a shape, worked out once so that the placer and the scheduler can take safe shortcuts. */
#pragma once

#include "core/model/model.h"

typedef struct {
    /* Whether it fits can depend on the order of hosts, or a start can make it fit. So "no room" says nothing
     * of a later state, or of a job with more memory. */
    bool fickle;
    bool rigid;         /* the tasks that it puts on a host do not depend on the room there */
    bool one_host;      /* it is rigid, and never has a second host */
    bool claims_shared; /* it holds something that the cluster shares */
    Amount idle_gpus;   /* how much idle GPU capacity it needs at least; 0 if it can join others */
} Traits;

Traits traits_of(const Shape *shape, const Cluster *cluster);

/* The fewest tasks that a host can be given by a chunk. */
int32_t chunk_least_tasks(const Chunk *chunk);

/* The fewest hosts that a chunk can be placed on. */
uint32_t chunk_least_hosts(const Chunk *chunk);

/* The fewest hosts that a shape can be placed on. */
uint32_t shape_least_hosts(const Shape *shape);

/* The least memory that a job of this shape, with that much of its own, can start with. */
Amount shape_least_mem(const Shape *shape, Amount own_mem);
