#include "sim/scenario/build.h"

#include "core/base/parse.h"
#include "core/base/suggest.h"

#include <string.h>

bool build_spend(Build *build, size_t bytes, Where where) {
    build->expanded_bytes += bytes;
    return build->expanded_bytes <= MAX_EXPANDED_BYTES ||
           fail_at(build->error, where,
                   "the scenario's lists of hosts and users expand past the limit of %d MiB",
                   MAX_EXPANDED_BYTES >> 20);
}

bool build_instant(const Build *build, const Node *node, Time *instant) {
    if (parse_duration(node->text, instant))
        return true;
    parse_date(node->text, instant);
    if (build->workload && !build->workload->dated)
        return fail_at(
            build->error, node->where,
            "'%s' is a date, but the workload has none; give a duration from its start, such as 2d",
            node->text);
    *instant -= build->workload ? build->workload->origin : 0;
    return *instant <= TIME_MAX ||
           fail_at(build->error, node->where, "'%s' is past the limit of %d years", node->text, MAX_YEARS);
}

bool build_period(const Build *build, const Node *map, Time *from, Time *to) {
    const Node *opens = node_get(map, "from"), *closes = node_get(map, "to");
    *from = 0;
    if ((!value_is(map, "from", "auto") && !build_instant(build, opens, from)) ||
        !build_instant(build, closes, to))
        return false;
    *from = MAX(0, *from);
    /* With no workload there is no origin, and a date cannot be set against a duration. */
    const bool comparable = build->workload || (value_duration(map, "from", NEVER) == NEVER) ==
                                                   (value_duration(map, "to", NEVER) == NEVER);
    return *to > *from || !comparable ||
           fail_at(build->error, closes->where,
                   "'to' must be later than 'from', and than the workload's origin");
}

bool build_window(Build *build, const Node *map, const Window **window) {
    const Node *node = node_get(map, "window");
    if (!node)
        return true;
    *window = g_hash_table_lookup(build->windows, node->text);
    if (*window || !*node->text)
        return true;
    if (g_hash_table_size(build->windows) == MAX_WINDOWS)
        return fail_at(build->error, node->where, "more than the limit of %d different windows", MAX_WINDOWS);
    *window = window_parse(build->arena, node->text, build->scenario->week_phase, build->error);
    g_hash_table_insert(build->windows, node->text, (void *)*window);
    return *window || fail_locate(build->error, node->where);
}

uint32_t build_find(const Build *build, const Node *entries, const Node *word, const char *noun) {
    const Node *found = node_get(entries, word->text);
    Suggestion suggestion = {.typed = word->text};
    for (uint32_t i = 0; i < node_count(entries); i++) {
        if (entries->items[i] == found)
            return i;
        if (!found)
            suggestion_offer(&suggestion, entries->items[i]->key);
    }
    if (suggestion.nearest)
        fail_at(build->error, word->where, "no %s is named '%s'; did you mean '%s'?", noun, word->text,
                suggestion.nearest);
    else
        fail_at(build->error, word->where, "no %s is named '%s'", noun, word->text);
    return NO_ID;
}

/* Whether a name under `gpu_speed` matches a GPU of the cluster, or one that a job ran on. */
static bool model_is_in_use(const Build *build, const char *name) {
    for (uint32_t type = 0; type < build->cluster->type_count; type++)
        for (int32_t gpu = 0; gpu < build->cluster->types[type].gpu_count; gpu++)
            if (gpu_model_matches(build->cluster->types[type].gpus[gpu].model, name))
                return true;
    const Workload *workload = build->workload;
    NameId tried = NO_NAME;
    for (uint32_t i = 0; i < workload->jobs.count; i++) {
        const NameId model = workload->jobs.items[i].ran_on;
        if (model == NO_NAME || model == tried)
            continue;
        if (gpu_model_matches(names_text(workload->names, model), name))
            return true;
        tried = model;
    }
    return false;
}

