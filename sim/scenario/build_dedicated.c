/* A pool's `dedicated`: the machines that its static instances run on. */
#include "sim/scenario/build.h"

#include "core/base/bitset.h"
#include "topologies/dedicated.h"

#include <math.h>

static bool profile_read(const Build *build, const Node *node, const HostType *instance,
                         HostProfile *profile) {
    if (node->text)
        return host_profile_find(g_str_equal(node->text, "auto") ? NULL : node->text, instance, profile,
                                 build->error) ||
               fail_locate(build->error, node->where);
    *profile = (HostProfile){"custom", value_integer(node, "vcpus", 0), value_size(node, "mem", UNLIMITED),
                             value_integer(node, "gpus", 0)};
    return true;
}

/* Instances that join together are placed together, so later ones move none that are there. */
static void instances_place(Host *instances, uint32_t count, uint32_t per_host, bool pack) {
    g_autofree uint32_t *loads = g_new0(uint32_t, count);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && instances[end].joins == instances[first].joins)
            end++;
        const uint32_t hosts = dedicated_hosts_needed(end, per_host);
        uint32_t turn = dedicated_hosts_needed(first, per_host) % hosts;
        for (uint32_t i = first; i < end; i++, turn = (turn + 1) % hosts) {
            while (loads[turn] == per_host)
                turn = (turn + 1) % hosts;
            instances[i].dedicated = pack ? i / per_host : turn;
            loads[turn]++;
        }
    }
}

static bool name_is_free(const Build *build, const char *name, Where where) {
    VEC_EACH (group, &build->groups)
        if (g_str_equal(group->name, name))
            return fail_at(build->error, where, "the name '%s' is taken; give another dedicated.prefix",
                           name);
    return build_check_name(build, name, where);
}

static bool hosts_name(Build *build, const Node *node, Pool *pool) {
    const char *prefix = node_text(node, "prefix") ? node_text(node, "prefix") : pool->name;
    const char **names = arena_array(build->arena, const char *, pool->dedicated.count);
    g_autofree uint64_t **members = g_new0(uint64_t *, pool->dedicated.count);
    pool->dedicated.names = names;
    for (uint32_t i = 0; i < pool->dedicated.count; i++) {
        names[i] = arena_printf(build->arena, "%s-dh-%u", prefix, i);
        if (i == 0 && !name_is_free(build, names[i], node->where))
            return false;
        if (!(members[i] = build_add_group(build, names[i], node->where)))
            return false;
    }
    for (HostId host = pool->first; host < pool->first + pool->count - pool->elastic.max; host++)
        bitset_add(members[build->hosts[host].dedicated], host);
    return true;
}

bool build_pool_dedicated(Build *build, const Node *node, Pool *pool) {
    const Node *dedicated = node_get(node, "dedicated");
    if (!dedicated || dedicated->kind != NODE_MAP)
        return true;
    if (!node_get(node, "type"))
        return fail_at(build->error, dedicated->where, "a node list's hosts cannot be dedicated instances");
    const HostType *instance = &build->settings->hardware[pool - build->cluster->pools].type;
    HostProfile profile;
    if (!profile_read(build, node_get(dedicated, "profile"), instance, &profile))
        return false;
    const uint32_t per_host = host_profile_holds(&profile, instance);
    if (per_host == 0)
        return fail_at(
            build->error, node_get(dedicated, "profile")->where,
            "the dedicated-host profile of pool '%s' has too few vCPUs, memory or GPUs for one instance",
            pool->name);
    const uint32_t count = pool->count - pool->elastic.max;
    pool->cloud = true;
    pool->dedicated = (Dedicated){.count = dedicated_hosts_needed(count, per_host),
                                  .profile = profile.name,
                                  .price = value_number(dedicated, "price", NAN)};
    const uint32_t by_ibm = dedicated_hosts_by_ibm(&profile, instance, count);
    if (by_ibm != pool->dedicated.count)
        warnings_add(&build->scenario->warnings,
                     "pool '%s' needs %u dedicated hosts for %u instances, %u to a host; IBM's Terraform "
                     "works out only %u",
                     pool->name, pool->dedicated.count, count, per_host, by_ibm);
    if (isnan(pool->dedicated.price) && (node_get(node, "price") || node_get(node, "purchase")))
        warnings_add(&build->scenario->warnings,
                     "pool '%s' is billed by the dedicated host, so its cost needs dedicated.price",
                     pool->name);
    instances_place(&build->hosts[pool->first], count, per_host, value_is(dedicated, "placement", "pack"));
    return hosts_name(build, dedicated, pool);
}
