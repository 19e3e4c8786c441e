#include "core/queue/iterator.h"

void iterator_init(QueueIterator *iterator, PendingQueue *queue) {
    const size_t most = (size_t)2 * queue->model->class_count;
    *iterator = (QueueIterator){.queue = queue,
                                .cursors = g_new(Cursor, most),
                                .heap = g_new(Cursor *, most),
                                .passed = g_new0(Passed, queue->order->accounts.count)};
}

void iterator_clear(QueueIterator *iterator) {
    g_free(iterator->cursors);
    g_free(iterator->heap);
    g_free(iterator->passed);
}

/* Puts a cursor first in the heap, and moves it down to its place. */
static inline void cursor_sink(QueueIterator *iterator, Cursor *cursor) {
    Cursor **heap = iterator->heap;
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < iterator->count; at = child) {
        child += child + 1 < iterator->count && heap[child + 1]->key < heap[child]->key;
        if (heap[child]->key >= cursor->key)
            break;
        heap[at] = heap[child];
    }
    heap[at] = cursor;
}

static inline void cursor_push(QueueIterator *iterator, SortKey key, SortKey from, EqClass *eq,
                               Subqueue *subqueue) {
    Cursor **heap = iterator->heap, *cursor = iterator->unused++;
    *cursor = (Cursor){key, from, eq, subqueue, NO_CORNER, 0};
    uint32_t at = iterator->count++;
    for (; at > 0 && key < heap[(at - 1) / 2]->key; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = cursor;
}

static void cursor_drop_first(QueueIterator *iterator) {
    if (--iterator->count > 0)
        cursor_sink(iterator, iterator->heap[iterator->count]);
}

void iterator_reset(QueueIterator *iterator) {
    iterator->visit = ++iterator->queue->visits;
    iterator->unused = iterator->cursors;
    iterator->count = 0;
    iterator->least = ALL_FREE;
}

void iterator_begin(QueueIterator *iterator) {
    iterator->pass++;
    iterator->next = 0;
    iterator_reset(iterator);
}

void iterator_add(QueueIterator *iterator, EqClass *eq) {
    PendingQueue *queue = iterator->queue;
    const TreeNode *root = &queue->forest.nodes[eq->open];
    iterator->least =
        (Free){MIN(iterator->least.gpus, eq->idle_gpus), MIN(iterator->least.cpu, eq->least_cpu)};
    /* Most classes have just one subqueue, and need no cursor of their own. */
    if (!eq->moves && eq->open && !(root->left | root->right)) {
        cursor_push(iterator, eq->front, iterator->next, eq, &queue->subqueues[root->value]);
        return;
    }
    pending_regroup(queue, eq);
    cursor_push(iterator, pending_least_key(queue, eq, eq->front), 0, eq, NULL);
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
    Cursor *cursor = iterator->heap[0];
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
        cursor_sink(iterator, cursor);
    }
    if (fresh && after)
        cursor_push(iterator, key, from, eq, subqueue);
    else if (fresh)
        *cursor = (Cursor){key, from, eq, subqueue, NO_CORNER, 0};
    else if (!after)
        cursor_drop_first(iterator);
}

/* The next job of a subqueue's cursor, or NULL. */
static inline const TreeNode *cursor_find(const Forest *forest, const Cursor *cursor) {
    const EqClass *eq = cursor->eq;
    const Skip skip = eq->never_skipped ? NO_SKIP : (Skip){eq->skip.full, eq->skip.refused, cursor->limited};
    const TreeNode *found = &forest->nodes[cursor->found];
    if (cursor->found && !skip_has(&skip, found->mem, found->estimate))
        return found;
    return tree_find(forest, cursor->subqueue->jobs, cursor->from, &skip);
}

JobId iterator_next(QueueIterator *iterator, Free most) {
    const PendingQueue *queue = iterator->queue;
    if (most.cpu < iterator->least.cpu || most.gpus < iterator->least.gpus)
        iterator->count = 0;
    while (iterator->count > 0) {
        Cursor *cursor = iterator->heap[0];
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
        const TreeNode *node = subqueue->held ? NULL : cursor_find(&queue->forest, cursor);
        if (!node) {
            cursor_drop_first(iterator);
            continue;
        }
        cursor->key = eq->moves
                          ? pending_drifted(queue, eq, node->key) + pending_common_terms(queue, subqueue)
                          : node->key;
        cursor_sink(iterator, cursor);
        if (iterator->heap[0] == cursor) {
            cursor->from = node->key + 1;
            cursor->found = 0;
            iterator->next = cursor->key + 1;
            return node->value;
        }
        cursor->from = node->key;
        cursor->found = (Tree)(node - queue->forest.nodes);
    }
    return NO_ID;
}

void iterator_limit(QueueIterator *iterator, Corner corner) {
    if (iterator->count > 0)
        iterator->heap[0]->limited = corner;
}

void iterator_started(QueueIterator *iterator) {
    const Cursor *cursor = iterator->heap[0];
    if (cursor->subqueue->account != NO_ID)
        iterator->passed[cursor->subqueue->account] =
            (Passed){iterator->pass, pending_drifted(iterator->queue, cursor->eq, cursor->from - 1) + 1};
}
