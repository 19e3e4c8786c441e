/* Queues and application profiles. */
#include "sim/scenario/build.h"

#include "core/base/bitset.h"
#include "core/lsf/res_req.h"

static const char *const *avoided_labels(const Build *build, const Node *words) {
    if (node_count(words) == 0)
        return NULL;
    const char **labels = arena_array(build->arena, const char *, words->count + 1);
    for (uint32_t i = 0; i < words->count; i++)
        labels[i] = arena_text(build->arena, words->items[i]->text);
    return labels;
}

static bool rules_read(const Build *build, const Node *node, JobRules *rules) {
    const Node *tasks = node_get(node, "tasks"), *limit = node_get(node, "limit");
    rules->min_tasks = (int32_t)value_integer(tasks, "min", 1);
    rules->default_tasks = (int32_t)value_integer(tasks, "default", value_integer(tasks, "min", 0));
    rules->max_tasks = (int32_t)value_integer(tasks, "max", MAX_SLOTS);
    rules->default_limit = value_duration(limit, "default", NEVER);
    rules->max_limit = value_duration(limit, "max", NEVER);
    rules->avoid_labels = avoided_labels(build, node_get(node, "avoid_labels"));
    if (rules->default_tasks &&
        (rules->min_tasks > rules->default_tasks || rules->default_tasks > rules->max_tasks))
        return fail_at(build->error, tasks->where, "tasks must have min <= default <= max");
    if (rules->default_limit != NEVER && rules->default_limit > rules->max_limit)
        return fail_at(build->error, limit->where, "limit.default is above limit.max");
    return build_lsf_string(build, node, "gpu_req", gpu_req_check, &rules->gpu_req) &&
           build_lsf_string(build, node, "res_req", res_req_check, &rules->res_req);
}

static bool queue_read(Build *build, const Node *node, Queue *queue) {
    uint64_t *hosts = build_hosts(build, node_get(node, "hosts"));
    if (!hosts)
        return false;
    for (uint32_t i = 0; value_is(node, "elastic", "false") && i < build->cluster->pool_count; i++) {
        const Pool *pool = &build->cluster->pools[i];
        for (uint32_t host = pool->count - pool->elastic.max; host < pool->count; host++)
            bitset_remove(hosts, pool->first + host);
    }
    *queue = (Queue){
        .name = arena_text(build->arena, node->key),
        .priority = (int32_t)value_integer(node, "priority", 0),
        .hosts = hosts,
        .backfill = value_is(node, "backfill", "true"),
        .reserve = value_duration(node, "reserve", 0),
    };
    return build_name_set(build, node_get(node, "users"), true, &queue->users) &&
           rules_read(build, node, &queue->rules) &&
           build_shares(build, node_get(node, "shares"), &queue->shares) &&
           build_window(build, node, &queue->window);
}

static int victim_compare(const void *a, const void *b, void *all_queues) {
    const Queue *queues = all_queues;
    const uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    if (queues[left].priority != queues[right].priority)
        return queues[left].priority < queues[right].priority ? -1 : 1;
    return (left > right) - (left < right);
}

static bool preempts_read(const Build *build, const Node *nodes, Queue *queues, uint32_t index) {
    const Node *words = node_get(nodes->items[index], "preempts");
    Queue *queue = &queues[index];
    uint32_t *victims = arena_array(build->arena, uint32_t, node_count(words));
    g_autofree uint64_t *seen = bitset_new(nodes->count);
    NODE_EACH (word, words) {
        const uint32_t victim = build_find(build, nodes, word, "queue");
        if (victim == NO_ID)
            return false;
        if (queues[victim].priority >= queue->priority)
            return fail_at(build->error, word->where,
                           "queue '%s' cannot preempt '%s', whose priority is not lower", queue->name,
                           word->text);
        if (!bitset_has(seen, victim))
            victims[queue->preempt_count++] = victim;
        bitset_add(seen, victim);
    }
    g_qsort_with_data(victims, (int)queue->preempt_count, sizeof *victims, victim_compare, queues);
    queue->preempts = victims;
    return true;
}

static bool queues_read(Build *build, const Node *nodes) {
    Queue *queues = arena_array(build->arena, Queue, nodes->count);
    build->scenario->queues = queues;
    build->scenario->queue_count = nodes->count;
    for (uint32_t i = 0; i < nodes->count; i++)
        if (!queue_read(build, nodes->items[i], &queues[i]))
            return false;
    for (uint32_t i = 0; i < nodes->count; i++)
        if (!preempts_read(build, nodes, queues, i))
            return false;
    /* The default needs no queue of its name if every job names its own. */
    const Node *default_queue = node_get(node_get(build->tree, "scheduler"), "default_queue");
    return g_str_equal(default_queue->text, key_at("scheduler.default_queue")->fallback) ||
           build_find(build, nodes, default_queue, "queue") != NO_ID;
}

/* One queue with every default, for a scenario that has none. */
static bool any_queue_read(Build *build) {
    g_autoptr(Node) bare = node_new(NODE_MAP, NOWHERE);
    node_put(bare, build->scenario->policy.default_queue, node_new(NODE_MAP, NOWHERE));
    g_autoptr(Node) nodes = value_complete(key_at("queues"), bare, build->error);
    build->scenario->any_queue = true;
    return queues_read(build, nodes);
}

/* Each label as `name`, and also as `name=value` if it has one. */
static GHashTable *labels_in_use(const Cluster *cluster) {
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (HostId id = 0; id < cluster->host_count; id++) {
        const Host *host = &cluster->hosts[id];
        const bool like_last = id > 0 && host->labels == host[-1].labels;
        for (uint32_t i = 0; !like_last && i < host->label_count; i++) {
            const Label *label = &host->labels[i];
            g_hash_table_add(names, g_strdup(label->name));
            if (label->value)
                g_hash_table_add(names, g_strconcat(label->name, "=", label->value, NULL));
        }
    }
    return names;
}

/* A mistyped label would keep nothing off. A cluster with no labels at all is left alone: it is the other
 * side of a comparison. */
static void avoided_labels_check(const Build *build, const Node *owners) {
    g_autoptr(GHashTable) known = NULL;
    NODE_EACH (owner, owners) {
        NODE_EACH (word, node_get(owner, "avoid_labels")) {
            known = known ? known : labels_in_use(build->cluster);
            if (g_hash_table_size(known) > 0 && !g_hash_table_contains(known, word->text)) {
                warnings_add(&build->scenario->warnings, "'%s' avoids the label '%s', which no host has",
                             owner->key, word->text);
                return;
            }
        }
    }
}

bool build_queues(Build *build) {
    const Node *queues = node_get(build->tree, "queues"), *nodes = node_get(build->tree, "applications");
    Application *application = arena_array(build->arena, Application, node_count(nodes));
    build->scenario->applications = application;
    build->scenario->application_count = node_count(nodes);
    NODE_EACH (node, nodes) {
        application->name = arena_text(build->arena, node->key);
        if (!rules_read(build, node, &application++->rules))
            return false;
    }
    avoided_labels_check(build, queues);
    avoided_labels_check(build, nodes);
    return node_count(queues) > 0 ? queues_read(build, queues) : any_queue_read(build);
}