/* A mistyped model would leave the real one at speed 1. */
static void gpu_speeds_check(const Build *build, const Node *named) {
    NODE_EACH (item, named)
        if (build->workload && !model_is_in_use(build, item->key))
            warnings_add(&build->scenario->warnings,
                         "runtime.gpu_speed names '%s', which no host has and no job ran on", item->key);
}

static bool build_runtime(Build *build) {
    const Node *node = node_get(build->tree, "runtime"), *named = node_get(node, "gpu_speed");
    GpuSpeed *speeds = arena_array(build->arena, GpuSpeed, node_count(named));
    build->scenario->runtime = (Runtime){
        .contention = value_is(node, "contention", "true"),
        .mps_gain = value_number(node, "mps_gain", 1),
        .no_link_penalty = value_number(node, "no_link_penalty", 1),
        .cross_host_penalty = value_number(node, "cross_host_penalty", 1),
        .noisy_neighbor = value_number(node, "noisy_neighbor", 1),
        .checkpoint = value_duration(node, "checkpoint", NEVER),
        .restart_cost = value_duration(node, "restart_cost", 0),
        .gpu_speeds = speeds,
        .gpu_speed_count = node_count(named),
    };
    NODE_EACH (item, named)
        *speeds++ = (GpuSpeed){arena_text(build->arena, item->key), value_number(named, item->key, 1)};
    gpu_speeds_check(build, named);
    return true;
}

static bool build_measure(Build *build) {
    const Node *node = node_get(build->tree, "measure");
    const int word = value_choice("measure.to", node_get(node, "to"));
    const bool from_first = value_is(node, "from", "auto");
    Measure *measure = &build->scenario->measure;
    measure->until = word < 0 ? UNTIL_INSTANT : (MeasureUntil)word;
    const bool read = measure->until == UNTIL_INSTANT
                          ? build_period(build, node, &measure->from, &measure->to)
                          : from_first || build_instant(build, node_get(node, "from"), &measure->from);
    measure->from = from_first ? NEVER : MAX(0, measure->from);
    return read;
}

static Time week_phase(const Workload *workload) {
    const Time thursday = 4 * DAY; /* 1 January 1970 was one */
    return workload && workload->dated ? ((workload->origin + thursday) % WEEK + WEEK) % WEEK : DAY;
}

Scenario *scenario_build(const Settings *settings, const Workload *workload, GError **error) {
    static bool (*const steps[])(Build *) = {
        build_resources, build_pools,       build_host_groups, build_host_overrides,
        build_events,    build_user_groups, build_policy,      build_queues,
        build_limits,    build_runtime,     build_measure,
    };
    const Node *workload_node = node_get(settings->tree, "workload");
    g_autoptr(Scenario) scenario = g_new(Scenario, 1);
    *scenario = (Scenario){
        .arena = arena_new(),
        .seed = settings_seed(settings),
        .scale = value_number(workload_node, "scale", 1),
        .initial_recorded = value_is(workload_node, "initial", "recorded"),
        .week_phase = week_phase(workload),
    };
    warnings_extend(&scenario->warnings, &settings->warnings);
    g_autoptr(GHashTable) windows = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) user_groups = g_hash_table_new(g_str_hash, g_str_equal);
    Build build = {
        .settings = settings,
        .workload = workload,
        .scenario = scenario,
        .cluster = &scenario->cluster,
        .arena = scenario->arena,
        .tree = settings->tree,
        .cluster_node = node_get(settings->tree, "cluster"),
        .windows = windows,
        .user_groups = user_groups,
        .error = error,
    };
    bool built = true;
    for (size_t i = 0; built && i < G_N_ELEMENTS(steps); i++)
        built = steps[i](&build);
    arena_own(scenario->arena, build.groups.items, g_free);
    return built ? g_steal_pointer(&scenario) : NULL;
}
