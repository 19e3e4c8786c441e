#include "tests/support/support.h"

#include "core/model/window.h"

Test(window, a_night_wraps_past_midnight) {
    g_autoptr(Arena) arena = arena_new();
    const Window *night = window_parse(arena, "19:00-7:00", DAY, NULL);
    cr_assert(window_is_open(night, 0));
    cr_assert(window_is_open(night, 7 * HOUR - 1));
    cr_assert_not(window_is_open(night, 7 * HOUR));
    cr_assert(window_is_open(night, 19 * HOUR));
    cr_assert_eq(window_next_edge(night, 0), 7 * HOUR);
    cr_assert_eq(window_next_edge(night, 7 * HOUR), 19 * HOUR);
    cr_assert_eq(window_next_edge(night, 5 * DAY + 20 * HOUR), 6 * DAY + 7 * HOUR);
}

Test(window, a_weekend_counts_days_from_sunday) {
    g_autoptr(Arena) arena = arena_new();
    const Window *weekend = window_parse(arena, "5:18:00-1:8:30", DAY + HOUR, NULL); /* from Monday, 1:00 */
    cr_assert(window_is_open(weekend, 0));
    cr_assert_eq(window_next_edge(weekend, 0), 7 * HOUR + 30 * MINUTE);
    cr_assert_eq(window_next_edge(weekend, DAY), 4 * DAY + 17 * HOUR);
    cr_assert_eq(window_next_edge(weekend, 5 * DAY), WEEK + 7 * HOUR + 30 * MINUTE);
}

Test(window, intervals_that_meet_have_no_edge_between) {
    g_autoptr(Arena) arena = arena_new();
    cr_assert_eq(window_next_edge(window_parse(arena, "8-12 12:00-14:15", 0, NULL), 8 * HOUR),
                 14 * HOUR + 15 * MINUTE);
    cr_assert_eq(window_next_edge(window_parse(arena, "0:00-24:00", 0, NULL), 0), NEVER);
    cr_assert(window_is_open(NULL, 0));
}

Test(window, malformed_ones_are_refused) {
    static const char *const texts[] = {
        "",    "19:00",  "25:00-1:00", "1:60-2:00", "7:1:00-1:1:00", "1:1:00-2:00",
        "8-8", "8-9-10", "24:00-0:00", "night"};
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        cr_assert_null(window_parse(arena, texts[i], 0, NULL), "%s", texts[i]);
}
