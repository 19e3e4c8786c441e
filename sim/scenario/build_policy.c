/* The scheduler's settings, queues and application profiles. */
#include "sim/scenario/build.h"

#include "core/base/bitset.h"
#include "core/base/suggest.h"
#include "core/lsf/res_req.h"

#include <string.h>

#define GPUS "ngpus_physical"

/* An LSF string, checked; NULL if there is none or it is empty. */
static bool string_read(const Build *build, const Node *map, const char *name,
                        bool (*check)(const char *, GpuSyntax, GError **), const char **text) {
    const Node *node = node_get(map, name);
    *text = node && *node->text ? arena_text(build->arena, node->text) : NULL;
    if (!*text || check(*text, build->scenario->policy.gpu_syntax, build->error))
        return true;
    g_prefix_error(build->error, "%s: ", name);
    return fail_locate(build->error, node->where);
}

/* Memory or a consumable; else NO_ID and an error. */
static uint32_t resource_find(const Build *build, const char *name, Where where) {
    const uint32_t resource = cluster_resource(build->cluster, name);
    if (resource != NO_ID && resource != RESOURCE_CPU)
        return resource;
    Suggestion suggestion = {.typed = name};
    suggestion_offer(&suggestion, GPUS);
    for (uint32_t i = RESOURCE_MEM; i < build->cluster->resource_count; i++)
        suggestion_offer(&suggestion, build->cluster->resources[i].name);
    fail_at(build->error, where, "'%s' is not a resource that rusage[] reserves here; did you mean '%s'?",
            name, suggestion.nearest);
    return NO_ID;
}

static bool reservation_usage_read(const Build *build, const Node *node, Policy *policy) {
    const Cluster *cluster = build->cluster;
    Method *methods = arena_array(build->arena, Method, cluster->resource_count);
    bool *never_gather = arena_array(build->arena, bool, cluster->resource_count);
    policy->methods = methods;
    policy->never_gather = never_gather;
    for (uint32_t i = 0; i < cluster->resource_count; i++)
        methods[i] = i == RESOURCE_CPU ? PER_TASK : cluster->resources[i].shared ? PER_JOB : PER_HOST;
    NODE_EACH (item, node_get(node, "reserve_per")) {
        const bool gpus = g_str_equal(item->key, GPUS);
        const uint32_t resource = gpus ? 0 : resource_find(build, item->key, item->where);
        if (resource == NO_ID)
            return false;
        *(gpus ? &policy->gpu_method : &methods[resource]) =
            (Method)value_choice("scheduler.reserve_per.NAME", item);
    }
    NODE_EACH (word, node_get(node, "never_gather")) {
        const bool gpus = g_str_equal(word->text, GPUS);
        const uint32_t resource = gpus ? 0 : resource_find(build, word->text, word->where);
        if (resource == NO_ID)
            return false;
        *(gpus ? &policy->never_gather_gpus : &never_gather[resource]) = true;
    }
    return true;
}

static int scheduler_choice(const Node *node, const char *name) {
    g_autofree char *path = g_strconcat("scheduler.", name, NULL);
    return value_choice(path, node_get(node, name));
}

bool build_policy(Build *build) {
    static const char units[] = "KMGTP";
    const Node *node = node_get(build->tree, "scheduler");
    const Node *mps = node_get(node, "mps"), *sharing = node_get(node, "fairshare");
    Policy *policy = &build->scenario->policy;
    *policy = (Policy){
        .order = (Order)scheduler_choice(node, "order"),
        .backfill = (Backfill)scheduler_choice(node, "backfill"),
        .depth = (uint32_t)value_integer(node, "depth", 0),
        .placement = (PlacementPolicy)scheduler_choice(node, "placement"),
        .exact_estimates = value_is(node, "estimates", "exact"),
        .gpu_req_merge = value_is(node, "gpu_req_merge", "true"),
        .gpu_syntax = (GpuSyntax)scheduler_choice(node, "gpu_syntax"),
        .mps_prefer_join = value_is(mps, "prefer", "join"),
        .mps_max_clients = (int32_t)value_integer(mps, "max_clients", 0),
        .default_queue = arena_text(build->arena, node_text(node, "default_queue")),
        .mem_unit_kib = INT64_C(1) << 10 * (strchr(units, *node_text(node, "mem_unit")) - units),
        .fairshare = {.cpu_time_factor = value_number(sharing, "cpu_time_factor", 0),
                      .run_time_factor = value_number(sharing, "run_time_factor", 0),
                      .run_job_factor = value_number(sharing, "run_job_factor", 0),
                      .gpu_run_time_factor = value_number(sharing, "gpu_run_time_factor", 0),
                      .hist_hours = value_number(sharing, "hist_hours", 0)},
    };
    if (policy->gpu_req_merge && policy->gpu_syntax != SYNTAX_EXTEND) {
        policy->gpu_req_merge = false;
        warnings_add(
            &build->scenario->warnings,
            "gpu_req_merge (GPU_REQ_MERGE) is ignored: it needs gpu_syntax: extend (LSB_GPU_NEW_SYNTAX)");
    }
    return string_read(build, node, "gpu_req", gpu_req_check, &policy->gpu_req) &&
           reservation_usage_read(build, node, policy) &&
           build_shares(build, node_get(sharing, "shares"), &policy->fairshare.shares);
}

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
    return string_read(build, node, "gpu_req", gpu_req_check, &rules->gpu_req) &&
           string_read(build, node, "res_req", res_req_check, &rules->res_req);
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
