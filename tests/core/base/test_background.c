#include "tests/support/support.h"

#include "core/base/background.h"

#include <stdatomic.h>

static void *count_once(void *count) {
    ++*(atomic_int *)count;
    return count;
}

/* It waits for work that is queued behind it. */
static void *count_through_another(void *count) {
    Background inner;
    background_begin(&inner, count_once, count, BACKGROUND_LEAST_JOBS);
    return background_finish(&inner);
}

Test(background, work_on_a_short_trace_is_done_only_if_it_is_needed) {
    atomic_int count = 0;
    Background background;
    background_begin(&background, count_once, &count, BACKGROUND_LEAST_JOBS - 1);
    background_abandon(&background);
    cr_assert(count == 0 && !background_is_done(&background));
    cr_assert(background_finish(&background) == &count && background_finish(&background) == &count);
    cr_assert(count == 1 && background_is_done(&background));
}

Test(background, each_work_is_done_once_whoever_does_it, .timeout = 60) {
    enum {
        WORKS = 5000
    };
    static atomic_int counts[WORKS];
    static Background all[WORKS];
    for (int i = 0; i < WORKS; i++)
        background_begin(&all[i], i % 2 ? count_once : count_through_another, &counts[i],
                         BACKGROUND_LEAST_JOBS);
    for (int i = WORKS - 1; i >= 0; i--)
        if (i % 3)
            cr_assert(background_finish(&all[i]) == &counts[i]);
        else
            background_abandon(&all[i]);
    for (int i = 0; i < WORKS; i++)
        cr_assert(counts[i] == (i % 3 ? 1 : background_is_done(&all[i])));
}

Test(background, a_spare_processor_takes_up_work_unasked, .timeout = 60) {
    if (g_get_num_processors() < 2)
        cr_skip_test("there is one processor");
    atomic_int count = 0;
    Background background;
    background_begin(&background, count_once, &count, BACKGROUND_LEAST_JOBS);
    while (!background_is_done(&background))
        g_thread_yield();
    cr_assert(count == 1);
}
