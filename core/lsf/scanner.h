/* A cursor for the parsers of LSF's small languages, and errors that point at where it stands. */
#pragma once

#include "core/base/arena.h"
#include "core/base/limits.h"
#include "core/lsf/past_limit.h"

typedef struct {
    const char *at;
    Arena *arena; /* owns what is read */
    GError **error;
    int depth, terms;
} Scanner;

/* The next character that is not blank, which it moves up to; NUL at the end. */
char scan_peek(Scanner *scanner);

/* Moves past the token if that comes next. */
bool scan_take(Scanner *scanner, const char *token);
bool scan_expect(Scanner *scanner, const char *token);

/* The text up to a blank, one of `stops` or the end, which may be empty; or else the text between quotes.
 * NULL, with an error, if a quote is not closed. */
char *scan_word(Scanner *scanner, const char *stops);

/* Sets the error `expected WHAT at "the text that is left"`. Returns false. */
bool scan_expected(Scanner *scanner, const char *what);

/* Count one more level of nesting and one more term, and fail past the limit. Leave a level with depth--. */
bool scan_descend(Scanner *scanner);
bool scan_count_term(Scanner *scanner);
