#include "core/model/window.h"

#include "core/base/bitset.h"

#include <string.h>

enum {
    DAY_MINUTES = 24 * 60,
    WEEK_MINUTES = 7 * DAY_MINUTES,
};

struct Window {
    Time week_phase;
    /* Bitsets of the minutes of the week, from Sunday's midnight. An edge differs from the minute before. */
    uint64_t *open, *edges;
};

/* [day:]hour[:minute], as a minute of the day, or of the week if it has a day. */
static bool moment_parse(const char *text, uint32_t *minute, bool *weekly) {
    g_auto(GStrv) fields = g_strsplit(text, ":", 4);
    const guint count = g_strv_length(fields);
    guint64 day = 0, hour = 0, minutes = 0;
    *weekly = count == 3;
    if (count == 0 || count > 3 ||
        (*weekly && !g_ascii_string_to_unsigned(fields[0], 10, 0, 6, &day, NULL)) ||
        !g_ascii_string_to_unsigned(fields[*weekly], 10, 0, 24, &hour, NULL) ||
        (count > 1 &&
         !g_ascii_string_to_unsigned(fields[count - 1], 10, 0, hour < 24 ? 59 : 0, &minutes, NULL)))
        return false;
    *minute = (uint32_t)(day * DAY_MINUTES + hour * 60 + minutes);
    return true;
}

static bool interval_add(Window *window, const char *text, GError **error) {
    g_auto(GStrv) ends = g_strsplit(text, "-", 3);
    uint32_t from, to;
    bool weekly, to_weekly;
    if (g_strv_length(ends) != 2 || !moment_parse(ends[0], &from, &weekly) ||
        !moment_parse(ends[1], &to, &to_weekly) || weekly != to_weekly)
        return fail(error, STATUS_BAD_INPUT,
                    "'%s' is not a window such as 19:00-7:00, or 5:18:00-1:8:30 with days from 0 for Sunday",
                    text);
    const uint32_t period = weekly ? WEEK_MINUTES : DAY_MINUTES;
    const uint32_t length = to >= from ? to - from : to + period - from;
    if (length == 0)
        return fail(error, STATUS_BAD_INPUT, "the window '%s' closes as it opens; a whole day is 0:00-24:00",
                    text);
    for (uint32_t start = from; start < from + WEEK_MINUTES; start += period)
        for (uint32_t minute = start; minute < start + length; minute++)
            bitset_add(window->open, minute % WEEK_MINUTES);
    return true;
}

const Window *window_parse(Arena *arena, const char *text, Time week_phase, GError **error) {
    Window *window = arena_array(arena, Window, 1);
    *window = (Window){week_phase, arena_array(arena, uint64_t, bitset_words(WEEK_MINUTES)),
                       arena_array(arena, uint64_t, bitset_words(WEEK_MINUTES))};
    g_auto(GStrv) words = g_strsplit_set(text, " \t,", -1);
    int intervals = 0;
    for (char **word = words; *word; word++) {
        if (**word && !interval_add(window, *word, error))
            return NULL;
        intervals += **word != '\0';
        if (intervals > MAX_WINDOW_INTERVALS)
            break;
    }
    if (intervals == 0 || intervals > MAX_WINDOW_INTERVALS) {
        fail(error, STATUS_BAD_INPUT, "a window has from 1 to %d intervals, such as 19:00-7:00",
             MAX_WINDOW_INTERVALS);
        return NULL;
    }
    for (uint32_t minute = 0; minute < WEEK_MINUTES; minute++)
        if (bitset_has(window->open, minute) !=
            bitset_has(window->open, (minute + WEEK_MINUTES - 1) % WEEK_MINUTES))
            bitset_add(window->edges, minute);
    return window;
}

static Time time_of_week(const Window *window, Time at) {
    return ((at + window->week_phase) % WEEK + WEEK) % WEEK;
}

bool window_is_open(const Window *window, Time at) {
    return !window || bitset_has(window->open, (uint32_t)(time_of_week(window, at) / MINUTE));
}

Time window_next_edge(const Window *window, Time after) {
    if (!window)
        return NEVER;
    const Time into_week = time_of_week(window, after);
    const uint32_t edge = bitset_next(window->edges, WEEK_MINUTES, (uint32_t)(into_week / MINUTE) + 1);
    if (edge < WEEK_MINUTES)
        return after - into_week + edge * MINUTE;
    const uint32_t first = bitset_next(window->edges, WEEK_MINUTES, 0);
    return first < WEEK_MINUTES ? after - into_week + WEEK + first * MINUTE : NEVER;
}
