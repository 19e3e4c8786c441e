#include "core/sched/bare.h"

/* Each start and stop costs a change to each. */
enum {
    MAX_BARE_STATES = 8
};

struct BareStates {
    const ActivePolicy *policy;
    ClusterState *states[MAX_BARE_STATES];
    uint32_t count;
    uint8_t *taken_in;       /* by class: a mask of the states from which its jobs are gone */
    ClusterState **by_queue; /* or NULL */
    Placement kept;
};

/* Whether the classes that a queue may preempt are just those that are gone from a state. */
static bool state_suits(const BareStates *all, const Model *model, uint32_t state, const bool *taken) {
    for (uint32_t id = 0; id < model->class_count; id++)
        if (taken[id] != (all->taken_in[id] >> state & 1))
            return false;
    return true;
}

static ClusterState *state_find(BareStates *all, const Model *model, uint32_t queue) {
    g_autofree bool *taken = g_new0(bool, model->class_count);
    for (uint32_t id = 0; id < model->class_count; id++)
        taken[id] = model->classes[id].shape &&
                    all->policy->policy->may_take(all->policy->state, queue, &model->classes[id]);
    for (uint32_t state = 0; state < all->count; state++)
        if (state_suits(all, model, state, taken))
            return all->states[state];
    if (all->count >= MAX_BARE_STATES)
        return NULL;
    const uint8_t bit = (uint8_t)(1U << all->count);
    for (uint32_t id = 0; id < model->class_count; id++)
        all->taken_in[id] |= taken[id] ? bit : 0;
    ClusterState *state = all->states[all->count++] = cluster_state_new(model, false);
    cluster_state_make_lean(state);
    return state;
}

BareStates *bare_states_new(const Scheduler *scheduler) {
    const Model *model = scheduler->model;
    const ActivePolicy *policy = NULL;
    POLICY_EACH (each, &scheduler->policies, active_all(&scheduler->policies))
        policy = each->policy->may_take ? each : policy;
    if (!policy || !scheduler->skips)
        return NULL;
    BareStates *all = g_new(BareStates, 1);
    *all = (BareStates){policy, .taken_in = g_new0(uint8_t, model->class_count),
                        .by_queue = g_new0(ClusterState *, model->scenario->queue_count)};
    g_autofree uint64_t *seen = bitset_new(model->scenario->queue_count);
    for (uint32_t id = 0; id < model->class_count; id++) {
        const uint32_t queue = model->classes[id].queue;
        if (scheduler->policies.classes[id].preempts == policy && !bitset_has(seen, queue)) {
            bitset_add(seen, queue);
            all->by_queue[queue] = state_find(all, model, queue);
        }
    }
    return all;
}

void bare_states_free(BareStates *all) {
    if (!all)
        return;
    for (uint32_t state = 0; state < all->count; state++)
        cluster_state_free(all->states[state]);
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
    for (uint32_t state = 0; state < all->count; state++) {
        const bool taken = taken_in >> state & 1;
        const Placement *held = taken ? &all->kept : &running->placement;
        if (held->count > 0)
            (sign > 0 ? cluster_state_apply : cluster_state_release)(
                all->states[state], taken ? &remnant : &running->demand, held->items, held->count);
    }
}

void bare_states_set_host(BareStates *all, HostId host, bool up) {
    for (uint32_t state = 0; all && state < all->count; state++)
        cluster_state_set_up(all->states[state], host, up);
}

ClusterState *bare_state_of(const Scheduler *scheduler, const JobClass *class) {
    const BareStates *all = scheduler->bare;
    const bool its_own =
        all && scheduler->policies.classes[class - scheduler->model->classes].preempts == all->policy;
    return its_own ? all->by_queue[class->queue] : NULL;
}
