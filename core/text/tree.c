#include "core/text/tree.h"

#include <string.h>

enum {
    /* A mapping with this many keys gets an index, so that filling one for each of 20,000 hosts is linear. */
    INDEXED_FROM = 16
};

Node *node_new(NodeKind kind, Where where) {
    Node *node = g_new(Node, 1);
    *node = (Node){.kind = kind, .where = where};
    return node;
}

Node *node_new_scalar(const char *text, Where where) {
    Node *node = node_new(NODE_SCALAR, where);
    node->text = g_strdup(text);
    return node;
}

Node *node_new_printf(Where where, const char *format, ...) {
    Node *node = node_new(NODE_SCALAR, where);
    va_list arguments;
    va_start(arguments, format);
    node->text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return node;
}

Node *node_copy(const Node *node) {
    if (!node)
        return NULL;
    Node *copy = node_new(node->kind, node->where);
    copy->text = g_strdup(node->text);
    for (uint32_t i = 0; i < node->count; i++) {
        if (node->kind == NODE_MAP)
            node_put(copy, node->items[i]->key, node_copy(node->items[i]));
        else
            node_append(copy, node_copy(node->items[i]));
    }
    return copy;
}

void node_free(Node *node) {
    if (!node)
        return;
    for (uint32_t i = 0; i < node->count; i++)
        node_free(node->items[i]);
    g_clear_pointer(&node->index, g_hash_table_unref);
    g_free(node->items);
    g_free(node->key);
    g_free(node->text);
    g_free(node);
}

Node *node_append(Node *list, Node *child) {
    /* The array doubles whenever the count reaches a power of two. */
    if ((list->count & (list->count - 1)) == 0)
        list->items = g_renew(Node *, list->items, MAX(1, 2 * list->count));
    return list->items[list->count++] = child;
}

/* The count, if the key is not there. */
static uint32_t key_place(const Node *map, const char *key) {
    if (map->index) {
        const uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(map->index, key));
        return found ? found - 1 : map->count;
    }
    uint32_t place = 0;
    while (place < map->count && strcmp(map->items[place]->key, key) != 0)
        place++;
    return place;
}

static void index_places(Node *map, uint32_t from, uint32_t end) {
    for (uint32_t place = from; map->index && place < end; place++)
        g_hash_table_replace(map->index, map->items[place]->key, GUINT_TO_POINTER(place + 1));
}

Node *node_put(Node *map, const char *key, Node *child) {
    char *own_key = g_strdup(key);
    g_free(child->key);
    child->key = own_key;
    const uint32_t place = key_place(map, own_key);
    g_autoptr(Node) replaced = place < map->count ? map->items[place] : NULL;
    if (replaced)
        map->items[place] = child;
    else
        node_append(map, child);
    index_places(map, place, place + 1);
    if (!map->index && map->count >= INDEXED_FROM) {
        map->index = g_hash_table_new(g_str_hash, g_str_equal);
        index_places(map, 0, map->count);
    }
    return child;
}

void node_remove(Node *map, const char *key) {
    if (!node_get(map, key))
        return;
    const uint32_t place = key_place(map, key);
    if (map->index)
        g_hash_table_remove(map->index, key);
    node_free(map->items[place]);
    map->count--;
    memmove(&map->items[place], &map->items[place + 1], (map->count - place) * sizeof *map->items);
    index_places(map, place, map->count);
}

Node *node_get(const Node *map, const char *key) {
    if (!map || map->kind != NODE_MAP)
        return NULL;
    const uint32_t place = key_place(map, key);
    return place < map->count ? map->items[place] : NULL;
}

const char *node_text(const Node *map, const char *key) {
    const Node *child = node_get(map, key);
    return child ? child->text : NULL;
}
