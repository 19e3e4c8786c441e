#include "core/sched/bare.h"

/* Each start and stop costs a change to each. */
enum {
    MAX_BARE_STATES = 8
};

typedef struct {
    ClusterState *now;
    /* Only under EASY: the same jobs, as of a shadow time. */
    ClusterState *then;
    Snapshot *snapshots; /* by partition */
} BareState;

struct BareStates {
    const Model *model;
    const ActivePolicy *policy;
    BareState states[MAX_BARE_STATES];
    uint32_t count;
    uint8_t *taken_in;    /* by class: a mask of the states from which its jobs are gone */
    BareState **by_queue; /* or NULL */
    Placement kept;
};

/* Whether the classes that a queue may preempt are just those that are gone from a state. */
static bool state_suits(const BareStates *all, uint32_t state, const bool *taken) {
    for (uint32_t id = 0; id < all->model->class_count; id++)
        if (taken[id] != (all->taken_in[id] >> state & 1))
            return false;
    return true;
}

static ClusterState *lean_state_new(const Model *model) {
    ClusterState *state = cluster_state_new(model, false);
    cluster_state_make_lean(state);
    return state;
}

static void state_init(BareState *state, const Scheduler *scheduler) {
    const Model *model = scheduler->model;
    *state = (BareState){.now = lean_state_new(model)};
    if (!scheduler->profile.shadows)
        return;
    state->then = lean_state_new(model);
    state->snapshots = g_new(Snapshot, model->partition_count);
    for (uint32_t id = 0; id < model->partition_count; id++)
        state->snapshots[id] = (Snapshot){state->then, &scheduler->running, id, .kept = true};
}

static BareState *state_find(BareStates *all, const Scheduler *scheduler, uint32_t queue) {
    const Model *model = all->model;
    g_autofree bool *taken = g_new0(bool, model->class_count);
    for (uint32_t id = 0; id < model->class_count; id++)
        taken[id] = model->classes[id].shape &&
                    all->policy->policy->may_take(all->policy->state, queue, &model->classes[id]);
    for (uint32_t state = 0; state < all->count; state++)
        if (state_suits(all, state, taken))
            return &all->states[state];
    if (all->count >= MAX_BARE_STATES)
        return NULL;
    const uint8_t bit = (uint8_t)(1U << all->count);
    for (uint32_t id = 0; id < model->class_count; id++)
        all->taken_in[id] |= taken[id] ? bit : 0;
    state_init(&all->states[all->count], scheduler);
    return &all->states[all->count++];
}

BareStates *bare_states_new(const Scheduler *scheduler) {
    const Model *model = scheduler->model;
    const ActivePolicy *policy = NULL;
    POLICY_EACH (each, &scheduler->policies, active_all(&scheduler->policies))
        policy = each->policy->may_take ? each : policy;
    if (!policy || !scheduler->skips)
        return NULL;
    BareStates *all = g_new(BareStates, 1);
    *all = (BareStates){model, policy, .taken_in = g_new0(uint8_t, model->class_count),
                        .by_queue = g_new0(BareState *, model->scenario->queue_count)};
    g_autofree uint64_t *seen = bitset_new(model->scenario->queue_count);
    for (uint32_t id = 0; id < model->class_count; id++) {
        const uint32_t queue = model->classes[id].queue;
        if (scheduler->policies.classes[id].preempts == policy && !bitset_has(seen, queue)) {
            bitset_add(seen, queue);
            all->by_queue[queue] = state_find(all, scheduler, queue);
        }
    }
    return all;
}

void bare_states_free(BareStates *all) {
    if (!all)
        return;
    for (BareState *state = all->states; state < all->states + all->count; state++) {
        for (uint32_t id = 0; state->then && id < all->model->partition_count; id++)
            snapshot_clear(&state->snapshots[id]);
        g_free(state->snapshots);
        cluster_state_free(state->then);
        cluster_state_free(state->now);
    }
    g_free(all->taken_in);
    g_free(all->by_queue);
    g_free(all->kept.items);
    g_free(all);
}

void bare_states_occupy(Scheduler *scheduler, const Running *running, int32_t sign) {
    BareStates *all = scheduler->bare;
    const uint32_t taken_in =
        running_is_remnant(running) ? 0 : all->taken_in[running->class - scheduler->model->classes];
    Demand remnant = running->demand;
    all->kept.count = 0;
    if (taken_in) {
        const Eviction eviction = all->policy->policy->eviction(all->policy->state, running, NO_ID);
        if (eviction.keeps_gpus || eviction.keeps)
            remnant.shape = victim_remnant(scheduler, running, &eviction, &all->kept);
    }
    for (uint32_t id = 0; id < all->count; id++) {
        const BareState *state = &all->states[id];
        const bool taken = taken_in >> id & 1;
        const Placement *held = taken ? &all->kept : &running->placement;
        if (held->count > 0)
            (sign > 0 ? cluster_state_apply : cluster_state_release)(
                state->now, taken ? &remnant : &running->demand, held->items, held->count);
        if (state->then && !taken)
            (sign > 0 ? snapshot_add : snapshot_remove)(&state->snapshots[running->partition], running);
    }
}

