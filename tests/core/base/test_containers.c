#include "tests/support/support.h"

#include "core/base/bitset.h"
#include "core/base/heap.h"
#include "core/base/random.h"
#include "core/base/suggest.h"

Test(heap, agrees_with_a_plain_array) {
    enum {
        IDS = 50
    };
    Time plain[IDS];
    for (int id = 0; id < IDS; id++)
        plain[id] = NEVER;
    Heap heap = {0};
    for (uint64_t step = 0; step < 5000; step++) {
        const uint64_t draw = random_mix(step);
        const uint32_t id = draw % IDS;
        plain[id] = draw >> 8 & 3 ? (Time)((draw >> 16) % 20) : NEVER;
        if (plain[id] == NEVER)
            heap_remove(&heap, id);
        else
            heap_set(&heap, id, plain[id]);
        uint32_t first = 0;
        for (uint32_t other = 1; other < IDS; other++)
            first = plain[other] < plain[first] ? other : first;
        cr_assert(heap_first_time(&heap) == plain[first]);
        cr_assert(heap_is_empty(&heap) || plain[heap_first(&heap)] == plain[first]);
    }
    heap_clear(&heap);
}

Test(names, are_numbered_in_order_of_first_sight) {
    g_autoptr(Names) names = names_new();
    for (uint32_t i = 0; i < 2000; i++) {
        g_autofree char *name = g_strdup_printf("a rather long name %u", i % 1000);
        cr_assert(names_intern_text(names, name) == i % 1000 + 1);
    }
    cr_assert_str_eq(names_text(names, 8), "a rather long name 7");
    cr_assert(names_find(names, "absent") == NO_NAME && names_intern_text(names, "") == NO_NAME);
}

Test(bitset, walks_across_words) {
    g_autofree uint64_t *set = bitset_new(200);
    bitset_add(set, 0), bitset_add(set, 63), bitset_add(set, 64), bitset_add(set, 199);
    uint32_t sum = 0;
    BITSET_EACH (bit, set, 200)
        sum += bit + 1;
    cr_assert(sum == 330);
    cr_assert(mask_count(mask_first(32)) == 32 && mask_count(0x80010003) == 4);
}

Test(random, is_splitmix64) {
    cr_assert(random_mix(0) == UINT64_C(0xe220a8397b1dcdaf)); /* the published first output for seed 0 */
}

Test(suggest, finds_the_nearest_name) {
    const char *const known[] = {"order", "backfill", "depth", NULL};
    cr_assert_str_eq(suggest_nearest("Backfil", known), "backfill");
}
