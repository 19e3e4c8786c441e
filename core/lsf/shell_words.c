#include "core/lsf/shell_words.h"

#include <stdbool.h>
#include <string.h>

static bool is_blank(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\n';
}

/* Passes over blanks, comments and escaped newlines. */
static char *gap_skip(char *at) {
    for (;;) {
        if (*at == '#')
            at = strchrnul(at, '\n');
        if (at[0] == '\\' && at[1] == '\n')
            at++;
        if (!is_blank(*at))
            return at;
        at++;
    }
}

static bool is_escape(const char *at, char quote) {
    return *at == '\\' && (!quote || (quote == '"' && strchr("\"\\`$\n", at[1])));
}

/* Unquotes the word at `at` in place. Gives the text after it, or NULL if it is left open. */
static char *word_take(char *at) {
    char *out = at, quote = '\0';
    for (; *at && (quote || !is_blank(*at)); at++) {
        if (*at == quote)
            quote = '\0';
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else if (*at == '\\' && !at[1])
            return NULL;
        else if (!is_escape(at, quote) || *++at != '\n')
            *out++ = *at;
    }
    at += *at != '\0';
    *out = '\0';
    return quote ? NULL : at;
}

char **shell_words_split(Arena *arena, char *text) {
    size_t most = 1, count = 0;
    for (const char *at = text; *at; at++)
        most += is_blank(*at);
    char **words = arena_array(arena, char *, most + 1);
    while (text && *(text = gap_skip(text))) {
        words[count++] = text;
        text = word_take(text);
    }
    return text ? words : NULL;
}
