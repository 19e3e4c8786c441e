/* Weekly dispatch windows, in LSF's form: "19:00-7:00", "5:18:00-1:8:30", or several with spaces between. */
#pragma once

#include "core/base/arena.h"
#include "core/base/error.h"
#include "core/base/units.h"

typedef struct Window Window;

/* `week_phase` is how long after a Sunday's midnight the origin lies. The error has no place. */
const Window *window_parse(Arena *arena, const char *text, Time week_phase, GError **error);

/* A NULL window is always open. An interval includes its start and not its end. */
bool window_is_open(const Window *window, Time at);

/* The first instant later than `after` at which it opens or closes; NEVER if it never does. */
Time window_next_edge(const Window *window, Time after);
