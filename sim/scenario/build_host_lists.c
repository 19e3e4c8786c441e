/* The names that stand for hosts: groups, ranges and patterns, and the lists made of them. */
#include "sim/scenario/build.h"

#include "core/base/bitset.h"
#include "core/base/suggest.h"

#include <string.h>

bool build_check_name(const Build *build, const char *name, Where where) {
    if (strlen(name) > MAX_NAME_BYTES)
        return fail_at(build->error, where, "a name is longer than the limit of %d bytes", MAX_NAME_BYTES);
    return (!strpbrk(name, NOT_IN_NAMES) && *name != '~' && !g_str_equal(name, "all")) ||
           fail_at(
               build->error, where,
               "'%s' cannot name hosts: a name is not `all`, and has no blank, no , : ; * [ ] and no ~ first",
               name);
}

static uint64_t *host_set_new(Build *build, Where where) {
    const uint32_t words = bitset_words(build->cluster->host_count) + 1;
    return build_spend(build, words * sizeof(uint64_t), where) ? arena_array(build->arena, uint64_t, words)
                                                               : NULL;
}

static void group_enter(Build *build, const char *name, const uint64_t *hosts) {
    *vec_add(&build->groups) = (HostGroup){name, hosts};
    build->cluster->groups = build->groups.items;
    build->cluster->group_count = build->groups.count;
}

uint64_t *build_add_group(Build *build, const char *name, Where where) {
    uint64_t *hosts = host_set_new(build, where);
    if (hosts)
        group_enter(build, name, hosts);
    return hosts;
}

/* With no cluster yet, there is nothing to check a name against. */
static bool hosts_select(const Build *build, const char *word, Where where, uint64_t *hosts) {
    const Cluster *cluster = build->cluster;
    if (cluster_select_hosts(cluster, word, hosts))
        return true;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!host_range_expand(word, names, build->error))
        return fail_locate(build->error, where);
    if (cluster->pool_count == 0)
        return true;
    Suggestion suggestion = {.typed = word};
    for (uint32_t i = 0; i < cluster->group_count; i++)
        suggestion_offer(&suggestion, cluster->groups[i].name);
    for (HostId host = 0; host < cluster->host_count; host++)
        suggestion_offer(&suggestion, cluster->hosts[host].name);
    return fail_at(build->error, where, "'%s' names no host, pool or group; did you mean '%s'?", word,
                   suggestion.nearest);
}

/* A word that is no single name may go through many, so it is counted as if they were kept. */
bool build_host_word(Build *build, const char *word, Where where, uint64_t *hosts) {
    size_t cost = 0;
    if (strpbrk(word, "*[")) {
        g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
        host_range_expand(word, names, NULL);
        cost = strchr(word, '*') ? build->cluster->host_count * sizeof(Label) : 0;
        for (guint i = 0; i < names->len; i++)
            cost += sizeof(Host) +
                    (cluster_host(build->cluster, names->pdata[i]) == NO_ID ? build->groups.count : 0);
    } else if (cluster_host(build->cluster, word) == NO_ID) {
        cost = bitset_words(build->cluster->host_count) + build->groups.count;
    }
    return build_spend(build, cost, where) && hosts_select(build, word, where, hosts);
}

uint64_t *build_hosts(Build *build, const Node *words) {
    uint64_t *hosts = host_set_new(build, words->where);
    if (!hosts)
        return NULL;
    g_autofree uint64_t *removed = bitset_new(build->cluster->host_count);
    bool only_removals = words->count > 0;
    NODE_EACH (word, words) {
        const bool removal = word->text[0] == '~';
        only_removals &= removal;
        if (!build_host_word(build, word->text + removal, word->where, removal ? removed : hosts))
            return NULL;
    }
    if (only_removals)
        cluster_select_hosts(build->cluster, "all", hosts);
    for (uint32_t i = 0; i < bitset_words(build->cluster->host_count); i++)
        hosts[i] &= ~removed[i];
    return hosts;
}

static bool group_resolve(Build *build, const Node *group, GHashTable *states, int depth);

/* Resolves the other groups that a word of a group names, by itself or as a range. */
static bool inner_groups_resolve(Build *build, const Node *group, const Node *word, GHashTable *states,
                                 int depth) {
    const Node *groups = node_get(build->cluster_node, "host_groups");
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!host_range_expand(word->text + (word->text[0] == '~'), names, build->error))
        return fail_locate(build->error, word->where);
    if (!build_spend(build, (names->len - 1) * sizeof(Host), word->where))
        return false;
    for (guint i = 0; i < names->len; i++) {
        const Node *inner = node_get(groups, names->pdata[i]);
        if (inner && inner != group && !group_resolve(build, inner, states, depth + 1))
            return false;
    }
    return true;
}

/* Groups may come in any order, so those that one holds are resolved first. `states` has the groups that have
 * been begun, and is true for those that are finished. */
static bool group_resolve(Build *build, const Node *group, GHashTable *states, int depth) {
    if (g_hash_table_lookup(states, group))
        return true;
    if (!g_hash_table_insert(states, (void *)group, NULL) || depth > MAX_NESTING)
        return fail_at(build->error, group->where,
                       "host group '%s' holds itself, or nests past the limit of %d", group->key,
                       MAX_NESTING);
    NODE_EACH (word, group)
        if (!inner_groups_resolve(build, group, word, states, depth))
            return false;
    if (cluster_host(build->cluster, group->key) != NO_ID)
        return fail_at(build->error, group->where, "'%s' is the name of a host and of a host group",
                       group->key);
    const uint64_t *hosts =
        build_check_name(build, group->key, group->where) ? build_hosts(build, group) : NULL;
    if (!hosts)
        return false;
    g_hash_table_insert(states, (void *)group, states);
    for (uint32_t i = 0; i < build->groups.count; i++) {
        HostGroup *pool = &build->groups.items[i];
        if (!g_str_equal(pool->name, group->key))
            continue;
        if (memcmp(pool->hosts, hosts, bitset_words(build->cluster->host_count) * sizeof *hosts) != 0)
            warnings_add(&build->scenario->warnings,
                         "'%s' is a pool and a host group; in a list of hosts it means the group",
                         pool->name);
        pool->hosts = hosts;
        return true;
    }
    group_enter(build, arena_text(build->arena, group->key), hosts);
    return true;
}

bool build_host_groups(Build *build) {
    const Node *groups = node_get(build->cluster_node, "host_groups");
    g_autoptr(GHashTable) states = g_hash_table_new(NULL, NULL);
    NODE_EACH (group, groups)
        if (!group_resolve(build, group, states, 1))
            return false;
    return true;
}
