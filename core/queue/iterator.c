#include "core/queue/iterator.h"

void iterator_init(QueueIterator *iterator, PendingQueue *queue) {
    *iterator = (QueueIterator){.queue = queue, .passed = g_new0(Passed, queue->order->accounts.count)};
}

void iterator_clear(QueueIterator *iterator) {
    g_free(iterator->cursors.items);
    g_free(iterator->passed);
}

/* The lesser child of a place in the heap, if it comes before the key; or else 0. */
static inline uint32_t child_before(const QueueIterator *iterator, uint32_t at, SortKey key) {
    const Cursor *cursors = iterator->cursors.items;
    uint32_t child = 2 * at + 1;
    if (child >= iterator->cursors.count)
        return 0;
    child += child + 1 < iterator->cursors.count && cursors[child + 1].key < cursors[child].key;
    return cursors[child].key < key ? child : 0;
}

/* Moves the first cursor down to its place. */
static void cursor_sink(QueueIterator *iterator) {
    Cursor *cursors = iterator->cursors.items;
    uint32_t at = 0, child = child_before(iterator, 0, cursors->key);
    if (!child)
        return;
    const Cursor sinking = *cursors;
    for (; child; at = child, child = child_before(iterator, at, sinking.key))
        cursors[at] = cursors[child];
    cursors[at] = sinking;
}

/* Makes a place for a cursor with that key. */
static inline Cursor *cursor_push(QueueIterator *iterator, SortKey key) {
    uint32_t at = iterator->cursors.count;
    vec_reserve(&iterator->cursors, at + 1);
    iterator->cursors.count++;
    for (Cursor *cursors = iterator->cursors.items; at > 0 && key < cursors[(at - 1) / 2].key;
         at = (at - 1) / 2)
        cursors[at] = cursors[(at - 1) / 2];
    return &iterator->cursors.items[at];
}

static void cursor_drop_first(QueueIterator *iterator) {
    if (--iterator->cursors.count > 0) {
        iterator->cursors.items[0] = iterator->cursors.items[iterator->cursors.count];
        cursor_sink(iterator);
    }
}

void iterator_reset(QueueIterator *iterator) {
    iterator->visit = ++iterator->queue->visits;
    iterator->cursors.count = 0;
}

void iterator_begin(QueueIterator *iterator) {
    iterator->pass++;
    iterator->next = 0;
    iterator_reset(iterator);
}

void iterator_add(QueueIterator *iterator, EqClass *eq) {
    pending_regroup(iterator->queue, eq);
    const SortKey key = pending_least_key(iterator->queue, eq, eq->front);
    *cursor_push(iterator, key) = (Cursor){.key = key, .eq = eq};
}

/* The least stored key in a subqueue that is `least` or more once it has drifted. */
static SortKey undrifted(const PendingQueue *queue, const Subqueue *subqueue, SortKey least) {
    SortKey found = NO_SORT_KEY;
    for (Tree tree = subqueue->jobs; tree;) {
        const TreeNode *node = &queue->forest.nodes[tree];
        const bool reaches = pending_drifted(queue, subqueue->eq, node->key) >= least;
        found = reaches ? node->key : found;
        tree = reaches ? node->left : node->right;
    }
    return found;
}

/* Where the jobs that are not over begin in a subqueue's tree. */
static SortKey subqueue_start(const QueueIterator *iterator, const Subqueue *subqueue) {
    if (!subqueue->eq->moves || iterator->next == 0)
        return iterator->next;
    const SortKey terms = pending_common_terms(iterator->queue, subqueue);
    SortKey start = iterator->next > terms ? iterator->next - terms : 0;
    if (subqueue->account != NO_ID && iterator->passed[subqueue->account].pass == iterator->pass)
        start = MAX(start, iterator->passed[subqueue->account].key);
    return eq_drifts(subqueue->eq) ? undrifted(iterator->queue, subqueue, start) : start;
}

/* The first cursor is a class's: gives its next subqueue a cursor, if no other cursor comes before. */
static void eq_step(QueueIterator *iterator) {
    Cursor *cursor = iterator->cursors.items;
    EqClass *eq = cursor->eq;
    PendingQueue *queue = iterator->queue;
    const Forest *forest = &queue->forest;
    if (eq->never_skipped)
        eq->skip = NO_SKIP;
    const TreeNode *node = tree_find(forest, eq->open, cursor->from, &eq->skip);
    if (!node) {
        cursor_drop_first(iterator);
        return;
    }
    Subqueue *subqueue = &queue->subqueues[node->value];
    const bool fresh = subqueue->visit != iterator->visit;
    const SortKey key = node->key + eq->group_term, from = fresh ? subqueue_start(iterator, subqueue) : 0;
    const bool alone = node == &forest->nodes[eq->open] && !node->right;
    const TreeNode *after = alone ? NULL : tree_find(forest, eq->open, node->key + 1, &eq->skip);
    subqueue->visit = iterator->visit;
    if (eq->moves)
        pending_review(queue, subqueue);
    if (after) {
        cursor->from = after->key;
        cursor->key = pending_least_key(queue, eq, after->key);
        cursor_sink(iterator);
    }
    if (fresh)
        *(after ? cursor_push(iterator, key) : cursor) = (Cursor){key, from, eq, subqueue, NO_CORNER};
    else if (!after)
        cursor_drop_first(iterator);
}

JobId iterator_next(QueueIterator *iterator, Free most) {
    const PendingQueue *queue = iterator->queue;
    while (iterator->cursors.count > 0) {
        Cursor *cursor = iterator->cursors.items;
        const Subqueue *subqueue = cursor->subqueue;
        const EqClass *eq = cursor->eq;
        if (!eq_is_within(eq, most)) {
            cursor_drop_first(iterator);
            continue;
        }
        if (!subqueue) {
            eq_step(iterator);
            continue;
        }
        const Skip skip =
            eq->never_skipped ? NO_SKIP : (Skip){eq->skip.full, eq->skip.refused, cursor->limited};
        const TreeNode *node =
            subqueue->held ? NULL : tree_find(&queue->forest, subqueue->jobs, cursor->from, &skip);
        if (!node) {
            cursor_drop_first(iterator);
            continue;
        }
        cursor->key = eq->moves
                          ? pending_drifted(queue, eq, node->key) + pending_common_terms(queue, subqueue)
                          : node->key;
        cursor->from = node->key;
        cursor_sink(iterator);
        if (cursor->subqueue == subqueue) {
            cursor->from++;
            iterator->next = cursor->key + 1;
            return node->value;
        }
    }
    return NO_ID;
}

void iterator_limit(QueueIterator *iterator, Corner corner) {
    if (iterator->cursors.count > 0)
        iterator->cursors.items[0].limited = corner;
}

void iterator_started(QueueIterator *iterator) {
    const Cursor *cursor = iterator->cursors.items;
    if (cursor->subqueue->account != NO_ID)
        iterator->passed[cursor->subqueue->account] =
            (Passed){iterator->pass, pending_drifted(iterator->queue, cursor->eq, cursor->from - 1) + 1};
}
