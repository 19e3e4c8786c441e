#include "core/queue/key_tree.h"

#include "core/base/prefetch.h"
#include "core/base/random.h"

#include <assert.h>
#include <glib.h>

enum {
    FIRST_NODES = 64
};

G_GNUC_NO_INLINE static void forest_grow(Forest *forest) {
    const uint32_t old = forest->capacity;
    TreeNode *nodes = g_aligned_alloc(forest->capacity += old / 2 + FIRST_NODES, sizeof *nodes, CACHE_LINE);
    for (Tree node = 0; node < forest->capacity; node++)
        nodes[node] = node < old ? forest->nodes[node] : (TreeNode){.left = (node + 1) % forest->capacity};
    forest_clear(forest);
    forest->nodes = nodes;
    forest->spare = old;
}

void forest_init(Forest *forest) {
    *forest = (Forest){0};
    forest_grow(forest);
    forest->nodes[0] = (TreeNode){.least_estimate = NEVER, .least_mem = UINT32_MAX};
    forest->spare = 1;
}

void forest_clear(Forest *forest) {
    g_aligned_free(forest->nodes);
}

static Tree node_refresh(TreeNode *nodes, Tree tree) {
    TreeNode *node = &nodes[tree];
    const TreeNode *left = &nodes[node->left], *right = &nodes[node->right];
    node->least_estimate = MIN(node->estimate, MIN(left->least_estimate, right->least_estimate));
    node->least_mem = MIN(node->mem, MIN(left->least_mem, right->least_mem));
    return tree;
}

static void tree_split(TreeNode *nodes, Tree tree, SortKey key, Tree *before, Tree *after) {
    if (!tree) {
        *before = *after = 0;
    } else if (nodes[tree].key < key) {
        tree_split(nodes, nodes[tree].right, key, &nodes[tree].right, after);
        *before = node_refresh(nodes, tree);
    } else {
        tree_split(nodes, nodes[tree].left, key, before, &nodes[tree].left);
        *after = node_refresh(nodes, tree);
    }
}

static Tree tree_join(TreeNode *nodes, Tree before, Tree after) {
    if (!before || !after)
        return before | after;
    if (nodes[before].weight > nodes[after].weight) {
        nodes[before].right = tree_join(nodes, nodes[before].right, after);
        return node_refresh(nodes, before);
    }
    nodes[after].left = tree_join(nodes, before, nodes[after].left);
    return node_refresh(nodes, after);
}

void tree_add(Forest *forest, Tree *tree, SortKey key, Time estimate, uint32_t mem, uint32_t value) {
    if (!forest->spare)
        forest_grow(forest);
    TreeNode *nodes = forest->nodes;
    const Tree added = forest->spare;
    forest->spare = nodes[added].left;
    const uint32_t weight = (uint32_t)random_mix((uint64_t)key);
    nodes[added] = (TreeNode){key, estimate, estimate, mem, mem, value, weight, 0, 0};
    while (*tree && nodes[*tree].weight > weight) {
        TreeNode *node = &nodes[*tree];
        node->least_estimate = MIN(node->least_estimate, estimate);
        node->least_mem = MIN(node->least_mem, mem);
        tree = key < node->key ? &node->left : &node->right;
    }
    if (*tree) {
        tree_split(nodes, *tree, key, &nodes[added].left, &nodes[added].right);
        node_refresh(nodes, added);
    }
    *tree = added;
}

void tree_remove(Forest *forest, Tree *tree, SortKey key) {
    assert(*tree);
    const Tree at = *tree;
    TreeNode *nodes = forest->nodes, *node = &nodes[at];
    if (node->key == key) {
        *tree = tree_join(nodes, node->left, node->right);
        node->left = forest->spare;
        forest->spare = at;
    } else {
        tree_remove(forest, key < node->key ? &node->left : &node->right, key);
        node_refresh(nodes, at);
    }
}

const TreeNode *tree_first(const Forest *forest, Tree tree) {
    const TreeNode *node = &forest->nodes[tree];
    while (node->left)
        node = &forest->nodes[node->left];
    return node;
}

const TreeNode *tree_find(const Forest *forest, Tree tree, SortKey from, const Skip *skip) {
    for (; tree; tree = forest->nodes[tree].right) {
        const TreeNode *node = &forest->nodes[tree];
        if (skip_has(skip, node->least_mem, node->least_estimate))
            return NULL;
        if (node->key < from)
            continue;
        const TreeNode *found = node->left ? tree_find(forest, node->left, from, skip) : NULL;
        if (found)
            return found;
        if (!skip_has(skip, node->mem, node->estimate))
            return node;
    }
    return NULL;
}
