/* A node list: a table with a row for each host, such as Alibaba's `sn,cpu_milli,memory_mib,gpu,model`. */
#pragma once

#include "core/base/error.h"
#include "core/base/vec.h"
#include "core/base/warnings.h"
#include "core/model/host_type.h"

/* What equal rows have in common. */
typedef struct {
    HostType type;
    Amount cpu; /* exactly; the type has it rounded up to whole cores */
} ListedKind;

typedef struct {
    char *name;
    uint32_t kind;
    Where where;
} ListedNode;

typedef struct {
    VEC(ListedNode) nodes; /* in the file's order; there is at least one */
    VEC(ListedKind) kinds;
    GHashTable *places; /* name -> index in `nodes` plus one */
} NodeList;

NodeList *node_list_read(const char *path, Warnings *warnings, GError **error);
void node_list_free(NodeList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NodeList, node_list_free)

/* The kind of the node with that name. A host that is not listed is like the last. */
uint32_t node_list_kind(const NodeList *list, const char *name);
