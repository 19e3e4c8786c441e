/* Splitting a command line as a POSIX shell does, with quotes, backslashes and comments, and no expansion. It
 * stands in for g_shell_parse_argv, which took most of the time to bind a trace of distinct bsub lines. */
#pragma once

#include "core/base/arena.h"

/* The words, ending with NULL. They are written over the text. NULL if it ends inside quotes or after a
 * backslash. */
char **shell_words_split(Arena *arena, char *text);