void bare_states_set_host(BareStates *all, HostId host, bool up) {
    for (uint32_t id = 0; all && id < all->count; id++) {
        cluster_state_set_up(all->states[id].now, host, up);
        if (all->states[id].then)
            cluster_state_set_up(all->states[id].then, host, up);
    }
}

static const BareState *state_of(const Scheduler *scheduler, const JobClass *class) {
    const BareStates *all = scheduler->bare;
    const bool its_own =
        all && scheduler->policies.classes[class - scheduler->model->classes].preempts == all->policy;
    return its_own ? all->by_queue[class->queue] : NULL;
}

ClusterState *bare_state_of(const Scheduler *scheduler, const JobClass *class) {
    const BareState *state = state_of(scheduler, class);
    return state ? state->now : NULL;
}

/* ---- At the shadow time ---- */

/* How many more of its hosts have the idle GPUs that a blocked job needs on each, than it needs. */
static int64_t hosts_to_spare(const ClusterState *then, const Shadow *shadow) {
    const Gauge *gauge = shadow->traits->gauges;
    const HostIndex *index = &then->by_gpus.index;
    const uint64_t *hosts = shadow->demand.shape->hosts->bits;
    int64_t spare = -(int64_t)gauge->hosts;
    for (uint32_t level = gauge->level; (level = host_index_above(index, level)) < index->size; level++)
        for (uint32_t word = 0; word < index->words; word++)
            spare += __builtin_popcountll(index->maps[level]->bits[word] & hosts[word]);
    return spare;
}

/* Whether a job would lack hosts, were it to take no more of the blocked job's than that can spare. */
static bool lacks_hosts(const Scheduler *scheduler, const BareState *state, const Shadow *shadow,
                        const Demand *demand) {
    const CapacityIndex *capacity = &state->now->by_gpus;
    const Amount taken = placer_traits(scheduler->placer, demand->shape)->host_gpus,
                 needed = shadow->traits->gauges->level * capacity->unit;
    const HostSieve sieve = {.set = demand->shape->hosts};
    int64_t spare = hosts_to_spare(state->then, shadow), wanted = shape_least_hosts(demand->shape);
    for (uint32_t level = capacity_level(capacity, taken);
         (level = host_index_above(&capacity->index, level)) < capacity->index.size; level++) {
        uint32_t word = 0;
        for (uint64_t bits; (bits = host_index_next(&capacity->index, level, &sieve, &word)); word++)
            for (; bits; bits &= bits - 1) {
                const HostId host = word * WORD_BITS + (uint32_t)__builtin_ctzll(bits);
                const Amount idle = cluster_state_host(state->then, host)->gpu_idle;
                const bool spends = idle >= needed && idle - taken < needed &&
                                    bitset_has(shadow->demand.shape->hosts->bits, host);
                if ((spends && spare <= 0) || !place_host_suits(scheduler->placer, state->now,
                                                                cluster_state_host(state->now, host), demand))
                    continue;
                spare -= spends;
                if (--wanted <= 0)
                    return false;
            }
    }
    return true;
}

bool bare_state_delays_shadow(const Scheduler *scheduler, const Demand *demand) {
    const BareState *state = state_of(scheduler, model_class(scheduler->model, demand->job));
    const Shadow *shadow = scheduler->profile.shadow;
    const Traits *traits = placer_traits(scheduler->placer, demand->shape);
    if (!shadow || shadow->time == NEVER ||
        shadow_outlasts(shadow, scheduler->now, scheduler->model->jobs[demand->job].estimate))
        return false;
    const uint32_t partition = scheduler->profile.partition;
    snapshot_seek(&state->snapshots[partition], shadow->time);
    const Free free = state->then->partitions[partition];
    if (free.gpus - traits->idle_gpus < shadow->traits->idle_gpus ||
        free.cpu - demand->shape->least_cpu < shadow->demand.shape->least_cpu)
        return true;
    const Gauge *gauge = shadow->traits->gauges;
    return shadow->demand.shape->alternative_count == 1 && gauge->on_gpus && !gauge->joins &&
           traits->host_gpus > 0 && state->now->by_gpus.index.size > 0 &&
           lacks_hosts(scheduler, state, shadow, demand);
}
