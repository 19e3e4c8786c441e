/* Goes once through a partition's open subqueues in the order of their jobs' true keys, passing over what
 * each equivalence class's `skip` covers at the time. It merges cursors: one for each class, which opens
 * subqueues as they are reached, and one for each subqueue that is open. Meanwhile the job at hand may leave
 * the queue, and its subqueue may be held. */
#pragma once

#include "core/queue/pending.h"

typedef struct {
    SortKey key;  /* its next job has this true key or a greater one */
    SortKey from; /* where to look in its tree */
    EqClass *eq;
    Subqueue *subqueue; /* NULL for a class's cursor */
    Corner limited;
    Tree found; /* the job at `from`, if it has been looked for; or 0 */
} Cursor;

/* Just past the last job of an account that has started in this pass, but for the account's own key. */
typedef struct {
    uint64_t pass;
    SortKey key;
} Passed;

typedef struct {
    PendingQueue *queue;
    Cursor *cursors, *unused; /* room for one for each class and each subqueue */
    Cursor **heap;            /* the first is that of the job at hand */
    uint32_t count;           /* in the heap */
    Free least;               /* no job of the classes needs less */
    uint64_t pass, visit;
    SortKey next;   /* every lesser key is over */
    Passed *passed; /* by account */
} QueueIterator;

void iterator_init(QueueIterator *iterator, PendingQueue *queue);
void iterator_clear(QueueIterator *iterator);

/* Begins a pass, with no classes. */
void iterator_begin(QueueIterator *iterator);

/* Every key up to this one is over. For a job that was tried without iterating to it. */
static inline void iterator_pass(QueueIterator *iterator, SortKey key) {
    iterator->next = key + 1;
}

/* Drops every class, so that those which are added again are taken up afresh from the job at hand. */
void iterator_reset(QueueIterator *iterator);
void iterator_add(QueueIterator *iterator, EqClass *eq);

/* NO_ID at the end. It leaves for good a class whose jobs need more than `most`. */
JobId iterator_next(QueueIterator *iterator, Free most);

/* That of the job at hand. */
static inline EqClass *iterator_eq(const QueueIterator *iterator) {
    return iterator->heap[0]->eq;
}

/* Passes over some more jobs in the subqueue of the job at hand, if it was iterated to. */
void iterator_limit(QueueIterator *iterator, Corner corner);

/* The job at hand has started, which changes its account's key. */
void iterator_started(QueueIterator *iterator);
