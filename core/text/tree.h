/* A document as a tree of mappings, lists and text, each node with its place. YAML files, LSF directories and
 * --set all fill this one tree. Scalars stay text until a reader that knows their type converts them. */
#pragma once

#include "core/base/error.h"

typedef enum {
    NODE_SCALAR,
    NODE_LIST,
    NODE_MAP,
} NodeKind;

typedef struct Node {
    NodeKind kind;
    Where where;         /* its file is an interned string */
    char *key;           /* if its parent is a mapping */
    char *text;          /* of a scalar; NULL for YAML's null */
    struct Node **items; /* of a list or mapping, in the document's order */
    uint32_t count;
    GHashTable *index; /* private: of a large mapping, key -> place in `items` plus one */
} Node;

Node *node_new(NodeKind kind, Where where);
Node *node_new_scalar(const char *text, Where where);
Node *node_new_printf(Where where, const char *format, ...) G_GNUC_PRINTF(2, 3);
Node *node_copy(const Node *node);
void node_free(Node *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Node, node_free)

/* These take the child, and return it. node_put replaces a child with the same key. */
Node *node_append(Node *list, Node *child);
Node *node_put(Node *map, const char *key, Node *child);

/* Frees the child with that key, if there is one. */
void node_remove(Node *map, const char *key);

/* Whether it is NULL, or YAML's null. */
static inline bool node_is_null(const Node *node) {
    return !node || (node->kind == NODE_SCALAR && !node->text);
}

/* NULL if `map` is NULL, is no mapping or lacks the key. */
Node *node_get(const Node *map, const char *key);

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared */
/* Loops over the items of a list or mapping, which may be NULL. */
#define NODE_EACH(item, node)                                                                                \
    for (Node *const *item##_at = (node) ? (node)->items : NULL, *item;                                      \
         item##_at && item##_at < (node)->items + (node)->count && (item = *item##_at); item##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline uint32_t node_count(const Node *node) {
    return node ? node->count : 0;
}

/* The text of a scalar child, or NULL. */
const char *node_text(const Node *map, const char *key);

/* One YAML document, with its aliases and merge keys expanded; an empty one is null. Repeated keys, and a
 * size or nesting past the limits, are errors. */
Node *yaml_read_file(const char *path, GError **error);
Node *yaml_read_text(const char *text, const char *name, GError **error);

/* Every document of a file, as a list. */
Node *yaml_read_documents(const char *path, GError **error);

/* YAML that reads back as the same tree. Free it with g_free. */
char *yaml_write(const Node *node, GError **error);
