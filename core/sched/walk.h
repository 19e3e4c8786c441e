/* Goes once through a partition's open buckets in the order of their jobs' turns, passing over what each
 * lane's `skip` covers at the time. It merges cursors: one for each lane, which opens buckets as their turn
 * comes, and one for each bucket that is open. Meanwhile the job at hand may leave the line, and its bucket
 * may be held. */
#pragma once

#include "core/sched/line.h"

typedef struct {
    Turn turn; /* its next job has this turn or a later one */
    Turn from; /* where to look in its tree */
    Lane *lane;
    Bucket *bucket; /* NULL for a lane's cursor */
    Corner limited;
} Cursor;

/* The last job of an account that has started in this walk. */
typedef struct {
    uint64_t walk;
    Turn turn;
} Passed;

typedef struct {
    Line *line;
    VEC(Cursor) cursors; /* a heap; the first is that of the job at hand */
    uint64_t number, visit;
    Turn next;      /* every earlier turn is over */
    Passed *passed; /* by account */
} Walk;

void walk_init(Walk *walk, Line *line);
void walk_clear(Walk *walk);

/* Begins a pass, with no lanes. */
void walk_begin(Walk *walk);

/* Every turn up to this one is over. For a job that was tried without walking to it. */
static inline void walk_pass(Walk *walk, Turn turn) {
    walk->next = turn + 1;
}

/* Drops every lane, so that those which are added again are taken up afresh from the job at hand. */
void walk_reset(Walk *walk);
void walk_add(Walk *walk, Lane *lane);

/* NO_ID at the end. It leaves for good a lane whose jobs need more than `most`. */
JobId walk_next(Walk *walk, Free most);

/* Passes over some more jobs in the bucket of the job at hand. */
void walk_limit(Walk *walk, Corner corner);

/* The job at hand has started, which changes its account's rank. */
void walk_started(Walk *walk);
