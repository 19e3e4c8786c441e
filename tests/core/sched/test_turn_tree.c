#include "tests/support/support.h"

#include "core/base/random.h"
#include "core/sched/turn_tree.h"

enum {
    TURNS = 200
};

typedef struct {
    Time estimate;
    uint32_t mem;
    bool there;
} Entry;

static uint32_t plain_find(const Entry *entries, uint32_t from, const Skip *skip) {
    while (from < TURNS &&
           (!entries[from].there || skip_has(skip, entries[from].mem, entries[from].estimate)))
        from++;
    return from;
}

Test(turn_tree, finds_what_a_scan_of_an_array_finds) {
    Entry entries[TURNS] = {0};
    Forest forest;
    forest_init(&forest);
    Tree tree = 0;
    uint32_t found = 0;
    for (uint64_t step = 0; step < 20000; step++) {
        const uint64_t draw = random_mix(step), question = random_mix(draw);
        const uint32_t turn = draw % TURNS, from = question % TURNS;
        Entry *entry = &entries[turn];
        *entry = (Entry){(Time)(draw >> 16 & 63), draw >> 32 & 63, !entry->there};
        if (entry->there)
            tree_add(&forest, &tree, turn, entry->estimate, entry->mem, turn);
        else
            tree_remove(&forest, &tree, turn);
        const Skip skip = {{(Amount)(question >> 16 & 63), 0},
                           {(Amount)(question >> 24 & 15), (Time)(question >> 32 & 15)},
                           NO_CORNER};
        const TreeNode *node = tree_find(&forest, tree, from, &skip);
        cr_assert_eq(node ? node->value : TURNS, plain_find(entries, from, &skip), "step %d", (int)step);
        found += node != NULL;
    }
    cr_assert(found > 10000 && found < 20000, "both answers must come up");
    forest_clear(&forest);
}
