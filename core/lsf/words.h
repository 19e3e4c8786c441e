/* Short lists of distinct texts, kept in an arena. NULL is the empty list. */
#pragma once

#include "core/base/arena.h"

typedef struct Word {
    const char *text;
    const struct Word *next;
} Word;

/* Appends a word to a list, unless it is there already. Returns the list. */
const Word *words_with(Arena *arena, const Word *list, const char *text);

/* Appends the words with `joint` between them. */
void words_print(const Word *list, const char *joint, GString *text);
