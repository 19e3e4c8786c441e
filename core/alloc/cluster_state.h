/* What is held in the whole cluster: now, or at some time that a policy wonders about. Every host that can
 * ever exist is here, and only those that are up are indexed and counted. */
#pragma once

#include "core/alloc/host_index.h"
#include "core/alloc/host_state.h"

/* Hosts by how much of something is free, in steps of `unit`. */
typedef struct {
    HostIndex index;
    Amount unit;
    uint32_t *level; /* by host */
} Ladder;

typedef struct {
    const Model *model;
    char *hosts;
    size_t host_size;
    Amount *shared_free;    /* by resource */
    HostIndex up;           /* the hosts that are up, under 0 */
    Ladder by_gpus, by_cpu; /* each is kept only if it can help */
    HostIndex joinable;     /* under an MPS key, or 0 for j_exclusive=no: hosts that may have such GPUs */
    uint64_t *digests;      /* by host, for score_memo.h: 0 once the host has changed */
    Tally total;
    Tally *cells, *pools, *partitions;
} ClusterState;

/* Every host is idle, and either up or down. */
ClusterState *cluster_state_new(const Model *model, bool up);
void cluster_state_free(ClusterState *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClusterState, cluster_state_free)

static inline const HostState *cluster_state_host(const ClusterState *state, HostId host) {
    return (const HostState *)(state->hosts + host * state->host_size);
}

static inline bool cluster_state_is_up(const ClusterState *state, HostId host) {
    return state->up.maps[0] && bitset_has(state->up.maps[0]->bits, host);
}

void cluster_state_set_up(ClusterState *state, HostId host, bool up);

/* Makes a host a copy of one from elsewhere, and up. */
void cluster_state_load(ClusterState *state, const HostState *host);

/* Each is the other's inverse. */
void cluster_state_apply(ClusterState *state, const Demand *demand, const Part *parts, uint32_t count);
void cluster_state_release(ClusterState *state, const Demand *demand, const Part *parts, uint32_t count);

/* Adds `sign` times a part's claims on what the cluster shares to amounts by resource. */
void shared_amounts_add(Amount *amounts, const Cluster *cluster, const Part *part, int32_t sign);

/* The totals over a set's hosts that are up. */
Tally cluster_state_tally(const ClusterState *state, const HostSet *set);
