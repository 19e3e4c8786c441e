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
    uint32_t partition;
    uint64_t number, visit;
    Turn next;      /* every earlier turn is over */
    Passed *passed; /* by account */
} Walk;

/* Says whether a lane is worth walking, and sets its `skip`. */
typedef bool LaneTest(void *context, Lane *lane);

void walk_init(Walk *walk, Line *line);
void walk_clear(Walk *walk);

void walk_begin(Walk *walk, uint32_t partition, LaneTest *test, void *context);

/* NO_ID at the end. */
JobId walk_next(Walk *walk);

/* Drops the lanes that fail a test. */
void walk_retain(Walk *walk, LaneTest *test, void *context);

/* Takes up again every job after the one at hand, also those that were skipped or dropped. */
void walk_resume(Walk *walk, LaneTest *test, void *context);

/* These are about the job at hand, and come before the last two. Passes over some more of its bucket's jobs.
 */
void walk_limit(Walk *walk, Corner corner);

/* It has started, which changes its account's rank. */
void walk_started(Walk *walk);
