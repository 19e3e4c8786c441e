/* OpenShift's MachineSets, as `oc get -o yaml` prints them or as they are written by hand. */
#include "topologies/pool_files.h"

#define WORKLOAD_LABEL "nvidia.com/gpu.workload.config"

/* The value at a dotted path; NULL if it is absent or null. */
static const Node *node_at(const Node *node, const char *path) {
    g_auto(GStrv) names = g_strsplit(path, ".", -1);
    for (char **name = names; *name; name++)
        node = node_get(node, *name);
    return node_is_null(node) ? NULL : node;
}

static const char *text_at(const Node *node, const char *path) {
    node = node_at(node, path);
    return node ? node->text : NULL;
}

/* Collects the objects of one kind, also from the List that `oc get -o yaml` prints. */
static void objects_find(const Node *list, const char *kind, GPtrArray *found) {
    for (uint32_t i = 0; list && i < list->count; i++) {
        if (g_strcmp0(node_text(list->items[i], "kind"), kind) == 0)
            g_ptr_array_add(found, list->items[i]);
        objects_find(node_get(list->items[i], "items"), kind, found);
    }
}

/* Each cloud has its own key. */
static Node *cloud_type(const Node *provider) {
    static const char *const keys[] = {"machineType", "instanceType", "vmSize", "profile"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (node_text(provider, keys[i]))
            return node_copy(node_get(provider, keys[i]));
    return NULL;
}

/* vSphere gives sizes in place of a name. */
static Node *sized_type(const Node *provider) {
    if (!text_at(provider, "numCPUs"))
        return NULL;
    Node *type = node_new(NODE_MAP, provider->where);
    node_put(type, "cores_per_socket", node_copy(node_get(provider, "numCPUs")));
    if (text_at(provider, "memoryMiB"))
        node_put(type, "mem", node_copy(node_get(provider, "memoryMiB")));
    return type;
}

/* An autoscaler keeps minReplicas, and adds the rest on demand. */
static bool counts_put(const Node *documents, const Node *set, Node *pool, GError **error) {
    int64_t count = 1, most = 0;
    if (!pool_file_count(node_at(set, "spec.replicas"), "spec.replicas", 0, &count, error))
        return false;
    g_autoptr(GPtrArray) scalers = g_ptr_array_new();
    objects_find(documents, "MachineAutoscaler", scalers);
    for (guint i = 0; i < scalers->len; i++) {
        const Node *scaler = scalers->pdata[i];
        if (g_strcmp0(text_at(scaler, "spec.scaleTargetRef.name"), text_at(set, "metadata.name")) == 0 &&
            !(pool_file_count(node_at(scaler, "spec.minReplicas"), "spec.minReplicas", 0, &count, error) &&
              pool_file_count(node_at(scaler, "spec.maxReplicas"), "spec.maxReplicas", count, &most, error)))
            return false;
    }
    node_put(pool, "count", node_new_printf(set->where, "%" G_GINT64_FORMAT, count));
    if (most > count)
        node_put(pool, "elastic", node_new_printf(set->where, "%" G_GINT64_FORMAT, most - count));
    return true;
}

Node *machineset_read(const char *path, GError **error) {
    g_autoptr(Node) documents = pool_file_documents(path, error);
    if (!documents)
        return NULL;
    g_autoptr(GPtrArray) sets = g_ptr_array_new();
    objects_find(documents, "MachineSet", sets);
    if (sets->len != 1) {
        fail_at(error, (Where){path, 0}, "has %u objects of `kind: MachineSet`, where a pool needs one",
                sets->len);
        return NULL;
    }
    const Node *set = sets->pdata[0], *provider = node_at(set, "spec.template.spec.providerSpec.value");
    const Node *labels = node_at(set, "spec.template.spec.metadata.labels");
    g_autoptr(Node) pool = node_new(NODE_MAP, set->where);
    Node *type = cloud_type(provider);
    if (type || (type = sized_type(provider)))
        node_put(pool, "type", type);
    if (labels)
        node_put(pool, "labels", node_copy(labels));
    if (node_text(labels, WORKLOAD_LABEL))
        node_put(pool, "gpu_workload", node_copy(node_get(labels, WORKLOAD_LABEL)));
    return counts_put(documents, set, pool, error) ? g_steal_pointer(&pool) : NULL;
}
