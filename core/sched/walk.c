#include "core/sched/walk.h"

void walk_init(Walk *walk, Line *line) {
    *walk = (Walk){.line = line, .passed = g_new0(Passed, line->model->account_count)};
}

void walk_clear(Walk *walk) {
    g_free(walk->cursors.items);
    g_free(walk->passed);
}

static void cursor_sink(Walk *walk, uint32_t at) {
    Cursor *cursors = walk->cursors.items;
    const Cursor sinking = cursors[at];
    for (uint32_t child; (child = 2 * at + 1) < walk->cursors.count; at = child) {
        child += child + 1 < walk->cursors.count && cursors[child + 1].turn < cursors[child].turn;
        if (sinking.turn <= cursors[child].turn)
            break;
        cursors[at] = cursors[child];
    }
    cursors[at] = sinking;
}

static inline void cursor_push(Walk *walk, Cursor cursor) {
    uint32_t at = walk->cursors.count;
    vec_reserve(&walk->cursors, at + 1);
    walk->cursors.count++;
    for (Cursor *cursors = walk->cursors.items; at > 0 && cursor.turn < cursors[(at - 1) / 2].turn;
         at = (at - 1) / 2)
        cursors[at] = cursors[(at - 1) / 2];
    walk->cursors.items[at] = cursor;
}

static void cursor_drop_first(Walk *walk) {
    if (--walk->cursors.count > 0) {
        walk->cursors.items[0] = walk->cursors.items[walk->cursors.count];
        cursor_sink(walk, 0);
    }
}

void walk_reset(Walk *walk) {
    walk->visit = ++walk->line->visits;
    walk->cursors.count = 0;
}

void walk_begin(Walk *walk) {
    walk->number++;
    walk->next = 0;
    walk_reset(walk);
}

void walk_add(Walk *walk, Lane *lane) {
    cursor_push(walk, (Cursor){.turn = line_least_turn(walk->line, lane->front), .lane = lane});
}

/* Where the jobs whose turn is not over begin in a bucket's tree, which leaves out the account's rank. */
static Turn bucket_start(const Walk *walk, const Bucket *bucket) {
    const Turn rank = line_rank(walk->line, bucket), tier_size = (Turn)1 << TURN_PRIORITY;
    if (!rank)
        return walk->next;
    const Turn tier = walk->next - walk->next % tier_size, job = (JobId)walk->next;
    const Turn next_rank = walk->next - tier - job;
    const Turn start = rank > next_rank ? tier : rank == next_rank ? tier + job : tier + tier_size;
    const Passed *passed = &walk->passed[bucket->class->account];
    return passed->walk == walk->number ? MAX(start, passed->turn) : start;
}

/* The first cursor is a lane's: gives its next bucket a cursor, if no other cursor comes before. */
static void lane_step(Walk *walk) {
    Cursor *cursor = walk->cursors.items;
    Lane *lane = cursor->lane;
    const Forest *forest = &walk->line->forest;
    const TreeNode *node = tree_find(forest, lane->open, cursor->from, &lane->skip);
    if (!node) {
        cursor_drop_first(walk);
        return;
    }
    Bucket *bucket = &walk->line->buckets[node->value];
    const bool fresh = bucket->visit != walk->visit;
    const Cursor opened = {node->turn, fresh ? bucket_start(walk, bucket) : 0, lane, bucket, NO_CORNER};
    const bool alone = node == &forest->nodes[lane->open] && !node->right;
    const TreeNode *after = alone ? NULL : tree_find(forest, lane->open, node->turn + 1, &lane->skip);
    bucket->visit = walk->visit;
    if (walk->line->ledger)
        line_review(walk->line, bucket);
    if (after) {
        cursor->from = after->turn;
        cursor->turn = line_least_turn(walk->line, after->turn);
        cursor_sink(walk, 0);
        if (fresh)
            cursor_push(walk, opened);
    } else if (fresh) {
        *cursor = opened;
    } else {
        cursor_drop_first(walk);
    }
}

JobId walk_next(Walk *walk, Free most) {
    while (walk->cursors.count > 0) {
        Cursor *cursor = walk->cursors.items;
        const Bucket *bucket = cursor->bucket;
        if (!lane_is_within(cursor->lane, most)) {
            cursor_drop_first(walk);
            continue;
        }
        if (!bucket) {
            lane_step(walk);
            continue;
        }
        const Skip skip = {cursor->lane->skip.full, cursor->lane->skip.refused, cursor->limited};
        const TreeNode *node =
            bucket->held ? NULL : tree_find(&walk->line->forest, bucket->jobs, cursor->from, &skip);
        if (!node) {
            cursor_drop_first(walk);
            continue;
        }
        cursor->turn = node->turn | line_rank(walk->line, bucket);
        cursor->from = node->turn;
        if (walk->cursors.count > 1)
            cursor_sink(walk, 0);
        if (cursor->bucket == bucket) {
            cursor->from++;
            walk->next = cursor->turn + 1;
            return node->value;
        }
    }
    return NO_ID;
}

void walk_limit(Walk *walk, Corner corner) {
    walk->cursors.items[0].limited = corner;
}

void walk_started(Walk *walk) {
    const Cursor *cursor = walk->cursors.items;
    if (cursor->bucket->class->account != NO_ID)
        walk->passed[cursor->bucket->class->account] = (Passed){walk->number, cursor->from};
}
