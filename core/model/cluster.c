#include "core/model/cluster.h"

#include "core/base/bitset.h"

#include <string.h>

const Label *host_label(const Host *host, const char *name) {
    for (uint32_t i = 0; i < host->label_count; i++)
        if (strcmp(host->labels[i].name, name) == 0)
            return &host->labels[i];
    return NULL;
}

double cluster_origin_speed(const Cluster *cluster, const char *ran_on) {
    for (uint32_t type = 0; type < cluster->type_count; type++)
        for (int32_t gpu = 0; gpu < cluster->types[type].gpu_count; gpu++)
            if (gpu_model_matches(cluster->types[type].gpus[gpu].model, ran_on))
                return gpu_default_speed(cluster->types[type].gpus[gpu].model);
    return gpu_default_speed(ran_on);
}

uint32_t cluster_resource(const Cluster *cluster, const char *name) {
    for (uint32_t i = 0; i < cluster->resource_count; i++)
        if (strcmp(cluster->resources[i].name, name) == 0)
            return i;
    return NO_ID;
}

/* A name stands for one thing, so a host comes before a group of the same name. */
static bool select_name(const Cluster *cluster, const char *name, uint64_t *hosts) {
    const HostId host = cluster_host(cluster, name);
    if (host != NO_ID) {
        bitset_add(hosts, host);
        return true;
    }
    for (uint32_t i = 0; i < cluster->group_count; i++) {
        if (strcmp(cluster->groups[i].name, name) != 0)
            continue;
        for (uint32_t word = 0; word < bitset_words(cluster->host_count); word++)
            hosts[word] |= cluster->groups[i].hosts[word];
        return true;
    }
    for (uint32_t i = 0; i < cluster->domain_count; i++) {
        if (strcmp(cluster->domains[i].name, name) != 0)
            continue;
        for (uint32_t member = 0; member < cluster->domains[i].host_count; member++)
            bitset_add(hosts, cluster->domains[i].hosts[member]);
        return true;
    }
    return false;
}

static bool select_pattern(const Cluster *cluster, const char *pattern, uint64_t *hosts) {
    g_autoptr(GPatternSpec) spec = g_pattern_spec_new(pattern);
    bool found = false;
    for (HostId host = 0; host < cluster->host_count; host++) {
        if (g_pattern_spec_match_string(spec, cluster->hosts[host].name)) {
            bitset_add(hosts, host);
            found = true;
        }
    }
    return found;
}

bool cluster_select_hosts(const Cluster *cluster, const char *word, uint64_t *hosts) {
    if (strcmp(word, "all") == 0) {
        for (uint32_t first = 0; first < cluster->host_count; first += WORD_BITS)
            hosts[first / WORD_BITS] |=
                UINT64_MAX >> (WORD_BITS - MIN(WORD_BITS, cluster->host_count - first));
        return true;
    }
    if (select_name(cluster, word, hosts))
        return true;
    if (strchr(word, '*')) /* GLib aborts on a pattern that is not UTF-8 */
        return g_utf8_validate(word, -1, NULL) && select_pattern(cluster, word, hosts);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    bool found = false;
    if (host_range_expand(word, names, NULL))
        for (guint i = 0; i < names->len; i++)
            found |= select_name(cluster, names->pdata[i], hosts);
    return found;
}

bool pool_suits_mig(const Pool *pool, int32_t compute) {
    if (pool->mig != MIG_STATIC)
        return compute == 0 || pool->mig == MIG_DYNAMIC;
    for (uint32_t i = 0; i < pool->mig_instance_count; i++)
        if (pool->mig_instances[i].compute == compute)
            return true;
    return false;
}
