/* Hosts that go down, stockouts and random failures. The hosts that events add are made with their pools. */
#include "sim/scenario/build.h"

static bool event_check(const Build *build, const Node *node) {
    const Node *add = node_get(node, "add"), *misplaced = node_get(node, add ? "for" : "count");
    if (!!add + !!node_get(node, "down") + !!node_get(node, "stockout") != 1)
        return fail_at(build->error, node->where, "an event needs exactly one of add, down and stockout");
    return !misplaced || fail_at(build->error, misplaced->where, "'%s' goes only with %s", misplaced->key,
                                 add ? "down or stockout" : "add");
}

/* What happened before the origin is cut off. */
static bool event_times(const Build *build, const Node *node, ClusterEvent *event) {
    if (!build_instant(build, node_get(node, "at"), &event->from))
        return false;
    event->to = time_after(event->from, value_duration(node, "for", NEVER));
    event->from = MAX(0, event->from);
    return true;
}

static bool event_subject(Build *build, const Node *node, ClusterEvent *event) {
    const Node *down = node_get(node, "down");
    event->kind = down ? EVENT_DOWN : EVENT_STOCKOUT;
    if (down && down->count == 0)
        return fail_at(build->error, down->where, "the event names no host");
    if (down)
        return (event->hosts = build_hosts(build, down)) != NULL;
    if (!build->workload && build->cluster->pool_count == 0)
        return true;
    event->pool =
        build_find(build, node_get(build->cluster_node, "pools"), node_get(node, "stockout"), "pool");
    if (event->pool != NO_ID && build->cluster->pools[event->pool].elastic.max == 0)
        warnings_add(&build->scenario->warnings, "pool '%s' is not elastic, so its stockout changes nothing",
                     build->cluster->pools[event->pool].name);
    return event->pool != NO_ID;
}

bool build_events(Build *build) {
    const Node *nodes = node_get(build->cluster_node, "events");
    const Node *failures = node_get(build->cluster_node, "failures");
    ClusterEvent *events = arena_array(build->arena, ClusterEvent, node_count(nodes));
    Cluster *cluster = build->cluster;
    cluster->events = events;
    cluster->failures_per_1000_host_days = value_number(failures, "per_1000_host_days", 0);
    cluster->repair = value_duration(failures, "repair", 0);
    NODE_EACH (node, nodes) {
        ClusterEvent event = {0};
        if (!event_check(build, node))
            return false;
        if (node_get(node, "add")) {
            if (build->workload && !node_get(build->cluster_node, "pools"))
                return build_find(build, NULL, node_get(node, "add"), "pool") != NO_ID;
            continue;
        }
        if (!event_times(build, node, &event) || !event_subject(build, node, &event))
            return false;
        if (event.to > event.from)
            events[cluster->event_count++] = event;
    }
    return true;
}
